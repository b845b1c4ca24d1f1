//! The locally optimal block preconditioned conjugate gradient method (Knyazev 2001).
//!
//! It keeps Ritz vectors X and their last changes P. Each iteration:
//!
//! 1. Takes the residuals AX − MXΘ, and locks the first panel of X if it has converged.
//! 2. Applies a rough inverse of A to them, which gives the corrections W.
//! 3. Makes W orthonormal to X and P, and takes the lowest Ritz vectors of all three as the new X.
//!
//! X is a window of a few panels that moves up the spectrum, so an iteration's cost hardly grows with the number of pairs.
//! The basis stays orthonormal throughout, as Duersch, Shao, Yang and Gu (2018) advise.

use faer::Mat;

use super::locked::Locked;
use super::matrices::Pencil;
use super::start::Guesses;
use crate::error::{Error, Result};
use crate::linalg::block::Block;
use crate::linalg::dense::{Eigenpairs, small};
use crate::linalg::lowest::request::{Request, STAGE};
use crate::linalg::multigrid::{Hierarchy, Level};
use crate::linalg::panel::{WIDE, inner, transform};
use crate::linalg::precondition::{Identity, Preconditioner};
use crate::linalg::products::{product, rotate_by_factor};
use crate::resources::Resources;

/// X has at least this many vectors beyond the wanted ones, which widen the gap that convergence depends on.
const MIN_GUARDS: usize = 5;
/// The most panels of X while all goes well, and the most that are added where it does not.
const WINDOW: usize = 6;
const MAX_ADDED_PANELS: usize = 12;
/// A panel is added if the lowest residuals have not fallen this many times in so many iterations.
const GOOD_REDUCTION: f64 = 20.0;
const PATIENCE: usize = 8;
/// The iteration is given up after this many without locking a panel: with multigrid, and without.
const MAX_ITERATIONS: usize = 400;
const MAX_PLAIN_ITERATIONS: usize = 20_000;
/// A panel is locked this many times below the target, since its errors pass into the residuals of all later ones.
const LOCKING_MARGIN: f64 = 2.0;
/// A Ritz value whose residual is a larger share of it may still be on its way to another eigenvalue.
const SETTLED: f64 = 0.02;
/// The preconditioner is that of A + τM, so that it magnifies no eigenvector over this many times more than the last wanted
/// one. τ is chosen anew when it is off by the second factor, and is never below rounding.
const LAST_OVER_SHIFT: f64 = 100.0;
const SHIFT_SLACK: f64 = 30.0;
const MIN_SHIFT: f64 = 1e-15;
/// The last wanted eigenvalue, until something is known of it.
const FIRST_ESTIMATE: f64 = 1e-2;
/// Rounding may leave a residual of this many ε, and of one more for each entry of the longest row.
const ROUNDINGS: usize = 500;

/// About the most vectors that [`by_lobpcg`] holds for `count` pairs: the answer, the window's X, P, W, AW and spares, and as
/// many as eight panels for guards and for multigrid.
pub(crate) fn vectors_for_lobpcg(count: usize) -> usize {
    count + 5 * count.min((WINDOW - 1) * WIDE) + 8 * WIDE
}

/// The pairs, and whether they hold the whole eigenspace of the last. A is nearest to mapping the positive vector `smooth`
/// to 0, which is in the user's order of rows.
pub(crate) fn by_lobpcg(
    request: &Request<'_, f64>,
    pencil: &Pencil<'_>,
    smooth: &[f64],
    resources: &Resources,
) -> Result<(Eigenpairs<f64>, bool)> {
    let finest = |entries| Level::of_matrix(entries, &pencil.order.gather(smooth), request.null.is_some());
    let hierarchy = pencil.entries.as_ref().map(|entries| Hierarchy::new(finest(entries)));
    let locked = Locked::new(pencil, request.null);
    let mut iteration = Iteration {
        request,
        pencil,
        resources,
        hierarchy: hierarchy.as_ref(),
        guesses: Guesses::new(pencil, hierarchy.as_ref(), locked.nulls)?,
        preconditioner: Box::new(Identity),
        shift: 0.0,
        locked,
        basis: Vec::new(),
        projected: Mat::new(),
        values: Vec::new(),
        spares: Vec::new(),
        watch: Watch::default(),
    };
    let is_complete = iteration.run()?;
    let Iteration { locked, .. } = { iteration };
    drop(hierarchy);
    Ok((locked.into_pairs(pencil, request), is_complete))
}

struct Iteration<'a> {
    request: &'a Request<'a, f64>,
    pencil: &'a Pencil<'a>,
    resources: &'a Resources,
    hierarchy: Option<&'a Hierarchy>,
    guesses: Guesses<'a>,
    preconditioner: Box<dyn Preconditioner<WIDE>>,
    /// Its τ.
    shift: f64,
    locked: Locked<WIDE>,
    /// The panels of X and then of P, and A in that basis.
    basis: Vec<Block>,
    projected: Mat<f64>,
    /// Θ.
    values: Vec<f64>,
    /// Panels whose memory can be used again.
    spares: Vec<Block>,
    watch: Watch,
}

/// How the iteration has gone.
#[derive(Default)]
struct Watch {
    /// The worst wanted residual of the first panel, after each iteration since a panel was last locked.
    history: Vec<f64>,
    added_panels: usize,
    /// The residual at which rounding has stopped all progress, or 0.
    floor: f64,
}

impl Iteration<'_> {
    fn run(&mut self) -> Result<bool> {
        let Request { count, cluster_width, .. } = *self.request;
        self.choose_shift(self.guesses.value(count).unwrap_or(FIRST_ESTIMATE))?;
        self.advance(Vec::new(), count)?;
        loop {
            let (mut residuals, norms) = self.residuals()?;
            let last = self.locked.last_wanted(count, self.values.iter().copied()).unwrap_or(f64::INFINITY);
            let wanted = self.values.partition_point(|&value| value <= last + cluster_width);
            let last_in_window = self.values[wanted.max(1) - 1];
            let target = self.request.target_residual(last_in_window).max(self.watch.floor);
            let converged = norms.iter().take_while(|&&norm| norm <= target).count();
            self.resources.report(STAGE, (self.locked.len() + converged) as f64 / count as f64)?;

            let is_next_apart = self.values.get(wanted).is_some_and(|&next| {
                let is_settled =
                    norms[wanted] <= SETTLED * next && next - norms[wanted] > last + cluster_width;
                is_settled || converged > wanted
            });
            let only_copies_are_left = converged > 0 && self.values[0] >= last - cluster_width;
            if only_copies_are_left && self.locked.len() >= self.request.max_pairs() {
                return Ok(false);
            }
            if converged >= wanted && is_next_apart {
                let panels = std::mem::take(&mut self.basis);
                return self.lock(panels, wanted).map(|()| true);
            }

            self.skip_settled_guards(&mut residuals, &norms, wanted);
            let mut remaining = if last.is_finite() { wanted } else { count - self.locked.len() };
            let lockable =
                (target / LOCKING_MARGIN).max(self.watch.floor).max(self.request.target_residual(0.0));
            if wanted >= WIDE && norms[..WIDE].iter().all(|&norm| norm <= lockable) {
                self.lock_first_panel()?;
                self.spares.push(residuals.remove(0));
                remaining -= WIDE;
            } else {
                self.watch(norms[..(wanted + 1).min(WIDE)].iter().copied().fold(0.0, f64::max))?;
            }
            self.choose_shift(last_in_window)?;
            self.advance(residuals, remaining)?;
        }
    }

    fn spare(&mut self) -> Block {
        Block::reused(&mut self.spares, self.pencil.size(), WIDE)
    }

    /// The panels of AX − MXΘ, and the length of each column.
    fn residuals(&mut self) -> Result<(Vec<Block>, Vec<f64>)> {
        let mut panels = Vec::new();
        let mut norms = Vec::new();
        for index in 0..self.values.len() / WIDE {
            let mut panel = self.spare();
            let values = self.values.as_chunks::<WIDE>().0[index];
            norms.extend(self.pencil.residuals(&self.basis[index], Some(values), &mut panel)?[1]);
            panels.push(panel);
        }
        Ok((panels, norms))
    }

    /// Drops the `residuals` of the last panel, if it holds only guards and the first of those have settled. They then keep
    /// their eigenvectors out of the wanted ones well enough, and need no more corrections.
    fn skip_settled_guards(&mut self, residuals: &mut Vec<Block>, norms: &[f64], wanted: usize) {
        let first = (residuals.len() - 1) * WIDE;
        let has_settled = |j: usize| norms[j] <= SETTLED * self.values[j];
        if first > wanted && (first..first + MIN_GUARDS).all(has_settled) && self.watch.added_panels == 0 {
            self.spares.extend(residuals.pop());
        }
    }

    fn lock(&mut self, panels: Vec<Block>, columns: usize) -> Result<()> {
        if self.locked.add(self.pencil, self.request, panels, columns)? == columns {
            return Ok(());
        }
        Err(Error::Numerical("rounding keeps LOBPCG from the tolerance".into()))
    }

    /// Takes the first panel out of X, and its changes out of P, where they come last.
    fn lock_first_panel(&mut self) -> Result<()> {
        if self.basis.len() * WIDE > self.values.len() {
            self.spares.extend(self.basis.pop());
        }
        let first = self.basis.remove(0);
        self.values.drain(..WIDE);
        let size = self.basis.len() * WIDE;
        self.projected = self.projected.submatrix(WIDE, WIDE, size, size).to_owned();
        self.watch.history.clear();
        self.lock(vec![first], WIDE)
    }

    /// Records the `worst` residual. If progress is slow, that is rounding, or a cluster that is wider than X.
    fn watch(&mut self, worst: f64) -> Result<()> {
        let Watch { history, added_panels, floor } = &mut self.watch;
        history.push(worst);
        if history.len() > if self.hierarchy.is_some() { MAX_ITERATIONS } else { MAX_PLAIN_ITERATIONS } {
            return Err(Error::Numerical(format!(
                "LOBPCG did not converge, and its residual is still {worst:.1e}"
            )));
        }
        let is_due = history.len() > PATIENCE && (history.len() - 1).is_multiple_of(PATIENCE);
        if !is_due || GOOD_REDUCTION * worst <= history[history.len() - 1 - PATIENCE] {
            return Ok(());
        }
        let row_lengths =
            self.pencil.entries.iter().flat_map(|entries| entries.pattern().offsets().windows(2));
        let longest_row = row_lengths.map(|ends| ends[1] - ends[0]).max().unwrap_or(0);
        let rounding = ((ROUNDINGS + longest_row) as f64 * f64::EPSILON).min(self.request.tolerance);
        // X, P, W and AW each grow by a panel.
        let bytes = (4 * WIDE * self.pencil.size() * size_of::<f64>()) as f64;
        if worst <= rounding {
            *floor = rounding;
        } else if self.hierarchy.is_some()
            && *added_panels < MAX_ADDED_PANELS
            && self.resources.has_room_for(bytes)
        {
            *added_panels += 1;
        }
        Ok(())
    }

    fn choose_shift(&mut self, last_value: f64) -> Result<()> {
        let shift = (last_value / LAST_OVER_SHIFT).max(MIN_SHIFT);
        if let Some(hierarchy) = self.hierarchy
            && !(shift / SHIFT_SLACK..shift * SHIFT_SLACK).contains(&self.shift)
        {
            // The old one's memory is given up first.
            self.preconditioner = Box::new(Identity);
            self.preconditioner = hierarchy.preconditioner(shift, self.resources)?;
            self.shift = shift;
        }
        Ok(())
    }

    /// Steps 2 and 3, after which X is wide enough for the pairs that are `remaining`, or is the whole window.
    fn advance(&mut self, mut corrections: Vec<Block>, remaining: usize) -> Result<()> {
        let former_panels = self.values.len() / WIDE;
        let corrected_panels = corrections.len();
        let guards = MIN_GUARDS.max(remaining / 3);
        let panels = (remaining + guards).div_ceil(WIDE).min(WINDOW) + self.watch.added_panels;
        corrections.extend((former_panels..panels).map(|_| self.guesses.next_panel()));
        for panel in &mut corrections {
            let mut correction = self.spare();
            self.preconditioner.apply(panel.panel(), correction.panel_mut());
            self.spares.push(std::mem::replace(panel, correction));
        }

        let columns = corrections.len() * WIDE;
        let earlier: Vec<&Block> = self.locked.panels.iter().chain(&self.basis).collect();
        self.pencil.orthonormalize::<WIDE>(&mut corrections, columns, &earlier, None)?;
        let mut products = Vec::new();
        for correction in &corrections {
            let mut panel = self.spare();
            self.pencil.apply_stiffness(correction, &mut panel)?;
            products.push(panel);
        }
        self.basis.extend(corrections);
        let new_rows = inner::<WIDE>(&Vec::from_iter(&products), &Vec::from_iter(&self.basis));
        self.spares.extend(products);

        let size = new_rows.ncols();
        self.projected.resize_with(size, size, |_, _| 0.0);
        self.projected.get_mut(size - columns.., ..).copy_from(new_rows);
        self.rayleigh_ritz(panels * WIDE, corrected_panels.min(panels) * WIDE)
    }

    /// Makes X the lowest `width` Ritz vectors of the basis. P then spans the part of the former X's first `changed` columns
    /// that is orthogonal to the new X.
    fn rayleigh_ritz(&mut self, width: usize, changed: usize) -> Result<()> {
        let Eigenpairs { values, vectors } = small(self.projected.as_ref())?;
        let size = values.len();
        let rest = size - width;
        let changed = changed.min(rest);
        // An orthonormal basis of those parts, in terms of the other Ritz vectors. The columns are reversed, so that the
        // first panel's part comes last, where it can be dropped when that panel is locked.
        let parts =
            Mat::from_fn(
                rest,
                rest,
                |i, j| if j < changed { vectors[(changed - 1 - j, width + i)] } else { 0.0 },
            );
        let mut q = Mat::identity(rest, rest);
        if changed > 0 {
            rotate_by_factor(q.as_mut(), parts);
        }
        let q = q.get(.., ..changed);

        let mut change = vectors.get(.., ..width + changed).to_owned();
        change.get_mut(.., width..).copy_from(product(vectors.get(.., width..), q));
        transform::<WIDE>(&[], &mut self.basis, change.as_ref());
        self.spares.extend(self.basis.drain((width + changed) / WIDE..));

        self.projected =
            Mat::from_fn(width + changed, width + changed, |i, j| if i == j { values[i] } else { 0.0 });
        let scaled = Mat::from_fn(rest, changed, |i, j| values[width + i] * q[(i, j)]);
        self.projected.get_mut(width.., width..).copy_from(product(q.transpose(), scaled.as_ref()));
        self.values = values[..width].to_vec();
        Ok(())
    }
}
