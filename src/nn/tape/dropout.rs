//! Dropout. Whether an entry is kept is a hash of its position. So the backward pass needs no stored mask, and the
//! result does not depend on how threads share the work.

use std::borrow::Cow;

use super::{Tape, Value, Var};
use crate::hash;
use crate::linalg::{Csr, Real, in_tiles};

/// 2³² divided by the golden ratio, which spreads consecutive positions over all 32 bits (Fibonacci hashing).
const GOLDEN_RATIO: u32 = 0x9e37_79b9;
/// The two multipliers of MurmurHash3's 32-bit finaliser. The shifts in [`Mask::keeps`] come from there too.
const MURMUR_FIRST: u32 = 0x85eb_ca6b;
const MURMUR_SECOND: u32 = 0xc2b2_ae35;

/// Which entries one dropout keeps.
#[derive(Clone, Copy)]
pub(super) struct Mask {
    key: u64,
    /// An entry whose hash is below this is dropped.
    threshold: u32,
    /// The factor on the entries that are kept, which keeps the mean.
    scale: f64,
}

impl Mask {
    /// A mask that drops the share `rate` of all positions.
    fn new(key: u64, rate: f64) -> Self {
        Self { key, threshold: (rate * 2f64.powi(32)) as u32, scale: 1.0 / (1.0 - rate) }
    }

    /// The hash works on 32 bits, because vector units can multiply those. Each round takes in half of the key.
    #[inline(always)]
    fn keeps(self, position: u32) -> bool {
        let x = position.wrapping_mul(GOLDEN_RATIO).wrapping_add(self.key as u32);
        let x = (x ^ (x >> 16)).wrapping_mul(MURMUR_FIRST) ^ (self.key >> 32) as u32;
        let x = (x ^ (x >> 13)).wrapping_mul(MURMUR_SECOND);
        x ^ (x >> 16) >= self.threshold
    }

    /// Drops and scales the `entries`, of which the first has the position `first`.
    #[inline(always)]
    pub fn apply<T: Real>(self, entries: &mut [T], first: usize) {
        let scale = T::of(self.scale);
        let mut position = first as u32;
        for entry in entries {
            *entry *= if self.keeps(position) { scale } else { T::ZERO };
            position = position.wrapping_add(1);
        }
    }

    /// The stored entries of `matrix` that are kept, scaled.
    fn apply_to_sparse<T: Real>(self, matrix: &Csr<T>) -> Csr<T> {
        let scale = T::of(self.scale);
        let mut keep = vec![false; matrix.values().len()];
        in_tiles(&mut keep, 1, |first, keep| {
            keep.iter_mut().enumerate().for_each(|(i, keep)| *keep = self.keeps((first + i) as u32));
        });
        matrix.thinned(&keep, |value| scale * value)
    }
}

impl<T: Real> Tape<'_, T> {
    /// In training, zeroes the share `rate` of the entries and scales the rest up to keep the mean. Sparse
    /// features lose stored entries, and stay sparse.
    pub fn dropout(&mut self, x: Var, rate: f64) -> Var {
        let Some(mask) = self.mask_after(0, rate) else { return x };
        if let Value::Sparse(matrix) = &self.values[x.0] {
            let kept = mask.apply_to_sparse(matrix);
            return self.push(Value::Sparse(Cow::Owned(kept)), None);
        }
        let mut y = self.block_like(x);
        let input = self.value(x).as_slice();
        in_tiles(
            y.as_mut_slice(),
            1,
            #[inline(always)]
            |first, y| {
                y.copy_from_slice(&input[first..][..y.len()]);
                mask.apply(y, first);
            },
        );
        self.record(y, [x], move |back, mut g| {
            in_tiles(
                g.as_mut_slice(),
                1,
                #[inline(always)]
                |first, g| mask.apply(g, first),
            );
            back.add(x, g);
        })
    }

    /// The mask of a dropout that comes after so many more `steps`, unless nothing is to be dropped. Its place among the
    /// steps of the pass gives each dropout a different mask.
    pub(super) fn mask_after(&self, steps: usize, rate: f64) -> Option<Mask> {
        let seed = self.training_seed.filter(|_| rate > 0.0)?;
        let place = self.values.len() + self.fused_steps + steps;
        Some(Mask::new(hash::pair(seed, place as u64), rate))
    }

    /// In training, gives each column a random sign.
    pub fn flip_signs(&mut self, x: Var) -> Var {
        let Some(seed) = self.training_seed else { return x };
        let mut signs = self.pool.take(1, self.width(x));
        for (column, sign) in signs.as_mut_slice().iter_mut().enumerate() {
            let top_bit = hash::pair(seed, column as u64) >> 63;
            *sign = if top_bit == 0 { T::ONE } else { -T::ONE };
        }
        let signs = self.push(Value::Computed(signs), None);
        self.weighted_sum(&[x], signs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mask_keeps_its_share_and_neighbours_and_passes_are_independent() {
        let mask = |seed| Mask::new(hash::mix(seed), 0.8);
        let share = |event: &dyn Fn(u32) -> bool| (0..1_000_000).filter(|&i| event(i)).count() as f64 / 1e6;
        assert!((share(&|i| mask(0).keeps(i)) - 0.2).abs() < 2e-3);
        assert!((share(&|i| mask(0).keeps(i) && mask(1).keeps(i)) - 0.04).abs() < 1e-3);
        for step in [1, 16, 64] {
            assert!((share(&|i| mask(0).keeps(i) && mask(0).keeps(i + step)) - 0.04).abs() < 1e-3);
        }
    }
}
