//! Operations that only move entries.

use rayon::prelude::*;

use super::{Tape, Value, Var, add_scaled};
use crate::linalg::Block;
use crate::linalg::{Real, in_tiles};

/// A concatenation writes all its parts into this many rows before it goes on, so that those rows stay in the
/// nearest cache meanwhile. A judgement.
const CONCATENATED_ROWS: usize = 128;
/// A transposition fills this many rows together, so that it uses more of each cache line that it reads. A
/// judgement.
const TRANSPOSED_ROWS: usize = 8;

impl<T: Real> Tape<'_, T> {
    /// The parts side by side.
    pub fn hcat(&mut self, parts: &[Var]) -> Var {
        let width = parts.iter().map(|&x| self.width(x)).sum();
        self.concatenate(parts, self.rows(parts[0]), width)
    }

    /// The parts one above the other.
    pub fn vcat(&mut self, parts: &[Var]) -> Var {
        let rows: usize = parts.iter().map(|&x| self.rows(x)).sum();
        let width = self.width(parts[0]);
        let flat = self.concatenate(parts, 1, rows * width);
        self.reshape(flat, rows, width)
    }

    /// Reads each part as a matrix of this many `rows`, and puts those side by side, to a total of `width`.
    fn concatenate(&mut self, parts: &[Var], rows: usize, width: usize) -> Var {
        let mut y = self.pool.take(rows, width);
        let parts = parts.to_vec();
        let inputs: Vec<&[T]> = parts.iter().map(|&x| self.value(x).as_slice()).collect();
        write_side_by_side(&mut y, &inputs);
        self.record(y, parts.clone(), move |back, g| {
            let mut column = 0;
            for &x in &parts {
                let part_width = back.value(x).as_slice().len() / rows;
                back.accumulate(x, |dx, add| read_columns(dx, add, &g, column, part_width));
                column += part_width;
            }
            back.pool.give(g);
        })
    }

    /// The same entries in another shape.
    pub fn reshape(&mut self, x: Var, rows: usize, width: usize) -> Var {
        let former_shape = self.shape(x);
        let mut y = self.pool.take(rows, width);
        add_scaled(&mut y, false, T::ONE, self.value(x));
        self.record(y, [x], move |back, mut g| {
            (g.rows, g.width) = former_shape;
            back.add(x, g);
        })
    }

    /// X with its zeros written out, if it is sparse.
    pub fn densify(&mut self, x: Var) -> Var {
        let Value::Sparse(matrix) = &self.values[x.0] else { return x };
        let mut y = self.pool.take(matrix.height(), matrix.width());
        matrix.write_dense(y.as_mut_slice());
        self.push(Value::Computed(y), None)
    }

    /// Reads X as an array of the shape `outer` × middle × `inner`, and swaps its first two axes. The result has a
    /// row for each middle index.
    pub fn swap_axes(&mut self, x: Var, outer: usize, inner: usize) -> Var {
        let middle = self.value(x).as_slice().len() / (outer * inner);
        let mut y = self.pool.take(middle, outer * inner);
        write_swapped(&mut y, self.value(x), outer, inner);
        self.record(y, [x], move |back, g| {
            let mut dx = back.block_like(x);
            write_swapped(&mut dx, &g, middle, inner);
            back.add(x, dx);
            back.pool.give(g);
        })
    }
}

/// Fills `y` with the `parts`, each of which is row-major and has as many rows as `y`.
fn write_side_by_side<T: Real>(y: &mut Block<T>, parts: &[&[T]]) {
    let rows = y.rows;
    let width = y.width;
    in_tiles(y.as_mut_slice(), width, |first, y| {
        let first_rows = (first / width..).step_by(CONCATENATED_ROWS);
        for (y, first_row) in y.chunks_mut(CONCATENATED_ROWS * width).zip(first_rows) {
            let mut column = 0;
            for part in parts {
                let part_width = part.len() / rows;
                let x = &part[first_row * part_width..];
                let y = y.chunks_exact_mut(width);
                // A single entry is not worth a call to copy memory.
                if part_width == 1 {
                    for (y, &x) in y.zip(x) {
                        y[column] = x;
                    }
                } else {
                    for (y, x) in y.zip(x.chunks_exact(part_width)) {
                        y[column..column + part_width].copy_from_slice(x);
                    }
                }
                column += part_width;
            }
        }
    });
}

/// Y ← the `count` columns of X from `start` on, plus Y if `add`.
fn read_columns<T: Real>(y: &mut Block<T>, add: bool, x: &Block<T>, start: usize, count: usize) {
    in_tiles(y.as_mut_slice(), count, |first, y| {
        for (y, x) in y.chunks_exact_mut(count).zip(x.each_row().skip(first / count)) {
            for (y, &x) in y.iter_mut().zip(&x[start..]) {
                *y = x + if add { *y } else { T::ZERO };
            }
        }
    });
}

/// y(j, i, k) ← x(i, j, k), where i counts to `outer` and k to `inner`.
fn write_swapped<T: Real>(y: &mut Block<T>, x: &Block<T>, outer: usize, inner: usize) {
    let x = x.as_slice();
    let row_length = outer * inner;
    y.as_mut_slice().par_chunks_mut(TRANSPOSED_ROWS * row_length).enumerate().for_each(|(tile, rows)| {
        for (i, slab) in x.chunks_exact(x.len() / outer).enumerate() {
            let pieces = slab[TRANSPOSED_ROWS * tile * inner..].chunks(inner);
            for (row, piece) in rows.chunks_exact_mut(row_length).zip(pieces) {
                row[i * inner..][..inner].copy_from_slice(piece);
            }
        }
    });
}
