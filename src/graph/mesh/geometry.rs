//! Points and triangles in space.

/// A triangle has no area if its height is below this share of its longest side. Files hold six or seven digits, so its
/// corners lie on one line as far as they tell.
pub(super) const MIN_HEIGHT_SHARE: f64 = 1e-6;

pub(crate) type Point = [f64; 3];

pub(super) fn has_area([a, b, c]: [Point; 3]) -> bool {
    let squared_sides = [difference(a, b), difference(b, c), difference(c, a)].map(|side| dot(side, side));
    2.0 * area([a, b, c]) > MIN_HEIGHT_SHARE * squared_sides.into_iter().fold(0.0, f64::max)
}

pub(super) fn area(triangle: [Point; 3]) -> f64 {
    0.5 * dot(normal(triangle), normal(triangle)).sqrt()
}

/// It points to the side from which the corners run anticlockwise, and its length is twice the area.
pub(crate) fn normal([a, b, c]: [Point; 3]) -> Point {
    let (u, v) = (difference(b, a), difference(c, a));
    [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
}

pub(super) fn difference(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

pub(crate) fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
