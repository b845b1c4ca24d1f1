//! The repulsion between all pairs of nodes in O(n log n), by Barnes and Hut's method: a group of nodes that is far away
//! acts as one body at its centre of mass.
//!
//! The groups are the cells of a k-d tree. All nodes of a leaf share one list of bodies, and go through it side by side
//! in vector lanes. So the result is the same for any number of threads and any width of vector.

use rayon::prelude::*;

use super::{Vector, between, moved, scaled, squared_length};
use crate::linalg::vectorized;

/// The nodes of a leaf, which fill the widest vector.
const LEAF: usize = 16;
/// A cell acts as one body if its radius is below this share of its distance. That leaves errors of about 1%.
const OPENING_RATIO: f32 = 0.6;
/// The fewest nodes that are worth handing to another thread.
const MIN_NODES_PER_TASK: usize = 256;

/// A unit mass at the distance d pushes with the force d/(d² + softening²) · (1 + boost · range²/(d² + range²)).
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    pub squared_softening: f32,
    pub near_boost: f32,
    pub squared_range: f32,
}

/// What all nodes do to a unit mass in the place of one.
#[derive(Clone, Copy, Default)]
pub(super) struct Push {
    pub force: Vector,
    /// The sum of each one's force times its distance.
    pub virial: f32,
}

#[derive(Clone, Copy)]
struct Body {
    place: Vector,
    mass: f32,
}

/// A node's body, and its number.
type Member = (Body, u32);

/// A run of members.
struct Cell {
    /// Their total mass, at their centre of mass.
    whole: Body,
    /// How far from that centre they reach.
    radius: f32,
    /// The first half holds [`first_half`] of the members. A leaf has none.
    halves: Option<Box<(Cell, Cell)>>,
}

/// The push on each node.
pub(super) fn repulsion(places: &[Vector], masses: &[f32], kernel: Kernel) -> Vec<Push> {
    let bodies = places.iter().zip(masses).map(|(&place, &mass)| Body { place, mass });
    let mut members: Vec<Member> = bodies.zip(0..).collect();
    let root = Cell::split(&mut members);
    let on_leaf = |sources: &mut Vec<Body>, leaf: &[Member]| {
        sources.clear();
        root.list_sources(&members, &Cell::leaf(leaf), sources);
        vectorized(
            #[inline(always)]
            || push_leaf(leaf, sources, kernel),
        )
    };
    let leaves = members.par_chunks(LEAF).with_min_len(MIN_NODES_PER_TASK / LEAF);
    let by_leaf: Vec<[Push; LEAF]> = leaves.map_init(Vec::new, on_leaf).collect();

    let mut pushes = vec![Push::default(); places.len()];
    for (&(_, node), &push) in members.iter().zip(by_leaf.as_flattened()) {
        pushes[node as usize] = push;
    }
    pushes
}

/// About half of `count` members, in whole leaves.
fn first_half(count: usize) -> usize {
    (count / 2).next_multiple_of(LEAF)
}

impl Cell {
    /// The `members` as one cell.
    fn leaf(members: &[Member]) -> Self {
        let bodies = members.iter().map(|(body, _)| body);
        let mass: f32 = bodies.clone().map(|body| body.mass).sum();
        let moment = bodies.clone().fold([0.0; 2], |sum, body| moved(sum, body.mass, body.place));
        let place = scaled(1.0 / mass, moment);
        let radius = bodies.map(|body| squared_length(between(place, body.place))).fold(0.0, f32::max).sqrt();
        Self { whole: Body { place, mass }, radius, halves: None }
    }

    /// The tree of the `members`, which are reordered so that each cell is a run of them.
    fn split(members: &mut [Member]) -> Self {
        let cell = Self::leaf(members);
        if members.len() <= LEAF {
            return cell;
        }
        let width = |axis: usize| {
            members
                .iter()
                .map(|(body, _)| (body.place[axis] - cell.whole.place[axis]).abs())
                .fold(0.0, f32::max)
        };
        let axis = usize::from(width(1) > width(0));
        let middle = first_half(members.len());
        members.select_nth_unstable_by(middle, |(a, _), (b, _)| a.place[axis].total_cmp(&b.place[axis]));
        let (first, second) = members.split_at_mut(middle);
        let halves = if middle >= MIN_NODES_PER_TASK {
            rayon::join(|| Self::split(first), || Self::split(second))
        } else {
            (Self::split(first), Self::split(second))
        };
        Self { halves: Some(Box::new(halves)), ..cell }
    }

    /// Lists the bodies by which this cell, which holds these `members`, acts on a `target` leaf.
    fn list_sources(&self, members: &[Member], target: &Self, sources: &mut Vec<Body>) {
        let least_distance = self.radius / OPENING_RATIO + target.radius;
        if squared_length(between(self.whole.place, target.whole.place)) > least_distance.powi(2) {
            sources.push(self.whole);
        } else if let Some(halves) = &self.halves {
            let (first, second) = members.split_at(first_half(members.len()));
            halves.0.list_sources(first, target, sources);
            halves.1.list_sources(second, target, sources);
        } else {
            sources.extend(members.iter().map(|&(body, _)| body));
        }
    }
}

/// The push of the `sources` on each member of a `leaf`. A node's own body is at no distance, and so does nothing.
#[inline(always)]
fn push_leaf(leaf: &[Member], sources: &[Body], kernel: Kernel) -> [Push; LEAF] {
    let [xs, ys]: [[f32; LEAF]; 2] =
        [0, 1].map(|axis| std::array::from_fn(|lane| leaf[lane.min(leaf.len() - 1)].0.place[axis]));
    let boosted_range = (1.0 + kernel.near_boost) * kernel.squared_range;
    let [mut along_x, mut along_y, mut virials] = [[0.0; LEAF]; 3];
    for source in sources {
        for lane in 0..LEAF {
            let way = between(source.place, [xs[lane], ys[lane]]);
            let squared = squared_length(way);
            // The kernel on one denominator, since divisions take most of the time.
            let denominator = (squared + kernel.squared_softening) * (squared + kernel.squared_range);
            let force_over_distance = source.mass * (squared + boosted_range) / denominator;
            along_x[lane] += force_over_distance * way[0];
            along_y[lane] += force_over_distance * way[1];
            virials[lane] += force_over_distance * squared;
        }
    }
    std::array::from_fn(|lane| Push { force: [along_x[lane], along_y[lane]], virial: virials[lane] })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash;

    #[test]
    fn the_tree_is_within_two_per_cent_of_all_pairs() {
        for n in [3, 16, 17, 33, 1000] {
            let places: Vec<Vector> =
                (0..n).map(|i| [0, 1].map(|axis| hash::noise(1, i, axis).powi(3) as f32)).collect();
            let masses: Vec<f32> = (0..n).map(|i| 1.0 + (i % 3) as f32).collect();
            let kernel = Kernel { squared_softening: 1e-4, near_boost: 5.0, squared_range: 0.01 };
            let (mut error, mut size) = (0.0, 0.0);
            for (&place, push) in places.iter().zip(repulsion(&places, &masses, kernel)) {
                let exact = [0, 1].map(|axis| {
                    let term = |(&other, mass): (&Vector, &f32)| {
                        let squared = squared_length(between(other, place));
                        mass * (place[axis] - other[axis]) / (squared + 1e-4)
                            * (1.0 + 0.05 / (squared + 0.01))
                    };
                    places.iter().zip(&masses).map(term).sum()
                });
                error += squared_length(between(exact, push.force));
                size += squared_length(exact);
            }
            assert!((error / size).sqrt() < 0.02, "{n} nodes: {}", (error / size).sqrt());
        }
    }
}
