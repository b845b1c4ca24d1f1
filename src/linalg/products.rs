//! Dense products and scalings, on the current thread pool.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder;
use faer::linalg::matmul::matmul;
use faer::linalg::qr::no_pivoting::factor as qr;
use faer::traits::Conjugate;
use faer::{Accum, Conj, Mat, MatMut, MatRef, Par};

use super::pages::zeros;
use super::scalar::Scalar;

/// Fewer multiplications take some tens of microseconds, which is about what waking another thread does.
const WORTH_SHARING: usize = 1 << 19;

/// All threads of the current pool, unless the work is too small to share.
pub(crate) fn threads_for(multiplications: usize) -> Par {
    if multiplications < WORTH_SHARING || rayon::current_num_threads() == 1 {
        Par::Seq
    } else {
        Par::rayon(0)
    }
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
        for (entry, &factor) in x.col_as_slice_mut(j).iter_mut().zip(&factors) {
            *entry = entry.times(factor);
        }
    }
    x
}

/// X ← XQ, for the square A = QR whose R has a real, positive diagonal. Householder reflections keep Q orthonormal
/// however badly A is conditioned, and Q is never formed.
pub(crate) fn rotate_by_factor<T: Scalar>(mut x: MatMut<'_, T>, mut a: Mat<T>) {
    let m = a.ncols();
    let threads = threads_for(x.nrows() * m * m);
    let block_size = qr::recommended_block_size::<T>(m, m);
    let to_factor = qr::qr_in_place_scratch::<T>(m, m, block_size, threads, Default::default());
    let to_apply = householder::apply_block_householder_sequence_on_the_right_in_place_scratch::<T>(
        m,
        block_size,
        x.nrows(),
    );
    let mut scratch = MemBuffer::new(to_factor.or(to_apply));
    let stack = MemStack::new(&mut scratch);

    let mut block_factors = Mat::zeros(block_size, m);
    qr::qr_in_place(a.as_mut(), block_factors.as_mut(), threads, stack, Default::default());
    householder::apply_block_householder_sequence_on_the_right_in_place_with_conj(
        a.as_ref(),
        block_factors.as_ref(),
        Conj::No,
        x.as_mut(),
        threads,
        stack,
    );
    // The diagonal of R is now on that of `a`. Its phases move into Q.
    for (j, mut column) in x.col_iter_mut().enumerate() {
        column *= faer::Scale(a[(j, j)].phase());
    }
}

/// The power of two at or just below a positive `value`. Dividing by it rounds nothing.
pub(crate) fn power_of_two(value: f64) -> f64 {
    const EXPONENT_BITS: u64 = 0x7ff << 52;
    f64::from_bits(value.to_bits() & EXPONENT_BITS).max(f64::MIN_POSITIVE)
}
