//! A first look at a symmetric pattern, in linear time: its breadth-first order, its trees, and how wide it is.
//!
//! Each level of a breadth-first search cuts the graph in two. A cut of w nodes ends as a dense block of w² entries in the
//! factor. On a surface w² grows like the number of edges, in a volume faster, and in a social network like its square.

use std::sync::Arc;

use super::symbolic::FactorPattern;
use crate::linalg::sparse::order::Permutation;
use crate::linalg::sparse::{BreadthFirst, Csr, Pattern};
use crate::resources::Resources;

/// The most that w² may be over the number of entries, for ordering to be worth its time. It is about 0.02 for roads, up to
/// 1.6 for a triangulation, and 3.5 for a cube of 500,000 nodes.
const MAX_THICKNESS: f64 = 2.5;
/// A factor takes at least about this many times w³ multiplications. On roads and surfaces 0.8 to 3 were measured.
const LEAST_COST_OF_CUT: f64 = 0.5;
/// Up to this many rows, ordering takes milliseconds, and is tried whatever the thickness.
const ALWAYS_ORDERED: usize = 5000;
/// A factor of this many multiplications takes some hundredths of a second, and is small whatever the matrix.
const QUICK_MULTIPLICATIONS: f64 = 2e8;
/// The matrix that is factored is copied into the order of elimination, at this many numbers for each entry.
const NUMBERS_PER_ENTRY: f64 = 2.0;

/// What is known of a pattern before it is ordered for a factor.
pub(crate) struct Survey {
    /// Breadth first, in which neighbours lie close together. All else here is in this order.
    pub(super) order: Permutation,
    pub(super) pattern: Csr<f32>,
    /// The nodes of the trees that hang on the graph, from the leaves inwards.
    pub(super) tree_nodes: Vec<u32>,
    /// How many neighbours each node has once the trees are gone. It is 0 in the trees.
    pub(super) degrees: Vec<u32>,
    /// Where each level of the search ends.
    level_ends: Vec<usize>,
    depth: usize,
}

impl Survey {
    pub fn of<T: Copy>(matrix: &Csr<T>) -> Self {
        let (nodes, level_ends, depth) = levels(matrix.pattern());
        let order = Permutation::new(nodes);
        let pattern = order.reorder(&Csr::with_shared_value(matrix.pattern().clone(), 1.0));
        let (tree_nodes, degrees) = peel_trees(pattern.pattern());
        Self { order, pattern, tree_nodes, degrees, level_ends, depth }
    }

    /// The number of levels of the search, in the component that has most.
    pub fn levels(&self) -> usize {
        self.depth
    }

    /// The breadth-first order.
    pub fn into_order(self) -> Permutation {
        self.order
    }

    /// [`Self::factor_within`] so many multiplications for each entry of the matrix, unless that looks too thick to try.
    pub fn small_factor(
        &self,
        per_entry: f64,
        other_numbers: f64,
        resources: &Resources,
    ) -> Option<Arc<FactorPattern>> {
        let multiplications = QUICK_MULTIPLICATIONS.max(per_entry * self.entries());
        let width = self.mean_width();
        let looks_small = width.powi(2) <= MAX_THICKNESS * self.entries()
            && LEAST_COST_OF_CUT * width.powi(3) <= multiplications;
        (self.degrees.len() <= ALWAYS_ORDERED || looks_small)
            .then(|| self.factor_within(multiplications, other_numbers, resources))?
    }

    /// The factor's pattern, if computing that takes no more `multiplications`, and fits in memory beside `other_numbers`.
    pub fn factor_within(
        &self,
        multiplications: f64,
        other_numbers: f64,
        resources: &Resources,
    ) -> Option<Arc<FactorPattern>> {
        // A factor of n columns and e entries takes at least e²/2n multiplications.
        let max_entries = (2.0 * self.degrees.len() as f64 * multiplications).sqrt() + self.entries();
        let max_entries = max_entries.min(resources.memory_limit() as f64 / size_of::<f64>() as f64);
        let pattern = FactorPattern::new(self, max_entries)?;
        let numbers = pattern.peak_numbers() + NUMBERS_PER_ENTRY * self.entries() + other_numbers;
        let is_affordable = pattern.multiplications() <= multiplications
            && resources.has_room_for(numbers * size_of::<f64>() as f64);
        is_affordable.then_some(pattern)
    }

    /// The matrix's entries, with at least one for each row.
    fn entries(&self) -> f64 {
        self.pattern.pattern().columns().len().max(self.degrees.len()) as f64
    }

    /// w, the mean width of a node's level. Trees and chains cost a factor nothing, and do not count.
    fn mean_width(&self) -> f64 {
        let mut start = 0;
        let mut nodes = 0.0;
        let mut squares = 0.0;
        for &end in &self.level_ends {
            let width = self.degrees[start..end].iter().filter(|&&degree| degree > 2).count() as f64;
            nodes += width;
            squares += width * width;
            start = end;
        }
        squares / f64::max(nodes, 1.0)
    }
}

/// The nodes in breadth-first order, where each level ends, and the most levels of a component. It starts at a node of least degree, which tends to lie on
/// the boundary, where levels are narrowest.
fn levels(pattern: &Pattern) -> (Vec<u32>, Vec<usize>, usize) {
    let n = pattern.height();
    let first = (0..n).min_by_key(|&i| pattern.span(i).len());
    let mut search = BreadthFirst::new(pattern);
    let mut level_ends = Vec::new();
    let mut visited = 0;
    let mut depth = 0;
    for root in first.into_iter().chain(0..n) {
        let earlier_levels = level_ends.len();
        search.discover(root);
        while search.queue_length() > 0 {
            visited += search.queue_length();
            level_ends.push(visited);
            for _ in 0..search.queue_length() {
                search.visit_next();
            }
        }
        depth = depth.max(level_ends.len() - earlier_levels);
    }
    (search.into_order(), level_ends, depth)
}

/// Removes leaves until there are none. It gives them in that order, and the degrees that are left.
fn peel_trees(pattern: &Pattern) -> (Vec<u32>, Vec<u32>) {
    let n = pattern.height() as u32;
    let neighbors = |i: u32| pattern.row(i as usize).iter().copied().filter(move |&j| j != i);
    let mut degrees: Vec<u32> = (0..n).map(|i| neighbors(i).count() as u32).collect();
    let mut peeled: Vec<u32> = Vec::new();
    let mut is_peeled = vec![false; n as usize];
    for start in (0..n).rev() {
        // Removing a leaf can make a leaf of its one neighbour, and so on along a path.
        let mut next = Some(start);
        while let Some(leaf) = next.filter(|&i| degrees[i as usize] <= 1 && !is_peeled[i as usize]) {
            peeled.push(leaf);
            is_peeled[leaf as usize] = true;
            degrees[leaf as usize] = 0;
            next = neighbors(leaf).find(|&j| !is_peeled[j as usize]);
            if let Some(neighbor) = next {
                degrees[neighbor as usize] -= 1;
            }
        }
    }
    (peeled, degrees)
}
