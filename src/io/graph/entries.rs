//! The entries of a matrix as a graph, which is directed unless the matrix is symmetric.

use std::cmp::Ordering;
use std::path::Path;

use rayon::prelude::*;

use super::draft::Draft;
use super::options::GraphOptions;
use crate::data::table::matrix::nearly_equal;
use crate::error::{Error, Result, file_name};
use crate::graph::{GraphBuilder, Nodes, ascend};
use crate::hash;
use crate::io::files::budget::Budget;
use crate::linalg::reserved;
use crate::option::MAX_MEMORY;

/// An estimate of the memory that reading takes for each node: its name, its index and its row's offsets.
const BYTES_PER_NODE: f64 = 96.0;
/// The same for each entry: its two ends and its weight, once as read and once in the graph.
const BYTES_PER_ENTRY: f64 = 32.0;
/// Fewer nodes and entries than this take at most 2 MiB by those estimates, and are never refused.
const SMALL_COUNT: usize = 1 << 14;
/// The fewest entries that are given to one thread. A judgement.
const ENTRIES_PER_TASK: usize = 1 << 14;

/// Refuses a file that declares more than fits in memory, before anything of that size is made.
pub(in crate::io) fn admit(path: &Path, nodes: usize, entries: usize, options: &GraphOptions) -> Result<()> {
    if nodes.max(entries) < SMALL_COUNT {
        return Ok(());
    }
    let work = format!("{}, which declares {nodes} nodes and {entries} entries,", file_name(path));
    let bytes = BYTES_PER_NODE * nodes as f64 + BYTES_PER_ENTRY * entries as f64;
    options.resources.admit(bytes, &work, &format!("check these counts, or raise {MAX_MEMORY}"))
}

/// The number of nodes of an adjacency matrix, or an error if it is not square.
pub(super) fn square_size(path: &Path, rows: usize, columns: usize) -> Result<usize> {
    if rows == columns {
        return Ok(rows);
    }
    Err(Error::input(path, format!("the matrix is {rows}×{columns}, and only a square one is a graph")))
}

/// One entry of a matrix, with its row and column counted from 0.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub row: u32,
    pub column: u32,
    pub weight: f64,
}

impl Entry {
    /// Orders entries by row, column and weight.
    fn compare(&self, other: &Self) -> Ordering {
        (self.row, self.column).cmp(&(other.row, other.column)).then(self.weight.total_cmp(&other.weight))
    }

    /// This entry if it is above the diagonal, and else its mirror image.
    fn in_upper_triangle(self) -> Self {
        Self { row: self.row.min(self.column), column: self.row.max(self.column), weight: self.weight }
    }
}

/// The nonzero entries of a matrix, in the order in which they were read.
#[derive(Default)]
pub(in crate::io) struct Entries {
    /// Each entry's row and column.
    pairs: Vec<[u32; 2]>,
    /// The weights up to the last that is not 1, so that an unweighted graph stores none.
    weights: Vec<f64>,
}

impl Entries {
    /// The memory of an entry with a weight. One without leaves room for the copy when lists are joined.
    pub const BYTES_EACH: usize = 16;

    /// An estimate of the memory that all take.
    #[inline]
    pub fn bytes(&self) -> usize {
        Self::BYTES_EACH * self.pairs.len()
    }

    /// No entries, but room for `count` of them.
    pub fn with_capacity(count: usize, weighted: bool) -> Self {
        Self { pairs: reserved(count), weights: reserved(if weighted { count } else { 0 }) }
    }

    /// Adds an entry at a row and column, unless its weight is 0.
    #[inline]
    pub fn push(&mut self, pair: [u32; 2], weight: f64) {
        if weight == 0.0 {
            return;
        }
        if weight != 1.0 {
            self.weights.resize(self.pairs.len(), 1.0);
            self.weights.push(weight);
        }
        self.pairs.push(pair);
    }

    /// Adds all the entries of `other`.
    pub fn append(&mut self, other: Self) {
        if !other.weights.is_empty() {
            self.weights.resize(self.pairs.len(), 1.0);
            self.weights.extend(other.weights);
        }
        self.pairs.extend(other.pairs);
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    fn get(&self, at: usize) -> Entry {
        let [row, column] = self.pairs[at];
        Entry { row, column, weight: self.weights.get(at).copied().unwrap_or(1.0) }
    }

    fn par_iter(&self) -> impl ParallelIterator<Item = Entry> {
        (0..self.pairs.len()).into_par_iter().with_min_len(ENTRIES_PER_TASK).map(|at| self.get(at))
    }

    /// For each entry off the diagonal, adds its mirror image times `sign`.
    pub fn mirror(&mut self, sign: f64) {
        for at in 0..self.pairs.len() {
            let Entry { row, column, weight } = self.get(at);
            if row != column {
                self.push([column, row], sign * weight);
            }
        }
    }

    /// Fails unless there is room for the sorted copies that [`Self::is_symmetric`] may make. Building the graph
    /// takes as much, so this only refuses sooner.
    pub(super) fn admit_sorting(&self, budget: &Budget) -> Result<()> {
        if self.weights.is_empty() {
            Ok(())
        } else {
            budget.check(self.pairs.len(), size_of::<Entry>() * 3 / 2)
        }
    }

    /// Whether each entry has a mirror image with [nearly the same](nearly_equal) weight.
    ///
    /// Sums of hashes settle this in one pass. Only if the positions match and the weights' bits do not
    /// are the two triangles sorted and compared.
    pub fn is_symmetric(&self) -> bool {
        self.is_symmetric_given(self.asymmetry())
    }

    fn asymmetry(&self) -> Asymmetry {
        self.par_iter().map(Asymmetry::of).reduce(Asymmetry::default, Asymmetry::plus)
    }

    fn is_symmetric_given(&self, asymmetry: Asymmetry) -> bool {
        if asymmetry.of_positions != 0 {
            return false;
        }
        if asymmetry.of_weights == 0 {
            return true;
        }
        let upper = self.sorted_triangle(Ordering::Less);
        let lower = self.sorted_triangle(Ordering::Greater);
        upper.iter().zip(&lower).all(|(above, below)| nearly_equal(above.weight, below.weight))
    }

    /// The entries whose row compares to their column as `side` says, moved to the upper triangle and sorted.
    fn sorted_triangle(&self, side: Ordering) -> Vec<Entry> {
        let on_this_side = self.par_iter().filter(|entry| entry.row.cmp(&entry.column) == side);
        let mut triangle: Vec<Entry> = on_this_side.map(Entry::in_upper_triangle).collect();
        triangle.par_sort_unstable_by(Entry::compare);
        triangle
    }

    /// The graph of a whole matrix. If that is symmetric, an entry and its mirror image are one undirected edge.
    pub fn into_draft(mut self, nodes: Nodes, options: &GraphOptions) -> Draft {
        let asymmetry = self.asymmetry();
        let directed = options.directed == Some(true) || !self.is_symmetric_given(asymmetry);
        if !directed && asymmetry.of_weights == 0 {
            // Transposing changes nothing in a symmetric matrix, and lists by rows one that came by columns.
            if ascend(&self.pairs, |[row, column]| (column, row)) {
                self.pairs.par_iter_mut().with_min_len(ENTRIES_PER_TASK).for_each(|pair| pair.reverse());
            }
            if ascend(&self.pairs, |[row, column]| (row, column)) {
                return self.into_builder(nodes, false, options).with_sorted_mirror_images().into();
            }
        }
        if !directed {
            self.drop_lower_triangle();
        }
        self.into_edges(nodes, directed, options)
    }

    /// [`Self::into_draft`], for a sparse format in which an entry that is listed twice is the sum of the two.
    pub(super) fn into_summed_draft(
        mut self,
        nodes: Nodes,
        options: &GraphOptions,
        budget: &Budget,
    ) -> Result<Draft> {
        self.admit_sorting(budget)?;
        // The builder could not tell repeats, which add up, from an entry's mirror image, which is averaged.
        if options.directed == Some(false) && options.leaves_merging_to_format() && !self.is_symmetric() {
            budget.check(self.pairs.len(), size_of::<Entry>())?;
            self.add_up_repeats();
            return Ok(self.into_draft(nodes, options));
        }
        let draft = self.into_draft(nodes, options).adding_repeats(options);
        Ok(if options.directed.is_none() { draft.undirected_if_symmetric() } else { draft })
    }

    /// Leaves one entry for each position, with the sum of the weights there.
    fn add_up_repeats(&mut self) {
        let mut sorted: Vec<Entry> = self.par_iter().collect();
        *self = Self::default();
        sorted.par_sort_unstable_by(Entry::compare);
        for repeats in sorted.chunk_by(|a, b| a.row == b.row && a.column == b.column) {
            let sum = repeats.iter().map(|entry| entry.weight).sum();
            self.push([repeats[0].row, repeats[0].column], sum);
        }
    }

    /// Whether there are entries both above and below the diagonal.
    pub(super) fn has_both_triangles(&self) -> bool {
        let has = |side| self.pairs.iter().any(|[row, column]| row.cmp(column) == side);
        has(Ordering::Less) && has(Ordering::Greater)
    }

    fn drop_lower_triangle(&mut self) {
        // Half of the entries go, in no predictable order. So that there is no branch to mispredict, every entry
        // is copied forward, and one that is not kept is overwritten by the next.
        let mut kept = 0;
        let mut kept_weights = 0;
        for at in 0..self.pairs.len() {
            let [row, column] = self.pairs[at];
            let step = usize::from(row <= column);
            self.pairs[kept] = [row, column];
            if let Some(&weight) = self.weights.get(at) {
                self.weights[kept] = weight;
                kept_weights += step;
            }
            kept += step;
        }
        self.pairs.truncate(kept);
        self.weights.truncate(kept_weights);
    }

    /// The graph with an edge for each entry. It is `directed` or not, unless the options say otherwise.
    pub fn into_edges(self, nodes: Nodes, directed: bool, options: &GraphOptions) -> Draft {
        self.into_builder(nodes, directed, options).into()
    }

    fn into_builder(mut self, nodes: Nodes, directed: bool, options: &GraphOptions) -> GraphBuilder {
        // The builder takes either a weight for each edge, or none.
        if options.unweighted {
            self.weights.clear();
        } else if !self.weights.is_empty() {
            self.weights.resize(self.pairs.len(), 1.0);
        }
        let directed = options.directed.unwrap_or(directed);
        GraphBuilder::from_parts(nodes, self.pairs, self.weights).directed(directed)
    }
}

/// Sums of hashes, modulo 2⁶⁴, in which an entry and its mirror image cancel.
#[derive(Clone, Copy, Default)]
struct Asymmetry {
    /// 0 if every entry has a mirror image.
    of_positions: u64,
    /// 0 if every entry has a mirror image with exactly its weight.
    of_weights: u64,
}

impl Asymmetry {
    /// One entry's terms: added below the diagonal, subtracted above it, and 0 on it.
    #[inline]
    fn of(entry: Entry) -> Self {
        let sign = entry.row.cmp(&entry.column) as u64;
        let Entry { row, column, weight } = entry.in_upper_triangle();
        let position_hash = hash::mix(u64::from(row) << 32 | u64::from(column));
        let weight_hash = hash::mix(position_hash ^ weight.to_bits());
        Self { of_positions: position_hash.wrapping_mul(sign), of_weights: weight_hash.wrapping_mul(sign) }
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        Self {
            of_positions: self.of_positions.wrapping_add(other.of_positions),
            of_weights: self.of_weights.wrapping_add(other.of_weights),
        }
    }
}
