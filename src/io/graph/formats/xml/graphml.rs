//! GraphML: `<node>` and `<edge>` elements, whose `<data>` a `<key>` declares. Nested graphs are flattened.
//!
//! A `<data>` may hold elements of any other language. Of those, only yEd's labels and positions of nodes are read.

use std::io::{self, Write};

use super::keys::Keys;
use super::walk::{Handler, Tag, walk};
use super::{drawing_attribute, edge_kind, escaped, means_arc, type_name};
use crate::data::Attributes;
use crate::error::Result;
use crate::graph::Graph;
use crate::io::GraphOptions;
use crate::io::files::budget::check_value;
use crate::io::graph::draft::Draft;
use crate::io::graph::formats::collector::{Collector, DeclaredCounts};
use crate::io::graph::formats::has_weights;
use crate::io::text::Source;
use crate::note::Note;

/// An element that `<data>` can belong to.
#[derive(Clone, Copy)]
enum Element {
    /// `directed` holds for its edges, unless they say otherwise.
    Graph {
        directed: bool,
    },
    Node {
        position: u32,
    },
    Edge,
    /// A port, or a node or an edge of a graph that is not read.
    Skipped,
}

/// Where the walk through a document has got to.
struct Reader<'a> {
    graph: Collector<'a>,
    keys: Keys,
    /// The key of the last `<data>`.
    current_key: String,
    /// The open elements, the innermost last.
    open: Vec<Element>,
    /// How many elements are open from a `<data>` or a `<default>` inwards, or 0 outside one.
    value_depth: usize,
    /// Whether the open `<data>` has given a label, and a position. A group of yEd's has one for each of its states.
    has_label: bool,
    has_position: bool,
    /// How many graphs have started that are not nested in another.
    top_level_graphs: usize,
}

/// Reads the first graph of a document.
pub(in crate::io::graph::formats) fn read(
    source: &Source,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let mut reader = Reader {
        graph: Collector::new(source, options),
        keys: Keys::default(),
        current_key: String::new(),
        open: Vec::new(),
        value_depth: 0,
        has_label: false,
        has_position: false,
        top_level_graphs: 0,
    };
    walk(source, "graphml", &mut reader)?;
    if reader.top_level_graphs > 1 {
        let message = format!("only the first of the file's {} graphs is read", reader.top_level_graphs);
        notes.push(source.warning(0, message));
    }
    reader.graph.finish(notes)
}

impl Handler for Reader<'_> {
    fn open(&mut self, tag: &Tag<'_>) -> Result<(), String> {
        if self.value_depth > 0 {
            self.value_depth += 1;
            if tag.name == "Geometry" {
                self.set_position(tag);
            }
            return Ok(());
        }
        match tag.name {
            "graph" => self.open_graph(tag)?,
            "port" => self.open.push(Element::Skipped),
            "node" | "edge" if self.top_level_graphs > 1 => self.open.push(Element::Skipped),
            "node" => {
                let position = self.graph.declare_node(tag.require("id")?)?;
                self.open.push(Element::Node { position });
            }
            "edge" => self.open_edge(tag)?,
            "hyperedge" => {
                return Err("a hyperedge has no place in a graph's matrix; replace it by edges".into());
            }
            "key" => self.keys.declare(tag, &mut self.graph)?,
            "default" => self.value_depth = 1,
            "data" => {
                tag.require("key")?.clone_into(&mut self.current_key);
                self.value_depth = 1;
                self.has_label = false;
                self.has_position = false;
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, text: &str) -> Result<(), String> {
        let is_inside_value = self.value_depth > 1;
        self.value_depth = self.value_depth.saturating_sub(1);
        match name {
            "NodeLabel" if is_inside_value => self.set_label(text)?,
            _ if is_inside_value => {}
            "graph" | "node" | "edge" | "port" => {
                self.open.pop();
            }
            "data" if !text.trim().is_empty() => self.set_data(text)?,
            "default" if self.open.is_empty() => self.keys.set_default(text, &mut self.graph)?,
            _ => {}
        }
        Ok(())
    }

    fn check_memory(&mut self) -> Result<()> {
        self.graph.check_memory()
    }
}

impl Reader<'_> {
    fn open_graph(&mut self, tag: &Tag<'_>) -> Result<(), String> {
        let directed =
            means_arc(tag.get("edgedefault").unwrap_or("undirected"), &["directed"], &["undirected"])?;
        if self.open.is_empty() {
            self.top_level_graphs += 1;
        }
        if self.top_level_graphs == 1 && self.open.is_empty() {
            self.graph.directed = directed;
            self.graph.declared_counts =
                DeclaredCounts { nodes: tag.count("parse.nodes"), edges: tag.count("parse.edges") };
        } else if self.top_level_graphs == 1 {
            // The outer graph's counts may or may not include a nested one's.
            self.graph.declared_counts = DeclaredCounts::default();
        }
        self.open.push(Element::Graph { directed });
        Ok(())
    }

    fn open_edge(&mut self, tag: &Tag<'_>) -> Result<(), String> {
        let directed = match tag.get("directed") {
            Some(word) => means_arc(word, &["true", "1"], &["false", "0"])?,
            None => matches!(self.open.last(), Some(Element::Graph { directed: true })),
        };
        self.graph.add_edge(tag.require("source")?, tag.require("target")?, Some(directed));
        if let Some(default) = &self.keys.default_weight {
            self.graph.set_edge_attribute(&default.name, &default.value)?;
        }
        self.open.push(Element::Edge);
        Ok(())
    }

    /// Gives the text of a `<data>` to the node or edge around it. That of a graph or a port is ignored.
    fn set_data(&mut self, text: &str) -> Result<(), String> {
        match self.open.last() {
            Some(&Element::Node { position }) => {
                check_value(text)?;
                self.graph.attributes.set(position, self.keys.name_for_node(&self.current_key)?, text);
            }
            Some(Element::Edge) => {
                self.graph.set_edge_attribute(self.keys.name_for_edge(&self.current_key)?, text)?
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes the text of yEd's `<y:NodeLabel>`, if it is the node's first.
    fn set_label(&mut self, text: &str) -> Result<(), String> {
        if !self.has_label && !text.trim().is_empty() {
            check_value(text)?;
            self.has_label = true;
            self.set_drawing("label", text);
        }
        Ok(())
    }

    /// Takes the position in yEd's `<y:Geometry>`, if it is the node's first.
    fn set_position(&mut self, tag: &Tag<'_>) {
        if !self.has_position {
            self.has_position = true;
            for axis in ["x", "y"] {
                self.set_drawing(axis, tag.get(axis).unwrap_or_default());
            }
        }
    }

    fn set_drawing(&mut self, name: &'static str, value: &str) {
        if let Some(&Element::Node { position }) = self.open.last() {
            self.graph.attributes.set(position, &drawing_attribute(name, &self.keys.node_attributes), value);
        }
    }
}

/// Writes a graph, with the nodes' names as their ids.
pub(in crate::io::graph::formats) fn write(
    to: &mut dyn Write,
    graph: &Graph,
    attributes: &Attributes,
) -> io::Result<()> {
    let columns = attributes.columns(graph.node_count());
    let weighted = has_weights(graph);
    let id = |node: usize| escaped(graph.nodes().name(node));

    writeln!(to, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(to, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    for (k, column) in columns.iter().enumerate() {
        let name = escaped(column.name);
        writeln!(
            to,
            r#"  <key id="d{k}" for="node" attr.name="{name}" attr.type="{}"/>"#,
            type_name(column)
        )?;
    }
    if weighted {
        writeln!(to, r#"  <key id="weight" for="edge" attr.name="weight" attr.type="double"/>"#)?;
    }

    writeln!(to, r#"  <graph edgedefault="{}">"#, edge_kind(graph))?;
    for i in 0..graph.node_count() {
        write!(to, r#"    <node id="{}">"#, id(i))?;
        for (k, column) in columns.iter().enumerate() {
            if let Some(value) = column.cells[i] {
                write!(to, r#"<data key="d{k}">{}</data>"#, escaped(value))?;
            }
        }
        writeln!(to, "</node>")?;
    }
    for (i, j, weight) in graph.edges() {
        write!(to, r#"    <edge source="{}" target="{}""#, id(i), id(j))?;
        if weighted {
            writeln!(to, r#"><data key="weight">{weight:?}</data></edge>"#)?;
        } else {
            writeln!(to, "/>")?;
        }
    }
    writeln!(to, "  </graph>\n</graphml>")
}
