//! Sums over the triangles at each vertex and at each edge.

use std::sync::Arc;

use super::geometry::{Point, area};
use crate::linalg::sparse::add_up_repeats;
use crate::linalg::{SparseMatrix, tabulate};

/// Triangles, and those at each vertex.
#[derive(Clone, Debug)]
pub(super) struct Triangles {
    corners: Arc<Vec<[usize; 3]>>,
    areas: Vec<f64>,
    /// The triangles at vertex i are `around[starts[i]..starts[i + 1]]`, ascending.
    around: Vec<usize>,
    starts: Vec<usize>,
}

impl Triangles {
    pub fn new(corners: Arc<Vec<[usize; 3]>>, positions: &[Point]) -> Self {
        let mut starts = vec![0; positions.len() + 1];
        for &vertex in corners.as_flattened() {
            starts[vertex + 1] += 1;
        }
        for i in 0..positions.len() {
            starts[i + 1] += starts[i];
        }
        let mut next_free = starts.clone();
        let mut around = vec![0; 3 * corners.len()];
        for (place, &vertex) in corners.as_flattened().iter().enumerate() {
            around[next_free[vertex]] = place / 3;
            next_free[vertex] += 1;
        }
        let areas = tabulate(corners.len(), |t| area(corners[t].map(|vertex| positions[vertex])));
        Self { corners, areas, around, starts }
    }

    fn at(&self, vertex: usize) -> &[usize] {
        &self.around[self.starts[vertex]..self.starts[vertex + 1]]
    }

    pub fn area_around(&self, vertex: usize) -> f64 {
        self.at(vertex).iter().map(|&t| self.areas[t]).sum()
    }

    /// The matrix with this `diagonal`, in which each edge has the sum of a `term` for each of its triangles. That gets the
    /// edge's ends, the corner that faces it, and the area. Both ends add in the same order, so it is exactly symmetric.
    pub fn sum_over_edges(
        &self,
        term: &(dyn Fn([usize; 3], f64) -> f64 + Sync),
        diagonal: &(dyn Fn(usize) -> f64 + Sync),
    ) -> SparseMatrix {
        SparseMatrix::par_from_rows(self.starts.len() - 1, &|i, row| {
            for &t in self.at(i) {
                let corners = self.corners[t];
                let own =
                    corners.iter().position(|&corner| corner == i).expect("the triangle is at this vertex");
                let (a, b) = (corners[(own + 1) % 3], corners[(own + 2) % 3]);
                row.push((a as u32, term([i, a, b], self.areas[t])));
                row.push((b as u32, term([i, b, a], self.areas[t])));
            }
            add_up_repeats(row);
            row.push((i as u32, diagonal(i)));
        })
    }
}
