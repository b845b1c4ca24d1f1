//! T = Z·Λ·Zᵀ for a real tridiagonal T, by divide and conquer (Cuppen 1981).
//!
//! Without its middle edge, T is two halves plus a term of rank one. In the halves' eigenvectors that is
//! D + ρzzᵀ, which [`Secular`] solves. z comes from one row of each half, so for the eigenvalues alone only the
//! first and the last row of Z are kept, and the cost falls from O(n³) to O(n²).

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut};
use rayon::prelude::*;

use super::cauchy::Vectors;
use super::secular::Secular;
use crate::error::Result;
use crate::linalg::zeros;

/// New eigenvectors that are made together.
const PANEL: usize = 256;
/// Below this size a thread keeps both halves.
const PARALLEL: usize = 48;

/// The eigenvalues, in no order, and if asked their vectors. `subdiagonal[k]` is T[k + 1][k].
pub(super) fn solve(diagonal: &[f64], subdiagonal: &[f64], vectors: bool) -> Result<(Vec<f64>, Mat<f64>)> {
    let (n, mut values) = (diagonal.len(), diagonal.to_vec());
    let mut z = zeros(if vectors { n } else { 2 }, n);
    conquer(&mut values, subdiagonal, z.as_mut(), vectors)?;
    Ok((values, z))
}

fn conquer(d: &mut [f64], e: &[f64], mut z: MatMut<'_, f64>, whole: bool) -> Result<()> {
    let (n, half) = (d.len(), d.len() / 2);
    if n < 2 {
        z.fill(1.0);
        return Ok(());
    }
    let edge = e[half - 1];
    d[half - 1..=half].iter_mut().for_each(|d| *d -= edge.abs());
    let (first, second) = d.split_at_mut(half);
    let (left, right) = z.rb_mut().split_at_col_mut(half);
    let (mut left, mut right) =
        if whole { (left.get_mut(..half, ..), right.get_mut(half.., ..)) } else { (left, right) };
    let (mut a, mut b) =
        (|| conquer(first, e, left.rb_mut(), whole), || conquer(second, &e[half..], right.rb_mut(), whole));
    let (a, b) = if n < PARALLEL { (a(), b()) } else { rayon::join(a, b) };
    a.and(b)?;
    let inner = left
        .rb()
        .row(left.nrows() - 1)
        .iter()
        .copied()
        .chain(right.rb().row(0).iter().map(|z| edge.signum() * z));
    let coupling: Vec<f64> = inner.map(|z| z * std::f64::consts::FRAC_1_SQRT_2).collect();
    if !whole {
        left.row_mut(1).fill(0.0);
        right.row_mut(0).fill(0.0);
    }
    merge(d, coupling, 2.0 * edge.abs(), z, if whole { half } else { 1 })
}

/// Which rows of a column may be nonzero.
#[derive(Clone, Copy, PartialEq)]
enum Rows {
    Top,
    All,
    Bottom,
}

/// From the eigenpairs (d, Q) of the halves to those of Q(D + ρzzᵀ)Qᵀ. The first half has the `top` rows.
fn merge(d: &mut [f64], mut z: Vec<f64>, rho: f64, mut q: MatMut<'_, f64>, top: usize) -> Result<()> {
    let (kept, rows) = deflate(d, &mut z, rho, q.rb_mut());
    let (k, pick) = (kept.len(), |from: &[f64]| Vec::from_iter(kept.iter().map(|&j| from[j])));
    let secular = Secular::new(pick(d), &pick(&z), rho)?;
    let (upper, lower) = q.rb().split_at_row(top);
    let halves = [(upper, Rows::Bottom), (lower, Rows::Top)].map(|(half, absent)| {
        let terms = Vec::from_iter((0..k).filter(|&at| rows[kept[at]] != absent));
        let mut old = zeros(half.nrows(), terms.len());
        old.par_col_iter_mut()
            .zip(&terms)
            .with_min_len(256)
            .for_each(|(mut to, &at)| to.copy_from(half.col(kept[at])));
        (old, [&secular.poles, &secular.exact].map(|all| Vec::from_iter(terms.iter().map(|&at| all[at]))))
    });

    // The pairs that deflated make room for the new ones at the front.
    let mut is_kept = vec![false; d.len()];
    kept.iter().for_each(|&j| is_kept[j] = true);
    for (from, to) in (0..k).filter(|&j| !is_kept[j]).zip((k..d.len()).filter(|&j| is_kept[j])) {
        let (from_column, mut to_column) = q.rb_mut().two_cols_mut(from, to);
        to_column.copy_from(from_column);
        d[to] = d[from];
    }
    d.iter_mut().zip(secular.values()).for_each(|(d, value)| *d = value);
    let panels = k.div_ceil(PANEL);
    let width = k
        .div_ceil(if panels > 1 { panels.next_multiple_of(rayon::current_num_threads()) } else { 1 })
        .max(1)
        .next_multiple_of(8);
    q.get_mut(.., ..k).par_col_chunks_mut(width).enumerate().with_max_len(1).for_each(|(panel, new)| {
        let vectors = Vectors::new(&secular, panel * width..panel * width + new.ncols());
        for (new, (old, [poles, z])) in <[_; 2]>::from(new.split_at_row_mut(top)).into_iter().zip(&halves) {
            vectors.multiply(new, old.as_ref(), poles, z);
        }
    });
    Ok(())
}

/// Leaves out the pairs that the term of rank one does not move: those with a tiny z, and of two with nearly the
/// same value one, after a rotation has put all their z on the other. Returns the rest in ascending order.
fn deflate(d: &mut [f64], z: &mut [f64], rho: f64, mut q: MatMut<'_, f64>) -> (Vec<usize>, Vec<Rows>) {
    let n = d.len();
    // The floor keeps squares from underflowing. Beside a norm of 1 it is nothing.
    let tolerance = 2.0 * f64::EPSILON * d.iter().fold(rho.max(1e-20), |most, d| most.max(d.abs()));
    let mut rows: Vec<Rows> = (0..n).map(|j| if j < n / 2 { Rows::Top } else { Rows::Bottom }).collect();
    let (mut order, mut kept) =
        (Vec::from_iter((0..n).filter(|&j| rho * z[j].abs() > tolerance)), Vec::<usize>::new());
    order.sort_by(|&a, &b| d[a].total_cmp(&d[b]));
    for j in order {
        if let Some(&i) = kept
            .last()
            .filter(|&&i| ((d[j] - d[i]) * z[i] * z[j]).abs() <= tolerance * (z[i] * z[i] + z[j] * z[j]))
        {
            let length = z[i].hypot(z[j]);
            let (c, s) = (z[j] / length, -z[i] / length);
            let (a, b) = q.rb_mut().two_cols_mut(i, j);
            faer::zip!(a, b).for_each(|faer::unzip!(a, b)| (*a, *b) = (c * *a + s * *b, c * *b - s * *a));
            let shift = s * s * (d[j] - d[i]);
            (d[i], d[j], z[j]) = (d[i] + shift, (d[j] - shift).max(d[i]), length);
            rows[j] = if rows[i] == rows[j] { rows[j] } else { Rows::All };
            kept.pop();
        }
        kept.push(j);
    }
    (kept, rows)
}
