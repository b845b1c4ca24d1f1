//! A sparse matrix of any shape in compressed rows.

use std::any::Any;
use std::sync::Arc;

use super::pattern::Pattern;
use crate::linalg::buffer::Buffer;
use crate::linalg::chunks::for_each_chunk;
use crate::linalg::pages::reserved;
use crate::linalg::scalar::Element;

/// A pattern and its entries' values. A row's columns may come in any order, and entries at the same
/// place add up. Clones share their memory.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Csr<T> {
    pattern: Arc<Pattern>,
    values: Values<T>,
}

#[derive(Clone, Debug, PartialEq)]
enum Values<T> {
    PerEntry(Arc<Buffer<T>>),
    /// All entries are this real number, as in an unweighted graph. The kernel folds it into a real factor.
    Shared(T),
}

impl<T: Copy> Csr<T> {
    /// A matrix with no rows yet.
    pub fn new(width: usize) -> Self {
        Self::with_values(Pattern::new(vec![0], Vec::new(), width), Vec::new())
    }

    /// The matrix with a value for each entry of the `pattern`.
    pub fn with_values(pattern: impl Into<Arc<Pattern>>, values: Vec<T>) -> Self {
        Self::with_buffer(pattern, values.into())
    }

    /// The same with `values` that may lie in a file.
    pub fn with_buffer(pattern: impl Into<Arc<Pattern>>, values: Buffer<T>) -> Self {
        let pattern = pattern.into();
        assert_eq!(values.len(), pattern.columns().len());
        Self { pattern, values: Values::PerEntry(Arc::new(values)) }
    }

    /// The matrix that has one real `value` at all entries of the `pattern`.
    pub fn with_shared_value(pattern: impl Into<Arc<Pattern>>, value: T) -> Self {
        Self { pattern: pattern.into(), values: Values::Shared(value) }
    }

    /// The matrix whose rows list their entries as (column, value).
    pub fn from_rows(width: usize, rows: impl IntoIterator<Item: IntoIterator<Item = (usize, T)>>) -> Self {
        let mut pattern = Pattern::new(vec![0], Vec::new(), width);
        let mut values = Vec::new();
        for row in rows {
            push_row(&mut pattern, &mut values, row);
        }
        Self::with_values(pattern, values)
    }

    /// Adds a row at the bottom of a matrix that began as [`new`](Self::new).
    pub fn push_row(&mut self, entries: impl IntoIterator<Item = (usize, T)>) {
        let Values::PerEntry(values) = &mut self.values else {
            unreachable!("a matrix with a shared value is made whole")
        };
        push_row(Arc::make_mut(&mut self.pattern), Arc::make_mut(values).to_mut(), entries);
    }

    pub fn pattern(&self) -> &Arc<Pattern> {
        &self.pattern
    }

    pub fn height(&self) -> usize {
        self.pattern.height()
    }

    pub fn width(&self) -> usize {
        self.pattern.width()
    }

    /// The stored values, row after row. There is only one if all entries share it.
    pub fn values(&self) -> &[T] {
        match &self.values {
            Values::PerEntry(values) => values,
            Values::Shared(value) => std::slice::from_ref(value),
        }
    }

    /// The value of all entries, if it is stored only once.
    pub fn shared_value(&self) -> Option<T> {
        match self.values {
            Values::PerEntry(_) => None,
            Values::Shared(value) => Some(value),
        }
    }

    /// The entries of row `i` as (column, value).
    #[inline]
    pub fn row(&self, i: usize) -> impl ExactSizeIterator<Item = (usize, T)> + Clone + '_ {
        let values = self.values();
        // With a shared value, every entry reads the only one that there is.
        let last = values.len().saturating_sub(1);
        let entries = self.pattern.row(i).iter().zip(self.pattern.span(i));
        entries.map(move |(&column, at)| (column as usize, values[at.min(last)]))
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = impl Iterator<Item = (usize, T)> + Clone> {
        (0..self.height()).map(|i| self.row(i))
    }

    /// The matrix with the same pattern and each value put through `convert`.
    pub fn map_values<U: Copy>(&self, convert: impl Fn(T) -> U) -> Csr<U> {
        match &self.values {
            Values::PerEntry(values) => {
                Csr::with_values(self.pattern.clone(), values.iter().map(|&value| convert(value)).collect())
            }
            Values::Shared(value) => Csr::with_shared_value(self.pattern.clone(), convert(*value)),
        }
    }

    /// The same matrix with a shared value written out.
    pub fn with_value_per_entry(&self) -> Self {
        match self.values {
            Values::PerEntry(_) => self.clone(),
            Values::Shared(value) => {
                Self::with_values(self.pattern.clone(), vec![value; self.pattern.columns().len()])
            }
        }
    }

    /// The entries whose flag in `keep` is set, each put through `change`, which may be called on the others too.
    pub fn thinned(&self, keep: &[bool], change: impl Fn(T) -> T) -> Self {
        assert!(self.shared_value().is_none());
        let old_columns = self.pattern.columns();
        let old_values = self.values();
        let mut offsets = self.pattern.offsets().to_vec();
        let mut columns = old_columns.to_vec();
        let mut values = old_values.to_vec();
        let mut length = 0;
        for (i, end) in offsets[1..].iter_mut().enumerate() {
            let span = self.pattern.span(i);
            let entries = old_columns[span.clone()].iter().zip(&old_values[span.clone()]);
            // Every entry is written, and one that is dropped is overwritten by the next. A branch on random flags
            // would be mispredicted half of the time.
            for ((&column, &value), &is_kept) in entries.zip(&keep[span]) {
                columns[length] = column;
                values[length] = change(value);
                length += usize::from(is_kept);
            }
            *end = length;
        }
        columns.truncate(length);
        values.truncate(length);
        Self::with_values(Pattern::new(offsets, columns, self.width()), values)
    }
}

/// Gets a row's index and an empty list, and adds the row's entries as (column, value).
pub(super) type ListRow<'a, T> = dyn Fn(usize, &mut Vec<(u32, T)>) + Sync + 'a;

/// Sorts a row's entries by column, and adds up those of the same column in the order in which they came.
pub(crate) fn add_up_repeats<C: Ord + Copy, T: std::ops::AddAssign + Copy>(row: &mut Vec<(C, T)>) {
    row.sort_by_key(|&(column, _)| column);
    row.dedup_by(|later, first| {
        let is_repeat = later.0 == first.0;
        if is_repeat {
            first.1 += later.1;
        }
        is_repeat
    });
}

/// The offsets, columns and values of the rows that `list` gives, made on all threads.
pub(super) fn compress_rows<T: Element>(
    height: usize,
    list: &ListRow<'_, T>,
) -> (Vec<usize>, Vec<u32>, Vec<T>) {
    /// The rows of one task. Their entries stay in the second-level cache until they are copied to their place.
    const ROWS_PER_TASK: usize = 2048;
    /// The tasks whose entries are held at once.
    const TASKS_AT_ONCE: usize = 32;

    let mut offsets = Vec::with_capacity(height + 1);
    offsets.push(0);
    let mut columns = Vec::new();
    let mut values = Vec::new();
    // Each task's row lengths, columns and values.
    let mut tasks: Vec<(Vec<usize>, Vec<u32>, Vec<T>)> = vec![Default::default(); TASKS_AT_ONCE];
    for start in (0..height).step_by(TASKS_AT_ONCE * ROWS_PER_TASK) {
        let tasks = &mut tasks[..(height - start).div_ceil(ROWS_PER_TASK).min(TASKS_AT_ONCE)];
        for_each_chunk(tasks, 1, &|task, results| {
            let (lengths, columns, values) = &mut results[0];
            let mut row = Vec::new();
            for i in (start + task * ROWS_PER_TASK..height).take(ROWS_PER_TASK) {
                row.clear();
                list(i, &mut row);
                lengths.push(row.len());
                columns.extend(row.iter().map(|&(column, _)| column));
                values.extend(row.iter().map(|&(_, value)| value));
            }
        });
        if start == 0 {
            // The first rows tell about how much room all will take. A quarter more spares most matrices a move.
            let first_entries: usize = tasks.iter().map(|(_, columns, _)| columns.len()).sum();
            let room = first_entries + first_entries * (height / (TASKS_AT_ONCE * ROWS_PER_TASK)) * 5 / 4;
            columns = reserved(room);
            values = reserved(room);
        }
        for (lengths, task_columns, task_values) in tasks {
            for length in lengths.drain(..) {
                offsets.push(offsets[offsets.len() - 1] + length);
            }
            columns.append(task_columns);
            values.append(task_values);
        }
    }
    (offsets, columns, values)
}

impl<T: Element> Csr<T> {
    /// The matrix whose rows `list` gives, made on all threads.
    pub fn par_from_rows(height: usize, width: usize, list: &ListRow<'_, T>) -> Self {
        let (offsets, columns, values) = compress_rows(height, list);
        Self::with_values(Pattern::new(offsets, columns, width), values)
    }

    /// A clone, if U is T. It lets generic code share the values where it has nothing to convert.
    pub fn same_type<U: Element>(&self) -> Option<Csr<U>> {
        (self as &dyn Any).downcast_ref().cloned()
    }

    /// Fills a row-major matrix of the same shape.
    pub fn write_dense(&self, dense: &mut [T]) {
        dense.fill(T::zeroed());
        for (row, dense_row) in self.rows().zip(dense.chunks_exact_mut(self.width().max(1))) {
            for (j, value) in row {
                dense_row[j] += value;
            }
        }
    }
}

fn push_row<T>(pattern: &mut Pattern, values: &mut Vec<T>, entries: impl IntoIterator<Item = (usize, T)>) {
    pattern.push_row(entries.into_iter().map(|(column, value)| {
        values.push(value);
        column
    }));
}
