//! Where a sparse matrix has entries.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::linalg::buffer::Buffer;
use crate::linalg::simd::vectorized;

/// The fewest rows that a thread takes in a pass that does next to nothing with each.
const ROWS_PER_TASK: usize = 1 << 16;

/// The columns of each row's entries.
///
/// Every column is below [`width`](Self::width), and within [`bandwidth`](Self::bandwidth) of its row. The kernel
/// reads signals at these columns without checking again, so the fields are private and every constructor checks.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    /// Row i has the entries from `offsets[i]` up to `offsets[i + 1]`.
    offsets: Buffer<usize>,
    columns: Buffer<u32>,
    width: usize,
    /// Whether each row's columns are known to ascend.
    sorted: bool,
    bandwidth: OnceLock<usize>,
}

impl Pattern {
    /// Rows whose columns come in any order.
    pub fn new(offsets: Vec<usize>, columns: Vec<u32>, width: usize) -> Self {
        let largest = columns.iter().copied().fold(0, u32::max);
        assert!(
            columns.is_empty() || (largest as usize) < width,
            "column {largest} is outside a width of {width}"
        );
        Self {
            offsets: offsets.into(),
            columns: columns.into(),
            width,
            sorted: false,
            bandwidth: OnceLock::new(),
        }
    }

    /// The rows of a square matrix, whose columns ascend.
    pub fn square_and_sorted(offsets: Vec<usize>, columns: Vec<u32>) -> Self {
        let pattern = Self::checked_square(offsets.into(), columns.into()).filter(|pattern| pattern.sorted);
        pattern.expect("the rows are sorted, and within the square")
    }

    /// The square pattern in arrays that may hold anything, if they are one.
    pub fn checked_square(offsets: Buffer<usize>, columns: Buffer<u32>) -> Option<Self> {
        let size = offsets.len().checked_sub(1)?;
        if offsets[0] != 0 || offsets[size] != columns.len() {
            return None;
        }
        let check = |task: usize| {
            let rows = task * ROWS_PER_TASK..size.min((task + 1) * ROWS_PER_TASK);
            check_rows(&offsets[rows.start..=rows.end], &columns, size)
        };
        let sorted = (0..size.div_ceil(ROWS_PER_TASK))
            .into_par_iter()
            .map(check)
            .try_reduce(|| true, |a, b| Some(a && b))?;
        Some(Self { offsets, columns, width: size, sorted, bandwidth: OnceLock::new() })
    }

    /// Adds a row at the bottom.
    pub fn push_row(&mut self, columns: impl IntoIterator<Item = usize>) {
        let all_columns = self.columns.to_mut();
        for column in columns {
            assert!(column < self.width, "column {column} is outside a matrix of width {}", self.width);
            all_columns.push(column as u32);
        }
        self.offsets.to_mut().push(all_columns.len());
        self.sorted = false;
        self.bandwidth = OnceLock::new();
    }

    pub fn height(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The columns of all entries, row after row.
    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    pub fn is_sorted(&self) -> bool {
        self.sorted
    }

    /// Where the entries of row `i` are stored.
    #[inline(always)]
    pub fn span(&self, i: usize) -> Range<usize> {
        self.offsets[i]..self.offsets[i + 1]
    }

    /// The columns of row `i`: in a graph, the node's neighbours.
    #[inline(always)]
    pub fn row(&self, i: usize) -> &[u32] {
        &self.columns[self.span(i)]
    }

    /// The largest distance of an entry from the diagonal.
    pub fn bandwidth(&self) -> usize {
        if let Some(&known) = self.bandwidth.get() {
            return known;
        }
        // Computed outside the cell's lock, since a thread that waits for others may take up work that asks again.
        let rows = (0..self.height()).into_par_iter().with_min_len(ROWS_PER_TASK);
        let bandwidth = rows.map(|i| self.row_bandwidth(i)).max().unwrap_or(0);
        *self.bandwidth.get_or_init(|| bandwidth)
    }

    fn row_bandwidth(&self, i: usize) -> usize {
        let distance = |&column: &u32| i.abs_diff(column as usize);
        match self.row(i) {
            [first, .., last] if self.sorted => distance(first).max(distance(last)),
            row => row.iter().map(distance).max().unwrap_or(0),
        }
    }

    /// Whether the columns jump about from one row to the next, so that the processor cannot foresee which signals
    /// are read. It is judged by the first and the last entry in a sample of the rows.
    pub fn is_scattered(&self) -> bool {
        const SAMPLED_ROWS: usize = 256;
        /// A step of more rows than this leaves the page that the processor is reading ahead in.
        const JUMP: u32 = 64;
        /// The pattern is scattered if more than one row in this many jumps.
        const ONE_IN: usize = 4;

        let column_at = |at: usize| self.columns.get(at).copied().unwrap_or(0);
        let first = |i: usize| column_at(self.offsets[i]);
        let last = |i: usize| column_at(self.offsets[i + 1].saturating_sub(1));
        let jumps =
            |&i: &usize| first(i).abs_diff(first(i + 1)) > JUMP || last(i).abs_diff(last(i + 1)) > JUMP;
        let sample = (0..self.height().saturating_sub(1)).step_by(1 + self.offsets.len() / SAMPLED_ROWS);
        ONE_IN * sample.clone().filter(jumps).count() > sample.len()
    }
}

/// Whether the rows with these `offsets` all ascend, or `None` unless they lie within the `columns` and the `width`.
fn check_rows(offsets: &[usize], columns: &[u32], width: usize) -> Option<bool> {
    let entries = columns.get(offsets[0]..offsets[offsets.len() - 1]).filter(|_| offsets.is_sorted())?;
    // One loop over all rows takes vector instructions. They ascend if the columns fail to rise only where a row begins.
    let (largest, falls) = vectorized(
        #[inline(always)]
        || {
            let mut largest = entries.first().copied().unwrap_or(0);
            let mut falls = 0usize;
            for (&before, &column) in entries.iter().zip(entries.get(1..).unwrap_or_default()) {
                largest = largest.max(column);
                falls += usize::from(column <= before);
            }
            (largest, falls)
        },
    );
    let begins_lower = |ends: &&[usize]| {
        offsets[0] < ends[0] && ends[0] < ends[1] && columns[ends[0]] <= columns[ends[0] - 1]
    };
    (entries.is_empty() || (largest as usize) < width)
        .then(|| falls == offsets.windows(2).filter(begins_lower).count())
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.width == other.width && self.offsets == other.offsets && self.columns == other.columns
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rows_within_the_square_are_a_pattern() {
        let sorted = |offsets: &[usize], columns: &[u32]| {
            Pattern::checked_square(offsets.to_vec().into(), columns.to_vec().into())
                .map(|pattern| pattern.sorted)
        };
        assert_eq!(sorted(&[0, 2, 2, 4], &[1, 2, 0, 1]), Some(true));
        assert_eq!(sorted(&[0, 2, 2, 4], &[2, 1, 1, 2]), Some(false));
        assert_eq!(sorted(&[0, 2, 2, 4], &[3, 1, 0, 1]), None);
        assert_eq!(sorted(&[0, 3, 2, 4], &[1, 2, 0, 1]), None);
        assert_eq!(sorted(&[0, 9, 9, 4], &[1, 2, 0, 1]), None);
        assert_eq!(sorted(&[], &[]), None);
    }
}
