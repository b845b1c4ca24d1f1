//! A graph as a layer needs it: a sparse operator, or the Fourier basis.

use std::sync::Arc;

use crate::error::Result;
use crate::graph::{Graph, Laplacian, Operator};
use crate::linalg::recurrence::Block;
use crate::linalg::{Csr, Real, SparseMatrix};
use crate::nn::ModelKind;
use crate::nn::config::settings::Recipe;
use crate::nn::prepare::basis::Basis;
use crate::nn::tape::Propagator;

/// Steps from 0 to the bound at which a polynomial's response is given.
const STEPS: usize = 200;

pub(crate) struct Domain<T> {
    pub nodes: usize,
    /// Â for `gcn` and `sgc`, and L̃ = 2L/b − I for a polynomial.
    pub operator: Option<Propagator<T>>,
    /// The operator's columns for each node: one, or one for each relation.
    pub relations: usize,
    pub basis: Option<Arc<Basis<T>>>,
    pub arcs: Option<Arcs<T>>,
    /// The groups of nodes that are pooled after a layer, and the graph of those groups.
    pub coarser: Option<Box<(Csr<T>, Self)>>,
    /// The b that no eigenvalue exceeds.
    pub bound: f64,
    /// Whether Â is I minus a Laplacian, so that it has a response.
    averages: bool,
}

/// The ways between nodes and arcs, for a layer that keeps a row per arc.
pub(crate) struct Arcs<T> {
    pub sources: Propagator<T>,
    pub targets: Propagator<T>,
    /// Adds up the arcs that end at each node.
    pub into_nodes: Propagator<T>,
    pub weights: Block<T>,
}

impl<T: Real> Arcs<T> {
    fn new(adjacency: &Csr<T>) -> Self {
        let (n, count) = (adjacency.height(), adjacency.values().len());
        let arcs = || adjacency.rows().enumerate().flat_map(|(i, row)| row.map(move |(j, _)| [i, j]));
        // Without any arc, one that touches no node keeps the values from being empty.
        let idle = || std::iter::repeat_n(None, usize::from(count == 0));
        let end =
            |side: usize| Csr::from_rows(n, arcs().map(|ends| Some((ends[side], T::ONE))).chain(idle()));
        let mut next = 0..;
        let rows =
            adjacency.rows().map(|row| Vec::from_iter(row.zip(&mut next).map(|(_, arc)| (arc, T::ONE))));
        let [sources, targets, into_nodes] =
            [end(1), end(0), Csr::from_rows(count.max(1), rows)].map(Propagator::general);
        let weights =
            Block::from_fn(count.max(1), 1, |arc, _| *adjacency.values().get(arc).unwrap_or(&T::ZERO));
        Self { sources, targets, into_nodes, weights }
    }
}

impl<T: Real> Domain<T> {
    /// `graph` has no direction, except for `magnet`. A model that works in the basis is handed it.
    pub fn new(
        graph: &Graph,
        kind: ModelKind,
        recipe: &Recipe,
        basis: Option<Arc<Basis<T>>>,
    ) -> Result<Self> {
        let averages = matches!(recipe.operator, Operator::Gcn | Operator::Mean);
        let filled = || {
            graph
                .with_loops_by(|own| if own == 0.0 { recipe.add_loops } else { own })?
                .matrix_with(recipe.operator, 0.0)
        };
        let (operator, bound) = match kind {
            ModelKind::Bruna | ModelKind::Spline | ModelKind::Mlp => {
                (None, basis.as_ref().map_or(2.0, |basis| basis.bound))
            }
            ModelKind::Magnet => {
                return Ok(Self::of(2 * graph.node_count(), Some(magnetic(graph, recipe.charge)?)));
            }
            ModelKind::Gated => {
                (Some(affine(&graph.matrix_with(Operator::Adjacency, 0.0)?, 1.0, |_| 0.0, true)), 2.0)
            }
            // L̃ = −Â, for the Laplacian of the graph with its self-loops.
            ModelKind::Appnp | ModelKind::Gpr => (Some(affine(&filled()?, -1.0, |_| 0.0, true)), 2.0),
            ModelKind::Gcn | ModelKind::Sgc => {
                let symmetric = !matches!(recipe.operator, Operator::Mean | Operator::RandomWalk);
                (Some(affine(&filled()?, 1.0, |_| 0.0, symmetric)), 2.0)
            }
            ModelKind::Polynomial
            | ModelKind::Chebyshev
            | ModelKind::Bernstein
            | ModelKind::Chebyshev2
            | ModelKind::Jacobi => {
                // PyG's ChebConv drops self-loops, and has Lᵢᵢ = 1 at an isolated node if it normalizes.
                let like_pyg = kind != ModelKind::Polynomial;
                let graph = graph.with_loops_by(|own| if like_pyg { 0.0 } else { own })?;
                let laplacian = graph.laplacian(recipe.laplacian);
                let normalizes = like_pyg && recipe.laplacian != Laplacian::Combinatorial;
                let shift = |i| if normalizes && graph.neighbors(i).len() == 0 { 0.0 } else { -1.0 };
                let (bound, symmetric) = (laplacian.bound(), recipe.laplacian != Laplacian::RandomWalk);
                (Some(affine(&laplacian.to_sparse(), 2.0 / bound, shift, symmetric)), bound)
            }
        };
        let arcs = operator.as_ref().filter(|_| kind == ModelKind::Gated).map(|own| Arcs::new(&own.matrix));
        Ok(Self { basis, arcs, bound, averages, ..Self::of(graph.node_count(), operator) })
    }

    fn of(nodes: usize, operator: Option<Propagator<T>>) -> Self {
        Self {
            nodes,
            operator,
            relations: 1,
            basis: None,
            arcs: None,
            coarser: None,
            bound: 2.0,
            averages: false,
        }
    }

    /// The mean over each of `types` relations, over each one's inverse, and the identity.
    pub fn relational(nodes: usize, arcs: impl Iterator<Item = ([u32; 2], usize)>, types: usize) -> Self {
        let (relations, mut rows) = (2 * types + 1, vec![Vec::new(); nodes]);
        for ([from, to], relation) in arcs {
            rows[to as usize].push((relation, from as usize));
            rows[from as usize].push((types + relation, to as usize));
        }
        let mut matrix = Csr::new(nodes * relations);
        for (i, mut row) in rows.into_iter().enumerate() {
            row.push((2 * types, i));
            row.sort_unstable();
            matrix.push_row(row.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| {
                alike.iter().map(|&(relation, j)| (j * relations + relation, T::of(1.0 / alike.len() as f64)))
            }));
        }
        Self { relations, ..Self::of(nodes, Some(Propagator::general(matrix))) }
    }

    /// Itself, and the coarser graphs in turn.
    pub fn scales(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |own| Some(&own.coarser.as_ref()?.1))
    }

    pub fn operator(&self) -> &Propagator<T> {
        self.operator.as_ref().expect("a polynomial layer's domain has an operator")
    }

    pub fn basis(&self) -> &Basis<T> {
        self.basis.as_ref().expect("a spectral layer's domain has a basis")
    }

    /// X ← ÂᴷX, after which the operator is no longer needed.
    pub fn propagate_once(&mut self, x: &mut Block<T>, degree: usize) {
        let (operator, mut next) = (self.operator.take(), Block::zeros(x.rows, x.width));
        for operator in operator.iter().flat_map(|operator| std::iter::repeat_n(operator, degree)) {
            operator.matrix.multiply(1.0, x.as_slice(), next.as_mut_slice(), false);
            std::mem::swap(x, &mut next);
        }
    }

    /// The eigenvalues if there is a basis, and otherwise even steps from 0 to the bound.
    pub fn frequencies(&self) -> Vec<f64> {
        let steps = || (0..=STEPS).map(|i| self.bound * i as f64 / STEPS as f64).collect();
        self.basis.as_ref().map_or_else(steps, |basis| basis.eigenvalues.clone())
    }

    /// The gains (1 − λ)ᴷ of Âᴷ, where λ is an eigenvalue of the graph with its self-loops.
    pub fn response_of_power(&self, power: usize) -> Option<Vec<f64>> {
        self.averages
            .then(|| self.frequencies().iter().map(|lambda| (1.0 - lambda).powi(power as i32)).collect())
    }

    /// The part on `nodes`, where `position` gives a node's place among them. Its entries stay those of
    /// the whole graph, so nodes that lie deep enough inside get the same outputs.
    pub fn restricted(&self, nodes: &[usize], position: impl Fn(usize) -> Option<usize>) -> Self {
        let fan = self.relations;
        let column = |j: usize| if fan == 1 { position(j) } else { Some(position(j / fan)? * fan + j % fan) };
        let operator = self.operator.as_ref().map(|whole| {
            let row = |&i: &usize| whole.matrix.row(i).filter_map(|(j, value)| Some((column(j)?, value)));
            Propagator {
                matrix: Csr::from_rows(nodes.len() * fan, nodes.iter().map(row)),
                symmetric: whole.symmetric,
            }
        });
        let arcs = operator.as_ref().filter(|_| self.arcs.is_some()).map(|own| Arcs::new(&own.matrix));
        Self { nodes: nodes.len(), operator, arcs, basis: None, coarser: None, ..*self }
    }
}

/// The magnetic L − I as a real matrix, on rows that are each node's real and imaginary part in turn. A
/// block keeps its zeros, so that whatever reaches one part of a node reaches the other.
fn magnetic<T: Real>(graph: &Graph, charge: f64) -> Result<Propagator<T>> {
    let laplacian =
        graph.with_loops_by(|_| 0.0)?.magnetic_laplacian(Laplacian::Normalized, charge)?.to_sparse();
    let row = |at: usize| {
        laplacian.row(at / 2).filter(move |entry| entry.0 != at / 2).flat_map(move |(j, z)| {
            let [left, right] = [[z.re, -z.im], [z.im, z.re]][at % 2];
            [(2 * j, T::of(left)), (2 * j + 1, T::of(right))]
        })
    };
    let size = 2 * laplacian.size();
    Ok(Propagator { matrix: Csr::from_rows(size, (0..size).map(row)), symmetric: true })
}

/// scale·M + diag(shift).
fn affine<T: Real>(
    m: &SparseMatrix,
    scale: f64,
    shift: impl Fn(usize) -> f64,
    symmetric: bool,
) -> Propagator<T> {
    let row = |i: usize| {
        let others = m.row(i).filter(move |&(j, _)| j != i).map(|(j, value)| (j, scale * value));
        let entries = others.chain([(i, scale * m.get(i, i) + shift(i))]);
        entries.filter(|entry| entry.1 != 0.0).map(|(j, value)| (j, T::of(value)))
    };
    Propagator { matrix: Csr::from_rows(m.size(), (0..m.size()).map(row)), symmetric }
}
