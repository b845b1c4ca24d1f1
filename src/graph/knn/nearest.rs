//! Exact nearest neighbours: by a k-d tree in few dimensions, and by comparing all pairs in many.

use std::num::NonZero;

use faer::Mat;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;

use super::all_pairs;
use crate::error::{Error, Result};
use crate::resources::Resources;

/// The most dimensions in which a tree is used. A judgement: with each further one, a tree rules out fewer points.
const MAX_TREE_DIMENSION: usize = 8;
/// An estimate of the memory that a tree takes for each point.
const TREE_BYTES_PER_POINT: f64 = 100.0;

/// The `k` nearest other points of each column of `points`, nearest first. Those of point i start at entry i·k.
pub(super) fn neighbors(points: &Mat<f64>, k: usize, resources: &Resources) -> Result<Vec<usize>> {
    // A tree's dimension is fixed when it is compiled, so three sizes serve for all.
    match points.nrows() {
        1 | 2 => by_tree::<2>(points, k),
        3 => by_tree::<3>(points, k),
        4..=MAX_TREE_DIMENSION => by_tree::<MAX_TREE_DIMENSION>(points, k),
        _ => all_pairs::neighbors(points, k, resources),
    }
}

/// The memory that the search takes for each point, besides its coordinates.
pub(super) fn bytes_per_point(dimension: usize) -> f64 {
    if dimension > MAX_TREE_DIMENSION { (dimension * size_of::<f32>()) as f64 } else { TREE_BYTES_PER_POINT }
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
