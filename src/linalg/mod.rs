//! Matrices, kernels and eigensolvers. Nothing here knows about graphs.
//!
//! ```
//! use spectral_gcn::{Graph, Operator, faer::mat};
//!
//! let swap = Graph::from_edges(2, [(0, 1)])?.matrix(Operator::Adjacency)?;
//! assert_eq!(swap.apply_power(3, mat![[1.0], [2.0]].as_ref())?, mat![[2.0], [1.0]]);
//! # Ok::<(), spectral_gcn::Error>(())
//! ```

pub(crate) mod cholesky;
pub(crate) mod conjugate;
mod csr;
pub(crate) mod dense;
pub(crate) mod lowest;
mod orthogonalize;
mod pages;
mod real;
pub(crate) mod recurrence;
mod scalar;
mod sparse;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder;
use faer::linalg::matmul::matmul;
use faer::linalg::qr::no_pivoting::factor as qr;
use faer::traits::Conjugate;
use faer::{Accum, ColRef, Conj, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::error::{Error, Result};
pub(crate) use csr::Csr;
pub(crate) use orthogonalize::inner;
pub(crate) use pages::{reserved, tabulate, zeroed, zeros};
pub(crate) use real::{Real, dot, in_tiles, multiply, sum_tiles, vectorized};
pub use scalar::Scalar;
pub use sparse::SparseMatrix;

#[cfg(test)]
thread_local! {
    /// Lets a test run our kernels on narrower instructions than the processor has.
    static FORCED: std::cell::Cell<Option<pulp::Arch>> = const { std::cell::Cell::new(None) };
}

/// The widest vector instructions that the processor has.
#[inline(always)]
fn arch() -> pulp::Arch {
    #[cfg(test)]
    if let Some(arch) = FORCED.get() {
        return arch;
    }
    pulp::Arch::new()
}

/// All threads of the current pool, unless the work is too small to share.
pub(crate) fn threads_for(multiplications: usize) -> Par {
    if multiplications < 1 << 19 || rayon::current_num_threads() == 1 { Par::Seq } else { Par::rayon(0) }
}

/// The dense product A·B, on the current thread pool and not on faer's global setting.
pub(crate) fn product<T: Scalar>(
    a: MatRef<'_, impl Conjugate<Canonical = T>>,
    b: MatRef<'_, impl Conjugate<Canonical = T>>,
) -> Mat<T> {
    let mut result = zeros(a.nrows(), b.ncols());
    let threads = threads_for(a.nrows() * a.ncols() * b.ncols());
    matmul(&mut result, Accum::Replace, a, b, T::ONE, threads);
    result
}

/// diag(factor)·X.
pub(crate) fn scale_rows<T: Scalar>(mut x: Mat<T>, factor: impl Fn(usize) -> f64) -> Mat<T> {
    let factors: Vec<f64> = (0..x.nrows()).map(factor).collect();
    for j in 0..x.ncols() {
        x.col_as_slice_mut(j)
            .iter_mut()
            .zip(&factors)
            .for_each(|(entry, &factor)| *entry = entry.times(factor));
    }
    x
}

/// X ← XQ, for the square A = QR whose R has a real, positive diagonal. Reflections keep Q orthonormal however
/// badly A is conditioned, and Q is never formed.
pub(crate) fn rotate_by_factor<T: Scalar>(mut x: MatMut<'_, T>, mut a: Mat<T>) {
    let (m, threads) = (a.ncols(), threads_for(x.nrows() * a.ncols().pow(2)));
    let mut blocks = Mat::zeros(qr::recommended_block_size::<T>(m, m), m);
    let mut scratch =
        MemBuffer::new(qr::qr_in_place_scratch::<T>(m, m, blocks.nrows(), threads, Default::default()).or(
            householder::apply_block_householder_sequence_on_the_right_in_place_scratch::<T>(
                m,
                blocks.nrows(),
                x.nrows(),
            ),
        ));
    let stack = MemStack::new(&mut scratch);
    qr::qr_in_place(a.as_mut(), blocks.as_mut(), threads, stack, Default::default());
    householder::apply_block_householder_sequence_on_the_right_in_place_with_conj(
        a.as_ref(),
        blocks.as_ref(),
        Conj::No,
        x.as_mut(),
        threads,
        stack,
    );
    for (j, mut column) in x.col_iter_mut().enumerate() {
        column *= faer::Scale(a[(j, j)].phase());
    }
}

/// Where each index stands in the `order`.
fn inverse_order(order: &[usize]) -> Vec<usize> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &i)| places[i] = place);
    places
}

/// The power of two at or just below a positive `value`. Dividing by it rounds nothing.
pub(crate) fn power_of_two(value: f64) -> f64 {
    const EXPONENT: u64 = 0x7ff << 52;
    f64::from_bits(value.to_bits() & EXPONENT).max(f64::MIN_POSITIVE)
}

/// Refuses signals that have the wrong number of rows or hold NaN or infinity.
pub(crate) fn check_signals<T: Scalar>(signals: MatRef<'_, T>, rows: usize, of: &str) -> Result<()> {
    let (height, width) = signals.shape();
    if height != rows {
        return Err(Error::Invalid(format!(
            "the signals are {height}×{width}, but need a row for each of the {rows} {of}"
        )));
    }
    if !all_finite(signals) {
        return Err(Error::Invalid("the signals hold NaN or infinity".into()));
    }
    Ok(())
}

fn all_finite<T: Scalar>(x: MatRef<'_, T>) -> bool {
    // Without an early exit the loop takes vector instructions.
    let finite = |column: ColRef<'_, T>| match column.try_as_col_major() {
        Some(own) => vectorized(
            #[inline(always)]
            || bytemuck::cast_slice::<T, f64>(own.as_slice()).iter().fold(true, |all, x| all & x.is_finite()),
        ),
        None => column.is_all_finite(),
    };
    let rows = (1usize << 18).div_ceil(x.ncols().max(1)).max(1024);
    x.par_row_chunks(rows).all(|part| part.col_iter().all(finite))
}

/// Passes a result on, unless it has overflowed.
pub(crate) fn finite<T: Scalar>(result: Mat<T>) -> Result<Mat<T>> {
    if all_finite(result.as_ref()) {
        return Ok(result);
    }
    Err(Error::Numerical("the result overflows; divide the signals or the gains by a common factor".into()))
}
