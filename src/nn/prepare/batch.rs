//! What one pass of a network works on. The loss on a few examples needs only the nodes within the network's hops
//! of them, so a batch is often a subgraph.

use std::sync::Arc;

use super::data::PreparedData;
use super::domain::Domain;
use super::inputs::Inputs;
use crate::linalg::sparse::BreadthFirst;
use crate::linalg::{Csr, Real};
use crate::nn::tape::{Propagator, Tape, Var};

/// A neighbourhood with this percentage of all nodes, or more, saves too little to be worth copying. A judgement.
const WHOLE_GRAPH_PERCENT: usize = 90;

/// Some examples, with the part of the [`PreparedData`] that their answers depend on.
pub(crate) struct Batch<T> {
    pub domain: Arc<Domain<T>>,
    pub inputs: Arc<Inputs<T>>,
    /// The positional encodings, if the recipe has any.
    pub positions: Option<Arc<Inputs<T>>>,
    /// The examples' rows of the read-out matrix. Signals have none.
    readout: Option<Propagator<T>>,
    /// Whether a row of `readout` takes the maximum over its nodes, and not their weighted sum.
    reads_maximum: bool,
    /// The examples, by their indices in the data set.
    pub items: Vec<usize>,
}

impl<T: Real> Batch<T> {
    /// From the rows of the nodes to a row per example.
    pub fn read_out<'a>(&'a self, tape: &mut Tape<'a, T>, x: Var) -> Var {
        let (rows, width) = tape.shape(x);
        let examples = self.items.len();
        let Some(readout) = &self.readout else {
            // From nodes × signals × channels to a row per signal, which holds all its nodes' channels.
            return tape.swap_axes(x, rows / examples, width);
        };
        let y =
            if self.reads_maximum { tape.max_pool(&readout.matrix, x) } else { tape.propagate(readout, x) };
        let rows_per_example = readout.matrix.height() / examples;
        if rows_per_example == 1 { y } else { tape.reshape(y, examples, rows_per_example * width) }
    }
}

impl<T: Real> PreparedData<T> {
    /// Brings the examples of each group together, as [`split_into_batches`](Self::split_into_batches) needs.
    pub fn sort_by_group(&self, items: &mut [usize]) {
        if let Some(groups) = &self.groups {
            items.sort_by_key(|&item| groups[item]);
        }
    }

    /// Cuts the `items` into runs of `size` examples, or of `size` groups if they have groups. A size of 0 makes one
    /// run of all.
    pub fn split_into_batches<'i>(&self, items: &'i [usize], size: usize) -> Vec<&'i [usize]> {
        let size = if size == 0 { usize::MAX } else { size };
        let Some(groups) = &self.groups else { return items.chunks(size).collect() };
        let mut batches = Vec::new();
        let mut rest = items;
        while !rest.is_empty() {
            let next_groups = rest.chunk_by(|&a, &b| groups[a] == groups[b]).take(size);
            let (batch, later) = rest.split_at(next_groups.map(|group| group.len()).sum());
            batches.push(batch);
            rest = later;
        }
        batches
    }

    /// The batch of these examples, for a network that sees `hops` far. With `None` it sees whole components.
    pub fn batch(&self, items: &[usize], hops: Option<usize>) -> Batch<T> {
        let mut batch = Batch {
            domain: self.domain.clone(),
            inputs: self.inputs.clone(),
            positions: self.positions.clone(),
            readout: None,
            reads_maximum: self.reads_maximum,
            items: items.to_vec(),
        };
        if let Some(terms) = &self.terms {
            let rows = items.len() * terms.count;
            let starts_of_paths = (0..items.len()).map(|example| [(example * terms.count, T::ONE)]);
            batch.readout = Some(Propagator::general(Csr::from_rows(rows, starts_of_paths)));
            batch.domain = Arc::new(self.domain.on_paths(rows, terms.paths(items.len())));
            batch.inputs = Arc::new(terms.of(items));
            return batch;
        }
        let Some(readout) = &self.readout else {
            batch.inputs = Arc::new(self.inputs.signals_by_node(items));
            return batch;
        };
        let per_example = self.rows_per_example();
        let rows = items.iter().flat_map(|item| item * per_example..(item + 1) * per_example);
        let readout = Csr::from_rows(self.domain.nodes, rows.map(|row| readout.row(row)));
        match self.subgraph_for(&readout, hops) {
            Some(nodes) => batch.restrict(&nodes, &readout),
            None => batch.readout = Some(Propagator::general(readout)),
        }
        batch
    }

    /// The nodes that the rows of a `readout` depend on, unless the batch should keep the whole graph.
    fn subgraph_for(&self, readout: &Csr<T>, hops: Option<usize>) -> Option<Vec<usize>> {
        // A part of the graph would have another Fourier basis.
        if self.domain.basis.is_some() {
            return None;
        }
        let nodes = neighborhood(&self.domain, readout, hops.unwrap_or(usize::MAX));
        // Without a limit on the hops, the network has batch normalisation. Then other nodes would change its
        // statistics, so they are left out however few they are.
        let saves_little = 100 * nodes.len() >= WHOLE_GRAPH_PERCENT * self.domain.nodes;
        if hops.is_some() && saves_little { None } else { Some(nodes) }
    }
}

impl<T: Real> Batch<T> {
    /// Keeps only these `nodes`, and takes the `readout` with its columns renumbered for them.
    fn restrict(&mut self, nodes: &[usize], readout: &Csr<T>) {
        // Positions count from 1 here. So 0 marks a node outside, and the table starts as cheap zeroed memory.
        let mut ordinals = vec![0u32; self.domain.nodes];
        for (&node, ordinal) in nodes.iter().zip(1..) {
            ordinals[node] = ordinal;
        }
        let position = |node: usize| (ordinals[node] as usize).checked_sub(1);
        let rows = readout.rows().map(|row| row.map(|(node, weight)| (ordinals[node] as usize - 1, weight)));
        self.readout = Some(Propagator::general(Csr::from_rows(nodes.len(), rows)));
        self.domain = Arc::new(self.domain.restricted(nodes, position));
        self.inputs = Arc::new(self.inputs.select(nodes));
        self.positions = self.positions.as_ref().map(|positions| Arc::new(positions.select(nodes)));
    }
}

/// The nodes within `hops` of those that the `readout` reads, in ascending order. It is a breadth-first search
/// along the domain's operator.
fn neighborhood<T: Real>(domain: &Domain<T>, readout: &Csr<T>, hops: usize) -> Vec<usize> {
    let examples = readout.pattern().columns().iter().map(|&node| node as usize);
    let mut nodes: Vec<usize> = match &domain.operator {
        None => examples.collect(),
        Some(operator) => {
            let mut search = BreadthFirst::new(operator.matrix.pattern());
            for node in examples {
                search.discover(node);
            }
            for _ in 0..hops.min(domain.nodes) {
                // The queue holds exactly the nodes that the last hop has added.
                for _ in 0..search.queue_length() {
                    search.visit_next_by(|column| domain.node_of_column(column));
                }
            }
            search.into_order().into_iter().map(|node| node as usize).collect()
        }
    };
    // Whole graphs arrive as sorted runs, which the stable sort only has to merge.
    nodes.sort();
    nodes.dedup();
    nodes
}
