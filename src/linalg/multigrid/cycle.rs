//! One multigrid cycle, which gives x ≈ A⁻¹b. On each level:
//!
//! 1. Smooth: a few steps x ← x + ω(b − Ax), starting from 0.
//! 2. Add up the residual on each aggregate, solve for that on the next level, and add the result to x.
//! 3. Smooth again.
//!
//! The solve in step 2 is two steps of conjugate gradients, each with a cycle of its own. That is Notay and Vassilevski's
//! K-cycle (2008), which keeps the quality from falling with the number of levels. Each level's matrix is scaled to a
//! diagonal of 1, and is in single precision where that loses nothing.

use std::f64::consts::PI;

use super::aggregate::LEFT_OUT;
use super::hierarchy::{Hierarchy, Level};
use crate::error::Result;
use crate::linalg::block::Block;
use crate::linalg::factor::{Factor, FactorPattern, Survey};
use crate::linalg::pages::tabulate;
use crate::linalg::panel::{RowProducts, column_dots, for_each_row, sum_over_rows};
use crate::linalg::precondition::Preconditioner;
use crate::linalg::real::Real;
use crate::linalg::sparse::Csr;
use crate::resources::Resources;

/// The smoothing on the finest level, and on the others. Those are visited more often, and gain less by more steps.
const FINE_SMOOTHING: Smoothing = Smoothing { sweeps: 3, from: 0.15 };
const COARSE_SMOOTHING: Smoothing = Smoothing { sweeps: 1, from: 0.6 };
/// A signal that is constant on aggregates has too much energy at their borders, so the coarse solve gives too little. It
/// is multiplied by this (Braess 1995). It and the smoothing were tuned on a cube and on nearest neighbours in space.
const OVERCORRECTION: f64 = 1.6;
/// A level is visited twice only if it has this many times fewer entries than the one above, so that the cost stays linear.
const MIN_SHRINKAGE_FOR_TWO_VISITS: f64 = 2.5;
/// Single precision is used if the diagonals of all levels, each over its mass, lie within this factor of the largest.
/// Rounding to 10⁻⁷ then leaves the smoothest signals a digit or two.
const MAX_SPREAD_IN_SINGLE: f64 = 1e6;

/// The steps before and after a coarse solve.
#[derive(Clone, Copy)]
struct Smoothing {
    sweeps: usize,
    /// They damp the eigenvalues from here to 2, the top of a scaled level's spectrum. The next level sees to the rest.
    from: f64,
}

impl Smoothing {
    /// The ω of a step. Together they are the inverse roots of a Chebyshev polynomial.
    fn damping(self, sweep: usize) -> f64 {
        let angle = PI * (sweep as f64 + 0.5) / self.sweeps as f64;
        2.0 / (2.0 + self.from + (2.0 - self.from) * angle.cos())
    }
}

impl Hierarchy {
    /// An approximate inverse of Z⁻¹(L + `shift`·mass)Z⁻¹, for the finest level's L and the Z whose square is its mass.
    pub fn preconditioner<const N: usize>(
        &self,
        shift: f64,
        resources: &Resources,
    ) -> Result<Box<dyn Preconditioner<N>>> {
        // With negative weights the diagonal is raised, so that no eigenvalue of the scaled matrix exceeds 2.
        let diagonal_of = |level: &Level| {
            tabulate(level.size(), |i| {
                level.excess[i]
                    + shift * level.mass[i]
                    + level.weights.row(i).map(|(_, w)| w.max(0.0)).sum::<f64>()
            })
        };
        let diagonals: Vec<Vec<f64>> = self.levels.iter().map(diagonal_of).collect();
        let rates = || {
            let nodes = self
                .levels
                .iter()
                .zip(&diagonals)
                .flat_map(|(level, diagonal)| diagonal.iter().zip(&level.mass));
            nodes.map(|(diagonal, mass)| diagonal / mass).filter(|&rate| rate > 0.0)
        };
        Ok(if rates().fold(0.0, f64::max) <= MAX_SPREAD_IN_SINGLE * rates().fold(f64::INFINITY, f64::min) {
            Box::new(Cycle::<f32>::new(self, shift, &diagonals, N, resources)?)
        } else {
            Box::new(Cycle::<f64>::new(self, shift, &diagonals, N, resources)?)
        })
    }
}

struct Cycle<T: Real> {
    /// What takes a vector to the finest level's scaling, and a solution back.
    scales: Vec<f64>,
    stages: Vec<Stage<T>>,
    coarsest: Coarsest,
    b: Block<T>,
    x: Block<T>,
}

/// A level that has a coarser one.
struct Stage<T: Real> {
    matrix: Csr<T>,
    smoothing: Smoothing,
    /// Pᵀ and P, between this level's scaling and the next one's.
    restriction: Csr<T>,
    prolongation: Vec<(u32, T)>,
    scratch: Block<T>,
    /// The right-hand side and the solution on the next level.
    coarse_b: Block<T>,
    coarse_x: Block<T>,
    /// For a second visit there: the first solution times the matrix, and the second solution.
    second_visit: Option<[Block<T>; 2]>,
}

/// The last level, which is solved exactly.
struct Coarsest {
    /// The factor of its matrix before scaling, and the roots of that matrix's diagonal.
    factor: Factor,
    roots: Vec<f64>,
    rows: Block,
}

impl<T: Real> Cycle<T> {
    fn new(
        hierarchy: &Hierarchy,
        shift: f64,
        diagonals: &[Vec<f64>],
        width: usize,
        resources: &Resources,
    ) -> Result<Self> {
        let levels = &hierarchy.levels;
        let inverse_root = |diagonal: f64| if diagonal > 0.0 { diagonal.sqrt().recip() } else { 0.0 };
        let scales: Vec<Vec<f64>> =
            diagonals.iter().map(|d| tabulate(d.len(), |i| inverse_root(d[i]))).collect();
        let stages =
            (0..hierarchy.groupings.len()).map(|depth| Stage::new(hierarchy, depth, shift, &scales, width));
        let n = levels[0].size();
        Ok(Self {
            stages: stages.collect(),
            coarsest: Coarsest::new(
                &levels[levels.len() - 1],
                shift,
                &scales[levels.len() - 1],
                width,
                resources,
            )?,
            scales: tabulate(n, |i| scales[0][i] * levels[0].mass[i].sqrt()),
            b: Block::zeros(n, width),
            x: Block::zeros(n, width),
        })
    }
}

impl<T: Real, const N: usize> Preconditioner<N> for Cycle<T> {
    fn apply(&mut self, residuals: &[[f64; N]], corrections: &mut [[f64; N]]) {
        let scales = &self.scales;
        for_each_row(self.b.panel_mut::<N>(), |i, b| {
            *b = std::array::from_fn(|c| T::of(scales[i] * residuals[i][c]))
        });
        cycle::<T, N>(&mut self.stages, &mut self.coarsest, self.b.panel(), &mut self.x);
        let x = self.x.panel::<N>();
        for_each_row(corrections, |i, row| *row = std::array::from_fn(|c| scales[i] * x[i][c].wide()));
    }
}

impl<T: Real> Stage<T> {
    fn new(hierarchy: &Hierarchy, depth: usize, shift: f64, scales: &[Vec<f64>], width: usize) -> Self {
        let (level, next) = (&hierarchy.levels[depth], &hierarchy.levels[depth + 1]);
        let (scale, next_scale) = (&scales[depth], &scales[depth + 1]);
        let grouping = &hierarchy.groupings[depth];
        let n = level.size();
        let matrix = Csr::par_from_rows(n, n, &|i, row| {
            row.push((i as u32, T::of((level.diagonal(i) + shift * level.mass[i]) * scale[i] * scale[i])));
            row.extend(
                level.weights.row(i).map(|(j, weight)| (j as u32, T::of(-weight * scale[i] * scale[j]))),
            );
        });
        let prolongation = tabulate(n, |i| match grouping.aggregates[i] {
            LEFT_OUT => (0, T::ZERO),
            a => (a, T::of(next_scale[a as usize] / scale[i])),
        });
        let shares = grouping.members.columns().iter().map(|&i| prolongation[i as usize].1).collect();

        let entries = |level: &Level| level.weights.values().len() as f64;
        let is_next_factored = depth + 2 == hierarchy.levels.len();
        let visits_twice =
            !is_next_factored && MIN_SHRINKAGE_FOR_TWO_VISITS * entries(next) <= entries(level);
        // The row to spare is what nodes that are left out read where there is no aggregate at all.
        let coarse = || Block::zeros(next.size().max(1), width);
        Self {
            matrix,
            smoothing: if depth == 0 { FINE_SMOOTHING } else { COARSE_SMOOTHING },
            restriction: Csr::with_values(grouping.members.clone(), shares),
            prolongation,
            scratch: Block::zeros(n, width),
            coarse_b: coarse(),
            coarse_x: coarse(),
            second_visit: visits_twice.then(|| [coarse(), coarse()]),
        }
    }

    /// x ← x + ω(b − Ax).
    fn smooth<const N: usize>(&mut self, sweep: usize, b: &[[T; N]], x: &mut Block<T>) {
        let matrix = RowProducts::of(&self.matrix);
        let former = x.panel::<N>();
        let omega = T::of(self.smoothing.damping(sweep));
        for_each_row(
            self.scratch.panel_mut::<N>(),
            #[inline(always)]
            |i, row| {
                let product = matrix.row(i, former);
                *row = std::array::from_fn(|c| former[i][c] + omega * (b[i][c] - product[c]));
            },
        );
        std::mem::swap(x, &mut self.scratch);
    }

    /// Sets the next level's right-hand side to Pᵀ(b − Ax).
    fn restrict_residual<const N: usize>(&mut self, b: &[[T; N]], x: &[[T; N]]) {
        let matrix = RowProducts::of(&self.matrix);
        for_each_row(
            self.scratch.panel_mut::<N>(),
            #[inline(always)]
            |i, row| {
                let product = matrix.row(i, x);
                *row = std::array::from_fn(|c| b[i][c] - product[c]);
            },
        );
        let restriction = RowProducts::of(&self.restriction);
        let residuals = self.scratch.panel::<N>();
        for_each_row(
            &mut self.coarse_b.panel_mut::<N>()[..self.restriction.height()],
            #[inline(always)]
            |a, row| *row = restriction.row(a, residuals),
        );
    }

    /// Solves on the next level, which is the first of the `coarser` ones, or else the `coarsest`.
    fn solve_coarse<const N: usize>(&mut self, coarser: &mut [Self], coarsest: &mut Coarsest) {
        cycle::<T, N>(coarser, coarsest, self.coarse_b.panel(), &mut self.coarse_x);
        let Some([product, second]) = &mut self.second_visit else { return };
        let quotient = |a: f64, b: f64| if b > 0.0 { a / b } else { 0.0 };
        let b = self.coarse_b.panel_mut::<N>();
        let first = self.coarse_x.panel_mut::<N>();
        let product = product.panel_mut::<N>();

        // The best multiple α of the first solution, and the residual that it leaves.
        let [energy, gain] = multiply_and_measure(&coarser[0].matrix, first, b, product);
        let alpha: [f64; N] = std::array::from_fn(|c| quotient(gain[c], energy[c]));
        for_each_row(b, |i, b| *b = std::array::from_fn(|c| b[c] - T::of(alpha[c]) * product[i][c]));

        // The best multiple β of the second, once that is made conjugate to the first.
        cycle::<T, N>(coarser, coarsest, b, second);
        let second = second.panel::<N>();
        let coupling = column_dots(second, product);
        let [second_energy, second_gain] = multiply_and_measure(&coarser[0].matrix, second, b, product);
        let overlap: [f64; N] = std::array::from_fn(|c| quotient(coupling[c], energy[c]));
        let beta: [f64; N] =
            std::array::from_fn(|c| quotient(second_gain[c], second_energy[c] - overlap[c] * coupling[c]));
        let of_first: [T; N] = std::array::from_fn(|c| T::of(alpha[c] - beta[c] * overlap[c]));
        let of_second = beta.map(T::of);
        for_each_row(first, |i, x| {
            *x = std::array::from_fn(|c| of_first[c] * x[c] + of_second[c] * second[i][c])
        });
    }
}

/// Sets `product` to Ax, and returns xᵀAx and xᵀb for each column.
fn multiply_and_measure<T: Real, const N: usize>(
    matrix: &Csr<T>,
    x: &[[T; N]],
    b: &[[T; N]],
    product: &mut [[T; N]],
) -> [[f64; N]; 2] {
    let matrix = RowProducts::of(matrix);
    sum_over_rows(
        product,
        #[inline(always)]
        |i, row| {
            *row = matrix.row(i, x);
            [
                std::array::from_fn(|c| x[i][c].wide() * row[c].wide()),
                std::array::from_fn(|c| x[i][c].wide() * b[i][c].wide()),
            ]
        },
    )
}

/// The cycle on the first of the `stages`.
fn cycle<T: Real, const N: usize>(
    stages: &mut [Stage<T>],
    coarsest: &mut Coarsest,
    b: &[[T; N]],
    x: &mut Block<T>,
) {
    let Some((stage, coarser)) = stages.split_first_mut() else { return coarsest.solve(b, x.panel_mut()) };
    let omega = T::of(stage.smoothing.damping(0));
    for_each_row(x.panel_mut::<N>(), |i, x| *x = std::array::from_fn(|c| omega * b[i][c]));
    for sweep in 1..stage.smoothing.sweeps {
        stage.smooth(sweep, b, x);
    }

    stage.restrict_residual(b, x.panel());
    stage.solve_coarse::<N>(coarser, coarsest);
    let coarse_x = stage.coarse_x.panel::<N>();
    for_each_row(x.panel_mut::<N>(), |i, x| {
        let (aggregate, share) = stage.prolongation[i];
        let factor = T::of(OVERCORRECTION) * share;
        *x = std::array::from_fn(|c| x[c] + factor * coarse_x[aggregate as usize][c]);
    });

    for sweep in 0..stage.smoothing.sweeps {
        stage.smooth(sweep, b, x);
    }
}

impl Coarsest {
    fn new(level: &Level, shift: f64, scales: &[f64], width: usize, resources: &Resources) -> Result<Self> {
        let pattern = FactorPattern::new(&Survey::of(&level.weights), f64::INFINITY)
            .expect("a small graph can be ordered");
        let order = &pattern.order;
        let excess =
            tabulate(level.size(), |i| level.excess[order.node(i)] + shift * level.mass[order.node(i)]);
        let factor = pattern.of_network(&order.reorder(&level.weights), 1.0, &excess, resources)?;
        let roots = scales.iter().map(|&scale| if scale > 0.0 { scale.recip() } else { 0.0 }).collect();
        Ok(Self { factor, roots, rows: Block::zeros(level.size(), width) })
    }

    fn solve<T: Real, const N: usize>(&mut self, b: &[[T; N]], x: &mut [[T; N]]) {
        let nodes = self.factor.pattern.order.nodes.iter().map(|&i| i as usize);
        let rows = self.rows.panel_mut::<N>();
        for (row, i) in rows.iter_mut().zip(nodes.clone()) {
            *row = b[i].map(|entry| self.roots[i] * entry.wide());
        }
        self.factor.solve_panel(rows);
        for (row, i) in rows.iter().zip(nodes) {
            x[i] = row.map(|entry| T::of(self.roots[i] * entry));
        }
    }
}
