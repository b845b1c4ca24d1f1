//! The edges of each family of unweighted graphs.

use std::ops::Range;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// The two ends of an edge.
pub(super) type Pair = (usize, usize);

/// Whether a path is closed into a ring.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ends {
    Open,
    Joined,
}

/// The edges of a path or a ring. With under three nodes, joining the ends would add no new edge.
pub(super) fn path(n: usize, ends: Ends) -> impl Iterator<Item = Pair> {
    let closing_edge = if ends == Ends::Joined && n > 2 { Some((0, n - 1)) } else { None };
    (1..n).map(|i| (i - 1, i)).chain(closing_edge)
}

/// A path or a ring along each row, and one along each column.
pub(super) fn grid(rows: usize, columns: usize, ends: Ends) -> Vec<Pair> {
    let node = |row: usize, column: usize| row * columns + column;
    let mut pairs = Vec::new();
    for row in 0..rows {
        pairs.extend(path(columns, ends).map(|(left, right)| (node(row, left), node(row, right))));
    }
    for (upper, lower) in path(rows, ends) {
        pairs.extend((0..columns).map(|column| (node(upper, column), node(lower, column))));
    }
    pairs
}

/// All pairs of nodes.
pub(super) fn complete(n: usize) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for i in 0..n {
        pairs.extend((0..i).map(|j| (j, i)));
    }
    pairs
}

/// Joins each node to those whose numbers have one more bit set.
pub(super) fn hypercube(dimension: usize) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for i in 0..1usize << dimension {
        for bit in 0..dimension {
            let j = i | (1 << bit);
            if j != i {
                pairs.push((i, j));
            }
        }
    }
    pairs
}

/// Each pair of nodes with this probability.
pub(super) fn erdos_renyi(n: usize, probability: f64, random: &mut ChaCha8Rng) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for i in 0..n {
        join_by_chance(&mut pairs, i, 0..i, probability, random);
    }
    pairs
}

/// Draws `count` distinct pairs by their numbers. The pair (j, i) with j < i has the number i(i − 1)/2 + j.
pub(super) fn random_edges(n: usize, count: usize, random: &mut ChaCha8Rng) -> Vec<Pair> {
    let pair = |number: usize| {
        // The largest i with i(i − 1)/2 ≤ number, by the quadratic formula.
        let i = ((8 * number as u128 + 1).isqrt() as usize).div_ceil(2);
        (number - i * (i - 1) / 2, i)
    };
    rand::seq::index::sample(random, n * (n - 1) / 2, count).into_iter().map(pair).collect()
}

/// The block of node `i`, where `n` nodes are cut into equal runs.
pub(super) fn block_of(i: usize, n: usize, blocks: usize) -> usize {
    i * blocks / n
}

/// Joins each node to the nodes of earlier blocks, and to the earlier nodes of its block, by their probabilities.
pub(super) fn block_model(
    n: usize,
    blocks: usize,
    inside: f64,
    between: f64,
    random: &mut ChaCha8Rng,
) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for i in 0..n {
        let block_start = (block_of(i, n, blocks) * n).div_ceil(blocks);
        join_by_chance(&mut pairs, i, 0..block_start, between, random);
        join_by_chance(&mut pairs, i, block_start..i, inside, random);
    }
    pairs
}

/// Joins `node` to each of the `candidates` with this probability. The number that are passed over before the next
/// success is geometric, and is drawn directly, so only the edges cost time.
fn join_by_chance(
    pairs: &mut Vec<Pair>,
    node: usize,
    mut candidates: Range<usize>,
    probability: f64,
    random: &mut ChaCha8Rng,
) {
    let log_failure = (-probability).ln_1p();
    loop {
        let passed_over = ((1.0 - random.random::<f64>()).ln() / log_failure) as usize;
        match candidates.nth(passed_over) {
            // With a probability of 0 the quotient can be NaN, which would count as a success.
            Some(other) if probability > 0.0 => pairs.push((other, node)),
            _ => return,
        }
    }
}
