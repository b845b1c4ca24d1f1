//! Sums of the neighbours' signals, read without bounds checks. A check at each edge would cost as much as the read.
//!
//! [`Gather`] is the only place where this happens. Its invariant is that **the signals it holds include every row
//! that one of its matrix rows has an entry for**. `Gather::new` proves that from what a [`Pattern`] guarantees, and
//! debug builds check it again at each read.
#![allow(unsafe_code)]

use std::ops::Range;

use crate::linalg::block::CACHE_LINE;
use crate::linalg::prefetch::prefetch_line;
use crate::linalg::scalar::Element;
use crate::linalg::sparse::Pattern;

/// How many entries ahead a neighbour's signals are fetched. Adding up this many takes about as long as a trip to
/// main memory.
const LOOKAHEAD: usize = 40;

/// Some rows of a row-major block.
#[derive(Clone, Copy)]
pub(super) struct HeldRows<'a, T> {
    pub entries: &'a [T],
    /// The index of the first of them in the whole block.
    pub first: usize,
    pub width: usize,
}

/// Reads N adjacent signals at the neighbours of some rows of a matrix.
pub(super) struct Gather<'a, T, const N: usize> {
    pattern: &'a Pattern,
    rows: Range<usize>,
    signals: HeldRows<'a, T>,
    /// The first of the N columns.
    column: usize,
}

impl<'a, T: Element, const N: usize> Gather<'a, T, N> {
    /// # Panics
    /// Unless the `signals` have these columns, and every row that the `rows` of the `pattern` can refer to.
    #[inline(always)]
    pub fn new(pattern: &'a Pattern, rows: Range<usize>, signals: HeldRows<'a, T>, column: usize) -> Self {
        assert!(column + N <= signals.width && rows.end <= pattern.height());
        let held = signals.first..signals.first + signals.entries.len() / signals.width;
        let holds_all = held.start == 0 && held.end >= pattern.width();
        if !holds_all {
            let bandwidth = pattern.bandwidth();
            assert!(held.start <= rows.start.saturating_sub(bandwidth));
            assert!(held.end >= pattern.width().min(rows.end + bandwidth));
        }
        Self { pattern, rows, signals, column }
    }

    /// Gives `finish` each row i in turn with Σⱼ Wᵢⱼxⱼ. If `WEIGHTED`, the `values` are those of W, and otherwise all
    /// its entries are 1.
    #[inline(always)]
    pub fn for_each_sum<const WEIGHTED: bool>(
        &self,
        values: &[T],
        prefetches: bool,
        mut finish: impl FnMut(usize, [T; N]),
    ) {
        let neighbors = self.pattern.columns();
        let offsets = &self.pattern.offsets()[self.rows.start..=self.rows.end];
        for (i, ends) in (self.rows.start..).zip(offsets.windows(2)) {
            let weights = if WEIGHTED { &values[ends[0]..ends[1]] } else { values };
            let mut sum = [T::zeroed(); N];
            for (k, &j) in neighbors[ends[0]..ends[1]].iter().enumerate() {
                if prefetches && let Some(&later) = neighbors.get(ends[0] + k + LOOKAHEAD) {
                    self.prefetch(later as usize);
                }
                // SAFETY: j is a column of one of `self.rows`.
                let neighbor = unsafe { self.read(j as usize) };
                for c in 0..N {
                    sum[c] += if WEIGHTED { weights[k] * neighbor[c] } else { neighbor[c] };
                }
            }
            finish(i, sum);
        }
    }

    /// The N signals at a `node`.
    ///
    /// # Safety
    /// The node must be a column of one of `self.rows` in the pattern.
    #[inline(always)]
    unsafe fn read(&self, node: usize) -> [T; N] {
        let HeldRows { entries, first, width } = self.signals;
        debug_assert!(node >= first && (node - first) * width + self.column + N <= entries.len());
        // SAFETY: a pattern's columns are below its width and within its bandwidth of their row, and `new` has checked
        // that all such rows are held, and have these N columns.
        unsafe { self.address(node).cast::<[T; N]>().read() }
    }

    /// Where the N signals at a `node` are, or would be if it were held.
    #[inline(always)]
    fn address(&self, node: usize) -> *const T {
        let HeldRows { entries, first, width } = self.signals;
        entries.as_ptr().wrapping_add(self.column).wrapping_sub(first * width).wrapping_add(node * width)
    }

    #[inline(always)]
    fn prefetch(&self, node: usize) {
        for line in 0..size_of::<[T; N]>().div_ceil(CACHE_LINE) {
            prefetch_line(self.address(node).wrapping_byte_add(CACHE_LINE * line));
        }
    }
}
