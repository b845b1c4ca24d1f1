//! The two number types of analysis, behind one trait so that real and magnetic Laplacians share
//! their code.

use std::iter::Sum;
use std::ops::{Div, MulAssign, Neg, Sub, SubAssign};

use num_complex::Complex64;

use super::recurrence::Element;

/// `f64` or [`Complex64`]. No other type can implement this.
pub trait Scalar:
    Element<Factor = f64>
    + faer::traits::ComplexField<Real = f64>
    + From<f64>
    + Sum
    + Neg<Output = Self>
    + Sub<Output = Self>
    + Div<Output = Self>
    + SubAssign
    + MulAssign
{
    /// The number 0.
    const ZERO: Self;
    /// The number 1.
    const ONE: Self;

    /// The number re + i·im. A real type drops `im`.
    fn from_parts(re: f64, im: f64) -> Self;
    /// The real part.
    fn re(self) -> f64;
    /// The imaginary part.
    fn im(self) -> f64;
    /// The absolute value.
    fn modulus(self) -> f64;

    /// The complex conjugate.
    #[inline(always)]
    fn conjugate(self) -> Self {
        Self::from_parts(self.re(), -self.im())
    }

    /// The product with a real number.
    #[doc(hidden)]
    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        Self::from_parts(self.re() * factor, self.im() * factor)
    }

    /// The quotient by a real number.
    #[doc(hidden)]
    #[inline(always)]
    fn over(self, divisor: f64) -> Self {
        Self::from_parts(self.re() / divisor, self.im() / divisor)
    }

    /// The number of modulus 1 in this direction; 1 for 0.
    #[doc(hidden)]
    fn phase(self) -> Self {
        if self == Self::ZERO { Self::ONE } else { self.over(self.modulus()) }
    }
}

impl Scalar for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    #[inline(always)]
    fn from_parts(re: f64, _: f64) -> Self {
        re
    }
    #[inline(always)]
    fn re(self) -> f64 {
        self
    }
    #[inline(always)]
    fn im(self) -> f64 {
        0.0
    }
    #[inline(always)]
    fn modulus(self) -> f64 {
        self.abs()
    }
}

impl Scalar for Complex64 {
    const ZERO: Self = Complex64::new(0.0, 0.0);
    const ONE: Self = Complex64::new(1.0, 0.0);

    #[inline(always)]
    fn from_parts(re: f64, im: f64) -> Self {
        Complex64::new(re, im)
    }
    #[inline(always)]
    fn re(self) -> f64 {
        self.re
    }
    #[inline(always)]
    fn im(self) -> f64 {
        self.im
    }
    #[inline(always)]
    fn modulus(self) -> f64 {
        self.norm()
    }
}
