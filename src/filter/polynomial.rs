//! A Chebyshev series of an operator, applied to signals a panel at a time.

use faer::{Mat, MatRef};

use super::chebyshev::Approximation;
use super::target::Direction;
use super::walk_form::{Usage, WalkForm};
use crate::error::{Error, Result};
use crate::graph::{Laplacian, LaplacianMatrix};
use crate::linalg::operator::{LinearOperator, series};
use crate::linalg::recurrence::{Affine, PANEL, Progress};
use crate::linalg::sparse::order::Permutation;
use crate::linalg::{Block, Element, finite, tabulate, zeros};
use crate::option::SIGNAL_COLUMNS;
use crate::resources::Resources;

/// Besides a sum for each band, the recurrence holds its last two terms.
const RECURRENCE_BLOCKS: usize = 2;
/// The recurrence's blocks may take this many times the memory of the signals. A bank takes fewer signals at a time to
/// stay within that.
const MAX_WORK_OVER_SIGNALS: usize = 4;
/// Three more numbers for each node: the row's two factors and its scale.
const BYTES_PER_NODE: usize = 24;
/// In single precision, signals are divided by the roots of the degrees. Within this range, that leaves more than half of
/// the exponents to the signals.
const SINGLE_PRECISION_DEGREES: std::ops::RangeInclusive<f64> = 1e-30..=1e30;

/// How a call's columns are cut into panels.
#[derive(Clone, Copy)]
pub(super) struct Panels {
    signals: usize,
    bands: usize,
    output_columns: usize,
    /// The most signals in a panel.
    width: usize,
}

impl Panels {
    pub fn new(input_columns: usize, bands: usize, direction: Direction) -> Self {
        let (signals, output_columns) = match direction {
            Direction::Analysis => (input_columns, input_columns * bands),
            Direction::Synthesis => (input_columns / bands, input_columns / bands),
        };
        let within_memory = MAX_WORK_OVER_SIGNALS * signals / (bands + RECURRENCE_BLOCKS);
        Self { signals, bands, output_columns, width: within_memory.min(signals).clamp(1, PANEL) }
    }

    /// Fails unless the output and one panel's blocks fit in memory.
    pub fn admit<T>(&self, nodes: usize, resources: &Resources) -> Result<()> {
        let columns = self.output_columns + (self.bands + RECURRENCE_BLOCKS) * self.width;
        let bytes = nodes as f64 * (columns * size_of::<T>() + BYTES_PER_NODE) as f64;
        let work = format!("filtering {} signals on {nodes} nodes", self.signals);
        resources.admit(bytes, &work, &format!("filter fewer at a time, with {SIGNAL_COLUMNS}"))
    }

    /// The use that a polynomial of this `degree` makes of the matrix.
    pub fn usage(&self, degree: usize) -> Usage {
        Usage {
            passes: degree * self.signals.div_ceil(self.width),
            width: self.width,
            has_single_signals: self.width == 1 || self.signals % self.width == 1,
        }
    }
}

/// y = S·Pᵀ·p(M)·P·S⁻¹x, for a polynomial p of an operator M, a permutation P and a diagonal S.
pub(super) struct PolynomialFilter<'a, T: Element> {
    pub polynomial: Approximation,
    direction: Direction,
    /// M. Its bound stands for the polynomial's.
    operator: Box<dyn LinearOperator<T> + Send + 'a>,
    order: Option<Permutation>,
    scales: Vec<T::Factor>,
    inverse_scales: Vec<T::Factor>,
    max_panel: usize,
}

impl<'a, T: Element> PolynomialFilter<'a, T> {
    pub fn on_laplacian(
        polynomial: Approximation,
        direction: Direction,
        laplacian: &LaplacianMatrix<T::Double>,
        usage: Usage,
    ) -> Result<Self> {
        let is_normalized = laplacian.kind() == Laplacian::Normalized;
        let mass = laplacian.mass();
        if is_normalized && T::PRECISION > f64::EPSILON {
            check_single_precision(mass)?;
        }
        let scale = |i: usize| if is_normalized { mass[i].sqrt() } else { 1.0 };
        let WalkForm { operator, order } = WalkForm::new(laplacian, polynomial.bound, usage)?;
        let max_panel = operator.matrix.best_panel();
        Ok(Self {
            polynomial,
            direction,
            operator: Box::new(operator),
            order,
            scales: tabulate(mass.len(), |i| T::factor(scale(i))),
            inverse_scales: tabulate(mass.len(), |i| T::factor(scale(i).recip())),
            max_panel,
        })
    }

    pub fn on_operator(polynomial: Approximation, operator: Box<dyn LinearOperator<T> + Send + 'a>) -> Self {
        let ones = vec![T::factor(1.0); operator.size()];
        Self {
            polynomial,
            direction: Direction::Analysis,
            operator,
            order: None,
            scales: ones.clone(),
            inverse_scales: ones,
            max_panel: PANEL,
        }
    }

    /// Each signal through each band or, in synthesis, each group of bands into one signal.
    pub fn apply(&self, x: MatRef<'_, T>, resources: &Resources) -> Result<Mat<T>> {
        let n = x.nrows();
        let panels = Panels::new(x.ncols(), self.polynomial.bands.len(), self.direction);
        panels.admit::<T>(n, resources)?;
        let Panels { signals, bands, output_columns, .. } = panels;
        let panel = panels.width.min(self.max_panel);
        let degree = self.polynomial.degree().max(1);

        let mut y = zeros(n, 0);
        let mut spares = Vec::new();
        for start in (0..signals).step_by(panel) {
            let width = panel.min(signals - start);
            let progress = |passes: usize| {
                let signals_done = start as f64 + (width * passes) as f64 / degree as f64;
                resources.report("filtering", signals_done / signals as f64)
            };
            let results = match self.direction {
                Direction::Analysis => self.analyze(x.subcols(start, width), &mut spares, &progress)?,
                Direction::Synthesis => {
                    vec![self.synthesize(x.subcols(start * bands, width * bands), &progress)?]
                }
            };
            if start + width == signals {
                spares.clear();
            }
            if start == 0 {
                // Made only now, it may take over the memory that the recurrence has just given up.
                y = zeros(n, output_columns);
            }
            let stride = results.len();
            for (band, result) in results.iter().enumerate() {
                result.store_with(y.get_mut(.., start * stride + band..), stride, |i, entry| {
                    entry.scaled(self.scales[i])
                });
            }
            if self.direction == Direction::Analysis {
                spares.extend(results);
            }
        }
        finite(y)
    }

    /// A block for each band of the `signals`, in the nodes' order and still to be scaled.
    fn analyze(
        &self,
        signals: MatRef<'_, T>,
        spares: &mut Vec<Block<T>>,
        progress: Progress<'_>,
    ) -> Result<Vec<Block<T>>> {
        let input = self.load(signals, spares);
        let mut bands =
            series::expand(&*self.operator, self.map(), &self.polynomial.bands, input, spares, progress)?;
        if let Some(order) = &self.order {
            for band in &mut bands {
                permute(band, &order.positions, spares);
            }
        }
        Ok(bands)
    }

    /// The signals whose bands are side by side in `columns`, in the nodes' order and still to be scaled.
    fn synthesize(&self, columns: MatRef<'_, T>, progress: Progress<'_>) -> Result<Block<T>> {
        let bands = self.polynomial.bands.len();
        let load_band = |band: usize| {
            let entry = |i: usize, j: usize| columns[(i, j * bands + band)].scaled(self.inverse_scales[i]);
            let mut block = Block::from_fn(columns.nrows(), columns.ncols() / bands, entry);
            if let Some(order) = &self.order {
                permute(&mut block, &order.nodes, &mut Vec::new());
            }
            block
        };
        let inputs: Vec<Block<T>> = (0..bands).map(load_band).collect();
        let mut sum =
            series::combine(&*self.operator, self.map(), &self.polynomial.bands, &inputs, progress)?;
        drop(inputs);
        if let Some(order) = &self.order {
            permute(&mut sum, &order.positions, &mut Vec::new());
        }
        Ok(sum)
    }

    /// P·S⁻¹x.
    fn load(&self, signals: MatRef<'_, T>, spares: &mut Vec<Block<T>>) -> Block<T> {
        let mut block = Block::reused(spares, signals.nrows(), signals.ncols());
        block.load(signals, &self.inverse_scales);
        if let Some(order) = &self.order {
            permute(&mut block, &order.nodes, spares);
        }
        block
    }

    fn map(&self) -> Affine {
        Affine::onto_unit_interval(self.operator.bound())
    }
}

/// Makes row i of the `block` its former row `rows[i]`, by way of a spare block.
fn permute<T: Element>(block: &mut Block<T>, rows: &[u32], spares: &mut Vec<Block<T>>) {
    let mut permuted = Block::reused(spares, block.rows, block.width);
    permuted.gather(block, rows);
    spares.push(std::mem::replace(block, permuted));
}

fn check_single_precision(degrees: &[f64]) -> Result<()> {
    match degrees.iter().find(|degree| !SINGLE_PRECISION_DEGREES.contains(degree)) {
        Some(degree) => Err(Error::Invalid(format!(
            "a degree of {degree:e} is out of range in single precision; scale the weights, or filter in f64"
        ))),
        None => Ok(()),
    }
}
