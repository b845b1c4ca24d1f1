//! Finds places for names, one after another, so that no two overlap.

use super::svg::{Point, Rect, Svg};

/// The directions from a dot in which its name is tried, from the most to the least usual.
const DIRECTIONS: [Point; 8] =
    [[1.0, 0.0], [-1.0, 0.0], [0.0, -1.0], [0.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
/// The gaps between a dot and its name that are tried. Beyond the first, a line leads from one to the other.
const GAPS: [f64; 4] = [1.5, 9.0, 18.0, 30.0];

/// Covering a dot is worse than standing at the widest gap.
const COST_OF_GAP: usize = 2;
const COST_OF_COVERING: usize = 7;

/// The room that is left for names.
pub(super) struct Placer {
    bounds: Rect,
    names: Vec<Rect>,
    /// What a name should not cover, if it can be helped.
    dots: Vec<Rect>,
}

impl Placer {
    /// Names stay within the `bounds`. The `dots` are given by their centres and radii.
    pub fn new(bounds: Rect, dots: impl Iterator<Item = (Point, f64)>) -> Self {
        let dots = dots.map(|(centre, radius)| Rect::around(centre, 2.0 * radius, 2.0 * radius)).collect();
        Self { bounds, names: Vec::new(), dots }
    }

    /// Takes the room of this `size` right on a `point`, if it is free.
    pub fn on(&mut self, point: Point, [width, height]: Point) -> Option<Point> {
        let rect = Some(Rect::around(point, width, height)).filter(|&rect| self.is_free(rect))?;
        self.names.push(rect);
        Some(point)
    }

    /// Takes room of this `size` near a dot, and returns its centre.
    pub fn beside(&mut self, dot: Point, radius: f64, size: Point) -> Option<Point> {
        let candidate = |gap: f64, direction: Point| {
            let reach = (radius + gap) / direction[0].hypot(direction[1]);
            Rect::around(
                [0, 1].map(|axis| dot[axis] + direction[axis] * (reach + size[axis] / 2.0)),
                size[0],
                size[1],
            )
        };
        let candidates = GAPS
            .into_iter()
            .enumerate()
            .flat_map(|(rank, gap)| DIRECTIONS.map(|way| (rank, candidate(gap, way))));
        let cost = |&(rank, rect): &(usize, Rect)| {
            COST_OF_GAP * rank + COST_OF_COVERING * self.dots.iter().filter(|dot| dot.overlaps(rect)).count()
        };
        let (_, best) = candidates.filter(|&(_, rect)| self.is_free(rect)).min_by_key(cost)?;
        self.on(best.centre(), size)
    }

    fn is_free(&self, rect: Rect) -> bool {
        self.bounds.holds(rect) && !self.names.iter().any(|name| name.overlaps(rect))
    }

    /// Draws a line from a dot to its name, unless they almost touch.
    pub fn draw_leader(svg: &mut Svg, dot: Point, radius: f64, name: Point, size: Point) {
        let end =
            [0, 1].map(|axis| dot[axis].clamp(name[axis] - size[axis] / 2.0, name[axis] + size[axis] / 2.0));
        let length = (end[0] - dot[0]).hypot(end[1] - dot[1]);
        if length > radius + GAPS[0].midpoint(GAPS[1]) {
            let start = [0, 1].map(|axis| dot[axis] + (end[axis] - dot[axis]) * radius / length);
            svg.polyline(&[start, end], "#555", r#"stroke-width="0.7" stroke-dasharray="1 1.3""#);
        }
    }
}
