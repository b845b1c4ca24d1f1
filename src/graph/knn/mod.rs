//! The graph that joins each point to its k nearest, with the weights exp(−d²/σ²).
//!
//! One σ suits points of even density. Where it varies, exp(−d²/σᵢσⱼ) with a σ for each point keeps the sparse
//! regions and the outliers attached (Zelnik-Manor and Perona 2004).

mod all_pairs;
mod columns;
mod nearest;
mod space;

use faer::MatRef;
use rayon::prelude::*;

use self::space::Space;
use super::{Graph, GraphBuilder, Nodes};
use crate::error::{Error, Result};
use crate::linalg::check_signals;
use crate::named::named_enum;
use crate::note::{Note, Noted, rounded};
use crate::option::{COUNT, OptionName};
use crate::resources::Resources;

const GEOGRAPHIC: OptionName = OptionName("geographic");
const METRIC: OptionName = OptionName("metric");
const SIGMA: OptionName = OptionName("sigma");
const STANDARDIZE: OptionName = OptionName("standardize");

/// The neighbours of each point, unless the options say otherwise.
const DEFAULT_COUNT: usize = 8;
/// The least weight of an edge. An outlier's weights would otherwise round to 0, and leave it without neighbours.
const MIN_WEIGHT: f64 = 1e-12;
/// A point's σ counts as 0 up to this share of its neighbour's. A judgement: copies may differ by the rounding of
/// single precision.
const SCALE_OF_COPIES: f64 = 1e-6;
/// An estimate of the memory of one edge, in the lists that lead to the graph.
const BYTES_PER_EDGE: f64 = 96.0;
/// Two copies of each coordinate are held at a time: the scaled one, and one for standardising or for the search.
const BYTES_PER_COORDINATE: f64 = 16.0;

named_enum! {
    /// How the distance between two points is measured.
    #[derive(Default)]
    pub enum Metric {
        /// ‖a − b‖.
        #[default]
        Euclidean = "euclidean",
        /// 1 − cos θ, for the angle θ between a and b. It ignores their lengths, as suits word counts and embeddings.
        Cosine = "cosine",
    }
}

/// How to join points.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct KnnOptions {
    /// The neighbours of each point; by default 8, or all if they are fewer. An edge is kept if either end chooses it.
    pub count: Option<usize>,
    /// The σ of the weights. By default it is the mean distance from a point to its neighbours.
    pub sigma: Option<f64>,
    /// Gives each point a σ of its own, in place of `sigma`: the distance to the farthest of its neighbours.
    pub local_sigma: bool,
    /// How distances are measured.
    pub metric: Metric,
    /// First gives each column the mean 0 and the standard deviation 1, for columns in different units.
    pub standardize: bool,
    /// The columns are latitude and longitude in degrees, and distances are kilometres along the Earth.
    pub geographic: bool,
    /// The memory limit and the progress callback.
    pub resources: Resources,
}

impl KnnOptions {
    /// Whether the columns are to be measured as plain numbers, which rules out distances along the Earth.
    pub(crate) fn rescales_points(&self) -> bool {
        self.standardize || self.metric != Metric::Euclidean
    }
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

    /// The same for named points, with a warning if the graph falls apart or one column's scale swamps the others.
    ///
    /// ```
    /// use spectral_gcn::{Graph, KnnOptions, Metric, Nodes};
    ///
    /// let points = spectral_gcn::faer::mat![[1.0, 0.0], [0.0, 1.0], [9.0, 1.0], [1.0, 9.0]];
    /// let mut options = KnnOptions::default();
    /// options.count = Some(1);
    /// options.metric = Metric::Cosine;
    /// options.local_sigma = true;
    /// let graph = Graph::knn_with(Nodes::numbered(4)?, points.as_ref(), &options)?.value;
    /// assert_eq!(graph.components(), [[0, 2], [1, 3]]);
    /// # Ok::<(), spectral_gcn::Error>(())
    /// ```
    pub fn knn_with(nodes: Nodes, points: MatRef<'_, f64>, options: &KnnOptions) -> Result<Noted<Self>> {
        Self::knn_of_columns(nodes, points, &[], options)
    }

    /// The same, where messages call the columns by these `names`.
    pub(crate) fn knn_of_columns(
        nodes: Nodes,
        points: MatRef<'_, f64>,
        names: &[String],
        options: &KnnOptions,
    ) -> Result<Noted<Self>> {
        check_signals(points, nodes.len(), "nodes")?;
        let k = options.count.unwrap_or(points.nrows().saturating_sub(1).clamp(1, DEFAULT_COUNT));
        check_options(points, k, options)?;

        let space = space_of(&nodes, points, options)?;
        let neighbors = nearest::neighbors(&space.points, k, &options.resources)?;
        let edge = |(index, &j): (usize, &usize)| {
            let i = index / k;
            Edge { ends: (i.min(j), i.max(j)), length: space.distance(i, j) }
        };
        let edges: Vec<Edge> = neighbors.par_iter().enumerate().map(edge).collect();
        let width = Width::of(&edges, k, &space, options);
        let graph = weighted_graph(nodes, edges, &width)?;

        let mut notes = vec![describe_weights(k, &width, &space, options)];
        if !options.geographic && !options.standardize {
            notes.extend(columns::warning_if_swamped(points, names));
        }
        notes.extend(warning_if_disconnected(&graph));
        Ok(Noted { value: graph, notes })
    }
}

/// Refuses a k or a σ that is out of range, options that conflict, and work that does not fit in memory.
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
    if options.sigma.is_some() && options.local_sigma {
        return Err(Error::Usage(format!("{SIGMA} is either one number or local, and cannot be both")));
    }
    if options.geographic && options.rescales_points() {
        return Err(Error::Usage(format!(
            "{GEOGRAPHIC} measures along the Earth, so {STANDARDIZE} and {METRIC} do not apply"
        )));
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

/// The points as the options would have them measured.
fn space_of(nodes: &Nodes, points: MatRef<'_, f64>, options: &KnnOptions) -> Result<Space> {
    if options.geographic {
        return Space::earth(nodes, points);
    }
    let standardized = options.standardize.then(|| columns::standardized(points));
    let points = standardized.as_ref().map_or(points, |points| points.as_ref());
    match options.metric {
        Metric::Euclidean => Ok(Space::euclidean(points)),
        Metric::Cosine => Space::cosine(nodes, points),
    }
}

/// A point and one of its nearest neighbours.
struct Edge {
    /// The lower node first.
    ends: (usize, usize),
    length: f64,
}

/// The σ of the weights, in the unit of the edges' lengths.
enum Width {
    Global(f64),
    /// One for each point.
    Local(Vec<f64>),
}

impl Width {
    /// The width for `edges` that hold each point's `k` neighbours in turn.
    fn of(edges: &[Edge], k: usize, space: &Space, options: &KnnOptions) -> Self {
        if options.local_sigma {
            let longest = |chosen: &[Edge]| chosen.iter().map(|edge| edge.length).fold(0.0, f64::max);
            return Self::Local(edges.chunks(k).map(longest).collect());
        }
        Self::Global(match options.sigma {
            Some(sigma) => sigma / space.unit,
            None => edges.iter().map(|edge| edge.length).sum::<f64>() / edges.len() as f64,
        })
    }

    /// The σ of the edge between two points.
    fn between(&self, i: usize, j: usize) -> f64 {
        let sigmas = match self {
            Self::Global(sigma) => return *sigma,
            Self::Local(sigmas) => sigmas,
        };
        let smaller = sigmas[i].min(sigmas[j]);
        let larger = sigmas[i].max(sigmas[j]);
        // A point whose neighbours are all copies of it has no scale, and takes that of the other end.
        if smaller <= SCALE_OF_COPIES * larger { larger } else { smaller.sqrt() * larger.sqrt() }
    }
}

/// The graph of these edges with Gaussian weights. An edge that both its ends chose is taken once.
fn weighted_graph(nodes: Nodes, mut edges: Vec<Edge>, width: &Width) -> Result<Graph> {
    edges.par_sort_unstable_by_key(|edge| edge.ends);
    edges.dedup_by_key(|edge| edge.ends);
    let weighted = edges.into_iter().map(|Edge { ends: (i, j), length }| {
        let sigma = width.between(i, j);
        // If all lengths are 0 then so is σ, and the formula gives NaN.
        let weight = if length == 0.0 { 1.0 } else { (-(length / sigma).powi(2)).exp().max(MIN_WEIGHT) };
        (i, j, weight)
    });
    Ok(GraphBuilder::new(nodes).edges(weighted).build()?.value)
}

/// Says how the edges were chosen and weighted.
fn describe_weights(k: usize, width: &Width, space: &Space, options: &KnnOptions) -> Note {
    let metric = if options.metric == Metric::Cosine { " by d = 1 − cos θ" } else { "" };
    let columns = if options.standardize { " in the standardised columns" } else { "" };
    let weights = match width {
        Width::Global(sigma) => {
            let unit = if options.geographic { " km" } else { "" };
            format!("exp(−d²/σ²) with σ = {}{unit}", rounded(sigma * space.unit))
        }
        Width::Local(_) => "exp(−d²/σᵢσⱼ), where a point's σ is the distance to the farthest of them".into(),
    };
    Note::remark(format!("each point has its {k} nearest neighbours{metric}{columns}, weighted by {weights}"))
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
