//! First guesses for LOBPCG: the eigenvectors of a coarse level, spread over the nodes of each aggregate.

use faer::Mat;

use super::matrices::Pencil;
use crate::error::Result;
use crate::linalg::block::Block;
use crate::linalg::dense::{Eigenpairs, small};
use crate::linalg::multigrid::Hierarchy;
use crate::linalg::panel::{WIDE, for_each_row};

/// The largest level that is decomposed. It takes some tens of milliseconds.
const MAX_COARSE_NODES: usize = 600;
/// The share of a level's eigenvectors that are smooth enough to resemble those of the finest.
const SMOOTH_SHARE: f64 = 0.5;
/// Each guess gets this much noise, so that it holds some of every eigenvector. No level knows of one that changes sign
/// inside an aggregate.
const NOISE: f64 = 0.05;

/// Hands out panels of guesses, from the lowest up.
pub(super) struct Guesses<'a> {
    pencil: &'a Pencil<'a>,
    /// The hierarchy, the depth of the level, and its pairs.
    coarse: Option<(&'a Hierarchy, usize, Eigenpairs<f64>)>,
    /// How many have been handed out, the null vector included.
    given: usize,
}

impl<'a> Guesses<'a> {
    pub fn new(pencil: &'a Pencil<'a>, hierarchy: Option<&'a Hierarchy>, nulls: usize) -> Result<Self> {
        let mut guesses = Self { pencil, coarse: None, given: nulls };
        let Some(hierarchy) = hierarchy else { return Ok(guesses) };
        let is_small = |size: usize| (1..=MAX_COARSE_NODES).contains(&size);
        if let Some(depth) = hierarchy.levels.iter().position(|level| is_small(level.size())) {
            let level = &hierarchy.levels[depth];
            let mut matrix = Mat::zeros(level.size(), level.size());
            for i in 0..level.size() {
                matrix[(i, i)] = level.diagonal(i) / level.mass[i];
                for (j, weight) in level.weights.row(i) {
                    matrix[(i, j)] = -weight / level.mass[i].sqrt() / level.mass[j].sqrt();
                }
            }
            guesses.coarse = Some((hierarchy, depth, small(matrix.as_ref())?));
        }
        Ok(guesses)
    }

    /// The coarse level's eigenvalue at this `index`, if it has one. That of the finest is lower.
    pub fn value(&self, index: usize) -> Option<f64> {
        self.coarse.as_ref()?.2.values.get(index).copied()
    }

    pub fn next_panel(&mut self) -> Block {
        let first = self.given;
        self.given += WIDE;
        let mut panel = self.pencil.random::<WIDE>(first);
        let Some((hierarchy, depth, pairs)) = &self.coarse else { return panel };
        let smooth = ((SMOOTH_SHARE * pairs.values.len() as f64) as usize).saturating_sub(first).min(WIDE);
        for_each_row(panel.panel_mut::<WIDE>(), |i, row| {
            let Some(aggregate) = hierarchy.ancestor(i, *depth) else { return };
            let share = (hierarchy.levels[0].mass[i] / hierarchy.levels[*depth].mass[aggregate]).sqrt();
            for (c, entry) in row[..smooth].iter_mut().enumerate() {
                *entry = NOISE * *entry + share * pairs.vectors[(aggregate, first + c)];
            }
        });
        panel
    }
}
