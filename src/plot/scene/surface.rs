//! A view of a mesh: along the axis in which it is thinnest, with only the vertices that face the viewer.

use faer::Mat;
use foldhash::HashMap;

use super::scene::Scene;
use crate::graph::{Graph, Mesh};

/// The picture is cut into squares of this many times the mean length of an edge, so that the front leaves few of them empty.
const SQUARE_IN_EDGES: f64 = 2.0;
/// A vertex is hidden if it lies this many times a square's side behind the foremost of its square. Less would hide a slope.
const DEPTH_IN_SQUARES: f64 = 3.0;

impl Scene {
    /// The front of the `mesh` that this `graph` was read from. A graph with further nodes gets a layout of its own.
    pub fn of_mesh(graph: &Graph, mesh: &Mesh) -> Self {
        let position = |name| Some(mesh.positions()[mesh.graph().nodes().position(name)?]);
        let Some(points) = graph.nodes().iter().map(position).collect::<Option<Vec<[f64; 3]>>>() else {
            return Self::new(graph);
        };
        let extent = |axis: usize| {
            let along = || points.iter().map(|point| point[axis]);
            along().fold(f64::MIN, f64::max) - along().fold(f64::MAX, f64::min)
        };
        let depth = [2, 0, 1].into_iter().min_by(|&a, &b| extent(a).total_cmp(&extent(b))).unwrap_or(2);
        // Of the other two axes, the later points upwards.
        let [across, up] = [[1, 2], [0, 2], [0, 1]][depth];

        let length = |i: usize, j: usize| {
            (0..3).map(|axis| (points[i][axis] - points[j][axis]).powi(2)).sum::<f64>().sqrt()
        };
        let side = SQUARE_IN_EDGES * graph.edges().map(|(i, j, _)| length(i, j)).sum::<f64>()
            / graph.edge_count() as f64;
        let square = |point: &[f64; 3]| [across, up].map(|axis| (point[axis] / side).floor() as i64);
        let mut foremost: HashMap<[i64; 2], f64> = HashMap::default();
        for point in &points {
            let front = foremost.entry(square(point)).or_insert(point[depth]);
            *front = front.max(point[depth]);
        }
        let is_in_front =
            |&i: &usize| foremost[&square(&points[i])] - points[i][depth] <= DEPTH_IN_SQUARES * side;
        let visible: Vec<usize> = (0..points.len()).filter(is_in_front).collect();
        let coordinates = Mat::from_fn(points.len(), 2, |i, j| points[i][[across, up][j]]);
        Self::placed(graph, coordinates.as_ref(), &visible)
    }
}
