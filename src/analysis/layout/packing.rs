//! Gives each component's drawing an area by its number of nodes, and packs the drawings on shelves, from the largest
//! down. The lengths below are matters of taste.

use super::Point;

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
/// A component is minor if the largest has over this many times its nodes.
const LARGEST_OVER_MINOR: usize = 4;
/// The minor components together get at most this share of the area of the others, unless that would leave each of their
/// nodes less than the least area.
const MINOR_SHARE: f64 = 0.25;
const MIN_AREA: f64 = 0.02;

/// The area of a node in each of the `components`. It is 1, or less in minor ones that would crowd out the largest.
pub(super) fn areas_per_node(components: &[Vec<usize>]) -> Vec<f64> {
    let major_count =
        components.partition_point(|nodes| LARGEST_OVER_MINOR * nodes.len() >= components[0].len());
    let (major, minor) = components.split_at(major_count);
    let node_count = |components: &[Vec<usize>]| components.iter().map(Vec::len).sum::<usize>() as f64;
    let minor_area = (MINOR_SHARE * node_count(major) / node_count(minor)).clamp(MIN_AREA, 1.0);
    (0..components.len()).map(|index| if index < major_count { 1.0 } else { minor_area }).collect()
}

/// One component at its final size, with the corner of its bounding box at the origin.
pub(super) struct Drawing {
    pub points: Vec<Point>,
    /// The size of the bounding box, with the gap.
    size: Point,
}

impl Drawing {
    /// Moves and scales a component's points. Each node gets this `area`.
    pub fn new(mut points: Vec<Point>, area: f64) -> Self {
        let [low, high] = bounding_box(points.iter().copied());
        let extent = (high.x - low.x).max(high.y - low.y).max(NEGLIGIBLE_LENGTH);
        let scale = area.sqrt() * ((points.len() as f64).sqrt() - SIDE_REDUCTION) / extent;
        for point in &mut points {
            *point = Point { x: scale * (point.x - low.x), y: scale * (point.y - low.y) };
        }
        let gap = area.sqrt() * GAP;
        Self { points, size: Point { x: scale * (high.x - low.x) + gap, y: scale * (high.y - low.y) + gap } }
    }
}

/// The corner of each drawing, where they fill shelves from the top down. The first is the largest.
pub(super) fn pack_on_shelves(drawings: &[Drawing]) -> Vec<Point> {
    fill_shelves(&Vec::from_iter(drawings.iter().map(|drawing| drawing.size)), ASPECT_RATIO)
}

/// The same, or in columns from left to right if they can then be drawn larger.
pub(super) fn pack(drawings: &[Drawing]) -> Vec<Point> {
    let transposed = |point: Point| Point { x: point.y, y: point.x };
    let transposed_sizes: Vec<Point> = drawings.iter().map(|drawing| transposed(drawing.size)).collect();
    let in_columns: Vec<Point> =
        fill_shelves(&transposed_sizes, 1.0 / ASPECT_RATIO).into_iter().map(transposed).collect();
    let on_shelves = pack_on_shelves(drawings);
    let height = |corners: &[Point]| {
        let far_corner = |(corner, drawing): (&Point, &Drawing)| Point {
            x: corner.x + drawing.size.x,
            y: corner.y + drawing.size.y,
        };
        height_of_frame(corners.iter().zip(drawings).map(far_corner).chain([corners[0]]))
    };
    if height(&in_columns) < height(&on_shelves) { in_columns } else { on_shelves }
}

/// The height of the least frame of the usual shape that holds the `points`.
pub(super) fn height_of_frame(points: impl Iterator<Item = Point>) -> f64 {
    let [low, high] = bounding_box(points);
    f64::max((high.x - low.x) / ASPECT_RATIO, high.y - low.y)
}

/// The corners of boxes of these `sizes`, which fill one shelf after another from left to right.
fn fill_shelves(sizes: &[Point], aspect_ratio: f64) -> Vec<Point> {
    let area: f64 = sizes.iter().map(|size| size.x * size.y).sum();
    let shelf_width = (aspect_ratio * area).sqrt().max(sizes[0].x);

    let mut corners = Vec::with_capacity(sizes.len());
    let mut corner = Point { x: 0.0, y: 0.0 };
    let mut shelf_height = 0.0;
    for size in sizes {
        let overflows = corner.x + size.x > shelf_width + NEGLIGIBLE_LENGTH;
        let wastes_height = shelf_height > TALL_SHELF && MAX_HEIGHT_RATIO * size.y < shelf_height;
        if overflows || wastes_height {
            corner = Point { x: 0.0, y: corner.y + shelf_height };
            shelf_height = 0.0;
        }
        corners.push(corner);
        corner.x += size.x;
        shelf_height = f64::max(shelf_height, size.y);
    }
    corners
}

/// The least and the greatest x and y of some `points`.
fn bounding_box(points: impl Iterator<Item = Point>) -> [Point; 2] {
    let mut low = Point { x: f64::MAX, y: f64::MAX };
    let mut high = Point { x: f64::MIN, y: f64::MIN };
    for point in points {
        low = Point { x: point.x.min(low.x), y: point.y.min(low.y) };
        high = Point { x: point.x.max(high.x), y: point.y.max(high.y) };
    }
    [low, high]
}
