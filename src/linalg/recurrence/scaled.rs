//! A CSR matrix with a scale and a diagonal entry for each row: the form in which the kernels take a Laplacian.

use num_complex::Complex64;
use rayon::prelude::*;

use super::PANEL;
use super::blocking::Cells;
use super::kernel::{Kernel, RowFactors, TileStep};
use super::passes::{Recurrence, Step};
use super::stencil_runs::StencilRuns;
use crate::error::Result;
use crate::linalg::block::TILE;
use crate::linalg::precompiled::Precompiled;
use crate::linalg::scalar::Element;
use crate::linalg::simd::arch;
use crate::linalg::sparse::order::is_banded;
use crate::linalg::sparse::{Csr, Pattern};

/// A pass that reads fewer bytes of signals than this is over before another thread has woken.
const MIN_BYTES_TO_SHARE: usize = 2 << 20;
/// Fewer signals than this are no faster, because finding a neighbour then costs more than reading it.
const MIN_EFFECTIVE_WIDTH: usize = 4;

/// The matrix M with (Mx)ᵢ = aᵢxᵢ + bᵢ Σⱼ Wᵢⱼxⱼ, for a sparse W.
///
/// With each row's scale outside the sum, an unweighted graph needs no values, whichever way it is normalized.
pub(crate) struct ScaledCsr<T: Element> {
    /// W. If its entries share one value, the kernel adds up the neighbours, and multiplies by that afterwards.
    matrix: Csr<T>,
    /// Each row's a and b, with W's shared value in b. Without them M is W, which need not be square.
    factors: Vec<RowFactors<T::Factor>>,
    /// Whether to fetch the neighbours' signals ahead of their use.
    prefetches: bool,
    /// Whether several passes may share a trip through memory.
    pub(super) fuses_passes: bool,
    /// The short cuts, if they were asked for and apply.
    stencil_runs: Option<StencilRuns>,
    cells: Option<Cells>,
    kernel: RunKernel<T>,
}

type RunKernel<T> = fn(&ScaledCsr<T>, TileStep<'_, T>);
static KERNELS: Precompiled = Precompiled(&[
    &(ScaledCsr::run_kernel as RunKernel<f32>),
    &(ScaledCsr::run_kernel as RunKernel<f64>),
    &(ScaledCsr::run_kernel as RunKernel<Complex64>),
]);

impl<T: Element> ScaledCsr<T> {
    /// M = W. It shares the matrix's memory, and costs next to nothing to make.
    pub fn plain(matrix: &Csr<T>, prefetches: bool) -> Self {
        Self {
            matrix: matrix.clone(),
            factors: Vec::new(),
            prefetches,
            fuses_passes: true,
            stencil_runs: None,
            cells: None,
            kernel: KERNELS.get(),
        }
    }

    /// The square `matrix` is W, and `factors` has each row's a and b. If the entries of W share one value, b must
    /// include it.
    pub fn new(matrix: Csr<T>, factors: Vec<RowFactors<T::Factor>>) -> Self {
        assert!(factors.len() == matrix.height() && matrix.height() == matrix.width());
        Self { factors, ..Self::plain(&matrix, matrix.pattern().is_scattered()) }
    }

    /// Keeps to one pass at a time. That shares the work better among threads, so it is faster where the signals fit the
    /// cache anyway.
    pub fn pass_by_pass(self) -> Self {
        Self { fuses_passes: false, ..self }
    }

    /// Looks for the runs of an unweighted grid, on which steps are faster.
    pub fn with_stencil_runs(mut self) -> Self {
        if self.is_unweighted() && !self.prefetches {
            self.stencil_runs = StencilRuns::find(self.pattern(), &self.factors);
        }
        self
    }

    /// How many signals should go through a recurrence together. In a band, fewer signals take more passes on each trip
    /// through memory, and need fewer new pages. On a regular grid, a few go as fast for each signal as many do.
    pub fn best_panel(&self) -> usize {
        let is_regular_grid = self.stencil_runs.as_ref().is_some_and(|runs| runs.share_factors);
        match is_banded(self.pattern()) {
            true if is_regular_grid => PANEL / 4,
            true => PANEL / 2,
            false => PANEL,
        }
    }

    /// Gets ready for whole recurrences on one signal. The pattern must be symmetric.
    pub fn for_single_recurrences(mut self) -> Self {
        if self.is_unweighted() && self.prefetches {
            self.cells = Cells::find(self.pattern());
        }
        self
    }

    /// Whether a row's neighbours are only added up, and all scaling is in the factors.
    fn is_unweighted(&self) -> bool {
        self.matrix.shared_value().is_some() && !self.factors.is_empty()
    }

    /// Runs a recurrence in the fastest way that this matrix has been made ready for.
    pub fn run(&self, recurrence: Recurrence<'_, T>) -> Result<()> {
        match &self.cells {
            Some(cells) if recurrence.blocks[0].width == 1 => cells.run(&self.factors, recurrence),
            _ => self.run_tiled(recurrence),
        }
    }

    pub fn pattern(&self) -> &Pattern {
        self.matrix.pattern()
    }

    /// One step from the row-major signals `x` to `y`, which have `width` columns.
    pub fn step_rows(&self, step: Step, x: &[T], y: &mut [T], width: usize) {
        if y.is_empty() {
            return;
        }
        let tiles = y.par_chunks_mut(TILE * width).enumerate().with_min_len(self.tiles_per_task(width));
        tiles.for_each(|(tile, next)| {
            self.step_tile(TileStep { step, width, current: x, first_held: 0, first_row: tile * TILE, next });
        });
    }

    /// Runs the kernel that suits the tile.
    pub(super) fn step_tile(&self, tile: TileStep<'_, T>) {
        (self.kernel)(self, tile)
    }

    fn run_kernel(&self, tile: TileStep<'_, T>) {
        match &self.stencil_runs {
            Some(runs) if runs.share_factors || tile.width == 1 => {
                runs.step(self.pattern(), &self.factors, tile)
            }
            _ => arch().dispatch(Kernel {
                tile,
                matrix: &self.matrix,
                factors: &self.factors,
                prefetches: self.prefetches,
            }),
        }
    }

    /// The fewest tiles that a thread takes, which is all of them if the pass is too short to share.
    pub(super) fn tiles_per_task(&self, width: usize) -> usize {
        let rows_read = self.pattern().columns().len() + self.pattern().height();
        let bytes = rows_read * width.max(MIN_EFFECTIVE_WIDTH) * size_of::<T>();
        if bytes < MIN_BYTES_TO_SHARE { usize::MAX } else { 1 }
    }
}
