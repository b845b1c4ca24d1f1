//! The eigenpairs that have been found. All further vectors are kept orthogonal to them.

use rayon::prelude::*;

use super::matrices::Pencil;
use crate::error::Result;
use crate::linalg::block::Block;
use crate::linalg::dense::Eigenpairs;
use crate::linalg::lowest::request::Request;
use crate::linalg::pages::zeros;
use crate::linalg::panel::for_each_row;

/// The rows of the answer that a thread writes at once. Their rows of a panel stay in the first-level cache.
const STORED_ROWS: usize = 256;

/// Orthonormal vectors whose residuals have been checked, in panels of N columns. Columns without one are 0.
pub(super) struct Locked<const N: usize> {
    pub panels: Vec<Block>,
    /// Each eigenvalue and its vector's column, ascending.
    pairs: Vec<(f64, usize)>,
    /// It is 1 if the null vector is known, and otherwise 0. That has the first column, and is not among the pairs.
    pub nulls: usize,
}

impl<const N: usize> Locked<N> {
    pub fn new(pencil: &Pencil<'_>, null: Option<&[f64]>) -> Self {
        let as_panel = |null: &[f64]| {
            let mut panel = Block::zeros(null.len(), N);
            for_each_row(panel.panel_mut::<N>(), |i, row| row[0] = null[pencil.order.node(i)]);
            panel
        };
        let panels = Vec::from_iter(null.map(as_panel));
        Self { nulls: panels.len(), panels, pairs: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.pairs.len()
    }

    /// The eigenvalues, ascending.
    pub fn values(&self) -> Vec<f64> {
        self.pairs.iter().map(|&(value, _)| value).collect()
    }

    /// The `count`-th lowest of these eigenvalues and the `others`, if there are that many.
    pub fn last_wanted(&self, count: usize, others: impl Iterator<Item = f64>) -> Option<f64> {
        let mut values = self.values();
        values.extend(others);
        values.sort_unstable_by(f64::total_cmp);
        values.get(count - 1).copied()
    }

    /// Locks those of the first `columns` of the `panels` that meet the request's tolerance, and says how many they are.
    pub fn add(
        &mut self,
        pencil: &Pencil<'_>,
        request: &Request<'_, f64>,
        mut panels: Vec<Block>,
        columns: usize,
    ) -> Result<usize> {
        if columns == 0 {
            return Ok(0);
        }
        panels.truncate(columns.div_ceil(N));
        pencil.orthonormalize::<N>(&mut panels, columns, &Vec::from_iter(&self.panels), None)?;
        let before = self.len();
        let mut scratch = Block::zeros(pencil.size(), N);
        for (index, panel) in panels.into_iter().enumerate() {
            let [values, residuals] = pencil.residuals::<N>(&panel, None, &mut scratch)?;
            let first = self.panels.len() * N;
            self.panels.push(panel);
            for c in 0..N.min(columns - index * N) {
                if residuals[c] <= request.tolerance {
                    self.pairs.push((values[c], first + c));
                } else {
                    self.clear(first + c);
                }
            }
        }
        self.pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(self.len() - before)
    }

    /// Forgets all but the lowest `count` pairs.
    pub fn truncate(&mut self, count: usize) {
        for (_, column) in self.pairs.split_off(count) {
            self.clear(column);
        }
    }

    fn clear(&mut self, column: usize) {
        for_each_row(self.panels[column / N].panel_mut::<N>(), |_, row| row[column % N] = 0.0);
    }

    /// The null vector, the pairs that were asked for, and the rest of the last one's eigenspace, in the user's order of rows.
    pub fn into_pairs(self, pencil: &Pencil<'_>, request: &Request<'_, f64>) -> Eigenpairs<f64> {
        let limit = self.pairs[request.count - 1].0 + request.cluster_width;
        let mut pairs = vec![(0.0, 0); self.nulls];
        pairs.extend(self.pairs.iter().take_while(|&&(value, _)| value <= limit));
        let mut vectors = zeros(pencil.size(), pairs.len());
        for (index, panel) in self.panels.into_iter().enumerate() {
            let columns = pairs.iter().enumerate().filter(|(_, (_, column))| column / N == index);
            let moves: Vec<(usize, usize)> =
                columns.map(|(place, (_, column))| (place, column % N)).collect();
            let rows = panel.panel::<N>();
            let tiles =
                vectors.par_row_chunks_mut(STORED_ROWS).zip(pencil.order.positions.par_chunks(STORED_ROWS));
            tiles.for_each(|(mut tile, positions)| {
                for &(place, c) in &moves {
                    for (entry, &position) in tile.as_mut().col_mut(place).iter_mut().zip(positions) {
                        *entry = rows[position as usize][c];
                    }
                }
            });
        }
        Eigenpairs { values: pairs.iter().map(|&(value, _)| value).collect(), vectors }
    }
}
