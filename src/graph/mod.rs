//! The immutable [`Graph`], how it is built, and its matrices.
//!
//! ```
//! use spectral_gcn::{Graph, Operator};
//!
//! let edge = Graph::from_edges(2, [(0, 1)])?;
//! assert_eq!(edge.matrix(Operator::Gcn)?.get(0, 1), 0.5);
//! # Ok::<(), spectral_gcn::Error>(())
//! ```

mod builder;
mod coarsen;
mod components;
mod compress;
mod generate;
mod knn;
mod laplacian;
mod magnetic;
mod matrices;
mod mesh;
mod misuse;
mod nodes;
mod potentials;
mod resistance;
mod scales;
mod stored;
mod weights;

use std::sync::Arc;

pub use builder::{GraphBuilder, Merge, SelfLoops};
pub(crate) use components::Components;
pub(crate) use compress::{Compressor, Repeats, Rows, ascend};
pub use generate::{Generated, Generator};
pub use knn::{KnnOptions, Metric};
pub use laplacian::{Laplacian, LaplacianMatrix};
pub use matrices::Operator;
#[cfg(feature = "python")]
pub(crate) use matrices::RowForm;
pub(crate) use matrices::geometric_mean;
pub use mesh::Mesh;
pub(crate) use mesh::{Shape, geometry};
pub use nodes::Nodes;
pub(crate) use potentials::ShiftedLaplacian;
pub use resistance::{ResistanceOptions, Resistances};
pub(crate) use stored::Reordered;
use stored::Stored;
use weights::Weights;

use crate::error::{Error, Result};
use crate::hash;
use crate::linalg::{SparseMatrix, tabulate};

/// Named nodes and weighted edges, directed or not, in memory linear in the edges. Cloning is cheap.
///
/// A\[i\]\[j\] is the weight of the edge i → j. [`GraphBuilder`] has all the ways to make one, and
/// [`read_graph`](crate::io::read_graph) reads one from a file.
///
/// ```
/// let path = spectral_gcn::Graph::from_edges(3, [(0, 1), (1, 2)])?;
/// assert_eq!(path.degrees(), [1.0, 2.0, 1.0]);
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Graph {
    nodes: Nodes,
    /// The adjacency matrix, which is symmetric unless the graph is directed.
    weights: Weights<f64>,
    directed: bool,
    /// How the two directions of a pair become one edge, where direction is dropped.
    merge: Merge,
    /// The surface that it was made from, if it was.
    shape: Option<Arc<Shape>>,
    /// The file that it was mapped from, if it was.
    stored: Option<Arc<Stored>>,
}

impl Graph {
    /// The undirected graph on nodes 0…`nodes` − 1 with these edges, each of weight 1.
    pub fn from_edges(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Result<Self> {
        Self::from_weighted_edges(nodes, edges.into_iter().map(|(i, j)| (i, j, 1.0)))
    }

    /// The undirected graph on nodes 0…`nodes` − 1 with these (source, target, weight) edges.
    pub fn from_weighted_edges(
        nodes: usize,
        edges: impl IntoIterator<Item = (usize, usize, f64)>,
    ) -> Result<Self> {
        Ok(GraphBuilder::new(Nodes::numbered(nodes)?).edges(edges).build()?.value)
    }

    /// The nodes' names, in the order of every matrix's and signal's rows.
    pub fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The number of distinct edges without self-loops: pairs, or arcs if the graph is directed.
    pub fn edge_count(&self) -> usize {
        let entries = self.weights.between.nonzeros();
        if self.directed { entries } else { entries / 2 }
    }

    /// The number of nodes with a self-loop.
    pub fn self_loop_count(&self) -> usize {
        self.weights.loops.iter().filter(|&&weight| weight != 0.0).count()
    }

    /// Whether edges have a direction.
    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// How the two directions of a pair become one edge in [`to_undirected`](Self::to_undirected).
    pub fn merge_rule(&self) -> Merge {
        self.merge
    }

    /// Whether the edges between different nodes have unequal weights.
    pub fn is_weighted(&self) -> bool {
        self.weights.between.uniform().is_none()
    }

    /// Whether some weight is negative. Those of a [`Mesh`] do not count, since they set no nodes against each other.
    pub fn is_signed(&self) -> bool {
        let mut weights = self.weights.between.values().iter().chain(&*self.weights.loops);
        self.weights.areas.is_none() && weights.any(|&weight| weight < 0.0)
    }

    /// The area that belongs to each node, if this is the graph of a [`Mesh`].
    pub fn areas(&self) -> Option<&[f64]> {
        self.weights.areas.as_deref()
    }

    /// The surface that the graph was made from. Its nodes may have been dropped, added or reordered since.
    pub(crate) fn shape(&self) -> Option<&Shape> {
        self.shape.as_deref()
    }

    /// The other nodes that edges from `node` lead to, each with the edge's weight.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn neighbors(&self, node: usize) -> impl ExactSizeIterator<Item = (usize, f64)> + '_ {
        self.weights.between.row(node)
    }

    /// Each edge once as (source, target, weight), self-loops included.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        let entries = (0..self.node_count()).flat_map(|i| self.weights.row(i).map(move |(j, w)| (i, j, w)));
        entries.filter(|&(i, j, _)| self.directed || i <= j)
    }

    /// The weight of each node's self-loop, or 0.
    pub(crate) fn loops(&self) -> &[f64] {
        &self.weights.loops
    }

    /// The adjacency matrix without its self-loops.
    pub(crate) fn links(&self) -> &SparseMatrix {
        &self.weights.between
    }

    /// The row sums of |A|, which are the out-degrees of a directed graph.
    pub fn degrees(&self) -> Vec<f64> {
        self.weights.degrees()
    }

    /// The column sums of |A|.
    pub fn in_degrees(&self) -> Vec<f64> {
        self.weights.in_degrees()
    }

    /// The nodes of each component, ignoring direction. The largest comes first, and among equals
    /// the one with the first name.
    pub fn components(&self) -> Vec<Vec<usize>> {
        let components = Components::new(&self.weights.between, &self.nodes);
        components.iter().map(|members| members.iter().map(|&i| i as usize).collect()).collect()
    }

    /// The graph on the nodes of the largest component, in their present order.
    pub fn largest_component(&self) -> Self {
        let components = Components::new(&self.weights.between, &self.nodes);
        let largest = components.iter().next().unwrap_or_default();
        let nodes: Vec<usize> = largest.iter().map(|&i| i as usize).collect();
        self.subgraph(&nodes)
    }

    /// The graph on these `nodes`, which must ascend. The time depends on their edges alone.
    pub(crate) fn subgraph(&self, nodes: &[usize]) -> Self {
        if nodes.len() == self.node_count() {
            return self.clone();
        }
        let between = SparseMatrix::from_rows(nodes.len(), |i, row| {
            for (neighbor, weight) in self.neighbors(nodes[i]) {
                if let Ok(j) = nodes.binary_search(&neighbor) {
                    row.push((j, weight));
                }
            }
        });
        let loops = nodes.iter().map(|&i| self.weights.loops[i]).collect();
        let areas = self.areas().map(|areas| nodes.iter().map(|&i| areas[i]).collect());
        let nodes = self.nodes.subset(nodes);
        Self {
            nodes,
            weights: Weights { between: Arc::new(between), loops, areas },
            shape: self.shape.clone(),
            stored: None,
            ..*self
        }
    }

    /// The same graph without direction. A one-way edge keeps its weight, and a two-way pair is
    /// merged by the rule that the graph was built with.
    pub fn to_undirected(&self) -> Self {
        if !self.directed {
            return self.clone();
        }
        let between = self.weights.between.with_transpose(|forward, backward| {
            if forward == 0.0 {
                backward
            } else if backward == 0.0 {
                forward
            } else {
                self.merge.combine([forward.min(backward), forward.max(backward)].into_iter())
            }
        });
        let weights = Weights { between: Arc::new(between), ..self.weights.clone() };
        Self { weights, directed: false, ..self.clone() }
    }

    /// The graph with these `areas`, which makes it that of a mesh.
    #[cfg(feature = "python")]
    pub(crate) fn with_areas(mut self, areas: &[f64]) -> Result<Self> {
        if areas.len() != self.node_count()
            || self.directed
            || !areas.iter().all(|area| (0.0..f64::INFINITY).contains(area))
        {
            return Err(Error::Invalid("the areas do not fit the graph".into()));
        }
        self.weights.areas = Some(areas.into());
        Ok(self)
    }

    /// For a mesh, the ordinary graph of its edges of positive weight, which has the same components. Any other stays as it is.
    pub(crate) fn without_surface(&self) -> Self {
        if self.weights.areas.is_none() { self.clone() } else { self.positive_part() }
    }

    /// The ordinary graph of the edges of positive weight.
    pub(crate) fn positive_part(&self) -> Self {
        let between = SparseMatrix::from_rows(self.node_count(), |i, row| {
            row.extend(self.neighbors(i).filter(|&(_, weight)| weight > 0.0));
        });
        let loops = self.weights.loops.iter().map(|weight| weight.max(0.0)).collect();
        let weights = Weights { between: Arc::new(between), loops, areas: None };
        Self { weights, ..self.clone() }
    }

    /// The graph whose adjacency matrix is A + `loop_weight`·I.
    pub fn with_loops(&self, loop_weight: f64) -> Result<Self> {
        if !loop_weight.is_finite() {
            return Err(Error::Invalid(format!("the weight of added self-loops is {loop_weight}")));
        }
        self.with_loops_by(|weight| weight + loop_weight)
    }

    /// The graph in which a self-loop of weight w gets the weight `change(w)`. A node without one has w = 0.
    pub(crate) fn with_loops_by(&self, change: impl Fn(f64) -> f64) -> Result<Self> {
        self.with_loop_weights(self.weights.loops.iter().map(|&weight| change(weight)).collect())
    }

    /// The graph with these `loops` as the diagonal of its adjacency matrix.
    fn with_loop_weights(&self, loops: Arc<[f64]>) -> Result<Self> {
        let mut graph = self.clone();
        graph.weights.loops = loops;
        graph.weights.check_range()?;
        Ok(graph)
    }

    /// The same edges on another list of `nodes`. Node i of the result is node `former[i]` of this graph, or else
    /// a new, isolated node. The neighbours of a node that is kept must be kept too.
    pub(crate) fn rearranged(&self, nodes: Nodes, former: &[Option<usize>]) -> Self {
        let mut new_position = vec![0; self.node_count()];
        for (new, &old) in former.iter().enumerate() {
            if let Some(old) = old {
                new_position[old] = new;
            }
        }
        let between = SparseMatrix::from_rows(former.len(), |i, row| {
            if let Some(old) = former[i] {
                row.extend(self.neighbors(old).map(|(j, weight)| (new_position[j], weight)));
            }
        });
        let loops = former.iter().map(|old| old.map_or(0.0, |old| self.weights.loops[old])).collect();
        let areas =
            self.areas().map(|areas| former.iter().map(|old| old.map_or(0.0, |old| areas[old])).collect());
        Self {
            nodes,
            weights: Weights { between: Arc::new(between), loops, areas },
            shape: self.shape.clone(),
            stored: None,
            ..*self
        }
    }

    /// A hash of the names, the weights and any areas. It is a sum over nodes and entries, so their order does not matter.
    pub(crate) fn fingerprint(&self) -> u64 {
        let name_hashes = tabulate(self.node_count(), |i| hash::text(self.nodes.name(i)));
        let row_hashes = tabulate(self.node_count(), |i| {
            let of_area = self.areas().map_or(0, |areas| areas[i].to_bits());
            let of_entries =
                self.weights.row(i).map(|(j, weight)| hash::pair(name_hashes[j], weight.to_bits()));
            hash::pair(name_hashes[i], of_entries.fold(of_area, u64::wrapping_add))
        });
        row_hashes.into_iter().fold(0, u64::wrapping_add)
    }
}
