//! Where a graph's nodes are drawn, and how large.

mod surface;

use std::sync::Arc;

use faer::{Mat, MatRef};

pub(super) use self::surface::Surface;
use super::svg::Point;
use crate::analysis::{Layout, layout_with};
use crate::data::Labels;
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::hash;
use crate::linalg::check_signals;

/// A dot's radius grows as this power of its degree over the mean, within these multiples of the usual radius.
const SIZE_EXPONENT: f64 = 0.4;
const MIN_SIZE: f64 = 0.7;
const MAX_SIZE: f64 = 6.0;
/// Coordinates leave no room around a hub, as a layout does.
const MAX_SIZE_AT_COORDINATES: f64 = 2.0;

/// A graph, with a place for each node. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(super) graph: Graph,
    /// The place of each node, in a square from 0 to 1, with y downwards.
    pub(super) places: Arc<[Point]>,
    /// How much of the square the places take up. The larger of the two is 1, unless all nodes are on one spot.
    pub(super) width: f64,
    pub(super) height: f64,
    /// What x and y stand for, unless the places are a layout's, which mean nothing.
    pub(super) rulers: Option<[Ruler; 2]>,
    /// The triangles that are drawn in place of dots and edges.
    pub(super) surface: Option<Arc<Surface>>,
    /// What the nodes are called in pictures, if not by their own names.
    names: Option<Arc<Labels>>,
    /// How many nodes lie beyond the axes, and are drawn at their ends.
    pub(super) beyond_axes: usize,
}

/// The user's units along one axis.
#[derive(Clone, Debug)]
pub(super) struct Ruler {
    pub title: String,
    /// The values at the places 0 and 1.
    ends: [f64; 2],
}

impl Ruler {
    pub fn value_at(&self, place: f64) -> f64 {
        (1.0 - place) * self.ends[0] + place * self.ends[1]
    }
}

impl Scene {
    /// The graph in a [layout](crate::analysis::layout) of its own, or that of a mesh as its shaded surface.
    pub fn new(graph: &Graph) -> Self {
        match Surface::of(graph) {
            Some((surface, view)) => {
                Self { surface: Some(Arc::new(surface)), rulers: None, ..Self::placed(graph, view.as_ref()) }
            }
            None => Self::laid_out(graph, Layout::default()),
        }
    }

    /// The graph in this `layout`.
    pub fn laid_out(graph: &Graph, layout: Layout) -> Self {
        Self { rulers: None, ..Self::placed(graph, layout_with(graph, layout).as_ref()) }
    }

    /// The graph with its nodes at the first two columns of `coordinates`, between axes.
    pub fn at(graph: &Graph, coordinates: MatRef<'_, f64>) -> Result<Self> {
        check_signals(coordinates, graph.node_count(), "nodes")?;
        if coordinates.ncols() < 2 {
            return Err(Error::Invalid("a drawing needs two coordinates for each node".into()));
        }
        Ok(Self::placed(graph, coordinates))
    }

    /// The same nodes and names [`at`](Self::at) other `coordinates`.
    pub fn moved_to(&self, coordinates: MatRef<'_, f64>) -> Result<Self> {
        Ok(Self { names: self.names.clone(), ..Self::at(&self.graph, coordinates)? })
    }

    /// The same with these titles on its axes, if it has any.
    pub fn with_axis_titles(mut self, x_title: &str, y_title: &str) -> Self {
        for (ruler, title) in self.rulers.iter_mut().flatten().zip([x_title, y_title]) {
            ruler.title = title.into();
        }
        self
    }

    /// The same with other `names` for its nodes, such as those of an attribute. A node without one keeps its own.
    pub fn with_names(self, names: Labels) -> Result<Self> {
        self.check_length(names.len())?;
        Ok(Self { names: Some(Arc::new(names)), ..self })
    }

    pub(super) fn name(&self, node: usize) -> &str {
        self.names.as_ref().and_then(|names| names.name(node)).unwrap_or(self.graph.nodes().name(node))
    }

    /// A closer view between the same axes, if a few far nodes leave the rest on a small spot. Those few go to the edge.
    pub fn close_up(&self) -> Option<Self> {
        /// This share of the nodes may lie beyond each side. The view must magnify so many times to be worth having.
        const OUTLIERS: f64 = 0.05;
        const MIN_MAGNIFICATION: f64 = 4.0;

        let rulers = self.rulers.as_ref()?;
        let n = self.places.len();
        let outliers = (OUTLIERS * n as f64) as usize;
        let ranges = [0, 1].map(|axis| {
            let mut along: Vec<f64> = self.places.iter().map(|place| place[axis]).collect();
            along.sort_unstable_by(f64::total_cmp);
            along[outliers]..=along[n - 1 - outliers]
        });
        let side = ranges.iter().map(|range| range.end() - range.start()).fold(0.0, f64::max);
        if side == 0.0 || MIN_MAGNIFICATION * side > 1.0 {
            return None;
        }
        let held = |node: usize, axis: usize| {
            self.places[node][axis].clamp(*ranges[axis].start(), *ranges[axis].end())
        };
        let coordinates = Mat::from_fn(n, 2, |node, axis| rulers[axis].value_at(held(node, axis)));
        let beyond_axes = (0..n).filter(|&node| [held(node, 0), held(node, 1)] != self.places[node]).count();
        let closer = Self::placed(&self.graph, coordinates.as_ref())
            .with_axis_titles(&rulers[0].title, &rulers[1].title);
        Some(Self { names: self.names.clone(), beyond_axes, ..closer })
    }

    /// The same, where the coordinates that it was given had x multiplied by this `factor`, as those of a map have.
    pub(crate) fn with_x_scaled_by(mut self, factor: f64) -> Self {
        if let Some([x_ruler, _]) = &mut self.rulers {
            x_ruler.ends = x_ruler.ends.map(|end| end / factor);
        }
        self
    }

    /// Scales the coordinates into the unit square.
    fn placed(graph: &Graph, coordinates: MatRef<'_, f64>) -> Self {
        // All coordinates are halved, so that no difference between two of them overflows.
        let xs = coordinates.col(0);
        let ys = coordinates.col(1);
        let left = xs.min().unwrap_or(0.0) / 2.0;
        let right = xs.max().unwrap_or(0.0) / 2.0;
        let bottom = ys.min().unwrap_or(0.0) / 2.0;
        let top = ys.max().unwrap_or(0.0) / 2.0;
        let extent = (right - left).max(top - bottom);
        // Nodes that are all on one spot still need axes of some length.
        let side = if extent.is_normal() { extent } else { left.abs().max(top.abs()).max(0.5) };
        let places = xs.iter().zip(ys.iter()).map(|(x, y)| [(x / 2.0 - left) / side, (top - y / 2.0) / side]);
        let ruler =
            |title: &str, start: f64, end: f64| Ruler { title: title.into(), ends: [2.0 * start, 2.0 * end] };
        Self {
            graph: graph.clone(),
            places: places.collect(),
            width: (right - left) / side,
            height: (top - bottom) / side,
            rulers: Some([ruler("x", left, left + side), ruler("y", top, top - side)]),
            surface: None,
            names: None,
            beyond_axes: 0,
        }
    }

    /// Each node's degree, or with direction the mean of its in-degree and its out-degree.
    pub(super) fn degrees(&self) -> Vec<f64> {
        let mut degrees = self.graph.degrees();
        if self.graph.is_directed() {
            degrees
                .iter_mut()
                .zip(self.graph.in_degrees())
                .for_each(|(degree, inward)| *degree = degree.midpoint(inward));
        }
        degrees
    }

    /// The radius of each node's dot, as a multiple of the usual one.
    pub(super) fn sizes(&self) -> Vec<f64> {
        let degrees = self.degrees();
        let mean: f64 = degrees.iter().map(|degree| degree / degrees.len() as f64).sum();
        let max_size = if self.rulers.is_some() { MAX_SIZE_AT_COORDINATES } else { MAX_SIZE };
        let size = |degree: &f64| (degree / mean).powf(SIZE_EXPONENT).clamp(MIN_SIZE, max_size);
        if mean > 0.0 { degrees.iter().map(size).collect() } else { vec![1.0; degrees.len()] }
    }

    /// The edges between different nodes. Those of a mesh all count as positive.
    pub(super) fn edges(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        let is_mesh = self.graph.areas().is_some();
        self.graph
            .edges()
            .filter(|&(i, j, _)| i != j)
            .map(move |(i, j, weight)| (i, j, if is_mesh { 1.0 } else { weight }))
    }

    /// Refuses values that are not one for each node.
    pub(super) fn check_length(&self, count: usize) -> Result<()> {
        let nodes = self.places.len();
        if count != nodes {
            return Err(Error::Invalid(format!("{count} values do not fit {nodes} nodes")));
        }
        Ok(())
    }
}

/// Whether this `index` is among about `limit` out of `count`. A hash picks the same ones every time.
pub(super) fn is_sampled(index: usize, count: usize, limit: usize) -> bool {
    hash::unit(hash::mix(index as u64)) * count as f64 <= limit as f64
}
