//! A view of a mesh along the axis in which it is thinnest, lit from the upper left.

use faer::Mat;

use crate::graph::geometry::{Point, dot, normal};
use crate::graph::{Graph, Shape};

/// Most files have y upwards. If y is this many times longer than the other axis in view, it is taken to lie flat.
const LYING_FLAT: f64 = 1.2;
/// The direction of the light in the view, of length 1.
const LIGHT: Point = [-0.36, 0.48, 0.8];
/// The brightness of a triangle that the light only grazes.
const AMBIENT: f64 = 0.4;

/// The triangles of a mesh, ready to be painted over each other.
#[derive(Debug)]
pub(in crate::plot) struct Surface {
    /// The nodes of each triangle, from the farthest triangle to the nearest.
    pub triangles: Vec<[usize; 3]>,
    /// How brightly each triangle is lit, up to 1.
    pub brightness: Vec<f32>,
    /// The axis along which it is seen: x, y or z.
    pub line_of_sight: char,
}

impl Surface {
    /// The surface of a `graph` whose nodes are all vertices of a mesh, and where each is in the view.
    pub fn of(graph: &Graph) -> Option<(Self, Mat<f64>)> {
        let Shape { nodes, positions, corners } = graph.shape()?;
        let vertex_of = |(node, name)| nodes.position_near(name, node);
        let vertices: Vec<usize> = graph.nodes().iter().enumerate().map(vertex_of).collect::<Option<_>>()?;
        let mut node_of = vec![None; positions.len()];
        for (node, &vertex) in vertices.iter().enumerate() {
            node_of[vertex] = Some(node);
        }
        let mut triangles: Vec<[usize; 3]> =
            corners.iter().filter_map(|&[a, b, c]| Some([node_of[a]?, node_of[b]?, node_of[c]?])).collect();

        let points: Vec<Point> = vertices.iter().map(|&vertex| positions[vertex]).collect();
        let [across, up, depth] = axes_of_view(&points);
        // An odd permutation of the axes would show the mirror image, unless one of them is reversed.
        let handedness = if (across + 1) % 3 == up { 1.0 } else { -1.0 };
        let in_view: Vec<Point> =
            points.iter().map(|point| [handedness * point[across], point[up], point[depth]]).collect();

        let nearness = |triangle: &[usize; 3]| triangle.iter().map(|&node| in_view[node][2]).sum::<f64>();
        triangles.sort_by(|a, b| nearness(a).total_cmp(&nearness(b)));
        let brightness = triangles.iter().map(|triangle| lit(triangle.map(|node| in_view[node]))).collect();
        let surface = Self { triangles, brightness, line_of_sight: ['x', 'y', 'z'][depth] };
        Some((surface, Mat::from_fn(in_view.len(), 2, |node, axis| in_view[node][axis])))
    }
}

/// The axes that point across, upwards, and towards the viewer.
fn axes_of_view(points: &[Point]) -> [usize; 3] {
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let along = points.iter().map(|point| point[axis]);
        along.clone().fold(f64::MIN, f64::max) - along.fold(f64::MAX, f64::min)
    });
    if z <= x && z <= y {
        [0, 1, 2]
    } else if y < x {
        [0, 2, 1]
    } else if y > LYING_FLAT * z {
        [1, 2, 0]
    } else {
        [2, 1, 0]
    }
}

/// Lambert's law for the side of a `triangle` that faces the viewer, whichever way its corners run.
fn lit(triangle: [Point; 3]) -> f32 {
    let normal = normal(triangle);
    let cosine = normal[2].signum() * dot(normal, LIGHT) / dot(normal, normal).sqrt();
    (AMBIENT + (1.0 - AMBIENT) * cosine.max(0.0)) as f32
}
