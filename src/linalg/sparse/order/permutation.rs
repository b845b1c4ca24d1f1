//! A new order of the nodes, and matrices in that order.

use faer::{MatMut, MatRef};
use rayon::prelude::*;

use crate::linalg::block::Block;
use crate::linalg::pages::{tabulate, zeroed};
use crate::linalg::scalar::Element;
use crate::linalg::sparse::csr::Csr;
use crate::linalg::sparse::pattern::Pattern;

/// The pieces in which rows are copied. It is several for each thread, so that long rows even out.
const COPY_TASKS: usize = 64;
/// The rows of a block that are put back at once. They stay in the first-level cache from one column to the next.
const STORED_ROWS: usize = 256;

/// A reordering and its inverse.
#[derive(Clone, Debug)]
pub(crate) struct Permutation {
    /// The node at each new position.
    pub nodes: Vec<u32>,
    /// The new position of each node.
    pub positions: Vec<u32>,
}

impl Permutation {
    /// The permutation that puts the `nodes` in this order.
    pub fn new(nodes: Vec<u32>) -> Self {
        let mut positions = vec![0; nodes.len()];
        for (position, &node) in nodes.iter().enumerate() {
            positions[node as usize] = position as u32;
        }
        Self { nodes, positions }
    }

    /// The same for `nodes` that may hold anything, if each comes once.
    pub fn checked(nodes: Vec<u32>) -> Option<Self> {
        if nodes.iter().any(|&node| node as usize >= nodes.len()) {
            return None;
        }
        let order = Self::new(nodes);
        (0..order.nodes.len())
            .all(|position| order.position(order.node(position)) == position)
            .then_some(order)
    }

    /// The node that is at this new `position`.
    pub fn node(&self, position: usize) -> usize {
        self.nodes[position] as usize
    }

    /// The new position of a `node`.
    pub fn position(&self, node: usize) -> usize {
        self.positions[node] as usize
    }

    /// The entries of a vector in the new order.
    pub fn gather(&self, values: &[f64]) -> Vec<f64> {
        tabulate(values.len(), |position| values[self.node(position)])
    }

    /// Fills a `block` with the rows of `x` in the new order. Its further columns become 0.
    pub fn load<T: Element>(&self, block: &mut Block<T>, x: MatRef<'_, T>) {
        block.fill(|position, j| if j < x.ncols() { x[(self.node(position), j)] } else { T::zeroed() });
    }

    /// Writes the first columns of a `block` in the new order to `x`, which is in the old one.
    pub fn store<T: Element>(&self, block: &Block<T>, x: MatMut<'_, T>) {
        x.par_row_chunks_mut(STORED_ROWS).zip(self.positions.par_chunks(STORED_ROWS)).for_each(
            |(mut x, positions)| {
                for j in 0..x.ncols() {
                    for (entry, &position) in x.as_mut().col_mut(j).iter_mut().zip(positions) {
                        *entry = block.as_slice()[position as usize * block.width + j];
                    }
                }
            },
        );
    }

    /// P·M·Pᵀ. Each row keeps the order of its entries, so its sums are rounded as before.
    pub fn reorder<T: bytemuck::Pod + Send + Sync>(&self, matrix: &Csr<T>) -> Csr<T> {
        let old = matrix.pattern();
        let mut offsets = vec![0];
        for &node in &self.nodes {
            offsets.push(offsets[offsets.len() - 1] + old.span(node as usize).len());
        }
        let columns = self.move_rows(old, old.columns(), &offsets, |j| self.positions[j as usize]);
        if let Some(value) = matrix.shared_value() {
            return Csr::with_shared_value(Pattern::new(offsets, columns, old.width()), value);
        }
        let values = self.move_rows(old, matrix.values(), &offsets, |value| value);
        Csr::with_values(Pattern::new(offsets, columns, old.width()), values)
    }

    /// Copies `entries`, which are laid out by the `old` pattern, to the rows' `new_offsets`, each through `change`.
    fn move_rows<V: bytemuck::Pod + Send + Sync>(
        &self,
        old: &Pattern,
        entries: &[V],
        new_offsets: &[usize],
        change: impl Fn(V) -> V + Sync,
    ) -> Vec<V> {
        let mut moved = zeroed(entries.len());
        let rows_per_task = self.nodes.len().div_ceil(COPY_TASKS).max(1);
        let mut tasks = Vec::new();
        let mut rest = moved.as_mut_slice();
        for (task, nodes) in self.nodes.chunks(rows_per_task).enumerate() {
            let first = task * rows_per_task;
            let (target, later) = rest.split_at_mut(new_offsets[first + nodes.len()] - new_offsets[first]);
            tasks.push((nodes, target));
            rest = later;
        }
        tasks.into_par_iter().for_each(|(nodes, target)| {
            let mut filled = 0;
            for &node in nodes {
                let row = &entries[old.span(node as usize)];
                for (slot, &entry) in target[filled..].iter_mut().zip(row) {
                    *slot = change(entry);
                }
                filled += row.len();
            }
        });
        moved
    }
}
