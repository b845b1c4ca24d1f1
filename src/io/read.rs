//! Reads a graph or a data set: finds what a path stands for, and hands that to the reader of its kind.

use std::path::Path;

use super::array::npy;
use super::array::npz::Arrays;
use super::datasets::catalogue::Published;
use super::datasets::{self, bitcoin, karate, npz};
use super::files::budget::Budget;
use super::files::bundle::{Bundle, starts_archive};
use super::files::input::Input;
use super::files::{atomic, extension, extension_before_gz, foreign, unpacked_name};
use super::graph::convert::{WriteOptions, write_graph_with};
use super::graph::draft::{Draft, select_nodes_on_disk};
use super::graph::format::GraphFormat;
use super::graph::formats::matrix_market;
use super::graph::options::GraphOptions;
use super::graph::{formats, to_disk};
use super::mesh::{self, MeshFormat};
use super::store;
use super::text::Source;
use crate::data::Dataset;
use crate::error::{Error, Result, counted, file_name};
use crate::graph::Graph;
use crate::note::{Note, Noted};

/// How many archives may lie inside each other. A judgement; some limit must stop an archive that holds itself.
const MOST_NESTED_ARCHIVES: usize = 3;
const ARCHIVES: [&str; 3] = ["zip", "tgz", "tar"];

/// Reads a graph in any [`GraphFormat`] or [`MeshFormat`], or that of a data set. `-` is standard input, and gzip and bzip2 are unpacked.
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
    read_and_build(path.as_ref(), None, options)
}

/// Writes the graph of any file that [`read_graph_with`] reads as a `.sgraph`. An edge list may be larger than memory: it is
/// sorted within the limit of `options.resources`, in scratch files beside the `output`.
pub fn convert_to_sgraph(
    input: impl AsRef<Path>,
    output: impl AsRef<Path>,
    options: &GraphOptions,
) -> Result<Vec<Note>> {
    let output = output.as_ref();
    if extension(output) == "gz" {
        return Err(Error::input(output, "a .sgraph file is mapped, so it cannot be packed"));
    }
    let Noted { value: dataset, mut notes } =
        read_and_build(input.as_ref(), Some(atomic::folder_of(output)), options)?;
    let writing = WriteOptions {
        format: Some(GraphFormat::Sgraph),
        attributes: dataset.attributes().clone(),
        resources: options.resources.clone(),
        ..WriteOptions::default()
    };
    notes.extend(write_graph_with(output, dataset.graph(), &writing)?);
    if dataset.features().is_some() || dataset.labels().is_some() || options.time_column.is_some() {
        notes.push(Note::remark(
            "only the graph is written; name a folder to get the features, labels and times too",
        ));
    }
    Ok(notes)
}

/// Given a `scratch_folder`, a long edge list goes there and not into memory.
fn read_and_build(
    path: &Path,
    scratch_folder: Option<&Path>,
    options: &GraphOptions,
) -> Result<Noted<Dataset>> {
    let mut notes = Vec::new();
    let budget = Budget::new(path, &options.resources);
    let draft = match open_single_file(path, options, &budget)? {
        Some(input) if input.starts_with(store::graph::MAGIC) && path.is_file() => {
            let graph = store::graph::read(path, options, &mut notes)?;
            let value = select_nodes_on_disk(graph, options, &budget, &mut notes)?;
            return Ok(Noted { value, notes });
        }
        Some(input) => match scratch_folder.filter(|_| is_plain_text(&input, options)) {
            Some(folder) => {
                let value = to_disk::read_text(input, folder, options, &budget, &mut notes)?;
                return Ok(Noted { value, notes });
            }
            None => read_file(input, 0, options, &mut notes)?,
        },
        None => read_path(path, options, &budget, &mut notes)?,
    };
    let value = draft.finish_within(path, options, &budget, &mut notes)?;
    Ok(Noted { value, notes })
}

/// Opens the file at `path`, unless that is a folder, a part of a data set, or no file at all.
fn open_single_file(path: &Path, options: &GraphOptions, budget: &Budget) -> Result<Option<Input>> {
    let is_part_of_dataset =
        options.format.is_none() && datasets::marks(&unpacked_name(path)) && path.is_file();
    let is_single = path == Path::new("-") || (path.exists() && !path.is_dir() && !is_part_of_dataset);
    is_single.then(|| Input::open_within(path, budget)).transpose()
}

/// Whether [`read_file`] would hand the `input` to the readers of graphs in text, with these very `options`.
fn is_plain_text(input: &Input, options: &GraphOptions) -> bool {
    let is_binary = starts_archive(input.head())
        || input.starts_with(npy::MAGIC)
        || input.starts_with(store::graph::MAGIC);
    !is_binary
        && MeshFormat::of_input(input, options).is_none()
        && !bitcoin::marks(&unpacked_name(&input.path))
}

/// Reads what a path stands for: a data set by its name, a folder, one of a data set's files, or a single file.
fn read_path(path: &Path, options: &GraphOptions, budget: &Budget, notes: &mut Vec<Note>) -> Result<Draft> {
    if !path.exists() {
        if path.as_os_str().eq_ignore_ascii_case("karate") {
            return karate::read(options, budget);
        }
        if let Ok(published) = Published::named(&path.to_string_lossy()) {
            let folder = published.folder()?;
            if !folder.is_dir() {
                let advice = format!("to fetch the data set, run: spectral download {}", file_name(path));
                return Err(Error::input(path, format!("there is no such file; {advice}")));
            }
            return read_path(&folder, options, budget, notes);
        }
    }
    if path.is_dir() {
        return read_bundle(&Bundle::of_folder(path, true, budget)?, 0, options, notes);
    }
    let name = &unpacked_name(path);
    if options.format.is_none() && datasets::marks(name) && path.is_file() {
        return read_dataset_around(path, name, options, budget, notes);
    }
    read_file(Input::open_within(path, budget)?, 0, options, notes)
}

/// Reads the data set that the file at `path` is part of, from the files beside it. `name` is that file's.
fn read_dataset_around(
    path: &Path,
    name: &str,
    options: &GraphOptions,
    budget: &Budget,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let folder = match path.parent() {
        Some(folder) if folder != Path::new("") => folder,
        _ => Path::new("."),
    };
    let bundle = Bundle::of_folder(folder, false, budget)?;
    let found = datasets::read(&bundle, Some(name), options, notes)?;
    found.ok_or_else(|| Error::input(path, "a hidden file is not read as part of a data set"))
}

/// Reads an archive, a `.npy` array, a mesh or a text. The file lies within `nesting` archives.
fn read_file(input: Input, nesting: usize, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let path = &input.path.clone();
    if starts_archive(input.head()) {
        if nesting == MOST_NESTED_ARCHIVES {
            return Err(Error::input(
                path,
                format!("archives are nested more than {MOST_NESTED_ARCHIVES} deep"),
            ));
        }
        return read_bundle(&Bundle::of_archive(input)?, nesting + 1, options, notes);
    }
    if input.starts_with(store::graph::MAGIC) {
        return Err(Error::input(
            path,
            "a .sgraph file is mapped, so it cannot come from a pipe or an archive",
        ));
    }
    if input.starts_with(npy::MAGIC) {
        let budget = input.budget.clone();
        let matrix = npy::from_input(input)?;
        return formats::read_dense(path, matrix.as_ref(), options, &budget);
    }
    if let Some(format) = MeshFormat::of_input(&input, options) {
        return mesh::read(input, format, options, notes);
    }
    if matrix_market::can_be_read_in_pieces(&input, options) {
        return matrix_market::read_in_pieces(input, options, notes);
    }
    let source = Source::decode(input)?;
    if options.format.is_none() && bitcoin::marks(&unpacked_name(path)) {
        return formats::read(&source, &bitcoin::options(options), notes);
    }
    formats::read(&source, options, notes)
}

/// Reads a folder or an archive: as a known data set, as a `.npz`, or by its one file that can hold a graph.
fn read_bundle(
    bundle: &Bundle,
    nesting: usize,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    if let Some(draft) = datasets::read(bundle, None, options, notes)? {
        return Ok(draft);
    }
    let file_count = bundle.members().len();
    let arrays = Arrays(bundle);
    if !bundle.path.is_dir() && file_count > 0 && arrays.names().count() == file_count {
        return npz::read(arrays, options, notes);
    }
    if !bundle.path.is_dir() {
        refuse_other_containers(bundle)?;
    }
    let Some(member) = bundle.unique_member(|name| file_count == 1 || may_hold_graph(name))? else {
        let message = format!(
            "there is no graph or whole data set among its {}; if it is a download, fetch it again",
            counted(file_count, "file")
        );
        return Err(Error::input(&bundle.path, message));
    };
    read_file(bundle.open(member)?, nesting, options, notes)
}

/// Fails if an archive is a workbook or a file of PyTorch's, both of which are zip archives inside.
fn refuse_other_containers(archive: &Bundle) -> Result<()> {
    let has = |name: &&str| archive.members().iter().any(|member| member.name == *name);
    if foreign::WORKBOOK_PARTS.iter().any(has) {
        return Err(Error::input(&archive.path, foreign::WORKBOOK));
    }
    if has(&"data.pkl") {
        let message = "this is a file of torch.save, which is not read; save the edges as CSV";
        return Err(Error::input(&archive.path, message));
    }
    Ok(())
}

/// Whether a file's name is that of an archive, of a graph format, or of KONECT's edge list `out.NAME`.
pub(super) fn may_hold_graph(name: &str) -> bool {
    let is_archive = ARCHIVES.contains(&extension_before_gz(Path::new(name)).as_str());
    is_archive || GraphFormat::of(name).is_some() || name.starts_with("out.")
}
