//! Geomview's OFF: a keyword, the numbers of vertices, faces and edges, a line for each vertex, and one for each face with
//! the number of its corners first. Normals and colours at the ends of lines are passed over.

use super::{Polygons, point, words};
use crate::error::{Result, quoted};
use crate::io::text::{Source, lines};

pub(super) fn read(source: &Source) -> Result<Polygons> {
    let mut lines = lines(&source.text).filter(|line| words(line).next().is_some());
    let (vertex_count, face_count) = header(source, &mut lines)?;
    let mut polygons = Polygons::default();
    for line in lines.by_ref().take(vertex_count) {
        polygons.vertices.push(point(source, line, words(line))?);
        polygons.check_size(&source.budget)?;
    }
    source.check_count("vertices", vertex_count, polygons.vertices.len())?;
    for line in lines {
        let mut words = words(line);
        let corners = source.count(words.next().unwrap_or(line))?;
        for _ in 0..corners {
            let word = words.next().ok_or_else(|| {
                source.error_in(line, format!("the face has fewer than its {corners} corners"))
            })?;
            let vertex = source.count(word)?;
            if vertex >= vertex_count {
                return Err(source.error_in(
                    word,
                    format!("there is no vertex {vertex}; the {vertex_count} are numbered from 0"),
                ));
            }
            polygons.corners.push(vertex);
        }
        polygons.push_face([]);
        polygons.check_size(&source.budget)?;
    }
    source.check_count("faces", face_count, polygons.ends.len())?;
    Ok(polygons)
}

/// The numbers of vertices and faces. The keyword may be missing, or share their line, as it does in ModelNet.
fn header<'a>(source: &Source, lines: &mut impl Iterator<Item = &'a str>) -> Result<(usize, usize)> {
    let mut line = lines.next().unwrap_or_default();
    if let Some((prefix, rest)) = line.split_once("OFF") {
        // These letters announce textures, colours and normals. Others change the number of coordinates.
        if !prefix.trim().chars().all(|letter| "STCN".contains(letter)) || rest.contains("BINARY") {
            return Err(
                source.error_in(line, format!("{} is not read; save the mesh as plain OFF", quoted(line)))
            );
        }
        line = if words(rest).next().is_some() { rest } else { lines.next().unwrap_or_default() };
    }
    match words(line).collect::<Vec<_>>()[..] {
        [vertices, faces, ..] => Ok((source.count(vertices)?, source.count(faces)?)),
        _ => Err(source.error_in(line, "an OFF file starts with the numbers of its vertices and faces")),
    }
}
