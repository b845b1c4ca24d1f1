//! Householder reduction of a Hermitian matrix to a real tridiagonal one.
//!
//! The reflection H = I − τvvᴴ clears a column below its subdiagonal and turns the rest of the
//! matrix into HAH = A − vwᴴ − wvᴴ, with w = τAv − ½τ²(vᴴAv)v. A panel of such updates is held back
//! and applied as one matrix product (Dongarra, Sorensen and Hammarling, 1989).

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Col, ColMut, Mat, Par};

use super::hermitian::Hermitian;
use super::reflect::{Reflector, make_reflector};
use super::unitary::Unitary;
use crate::error::Result;
use crate::linalg::dense::Tridiagonal;
use crate::linalg::dense::progress::Progress;
use crate::linalg::{Scalar, threads_for, vectorized};

/// Reflections whose updates are applied together. It is the customary block size of this algorithm.
const PANEL: usize = 32;

/// A = W·T·Wᴴ, with a real tridiagonal T and the unitary `basis` W.
pub(crate) struct Reduction<T> {
    pub tridiagonal: Tridiagonal,
    pub basis: Unitary<T>,
}

impl<T: Scalar> Reduction<T> {
    /// Reduces `a`, in 4n³/3 operations. Each reflection's v is kept in the column that it has cleared.
    pub fn new(mut a: Hermitian<T>, progress: Progress<'_>) -> Result<Self> {
        let n = a.size;
        let mut tridiagonal = Tridiagonal::default();
        let mut taus = Vec::new();
        // Reflections leave a complex subdiagonal. Scaling the basis vectors by these phases makes it real.
        let mut phases = vec![T::ONE];
        let mut delayed = DelayedUpdates::new(&a);
        for start in (0..n).step_by(PANEL) {
            let end = n.min(start + PANEL);
            for k in start..end {
                delayed.apply_to_column(&mut a, k);
                let Reflector { beta, tau } = vectorized(
                    #[inline(always)]
                    || make_reflector(&mut a.entries.col_as_slice_mut(k)[k + 1..n], 0),
                );
                tridiagonal.push(a.entries[(k, k)].re(), beta.modulus());
                // Taking the phase again keeps rounding from changing the modulus.
                phases.push((phases[k] * beta.phase()).phase());
                taus.push(tau);
                delayed.push(&a, k, tau);
            }
            delayed.flush(&mut a, end);
            progress(1.0 - ((n - end) as f64 / n as f64).powi(3))?;
        }
        let basis = Unitary::from_reflections(a.entries.get(1..n, ..), &taus[..n - 1], phases);
        Ok(Self { tridiagonal, basis })
    }
}

/// The updates −Σ (vwᴴ + wvᴴ) that have not yet been made to the stored matrix.
struct DelayedUpdates<T> {
    /// Columns 2j and 2j + 1 are the v and the w of update j. If P is this matrix and P̃ has each such pair swapped,
    /// the updates add up to −PP̃ᴴ.
    pairs: Mat<T>,
    /// The columns of `pairs` that are in use.
    used: usize,
    /// The result and the scratch of [`Hermitian::apply`].
    sums: Vec<Vec<T>>,
}

/// The column that is paired with this one: the w of a v, and the v of a w.
fn partner(column: usize) -> usize {
    column ^ 1
}

impl<T: Scalar> DelayedUpdates<T> {
    fn new(a: &Hermitian<T>) -> Self {
        let padded = a.entries.nrows();
        Self {
            pairs: Mat::zeros(padded, 2 * PANEL.min(a.size)),
            used: 0,
            sums: vec![vec![T::ZERO; padded]; rayon::current_num_threads()],
        }
    }

    /// Brings column k up to date, from its diagonal entry down.
    fn apply_to_column(&self, a: &mut Hermitian<T>, k: usize) {
        let pairs = self.pairs.get(k..a.size, ..self.used);
        let factors = Col::from_fn(self.used, |j| pairs[(0, partner(j))].conjugate());
        let column = a.entries.get_mut(k..a.size, k);
        matmul(column.as_mat_mut(), Accum::Add, pairs, factors.as_mat(), -T::ONE, Par::Seq);
    }

    /// Adds the update of the reflection whose v is in column k of `a`.
    fn push(&mut self, a: &Hermitian<T>, k: usize, tau: f64) {
        let n = a.size;
        let earlier = self.used;
        self.used += 2;
        self.pairs.get_mut(.., earlier..self.used).fill(T::ZERO);
        if tau == 0.0 {
            return;
        }
        self.pairs.get_mut(k + 1..n, earlier).copy_from(a.entries.get(k + 1..n, k));

        // y = Av is the product with the stored matrix, less PP̃ᴴv for the earlier updates.
        a.apply(k + 1, self.pairs.col_as_slice(earlier), &mut self.sums);
        let mut y = ColMut::from_slice_mut(&mut self.sums[0][k + 1..n]);
        let pairs = self.pairs.get(k + 1..n, ..earlier);
        let v = self.pairs.get(k + 1..n, earlier);
        let mut dots = Col::<T>::zeros(earlier);
        matmul(dots.as_mat_mut(), Accum::Replace, pairs.adjoint(), v.as_mat(), T::ONE, Par::Seq);
        let factors = Col::from_fn(earlier, |j| dots[partner(j)]);
        matmul(y.rb_mut().as_mat_mut(), Accum::Add, pairs, factors.as_mat(), -T::ONE, Par::Seq);

        // w = τ(y − ½τ(vᴴy)v).
        let shift = 0.5 * tau * (v.adjoint() * y.rb()).re();
        let v = &a.entries.col_as_slice(k)[k + 1..n];
        let w = &mut self.pairs.col_as_slice_mut(earlier + 1)[k + 1..n];
        for ((w, &y), &v) in w.iter_mut().zip(&self.sums[0][k + 1..n]).zip(v) {
            *w = (y - v.times(shift)).times(tau);
        }
    }

    /// Makes all updates to the rows and columns from `first` on, and forgets them.
    fn flush(&mut self, a: &mut Hermitian<T>, first: usize) {
        let n = a.size;
        let pairs = self.pairs.get(first..n, ..self.used);
        let mut swapped = Mat::<T>::zeros(pairs.nrows(), pairs.ncols());
        for j in 0..pairs.ncols() {
            swapped.col_mut(j).copy_from(pairs.col(partner(j)));
        }
        triangular::matmul(
            a.entries.get_mut(first..n, first..n),
            BlockStructure::TriangularLower,
            Accum::Add,
            pairs,
            BlockStructure::Rectangular,
            swapped.adjoint(),
            BlockStructure::Rectangular,
            -T::ONE,
            threads_for((n - first).pow(2) * PANEL),
        );
        a.mirror_tiles(first);
        self.used = 0;
    }
}
