//! The files that a run writes, all of which are checked here before any verb starts.
//!
//! An option that names a file to write has the type [`OutputPath`], and that is all that a verb has to do. Every other
//! option that takes a `PathBuf`, or has `FILE` or `SPEC` in its placeholder, is an input.

use std::ffi::OsString;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command};
use spectral_gcn::io::TableFormat;
use spectral_gcn::io::guard::{
    check_writable, check_writable_folder, dataset_files, destination, is_part_of_dataset,
};

use crate::paths::{is_dash, same_file};
use crate::{Failure, Result};

/// The value of an option that names a file to write.
#[derive(Clone)]
pub struct OutputPath(PathBuf);

impl From<OsString> for OutputPath {
    fn from(path: OsString) -> Self {
        Self(path.into())
    }
}

impl Deref for OutputPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl AsRef<Path> for OutputPath {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

/// A file, and what names it in a message: an option, or a few words.
struct Named {
    by: String,
    path: PathBuf,
}

/// The files that one command line names.
#[derive(Default)]
pub struct Files {
    inputs: Vec<PathBuf>,
    outputs: Vec<Named>,
}

impl Files {
    /// Those in the `matches` of this `command`'s verb.
    pub fn of(command: &Command, matches: &ArgMatches) -> Self {
        let mut files = Self::default();
        let Some((verb, matches)) = matches.subcommand() else { return files };
        for option in command.find_subcommand(verb).into_iter().flat_map(Command::get_arguments) {
            let id = option.get_id().as_str();
            if let Ok(Some(paths)) = matches.try_get_many::<OutputPath>(id) {
                let by = format!("--{}", option.get_long().unwrap_or(id));
                let paths = paths.filter(|path| !(id == "output" && is_dash(path)));
                files.outputs.extend(paths.map(|path| Named { by: by.clone(), path: path.to_path_buf() }));
            } else if may_name_a_file(option, matches) {
                for value in matches.get_raw(id).into_iter().flatten() {
                    let gains = value.to_str().and_then(|text| text.strip_prefix("theta:"));
                    files.inputs.push(gains.map_or(value.into(), PathBuf::from));
                }
            }
        }
        files
    }

    /// Treats each output as a folder, and replaces it by the files of a data set that are in it already.
    pub fn expand_folders(&mut self) -> Result {
        for Named { by, path: folder } in std::mem::take(&mut self.outputs) {
            check_writable_folder(&folder)?;
            // Only a file that is there can be an input, or be read-only.
            let existing = dataset_files(&folder).into_iter().filter(|path| path.exists());
            self.outputs.extend(existing.map(|path| Named { by: by.clone(), path }));
        }
        Ok(())
    }

    /// Fails unless each output has a file of its own, which is no input and can be written.
    pub fn check(&self) -> Result {
        for input in &self.inputs {
            self.protect(input)?;
        }
        for (position, output) in self.outputs.iter().enumerate() {
            refuse_shared(&self.outputs[..position], output)?;
            check_writable(&output.path)?;
        }
        Ok(())
    }

    /// Fails if an output would replace this `input`, or a part of it.
    pub fn protect(&self, input: &Path) -> Result {
        let input = if is_dash(input) { Path::new("/dev/stdin") } else { input };
        for Named { by, path } in &self.outputs {
            if same_file(path, input) || is_part_of_dataset(path, input) {
                let message = format!("{} is an input; give {by} a file of its own", path.display());
                return Err(Failure::Usage(message));
            }
        }
        Ok(())
    }

    /// Fails if an output is this file, which the verb writes by itself and describes as `what`.
    pub fn reserve(&self, path: &Path, what: &str) -> Result {
        let reserved = [Named { by: what.into(), path: path.into() }];
        self.outputs.iter().try_for_each(|output| refuse_shared(&reserved, output))
    }
}

/// Whether an option takes a path, or a text that may be one, as `--split` and `--response` do.
fn may_name_a_file(option: &Arg, matches: &ArgMatches) -> bool {
    let is_path =
        matches.try_get_many::<PathBuf>(option.get_id().as_str()).is_ok_and(|paths| paths.is_some());
    let placeholders = option.get_value_names().unwrap_or_default();
    is_path || placeholders.iter().any(|name| name.contains("FILE") || name == "SPEC")
}

/// Fails if the `output` goes where one of the `others` does. A device, such as /dev/null, may take several.
fn refuse_shared(others: &[Named], output: &Named) -> Result {
    let target = destination(&output.path);
    let is_device = target.exists() && !target.is_file();
    match others.iter().find(|other| !is_device && destination(&other.path) == target) {
        Some(other) => Err(Failure::Usage(format!(
            "{} is used twice, also for {}; give {} a file of its own",
            output.path.display(),
            other.by,
            output.by
        ))),
        None => Ok(()),
    }
}

/// Fails if a table is to be written to a file whose extension names no format.
pub fn check_table_format(path: Option<&Path>) -> Result {
    match path.map(TableFormat::of) {
        Some(Err(error)) => Err(Failure::Usage(error.to_string())),
        _ => Ok(()),
    }
}
