//! The files that hold one graph, a module for each format. Edge lists are beside this folder.

mod adjacency_list;
mod arrays;
mod collector;
mod gexf;
mod gml;
mod graphml;
mod matrix_market;
mod metis;
pub(in crate::io) mod node_link;
mod pajek;
mod table;
mod xml;

use std::io::Write;
use std::path::Path;

pub(in crate::io) use arrays::{Arrays, read_dense};
pub use matrix_market::write_matrix_market;

use super::draft::Draft;
use super::edges;
use crate::data::Attributes;
use crate::error::{Error, Result};
use crate::graph::{Graph, Operator};
use crate::io::files::extension_before_gz;
use crate::io::text::Source;
use crate::io::{GraphOptions, Table, TableFormat, TableOptions};
use crate::named::named_enum;
use crate::note::Note;
use table::Square;

/// The deepest that elements or lists may be nested.
const DEPTH: usize = 100;

named_enum! {
    /// How a file holds a graph.
    pub enum GraphFormat {
        /// A row per edge: `source,target[,weight]`.
        Edges = "edges",
        /// An adjacency matrix, with or without names on its rows and columns.
        Matrix = "matrix",
        /// Matrix Market, `.mtx`.
        MatrixMarket = "mtx",
        /// GraphML, `.graphml`.
        GraphMl = "graphml",
        /// The Graph Modelling Language, `.gml`.
        Gml = "gml",
        /// Gephi's `.gexf`.
        Gexf = "gexf",
        /// METIS, `.graph` or `.metis`.
        Metis = "metis",
        /// Pajek, `.net` or `.paj`.
        Pajek = "pajek",
        /// NetworkX's `.adjlist`.
        AdjacencyList = "adjlist",
        /// Node-link `.json`, as of NetworkX and D3.
        NodeLink = "json",
        /// A sparse matrix as SciPy saves it, `.npz`.
        Npz = "npz",
        /// A dense matrix as NumPy saves it, `.npy`.
        Npy = "npy",
    }
}

use GraphFormat::*;

impl GraphFormat {
    /// The format that a file's extension names, if any. `.gz` is looked past.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        match extension_before_gz(path.as_ref()).as_str() {
            "csv" | "tsv" | "edgelist" => Some(Edges),
            "mm" => Some(MatrixMarket),
            "graph" => Some(Metis),
            "net" | "paj" => Some(Pajek),
            other => other.parse().ok(),
        }
    }

    /// The format that a text's first words give away.
    fn told(text: &str) -> Option<Self> {
        let start = text.trim_start();
        let head = start[..start.floor_char_boundary(4096)].to_ascii_lowercase();
        let mut lines = head.split(['\n', '\r']).filter(|line| !line.starts_with(['#', '%']));
        let words: Vec<&str> = lines.by_ref().flat_map(str::split_whitespace).take(2).collect();
        match words[..] {
            _ if head.starts_with('%') && head.trim_start_matches('%').starts_with("matrixmarket") => {
                Some(MatrixMarket)
            }
            _ if head.starts_with('<') && head.contains("<gexf") => Some(Gexf),
            _ if ["<?xml", "<!", "<graphml", "<html"].iter().any(|tag| head.starts_with(tag)) => {
                Some(GraphMl)
            }
            _ if head
                .strip_prefix(['{', '['])
                .is_some_and(|rest| rest.trim_start().starts_with(['"', '{'])) =>
            {
                Some(NodeLink)
            }
            ["*vertices" | "*network", ..] => Some(Pajek),
            ["graph", "["] | ["graph[", ..] => Some(Gml),
            ["creator" | "version", _]
                if lines.any(|line| line.split_whitespace().any(|word| word == "[")) =>
            {
                Some(Gml)
            }
            _ => None,
        }
    }
}

/// Reads a graph from text. The content says more about the format than the extension does.
pub(in crate::io) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let named = GraphFormat::of(&source.path).filter(|format| ![Edges, Matrix].contains(format));
    match options.format.or_else(|| GraphFormat::told(&source.text)).or(named) {
        Some(MatrixMarket) => matrix_market::read(source, options),
        Some(GraphMl) => graphml::read(source, options, notes),
        Some(Gml) => gml::read(source, options, notes),
        Some(Gexf) => gexf::read(source, options, notes),
        Some(Metis) => metis::read(source, options),
        Some(Pajek) => pajek::read(source, options, notes),
        Some(AdjacencyList) => adjacency_list::read(source, options, notes),
        Some(NodeLink) => node_link::read(source, options, notes),
        Some(Npz | Npy) => Err(Error::input(
            &source.path,
            "this is no NumPy file, or it is cut short; --from names another format",
        )),
        Some(Edges | Matrix) | None => read_table(source, options, notes),
    }
}

fn read_table(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let layout = edges::layout(source, options, notes)?;
    let columns = [
        &options.source_column,
        &options.target_column,
        &options.weight_column,
        &options.relation_column,
        &options.time_column,
    ];
    let square = match options.format {
        Some(Matrix) => Some(Square::given(&layout, options)?),
        None if columns.iter().all(|name| name.is_none()) => {
            Square::recognised(&layout, edges::has_usual_header(&layout, options), options, notes)?
        }
        _ => None,
    };
    match square {
        Some(square) => Ok(square.read(options, notes)?.into()),
        None => edges::read(&layout, options, notes),
    }
}

/// What a format would lose of a graph. Losing an edge or a weight is an error.
pub(in crate::io) fn check(
    format: GraphFormat,
    graph: &Graph,
    attributes: &Attributes,
) -> Result<Vec<Note>, String> {
    let (mut notes, nodes) = (Vec::new(), graph.nodes());
    match format {
        Metis => metis::check(graph)?,
        AdjacencyList => adjacency_list::check(graph)?,
        Pajek | GraphMl | Gexf => {
            let cannot = |letter: char| letter < ' ' && (format == Pajek || !"\t\n\r".contains(letter));
            if let Some(name) = nodes.iter().find(|name| name.contains(cannot)) {
                return Err(format!(
                    "{format} cannot hold the control character in {}",
                    crate::error::quoted(name)
                ));
            }
        }
        _ => {}
    }
    let numbered = || nodes.iter().enumerate().all(|(i, name)| name == i.to_string());
    if matches!(format, MatrixMarket | Metis | Npz | Npy) && !numbered() {
        notes.push(Note::remark(format!(
            "{format} holds no names; the nodes keep the order that info --degrees lists"
        )));
    }
    if matches!(format, Edges | AdjacencyList) && graph.is_directed() {
        notes.push(Note::remark("the file does not say that it is directed; give --directed to read it"));
    }
    if !matches!(format, GraphMl | Gml | Gexf | NodeLink) && attributes.names().next().is_some() {
        notes.push(Note::remark(
            "the nodes' attributes are left out; a folder, GraphML, GML, GEXF or JSON keeps them",
        ));
    }
    Ok(notes)
}

pub(in crate::io) fn write(
    to: &mut dyn Write,
    format: GraphFormat,
    (graph, attributes): (&Graph, &Attributes),
    (table, options): (TableFormat, &TableOptions),
) -> std::io::Result<Vec<Note>> {
    let adjacency = || graph.matrix(Operator::Adjacency).map_err(std::io::Error::other);
    match format {
        Edges => return Table::of_edges(graph).write(to, table, options),
        Matrix | Npy => {
            let table = if format == Npy { TableFormat::Npy } else { table };
            return Table::of_matrix(graph.nodes(), &adjacency()?)
                .map_err(std::io::Error::other)?
                .write(to, table, options);
        }
        MatrixMarket => matrix_market::write(to, graph),
        GraphMl => graphml::write(to, graph, attributes),
        Gml => gml::write(to, graph, attributes),
        Gexf => gexf::write(to, graph, attributes),
        Metis => metis::write(to, graph),
        Pajek => pajek::write(to, graph),
        AdjacencyList => adjacency_list::write(to, graph),
        NodeLink => node_link::write(to, graph, attributes),
        Npz => arrays::write(to, &adjacency()?),
    }
    .map(|()| Vec::new())
}

/// Whether some edge's weight is not 1.
fn has_weights(graph: &Graph) -> bool {
    graph.edges().any(|edge| edge.2 != 1.0)
}
