//! T = Z·Λ·Zᵀ for a real tridiagonal T, by divide and conquer (Cuppen 1981).
//!
//! Without its middle subdiagonal entry, T is two halves plus a term of rank one. In the halves' eigenvectors that is
//! D + ρzzᵀ. To `merge` the halves, the pairs that this term does not move are set aside (`deflate`), the others' new
//! values are the roots of the `secular` equation, and their new vectors are a product with a `cauchy` matrix.
//!
//! z comes from one row of each half's eigenvectors. So for the eigenvalues alone only the first and the last row of Z
//! are kept, and the cost falls from O(n³) to O(n²).

mod cauchy;
mod deflate;
mod merge;
mod secular;

use std::f64::consts::FRAC_1_SQRT_2;

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut};

use super::Tridiagonal;
use crate::error::Result;
use crate::linalg::zeros;
use merge::merge;

/// Below this size one thread solves both halves, which by judgement are too little work to share.
const MIN_PARALLEL_SIZE: usize = 48;

/// The rows of Z that are computed.
#[derive(Clone, Copy, PartialEq)]
enum KeptRows {
    All,
    FirstAndLast,
}

/// The eigenvalues, in no order, and their vectors as columns.
pub(super) fn eigenpairs(t: &Tridiagonal) -> Result<(Vec<f64>, Mat<f64>)> {
    let mut values = t.diagonal.clone();
    let mut vectors = zeros(t.size(), t.size());
    solve(&mut values, &t.subdiagonal, vectors.as_mut(), KeptRows::All)?;
    Ok((values, vectors))
}

/// The eigenvalues, in ascending order.
pub(super) fn eigenvalues(t: &Tridiagonal) -> Result<Vec<f64>> {
    let mut values = t.diagonal.clone();
    let mut end_rows = zeros(2, t.size());
    solve(&mut values, &t.subdiagonal, end_rows.as_mut(), KeptRows::FirstAndLast)?;
    values.sort_by(f64::total_cmp);
    Ok(values)
}

/// Replaces the `diagonal` by the eigenvalues, and writes the `kept` rows of Z into `vectors`, which must be zero.
fn solve(
    diagonal: &mut [f64],
    subdiagonal: &[f64],
    mut vectors: MatMut<'_, f64>,
    kept: KeptRows,
) -> Result<()> {
    let n = diagonal.len();
    if n < 2 {
        vectors.fill(1.0);
        return Ok(());
    }
    // T = diag(T₁, T₂) + |β|uuᵀ, where u is 1 in the last row of T₁ and sign(β) in the first row of T₂.
    let half = n / 2;
    let beta = subdiagonal[half - 1];
    diagonal[half - 1] -= beta.abs();
    diagonal[half] -= beta.abs();

    let (first_diagonal, second_diagonal) = diagonal.split_at_mut(half);
    let (mut first, mut second) = vectors.rb_mut().split_at_col_mut(half);
    if kept == KeptRows::All {
        first = first.get_mut(..half, ..);
        second = second.get_mut(half.., ..);
    }
    let mut solve_first = || solve(first_diagonal, subdiagonal, first.rb_mut(), kept);
    let mut solve_second = || solve(second_diagonal, &subdiagonal[half..], second.rb_mut(), kept);
    if n < MIN_PARALLEL_SIZE {
        solve_first()?;
        solve_second()?;
    } else {
        let (first_result, second_result) = rayon::join(solve_first, solve_second);
        first_result.and(second_result)?;
    }

    // z = diag(Z₁, Z₂)ᵀu/√2 has length 1, and so ρ = 2|β|.
    let mut z = Vec::with_capacity(n);
    z.extend(first.rb().row(first.nrows() - 1).iter().map(|entry| entry * FRAC_1_SQRT_2));
    z.extend(second.rb().row(0).iter().map(|entry| beta.signum() * entry * FRAC_1_SQRT_2));
    let top_rows = match kept {
        KeptRows::All => half,
        KeptRows::FirstAndLast => {
            // The end rows of diag(Z₁, Z₂) are the first row of Z₁ and the last row of Z₂, each beside zeros.
            first.row_mut(1).fill(0.0);
            second.row_mut(0).fill(0.0);
            1
        }
    };
    merge(diagonal, z, 2.0 * beta.abs(), vectors, top_rows)
}
