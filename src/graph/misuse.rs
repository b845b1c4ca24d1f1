//! Warnings about a Laplacian that is right, and most likely not what was meant.

use faer::{ColRef, MatRef};

use super::{Graph, Laplacian, LaplacianMatrix};
use crate::linalg::Scalar;
use crate::note::Note;
use crate::option::{LAPLACIAN, SELF_LOOPS, UNWEIGHTED};

/// A signal has an offset if all its values are over this many times their range away from 0, as temperatures in kelvin
/// are. A judgement.
const OFFSET_OVER_RANGE: f64 = 2.0;
/// Degrees within this factor of each other keep a constant to half a percent.
const EQUAL_DEGREES: f64 = 1.01;

impl Graph {
    /// Warns if the adjacency matrix has the signs of a Laplacian: negative between nodes, and positive on the diagonal.
    pub(super) fn warning_if_laplacian(&self) -> Option<Note> {
        let between = &self.weights.between;
        let has_signs_of_laplacian = between.nonzeros() > 0
            && between.values().iter().all(|&weight| weight < 0.0)
            && (0..self.node_count()).all(|i| between.columns(i).is_empty() || self.weights.loops[i] > 0.0);
        has_signs_of_laplacian.then(|| {
            Note::warning(format!(
                "the matrix looks like a Laplacian already, but is taken for an adjacency matrix; give A, which is minus its \
                 entries off the diagonal, or, if all edges weigh the same, {UNWEIGHTED} and {}",
                SELF_LOOPS.set_to("drop")
            ))
        })
    }
}

impl<T: Scalar> LaplacianMatrix<T> {
    /// Warns if this Laplacian does not keep a constant, and one of the `signals` is mostly a constant. A filter then
    /// prints the nodes' degrees into the result.
    pub(crate) fn warning_about_offset(&self, signals: MatRef<'_, T>) -> Option<Note> {
        if self.kind() != Laplacian::Normalized || !T::IS_REAL || !signals.col_iter().any(has_offset) {
            return None;
        }
        let mass = self.mass();
        let joins_unlike_degrees = self.edges().entries().any(|(i, j, _)| mass[i] > EQUAL_DEGREES * mass[j]);
        (joins_unlike_degrees && !self.graph().is_signed()).then(|| {
            Note::warning(format!(
                "a signal lies far from 0, and the normalized Laplacian does not keep a constant, so the result also shows \
                 the nodes' degrees; {} keeps it",
                LAPLACIAN.set_to(Laplacian::RandomWalk)
            ))
        })
    }
}

/// Whether a signal's values, of which NaN are left out, lie far from 0. Most signals show within a few values that they do not.
fn has_offset<T: Scalar>(signal: ColRef<'_, T>) -> bool {
    let mut least = f64::INFINITY;
    let mut most = f64::NEG_INFINITY;
    for value in signal.iter().map(|value| value.re()).filter(|value| !value.is_nan()) {
        least = least.min(value);
        most = most.max(value);
        if least.abs().min(most.abs()) <= OFFSET_OVER_RANGE * (most - least) {
            return false;
        }
    }
    least <= most
}
