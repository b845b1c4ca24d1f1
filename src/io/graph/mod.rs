//! Reads a graph or a data set: finds it, and hands it to the reader of its kind.

pub(super) mod convert;
pub(super) mod draft;
pub(super) mod edges;
pub(super) mod entries;
pub(super) mod formats;
#[cfg(feature = "python")]
pub(super) mod memory;
pub(super) mod node_list;

use std::path::{Path, PathBuf};

use super::array::npy;
use super::datasets::{self, bitcoin, karate, npz};
use super::files::bundle::Bundle;
use super::files::input::Input;
use super::files::{extension, extension_before_gz};
use super::text::Source;
use super::{GraphFormat, Published};
use crate::data::Dataset;
use crate::error::{Error, Result, counted};
use crate::graph::{Graph, Merge, SelfLoops};
use crate::note::{Note, Noted};
use crate::resources::Resources;
use draft::Draft;
use formats::Arrays;

/// How many archives may lie inside each other.
const NESTING: usize = 3;

/// How to read a graph. What is `None` is told from the file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GraphOptions {
    /// The file's format.
    pub format: Option<GraphFormat>,
    /// Whether the first row is a header.
    pub header: Option<bool>,
    /// The column of sources, by its name or its number from 1.
    pub source_column: Option<String>,
    /// The column of targets.
    pub target_column: Option<String>,
    /// The column of weights, or the edges' attribute that holds them.
    pub weight_column: Option<String>,
    /// An edge list's column of types.
    pub relation_column: Option<String>,
    /// An edge list's column of times. The data set's task is then to tell the edges' signs.
    pub time_column: Option<String>,
    /// The time that one snapshot spans.
    pub period: Option<f64>,
    /// Gives every edge the weight 1.
    pub unweighted: bool,
    /// Whether edges have a direction.
    pub directed: Option<bool>,
    /// How repeated edges are combined.
    pub merge: Merge,
    /// How self-loops count.
    pub self_loops: SelfLoops,
    /// A file whose first column orders the nodes and adds isolated ones.
    pub nodes: Option<PathBuf>,
    /// Keeps only the largest component.
    pub largest_component: bool,
    /// Keeps the apostrophe in front of a name that looks like a formula.
    pub raw_names: bool,
    /// The memory limit, which a file must not declare or unpack to more than.
    pub resources: Resources,
}

/// Reads a graph in any [`GraphFormat`], or that of a data set. `-` is standard input, and gzip is unpacked.
///
/// This drops the reader's notes and warnings, which [`read_graph_with`] returns.
pub fn read_graph(path: impl AsRef<Path>) -> Result<Graph> {
    Ok(read_graph_with(path, &GraphOptions::default())?.value)
}

/// Reads a graph, and says what was assumed about the file.
///
/// ```
/// use spectral_gcn::io::{GraphOptions, read_graph_with};
///
/// let mut options = GraphOptions::default();
/// options.directed = Some(true);
/// let read = read_graph_with("data/directed.csv", &options)?;
/// read.notes.iter().for_each(|note| eprintln!("{note}"));
/// assert_eq!(read.value.edge_count(), 5);
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
pub fn read_graph_with(path: impl AsRef<Path>, options: &GraphOptions) -> Result<Noted<Graph>> {
    let Noted { value, notes } = read_dataset_with(path, options)?;
    Ok(Noted { value: value.into_graph(), notes })
}

/// Reads a graph with whatever features, labels and splits come with it: from a file, a folder or an archive,
/// or by the name of a [`Published`] data set that has been downloaded. `karate` is built in.
pub fn read_dataset(path: impl AsRef<Path>) -> Result<Dataset> {
    Ok(read_dataset_with(path, &GraphOptions::default())?.value)
}

/// Reads a data set, and says what was assumed about its files.
pub fn read_dataset_with(path: impl AsRef<Path>, options: &GraphOptions) -> Result<Noted<Dataset>> {
    let (path, mut notes) = (path.as_ref(), Vec::new());
    let value = draft(path, options, &mut notes)?.finish(path, options, &mut notes)?;
    Ok(Noted { value, notes })
}

fn draft(path: &Path, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let (name, resources) = (&*path.file_name().unwrap_or_default().to_string_lossy(), &options.resources);
    let name = name.strip_suffix(".gz").unwrap_or(name);
    if !path.exists() && path.as_os_str().eq_ignore_ascii_case("karate") {
        karate::read(options)
    } else if let Some(published) = Published::named(&path.to_string_lossy()).ok().filter(|_| !path.exists())
    {
        let folder = Some(published.folder()?).filter(|folder| folder.is_dir());
        let absent = || {
            Error::input(
                path,
                format!(
                    "there is no such file; to fetch the data set, run: spectral download {}",
                    path.display()
                ),
            )
        };
        draft(&folder.ok_or_else(absent)?, options, notes)
    } else if path.is_dir() {
        from_bundle(&Bundle::of_folder(path, true, resources)?, 0, options, notes)
    } else if options.format.is_none() && datasets::marks(name) && path.is_file() {
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let found =
            datasets::read(&Bundle::of_folder(folder, false, resources)?, Some(name), options, notes)?;
        found.ok_or_else(|| Error::input(path, "a hidden file is not read as part of a data set"))
    } else {
        from_input(Input::open(path)?.with_resources(resources), 0, options, notes)
    }
}

fn from_input(
    mut input: Input,
    nesting: usize,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let path = &input.path.clone();
    if Bundle::is_archive(&mut input)? && !["xlsx", "ods"].contains(&extension(path).as_str()) {
        if nesting == NESTING {
            return Err(Error::input(path, format!("archives are nested more than {NESTING} deep")));
        }
        return from_bundle(&Bundle::of_archive(input, &options.resources)?, nesting + 1, options, notes);
    } else if input.starts_with(npy::MAGIC)? {
        let matrix = npy::from_bytes(path, &input.into_bytes()?, &options.resources)?;
        return formats::read_dense(path, matrix.as_ref(), options);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match options.format.is_none() && bitcoin::marks(name.trim_end_matches(".gz")) {
        true => formats::read(&Source::decode(input)?, &bitcoin::options(options), notes),
        false => formats::read(&Source::decode(input)?, options, notes),
    }
}

/// A known data set, a `.npz`, or the bundle's one file that can hold a graph.
fn from_bundle(
    bundle: &Bundle,
    nesting: usize,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let members = bundle.members();
    if let Some(draft) = datasets::read(bundle, None, options, notes)? {
        return Ok(draft);
    } else if !bundle.path.is_dir() && !members.is_empty() && Arrays(bundle).names().count() == members.len()
    {
        return npz::read(Arrays(bundle), options);
    }
    let holds_graph = |name: &str| {
        let packed = ["zip", "tgz", "tar"].contains(&extension_before_gz(Path::new(name)).as_str());
        members.len() == 1 || packed || GraphFormat::of(name).is_some() || name.starts_with("out.")
    };
    match bundle.unique_member(holds_graph)? {
        Some(member) => from_input(bundle.open(member)?, nesting, options, notes),
        None => Err(Error::input(
            &bundle.path,
            format!(
                "there is no graph or whole data set among its {}; if it is a download, fetch it again",
                counted(members.len(), "file")
            ),
        )),
    }
}
