//! The amplifier in single precision, which halves what each edge moves and costs no accuracy.
//!
//! For a Ritz pair (θ, x) with the residual r, Tₖ(X)x = Tₖ(θ)x + zₖ, where zₖ₊₁ = 2X·zₖ − zₖ₋₁ + 2Tₖ(θ)r. Only z is
//! computed, so rounding errors are small beside r, and shrink with it (Kodali, Ramakrishnan and Motamarri 2025).

use rayon::prelude::*;

use super::amplifier::Amplifier;
use super::order::Reordered;
use super::subspace::Active;
use crate::linalg::recurrence::{Block, Stencil};
use crate::linalg::{Scalar, SparseMatrix};

/// Up to this degree, rounding the matrix hardly changes the polynomial.
const MAX_DEGREE: usize = 400;
/// The most columns that go through the recurrence together.
const PANEL: usize = 24;

/// A real matrix in single precision, with its rows in an order of their own.
pub(super) struct Rounded {
    rows: Reordered<f32>,
    /// Each panel's blocks, which are kept from pass to pass.
    spares: Vec<Vec<Block<f32>>>,
}

impl Rounded {
    pub fn new<T: Scalar>(matrix: &SparseMatrix<T>) -> Self {
        Self { rows: Reordered::new(matrix, |value| value.re() as f32), spares: Vec::new() }
    }

    pub fn suits<T>(amplifier: &Amplifier<'_, T>) -> bool {
        amplifier.inverse.is_none() && amplifier.degree <= MAX_DEGREE.min(2 * amplifier.deflate_every)
    }

    /// x ← Tₖ(X)x/Tₖ(θ), for at least the first `columns`. Each thread keeps its own columns in its own cache.
    pub fn apply<T: Scalar>(
        &mut self,
        amplifier: &Amplifier<'_, T>,
        Active { vectors, errors, values, .. }: Active<'_, T>,
        columns: usize,
    ) {
        let columns = vectors.ncols().min(columns.next_multiple_of(16));
        let (vectors, errors) = (vectors.subcols_mut(0, columns), errors.subcols(0, columns));
        let (stencil, (scale, shift)) = (Stencil::of_rows(&self.rows.matrix), amplifier.interval());
        let share = vectors.ncols().div_ceil(2).next_multiple_of(8).min(PANEL);
        self.spares.resize_with(self.spares.len().max(columns.div_ceil(share)), Vec::new);
        let panels = (
            vectors.par_col_chunks_mut(share),
            errors.par_col_chunks(share),
            values.par_chunks(share),
            &mut self.spares,
        );
        panels.into_par_iter().with_max_len(1).for_each(|(x, r, values, spares)| {
            let (n, width) = (x.nrows(), x.ncols().next_multiple_of(8));
            let mut forcing = Block::reused(spares, n, width);
            for (to, &i) in forcing.as_mut_slice().chunks_exact_mut(width).zip(&self.rows.order) {
                to[x.ncols()..].fill(0.0);
                to.iter_mut().zip(r.row(i).iter()).for_each(|(to, r)| *to = (scale * r.re()) as f32);
            }
            // Tₖ(θ) for each k and column.
            let mut gains = vec![
                vec![1.0; width],
                Vec::from_iter((0..width).map(|j| values.get(j).map_or(1.0, |value| scale * value + shift))),
            ];
            for k in 1..amplifier.degree {
                gains.push((0..width).map(|j| 2.0 * gains[1][j] * gains[k][j] - gains[k - 1][j]).collect());
            }
            let z = stencil.driven(scale, shift, &forcing, &gains[..amplifier.degree], spares);
            // Past the cut Tₖ(θ) may be near 0, so there x is scaled and not z.
            let last = &gains[amplifier.degree];
            let factors: Vec<[f64; 2]> =
                last.iter().map(|gain| [gain / gain.abs().max(1.0), gain.abs().max(1.0).recip()]).collect();
            for (x, &place) in x.row_iter_mut().zip(&self.rows.places) {
                for ((x, &z), [own, other]) in x.iter_mut().zip(z.row(place)).zip(&factors) {
                    *x = T::from(own * x.re() + other * f64::from(z));
                }
            }
            spares.extend([forcing, z]);
        });
    }
}
