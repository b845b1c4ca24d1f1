//! Hands a text to the reader of its format.

use super::table::Square;
use super::xml::{gexf, graphml};
use super::{adjacency_list, gml, matrix_market, metis, node_link, pajek, sif};
use crate::error::{Error, Result};
use crate::io::graph::draft::Draft;
use crate::io::graph::edges::{self, konect};
use crate::io::text::{Source, TableLayout};
use crate::io::{GraphFormat, GraphOptions};
use crate::note::Note;
use crate::option::FORMAT;

/// Reads a graph from text. The format is the one in the options, or else that of the content, or else that of
/// the extension. Any other text is a table.
pub(in crate::io) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    if source.text.trim_start().is_empty() {
        return Err(source.error(
            0,
            "the file is empty; it should hold a graph, such as a row source,target for each edge",
        ));
    }
    match format_of(source, options) {
        Some(GraphFormat::MatrixMarket) => matrix_market::read(source, options, notes),
        Some(GraphFormat::GraphMl) => graphml::read(source, options, notes),
        Some(GraphFormat::Gml) => gml::read(source, options, notes),
        Some(GraphFormat::Gexf) => gexf::read(source, options, notes),
        Some(GraphFormat::Metis) => metis::read(source, options),
        Some(GraphFormat::Pajek) => pajek::read(source, options, notes),
        Some(GraphFormat::AdjacencyList) => adjacency_list::read(source, options, notes),
        Some(GraphFormat::NodeLink) => node_link::read(source, options, notes),
        // A user who names its columns or its header reads it as the table that it also is.
        Some(GraphFormat::Sif)
            if options.format.is_none() && (options.chooses_a_column() || options.header.is_some()) =>
        {
            read_table(source, options, notes)
        }
        Some(GraphFormat::Sif) => sif::read(source, options, notes),
        // A sound NumPy file is known by its first bytes, and is never decoded as text.
        Some(GraphFormat::Npz | GraphFormat::Npy) => {
            let message = format!("this is no NumPy file, or it is cut short; {FORMAT} names another format");
            Err(Error::input(&source.path, message))
        }
        Some(GraphFormat::Sgraph) => {
            Err(Error::input(&source.path, format!("this is no .sgraph file; {FORMAT} names another format")))
        }
        Some(GraphFormat::Edges | GraphFormat::Matrix) | None => read_table(source, options, notes),
    }
}

fn format_of(source: &Source, options: &GraphOptions) -> Option<GraphFormat> {
    options.format.or_else(|| GraphFormat::of_content(&source.text)).or_else(|| GraphFormat::of(&source.path))
}

/// The table in the `first` piece of a long text, if that is surely an edge list. A matrix has more columns than a piece has
/// rows, or else about as many.
pub(in crate::io::graph) fn long_edge_list<'a>(
    first: &'a Source,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Option<TableLayout<'a>>> {
    if !matches!(format_of(first, options), Some(GraphFormat::Edges) | None) {
        return Ok(None);
    }
    let layout = edges::find_table(first, options, notes)?;
    let is_tall = first.line_count() > 2 * layout.sample[0].width() + layout.sample.len();
    Ok((is_tall && edges::can_be_read_in_pieces(&layout, options)).then_some(layout))
}

/// Reads a table as an adjacency matrix if the options or its shape say that it is one, and else as an edge list.
fn read_table(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let layout = edges::find_table(source, options, notes)?;
    let is_surely_edges = options.chooses_a_column()
        || konect::Declaration::of(source).is_some()
        || edges::has_timed_edges(&layout);
    let matrix = match options.format {
        Some(GraphFormat::Matrix) => Some(Square::given(&layout, options)?),
        None if !is_surely_edges => {
            Square::recognised(&layout, edges::has_usual_header(&layout, options), options, notes)?
        }
        _ => None,
    };
    match matrix {
        Some(matrix) => Ok(matrix.read(options, notes)?.into()),
        None => edges::read(&layout, options, notes),
    }
}
