//! Matrix products and sums.

use super::{Tape, Value, Var, add_scaled, totals};
use crate::linalg::Block;
use crate::linalg::{Real, in_tiles, multiply, sum_tiles};

/// A row of per-channel factors is repeated to at least this length, so that the inner loops stay long enough for
/// vector instructions when there are few channels. A judgement. It sets the order of the gradients' sums.
const MIN_RUN: usize = 256;

impl<T: Real> Tape<'_, T> {
    /// XW for any X, sparse or dense, and in any shape.
    pub(super) fn whole_product(&mut self, x: Var, w: Var) -> Var {
        let mut y = self.pool.take(self.rows(x), self.width(w));
        match &self.values[x.0] {
            Value::Sparse(x) => x.multiply(1.0, self.value(w).as_slice(), y.as_mut_slice(), false),
            x => multiply(y.as_mat_mut(), false, x.dense().as_mat(), self.value(w).as_mat()),
        }
        self.record(y, [x, w], move |back, g| {
            let features = &back.values[x.0];
            let weights = back.value(w).as_mat();
            // dW = XᵀG and dX = GWᵀ.
            back.accumulate(w, |dw, add| match features {
                Value::Sparse(x) => x.multiply_transposed(1.0, g.as_slice(), dw.as_mut_slice(), add),
                x => multiply(dw.as_mat_mut(), add, x.dense().as_mat().transpose(), g.as_mat()),
            });
            back.accumulate(x, |dx, add| multiply(dx.as_mat_mut(), add, g.as_mat(), weights.transpose()));
            back.pool.give(g);
        })
    }

    /// X + 1bᵀ, or X if there is no bias.
    pub fn add_bias(&mut self, x: Var, bias: Option<Var>) -> Var {
        let Some(b) = bias else { return x };
        let mut y = self.block_like(x);
        let input = self.value(x).as_slice();
        let repeated_bias = self.value(b).as_slice().repeat(MIN_RUN.div_ceil(y.width));
        let run = repeated_bias.len();
        in_tiles(y.as_mut_slice(), run, |first, y| {
            for (y, x) in y.chunks_mut(run).zip(input[first..].chunks(run)) {
                for ((y, &x), &b) in y.iter_mut().zip(x).zip(&repeated_bias) {
                    *y = x + b;
                }
            }
        });
        self.record(y, [x, b], move |back, g| {
            // db is the sum of the rows of G.
            let partial_sums = sum_tiles(g.as_slice(), run, run, |_, g, sums| {
                for g in g.chunks(run) {
                    for (sum, &g) in sums.iter_mut().zip(g) {
                        *sum += g;
                    }
                }
            });
            back.add_partial_sums(b, &partial_sums);
            back.add(x, g);
        })
    }

    /// Σₖ cₖXₖ. The coefficients `c` have a row per term, and either one column or a column per channel.
    pub fn weighted_sum(&mut self, terms: &[Var], c: Var) -> Var {
        let mut y = self.block_like(terms[0]);
        let terms = terms.to_vec();
        let width = self.width(c);
        let run = MIN_RUN.next_multiple_of(width);
        let repeated: Vec<Vec<T>> = self.value(c).each_row().map(|row| row.repeat(run / width)).collect();
        let inputs: Vec<&[T]> = terms.iter().map(|&x| self.value(x).as_slice()).collect();
        in_tiles(y.as_mut_slice(), run, |first, y| {
            for (start, y) in (first..).step_by(run).zip(y.chunks_mut(run)) {
                y.fill(T::ZERO);
                for (x, c) in inputs.iter().zip(&repeated) {
                    for ((y, &x), &c) in y.iter_mut().zip(&x[start..]).zip(c) {
                        *y += c * x;
                    }
                }
            }
        });
        self.record(y, terms.clone().into_iter().chain([c]), move |back, g| {
            // dcₖ is the sum of G ⊙ Xₖ over the entries that share the coefficient, and dXₖ = cₖG.
            let mut dc = Vec::new();
            for (&x, factors) in terms.iter().zip(&repeated) {
                let partial_sums = sums_of_products(g.as_slice(), back.value(x).as_slice(), run);
                dc.extend(totals(&partial_sums, width));
                back.accumulate(x, |dx, add| scale_cyclically(dx, add, factors, &g));
            }
            back.add_partial_sums(c, &dc);
            back.pool.give(g);
        })
    }

    /// X + Y.
    pub fn sum(&mut self, x: Var, y: Var) -> Var {
        let mut z = self.block_like(x);
        let left = self.value(x).as_slice();
        let right = self.value(y).as_slice();
        in_tiles(z.as_mut_slice(), 1, |first, z| {
            for ((z, &x), &y) in z.iter_mut().zip(&left[first..]).zip(&right[first..]) {
                *z = x + y;
            }
        });
        self.record(z, [x, y], move |back, g| {
            back.accumulate(y, |dy, add| add_scaled(dy, add, T::ONE, &g));
            back.add(x, g);
        })
    }
}

/// For each j below `run`, the sum of aᵢbᵢ over all i ≡ j (mod `run`).
fn sums_of_products<T: Real>(a: &[T], b: &[T], run: usize) -> Vec<T> {
    sum_tiles(a, run, run, |first, a, sums| {
        for (a, b) in a.chunks(run).zip(b[first..].chunks(run)) {
            for ((sum, &a), &b) in sums.iter_mut().zip(a).zip(b) {
                *sum += a * b;
            }
        }
    })
}

/// yᵢ ← cᵢxᵢ, plus yᵢ if `add`, where c is the `factors` over and over.
fn scale_cyclically<T: Real>(y: &mut Block<T>, add: bool, factors: &[T], x: &Block<T>) {
    let run = factors.len();
    in_tiles(y.as_mut_slice(), run, |first, y| {
        for (y, x) in y.chunks_mut(run).zip(x.as_slice()[first..].chunks(run)) {
            for ((y, &x), &c) in y.iter_mut().zip(x).zip(factors) {
                *y = c * x + if add { *y } else { T::ZERO };
            }
        }
    });
}
