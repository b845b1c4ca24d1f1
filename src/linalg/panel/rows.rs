//! Passes over a panel, row by row.

use crate::linalg::block::Block;
use crate::linalg::chunks::for_each_chunk;
use crate::linalg::prefetch::prefetch_line;
use crate::linalg::real::Real;
use crate::linalg::scalar::Element;
use crate::linalg::simd::vectorized;
use crate::linalg::sparse::Csr;

/// The rows that a thread takes at once. They take some tens of microseconds, which is worth waking it for.
const ROWS_PER_TASK: usize = 4096;
/// How many entries ahead a panel's rows are asked for, which hides the wait for memory on a graph without locality.
const FETCHED_AHEAD: usize = 32;

impl<T: Element> Block<T> {
    /// The rows of a block of N columns.
    pub(crate) fn panel<const N: usize>(&self) -> &[[T; N]] {
        assert_eq!(self.width, N);
        self.as_slice().as_chunks().0
    }

    /// The same, to be changed.
    pub(crate) fn panel_mut<const N: usize>(&mut self) -> &mut [[T; N]] {
        assert_eq!(self.width, N);
        self.as_mut_slice().as_chunks_mut().0
    }
}

/// Calls `work` with each row and its index, on all threads.
pub(crate) fn for_each_row<R: Send>(rows: &mut [R], work: impl Fn(usize, &mut R) + Sync) {
    for_each_chunk(rows, ROWS_PER_TASK, &|first, rows| {
        vectorized(
            #[inline(always)]
            || {
                for (i, row) in (first..).zip(rows) {
                    work(i, row);
                }
            },
        )
    });
}

/// The same, where `work` also gives S terms for each of N columns, which are added up.
pub(crate) fn sum_over_rows<R: Send, const N: usize, const S: usize>(
    rows: &mut [R],
    work: impl Fn(usize, &mut R) -> [[f64; N]; S] + Sync,
) -> [[f64; N]; S] {
    #[inline(always)]
    fn add<const N: usize, const S: usize>(sums: &mut [[f64; N]; S], terms: &[[f64; N]; S]) {
        for s in 0..S {
            for c in 0..N {
                sums[s][c] += terms[s][c];
            }
        }
    }

    let mut tasks: Vec<_> = rows.chunks_mut(ROWS_PER_TASK).map(|rows| (rows, [[0.0; N]; S])).collect();
    for_each_chunk(&mut tasks, 1, &|task, tasks| {
        for (rows, result) in tasks {
            *result = vectorized(
                #[inline(always)]
                || {
                    let mut sums = [[0.0; N]; S];
                    for (i, row) in (task * ROWS_PER_TASK..).zip(rows.iter_mut()) {
                        add(&mut sums, &work(i, row));
                    }
                    sums
                },
            );
        }
    });
    let mut total = [[0.0; N]; S];
    for (_, sums) in &tasks {
        add(&mut total, sums);
    }
    total
}

/// The inner product of each column of `a` with the same column of `b`.
pub(crate) fn column_dots<T: Real, const N: usize>(a: &[[T; N]], b: &[[T; N]]) -> [f64; N] {
    let [dots] = sum_over_rows(
        &mut vec![(); a.len()],
        #[inline(always)]
        |i, _| [std::array::from_fn(|c| a[i][c].wide() * b[i][c].wide())],
    );
    dots
}

/// Gives single rows of a sparse matrix's product with a panel, so that a pass can use them while they are in registers.
#[derive(Clone, Copy)]
pub(crate) struct RowProducts<'a, T> {
    offsets: &'a [usize],
    columns: &'a [u32],
    values: &'a [T],
}

impl<'a, T: Real> RowProducts<'a, T> {
    /// The `matrix` must have a value per entry.
    pub fn of(matrix: &'a Csr<T>) -> Self {
        assert!(matrix.shared_value().is_none());
        let pattern = matrix.pattern();
        Self { offsets: pattern.offsets(), columns: pattern.columns(), values: matrix.values() }
    }

    /// Row `i` of the product with `x`.
    #[inline(always)]
    pub fn row<const N: usize>(self, i: usize, x: &[[T; N]]) -> [T; N] {
        let span = self.offsets[i]..self.offsets[i + 1];
        let mut sum = [T::ZERO; N];
        for (&j, &value) in self.columns[span.clone()].iter().zip(&self.values[span]) {
            let neighbor = &x[j as usize];
            for c in 0..N {
                sum[c] += value * neighbor[c];
            }
        }
        sum
    }

    /// Σⱼwᵢⱼ(xᵢ − xⱼ): the current that leaves node `i` at the potentials `x`, if the entries are conductances.
    #[inline(always)]
    pub fn outflow<const N: usize>(self, i: usize, x: &[[T; N]]) -> [T; N] {
        let span = self.offsets[i]..self.offsets[i + 1];
        let own = x[i];
        let mut sum = [T::ZERO; N];
        if N > 1 {
            for &j in
                self.columns.get(span.start + FETCHED_AHEAD..span.end + FETCHED_AHEAD).unwrap_or_default()
            {
                prefetch_line(x.as_ptr().wrapping_add(j as usize));
            }
        }
        for (&j, &value) in self.columns[span.clone()].iter().zip(&self.values[span]) {
            let neighbor = &x[j as usize];
            for c in 0..N {
                sum[c] += value * (own[c] - neighbor[c]);
            }
        }
        sum
    }
}
