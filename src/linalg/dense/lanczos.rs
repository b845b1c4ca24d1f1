//! The first rows of a sparse matrix's tridiagonal form, by Lanczos' recurrence βₖqₖ₊₁ = Aqₖ − αₖqₖ − βₖ₋₁qₖ₋₁.
//!
//! A step is only a sparse product, but rounding makes the vectors q lose their orthogonality, by a factor in each
//! step. While the loss stays below √ε, T is still WᴴAW to rounding, for the W that Gram–Schmidt makes of the q (Simon
//! 1984). So each step estimates the loss from a few *sketches*, which are random sums of the earlier q. Only when it
//! passes a threshold are the last two vectors reorthogonalised against all before them (periodic reorthogonalisation,
//! Grcar 1981). That reads the q once in about ten steps, where Householder's reduction reads A in each.
//!
//! The recurrence ends when its caller says so, or when it finds an invariant subspace.

use bytemuck::cast_slice;
use faer::Mat;
use pulp::{Simd, WithSimd};

use super::lanes::{Lanes, MAX_LANES};
use super::project::project_out;
use super::{NULL_EIGENVALUE, Tridiagonal};
use crate::error::Result;
use crate::hash::noise;
use crate::linalg::recurrence::Step;
use crate::linalg::{Scalar, SparseMatrix, arch, dot, vectorized, zeros};

/// The loss of orthogonality at which the vectors are reorthogonalised. It leaves room below √ε = 1.5·10⁻⁸ for an
/// estimate that is ten times too low.
const REORTHOGONALIZE_ABOVE: f64 = 1e-9;
/// The largest loss that one reorthogonalisation repairs. The earlier vectors are themselves orthogonal only to 10⁻⁹,
/// so it leaves 10⁻⁹ of what it removes, and 10⁻⁹·10⁻⁶ is the level of rounding.
const MAX_REPAIRABLE_LOSS: f64 = 1e-6;
/// A β below this means an invariant subspace. Dividing by it would magnify one step's rounding to ε/β = 2·10⁻¹⁰, which
/// is nearly all the loss that is allowed.
const BREAKDOWN: f64 = 1e-6;
/// The number of sketches. The mean of four Gaussian squares is 100 times too low, and so the estimate ten times, with
/// a probability of 2·10⁻⁴.
const SKETCHES: usize = 4;
/// The reorthogonalisations over which their interval is averaged. The value is a judgement.
const AVERAGED_INTERVALS: usize = 8;
/// The streams of [`noise`] for the starting vector and for the sketches' weights.
const START_STREAM: u64 = 2;
const SKETCH_STREAM: u64 = 3;

/// What k steps of the recurrence have made.
pub(super) struct Lanczos<T> {
    /// α and β of q₀…qₖ₋₁. The last β couples them to qₖ, with which the rest of the reduction begins.
    pub tridiagonal: Tridiagonal,
    /// n columns, padded with rows of zeros. The first k + 1 are q₀…qₖ, and the others are zero.
    pub vectors: Mat<T>,
}

/// How the recurrence stands when a reorthogonalisation is due.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    /// The share of the n vectors that have been made.
    pub done: f64,
    /// The mean number of steps between the latest reorthogonalisations. It is infinite until there have been enough.
    pub interval: f64,
}

impl<T: Scalar> Lanczos<T> {
    /// Runs the recurrence, and asks `should_continue` before each reorthogonalisation. A `null` vector becomes q₀,
    /// with α = [`NULL_EIGENVALUE`] and β = 0.
    pub fn run(
        matrix: &SparseMatrix<T>,
        null: Option<&[f64]>,
        should_continue: &dyn Fn(Checkpoint) -> Result<bool>,
    ) -> Result<Self> {
        let n = matrix.size();
        let kernel = matrix.for_kernel();
        let mut state = State::new(n, null);
        let mut tridiagonal = Tridiagonal::default();
        if null.is_some() {
            tridiagonal.push(NULL_EIGENVALUE, 0.0);
        }
        let mut reorthogonalized_at = Vec::new();
        for k in tridiagonal.size()..n {
            state.take_next_vector();
            // r ← Aqₖ − βₖ₋₁qₖ₋₁.
            let step = Step { scale: 1.0, shift: 0.0, carry: -state.beta };
            kernel.step_rows(step, &state.q[..n], &mut state.r[..n], 1);
            let Overlaps { alpha, with_earlier } = state.orthogonalize_locally();
            state.finish_step(k);
            // The next vector is r/β, so its loss of orthogonality is `with_earlier`/β.
            if k + 1 == n || state.beta < BREAKDOWN || with_earlier > MAX_REPAIRABLE_LOSS * state.beta {
                break;
            }
            if with_earlier > REORTHOGONALIZE_ABOVE * state.beta {
                reorthogonalized_at.push(k);
                let interval = mean_interval(&reorthogonalized_at);
                if !should_continue(Checkpoint { done: k as f64 / n as f64, interval })? {
                    break;
                }
                state.reorthogonalize(k);
                state.finish_step(k);
            }
            state.add_to_sketches(k);
            tridiagonal.push(alpha, state.beta);
        }
        Ok(Self { tridiagonal, vectors: state.vectors })
    }
}

/// The mean distance between the latest of these ascending `steps`, or infinity if there are too few to tell.
fn mean_interval(steps: &[usize]) -> f64 {
    match steps.last_chunk::<{ AVERAGED_INTERVALS + 1 }>() {
        Some([oldest, .., newest]) => (newest - oldest) as f64 / AVERAGED_INTERVALS as f64,
        None => f64::INFINITY,
    }
}

/// The vectors of the recurrence, all padded to a multiple of [`MAX_LANES`].
struct State<T> {
    /// The current vector qₖ.
    q: Vec<T>,
    /// The residual βₖqₖ₊₁.
    r: Vec<T>,
    /// The length of r.
    beta: f64,
    /// The vectors that have been made, as columns.
    vectors: Mat<T>,
    /// Whether the first column is a null vector.
    has_null: bool,
    sketches: [Vec<T>; SKETCHES],
}

impl<T: Scalar> State<T> {
    /// Starts from a random residual that is orthogonal to the `null` vector.
    fn new(n: usize, null: Option<&[f64]>) -> Self {
        let padded = n.next_multiple_of(MAX_LANES);
        let mut vectors = zeros::<T>(padded, n);
        let mut q = vec![T::ZERO; padded];
        let mut r = vec![T::ZERO; padded];
        for (i, entry) in r[..n].iter_mut().enumerate() {
            *entry = T::from(noise(START_STREAM, i, 0));
        }
        if let Some(null) = null {
            for (entry, &value) in vectors.col_as_slice_mut(0).iter_mut().zip(null) {
                *entry = T::from(value);
            }
            project_out(vectors.get(.., ..1), [&mut q, &mut r]);
        }
        let sketches = std::array::from_fn(|_| vec![T::ZERO; padded]);
        Self { beta: length(&r), q, r, vectors, has_null: null.is_some(), sketches }
    }

    /// Makes r/β the current vector, and leaves the former one in r.
    fn take_next_vector(&mut self) {
        std::mem::swap(&mut self.q, &mut self.r);
        let inverse_length = self.beta.recip();
        for entry in &mut self.q {
            *entry = entry.times(inverse_length);
        }
    }

    /// Takes q and the null vector out of r.
    fn orthogonalize_locally(&mut self) -> Overlaps {
        let null = if self.has_null { Some(self.vectors.col_as_slice(0)) } else { None };
        arch().dispatch(LocalOrthogonalization { null, q: &self.q, r: &mut self.r, sketches: &self.sketches })
    }

    /// Takes q₀…qₖ₋₁ out of q and r. Both need it, since the next step is made from both.
    fn reorthogonalize(&mut self, k: usize) {
        project_out(self.vectors.get(.., ..k), [&mut self.q, &mut self.r]);
    }

    /// Stores q as column k, and measures β.
    fn finish_step(&mut self, k: usize) {
        self.vectors.col_as_slice_mut(k).copy_from_slice(&self.q);
        self.beta = length(&self.r);
    }

    /// Adds qₖ to each sketch, with a random weight in (−1, 1].
    fn add_to_sketches(&mut self, k: usize) {
        vectorized(
            #[inline(always)]
            || {
                for (s, sketch) in self.sketches.iter_mut().enumerate() {
                    let weight = noise(SKETCH_STREAM, k, s);
                    for (sum, entry) in sketch.iter_mut().zip(&self.q) {
                        *sum += entry.times(weight);
                    }
                }
            },
        );
    }
}

fn length<T: Scalar>(x: &[T]) -> f64 {
    vectorized(
        #[inline(always)]
        || dot::<f64>(cast_slice(x), cast_slice(x)),
    )
    .sqrt()
}

/// What a step finds of the residual along the vectors that have been made.
struct Overlaps {
    /// The part along qₖ, which has been taken out.
    alpha: f64,
    /// An estimate of the length of the part along q₀…qₖ₋₁, which is still there. Only rounding causes it.
    with_earlier: f64,
}

/// The kernel of [`State::orthogonalize_locally`].
struct LocalOrthogonalization<'a, T> {
    null: Option<&'a [T]>,
    q: &'a [T],
    r: &'a mut [T],
    sketches: &'a [Vec<T>; SKETCHES],
}

impl<T: Scalar> WithSimd for LocalOrthogonalization<'_, T> {
    type Output = Overlaps;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Overlaps {
        let Self { null, q, r, sketches } = self;
        let lanes = Lanes::<T, S>::new(simd);
        let alpha = take_out(&lanes, q, r);
        // The second pass leaves q's part small beside r, however much the first has cancelled.
        let correction = take_out(&lanes, q, r);
        if let Some(null) = null {
            take_out(&lanes, null, r);
        }
        let mut squares = 0.0;
        for sketch in sketches {
            squares += lanes.inner(sketch, r).modulus().powi(2);
        }
        // The weights have a variance of ⅓, so each square is on average ⅓ of Σ|qⱼᴴr|².
        Overlaps { alpha: (alpha + correction).re(), with_earlier: (3.0 * squares / SKETCHES as f64).sqrt() }
    }
}

/// r ← r − (vᴴr)v for a unit vector v. Returns vᴴr.
#[inline(always)]
fn take_out<T: Scalar, S: Simd>(lanes: &Lanes<T, S>, v: &[T], r: &mut [T]) -> T {
    let overlap = lanes.inner(v, r);
    lanes.add(r, [(-overlap, v)]);
    overlap
}
