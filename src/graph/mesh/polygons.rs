//! Cuts faces into triangles, by clipping *ears*: corners whose triangle with their two neighbours lies inside the face.

use super::geometry::{MIN_HEIGHT_SHARE, Point, dot, has_area, normal};
use crate::error::{Error, Result, counted};
use crate::note::Note;

/// Finding an ear can take a time that grows with the square of the corners. A face with more is taken to be convex.
const MAX_CORNERS_TO_TEST: usize = 256;

/// The triangles of the `faces`.
pub(super) fn triangulate(
    vertices: &[Point],
    faces: &mut dyn Iterator<Item = Vec<usize>>,
    notes: &mut Vec<Note>,
) -> Result<Vec<[usize; 3]>> {
    /// Fourth powers of lengths must stay in range.
    const MAX_COORDINATE: f64 = 1e60;

    let mut triangles = Vec::new();
    let mut polygons = 0;
    for (number, face) in faces.enumerate() {
        if face.len() < 3 {
            return Err(Error::Invalid(format!(
                "face {number} has {}, and needs three",
                counted(face.len(), "corner")
            )));
        }
        for &vertex in &face {
            let fault = match vertices.get(vertex) {
                None => format!("but the {} vertices are numbered from 0", vertices.len()),
                Some(point) if point.iter().all(|x| x.abs() <= MAX_COORDINATE) => continue,
                Some(_) => format!("which has a coordinate that is NaN or beyond {MAX_COORDINATE:e}"),
            };
            return Err(Error::Invalid(format!("face {number} has the vertex {vertex}, {fault}")));
        }
        polygons += usize::from(face.len() > 3);
        clip_ears(face, vertices, &mut triangles);
    }
    if polygons > 0 {
        notes.push(Note::remark(format!(
            "cut {} of more than three corners into triangles",
            counted(polygons, "face")
        )));
    }
    Ok(triangles)
}

/// Adds the triangles of one face. What has no ear, because it crosses itself or has no area, is cut as a fan.
fn clip_ears(mut face: Vec<usize>, vertices: &[Point], triangles: &mut Vec<[usize; 3]>) {
    while (4..=MAX_CORNERS_TO_TEST).contains(&face.len()) {
        let normals = fan(&face).map(|triangle| normal(triangle.map(|vertex| vertices[vertex])));
        let up = normals.fold([0.0; 3], |sum, normal| [0, 1, 2].map(|axis| sum[axis] + normal[axis]));
        let around = |first: usize| [0, 1, 2].map(|step| face[(first + step) % face.len()]);
        let Some(first) = (0..face.len()).find(|&first| is_ear(around(first), &face, vertices, up)) else {
            break;
        };
        triangles.push(around(first));
        face.remove((first + 1) % face.len());
    }
    triangles.extend(fan(&face));
}

/// The triangles between the first corner and each side that does not touch it.
fn fan(face: &[usize]) -> impl Iterator<Item = [usize; 3]> + '_ {
    face[1..].windows(2).map(|side| [face[0], side[0], side[1]])
}

/// Whether three `corners` in a row turn the way that the `face` does, as seen from `up`, and no other lies in their triangle
/// or on its sides.
fn is_ear(corners: [usize; 3], face: &[usize], vertices: &[Point], up: Point) -> bool {
    let [a, b, c] = corners.map(|vertex| vertices[vertex]);
    let turn = |triangle: [Point; 3]| dot(normal(triangle), up);
    let whole = turn([a, b, c]);
    let is_inside = |p: Point| {
        [[a, b, p], [b, c, p], [c, a, p]].into_iter().all(|part| turn(part) >= -MIN_HEIGHT_SHARE * whole)
    };
    let mut others = face.iter().filter(|vertex| !corners.contains(vertex));
    whole > 0.0 && has_area([a, b, c]) && !others.any(|&vertex| is_inside(vertices[vertex]))
}
