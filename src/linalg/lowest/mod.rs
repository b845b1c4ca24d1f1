//! The lowest eigenpairs of a sparse Hermitian matrix B ≥ 0, in O(n·k) memory.
//!
//! A random block, wider than k, is multiplied again and again by a polynomial that favours the low
//! end of the spectrum, and Rayleigh–Ritz picks the best vectors in its span (Zhou, Saad, Tiago and
//! Chelikowsky, 2006). Being wider than k, it has room for every copy of a repeated eigenvalue, which
//! methods that start from one vector or a narrow block have not.
//!
//! The polynomial is in B at first. If the gaps turn out so small that a Cholesky factor is the
//! cheaper way, it is in (B + σI)⁻¹ from then on.
//!
//! Where Lanczos' recurrence is sure to see every copy, its vectors stand in for the random block, and as a rule are
//! only checked.

mod amplifier;
mod krylov;
mod order;
mod pace;
mod rounded;
mod subspace;

use pace::{Pace, State};
use rounded::Rounded;
use subspace::Subspace;

use super::dense::Eigenpairs;
use super::{Scalar, SparseMatrix};
use crate::error::{Error, Result};
use crate::resources::Resources;

/// The residual that rounding leaves, for a norm near 1 and short rows.
const ROUNDING: f64 = 24.0 * f64::EPSILON;
const MAX_PASSES: usize = 1000;
const MAX_DEGREES: usize = 200_000;

/// What is asked for. B has a norm near 1.
pub(crate) struct Problem<'a, T> {
    pub matrix: &'a SparseMatrix<T>,
    /// No eigenvalue is above this.
    pub bound: f64,
    /// A unit vector that B maps to 0. It comes first in the answer, and is not counted.
    pub null: Option<&'a [f64]>,
    pub count: usize,
    /// The largest residual allowed.
    pub tolerance: f64,
    /// Eigenvalues this close are copies of one.
    pub same: f64,
}

/// The columns that are iterated to find `count` pairs. The spare ones widen the gap that sets the pace.
pub(crate) fn block_width(count: usize) -> usize {
    (count + count / 3 + 6).next_multiple_of(8)
}

pub(crate) fn peak_bytes<T: Scalar>(n: usize, entries: usize, count: usize) -> f64 {
    // Beside the vectors and their errors there are three blocks in single precision and two panels, or a solve's panels.
    let (width, panel) = (block_width(count), super::recurrence::PANEL);
    let columns = 2 * width + (3 * width / 2 + 2 * panel).max(5 * panel);
    (n as f64 * columns as f64 + entries as f64) * size_of::<T>() as f64 + 12.0 * entries as f64
}

/// The residual to reach, if the last eigenvalue is `value`. One that is small beside the norm says nothing about an
/// eigenvalue that is smaller still.
fn target<T>(problem: &Problem<'_, T>, value: f64) -> f64 {
    problem.tolerance.min(1e-6 * value).max(ROUNDING)
}

/// At least `count` pairs. Further copies of the last eigenvalue are found too, within bounds on the
/// block's width; the flag says whether all were.
pub(crate) fn solve<T: Scalar>(
    problem: &Problem<'_, T>,
    resources: &Resources,
) -> Result<(Eigenpairs<T>, bool)> {
    let Problem { matrix, count, .. } = *problem;
    let widest = block_width(count + 64 + count / 2).min(matrix.size() / 2);
    let mut space = match krylov::vectors(problem, resources) {
        Some(vectors) => Subspace::spanning(matrix, problem.null, vectors)?,
        None => Subspace::new(matrix, problem.null, block_width(count)),
    };
    let mut rounded = None;
    let (mut wanted, mut degrees, mut pace) = (count, 0, Pace::new(problem, resources));
    // The errors in a hub's long sum may all lean one way, so a residual that has stopped falling may stay that large.
    let longest = (0..matrix.size()).map(|i| matrix.columns(i).len()).max().unwrap_or(0);
    let (mut floor, mut former) = (ROUNDING, f64::INFINITY);
    // Columns that were just added show no copy yet, so one pair more than the block held must converge.
    let (mut proof, mut rested) = (0, 0);
    loop {
        let (values, residuals) = (&space.values, &space.residuals);
        let target = target(problem, values[wanted - 1]).max(floor);
        let goal = wanted.max(proof);
        let found = residuals[..goal].iter().take_while(|&&residual| residual <= target).count();
        if found == goal {
            let complete = values[wanted] - residuals[wanted] > values[wanted - 1] + problem.same;
            if complete || block_width(wanted + 1) > widest {
                drop(rounded);
                return Ok((space.into_pairs(wanted), complete));
            }
            wanted += 1;
            if wanted + 3 > space.values.len() {
                resources.admit(
                    peak_bytes::<T>(matrix.size(), matrix.nonzeros(), wanted + wanted / 2),
                    "finding the copies of an eigenvalue",
                    "choose another -k",
                )?;
                proof = space.values.len() + 1;
                space.widen(block_width(wanted + wanted / 2).min(widest))?;
            }
            continue;
        }
        if pace.passes() == MAX_PASSES || degrees > MAX_DEGREES {
            if found >= count {
                return Ok((space.into_pairs(count), false));
            }
            let worst = residuals[..count].iter().copied().fold(0.0, f64::max);
            let advice =
                if worst > problem.tolerance { "a larger --tol, a larger -k" } else { "a larger -k" };
            return Err(Error::Numerical(format!(
                "the lowest frequencies did not converge, and their residual is still {worst:.1e}; try {advice}, \
                 or the normalized Laplacian"
            )));
        }
        let worst = residuals[found..goal].iter().copied().fold(0.0, f64::max);
        resources.report("finding the lowest frequencies", worst.ln() / target.ln());
        if worst > former / 2.0 && worst <= problem.tolerance.min(longest as f64 * f64::EPSILON) {
            floor = worst;
            continue;
        }
        former = worst;

        let (sought, residual) = ([values[found], values[goal - 1]], residuals[found]);
        let mut amplifier = pace.next(&State { values, sought, residual, worst, target, degrees });
        // Once half of the way is done, the spare vectors are good enough to take their directions out of the others.
        let columns = if worst * worst < 30.0 * target && rested < 3 { goal - found } else { values.len() };
        rested += usize::from(columns < values.len());
        rounded = rounded.filter(|_| amplifier.inverse.is_none());
        if T::IS_REAL && Rounded::suits(&amplifier) {
            // Single precision cannot take the found vectors out on the way, so it stops before it would have to.
            amplifier.degree = amplifier.degree.min(amplifier.deflate_every);
            let rounded = rounded.get_or_insert_with(|| Rounded::new(matrix));
            space.improve(found, |active| rounded.apply(&amplifier, active, columns))?;
        } else {
            space.improve(found, |active| amplifier.apply(active))?;
        }
        degrees += amplifier.degree;
    }
}
