//! Orders that make products faster, by keeping the signals that a row reads in the cache.

use rayon::prelude::*;

use super::band::cuthill_mckee;
use super::communities::by_community;
use super::permutation::Permutation;
use crate::linalg::sparse::breadth_first::BreadthFirst;
use crate::linalg::sparse::pattern::Pattern;

/// The signals of fewer rows fit the cache in any order.
pub(crate) const MIN_ROWS_TO_REORDER: usize = 1 << 16;
/// A pattern counts as banded if this many of its bands fit its height. Each thread's rows are then many bands long,
/// which the recurrence needs to take several passes through them at once.
const BANDS_IN_HEIGHT: usize = 32;
/// Rows are sorted by length within runs of this many: enough to find equal lengths, and few enough to stay near
/// their neighbours.
const SORTING_WINDOW: usize = 1024;

pub(crate) fn is_banded(pattern: &Pattern) -> bool {
    pattern.bandwidth() < pattern.height() / BANDS_IN_HEIGHT
}

/// An order in which neighbours lie close together, if the pattern needs one and one is found.
pub(crate) fn for_locality(pattern: &Pattern) -> Option<Permutation> {
    if is_banded(pattern) {
        return None;
    }
    let nodes = match by_level(pattern) {
        Some(nodes) => nodes,
        None if pattern.is_scattered() => by_community(pattern)?,
        None => return None,
    };
    Some(Permutation::new(nodes))
}

/// Breadth first, which makes a band of a mesh or a road network. The band is as wide as the queue gets long, so the
/// search gives up once that is too long for [`is_banded`].
fn by_level(pattern: &Pattern) -> Option<Vec<u32>> {
    let longest_queue = pattern.height() / BANDS_IN_HEIGHT;
    let mut search = BreadthFirst::new(pattern);
    for root in 0..pattern.height() {
        search.discover(root);
        while search.visit_next().is_some() {
            if search.queue_length() > longest_queue {
                return None;
            }
        }
    }
    Some(search.into_order())
}

/// Breadth first, with rows of equal length side by side, so that the processor foresees where each row's loop ends.
pub(crate) fn by_row_length(pattern: &Pattern) -> Permutation {
    grouped_by_length(pattern, cuthill_mckee(pattern, 0))
}

/// The order of these `nodes`, but with nearby rows of equal length side by side.
pub(crate) fn grouped_by_length(pattern: &Pattern, mut nodes: Vec<u32>) -> Permutation {
    nodes
        .par_chunks_mut(SORTING_WINDOW)
        .for_each(|window| window.sort_by_key(|&node| pattern.row(node as usize).len()));
    Permutation::new(nodes)
}

/// Whether a product is limited by mispredicted branches at the ends of its rows, and not by memory.
pub(crate) fn gains_from_grouping(pattern: &Pattern) -> bool {
    /// With fewer rows the branch predictor learns their lengths, and with more the signals overflow the cache. A judgement.
    const ROWS: std::ops::Range<usize> = 4096..1 << 16;
    ROWS.contains(&pattern.height()) && pattern.is_scattered()
}
