//! A sparse matrix for thousands of products with one vector, in sliced ELLPACK form (Kreutzer et al. 2014).
//!
//! With one vector, a product by compressed rows waits for each sum and mispredicts the end of each row. Here the rows are sorted by
//! length, and a *slice* of them is summed side by side. That is twice as fast on a random graph.

use crate::linalg::{Scalar, SparseMatrix};

/// The rows of a slice: as many as there are additions under way.
const HEIGHT: usize = 4;
/// The fewest entries that are worth waking a thread for, by judgement.
const MIN_ENTRIES_PER_THREAD: usize = 1 << 14;

/// One entry of each row of a slice. A row that has ended has zeros.
struct Entries<T> {
    columns: [u32; HEIGHT],
    values: [T; HEIGHT],
}

pub(super) struct SlicedMatrix<T> {
    /// The rows, from the longest to the shortest.
    order: Vec<usize>,
    entries: Vec<Entries<T>>,
    /// Where each slice starts among the `entries`, and where the last ends.
    starts: Vec<usize>,
    /// Room for the product, in that `order`.
    sums: Vec<[T; HEIGHT]>,
}

impl<T: Scalar> SlicedMatrix<T> {
    pub fn new(matrix: &SparseMatrix<T>) -> Self {
        let mut order: Vec<usize> = (0..matrix.size()).collect();
        order.sort_by_key(|&i| std::cmp::Reverse(matrix.row(i).len()));
        let mut entries = Vec::new();
        let mut starts = vec![0];
        for rows in order.chunks(HEIGHT) {
            let start = entries.len();
            entries.resize_with(start + matrix.row(rows[0]).len(), || Entries {
                columns: [0; HEIGHT],
                values: [T::ZERO; HEIGHT],
            });
            for (lane, &i) in rows.iter().enumerate() {
                for (slot, (j, value)) in entries[start..].iter_mut().zip(matrix.row(i)) {
                    slot.columns[lane] = j as u32;
                    slot.values[lane] = value;
                }
            }
            starts.push(entries.len());
        }
        Self { order, entries, sums: vec![[T::ZERO; HEIGHT]; starts.len() - 1], starts }
    }

    /// y ← Ax.
    pub fn multiply(&mut self, x: &[T], y: &mut [T]) {
        let threads =
            (HEIGHT * self.entries.len() / MIN_ENTRIES_PER_THREAD).clamp(1, rayon::current_num_threads());
        multiply_slices(&self.entries, &self.starts, x, &mut self.sums, threads);
        for (&i, &sum) in self.order.iter().zip(self.sums.as_flattened()) {
            y[i] = sum;
        }
    }
}

/// The `sums` of the slices with these `starts`, of which each of the `threads` gets about as many entries.
fn multiply_slices<T: Scalar>(
    entries: &[Entries<T>],
    starts: &[usize],
    x: &[T],
    sums: &mut [[T; HEIGHT]],
    threads: usize,
) {
    if threads > 1 {
        let share = (starts[sums.len()] - starts[0]) / threads * (threads / 2);
        let middle = starts.partition_point(|&start| start < starts[0] + share);
        let (first, second) = sums.split_at_mut(middle);
        rayon::join(
            || multiply_slices(entries, starts, x, first, threads / 2),
            || multiply_slices(entries, &starts[middle..], x, second, threads - threads / 2),
        );
        return;
    }
    for (result, ends) in sums.iter_mut().zip(starts.windows(2)) {
        let mut sums = [T::ZERO; HEIGHT];
        for Entries { columns, values } in &entries[ends[0]..ends[1]] {
            for lane in 0..HEIGHT {
                sums[lane] += values[lane] * x[columns[lane] as usize];
            }
        }
        *result = sums;
    }
}
