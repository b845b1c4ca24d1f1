//! All eigenpairs of a Hermitian matrix, A = U·Λ·Uᴴ, in O(n³). A must have a norm near 1.
//!
//! 1. A is reduced to a real tridiagonal T = WᴴAW. `lanczos` does that for a large sparse matrix, and `householder` for any other.
//!    For eigenvalues alone it is faster to go through a narrow band, in `two_stage`s.
//! 2. `divide` and conquer gives T = Z·Λ·Zᵀ.
//! 3. U = WZ. Lanczos' W is multiplied in the course of step 2, and Householder's reflections are applied after it.
//!
//! A Laplacian's null vector z is known, and its next eigenvalue may be so tiny that rounding would mix the two vectors.
//! So a caller may pass z, which then gets the eigenvalue −1. Lanczos takes it as W's first column, and Householder works on A − zzᴴ.

mod divide;
#[cfg(feature = "python")]
pub(crate) mod few;
mod householder;
mod lanczos;
mod lanes;
pub mod probe;
mod progress;
mod sort;
#[cfg(test)]
mod tests;
mod two_stage;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd;
use faer::{Col, Mat, MatRef, Par};

use super::sparse::order::{BandOrder, narrowest_band};
use super::{Scalar, SparseMatrix, power_of_two};
use crate::error::{Error, Result};
use crate::option::COUNT;
use householder::{Hermitian, Reduction};
use progress::{Progress, never_falling, stage, unreported};
use two_stage::Band;

/// Up to this size faer's solver is used, which was measured to be 1.2 to 4 times as fast there.
const MAX_FAER_SIZE: usize = 64;
/// The eigenvalue that a known null vector is given. No eigenvalue of a Laplacian is near it.
const NULL_EIGENVALUE: f64 = -1.0;
/// The progress of a decomposition after step 1 and after step 2: rough guesses at their shares of the time.
const REDUCED: f64 = 0.5;
const DIAGONALIZED: f64 = 0.7;

/// Eigenvalues in ascending order, and their vectors as columns. There may be no columns.
pub(crate) struct Eigenpairs<T> {
    pub values: Vec<f64>,
    pub vectors: Mat<T>,
}

/// A real symmetric tridiagonal matrix, or its first rows.
#[derive(Default)]
pub(crate) struct Tridiagonal {
    diagonal: Vec<f64>,
    /// Entry k is `T[k + 1][k]`. The last row of a whole matrix may have an entry too, which is ignored.
    subdiagonal: Vec<f64>,
}

impl Tridiagonal {
    fn size(&self) -> usize {
        self.diagonal.len()
    }

    /// Adds a row, with its `diagonal` entry and the entry `below` that.
    fn push(&mut self, diagonal: f64, below: f64) {
        self.diagonal.push(diagonal);
        self.subdiagonal.push(below);
    }

    /// Adds the rows of `rest`.
    fn extend(&mut self, rest: Self) {
        self.diagonal.extend(rest.diagonal);
        self.subdiagonal.extend(rest.subdiagonal);
    }
}

/// The most bytes that [`decompose`] or [`eigenvalues`] holds at once, its result included. It leaves room to
/// rotate the vectors of a repeated eigenvalue afterwards.
pub(crate) fn peak_bytes<T: Scalar>(n: usize, vectors: bool) -> f64 {
    /// An allowance for the panels and the threads' scratch: this many matrices of n rows and this many columns.
    const PANELS: f64 = 4.0;
    const PANEL_COLUMNS: f64 = 256.0;
    let n = n as f64;
    // Householder's way needs the most for vectors: the reflections, twice over, and Z. Without vectors, block Lanczos does: its
    // basis, and a trailing matrix of up to a fifth of the rows.
    let squares = if vectors { 3.0 } else { 1.04 };
    size_of::<T>() as f64 * (squares * n * n + PANELS * n * n.min(PANEL_COLUMNS))
}

/// All eigenpairs. A `null` vector, of length 1, comes first, with the eigenvalue −1.
pub(crate) fn decompose<T: Scalar>(
    matrix: &SparseMatrix<T>,
    null: Option<&[f64]>,
    progress: Progress<'_>,
) -> Result<Eigenpairs<T>> {
    /// The progress once Lanczos' recurrence is done: a rough guess at its share of the time.
    const RECURRED: f64 = 0.7;
    let progress = &never_falling(progress);
    if lanczos::is_worth_trying(matrix)
        && let Some((tridiagonal, basis)) = lanczos::reduction(matrix, null, &stage(progress, 0.0..RECURRED))?
    {
        return diagonalize_in_place(&tridiagonal, basis);
    }
    decompose_dense(to_hermitian(matrix, null), progress)
}

/// Decomposes a small matrix of any scale, given by its lower triangle.
pub(crate) fn small<T: Scalar>(matrix: MatRef<'_, T>) -> Result<Eigenpairs<T>> {
    if !matrix.is_all_finite() {
        return Err(Error::Numerical(format!(
            "the iteration overflowed; try the normalized Laplacian, or a larger {COUNT}"
        )));
    }
    let scale = power_of_two(matrix.norm_max());
    let scaled = Hermitian::from_columns(matrix.nrows(), &|j, column: &mut [T]| {
        for i in j..column.len() {
            column[i] = matrix[(i, j)].over(scale);
        }
    });
    let mut pairs = decompose_dense(scaled, &unreported)?;
    for value in &mut pairs.values {
        *value *= scale;
    }
    Ok(pairs)
}

/// The eigenvalues alone, in ascending order.
pub(crate) fn eigenvalues<T: Scalar>(matrix: &SparseMatrix<T>, progress: Progress<'_>) -> Result<Vec<f64>> {
    if matrix.size() <= MAX_FAER_SIZE {
        return Ok(decompose(matrix, None, progress)?.values);
    }
    /// The progress after the first stage and after the second: rough guesses at their shares of the time.
    const NARROWED: f64 = 0.8;
    const CHASED: f64 = 0.93;
    let band = narrow_band(matrix, &stage(progress, 0.0..NARROWED))?;
    divide::eigenvalues(&two_stage::tridiagonalize(band, &stage(progress, NARROWED..CHASED))?)
}

/// The most bytes that [`eigenvalues`] holds at once for this `matrix`. In a band that is far less than [`peak_bytes`].
pub(crate) fn peak_bytes_for_values<T: Scalar>(matrix: &SparseMatrix<T>) -> f64 {
    let n = matrix.size();
    let order = narrowest_band(matrix.pattern());
    if !is_narrow(&order) {
        return peak_bytes::<T>(n, false);
    }
    /// The second stage's blocks, and later a merge's Cauchy matrix, take about this many entries for each row. An estimate.
    const ENTRIES_PER_ROW: f64 = 600.0;
    Band::<T>::bytes(n, order.bandwidth) + ENTRIES_PER_ROW * (n * size_of::<T>()) as f64
}

/// The first stage: a narrow band with the eigenvalues of the `matrix`.
fn narrow_band<T: Scalar>(matrix: &SparseMatrix<T>, progress: Progress<'_>) -> Result<Band<T>> {
    /// A smaller matrix is narrowed as fast as block Lanczos runs. Measured.
    const MIN_SIZE_FOR_BLOCKS: usize = 600;
    let progress = &never_falling(progress);
    let order = narrowest_band(matrix.pattern());
    if !is_narrow(&order)
        && matrix.size() >= MIN_SIZE_FOR_BLOCKS
        && lanczos::is_worth_trying(matrix)
        && let Some(band) = lanczos::band(matrix, progress)?
    {
        return Ok(band);
    }
    let mut band = to_band(matrix, &order);
    band.narrow(progress)?;
    Ok(band)
}

/// Whether narrowing the band, in 6n²w operations for a width w, is faster than Lanczos' recurrence.
fn is_narrow(order: &BandOrder) -> bool {
    /// The recurrence takes as long as about n³/2 operations. Measured.
    const ROWS_PER_WIDTH: usize = 12;
    ROWS_PER_WIDTH * order.bandwidth < order.permutation.nodes.len()
}

/// The matrix in dense storage, less zzᴴ for a `null` vector z.
fn to_hermitian<T: Scalar>(matrix: &SparseMatrix<T>, null: Option<&[f64]>) -> Hermitian<T> {
    Hermitian::from_columns(matrix.size(), &|j, column: &mut [T]| {
        if let Some(z) = null {
            for i in j..column.len() {
                column[i] = T::from(NULL_EIGENVALUE * z[i] * z[j]);
            }
        }
        // Column j is the conjugate of row j.
        for (i, entry) in matrix.row(j) {
            column[i] += entry.conjugate();
        }
    })
}

/// Narrowing a band of width w takes 6n²w operations and a dense matrix 4n³/3, so a band pays up to about n/4.
fn band_pays(order: &BandOrder) -> bool {
    4 * order.bandwidth < order.permutation.nodes.len()
}

/// The matrix in band storage, with its rows and columns in this `order`. A band that does not pay is stored whole.
fn to_band<T: Scalar>(matrix: &SparseMatrix<T>, order: &BandOrder) -> Band<T> {
    let n = matrix.size();
    let permutation = &order.permutation;
    let width = if band_pays(order) { order.bandwidth } else { n };
    Band::new(n, width, &|j, column: &mut [T]| {
        for (i, entry) in matrix.row(permutation.node(j)) {
            if let Some(below_diagonal) = permutation.position(i).checked_sub(j) {
                column[below_diagonal] = entry.conjugate();
            }
        }
    })
}

fn decompose_dense<T: Scalar>(matrix: Hermitian<T>, progress: Progress<'_>) -> Result<Eigenpairs<T>> {
    let n = matrix.size;
    if n <= MAX_FAER_SIZE {
        return decompose_by_faer(matrix.entries.get(..n, ..n));
    }
    diagonalize(Reduction::new(matrix, &stage(progress, 0.0..REDUCED))?, progress)
}

/// Steps 2 and 3: the eigenpairs of T, and their back-transformation.
fn diagonalize<T: Scalar>(reduction: Reduction<T>, progress: Progress<'_>) -> Result<Eigenpairs<T>> {
    let (values, z) = divide::eigenpairs(&reduction.tridiagonal)?;
    progress(DIAGONALIZED)?;
    let Eigenpairs { values, vectors: z } = sort::ascending(&values, z);
    Ok(Eigenpairs { values, vectors: reduction.basis.times(z, &stage(progress, DIAGONALIZED..1.0))? })
}

/// Steps 2 and 3 for a `basis` W that is written out.
fn diagonalize_in_place<T: Scalar>(tridiagonal: &Tridiagonal, mut basis: Mat<T>) -> Result<Eigenpairs<T>> {
    let values = divide::rotate_basis(tridiagonal, basis.as_mut())?;
    Ok(sort::ascending(&values, basis))
}

/// faer's solver on one thread. It reads only the lower triangle.
fn decompose_by_faer<T: Scalar>(matrix: MatRef<'_, T>) -> Result<Eigenpairs<T>> {
    let n = matrix.nrows();
    let mut values = Col::<T>::zeros(n);
    let mut vectors = Mat::zeros(n, n);
    let mut scratch = MemBuffer::new(evd::self_adjoint_evd_scratch::<T>(
        n,
        evd::ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    ));
    evd::self_adjoint_evd(
        matrix,
        values.as_mut().as_diagonal_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .map_err(|_| not_converged())?;
    Ok(Eigenpairs { values: values.iter().map(|value| value.re()).collect(), vectors })
}

fn not_converged() -> Error {
    Error::Numerical("the dense eigensolver did not converge".into())
}
