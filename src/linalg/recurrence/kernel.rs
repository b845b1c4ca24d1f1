//! The inner loop of the recurrence: one step on a tile of rows.
//!
//! The block's columns are taken in groups whose width is a constant. A row's sums for a group then stay in
//! registers, and the compiler turns the loops over them into vector instructions.

use pulp::{Simd, WithSimd};

use super::gather::{Gather, HeldRows};
use super::passes::Step;
use crate::linalg::block::CACHE_LINE;
use crate::linalg::scalar::{Element, Scalar};
use crate::linalg::sparse::Csr;

/// Signals of up to this many bytes stay in the second-level cache, so fetching them ahead gains nothing.
const CACHED_BYTES: usize = 1 << 20;

/// The a and b of one row of (Mx)ᵢ = aᵢxᵢ + bᵢ Σⱼ Wᵢⱼxⱼ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RowFactors<F> {
    /// a, the factor of the node's own signal.
    pub diagonal: F,
    /// b, the factor of the sum over its neighbours.
    pub neighbors: F,
}

/// One step on the rows of one tile.
pub(super) struct TileStep<'a, T> {
    pub step: Step,
    pub width: usize,
    /// The input's rows from `first_held` on. They must include the tile's rows and their neighbours.
    pub current: &'a [T],
    pub first_held: usize,
    /// The tile's rows of the output, which start at `first_row`.
    pub next: &'a mut [T],
    pub first_row: usize,
}

/// A tile's step together with its matrix, ready to be compiled for each set of vector instructions.
pub(super) struct Kernel<'a, T: Element> {
    pub tile: TileStep<'a, T>,
    pub matrix: &'a Csr<T>,
    /// One for each row of the matrix, or none.
    pub factors: &'a [RowFactors<T::Factor>],
    pub prefetches: bool,
}

impl<T: Element> WithSimd for Kernel<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, _: S) {
        let width = self.tile.width;
        let mut column = 0;
        // Takes as many groups of each of these sizes as fit in the columns that are left.
        macro_rules! take_groups {
            ($weighted:literal: $($size:literal),+) => {$(
                while width - column >= $size {
                    if !$weighted && width == $size {
                        // With a constant width, finding a neighbour is a shift and not a multiplication.
                        self.step_group::<$size, $weighted>(0, $size);
                    } else {
                        self.step_group::<$size, $weighted>(column, width);
                    }
                    column += $size;
                }
            )+};
        }
        if self.matrix.shared_value().is_some() {
            take_groups!(false: 16, 8, 4, 2, 1);
        } else if const { size_of::<T>() == size_of::<f32>() } {
            // Training is in single precision. Its widths are those of hidden layers, and numbers of classes.
            if const { size_of::<S::f32s>() == CACHE_LINE } {
                // AVX-512 has the registers for these, and long reads suit the memory better.
                take_groups!(true: 256, 128);
            }
            take_groups!(true: 64, 32, 24, 16, 8, 7, 6, 5, 4, 3, 2, 1);
        } else {
            take_groups!(true: 16, 8, 4, 2, 1);
        }
    }
}

impl<T: Element> Kernel<'_, T> {
    /// The step on the N columns from `column` on.
    #[inline(always)]
    fn step_group<const N: usize, const WEIGHTED: bool>(&mut self, column: usize, width: usize) {
        let TileStep { step, current, first_held, first_row, .. } = self.tile;
        let next = &mut *self.tile.next;
        let rows = first_row..first_row + next.len() / width;
        let signals = HeldRows { entries: current, first: first_held, width };
        let gather = Gather::<T, N>::new(self.matrix.pattern(), rows, signals, column);
        let prefetches = self.prefetches && size_of_val(current) > CACHED_BYTES;

        let factors = self.factors;
        let scale = T::factor(step.scale);
        let shift = T::factor(step.shift);
        let carry = T::factor(step.carry);
        // Without factors, a value that all entries share has nowhere else to go.
        let plain_scale =
            if WEIGHTED { scale } else { scale * T::factor(self.matrix.values()[0].to_double().re()) };
        let reads_own_row = !factors.is_empty() || step.shift != 0.0;
        let reads_next = step.carry != 0.0;

        gather.for_each_sum::<WEIGHTED>(
            self.matrix.values(),
            prefetches,
            #[inline(always)]
            |i, mut sum| {
                if reads_own_row {
                    let (of_own, of_sum) = match factors.get(i) {
                        Some(row) => (scale * row.diagonal + shift, scale * row.neighbors),
                        None => (shift, plain_scale),
                    };
                    let own = &current[(i - first_held) * width + column..][..N];
                    for c in 0..N {
                        sum[c] = sum[c].scaled(of_sum) + own[c].scaled(of_own);
                    }
                } else {
                    for entry in &mut sum {
                        *entry = entry.scaled(plain_scale);
                    }
                }
                let output: &mut [T; N] = next[(i - first_row) * width + column..]
                    .first_chunk_mut()
                    .expect("the row is the tile's");
                if reads_next {
                    for c in 0..N {
                        sum[c] += output[c].scaled(carry);
                    }
                }
                *output = sum;
            },
        );
    }
}
