//! The *stack* of all terms, in which a node's row has T₀X, T₁X, … side by side, and its adjoint.

use super::matrix::{Operand, chebyshev_step, panels};
use crate::error::Result;
use crate::linalg::block::{Block, TILE};
use crate::linalg::real::Real;
use crate::linalg::recurrence::{Step, visitor};

/// The bytes of a panel's row. The stack is larger than any panel, so they are as wide as the kernel likes them.
const PANEL_BYTES: usize = 256;

impl<T: Real> Operand<'_, T> {
    /// Fills a `stack` of two or more terms.
    pub fn terms(&self, x: &[T], stack: &mut [T]) -> Result<()> {
        let (n, all_columns) = (self.size(), x.len() / self.size());
        let terms = stack.len() / x.len();
        let mut callers_rows: Vec<&mut [T]> = stack.chunks_mut(terms * all_columns).collect();
        let mut rows: Vec<&mut [T]> =
            (0..n).map(|position| std::mem::take(&mut callers_rows[self.row_at(position)])).collect();
        let mut spares = Vec::new();
        for columns in panels::<T>(all_columns, PANEL_BYTES) {
            let (first, width) = (columns.start, columns.len());
            let mut blocks = [self.load(x, columns, &mut spares), Block::reused(&mut spares, n, width)];
            let copiers = rows.chunks_mut(TILE).map(|rows| {
                visitor(
                    #[inline(always)]
                    move |k, current: &[T], next: &mut [T]| {
                        for (i, row) in rows.iter_mut().enumerate() {
                            if k == 0 {
                                row[first..][..width].copy_from_slice(&current[i * width..][..width]);
                            }
                            row[(k + 1) * all_columns + first..][..width]
                                .copy_from_slice(&next[i * width..][..width]);
                        }
                    },
                )
            });
            self.run(terms - 1, &chebyshev_step, &mut blocks, copiers.collect())?;
            spares.extend(blocks);
        }
        Ok(())
    }

    /// Y ← Σₖ TₖZₖ for a `stack` of two or more Zₖ, by Clenshaw's recurrence: bₖ = Zₖ + 2M·bₖ₊₁ − bₖ₊₂, and at the end
    /// Y = Z₀ + M·b₁ − b₂.
    pub fn combine(&self, stack: &[T], y: &mut [T]) -> Result<()> {
        let (n, all_columns) = (self.size(), y.len() / self.size());
        let terms = stack.len() / y.len();
        let degree = terms - 1;
        let steps = |pass: usize| {
            Step::new(if pass + 1 == degree { 1.0 } else { 2.0 }, 0.0, if pass == 0 { 0.0 } else { -1.0 })
        };
        let mut spares = Vec::new();
        for columns in panels::<T>(all_columns, PANEL_BYTES) {
            let (first, width) = (columns.start, columns.len());
            let of_last = degree * all_columns + first;
            let mut blocks = [
                self.load(stack, of_last..of_last + width, &mut spares),
                Block::reused(&mut spares, n, width),
            ];
            let adders = (0..n).step_by(TILE).map(|first_row| {
                visitor(
                    #[inline(always)]
                    move |pass, _: &[T], next: &mut [T]| {
                        for (position, row) in (first_row..).zip(next.chunks_exact_mut(width)) {
                            let start =
                                (self.row_at(position) * terms + degree - 1 - pass) * all_columns + first;
                            for (entry, &z) in row.iter_mut().zip(&stack[start..]) {
                                *entry += z;
                            }
                        }
                    },
                )
            });
            self.run(degree, &steps, &mut blocks, adders.collect())?;
            self.store(&blocks[0], y, first);
            spares.extend(blocks);
        }
        Ok(())
    }
}
