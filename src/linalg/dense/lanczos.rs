//! The first rows of a sparse matrix's tridiagonal form, by Lanczos' recurrence βₖqₖ₊₁ = Aqₖ − αₖqₖ − βₖ₋₁qₖ₋₁.
//!
//! A step is only a sparse product, but rounding makes the q drift from orthogonal, by a factor in each step. While
//! the drift stays below √ε, T is still WᴴAW to rounding, for the W that Gram–Schmidt makes of the q (Simon 1984). So
//! the drift is measured against a few random sums of the q, and only now and then are the last two cleaned of all
//! before them (Grcar 1981). That reads the q once in about ten steps, where reflections read A in each.
//!
//! The recurrence ends where it stops paying or finds an invariant subspace, and leaves the rest to reflections.

use bytemuck::cast_slice;
use faer::Mat;
use pulp::{Simd, WithSimd};

use super::lanes::Lanes;
use super::project::project_out;
use super::symmetric::TILE;
use crate::hash::noise;
use crate::linalg::recurrence::{Stencil, Step};
use crate::linalg::{Scalar, SparseMatrix, arch, dot, vectorized, zeros};

/// The drift at which the vectors are cleaned. It leaves room below √ε for a measurement that is ten times too low.
const DRIFT: f64 = 1e-9;
/// The random sums that the drift is measured against.
const SKETCHES: usize = 4;
/// The cleanings that their pace is averaged over.
const MEMORY: usize = 8;

pub(super) struct Lanczos<T> {
    /// α and β of each vector but the last, which begins the rest.
    pub diagonal: Vec<f64>,
    pub subdiagonal: Vec<f64>,
    /// n columns, padded with rows of zeros. The first ones are the q.
    pub vectors: Mat<T>,
}

impl<T: Scalar> Lanczos<T> {
    /// A `null` vector is q₀, and gets α = −1 and β = 0. After each cleaning, `goes_on` gets the share of the q that
    /// are made, and the steps that a cleaning has lately lasted.
    pub fn new(matrix: &SparseMatrix<T>, null: Option<&[f64]>, goes_on: impl Fn(f64, f64) -> bool) -> Self {
        let (n, stencil) = (matrix.size(), Stencil::new(matrix, |_| [0.0, 1.0]));
        let padded = n.next_multiple_of(TILE);
        let vector = |entry: &dyn Fn(usize) -> f64| {
            Vec::from_iter((0..padded).map(|i| T::from(if i < n { entry(i) } else { 0.0 })))
        };
        let (mut diagonal, mut subdiagonal, mut vectors) = (vec![], vec![], zeros::<T>(padded, n));
        let (mut q, mut r) = (vector(&|_| 0.0), vector(&|i| noise(2, i, 0)));
        let mut sketches = [(); SKETCHES].map(|()| q.clone());
        if let Some(null) = null {
            vectors.col_as_slice_mut(0).copy_from_slice(&vector(&|i| null[i]));
            project_out(vectors.get(.., ..1), [&mut q, &mut r]);
            (diagonal, subdiagonal) = (vec![-1.0], vec![0.0]);
        }
        let (mut beta, mut cleanings) = (length(&r), Vec::new());
        for k in diagonal.len()..n {
            std::mem::swap(&mut q, &mut r);
            q.iter_mut().for_each(|q| *q = q.times(beta.recip()));
            stencil.step_rows(Step { scale: 1.0, shift: 0.0, carry: -beta }, &q[..n], &mut r[..n], 1);
            let null = null.map(|_| vectors.col_as_slice(0));
            let (alpha, drift) = arch().dispatch(Advance { null, q: &q, r: &mut r, sketches: &sketches });
            vectors.col_as_slice_mut(k).copy_from_slice(&q);
            beta = length(&r);
            // Cleaning leaves a drift of DRIFT times what it removes, so it cannot save an r that is mostly drift.
            if k + 1 == n || beta < 1e-6 || drift > 1e-6 * beta {
                break;
            }
            if drift > DRIFT * beta {
                cleanings.push(k);
                let pace =
                    cleanings.last_chunk::<{ MEMORY + 1 }>().map(|at| (k - at[0]) as f64 / MEMORY as f64);
                if !goes_on(k as f64 / n as f64, pace.unwrap_or(f64::INFINITY)) {
                    break;
                }
                project_out(vectors.get(.., ..k), [&mut q, &mut r]);
                vectors.col_as_slice_mut(k).copy_from_slice(&q);
                beta = length(&r);
            }
            vectorized(
                #[inline(always)]
                || {
                    for (s, sketch) in sketches.iter_mut().enumerate() {
                        let weight = noise(3, k, s);
                        sketch.iter_mut().zip(&q).for_each(|(sum, q)| *sum += q.times(weight));
                    }
                },
            );
            diagonal.push(alpha);
            subdiagonal.push(beta);
        }
        Self { diagonal, subdiagonal, vectors }
    }
}

fn length<T: Scalar>(x: &[T]) -> f64 {
    vectorized(
        #[inline(always)]
        || dot::<f64>(cast_slice(x), cast_slice(x)),
    )
    .sqrt()
}

/// Takes q and the null vector out of r. It gives α, and the length of r's part along the earlier q.
struct Advance<'a, T> {
    null: Option<&'a [T]>,
    q: &'a [T],
    r: &'a mut [T],
    sketches: &'a [Vec<T>; SKETCHES],
}

impl<T: Scalar> WithSimd for Advance<'_, T> {
    type Output = (f64, f64);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (Self { null, q, r, sketches }, lanes) = (self, Lanes::<T, S>::new(simd));
        let (mut overlaps, mut squares) = ([T::ZERO; 3], 0.0);
        // The second time leaves q's part small beside r, however much the first has cancelled.
        for (overlap, v) in overlaps.iter_mut().zip([q, q].into_iter().chain(null)) {
            *overlap = lanes.inner(v, r);
            lanes.add(r, [(-*overlap, v)]);
        }
        for sketch in sketches {
            squares += lanes.inner(sketch, r).modulus().powi(2);
        }
        // The sketches' weights have a variance of ⅓.
        ((overlaps[0] + overlaps[1]).re(), (3.0 * squares / SKETCHES as f64).sqrt())
    }
}
