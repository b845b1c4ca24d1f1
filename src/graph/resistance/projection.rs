//! Estimates resistances by random projections (Spielman and Srivastava 2011).
//!
//! Each edge e drives the current ±√wₑ from one of its ends to the other, with a random sign qₑ. The potentials z that
//! result have E(zᵤ − zᵥ)² = R(u, v), for all pairs at once.
//!
//! For an edge, E qₑ√wₑ(zᵤ − zᵥ) is its *leverage* wₑR(u, v) too. That varies less where the leverage is high, and not at
//! all for a bridge.

use faer::Mat;
use rayon::prelude::*;

use super::{BATCH, Circuit, rounding_warning};
use crate::error::Result;
use crate::graph::components::find;
use crate::hash;
use crate::linalg::Block;
use crate::linalg::solve::network::Solver;
use crate::note::Note;
use crate::option::TOLERANCE;

/// The chance that any estimate misses the tolerance.
const FAILURE_CHANCE: f64 = 0.01;
/// The error that a solve may leave in the energy norm, as a share of the tolerance, so that it does not show beside the
/// random one.
const SOLVE_SHARE: f64 = 0.02;
/// From this leverage on, the second estimate is taken. It has the smaller variance from ⅓.
const HIGH_LEVERAGE: f64 = 0.5;

/// How many projections to draw, and from which seed.
pub(super) struct Projection {
    pub count: usize,
    tolerance: f64,
    seed: u64,
}

impl Projection {
    /// Enough for all of so many `pairs` to meet the `tolerance`, by Achlioptas's bound (2003).
    pub fn within(tolerance: f64, pairs: usize, seed: u64) -> Self {
        let exponent = tolerance.powi(2) / 4.0 - tolerance.powi(3) / 6.0;
        let count = (2.0 * pairs.max(1) as f64 / FAILURE_CHANCE).ln() / exponent;
        Self { count: count.ceil() as usize, tolerance, seed }
    }

    pub fn note(&self) -> Note {
        let Self { count, tolerance, .. } = *self;
        let typical = (2.0 / count as f64).sqrt();
        Note::remark(format!(
            "exact resistances would take too long, so they are estimated from {count} random projections: the relative \
             error is typically {typical:.2}, and with a chance of 99% nowhere above the {TOLERANCE} of {tolerance}"
        ))
    }

    /// qₑ of the edge from `u` to `v` in one batch, as a bit for each projection. It flips with the edge's direction.
    fn signs(&self, batch: usize, u: usize, v: usize) -> u64 {
        let bits =
            hash::pair(hash::pair(self.seed, batch as u64), ((u.min(v) as u64) << 32) | u.max(v) as u64);
        if u < v { bits } else { !bits }
    }

    /// The resistances of the `pairs`, which may be `all_edges`.
    pub fn estimate(
        &self,
        circuit: &Circuit<'_>,
        solver: &Solver,
        pairs: &[(usize, usize)],
        all_edges: bool,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<f64>> {
        let weights = circuit.graph.links();
        let sign = |bits: u64, j: usize| if (bits >> j) & 1 == 1 { 1.0 } else { -1.0 };
        // For each pair, the sums of (zᵤ − zᵥ)² and of qₑ(zᵤ − zᵥ).
        let mut sums = vec![[0.0; 2]; pairs.len()];
        let batches = self.count.div_ceil(BATCH);
        let mut rows = Block::zeros(weights.size(), BATCH);
        let mut columns = Mat::zeros(weights.size(), BATCH);
        // The currents have a length of √n, and their part along an eigenvector of λ is only √λ. The potentials are right
        // once the residual is well below that for the least λ.
        let allowed_residual =
            SOLVE_SHARE * self.tolerance * (tightest_bottleneck(circuit) / weights.size() as f64).sqrt();
        let mut residual = 0.0f64;
        for batch in 0..batches {
            rows.as_mut_slice().par_chunks_mut(BATCH).enumerate().for_each(|(u, currents)| {
                currents.fill(0.0);
                for (v, weight) in weights.row(u) {
                    let (bits, root) = (self.signs(batch, u, v), weight.sqrt());
                    currents.iter_mut().enumerate().for_each(|(j, current)| *current += sign(bits, j) * root);
                }
            });
            rows.store(columns.as_mut());
            let left = batch * BATCH..batches * BATCH;
            residual = residual.max(circuit.solve(solver, &mut columns, allowed_residual, left)?);
            rows.fill(|i, j| columns[(i, j)]);
            sums.par_iter_mut().zip(pairs).for_each(|([squares, signed], &(u, v))| {
                let bits = self.signs(batch, u, v);
                for (j, (at_u, at_v)) in rows.row(u).iter().zip(rows.row(v)).enumerate() {
                    *squares += (at_u - at_v).powi(2);
                    *signed += sign(bits, j) * (at_u - at_v);
                }
            });
        }
        notes.extend(rounding_warning(residual, allowed_residual));

        let draws = (batches * BATCH) as f64;
        let of_pair = |(&[squares, signed], &(u, v)): (&[f64; 2], &(usize, usize))| {
            let weight = weights.get(u, v);
            if weight * squares / draws < HIGH_LEVERAGE {
                return squares / draws;
            }
            (weight.sqrt() * signed / draws).min(1.0) / weight
        };
        let mut values: Vec<f64> = sums.iter().zip(pairs).map(of_pair).collect();
        if all_edges {
            let edge_weights: Vec<f64> = pairs.iter().map(|&(u, v)| weights.get(u, v)).collect();
            meet_foster(&mut values, &edge_weights, weights.size() - circuit.grounds.len());
        }
        Ok(values)
    }
}

/// About the least eigenvalue above 0 that a narrow cut gives the normalized Laplacian. Nodes are joined along their edges
/// from the heaviest down, and this is the least ratio of such an edge to the volume of the smaller group that it joins.
fn tightest_bottleneck(circuit: &Circuit<'_>) -> f64 {
    let mut edges: Vec<(usize, usize, f64)> =
        circuit.graph.links().entries().filter(|&(i, j, _)| i < j).collect();
    edges.sort_by(|a, b| b.2.total_cmp(&a.2));
    let mut parents: Vec<u32> = (0..circuit.degrees.len() as u32).collect();
    let mut volumes = circuit.degrees.clone();
    let mut least = 1.0f64;
    for &(i, j, weight) in &edges {
        let [a, b] = [i, j].map(|node| find(&mut parents, node as u32) as usize);
        if a != b {
            least = least.min(weight / volumes[a].min(volumes[b]));
            parents[a] = b as u32;
            volumes[b] += volumes[a];
        }
    }
    // An edge of an ordinary weight may cross a bottleneck while its sides are still small.
    least.min(0.5 / edges.len() as f64)
}

/// By Foster's theorem (1949) the leverages of all edges sum to the `rank` of L. What is missing is shared out by their
/// variances, so that a bridge keeps its value.
fn meet_foster(resistances: &mut [f64], weights: &[f64], rank: usize) {
    let leverages = || resistances.iter().zip(weights).map(|(resistance, weight)| resistance * weight);
    let missing = rank as f64 - leverages().sum::<f64>();
    let variance: f64 = leverages().map(|leverage| leverage * (1.0 - leverage)).sum();
    // In a forest nothing varies, and only rounding is missing.
    if variance > missing.abs() {
        for (resistance, weight) in resistances.iter_mut().zip(weights) {
            *resistance *= 1.0 + missing / variance * (1.0 - *resistance * weight);
        }
    }
}
