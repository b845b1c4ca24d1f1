//! The inner loop of the recurrence: a sparse row times a block, held in registers.
#![allow(unsafe_code)]

use pulp::{Simd, WithSimd};

use super::{Element, Stencil, Step};

/// How many entries ahead a neighbour's row is asked for. It hides a trip to main memory.
const LOOKAHEAD: usize = 40;

/// One step on the rows of `next`, which start at row `first`.
pub(super) struct Tile<'a, T: Element> {
    pub stencil: &'a Stencil<'a, T>,
    pub step: Step,
    pub width: usize,
    /// The rows from `base` on, which must include all that the tile's rows can reach.
    pub current: &'a [T],
    pub base: usize,
    pub first: usize,
    pub next: &'a mut [T],
}

impl<T: Element> WithSimd for Tile<'_, T> {
    type Output = ();

    /// Covers any width by groups of a fixed one, which the compiler turns into vector instructions.
    #[inline(always)]
    fn with_simd<S: Simd>(mut self, _: S) {
        let (width, mut column) = (self.width, 0);
        macro_rules! groups {
            ($weighted:literal: $($size:literal $(if $only:expr)?),+) => {$(
                while $($only &&)? width - column >= $size {
                    if !$weighted && width == $size {
                        self.columns::<$size, $weighted>(0, $size);
                    } else {
                        self.columns::<$size, $weighted>(column, width);
                    }
                    column += $size;
                }
            )+};
        }
        // Training is in single precision, and its widths are the hidden layers' and the classes'.
        let single = size_of::<T>() == 4;
        match self.stencil.values {
            Some(_) => {
                groups!(true: 64 if single, 32 if single, 24 if single, 16, 8, 7 if single, 6 if single, 5 if single, 4, 3 if single, 2, 1);
            }
            None => {
                groups!(false: 16, 8, 4, 2, 1);
            }
        }
    }
}

impl<T: Element> Tile<'_, T> {
    /// Fails unless `current` holds all rows that the tile can reach.
    #[inline(always)]
    fn check(&self, width: usize) {
        let Stencil { factors, inputs, band, .. } = self.stencil;
        let (end, held) = (self.first + self.next.len() / width, self.base + self.current.len() / width);
        assert!(
            self.base <= self.first.saturating_sub(*band) && end.saturating_add(*band).min(*inputs) <= held
        );
        assert!(factors.is_empty() && self.step.shift == 0.0 || end <= *inputs);
        assert!(factors.is_empty() || factors.len() == *inputs);
    }

    #[inline(always)]
    fn columns<const N: usize, const WEIGHTED: bool>(&mut self, column: usize, width: usize) {
        self.check(width);
        assert!(column + N <= width);
        let Stencil { offsets, columns: neighbors, values, factors, scattered, .. } = self.stencil;
        let (x, base, first) = (self.current, self.base, self.first);
        let origin = x.as_ptr().wrapping_add(column).wrapping_sub(base * width);
        let address = |node: usize| origin.wrapping_add(node * width);
        // SAFETY: a stencil's columns are below `inputs` and within `band` of their row, and a row is read
        // itself only if there are factors or a shift. By `check`, these N entries then lie inside `x`.
        let row = |node: usize| unsafe { address(node).cast::<[T; N]>().read() };
        let (neighbors, values): (&[u32], &[T]) = (neighbors, values.as_deref().unwrap_or_default());
        let Step { scale, shift, carry } = self.step;
        let (shifts, carries, [scale, shift, carry]) =
            (shift != 0.0, carry != 0.0, [scale, shift, carry].map(T::factor));
        let (prefetch, factors): (_, &[_]) = (*scattered && size_of_val(x) > 1 << 20, factors);

        for (i, (span, next)) in
            (first..).zip(offsets[first..].windows(2).zip(self.next.chunks_exact_mut(width)))
        {
            let (mut sum, weights) =
                ([T::zeroed(); N], if WEIGHTED { &values[span[0]..span[1]] } else { values });
            for (k, &j) in neighbors[span[0]..span[1]].iter().enumerate() {
                if prefetch && let Some(&later) = neighbors.get(span[0] + k + LOOKAHEAD) {
                    for line in 0..(N * size_of::<T>()).div_ceil(64) {
                        fetch(address(later as usize).wrapping_byte_add(64 * line));
                    }
                }
                let neighbor = row(j as usize);
                for c in 0..N {
                    sum[c] += if WEIGHTED { weights[k] * neighbor[c] } else { neighbor[c] };
                }
            }
            if let Some(&[own, others]) = factors.get(i) {
                let (own, others, here) = (scale * own + shift, scale * others, row(i));
                for c in 0..N {
                    sum[c] = sum[c].scaled(others) + here[c].scaled(own);
                }
            } else if shifts {
                let here = row(i);
                for c in 0..N {
                    sum[c] = sum[c].scaled(scale) + here[c].scaled(shift);
                }
            } else {
                for sum in &mut sum {
                    *sum = sum.scaled(scale);
                }
            }
            // Without a carry `next` is not read, so it may hold anything.
            let next = &mut next[column..column + N];
            if carries {
                for c in 0..N {
                    sum[c] += next[c].scaled(carry);
                }
            }
            next.copy_from_slice(&sum);
        }
    }
}

/// Into the second cache, which can await more lines at once than the first.
#[inline(always)]
fn fetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is only a hint, and is harmless at any address. SSE is part of x86-64.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(_address.cast());
    }
}
