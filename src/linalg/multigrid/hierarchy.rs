//! A graph and its ever smaller graphs of aggregates.
//!
//! Each is a Laplacian with an excess on its diagonal. Weights, excesses and masses are only ever added up, so none is lost
//! beside larger ones.

use rayon::prelude::*;

use super::aggregate::{LEFT_OUT, aggregates};
use crate::linalg::pages::tabulate;
use crate::linalg::sparse::{Csr, Pattern, add_up_repeats};

/// A level with no more nodes than this is the last, and is factored. Even a dense factor of it costs little.
const COARSEST_NODES: usize = 200;

/// The matrix with −wᵢⱼ off its diagonal and excessᵢ + Σⱼwᵢⱼ on it.
pub(crate) struct Level {
    /// The symmetric w, without a diagonal.
    pub weights: Csr<f64>,
    pub excess: Vec<f64>,
    /// The diagonal matrix whose multiples can be added as a shift.
    pub mass: Vec<f64>,
}

impl Level {
    /// ZBZ with the mass Z², for a symmetric `matrix` B and the positive vector z that it changes least. If `is_null`, then
    /// Bz = 0.
    pub fn of_matrix(matrix: &Csr<f64>, z: &[f64], is_null: bool) -> Self {
        let n = matrix.height();
        let weights = Csr::par_from_rows(n, n, &|i, row| {
            row.extend(
                matrix.row(i).filter(|&(j, _)| j != i).map(|(j, entry)| (j as u32, -entry * (z[i] * z[j]))),
            );
        });
        let row_sum = |i: usize| z[i] * matrix.row(i).map(|(j, entry)| entry * z[j]).sum::<f64>();
        let excess = tabulate(n, |i| if is_null { 0.0 } else { row_sum(i) });
        Self { weights, excess, mass: tabulate(n, |i| z[i] * z[i]) }
    }

    pub fn size(&self) -> usize {
        self.excess.len()
    }

    pub fn diagonal(&self, i: usize) -> f64 {
        self.excess[i] + self.weights.row(i).map(|(_, weight)| weight).sum::<f64>()
    }

    /// PᵀLP, where P gives each node the value of its aggregate.
    fn coarsened(&self, grouping: &Grouping) -> Self {
        let count = grouping.members.height();
        let members = |a: usize| grouping.members.row(a).iter().map(|&i| i as usize);
        let edges =
            |a: usize| members(a).flat_map(|i| self.weights.row(i)).map(|(j, w)| (grouping.aggregates[j], w));
        let weights = Csr::par_from_rows(count, count, &|a, row| {
            row.extend(edges(a).filter(|&(b, _)| b != a as u32 && b != LEFT_OUT));
            add_up_repeats(row);
        });
        let any_left_out = grouping.members.columns().len() < self.size();
        let excess = tabulate(count, |a| {
            let own: f64 = members(a).map(|i| self.excess[i]).sum();
            // A node that is left out stays 0, so the edges to it hold the aggregate down.
            let to_left_out =
                || edges(a).filter(|&(b, _)| b == LEFT_OUT).map(|(_, weight)| weight).sum::<f64>();
            if any_left_out { own + to_left_out() } else { own }
        });
        Self { weights, excess, mass: tabulate(count, |a| members(a).map(|i| self.mass[i]).sum()) }
    }
}

/// How the nodes of one level make up those of the next.
pub(super) struct Grouping {
    /// Each node's aggregate, or [`LEFT_OUT`].
    pub aggregates: Vec<u32>,
    /// A row for each aggregate, with its nodes.
    pub members: Pattern,
}

impl Grouping {
    fn new(aggregates: Vec<u32>, count: usize) -> Self {
        let mut members: Vec<u32> =
            (0..aggregates.len() as u32).filter(|&i| aggregates[i as usize] != LEFT_OUT).collect();
        members.par_sort_by_key(|&i| aggregates[i as usize]);
        let mut offsets = Vec::with_capacity(count + 1);
        offsets.push(0);
        for group in members.chunk_by(|&i, &j| aggregates[i as usize] == aggregates[j as usize]) {
            offsets.push(offsets[offsets.len() - 1] + group.len());
        }
        Self { members: Pattern::new(offsets, members, aggregates.len()), aggregates }
    }
}

/// The levels from the finest to the coarsest, and the groupings between them.
pub(crate) struct Hierarchy {
    pub levels: Vec<Level>,
    pub(super) groupings: Vec<Grouping>,
}

impl Hierarchy {
    pub fn new(finest: Level) -> Self {
        let mut levels = vec![finest];
        let mut groupings = Vec::new();
        while let Some(level) = levels.last().filter(|level| level.size() > COARSEST_NODES) {
            let (aggregates, count) = aggregates(&level.weights, &level.excess);
            let grouping = Grouping::new(aggregates, count);
            levels.push(level.coarsened(&grouping));
            groupings.push(grouping);
        }
        Self { levels, groupings }
    }

    /// The node on the level at this `depth` that a `node` of the finest belongs to, unless it is left out on the way.
    pub fn ancestor(&self, node: usize, depth: usize) -> Option<usize> {
        let up = |node: usize, grouping: &Grouping| {
            Some(grouping.aggregates[node]).filter(|&a| a != LEFT_OUT).map(|a| a as usize)
        };
        self.groupings[..depth].iter().try_fold(node, up)
    }
}
