//! Solves Bx = b for the matrix of an electrical *network*: −wᵢⱼ off the diagonal, and sᵢ + Σⱼwᵢⱼ on it.
//!
//! The w are conductances between nodes, and the *excess* sᵢ is one to the ground. Without any, B is a Laplacian.
//!
//! 1. If B has a small factor, that solves the system.
//! 2. If not, and all nodes are few hops apart, conjugate gradients with the diagonal are tried first.
//! 3. Otherwise, or if those are slow, they run with multigrid.
//! 4. If that stalls too, B is factored after all, provided that fits in memory.

mod iteration;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use faer::MatMut;

use self::iteration::{Inverse, Iteration, Outcome};
use crate::error::{Error, Result};
use crate::linalg::block::Block;
use crate::linalg::factor::{Factor, FactorPattern, Survey};
use crate::linalg::multigrid::{Hierarchy, Level};
use crate::linalg::pages::tabulate;
use crate::linalg::panel::WIDE;
use crate::linalg::precondition::Preconditioner;
use crate::linalg::products::power_of_two;
use crate::linalg::sparse::Csr;
use crate::linalg::sparse::order::Permutation;
use crate::option::{MAX_MEMORY, TOLERANCE};
use crate::resources::{Resources, cached};

/// A factor may cost this many multiplications for each entry of the matrix, which take about as long as multigrid's set-up.
const MULTIPLICATIONS_FOR_SET_UP: f64 = 400.0;
/// It may cost this many more for each right-hand side, which take about as long as a solve by multigrid.
const MULTIPLICATIONS_PER_COLUMN: f64 = 100.0;
/// A graph is *shallow* if a breadth-first search ends within this many levels, as on a social network.
const SHALLOW_LEVELS: usize = 40;
/// The steps with the diagonal that are enough for a random graph of a high degree. They cost half of a solve by multigrid,
/// which goes on from where they end.
const DIAGONAL_STEPS: usize = 20;
/// Multigrid as a rule takes 10 to 40 steps. After this many it has stalled.
const MULTIGRID_STEPS: usize = 400;
/// Up to this many columns are solved one by one. More share a panel, which costs about three single solves.
const MAX_SINGLE_COLUMNS: usize = 2;
/// A solve holds this many vectors for each column of a panel, multigrid's included.
const WORK_VECTORS: usize = 9;
/// The ordered weights, multigrid's levels and their copies take about this many bytes for each entry of the matrix.
const BYTES_PER_ENTRY: usize = 40;

/// The weights, in an order that suits their solver. Systems that differ only in the excess share it.
#[derive(Clone)]
pub(crate) struct Network {
    order: Arc<Permutation>,
    /// They are divided by `unit`, so that the largest is near 1.
    weights: Csr<f64>,
    unit: f64,
    /// That of the factor, if it is small. The order is then its order.
    pattern: Option<Arc<FactorPattern>>,
    is_shallow: bool,
}

impl Network {
    /// Prepares for about so many `columns` in all. The `weights` are symmetric, and have no diagonal.
    pub fn new(weights: &Csr<f64>, columns: usize, resources: &Resources) -> Self {
        let survey = Survey::of(weights);
        let per_entry = MULTIPLICATIONS_FOR_SET_UP + MULTIPLICATIONS_PER_COLUMN * columns as f64;
        let vectors = WORK_VECTORS * columns.min(WIDE) * weights.height();
        match survey.small_factor(per_entry, vectors as f64, resources) {
            Some(pattern) => Self::with_pattern(weights, pattern),
            None => Self::in_order(weights, survey.levels() <= SHALLOW_LEVELS, Arc::new(survey.into_order())),
        }
    }

    /// Prepares for solves by a factor with this `pattern`.
    pub fn with_pattern(weights: &Csr<f64>, pattern: Arc<FactorPattern>) -> Self {
        let network = Self::in_order(weights, false, pattern.order.clone());
        Self { pattern: Some(pattern), ..network }
    }

    fn in_order(weights: &Csr<f64>, is_shallow: bool, order: Arc<Permutation>) -> Self {
        let unit = power_of_two(weights.values().iter().fold(0.0, |most, weight| weight.abs().max(most)));
        let weights = order.reorder(weights).map_values(|weight| weight / unit).with_value_per_entry();
        Self { order, weights, unit, pattern: None, is_shallow }
    }

    /// The bytes that solving for so many `columns` takes besides them, unless a factor is found to fit.
    pub fn peak_bytes(nodes: usize, entries: usize, columns: usize) -> f64 {
        let width = if columns <= MAX_SINGLE_COLUMNS { 1 } else { WIDE };
        (nodes * WORK_VECTORS * (width + 1) * size_of::<f64>()) as f64 + (entries * BYTES_PER_ENTRY) as f64
    }

    /// The solver for this `excess`.
    ///
    /// A component without any is singular. Its right-hand sides must then sum to 0, its solutions have an arbitrary
    /// constant, and one of its nodes must be among the `grounds`. That takes up what rounding leaves of the sum, so it
    /// should be well connected.
    pub fn solver(&self, excess: &[f64], grounds: &[usize]) -> Solver {
        let excess = tabulate(excess.len(), |i| excess[self.order.node(i)] / self.unit);
        let mut grounded = excess.clone();
        for i in grounds.iter().map(|&node| self.order.position(node)) {
            grounded[i] += self.weights.row(i).map(|(_, weight)| weight.abs()).sum::<f64>();
        }
        Solver {
            network: self.clone(),
            excess,
            grounded,
            is_diagonal_slow: AtomicBool::new(!self.is_shallow),
            hierarchy: Default::default(),
            factor: Default::default(),
        }
    }
}

/// When a solve may end.
#[derive(Clone, Copy)]
pub(crate) struct Goal<'a> {
    /// The largest ‖W(b − Bx)‖ / ‖Wb‖ allowed.
    pub tolerance: f64,
    /// The diagonal of W, which puts the residual in the caller's terms.
    pub row_scale: &'a (dyn Fn(usize) -> f64 + Sync),
    /// It is called at each step, with the number of columns that are done.
    pub progress: &'a dyn Fn(usize) -> Result<()>,
}

/// How a solve has ended.
pub(crate) struct Solved {
    /// The largest relative residual. It is above the tolerance only where rounding allows no better.
    pub residual: f64,
    /// The method's name, for a note.
    pub method: &'static str,
}

/// One matrix B, with whatever has been computed for its solves.
pub(crate) struct Solver {
    network: Network,
    excess: Vec<f64>,
    /// The excess of the matrix that is factored or coarsened.
    grounded: Vec<f64>,
    is_diagonal_slow: AtomicBool,
    hierarchy: OnceLock<Hierarchy>,
    factor: OnceLock<Factor>,
}

impl Solver {
    /// Replaces each of the `columns`, a right-hand side, by its solution.
    pub fn solve(&self, columns: MatMut<'_, f64>, goal: Goal<'_>, resources: &Resources) -> Result<Solved> {
        if columns.ncols() <= MAX_SINGLE_COLUMNS {
            self.solve_by_panels::<1>(columns, goal, resources)
        } else {
            self.solve_by_panels::<WIDE>(columns, goal, resources)
        }
    }

    fn solve_by_panels<const N: usize>(
        &self,
        mut columns: MatMut<'_, f64>,
        goal: Goal<'_>,
        resources: &Resources,
    ) -> Result<Solved> {
        let Network { order, weights, unit, pattern, .. } = &self.network;
        let row_scales = tabulate(self.excess.len(), |i| (goal.row_scale)(order.node(i)));
        let mut iteration = Iteration::<N>::new(weights, &self.excess, row_scales, goal.tolerance);
        let mut multigrid = None;
        let mut solved = Solved { residual: 0.0, method: "" };
        for first in (0..columns.ncols()).step_by(N) {
            let width = N.min(columns.ncols() - first);
            let mut part = columns.as_mut().subcols_mut(first, width);
            let progress = || (goal.progress)(first);
            order.load(&mut iteration.b, part.as_ref());
            let sizes = iteration.start();

            let mut outcome = Outcome::Slow;
            if pattern.is_none() && !self.is_diagonal_slow.load(Ordering::Relaxed) {
                solved.method = "conjugate gradients";
                outcome =
                    iteration.run(Inverse::Diagonal(&self.inverse_diagonal()), DIAGONAL_STEPS, &progress)?;
                self.is_diagonal_slow.store(outcome == Outcome::Slow, Ordering::Relaxed);
            }
            if outcome == Outcome::Slow && pattern.is_none() && self.factor.get().is_none() {
                solved.method = "conjugate gradients with multigrid";
                let cycle = match &mut multigrid {
                    Some(cycle) => cycle,
                    None => multigrid.insert(self.multigrid::<N>(resources)?),
                };
                outcome = iteration.run(Inverse::Cycle(&mut **cycle), MULTIGRID_STEPS, &progress)?;
            }
            if outcome == Outcome::Slow {
                solved.method = "a sparse factor";
                progress()?;
                let factor = self.factor(resources)?;
                iteration.solve_directly(&|panel| self.by_factor::<N>(factor, panel));
            }
            solved.residual = iteration.residual().max(solved.residual);
            iteration.scale_solutions(sizes.map(|size| size / unit));
            order.store(&iteration.x, part.as_mut());
        }
        Ok(solved)
    }

    fn inverse_diagonal(&self) -> Vec<f64> {
        tabulate(self.excess.len(), |i| {
            let diagonal =
                self.excess[i] + self.network.weights.row(i).map(|(_, weight)| weight).sum::<f64>();
            if diagonal > 0.0 { diagonal.recip() } else { 0.0 }
        })
    }

    fn multigrid<const N: usize>(&self, resources: &Resources) -> Result<Box<dyn Preconditioner<N>>> {
        let hierarchy = cached(&self.hierarchy, || {
            let mass = vec![1.0; self.excess.len()];
            Ok(Hierarchy::new(Level {
                weights: self.network.weights.clone(),
                excess: self.grounded.clone(),
                mass,
            }))
        })?;
        hierarchy.preconditioner(0.0, resources)
    }

    fn factor(&self, resources: &Resources) -> Result<&Factor> {
        cached(&self.factor, || {
            let weights = &self.network.weights;
            if let Some(pattern) = &self.network.pattern {
                return pattern.of_network(weights, 1.0, &self.grounded, resources);
            }
            let Some(pattern) = Survey::of(weights).factor_within(f64::INFINITY, 0.0, resources) else {
                return Err(Error::Numerical(format!(
                    "conjugate gradients did not converge, and a factor does not fit in memory; choose a larger \
                     {TOLERANCE}, or raise {MAX_MEMORY}"
                )));
            };
            pattern.of_network(
                &pattern.order.reorder(weights),
                1.0,
                &pattern.order.gather(&self.grounded),
                resources,
            )
        })
    }

    /// X ← B⁻¹X. A factor that was only computed after a stall has an order of its own.
    fn by_factor<const N: usize>(&self, factor: &Factor, panel: &mut Block) {
        match self.network.pattern {
            Some(_) => factor.solve_panel::<N>(panel.panel_mut()),
            None => factor.solve(panel.as_mat_mut()),
        }
    }
}
