//! Stanford's PLY, as text or binary: the `x`, `y` and `z` of the element `vertex`, and the corners of the element `face`.

use std::path::Path;

use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{ElementDef, Property, PropertyAccess, PropertyAccessResult};

use super::Polygons;
use crate::error::{Error, Result, file_name, quoted};
use crate::io::files::budget::Budget;

const AXES: [&str; 3] = ["x", "y", "z"];
/// The two names that a face's list of corners goes by.
const CORNERS: [&str; 2] = ["vertex_indices", "vertex_index"];
/// An estimate of the memory for an element while it is read.
const BYTES_PER_ELEMENT: usize = 2 * size_of::<Element>();

/// What is kept of an element of any kind.
struct Element {
    position: [f64; 3],
    corners: Vec<u32>,
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self { position: [0.0; 3], corners: Vec::new() }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let is_set = if let Some(axis) = AXES.iter().position(|&axis| axis == name) {
            let value = match property {
                Property::Double(value) => Some(value),
                Property::Int(value) => Some(value.into()),
                other => other.to_f32_lossy().map(f64::from),
            };
            value.map(|value| self.position[axis] = value)
        } else if CORNERS.contains(&name) {
            property.to_u32_list().map(|corners| self.corners = corners)
        } else {
            return PropertyAccessResult::Ignored;
        };
        if is_set.is_some() { PropertyAccessResult::Set } else { PropertyAccessResult::UnsupportedType }
    }
}

pub(super) fn read(path: &Path, bytes: &[u8], budget: &Budget) -> Result<Polygons> {
    let fault = |error: ParseError| {
        let text = error.to_string();
        // The parser's message starts with the line's number, and goes on over several lines.
        let cause = if error.line().is_some() {
            text.split_once(": ").map_or(&*text, |(_, cause)| cause)
        } else {
            &text
        };
        let message =
            format!("this is no sound PLY file: {}", quoted(cause.lines().next().unwrap_or_default()));
        Error::Input { file: file_name(path), line: error.line(), message }
    };
    let parser = Parser::<Element>::new();
    let mut reader = Reader::new(bytes);
    let header = parser.read_header(&mut reader).map_err(fault)?;
    let mut polygons = Polygons::default();
    for (name, definition) in &header.elements {
        check(definition, bytes.len()).map_err(|message| Error::input(path, message))?;
        budget.check(definition.count, BYTES_PER_ELEMENT)?;
        let elements = parser.read_payload_for_element(&mut reader, definition, &header).map_err(fault)?;
        match name.as_str() {
            "vertex" => polygons.vertices.extend(elements.iter().map(|vertex| vertex.position)),
            "face" => {
                elements.iter().for_each(|face| polygons.push_face(face.corners.iter().map(|&i| i as usize)))
            }
            _ => {}
        }
        polygons.check_size(budget)?;
    }
    Ok(polygons)
}

/// Fails unless an element has the properties that are needed, and can fit in a file of this `size`.
fn check(element: &ElementDef, size: usize) -> Result<(), String> {
    let has = |name: &&str| element.properties.contains_key(*name);
    match element.name.as_str() {
        name if element.count > size => Err(format!(
            "the header declares {} of {}, more than the file can hold; it may be cut short",
            element.count,
            quoted(name)
        )),
        "vertex" if !AXES.iter().all(has) => Err("the vertices need the properties x, y and z".into()),
        "face" if element.count > 0 && !CORNERS.iter().any(has) => {
            Err("the faces need the property vertex_indices".into())
        }
        "tristrips" => Err("strips of triangles are not read; save the mesh with plain faces".into()),
        _ => Ok(()),
    }
}
