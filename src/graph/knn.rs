//! The graph that joins each point to its k nearest, with the weights exp(−d²/σ²).

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::{Graph, GraphBuilder, Nodes, nearest};
use crate::error::{Error, Result, quoted};
use crate::linalg::{check_signals, power_of_two};
use crate::note::{Note, Noted, rounded};
use crate::option::{COUNT, OptionName, SIGNAL_COLUMNS};
use crate::resources::Resources;

const SIGMA: OptionName = OptionName("sigma");

/// The neighbours of each point, unless the options say otherwise.
const DEFAULT_COUNT: usize = 8;
/// The Earth's mean radius.
const EARTH_RADIUS_KM: f64 = 6371.0088;
/// The least weight of an edge. An outlier's weights would otherwise round to 0, and leave it without neighbours.
const MIN_WEIGHT: f64 = 1e-12;
/// An estimate of the memory of one edge, in the lists that lead to the graph.
const BYTES_PER_EDGE: f64 = 96.0;
/// Each coordinate is copied twice: scaled, and again for the search.
const BYTES_PER_COORDINATE: f64 = 16.0;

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
        check_signals(points, nodes.len(), "nodes")?;
        let k = options.count.unwrap_or(points.nrows().saturating_sub(1).clamp(1, DEFAULT_COUNT));
        check_options(points, k, options)?;

        let space =
            if options.geographic { Space::sphere(&nodes, points)? } else { Space::euclidean(points) };
        let neighbors = nearest::neighbors(&space.points, k, &options.resources)?;
        let edge = |(index, &j): (usize, &usize)| {
            let i = index / k;
            Edge { ends: (i.min(j), i.max(j)), length: space.distance(i, j) }
        };
        let edges: Vec<Edge> = neighbors.par_iter().enumerate().map(edge).collect();
        let sigma = match options.sigma {
            Some(sigma) => sigma / space.unit,
            None => edges.iter().map(|edge| edge.length).sum::<f64>() / edges.len() as f64,
        };
        let graph = weighted_graph(nodes, edges, sigma)?;

        let shown_sigma = rounded(sigma * space.unit);
        let shown_unit = if options.geographic { " km" } else { "" };
        let mut notes = vec![Note::remark(format!(
            "each point has its {k} nearest neighbours, weighted by exp(−d²/σ²) with σ = {shown_sigma}{shown_unit}"
        ))];
        notes.extend(warning_if_disconnected(&graph));
        Ok(Noted { value: graph, notes })
    }
}

/// Refuses a k or a σ that is out of range, and work that does not fit in memory.
fn check_options(points: MatRef<'_, f64>, k: usize, options: &KnnOptions) -> Result<()> {
    let (n, dimension) = points.shape();
    if !(1..n).contains(&k) || dimension == 0 {
        return Err(Error::Invalid(format!(
            "{n} points of {dimension} coordinates cannot have {k} neighbours each; choose a {COUNT} below {n}"
        )));
    }
    if let Some(sigma) = options.sigma
        && !(sigma > 0.0 && sigma.is_finite())
    {
        return Err(Error::Invalid(format!("{SIGMA} must be above 0, and is {sigma}")));
    }
    let bytes_per_point = BYTES_PER_EDGE * k as f64
        + BYTES_PER_COORDINATE * dimension as f64
        + nearest::bytes_per_point(dimension);
    options.resources.admit(
        n as f64 * bytes_per_point,
        &format!("joining {n} points to {k} neighbours each"),
        &format!("choose a smaller {COUNT}"),
    )
}

/// The points, in coordinates where the nearest ones by Euclidean distance are the ones that are wanted.
struct Space {
    /// A column per point.
    points: Mat<f64>,
    /// What a distance of 1 is in the user's units.
    unit: f64,
    is_sphere: bool,
}

impl Space {
    /// The points in the `rows`, scaled to a size near 1 so that squared distances neither overflow nor vanish.
    fn euclidean(rows: MatRef<'_, f64>) -> Self {
        let unit = power_of_two(rows.norm_max());
        let points = Mat::from_fn(rows.ncols(), rows.nrows(), |axis, i| rows[(i, axis)] / unit);
        Self { points, unit, is_sphere: false }
    }

    /// Latitudes and longitudes as unit vectors. A shorter chord between two of them means a shorter arc.
    fn sphere(nodes: &Nodes, degrees: MatRef<'_, f64>) -> Result<Self> {
        if degrees.ncols() != 2 {
            return Err(Error::Invalid(format!(
                "a place has a latitude and a longitude, and not {} coordinates; choose them with {SIGNAL_COLUMNS}",
                degrees.ncols()
            )));
        }
        let mut points = Mat::zeros(3, nodes.len());
        for i in 0..nodes.len() {
            let latitude = degrees[(i, 0)];
            let longitude = degrees[(i, 1)];
            // Longitudes may run from −180 to 180, or from 0 to 360.
            if latitude.abs() > 90.0 || longitude.abs() > 360.0 {
                return Err(Error::Invalid(format!(
                    "{} has the latitude {latitude} and the longitude {longitude}; \
                     order the columns with {SIGNAL_COLUMNS}",
                    quoted(nodes.name(i))
                )));
            }
            let latitude = latitude.to_radians();
            let longitude = longitude.to_radians();
            points[(0, i)] = latitude.cos() * longitude.cos();
            points[(1, i)] = latitude.cos() * longitude.sin();
            points[(2, i)] = latitude.sin();
        }
        Ok(Self { points, unit: EARTH_RADIUS_KM, is_sphere: true })
    }

    /// The distance between two points: along the great circle on a sphere, and otherwise straight.
    fn distance(&self, i: usize, j: usize) -> f64 {
        let straight = nearest::squared_distance(&self.points, i, j).sqrt();
        if self.is_sphere { 2.0 * (straight / 2.0).min(1.0).asin() } else { straight }
    }
}

/// A point and one of its nearest neighbours.
struct Edge {
    /// The lower node first.
    ends: (usize, usize),
    length: f64,
}

/// The graph of these edges with Gaussian weights. An edge that both its ends chose is taken once.
fn weighted_graph(nodes: Nodes, mut edges: Vec<Edge>, sigma: f64) -> Result<Graph> {
    edges.par_sort_unstable_by_key(|edge| edge.ends);
    edges.dedup_by_key(|edge| edge.ends);
    let weighted = edges.into_iter().map(|Edge { ends: (i, j), length }| {
        // If all lengths are 0 then so is σ, and the formula gives NaN.
        let weight = if length == 0.0 { 1.0 } else { (-(length / sigma).powi(2)).exp().max(MIN_WEIGHT) };
        (i, j, weight)
    });
    Ok(GraphBuilder::new(nodes).edges(weighted).build()?.value)
}

fn warning_if_disconnected(graph: &Graph) -> Option<Note> {
    let components = graph.components();
    if components.len() == 1 {
        return None;
    }
    Some(Note::warning(format!(
        "the graph falls apart into {} components, and the largest has {} of {} points; a larger {COUNT} joins them",
        components.len(),
        components[0].len(),
        graph.node_count()
    )))
}
