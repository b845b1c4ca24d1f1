//! Hands a graph to the writer of a format, and says beforehand what that format cannot hold.

use std::io::{self, Write};

use super::xml::{gexf, graphml};
use super::{adjacency_list, gml, matrix_market, metis, node_link, pajek, sif};
use crate::data::Attributes;
use crate::error::{Result, quoted};
use crate::graph::{Graph, Operator};
use crate::io::GraphFormat::{self, *};
use crate::io::array::npz;
use crate::io::{Table, TableFormat, TableOptions};
use crate::note::Note;
use crate::option::DIRECTED;

/// Fails, with the reason, if a format would lose an edge, a weight or a part of a name.
pub(in crate::io::graph) fn check(format: GraphFormat, graph: &Graph) -> Result<(), String> {
    match format {
        Metis => metis::check(graph),
        AdjacencyList => adjacency_list::check(graph),
        Sif => sif::check(graph),
        Pajek | GraphMl | Gexf => check_control_characters(format, graph, &['\t', '\n', '\r']),
        _ => Ok(()),
    }
}

/// Fails if a node's name has a control character that is not `allowed`.
fn check_control_characters(format: GraphFormat, graph: &Graph, allowed: &[char]) -> Result<(), String> {
    let is_forbidden = |letter: char| letter < ' ' && !allowed.contains(&letter);
    match graph.nodes().iter().find(|name| name.contains(is_forbidden)) {
        Some(name) => Err(format!("{format} cannot hold the control character in {}", quoted(name))),
        None => Ok(()),
    }
}

/// A remark for each thing that a format leaves out: the names, the direction, or the nodes' attributes.
pub(in crate::io::graph) fn omissions(
    format: GraphFormat,
    graph: &Graph,
    attributes: &Attributes,
) -> Vec<Note> {
    let mut notes = Vec::new();
    if matches!(format, MatrixMarket | Metis | Npz | Npy) && !names_are_positions(graph) {
        notes.push(Note::remark(format!("{format} holds no names; the nodes keep their order in the graph")));
    }
    if matches!(format, Edges | AdjacencyList | Sif) && graph.is_directed() {
        notes.push(Note::remark(format!(
            "the file does not say that it is directed; give {DIRECTED} to read it"
        )));
    }
    if graph.areas().is_some() {
        notes.push(Note::warning(
            "the file keeps the mesh's cotangent weights but not its areas, so it reads back as an ordinary graph",
        ));
    }
    if !holds_attributes(format) && attributes.names().next().is_some() {
        let message = "the nodes' attributes are left out; a folder, GraphML, GML, GEXF or JSON keeps them";
        notes.push(Note::remark(message));
    }
    notes
}

/// Whether a format has a place for the nodes' attributes.
pub(in crate::io::graph) fn holds_attributes(format: GraphFormat) -> bool {
    matches!(format, GraphMl | Gml | Gexf | NodeLink)
}

/// Whether the nodes are called 0…n−1, in that order.
fn names_are_positions(graph: &Graph) -> bool {
    graph.nodes().iter().enumerate().all(|(position, name)| name == position.to_string())
}

/// Writes a graph that has passed [`check`]. An edge list or a dense matrix is written as a table, by
/// `table_format` and `table_options`, and only a table has notes to return.
pub(in crate::io::graph) fn write(
    to: &mut dyn Write,
    format: GraphFormat,
    graph: &Graph,
    attributes: &Attributes,
    table_format: TableFormat,
    table_options: &TableOptions,
) -> io::Result<Vec<Note>> {
    // An error keeps the marks of its options, since it will be shown inside another.
    let failed = |error: crate::Error| io::Error::other(error.message());
    let adjacency = || graph.matrix(Operator::Adjacency).map_err(failed);
    match format {
        Edges => return Table::of_edges(graph).write(to, table_format, table_options),
        Matrix | Npy => {
            let table_format = if format == Npy { TableFormat::Npy } else { table_format };
            return Table::of_matrix(graph.nodes(), &adjacency()?).map_err(failed)?.write(
                to,
                table_format,
                table_options,
            );
        }
        MatrixMarket => matrix_market::write(to, graph)?,
        GraphMl => graphml::write(to, graph, attributes)?,
        Gml => gml::write(to, graph, attributes)?,
        Gexf => gexf::write(to, graph, attributes)?,
        Metis => metis::write(to, graph)?,
        Pajek => pajek::write(to, graph)?,
        AdjacencyList => adjacency_list::write(to, graph)?,
        Sif => sif::write(to, graph)?,
        NodeLink => node_link::write(to, graph, attributes)?,
        Npz => npz::write_sparse(to, &adjacency()?)?,
        Sgraph => return Err(io::Error::other("a .sgraph file is mapped, so it cannot be packed")),
    }
    Ok(Vec::new())
}
