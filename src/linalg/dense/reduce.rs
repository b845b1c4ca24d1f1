//! Householder reduction of a Hermitian matrix to a real tridiagonal one.
//!
//! The reflection H = I − τvvᴴ clears a column below its subdiagonal and turns the rest of the
//! matrix into HAH = A − vwᴴ − wvᴴ, with w = τAv − ½τ²(vᴴAv)v. A panel of such updates is held back
//! and applied as one matrix product (Dongarra, Sorensen and Hammarling, 1989).

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Col, ColMut, Mat, Par};

use super::reflect::reflect;
use super::symmetric::Hermitian;
use super::unitary::Unitary;
use crate::linalg::{Scalar, threads_for, vectorized};

/// Reflections whose updates are applied together.
const PANEL: usize = 32;

/// A = W·T·Wᴴ.
pub(super) struct Reduction<T> {
    pub diagonal: Vec<f64>,
    /// Entry k is T[k + 1][k]; the last is 0.
    pub subdiagonal: Vec<f64>,
    pub basis: Unitary<T>,
}

impl<T: Scalar> Reduction<T> {
    pub fn new(mut a: Hermitian<T>, progress: &dyn Fn(f64)) -> Self {
        let (n, padded) = (a.size, a.entries.nrows());
        let (mut diagonal, mut subdiagonal, mut taus, mut phases) = (vec![], vec![], vec![], vec![T::ONE]);
        // Columns 2j and 2j + 1 are the v and the w of the panel's reflection j.
        let mut panel = Mat::<T>::zeros(padded, 2 * PANEL.min(n));
        let mut sums = vec![vec![T::ZERO; padded]; rayon::current_num_threads()];
        for start in (0..n).step_by(PANEL) {
            let end = n.min(start + PANEL);
            for k in start..end {
                let held = 2 * (k - start);
                let updates = panel.get(k..n, ..held);
                let mut column = a.entries.get_mut(k..n, k);
                let partners = Col::from_fn(held, |j| updates[(0, j ^ 1)].conjugate());
                matmul(
                    column.rb_mut().as_mat_mut(),
                    Accum::Add,
                    updates,
                    partners.as_mat(),
                    -T::ONE,
                    Par::Seq,
                );
                diagonal.push(column[0].re());
                let (beta, tau) = vectorized(
                    #[inline(always)]
                    || reflect(&mut a.entries.col_as_slice_mut(k)[k + 1..n], 0),
                );
                subdiagonal.push(beta.modulus());
                phases.push((phases[k] * beta.phase()).phase());
                taus.push(tau);

                panel.get_mut(.., held..held + 2).fill(T::ZERO);
                if tau == 0.0 {
                    continue;
                }
                panel.get_mut(k + 1..n, held).copy_from(a.entries.get(k + 1..n, k));
                a.apply(k + 1, panel.col_as_slice(held), &mut sums);
                let (updates, v) = (panel.get(k + 1..n, ..held), panel.get(k + 1..n, held));
                let mut y = ColMut::from_slice_mut(&mut sums[0][k + 1..n]);
                let mut dots = Col::<T>::zeros(held);
                matmul(dots.as_mat_mut(), Accum::Replace, updates.adjoint(), v.as_mat(), T::ONE, Par::Seq);
                let partners = Col::from_fn(held, |j| dots[j ^ 1]);
                matmul(y.rb_mut().as_mat_mut(), Accum::Add, updates, partners.as_mat(), -T::ONE, Par::Seq);
                let shift = 0.5 * tau * (v.adjoint() * y.rb()).re();
                let v = &a.entries.col_as_slice(k)[k + 1..n];
                let w = &mut panel.col_as_slice_mut(held + 1)[k + 1..n];
                for ((w, &y), &v) in w.iter_mut().zip(&sums[0][k + 1..n]).zip(v) {
                    *w = (y - v.times(shift)).times(tau);
                }
            }
            let updates = panel.get(end..n, ..2 * (end - start));
            let mut partners = Mat::<T>::zeros(updates.nrows(), updates.ncols());
            (0..updates.ncols()).for_each(|j| partners.col_mut(j).copy_from(updates.col(j ^ 1)));
            triangular::matmul(
                a.entries.get_mut(end..n, end..n),
                BlockStructure::TriangularLower,
                Accum::Add,
                updates,
                BlockStructure::Rectangular,
                partners.adjoint(),
                BlockStructure::Rectangular,
                -T::ONE,
                threads_for((n - end).pow(2) * PANEL),
            );
            a.mirror_tiles(end);
            progress(1.0 - ((n - end) as f64 / n as f64).powi(3));
        }
        let basis = Unitary::from_reflections(a.entries.get(1..n, ..), &taus[..n - 1], phases);
        Self { diagonal, subdiagonal, basis }
    }
}
