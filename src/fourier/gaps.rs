//! Eigenvalues that are too close for their vectors to be told apart.
//!
//! Rounding turns an eigenvector towards its neighbour by about ε‖L‖ over the gap between them. Among ordinary weights, so
//! small a gap means a symmetry, and the canonical basis is the answer. Among graded weights it is common between
//! eigenvalues that differ, such as those of two bridges of 10⁻²⁰ and 10⁻²⁰⁰, and the vectors are then not the true ones.

use super::assemble::Mode;
use super::canonical::CLUSTER_WIDTH;
use super::solve::Subproblem;
use crate::linalg::Scalar;

/// Below this share of the norm, a gap lets rounding into the seventh digit of a vector.
const RESOLVED_GAP: f64 = 1e-8;
/// The eigenvalues of two components are too far apart in scale to be put in order if their norms differ by this factor.
const UNLIKE_NORMS: f64 = 1e3;
/// Up to this ratio of weights, which counts of messages or of trade reach, equal eigenvalues are still put down to a symmetry.
const SPREAD_OF_COUNTS: f64 = 1e8;

/// The places among the ascending `modes` of those that are not resolved.
pub(super) fn unresolved<T: Scalar>(
    modes: &[Mode],
    subproblems: &[Subproblem<'_, T>],
    weight_spread: f64,
) -> Vec<usize> {
    let norm_of = |mode: &Mode| subproblems[mode.component].component.norm;
    let is_known_null = |mode: &Mode| mode.value == 0.0 && subproblems[mode.component].null.is_some();
    let mut found = Vec::new();
    let mut previous_in_component: Vec<Option<usize>> = vec![None; subproblems.len()];
    for (place, mode) in modes.iter().enumerate().filter(|(_, mode)| !is_known_null(mode)) {
        if let Some(previous) = previous_in_component[mode.component].replace(place) {
            // The contrasts between twins are exact, however close their eigenvalues.
            let are_exact = mode.is_contrast() && modes[previous].is_contrast();
            let are_symmetric = mode.value == modes[previous].value && weight_spread <= SPREAD_OF_COUNTS;
            if !are_exact
                && !are_symmetric
                && mode.value - modes[previous].value <= RESOLVED_GAP * norm_of(mode)
            {
                found.extend([previous, place]);
            }
        }
        // Vectors of different components do not mix, but their order can be wrong.
        if let Some(lower) =
            modes[..place].last().filter(|lower| lower.component != mode.component && !is_known_null(lower))
        {
            let larger_norm = norm_of(mode).max(norm_of(lower));
            let are_tied = mode.value - lower.value <= CLUSTER_WIDTH * larger_norm;
            let are_unlike = larger_norm > UNLIKE_NORMS * norm_of(mode).min(norm_of(lower));
            if are_tied && (are_unlike || mode.value <= CLUSTER_WIDTH * larger_norm) {
                found.extend([place - 1, place]);
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}
