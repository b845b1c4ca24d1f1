//! Lowers the cut between parts of bounded size, by the moves of Fiduccia and Mattheyses (1982).
//!
//! A pass moves the node with the highest gain again and again, each at most once, even where that raises the cut. It then
//! takes back all moves after the best state. So it can climb out of a local minimum.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::analysis::network::{Network, Ties};

/// Passes go on while they gain, but gains fall off fast, so at most this many are made.
const MAX_PASSES: usize = 6;
/// A pass ends after this many moves in a row without a new best, and one more for each so many nodes. Both are
/// judgements: a boundary of a mesh moves by a whole layer of nodes before the cut falls.
const MIN_PATIENCE: usize = 50;
const NODES_PER_PATIENT_MOVE: usize = 50;
/// Gains below this share of all weight are rounding.
const MIN_GAIN: f64 = 1e-14;

/// A node in a priority queue.
pub(super) struct Queued {
    pub gain: f64,
    /// Among equal gains the latest entry goes first, so that the moves stay in one place.
    pub turn: usize,
    pub node: usize,
}

impl Ord for Queued {
    fn cmp(&self, other: &Self) -> Ordering {
        self.gain.total_cmp(&other.gain).then(self.turn.cmp(&other.turn))
    }
}

impl PartialOrd for Queued {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Queued {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Queued {}

/// Where a node would go, and by how much that would lower the cut.
#[derive(Clone, Copy)]
struct Move {
    target: usize,
    gain: f64,
}

/// A partition with the size of each part.
pub(super) struct Parts<'a> {
    network: &'a Network,
    pub labels: Vec<usize>,
    sizes: Vec<usize>,
    ties: Ties,
}

impl<'a> Parts<'a> {
    pub fn new(network: &'a Network, labels: Vec<usize>, count: usize) -> Self {
        let mut sizes = vec![0; count];
        for (node, &label) in labels.iter().enumerate() {
            sizes[label] += network.sizes[node];
        }
        Self { network, labels, sizes, ties: Ties::new(count) }
    }

    /// Brings the parts down to the `capacity`, as far as the nodes' sizes allow, and then lowers the cut.
    pub fn refine(&mut self, capacity: usize) {
        self.relieve(capacity);
        for _ in 0..MAX_PASSES {
            if self.pass(capacity) <= MIN_GAIN {
                break;
            }
        }
    }

    /// Moves nodes out of the parts that are over the `capacity`, the cheapest first. A node goes to a neighbouring part
    /// if one has room, and otherwise to the smallest.
    fn relieve(&mut self, capacity: usize) {
        let mut queue = BinaryHeap::new();
        for node in 0..self.labels.len() {
            if self.sizes[self.labels[node]] > capacity
                && let Some(way_out) = self.way_out(node, capacity)
            {
                queue.push(Queued { gain: way_out.gain, turn: node, node });
            }
        }
        while let Some(Queued { gain, turn, node }) = queue.pop() {
            if self.sizes[self.labels[node]] <= capacity {
                continue;
            }
            match self.way_out(node, capacity) {
                Some(way_out) if way_out.gain < gain => queue.push(Queued { gain: way_out.gain, turn, node }),
                Some(way_out) => self.shift(node, way_out.target),
                None => {}
            }
        }
    }

    fn way_out(&mut self, node: usize, capacity: usize) -> Option<Move> {
        self.best_move(node, capacity).or_else(|| {
            let smallest = (0..self.sizes.len()).min_by_key(|&part| self.sizes[part])?;
            let gain = -self.ties.to(self.labels[node]);
            self.may_move(node, smallest, capacity).then_some(Move { target: smallest, gain })
        })
    }

    /// One pass, which returns what it has gained.
    fn pass(&mut self, capacity: usize) -> f64 {
        let n = self.labels.len();
        let mut queue = BinaryHeap::new();
        // An upper bound on each node's gain. The exact one is worked out only when the node's turn comes.
        let mut bounds = vec![0.0; n];
        for (node, bound) in bounds.iter_mut().enumerate() {
            let best = self.best_move(node, usize::MAX);
            *bound = best.map_or(-self.ties.to(self.labels[node]), |best| best.gain);
            queue.extend(best.map(|best| Queued { gain: best.gain, turn: node, node }));
        }

        let mut has_moved = vec![false; n];
        let mut history = Vec::new();
        let mut turn = n;
        let mut gained = 0.0;
        let mut best_gained = 0.0;
        let mut best_length = 0;
        while let Some(Queued { gain, node, .. }) = queue.pop()
            && history.len() - best_length < MIN_PATIENCE + n / NODES_PER_PATIENT_MOVE
        {
            if has_moved[node] || gain != bounds[node] {
                continue;
            }
            let Some(best) = self.best_move(node, capacity) else { continue };
            if best.gain < gain - MIN_GAIN {
                bounds[node] = best.gain;
                queue.push(Queued { gain: best.gain, turn, node });
                continue;
            }
            history.push((node, self.labels[node]));
            self.shift(node, best.target);
            has_moved[node] = true;
            gained += best.gain;
            if gained > best_gained + MIN_GAIN {
                best_gained = gained;
                best_length = history.len();
            }
            for (neighbor, weight) in self.network.edges.row(node) {
                if !has_moved[neighbor] && self.labels[neighbor] != best.target {
                    // The edge may have stopped holding the neighbour back, and begun to pull it.
                    bounds[neighbor] += 2.0 * weight;
                    turn += 1;
                    queue.push(Queued { gain: bounds[neighbor], turn, node: neighbor });
                }
            }
        }
        for (node, former_part) in history.drain(best_length..).rev() {
            self.shift(node, former_part);
        }
        best_gained
    }

    /// The best move to a neighbouring part with room. Of two that gain the same, the smaller part is taken.
    fn best_move(&mut self, node: usize, capacity: usize) -> Option<Move> {
        self.ties.collect(self.network.edges.row(node), &self.labels);
        let open = self.ties.iter().filter(|&(part, _)| self.may_move(node, part, capacity));
        let (target, weight) =
            open.max_by(|a, b| a.1.total_cmp(&b.1).then(self.sizes[b.0].cmp(&self.sizes[a.0])))?;
        Some(Move { target, gain: weight - self.ties.to(self.labels[node]) })
    }

    /// Whether the `target` is another part with room for the node, and its own part would not be left empty.
    fn may_move(&self, node: usize, target: usize, capacity: usize) -> bool {
        let home = self.labels[node];
        let size = self.network.sizes[node];
        target != home && self.sizes[target] + size <= capacity && self.sizes[home] > size
    }

    fn shift(&mut self, node: usize, target: usize) {
        self.sizes[self.labels[node]] -= self.network.sizes[node];
        self.sizes[target] += self.network.sizes[node];
        self.labels[node] = target;
    }
}
