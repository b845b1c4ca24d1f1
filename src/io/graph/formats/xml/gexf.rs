//! GEXF, Gephi's format: `<node>` and `<edge>` elements, whose `<attvalue>` an `<attribute>` declares.
//! A hierarchy is flattened, and a dynamic graph is all its edges at once.

use std::io::{self, Write};

use foldhash::{HashMap, HashSet};

use super::walk::{Handler, Tag, walk};
use super::{DefaultWeight, declared, drawing_attribute, edge_kind, escaped, means_arc, type_name};
use crate::data::{Attributes, Column};
use crate::error::Result;
use crate::graph::Graph;
use crate::io::GraphOptions;
use crate::io::files::budget::check_value;
use crate::io::graph::draft::Draft;
use crate::io::graph::formats::collector::{Collector, DeclaredCounts};
use crate::io::graph::formats::has_weights;
use crate::io::text::Source;
use crate::note::Note;

/// An element that an `<attvalue>` can belong to.
#[derive(Clone, Copy)]
enum Element {
    Node { position: u32 },
    Edge,
}

/// Where the walk through a document has got to.
struct Reader<'a> {
    graph: Collector<'a>,
    /// The titles of the nodes' attributes, by their ids.
    node_titles: HashMap<String, String>,
    /// All those titles.
    node_attributes: HashSet<String>,
    /// The titles of the edges' attributes, which may use the same ids.
    edge_titles: HashMap<String, String>,
    /// The last `<attributes>` is for edges, and not for nodes.
    declares_edge_attributes: bool,
    /// The title of the last `<attribute>`.
    current_title: String,
    default_weight: Option<DefaultWeight>,
    /// The open nodes and edges, the innermost last.
    open: Vec<Element>,
    is_dynamic: bool,
}

/// Reads the graph of a document.
pub(in crate::io::graph::formats) fn read(
    source: &Source,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let mut reader = Reader {
        graph: Collector::new(source, options),
        node_titles: HashMap::default(),
        node_attributes: HashSet::default(),
        edge_titles: HashMap::default(),
        declares_edge_attributes: false,
        current_title: String::new(),
        default_weight: None,
        open: Vec::new(),
        is_dynamic: false,
    };
    walk(source, "gexf", &mut reader)?;
    if reader.is_dynamic {
        notes.push(source.remark("the graph is dynamic, and all its edges are read, with their last values"));
    }
    reader.graph.finish(notes)
}

impl Handler for Reader<'_> {
    fn open(&mut self, tag: &Tag<'_>) -> Result<(), String> {
        match tag.name {
            "graph" => {
                self.graph.directed = is_arc(tag.get("defaultedgetype"))?.unwrap_or(false);
                self.is_dynamic = tag.get("mode") == Some("dynamic");
            }
            "attributes" => self.declares_edge_attributes = tag.get("class") == Some("edge"),
            "attribute" => self.declare_attribute(tag)?,
            // A hierarchy's counts may or may not include its inner levels, so they cannot be checked.
            "nodes" | "edges" if !self.open.is_empty() => {
                self.graph.declared_counts = DeclaredCounts::default()
            }
            "nodes" => self.graph.declared_counts.nodes = tag.count("count"),
            "edges" => self.graph.declared_counts.edges = tag.count("count"),
            "node" => self.open_node(tag)?,
            "edge" => self.open_edge(tag)?,
            "attvalue" => self.set_value(tag)?,
            "position" => self.set_coordinates(tag),
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, text: &str) -> Result<(), String> {
        match name {
            "node" | "edge" => {
                self.open.pop();
            }
            "default" => self.set_default(text)?,
            _ => {}
        }
        Ok(())
    }

    fn check_memory(&mut self) -> Result<()> {
        self.graph.check_memory()
    }
}

/// Whether an edge of this type, if one is given, leads only one way.
fn is_arc(kind: Option<&str>) -> Result<Option<bool>, String> {
    kind.map(|word| means_arc(word, &["directed"], &["undirected", "mutual"])).transpose()
}

impl Reader<'_> {
    fn declare_attribute(&mut self, tag: &Tag<'_>) -> Result<(), String> {
        let id = tag.require("id")?;
        self.current_title = declared(tag.get("title").unwrap_or(id))?;
        self.graph.count_declaration(id.len() + self.current_title.len());
        if !self.declares_edge_attributes {
            self.node_attributes.insert(self.current_title.clone());
        }
        let titles =
            if self.declares_edge_attributes { &mut self.edge_titles } else { &mut self.node_titles };
        titles.insert(id.into(), self.current_title.clone());
        Ok(())
    }

    /// Takes the text of a `<default>` as the value for the nodes or edges that lack the current attribute.
    fn set_default(&mut self, text: &str) -> Result<(), String> {
        check_value(text)?;
        if !self.declares_edge_attributes {
            self.graph.attributes.set_default(&self.current_title, text);
        } else if self.graph.may_be_weight(&self.current_title) {
            self.default_weight =
                Some(DefaultWeight { name: self.current_title.clone(), value: declared(text)? });
        }
        Ok(())
    }

    fn open_node(&mut self, tag: &Tag<'_>) -> Result<(), String> {
        let id = tag.require("id")?;
        let position = self.graph.declare_node(id)?;
        if let Some(label) = tag.get("label")
            && label != id
        {
            self.graph.attributes.set(position, &drawing_attribute("label", &self.node_attributes), label);
        }
        self.open.push(Element::Node { position });
        Ok(())
    }

    fn open_edge(&mut self, tag: &Tag<'_>) -> Result<(), String> {
        let directed = is_arc(tag.get("type"))?;
        self.graph.add_edge(tag.require("source")?, tag.require("target")?, directed);
        if let Some(default) = &self.default_weight {
            self.graph.set_edge_attribute(&default.name, &default.value)?;
        }
        if let Some(weight) = tag.get("weight") {
            self.graph.set_edge_attribute("weight", weight)?;
        }
        self.open.push(Element::Edge);
        Ok(())
    }

    /// Gives an `<attvalue>` to the node or edge around it. An attribute that is not declared is called by its id.
    fn set_value(&mut self, tag: &Tag<'_>) -> Result<(), String> {
        let Some(&owner) = self.open.last() else { return Ok(()) };
        // Some files write `id` in place of `for`.
        let id = match tag.get("for") {
            Some(id) => id,
            None => tag.require("id")?,
        };
        let value = tag.require("value")?;
        match owner {
            Element::Node { position } => {
                let title = self.node_titles.get(id).map_or(id, String::as_str);
                self.graph.attributes.set(position, title, value);
                Ok(())
            }
            Element::Edge => {
                let title = self.edge_titles.get(id).map_or(id, String::as_str);
                self.graph.set_edge_attribute(title, value)
            }
        }
    }

    /// Makes attributes of a `<viz:position>`, which says where the node around it is drawn.
    fn set_coordinates(&mut self, tag: &Tag<'_>) {
        let Some(&Element::Node { position }) = self.open.last() else { return };
        for axis in ["x", "y", "z"] {
            if let Some(value) = tag.get(axis) {
                self.graph.attributes.set(position, &drawing_attribute(axis, &self.node_attributes), value);
            }
        }
    }
}

/// Writes a graph, with the nodes' names as their ids.
pub(in crate::io::graph::formats) fn write(
    to: &mut dyn Write,
    graph: &Graph,
    attributes: &Attributes,
) -> io::Result<()> {
    let mut columns = attributes.columns(graph.node_count());
    // GEXF has a place for a node's label, so that is not declared as an attribute.
    let labels = columns.iter().position(|column| column.name == "label").map(|at| columns.remove(at));

    writeln!(to, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(to, r#"<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">"#)?;
    writeln!(to, r#"  <graph mode="static" defaultedgetype="{}">"#, edge_kind(graph))?;
    writeln!(to, r#"    <attributes class="node">"#)?;
    for (k, column) in columns.iter().enumerate() {
        let title = escaped(column.name);
        writeln!(to, r#"      <attribute id="{k}" title="{title}" type="{}"/>"#, type_name(column))?;
    }
    writeln!(to, "    </attributes>")?;
    write_nodes(to, graph, labels.as_ref(), &columns)?;
    write_edges(to, graph)?;
    writeln!(to, "  </graph>\n</gexf>")
}

/// Writes the `<nodes>`. One without a label is labelled by its name.
fn write_nodes(
    to: &mut dyn Write,
    graph: &Graph,
    labels: Option<&Column<'_>>,
    columns: &[Column<'_>],
) -> io::Result<()> {
    writeln!(to, "    <nodes>")?;
    for (i, name) in graph.nodes().iter().enumerate() {
        let label = labels.and_then(|labels| labels.cells[i]).unwrap_or(name);
        write!(to, r#"      <node id="{}" label="{}""#, escaped(name), escaped(label))?;
        let mut values = String::new();
        for (k, column) in columns.iter().enumerate() {
            if let Some(value) = column.cells[i] {
                values += &format!(r#"<attvalue for="{k}" value="{}"/>"#, escaped(value));
            }
        }
        if values.is_empty() {
            writeln!(to, "/>")?;
        } else {
            writeln!(to, "><attvalues>{values}</attvalues></node>")?;
        }
    }
    writeln!(to, "    </nodes>")
}

fn write_edges(to: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    let weighted = has_weights(graph);
    let name = |node: usize| escaped(graph.nodes().name(node));
    writeln!(to, "    <edges>")?;
    for (id, (i, j, weight)) in graph.edges().enumerate() {
        write!(to, r#"      <edge id="{id}" source="{}" target="{}""#, name(i), name(j))?;
        if weighted {
            write!(to, r#" weight="{weight:?}""#)?;
        }
        writeln!(to, "/>")?;
    }
    writeln!(to, "    </edges>")
}
