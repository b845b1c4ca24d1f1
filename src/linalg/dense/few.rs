//! A few of the lowest eigenpairs of a small real matrix, if they lie well apart. It has next to no set-up, which is most of
//! what the general solver spends on a matrix of some dozens of rows.
//!
//! 1. Householder reflections reduce A to a tridiagonal T.
//! 2. Bisection on Sturm's count finds the eigenvalues to eight digits, one in each vector lane.
//! 3. A twisted factorisation of T − λ gives each vector, and the rest of λ's digits (Dhillon and Parlett 2004).
//! 4. The reflections take the vectors back.

use std::array;

use faer::Mat;

use super::{Eigenpairs, Tridiagonal};
use crate::linalg::{Block, vectorized};

/// The eigenvalues that are worked on side by side.
const LANES: usize = 16;
type Lanes = [f64; LANES];
/// Rows are padded to a multiple of this, so that each starts a cache line and their loops have no remainder.
const ROW_STEP: usize = 8;
/// Each step halves an interval that starts as −1…3, so these leave 6e-8.
const BISECTION_STEPS: usize = 26;
/// Vectors that are found one by one are orthogonal to about ε over their gap, which with this one is 1e-11.
const MIN_GAP: f64 = 1e-5;
/// A pivot or a subdiagonal entry is kept at least this large, which is far below rounding, so that no 0/0 arises.
const TINY: f64 = 1e-50;

/// The `count` lowest pairs of the symmetric matrix with these `entries`, whose eigenvalues lie from 0 to 2. There are none if
/// two of them, or the last and the next, are nearly equal.
pub(crate) fn lowest_if_apart(
    size: usize,
    entries: &mut dyn Iterator<Item = (usize, usize, f64)>,
    count: usize,
) -> Option<Eigenpairs<f64>> {
    let stride = size.next_multiple_of(ROW_STEP);
    let mut matrix = Block::zeros(size, stride);
    let rows = matrix.as_mut_slice();
    entries.for_each(|(i, j, value)| rows[i * stride + j] = value);
    vectorized(
        #[inline(always)]
        || {
            let tridiagonal = reduce(rows, stride);
            let mut shifts = Vec::new();
            for first in (0..size.min(count + 1)).step_by(LANES) {
                shifts.push(bisect(&tridiagonal, first));
            }
            if shifts.as_flattened()[..size.min(count + 1)].windows(2).any(|pair| pair[1] - pair[0] < MIN_GAP)
            {
                return None;
            }
            let mut pairs = Eigenpairs { values: Vec::new(), vectors: Mat::zeros(size, count) };
            for (first, mut values) in (0..count).step_by(LANES).zip(shifts) {
                // The first vectors only serve to correct the eigenvalues.
                twisted_vectors(&tridiagonal, &mut values);
                let mut vectors = twisted_vectors(&tridiagonal, &mut values);
                reflect_back(rows, stride, &mut vectors);
                for (lane, &value) in values.iter().enumerate().take(count - first) {
                    pairs.values.push(value);
                    let column = pairs.vectors.col_as_slice_mut(first + lane);
                    column.iter_mut().zip(&vectors).for_each(|(entry, row)| *entry = row[lane]);
                }
            }
            Some(pairs)
        },
    )
}

/// Step 1. Row k becomes the v of the reflection I − vvᵀ that clears column k.
///
/// A reflection changes A by −vwᵀ − wvᵀ. That change and the next reflection's product Av share one pass over the rows.
#[inline(always)]
fn reduce(rows: &mut [f64], stride: usize) -> Tridiagonal {
    let mut tridiagonal = Tridiagonal::default();
    let mut scratch = [0; 3].map(|_| Block::zeros(1, stride));
    let [v, w, product] = scratch.each_mut().map(Block::as_mut_slice);
    let size = rows.len() / stride;
    for k in 0..size {
        let (next_v, later_rows) = rows[k * stride..].split_at_mut(stride);
        for j in k..stride {
            next_v[j] -= v[k] * w[j] + w[k] * v[j];
        }
        let diagonal = next_v[k];
        next_v[..=k].fill(0.0);
        let below = if later_rows.is_empty() { 0.0 } else { make_reflection(&mut next_v[k + 1..]) };
        tridiagonal.push(diagonal, away_from_zero(below));

        let first = (k + 1) / ROW_STEP * ROW_STEP;
        product.fill(0.0);
        let factors = |i: usize| [v[i], w[i], next_v[i]];
        let mut pairs = later_rows.chunks_exact_mut(2 * stride);
        for (i, pair) in (k + 1..).step_by(2).zip(&mut pairs) {
            let (upper, lower) = pair.split_at_mut(stride);
            update_and_add([upper, lower], [factors(i), factors(i + 1)], product, [v, w], first);
        }
        let last = pairs.into_remainder();
        if !last.is_empty() {
            update_and_add([last], [factors(size - 1)], product, [v, w], first);
        }
        v.copy_from_slice(next_v);
        // w = Av − ½(vᵀAv)v
        let half = 0.5 * dot(&v[first..], &product[first..]);
        for j in 0..stride {
            w[j] = if j > k { product[j] - half * v[j] } else { 0.0 };
        }
    }
    tridiagonal
}

/// From the column `first` on, changes each row i by −vᵢw − wᵢv, and adds it to the `product`. Its `factors` are vᵢ, wᵢ and its
/// weight in that sum. Several rows at once share the reads of the three vectors.
#[inline(always)]
fn update_and_add<const ROWS: usize>(
    rows: [&mut [f64]; ROWS],
    factors: [[f64; 3]; ROWS],
    product: &mut [f64],
    [v, w]: [&[f64]; 2],
    first: usize,
) {
    let read = v[first..].as_chunks::<ROW_STEP>().0.iter().zip(w[first..].as_chunks::<ROW_STEP>().0);
    let sums = product[first..].as_chunks_mut::<ROW_STEP>().0;
    for (chunk, (stored_sum, (&v, &w))) in (first / ROW_STEP..).zip(sums.iter_mut().zip(read)) {
        let mut sum = *stored_sum;
        for r in 0..ROWS {
            let [v_i, w_i, weight] = factors[r];
            let row = &mut rows[r].as_chunks_mut::<ROW_STEP>().0[chunk];
            let updated: [f64; ROW_STEP] = array::from_fn(|j| row[j] - (v_i * w[j] + w_i * v[j]));
            sum = array::from_fn(|j| sum[j] + weight * updated[j]);
            *row = updated;
        }
        *stored_sum = sum;
        keep_lanes_together();
    }
}

/// Replaces x by the v for which (I − vvᵀ)x has only a first entry, and returns that entry.
#[inline(always)]
fn make_reflection(x: &mut [f64]) -> f64 {
    let length = dot(x, x).sqrt();
    if length < TINY {
        x.fill(0.0);
        return 0.0;
    }
    let signed_length = length.copysign(x[0]);
    x[0] += signed_length;
    let scale = (signed_length * x[0]).sqrt().recip();
    x.iter_mut().for_each(|entry| *entry *= scale);
    -signed_length
}

/// In a loop over arrays, this keeps the compiler from vectorising across the iterations, which would take gathers.
#[inline(always)]
fn keep_lanes_together() {
    std::hint::black_box(());
}

#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[inline(always)]
fn away_from_zero(value: f64) -> f64 {
    if value.abs() < TINY { TINY } else { value }
}

/// Step 2: the eigenvalues from number `first` on. T − σ has as many negative pivots as T has eigenvalues below σ.
#[inline(always)]
fn bisect(tridiagonal: &Tridiagonal, first: usize) -> Lanes {
    let mut middles = [1.0; LANES];
    let mut step = 1.0;
    for _ in 0..BISECTION_STEPS {
        let (mut pivots, mut below) = ([1.0; LANES], [0.0; LANES]);
        let mut square = 0.0;
        for (diagonal, beside) in tridiagonal.diagonal.iter().zip(&tridiagonal.subdiagonal) {
            for lane in 0..LANES {
                pivots[lane] = diagonal - middles[lane] - square / pivots[lane];
                below[lane] += if pivots[lane] < 0.0 { 1.0 } else { 0.0 };
            }
            square = beside * beside;
            keep_lanes_together();
        }
        for lane in 0..LANES {
            middles[lane] += if below[lane] > (first + lane) as f64 { -step } else { step };
        }
        step /= 2.0;
    }
    middles
}

/// Step 3: T's unit vector for each of the `values`, which it also corrects.
///
/// T − λ is eliminated from the top and from the bottom. The two meet in the row r whose pivot γ is least, where the vector is
/// large, and (T − λ)z = γeᵣ is solved outwards from there.
#[inline(always)]
fn twisted_vectors(tridiagonal: &Tridiagonal, values: &mut Lanes) -> Vec<Lanes> {
    let Tridiagonal { diagonal, subdiagonal: beside } = tridiagonal;
    let n = diagonal.len();
    // The ratio of each entry of z to the next one, and to the one before.
    let (mut to_next, mut to_former) = (vec![[0.0; LANES]; n], vec![[0.0; LANES]; n]);
    let mut twist_pivots = vec![[0.0; LANES]; n];
    let mut carried = [0.0; LANES];
    for i in 0..n {
        twist_pivots[i] = array::from_fn(|lane| diagonal[i] - values[lane] + carried[lane]);
        to_next[i] = array::from_fn(|lane| -beside[i] / away_from_zero(twist_pivots[i][lane]));
        carried = array::from_fn(|lane| beside[i] * to_next[i][lane]);
    }
    let (mut twists, mut least) = ([0; LANES], [f64::INFINITY; LANES]);
    carried = [0.0; LANES];
    for i in (0..n).rev() {
        let above = if i == 0 { 0.0 } else { beside[i - 1] };
        for lane in 0..LANES {
            let pivot = twist_pivots[i][lane] + carried[lane];
            let is_least = pivot.abs() < least[lane].abs();
            least[lane] = if is_least { pivot } else { least[lane] };
            twists[lane] = if is_least { i } else { twists[lane] };
        }
        to_former[i] =
            array::from_fn(|lane| -above / away_from_zero(diagonal[i] - values[lane] + carried[lane]));
        carried = array::from_fn(|lane| above * to_former[i][lane]);
    }

    let mut z = twist_pivots;
    let mut last = [0.0; LANES];
    for i in 0..n {
        last = array::from_fn(|lane| if i == twists[lane] { 1.0 } else { to_former[i][lane] * last[lane] });
        z[i] = last;
    }
    let mut squares = [0.0; LANES];
    for i in (0..n).rev() {
        last =
            array::from_fn(|lane| if i < twists[lane] { to_next[i][lane] * last[lane] } else { z[i][lane] });
        squares = array::from_fn(|lane| squares[lane] + last[lane] * last[lane]);
        z[i] = last;
    }
    let scales = squares.map(|square| square.sqrt().recip());
    for row in &mut z {
        *row = array::from_fn(|lane| row[lane] * scales[lane]);
    }
    *values = array::from_fn(|lane| values[lane] + least[lane] / squares[lane]);
    z
}

/// Step 4: applies the reflections, from the last.
#[inline(always)]
fn reflect_back(reflections: &[f64], stride: usize, vectors: &mut [Lanes]) {
    for (k, v) in reflections.chunks_exact(stride).enumerate().rev() {
        let mut sums = [0.0; LANES];
        for (row, entry) in vectors[k..].iter().zip(&v[k..]) {
            sums = array::from_fn(|lane| sums[lane] + entry * row[lane]);
        }
        for (row, entry) in vectors[k..].iter_mut().zip(&v[k..]) {
            *row = array::from_fn(|lane| row[lane] - entry * sums[lane]);
            keep_lanes_together();
        }
    }
}
