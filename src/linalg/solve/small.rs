//! A dense system of a few rows, by Gaussian elimination with partial pivoting.

use crate::linalg::scalar::Scalar;

/// Solves the system whose `rows` each end with their right-hand side. A singular one gives infinities or NaN.
pub(crate) fn solve<T: Scalar>(mut rows: Vec<Vec<T>>) -> Vec<T> {
    let n = rows.len();
    let inverse = |value: T| value.phase().conjugate().over(value.modulus());
    for k in 0..n {
        let largest = (k..n).max_by(|&a, &b| rows[a][k].modulus().total_cmp(&rows[b][k].modulus()));
        rows.swap(k, largest.unwrap_or(k));
        let (done, below) = rows.split_at_mut(k + 1);
        let pivot_row = &done[k];
        for row in below.iter_mut().filter(|row| row[k] != T::ZERO) {
            let factor = row[k] * inverse(pivot_row[k]);
            for (entry, &of_pivot_row) in row[k..].iter_mut().zip(&pivot_row[k..]) {
                *entry -= factor * of_pivot_row;
            }
        }
    }
    let mut x = vec![T::ZERO; n];
    for k in (0..n).rev() {
        let known: T = (k + 1..n).map(|j| rows[k][j] * x[j]).sum();
        x[k] = (rows[k][n] - known) * inverse(rows[k][k]);
    }
    x
}
