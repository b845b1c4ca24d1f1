//! The two dense products of a tile of rows, in vector registers. Left to itself, the compiler vectorises them across rows,
//! which is ten times slower.
//!
//! Both take the N columns a register's width at a time, and keep enough sums going to hide the latency of each.
//! N is 4 or 8.

use pulp::{Simd, WithSimd};

use crate::linalg::simd::arch_within;

/// The rows of a product that are summed at once.
const HELD_ROWS: usize = 8;

/// An N × N part of a small matrix.
pub(super) type Square<const N: usize> = [[f64; N]; N];

/// `sum` ← `sum` + AᵀB.
pub(super) fn add_inner<const N: usize>(sum: &mut Square<N>, a: &[[f64; N]], b: &[[f64; N]]) {
    struct Inner<'a, const N: usize>(&'a mut Square<N>, &'a [[f64; N]], &'a [[f64; N]]);

    impl<const N: usize> WithSimd for Inner<'_, N> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Self(sum, a, b) = self;
            for part in 0..N / S::F64_LANES {
                let mut held = [simd.splat_f64s(0.0); N];
                for (a, b) in a.iter().zip(b) {
                    let b = S::as_simd_f64s(b).0[part];
                    for i in 0..N {
                        held[i] = simd.mul_add_e_f64s(simd.splat_f64s(a[i]), b, held[i]);
                    }
                }
                for i in 0..N {
                    let total = &mut S::as_mut_simd_f64s(&mut sum[i]).0[part];
                    *total = simd.add_f64s(*total, held[i]);
                }
            }
        }
    }

    arch_within(N).dispatch(Inner(sum, a, b));
}

/// Y ← Y + XC.
pub(super) fn add_product<const N: usize>(y: &mut [[f64; N]], x: &[[f64; N]], c: &Square<N>) {
    struct Product<'a, const N: usize>(&'a mut [[f64; N]], &'a [[f64; N]], &'a Square<N>);

    impl<const N: usize> WithSimd for Product<'_, N> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Self(y, x, c) = self;
            let (y_groups, y_rest) = y.as_chunks_mut::<HELD_ROWS>();
            let (x_groups, x_rest) = x.as_chunks::<HELD_ROWS>();
            for (y, x) in y_groups.iter_mut().zip(x_groups) {
                add_to_rows(simd, y, x, c);
            }
            for (y, x) in y_rest.iter_mut().zip(x_rest) {
                add_to_rows(simd, std::array::from_mut(y), std::array::from_ref(x), c);
            }
        }
    }

    arch_within(N).dispatch(Product(y, x, c));
}

#[inline(always)]
fn add_to_rows<S: Simd, const N: usize, const R: usize>(
    simd: S,
    y: &mut [[f64; N]; R],
    x: &[[f64; N]; R],
    c: &Square<N>,
) {
    for part in 0..N / S::F64_LANES {
        let mut held = [simd.splat_f64s(0.0); R];
        for r in 0..R {
            held[r] = S::as_simd_f64s(&y[r]).0[part];
        }
        for i in 0..N {
            let factors = S::as_simd_f64s(&c[i]).0[part];
            for r in 0..R {
                held[r] = simd.mul_add_e_f64s(simd.splat_f64s(x[r][i]), factors, held[r]);
            }
        }
        for r in 0..R {
            S::as_mut_simd_f64s(&mut y[r]).0[part] = held[r];
        }
    }
}
