//! Solves a system with a user's operator, and checks the answer.

use faer::{ColRef, Mat, MatRef};

use super::conjugate_gradients::ConjugateGradients;
use crate::error::{Error, Result};
use crate::linalg::block::Block;
use crate::linalg::finite::{check_signals, finite};
use crate::linalg::operator::{LinearOperator, apply_operator, check_hermitian};
use crate::linalg::products::power_of_two;
use crate::note::Note;
use crate::option::TOLERANCE;
use crate::resources::Resources;

/// In exact arithmetic n steps are enough. Rounding delays that, and this many times n is SciPy's limit too.
const STEPS_PER_ROW: usize = 10;
/// The iteration's own test is on the preconditioned residual. If the plain one is then still too large, it goes on
/// with a stricter test. One such round is as a rule enough, and after this many, rounding is what holds it back.
const MAX_ROUNDS: usize = 6;
/// Besides the answers, a solve holds the scaled b, the diagonal, the iteration's p, q and z, and the check's x and Mx.
const WORK_VECTORS: usize = 7;

/// How exactly to [`solve`], and with what.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SolveOptions {
    /// The largest ‖b − Mx‖ / ‖b‖ allowed; 1e-8 by default.
    pub tolerance: f64,
    /// The memory limit, the progress callback and the way to cancel.
    pub resources: Resources,
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self { tolerance: 1e-8, resources: Resources::default() }
    }
}

impl SolveOptions {
    pub(crate) fn check(&self) -> Result<()> {
        if self.tolerance > 0.0 && self.tolerance < 1.0 {
            return Ok(());
        }
        Err(Error::Invalid(format!("{TOLERANCE} is {}, and must lie between 0 and 1", self.tolerance)))
    }
}

/// The solutions of a system, and how exact they are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// A column for each right-hand side.
    pub values: Mat<f64>,
    /// The largest ‖b − Mx‖ / ‖b‖, as measured on the answer.
    pub residual: f64,
    /// For a Laplacian, the method, and what was taken out of the right-hand sides.
    pub notes: Vec<Note>,
}

/// M⁻¹b for each column b and a positive definite M, by conjugate gradients, to a relative residual of 1e-8.
///
/// ```
/// use spectral_gcn::{SparseMatrix, faer::mat, operator};
///
/// let matrix = SparseMatrix::from_csr(&[0, 2, 4], &[0, 1, 0, 1], &[2.0, -1.0, -1.0, 2.0])?;
/// let x = operator::solve(&matrix, mat![[3.0], [0.0]].as_ref())?;
/// assert!((x - mat![[2.0], [1.0]]).norm_max() < 1e-8);
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
pub fn solve(operator: &dyn LinearOperator, right_sides: MatRef<'_, f64>) -> Result<Mat<f64>> {
    Ok(solve_with(operator, right_sides, &SolveOptions::default())?.values)
}

/// [`solve`] with options, and with the residual that was reached.
pub fn solve_with(
    operator: &dyn LinearOperator,
    right_sides: MatRef<'_, f64>,
    options: &SolveOptions,
) -> Result<Solution> {
    let (n, count) = right_sides.shape();
    check_signals(right_sides, operator.size(), "rows")?;
    options.check()?;
    let bytes = n as f64 * ((count + WORK_VECTORS) * size_of::<f64>()) as f64;
    options.resources.admit(
        bytes,
        &format!("solving {count} systems of {n} rows"),
        "solve fewer at a time",
    )?;
    check_hermitian(operator)?;

    let diagonal = preconditioner(operator);
    let mut values = Mat::zeros(n, count);
    let mut residual = 0.0f64;
    for j in 0..count {
        let progress = |_| options.resources.report("solving", j as f64 / count as f64);
        let max_steps = STEPS_PER_ROW * n;
        let iteration = ConjugateGradients {
            operator,
            diagonal: &diagonal,
            tolerance: options.tolerance,
            max_steps,
            progress: &progress,
        };
        residual = residual.max(solve_column(iteration, right_sides.col(j), values.col_as_slice_mut(j))?);
    }
    Ok(Solution { values: finite(values)?, residual, notes: Vec::new() })
}

/// The operator's diagonal where that is known and positive, and its bound elsewhere.
fn preconditioner(operator: &dyn LinearOperator) -> Vec<f64> {
    let mut diagonal = vec![operator.bound(); operator.size()];
    if let Some(matrix) = operator.to_sparse() {
        for (i, entry) in diagonal.iter_mut().enumerate() {
            if matrix.get(i, i) > 0.0 {
                *entry = matrix.get(i, i);
            }
        }
    }
    diagonal
}

/// Solves for one right-hand side into `x`, which starts as zeros, and returns the relative residual.
fn solve_column(mut iteration: ConjugateGradients<'_>, b: ColRef<'_, f64>, x: &mut [f64]) -> Result<f64> {
    if b.norm_max() == 0.0 {
        return Ok(0.0);
    }
    // With b near √‖M‖, x is near 1/√‖M‖, so no sum of squares overflows, whatever the units of M and b.
    let unit = power_of_two(b.norm_max()) / power_of_two(iteration.operator.bound().sqrt());
    let b: Vec<f64> = b.iter().map(|value| value / unit).collect();
    let tolerance = iteration.tolerance;
    let mut residual = f64::NAN;
    for _ in 0..MAX_ROUNDS {
        let has_converged = iteration.solve(&b, x)?;
        let product = apply_operator(iteration.operator, &Block::from_fn(x.len(), 1, |i, _| x[i]))?;
        let b = ColRef::from_slice(&b);
        residual = (b - ColRef::from_slice(product.as_slice())).norm_l2() / b.norm_l2();
        if residual <= tolerance {
            return restore_unit(x, unit).map(|()| residual);
        }
        if !has_converged {
            break;
        }
        // Stricter by as much as was missed, and by half again as a margin.
        iteration.tolerance *= 0.5 * tolerance / residual;
    }
    Err(Error::Numerical(format!(
        "conjugate gradients ended at a residual of {residual:.1e}; the operator must be positive definite, and \
         one that is nearly singular needs a larger {TOLERANCE}"
    )))
}

/// Multiplies a solution by its `unit`, unless it then leaves the range in which numbers have all their digits.
fn restore_unit(x: &mut [f64], unit: f64) -> Result<()> {
    for value in x.iter_mut() {
        *value *= unit;
    }
    if ColRef::from_slice(x).norm_max().is_normal() {
        return Ok(());
    }
    Err(Error::Numerical("the solution is too large or too small for f64; scale the right-hand side".into()))
}
