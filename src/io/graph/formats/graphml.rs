//! GraphML: `<node>` and `<edge>` elements, whose `<data>` a `<key>` declares. Nested graphs are flattened.

use std::io::{self, Write};

use foldhash::HashMap;

use super::collector::Collector;
use super::has_weights;
use super::xml::{Handler, Tag, escaped, type_of, walk};
use crate::data::Attributes;
use crate::error::{Result, quoted};
use crate::graph::Graph;
use crate::io::GraphOptions;
use crate::io::graph::draft::Draft;
use crate::io::text::Source;
use crate::note::Note;

#[derive(Clone, Copy)]
enum Owner {
    /// With the direction of its edges.
    Graph(bool),
    Node(u32),
    Edge,
}

struct Reader<'a> {
    graph: Collector<'a>,
    /// Each key's name, by its id.
    keys: HashMap<String, String>,
    /// The key or data element that is open, and for a key what it applies to.
    key: String,
    domain: String,
    default_weight: Option<(String, String)>,
    open: Vec<Owner>,
    /// How many graphs the file has at its top, and the first one's counts.
    graphs: usize,
    counts: [Option<usize>; 2],
}

pub(super) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let (keys, key, domain, default_weight, open, graphs, counts) = Default::default();
    let mut reader =
        Reader { graph: Collector::new(options), keys, key, domain, default_weight, open, graphs, counts };
    walk(source, &mut reader)?;
    if reader.graphs > 1 {
        notes.push(
            source.warning(0, format!("only the first of the file's {} graphs is read", reader.graphs)),
        );
    }
    reader.graph.finish_counted(source, reader.counts, notes)
}

impl Handler for Reader<'_> {
    const ROOT: &'static str = "graphml";

    fn open(&mut self, tag: &Tag<'_>) -> Result<(), String> {
        self.graphs += usize::from(tag.name == "graph" && self.open.is_empty());
        let owner = match tag.name {
            "graph" => Owner::Graph(tag.get("edgedefault") == Some("directed")),
            "node" | "edge" if self.graphs > 1 => Owner::Graph(false),
            "node" => Owner::Node(self.graph.node(tag.require("id")?)?),
            "edge" => {
                let default = matches!(self.open.last(), Some(Owner::Graph(true)));
                let directed = tag.get("directed").map_or(default, |flag| flag == "true" || flag == "1");
                self.graph.edge(tag.require("source")?, tag.require("target")?, Some(directed));
                self.default_weight
                    .iter()
                    .try_for_each(|(name, value)| self.graph.describe_edge(name, value))?;
                Owner::Edge
            }
            "hyperedge" => {
                return Err("a hyperedge has no place in a graph's matrix; replace it by edges".into());
            }
            "key" => {
                let id = tag.require("id")?;
                (self.key, self.domain) = (id.into(), tag.get("for").unwrap_or("all").into());
                self.keys.insert(id.into(), tag.get("attr.name").unwrap_or(id).into());
                return Ok(());
            }
            "data" => return tag.require("key").map(|key| key.clone_into(&mut self.key)),
            _ => return Ok(()),
        };
        if let (Owner::Graph(directed), [], 1) = (owner, &self.open[..], self.graphs) {
            (self.graph.directed, self.counts) =
                (directed, ["parse.nodes", "parse.edges"].map(|key| tag.count(key)));
        }
        self.open.push(owner);
        Ok(())
    }

    fn close(&mut self, element: &str, text: &str) -> Result<(), String> {
        let name =
            || self.keys.get(&self.key).ok_or_else(|| format!("no <key> declares {}", quoted(&self.key)));
        match (element, self.open.last()) {
            ("graph" | "node" | "edge", _) => _ = self.open.pop(),
            ("data", _) if text.trim().is_empty() => {}
            ("data", Some(&Owner::Node(node))) => self.graph.attributes.set(node, name()?, text),
            ("data", Some(Owner::Edge)) => self.graph.describe_edge(name()?, text)?,
            ("default", None) => {
                if matches!(&*self.domain, "node" | "all") {
                    self.graph.attributes.set_default(name()?, text);
                }
                if matches!(&*self.domain, "edge" | "all") && self.graph.claim(name()?) > 0 {
                    self.default_weight = Some((name()?.clone(), text.into()));
                }
            }
            _ => {}
        }
        Ok(())
    }
}

pub(super) fn write(to: &mut dyn Write, graph: &Graph, attributes: &Attributes) -> io::Result<()> {
    let (columns, weighted, name) =
        (attributes.columns(graph.node_count()), has_weights(graph), |i| escaped(graph.nodes().name(i)));
    writeln!(to, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(to, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    for (k, column) in columns.iter().enumerate() {
        writeln!(
            to,
            r#"  <key id="d{k}" for="node" attr.name="{}" attr.type="{}"/>"#,
            escaped(column.name),
            type_of(column)
        )?;
    }
    if weighted {
        writeln!(to, r#"  <key id="weight" for="edge" attr.name="weight" attr.type="double"/>"#)?;
    }
    writeln!(to, r#"  <graph edgedefault="{}directed">"#, if graph.is_directed() { "" } else { "un" })?;
    for i in 0..graph.node_count() {
        write!(to, r#"    <node id="{}">"#, name(i))?;
        for (k, value) in columns.iter().enumerate().filter_map(|(k, column)| Some((k, column.cells[i]?))) {
            write!(to, r#"<data key="d{k}">{}</data>"#, escaped(value))?;
        }
        writeln!(to, "</node>")?;
    }
    for (i, j, weight) in graph.edges() {
        write!(to, r#"    <edge source="{}" target="{}""#, name(i), name(j))?;
        if weighted {
            writeln!(to, r#"><data key="weight">{weight:?}</data></edge>"#)?
        } else {
            writeln!(to, "/>")?
        }
    }
    writeln!(to, "  </graph>\n</graphml>")
}
