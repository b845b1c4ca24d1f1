//! Places in the plane that show a graph's structure. Eigenvectors alone pile most nodes of a real graph on one spot, so
//! they are only the start.
//!
//! Each component is drawn by itself, by `force` or by `stress`, and then the drawings are packed (`packing`).

mod force;
mod packing;
mod stress;

use faer::Mat;
use rayon::prelude::*;

use self::packing::{Drawing, areas_per_node, height_of_frame, pack, pack_on_shelves};
use crate::graph::Graph;
use crate::named::named_enum;

named_enum! {
    /// How nodes are placed.
    #[derive(Default)]
    pub enum Layout {
        /// By stress for an unweighted component that is long and flat, as grids and roads are, and otherwise by forces.
        #[default]
        Auto = "auto",
        /// Edges pull by their weights and all nodes repel each other, which sets communities apart.
        Force = "force",
        /// Distances follow the hops between nodes, whatever the weights. It turns a small world into rings.
        Stress = "stress",
    }
}

/// A place in the plane.
#[derive(Clone, Copy)]
struct Point {
    x: f64,
    y: f64,
}

/// A readable drawing: x and y for each node, with the components side by side. Direction is ignored.
///
/// ```
/// use spectral_gcn::{analysis, io};
///
/// assert_eq!(analysis::layout(&io::read_graph("karate")?).shape(), (34, 2));
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
pub fn layout(graph: &Graph) -> Mat<f64> {
    layout_with(graph, Layout::default())
}

/// A drawing by this `method`.
pub fn layout_with(graph: &Graph, method: Layout) -> Mat<f64> {
    // Opposite weights can cancel when direction is dropped, so the components are found afterwards.
    let graph = graph.to_undirected();
    let components = graph.components();
    // Asking for stress gives the drawing that this function has always given, so there nothing shrinks or turns.
    let areas = match method {
        Layout::Stress => vec![1.0; components.len()],
        _ => areas_per_node(&components),
    };
    let draw = |(nodes, area): (&Vec<usize>, f64)| {
        Drawing::new(draw_component(&graph.subgraph(nodes), method), area)
    };
    let drawings: Vec<Drawing> = components.par_iter().zip(areas).map(draw).collect();
    let corners = if method == Layout::Stress { pack_on_shelves(&drawings) } else { pack(&drawings) };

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

fn draw_component(graph: &Graph, method: Layout) -> Vec<Point> {
    if graph.node_count() <= 2 {
        let earlier_names = |name: &str| graph.nodes().iter().filter(|&other| other < name).count();
        return graph.nodes().iter().map(|name| Point { x: earlier_names(name) as f64, y: 0.0 }).collect();
    }
    match method {
        Layout::Stress => stress::draw(graph),
        Layout::Auto if !graph.is_weighted() && stress::is_long_and_flat(graph) => {
            turned_to_fit(stress::draw(graph))
        }
        _ => turned_to_fit(force::draw(graph)),
    }
}

/// The `points`, turned so that they can be drawn largest. That also sets a grid upright.
fn turned_to_fit(points: Vec<Point>) -> Vec<Point> {
    let turned = |degrees: u8| {
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        points.iter().map(move |&Point { x, y }| Point { x: cos * x - sin * y, y: sin * x + cos * y })
    };
    let frames = (0..180).map(|degrees| (height_of_frame(turned(degrees)), degrees));
    let best = frames.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, degrees)| degrees);
    turned(best).collect()
}
