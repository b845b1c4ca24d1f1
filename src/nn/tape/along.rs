//! Operations along the graph, on the two engines: a sparse step, and products with the basis.

use faer::{MatMut, MatRef};
use rayon::prelude::*;

use super::{Tape, Var, add_scaled};
use crate::linalg::recurrence::Block;
use crate::linalg::{Csr, Real, dot, in_tiles, multiply};

/// A fixed sparse matrix with a column per node.
pub(crate) struct Propagator<T> {
    pub matrix: Csr<T>,
    /// Then the gradient takes the same, faster way as the signal.
    pub symmetric: bool,
}

impl<T> Propagator<T> {
    pub fn general(matrix: Csr<T>) -> Self {
        Self { matrix, symmetric: false }
    }
}

impl<'a, T: Real> Tape<'a, T> {
    /// MX.
    pub fn propagate(&mut self, m: &'a Propagator<T>, x: Var) -> Var {
        self.recur(1.0, m, x, &[])
    }

    /// scale·MX + Σ cZ: one step of a recurrence.
    pub fn recur(&mut self, scale: f64, m: &'a Propagator<T>, x: Var, plus: &[(f64, Var)]) -> Var {
        let ((rows, width), plus) = (self.shape(x), plus.to_vec());
        let mut y = self.pool.take(m.matrix.height() * (rows / m.matrix.width()), width);
        for (k, &(c, z)) in plus.iter().enumerate() {
            add_scaled(&mut y, k > 0, T::of(c), self.value(z));
        }
        m.matrix.multiply(scale, self.value(x).as_slice(), y.as_mut_slice(), !plus.is_empty());
        self.record(y, plus.clone().into_iter().map(|term| term.1).chain([x]), move |back, g| {
            let transposed = if m.symmetric { Csr::multiply } else { Csr::multiply_transposed };
            back.onto(x, |dx, add| transposed(&m.matrix, scale, g.as_slice(), dx.as_mut_slice(), add));
            plus.iter().for_each(|&(c, z)| back.onto(z, |dz, add| add_scaled(dz, add, T::of(c), &g)));
            back.pool.give(g);
        })
    }

    /// T₀(M)X, …, T_K(M)X, by Tₖ₊₁ = 2M·Tₖ − Tₖ₋₁.
    pub fn chebyshev_terms(&mut self, m: &'a Propagator<T>, x: Var, degree: usize) -> Vec<Var> {
        let mut terms = vec![x];
        for k in 0..degree {
            terms.push(match k {
                0 => self.propagate(m, x),
                _ => self.recur(2.0, m, terms[k], &[(-1.0, terms[k - 1])]),
            });
        }
        terms
    }

    /// Σₖ Tₖ(M)Yₖ, by Clenshaw's recurrence bₖ = Yₖ + 2M·bₖ₊₁ − bₖ₊₂, whose last step has M for 2M.
    pub fn chebyshev_sum(&mut self, m: &'a Propagator<T>, terms: &[Var]) -> Var {
        let (mut current, mut former) = (terms[terms.len() - 1], None);
        for (k, &term) in terms.iter().enumerate().rev().skip(1) {
            let plus: Vec<_> = [(1.0, term)].into_iter().chain(former.map(|b| (-1.0, b))).collect();
            (former, current) =
                (Some(current), self.recur(if k == 0 { 1.0 } else { 2.0 }, m, current, &plus));
        }
        current
    }

    /// UX for a fixed dense U.
    pub fn transform(&mut self, u: MatRef<'a, T>, x: Var) -> Var {
        let (rows, width) = self.shape(x);
        let mut y = self.pool.take(u.nrows() * (rows / u.ncols()), width);
        multiply(by_node_mut(&mut y, u.nrows()), false, u, by_node(self.value(x), u.ncols()));
        self.record(y, [x], move |back, g| {
            back.onto(x, |dx, add| {
                multiply(by_node_mut(dx, u.ncols()), add, u.transpose(), by_node(&g, u.nrows()))
            });
            back.pool.give(g);
        })
    }

    /// diag(θ)X.
    pub fn scale_rows(&mut self, theta: Var, x: Var) -> Var {
        fn scale<T: Real>(y: &mut Block<T>, theta: &[T]) {
            let run = y.as_slice().len() / theta.len();
            in_tiles(y.as_mut_slice(), run, |first, y| {
                for (y, &gain) in y.chunks_exact_mut(run).zip(&theta[first / run..]) {
                    y.iter_mut().for_each(|y| *y = gain * *y);
                }
            });
        }
        let mut y = self.like(x);
        add_scaled(&mut y, false, T::ONE, self.value(x));
        scale(&mut y, self.value(theta).as_slice());
        self.record(y, [theta, x], move |back, mut g| {
            let (gains, signal) = (back.value(theta).as_slice(), back.value(x).as_slice());
            let run = signal.len() / gains.len();
            let products = g.as_slice().chunks_exact(run).zip(signal.chunks_exact(run));
            back.add_folded(theta, &products.map(|(g, x)| dot(g, x)).collect::<Vec<_>>());
            scale(&mut g, gains);
            back.add(x, g);
        })
    }

    /// X_f·Θ_f for each frequency f, where row f of Θ holds a matrix with a row per channel of X.
    pub fn mix_channels(&mut self, x: Var, theta: Var) -> Var {
        let ((rows, inputs), (count, pairs)) = (self.shape(x), self.shape(theta));
        let mut y = self.pool.take(rows, pairs / inputs);
        let (batch, outputs) = (rows / count, y.width);
        let signals = move |x: &'_ Block<T>, f: usize| f * batch * x.width..(f + 1) * batch * x.width;
        let (signal, gains) = (self.value(x), self.value(theta));
        y.as_mut_slice().par_chunks_mut(batch * outputs).enumerate().with_min_len(16).for_each(|(f, y)| {
            let x = matrix(&signal.as_slice()[signals(signal, f)], inputs);
            multiply(matrix_mut(y, outputs), false, x, matrix(gains.row(f), outputs));
        });
        self.record(y, [x, theta], move |back, g| {
            let (signal, gains) = (back.value(x), back.value(theta));
            let g_at = |f: usize| matrix(&g.as_slice()[signals(&g, f)], outputs);
            back.onto(theta, |dt, add| {
                dt.as_mut_slice().par_chunks_mut(pairs).enumerate().with_min_len(16).for_each(|(f, dt)| {
                    let x = matrix(&signal.as_slice()[signals(signal, f)], inputs);
                    multiply(matrix_mut(dt, outputs), add, x.transpose(), g_at(f));
                });
            });
            back.onto(x, |dx, add| {
                dx.as_mut_slice().par_chunks_mut(batch * inputs).enumerate().with_min_len(16).for_each(
                    |(f, dx)| {
                        multiply(
                            matrix_mut(dx, inputs),
                            add,
                            g_at(f),
                            matrix(gains.row(f), outputs).transpose(),
                        );
                    },
                );
            });
            back.pool.give(g);
        })
    }
}

fn matrix<T>(entries: &[T], width: usize) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(entries, entries.len() / width, width)
}

fn matrix_mut<T>(entries: &mut [T], width: usize) -> MatMut<'_, T> {
    let rows = entries.len() / width;
    MatMut::from_column_major_slice_mut(entries, width, rows).transpose_mut()
}

fn by_node<T: Real>(x: &Block<T>, nodes: usize) -> MatRef<'_, T> {
    matrix(x.as_slice(), x.rows * x.width / nodes)
}

fn by_node_mut<T: Real>(x: &mut Block<T>, nodes: usize) -> MatMut<'_, T> {
    let width = x.rows * x.width / nodes;
    matrix_mut(x.as_mut_slice(), width)
}
