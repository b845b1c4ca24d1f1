//! Max pooling over groups of nodes, for coarsened graphs and for the read-out of whole graphs.

use rayon::prelude::*;

use super::{Tape, Var};
use crate::linalg::{Csr, Real, in_tiles};

/// The fewest groups that are worth a parallel task. A judgement.
const GROUPS_PER_TASK: usize = 32;

impl<'a, T: Real> Tape<'a, T> {
    /// For each row of `groups`, the entrywise maximum over the nodes that it lists. No node may be in two groups.
    pub fn max_pool(&mut self, groups: &'a Csr<T>, x: Var) -> Var {
        let result = self.next_var();
        let (rows, width) = self.shape(x);
        let rows_per_node = rows / groups.width();
        let per_node = rows_per_node * width;
        let mut y = self.pool.take(groups.height() * rows_per_node, width);
        write_maxima(y.as_mut_slice(), groups, self.value(x).as_slice(), per_node);
        self.record(y, [x], move |back, mut g| {
            let input = back.value(x).as_slice();
            let maxima = back.value(result).as_slice();
            let mut dx = back.block_like(x);
            let members = split_by_group(dx.as_mut_slice(), groups, per_node);
            (members, g.as_mut_slice().par_chunks_mut(per_node), maxima.par_chunks(per_node))
                .into_par_iter()
                .with_min_len(GROUPS_PER_TASK)
                .for_each(|(members, g, y)| {
                    for Member { node, gradient } in members {
                        let x = &input[node * per_node..];
                        for (((dx, g), &y), &x) in gradient.iter_mut().zip(&mut *g).zip(y).zip(x) {
                            // The first node that reaches the maximum takes the gradient, and leaves 0 for ties.
                            *dx = if x == y { *g } else { T::ZERO };
                            *g -= *dx;
                        }
                    }
                });
            back.add(x, dx);
            back.pool.give(g);
        })
    }
}

/// The forward pass. `x` has `per_node` entries for each node, and `y` as many for each group.
fn write_maxima<T: Real>(y: &mut [T], groups: &Csr<T>, x: &[T], per_node: usize) {
    in_tiles(y, per_node, |first, y| {
        for (y, group) in y.chunks_exact_mut(per_node).zip(first / per_node..) {
            y.fill(T::neg_infinity());
            for (node, _) in groups.row(group) {
                for (y, &x) in y.iter_mut().zip(&x[node * per_node..]) {
                    // NaN must pass through, so that the loss shows it.
                    *y = if x > *y || x.is_nan() { x } else { *y };
                }
            }
        }
    });
}

/// A node of a group, with its part of the input's gradient.
struct Member<'g, T> {
    node: usize,
    gradient: &'g mut [T],
}

/// Hands each group its nodes' parts of `gradient`, so that the groups can be written in parallel. The part of a
/// node that is in no group is set to 0.
fn split_by_group<'g, T: Real>(
    gradient: &'g mut [T],
    groups: &Csr<T>,
    per_node: usize,
) -> Vec<Vec<Member<'g, T>>> {
    let mut unclaimed: Vec<_> = gradient.chunks_exact_mut(per_node).map(Some).collect();
    let mut members = Vec::with_capacity(groups.height());
    for group in groups.rows() {
        let claimed = group.filter_map(|(node, _)| Some(Member { node, gradient: unclaimed[node].take()? }));
        members.push(claimed.collect());
    }
    for part in unclaimed.into_iter().flatten() {
        part.fill(T::ZERO);
    }
    members
}
