//! Block Lanczos on T = (A − σM)⁻¹M, whose eigenvalues μ = 1/(λ − σ) are largest where λ is nearest σ (Ericsson and Ruhe
//! 1980).
//!
//! 1. Extend an orthonormal basis V by T times its last panel, with full reorthogonalisation.
//! 2. Take the Ritz pairs (μ, y) of VᵀMTV. If the basis is full, keep only the half that is nearest σ (Wu and Simon 2000).
//! 3. Once the wanted ones have converged, give Ty/μ for each. That costs no solve, and its residual is smaller by a factor
//!    of |λ − σ|.

use std::ops::Range;

use faer::{Mat, MatRef};

use super::matrices::Pencil;
use crate::error::{Error, Result};
use crate::linalg::block::Block;
use crate::linalg::dense::{Eigenpairs, small};
use crate::linalg::factor::Factor;
use crate::linalg::panel::transform;
use crate::linalg::products::product;

/// A basis that has been full this often without convergence is given up.
const MAX_RESTARTS: usize = 20;
/// With m vectors of n rows, convergence is tested after this many times m²/n more. The tests then cost less than the steps.
const ROWS_PER_SQUARE: usize = 16;

/// An approximate eigenvalue.
#[derive(Clone, Copy)]
pub(super) struct Ritz {
    /// λ.
    pub value: f64,
    /// ‖Ty − μy‖ / |μ|.
    pub error: f64,
    /// ‖Ax − λMx‖ for x = Ty/μ.
    pub residual: f64,
    /// Its place among the eigenvalues of VᵀMTV.
    index: usize,
}

/// Gets the Ritz values, ascending, and says which of them to end with, or else nothing to go on.
pub(super) type Choose<'a> = dyn FnMut(&[Ritz]) -> Result<Option<Range<usize>>> + 'a;

pub(super) struct Lanczos<'a, const N: usize> {
    pub pencil: &'a Pencil<'a>,
    /// That of A − σM, and σ.
    pub factor: &'a Factor,
    pub shift: f64,
    /// What the basis is kept orthogonal to.
    pub deflated: &'a [Block],
    /// The most panels in the basis.
    pub capacity: usize,
    pub has_huge_rows: bool,
}

impl<const N: usize> Lanczos<'_, N> {
    /// The chosen vectors and their number, from the random panel of this `draw`.
    pub fn run(&self, draw: usize, choose: &mut Choose<'_>) -> Result<(Vec<Block>, usize)> {
        let mut basis = vec![self.pencil.random::<N>(draw)];
        self.pencil.orthonormalize::<N>(&mut basis, N, &Vec::from_iter(self.deflated), None)?;
        if self.has_huge_rows {
            // One step clears the noise out of those rows, where its rounding would outweigh the lowest eigenvalues.
            basis = vec![self.times_last(&basis)];
            self.pencil.orthonormalize::<N>(&mut basis, N, &Vec::from_iter(self.deflated), None)?;
        }
        // The lower triangle of VᵀMTV, without the last panel of V.
        let mut projected = Mat::zeros(self.capacity * N, self.capacity * N);
        let mut restarts = 0;
        let mut next_test = 0;
        let mut is_restarted = false;
        loop {
            let size = basis.len() * N;
            let coefficients = self.extend(&mut basis, std::mem::take(&mut is_restarted))?;
            let (in_basis, coupling) = coefficients.get(self.deflated.len() * N.., ..).split_at_row(size);
            projected.get_mut(size - N..size, ..size).copy_from(in_basis.transpose());
            let is_full = basis.len() > self.capacity;
            if size < next_test && !is_full {
                continue;
            }

            let pairs = small(projected.get(..size, ..size))?;
            // TVy = μVy + (the next panel)·(this column of the residuals).
            let residuals = product(coupling, pairs.vectors.get(size - N.., ..));
            let ritz = self.ritz_values(&pairs.values, residuals.as_ref());
            if let Some(chosen) = choose(&ritz)? {
                let chosen = &ritz[chosen];
                let change = Mat::from_fn(size + N, chosen.len(), |i, j| {
                    match (i.checked_sub(size), chosen[j].index) {
                        (None, index) => pairs.vectors[(i, index)],
                        (Some(row), index) => residuals[(row, index)] / pairs.values[index],
                    }
                });
                transform::<N>(&[], &mut basis, change.as_ref());
                return Ok((basis, chosen.len()));
            }
            if is_full {
                restarts += 1;
                if restarts > MAX_RESTARTS {
                    return Err(Error::Numerical("shift-invert Lanczos did not converge".into()));
                }
                projected = self.restart(&mut basis, &pairs);
                is_restarted = true;
            }
            next_test = basis.len() * N + ROWS_PER_SQUARE * size * size / self.pencil.size();
        }
    }

    /// T times the last panel of the `basis`.
    fn times_last(&self, basis: &[Block]) -> Block {
        let mut next = Block::zeros(self.pencil.size(), N);
        self.pencil.apply_mass::<N>(&basis[basis.len() - 1], &mut next);
        self.factor.solve_panel::<N>(next.panel_mut());
        next
    }

    /// One step. It returns the coefficients of T times the last panel, in the deflated panels and the new basis.
    fn extend(&self, basis: &mut Vec<Block>, is_restarted: bool) -> Result<Mat<f64>> {
        let mut next = [self.times_last(basis)];
        let earlier: Vec<&Block> = self.deflated.iter().chain(&*basis).collect();
        // But for rounding, and but for the step after a restart, only the last two panels have a share in it.
        let nearest = (!is_restarted).then_some(2);
        let coefficients = self.pencil.orthonormalize::<N>(&mut next, N, &earlier, nearest)?;
        basis.extend(next);
        Ok(coefficients)
    }

    fn ritz_values(&self, inverses: &[f64], residuals: MatRef<'_, f64>) -> Vec<Ritz> {
        let of_inverse = |(index, &mu): (usize, &f64)| {
            let error = residuals.col(index).norm_l2() / mu.abs();
            // Without a negative eigenvalue, a μ below 0 is the rounding of a tiny one.
            let mu = if self.factor.is_positive_definite() { mu.abs() } else { mu };
            Ritz { value: self.shift + mu.recip(), error, residual: error / mu.abs(), index }
        };
        let mut ritz: Vec<Ritz> = inverses.iter().enumerate().map(of_inverse).collect();
        ritz.sort_by(|a, b| a.value.total_cmp(&b.value));
        ritz
    }

    /// Replaces the basis by the Ritz vectors of the largest |μ| and its last panel. It returns their projected matrix.
    fn restart(&self, basis: &mut Vec<Block>, pairs: &Eigenpairs<f64>) -> Mat<f64> {
        let mut kept: Vec<usize> = (0..pairs.values.len()).collect();
        kept.sort_by(|&a, &b| pairs.values[b].abs().total_cmp(&pairs.values[a].abs()));
        kept.truncate(self.capacity / 2 * N);
        let last = basis.pop();
        transform::<N>(
            &[],
            basis,
            Mat::from_fn(pairs.values.len(), kept.len(), |i, j| pairs.vectors[(i, kept[j])]).as_ref(),
        );
        basis.truncate(self.capacity / 2);
        basis.extend(last);
        let mut projected = Mat::zeros(self.capacity * N, self.capacity * N);
        for (place, &index) in kept.iter().enumerate() {
            projected[(place, place)] = pairs.values[index];
        }
        projected
    }
}
