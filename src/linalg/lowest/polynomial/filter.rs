//! Chebyshev filters: polynomials that stay within ±1 on the eigenvalues above a *cut*, and grow fast below it.
//!
//! A filter is Tₖ(x), where x is B or (B + σI)⁻¹, mapped so that the spectrum above the cut lies in −1…1. Below the cut
//! x > 1, and each degree multiplies an eigenvector by about exp(acosh x).

use faer::reborrow::Reborrow;
use faer::{Mat, MatMut, MatRef, unzip, zip};

use super::subspace::Active;
use crate::error::Result;
use crate::linalg::block::Block;
use crate::linalg::factor::Factor;
use crate::linalg::operator::LinearOperator;
use crate::linalg::operator::series::advance;
use crate::linalg::orthogonalize::deflate;
use crate::linalg::recurrence::{Affine, PANEL, Progress, Step};
use crate::linalg::scalar::Scalar;

/// The matrix that a filter is a polynomial of.
#[derive(Clone, Copy)]
pub(super) enum Transformation {
    /// B itself, whose eigenvalues are at most `bound`.
    Direct { bound: f64 },
    /// (B + `shift`·I)⁻¹.
    ShiftInvert { shift: f64 },
}

impl Transformation {
    /// The logarithm of what each degree multiplies an eigenvector by, if its eigenvalue is `value`.
    pub fn growth_rate(self, value: f64, cut: f64) -> f64 {
        let x = match self {
            Self::Direct { bound } => 1.0 + 2.0 * (cut - value) / (bound - cut),
            Self::ShiftInvert { shift } => 1.0 + 2.0 * (cut - value) / (value.max(0.0) + shift),
        };
        x.max(1.0).acosh()
    }

    /// The cut at which `value` has this growth `rate`.
    pub fn cut_for_rate(self, value: f64, rate: f64) -> f64 {
        // This is (x − 1)/2 for x = cosh(rate).
        let excess = (rate / 2.0).sinh().powi(2);
        match self {
            Self::Direct { bound } => value + (bound - value) * excess / (1.0 + excess),
            Self::ShiftInvert { shift } => value + (value.max(0.0) + shift) * excess,
        }
    }
}

/// (B + σI)⁻¹, as a Cholesky factor and the σ.
pub(super) struct ShiftedInverse<T> {
    pub factor: Factor<T>,
    pub shift: f64,
}

/// One polynomial, to be applied to a block.
pub(super) struct ChebyshevFilter<'a, T> {
    /// No eigenvalue is above this.
    pub bound: f64,
    /// The polynomial is in this, or else in B.
    pub inverse: Option<&'a ShiftedInverse<T>>,
    pub cut: f64,
    pub degree: usize,
    /// The locked vectors have the lowest eigenvalues, so they grow back fastest out of rounding errors. They are
    /// taken out again after this many degrees.
    pub deflate_every: usize,
}

impl<T: Scalar> ChebyshevFilter<'_, T> {
    /// For a polynomial in B, the map that takes the bound to −1 and the cut to 1.
    pub fn map(&self) -> Affine {
        let damped = self.bound - self.cut;
        Affine { scale: -2.0 / damped, shift: (self.bound + self.cut) / damped }
    }

    /// Multiplies the active vectors by the polynomial, a panel of columns at a time.
    pub fn apply(&self, active: Active<'_, T>, progress: Progress<'_>) -> Result<()> {
        let Active { operator, mut vectors, locked, .. } = active;
        for start in (0..vectors.ncols()).step_by(PANEL) {
            let width = PANEL.min(vectors.ncols() - start);
            let panel = vectors.as_mut().subcols_mut(start, width);
            match self.inverse {
                Some(inverse) => self.apply_by_solves(inverse, panel, &locked, progress)?,
                None => self.apply_by_products(operator, panel, &locked, progress)?,
            }
        }
        Ok(())
    }

    fn apply_by_products(
        &self,
        operator: &dyn LinearOperator<T>,
        x: MatMut<'_, T>,
        locked: &[MatRef<'_, T>],
        progress: Progress<'_>,
    ) -> Result<()> {
        let given = x.rb();
        let (rows, width) = given.shape();
        let mut blocks = [Block::from_fn(rows, width, |i, j| given[(i, j)]), Block::zeros(rows, width)];
        for start in (0..self.degree).step_by(self.deflate_every) {
            if start > 0 {
                for block in &mut blocks {
                    deflate(block.as_mat_mut(), locked);
                }
            }
            let end = self.degree.min(start.saturating_add(self.deflate_every));
            advance(operator, self.map(), start..end, &mut blocks, progress)?;
        }
        blocks[0].store(x);
        Ok(())
    }

    /// The same recurrence with a solve in place of each product. A solve magnifies the locked vectors hugely, so they
    /// are taken out after every one.
    fn apply_by_solves(
        &self,
        inverse: &ShiftedInverse<T>,
        mut current: MatMut<'_, T>,
        locked: &[MatRef<'_, T>],
        progress: Progress<'_>,
    ) -> Result<()> {
        // Above the cut, the inverse's eigenvalues lie in 0…1/(cut + σ).
        let map = Affine { scale: 2.0 * (self.cut + inverse.shift), shift: -1.0 };
        let mut previous = Mat::zeros(current.nrows(), current.ncols());
        // It starts each step as a copy of `current`.
        let mut solved = current.rb().to_owned();
        for k in 0..self.degree {
            inverse.factor.solve(solved.as_mut());
            deflate(solved.as_mut(), locked);
            let Step { scale, shift, carry } = map.chebyshev_step(k);
            zip!(&mut previous, current.as_mut(), &mut solved).for_each(
                |unzip!(previous, current, solved)| {
                    let next = solved.times(scale) + current.times(shift) + T::times(*previous, carry);
                    *previous = *current;
                    *current = next;
                    *solved = next;
                },
            );
            progress(k + 1)?;
        }
        Ok(())
    }
}
