//! The outer loop: filter until the wanted pairs have converged, and make sure that no multiple eigenvalue is cut.

use super::block_lanczos;
use super::counter::EigenvalueCounter;
use super::direct::{self, Budget, Steps};
use super::mixed_precision::MixedPrecision;
use super::schedule::{DegreeSchedule, MAX_TOTAL_DEGREE, Status};
use super::subspace::Subspace;
use crate::error::{Error, Result};
use crate::linalg::dense::Eigenpairs;
use crate::linalg::lowest::request::{ROUNDING_RESIDUAL, Request, STAGE, block_width, peak_bytes};
use crate::linalg::scalar::Scalar;
use crate::linalg::sparse::SparseMatrix;
use crate::option::{COUNT, TOLERANCE};
use crate::resources::Resources;

/// An iteration that converges at all does so in some dozens of passes. After this many it has stalled.
const MAX_PASSES: usize = 1000;
/// With fewer guard vectors than this, the block is widened.
const MIN_GUARDS: usize = 3;
/// Guard vectors only widen the spectral gap, so they need about half the digits of the wanted ones. This factor lets
/// them stop a little before that. It is a judgement, and affects only the speed.
const GUARD_SLACK: f64 = 30.0;
/// The most passes that leave the guard vectors out. If convergence takes longer, they may be what holds it back.
const MAX_PASSES_WITHOUT_GUARDS: usize = 3;

/// At least `count` pairs, and whether they include the whole eigenspace of the last. They do unless it is too large.
pub(crate) fn solve<T: Scalar>(
    request: &Request<'_, T>,
    counter: Option<EigenvalueCounter>,
    resources: &Resources,
) -> Result<(Eigenpairs<T>, bool)> {
    let space = match block_lanczos::vectors(request, counter, resources)? {
        Some(vectors) => Subspace::spanning(request, vectors)?,
        None => Subspace::random(request, block_width(request.count))?,
    };
    Iteration::new(request, resources, space).run()
}

struct Iteration<'a, T: Scalar> {
    request: &'a Request<'a, T>,
    resources: &'a Resources,
    /// The operator's entries, if it has them at hand.
    matrix: Option<SparseMatrix<T>>,
    space: Subspace<'a, T>,
    schedule: DegreeSchedule<'a, T>,
    mixed_precision: Option<MixedPrecision>,
    budget: Budget,
    /// The pairs to return: those asked for, and any further ones of the last eigenvalue.
    wanted: usize,
    /// After the block is widened, this many pairs must converge: one more than it held before. Until then, the new
    /// columns could be hiding a further vector of the last eigenvalue.
    needed_as_proof: usize,
    /// The least residual that is asked for. It rises if the iteration stagnates at rounding errors.
    residual_floor: f64,
    former_worst_residual: f64,
    passes_without_guards: usize,
}

impl<'a, T: Scalar> Iteration<'a, T> {
    fn new(request: &'a Request<'a, T>, resources: &'a Resources, space: Subspace<'a, T>) -> Self {
        let matrix = request.operator.to_sparse();
        Self {
            request,
            resources,
            budget: Budget::new(matrix.as_ref()),
            matrix,
            space,
            schedule: DegreeSchedule::new(request, resources),
            mixed_precision: None,
            wanted: request.count,
            needed_as_proof: 0,
            residual_floor: ROUNDING_RESIDUAL,
            former_worst_residual: f64::INFINITY,
            passes_without_guards: 0,
        }
    }

    fn run(mut self) -> Result<(Eigenpairs<T>, bool)> {
        loop {
            let target =
                self.request.target_residual(self.space.values[self.wanted - 1]).max(self.residual_floor);
            let goal = self.wanted.max(self.needed_as_proof);
            // The leading pairs that have converged are locked: they are no longer filtered.
            let locked = self.space.residual_norms[..goal].iter().take_while(|&&norm| norm <= target).count();

            if locked == goal {
                let is_complete = self.next_value_is_apart();
                if is_complete || block_width(self.wanted + 1) > self.max_width() {
                    let wanted = self.wanted;
                    return Ok((self.finish(wanted), is_complete));
                }
                self.want_one_more()?;
                continue;
            }
            if self.schedule.passes() == MAX_PASSES || self.schedule.total_degree() > MAX_TOTAL_DEGREE {
                return self.give_up(locked);
            }

            let worst = largest(&self.space.residual_norms[locked..goal]);
            self.resources.report(STAGE, worst.ln() / target.ln())?;
            if self.has_stagnated_at_rounding(worst) {
                self.residual_floor = worst;
                continue;
            }
            self.former_worst_residual = worst;
            self.filter(locked, goal, worst, target)?;
            if self.budget.is_spent() {
                return self.hand_over();
            }
        }
    }

    /// Whether the eigenvalue after the wanted ones differs from the last of them. It lies no more than a residual
    /// below its Ritz value.
    fn next_value_is_apart(&self) -> bool {
        let next_at_least = self.space.values[self.wanted] - self.space.residual_norms[self.wanted];
        next_at_least > self.space.values[self.wanted - 1] + self.request.cluster_width
    }

    fn max_width(&self) -> usize {
        block_width(self.request.max_pairs()).min(self.request.operator.size() / 2)
    }

    /// Adds the next pair to the wanted ones, and widens the block by half if it is running out of guard vectors.
    fn want_one_more(&mut self) -> Result<()> {
        self.wanted += 1;
        let width = self.space.values.len();
        if self.wanted + MIN_GUARDS <= width {
            return Ok(());
        }
        let room_for = self.wanted + self.wanted / 2;
        let entries = self.matrix.as_ref().map_or(0, SparseMatrix::nonzeros);
        let bytes = peak_bytes::<T>(self.request.operator.size(), entries, room_for);
        self.resources.admit(
            bytes,
            "finding the copies of an eigenvalue",
            &format!("choose another {COUNT}"),
        )?;
        self.needed_as_proof = width + 1;
        self.space.widen(block_width(room_for).min(self.max_width()))
    }

    /// Whether the `worst` residual has failed to halve, meets the tolerance, and may be mere rounding. The errors in
    /// a hub's long sum can all lean one way, so rounding grows with the length of the longest row.
    fn has_stagnated_at_rounding(&self, worst: f64) -> bool {
        if worst <= self.former_worst_residual / 2.0 || worst > self.request.tolerance {
            return false;
        }
        let longest_row = match &self.matrix {
            Some(matrix) => (0..matrix.size()).map(|i| matrix.columns(i).len()).max().unwrap_or(0),
            None => self.request.operator.size(),
        };
        worst <= longest_row as f64 * f64::EPSILON
    }

    /// One pass: filters the vectors after the `locked` ones, and finds the new Ritz pairs. It is left out if the budget
    /// does not cover it.
    fn filter(&mut self, locked: usize, goal: usize, worst: f64, target: f64) -> Result<()> {
        let width = self.space.values.len();
        let status = Status {
            first_value: self.space.values[locked],
            first_residual: self.space.residual_norms[locked],
            last_value: self.space.values[goal - 1],
            top_value: self.space.values[width - 1],
            width,
            worst_residual: worst,
            target_residual: target,
        };
        let mut columns = width;
        if guards_have_converged(worst, target) && self.passes_without_guards < MAX_PASSES_WITHOUT_GUARDS {
            columns = goal - locked;
            self.passes_without_guards += 1;
        }

        let mut filter = self.schedule.next_filter(&status)?;
        let is_single = self.matrix.is_some() && T::IS_REAL && MixedPrecision::suits(&filter);
        if is_single {
            // Single precision cannot take the locked vectors out on the way, so it stops before it would have to.
            filter.degree = filter.degree.min(filter.deflate_every);
        }
        let steps = match filter.inverse {
            Some(_) => Steps::Solves,
            None if is_single => Steps::SinglePrecision,
            None => Steps::DoublePrecision,
        };
        self.budget.spend(width, columns.min(width - locked), filter.degree, steps);
        if self.budget.is_spent() {
            if direct::fits::<T>(self.request.operator.size(), self.resources) {
                return Ok(());
            }
            self.budget.lift();
        }
        if filter.inverse.is_some() {
            self.mixed_precision = None;
        }
        let resources = self.resources;
        let progress = |_| resources.report(STAGE, worst.ln() / target.ln());
        match &self.matrix {
            Some(matrix) if is_single => {
                let single = self.mixed_precision.get_or_insert_with(|| MixedPrecision::new(matrix));
                self.space.improve(locked, &mut |active| single.apply(&filter, active, columns))?;
            }
            _ => self.space.improve(locked, &mut |active| filter.apply(active, &progress))?,
        }
        let degree = filter.degree;
        self.schedule.count_degrees(degree);
        Ok(())
    }

    /// The pairs that were asked for if they have converged, though their last eigenspace may be cut, or else an error.
    fn give_up(self, locked: usize) -> Result<(Eigenpairs<T>, bool)> {
        let Request { count, tolerance, .. } = *self.request;
        if locked >= count {
            return Ok((self.finish(count), false));
        }
        let worst = largest(&self.space.residual_norms[..count]);
        let or_tolerance = if worst > tolerance { format!("a larger {TOLERANCE}, ") } else { String::new() };
        Err(Error::Numerical(format!(
            "the lowest frequencies did not converge, and their residual is still {worst:.1e}; try \
             {or_tolerance}a larger {COUNT}, or the normalized Laplacian"
        )))
    }

    /// Frees the block, and lets the dense solver find the pairs.
    fn hand_over(self) -> Result<(Eigenpairs<T>, bool)> {
        let Self { request, resources, matrix, space, schedule, mixed_precision, .. } = self;
        drop((space, schedule, mixed_precision));
        let matrix = matrix.expect("only a matrix has a budget");
        Ok((direct::solve(request, &matrix, resources)?, true))
    }

    fn finish(self, count: usize) -> Eigenpairs<T> {
        // The filters' memory is given up before the answer takes its own.
        drop(self.mixed_precision);
        drop(self.schedule);
        self.space.into_pairs(count)
    }
}

/// Whether the guard vectors are good enough to be left out of a pass, judged by the wanted ones' `residual`.
fn guards_have_converged(residual: f64, target: f64) -> bool {
    residual * residual < GUARD_SLACK * target
}

fn largest(values: &[f64]) -> f64 {
    values.iter().copied().fold(0.0, f64::max)
}
