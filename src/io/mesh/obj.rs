//! Wavefront's OBJ: a line `v x y z` for each vertex, and `f a b c …` for each face. All other lines are passed over.
//!
//! The crates for it serve rendering. They split a file by its groups and renumber its vertices, after which signals no
//! longer match.

use super::{Polygons, point, words};
use crate::error::{Result, quoted};
use crate::io::text::{Source, lines};

pub(super) fn read(source: &Source) -> Result<Polygons> {
    let mut polygons = Polygons::default();
    // The corner with the highest number, which may come before its vertex.
    let mut highest = (0, "");
    let mut lines = lines(&source.text);
    let mut of_statement = Vec::new();
    while let Some(line) = lines.next() {
        of_statement.clear();
        of_statement.extend(words(line));
        // A backslash carries a statement on to the next line.
        while of_statement.pop_if(|last| *last == "\\").is_some() {
            of_statement.extend(lines.next().into_iter().flat_map(words));
        }
        match of_statement[..] {
            ["v", ref coordinates @ ..] => {
                polygons.vertices.push(point(source, line, coordinates.iter().copied())?)
            }
            ["f", ref corners @ ..] if corners.len() < 3 => {
                return Err(source.error_in(line, "a face needs three corners; the file may be cut short"));
            }
            ["f", ref corners @ ..] => {
                for &corner in corners {
                    let vertex = vertex_of(source, corner, polygons.vertices.len())?;
                    highest = highest.max((vertex + 1, corner));
                    polygons.corners.push(vertex);
                }
                polygons.push_face([]);
            }
            _ => {}
        }
        polygons.check_size(&source.budget)?;
    }
    let (count, (needed, corner)) = (polygons.vertices.len(), highest);
    if needed > count {
        return Err(source.error_in(corner, format!("there is no vertex {needed}; the file has {count}")));
    }
    Ok(polygons)
}

/// The vertex, from 0, of a `corner` such as `7`, `7/2` or `7//3`. The file counts from 1, or else back from the last of
/// the vertices so far.
fn vertex_of(source: &Source, corner: &str, so_far: usize) -> Result<usize> {
    let number = corner.split_once('/').map_or(corner, |(vertex, _)| vertex);
    let vertex = match number.parse::<isize>() {
        Ok(number @ 1..) => Some(number as usize - 1),
        Ok(number @ ..=-1) => so_far.checked_add_signed(number),
        _ => None,
    };
    vertex.ok_or_else(|| {
        source.error_in(corner, format!("{} is not a vertex; they are numbered from 1", quoted(corner)))
    })
}
