//! Activations and other functions that work entry by entry.

use super::{Tape, Var, add_scaled};
use crate::linalg::Block;
use crate::linalg::{Real, in_tiles};

impl<'a, T: Real> Tape<'a, T> {
    /// max(x, 0).
    pub fn relu(&mut self, x: Var) -> Var {
        // The test is written so that NaN passes through, and the loss shows it.
        self.map(x, |x| if x < T::ZERO { T::ZERO } else { x }, |y, g| if y > T::ZERO { g } else { T::ZERO })
    }

    /// 1/(1 + e⁻ˣ).
    pub fn sigmoid(&mut self, x: Var) -> Var {
        self.map(x, |x| (T::ONE + (-x).exp()).recip(), |y, g| g * y * (T::ONE - y))
    }

    /// limit·tanh x.
    pub fn tanh(&mut self, x: Var, limit: f64) -> Var {
        let limit = T::of(limit);
        self.map(x, move |x| limit * x.tanh(), move |y, g| g * (limit - y * y / limit))
    }

    /// 1/(x + shift).
    pub fn reciprocal(&mut self, x: Var, shift: f64) -> Var {
        let shift = T::of(shift);
        self.map(x, move |x| (x + shift).recip(), |y, g| -g * y * y)
    }

    /// The entrywise product X ⊙ Y.
    pub fn hadamard(&mut self, x: Var, y: Var) -> Var {
        let mut z = self.block_like(x);
        multiply_entries(&mut z, false, self.value(x), self.value(y));
        self.record(z, [x, y], move |back, g| {
            let left = back.value(x);
            let right = back.value(y);
            back.accumulate(x, |dx, add| multiply_entries(dx, add, &g, right));
            back.accumulate(y, |dy, add| multiply_entries(dy, add, &g, left));
            back.pool.give(g);
        })
    }

    /// The column 1, x₁, x₁x₂, … of a column x.
    pub fn running_product(&mut self, x: Var) -> Var {
        let result = self.next_var();
        let mut y = self.pool.take(self.rows(x) + 1, 1);
        let products = y.as_mut_slice();
        products[0] = T::ONE;
        for (k, &factor) in self.value(x).as_slice().iter().enumerate() {
            products[k + 1] = products[k] * factor;
        }
        self.record(y, [x], move |back, g| {
            let factors = back.value(x).as_slice();
            let products = back.value(result).as_slice();
            let mut dx = back.block_like(x);
            // The gradient of product k + 1, which includes what the later products pass down to it.
            let mut carried = T::ZERO;
            for k in (0..factors.len()).rev() {
                carried += g.as_slice()[k + 1];
                dx.as_mut_slice()[k] = carried * products[k];
                carried *= factors[k];
            }
            back.add(x, dx);
            back.pool.give(g);
        })
    }

    /// z where Re z ≥ 0, and else 0. Even rows are real parts, and each is followed by its imaginary part.
    pub fn complex_relu(&mut self, z: Var) -> Var {
        let mut y = self.block_like(z);
        add_scaled(&mut y, false, T::ONE, self.value(z));
        zero_where_real_part_is_negative(&mut y, self.value(z));
        self.record(y, [z], move |back, mut g| {
            zero_where_real_part_is_negative(&mut g, back.value(z));
            back.add(z, g);
        })
    }

    /// y = f(x) for each entry. `chain_rule(y, g)` is the gradient of x, given y and its gradient g.
    fn map(&mut self, x: Var, f: impl Fn(T) -> T + Sync, chain_rule: impl Fn(T, T) -> T + Sync + 'a) -> Var {
        let result = self.next_var();
        let mut y = self.block_like(x);
        let input = self.value(x).as_slice();
        in_tiles(y.as_mut_slice(), 1, |first, y| {
            for (y, &x) in y.iter_mut().zip(&input[first..]) {
                *y = f(x);
            }
        });
        self.record(y, [x], move |back, mut g| {
            let output = back.value(result).as_slice();
            in_tiles(g.as_mut_slice(), 1, |first, g| {
                for (g, &y) in g.iter_mut().zip(&output[first..]) {
                    *g = chain_rule(y, *g);
                }
            });
            back.add(x, g);
        })
    }
}

/// Z ← A ⊙ B, plus Z if `add`.
fn multiply_entries<T: Real>(z: &mut Block<T>, add: bool, a: &Block<T>, b: &Block<T>) {
    in_tiles(z.as_mut_slice(), 1, |first, z| {
        for ((z, &a), &b) in z.iter_mut().zip(&a.as_slice()[first..]).zip(&b.as_slice()[first..]) {
            *z = a * b + if add { *z } else { T::ZERO };
        }
    });
}

/// Zeroes both parts of each complex entry of `y` whose counterpart in `z` has a negative real part.
fn zero_where_real_part_is_negative<T: Real>(y: &mut Block<T>, z: &Block<T>) {
    in_tiles(y.as_mut_slice(), 2 * z.width, |first, y| {
        for (y, row) in y.chunks_exact_mut(z.width).zip(first / z.width..) {
            let real_parts = z.row(row - row % 2);
            for (y, &real) in y.iter_mut().zip(real_parts) {
                *y = if real < T::ZERO { T::ZERO } else { *y };
            }
        }
    });
}
