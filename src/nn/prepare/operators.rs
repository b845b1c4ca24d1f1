//! The sparse matrices that each kind of layer multiplies by.

use crate::error::Result;
use crate::graph::{Graph, Laplacian, Operator};
use crate::linalg::Block;
use crate::linalg::{Csr, Real, SparseMatrix};
use crate::nn::config::Recipe;
use crate::nn::tape::Propagator;

/// scale·Â, where Â is the recipe's operator on the graph in which each node without a self-loop has got one.
pub(super) fn propagation<T: Real>(graph: &Graph, recipe: &Recipe, scale: f64) -> Result<Propagator<T>> {
    let looped = graph.with_loops_by(|weight| if weight == 0.0 { recipe.add_loops } else { weight })?;
    let matrix = looped.matrix_with(recipe.operator, 0.0)?;
    let symmetric = !matches!(recipe.operator, Operator::Mean | Operator::RandomWalk);
    Ok(Propagator { matrix: scaled_and_shifted(&matrix, scale, &|_| 0.0), symmetric })
}

/// The weighted adjacency matrix A.
pub(super) fn adjacency<T: Real>(graph: &Graph) -> Result<Propagator<T>> {
    let matrix = graph.matrix_with(Operator::Adjacency, 0.0)?;
    Ok(Propagator { matrix: scaled_and_shifted(&matrix, 1.0, &|_| 0.0), symmetric: true })
}

/// L̃ = 2L/b − I, whose spectrum lies in −1…1, and the bound b of L.
///
/// `like_pyg` follows PyTorch Geometric's ChebConv. That drops self-loops, and a normalized Laplacian has
/// Lᵢᵢ = 1 there at an isolated node, so that L̃ᵢᵢ = 0.
pub(super) fn rescaled_laplacian<T: Real>(
    graph: &Graph,
    kind: Laplacian,
    like_pyg: bool,
) -> Result<(Propagator<T>, f64)> {
    let graph = graph.with_loops_by(|weight| if like_pyg { 0.0 } else { weight })?;
    let laplacian = graph.laplacian(kind);
    let bound = laplacian.bound();
    let zero_if_isolated = like_pyg && kind != Laplacian::Combinatorial;
    let shift = |i| if zero_if_isolated && graph.neighbors(i).len() == 0 { 0.0 } else { -1.0 };
    let matrix = scaled_and_shifted(&laplacian.to_sparse(), 2.0 / bound, &shift);
    Ok((Propagator { matrix, symmetric: kind != Laplacian::RandomWalk }, bound))
}

/// The magnetic L − I as a real matrix. Row 2i is the real part of node i, and row 2i + 1 its imaginary part.
///
/// An entry a + ib becomes the block (a −b; b a). A block keeps its zeros, so that a search for neighbours that
/// reaches one part of a node reaches the other too.
pub(super) fn magnetic<T: Real>(graph: &Graph, charge: f64) -> Result<Propagator<T>> {
    let loopless = graph.with_loops_by(|_| 0.0)?;
    let laplacian = loopless.magnetic_laplacian(Laplacian::Normalized, charge)?.to_sparse();
    let real_row = |row: usize| {
        let node = row / 2;
        let is_real_part = row.is_multiple_of(2);
        let off_diagonal = laplacian.row(node).filter(move |&(j, _)| j != node);
        off_diagonal.flat_map(move |(j, z)| {
            let (left, right) = if is_real_part { (z.re, -z.im) } else { (z.im, z.re) };
            [(2 * j, T::of(left)), (2 * j + 1, T::of(right))]
        })
    };
    let size = 2 * laplacian.size();
    Ok(Propagator { matrix: Csr::from_rows(size, (0..size).map(real_row)), symmetric: true })
}

/// An arc with the number of its type.
pub(crate) struct TypedArc {
    pub source: usize,
    pub target: usize,
    pub relation: usize,
}

/// The relations that arcs of this many `types` make: each type, each type's inverse, and the identity.
pub(super) fn relation_count(types: usize) -> usize {
    2 * types + 1
}

/// Takes the mean over each node's neighbours in each relation, and adds those means up. Of R relations, column
/// j·R + r stands for what node j sends along relation r.
pub(super) fn relational<T: Real>(
    nodes: usize,
    arcs: impl Iterator<Item = TypedArc>,
    types: usize,
) -> Propagator<T> {
    let relations = relation_count(types);
    let identity = relations - 1;
    // For each node, the relation and the sender of each message that it receives.
    let mut incoming = vec![Vec::new(); nodes];
    for TypedArc { source, target, relation } in arcs {
        incoming[target].push((relation, source));
        incoming[source].push((types + relation, target));
    }
    let mut matrix = Csr::new(nodes * relations);
    for (node, mut messages) in incoming.into_iter().enumerate() {
        messages.push((identity, node));
        messages.sort_unstable();
        let by_relation = messages.chunk_by(|(a, _), (b, _)| a == b);
        matrix.push_row(by_relation.flat_map(|messages| {
            let share = T::of(1.0 / messages.len() as f64);
            messages.iter().map(move |&(relation, sender)| (sender * relations + relation, share))
        }));
    }
    Propagator::general(matrix)
}

/// scale·M + diag(shift) in the precision of training, without its zeros. Each row ends with its diagonal entry.
fn scaled_and_shifted<T: Real>(m: &SparseMatrix, scale: f64, shift: &dyn Fn(usize) -> f64) -> Csr<T> {
    let row = |i: usize| {
        let off_diagonal = m.row(i).filter(move |&(j, _)| j != i).map(|(j, value)| (j, scale * value));
        let entries = off_diagonal.chain([(i, scale * m.get(i, i) + shift(i))]);
        entries.filter(|&(_, value)| value != 0.0).map(|(j, value)| (j, T::of(value)))
    };
    Csr::from_rows(m.size(), (0..m.size()).map(row))
}

/// The incidence matrices between nodes and arcs, for a layer that keeps a row per arc.
pub(crate) struct Arcs<T> {
    /// Gives each arc the row of the node where it starts.
    pub gather_sources: Propagator<T>,
    /// Gives each arc the row of the node where it ends.
    pub gather_targets: Propagator<T>,
    /// Gives each node the sum over the arcs that end there.
    pub sum_at_targets: Propagator<T>,
    /// A column of the arcs' weights.
    pub weights: Block<T>,
}

impl<T: Real> Arcs<T> {
    /// Each stored entry (i, j) of `adjacency` is an arc j → i.
    pub(super) fn new(adjacency: &Csr<T>) -> Self {
        let n = adjacency.height();
        let weights = adjacency.values();
        let mut sources = Csr::new(n);
        let mut targets = Csr::new(n);
        // A block must have a row. So a graph without arcs gets one that touches no node.
        let count = weights.len().max(1);
        if weights.is_empty() {
            sources.push_row([]);
            targets.push_row([]);
        }
        let mut sums = Csr::new(count);
        for (target, row) in adjacency.rows().enumerate() {
            let first_arc = sources.height();
            for (source, _) in row {
                sources.push_row([(source, T::ONE)]);
                targets.push_row([(target, T::ONE)]);
            }
            sums.push_row((first_arc..sources.height()).map(|arc| (arc, T::ONE)));
        }
        Self {
            gather_sources: Propagator::general(sources),
            gather_targets: Propagator::general(targets),
            sum_at_targets: Propagator::general(sums),
            weights: Block::from_fn(count, 1, |arc, _| weights.get(arc).copied().unwrap_or(T::ZERO)),
        }
    }
}
