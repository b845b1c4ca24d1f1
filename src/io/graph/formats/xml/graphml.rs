//! GraphML: `<node>` and `<edge>` elements, whose `<data>` a `<key>` declares. Nested graphs are flattened.

use std::io::{self, Write};

use foldhash::HashMap;

use super::walk::{Handler, Tag, walk};
use super::{DefaultWeight, edge_kind, escaped, type_name};
use crate::data::Attributes;
use crate::error::{Result, quoted};
use crate::graph::Graph;
use crate::io::GraphOptions;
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
    /// A node or an edge of a graph that is not read.
    Skipped,
}

/// Where the walk through a document has got to.
struct Reader<'a> {
    graph: Collector<'a>,
    /// The attribute's name for each key's id.
    key_names: HashMap<String, String>,
    /// The id in the last `<key>` or `<data>`.
    current_key: String,
    /// What the last `<key>` is for: `node`, `edge`, `all` or something else.
    key_domain: String,
    default_weight: Option<DefaultWeight>,
    /// The open elements, the innermost last.
    open: Vec<Element>,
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
        graph: Collector::new(options),
        key_names: HashMap::default(),
        current_key: String::new(),
        key_domain: String::new(),
        default_weight: None,
        open: Vec::new(),
        top_level_graphs: 0,
    };
    walk(source, "graphml", &mut reader)?;
    if reader.top_level_graphs > 1 {
        let message = format!("only the first of the file's {} graphs is read", reader.top_level_graphs);
        notes.push(source.warning(0, message));
    }
    reader.graph.finish(source, notes)
}

impl Handler for Reader<'_> {
    fn open(&mut self, tag: &Tag<'_>) -> Result<(), String> {
        match tag.name {
            "graph" => self.open_graph(tag),
            "node" | "edge" if self.top_level_graphs > 1 => self.open.push(Element::Skipped),
            "node" => {
                let position = self.graph.declare_node(tag.require("id")?)?;
                self.open.push(Element::Node { position });
            }
            "edge" => self.open_edge(tag)?,
            "hyperedge" => {
                return Err("a hyperedge has no place in a graph's matrix; replace it by edges".into());
            }
            "key" => self.declare_key(tag)?,
            "data" => tag.require("key")?.clone_into(&mut self.current_key),
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, text: &str) -> Result<(), String> {
        match name {
            "graph" | "node" | "edge" => {
                self.open.pop();
            }
            "data" if !text.trim().is_empty() => self.set_data(text)?,
            "default" if self.open.is_empty() => self.set_default(text)?,
            _ => {}
        }
        Ok(())
    }
}

impl Reader<'_> {
    fn open_graph(&mut self, tag: &Tag<'_>) {
        let directed = tag.get("edgedefault") == Some("directed");
        if self.open.is_empty() {
            self.top_level_graphs += 1;
            if self.top_level_graphs == 1 {
                self.graph.directed = directed;
                self.graph.declared_counts =
                    DeclaredCounts { nodes: tag.count("parse.nodes"), edges: tag.count("parse.edges") };
            }
        }
        self.open.push(Element::Graph { directed });
    }

    fn open_edge(&mut self, tag: &Tag<'_>) -> Result<(), String> {
        let directed = match tag.get("directed") {
            Some(value) => value == "true" || value == "1",
            None => matches!(self.open.last(), Some(Element::Graph { directed: true })),
        };
        self.graph.add_edge(tag.require("source")?, tag.require("target")?, Some(directed));
        if let Some(default) = &self.default_weight {
            self.graph.set_edge_attribute(&default.name, &default.value)?;
        }
        self.open.push(Element::Edge);
        Ok(())
    }

    fn declare_key(&mut self, tag: &Tag<'_>) -> Result<(), String> {
        let id = tag.require("id")?;
        self.current_key = id.into();
        self.key_domain = tag.get("for").unwrap_or("all").into();
        self.key_names.insert(id.into(), tag.get("attr.name").unwrap_or(id).into());
        Ok(())
    }

    /// Gives the text of a `<data>` to the node or edge around it. A graph's data is ignored.
    fn set_data(&mut self, text: &str) -> Result<(), String> {
        let name = || attribute_name(&self.key_names, &self.current_key);
        match self.open.last() {
            Some(&Element::Node { position }) => self.graph.attributes.set(position, name()?, text),
            Some(Element::Edge) => self.graph.set_edge_attribute(name()?, text)?,
            _ => {}
        }
        Ok(())
    }

    /// Takes the text of a `<default>` as the value for the nodes or edges that lack the current key.
    fn set_default(&mut self, text: &str) -> Result<(), String> {
        let name = || attribute_name(&self.key_names, &self.current_key);
        if matches!(self.key_domain.as_str(), "node" | "all") {
            self.graph.attributes.set_default(name()?, text);
        }
        if matches!(self.key_domain.as_str(), "edge" | "all") && self.graph.may_be_weight(name()?) {
            self.default_weight = Some(DefaultWeight { name: name()?.into(), value: text.into() });
        }
        Ok(())
    }
}

/// The name of the attribute that a `<key>` with this id declared.
fn attribute_name<'a>(key_names: &'a HashMap<String, String>, id: &str) -> Result<&'a str, String> {
    key_names.get(id).map(String::as_str).ok_or_else(|| format!("no <key> declares {}", quoted(id)))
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
