//! Operations that only move or choose entries.

use rayon::prelude::*;

use super::{Tape, Value, Var, add_scaled};
use crate::linalg::recurrence::Block;
use crate::linalg::{Csr, Real, in_tiles};

impl<'a, T: Real> Tape<'a, T> {
    /// The parts side by side.
    pub fn hcat(&mut self, parts: &[Var]) -> Var {
        let width = parts.iter().map(|&x| self.shape(x).1).sum();
        self.interleave(parts, self.shape(parts[0]).0, width)
    }

    /// The parts one above the other.
    pub fn vcat(&mut self, parts: &[Var]) -> Var {
        let (rows, width) = (parts.iter().map(|&x| self.shape(x).0).sum::<usize>(), self.shape(parts[0]).1);
        let flat = self.interleave(parts, 1, rows * width);
        self.reshape(flat, rows, width)
    }

    /// Cuts each part into `rows` pieces, and joins the pieces of a row.
    fn interleave(&mut self, parts: &[Var], rows: usize, width: usize) -> Var {
        let (mut y, parts) = (self.pool.take(rows, width), parts.to_vec());
        let values: Vec<&[T]> = parts.iter().map(|&x| self.value(x).as_slice()).collect();
        in_tiles(y.as_mut_slice(), width, |first, y| {
            // These few rows stay in the nearest cache while all parts are written.
            for (y, row) in y.chunks_mut(128 * width).zip((first / width..).step_by(128)) {
                let mut at = 0;
                for x in &values {
                    let piece = x.len() / rows;
                    let (to, x) = (y.chunks_exact_mut(width), &x[row * piece..]);
                    match piece {
                        1 => to.zip(x).for_each(|(y, &x)| y[at] = x),
                        _ => to
                            .zip(x.chunks_exact(piece))
                            .for_each(|(y, x)| y[at..at + piece].copy_from_slice(x)),
                    }
                    at += piece;
                }
            }
        });
        self.record(y, parts.clone(), move |back, g| {
            let mut at = 0;
            for &x in &parts {
                let piece = back.value(x).as_slice().len() / rows;
                back.onto(x, |dx, add| {
                    in_tiles(dx.as_mut_slice(), piece, |first, dx| {
                        for (dx, g) in dx.chunks_exact_mut(piece).zip(g.each_row().skip(first / piece)) {
                            for (dx, &g) in dx.iter_mut().zip(&g[at..]) {
                                *dx = g + if add { *dx } else { T::ZERO };
                            }
                        }
                    });
                });
                at += piece;
            }
            back.pool.give(g);
        })
    }

    /// The same entries in another shape.
    pub fn reshape(&mut self, x: Var, rows: usize, width: usize) -> Var {
        let (mut y, shape) = (self.pool.take(rows, width), self.shape(x));
        add_scaled(&mut y, false, T::ONE, self.value(x));
        self.record(y, [x], move |back, mut g| {
            (g.rows, g.width) = shape;
            back.add(x, g);
        })
    }

    /// X with its zeros written out.
    pub fn densify(&mut self, x: Var) -> Var {
        let Value::Sparse(matrix) = &self.values[x.0] else { return x };
        let mut y = self.pool.take(matrix.height(), matrix.width());
        matrix.write_dense(y.as_mut_slice());
        self.push(Value::Computed(y), None)
    }

    /// Row (i, j) of X, where i counts to `outer`, becomes part j, i of the result, which has a row for each j.
    pub fn swap(&mut self, x: Var, outer: usize, piece: usize) -> Var {
        fn swap<T: Real>(to: &mut Block<T>, from: &Block<T>, outer: usize, piece: usize) {
            let (from, length) = (from.as_slice(), outer * piece);
            // Eight rows are filled together, so that each cache line is read once.
            to.as_mut_slice().par_chunks_mut(8 * length).enumerate().for_each(|(tile, rows)| {
                for (i, from) in from.chunks_exact(from.len() / outer).enumerate() {
                    for (row, from) in
                        rows.chunks_exact_mut(length).zip(from[8 * tile * piece..].chunks(piece))
                    {
                        row[i * piece..][..piece].copy_from_slice(from);
                    }
                }
            });
        }
        let inner = self.value(x).as_slice().len() / (outer * piece);
        let mut y = self.pool.take(inner, outer * piece);
        swap(&mut y, self.value(x), outer, piece);
        self.record(y, [x], move |back, g| {
            let mut dx = back.like(x);
            swap(&mut dx, &g, inner, piece);
            back.add(x, dx);
            back.pool.give(g);
        })
    }

    /// For each row of `groups`, the largest entries over its nodes. No node may be in two groups.
    pub fn maximum(&mut self, groups: &'a Csr<T>, x: Var) -> Var {
        let ((rows, width), result) = (self.shape(x), Var(self.values.len()));
        let mut y = self.pool.take(groups.height() * (rows / groups.width()), width);
        let (run, from) = (rows / groups.width() * width, self.value(x).as_slice());
        in_tiles(y.as_mut_slice(), run, |first, y| {
            for (y, group) in y.chunks_exact_mut(run).zip(first / run..) {
                y.fill(T::neg_infinity());
                for (node, _) in groups.row(group) {
                    // NaN must pass, so that the loss shows it.
                    y.iter_mut()
                        .zip(&from[node * run..])
                        .for_each(|(y, &x)| *y = if x > *y || x.is_nan() { x } else { *y });
                }
            }
        });
        self.record(y, [x], move |back, mut g| {
            let (from, y, mut dx) = (back.value(x).as_slice(), back.value(result).as_slice(), back.like(x));
            let mut own: Vec<_> = dx.as_mut_slice().chunks_exact_mut(run).map(Some).collect();
            let members = groups
                .rows()
                .map(|group| Vec::from_iter(group.filter_map(|(node, _)| Some((node, own[node].take()?)))));
            let members: Vec<_> = members.collect();
            own.into_iter().flatten().for_each(|outside| outside.fill(T::ZERO));
            (members, g.as_mut_slice().par_chunks_mut(run), y.par_chunks(run))
                .into_par_iter()
                .with_min_len(32)
                .for_each(|(members, g, y)| {
                    for (node, dx) in members {
                        // Of equal entries, the first takes the whole gradient.
                        for (((dx, g), &y), &x) in dx.iter_mut().zip(&mut *g).zip(y).zip(&from[node * run..])
                        {
                            *dx = if x == y { *g } else { T::ZERO };
                            *g -= *dx;
                        }
                    }
                });
            back.add(x, dx);
            back.pool.give(g);
        })
    }
}
