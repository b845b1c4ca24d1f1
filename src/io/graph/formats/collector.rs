//! Gathers nodes, edges and their attributes from a format that calls nodes by name, in any order.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::data::AttributeWriter;
use crate::error::{Error, Result, counted, listed, quoted};
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::Entries;
use crate::io::text::{Source, plain_number};
use crate::note::Note;

struct Edge {
    ends: [u32; 2],
    weight: f64,
    /// How good a claim the attribute that gave the weight has to it.
    claim: u8,
    directed: Option<bool>,
}

pub(super) struct Collector<'a> {
    options: &'a GraphOptions,
    /// Each id's number, in the order of first mention.
    ids: HashMap<Box<str>, u32>,
    /// For each of those, its place among the declared nodes.
    places: Vec<Option<u32>>,
    pub declared: u32,
    edges: Vec<Edge>,
    /// The edges' attributes that are not the weight.
    ignored: BTreeSet<Box<str>>,
    /// By a declared node's place.
    pub attributes: AttributeWriter,
    /// What holds for an edge that does not say.
    pub directed: bool,
    /// The attribute that names the nodes, if it tells them all apart.
    pub named_by: Option<&'static str>,
    /// Whether an edge may bring in a node that is not declared.
    pub open: bool,
}

impl<'a> Collector<'a> {
    pub fn new(options: &'a GraphOptions) -> Self {
        let (ids, places, edges, ignored, attributes) = Default::default();
        Self {
            options,
            ids,
            places,
            declared: 0,
            edges,
            ignored,
            attributes,
            directed: false,
            named_by: None,
            open: false,
        }
    }

    fn mention(&mut self, id: &str) -> u32 {
        let id = id.trim();
        self.ids.get(id).copied().unwrap_or_else(|| {
            self.places.push(None);
            *self.ids.entry(id.into()).or_insert(self.places.len() as u32 - 1)
        })
    }

    /// Declares a node, and returns its place.
    pub fn node(&mut self, id: &str) -> Result<u32, String> {
        let number = self.mention(id) as usize;
        if self.places[number].is_some() {
            return Err(format!("node {} is declared twice", quoted(id)));
        }
        self.declared += 1;
        Ok(*self.places[number].insert(self.declared - 1))
    }

    pub fn edge(&mut self, source: &str, target: &str, directed: Option<bool>) {
        let ends = [self.mention(source), self.mention(target)];
        self.edges.push(Edge { ends, weight: 1.0, claim: 0, directed });
    }

    /// The weight is the attribute that the options name, or else `weight`, or else a number called `value`.
    pub fn claim(&self, name: &str) -> u8 {
        match &self.options.weight_column {
            Some(given) => 2 * u8::from(name.eq_ignore_ascii_case(given)),
            None => {
                2 * u8::from(name.eq_ignore_ascii_case("weight"))
                    + u8::from(name.eq_ignore_ascii_case("value"))
            }
        }
    }

    /// Gives the last edge an attribute.
    pub fn describe_edge(&mut self, name: &str, value: &str) -> Result<(), String> {
        let claim = self.claim(name);
        let Some(edge) = self.edges.last_mut() else { return Ok(()) };
        match plain_number(value.trim()) {
            Some(weight) if claim >= edge.claim.max(1) => (edge.weight, edge.claim) = (weight, claim),
            None if claim == 2 && !self.options.unweighted => {
                return Err(format!(
                    "the weight {} is not a finite number; correct it, or give --unweighted",
                    quoted(value)
                ));
            }
            _ if self.ignored.len() < 100 && !self.ignored.contains(name) => {
                _ = self.ignored.insert(name.into())
            }
            _ => {}
        }
        Ok(())
    }

    /// [`finish`](Self::finish), for a file that may declare how many nodes and edges it has.
    pub fn finish_counted(
        self,
        source: &Source,
        [nodes, edges]: [Option<usize>; 2],
        notes: &mut Vec<Note>,
    ) -> Result<Draft> {
        nodes.map_or(Ok(()), |count| source.expect("nodes", count, self.declared as usize))?;
        edges.map_or(Ok(()), |count| source.expect("edges", count, self.edges.len()))?;
        self.finish(source, notes)
    }

    pub fn finish(mut self, source: &Source, notes: &mut Vec<Note>) -> Result<Draft> {
        let mut ids = vec![""; self.places.len()];
        self.ids.iter().for_each(|(id, &number)| ids[number as usize] = id);
        let strangers: Vec<usize> = (0..ids.len()).filter(|&number| self.places[number].is_none()).collect();
        if !strangers.is_empty() && !self.open {
            let names = listed(strangers.iter().map(|&number| ids[number]));
            return Err(Error::input(&source.path, format!("edges lead to {names}, which no node declares")));
        }
        strangers.iter().zip(self.declared..).for_each(|(&number, place)| self.places[number] = Some(place));
        let place = |number: u32| self.places[number as usize].unwrap_or_default();
        let mut names = ids.clone();
        ids.iter().zip(0..).for_each(|(id, number)| names[place(number) as usize] = id);
        let nodes =
            match self.named_by.and_then(|name| self.attributes.take_names(name, names.len())) {
                Some(Ok(nodes)) => nodes,
                other => {
                    notes.extend(other.map(|_| {
                        source.remark("the labels do not tell all nodes apart, so the ids name them")
                    }));
                    Nodes::new(names).map_err(|error| Error::input(&source.path, error.to_string()))?
                }
            };

        let weighted = self.edges.iter().filter(|edge| edge.claim > 0).count();
        let ignored = listed(&self.ignored);
        if let (Some(name), 0) = (&self.options.weight_column, weighted) {
            let others = if ignored.is_empty() { "none".into() } else { ignored };
            return Err(Error::input(
                &source.path,
                format!("no edge has the attribute {}; they have {others}", quoted(name)),
            ));
        }
        if !ignored.is_empty() && weighted == 0 && !self.options.unweighted {
            notes.push(source.remark(format!(
                "the edges' {ignored} is ignored; --weight-column takes one for the weight"
            )));
        } else if weighted > 0 && weighted < self.edges.len() && !self.options.unweighted {
            notes.push(
                source.remark(format!(
                    "{} without a weight got 1",
                    counted(self.edges.len() - weighted, "edge")
                )),
            );
        }
        let is_arc = |edge: &Edge| edge.directed.unwrap_or(self.directed);
        let directed = self.edges.iter().any(is_arc) || self.directed && self.edges.is_empty();
        let (mixed, mut entries) = (directed && self.options.directed != Some(false), Entries::default());
        for edge in &self.edges {
            let [i, j] = edge.ends.map(place);
            entries.push([i, j], edge.weight);
            if mixed && !is_arc(edge) && i != j {
                entries.push([j, i], edge.weight);
            }
        }
        Ok(entries.into_edges(nodes, directed, self.options).with_attributes(self.attributes.finish()))
    }
}
