//! The eigenpairs of a tiny tridiagonal matrix, by QR steps with Wilkinson's shift (Golub and Van Loan, §8.3).

use faer::MatMut;
use faer::reborrow::ReborrowMut;

use super::deflate::{MIN_NORM, Rotation};
use crate::error::Result;
use crate::linalg::dense::not_converged;

/// The most rows. Up to here it is faster than merging halves, and as accurate. Measured.
pub(super) const MAX_SIZE: usize = 16;
/// Convergence is cubic, so an eigenvalue takes two or three steps. This is LAPACK's limit.
const MAX_STEPS_PER_VALUE: usize = 30;

/// Replaces the diagonal `d` by the eigenvalues, in no order, and multiplies the `rows` by the eigenvectors.
pub(super) fn solve(d: &mut [f64], subdiagonal: &[f64], mut rows: MatMut<'_, f64>) -> Result<()> {
    let mut e = [0.0; MAX_SIZE];
    let mut last = d.len() - 1;
    e[..last].copy_from_slice(&subdiagonal[..last]);
    for _ in 0..=MAX_STEPS_PER_VALUE * last {
        let is_negligible =
            |k: usize| e[k].abs() <= 0.5 * f64::EPSILON * (d[k].abs() + d[k + 1].abs()).max(MIN_NORM);
        while last > 0 && is_negligible(last - 1) {
            last -= 1;
        }
        if last == 0 {
            return Ok(());
        }
        let first = (0..last).rev().find(|&k| is_negligible(k)).map_or(0, |k| k + 1);
        qr_step(&mut d[first..=last], &mut e[first..last], rows.rb_mut().get_mut(.., first..));
    }
    Err(not_converged())
}

/// One implicit step on a block whose subdiagonal `e` has no zero. The first rotation makes a bulge, and the others chase it out.
fn qr_step(d: &mut [f64], e: &mut [f64], mut rows: MatMut<'_, f64>) {
    let last = e.len();
    // The shift is the eigenvalue of the last 2×2 block that is nearer to the last entry.
    let half_gap = (d[last - 1] - d[last]) / 2.0;
    let square = e[last - 1].powi(2);
    let shift = d[last] - square / (half_gap + (half_gap.powi(2) + square).sqrt().copysign(half_gap));
    let (mut x, mut bulge) = (d[0] - shift, e[0]);
    for k in 0..last {
        let length = (x * x + bulge * bulge).sqrt();
        let (cosine, sine) = if length == 0.0 { (1.0, 0.0) } else { (x / length, bulge / length) };
        if k > 0 {
            e[k - 1] = length;
        }
        let mixed = sine * (d[k + 1] - d[k]) + 2.0 * cosine * e[k];
        d[k] += sine * mixed;
        d[k + 1] -= sine * mixed;
        e[k] = cosine * mixed - e[k];
        x = e[k];
        if k + 1 < last {
            bulge = sine * e[k + 1];
            e[k + 1] *= cosine;
        }
        Rotation { columns: [k, k + 1], cosine, sine }.apply(rows.rb_mut());
    }
}
