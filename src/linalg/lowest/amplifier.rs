//! Chebyshev polynomials that stay within ±1 on the eigenvalues above a cut, and grow fast below it.
//!
//! They are polynomials in x = B, or in x = (B + σI)⁻¹, scaled so that the part above the cut lies in
//! −1…1. At x > 1, each degree multiplies an eigenvector by about exp(acosh x).

use faer::reborrow::Reborrow;
use faer::{Mat, MatMut, MatRef, unzip, zip};

use super::subspace::Active;
use crate::linalg::Scalar;
use crate::linalg::cholesky::Factor;
use crate::linalg::orthogonalize::deflate;
use crate::linalg::recurrence::{Block, PANEL, Stencil, Step};

#[derive(Clone, Copy)]
pub(super) enum Variable {
    /// B itself, whose eigenvalues are at most `bound`.
    Direct { bound: f64 },
    /// (B + `shift`)⁻¹.
    Inverse { shift: f64 },
}

impl Variable {
    /// The logarithm of what one degree multiplies the eigenvalue `value` by.
    pub fn rate(self, value: f64, cut: f64) -> f64 {
        let x = match self {
            Self::Direct { bound } => 1.0 + 2.0 * (cut - value) / (bound - cut),
            Self::Inverse { shift } => 1.0 + 2.0 * (cut - value) / (value.max(0.0) + shift),
        };
        x.max(1.0).acosh()
    }

    /// The cut at which `value` has this `rate`.
    pub fn cut(self, value: f64, rate: f64) -> f64 {
        let excess = (rate / 2.0).sinh().powi(2);
        match self {
            Self::Direct { bound } => value + (bound - value) * excess / (1.0 + excess),
            Self::Inverse { shift } => value + (value.max(0.0) + shift) * excess,
        }
    }
}

/// One polynomial, applied to a block.
pub(super) struct Amplifier<'a, T> {
    /// No eigenvalue is above this.
    pub bound: f64,
    /// The polynomial is in this, or else in B.
    pub inverse: Option<&'a Inverse<T>>,
    pub cut: f64,
    pub degree: usize,
    /// Vectors that are found already grow fastest, out of rounding errors. They are taken out again
    /// after this many degrees.
    pub deflate_every: usize,
}

impl<T: Scalar> Amplifier<'_, T> {
    pub fn apply(&self, Active { stencil, vectors, found, .. }: Active<'_, T>) {
        let (mut rest, found) = (vectors, &found);
        while rest.ncols() > 0 {
            let width = rest.ncols().min(PANEL);
            let (panel, later) = rest.split_at_col_mut(width);
            match self.inverse {
                Some(inverse) => self.inverse(inverse, panel, found),
                None => self.direct(stencil, panel, found),
            }
            rest = later;
        }
    }

    /// The scale and the shift that take the bound to −1 and the cut to 1.
    pub fn interval(&self) -> (f64, f64) {
        (-2.0 / (self.bound - self.cut), (self.bound + self.cut) / (self.bound - self.cut))
    }

    fn direct(&self, stencil: &Stencil<'_, T>, x: MatMut<'_, T>, found: &[MatRef<'_, T>]) {
        let given = x.rb();
        let mut blocks =
            [Block::from_fn(x.nrows(), x.ncols(), |i, j| given[(i, j)]), Block::zeros(x.nrows(), x.ncols())];
        let (scale, shift) = self.interval();
        for start in (0..self.degree).step_by(self.deflate_every) {
            if start > 0 {
                blocks.iter_mut().for_each(|block| deflate(block.as_mat_mut(), found));
            }
            stencil.advance(
                start..self.degree.min(start.saturating_add(self.deflate_every)),
                scale,
                shift,
                &mut blocks,
            );
        }
        blocks[0].store(x, 1, |_, entry| entry);
    }

    fn inverse(&self, inverse: &Inverse<T>, mut x: MatMut<'_, T>, found: &[MatRef<'_, T>]) {
        let (mut previous, mut solved) = (Mat::zeros(x.nrows(), x.ncols()), x.rb().to_owned());
        for k in 0..self.degree {
            inverse.factor.solve(solved.as_mut());
            deflate(solved.as_mut(), found);
            let Step { scale, shift, carry } = Step::chebyshev(k, 2.0 * (self.cut + inverse.shift), -1.0);
            zip!(&mut previous, x.as_mut(), &mut solved).for_each(|unzip!(previous, current, solved)| {
                *solved = solved.times(scale) + current.times(shift) + T::times(*previous, carry);
                *previous = std::mem::replace(current, *solved);
            });
        }
    }
}

/// (B + σI)⁻¹.
pub(super) struct Inverse<T> {
    pub factor: Factor<T>,
    pub shift: f64,
}
