//! The edges that labels spread along, and searches through them.

use std::collections::BinaryHeap;

use crate::error::counted;
use crate::graph::{Components, Graph};
use crate::linalg::sparse::BreadthFirst;
use crate::linalg::{Block, SparseMatrix};
use crate::note::Note;
use crate::option::UNWEIGHTED;

/// The least weight, as a share of its component's largest. Squares of its inverse are still far from overflowing.
const MIN_WEIGHT: f64 = 1e-100;

/// The positive edges between different nodes, without direction, and with 1 as each component's largest weight.
pub(super) struct Links {
    pub weights: SparseMatrix,
    /// The sums of the rows, and 1 for an isolated node, so that every row of a system has a diagonal.
    pub degrees: Vec<f64>,
}

/// Where a search from some nodes has led.
pub(super) struct Reach {
    pub is_reached: Vec<bool>,
    /// The most hops from a reached node to the nearest start.
    pub hops: usize,
}

impl Links {
    pub fn of(graph: &Graph, notes: &mut Vec<Note>) -> Self {
        if graph.is_directed() {
            notes.push(Note::remark("labels spread both ways along an edge, so direction is dropped"));
        }
        let mut weights = graph.without_surface().to_undirected().links().clone();
        let negative = weights.entries().filter(|&(i, j, weight)| i < j && weight < 0.0).count();
        if negative > 0 {
            notes.push(Note::warning(format!(
                "labels do not spread along the {} of negative weight; {UNWEIGHTED} treats all edges alike",
                counted(negative, "edge")
            )));
            weights = SparseMatrix::from_rows(weights.size(), |i, row| {
                row.extend(weights.row(i).filter(|&(_, weight)| weight > 0.0));
            });
        }
        let weights = rescaled(&weights, &Components::new(&weights, graph.nodes()));
        let row_sum = |i| weights.row(i).map(|(_, weight)| weight).reduce(|sum, weight| sum + weight);
        let degrees = (0..weights.size()).map(|i| row_sum(i).unwrap_or(1.0)).collect();
        Self { weights, degrees }
    }

    pub fn size(&self) -> usize {
        self.degrees.len()
    }

    /// L + `shift`·D.
    pub fn laplacian(&self, shift: f64) -> SparseMatrix {
        SparseMatrix::from_rows(self.size(), |i, row| {
            row.extend(self.weights.row(i).map(|(j, weight)| (j, -weight)));
            row.push((i, (1.0 + shift) * self.degrees[i]));
        })
    }

    /// Searches breadth first from all `starts` at once.
    pub fn reach(&self, starts: impl Iterator<Item = usize>) -> Reach {
        let mut search = BreadthFirst::new(self.weights.pattern());
        starts.for_each(|node| search.discover(node));
        let mut is_reached = vec![false; self.size()];
        let mut levels = 0usize;
        while search.queue_length() > 0 {
            for _ in 0..search.queue_length() {
                if let Some(visit) = search.visit_next() {
                    is_reached[visit.node] = true;
                }
            }
            levels += 1;
        }
        Reach { is_reached, hops: levels.saturating_sub(1) }
    }

    /// Gives each `pending` node the row of the other node to which it has the path whose weakest edge is strongest,
    /// by Prim's algorithm. The harmonic solution tends to this as the weights grow further apart.
    pub fn copy_along_widest_paths(&self, pending: &[usize], rows: &mut Block) {
        let width = rows.ncols();
        let mut is_pending = vec![false; self.size()];
        for &node in pending {
            is_pending[node] = true;
        }
        // Each entry is (weight, from, to). Positive numbers are in the order of their bits.
        let mut frontier = BinaryHeap::new();
        for &to in pending {
            let edges = self.weights.row(to).filter(|&(from, _)| !is_pending[from]);
            frontier.extend(edges.map(|(from, weight)| (weight.to_bits(), from, to)));
        }
        while let Some((_, from, node)) = frontier.pop() {
            if std::mem::take(&mut is_pending[node]) {
                rows.as_mut_slice().copy_within(from * width..(from + 1) * width, node * width);
                let edges = self.weights.row(node).filter(|&(to, _)| is_pending[to]);
                frontier.extend(edges.map(|(to, weight)| (weight.to_bits(), node, to)));
            }
        }
    }
}

/// Each component's weights divided by their largest, which changes neither method's answer.
fn rescaled(weights: &SparseMatrix, components: &Components) -> SparseMatrix {
    let mut units = vec![0.0; weights.size()];
    for members in components.iter() {
        let entries = members.iter().flat_map(|&i| weights.row(i as usize));
        let largest = entries.map(|(_, weight)| weight).fold(0.0, f64::max);
        for &i in members {
            units[i as usize] = largest;
        }
    }
    SparseMatrix::from_rows(weights.size(), |i, row| {
        row.extend(weights.row(i).map(|(j, weight)| (j, (weight / units[i]).max(MIN_WEIGHT))));
    })
}
