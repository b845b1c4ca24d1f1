//! From a list of edges, with repeats and in any order, to a [`Graph`].

use std::sync::Arc;

use super::compress::{Compressor, Repeats, Rows, ascend};
use super::{Graph, Nodes, Weights};
use crate::error::{Error, Result, counted, quoted};
use crate::linalg::SparseMatrix;
use crate::named::named_enum;
use crate::note::{Note, Noted};
use crate::option::{DIRECTED, OptionName};

const MERGE: OptionName = OptionName("merge");

named_enum! {
    /// How the weights that are listed for one pair of nodes become one weight.
    #[derive(Default)]
    pub enum Merge {
        /// Their mean, so that listing an edge twice changes nothing.
        #[default]
        Mean = "mean",
        /// Their sum.
        Sum = "sum",
        /// The largest.
        Max = "max",
        /// The smallest.
        Min = "min",
    }
}

named_enum! {
    /// What a self-loop of weight w adds to A\[i\]\[i\], and so to the degree.
    #[derive(Default)]
    pub enum SelfLoops {
        /// w.
        #[default]
        Once = "once",
        /// 2w, as graph theory counts degrees.
        Twice = "twice",
        /// Nothing.
        Drop = "drop",
    }
}

impl Merge {
    /// Combines weights that come in ascending order, which makes the rounding repeatable.
    pub(super) fn combine(self, weights: impl Iterator<Item = f64>) -> f64 {
        let mut min = f64::MAX;
        let mut max = f64::MIN;
        let mut sum: f64 = 0.0;
        let mut absolute_sum: f64 = 0.0;
        let mut count = 0.0;
        for weight in weights {
            min = weight.min(min);
            max = weight.max(max);
            sum += weight;
            absolute_sum += weight.abs();
            count += 1.0;
        }
        // 0.1 + 0.2 − 0.3 is meant to cancel, and an edge of 1e-17 would join two components.
        if absolute_sum.is_finite() && sum.abs() <= f64::EPSILON * absolute_sum {
            sum = 0.0;
        }
        match self {
            // The mean of equal weights is that weight exactly, which the quotient need not be.
            Self::Mean if min == max => min,
            Self::Mean => sum / count,
            Self::Sum => sum,
            Self::Max => max,
            Self::Min => min,
        }
    }
}

impl SelfLoops {
    /// How many times a self-loop's weight is added to the diagonal.
    pub(crate) fn multiplicity(self) -> f64 {
        match self {
            Self::Once => 1.0,
            Self::Twice => 2.0,
            Self::Drop => 0.0,
        }
    }
}

/// Collects edges and the conventions to read them by.
///
/// ```
/// use spectral_gcn::{GraphBuilder, Merge, Nodes};
///
/// let built = GraphBuilder::new(Nodes::new(["a", "b"])?)
///     .directed(true)
///     .merge(Merge::Sum)
///     .edges([(0, 1, 2.0), (0, 1, 3.0)])
///     .build()?;
/// assert_eq!(built.value.edges().collect::<Vec<_>>(), [(0, 1, 5.0)]);
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct GraphBuilder {
    nodes: Nodes,
    /// The source and the target of each edge, as they were listed.
    pairs: Vec<[u32; 2]>,
    /// One per pair, or none while all are 1.
    weights: Vec<f64>,
    directed: bool,
    merge: Merge,
    /// Whether repeated edges are added up. `merge` then only serves [`Graph::to_undirected`].
    adds_repeats: bool,
    /// The graph is undirected, but the `pairs` have each edge both ways, and ascend.
    has_sorted_mirror_images: bool,
    self_loops: SelfLoops,
}

impl GraphBuilder {
    /// An undirected graph on these nodes, with no edges yet.
    pub fn new(nodes: Nodes) -> Self {
        Self::from_parts(nodes, Vec::new(), Vec::new())
    }

    /// Takes over a list of edges without copying it. `weights` has one for each pair, or is empty if all are 1.
    pub(crate) fn from_parts(nodes: Nodes, pairs: Vec<[u32; 2]>, weights: Vec<f64>) -> Self {
        Self {
            nodes,
            pairs,
            weights,
            directed: false,
            merge: Merge::default(),
            adds_repeats: false,
            has_sorted_mirror_images: false,
            self_loops: SelfLoops::default(),
        }
    }

    pub(crate) fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    /// Whether i → j and j → i are different edges.
    pub fn directed(self, directed: bool) -> Self {
        Self { directed, ..self }
    }

    /// How repeated edges are combined.
    pub fn merge(self, merge: Merge) -> Self {
        Self { merge, ..self }
    }

    /// Adds up repeated edges, as a file's format prescribes, whatever the rule of [`Self::merge`] is.
    pub(crate) fn adding_repeats(self) -> Self {
        Self { adds_repeats: true, ..self }
    }

    /// Says that the edges so far are a whole symmetric matrix in ascending order, as SciPy lists one.
    pub(crate) fn with_sorted_mirror_images(self) -> Self {
        Self { has_sorted_mirror_images: true, ..self }
    }

    /// An estimate of the memory that [`Self::build`] takes beside the list of edges, from the sizes of its buckets
    /// and rows.
    pub(crate) fn bytes_to_build(&self) -> usize {
        const BYTES_PER_NODE: usize = 64;
        let may_get_weights = self.adds_repeats || self.merge == Merge::Sum;
        let bytes_per_entry = match (self.weights.is_empty(), may_get_weights) {
            (true, false) => 8,
            (true, true) => 16,
            (false, _) => 24,
        };
        let entries_per_edge = if self.directed || self.has_sorted_mirror_images { 1 } else { 2 };
        BYTES_PER_NODE * self.nodes.len() + bytes_per_entry * entries_per_edge * self.pairs.len()
    }

    /// How self-loops count.
    pub fn self_loops(self, self_loops: SelfLoops) -> Self {
        Self { self_loops, ..self }
    }

    /// Adds (source, target, weight) edges. A weight of 0 is no edge.
    pub fn edges(mut self, edges: impl IntoIterator<Item = (usize, usize, f64)>) -> Self {
        for (source, target, weight) in edges {
            self.push(source, target, weight);
        }
        self
    }

    #[inline]
    fn push(&mut self, source: usize, target: usize, weight: f64) {
        if weight != 1.0 || !self.weights.is_empty() {
            // At the first weight other than 1, the edges before it get theirs.
            self.weights.resize(self.pairs.len(), 1.0);
            self.weights.push(weight);
        }
        // An index that does not fit stays out of range, so that `build` refuses it.
        let narrowed = |node: usize| u32::try_from(node).unwrap_or(u32::MAX);
        self.pairs.push([narrowed(source), narrowed(target)]);
    }

    /// The graph, with notes on repeated edges. It fails on an edge that leaves the nodes, on a
    /// weight that is not finite, and if there are no nodes.
    pub fn build(mut self) -> Result<Noted<Graph>> {
        self.check()?;
        let compressor = self.compressor();
        let pairs = std::mem::take(&mut self.pairs);
        let is_sorted = || ascend(&pairs, |[source, target]| (source, target));
        let rows = if self.has_sorted_mirror_images || (self.directed && is_sorted()) {
            Rows::of_sorted(self.nodes.len(), pairs, std::mem::take(&mut self.weights))
        } else if self.weights.is_empty() {
            compressor.run(pairs, |_| ())
        } else {
            compressor.run(pairs, |edge| self.weights[edge])
        };
        let offsets = std::iter::once(0).chain(rows.ends).collect();
        let between = SparseMatrix::from_parts(offsets, rows.columns, rows.values);
        self.assemble(between, rows.loops.into(), &rows.repeats)
    }

    /// The conventions by which its edges become rows.
    pub(crate) fn compressor(&self) -> Compressor {
        let merge = if self.adds_repeats { Merge::Sum } else { self.merge };
        Compressor { node_count: self.nodes.len(), directed: self.directed, merge }
    }

    /// The graph of the rows that the [`compressor`](Self::compressor) has made, wherever they lie.
    pub(crate) fn assemble(
        self,
        between: SparseMatrix,
        mut loops: Arc<[f64]>,
        repeats: &Repeats,
    ) -> Result<Noted<Graph>> {
        let notes = self.notes_on(repeats);
        if self.self_loops != SelfLoops::Once {
            loops = loops.iter().map(|weight| self.self_loops.multiplicity() * weight).collect();
        }
        let weights = Weights { areas: None, between: Arc::new(between), loops };
        weights.check_range()?;
        let Self { nodes, directed, merge, .. } = self;
        Ok(Noted { value: Graph { nodes, weights, directed, merge, shape: None, stored: None }, notes })
    }

    fn check(&self) -> Result<()> {
        let n = self.nodes.len();
        if n == 0 {
            return Err(Error::Invalid("a graph needs at least one node".into()));
        }
        if let Some(edge) = self.pairs.iter().position(|&[i, j]| i.max(j) as usize >= n) {
            return Err(Error::Invalid(format!("edge {edge} leaves the graph, whose nodes are 0…{}", n - 1)));
        }
        if let Some(edge) = self.weights.iter().position(|weight| !weight.is_finite()) {
            return Err(Error::Invalid(format!("edge {edge} has the weight {}", self.weights[edge])));
        }
        Ok(())
    }

    /// A remark if edges were merged, and a warning if their weights differed.
    fn notes_on(&self, repeats: &Repeats) -> Vec<Note> {
        let mut notes = Vec::new();
        let merge = self.merge;
        if self.adds_repeats && repeats.edges > 0 {
            let edges = counted(repeats.edges, "repeated edge");
            return vec![Note::remark(format!("added up {edges}, as the format has it ({MERGE} chooses)"))];
        }
        if repeats.edges > 0 {
            let mut text = format!("merged {} by the {merge}", counted(repeats.edges, "repeated edge"));
            if !self.directed {
                text += &format!(" (a reversed edge is a repeat, unless {DIRECTED} is given)");
            }
            notes.push(Note::remark(text));
        }
        if let Some((i, j)) = repeats.first_disagreement {
            let pairs = counted(repeats.disagreements, "pair");
            let source = quoted(self.nodes.name(i));
            let target = quoted(self.nodes.name(j));
            let mut text = format!(
                "repeated weights disagree for {pairs}, first for {source} and {target}; took the {merge}"
            );
            if repeats.cancellations > 0 {
                text += &format!(", which cancels {}", counted(repeats.cancellations, "edge"));
            }
            notes.push(Note::warning(format!("{text} ({MERGE} chooses)")));
        }
        notes
    }
}
