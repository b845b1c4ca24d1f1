//! One basis out of the many that a matrix has.
//!
//! A solver returns any sign, and any rotation of a repeated eigenvalue's vectors V. The nodes'
//! names, hashed, give probe vectors P that know nothing of row order or rounding. With VᴴP = QR and
//! a positive diagonal in R, VQ is the same whichever V came out: it is what Gram–Schmidt makes of
//! the probes' projections onto the eigenspace. Stored bases depend on these rules.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use crate::hash;
use crate::linalg::dense::Eigenpairs;
use crate::linalg::{Scalar, product, rotate_by_factor};

/// Eigenvalues this close, relative to the norm, count as one repeated eigenvalue. The value is part of the released
/// definition of the basis, in `docs/conventions.md`.
pub(super) const CLUSTER_WIDTH: f64 = 1e-13;
/// The fewest eigenspaces that a thread takes. Most have one vector, which is too little work to share.
const MIN_EIGENSPACES_PER_THREAD: usize = 64;

/// Splits 0…`count` into runs, each holding what is `near` its first index. Measuring from the first
/// keeps a chain of close values from growing into one wide cluster.
pub(super) fn clusters(count: usize, near: impl Fn(usize, usize) -> bool) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for i in 0..count {
        match runs.last_mut() {
            Some(run) if near(run.start, i) => run.end += 1,
            _ => runs.push(i..i + 1),
        }
    }
    runs
}

/// Makes eigenpairs canonical, of which the first `exact` are so already. Eigenvalues within the `resolution` count as one.
/// `probes` gives as many as it is asked for.
pub(super) fn canonicalize<T: Scalar>(
    pairs: &mut Eigenpairs<T>,
    exact: usize,
    resolution: f64,
    probes: &dyn Fn(usize) -> Mat<T>,
) {
    let values = &mut pairs.values[exact..];
    let runs = clusters(values.len(), |first, i| values[i] - values[first] <= resolution);
    for run in &runs {
        let median = values[run.start + run.len() / 2];
        values[run.clone()].fill(median);
    }
    if pairs.vectors.ncols() == 0 {
        return;
    }
    let largest_multiplicity = runs.iter().map(Range::len).max().unwrap_or(0);
    let probes = probes(largest_multiplicity);
    let mut eigenspaces = Vec::with_capacity(runs.len());
    let mut rest = pairs.vectors.get_mut(.., exact..);
    for run in &runs {
        let (eigenspace, later) = rest.split_at_col_mut(run.len());
        eigenspaces.push(eigenspace);
        rest = later;
    }
    eigenspaces
        .into_par_iter()
        .with_min_len(MIN_EIGENSPACES_PER_THREAD)
        .for_each(|eigenspace| align_with_probes(eigenspace, probes.as_ref()));
}

/// V ← VQ, where VᴴP = QR. For a single vector, Q is a sign or a phase.
fn align_with_probes<T: Scalar>(mut v: MatMut<'_, T>, probes: MatRef<'_, T>) {
    let overlap = product(v.as_ref().adjoint(), probes.get(.., ..v.ncols()));
    if v.ncols() == 1 {
        v *= faer::Scale(overlap[(0, 0)].phase());
    } else {
        rotate_by_factor(v, overlap);
    }
}

/// Probe `j` at the node whose name has this hash.
pub(super) fn probe(name_hash: u64, j: usize) -> f64 {
    hash::unit(hash::pair(name_hash, j as u64))
}
