//! The graph that joins each point to its k nearest, with the weights exp(−d²/σ²).

use std::num::NonZero;

use faer::{Mat, MatRef};
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;

use super::{Graph, GraphBuilder, Nodes};
use crate::error::{Error, Result, quoted};
use crate::linalg::{check_signals, power_of_two, product};
use crate::note::{Note, Noted, rounded};
use crate::resources::Resources;

/// The Earth's mean radius in kilometres.
const EARTH: f64 = 6371.0088;
/// An outlier's weights would round to 0, and leave it without neighbours.
const LEAST_WEIGHT: f64 = 1e-12;
/// The points whose distances to all others are held at once.
const BLOCK: usize = 128;

/// How to join points.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct KnnOptions {
    /// The neighbours of each point; by default 8, or all if they are fewer. An edge is kept if either end chooses it.
    pub count: Option<usize>,
    /// The σ of the weights. By default it is the mean distance from a point to its neighbours.
    pub sigma: Option<f64>,
    /// The columns are latitude and longitude in degrees, and distances are kilometres along the Earth.
    pub geographic: bool,
    /// The memory limit and the progress callback.
    pub resources: Resources,
}

impl Graph {
    /// The graph of the `count` nearest neighbours of points, one in each row.
    ///
    /// ```
    /// let points = spectral_gcn::faer::mat![[0.0], [1.0], [3.0]];
    /// assert_eq!(spectral_gcn::Graph::knn(points.as_ref(), 1)?.edge_count(), 2);
    /// # Ok::<(), spectral_gcn::Error>(())
    /// ```
    pub fn knn(points: MatRef<'_, f64>, count: usize) -> Result<Self> {
        let options = KnnOptions { count: Some(count), ..KnnOptions::default() };
        Ok(Self::knn_with(Nodes::numbered(points.nrows())?, points, &options)?.value)
    }

    /// The same for named points, with a warning if the graph falls apart.
    pub fn knn_with(nodes: Nodes, points: MatRef<'_, f64>, options: &KnnOptions) -> Result<Noted<Self>> {
        let ((n, width), k) = (points.shape(), options.count.unwrap_or(points.nrows().clamp(2, 9) - 1));
        check_signals(points, nodes.len(), "nodes")?;
        if !(1..n).contains(&k) || width == 0 {
            return Err(Error::Invalid(format!(
                "{n} points of {width} coordinates cannot have {k} neighbours each; choose a -k below {n}"
            )));
        } else if let Some(sigma) = options.sigma.filter(|sigma| !(*sigma > 0.0 && sigma.is_finite())) {
            return Err(Error::Invalid(format!("--sigma must be above 0, and is {sigma}")));
        }
        let bytes = n as f64
            * (96.0 * k as f64 + 16.0 * width as f64 + if width > 8 { 8.0 * BLOCK as f64 } else { 100.0 });
        options.resources.admit(
            bytes,
            &format!("joining {n} points to {k} neighbours each"),
            "choose a smaller -k",
        )?;
        // Squares must neither overflow nor vanish.
        let unit = if options.geographic { EARTH } else { power_of_two(points.norm_max()) };
        let columns = if options.geographic {
            on_sphere(&nodes, points)?
        } else {
            Mat::from_fn(width, n, |axis, i| points[(i, axis)] / unit)
        };
        let nearest = match columns.nrows() {
            1 | 2 => by_tree::<2>(&columns, k)?,
            3 => by_tree::<3>(&columns, k)?,
            4..=8 => by_tree::<8>(&columns, k)?,
            _ => by_products(&columns, k, &options.resources),
        };
        let length = |i: usize, j: usize| match squared_distance(&columns, i, j).sqrt() {
            chord if options.geographic => 2.0 * (chord / 2.0).min(1.0).asin(),
            length => length,
        };
        let mut edges: Vec<_> = nearest
            .par_iter()
            .enumerate()
            .map(|(at, &j)| (j.min(at / k), j.max(at / k), length(at / k, j)))
            .collect();
        let sigma = options.sigma.map_or_else(
            || edges.iter().map(|edge| edge.2).sum::<f64>() / edges.len() as f64,
            |sigma| sigma / unit,
        );
        edges.par_sort_unstable_by_key(|edge| (edge.0, edge.1));
        edges.dedup();
        let weight = |length: f64| {
            if length == 0.0 { 1.0 } else { (-(length / sigma).powi(2)).exp().max(LEAST_WEIGHT) }
        };
        let value = GraphBuilder::new(nodes)
            .edges(edges.into_iter().map(|(i, j, length)| (i, j, weight(length))))
            .build()?
            .value;

        let distance = format!("{}{}", rounded(sigma * unit), if options.geographic { " km" } else { "" });
        let mut notes = vec![Note::remark(format!(
            "each point has its {k} nearest neighbours, weighted by exp(−d²/σ²) with σ = {distance}"
        ))];
        if let [largest, rest @ ..] = &value.components()[..]
            && !rest.is_empty()
        {
            let (count, size) = (rest.len() + 1, largest.len());
            notes.push(Note::warning(format!("the graph falls apart into {count} components, and the largest has {size} of {n} points; a larger -k joins them")));
        }
        Ok(Noted { value, notes })
    }
}

/// Unit vectors, whose order by distance is that along the sphere.
fn on_sphere(nodes: &Nodes, degrees: MatRef<'_, f64>) -> Result<Mat<f64>> {
    if degrees.ncols() != 2 {
        return Err(Error::Invalid(format!(
            "a place has a latitude and a longitude, and not {} coordinates; choose them with --signal-columns",
            degrees.ncols()
        )));
    } else if let Some(i) =
        (0..nodes.len()).find(|&i| degrees[(i, 0)].abs() > 90.0 || degrees[(i, 1)].abs() > 360.0)
    {
        let (name, latitude, longitude) = (quoted(nodes.name(i)), degrees[(i, 0)], degrees[(i, 1)]);
        return Err(Error::Invalid(format!(
            "{name} has the latitude {latitude} and the longitude {longitude}; order the columns with --signal-columns"
        )));
    }
    Ok(Mat::from_fn(3, nodes.len(), |axis, i| {
        let [latitude, longitude] = [0, 1].map(|j| degrees[(i, j)].to_radians());
        [latitude.cos() * longitude.cos(), latitude.cos() * longitude.sin(), latitude.sin()][axis]
    }))
}

fn squared_distance(columns: &Mat<f64>, i: usize, j: usize) -> f64 {
    columns.col_as_slice(i).iter().zip(columns.col_as_slice(j)).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// Each point's k nearest in turn, from a k-d tree.
fn by_tree<const D: usize>(columns: &Mat<f64>, k: usize) -> Result<Vec<usize>> {
    let padded = |i| std::array::from_fn(|axis| columns.col_as_slice(i).get(axis).copied().unwrap_or(0.0));
    let points: Vec<[f64; D]> = (0..columns.ncols()).map(padded).collect();
    let tree = ImmutableKdTree::new_from_slice(&points)
        .map_err(|error| Error::Numerical(format!("the points make no tree: {error}")))?;
    let nearest = |(i, point): (usize, &[f64; D])| {
        let found = tree
            .query(point)
            .nearest_n::<SquaredEuclidean<f64>>(NonZero::<usize>::MIN.saturating_add(k))
            .execute();
        found.into_iter().map(|found| found.item as usize).filter(move |&j| j != i).take(k)
    };
    Ok(points.par_iter().enumerate().flat_map_iter(nearest).collect())
}

/// The same from ‖a − b‖² = ‖a‖² + ‖b‖² − 2aᵀb. That cancels, so it only rules points out, by a margin.
fn by_products(columns: &Mat<f64>, k: usize, resources: &Resources) -> Vec<usize> {
    let (width, n) = columns.shape();
    let means: Vec<f64> = columns.row_iter().map(|row| row.sum() / n as f64).collect();
    let centred = Mat::from_fn(width, n, |axis, i| columns[(axis, i)] - means[axis]);
    let norms: Vec<f64> = centred.col_iter().map(|point| point.squared_norm_l2()).collect();
    let (rounding, mut nearest) = (4.0 * (width + 2) as f64 * f64::EPSILON, Vec::with_capacity(n * k));
    for first in (0..n).step_by(BLOCK) {
        let products = product::<f64>(centred.transpose(), centred.subcols(first, BLOCK.min(n - first)));
        nearest.par_extend((first..first + products.ncols()).into_par_iter().flat_map_iter(|i| {
            let mut best: Vec<(f64, usize)> = Vec::with_capacity(k + 1);
            for (j, (&product, &norm)) in products.col_as_slice(i - first).iter().zip(&norms).enumerate() {
                let least = (norms[i] + norm) * (1.0 - rounding) - 2.0 * product;
                if j != i && best.get(k - 1).is_none_or(|worst| least < worst.0 && worst.0 > 0.0) {
                    let distance = squared_distance(columns, i, j);
                    best.insert(best.partition_point(|other| other.0 <= distance), (distance, j));
                    best.truncate(k);
                }
            }
            best.into_iter().map(|found| found.1)
        }));
        resources.report("finding neighbours", first as f64 / n as f64);
    }
    nearest
}
