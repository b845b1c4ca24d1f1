//! The lowest pairs by runs of shift-invert Lanczos.
//!
//! The first run has σ just below 0. A run sees no more copies of an eigenvalue than its panel has columns. So if it shows
//! that many, they are locked and another run starts from new noise, until one shows fewer.
//!
//! A run for k pairs costs O(nk²). So for many, the spectrum is *sliced* (Grimes, Lewis and Simon 1994): σ moves up, and each
//! run finds the eigenvalues around it. The negative pivots of A − σM count those below σ, so none is skipped.

use std::sync::Arc;

use super::lanczos::{Lanczos, Ritz};
use super::locked::Locked;
use super::matrices::Pencil;
use crate::error::{Error, Result};
use crate::linalg::dense::Eigenpairs;
use crate::linalg::factor::{Diagonal, Factor, FactorPattern, Sum};
use crate::linalg::lowest::request::{Request, SHIFTS, STAGE};
use crate::linalg::panel::WIDE;
use crate::resources::Resources;

/// Up to this many pairs, panels have [`NARROW`] columns. They need fewer vectors in all than wide ones, and more solves.
const MAX_COUNT_FOR_NARROW: usize = 40;
const NARROW: usize = 4;
/// The pairs that one run aims at.
const SLICE: usize = 96;
/// The basis has room for this many times the wanted vectors, and for this many panels more.
const BASIS_OVER_WANTED: usize = 3;
const EXTRA_PANELS: usize = 14;
/// A Ritz value with a larger [`Ritz::error`] may still be on its way to another eigenvalue.
const SETTLED: f64 = 1e-3;
/// A run aims this many times below the target, since its residuals are estimates.
const TARGET_MARGIN: f64 = 2.0;
/// Rounding adds some ε times the largest μ over its own to a residual. This many times that must meet the tolerance.
const ROUNDING_MARGIN: f64 = 10.0;
/// Eigenvalues that are fewer residuals apart than this are not told apart for sure.
const RESIDUALS_APART: f64 = 100.0;
/// A slice ends in the widest of its last so many gaps.
const GAPS_TO_END_IN: usize = 8;
/// The times that σ is moved back, if a slice would hold far too many eigenvalues.
const MAX_HALVINGS: usize = 8;

/// The most vectors that [`by_shift_invert`] holds for `count` pairs, the answer included.
pub(crate) fn vectors_for_shift_invert(count: usize) -> usize {
    let width = if count <= MAX_COUNT_FOR_NARROW { NARROW } else { WIDE };
    let in_last_run = count.saturating_sub(SLICE) + (capacity(count.min(SLICE), width) + 3) * width;
    in_last_run.max(2 * count + SLICE.min(count))
}

fn capacity(wanted: usize, width: usize) -> usize {
    (BASIS_OVER_WANTED * wanted).div_ceil(width) + EXTRA_PANELS
}

/// The pairs, and whether they hold the whole eigenspace of the last. The `pencil` is in the order of the `pattern`.
pub(crate) fn by_shift_invert(
    request: &Request<'_, f64>,
    pencil: &Pencil<'_>,
    pattern: &Arc<FactorPattern>,
    resources: &Resources,
) -> Result<(Eigenpairs<f64>, bool)> {
    if request.count <= MAX_COUNT_FOR_NARROW {
        Search::<NARROW> {
            request,
            pencil,
            pattern,
            resources,
            locked: Locked::new(pencil, request.null),
            runs: 0,
        }
        .run()
    } else {
        Search::<WIDE> {
            request,
            pencil,
            pattern,
            resources,
            locked: Locked::new(pencil, request.null),
            runs: 0,
        }
        .run()
    }
}

struct Search<'a, const N: usize> {
    request: &'a Request<'a, f64>,
    pencil: &'a Pencil<'a>,
    pattern: &'a Arc<FactorPattern>,
    resources: &'a Resources,
    locked: Locked<N>,
    runs: usize,
}

/// What a run from the bottom has shown besides its pairs.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    /// No wanted pair is left.
    Complete,
    /// Some may be.
    Unfinished,
    /// Only further copies of the last eigenvalue are, and there is no room for them.
    TooManyCopies,
}

impl<const N: usize> Search<'_, N> {
    fn run(mut self) -> Result<(Eigenpairs<f64>, bool)> {
        let count = self.request.count;
        let mut is_complete = self.lock_lowest(count.min(SLICE))?;
        // Where slicing fails, as it does at a high multiplicity, all that is left is found from the bottom.
        if count > SLICE {
            is_complete = self.lock_slices()? || self.lock_lowest(count)?;
        }
        Ok((self.locked.into_pairs(self.pencil, self.request), is_complete))
    }

    /// That of A − σM.
    fn factor(&self, shift: f64) -> Result<Factor> {
        let stiffness = self.pencil.entries.as_ref().expect("a pencil with a pattern has entries");
        let mut terms = vec![(stiffness, 1.0)];
        terms.extend(self.pencil.mass.as_ref().map(|mass| (mass, -shift)));
        let on_diagonal = if self.pencil.mass.is_some() { 0.0 } else { -shift };
        self.pattern.factor(
            &Sum { terms: &terms, shift: &|_| on_diagonal, diagonal: Diagonal::Entries },
            self.resources,
        )
    }

    fn has_converged(&self, ritz: &Ritz, last_value: f64) -> bool {
        ritz.error <= SETTLED && TARGET_MARGIN * ritz.residual <= self.request.target_residual(last_value)
    }

    fn report(&self, converged: usize) -> Result<()> {
        self.resources.report(STAGE, (self.locked.len() + converged) as f64 / self.request.count as f64)
    }

    /// Goes on until the lowest `count` pairs are locked, and says whether the last one's whole eigenspace is.
    fn lock_lowest(&mut self, count: usize) -> Result<bool> {
        let fine_shifts = SHIFTS.map(|shift| self.request.fineness * shift);
        for shift in fine_shifts.into_iter().filter(|&shift| shift < SHIFTS[0]).chain(SHIFTS) {
            let factor = self.factor(-shift)?;
            while factor.is_positive_definite() {
                let step = count.min(self.locked.len() + SLICE);
                let outcome = self.run_from_bottom(&factor, -shift, step)?;
                if step == count && outcome != Outcome::Unfinished {
                    return Ok(outcome == Outcome::Complete);
                }
            }
        }
        Err(Error::Invalid(
            "the matrix has a negative eigenvalue; add a multiple of I or of the mass to it".into(),
        ))
    }

    fn run_from_bottom(&mut self, factor: &Factor, shift: f64, count: usize) -> Result<Outcome> {
        let capacity = capacity(count.min(SLICE), N);
        let lanczos = Lanczos::<N> {
            has_huge_rows: self.request.fineness < 1.0,
            pencil: self.pencil,
            factor,
            shift,
            deflated: &self.locked.panels,
            capacity,
        };
        let mut outcome = Outcome::Unfinished;
        let (panels, columns) = lanczos.run(self.runs, &mut |ritz| {
            let Some((taken, shown)) = self.choose_lowest(ritz, shift, count)? else { return Ok(None) };
            outcome = shown;
            Ok(Some(0..taken))
        })?;
        self.runs += 1;
        match self.locked.add(self.pencil, self.request, panels, columns)? {
            added if added == columns => Ok(outcome),
            0 => Err(Error::Numerical("rounding keeps shift-invert Lanczos from the tolerance".into())),
            _ => Ok(Outcome::Unfinished),
        }
    }

    /// How many of the `ritz` values to end a run from the bottom with, if it can end.
    fn choose_lowest(&self, ritz: &[Ritz], shift: f64, count: usize) -> Result<Option<(usize, Outcome)>> {
        let last =
            self.locked.last_wanted(count, ritz.iter().map(|ritz| ritz.value)).unwrap_or(f64::INFINITY);
        let wanted = ritz.partition_point(|ritz| ritz.value <= last + self.request.cluster_width);
        let max_spread = (self.request.tolerance / (ROUNDING_MARGIN * f64::EPSILON)).max(2.0);
        let clear_of_rounding =
            ritz.partition_point(|other| other.value - shift <= max_spread * (ritz[0].value - shift));
        let aim = wanted.min(clear_of_rounding);
        let converged =
            ritz[..aim].iter().take_while(|one| self.has_converged(one, ritz[aim - 1].value)).count();
        self.report(converged)?;

        let only_copies_are_left = converged > 0 && ritz[0].value >= last - self.request.cluster_width;
        let found = self.locked.values().partition_point(|&value| value <= last + self.request.cluster_width);
        if only_copies_are_left && found >= self.request.max_pairs() {
            return Ok(Some((0, Outcome::TooManyCopies)));
        }
        let may_be_equal = |run: &[Ritz]| {
            let gap = run[N - 1].value - run[0].value;
            gap <= SETTLED * (run[0].value - shift)
                || gap <= RESIDUALS_APART * self.request.target_residual(run[0].value)
        };
        let panel_may_hide_copies = ritz[..converged].windows(N).any(may_be_equal);
        // The next value is so far above the first that it may never converge beside it.
        let rounding_ends_the_run = converged == clear_of_rounding && converged < ritz.len();
        if panel_may_hide_copies || rounding_ends_the_run {
            return Ok(Some((converged, Outcome::Unfinished)));
        }
        let is_next_settled = ritz.get(wanted).is_some_and(|next| next.error <= SETTLED);
        Ok((converged == wanted && is_next_settled).then_some((wanted, Outcome::Complete)))
    }

    /// Locks slice after slice, and says whether that has led to all wanted pairs.
    fn lock_slices(&mut self) -> Result<bool> {
        while let Some(edge) = self.end_in_gap() {
            let below_edge = self.locked.len() + self.locked.nulls;
            let Some(left) = self.request.count.checked_sub(self.locked.len()).filter(|&left| left > 0)
            else {
                let factor = self.factor(edge)?;
                return Ok(factor.negative_pivots == below_edge && factor.null_pivots == 0);
            };
            match self.lock_slice(edge, (left + 2 * GAPS_TO_END_IN).min(SLICE)) {
                Ok(true) => {}
                Ok(false) | Err(Error::Numerical(_)) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    }

    /// Forgets the last few pairs, so that the rest end at a wide gap, and gives its middle.
    fn end_in_gap(&mut self) -> Option<f64> {
        let values = self.locked.values();
        let gap = |next: usize| values[next] - values[next - 1];
        let next =
            (values.len() - GAPS_TO_END_IN..values.len()).max_by(|&a, &b| gap(a).total_cmp(&gap(b)))?;
        if gap(next) <= RESIDUALS_APART * self.request.target_residual(values[next]) {
            return None;
        }
        self.locked.truncate(next);
        Some(values[next - 1].midpoint(values[next]))
    }

    /// Locks about `wanted` pairs from the `edge` up, and says whether it could.
    fn lock_slice(&mut self, edge: f64, wanted: usize) -> Result<bool> {
        let Some((shift, factor, below_shift)) = self.place_shift(edge, wanted)? else { return Ok(false) };
        let lanczos = Lanczos::<N> {
            has_huge_rows: self.request.fineness < 1.0,
            pencil: self.pencil,
            factor: &factor,
            shift,
            deflated: &[],
            capacity: capacity(SLICE, N),
        };
        let (panels, columns) = lanczos.run(self.runs, &mut |ritz| {
            let first = ritz.partition_point(|ritz| ritz.value <= edge);
            let converged = ritz[first..].iter().take_while(|ritz| self.has_converged(ritz, shift)).count();
            self.report(converged)?;
            let taken = first..first + converged;
            let shown_below = ritz[taken.clone()].partition_point(|ritz| ritz.value < shift);
            if shown_below < below_shift && converged > shown_below + 2 * wanted.min(SLICE / 2) {
                return Err(Error::Numerical("a slice lacks an eigenvalue".into()));
            }
            Ok((shown_below == below_shift && converged > GAPS_TO_END_IN).then_some(taken))
        })?;
        self.runs += 1;
        Ok(self.locked.add(self.pencil, self.request, panels, columns)? == columns)
    }

    /// A σ with about half of the `wanted` eigenvalues between the `edge` and it, its factor, and the number of those.
    fn place_shift(&self, edge: f64, wanted: usize) -> Result<Option<(f64, Factor, usize)>> {
        let values = self.locked.values();
        // They are taken to be as dense as the last ones.
        let mut distance = edge - values[values.len() - wanted / 2];
        for _ in 0..MAX_HALVINGS {
            let factor = self.factor(edge + distance)?;
            let between = factor.negative_pivots.saturating_sub(values.len() + self.locked.nulls);
            if between <= wanted && factor.null_pivots == 0 {
                return Ok(Some((edge + distance, factor, between)));
            }
            distance /= 2.0;
        }
        Ok(None)
    }
}
