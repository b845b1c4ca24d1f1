//! Positional encodings of many graphs at once. Each graph is built and solved alone, with its nodes numbered from 0, so no
//! result depends on the rest of its batch.

use faer::Mat;
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::fourier::few;
use crate::graph::{Graph, GraphBuilder, LaplacianMatrix, Nodes, Operator};
use crate::linalg::dense::Eigenpairs;
use crate::linalg::recurrence::{PANEL, Step};
use crate::linalg::{Block, Scalar, vectorized};
use crate::resources::Resources;

/// Graphs that lie side by side.
pub(crate) struct Batch {
    /// For each node, the index of its graph.
    pub graph_of: Vec<usize>,
    graphs: Vec<Part>,
}

/// One of them: its nodes in the batch, and its edges between places in that list.
#[derive(Clone, Default)]
struct Part {
    nodes: Vec<usize>,
    edges: Vec<(usize, usize, f64)>,
}

impl Part {
    /// Repeated edges add up. Without direction, those of the two ways between two nodes are then averaged.
    fn graph(&self, is_directed: bool) -> Result<Graph> {
        let mut edges = self.edges.clone();
        edges.sort_by_key(|&(i, j, _)| (i, j));
        let repeats = edges.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        let sums = repeats.map(|same| (same[0].0, same[0].1, same.iter().map(|edge| edge.2).sum::<f64>()));
        Ok(GraphBuilder::new(Nodes::numbered(self.nodes.len())?)
            .directed(is_directed)
            .edges(sums)
            .build()?
            .value)
    }

    /// The part without its isolated nodes, and those nodes.
    fn without_isolated(&self) -> (Self, Vec<usize>) {
        let links = || self.edges.iter().filter(|&&(i, j, weight)| i != j && weight != 0.0);
        let mut is_linked = vec![false; self.nodes.len()];
        links().for_each(|&(i, j, _)| (is_linked[i], is_linked[j]) = (true, true));
        let (mut nodes, mut isolated, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for (&node, is_linked) in self.nodes.iter().zip(is_linked) {
            places.push(nodes.len());
            if is_linked { nodes.push(node) } else { isolated.push(node) }
        }
        let edges = links().map(|&(i, j, weight)| (places[i], places[j], weight)).collect();
        (Self { nodes, edges }, isolated)
    }
}

/// The lowest eigenpairs of each graph, and zeros where a graph has too few.
pub(crate) struct Eigenvectors<T> {
    /// A row for each node.
    pub vectors: Mat<T>,
    /// A row for each graph.
    pub values: Mat<f64>,
    /// How many each graph has.
    pub counts: Vec<usize>,
}

/// Makes a graph's Laplacian.
type MakeLaplacian<'a, T> = &'a (dyn Fn(&Graph) -> Result<LaplacianMatrix<T>> + Sync);

impl Batch {
    /// Node i belongs to the graph `graph_of[i]`.
    pub fn new(graph_of: &[usize], edges: impl Iterator<Item = (usize, usize, f64)>) -> Result<Self> {
        let n = graph_of.len();
        let count = graph_of.iter().max().map_or(0, |last| last.saturating_add(1));
        if count > Nodes::MAX.min(n.saturating_mul(2)) {
            return Err(Error::Invalid(format!(
                "the graphs must be numbered from 0, and {n} nodes do not make {count}"
            )));
        }
        let mut graphs = vec![Part::default(); count];
        let mut places = Vec::with_capacity(n);
        for (node, &graph) in graph_of.iter().enumerate() {
            places.push(graphs[graph].nodes.len());
            graphs[graph].nodes.push(node);
        }
        for (i, j, weight) in edges {
            if i.max(j) >= n || graph_of[i] != graph_of[j] {
                let (i, j) = (i as isize, j as isize);
                return Err(Error::Invalid(format!(
                    "the edge ({i}, {j}) does not lie within one graph of these {n} nodes"
                )));
            }
            graphs[graph_of[i]].edges.push((places[i], places[j], weight));
        }
        Ok(Self { graph_of: graph_of.to_vec(), graphs })
    }

    /// `work` for each graph that has nodes, on all threads. It returns them with their places in the batch.
    fn map<R: Send>(
        &self,
        resources: &Resources,
        work: &(dyn Fn(&Part) -> Result<R> + Sync),
    ) -> Result<Vec<(usize, R)>> {
        let parts =
            self.graphs.par_iter().enumerate().with_max_len(1).filter(|(_, part)| !part.nodes.is_empty());
        parts
            .map(|(index, part)| resources.check_cancelled().and_then(|()| Ok((index, work(part)?))))
            .collect()
    }

    /// The `count` lowest pairs of each graph after the first `skipped`. Self-loops are dropped, and an isolated node has
    /// the `isolated_value` as its eigenvalue.
    pub fn eigenvectors<T: Scalar>(
        &self,
        laplacian: MakeLaplacian<'_, T>,
        isolated_value: f64,
        skipped: usize,
        count: usize,
        resources: &Resources,
    ) -> Result<Eigenvectors<T>> {
        let bytes =
            2.0 * (self.graph_of.len() + self.graphs.len()) as f64 * count as f64 * size_of::<T>() as f64;
        resources.admit(
            bytes,
            &format!("{count} encodings of {} nodes", self.graph_of.len()),
            "ask for fewer",
        )?;
        let solve = |part: &Part| {
            let (linked, isolated) = part.without_isolated();
            let mut pairs = Eigenpairs { values: Vec::new(), vectors: Mat::zeros(0, 0) };
            if !linked.nodes.is_empty() {
                pairs = few::lowest(&laplacian(&linked.graph(!T::IS_REAL)?)?, skipped + count, resources)?;
            }
            Ok((linked.nodes, pairs, isolated))
        };
        let mut found = Eigenvectors {
            vectors: Mat::zeros(self.graph_of.len(), count),
            values: Mat::zeros(self.graphs.len(), count),
            counts: vec![0; self.graphs.len()],
        };
        for (graph, (nodes, pairs, isolated)) in self.map(resources, &solve)? {
            let of_linked =
                pairs.values.iter().enumerate().map(|(column, &value)| (value, Vector::Column(column)));
            let mut all: Vec<_> =
                of_linked.chain(isolated.iter().map(|&node| (isolated_value, Vector::Unit(node)))).collect();
            all.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (j, (value, vector)) in all.into_iter().skip(skipped).take(count).enumerate() {
                found.values[(graph, j)] = value;
                found.counts[graph] += 1;
                let result = found.vectors.col_as_slice_mut(j);
                match vector {
                    Vector::Unit(node) => result[node] = T::ONE,
                    Vector::Column(column) => nodes
                        .iter()
                        .zip(pairs.vectors.col_as_slice(column))
                        .for_each(|(&node, &entry)| result[node] = entry),
                }
            }
        }
        Ok(found)
    }

    /// For each node and t = 1…`steps`, the chance that a random walk from it is there again after t steps.
    pub fn return_probabilities(&self, steps: usize, resources: &Resources) -> Result<Mat<f64>> {
        let bytes = 2.0 * self.graph_of.len() as f64 * steps as f64 * size_of::<f64>() as f64;
        resources.admit(
            bytes,
            &format!("{steps} encodings of {} nodes", self.graph_of.len()),
            "ask for fewer",
        )?;
        let mut all = Mat::zeros(self.graph_of.len(), steps);
        for (graph, chances) in self.map(resources, &|part| returns(&part.graph(true)?, steps, resources))? {
            for (&node, row) in self.graphs[graph].nodes.iter().zip(chances.chunks(steps)) {
                row.iter().enumerate().for_each(|(t, &chance)| all[(node, t)] = chance);
            }
        }
        Ok(all)
    }
}

/// Where an eigenvector is: among those of the linked nodes, or all at an isolated node.
enum Vector {
    Column(usize),
    Unit(usize),
}

/// The diagonals of P, P², … for P = D⁻¹A, node after node. Walks start from a panel of nodes at a time.
///
/// Without direction, S = D^-½AD^-½ has the same diagonals. Each product then gives two of them: ⟨Sᵗe, Sᵗ⁺¹e⟩ and
/// ⟨Sᵗ⁺¹e, Sᵗ⁺¹e⟩.
fn returns(graph: &Graph, steps: usize, resources: &Resources) -> Result<Vec<f64>> {
    if graph.is_signed() {
        return Err(Error::Invalid(
            "some weights are negative, and a random walk needs positive ones".into(),
        ));
    }
    let n = graph.node_count();
    let is_symmetric = graph.links().entries().all(|(i, j, weight)| graph.links().get(j, i) == weight);
    let matrix =
        graph.matrix_with(if is_symmetric { Operator::Gcn } else { Operator::Mean }, 0.0)?.for_kernel();
    let mut chances = vec![0.0; n * steps];
    chances.par_chunks_mut(PANEL * steps).enumerate().try_for_each(|(panel, chances)| {
        resources.check_cancelled()?;
        let (first, starts) = (panel * PANEL, chances.len() / steps);
        let [mut current, mut next] = [Block::zeros(n, PANEL), Block::zeros(n, PANEL)];
        (0..starts).for_each(|c| current.as_mut_slice()[(first + c) * PANEL + c] = 1.0);
        for t in (0..steps).step_by(if is_symmetric { 2 } else { 1 }) {
            matrix.step_rows(Step::PRODUCT, current.as_slice(), next.as_mut_slice(), PANEL);
            let both = is_symmetric.then(|| inner_products(&current, &next));
            for (c, of_node) in chances.chunks_mut(steps).enumerate() {
                match both {
                    Some(both) => {
                        of_node[t..].iter_mut().zip(both).for_each(|(chance, sums)| *chance = sums[c])
                    }
                    None => of_node[t] = next.row(first + c)[c],
                }
            }
            std::mem::swap(&mut current, &mut next);
        }
        Ok(())
    })?;
    Ok(chances)
}

/// ⟨a, b⟩ and ⟨b, b⟩ for each column.
fn inner_products(a: &Block, b: &Block) -> [[f64; PANEL]; 2] {
    vectorized(
        #[inline(always)]
        || {
            let mut sums = [[0.0; PANEL]; 2];
            for (a, b) in a.panel::<PANEL>().iter().zip(b.panel::<PANEL>()) {
                for c in 0..PANEL {
                    sums[0][c] += a[c] * b[c];
                    sums[1][c] += b[c] * b[c];
                }
            }
            sums
        },
    )
}
