//! Exact nearest neighbours: by a k-d tree in few dimensions, and by comparing all pairs in many.

use std::num::NonZero;

use faer::Mat;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::linalg::product;
use crate::resources::Resources;

/// The most dimensions in which a tree is used. A judgement: with each further one, a tree rules out fewer points.
const MAX_TREE_DIMENSION: usize = 8;
/// An estimate of the memory that a tree takes for each point.
const TREE_BYTES_PER_POINT: f64 = 100.0;
/// How many points have their inner products with all others held at once. A judgement: enough for an efficient
/// matrix product, at a kilobyte for each point.
const BATCH_SIZE: usize = 128;

/// The `k` nearest other points of each column of `points`, nearest first. Those of point i start at entry i·k.
pub(super) fn neighbors(points: &Mat<f64>, k: usize, resources: &Resources) -> Result<Vec<usize>> {
    // A tree's dimension is fixed when it is compiled, so three sizes serve for all.
    match points.nrows() {
        1 | 2 => by_tree::<2>(points, k),
        3 => by_tree::<3>(points, k),
        4..=MAX_TREE_DIMENSION => by_tree::<MAX_TREE_DIMENSION>(points, k),
        _ => by_inner_products(points, k, resources),
    }
}

/// The memory that the search takes for each point, besides its coordinates.
pub(super) fn bytes_per_point(dimension: usize) -> f64 {
    if dimension > MAX_TREE_DIMENSION { (BATCH_SIZE * size_of::<f64>()) as f64 } else { TREE_BYTES_PER_POINT }
}

/// The squared Euclidean distance between two columns.
pub(super) fn squared_distance(points: &Mat<f64>, i: usize, j: usize) -> f64 {
    points.col_as_slice(i).iter().zip(points.col_as_slice(j)).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// Searches a k-d tree of the points, which are padded with zeros to `D` coordinates.
fn by_tree<const D: usize>(points: &Mat<f64>, k: usize) -> Result<Vec<usize>> {
    let mut padded = vec![[0.0; D]; points.ncols()];
    for (i, point) in padded.iter_mut().enumerate() {
        point[..points.nrows()].copy_from_slice(points.col_as_slice(i));
    }
    let tree = ImmutableKdTree::new_from_slice(&padded)
        .map_err(|error| Error::Numerical(format!("the points make no tree: {error}")))?;
    // A point finds itself too, so one more is asked for.
    let k_plus_one = NonZero::<usize>::MIN.saturating_add(k);
    let nearest_to = |(i, point): (usize, &[f64; D])| {
        let found = tree.query(point).nearest_n::<SquaredEuclidean<f64>>(k_plus_one).execute();
        found.into_iter().map(|neighbor| neighbor.item as usize).filter(move |&j| j != i).take(k)
    };
    Ok(padded.par_iter().enumerate().flat_map_iter(nearest_to).collect())
}

/// Compares all pairs through ‖a − b‖² = ‖a‖² + ‖b‖² − 2aᵀb, with the inner products from matrix products.
fn by_inner_products(points: &Mat<f64>, k: usize, resources: &Resources) -> Result<Vec<usize>> {
    let (dimension, n) = points.shape();
    // Centring changes no distance, and makes the terms that cancel smaller.
    let means: Vec<f64> = points.row_iter().map(|row| row.sum() / n as f64).collect();
    let centred = Mat::from_fn(dimension, n, |axis, i| points[(axis, i)] - means[axis]);
    let squared_norms: Vec<f64> = centred.col_iter().map(|point| point.squared_norm_l2()).collect();

    let mut neighbors = Vec::with_capacity(n * k);
    for first in (0..n).step_by(BATCH_SIZE) {
        let count = BATCH_SIZE.min(n - first);
        let products = product::<f64>(centred.transpose(), centred.subcols(first, count));
        neighbors.par_extend((first..first + count).into_par_iter().flat_map_iter(|i| {
            let nearest = scan_for_nearest(points, i, k, products.col_as_slice(i - first), &squared_norms);
            nearest.into_iter().map(|neighbor| neighbor.point)
        }));
        resources.report("finding neighbours", first as f64 / n as f64)?;
    }
    Ok(neighbors)
}

struct Neighbor {
    point: usize,
    squared_distance: f64,
}

/// The `k` nearest to point `i`, given its inner `products` with all centred points and their `squared_norms`.
///
/// The formula loses digits to cancellation, so it only gives a lower bound that rules points out. A point that
/// passes has its distance computed from its coordinates.
fn scan_for_nearest(
    points: &Mat<f64>,
    i: usize,
    k: usize,
    products: &[f64],
    squared_norms: &[f64],
) -> Vec<Neighbor> {
    // A sum of d products errs by up to about d·ε of the squared norms. The centring and the last additions count
    // as two more terms, and the factor of 4 is a margin.
    let relative_error = 4.0 * (points.nrows() + 2) as f64 * f64::EPSILON;
    let norm_of_i = squared_norms[i];
    let mut nearest: Vec<Neighbor> = Vec::with_capacity(k + 1);
    for (j, (&product, &norm_of_j)) in products.iter().zip(squared_norms).enumerate() {
        let lower_bound = (norm_of_i + norm_of_j) * (1.0 - relative_error) - 2.0 * product;
        // Once k copies of the point itself are found, nothing can be nearer.
        let could_beat = |last: &Neighbor| lower_bound < last.squared_distance && last.squared_distance > 0.0;
        if j != i && nearest.get(k - 1).is_none_or(could_beat) {
            let squared_distance = squared_distance(points, i, j);
            let rank = nearest.partition_point(|other| other.squared_distance <= squared_distance);
            nearest.insert(rank, Neighbor { point: j, squared_distance });
            nearest.truncate(k);
        }
    }
    nearest
}
