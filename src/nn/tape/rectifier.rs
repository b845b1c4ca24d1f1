//! ReLU and dropout on a run of entries, as the last steps of a larger operation.

use super::dropout::Mask;
use crate::linalg::{Block, Real, in_tiles};

/// ReLU and dropout.
#[derive(Clone, Copy)]
pub(super) struct Rectifier<T> {
    /// 0 for ReLU, and otherwise −∞.
    pub floor: T,
    pub mask: Option<Mask>,
}

impl<T: Real> Rectifier<T> {
    /// Works in place on the entries from position `first` on.
    #[inline(always)]
    pub fn apply(self, y: &mut [T], first: usize) {
        for y in y.iter_mut() {
            // The test is written so that NaN passes through, and the loss shows it.
            *y = if *y < self.floor { self.floor } else { *y };
        }
        self.drop_out(y, first);
    }

    #[inline(always)]
    pub fn drop_out(self, entries: &mut [T], first: usize) {
        if let Some(mask) = self.mask {
            mask.apply(entries, first);
        }
    }

    /// The gradient that reaches an entry `x` in front of ReLU.
    #[inline(always)]
    pub fn gate(self, x: T, g: T) -> T {
        if x > self.floor { g } else { T::ZERO }
    }

    /// Turns the gradient `g` of the result into that of the input `x`.
    pub fn backward(self, g: &mut Block<T>, x: &[T]) {
        in_tiles(
            g.as_mut_slice(),
            1,
            #[inline(always)]
            |first, g| {
                for (g, &x) in g.iter_mut().zip(&x[first..]) {
                    *g = self.gate(x, *g);
                }
                self.drop_out(g, first);
            },
        );
    }
}
