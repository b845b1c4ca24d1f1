//! A triangle mesh as a graph, by linear finite elements (Pinkall and Polthier 1993).
//!
//! An edge weighs ½(cot α + cot β), for the two angles that face it, so D − A is the stiffness matrix K. The weight is
//! negative where α + β > π. Each vertex has a third of its triangles' area as its *lumped mass*. The random-walk Laplacian
//! M⁻¹K then approximates the surface's Laplace–Beltrami operator.

pub(crate) mod geometry;
mod polygons;
mod triangles;

use std::sync::Arc;

use self::geometry::{Point, difference, dot, has_area};
use self::polygons::triangulate;
use self::triangles::Triangles;
use super::{Graph, Merge, Nodes, Weights};
use crate::error::{Error, Result, counted};
use crate::linalg::{SparseMatrix, tabulate};
use crate::note::{Note, Noted};

/// A dense decomposition leaves errors of up to this share of ‖L‖.
const ROUNDING: f64 = 1e-14;
/// As a rule λ₁ ≈ 10/area. So with ‖L‖·area above this, rounding leaves it only five digits.
const MAX_NORM_TIMES_AREA: f64 = 1e10;

/// A surface of triangles.
///
/// ```
/// use spectral_gcn::Mesh;
///
/// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
/// let square = Mesh::new(&corners, [[0, 1, 2], [0, 2, 3]])?.value;
/// // The diagonal faces two right angles, so it weighs nothing.
/// assert_eq!(square.graph().edge_count(), 4);
/// assert_eq!(square.graph().areas().unwrap()[1], 0.5 / 3.0);
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mesh {
    graph: Graph,
    shape: Arc<Shape>,
    triangles: Triangles,
    unused_vertices: usize,
}

/// How a mesh lies in space. Its graph keeps this, so that pictures can show the surface.
#[derive(Debug)]
pub(crate) struct Shape {
    pub nodes: Nodes,
    /// Where each of those nodes is.
    pub positions: Vec<Point>,
    /// The three nodes of each triangle.
    pub corners: Arc<Vec<[usize; 3]>>,
}

impl Mesh {
    /// The mesh of these `faces`, each of which lists its corners among the `vertices`.
    ///
    /// Polygons are cut into triangles. Triangles without area are left out, and so are vertices in no triangle. Each node
    /// is named by its place among the `vertices`, from 0. The notes tell of all that, and of boundaries.
    pub fn new(vertices: &[[f64; 3]], faces: impl IntoIterator<Item: AsRef<[usize]>>) -> Result<Noted<Self>> {
        let mut notes = Vec::new();
        let corners =
            triangulate(vertices, &mut faces.into_iter().map(|face| face.as_ref().to_vec()), &mut notes)?;
        Self::of_triangles(vertices, corners, notes)
    }

    fn of_triangles(
        vertices: &[Point],
        mut corners: Vec<[usize; 3]>,
        mut notes: Vec<Note>,
    ) -> Result<Noted<Self>> {
        let all_triangles = corners.len();
        corners.retain(|triangle| has_area(triangle.map(|vertex| vertices[vertex])));
        if corners.is_empty() {
            return Err(Error::Invalid(
                "the mesh has no triangle with an area; points alone can be joined by knn".into(),
            ));
        }
        if corners.len() < all_triangles {
            notes.push(Note::remark(format!(
                "left out {} without area",
                counted(all_triangles - corners.len(), "triangle")
            )));
        }
        let used = renumber(&mut corners, vertices.len());
        if used.len() < vertices.len() {
            notes.push(Note::remark(format!(
                "left out {} of the {} vertices, which no triangle uses; the others keep their numbers",
                vertices.len() - used.len(),
                vertices.len()
            )));
        }
        let nodes = Nodes::of_vertices(&used, vertices.len())?;
        let positions: Vec<Point> = used.iter().map(|&vertex| vertices[vertex]).collect();
        let corners = Arc::new(corners);
        let triangles = Triangles::new(corners.clone(), &positions);
        let half_cotangent = |[a, b, facing]: [usize; 3], area: f64| {
            dot(difference(positions[a], positions[facing]), difference(positions[b], positions[facing]))
                / (4.0 * area)
        };
        let weights = Weights {
            between: Arc::new(triangles.sum_over_edges(&half_cotangent, &|_| 0.0)),
            loops: vec![0.0; used.len()].into(),
            areas: Some(tabulate(used.len(), |i| triangles.area_around(i) / 3.0).into()),
        };
        let shape = Arc::new(Shape { nodes: nodes.clone(), positions, corners });
        let graph = Graph {
            nodes,
            weights,
            directed: false,
            merge: Merge::default(),
            shape: Some(shape.clone()),
            stored: None,
        };
        let mesh = Self { graph, shape, triangles, unused_vertices: vertices.len() - used.len() };
        notes.extend(mesh.boundary_notes());
        notes.extend(mesh.warning_about_slivers());
        Ok(Noted { value: mesh, notes })
    }

    /// The graph with the cotangent weights and the lumped mass.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Where each of the graph's nodes is.
    pub fn positions(&self) -> &[[f64; 3]] {
        &self.shape.positions
    }

    /// How many vertices were left out, because no triangle uses them.
    pub fn unused_vertices(&self) -> usize {
        self.unused_vertices
    }

    /// The full mass matrix, whose entries are the integrals of the products of two hat functions. The lumped mass has its
    /// row sums.
    pub fn full_mass(&self) -> SparseMatrix {
        self.triangles.sum_over_edges(&|_, area| area / 12.0, &|i| self.triangles.area_around(i) / 6.0)
    }

    /// Tells of edges with only one triangle, and warns if the surface is cut along them.
    fn boundary_notes(&self) -> Vec<Note> {
        let uses = self.triangles.sum_over_edges(&|_, _| 1.0, &|_| 0.0);
        let ends: Vec<usize> =
            uses.entries().filter(|&(_, _, count)| count == 1.0).map(|(i, _, _)| i).collect();
        if ends.is_empty() {
            return Vec::new();
        }
        let edges = counted(ends.len() / 2, "edge");
        let mut notes =
            vec![Note::remark(format!("the surface has a boundary of {edges}, through which nothing flows"))];
        let mut places: Vec<[u64; 3]> = ends
            .chunk_by(usize::eq)
            .map(|same| self.positions()[same[0]].map(|x| (x + 0.0).to_bits()))
            .collect();
        let on_boundary = places.len();
        places.sort_unstable();
        places.dedup();
        if places.len() < on_boundary {
            notes.push(Note::warning(format!(
                "{} of the boundary's vertices lie exactly on others, so the surface is cut open there; merge them if it \
                 is meant to be whole",
                on_boundary - places.len()
            )));
        }
        notes
    }

    fn warning_about_slivers(&self) -> Option<Note> {
        let areas = self.graph.areas()?;
        let rate = |i: usize| self.graph.weights.laplacian_diagonal(i) / areas[i];
        let stiffest = (0..areas.len()).max_by(|&a, &b| rate(a).total_cmp(&rate(b)))?;
        (rate(stiffest) * areas.iter().sum::<f64>() > MAX_NORM_TIMES_AREA).then(|| {
            Note::warning(format!(
                "the triangles at vertex {} are so small or thin that polynomial filters are slow, and that the eigenvalues \
                 of a full basis may be off by {:.0e}; collapse their shortest edges",
                self.graph.nodes().name(stiffest), ROUNDING * rate(stiffest)
            ))
        })
    }
}

/// Numbers the vertices that the `triangles` use from 0, in their present order, and returns their former numbers.
fn renumber(triangles: &mut [[usize; 3]], vertex_count: usize) -> Vec<usize> {
    let mut is_used = vec![false; vertex_count];
    for &vertex in triangles.as_flattened() {
        is_used[vertex] = true;
    }
    let used: Vec<usize> = (0..vertex_count).filter(|&vertex| is_used[vertex]).collect();
    let mut new_numbers = vec![0; vertex_count];
    for (new, &vertex) in used.iter().enumerate() {
        new_numbers[vertex] = new;
    }
    for vertex in triangles.as_flattened_mut() {
        *vertex = new_numbers[*vertex];
    }
    used
}
