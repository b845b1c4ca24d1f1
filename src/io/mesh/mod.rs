//! Files that hold a surface. Each reader gives vertices and faces, and [`Mesh`] does the rest.

mod obj;
mod off;
mod ply;
mod vtk;

use std::path::Path;
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::files::budget::Budget;
use super::files::extension_before_gz;
use super::files::input::Input;
use super::graph::draft::Draft;
use super::graph::options::GraphOptions;
use super::text::Source;
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::graph::{GraphBuilder, Mesh};
use crate::named::named_enum;
use crate::note::Note;
use crate::option::{DIRECTED, UNWEIGHTED};

/// Estimates of the memory that a mesh takes while it is read and built, for a vertex and for a corner of a face.
const BYTES_PER_VERTEX: usize = 160;
const BYTES_PER_CORNER: usize = 120;

named_enum! {
    /// How a file holds a triangle mesh. These formats are only read.
    pub enum MeshFormat {
        /// Wavefront's `.obj`.
        Obj = "obj",
        /// Geomview's `.off`.
        Off = "off",
        /// Stanford's `.ply`, as text or binary.
        Ply = "ply",
        /// VTK's legacy format, `.vtk`, as text or binary.
        Vtk = "vtk",
    }
}

impl MeshFormat {
    /// The format that a file's extension names, if any.
    pub(super) fn of(path: &Path) -> Option<Self> {
        extension_before_gz(path).parse().ok()
    }

    /// The format that the options name, or else the one that the first line or the extension gives away.
    pub(super) fn of_input(input: &Input, options: &GraphOptions) -> Option<Self> {
        if options.mesh_format.is_some() || options.format.is_some() {
            return options.mesh_format;
        }
        let first_line = input.head().split(|byte| b"\r\n".contains(byte)).next()?;
        match first_line.trim_ascii() {
            b"ply" => Some(Self::Ply),
            b"OFF" => Some(Self::Off),
            line if line.starts_with(vtk::MAGIC.as_bytes()) => Some(Self::Vtk),
            _ => Self::of(&input.path),
        }
    }
}

/// What a file lists.
#[derive(Default)]
struct Polygons {
    vertices: Vec<[f64; 3]>,
    /// The corners of all faces end to end, counted from 0, and where each face ends.
    corners: Vec<usize>,
    ends: Vec<usize>,
}

impl Polygons {
    fn push_face(&mut self, corners: impl IntoIterator<Item = usize>) {
        self.corners.extend(corners);
        self.ends.push(self.corners.len());
    }

    /// Adds the triangle of each three vertices in a row.
    fn push_strip(&mut self, strip: &[usize]) {
        for triangle in strip.windows(3) {
            self.push_face(triangle.iter().copied());
        }
    }

    fn faces(&self) -> impl Iterator<Item = &[usize]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.corners[start..end])
    }

    /// Fails if the mesh of what has been read so far would not fit in memory.
    fn check_size(&self, budget: &Budget) -> Result<()> {
        budget.check(1, BYTES_PER_VERTEX * self.vertices.len() + BYTES_PER_CORNER * self.corners.len())
    }
}

/// Reads a mesh. Without weights, its graph is only that of its triangles' sides.
pub(super) fn read(
    input: Input,
    format: MeshFormat,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let (path, budget) = (input.path.clone(), input.budget.clone());
    if options.directed == Some(true) && !options.unweighted {
        return Err(Error::input(
            &path,
            format!("a mesh has no direction; leave out {DIRECTED}, or give {UNWEIGHTED}"),
        ));
    }
    let polygons = match format {
        MeshFormat::Obj => obj::read(&Source::decode(input)?)?,
        MeshFormat::Off => off::read(&Source::decode(input)?)?,
        MeshFormat::Ply => ply::read(&path, &bytes_of(input)?, &budget)?,
        MeshFormat::Vtk => vtk::read(&path, &bytes_of(input)?, &budget)?,
    };
    polygons.check_size(&budget)?;
    let mesh = Mesh::new(&polygons.vertices, polygons.faces())
        .map_err(|error| Error::input(&path, error.message()))?;
    let mesh = Arc::new(mesh.tell(notes));

    let nodes = mesh.graph().nodes().clone();
    let draft = if options.unweighted {
        let sides = mesh
            .full_mass()
            .entries()
            .filter(|&(i, j, _)| i != j)
            .map(|(i, j, _)| [i as u32, j as u32])
            .collect();
        Draft::of_mutual_arcs(nodes, sides, options)
    } else {
        // The graph is built already, and takes the place of one without edges.
        let graph = mesh.graph().clone();
        Draft::from(GraphBuilder::new(nodes)).after_build(|_| Ok(Dataset::new(graph)))
    };
    Ok(draft.after_build(|mut dataset| {
        dataset.mesh = Some(mesh);
        Ok(dataset)
    }))
}

/// The bytes of a file that may be binary. One that starts with a byte-order mark is text, and becomes UTF-8.
fn bytes_of(input: Input) -> Result<Vec<u8>> {
    let budget = input.budget.clone();
    let bytes = input.read_through(|reader| DecodeReaderBytesBuilder::new().strip_bom(true).build(reader))?;
    budget.spend(bytes.len(), 1)?;
    Ok(bytes)
}

/// The words of a `line` before its comment, in OBJ and OFF.
fn words(line: &str) -> std::str::SplitWhitespace<'_> {
    line.split_once('#').map_or(line, |(before, _)| before).split_whitespace()
}

/// The first three `words`, which are of this `line`, as a point.
fn point<'a>(source: &Source, line: &str, mut words: impl Iterator<Item = &'a str>) -> Result<[f64; 3]> {
    let mut next = || {
        source.number(words.next().ok_or_else(|| source.error_in(line, "a vertex needs three coordinates"))?)
    };
    Ok([next()?, next()?, next()?])
}
