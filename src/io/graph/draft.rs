//! What a format's reader finds, before the options that all formats share are applied.

use std::path::Path;

use super::entries::Entries;
use super::node_list;
use super::options::GraphOptions;
use crate::data::{Attributes, Dataset};
use crate::error::{Error, Result};
use crate::graph::{Graph, GraphBuilder, Nodes};
use crate::io::files::budget::Budget;
use crate::note::Note;

/// An estimate of the memory for a node that is selected: its name, its row, and its place in a few lists.
const BYTES_PER_SELECTED_NODE: usize = 96;

/// Adds something that came with the graph, such as features or labels, to its data set.
type Addition = dyn FnOnce(Dataset) -> Result<Dataset>;

/// A graph that is not yet built, and what will be added to it once it is.
pub(in crate::io) struct Draft {
    builder: GraphBuilder,
    /// The builder has a matrix that is not symmetric as it is listed, but may be once its repeats are merged.
    may_prove_symmetric: bool,
    additions: Vec<Box<Addition>>,
}

impl From<GraphBuilder> for Draft {
    fn from(builder: GraphBuilder) -> Self {
        Self { builder, may_prove_symmetric: false, additions: Vec::new() }
    }
}

impl Draft {
    /// An unweighted graph from a format that lists an undirected edge from both its ends, or even more often.
    /// Repeats are dropped here, so that they are not reported as edges that had to be merged.
    pub fn of_mutual_arcs(nodes: Nodes, mut arcs: Vec<[u32; 2]>, options: &GraphOptions) -> Self {
        let directed = options.directed == Some(true);
        if !directed {
            for ends in &mut arcs {
                ends.sort_unstable();
            }
        }
        arcs.sort_unstable();
        arcs.dedup();
        GraphBuilder::from_parts(nodes, arcs, Vec::new()).directed(directed).into()
    }

    /// Has repeated edges added up, as the file's format prescribes, unless the options ask for something else.
    pub(super) fn adding_repeats(self, options: &GraphOptions) -> Self {
        if options.allows_adding_repeats() {
            Self { builder: self.builder.adding_repeats(), ..self }
        } else {
            self
        }
    }

    /// Drops the direction if merging repeated entries makes the matrix symmetric.
    pub(super) fn undirected_if_symmetric(self) -> Self {
        Self { may_prove_symmetric: true, ..self }
    }

    /// Has `add` called once the graph is built, while its nodes are still in the file's order.
    pub fn after_build(mut self, add: impl FnOnce(Dataset) -> Result<Dataset> + 'static) -> Self {
        self.additions.push(Box::new(add));
        self
    }

    /// Gives the nodes these attributes.
    pub fn with_attributes(self, attributes: Attributes) -> Self {
        self.after_build(|mut dataset| {
            dataset.attributes = attributes;
            Ok(dataset)
        })
    }

    /// Records that the file's edges have attributes of these names.
    pub fn with_edge_attributes(self, names: Vec<String>) -> Self {
        self.after_build(|mut dataset| {
            dataset.edge_attributes = names;
            Ok(dataset)
        })
    }

    /// The nodes, in the file's order.
    pub fn nodes(&self) -> &Nodes {
        self.builder.nodes()
    }

    /// [`Self::finish_within`], for edges that were in memory already.
    #[cfg(feature = "python")]
    pub fn finish(self, path: &Path, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Dataset> {
        self.finish_within(path, options, &Budget::new(path, &options.resources), notes)
    }

    /// Builds the data set, and then orders and selects its nodes as the options ask. Errors name the file at `path`.
    pub fn finish_within(
        self,
        path: &Path,
        options: &GraphOptions,
        budget: &Budget,
        notes: &mut Vec<Note>,
    ) -> Result<Dataset> {
        budget.spend(1, self.builder.bytes_to_build())?;
        let dataset = self.build(options, budget, notes).map_err(|error| match error {
            Error::Memory { .. } => error,
            _ => Error::input(path, error.message()),
        })?;
        select_nodes(dataset, options, budget, notes)
    }

    /// Merges repeated edges into a graph, and makes the additions.
    fn build(self, options: &GraphOptions, budget: &Budget, notes: &mut Vec<Note>) -> Result<Dataset> {
        let built = self.builder.merge(options.merge).self_loops(options.self_loops).build()?;
        // The builder speaks only of repeats.
        let had_repeats = !built.notes.is_empty();
        let mut graph = built.tell(notes);
        if self.may_prove_symmetric && had_repeats && graph.is_directed() {
            graph = rebuilt_as_matrix(&graph, options, budget)?;
        }
        let mut dataset = Dataset::new(graph);
        for add in self.additions {
            dataset = add(dataset)?;
        }
        Ok(dataset)
    }
}

/// Orders and selects the nodes of a `dataset` as the options ask.
fn select_nodes(
    mut dataset: Dataset,
    options: &GraphOptions,
    budget: &Budget,
    notes: &mut Vec<Note>,
) -> Result<Dataset> {
    if let Some(list) = &options.nodes {
        let order = node_list::read(list, dataset.graph().nodes(), options.raw_names, budget, notes)?;
        let graph = dataset.graph().rearranged(order.nodes, &order.former_positions);
        dataset = dataset.rearranged(graph, &order.former_positions);
    }
    if options.largest_component {
        dataset = keep_largest_component(dataset, notes);
    }
    Ok(dataset)
}

/// The same for a `graph` whose edges are on disk. Any change copies them into memory.
pub(in crate::io) fn select_nodes_on_disk(
    graph: Graph,
    options: &GraphOptions,
    budget: &Budget,
    notes: &mut Vec<Note>,
) -> Result<Dataset> {
    if options.nodes.is_some() || options.largest_component {
        let bytes =
            graph.links().nonzeros() * Entries::BYTES_EACH + graph.node_count() * BYTES_PER_SELECTED_NODE;
        budget.admit(bytes as u64, || "choosing nodes, which copies a graph on disk into memory,".into())?;
    }
    select_nodes(Dataset::new(graph), options, budget, notes)
}

/// The graph of this one's adjacency matrix, which is undirected if that is symmetric.
fn rebuilt_as_matrix(graph: &Graph, options: &GraphOptions, budget: &Budget) -> Result<Graph> {
    // The second build takes the place of the first, but the first graph is still there.
    budget.spend(graph.edge_count(), Entries::BYTES_EACH)?;
    let mut entries = Entries::default();
    for (i, j, weight) in graph.edges() {
        entries.push([i as u32, j as u32], weight);
    }
    let builder = entries.into_draft(graph.nodes().clone(), options).builder;
    Ok(builder.merge(options.merge).build()?.value)
}

/// The data set without the nodes that lie outside its graph's largest component.
fn keep_largest_component(dataset: Dataset, notes: &mut Vec<Note>) -> Dataset {
    let all_nodes = dataset.graph().nodes();
    let component = dataset.graph().largest_component();
    notes.push(Note::remark(format!(
        "kept the largest component, with {} of {} nodes",
        component.node_count(),
        all_nodes.len()
    )));
    let former_positions: Vec<_> = component.nodes().iter().map(|name| all_nodes.position(name)).collect();
    dataset.rearranged(component, &former_positions)
}
