//! The Chebyshev filter in single precision, which halves what each edge moves and costs no accuracy.
//!
//! Let X = aB + bI be the filter's variable, and (θ, x) a Ritz pair of X with the residual r = Xx − θx. Then
//!
//! Tₖ(X)x = Tₖ(θ)x + zₖ, where z₀ = 0, z₁ = r and zₖ₊₁ = 2X·zₖ − zₖ₋₁ + 2Tₖ(θ)r.
//!
//! Only the correction z is computed in single precision. So its rounding errors are small beside r, and shrink with
//! it (Kodali, Ramakrishnan and Motamarri 2025).

use faer::{MatMut, MatRef};
use rayon::prelude::*;

use super::filter::ChebyshevFilter;
use super::subspace::Active;
use crate::error::Result;
use crate::linalg::block::{Block, TILE};
use crate::linalg::real::in_tiles;
use crate::linalg::recurrence::{Affine, Recurrence, ScaledCsr, Visitor, visitor};
use crate::linalg::scalar::Scalar;
use crate::linalg::sparse::SparseMatrix;
use crate::linalg::sparse::order::{Permutation, by_row_length};

/// The slope of Tₖ is up to k². Up to this degree, rounding the matrix to 6e-8 changes the polynomial by under 1%.
const MAX_DEGREE: usize = 400;
/// The numbers in a vector register of AVX2. Panels are padded to a multiple of it.
const LANES: usize = 8;
/// The most columns that one thread filters together, so that its blocks stay in its own cache.
const MAX_PANEL: usize = 3 * LANES;
/// A row of factors is written out for this many rows, which makes one long loop of many short ones.
const ROWS_PER_RUN: usize = 16;

/// A real matrix in single precision, with its rows reordered.
pub(super) struct MixedPrecision {
    matrix: ScaledCsr<f32>,
    order: Permutation,
    /// Each panel's blocks, which are kept from pass to pass.
    spares: Vec<Vec<Block<f32>>>,
}

impl MixedPrecision {
    pub fn new<T: Scalar>(matrix: &SparseMatrix<T>) -> Self {
        let order = by_row_length(matrix.pattern());
        let rounded = matrix.csr().map_values(|value| value.re() as f32);
        Self { matrix: order.reorder(&rounded).for_kernel().pass_by_pass(), order, spares: Vec::new() }
    }

    /// Whether it can stand in for this filter. It has no way to deflate, so it stops where the filter would do that,
    /// and is taken only if that leaves at least half of the degree.
    pub fn suits<T>(filter: &ChebyshevFilter<'_, T>) -> bool {
        filter.inverse.is_none() && filter.degree <= MAX_DEGREE.min(2 * filter.deflate_every)
    }

    /// x ← Tₖ(X)x / Tₖ(θ), for at least the first `columns` of the active vectors.
    pub fn apply<T: Scalar>(
        &mut self,
        filter: &ChebyshevFilter<'_, T>,
        active: Active<'_, T>,
        columns: usize,
    ) -> Result<()> {
        // There are at least two panels, for two threads. Columns that fill up their registers come for free.
        let columns = active.vectors.ncols().min(columns.next_multiple_of(2 * LANES));
        let panel = columns.div_ceil(2).next_multiple_of(LANES).min(MAX_PANEL);
        if self.spares.len() < columns.div_ceil(panel) {
            self.spares.resize_with(columns.div_ceil(panel), Vec::new);
        }
        let pass =
            Pass { matrix: &self.matrix, order: &self.order, map: filter.map(), degree: filter.degree };
        let panels = (
            active.vectors.subcols_mut(0, columns).par_col_chunks_mut(panel),
            active.residuals.subcols(0, columns).par_col_chunks(panel),
            active.values.par_chunks(panel),
            &mut self.spares,
        );
        panels.into_par_iter().with_max_len(1).try_for_each(|(vectors, residuals, values, spares)| {
            pass.filter_panel(vectors, residuals, values, spares)
        })
    }
}

/// What all panels of one pass share.
struct Pass<'a> {
    matrix: &'a ScaledCsr<f32>,
    order: &'a Permutation,
    map: Affine,
    degree: usize,
}

impl Pass<'_> {
    /// Filters some Ritz `vectors` of B, given their `residuals` and Ritz `values`.
    fn filter_panel<T: Scalar>(
        &self,
        vectors: MatMut<'_, T>,
        residuals: MatRef<'_, T>,
        values: &[f64],
        spares: &mut Vec<Block<f32>>,
    ) -> Result<()> {
        let width = vectors.ncols().next_multiple_of(LANES);
        let mut r = Block::reused(spares, vectors.nrows(), width);
        for (row, &node) in r.as_mut_slice().chunks_exact_mut(width).zip(&self.order.nodes) {
            row[vectors.ncols()..].fill(0.0);
            for (entry, residual) in row.iter_mut().zip(residuals.row(node as usize).iter()) {
                *entry = (self.map.scale * residual.re()) as f32;
            }
        }
        let chebyshev = self.chebyshev_values(values, width);
        let z = self.correction(&r, &chebyshev, spares)?;

        // Above the cut Tₖ(θ) may be near 0, so there the sum is not divided by it.
        let divisors = chebyshev[self.degree].iter().map(|&value| (value, value.abs().max(1.0)));
        let factors: Vec<(f64, f64)> =
            divisors.map(|(value, divisor)| (value / divisor, divisor.recip())).collect();
        for (row, &position) in vectors.row_iter_mut().zip(&self.order.positions) {
            for ((x, &z), (of_x, of_z)) in row.iter_mut().zip(z.row(position as usize)).zip(&factors) {
                *x = T::from(of_x * x.re() + of_z * f64::from(z));
            }
        }
        spares.extend([r, z]);
        Ok(())
    }

    /// Tₖ(θ) for each k up to the degree and each of `width` columns. Columns without a Ritz value get θ = 1.
    fn chebyshev_values(&self, ritz_values: &[f64], width: usize) -> Vec<Vec<f64>> {
        let thetas: Vec<f64> =
            (0..width).map(|j| ritz_values.get(j).map_or(1.0, |&value| self.map.at(value))).collect();
        let mut table = vec![vec![1.0; width], thetas.clone()];
        for k in 1..self.degree {
            table.push((0..width).map(|j| 2.0 * thetas[j] * table[k][j] - table[k - 1][j]).collect());
        }
        table
    }

    /// The last z, by the recurrence in the module's description.
    fn correction(
        &self,
        r: &Block<f32>,
        chebyshev: &[Vec<f64>],
        spares: &mut Vec<Block<f32>>,
    ) -> Result<Block<f32>> {
        let (rows, width) = (r.rows, r.width);
        let mut blocks = [Block::reused(spares, rows, width), Block::reused(spares, rows, width)];
        in_tiles(blocks[0].as_mut_slice(), width, |first, z| {
            z.copy_from_slice(&r.as_slice()[first..][..z.len()])
        });
        blocks[1].as_mut_slice().fill(0.0);

        let doubled = |values: &Vec<f64>| Vec::from_iter(values.iter().map(|value| (2.0 * value) as f32));
        let factors: Vec<Vec<f32>> =
            chebyshev.iter().map(|values| doubled(values).repeat(ROWS_PER_RUN)).collect();
        self.matrix.run(Recurrence {
            passes: 1..self.degree,
            steps: &|k| self.map.chebyshev_step(k),
            blocks: &mut blocks,
            visitors: r.as_slice().chunks(TILE * width).map(|tile| residual_adder(tile, &factors)).collect(),
            progress: &|_| Ok(()),
        })?;
        let [z, spare] = blocks;
        spares.push(spare);
        Ok(z)
    }
}

/// The visitor that adds 2Tₖ(θ)r to a tile of zₖ₊₁. `factors[k]` has 2Tₖ(θ) for a run of rows.
fn residual_adder<'a>(tile_of_r: &'a [f32], factors: &'a [Vec<f32>]) -> Visitor<'a, f32> {
    visitor(
        #[inline(always)]
        move |k, _: &[f32], next: &mut [f32]| {
            let run = factors[k].len();
            for (next, r) in next.chunks_mut(run).zip(tile_of_r.chunks(run)) {
                for ((next, r), factor) in next.iter_mut().zip(r).zip(&factors[k]) {
                    *next += r * factor;
                }
            }
        },
    )
}
