//! Householder's reflections H = I − τvvᴴ, alone and in blocks.

use bytemuck::cast_slice;
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use pulp::{Simd, WithSimd};

use crate::linalg::dense::lanes::{self, Lanes, MAX_LANES};
use crate::linalg::{Scalar, arch, dot};

/// Entries whose squares add up to less than this are taken for zeros. That is far below rounding in a matrix of
/// norm 1, and far enough above underflow, at 10⁻³⁰⁸, that larger sums are accurate.
const NEGLIGIBLE_SQUARE: f64 = 1e-200;

/// The two numbers of a reflection H = I − τvvᴴ that maps a vector to β times a unit vector.
pub(crate) struct Reflector<T> {
    pub beta: T,
    pub tau: f64,
}

/// Finds the H for which Hx is β at the index `head` and 0 elsewhere. It replaces x by v, which is 1 at the `head`.
/// If x has that form already, v and τ are 0.
#[inline(always)]
pub(crate) fn make_reflector<T: Scalar>(x: &mut [T], head: usize) -> Reflector<T> {
    if head >= x.len() {
        return Reflector { beta: T::ZERO, tau: 0.0 };
    }
    let head_entry = std::mem::replace(&mut x[head], T::ZERO);
    let tail_square = dot::<f64>(cast_slice(x), cast_slice(x));
    if tail_square < NEGLIGIBLE_SQUARE {
        x.fill(T::ZERO);
        return Reflector { beta: head_entry, tau: 0.0 };
    }
    let modulus = head_entry.modulus();
    let phase = head_entry.phase();
    let norm = (tail_square + modulus * modulus).sqrt();
    // v = (x − βe)/(x₀ − β), where x₀ is the head. Pointing β away from x₀ keeps x₀ − β free of cancellation.
    let scale = phase.conjugate().over(modulus + norm);
    for entry in x.iter_mut() {
        *entry *= scale;
    }
    x[head] = T::ONE;
    Reflector { beta: -phase.times(norm), tau: 1.0 + modulus / norm }
}

/// A product of reflections in the compact WY form, Q = H₀H₁… = I − VTVᴴ, where T is upper triangular. Applying it
/// takes two matrix products.
#[derive(Clone)]
pub(crate) struct BlockReflector<T> {
    /// The reflections' vectors, as columns.
    pub v: Mat<T>,
    /// The product VT.
    pub vt: Mat<T>,
}

impl<T: Scalar> BlockReflector<T> {
    /// The product of the reflections that have these vectors and these τ.
    pub fn new(v: Mat<T>, taus: &[f64]) -> Self {
        let count = taus.len();
        // T⁻¹ has the entries of VᴴV above its diagonal, and 1/τ on it.
        let mut t_inverse = Mat::zeros(count, count);
        matmul(&mut t_inverse, Accum::Replace, v.adjoint(), &v, T::ONE, Par::Seq);
        for (j, &tau) in taus.iter().enumerate() {
            // Where τ is 0, v is 0 too, and any nonzero entry will do.
            t_inverse[(j, j)] = T::from(if tau == 0.0 { 1.0 } else { 1.0 / tau });
        }
        let mut t_transposed = Mat::<T>::identity(count, count);
        solve_lower_triangular_in_place(t_inverse.transpose(), t_transposed.as_mut(), Par::Seq);
        let mut vt = Mat::zeros(v.nrows(), v.ncols());
        matmul(&mut vt, Accum::Replace, &v, t_transposed.transpose(), T::ONE, Par::Seq);
        Self { v, vt }
    }

    /// The Q of the factorisation `panel` = QR. It leaves R in the panel.
    pub fn from_qr(panel: MatMut<'_, T>) -> Self {
        let (v, taus) = arch().dispatch(PanelQr(panel));
        Self::new(v, &taus)
    }

    /// X ← QX.
    pub fn apply(&self, x: MatMut<'_, T>) {
        subtract_product(x, self.vt.as_ref(), self.v.as_ref());
    }

    /// X ← QᴴX.
    pub fn apply_adjoint(&self, x: MatMut<'_, T>) {
        subtract_product(x, self.v.as_ref(), self.vt.as_ref());
    }

    /// X ← XQ.
    pub fn apply_right(&self, mut x: MatMut<'_, T>) {
        let mut w = Mat::<T>::zeros(x.nrows(), self.v.ncols());
        matmul(&mut w, Accum::Replace, x.rb(), &self.vt, T::ONE, Par::Seq);
        matmul(x.rb_mut(), Accum::Add, &w, self.v.adjoint(), -T::ONE, Par::Seq);
    }
}

/// X ← X − A·BᴴX.
fn subtract_product<T: Scalar>(x: MatMut<'_, T>, a: MatRef<'_, T>, b: MatRef<'_, T>) {
    let mut w = Mat::<T>::zeros(b.ncols(), x.ncols());
    matmul(&mut w, Accum::Replace, b.adjoint(), x.rb(), T::ONE, Par::Seq);
    matmul(x, Accum::Add, a, &w, -T::ONE, Par::Seq);
}

/// The kernel of Householder's QR factorisation. It leaves R in the panel, and returns V and each τ.
///
/// It is left-looking: a column meets all reflections before it in one go, while it is in the nearest cache.
struct PanelQr<'a, T>(MatMut<'a, T>);

impl<T: Scalar> WithSimd for PanelQr<'_, T> {
    type Output = (Mat<T>, Vec<f64>);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self(mut panel) = self;
        let lanes = Lanes::<T, S>::new(simd);
        let (rows, columns) = panel.shape();
        let mut taus = Vec::new();
        // V starts as a padded copy of the panel, and each column turns into its reflection's vector.
        let mut v = Mat::zeros(rows.next_multiple_of(MAX_LANES), columns);
        v.get_mut(..rows, ..).copy_from(panel.rb());
        panel.fill(T::ZERO);
        for j in 0..columns {
            let (finished, unfinished) = v.as_mut().split_at_col_mut(j);
            let column = lanes::column_mut(unfinished, 0);
            for (k, &tau) in taus.iter().enumerate() {
                let v_k = lanes::column(finished.rb(), k);
                let factor = -lanes.inner(v_k, column).times(tau);
                lanes.add(column, [(factor, v_k)]);
            }
            // The entries above the diagonal are now those of R.
            for (i, entry) in column[..j.min(rows)].iter_mut().enumerate() {
                panel[(i, j)] = std::mem::replace(entry, T::ZERO);
            }
            if j < rows {
                let Reflector { beta, tau } = make_reflector(column, j);
                panel[(j, j)] = beta;
                taus.push(tau);
            }
        }
        v.truncate(rows, taus.len());
        (v, taus)
    }
}
