//! Linear maps of the channels, and the graph convolution, which is a sum of two: Y = MXW + XS + 1bᵀ.
//!
//! Each *term* of such a sum is M·X·W + 1bᵀ, where M is a symmetric operator on the graph or the identity. With G for the
//! gradient of Y and H = MG, a term gives dX = HWᵀ, dW = XᵀH, and the sum of the rows of G for db.
//!
//! Either pass does all that for one tile of rows before it goes on. So MX and H never exist as whole blocks.

use std::ops::Range;

use faer::MatRef;

use super::graph::Propagator;
use super::{Backward, Tape, Var};
use crate::linalg::{Block, Csr, Parts, Real, Strips, TILE_ROWS, in_tiles, tiles, vectorized};

/// The parameters W and b.
#[derive(Clone, Copy)]
pub(crate) struct Affine {
    pub weight: Var,
    pub bias: Option<Var>,
}

/// M·X·W + 1bᵀ.
#[derive(Clone, Copy)]
struct Term<'a, T> {
    /// M, which is symmetric. Without one, it is the identity.
    operator: Option<&'a Csr<T>>,
    map: Affine,
}

impl<'a, T: Real> Tape<'a, T> {
    /// XW. X may be sparse.
    pub fn matmul(&mut self, x: Var, weight: Var) -> Var {
        self.affine(x, Affine { weight, bias: None })
    }

    /// XW + 1bᵀ. X may be sparse.
    pub fn affine(&mut self, x: Var, map: Affine) -> Var {
        if self.suits_tiles(x, map) {
            return self.sum_of_terms(x, vec![Term { operator: None, map }]);
        }
        let xw = self.whole_product(x, map.weight);
        self.add_bias(xw, map.bias)
    }

    /// Whether [`convolve`](Self::convolve) can take these.
    pub fn can_convolve(&self, m: &Propagator<T>, x: Var, map: Affine) -> bool {
        m.symmetric && self.rows(x) == m.matrix.height() && self.suits_tiles(x, map)
    }

    fn suits_tiles(&self, x: Var, map: Affine) -> bool {
        !self.is_sparse(x) && Parts::suit(self.rows(x), self.width(x), self.width(map.weight))
    }

    /// MXW + 1bᵀ, plus the `skip`'s map of X if there is one.
    pub fn convolve(&mut self, m: &'a Propagator<T>, x: Var, map: Affine, skip: Option<Affine>) -> Var {
        assert!(self.can_convolve(m, x, map));
        let mut terms = vec![Term { operator: Some(&m.matrix), map }];
        terms.extend(skip.map(|map| Term { operator: None, map }));
        self.sum_of_terms(x, terms)
    }

    fn sum_of_terms(&mut self, x: Var, terms: Vec<Term<'a, T>>) -> Var {
        let (inputs, outputs) = self.shape(terms[0].map.weight);
        let parts = Parts::new(self.rows(x), inputs, outputs);
        let mut y = self.pool.take(self.rows(x), outputs);
        let weights: Vec<_> =
            terms.iter().map(|term| Strips::new(self.value(term.map.weight).as_mat())).collect();
        // Since (MX)W = M(XW), the operator works on the narrower side. It then needs all rows of XW beforehand.
        let mut narrowed =
            terms[0].operator.filter(|_| outputs < inputs).map(|m| (m, self.pool.take(y.rows, outputs)));
        let input = self.value(x);
        if let Some((_, xw)) = &mut narrowed {
            parts.for_each_tile(xw, &|rows, xw, _| {
                weights[0].multiply_and_prefetch(xw, false, tile_of(input, &rows), tile_after(input, &rows))
            });
        }
        let biases: Vec<Var> = terms.iter().filter_map(|term| term.map.bias).collect();
        let bias_rows: Vec<&[T]> = biases.iter().map(|&b| self.value(b).as_slice()).collect();
        parts.for_each_tile(&mut y, &|rows, y, scratch| {
            match &narrowed {
                Some((m, xw)) => m.multiply_rows(rows.start, xw, y),
                None => {
                    let mx = terms[0].propagated(input, &rows, scratch);
                    weights[0].multiply_and_prefetch(y, false, mx, tile_after(input, &rows));
                }
            }
            for (term, weight) in terms.iter().zip(&weights).skip(1) {
                weight.multiply(y, true, term.propagated(input, &rows, scratch));
            }
            for bias in &bias_rows {
                add_to_each_row(y, bias);
            }
        });
        if let Some((_, xw)) = narrowed {
            self.pool.give(xw);
        }

        // Step by step, each operator and bias would be an operation, and so would each further product and its sum.
        // Dropout masks are keyed by that count, so fusing leaves a seeded run as it is.
        let operators = terms.iter().filter(|term| term.operator.is_some()).count();
        self.count_fused(operators + biases.len() + 2 * (terms.len() - 1));
        let arguments: Vec<Var> = terms.iter().map(|term| term.map.weight).chain(biases).chain([x]).collect();
        self.record(y, arguments, move |back, g| {
            back.through_terms(x, &terms, &g, parts);
            back.pool.give(g);
        })
    }
}

impl<T: Real> Backward<'_, '_, T> {
    /// The backward rule of a sum of `terms`.
    fn through_terms(&mut self, x: Var, terms: &[Term<'_, T>], g: &Block<T>, parts: Parts) {
        let input = self.value(x);
        let inputs = input.width;
        let outputs = g.width;
        let has_bias = terms.iter().any(|term| term.map.bias.is_some());
        let adds_to_dx = self.gradients[x.0].is_some();
        let mut dx = self.gradients[x.0].take();
        let mut transposes = Vec::new();
        if self.needs_gradient[x.0] {
            dx.get_or_insert_with(|| self.block_like(x));
            transposes.extend(
                terms.iter().map(|term| Strips::new(self.value(term.map.weight).as_mat().transpose())),
            );
        }

        // Each part has a row of sums: dW for each term, and then db.
        let weight_size = inputs * outputs;
        let mut sums = self.pool.take(parts.count(), terms.len() * weight_size + outputs);
        let sums_per_part = sums.width;
        let mut dx_parts = dx.iter_mut().flat_map(|dx| parts.split(dx));
        let tasks = sums.as_mut_slice().chunks_mut(sums_per_part).map(|sums| (sums, dx_parts.next()));
        parts.for_each(tasks, |part, (sums, mut dx)| {
            let (dw, db) = sums.split_at_mut(terms.len() * weight_size);
            db.fill(T::ZERO);
            let mut scratch = None;
            let mut strips = Strips::empty();
            for rows in tiles(part.clone()) {
                let done = rows.start - part.start;
                for (k, (term, dw)) in terms.iter().zip(dw.chunks_mut(weight_size)).enumerate() {
                    let h = term.propagated(g, &rows, &mut scratch);
                    if let Some(dx) = &mut dx {
                        transposes[k].multiply(
                            &mut dx[done * inputs..][..rows.len() * inputs],
                            adds_to_dx || k > 0,
                            h,
                        );
                    }
                    strips.replace(h);
                    let upcoming = if k == 0 { tile_after(input, &rows) } else { &[] };
                    strips.multiply_and_prefetch(dw, done > 0, tile_of(input, &rows).transpose(), upcoming);
                }
                if has_bias {
                    add_up_rows(db, &g.as_slice()[rows.start * outputs..rows.end * outputs]);
                }
            }
        });
        drop(dx_parts);
        self.gradients[x.0] = dx;

        for (k, term) in terms.iter().enumerate() {
            self.add_column_sums(term.map.weight, &sums, k * weight_size);
            if let Some(bias) = term.map.bias {
                self.add_column_sums(bias, &sums, terms.len() * weight_size);
            }
        }
        self.pool.give(sums);
    }

    /// Adds to the gradient of a `parameter` the sums of the columns of `sums`, from the column `start` on.
    fn add_column_sums(&mut self, parameter: Var, sums: &Block<T>, start: usize) {
        self.accumulate(parameter, |gradient, add| {
            in_tiles(gradient.as_mut_slice(), 1, |first, gradient| {
                if !add {
                    gradient.fill(T::ZERO);
                }
                for row in sums.each_row() {
                    add_entries(gradient, &row[start + first..]);
                }
            });
        });
    }
}

impl<T: Real> Term<'_, T> {
    /// One tile's `rows` of MX. If they must be computed, they are put in the `scratch`.
    fn propagated<'s>(
        &self,
        x: &'s Block<T>,
        rows: &Range<usize>,
        scratch: &'s mut Option<Block<T>>,
    ) -> MatRef<'s, T> {
        let Some(operator) = self.operator else { return tile_of(x, rows) };
        let tile = scratch.get_or_insert_with(|| Block::zeros(TILE_ROWS, x.width));
        tile.rows = rows.len();
        operator.multiply_rows(rows.start, x, tile.as_mut_slice());
        tile.as_mat()
    }
}

fn tile_of<'x, T: Real>(x: &'x Block<T>, rows: &Range<usize>) -> MatRef<'x, T> {
    x.as_mat().subrows(rows.start, rows.len())
}

/// The entries of the tile that follows these `rows`.
fn tile_after<'x, T: Real>(x: &'x Block<T>, rows: &Range<usize>) -> &'x [T] {
    &x.as_slice()[rows.end * x.width..x.rows.min(rows.end + TILE_ROWS) * x.width]
}

/// Y ← Y + 1bᵀ.
fn add_to_each_row<T: Real>(y: &mut [T], bias: &[T]) {
    vectorized(
        #[inline(always)]
        || {
            for row in y.chunks_exact_mut(bias.len()) {
                add_entries(row, bias);
            }
        },
    );
}

/// Adds each row of `x` to the `sums`.
fn add_up_rows<T: Real>(sums: &mut [T], x: &[T]) {
    vectorized(
        #[inline(always)]
        || {
            for row in x.chunks_exact(sums.len()) {
                add_entries(sums, row);
            }
        },
    );
}

/// y ← y + x.
#[inline(always)]
pub(super) fn add_entries<T: Real>(y: &mut [T], x: &[T]) {
    for (y, &x) in y.iter_mut().zip(x) {
        *y += x;
    }
}
