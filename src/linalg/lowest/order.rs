//! A matrix with its rows in the order that is fastest to multiply in.

use crate::linalg::{Csr, Scalar, SparseMatrix, inverse_order};

/// Rows within this many are sorted by length, so that the processor foresees where each ends.
const WINDOW: usize = 1024;

pub(super) struct Reordered<U> {
    pub matrix: Csr<U>,
    /// The former row in each place, and the place of each.
    pub order: Vec<usize>,
    pub places: Vec<usize>,
}

impl<U: Copy> Reordered<U> {
    pub fn new<T: Scalar>(matrix: &SparseMatrix<T>, convert: impl Fn(T) -> U) -> Self {
        let mut order = matrix.breadth_first(0);
        order.chunks_mut(WINDOW).for_each(|rows| rows.sort_by_key(|&i| matrix.columns(i).len()));
        let places = inverse_order(&order);
        let rows = order.iter().map(|&i| matrix.row(i).map(|(j, value)| (places[j], convert(value))));
        Self { matrix: Csr::from_rows(order.len(), rows), order, places }
    }
}
