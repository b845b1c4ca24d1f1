//! METIS: a header `nodes edges [format [weights per node]]`, and then a line for each node.
//!
//! A node's line holds its size, its weights, and then its neighbours from 1, each followed by the edge's weight.
//! The three binary digits of `format` say which of sizes, node weights and edge weights are there.

use std::io::{self, Write};

use super::has_weights;
use crate::data::AttributeWriter;
use crate::error::{Error, Result, quoted};
use crate::graph::{Graph, Nodes};
use crate::io::GraphOptions;
use crate::io::files::budget::Meter;
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::{Entries, admit};
use crate::io::text::{Source, lines};
use crate::option::{FORMAT, OptionName, SELF_LOOPS, UNWEIGHTED};

const UNDIRECTED: OptionName = OptionName("undirected");

/// What the first line declares.
struct Header {
    node_count: usize,
    edge_count: usize,
    has_node_sizes: bool,
    weights_per_node: usize,
    has_edge_weights: bool,
}

impl Header {
    fn parse(line: &str) -> Option<Self> {
        let numbers: Vec<usize> =
            line.split_ascii_whitespace().take(5).map(|word| word.parse().ok()).collect::<Option<_>>()?;
        if !(2..=4).contains(&numbers.len()) {
            return None;
        }
        let format = numbers.get(2).copied().unwrap_or(0);
        if !matches!(format, 0 | 1 | 10 | 11 | 100 | 101 | 110 | 111) {
            return None;
        }
        let has_node_weights = format / 10 % 10 == 1;
        let declared_weights = numbers.get(3).copied().unwrap_or(1).max(1);
        Some(Self {
            node_count: numbers[0],
            edge_count: numbers[1],
            has_node_sizes: format / 100 == 1,
            weights_per_node: if has_node_weights { declared_weights } else { 0 },
            has_edge_weights: format % 10 == 1,
        })
    }
}

/// Gathers the lines of the nodes.
struct Reader<'a> {
    source: &'a Source,
    header: Header,
    entries: Entries,
    /// The nodes' sizes and weights.
    attributes: AttributeWriter,
    /// How many neighbours have been listed, which is twice the number of edges.
    edge_ends: usize,
    meter: Meter,
}

/// Reads a graph. The counts must be as declared, and each edge must be listed from both its ends.
pub(super) fn read(source: &Source, options: &GraphOptions) -> Result<Draft> {
    // Below the header, an empty line is a node without neighbours.
    let mut lines = lines(source.text.trim_start()).filter(|line| !line.trim_start().starts_with('%'));
    let first_line = lines.find(|line| !line.trim().is_empty()).unwrap_or(&source.text);
    let Some(header) = Header::parse(first_line) else {
        let message = format!(
            "{} is no METIS header; {} reads a plain list",
            quoted(first_line),
            FORMAT.set_to("edges")
        );
        return Err(source.error_in(first_line, message));
    };
    let n = header.node_count;
    let mut reader = Reader {
        source,
        header,
        entries: Entries::default(),
        attributes: AttributeWriter::default(),
        edge_ends: 0,
        meter: source.budget.meter(),
    };
    admit(&source.path, n.min(source.text.len()), 0, options)?;
    let mut nodes_read = 0;
    for line in lines.by_ref().take(n) {
        reader.read_node(nodes_read as u32, line)?;
        nodes_read += 1;
    }

    let surplus_lines = lines.filter(|line| !line.trim().is_empty()).count();
    source.check_count("nodes", n, nodes_read + surplus_lines)?;
    source.check_count("ends of edges", reader.header.edge_count.saturating_mul(2), reader.edge_ends)?;
    reader.entries.admit_sorting(&source.budget)?;
    if !reader.entries.is_symmetric() {
        let message = "some edge is not listed alike from both its ends, as METIS requires";
        return Err(Error::input(&source.path, message));
    }
    Ok(reader.entries.into_draft(Nodes::numbered(n)?, options).with_attributes(reader.attributes.finish()))
}

impl Reader<'_> {
    /// Reads the line of one node.
    fn read_node(&mut self, node: u32, line: &str) -> Result<()> {
        let source = self.source;
        let too_short =
            || source.error_in(line, format!("{} lacks a weight that the header declares", quoted(line)));
        let mut words = line.split_ascii_whitespace();
        if self.header.has_node_sizes {
            self.attributes.set(node, "size", words.next().ok_or_else(too_short)?);
            self.check_memory()?;
        }
        for k in 0..self.header.weights_per_node {
            let name =
                if self.header.weights_per_node == 1 { "weight".into() } else { format!("weight.{k}") };
            self.attributes.set(node, &name, words.next().ok_or_else(too_short)?);
            self.check_memory()?;
        }
        while let Some(neighbor) = words.next() {
            let mut weight = 1.0;
            if self.header.has_edge_weights {
                weight = source.number(words.next().ok_or_else(too_short)?)?;
            }
            self.entries.push([node, source.node(neighbor, self.header.node_count)?], weight);
            self.edge_ends += 1;
            self.check_memory()?;
        }
        Ok(())
    }

    #[inline]
    fn check_memory(&mut self) -> Result<()> {
        self.meter.reach(self.entries.bytes() + self.attributes.bytes())
    }
}

/// Fails if the graph has a direction, self-loops, or a weight that is no positive 32-bit integer.
pub(super) fn check(graph: &Graph) -> Result<(), String> {
    let refusal = |what: &str, option: String| {
        format!("METIS holds no {what}; give {option}, or choose another format")
    };
    let fits = |weight: f64| weight.fract() == 0.0 && (1.0..=f64::from(i32::MAX)).contains(&weight);
    if graph.is_directed() {
        return Err(refusal("direction", UNDIRECTED.to_string()));
    }
    if graph.self_loop_count() > 0 {
        return Err(refusal("self-loops", SELF_LOOPS.set_to("drop")));
    }
    if !graph.edges().all(|(_, _, weight)| fits(weight)) {
        return Err(refusal("weights but positive whole ones", UNWEIGHTED.to_string()));
    }
    Ok(())
}

/// Writes a graph that has passed [`check`].
pub(super) fn write(to: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    let weighted = has_weights(graph);
    let format = if weighted { " 001" } else { "" };
    writeln!(to, "{} {}{format}", graph.node_count(), graph.edge_count())?;
    for i in 0..graph.node_count() {
        let mut words = Vec::new();
        for (j, weight) in graph.neighbors(i) {
            words.push(if weighted { format!("{} {weight}", j + 1) } else { (j + 1).to_string() });
        }
        writeln!(to, "{}", words.join(" "))?;
    }
    Ok(())
}
