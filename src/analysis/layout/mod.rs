//! Places in the plane whose distances follow the hops between nodes. Eigenvectors alone pile most nodes
//! of a real graph on one spot, so they make a poor picture.
//!
//! Each component is drawn by itself (`stress`), and scaled to an area in proportion to its nodes. The drawings
//! are then packed on shelves, from the largest down. The lengths below are matters of taste.

mod stress;

use faer::Mat;
use rayon::prelude::*;

use crate::graph::Graph;

/// The space between two drawings. The unit is the side of the area that one node gets.
const GAP: f64 = 1.0;
/// A drawing of n nodes is √n less this across, since the gap around it is part of its area.
const SIDE_REDUCTION: f64 = 0.7;
/// The width over the height that the whole picture aims at.
const ASPECT_RATIO: f64 = 1.2;
/// On a shelf taller than `TALL_SHELF`, a drawing that is this many times lower would waste the space below it.
const MAX_HEIGHT_RATIO: f64 = 3.0;
const TALL_SHELF: f64 = 6.0;
/// A length that counts as 0: the extent of a single node, or the rounding in a sum of widths.
const NEGLIGIBLE_LENGTH: f64 = 1e-9;

/// A place in the plane.
#[derive(Clone, Copy)]
struct Point {
    x: f64,
    y: f64,
}

/// A readable drawing: x and y for each node, with the components side by side. Weights are ignored.
pub fn layout(graph: &Graph) -> Mat<f64> {
    // Opposite weights can cancel when direction is dropped, so the components are found afterwards.
    let graph = graph.to_undirected();
    let components = graph.components();
    let drawings: Vec<Drawing> =
        components.par_iter().map(|nodes| Drawing::new(stress::draw(&graph.subgraph(nodes)))).collect();
    let corners = pack_on_shelves(&drawings);

    let mut places = Mat::zeros(graph.node_count(), 2);
    for ((nodes, drawing), corner) in components.iter().zip(&drawings).zip(corners) {
        for (&i, point) in nodes.iter().zip(&drawing.points) {
            places[(i, 0)] = corner.x + point.x;
            // The shelves go down from the top, and y goes up.
            places[(i, 1)] = -(corner.y + point.y);
        }
    }
    places
}

/// One component at its final size, with the corner of its bounding box at the origin.
struct Drawing {
    points: Vec<Point>,
    /// The size of the bounding box, with the gap.
    width: f64,
    height: f64,
}

impl Drawing {
    /// Moves and scales a component's points.
    fn new(mut points: Vec<Point>) -> Self {
        let mut low = Point { x: f64::MAX, y: f64::MAX };
        let mut high = Point { x: f64::MIN, y: f64::MIN };
        for point in &points {
            low = Point { x: point.x.min(low.x), y: point.y.min(low.y) };
            high = Point { x: point.x.max(high.x), y: point.y.max(high.y) };
        }
        let extent = (high.x - low.x).max(high.y - low.y).max(NEGLIGIBLE_LENGTH);
        let scale = ((points.len() as f64).sqrt() - SIDE_REDUCTION) / extent;
        for point in &mut points {
            *point = Point { x: scale * (point.x - low.x), y: scale * (point.y - low.y) };
        }
        Self { points, width: scale * (high.x - low.x) + GAP, height: scale * (high.y - low.y) + GAP }
    }
}

/// The corner of each drawing, where they fill one shelf after another from left to right. The first is the largest.
fn pack_on_shelves(drawings: &[Drawing]) -> Vec<Point> {
    let area: f64 = drawings.iter().map(|drawing| drawing.width * drawing.height).sum();
    let shelf_width = (ASPECT_RATIO * area).sqrt().max(drawings[0].width);

    let mut corners = Vec::with_capacity(drawings.len());
    let mut corner = Point { x: 0.0, y: 0.0 };
    let mut shelf_height = 0.0;
    for drawing in drawings {
        let overflows = corner.x + drawing.width > shelf_width + NEGLIGIBLE_LENGTH;
        let wastes_height = shelf_height > TALL_SHELF && MAX_HEIGHT_RATIO * drawing.height < shelf_height;
        if overflows || wastes_height {
            corner = Point { x: 0.0, y: corner.y + shelf_height };
            shelf_height = 0.0;
        }
        corners.push(corner);
        corner.x += drawing.width;
        shelf_height = f64::max(shelf_height, drawing.height);
    }
    corners
}
