//! Sorts a list of edges into compressed sparse rows, and merges those that repeat.
//!
//! Scattering millions of edges straight to their rows would miss the cache every time. So it takes three steps:
//!
//! 1. Each thread deals its share of the edges to a few hundred buckets, each for a run of consecutive rows.
//! 2. Each bucket is sorted by row and column and its repeats are merged, in cache and on any thread.
//! 3. The buckets' rows are joined end to end.

use std::ops::Range;

use rayon::prelude::*;

use super::Merge;
use crate::linalg::reserved;

/// The most buckets. The cache lines at their ends then take 16 KiB, and so stay in the first-level cache.
const MAX_BUCKETS: usize = 256;
/// The fewest rows in a bucket, so that a small graph is not cut up for nothing. A judgement.
const MIN_BUCKET_ROWS: usize = 1 << 10;
/// The fewest edges that are worth handing to another thread. A judgement.
const MIN_EDGES_PER_THREAD: usize = 1 << 14;

/// The weight of an edge: an `f64`, or `()` for a weight of 1, so that an unweighted graph moves no weights around.
pub(super) trait Weight: Copy + Default + Send + Sync {
    /// Whether the rows keep all their values, and not only those up to the last that is not 1.
    const IS_STORED: bool;

    fn value(self) -> f64;

    /// Sorts a row's (column, weight) entries by column, and the repeats of a column by ascending weight.
    fn sort(row: &mut [(u32, Self)]);
}

impl Weight for () {
    const IS_STORED: bool = false;

    fn value(self) -> f64 {
        1.0
    }

    fn sort(row: &mut [(u32, ())]) {
        row.sort_unstable_by_key(|&(column, ())| column);
    }
}

impl Weight for f64 {
    const IS_STORED: bool = true;

    fn value(self) -> f64 {
        self
    }

    fn sort(row: &mut [(u32, f64)]) {
        row.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    }
}

/// Consecutive rows of an adjacency matrix, with their diagonal apart.
#[derive(Default)]
pub(crate) struct Rows {
    /// Where each row ends in `columns`.
    pub ends: Vec<usize>,
    pub columns: Vec<u32>,
    /// The weight of each entry of `columns`. Empty if all are 1, and in a bucket it may end before the last 1s.
    pub values: Vec<f64>,
    /// The weight of each row's self-loop, or 0.
    pub loops: Vec<f64>,
    pub repeats: Repeats,
}

/// What merging found, for the notes to the user.
#[derive(Default)]
pub(crate) struct Repeats {
    /// The edges that were listed for a pair of nodes that had one already.
    pub edges: usize,
    /// The pairs that were listed with different weights, and the first of them.
    pub disagreements: usize,
    pub first_disagreement: Option<(usize, usize)>,
    /// The pairs whose weights merged to 0, which leaves no edge.
    pub cancellations: usize,
}

/// The conventions by which edges become rows.
pub(crate) struct Compressor {
    pub node_count: usize,
    pub directed: bool,
    pub merge: Merge,
}

/// An entry of the adjacency matrix, before its repeats are merged.
#[derive(Clone, Copy)]
struct Entry<W> {
    row: u32,
    column: u32,
    weight: W,
}

/// The entries of one bucket, as a list from each thread that dealt them.
type Bucket<W> = Vec<Vec<Entry<W>>>;

impl Compressor {
    /// The rows of the graph whose edge e joins `pairs[e]` and has the weight `weight_of(e)`.
    pub(super) fn run<W: Weight>(&self, pairs: Vec<[u32; 2]>, weight_of: impl Fn(usize) -> W + Sync) -> Rows {
        let bucket_rows = self.node_count.div_ceil(MAX_BUCKETS).next_power_of_two().max(MIN_BUCKET_ROWS);
        let buckets = self.deal(&pairs, weight_of, bucket_rows);
        // The peak of memory is lower without the list.
        drop(pairs);
        let compress = |(index, bucket): (usize, Bucket<W>)| {
            let start = index * bucket_rows;
            self.compress(start..self.node_count.min(start + bucket_rows), bucket)
        };
        Rows::concatenate(buckets.into_par_iter().enumerate().map(compress).collect())
    }

    /// The rows in a `range`, from all the (row, column) `entries` that lie in them. Those have `weights`, or else all 1.
    pub fn rows_in(&self, range: Range<usize>, entries: Vec<[u32; 2]>, weights: Vec<f64>) -> Rows {
        let mut rows = if weights.is_empty() {
            self.compress(
                range,
                vec![entries.into_iter().map(|[row, column]| Entry { row, column, weight: () }).collect()],
            )
        } else {
            let entry = |([row, column], weight): ([u32; 2], f64)| Entry { row, column, weight };
            self.compress(range, vec![entries.into_iter().zip(weights).map(entry).collect()])
        };
        if !rows.values.is_empty() {
            rows.values.resize(rows.columns.len(), 1.0);
        }
        rows
    }

    /// Deals the entries to buckets of `bucket_rows` rows each, which is a power of two.
    fn deal<W: Weight>(
        &self,
        pairs: &[[u32; 2]],
        weight_of: impl Fn(usize) -> W + Sync,
        bucket_rows: usize,
    ) -> Vec<Bucket<W>> {
        let bucket_count = self.node_count.div_ceil(bucket_rows);
        let shift = bucket_rows.ilog2();
        let chunk_length = pairs.len().div_ceil(rayon::current_num_threads()).max(MIN_EDGES_PER_THREAD);
        let deal_chunk = |(chunk, pairs): (usize, &[[u32; 2]])| {
            // Counting first gives each list its exact capacity.
            let mut sizes = vec![0; bucket_count];
            self.visit_entries(pairs, |row, _, _| sizes[(row >> shift) as usize] += 1);
            let mut lists: Vec<Vec<Entry<W>>> = sizes.into_iter().map(Vec::with_capacity).collect();
            self.visit_entries(pairs, |row, column, edge| {
                let weight = weight_of(chunk * chunk_length + edge);
                lists[(row >> shift) as usize].push(Entry { row, column, weight });
            });
            lists
        };
        let lists_by_chunk: Vec<_> = pairs.par_chunks(chunk_length).enumerate().map(deal_chunk).collect();

        let mut buckets = vec![Vec::new(); bucket_count];
        for lists in lists_by_chunk {
            for (bucket, list) in buckets.iter_mut().zip(lists) {
                bucket.push(list);
            }
        }
        buckets
    }

    /// Calls `visit` with the row, the column and the index in `pairs` of each entry. An undirected edge makes two.
    #[inline]
    pub fn visit_entries(&self, pairs: &[[u32; 2]], mut visit: impl FnMut(u32, u32, usize)) {
        for (edge, &[i, j]) in pairs.iter().enumerate() {
            visit(i, j, edge);
            if !self.directed && i != j {
                visit(j, i, edge);
            }
        }
    }

    /// Sorts and merges the entries of a bucket, whose rows are `range`.
    fn compress<W: Weight>(&self, range: Range<usize>, bucket: Bucket<W>) -> Rows {
        let (mut entries, ends) = sort_by_row(range.clone(), bucket);
        let mut rows = Rows { columns: Vec::with_capacity(entries.len()), ..Rows::default() };
        if W::IS_STORED {
            rows.values.reserve_exact(entries.len());
        }
        let mut start = 0;
        for (i, end) in range.zip(ends) {
            let row = &mut entries[start..end];
            W::sort(row);
            self.append_row(&mut rows, i, row);
            start = end;
        }
        rows
    }

    /// Appends row `i`, whose (column, weight) entries are sorted, with one entry for each column.
    #[inline]
    fn append_row<W: Weight>(&self, rows: &mut Rows, i: usize, row: &[(u32, W)]) {
        let mut self_loop = 0.0;
        for listings in row.chunk_by(|a, b| a.0 == b.0) {
            let (j, first_weight) = listings[0];
            let weight = if listings.len() == 1 {
                first_weight.value()
            } else {
                self.merged_weight(i, listings, &mut rows.repeats)
            };
            if j as usize == i {
                self_loop = weight;
            } else if weight != 0.0 {
                rows.columns.push(j);
                if W::IS_STORED {
                    rows.values.push(weight);
                } else if weight != 1.0 {
                    // Repeats have been added up.
                    rows.values.resize(rows.columns.len() - 1, 1.0);
                    rows.values.push(weight);
                }
            }
        }
        rows.loops.push(self_loop);
        rows.ends.push(rows.columns.len());
    }

    /// One weight for all `listings` of a column in row `i`, whose weights ascend. It counts them in `repeats`.
    fn merged_weight<W: Weight>(&self, i: usize, listings: &[(u32, W)], repeats: &mut Repeats) -> f64 {
        let j = listings[0].0 as usize;
        // A weight of 0 is no edge, and so no repeat.
        let weights = || listings.iter().map(|&(_, weight)| weight.value()).filter(|&weight| weight != 0.0);
        let Some(smallest) = weights().next() else { return 0.0 };
        let merged = self.merge.combine(weights());
        // An undirected pair comes up in both its rows, and is counted in the first.
        if self.directed || i <= j {
            repeats.edges += weights().count() - 1;
            if merged == 0.0 {
                repeats.cancellations += 1;
            }
            if weights().next_back() != Some(smallest) {
                repeats.disagreements += 1;
                repeats.first_disagreement.get_or_insert((i, j));
            }
        }
        merged
    }
}

/// A counting sort of a bucket whose rows are `range`. Returns the (column, weight) entries row after row, and
/// where each row ends among them.
fn sort_by_row<W: Weight>(range: Range<usize>, bucket: Bucket<W>) -> (Vec<(u32, W)>, Vec<usize>) {
    // For each row this holds its size, then its next free slot, and so at last its end.
    let mut slots = vec![0; range.len()];
    for list in &bucket {
        for entry in list {
            slots[entry.row as usize - range.start] += 1;
        }
    }
    let mut total = 0;
    for slot in &mut slots {
        let size = *slot;
        *slot = total;
        total += size;
    }
    let mut entries = vec![(0, W::default()); total];
    for list in bucket {
        for Entry { row, column, weight } in list {
            let slot = &mut slots[row as usize - range.start];
            entries[*slot] = (column, weight);
            *slot += 1;
        }
    }
    (entries, slots)
}

/// Whether the `pairs` ascend strictly by this `key`.
pub(crate) fn ascend(pairs: &[[u32; 2]], key: impl Fn([u32; 2]) -> (u32, u32) + Sync) -> bool {
    /// The pairs that a thread compares at once. A judgement.
    const PAIRS_PER_TASK: usize = 1 << 16;
    let starts = (0..pairs.len()).into_par_iter().step_by(PAIRS_PER_TASK);
    starts.all(|start| {
        // Each part overlaps the next by one.
        pairs[start..pairs.len().min(start + PAIRS_PER_TASK + 1)].is_sorted_by(|&a, &b| key(a) < key(b))
    })
}

impl Rows {
    /// The `count` rows of `entries` that ascend by row and column, and so need no sorting or merging. Their `weights` are none
    /// if all are 1. The rows are written over both lists, since new memory would take longer than the work.
    pub(super) fn of_sorted(count: usize, entries: Vec<[u32; 2]>, mut weights: Vec<f64>) -> Self {
        let mut rows = Self { loops: vec![0.0; count], ..Self::default() };
        let mut indices = entries.into_flattened();
        let mut kept = 0;
        for at in 0..indices.len() / 2 {
            let (i, j) = (indices[2 * at], indices[2 * at + 1]);
            rows.ends.resize(i as usize, kept);
            let weight = weights.get(at).copied().unwrap_or(1.0);
            if i == j && weight != 0.0 {
                rows.loops[i as usize] = weight;
            } else if weight != 0.0 {
                if let Some(slot) = weights.get_mut(kept) {
                    *slot = weight;
                }
                indices[kept] = j;
                kept += 1;
            }
        }
        rows.ends.resize(count, kept);
        indices.truncate(kept);
        indices.shrink_to_fit();
        weights.truncate(kept);
        Self { columns: indices, values: weights, ..rows }
    }

    /// The rows of all `parts`, in order.
    fn concatenate(parts: Vec<Self>) -> Self {
        let entry_count = parts.iter().map(|part| part.columns.len()).sum();
        let has_values = parts.iter().any(|part| !part.values.is_empty());
        let values = reserved(if has_values { entry_count } else { 0 });
        let mut all = Self { columns: reserved(entry_count), values, ..Self::default() };
        for part in parts {
            let offset = all.columns.len();
            all.ends.extend(part.ends.iter().map(|end| offset + end));
            all.columns.extend(part.columns);
            if has_values {
                all.values.extend(part.values);
                all.values.resize(all.columns.len(), 1.0);
            }
            all.loops.extend(part.loops);
            all.repeats.add(&part.repeats);
        }
        all
    }
}

impl Repeats {
    /// Adds what was found in later rows.
    pub fn add(&mut self, later: &Self) {
        self.edges += later.edges;
        self.disagreements += later.disagreements;
        self.first_disagreement = self.first_disagreement.or(later.first_disagreement);
        self.cancellations += later.cancellations;
    }
}
