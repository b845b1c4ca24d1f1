//! Operations that mix nodes, on the two engines: products with a sparse operator, and with the Fourier basis.

use faer::{MatMut, MatRef};
use rayon::prelude::*;

use super::{Tape, Var, add_scaled};
use crate::linalg::Block;
use crate::linalg::{Csr, Real, dot, in_tiles, multiply};

/// The fewest frequencies whose small matrix products are worth a parallel task. A judgement.
const FREQUENCIES_PER_TASK: usize = 16;

/// A fixed sparse matrix with a column per node.
pub(crate) struct Propagator<T> {
    pub matrix: Csr<T>,
    /// If so, the backward pass multiplies by the matrix itself, which is faster than by its transpose.
    pub symmetric: bool,
}

impl<T> Propagator<T> {
    /// A matrix that need not be symmetric, or even square.
    pub fn general(matrix: Csr<T>) -> Self {
        Self { matrix, symmetric: false }
    }
}

impl<'a, T: Real> Tape<'a, T> {
    /// MX.
    pub fn propagate(&mut self, m: &'a Propagator<T>, x: Var) -> Var {
        self.propagate_and_add(1.0, m, x, &[])
    }

    /// scale·MX + Σ cZ over the `addends` (c, Z). This is one step of a recurrence.
    pub fn propagate_and_add(
        &mut self,
        scale: f64,
        m: &'a Propagator<T>,
        x: Var,
        addends: &[(f64, Var)],
    ) -> Var {
        let (rows, width) = self.shape(x);
        let rows_per_node = rows / m.matrix.width();
        let mut y = self.pool.take(m.matrix.height() * rows_per_node, width);
        for (k, &(c, z)) in addends.iter().enumerate() {
            add_scaled(&mut y, k > 0, T::of(c), self.value(z));
        }
        m.matrix.multiply(scale, self.value(x).as_slice(), y.as_mut_slice(), !addends.is_empty());
        let arguments = addends.iter().map(|&(_, z)| z).chain([x]);
        let addends = addends.to_vec();
        self.record(y, arguments, move |back, g| {
            // dX = scale·MᵀG and dZ = cG.
            back.accumulate(x, |dx, add| {
                if m.symmetric {
                    m.matrix.multiply(scale, g.as_slice(), dx.as_mut_slice(), add);
                } else {
                    m.matrix.multiply_transposed(scale, g.as_slice(), dx.as_mut_slice(), add);
                }
            });
            for (c, z) in addends {
                back.accumulate(z, |dz, add| add_scaled(dz, add, T::of(c), &g));
            }
            back.pool.give(g);
        })
    }

    /// T₀(M)X, …, T_K(M)X, by Tₖ₊₁ = 2M·Tₖ − Tₖ₋₁.
    pub fn chebyshev_terms(&mut self, m: &'a Propagator<T>, x: Var, degree: usize) -> Vec<Var> {
        let mut terms = vec![x];
        if degree > 0 {
            terms.push(self.propagate(m, x));
        }
        for k in 1..degree {
            terms.push(self.propagate_and_add(2.0, m, terms[k], &[(-1.0, terms[k - 1])]));
        }
        terms
    }

    /// Σₖ Tₖ(M)Yₖ, by Clenshaw's recurrence bₖ = Yₖ + 2M·bₖ₊₁ − bₖ₊₂, whose last step has M for 2M.
    pub fn chebyshev_sum(&mut self, m: &'a Propagator<T>, terms: &[Var]) -> Var {
        let degree = terms.len() - 1;
        let mut current = terms[degree];
        let mut previous = None;
        for k in (0..degree).rev() {
            let scale = if k == 0 { 1.0 } else { 2.0 };
            let mut addends = vec![(1.0, terms[k])];
            if let Some(previous) = previous {
                addends.push((-1.0, previous));
            }
            previous = Some(current);
            current = self.propagate_and_add(scale, m, current, &addends);
        }
        current
    }

    /// UX for a fixed dense U.
    pub fn transform(&mut self, u: MatRef<'a, T>, x: Var) -> Var {
        let (rows, width) = self.shape(x);
        let rows_per_node = rows / u.ncols();
        let mut y = self.pool.take(u.nrows() * rows_per_node, width);
        multiply(with_rows_mut(&mut y, u.nrows()), false, u, with_rows(self.value(x), u.ncols()));
        self.record(y, [x], move |back, g| {
            back.accumulate(x, |dx, add| {
                multiply(with_rows_mut(dx, u.ncols()), add, u.transpose(), with_rows(&g, u.nrows()))
            });
            back.pool.give(g);
        })
    }

    /// diag(θ)X.
    pub fn scale_rows(&mut self, theta: Var, x: Var) -> Var {
        let mut y = self.block_like(x);
        add_scaled(&mut y, false, T::ONE, self.value(x));
        scale_rows_in_place(&mut y, self.value(theta).as_slice());
        self.record(y, [theta, x], move |back, mut g| {
            // dθᵢ = ⟨row i of G, row i of X⟩ and dX = diag(θ)G.
            let gains = back.value(theta).as_slice();
            let input = back.value(x).as_slice();
            let per_gain = input.len() / gains.len();
            let rows = g.as_slice().chunks_exact(per_gain).zip(input.chunks_exact(per_gain));
            let dtheta: Vec<T> = rows.map(|(g, x)| dot(g, x)).collect();
            back.add_partial_sums(theta, &dtheta);
            scale_rows_in_place(&mut g, gains);
            back.add(x, g);
        })
    }

    /// X_f·Θ_f for each frequency f. X_f has a row for each signal of the batch, and row f of `theta` holds the
    /// matrix Θ_f, which has a row per input channel and a column per output channel.
    pub fn matmul_by_frequency(&mut self, x: Var, theta: Var) -> Var {
        let (rows, inputs) = self.shape(x);
        let frequencies = self.rows(theta);
        let outputs = self.width(theta) / inputs;
        let signals = rows / frequencies;
        let mut y = self.pool.take(rows, outputs);
        let input = self.value(x);
        let gains = self.value(theta);
        for_each_frequency(&mut y, signals, outputs, &|f, y| {
            multiply(y, false, rows_of_frequency(input, f, signals), matrix(gains.row(f), outputs));
        });
        self.record(y, [x, theta], move |back, g| {
            let input = back.value(x);
            let gains = back.value(theta);
            // dΘ_f = X_fᵀG_f and dX_f = G_fΘ_fᵀ.
            back.accumulate(theta, |dtheta, add| {
                for_each_frequency(dtheta, inputs, outputs, &|f, dtheta| {
                    let x = rows_of_frequency(input, f, signals);
                    multiply(dtheta, add, x.transpose(), rows_of_frequency(&g, f, signals));
                });
            });
            back.accumulate(x, |dx, add| {
                for_each_frequency(dx, signals, inputs, &|f, dx| {
                    let theta = matrix(gains.row(f), outputs);
                    multiply(dx, add, rows_of_frequency(&g, f, signals), theta.transpose());
                });
            });
            back.pool.give(g);
        })
    }
}

/// Y ← diag(θ)Y.
fn scale_rows_in_place<T: Real>(y: &mut Block<T>, theta: &[T]) {
    let per_gain = y.as_slice().len() / theta.len();
    in_tiles(y.as_mut_slice(), per_gain, |first, y| {
        for (row, &gain) in y.chunks_exact_mut(per_gain).zip(&theta[first / per_gain..]) {
            for y in row {
                *y = gain * *y;
            }
        }
    });
}

/// Cuts `block` into a `rows` × `width` matrix for each frequency, and calls `work` on each in parallel.
fn for_each_frequency<T: Real>(
    block: &mut Block<T>,
    rows: usize,
    width: usize,
    work: &(dyn Fn(usize, MatMut<'_, T>) + Sync),
) {
    let matrices = block.as_mut_slice().par_chunks_mut(rows * width);
    matrices
        .enumerate()
        .with_min_len(FREQUENCIES_PER_TASK)
        .for_each(|(f, entries)| work(f, matrix_mut(entries, width)));
}

/// The rows of `block` that belong to frequency `f`, one for each of the batch's `signals`.
fn rows_of_frequency<T: Real>(block: &Block<T>, f: usize, signals: usize) -> MatRef<'_, T> {
    let length = signals * block.width;
    matrix(&block.as_slice()[f * length..][..length], block.width)
}

/// The `entries` as a row-major matrix of this `width`.
fn matrix<T>(entries: &[T], width: usize) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(entries, entries.len() / width, width)
}

fn matrix_mut<T>(entries: &mut [T], width: usize) -> MatMut<'_, T> {
    let rows = entries.len() / width;
    MatMut::from_column_major_slice_mut(entries, width, rows).transpose_mut()
}

/// The entries of `x` as a matrix of this many `rows`, in which all signals of one node share a row.
fn with_rows<T: Real>(x: &Block<T>, rows: usize) -> MatRef<'_, T> {
    matrix(x.as_slice(), x.rows * x.width / rows)
}

fn with_rows_mut<T: Real>(x: &mut Block<T>, rows: usize) -> MatMut<'_, T> {
    let width = x.rows * x.width / rows;
    matrix_mut(x.as_mut_slice(), width)
}
