//! Gathers nodes, edges and their attributes from a format that calls nodes by an id, in any order.
//!
//! An edge may come before its nodes are declared. So an id gets a *serial number* when it is first mentioned,
//! and its *position* in the graph when it is declared. Edges hold serial numbers until the file has ended.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::data::AttributeWriter;
use crate::error::{Error, Result, choices, counted, listed, quoted};
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::files::budget::{Meter, check_value};
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::Entries;
use crate::io::text::{Source, plain_number};
use crate::note::Note;
use crate::option::{UNWEIGHTED, WEIGHT_COLUMN};

/// How many names of the edges' attributes are kept for messages. A judgement, which bounds their memory.
const MOST_ATTRIBUTE_NAMES: usize = 10_000;

/// An estimate of the memory for an id without its letters: in a hash table that has just grown, and as a node.
const BYTES_PER_ID: usize = 128;
/// The same for an edge, here and as an entry of the matrix.
const BYTES_PER_EDGE: usize = size_of::<Edge>() + Entries::BYTES_EACH;

/// How surely an edge's attribute is its weight, judged by the attribute's name. A higher rank wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum WeightRank {
    NoWeight,
    /// It is called `value`, and is the weight if it is a number.
    Fallback,
    /// The options name it, or else it is called `weight`. It must be a number.
    Certain,
}

struct Edge {
    /// The serial numbers of its source and its target.
    ends: [u32; 2],
    weight: f64,
    /// The rank of the attribute that gave the weight.
    weight_rank: WeightRank,
    /// Whether it has a direction, if it says so itself.
    directed: Option<bool>,
}

/// How many nodes and edges a file says that it has, where it does.
#[derive(Clone, Copy, Default)]
pub(super) struct DeclaredCounts {
    pub nodes: Option<usize>,
    pub edges: Option<usize>,
}

/// The graph so far. Errors about a single node or edge are plain strings, to which the reader adds the line.
pub(super) struct Collector<'a> {
    /// The nodes' attributes, by position.
    pub attributes: AttributeWriter,
    /// Whether an edge is directed if it does not say so itself.
    pub directed: bool,
    /// The attribute that names the nodes in place of their ids, if it tells them all apart.
    pub name_attribute: Option<&'static str>,
    /// Whether an edge may bring in a node that is never declared.
    pub allows_undeclared_nodes: bool,
    /// The counts that [`Self::finish`] checks.
    pub declared_counts: DeclaredCounts,

    source: &'a Source,
    options: &'a GraphOptions,
    meter: Meter,
    /// The memory for the ids, and for the declarations of attributes.
    id_bytes: usize,
    serial_numbers: HashMap<Box<str>, u32>,
    /// For each serial number, the node's position once it is declared.
    positions: Vec<Option<u32>>,
    /// How many nodes have been declared.
    node_count: u32,
    edges: Vec<Edge>,
    /// The names of the edges' attributes.
    edge_attributes: BTreeSet<String>,
}

impl<'a> Collector<'a> {
    pub fn new(source: &'a Source, options: &'a GraphOptions) -> Self {
        Self {
            attributes: AttributeWriter::default(),
            directed: false,
            name_attribute: None,
            allows_undeclared_nodes: false,
            declared_counts: DeclaredCounts::default(),
            source,
            options,
            meter: source.budget.meter(),
            id_bytes: 0,
            serial_numbers: HashMap::default(),
            positions: Vec::new(),
            node_count: 0,
            edges: Vec::new(),
            edge_attributes: BTreeSet::new(),
        }
    }

    /// Fails if the `word` of the text that was last added is too long, or if the graph has outgrown the memory.
    pub fn check_size(&mut self, word: &str) -> Result<()> {
        check_value(word).map_err(|message| self.source.error_in(word, message))?;
        self.check_memory()
    }

    /// Fails if the graph has outgrown the memory. A reader calls this whenever it has added something.
    #[inline]
    pub fn check_memory(&mut self) -> Result<()> {
        self.meter.reach(self.id_bytes + BYTES_PER_EDGE * self.edges.len() + self.attributes.bytes())
    }

    /// Counts the memory for an attribute's declaration, which the reader keeps. Its texts have this `length`.
    pub fn count_declaration(&mut self, length: usize) {
        // It stands in up to four hash tables.
        self.id_bytes += 4 * (BYTES_PER_ID + length);
    }

    /// The serial number of an id, which is given one if it is new.
    fn serial_number(&mut self, id: &str) -> u32 {
        let id = id.trim();
        if let Some(&number) = self.serial_numbers.get(id) {
            return number;
        }
        let number = self.positions.len() as u32;
        self.positions.push(None);
        self.id_bytes += BYTES_PER_ID + 2 * id.len();
        self.serial_numbers.insert(id.into(), number);
        number
    }

    /// Declares a node, and returns its position.
    pub fn declare_node(&mut self, id: &str) -> Result<u32, String> {
        let number = self.serial_number(id) as usize;
        if self.positions[number].is_some() {
            return Err(format!("node {} is declared twice", quoted(id)));
        }
        let position = self.node_count;
        self.positions[number] = Some(position);
        self.node_count += 1;
        Ok(position)
    }

    /// Declares a node unless it has been, in a format that may do so many times.
    pub fn mention_node(&mut self, id: &str) {
        let number = self.serial_number(id) as usize;
        if self.positions[number].is_none() {
            self.positions[number] = Some(self.node_count);
            self.node_count += 1;
        }
    }

    /// Adds an edge of weight 1 between two ids.
    pub fn add_edge(&mut self, source: &str, target: &str, directed: Option<bool>) {
        let ends = [self.serial_number(source), self.serial_number(target)];
        self.edges.push(Edge { ends, weight: 1.0, weight_rank: WeightRank::NoWeight, directed });
    }

    /// Whether an edge's attribute of this name can be its weight.
    pub fn may_be_weight(&self, name: &str) -> bool {
        self.weight_rank(name) != WeightRank::NoWeight
    }

    fn weight_rank(&self, name: &str) -> WeightRank {
        let given = self.options.weight_column.as_deref();
        if name.eq_ignore_ascii_case(given.unwrap_or("weight")) {
            WeightRank::Certain
        } else if given.is_none() && name.eq_ignore_ascii_case("value") {
            WeightRank::Fallback
        } else {
            WeightRank::NoWeight
        }
    }

    /// Gives the last edge an attribute, which either becomes its weight or is ignored.
    pub fn set_edge_attribute(&mut self, name: &str, value: &str) -> Result<(), String> {
        let rank = self.weight_rank(name);
        let Some(edge) = self.edges.last_mut() else { return Ok(()) };
        match plain_number(value.trim()) {
            Some(weight) if rank != WeightRank::NoWeight && rank >= edge.weight_rank => {
                edge.weight = weight;
                edge.weight_rank = rank;
            }
            None if rank == WeightRank::Certain && !self.options.unweighted => {
                let value = quoted(value);
                return Err(format!(
                    "the weight {value} is not a finite number; correct it, or give {UNWEIGHTED}"
                ));
            }
            _ => {}
        }
        if self.edge_attributes.len() < MOST_ATTRIBUTE_NAMES && !self.edge_attributes.contains(name) {
            self.edge_attributes.insert(name.into());
        }
        Ok(())
    }

    /// Checks what was gathered, and makes a graph of it.
    pub fn finish(mut self, notes: &mut Vec<Note>) -> Result<Draft> {
        let source = self.source;
        if let Some(count) = self.declared_counts.nodes {
            source.check_count("nodes", count, self.node_count as usize)?;
        }
        if let Some(count) = self.declared_counts.edges {
            source.check_count("edges", count, self.edges.len())?;
        }
        let positions = self.all_positions(source)?;
        let nodes = self.name_nodes(&positions, source, notes)?;
        self.report_weights(source, notes)?;

        let directed = if self.edges.is_empty() {
            self.directed
        } else {
            self.edges.iter().any(|edge| self.is_arc(edge))
        };
        let entries = self.entries(&positions, directed && self.options.directed != Some(false));
        let draft =
            entries.into_edges(nodes, directed, self.options).with_attributes(self.attributes.finish());
        Ok(draft.with_edge_attributes(self.edge_attributes.into_iter().collect()))
    }

    /// The ids, in the order of their serial numbers.
    fn ids(&self) -> Vec<&str> {
        let mut ids = vec![""; self.positions.len()];
        for (id, &number) in &self.serial_numbers {
            ids[number as usize] = id;
        }
        ids
    }

    /// The position for each serial number. Undeclared nodes, where they are allowed, follow the declared ones.
    fn all_positions(&self, source: &Source) -> Result<Vec<u32>> {
        if !self.allows_undeclared_nodes && self.positions.contains(&None) {
            let ids = self.ids();
            let undeclared = (0..ids.len()).filter(|&number| self.positions[number].is_none());
            let names = listed(undeclared.map(|number| ids[number]));
            return Err(Error::input(&source.path, format!("edges lead to {names}, which no node declares")));
        }
        let mut positions = Vec::with_capacity(self.positions.len());
        let mut next_free = self.node_count;
        for &position in &self.positions {
            positions.push(position.unwrap_or(next_free));
            if position.is_none() {
                next_free += 1;
            }
        }
        Ok(positions)
    }

    /// The nodes in the order of their positions, named by the name attribute or else by their ids.
    fn name_nodes(&mut self, positions: &[u32], source: &Source, notes: &mut Vec<Note>) -> Result<Nodes> {
        match self.name_attribute.and_then(|name| self.attributes.take_names(name, positions.len())) {
            Some(Ok(nodes)) => return Ok(nodes),
            Some(Err(_)) => {
                notes.push(source.remark("the labels do not tell all nodes apart, so the ids name them"))
            }
            None => {}
        }
        let mut names = vec![""; positions.len()];
        for (id, &number) in &self.serial_numbers {
            names[positions[number as usize] as usize] = id;
        }
        Nodes::new(names).map_err(|error| Error::input(&source.path, error.message()))
    }

    /// Fails if no edge has the attribute that the options name. Remarks on weights that may have been missed.
    fn report_weights(&self, source: &Source, notes: &mut Vec<Note>) -> Result<()> {
        let with_weight = self.edges.iter().filter(|edge| edge.weight_rank != WeightRank::NoWeight).count();
        let without_weight = self.edges.len() - with_weight;
        // These are shown only if no edge has a weight, and then all were ignored.
        let ignored = choices(&self.edge_attributes);
        if let Some(name) = &self.options.weight_column
            && with_weight == 0
        {
            let others = if ignored.is_empty() { "none" } else { &ignored };
            let message = format!("no edge has the attribute {}; they have {others}", quoted(name));
            return Err(Error::input(&source.path, message));
        }
        if self.options.unweighted {
            return Ok(());
        }
        if with_weight == 0 && !ignored.is_empty() {
            let message =
                format!("the edges' {ignored} is ignored; {WEIGHT_COLUMN} takes one for the weight");
            notes.push(source.remark(message));
        } else if with_weight > 0 && without_weight > 0 {
            notes.push(source.remark(format!("{} without a weight got 1", counted(without_weight, "edge"))));
        }
        Ok(())
    }

    /// Whether an edge has a direction.
    fn is_arc(&self, edge: &Edge) -> bool {
        edge.directed.unwrap_or(self.directed)
    }

    /// The edges between positions. In a `directed` graph, an undirected edge becomes an arc in each direction.
    fn entries(&self, positions: &[u32], directed: bool) -> Entries {
        let mut entries = Entries::default();
        for edge in &self.edges {
            let source = positions[edge.ends[0] as usize];
            let target = positions[edge.ends[1] as usize];
            entries.push([source, target], edge.weight);
            if directed && !self.is_arc(edge) && source != target {
                entries.push([target, source], edge.weight);
            }
        }
        entries
    }
}
