//! Edges, dots and arrows as SVG elements.

use super::{Dots, Mark};
use crate::plot::Scene;
use crate::plot::colour::{GAP_COLOUR, hex};
use crate::plot::scene::is_sampled;
use crate::plot::svg::{INK, Point, Shape, Svg, VERMILION, palette_colour};

const EDGE_COLOUR: &str = "#999";
const NEGATIVE_COLOUR: &str = "#d7191c";
/// Edges darken where they cross only if they are separate elements. Batches of this many do, in a smaller file.
const EDGES_PER_ELEMENT: usize = 200;
/// An edge has one of these multiples of the usual width: the nearest to the root of its weight over the mean.
const WIDTHS: [f64; 5] = [0.5, 0.7, 1.0, 1.6, 2.6];
/// The opacity of edges is this over the root of their total length, in sizes of the drawing. It does not fall with their
/// number, so that the many short edges of a road map stay visible.
const OPACITY_TIMES_ROOT_LENGTH: f64 = 6.0;
/// Up to this many edges all have arrowheads, unless they lie under their targets. Of more, which would cover the nodes, only a sample do.
pub(super) const MAX_ARROWS: usize = 400;
const SAMPLED_ARROWS: usize = 60;
/// An arrowhead's length and width.
const ARROW_LENGTH: f64 = 5.5;
const ARROW_WIDTH: f64 = 3.6;
/// Dots get an outline if their radius is above this. On smaller ones it would hide the colour.
const MIN_OUTLINED_RADIUS: f64 = 2.0;
/// Over a density, this many dots of the most emphasis and size are drawn again, with at least this radius.
const DOTS_OVER_DENSITY: usize = 60;
const MIN_RADIUS_OVER_DENSITY: f64 = 1.3;

fn length([from, to]: [Point; 2]) -> f64 {
    (to[0] - from[0]).hypot(to[1] - from[1])
}

pub(super) fn draw_edges(svg: &mut Svg, scene: &Scene, dots: &Dots) {
    let edges: Vec<([Point; 2], f64)> =
        scene.edges().map(|(i, j, weight)| ([dots.centres[i], dots.centres[j]], weight)).collect();
    let mean_weight: f64 = edges.iter().map(|(_, weight)| weight.abs() / edges.len() as f64).sum();
    let total_length = edges.iter().map(|&(line, _)| length(line)).sum::<f64>() / dots.area.height();
    let opacity = (OPACITY_TIMES_ROOT_LENGTH / total_length.sqrt()).clamp(0.1, 0.8);
    let usual_width = (dots.usual_radius / 5.0).clamp(0.4, 1.0);

    let mut by_sign_and_width: [[Vec<[Point; 2]>; WIDTHS.len()]; 2] = Default::default();
    for (line, weight) in edges {
        let wanted = (weight.abs() / mean_weight).sqrt();
        let nearest = WIDTHS.windows(2).filter(|pair| pair[0].midpoint(pair[1]) < wanted).count();
        by_sign_and_width[usize::from(weight < 0.0)][nearest].push(line);
    }
    // Dashes show a negative edge in print too.
    let looks = [(EDGE_COLOUR, ""), (NEGATIVE_COLOUR, r#" stroke-dasharray="4 2""#)];
    for (by_width, (colour, dashes)) in by_sign_and_width.iter().zip(looks) {
        for (lines, times) in by_width.iter().zip(WIDTHS) {
            let style =
                format!(r#"stroke-width="{:.2}" stroke-opacity="{opacity:.2}"{dashes}"#, times * usual_width);
            lines.chunks(EDGES_PER_ELEMENT).for_each(|batch| svg.segments(batch, colour, &style));
        }
    }
}

/// Draws the dots, those of more emphasis and then the larger ones on top. Over a density, only the top ones are drawn.
pub(super) fn draw_dots(svg: &mut Svg, dots: &Dots, marks: &[Mark], over_density: bool) {
    let mut order: Vec<usize> = (0..marks.len()).collect();
    order.sort_by(|&a, &b| {
        marks[a].emphasis.total_cmp(&marks[b].emphasis).then(dots.radii[a].total_cmp(&dots.radii[b]))
    });
    if over_density {
        order.drain(..order.len() - DOTS_OVER_DENSITY);
        order.retain(|&node| marks[node].emphasis > 0.0 || dots.radii[node] > MIN_OUTLINED_RADIUS);
    }
    let least_radius = if over_density { MIN_RADIUS_OVER_DENSITY } else { 0.0 };
    let is_outlined = |&node: &usize| {
        dots.radii[node] > MIN_OUTLINED_RADIUS || marks[node].colour.as_array() == GAP_COLOUR.as_array()
    };
    for run in order.chunk_by(|a, b| is_outlined(a) == is_outlined(b)) {
        let outline = if is_outlined(&run[0]) { INK } else { "none" };
        svg.add(format_args!(r#"<g stroke="{outline}" stroke-width="0.4">"#));
        for &node in run {
            svg.marker(
                dots.centres[node],
                dots.radii[node].max(least_radius),
                marks[node].shape,
                &hex(marks[node].colour),
            );
        }
        svg.add("</g>");
    }
}

/// Draws arrowheads where the edges of a directed graph meet their targets, or half-way along a sample of them.
pub(super) fn draw_arrows(svg: &mut Svg, scene: &Scene, dots: &Dots) {
    if !scene.graph.is_directed() {
        return;
    }
    let shows_all = scene.graph.edge_count() <= MAX_ARROWS;
    let line = |i: usize, j: usize| [dots.centres[i], dots.centres[j]];
    let least_length = if shows_all { 0.0 } else { 3.0 * ARROW_LENGTH };
    let long_edges = || scene.edges().filter(|&(i, j, _)| length(line(i, j)) > dots.radii[j] + least_length);
    let count = long_edges().count();
    for (_, (i, j, weight)) in
        long_edges().enumerate().filter(|&(index, _)| shows_all || is_sampled(index, count, SAMPLED_ARROWS))
    {
        let [from, to] = line(i, j);
        let length = length([from, to]);
        let [dx, dy] = [0, 1].map(|axis| (to[axis] - from[axis]) / length);
        let before_target =
            |back: f64, aside: f64| [to[0] - back * dx - aside * dy, to[1] - back * dy + aside * dx];
        let tip = if shows_all { dots.radii[j] } else { length / 2.0 };
        let colour = if weight < 0.0 { NEGATIVE_COLOUR } else { "#555" };
        if !shows_all {
            svg.polyline(
                &[before_target(tip + 2.0 * ARROW_LENGTH, 0.0), before_target(tip, 0.0)],
                colour,
                r#"stroke-width="0.5""#,
            );
        }
        let barb = |side: f64| before_target(tip + ARROW_LENGTH.min(length - tip), side * ARROW_WIDTH / 2.0);
        svg.polygon(&[barb(1.0), before_target(tip, 0.0), barb(-1.0)], colour, r#"class="arrow""#);
    }
}

pub(super) fn draw_ring(svg: &mut Svg, centre: Point, radius: f64) {
    svg.add(format_args!(r#"<g stroke="{}" stroke-width="1.5">"#, palette_colour(VERMILION)));
    svg.marker(centre, radius + 2.5, Shape::Disc, "none");
    svg.add("</g>");
}
