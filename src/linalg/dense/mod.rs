//! All eigenpairs of a Hermitian matrix, A = U·Λ·Uᴴ, in O(n³). A must have a norm near 1.
//!
//! 1. A is reduced to a real tridiagonal T = WᴴAW. With vectors, `householder` reflections do that in one stage, and
//!    for a large sparse matrix Lanczos' recurrence makes the `start`. For eigenvalues alone, the `two_stage` reduction
//!    is faster, unless the recurrence gets nearly all the way (`lanczos_values`).
//! 2. `divide` and conquer gives T = Z·Λ·Zᵀ.
//! 3. The back-transformation gives U = WZ.
//!
//! A Laplacian's null vector z is known, and its next eigenvalue may be so tiny that rounding would mix the two vectors.
//! So a caller may pass z, and the solver then works on A − zzᴴ, in which z has the eigenvalue −1.

mod divide;
#[cfg(feature = "python")]
pub(crate) mod few;
mod householder;
mod lanczos;
mod lanczos_values;
mod lanes;
pub mod probe;
mod progress;
mod project;
mod start;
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
use progress::{Progress, stage, unreported};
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
    // With vectors there are the reflections, Z, and a merge's copy of Z. Without, there is only the matrix.
    let squares = if vectors { 3.0 } else { 1.0 };
    size_of::<T>() as f64 * (squares * n * n + PANELS * n * n.min(PANEL_COLUMNS))
}

/// All eigenpairs. A `null` vector, of length 1, comes first, with the eigenvalue −1.
pub(crate) fn decompose<T: Scalar>(
    matrix: &SparseMatrix<T>,
    null: Option<&[f64]>,
    progress: Progress<'_>,
) -> Result<Eigenpairs<T>> {
    if start::is_worth_trying(matrix)
        && let Some(reduction) = start::reduction(matrix, null, &stage(progress, 0.0..REDUCED))?
    {
        return diagonalize(reduction, progress);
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

/// The eigenvalues alone, in ascending order. That of a `null` vector is either −1 or near 0.
pub(crate) fn eigenvalues<T: Scalar>(
    matrix: &SparseMatrix<T>,
    null: Option<&[f64]>,
    progress: Progress<'_>,
) -> Result<Vec<f64>> {
    /// The progress after the first stage and after the second: rough guesses at their shares of the time.
    const NARROWED: f64 = 0.85;
    const CHASED: f64 = 0.93;
    if matrix.size() <= MAX_FAER_SIZE {
        return Ok(decompose(matrix, null, progress)?.values);
    }
    let reducing = stage(progress, 0.0..NARROWED);
    let order = narrowest_band(matrix.pattern());
    if !band_pays(&order)
        && start::is_worth_trying(matrix)
        && let Some(tridiagonal) = lanczos_values::tridiagonal(matrix, null, &reducing)?
    {
        progress(CHASED)?;
        return divide::eigenvalues(&tridiagonal);
    }
    let mut band = to_band(matrix, &order);
    band.narrow(&reducing)?;
    let tridiagonal = two_stage::tridiagonalize(band);
    progress(CHASED)?;
    divide::eigenvalues(&tridiagonal)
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
    let order = ascending_order(&values);
    let vectors = reduction.basis.times(z, &order, &stage(progress, DIAGONALIZED..1.0))?;
    Ok(Eigenpairs { values: order.iter().map(|&j| values[j]).collect(), vectors })
}

/// The indices of the `values`, from the least value's to the greatest's.
fn ascending_order(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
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
    .map_err(|_| Error::Numerical("the dense eigensolver did not converge".into()))?;
    Ok(Eigenpairs { values: values.iter().map(|value| value.re()).collect(), vectors })
}
