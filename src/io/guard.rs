//! What a front end needs to check its outputs before the work: where a file goes, whether it can be written, and
//! whether it is one that an input stands for.

use std::path::{Path, PathBuf};

use super::datasets::catalogue::Published;
use super::datasets::marks;
use super::export::dataset::DATASET_FILES;
use super::files::atomic::folder_of;
pub use super::files::atomic::{check_writable, check_writable_folder, destination};
use super::read::may_hold_graph;

/// The files that writing a data set to this `folder` may replace.
pub fn dataset_files(folder: &Path) -> Vec<PathBuf> {
    DATASET_FILES.iter().map(|name| folder.join(name)).collect()
}

/// Whether writing `output` would replace a part of the data set that `input` stands for: a folder, a published name,
/// or one file among those of its set.
pub fn is_part_of_dataset(output: &Path, input: &Path) -> bool {
    let Some(folder) = dataset_folder(input).and_then(|folder| folder.canonicalize().ok()) else {
        return false;
    };
    // The part may be a link to a file elsewhere, or the output a link to the part.
    let is_inside = |path: &Path| folder_of(path).canonicalize().is_ok_and(|own| own.starts_with(&folder));
    let is_part = |path: &Path| is_inside(path) && is_named_as_part(&name_of(path));
    output.is_file() && (is_part(output) || is_part(&destination(output)) || is_only_graph(output, &folder))
}

fn dataset_folder(input: &Path) -> Option<PathBuf> {
    if input.is_dir() {
        Some(input.into())
    } else if input.is_file() {
        marks(&name_of(input)).then(|| folder_of(input).into())
    } else {
        Published::named(input.to_str()?).ok()?.folder().ok()
    }
}

/// A file's name, less any `.gz`.
fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().trim_end_matches(".gz").into()
}

/// Whether one of the layouts of data sets has a file of this name. Results may be kept beside those.
fn is_named_as_part(name: &str) -> bool {
    const ENDS: [&str; 11] = [
        "_graph.json",
        "_feats.npy",
        "_labels.npy",
        "_labels.txt",
        "_attributes.txt",
        "_indicator.txt",
        ".cites",
        ".content",
        "-ubyte",
        "Set.tsv",
        ".nt",
    ];
    marks(name)
        || DATASET_FILES.contains(&name)
        || name.starts_with("ind.")
        || ENDS.iter().any(|end| name.ends_with(end))
}

/// Whether the `folder` holds no data set and no graph but this file, which is then the one that is read.
fn is_only_graph(file: &Path, folder: &Path) -> bool {
    let file = destination(file);
    let Ok(entries) = folder.read_dir() else { return false };
    let mut others = entries.flatten().map(|entry| entry.path()).filter(|path| *path != file);
    let may_be_read = |path: PathBuf| {
        let name = name_of(&path);
        path.is_dir() || marks(&name) || may_hold_graph(&name)
    };
    folder_of(&file) == folder && !others.any(may_be_read)
}
