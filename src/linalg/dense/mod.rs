//! The dense Hermitian eigenproblem, A = U·Λ·Uᴴ, in O(n³). A must have a norm near 1.
//!
//! Reflections reduce A to a real tridiagonal T = QᴴAQ, divide and conquer gives T = Z·Λ·Zᵀ, and U = QZ.
//!
//! With vectors the reduction has one stage (`reduce`). Without, it has two (`band`, `chase`): they run at the speed
//! of matrix products and gain from a band, but undoing the second would cost another 2n³ operations. A large
//! sparse matrix leaves them little to do (`start`).

mod band;
mod cauchy;
mod chase;
mod divide;
mod lanczos;
mod lanes;
mod order;
mod project;
mod reduce;
mod reflect;
mod secular;
mod start;
mod symmetric;
#[cfg(test)]
mod tests;
mod unitary;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd;
use faer::{Col, Mat, MatRef, Par};

use super::{Scalar, SparseMatrix, inverse_order, power_of_two};
use crate::error::{Error, Result};
use band::Band;
use reduce::Reduction;
use symmetric::Hermitian;

/// Up to this size faer's QR steps are faster.
const TINY: usize = 64;

/// Eigenvalues in ascending order, and their vectors as columns. There may be no columns.
pub(crate) struct Eigenpairs<T> {
    pub values: Vec<f64>,
    pub vectors: Mat<T>,
}

/// The most bytes that [`decompose`] or [`eigenvalues`] holds at once, its result included. It leaves room to
/// rotate the vectors of a repeated eigenvalue afterwards.
pub(crate) fn peak_bytes<T: Scalar>(n: usize, vectors: bool) -> f64 {
    let (n, scalar) = (n as f64, size_of::<T>() as f64);
    let squares = if vectors { 3.0 * scalar } else { scalar };
    squares * n * n + 4.0 * scalar * n * n.min(256.0)
}

/// All eigenpairs. A `null` vector, of length 1, comes first with the eigenvalue −1, which keeps it from mixing with
/// a tiny second one.
pub(crate) fn decompose<T: Scalar>(
    matrix: &SparseMatrix<T>,
    null: Option<&[f64]>,
    progress: &dyn Fn(f64),
) -> Result<Eigenpairs<T>> {
    let fill = |j: usize, column: &mut [T]| {
        if let Some(z) = null {
            column.iter_mut().zip(z).skip(j).for_each(|(entry, zi)| *entry = T::from(-zi * z[j]));
        }
        matrix.row(j).for_each(|(i, entry)| column[i] += entry.conjugate());
    };
    let reducing = |done: f64| progress(0.5 * done);
    match start::pays(matrix).then(|| start::reduction(matrix, null, &reducing)).flatten() {
        Some(reduction) => diagonalize(reduction, progress),
        None => of_columns(matrix.size(), fill, progress),
    }
}

/// `fill` gets each column's index and n zeros. Only the part on and below the diagonal is read.
fn of_columns<T: Scalar>(
    n: usize,
    fill: impl Fn(usize, &mut [T]) + Sync,
    progress: &dyn Fn(f64),
) -> Result<Eigenpairs<T>> {
    let matrix = Hermitian::new(n, fill);
    if n <= TINY {
        return by_faer(matrix.entries.get(..n, ..n));
    }
    diagonalize(Reduction::new(matrix, &|done| progress(0.5 * done)), progress)
}

fn by_faer<T: Scalar>(matrix: MatRef<'_, T>) -> Result<Eigenpairs<T>> {
    let n = matrix.nrows();
    let (mut values, mut vectors) = (Col::<T>::zeros(n), Mat::zeros(n, n));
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

fn diagonalize<T: Scalar>(reduction: Reduction<T>, progress: &dyn Fn(f64)) -> Result<Eigenpairs<T>> {
    let (values, z) = divide::solve(&reduction.diagonal, &reduction.subdiagonal, true)?;
    progress(0.7);
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let vectors = reduction.basis.times(z, &order, &|done| progress(0.7 + 0.3 * done));
    Ok(Eigenpairs { values: order.iter().map(|&j| values[j]).collect(), vectors })
}

/// The eigenvalues alone, in ascending order. That of a `null` vector may be −1.
pub(crate) fn eigenvalues<T: Scalar>(
    matrix: &SparseMatrix<T>,
    null: Option<&[f64]>,
    progress: &dyn Fn(f64),
) -> Result<Vec<f64>> {
    if matrix.size() <= TINY {
        return Ok(decompose(matrix, null, progress)?.values);
    }
    let (n, (rows, width)) = (matrix.size(), order::narrowest(matrix));
    let (places, reducing) = (inverse_order(&rows), |done: f64| progress(0.85 * done));
    let two_stages = || {
        let mut band = Band::new(n, if 4 * width < n { width } else { n }, |j, column| {
            let below = matrix.row(rows[j]).filter_map(|(i, entry)| Some((places[i].checked_sub(j)?, entry)));
            below.for_each(|(depth, entry)| column[depth] = entry.conjugate());
        });
        band.narrow(&reducing);
        chase::tridiagonalize(band).into()
    };
    let started = if 4 * width >= n && start::pays(matrix) {
        start::tridiagonal(matrix, null, &reducing)?
    } else {
        None
    };
    let [diagonal, subdiagonal] = started.unwrap_or_else(two_stages);
    progress(0.93);
    let (mut values, _) = divide::solve(&diagonal, &subdiagonal, false)?;
    values.sort_by(f64::total_cmp);
    Ok(values)
}

/// Decomposes a small matrix of any scale, given by its lower triangle.
pub(crate) fn small<T: Scalar>(matrix: MatRef<'_, T>) -> Result<Eigenpairs<T>> {
    if !matrix.is_all_finite() {
        return Err(Error::Numerical(
            "the iteration overflowed; try the normalized Laplacian, or a larger -k".into(),
        ));
    }
    let scale = power_of_two(matrix.norm_max());
    let fill =
        |j: usize, column: &mut [T]| (j..column.len()).for_each(|i| column[i] = matrix[(i, j)].over(scale));
    let mut pairs = of_columns(matrix.nrows(), fill, &|_| ())?;
    pairs.values.iter_mut().for_each(|value| *value *= scale);
    Ok(pairs)
}
