//! Flexible conjugate gradients (Notay 2000) on a panel of right-hand sides. For each column:
//!
//! 1. z is the preconditioner's answer to the residual r.
//! 2. p ← z + βp, with the β that makes it conjugate to the last p. Unlike the usual β, that allows a preconditioner
//!    which is not quite linear.
//! 3. q = Bp and α = pᵀr / pᵀq.
//! 4. x ← x + αp and r ← r − αq.
//!
//! Products are sums of the currents along edges, so a light edge is not lost beside heavy ones.

use std::array::from_fn;

use crate::error::Result;
use crate::linalg::block::Block;
use crate::linalg::panel::{RowProducts, column_dots, for_each_row, sum_over_rows};
use crate::linalg::precondition::Preconditioner;
use crate::linalg::products::power_of_two;
use crate::linalg::sparse::Csr;

/// The updated residual drifts from the true one. A round aims at this share of the tolerance, and if the true residual
/// then misses that, another starts from it.
const AIM: f64 = 0.8;
/// Rounding has had the last word once a round leaves this share of the true residual.
const NO_PROGRESS: f64 = 0.5;

/// How an iteration has ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    /// At the tolerance, or as near to it as rounding allows.
    Done,
    /// Its steps ran out.
    Slow,
}

/// The preconditioner.
pub(super) enum Inverse<'a, const N: usize> {
    /// D⁻¹. It is exactly linear, so z need not be stored, which saves a quarter of the trips through memory.
    Diagonal(&'a [f64]),
    Cycle(&'a mut dyn Preconditioner<N>),
}

/// What one step leaves for the next, for each column. All are 0 at the start.
#[derive(Clone, Copy)]
struct Sums<const N: usize> {
    /// pᵀq.
    curvatures: [f64; N],
    /// zᵀq for the next z, if the preconditioner is the diagonal.
    overlaps: [f64; N],
}

/// The panels of one solve.
pub(super) struct Iteration<'a, const N: usize> {
    weights: RowProducts<'a, f64>,
    excess: &'a [f64],
    /// What each row of a residual is multiplied by before it is measured.
    row_scales: Vec<f64>,
    tolerance: f64,
    pub b: Block,
    pub x: Block,
    r: Block,
    /// The sizes of b and of r.
    b_norms: [f64; N],
    r_norms: [f64; N],
    /// z, p and q. Their memory is not touched unless they are used.
    work: [Block; 3],
}

impl<'a, const N: usize> Iteration<'a, N> {
    pub fn new(weights: &'a Csr<f64>, excess: &'a [f64], mut row_scales: Vec<f64>, tolerance: f64) -> Self {
        // Only their ratios matter, and their squares must stay in range.
        let unit = power_of_two(row_scales.iter().copied().fold(f64::INFINITY, f64::min));
        for_each_row(&mut row_scales, |_, scale| *scale /= unit);
        let panel = || Block::zeros(excess.len(), N);
        Self {
            weights: RowProducts::of(weights),
            excess,
            row_scales,
            tolerance,
            b: panel(),
            x: panel(),
            r: panel(),
            b_norms: [0.0; N],
            r_norms: [0.0; N],
            work: from_fn(|_| panel()),
        }
    }

    /// Starts from x = 0, with each column of b divided by its size. It returns those sizes.
    pub fn start(&mut self) -> [f64; N] {
        let largest = |most: [f64; N], row: &[f64; N]| from_fn(|c| most[c].max(row[c].abs()));
        let sizes = self.b.panel::<N>().iter().fold([0.0; N], largest).map(power_of_two);
        for_each_row(self.b.panel_mut::<N>(), |_, b| *b = from_fn(|c| b[c] / sizes[c]));
        self.restart();
        self.b_norms = self.r_norms;
        sizes
    }

    /// x ← 0 and r ← b.
    fn restart(&mut self) {
        for_each_row(self.x.panel_mut::<N>(), |_, x| *x = [0.0; N]);
        let (b, scales) = (self.b.panel::<N>(), &self.row_scales);
        let [squares] = sum_over_rows(
            self.r.panel_mut::<N>(),
            #[inline(always)]
            |i, r| {
                *r = b[i];
                [from_fn(|c| (scales[i] * r[c]).powi(2))]
            },
        );
        self.r_norms = squares.map(f64::sqrt);
    }

    pub fn scale_solutions(&mut self, factors: [f64; N]) {
        for_each_row(self.x.panel_mut::<N>(), |_, x| *x = from_fn(|c| factors[c] * x[c]));
    }

    /// The largest relative residual of a column. It is infinite if one has overflowed.
    pub fn residual(&self) -> f64 {
        let relative =
            |c: usize| if self.b_norms[c] == 0.0 { 0.0 } else { self.r_norms[c] / self.b_norms[c] };
        (0..N).map(relative).map(|size| if size.is_nan() { f64::INFINITY } else { size }).fold(0.0, f64::max)
    }

    /// r ← b − Bx.
    fn take_true_residual(&mut self) {
        let Self { weights, excess, row_scales: ref scales, .. } = *self;
        let (b, x) = (self.b.panel::<N>(), self.x.panel::<N>());
        let [squares] = sum_over_rows(
            self.r.panel_mut::<N>(),
            #[inline(always)]
            |i, r| {
                let current = weights.outflow(i, x);
                *r = from_fn(|c| b[i][c] - current[c] - excess[i] * x[i][c]);
                [from_fn(|c| (scales[i] * r[c]).powi(2))]
            },
        );
        self.r_norms = squares.map(f64::sqrt);
    }

    /// Solves with an exact `inverse`, which works in place, and refines the solution while that helps.
    pub fn solve_directly(&mut self, inverse: &dyn Fn(&mut Block)) {
        self.restart();
        let mut before = f64::INFINITY;
        while self.residual() > self.tolerance && self.residual() < NO_PROGRESS * before {
            before = self.residual();
            inverse(&mut self.r);
            let correction = self.r.panel::<N>();
            for_each_row(self.x.panel_mut::<N>(), |i, x| *x = from_fn(|c| x[c] + correction[i][c]));
            self.take_true_residual();
        }
    }

    /// Improves x by at most so many `steps`.
    pub fn run(
        &mut self,
        mut inverse: Inverse<'_, N>,
        mut steps: usize,
        progress: &dyn Fn() -> Result<()>,
    ) -> Result<Outcome> {
        while self.residual() > self.tolerance {
            let before = self.residual();
            let mut sums = Sums { curvatures: [0.0; N], overlaps: [0.0; N] };
            while self.residual() > AIM * self.tolerance {
                if steps == 0 || self.residual() == f64::INFINITY {
                    return Ok(Outcome::Slow);
                }
                steps -= 1;
                progress()?;
                self.redirect(&mut inverse, sums);
                sums = self.advance(&inverse);
            }
            self.take_true_residual();
            if self.residual() > NO_PROGRESS * before {
                break;
            }
        }
        Ok(Outcome::Done)
    }

    /// Steps 1 and 2.
    fn redirect(&mut self, inverse: &mut Inverse<'_, N>, last: Sums<N>) {
        let [z, p, q] = self.work.each_mut().map(Block::panel_mut::<N>);
        let r = self.r.panel::<N>();
        let beta_from =
            |overlaps: [f64; N]| -> [f64; N] { from_fn(|c| -quotient(overlaps[c], last.curvatures[c])) };
        match inverse {
            Inverse::Diagonal(diagonal) => {
                let beta = beta_from(last.overlaps);
                for_each_row(
                    p,
                    #[inline(always)]
                    |i, p| *p = from_fn(|c| diagonal[i] * r[i][c] + beta[c] * p[c]),
                );
            }
            Inverse::Cycle(cycle) => {
                cycle.apply(r, z);
                let beta = beta_from(column_dots(z, q));
                for_each_row(
                    p,
                    #[inline(always)]
                    |i, p| *p = from_fn(|c| z[i][c] + beta[c] * p[c]),
                );
            }
        }
    }

    /// Steps 3 and 4.
    fn advance(&mut self, inverse: &Inverse<'_, N>) -> Sums<N> {
        let Self { weights, excess, row_scales: ref scales, .. } = *self;
        let [_, p, q] = self.work.each_mut().map(Block::panel_mut::<N>);
        let r = self.r.panel_mut::<N>();
        let [curvatures, gains] = sum_over_rows(
            q,
            #[inline(always)]
            |i, q| {
                let current = weights.outflow(i, p);
                *q = from_fn(|c| current[c] + excess[i] * p[i][c]);
                [from_fn(|c| p[i][c] * q[c]), from_fn(|c| p[i][c] * r[i][c])]
            },
        );
        // A column that has converged stays as it is. Going on could only magnify its rounding.
        let is_active = |c: usize| self.r_norms[c] > AIM * self.tolerance * self.b_norms[c];
        let alpha: [f64; N] = from_fn(|c| if is_active(c) { quotient(gains[c], curvatures[c]) } else { 0.0 });
        for_each_row(
            self.x.panel_mut::<N>(),
            #[inline(always)]
            |i, x| *x = from_fn(|c| x[c] + alpha[c] * p[i][c]),
        );
        let diagonal = if let Inverse::Diagonal(diagonal) = inverse { *diagonal } else { &[] };
        let [squares, overlaps] = sum_over_rows(
            r,
            #[inline(always)]
            |i, r| {
                *r = from_fn(|c| r[c] - alpha[c] * q[i][c]);
                let inverse = diagonal.get(i).unwrap_or(&0.0);
                [from_fn(|c| (scales[i] * r[c]).powi(2)), from_fn(|c| inverse * r[c] * q[i][c])]
            },
        );
        self.r_norms = squares.map(f64::sqrt);
        Sums { curvatures, overlaps }
    }
}

/// a/b, or 0 for a column that has no direction yet, or none any more.
fn quotient(a: f64, b: f64) -> f64 {
    if b > 0.0 { a / b } else { 0.0 }
}
