//! Eigenpairs into ascending order.

use faer::Mat;
use faer::perm::swap_cols_idx;
use faer::reborrow::ReborrowMut;
use rayon::prelude::*;

use super::Eigenpairs;
use crate::linalg::Scalar;

/// The rows that a thread reorders at once.
const ROWS_PER_TASK: usize = 512;

/// Sorts the `values`, and their `vectors` by swaps, so that no second matrix is needed.
pub(super) fn ascending<T: Scalar>(values: &[f64], mut vectors: Mat<T>) -> Eigenpairs<T> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut swaps = Vec::with_capacity(order.len());
    for (j, &origin) in order.iter().enumerate() {
        // A column that began before place j has been swapped away since. Follow it to where it is now.
        let mut source = origin;
        while source < j {
            source = swaps[source];
        }
        swaps.push(source);
    }
    vectors.par_row_chunks_mut(ROWS_PER_TASK).for_each(|mut rows| {
        for (j, &source) in swaps.iter().enumerate() {
            swap_cols_idx(rows.rb_mut(), j, source);
        }
    });
    Eigenpairs { values: order.iter().map(|&j| values[j]).collect(), vectors }
}
