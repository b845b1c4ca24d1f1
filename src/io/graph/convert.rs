//! Writes a graph to a file, in any of the formats that are read.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::format::GraphFormat;
use super::formats;
use crate::data::Attributes;
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::io::files::{atomic, extension, extension_before_gz};
use crate::io::store;
use crate::io::{TableFormat, TableOptions};
use crate::note::Note;
use crate::option::{OptionName, without_marks};
use crate::resources::Resources;

const OUTPUT_FORMAT: OptionName = OptionName("to");

/// How to write a graph.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WriteOptions {
    /// The format, if not that of the file's extension.
    pub format: Option<GraphFormat>,
    /// The nodes' attributes, for a format that holds any.
    pub attributes: Attributes,
    /// Leaves out the apostrophe that keeps a spreadsheet from running a name as a formula.
    pub raw_names: bool,
    /// The limit for a dense matrix.
    pub resources: Resources,
}

impl WriteOptions {
    /// Fails unless the attributes fit in memory as a table with a row for each node, which writing them takes.
    pub fn admit_attributes(&self, graph: &Graph) -> Result<()> {
        let n = graph.node_count();
        let count = self.attributes.names().count();
        let bytes = size_of::<Option<&str>>() as f64 * n as f64 * count as f64;
        let work = format!("a table of {count} attributes for {n} nodes");
        self.resources.admit(bytes, &work, "write a file without attributes, such as .csv")
    }
}

/// Writes a graph in the format of the file's extension, packed if that ends in `.gz`. A format that would
/// lose an edge, a weight or a direction that it cannot be told again is refused.
pub fn write_graph(path: impl AsRef<Path>, graph: &Graph) -> Result<()> {
    write_graph_with(path, graph, &WriteOptions::default()).map(drop)
}

/// Writes a graph, and says what the format leaves out.
pub fn write_graph_with(path: impl AsRef<Path>, graph: &Graph, options: &WriteOptions) -> Result<Vec<Note>> {
    write_file(path.as_ref(), graph, options)
}

fn write_file(path: &Path, graph: &Graph, options: &WriteOptions) -> Result<Vec<Note>> {
    let Some(format) = options.format.or(GraphFormat::of(path)) else {
        let file = without_marks(&path.display().to_string());
        return Err(Error::Usage(format!(
            "the extension of {file} names no graph format; give {OUTPUT_FORMAT}"
        )));
    };
    if extension(path) == "bz2" {
        return Err(Error::Usage(
            "bzip2 is read, but not written; end the name in .gz to pack the file".into(),
        ));
    }
    formats::check(format, graph).map_err(|fault| Error::input(path, fault))?;
    let mut notes = formats::omissions(format, graph, &options.attributes);
    if matches!(format, GraphFormat::Matrix | GraphFormat::Npy) {
        admit_dense_matrix(graph.node_count(), &options.resources)?;
    }
    if formats::holds_attributes(format) {
        options.admit_attributes(graph)?;
    }

    if format == GraphFormat::Sgraph && extension(path) != "gz" {
        store::graph::write(path, graph, &options.resources)?;
        return Ok(notes);
    }

    let table_format = if extension_before_gz(path) == "tsv" { TableFormat::Tsv } else { TableFormat::Csv };
    let table_options = TableOptions { raw_names: options.raw_names, ..TableOptions::default() };
    let write = |to: &mut dyn Write| {
        formats::write(to, format, graph, &options.attributes, table_format, &table_options)
    };
    atomic::write_file(path, |file| {
        let more_notes = if extension(path) == "gz" { write_gzip(file, &write)? } else { write(file)? };
        notes.extend(more_notes);
        Ok(())
    })?;
    Ok(notes)
}

/// Fails unless an n×n matrix fits in memory.
fn admit_dense_matrix(n: usize, resources: &Resources) -> Result<()> {
    let bytes = size_of::<f64>() as f64 * (n as f64).powi(2);
    resources.admit(bytes, &format!("a dense matrix of {n} nodes"), "write .npz or .mtx, which stay sparse")
}

/// Packs what `write` writes into the `file`, and passes on its notes.
fn write_gzip(
    file: &mut dyn Write,
    write: &dyn Fn(&mut dyn Write) -> io::Result<Vec<Note>>,
) -> io::Result<Vec<Note>> {
    let mut packer = BufWriter::new(GzEncoder::new(file, Compression::default()));
    let notes = write(&mut packer)?;
    packer.into_inner().map_err(|error| error.into_error())?.finish()?;
    Ok(notes)
}
