//! A graph's Laplacian in the form on which the recurrence is fastest.
//!
//! All three Laplacians are similar to M⁻¹(D − A) for a diagonal mass M. That *random-walk form* has each row's scale
//! outside its sum, so an unweighted graph needs no values. The normalized Laplacian is M^½ times it times M^-½, so its
//! signals are scaled on the way in and out.

use crate::error::Result;
use crate::graph::{Graph, LaplacianMatrix};
use crate::linalg::operator::Bounded;
use crate::linalg::recurrence::{RowFactors, ScaledCsr};
use crate::linalg::sparse::order::{Permutation, for_locality, gains_from_grouping, grouped_by_length};
use crate::linalg::{CACHE_LINE, Csr, Element, Scalar, tabulate};

/// Signals of fewer bytes than this stay in the last cache level in any order.
const MIN_BYTES_TO_REORDER: usize = 8 << 20;
/// Reordering costs about as much as 16 passes that read a whole cache line for each edge.
const MIN_BYTES_READ_PER_EDGE: usize = 1000;
/// Grouping the rows by their length costs about what it saves in this many passes.
const MIN_PASSES_TO_GROUP: usize = 8;

/// How a matrix is going to be used, which decides whether reordering it pays.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub passes: usize,
    /// The most signals in a block.
    pub width: usize,
    /// Whether to get ready for blocks of only one signal, which may take a copy of the edges.
    pub has_single_signals: bool,
}

/// 2/b times the random-walk form of a Laplacian whose eigenvalues are at most b, so that its own bound is 2.
pub(super) struct WalkForm<T: Element> {
    pub operator: Bounded<T>,
    /// The order of the operator's rows, unless it is that of the nodes.
    pub order: Option<Permutation>,
}

impl<T: Element> WalkForm<T> {
    pub fn new(laplacian: &LaplacianMatrix<T::Double>, bound: f64, usage: Usage) -> Result<Self> {
        let factors = |node: usize| RowFactors {
            diagonal: 2.0 * laplacian.diagonal()[node] / bound,
            neighbors: -2.0 / bound / laplacian.mass()[node],
        };
        let mapped =
            Some(laplacian.graph()).filter(|graph| graph.is_mapped() && laplacian.charge().is_none());
        Self::of_rows(laplacian.edges().csr(), mapped, &factors, usage)
    }

    /// The matrix of these `edges` with each node's `factors`. If they are those of a `mapped` graph, they are not copied.
    pub fn of_rows(
        edges: &Csr<T::Double>,
        mapped: Option<&Graph>,
        factors: &(dyn Fn(usize) -> RowFactors<f64> + Sync),
        usage: Usage,
    ) -> Result<Self> {
        let (edges, order) = in_fastest_order::<T>(edges, mapped, usage)?;
        let shared_weight = edges.shared_value().map_or(1.0, Scalar::re);
        let of_row = |row: usize| {
            let RowFactors { diagonal, neighbors } =
                factors(order.as_ref().map_or(row, |order| order.node(row)));
            RowFactors { diagonal, neighbors: neighbors * shared_weight }
        };
        let mut matrix = in_precision(&edges, of_row).with_stencil_runs();
        if usage.has_single_signals {
            matrix = matrix.for_single_recurrences();
        }
        Ok(Self { operator: Bounded { matrix, bound: 2.0 }, order })
    }
}

fn in_fastest_order<T: Element>(
    edges: &Csr<T::Double>,
    mapped: Option<&Graph>,
    usage: Usage,
) -> Result<(Csr<T::Double>, Option<Permutation>)> {
    let pattern = edges.pattern();
    let overflows_cache = pattern.height() * usage.width * size_of::<T>() >= MIN_BYTES_TO_REORDER;
    // One signal goes faster by cells, which need the edges in their first order.
    let goes_by_cells = usage.width == 1 && usage.has_single_signals;
    if let Some(graph) = mapped.filter(|_| overflows_cache && !goes_by_cells) {
        let stored =
            graph.stored_order()?.and_then(|stored| Some((stored.edges.same_type()?, Some(stored.order))));
        return Ok(stored.unwrap_or_else(|| (edges.clone(), None)));
    }
    let order = if overflows_cache && pays_to_reorder::<T>(usage) {
        for_locality(pattern)
    } else if usage.passes >= MIN_PASSES_TO_GROUP && gains_from_grouping(pattern) && mapped.is_none() {
        Some(grouped_by_length(pattern, (0..pattern.height() as u32).collect()))
    } else {
        None
    };
    Ok((order.as_ref().map_or_else(|| edges.clone(), |order| order.reorder(edges)), order))
}

fn pays_to_reorder<T>(usage: Usage) -> bool {
    let row_bytes = usage.width * size_of::<T>();
    // One signal of millions of nodes still fits the cache.
    usage.width > 1 && usage.passes * row_bytes.min(CACHE_LINE) >= MIN_BYTES_READ_PER_EDGE
}

/// The matrix of these `edges` and each row's `factors`, in the precision of T.
fn in_precision<T: Element>(
    edges: &Csr<T::Double>,
    factors: impl Fn(usize) -> RowFactors<f64> + Sync,
) -> ScaledCsr<T> {
    // Weights may be outside the range of `f32`. Times their row's factor they are at most 2, so it moves into them.
    let scales_values = edges.shared_value().is_none() && edges.same_type::<T>().is_none();
    let matrix = if scales_values {
        let mut values = Vec::with_capacity(edges.values().len());
        for (i, row) in edges.rows().enumerate() {
            let factor = factors(i).neighbors;
            values.extend(row.map(|(_, weight)| T::from_double(weight.times(factor))));
        }
        Csr::with_values(edges.pattern().clone(), values)
    } else {
        edges
            .same_type()
            .unwrap_or_else(|| Csr::with_shared_value(edges.pattern().clone(), T::from_double(Scalar::ONE)))
    };
    let rounded = tabulate(edges.height(), |i| {
        let RowFactors { diagonal, neighbors } = factors(i);
        RowFactors {
            diagonal: T::factor(diagonal),
            neighbors: T::factor(if scales_values { 1.0 } else { neighbors }),
        }
    });
    ScaledCsr::new(matrix, rounded)
}
