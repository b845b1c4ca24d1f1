//! What a format's reader finds, before the options that all formats share are applied.

use std::path::Path;

use super::node_list;
use crate::data::{Attributes, Dataset};
use crate::error::{Error, Result};
use crate::graph::{GraphBuilder, Nodes};
use crate::io::GraphOptions;
use crate::note::{Note, Noted};

type Addition = dyn FnOnce(Dataset) -> Result<Dataset>;

pub(in crate::io) struct Draft {
    builder: GraphBuilder,
    /// What comes with the graph.
    additions: Vec<Box<Addition>>,
}

impl From<GraphBuilder> for Draft {
    fn from(builder: GraphBuilder) -> Self {
        Self { builder, additions: Vec::new() }
    }
}

impl Draft {
    /// Has `add` called once the graph is built.
    pub fn after_build(mut self, add: impl FnOnce(Dataset) -> Result<Dataset> + 'static) -> Self {
        self.additions.push(Box::new(add));
        self
    }

    pub fn with_attributes(self, attributes: Attributes) -> Self {
        self.after_build(|mut dataset| {
            dataset.attributes = attributes;
            Ok(dataset)
        })
    }

    pub fn nodes(&self) -> &Nodes {
        self.builder.nodes()
    }

    /// For a format that lists an undirected edge from both its ends, or even more often.
    pub fn of_mutual_arcs(nodes: Nodes, mut arcs: Vec<[u32; 2]>, options: &GraphOptions) -> Self {
        let directed = options.directed == Some(true);
        arcs.iter_mut().filter(|_| !directed).for_each(|arc| arc.sort_unstable());
        arcs.sort_unstable();
        arcs.dedup();
        GraphBuilder::from_parts(nodes, arcs, Vec::new()).directed(directed).into()
    }

    pub fn finish(self, path: &Path, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Dataset> {
        let of_file = |error: Error| Error::input(path, error.to_string());
        let built = self.builder.merge(options.merge).self_loops(options.self_loops).build();
        let Noted { value: graph, notes: merging } = built.map_err(of_file)?;
        notes.extend(merging);
        let mut dataset = self
            .additions
            .into_iter()
            .try_fold(Dataset::new(graph), |dataset, add| add(dataset))
            .map_err(of_file)?;
        if let Some(list) = &options.nodes {
            let (graph, former) = node_list::apply(dataset.graph(), list, options.raw_names, notes)?;
            dataset = dataset.rearranged(graph, &former);
        }
        if options.largest_component {
            let (all, graph) = (dataset.graph().nodes(), dataset.graph().largest_component());
            notes.push(Note::remark(format!(
                "kept the largest component, with {} of {} nodes",
                graph.node_count(),
                all.len()
            )));
            let former: Vec<_> = graph.nodes().iter().map(|name| all.position(name)).collect();
            dataset = dataset.rearranged(graph, &former);
        }
        Ok(dataset)
    }
}
