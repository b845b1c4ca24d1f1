//! Writes a graph in any of the formats that are read.

use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::formats;
use crate::data::Attributes;
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::io::files::{atomic, extension, extension_before_gz};
use crate::io::{GraphFormat, TableFormat, TableOptions};
use crate::note::Note;
use crate::resources::Resources;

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

/// Writes a graph in the format of the file's extension, packed if that ends in `.gz`. A format that would
/// lose an edge, a weight or a direction that it cannot be told again is refused.
pub fn write_graph(path: impl AsRef<Path>, graph: &Graph) -> Result<()> {
    write_graph_with(path, graph, &WriteOptions::default()).map(drop)
}

/// Writes a graph, and says what the format leaves out.
pub fn write_graph_with(path: impl AsRef<Path>, graph: &Graph, options: &WriteOptions) -> Result<Vec<Note>> {
    let path = path.as_ref();
    let unknown =
        || Error::Usage(format!("the extension of {} names no graph format; give --to", path.display()));
    let format = options.format.or(GraphFormat::of(path)).ok_or_else(unknown)?;
    let mut notes =
        formats::check(format, graph, &options.attributes).map_err(|fault| Error::input(path, fault))?;
    if matches!(format, GraphFormat::Matrix | GraphFormat::Npy) {
        let n = graph.node_count();
        options.resources.admit(
            8.0 * (n as f64).powi(2),
            &format!("a dense matrix of {n} nodes"),
            "write .npz or .mtx, which stay sparse",
        )?;
    }
    let table = if extension_before_gz(path) == "tsv" { TableFormat::Tsv } else { TableFormat::Csv };
    let mut write = |to: &mut dyn Write| {
        let guard = TableOptions { raw_names: options.raw_names, ..TableOptions::default() };
        formats::write(to, format, (graph, &options.attributes), (table, &guard))
            .map(|more| notes.extend(more))
    };
    atomic::write_file(path, |file| {
        if extension(path) != "gz" {
            return write(file);
        }
        let mut packer = std::io::BufWriter::new(GzEncoder::new(file, Compression::default()));
        write(&mut packer)?;
        packer.into_inner().map_err(|error| error.into_error())?.finish().map(drop)
    })?;
    Ok(notes)
}
