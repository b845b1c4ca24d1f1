//! A = W·T·Wᴴ with W written out, in about 2n³ operations, nearly all in matrix products.
//!
//! 1. From the last two columns of W, the recurrence makes a *run* of vectors q, until they have lost most digits of their
//!    orthogonality. That takes some tens of steps.
//! 2. Gram–Schmidt on the whole run gives the next columns of W, with q = WR. They span the same Krylov spaces, so WᴴAW is still
//!    tridiagonal to rounding. Its entries follow from those of the recurrence and from R.
//! 3. Once the runs get too short to pay, the basis is completed, and Householder's reduction finishes T on the trailing matrix.
//!    That leaves its first basis vector in place, so the two parts of T join up.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut};
use pulp::{Simd, WithSimd};

use super::START_STREAM;
use super::complete::{complete_basis, trailing_matrix};
use super::orthogonal::{cholesky_qr, project_out};
use super::sketches::Sketches;
use super::sliced::SlicedMatrix;
use crate::error::Result;
use crate::hash::noise;
use crate::linalg::dense::householder::Reduction;
use crate::linalg::dense::lanes::{Lanes, MAX_LANES, column, column_mut};
use crate::linalg::dense::progress::{Progress, stage};
use crate::linalg::dense::{NULL_EIGENVALUE, Tridiagonal};
use crate::linalg::{Scalar, SparseMatrix, arch, zeros};

/// A run ends with the first vector that has this much of its length along the others. The loss grows severalfold in a
/// step, so this keeps the run well above [`LEAST_LENGTH`].
const MAX_LOSS: f64 = 1e-2;
/// The longest run. It fills the kernel's patches, and a longer one was measured to be no faster.
const MAX_RUN: usize = 32;
/// One pass of Gram–Schmidt leaves only rounding in a unit vector that keeps this length. A run is cut before any other.
const LEAST_LENGTH: f64 = 0.7;
/// A β below this is rounding, so the vectors so far span an invariant subspace.
const BREAKDOWN: f64 = 1e-14;
/// With runs of this length, the recurrence is as fast as completing the basis. Measured.
const BREAK_EVEN_RUN: f64 = 8.0;
/// The weight of the latest run in their mean length. By judgement, so that one short run does not end the recurrence.
const WEIGHT_OF_LATEST: f64 = 0.25;
/// The recurrence must make at least one row in this many. By judgement, fewer do not repay step 3.
const ROWS_PER_LANCZOS_ROW: usize = 4;
/// How much completing the basis may magnify rounding. By judgement, less than one digit.
const MAX_MAGNIFICATION: f64 = 6.0;

/// T and W, or `None` if the recurrence ends too early to help. A `null` vector is W's first column, with the row
/// ([`NULL_EIGENVALUE`], 0) in T.
pub(in crate::linalg::dense) fn reduction<T: Scalar>(
    matrix: &SparseMatrix<T>,
    null: Option<&[f64]>,
    progress: Progress<'_>,
) -> Result<Option<(Tridiagonal, Mat<T>)>> {
    let n = matrix.size();
    let mut lanczos = Lanczos::new(matrix, null);
    let mut mean_run = MAX_RUN as f64;
    // The work on k columns grows as k².
    let done = |lanczos: &Lanczos<T>| lanczos.last() as f64 / n as f64;
    while lanczos.last() + 1 < n && is_worth_continuing(done(&lanczos), mean_run) {
        let steps = lanczos.run();
        let kept = lanczos.orthonormalize(&steps);
        if kept == 0 {
            break;
        }
        mean_run += WEIGHT_OF_LATEST * (kept as f64 - mean_run);
        progress(done(&lanczos).powi(2))?;
    }
    let (last, start) = (lanczos.last(), done(&lanczos).powi(2));
    if ROWS_PER_LANCZOS_ROW * last < n {
        return Ok(None);
    }

    let Lanczos { mut tridiagonal, mut basis, .. } = lanczos;
    let middle = (start + 1.0) / 2.0;
    complete_basis(basis.as_mut(), last + 1, last + 1, MAX_MAGNIFICATION, &stage(progress, start..middle))?;
    basis.truncate(n, n);
    let trailing = basis.get_mut(.., last..);
    let rest = Reduction::new(trailing_matrix(matrix, trailing.rb()), &stage(progress, middle..1.0))?;
    rest.basis.apply_right(trailing);
    tridiagonal.extend(rest.tridiagonal);
    Ok(Some((tridiagonal, basis)))
}

/// Whether the recurrence is still the cheaper way, once it has made the share `done` of W.
fn is_worth_continuing(done: f64, mean_run: f64) -> bool {
    // Short runs are bound by memory. These are what a row of T reads, in units of n² entries: each run reads W twice, and a
    // Householder step reads the lower triangle of the trailing matrix.
    let lanczos_reads = 2.0 * done / mean_run;
    let householder_reads = (1.0 - done).powi(2) / 2.0;
    mean_run >= BREAK_EVEN_RUN || lanczos_reads < householder_reads
}

/// The α and β of one step of the recurrence.
#[derive(Clone, Copy)]
struct Coefficients {
    alpha: f64,
    beta: f64,
}

struct Lanczos<T: Scalar> {
    matrix: SlicedMatrix<T>,
    /// W, padded with rows of zeros.
    basis: Mat<T>,
    /// The rows of T for all finished columns of W but the last.
    tridiagonal: Tridiagonal,
    has_null: bool,
    sketches: Sketches<T>,
}

impl<T: Scalar> Lanczos<T> {
    /// Starts from a random vector that is orthogonal to the `null` vector.
    fn new(matrix: &SparseMatrix<T>, null: Option<&[f64]>) -> Self {
        let n = matrix.size();
        let mut basis = zeros::<T>(n.next_multiple_of(MAX_LANES), n);
        let mut tridiagonal = Tridiagonal::default();
        if let Some(null) = null {
            basis.get_mut(..n, 0).iter_mut().zip(null).for_each(|(entry, &value)| *entry = T::from(value));
            tridiagonal.push(NULL_EIGENVALUE, 0.0);
        }
        let first = tridiagonal.size();
        let (before, mut start) = basis.get_mut(.., ..first + 1).split_at_col_mut(first);
        for i in 0..n {
            start[(i, 0)] = T::from(noise(START_STREAM, i, 0));
        }
        project_out(before.rb(), start.rb_mut());
        cholesky_qr(start, 0.0);
        let mut sketches = Sketches::new(basis.nrows());
        sketches.add(basis.col_as_slice(first));
        Self { matrix: SlicedMatrix::new(matrix), basis, tridiagonal, has_null: null.is_some(), sketches }
    }

    /// The last finished column of W.
    fn last(&self) -> usize {
        self.tridiagonal.size()
    }

    /// Step 1. It writes the vectors into the columns after the last finished one.
    fn run(&mut self) -> Vec<Coefficients> {
        let n = self.basis.ncols();
        let mut beta = self.tridiagonal.subdiagonal.last().copied().unwrap_or(0.0);
        let mut steps = Vec::new();
        for k in self.last()..(n - 1).min(self.last() + MAX_RUN) {
            let (before, after) = self.basis.as_mut().split_at_col_mut(k + 1);
            let (current, next) = (column(before.rb(), k), column_mut(after, 0));
            self.matrix.multiply(current, next);
            let previous = (T::from(-beta), column(before.rb(), k.saturating_sub(1)));
            let null = self.has_null.then(|| column(before.rb(), 0));
            let step = arch().dispatch(Normalization { null, previous, current, next });
            if step.beta < BREAKDOWN {
                break;
            }
            beta = step.beta;
            steps.push(step);
            if self.sketches.add(next) > MAX_LOSS {
                break;
            }
        }
        steps
    }

    /// Step 2, for the run that these `steps` have made. It returns how many of its vectors are kept.
    fn orthonormalize(&mut self, steps: &[Coefficients]) -> usize {
        let first = self.last() + 1;
        let (finished, mut run): (_, MatMut<'_, T>) =
            self.basis.get_mut(.., ..first + steps.len()).split_at_col_mut(first);
        let along_finished = project_out(finished.rb(), run.rb_mut());
        let r = cholesky_qr(run, LEAST_LENGTH);

        // Let qⱼ = ρⱼwⱼ + σⱼwⱼ₋₁ + …. Then the parts of Aqⱼ = βⱼqⱼ₊₁ + αⱼqⱼ + … along wⱼ₊₁ and wⱼ give row j of T:
        // T[j][j] = αⱼ + (βⱼσⱼ₊₁ − T[j][j − 1]·σⱼ)/ρⱼ, and T[j + 1][j] = βⱼρⱼ₊₁/ρⱼ.
        let (mut rho, mut sigma) = (1.0, 0.0);
        for (j, &Coefficients { alpha, beta }) in steps[..r.ncols()].iter().enumerate() {
            let next_rho = r[(j, j)].re();
            let next_sigma = if j == 0 { along_finished[(first - 1, 0)] } else { r[(j - 1, j)] }.re();
            let above = self.tridiagonal.subdiagonal.last().copied().unwrap_or(0.0);
            self.tridiagonal.push(alpha + (beta * next_sigma - above * sigma) / rho, beta * next_rho / rho);
            (rho, sigma) = (next_rho, next_sigma);
        }
        r.ncols()
    }
}

/// The kernel that takes the last two vectors and the `null` vector out of the `next`, and gives that the length 1.
struct Normalization<'a, T> {
    null: Option<&'a [T]>,
    /// −βₖ₋₁ and qₖ₋₁.
    previous: (T, &'a [T]),
    current: &'a [T],
    next: &'a mut [T],
}

impl<T: Scalar> WithSimd for Normalization<'_, T> {
    type Output = Coefficients;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Coefficients {
        let Self { null, previous, current, next } = self;
        let lanes = Lanes::<T, S>::new(simd);
        lanes.add(next, [previous]);
        let alpha = lanes.inner(current, next);
        lanes.add(next, [(-alpha, current)]);
        if let Some(null) = null {
            lanes.add(next, [(-lanes.inner(null, next), null)]);
        }
        let beta = lanes.inner(next, next).re().sqrt();
        let inverse = beta.max(BREAKDOWN).recip();
        for entry in next {
            *entry = entry.times(inverse);
        }
        Coefficients { alpha: alpha.re(), beta }
    }
}
