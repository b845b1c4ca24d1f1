//! Turns more edges than fit in memory into rows, by a distribution sort on disk.
//!
//! 1. The edges are spooled as they come.
//! 2. A batch at a time, they are read back, and their entries are dealt to buckets of consecutive rows.
//! 3. A bucket at a time, the entries are sorted and merged as those of any graph are, and the rows are appended to the result.
//!
//! Each step reads and writes its data once, in long runs, except that a bucket which overflows memory is read once for each part
//! of it. At most 24 bytes for each edge are on disk at a time, or 48 with weights.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::error::Result;
use crate::graph::{Compressor, Graph, GraphBuilder, Repeats, Rows};
use crate::io::files::budget::Budget;
use crate::io::files::mapping::Scratch;
use crate::linalg::sparse::Pattern;
use crate::linalg::{Csr, SparseMatrix, sparse_zeros};
use crate::note::Noted;
use crate::resources::Resources;

/// More buckets would make the runs on disk short, and fewer would make a bucket overflow the cache. A judgement.
const MAX_BUCKETS: usize = 1024;
/// A bucket of this many entries is sorted within the last cache level.
const CACHED_ENTRIES: usize = 1 << 21;
/// The memory for an entry while it is dealt or merged: a few copies of it and its weight.
const BYTES_PER_ENTRY: usize = 64;
/// All threads together work in this share of the memory that is left.
const WORKING_SHARE: usize = 2;
/// The entries that a thread holds at once. More would gain nothing.
const ENTRIES_AT_ONCE: std::ops::RangeInclusive<usize> = 1 << 12..=1 << 24;

/// Where some consecutive edges or entries are in a [`PairFile`].
#[derive(Clone)]
struct Run {
    pairs: Range<usize>,
    /// Empty if all are 1.
    weights: Range<usize>,
}

impl Run {
    /// The `part` of this run, counted from its start.
    fn part(&self, part: Range<usize>) -> Self {
        let within = |whole: &Range<usize>| whole.start + part.start..whole.start + part.end;
        Self {
            pairs: within(&self.pairs),
            weights: if self.weights.is_empty() { 0..0 } else { within(&self.weights) },
        }
    }
}

/// Pairs of nodes in memory, with a weight for each or with none.
#[derive(Default)]
struct Pairs {
    pairs: Vec<[u32; 2]>,
    weights: Vec<f64>,
}

impl Pairs {
    fn extend(&mut self, more: Self) {
        let has_weights = !self.weights.is_empty() || !more.weights.is_empty();
        if has_weights {
            self.weights.resize(self.pairs.len(), 1.0);
            self.weights.extend(more.weights);
            self.weights.resize(self.pairs.len() + more.pairs.len(), 1.0);
        }
        self.pairs.extend(more.pairs);
    }

    /// Only the entries in these `rows`.
    fn within(mut self, rows: &Range<usize>) -> Self {
        let is_kept = |&[row, _]: &[u32; 2]| rows.contains(&(row as usize));
        let mut flags = self.pairs.iter().map(is_kept);
        self.weights.retain(|_| flags.next() == Some(true));
        self.pairs.retain(is_kept);
        self
    }
}

/// Such pairs on disk.
struct PairFile {
    pairs: Scratch,
    weights: Scratch,
}

impl PairFile {
    fn new(folder: &Path) -> Result<Self> {
        Ok(Self { pairs: Scratch::new(folder)?, weights: Scratch::new(folder)? })
    }

    fn append(&self, pairs: &[[u32; 2]], weights: &[f64]) -> Result<Run> {
        Ok(Run { pairs: self.pairs.append(pairs)?, weights: self.weights.append(weights)? })
    }

    fn read(&self, run: &Run) -> Result<Pairs> {
        Ok(Pairs {
            pairs: self.pairs.read(run.pairs.clone())?,
            weights: self.weights.read(run.weights.clone())?,
        })
    }
}

/// Edges on disk, in the order in which they came.
pub(super) struct EdgeSpool {
    folder: PathBuf,
    file: PairFile,
    runs: Vec<Run>,
}

/// Entries on disk, by bucket.
struct Buckets {
    file: PairFile,
    /// The rows of a bucket, which are a power of two.
    rows_each: usize,
    runs: Vec<Vec<Run>>,
}

impl EdgeSpool {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self { folder: folder.into(), file: PairFile::new(folder)?, runs: Vec::new() })
    }

    pub fn len(&self) -> usize {
        self.runs.last().map_or(0, |run| run.pairs.end)
    }

    /// Adds edges, which have `weights` or else all 1.
    pub fn append(&mut self, pairs: &[[u32; 2]], weights: &[f64]) -> Result<()> {
        self.runs.push(self.file.append(pairs, weights)?);
        Ok(())
    }

    /// The graph that a `builder` would make of these edges, once `renumber` has turned their ends into its nodes.
    pub fn into_graph(
        self,
        builder: GraphBuilder,
        renumber: impl Fn(&mut [[u32; 2]]) + Sync,
        budget: &Budget,
        resources: &Resources,
    ) -> Result<Noted<Graph>> {
        let compressor = builder.compressor();
        let threads = rayon::current_num_threads();
        let at_once = (budget.left() / WORKING_SHARE / threads / BYTES_PER_ENTRY)
            .clamp(*ENTRIES_AT_ONCE.start(), *ENTRIES_AT_ONCE.end());
        let mut result = RowWriter::new(&self.folder, compressor.node_count)?;
        let buckets = self.into_buckets(&compressor, &renumber, at_once, budget, resources)?;
        drop(renumber);

        let tasks = buckets.tasks(compressor.node_count, at_once, budget)?;
        for (index, tasks_at_once) in tasks.chunks(threads).enumerate() {
            resources.report("merging the rows", (index * threads) as f64 / tasks.len() as f64)?;
            let merged: Vec<Result<Rows>> =
                tasks_at_once.par_iter().map(|rows| buckets.merge(rows, &compressor)).collect();
            for rows in merged {
                result.append(rows?)?;
            }
        }
        drop(buckets);
        result.into_graph(builder)
    }

    fn into_buckets(
        self,
        compressor: &Compressor,
        renumber: &(dyn Fn(&mut [[u32; 2]]) + Sync),
        entries_at_once: usize,
        budget: &Budget,
        resources: &Resources,
    ) -> Result<Buckets> {
        // An edge makes up to two entries, and buckets come out unequal.
        let wanted = (8 * self.len()).div_ceil(entries_at_once.min(CACHED_ENTRIES)).clamp(1, MAX_BUCKETS);
        let rows_each = compressor.node_count.div_ceil(wanted).next_power_of_two();
        let count = compressor.node_count.div_ceil(rows_each);
        let mut buckets =
            Buckets { file: PairFile::new(&self.folder)?, rows_each, runs: vec![Vec::new(); count] };

        let batches = self.batches(entries_at_once / 2);
        budget.spend(batches.len() * count, size_of::<Run>())?;
        buckets.runs.iter_mut().for_each(|runs| runs.reserve_exact(batches.len()));
        let threads = rayon::current_num_threads();
        for (index, batches_at_once) in batches.chunks(threads).enumerate() {
            resources.report("sorting the edges", (index * threads) as f64 / batches.len() as f64)?;
            let deal = |batch: &Vec<Run>| {
                let mut edges = Pairs::default();
                for run in batch {
                    edges.extend(self.file.read(run)?);
                }
                renumber(&mut edges.pairs);
                buckets.deal(&edges, compressor)
            };
            for dealt in batches_at_once.par_iter().map(deal).collect::<Result<Vec<_>>>()? {
                buckets.runs.iter_mut().zip(dealt).for_each(|(runs, run)| runs.push(run));
            }
        }
        Ok(buckets)
    }

    /// The runs, cut and joined into batches of so many `edges`.
    fn batches(&self, edges: usize) -> Vec<Vec<Run>> {
        let mut batches = vec![Vec::new(); self.len().div_ceil(edges)];
        for run in &self.runs {
            let mut done = 0;
            while done < run.pairs.len() {
                let first = run.pairs.start + done;
                let length = (edges - first % edges).min(run.pairs.len() - done);
                batches[first / edges].push(run.part(done..done + length));
                done += length;
            }
        }
        batches
    }
}

impl Buckets {
    /// Writes the entries of some `edges` by a counting sort, and returns the run of each bucket.
    fn deal(&self, edges: &Pairs, compressor: &Compressor) -> Result<Vec<Run>> {
        let shift = self.rows_each.ilog2();
        let mut starts = vec![0; self.runs.len() + 1];
        compressor.visit_entries(&edges.pairs, |row, _, _| starts[(row >> shift) as usize + 1] += 1);
        for bucket in 0..self.runs.len() {
            starts[bucket + 1] += starts[bucket];
        }
        let total = starts[self.runs.len()];
        let mut pairs = vec![[0; 2]; total];
        let mut weights = vec![0.0; if edges.weights.is_empty() { 0 } else { total }];
        let mut next_free = starts.clone();
        compressor.visit_entries(&edges.pairs, |row, column, edge| {
            let slot = &mut next_free[(row >> shift) as usize];
            pairs[*slot] = [row, column];
            if let Some(&weight) = edges.weights.get(edge) {
                weights[*slot] = weight;
            }
            *slot += 1;
        });
        let all = self.file.append(&pairs, &weights)?;
        Ok(starts.windows(2).map(|ends| all.part(ends[0]..ends[1])).collect())
    }

    /// The ranges of rows that are merged at once: whole buckets, or parts of one that has over `most` entries.
    fn tasks(&self, node_count: usize, most: usize, budget: &Budget) -> Result<Vec<Range<usize>>> {
        let mut tasks = Vec::new();
        for (bucket, runs) in self.runs.iter().enumerate() {
            let rows = bucket * self.rows_each..node_count.min((bucket + 1) * self.rows_each);
            let mut start = rows.start;
            if runs.iter().map(|run| run.pairs.len()).sum::<usize>() > most {
                let mut lengths = vec![0; rows.len()];
                for run in runs {
                    self.file
                        .read(run)?
                        .pairs
                        .iter()
                        .for_each(|&[row, _]| lengths[row as usize - rows.start] += 1);
                }
                let mut held = 0;
                for (row, length) in rows.clone().zip(lengths) {
                    // A single row cannot be cut.
                    budget.check(length, BYTES_PER_ENTRY)?;
                    if held > 0 && held + length > most {
                        tasks.push(start..row);
                        (start, held) = (row, 0);
                    }
                    held += length;
                }
            }
            tasks.push(start..rows.end);
        }
        Ok(tasks)
    }

    /// These `rows`, which lie in one bucket.
    fn merge(&self, rows: &Range<usize>, compressor: &Compressor) -> Result<Rows> {
        let mut entries = Pairs::default();
        for run in &self.runs[rows.start / self.rows_each] {
            entries.extend(self.file.read(run)?.within(rows));
        }
        Ok(compressor.rows_in(rows.clone(), entries.pairs, entries.weights))
    }
}

/// Appends rows to the three arrays of a matrix on disk.
struct RowWriter {
    offsets: Scratch,
    columns: Scratch,
    values: Scratch,
    rows: usize,
    entries: usize,
    /// The weight of all entries so far. Once they differ it is none, and `values` has them.
    shared_weight: Option<f64>,
    /// Its pages take memory only where a node has a self-loop.
    loops: Arc<[f64]>,
    repeats: Repeats,
}

impl RowWriter {
    fn new(folder: &Path, node_count: usize) -> Result<Self> {
        let offsets = Scratch::new(folder)?;
        offsets.append(&[0usize])?;
        Ok(Self {
            offsets,
            columns: Scratch::new(folder)?,
            values: Scratch::new(folder)?,
            rows: 0,
            entries: 0,
            shared_weight: Some(1.0),
            loops: sparse_zeros(node_count),
            repeats: Repeats::default(),
        })
    }

    fn append(&mut self, rows: Rows) -> Result<()> {
        self.offsets.append(&Vec::from_iter(rows.ends.iter().map(|end| self.entries + end)))?;
        self.columns.append(&rows.columns)?;
        if !rows.columns.is_empty() {
            self.append_weights(&rows.values, rows.columns.len())?;
        }
        let loops = &mut Arc::get_mut(&mut self.loops).expect("nothing shares it yet")[self.rows..];
        for (slot, &weight) in loops.iter_mut().zip(&rows.loops).filter(|&(_, &weight)| weight != 0.0) {
            *slot = weight;
        }
        self.rows += rows.ends.len();
        self.entries += rows.columns.len();
        self.repeats.add(&rows.repeats);
        Ok(())
    }

    /// Takes the `weights` of `count` further entries, which are none if all are 1.
    fn append_weights(&mut self, weights: &[f64], count: usize) -> Result<()> {
        let first = weights.first().copied().unwrap_or(1.0);
        if self.entries == 0 {
            self.shared_weight = Some(first);
        }
        if let Some(shared) = self.shared_weight {
            if first == shared && weights.iter().all(|&weight| weight == shared) {
                return Ok(());
            }
            self.append_copies(shared, self.entries)?;
            self.shared_weight = None;
        }
        if weights.is_empty() {
            self.append_copies(1.0, count)
        } else {
            self.values.append(weights).map(drop)
        }
    }

    fn append_copies(&self, weight: f64, count: usize) -> Result<()> {
        let copies = vec![weight; *ENTRIES_AT_ONCE.start()];
        (0..count)
            .step_by(copies.len())
            .try_for_each(|done| self.values.append(&copies[..copies.len().min(count - done)]).map(drop))
    }

    fn into_graph(self, builder: GraphBuilder) -> Result<Noted<Graph>> {
        let pattern = Pattern::checked_square(self.offsets.into_buffer()?, self.columns.into_buffer()?);
        let pattern = pattern.expect("merged rows lie within the square");
        let matrix = match self.shared_weight {
            Some(weight) => Csr::with_shared_value(pattern, weight),
            None => Csr::with_buffer(pattern, self.values.into_buffer()?),
        };
        builder.assemble(
            SparseMatrix::from_sorted(matrix).expect("merged rows are sorted"),
            self.loops,
            &self.repeats,
        )
    }
}
