//! Exact nearest neighbours in many dimensions, through ‖a − b‖² = ‖a‖² + ‖b‖² − 2aᵀb and matrix products.
//!
//! That formula loses digits to cancellation, so it only gives a lower bound that rules points out. A point that passes has its
//! distance computed from its coordinates. So the products can be in single precision, and change no result. Where clusters are so
//! tight that this rules too few out, they are in double precision.

use std::ops::Range;
use std::sync::OnceLock;

use faer::Mat;
use rayon::prelude::*;

use super::space::squared_distance;
use crate::error::Result;
use crate::linalg::{Block, Real, Strips, TILE_ROWS, dot, power_of_two, vectorized};
use crate::resources::Resources;

/// The points whose neighbours are sought together. Their coordinates and a tile's products then stay in the cache.
const QUERIES: usize = 128;
/// The queries whose bounds are tested at once: one vector of AVX-512.
const LANES: usize = 16;
/// The batches of queries that each thread takes between two reports of progress.
const BATCHES_PER_REPORT: usize = 16;
/// Computing a distance takes about as long as this many products.
const PRODUCTS_PER_DISTANCE: usize = 100;
/// Points in no random order may need so many times the expected distances, by judgement.
const MARGIN_FOR_ORDER: usize = 4;

/// The `k` nearest other points of each column of `points`, nearest first. Those of point i start at entry i·k.
pub(super) fn neighbors(points: &Mat<f64>, k: usize, resources: &Resources) -> Result<Vec<usize>> {
    let n = points.ncols();
    let single = Search::<f32>::new(points, k);
    let double = OnceLock::new();
    // In a random order, point j is among the k nearest so far with a probability of k/j. Far more distances mean poor bounds.
    let expected_distances = k * (1 + (n / k).ilog2() as usize);
    let distances_each = MARGIN_FOR_ORDER * expected_distances + n / PRODUCTS_PER_DISTANCE;
    let of_batch = |first: usize| {
        let queries = first..n.min(first + QUERIES);
        let in_double =
            || double.get_or_init(|| Search::<f64>::new(points, k)).nearest(queries.clone(), usize::MAX);
        single
            .nearest(queries.clone(), QUERIES * distances_each)
            .or_else(in_double)
            .expect("the second search has no limit")
    };
    let firsts: Vec<usize> = (0..n).step_by(QUERIES).collect();
    let mut neighbors = Vec::with_capacity(n * k);
    for firsts in firsts.chunks(BATCHES_PER_REPORT * rayon::current_num_threads()) {
        resources.report("finding neighbours", firsts[0] as f64 / n as f64)?;
        neighbors.par_extend(firsts.par_iter().flat_map_iter(|&first| of_batch(first)));
    }
    Ok(neighbors)
}

struct Neighbor {
    point: usize,
    squared_distance: f64,
}

/// The points, made ready for products in the precision of T.
struct Search<'a, T> {
    points: &'a Mat<f64>,
    k: usize,
    /// A row for each point, less the mean and over the `unit`. That makes the terms that cancel smaller, and keeps them in range.
    centred: Block<T>,
    unit: f64,
    /// ‖a‖²/2 for each, less what rounding may add to a bound.
    half_norms: Vec<T>,
}

impl<'a, T: Real> Search<'a, T> {
    /// It must not use rayon. It runs inside a `OnceLock`, where a stolen batch would wait for itself.
    fn new(points: &'a Mat<f64>, k: usize) -> Self {
        let (dimension, n) = points.shape();
        let mut means = vec![0.0; dimension];
        for i in 0..n {
            means.iter_mut().zip(points.col_as_slice(i)).for_each(|(mean, x)| *mean += x / n as f64);
        }
        let offsets =
            || (0..n).flat_map(|i| points.col_as_slice(i).iter().zip(&means).map(|(x, mean)| x - mean));
        let unit = power_of_two(offsets().fold(0.0, |largest, x| x.abs().max(largest)));
        let mut centred = Block::zeros(n, dimension);
        centred.as_mut_slice().iter_mut().zip(offsets()).for_each(|(entry, x)| *entry = T::of(x / unit));

        // A sum of d products errs by up to d·ε/2 of the squared norms, and so do those. Rounding the coordinates and the last
        // additions count as four more terms, and the factor of 2 is a margin. Products below the least normal number may be lost.
        let relative_error = 2.0 * (dimension + 4) as f64 * T::PRECISION;
        let absolute_error = dimension as f64 * <T as num_traits::Float>::min_positive_value().wide();
        let half_norm =
            |point: &[T]| T::of(0.5 * dot(point, point).wide() * (1.0 - relative_error) - absolute_error);
        let half_norms = centred.each_row().map(half_norm).collect();
        Self { points, k, centred, unit, half_norms }
    }

    /// The neighbours of the `queries`, unless that takes more than `max_distances`.
    fn nearest(&self, queries: Range<usize>, max_distances: usize) -> Option<Vec<usize>> {
        let (n, dimension) = self.centred.as_mat().shape();
        // A short batch is filled up with queries that no point passes.
        let coordinate =
            |axis, q| if q < queries.len() { self.centred.row(queries.start + q)[axis] } else { T::ZERO };
        let strips = Strips::new(Mat::from_fn(dimension, QUERIES, coordinate).as_ref());
        // A point b may be nearer to query a only if ‖b‖²/2 − aᵀb is below this.
        let mut limits = [T::of(f64::NEG_INFINITY); QUERIES];
        limits[..queries.len()].fill(T::of(f64::INFINITY));
        let mut nearest: Vec<Vec<Neighbor>> =
            queries.clone().map(|_| Vec::with_capacity(self.k + 1)).collect();

        let mut products = Block::<T>::zeros(TILE_ROWS, QUERIES);
        let mut passed = Vec::new();
        let mut distances = 0;
        for first in (0..n).step_by(TILE_ROWS) {
            let tile = first..n.min(first + TILE_ROWS);
            let products = &mut products.as_mut_slice()[..tile.len() * QUERIES];
            strips.multiply(products, false, self.centred.as_mat().get(tile.clone(), ..));
            find_passing(products, &self.half_norms[tile], &limits, &mut passed);
            for (row, q) in passed.drain(..) {
                let (i, j) = (queries.start + q, first + row);
                // The limit may have fallen since.
                if i != j && self.half_norms[j] - products[row * QUERIES + q] < limits[q] {
                    limits[q] = self.offer(&mut nearest[q], i, j);
                    distances += 1;
                }
            }
            if distances > max_distances {
                return None;
            }
        }
        Some(nearest.into_iter().flatten().map(|neighbor| neighbor.point).collect())
    }

    /// Puts point j among the `nearest` of point i if it belongs there, and returns their new limit.
    fn offer(&self, nearest: &mut Vec<Neighbor>, i: usize, j: usize) -> T {
        let squared_distance = squared_distance(self.points, i, j);
        let rank = nearest.partition_point(|other| other.squared_distance <= squared_distance);
        nearest.insert(rank, Neighbor { point: j, squared_distance });
        nearest.truncate(self.k);
        T::of(match nearest.get(self.k - 1) {
            None => f64::INFINITY,
            // Once k copies of the point itself are found, nothing can be nearer.
            Some(last) if last.squared_distance == 0.0 => f64::NEG_INFINITY,
            Some(last) => 0.5 * last.squared_distance / self.unit / self.unit - self.half_norms[i].wide(),
        })
    }
}

/// Lists the (row, query) among a tile's `products` whose bounds are below the queries' `limits`. They are few.
fn find_passing<T: Real>(
    products: &[T],
    half_norms: &[T],
    limits: &[T; QUERIES],
    passed: &mut Vec<(usize, usize)>,
) {
    vectorized(
        #[inline(always)]
        || {
            for (row, (products, &half_norm)) in
                products.as_chunks::<QUERIES>().0.iter().zip(half_norms).enumerate()
            {
                let passes = |q: usize| half_norm - products[q] < limits[q];
                if !(0..QUERIES).fold(false, |any, q| any | passes(q)) {
                    continue;
                }
                for first in (0..QUERIES).step_by(LANES) {
                    if (first..first + LANES).fold(false, |any, q| any | passes(q)) {
                        passed.extend((first..first + LANES).filter(|&q| passes(q)).map(|q| (row, q)));
                    }
                }
            }
        },
    );
}
