//! GEXF, Gephi's format. A hierarchy is flattened, and a dynamic graph is all its edges at once.

use std::io::{self, Write};

use foldhash::HashMap;

use super::collector::Collector;
use super::has_weights;
use super::xml::{Handler, Tag, escaped, type_of, walk};
use crate::data::{Attributes, Column};
use crate::error::Result;
use crate::graph::Graph;
use crate::io::GraphOptions;
use crate::io::graph::draft::Draft;
use crate::io::text::Source;
use crate::note::Note;

struct Reader<'a> {
    graph: Collector<'a>,
    /// The titles of the nodes' and of the edges' attributes, by their ids.
    titles: [HashMap<String, String>; 2],
    /// Whether edges' attributes are being declared, and the last title.
    declaring: (bool, String),
    default_weight: Option<(String, String)>,
    /// The open nodes, or nothing for an edge.
    open: Vec<Option<u32>>,
    counts: [Option<usize>; 2],
    dynamic: bool,
}

pub(super) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let (titles, declaring, default_weight, open, counts, dynamic) = Default::default();
    let mut reader =
        Reader { graph: Collector::new(options), titles, declaring, default_weight, open, counts, dynamic };
    walk(source, &mut reader)?;
    notes.extend(
        reader.dynamic.then(|| {
            source.remark("the graph is dynamic, and all its edges are read, with their last values")
        }),
    );
    reader.graph.finish_counted(source, reader.counts, notes)
}

impl Handler for Reader<'_> {
    const ROOT: &'static str = "gexf";

    fn open(&mut self, tag: &Tag<'_>) -> Result<(), String> {
        match (tag.name, self.open.last()) {
            ("graph", _) => {
                self.graph.directed = tag.get("defaultedgetype") == Some("directed");
                self.dynamic = tag.get("mode") == Some("dynamic");
            }
            ("attributes", _) => self.declaring.0 = tag.get("class") == Some("edge"),
            ("attribute", _) => {
                let id = tag.require("id")?;
                self.declaring.1 = tag.get("title").unwrap_or(id).into();
                self.titles[usize::from(self.declaring.0)].insert(id.into(), self.declaring.1.clone());
            }
            ("nodes" | "edges", None) => self.counts[usize::from(tag.name == "edges")] = tag.count("count"),
            // A hierarchy's count may or may not include the inner levels.
            ("nodes" | "edges", Some(_)) => self.counts = [None; 2],
            ("node", _) => {
                let node = self.graph.node(tag.require("id")?)?;
                if let Some(label) = tag.get("label").filter(|&label| Some(label) != tag.get("id")) {
                    self.graph.attributes.set(node, "label", label);
                }
                self.open.push(Some(node));
            }
            ("edge", _) => {
                self.graph.edge(
                    tag.require("source")?,
                    tag.require("target")?,
                    tag.get("type").map(|kind| kind == "directed"),
                );
                let default = self.default_weight.as_ref().map(|(name, value)| (&**name, &**value));
                for (name, value) in
                    default.into_iter().chain(tag.get("weight").map(|weight| ("weight", weight)))
                {
                    self.graph.describe_edge(name, value)?;
                }
                self.open.push(None);
            }
            ("attvalue", Some(owner)) => {
                let (id, value) =
                    (tag.get("for").map_or_else(|| tag.require("id"), Ok)?, tag.require("value")?);
                let title = self.titles[usize::from(owner.is_none())].get(id).map_or(id, String::as_str);
                match *owner {
                    Some(node) => self.graph.attributes.set(node, title, value),
                    None => self.graph.describe_edge(title, value)?,
                }
            }
            ("position", Some(&Some(node))) => {
                for (axis, value) in
                    ["x", "y", "z"].into_iter().filter_map(|axis| Some((axis, tag.get(axis)?)))
                {
                    self.graph.attributes.set(node, axis, value);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, element: &str, text: &str) -> Result<(), String> {
        match (element, &self.declaring) {
            ("node" | "edge", _) => _ = self.open.pop(),
            ("default", (false, title)) => self.graph.attributes.set_default(title, text),
            ("default", (true, title)) if self.graph.claim(title) > 0 => {
                self.default_weight = Some((title.clone(), text.into()))
            }
            _ => {}
        }
        Ok(())
    }
}

pub(super) fn write(to: &mut dyn Write, graph: &Graph, attributes: &Attributes) -> io::Result<()> {
    let (mut columns, weighted, name) =
        (attributes.columns(graph.node_count()), has_weights(graph), |i| escaped(graph.nodes().name(i)));
    let labels = columns.iter().position(|column| column.name == "label").map(|at| columns.remove(at).cells);
    writeln!(to, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(to, r#"<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">"#)?;
    writeln!(
        to,
        r#"  <graph mode="static" defaultedgetype="{}directed">"#,
        if graph.is_directed() { "" } else { "un" }
    )?;
    writeln!(to, r#"    <attributes class="node">"#)?;
    for (k, column) in columns.iter().enumerate() {
        writeln!(
            to,
            r#"      <attribute id="{k}" title="{}" type="{}"/>"#,
            escaped(column.name),
            type_of(column)
        )?;
    }
    writeln!(to, "    </attributes>\n    <nodes>")?;
    for i in 0..graph.node_count() {
        let label = labels.as_ref().and_then(|labels| labels[i]).map_or_else(|| name(i), escaped);
        let value = |(k, column): (usize, &Column<'_>)| {
            Some(format!(r#"<attvalue for="{k}" value="{}"/>"#, escaped(column.cells[i]?)))
        };
        write!(to, r#"      <node id="{}" label="{label}""#, name(i))?;
        match columns.iter().enumerate().filter_map(value).collect::<String>() {
            values if values.is_empty() => writeln!(to, "/>")?,
            values => writeln!(to, "><attvalues>{values}</attvalues></node>")?,
        }
    }
    writeln!(to, "    </nodes>\n    <edges>")?;
    for (id, (i, j, weight)) in graph.edges().enumerate() {
        write!(to, r#"      <edge id="{id}" source="{}" target="{}""#, name(i), name(j))?;
        if weighted { writeln!(to, r#" weight="{weight:?}"/>"#)? } else { writeln!(to, "/>")? }
    }
    writeln!(to, "    </edges>\n  </graph>\n</gexf>")
}
