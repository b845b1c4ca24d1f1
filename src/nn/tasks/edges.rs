//! Edges in time: each one's answer comes from its two ends, in the graph of the snapshots before it.
//!
//! Each snapshot gets a separate graph of its past, on copies of the nodes. A copy's features are the logarithms
//! of its counts of positive and negative edges, out and in. So nothing of an edge's snapshot, or of a later one,
//! reaches its answer.

use std::borrow::Cow;

use foldhash::HashMap;

use super::TaskGraph;
use crate::data::{Features, TimedEdge};
use crate::error::Result;
use crate::graph::{GraphBuilder, Nodes};
use crate::linalg::Csr;
use crate::nn::config::Scaling;

/// The names of the counts, which come before the features that the data set has.
const COUNT_NAMES: [&str; 4] = ["positive out", "negative out", "positive in", "negative in"];
/// Where the counts of each direction start. The count of negative edges follows that of the positive.
const OUT: usize = 0;
const IN: usize = 2;

/// A node as one snapshot sees it.
struct NodeCopy {
    original: usize,
    /// Its edges in that snapshot's past, in the order of [`COUNT_NAMES`].
    counts: [f64; 4],
}

/// The disjoint union of all snapshots' graphs of the past.
struct Unrolled {
    copies: Vec<NodeCopy>,
    /// Source, target and weight, between copies.
    arcs: Vec<(usize, usize, f64)>,
    /// For each edge, the copies of its source and its target.
    ends: Vec<[usize; 2]>,
}

/// Each of the `edges` is an example, and sees the `history` snapshots before its own.
pub(super) fn task_graph<'a>(
    of_nodes: &TaskGraph<'_>,
    edges: &[TimedEdge],
    history: usize,
) -> Result<TaskGraph<'a>> {
    let Unrolled { copies, arcs, ends } = Unrolled::new(edges, history);
    let given = of_nodes.features.as_deref();
    let features = features_of_copies(&copies, given)?;
    let graph = GraphBuilder::new(Nodes::numbered(copies.len())?).directed(true).edges(arcs).build()?.value;
    // The sample leaves the counts at 0. Their means over all snapshots would carry the future into each.
    let zero_counts = vec![[0.0; 4]; of_nodes.graph.node_count()];
    let scaling_sample = after_counts(given.cloned(), zero_counts.into_iter())?;
    let readout = Csr::from_rows(copies.len(), ends.into_iter().flatten().map(|copy| [(copy, 1.0)]));
    Ok(TaskGraph {
        graph,
        features: Some(Cow::Owned(features)),
        default_scaling: if given.is_some() { Scaling::Standard } else { Scaling::None },
        scaling_sample: Some(scaling_sample),
        readout: Some(readout),
        groups: Some(edges.iter().map(|edge| edge.snapshot as usize).collect()),
    })
}

impl Unrolled {
    fn new(edges: &[TimedEdge], history: usize) -> Self {
        let snapshot_of = |edge: usize| edges[edge].snapshot as usize;
        let mut by_time: Vec<usize> = (0..edges.len()).collect();
        by_time.sort_by_key(|&edge| snapshot_of(edge));
        let start_of = |snapshot: usize| by_time.partition_point(|&edge| snapshot_of(edge) < snapshot);

        let mut unrolled = Self { copies: Vec::new(), arcs: Vec::new(), ends: vec![[0; 2]; edges.len()] };
        for present in by_time.chunk_by(|&a, &b| snapshot_of(a) == snapshot_of(b)) {
            let snapshot = snapshot_of(present[0]);
            let past = &by_time[start_of(snapshot.saturating_sub(history))..start_of(snapshot)];
            unrolled.add_snapshot(edges, past, present);
        }
        unrolled
    }

    /// Adds the graph of the `past` edges, on new copies of the nodes that those or the `present` ones touch.
    fn add_snapshot(&mut self, edges: &[TimedEdge], past: &[usize], present: &[usize]) {
        let mut copy_of = HashMap::default();
        for &index in past {
            let edge = edges[index];
            // An edge of weight 0 has no sign to learn from.
            if edge.weight == 0.0 {
                continue;
            }
            let [source, target] = self.copies_of_ends(edge, &mut copy_of);
            let negative = usize::from(edge.weight < 0.0);
            self.copies[source].counts[OUT + negative] += 1.0;
            self.copies[target].counts[IN + negative] += 1.0;
            self.arcs.push((source, target, 1.0));
        }
        for &index in present {
            self.ends[index] = self.copies_of_ends(edges[index], &mut copy_of);
        }
    }

    /// The copies of an edge's two ends in the snapshot that `copy_of` belongs to. A missing one is made.
    fn copies_of_ends(&mut self, edge: TimedEdge, copy_of: &mut HashMap<u32, usize>) -> [usize; 2] {
        edge.ends.map(|node| {
            *copy_of.entry(node).or_insert_with(|| {
                self.copies.push(NodeCopy { original: node as usize, counts: [0.0; 4] });
                self.copies.len() - 1
            })
        })
    }
}

/// For each copy, log(1 + count) of each count, and then the `given` features of its node.
fn features_of_copies(copies: &[NodeCopy], given: Option<&Features>) -> Result<Features> {
    let originals: Vec<Option<usize>> = copies.iter().map(|copy| Some(copy.original)).collect();
    let given = given.map(|features| features.rearranged(&originals));
    after_counts(given, copies.iter().map(|copy| copy.counts.map(f64::ln_1p)))
}

/// A row of `counts` for each node, followed by its `given` features.
fn after_counts(given: Option<Features>, counts: impl Iterator<Item = [f64; 4]>) -> Result<Features> {
    let rows = counts.map(|counts| counts.into_iter().enumerate());
    let counts = Features::from_rows(COUNT_NAMES.len(), rows)?.with_names(COUNT_NAMES)?;
    Ok(match given {
        Some(given) => given.after(&counts),
        None => counts,
    })
}
