//! Where a factor has entries.
//!
//! 1. Find the *elimination tree*, in which a column's parent is the first row below its diagonal that has an entry.
//! 2. Renumber the columns in postorder, so that each subtree is a run of columns.
//! 3. A column's rows are those of the matrix and of its children. Consecutive columns with nearly the same rows form a
//!    *supernode*, which is stored and computed as a dense block.
//! 4. Cut the tree into subtrees that threads can work on apart, and the *top* that joins them.

use std::ops::Range;
use std::sync::Arc;

use super::order::for_elimination;
use super::survey::Survey;
use crate::linalg::sparse::Pattern;
use crate::linalg::sparse::order::Permutation;

/// Stands for a column where there is none.
const NONE: u32 = u32::MAX;
/// A supernode's values are stored in *strips* of this many columns, row after row, which is what a solve holds in registers.
pub(super) const STRIP: usize = 4;
/// A supernode may store this many zeros, and one more for every so many entries. That costs less than starting another.
const FREE_ZEROS: usize = 4;
const ENTRIES_PER_ZERO: usize = 16;
/// No subtree has more than one part in this many of the factor's entries, so that threads end together.
const MIN_SUBTREES: usize = 24;
/// A subtree with fewer entries than this is not worth a task, and counts as part of the top.
const MIN_SUBTREE_ENTRIES: usize = 4096;

/// Consecutive columns that share their rows.
#[derive(Clone, Copy)]
pub(super) struct Supernode {
    pub width: u32,
    /// The number of its rows, which start with its own columns.
    pub height: u32,
}

impl Supernode {
    /// How many values it stores. Each strip starts at its own first row.
    #[inline(always)]
    pub fn entries(self) -> usize {
        let (width, height) = (self.width as usize, self.height as usize);
        let full_strips = width / STRIP;
        let skipped_by_full = STRIP * STRIP * (full_strips * full_strips.saturating_sub(1) / 2);
        width * height - skipped_by_full - (width % STRIP) * STRIP * full_strips
    }
}

/// A run of supernodes, with the ranges of all that belongs to them.
#[derive(Clone, Default)]
pub(super) struct Segment {
    pub supernodes: Range<usize>,
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    pub values: Range<usize>,
    /// If it is a whole subtree, the rows of the top that it has entries in. Its rows are then stored as counted from its
    /// first column, and those of this *halo* follow its own.
    pub halo: Option<Vec<u32>>,
}

impl Segment {
    /// The row of the whole factor that is `stored` in this segment.
    pub fn whole_row(&self, stored: u32) -> u32 {
        match (&self.halo, (stored as usize).checked_sub(self.columns.len())) {
            (None, _) => stored,
            (Some(_), None) => stored + self.columns.start as u32,
            (Some(halo), Some(place)) => halo[place],
        }
    }

    /// How this segment stores a `row` of the whole factor.
    #[inline]
    pub fn stored_row(&self, row: usize) -> usize {
        match &self.halo {
            None => row,
            Some(_) if row < self.columns.end => row - self.columns.start,
            Some(halo) => self.columns.len() + halo.partition_point(|&other| (other as usize) < row),
        }
    }
}

/// The layout of a factor. Matrices with the same pattern share it.
pub(crate) struct FactorPattern {
    /// The order of elimination.
    pub order: Arc<Permutation>,
    pub(super) supernodes: Vec<Supernode>,
    /// The rows of each supernode in turn, ascending.
    pub(super) rows: Vec<u32>,
    pub(super) segments: Vec<Segment>,
}

impl FactorPattern {
    /// It is `None` if the factor would have more than `max_entries`, which is found out as soon as they are reached.
    pub fn new(survey: &Survey, max_entries: f64) -> Option<Arc<Self>> {
        let pattern = survey.pattern.pattern();
        let first_order = Permutation::new(for_elimination(survey)?);
        let parents = elimination_tree(pattern, &first_order);
        let order =
            Permutation::new(postorder(&parents).iter().map(|&j| first_order.nodes[j as usize]).collect());
        let (supernodes, mut rows) = Supernodes::find(pattern, &order, max_entries)?;
        let segments = segments(&supernodes, &mut rows);
        let order = Permutation::new(order.nodes.iter().map(|&i| survey.order.nodes[i as usize]).collect());
        Some(Arc::new(Self { order: Arc::new(order), supernodes, rows, segments }))
    }

    /// The number of values that a factor stores.
    pub fn entries(&self) -> usize {
        self.segments.last().map_or(0, |segment| segment.values.end)
    }

    /// The multiplications that computing a factor takes.
    pub fn multiplications(&self) -> f64 {
        let cube = |size: u32| f64::from(size).powi(3);
        self.supernodes.iter().map(|node| (cube(node.height) - cube(node.height - node.width)) / 6.0).sum()
    }

    /// The most numbers that are held while a factor is computed: its own, and about three of the largest fronts.
    pub fn peak_numbers(&self) -> f64 {
        let tallest = self.supernodes.iter().map(|node| node.height).max().unwrap_or(0);
        self.entries() as f64 + 3.0 * f64::from(tallest).powi(2)
    }
}

/// Each column's parent, by Liu's algorithm (1986).
fn elimination_tree(pattern: &Pattern, order: &Permutation) -> Vec<u32> {
    let n = pattern.height();
    let mut parents = vec![NONE; n];
    // Short cuts towards the root of what has been built so far.
    let mut ancestors = vec![NONE; n];
    for j in 0..n as u32 {
        for &neighbor in pattern.row(order.node(j as usize)) {
            let mut i = order.positions[neighbor as usize];
            while i < j {
                let ancestor = std::mem::replace(&mut ancestors[i as usize], j);
                if ancestor == NONE {
                    parents[i as usize] = j;
                }
                i = ancestor;
            }
        }
    }
    parents
}

/// The columns with each after its descendants. A later child stays later, so the core's columns stay next to their parents.
fn postorder(parents: &[u32]) -> Vec<u32> {
    let n = parents.len();
    let mut sizes = vec![1; n];
    for (j, &parent) in parents.iter().enumerate().filter(|&(_, &parent)| parent != NONE) {
        sizes[parent as usize] += sizes[j];
    }
    // Places are handed out from the back. This is where the room that is left for each column's descendants ends.
    let mut room_ends = vec![0; n];
    let mut room_for_roots = n as u32;
    let mut order = vec![0; n];
    for j in (0..n).rev() {
        let room_end =
            if parents[j] == NONE { &mut room_for_roots } else { &mut room_ends[parents[j] as usize] };
        let place = *room_end - 1;
        *room_end -= sizes[j];
        room_ends[j] = place;
        order[place as usize] = j as u32;
    }
    order
}

/// Step 3, a column at a time.
struct Supernodes {
    finished: Vec<Supernode>,
    rows: Vec<u32>,
    /// For each finished supernode whose parent is still to come, the range in `rows` of those below its own.
    waiting: Vec<Range<usize>>,
    /// The supernode that is growing: its first column, its rows in any order, and the zeros that it stores.
    first: u32,
    open_rows: Vec<u32>,
    zeros: usize,
    /// For each row, the first column of the last supernode that had it.
    owners: Vec<u32>,
    entries: usize,
}

impl Supernodes {
    fn find(pattern: &Pattern, order: &Permutation, max_entries: f64) -> Option<(Vec<Supernode>, Vec<u32>)> {
        let n = pattern.height();
        let mut found = Self {
            finished: Vec::new(),
            rows: Vec::new(),
            waiting: Vec::new(),
            first: 0,
            open_rows: Vec::new(),
            zeros: 0,
            owners: vec![NONE; n],
            entries: 0,
        };
        let mut column = Vec::new();
        for j in 0..n as u32 {
            column.clear();
            column.push(j);
            let of_matrix = pattern.row(order.node(j as usize)).iter().map(|&i| order.positions[i as usize]);
            column.extend(of_matrix.filter(|&i| i > j));
            found.add_column(j, &mut column);
            if found.entries as f64 > max_entries {
                return None;
            }
        }
        found.finish(n as u32, found.open_rows.len());
        (found.entries as f64 <= max_entries).then_some((found.finished, found.rows))
    }

    /// Adds column `j`, which has these `rows` in the matrix, to the open supernode, or else starts the next with it.
    ///
    /// This is *relaxed amalgamation*: the column is added on trial, and that is undone if it brings too many zeros.
    fn add_column(&mut self, j: u32, rows: &mut Vec<u32>) {
        let is_parent_of_open = self.owners[j as usize] == self.first;
        if !is_parent_of_open {
            self.finish(j, self.open_rows.len());
        }
        while let Some(child) = self.waiting.pop_if(|child| self.rows[child.start] == j) {
            rows.extend_from_slice(&self.rows[child]);
        }
        let height = self.open_rows.len();
        self.take_rows(rows);

        let width = (j - self.first) as usize;
        self.zeros += width * (self.open_rows.len() - height);
        if self.zeros > FREE_ZEROS + width * height / ENTRIES_PER_ZERO {
            // The new supernode has the rows that the old one has below its own, and those just taken.
            rows.clear();
            rows.extend(self.open_rows.iter().filter(|&&i| i >= j));
            self.finish(j, height);
            // Its rows are in the new supernode already, so the old one does not wait for its parent.
            self.waiting.pop();
            self.take_rows(rows);
        }
    }

    fn take_rows(&mut self, rows: &[u32]) {
        for &i in rows {
            if std::mem::replace(&mut self.owners[i as usize], self.first) != self.first {
                self.open_rows.push(i);
            }
        }
    }

    /// Ends the open supernode before column `end`, with its first `height` rows.
    fn finish(&mut self, end: u32, height: usize) {
        let supernode = Supernode { width: end - self.first, height: height as u32 };
        if supernode.width > 0 {
            let start = self.rows.len();
            self.open_rows[..height].sort_unstable();
            self.rows.extend_from_slice(&self.open_rows[..height]);
            if supernode.height > supernode.width {
                self.waiting.push(start + supernode.width as usize..self.rows.len());
            }
            self.entries += supernode.entries();
            self.finished.push(supernode);
        }
        self.first = end;
        self.open_rows.clear();
        self.zeros = 0;
    }
}

/// Step 4. The `rows` of the subtrees are renumbered.
fn segments(supernodes: &[Supernode], rows: &mut [u32]) -> Vec<Segment> {
    let most_entries = supernodes.iter().map(|node| node.entries()).sum::<usize>() / MIN_SUBTREES;
    // Small subtrees whose parent is still to come, each with that parent's column. `None` stands for one that is not small.
    let mut waiting: Vec<(u32, Option<Segment>)> = Vec::new();
    let mut subtrees: Vec<Segment> = Vec::new();
    let mut own = Segment::default();
    for (index, node) in supernodes.iter().enumerate() {
        own = Segment {
            supernodes: index..index + 1,
            columns: own.columns.end..own.columns.end + node.width as usize,
            rows: own.rows.end..own.rows.end + node.height as usize,
            values: own.values.end..own.values.end + node.entries(),
            halo: None,
        };
        let first_child = waiting
            .iter()
            .rposition(|&(parent, _)| parent as usize >= own.columns.end)
            .map_or(0, |at| at + 1);
        let mut subtree = match waiting.get(first_child) {
            Some((_, first)) => first.as_ref().map(|first| spanning(first, &own)),
            None => Some(own.clone()),
        };
        subtree = subtree.filter(|subtree| subtree.values.len() <= most_entries);
        let children = waiting.drain(first_child..).filter_map(|(_, child)| child);
        subtrees
            .extend(children.filter(|child| subtree.is_none() && child.values.len() >= MIN_SUBTREE_ENTRIES));
        match rows[own.rows.clone()].get(node.width as usize) {
            Some(&parent) => waiting.push((parent, subtree)),
            None => subtrees.extend(subtree.filter(|whole| whole.values.len() >= MIN_SUBTREE_ENTRIES)),
        }
    }
    subtrees.sort_by_key(|subtree| subtree.columns.start);

    let mut segments = Vec::new();
    let mut before = Segment::default();
    for mut subtree in subtrees {
        segments.push(between(&before, &subtree));
        let root = supernodes[subtree.supernodes.end - 1];
        subtree.halo =
            Some(rows[subtree.rows.end - (root.height - root.width) as usize..subtree.rows.end].to_vec());
        for row in &mut rows[subtree.rows.clone()] {
            *row = subtree.stored_row(*row as usize) as u32;
        }
        before = subtree.clone();
        segments.push(subtree);
    }
    segments.push(spanning(&between(&before, &own), &own));
    segments
}

/// From the start of `first` to the end of `last`.
fn spanning(first: &Segment, last: &Segment) -> Segment {
    Segment {
        supernodes: first.supernodes.start..last.supernodes.end,
        columns: first.columns.start..last.columns.end,
        rows: first.rows.start..last.rows.end,
        values: first.values.start..last.values.end,
        halo: None,
    }
}

/// From the end of `before` to the start of `after`.
fn between(before: &Segment, after: &Segment) -> Segment {
    Segment {
        supernodes: before.supernodes.end..after.supernodes.start,
        columns: before.columns.end..after.columns.start,
        rows: before.rows.end..after.rows.start,
        values: before.values.end..after.values.start,
        halo: None,
    }
}
