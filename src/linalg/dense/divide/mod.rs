//! T = Z·Λ·Zᵀ for a real tridiagonal T, by divide and conquer (Cuppen 1981).
//!
//! Without its middle subdiagonal entry, T is two halves plus a term of rank one. In the halves' eigenvectors that is
//! D + ρzzᵀ. To `merge` the halves, the pairs that this term does not move are set aside (`deflate`), the others' new
//! values are the roots of the `secular` equation, and their new vectors are a product with a `cauchy` matrix.
//!
//! Each such product costs O(1) for an entry of its result. So the same products turn any W into WZ in O(n² log n), and Z need not
//! be formed. z comes from one row of each half's eigenvectors, so for the eigenvalues alone only the first and the last row are kept.

mod cauchy;
mod deflate;
mod leaf;
mod merge;
mod poles;
mod secular;

use std::f64::consts::FRAC_1_SQRT_2;

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut};

use super::Tridiagonal;
use crate::error::Result;
use crate::linalg::{Scalar, zeros};
use deflate::Support;
use merge::{Merge, multiply_in_place};

/// Below this size one thread solves both halves, which by judgement are too little work to share.
const MIN_PARALLEL_SIZE: usize = 48;
/// Up to this size, forming Z and multiplying W by it is as fast as going on halving. Measured.
const MAX_FORMED_SIZE: usize = 400;

/// The eigenvalues, in no order, and their vectors as columns.
pub(super) fn eigenpairs(t: &Tridiagonal) -> Result<(Vec<f64>, Mat<f64>)> {
    let mut values = t.diagonal.clone();
    let mut vectors = zeros(t.size(), t.size());
    solve_for_vectors(&mut values, &t.subdiagonal, vectors.as_mut())?;
    Ok((values, vectors))
}

/// The eigenvalues, in no order. The `basis` W becomes WZ, and may have no rows.
pub(super) fn rotate_basis<T: Scalar>(t: &Tridiagonal, basis: MatMut<'_, T>) -> Result<Vec<f64>> {
    let mut values = t.diagonal.clone();
    solve_for_basis(&mut values, &t.subdiagonal, zeros(2, t.size()).as_mut(), basis)?;
    Ok(values)
}

/// The eigenvalues, in ascending order.
pub(super) fn eigenvalues(t: &Tridiagonal) -> Result<Vec<f64>> {
    let mut values = rotate_basis(t, Mat::<f64>::zeros(0, t.size()).as_mut())?;
    values.sort_by(f64::total_cmp);
    Ok(values)
}

/// Replaces the `diagonal` by the eigenvalues, and writes Z into `vectors`, which must be zero.
fn solve_for_vectors(diagonal: &mut [f64], subdiagonal: &[f64], mut vectors: MatMut<'_, f64>) -> Result<()> {
    let n = diagonal.len();
    if n <= leaf::MAX_SIZE {
        vectors.rb_mut().diagonal_mut().fill(1.0);
        return leaf::solve(diagonal, subdiagonal, vectors);
    }
    let half = n / 2;
    let (top_left, _, _, bottom_right) = vectors.rb_mut().split_at_mut(half, half);
    solve_halves(diagonal, subdiagonal, [top_left, bottom_right], &solve_for_vectors)?;

    let inner_rows = vectors.rb().get(half - 1, ..half).iter().chain(vectors.rb().get(half, half..).iter());
    let merge = merge_halves(diagonal, subdiagonal, inner_rows)?;
    let (top, bottom) = vectors.split_at_row_mut(half);
    side_by_side(
        n,
        || merge.for_rows(Support::Top).apply(top),
        || merge.for_rows(Support::Bottom).apply(bottom),
    );
    Ok(())
}

/// Replaces the `diagonal` by the eigenvalues, multiplies the `basis` by Z, and writes Z's first and last row into the zero `ends`.
fn solve_for_basis<T: Scalar>(
    diagonal: &mut [f64],
    subdiagonal: &[f64],
    mut ends: MatMut<'_, f64>,
    mut basis: MatMut<'_, T>,
) -> Result<()> {
    let n = diagonal.len();
    let has_basis = basis.nrows() > 0;
    if has_basis && n <= MAX_FORMED_SIZE {
        let mut z = zeros(n, n);
        solve_for_vectors(diagonal, subdiagonal, z.as_mut())?;
        ends.rb_mut().row_mut(0).copy_from(z.row(0));
        ends.row_mut(1).copy_from(z.row(n - 1));
        multiply_in_place(basis, &z);
        return Ok(());
    }
    if n <= leaf::MAX_SIZE {
        ends[(0, 0)] = 1.0;
        ends[(1, n - 1)] = 1.0;
        return leaf::solve(diagonal, subdiagonal, ends);
    }
    let half = n / 2;
    let (first_ends, second_ends) = ends.rb_mut().split_at_col_mut(half);
    let (first_basis, second_basis) = basis.rb_mut().split_at_col_mut(half);
    let halves = [(first_ends, first_basis), (second_ends, second_basis)];
    solve_halves(diagonal, subdiagonal, halves, &|diagonal, subdiagonal, (ends, basis)| {
        solve_for_basis(diagonal, subdiagonal, ends, basis)
    })?;

    let inner_rows = ends.rb().get(1, ..half).iter().chain(ends.rb().get(0, half..).iter());
    let merge = merge_halves(diagonal, subdiagonal, inner_rows)?;
    // The end rows of diag(Z₁, Z₂) are the first row of Z₁ and the last row of Z₂, each beside zeros.
    ends.rb_mut().get_mut(1, ..half).fill(0.0);
    ends.rb_mut().get_mut(0, half..).fill(0.0);
    let merge = merge.for_rows(Support::Both);
    merge.apply(ends);
    if has_basis {
        merge.apply(basis);
    }
    Ok(())
}

/// Solves a half, from its diagonal, its subdiagonal and its part of the result.
type Solver<'a, Part> = &'a (dyn Fn(&mut [f64], &[f64], Part) -> Result<()> + Sync);

/// Solves T₁ and T₂ in T = diag(T₁, T₂) + |β|uuᵀ, where u is 1 in the last row of T₁ and sign(β) in the first row of T₂.
fn solve_halves<Part: Send>(
    diagonal: &mut [f64],
    subdiagonal: &[f64],
    [first_part, second_part]: [Part; 2],
    solve: Solver<'_, Part>,
) -> Result<()> {
    let n = diagonal.len();
    let half = n / 2;
    let beta = subdiagonal[half - 1];
    diagonal[half - 1] -= beta.abs();
    diagonal[half] -= beta.abs();
    let (first, second) = diagonal.split_at_mut(half);
    let results = side_by_side(
        n,
        || solve(first, subdiagonal, first_part),
        || solve(second, &subdiagonal[half..], second_part),
    );
    results.0.and(results.1)
}

/// The `inner_rows` are the last row of Z₁ and then the first row of Z₂.
fn merge_halves<'a>(
    diagonal: &mut [f64],
    subdiagonal: &[f64],
    inner_rows: impl Iterator<Item = &'a f64>,
) -> Result<Merge> {
    let half = diagonal.len() / 2;
    let beta = subdiagonal[half - 1];
    // z = diag(Z₁, Z₂)ᵀu/√2 has length 1, and so ρ = 2|β|.
    let mut z: Vec<f64> = inner_rows.map(|entry| entry * FRAC_1_SQRT_2).collect();
    z[half..].iter_mut().for_each(|entry| *entry *= beta.signum());
    Merge::new(diagonal, z, 2.0 * beta.abs())
}

/// Does the work on two halves of a matrix of this `size`, on two threads if that pays.
fn side_by_side<R: Send>(
    size: usize,
    first: impl FnOnce() -> R + Send,
    second: impl FnOnce() -> R + Send,
) -> (R, R) {
    if size < MIN_PARALLEL_SIZE { (first(), second()) } else { rayon::join(first, second) }
}
