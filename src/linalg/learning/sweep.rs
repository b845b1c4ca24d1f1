//! A series with its own coefficients for each column, and the moments of its terms, from one recurrence.

use super::matrix::{Operand, chebyshev_step, panels};
use crate::error::Result;
use crate::linalg::block::{Block, TILE};
use crate::linalg::real::Real;
use crate::linalg::recurrence::visitor;

/// The bytes of a panel's row. Four such panels are all the memory that a sweep takes. Half and twice this were
/// measured to be slower, on 20,000 and on 500,000 nodes.
const PANEL_BYTES: usize = 128;
/// Loops over a tile take this many rows at a time, so that they fill the vector registers whatever the width.
const ROWS_AT_ONCE: usize = 16;

/// The arrays of a sweep. Those of signals have a row for each node, and the others a row for each of the two or more terms.
pub(crate) struct Sweep<'a, T> {
    pub x: &'a [T],
    pub coefficients: &'a [T],
    /// Where Σₖ TₖX·diag(cₖ) goes, if it is wanted.
    pub sum: Option<&'a mut [T]>,
    /// Z, and where ⟨Z, TₖX⟩ goes, if that is wanted.
    pub moments: Option<(&'a [T], &'a mut [T])>,
}

impl<T: Real> Operand<'_, T> {
    pub fn sweep(&self, Sweep { x, coefficients, mut sum, mut moments }: Sweep<'_, T>) -> Result<()> {
        let (n, all_columns) = (self.size(), x.len() / self.size());
        let terms = coefficients.len() / all_columns;
        let mut spares = Vec::new();
        for columns in panels::<T>(all_columns, PANEL_BYTES) {
            let width = columns.len();
            let repeated = |row: &[T]| row[columns.clone()].repeat(ROWS_AT_ONCE);
            let factors: Vec<Vec<T>> = coefficients.chunks(all_columns).map(repeated).collect();
            let mut blocks =
                [self.load(x, columns.clone(), &mut spares), Block::reused(&mut spares, n, width)];
            let mut sums = sum.is_some().then(|| Block::reused(&mut spares, n, width));
            let z = moments.as_ref().map(|(z, _)| self.load(z, columns.clone(), &mut spares));
            let mut partial_moments = vec![0.0; n.div_ceil(TILE) * terms * width];

            let mut tiles_of_sums =
                sums.iter_mut().flat_map(|sums| sums.as_mut_slice().chunks_mut(TILE * width));
            let mut tiles_of_z = z.iter().flat_map(|z| z.as_slice().chunks(TILE * width));
            let tiles = partial_moments.chunks_mut(terms * width).map(|moments| {
                let mut tile =
                    Tile { factors: &factors, sum: tiles_of_sums.next(), z: tiles_of_z.next(), moments };
                visitor(
                    #[inline(always)]
                    move |k, current: &[T], next: &mut [T]| tile.visit(k, current, next),
                )
            });
            self.run(terms - 1, &chebyshev_step, &mut blocks, tiles.collect())?;

            if let (Some(block), Some(sum)) = (&sums, &mut sum) {
                self.store(block, sum, columns.start);
            }
            if let Some((_, moments)) = &mut moments {
                for at in 0..terms * width {
                    let total = partial_moments[at..].iter().step_by(terms * width).sum();
                    moments[at / width * all_columns + columns.start + at % width] = T::of(total);
                }
            }
            spares.extend(blocks.into_iter().chain(sums).chain(z));
        }
        Ok(())
    }
}

/// One tile's share of a panel.
struct Tile<'a, T> {
    /// For each term, its coefficients, repeated for [`ROWS_AT_ONCE`].
    factors: &'a [Vec<T>],
    sum: Option<&'a mut [T]>,
    z: Option<&'a [T]>,
    /// A row for each term.
    moments: &'a mut [f64],
}

impl<T: Real> Tile<'_, T> {
    /// Pass k has both TₖX and Tₖ₊₁X at hand. So only every second pass uses them, counting back from the last, which halves
    /// the trips through memory. With an even degree, that leaves T₀X for the first pass to use alone.
    #[inline(always)]
    fn visit(&mut self, k: usize, current: &[T], next: &[T]) {
        let uses_both = (self.factors.len() - k).is_multiple_of(2);
        if uses_both || k == 0 {
            self.take(k, current);
        }
        if uses_both {
            self.take(k + 1, next);
        }
    }

    #[inline(always)]
    fn take(&mut self, k: usize, term: &[T]) {
        let factors = &self.factors[k];
        let length = factors.len();
        if let Some(sum) = &mut self.sum {
            if k == 0 {
                sum.fill(T::ZERO);
            }
            for (sum, term) in sum.chunks_mut(length).zip(term.chunks(length)) {
                for ((sum, &entry), &factor) in sum.iter_mut().zip(term).zip(factors) {
                    *sum += factor * entry;
                }
            }
        }
        if let Some(z) = self.z {
            // No panel has more columns than bytes over four.
            let mut products = [T::ZERO; ROWS_AT_ONCE * PANEL_BYTES / 4];
            for (z, term) in z.chunks(length).zip(term.chunks(length)) {
                for ((product, &z), &entry) in products.iter_mut().zip(z).zip(term) {
                    *product += z * entry;
                }
            }
            let width = length / ROWS_AT_ONCE;
            for row in products[..length].chunks_exact(width) {
                for (moment, product) in self.moments[k * width..].iter_mut().zip(row) {
                    *moment += product.wide();
                }
            }
        }
    }
}
