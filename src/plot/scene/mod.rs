//! Where a graph's nodes are drawn, and which of them and of its edges.

use faer::MatRef;

use super::svg::Point;
use crate::analysis::layout;
use crate::error::{Error, Result};
use crate::graph::{Graph, Nodes};
use crate::hash;
use crate::linalg::check_signals;

/// About the most nodes and edges that are drawn. More would make a picture heavier, and no clearer. Judgements.
const MAX_NODES: usize = 25_000;
const MAX_EDGES: usize = 40_000;

/// A graph as it is drawn. Of a large one, only an even sample of the nodes and edges is drawn.
#[derive(Clone, Debug)]
pub struct Scene {
    /// All nodes of the graph.
    pub(super) nodes: Nodes,
    /// The nodes that are drawn, in ascending order.
    pub(super) shown: Vec<usize>,
    /// The place of each of those, in a square from 0 to 1, with y downwards.
    pub(super) places: Vec<Point>,
    /// The edges that are drawn. Their ends are indices into `shown` and `places`.
    pub(super) edges: Vec<[usize; 2]>,
    /// Whether each of those leads from its first end to its second.
    pub(super) is_directed: bool,
    /// How much of the square the places take up. The larger of the two is 1, unless all nodes are on one spot.
    pub(super) width: f64,
    pub(super) height: f64,
    /// What is left out, if anything is.
    pub(super) caption: Option<String>,
}

impl Scene {
    /// The graph in a [`layout`] of its own.
    pub fn new(graph: &Graph) -> Self {
        Self::placed(graph, layout(graph).as_ref(), &Vec::from_iter(0..graph.node_count()))
    }

    /// The graph with its nodes at the first two columns of `coordinates`.
    pub fn at(graph: &Graph, coordinates: MatRef<'_, f64>) -> Result<Self> {
        check_signals(coordinates, graph.node_count(), "nodes")?;
        if coordinates.ncols() < 2 {
            return Err(Error::Invalid("a drawing needs two coordinates for each node".into()));
        }
        Ok(Self::placed(graph, coordinates, &Vec::from_iter(0..graph.node_count())))
    }

    /// Samples the `visible` nodes, and scales the coordinates into the unit square.
    pub(super) fn placed(graph: &Graph, coordinates: MatRef<'_, f64>, visible: &[usize]) -> Self {
        let shown: Vec<usize> =
            sample(visible.len(), MAX_NODES).into_iter().map(|place| visible[place]).collect();
        let edges = sample_edges(graph, &shown);

        // All coordinates are halved, so that no difference between two of them overflows.
        let xs = coordinates.col(0);
        let ys = coordinates.col(1);
        let left = xs.min().unwrap_or(0.0) / 2.0;
        let right = xs.max().unwrap_or(0.0) / 2.0;
        let bottom = ys.min().unwrap_or(0.0) / 2.0;
        let top = ys.max().unwrap_or(0.0) / 2.0;
        let side = (right - left).max(top - bottom).max(f64::MIN_POSITIVE);
        let places =
            shown.iter().map(|&i| [(xs[i] / 2.0 - left) / side, (top - ys[i] / 2.0) / side]).collect();

        let caption = if shown.len() < graph.node_count() {
            Some(format!("{} of {} nodes are drawn", shown.len(), graph.node_count()))
        } else if edges.len() < graph.edge_count() {
            Some(format!("{} of {} edges are drawn", edges.len(), graph.edge_count()))
        } else {
            None
        };
        let width = (right - left) / side;
        let height = (top - bottom) / side;
        Self {
            nodes: graph.nodes().clone(),
            shown,
            places,
            edges,
            is_directed: graph.is_directed(),
            width,
            height,
            caption,
        }
    }

    /// A node's radius, as a share of the picture's size. Within its limits, it lets the nodes cover a fixed area.
    pub(super) fn node_radius(&self) -> f64 {
        const RADIUS_TIMES_ROOT_COUNT: f64 = 0.2;
        const MIN_RADIUS: f64 = 0.0022;
        const MAX_RADIUS: f64 = 0.026;
        (RADIUS_TIMES_ROOT_COUNT / (self.shown.len() as f64).sqrt()).clamp(MIN_RADIUS, MAX_RADIUS)
    }

    /// How opaque edges are. It falls with their total length and not with their number, so that the many short
    /// edges of a road map stay visible.
    pub(super) fn edge_opacity(&self) -> f64 {
        const OPACITY_TIMES_ROOT_LENGTH: f64 = 6.0;
        const MIN_OPACITY: f64 = 0.1;
        const MAX_OPACITY: f64 = 0.8;
        let length = |&[a, b]: &[usize; 2]| {
            let [ax, ay] = self.places[a];
            let [bx, by] = self.places[b];
            (ax - bx).hypot(ay - by)
        };
        let total_length: f64 = self.edges.iter().map(length).sum();
        (OPACITY_TIMES_ROOT_LENGTH / total_length.sqrt()).clamp(MIN_OPACITY, MAX_OPACITY)
    }
}

/// All indices below `count`, or about `limit` of them if that is fewer. A hash picks the same ones every time.
pub(super) fn sample(count: usize, limit: usize) -> Vec<usize> {
    (0..count).filter(|&index| hash::unit(hash::mix(index as u64)) * count as f64 <= limit as f64).collect()
}

/// A sample of the edges between the `shown` nodes, without self-loops. Their ends are indices into `shown`.
fn sample_edges(graph: &Graph, shown: &[usize]) -> Vec<[usize; 2]> {
    let mut edges = Vec::new();
    for (i, j, _) in graph.edges() {
        if i != j
            && let Ok(source) = shown.binary_search(&i)
            && let Ok(target) = shown.binary_search(&j)
        {
            edges.push([source, target]);
        }
    }
    sample(edges.len(), MAX_EDGES).into_iter().map(|index| edges[index]).collect()
}
