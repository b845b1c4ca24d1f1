//! The number types. Real and magnetic Laplacians share their code through [`Scalar`], and the recurrence also runs
//! in single precision through [`Element`].

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use num_complex::Complex64;

mod private {
    /// Keeps other crates from implementing [`Element`](super::Element).
    pub trait Sealed {}
}

/// `f32`, `f64` or [`Complex64`]. No other type can implement this.
pub trait Element:
    private::Sealed + bytemuck::Pod + Send + Sync + Add<Output = Self> + Mul<Output = Self> + AddAssign
{
    /// The same kind of number in double precision, in which graphs and bases are kept.
    type Double: Scalar;

    /// The real type of the same precision.
    #[doc(hidden)]
    type Factor: 'static
        + Copy
        + PartialEq
        + Send
        + Sync
        + Mul<Output = Self::Factor>
        + Add<Output = Self::Factor>;

    /// The distance from 1 to the next number of this precision.
    #[doc(hidden)]
    const PRECISION: f64;

    /// A real number in this precision.
    #[doc(hidden)]
    fn factor(value: f64) -> Self::Factor;

    /// The product with a real number.
    #[doc(hidden)]
    fn scaled(self, factor: Self::Factor) -> Self;

    /// The nearest number of this precision.
    #[doc(hidden)]
    fn from_double(value: Self::Double) -> Self;

    /// The same number in double precision.
    #[doc(hidden)]
    fn to_double(self) -> Self::Double;
}

macro_rules! element {
    ($type:ty, $real:ty, $double:ty) => {
        impl private::Sealed for $type {}

        impl Element for $type {
            type Double = $double;
            type Factor = $real;
            const PRECISION: f64 = <$real>::EPSILON as f64;

            #[inline(always)]
            fn factor(value: f64) -> $real {
                value as $real
            }
            #[inline(always)]
            fn scaled(self, factor: $real) -> Self {
                self * factor
            }
            #[inline(always)]
            fn from_double(value: $double) -> Self {
                value as $type
            }
            #[inline(always)]
            fn to_double(self) -> $double {
                self as $double
            }
        }
    };
}

element!(f32, f32, f64);
element!(f64, f64, f64);
element!(Complex64, f64, Complex64);

/// `f64` or [`Complex64`]. No other type can implement this.
pub trait Scalar:
    Element<Factor = f64, Double = Self>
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
        if self == Self::ZERO {
            return Self::ONE;
        }
        // The modulus of a subnormal number has few digits, so the number is first brought near 1.
        let scaled = if self.modulus() < f64::MIN_POSITIVE { self.over(f64::MIN_POSITIVE) } else { self };
        scaled.over(scaled.modulus())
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
