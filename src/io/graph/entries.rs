//! The entries of a matrix as a graph, which is directed unless the matrix is symmetric.

use std::path::Path;

use rayon::prelude::*;

use super::draft::Draft;
use crate::error::{Error, Result, file_name};
use crate::graph::{GraphBuilder, Nodes};
use crate::hash;
use crate::io::GraphOptions;
use crate::linalg::reserved;

/// What reading takes for each node, and for each edge.
const BYTES: [f64; 2] = [96.0, 32.0];

/// Whether two entries are equal, to 1e-12 of the larger.
pub(in crate::io) fn nearly_equal(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-12 * a.abs().max(b.abs())
}

/// Refuses a file that declares more than fits, before anything of that size is made.
pub(in crate::io) fn admit(path: &Path, nodes: usize, edges: usize, options: &GraphOptions) -> Result<()> {
    if nodes.max(edges) < 1 << 14 {
        return Ok(());
    }
    let work = format!("{}, which declares {nodes} nodes and {edges} entries,", file_name(path));
    let bytes = BYTES[0] * nodes as f64 + BYTES[1] * edges as f64;
    options.resources.admit(bytes, &work, "check these counts, or raise --max-memory")
}

/// The size of a matrix that can be a graph's.
pub(in crate::io) fn square(path: &Path, rows: usize, columns: usize) -> Result<usize> {
    if rows == columns {
        return Ok(rows);
    }
    Err(Error::input(path, format!("the matrix is {rows}×{columns}, and only a square one is a graph")))
}

#[derive(Default)]
pub(in crate::io) struct Entries {
    pairs: Vec<[u32; 2]>,
    /// Up to the last that is not 1.
    weights: Vec<f64>,
}

impl Entries {
    pub fn with_capacity(count: usize, weighted: bool) -> Self {
        Self { pairs: reserved(count), weights: reserved(if weighted { count } else { 0 }) }
    }

    #[inline]
    pub fn push(&mut self, pair: [u32; 2], weight: f64) {
        if weight != 1.0 && weight != 0.0 {
            self.weights.resize(self.pairs.len(), 1.0);
            self.weights.push(weight);
        }
        if weight != 0.0 {
            self.pairs.push(pair);
        }
    }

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

    fn get(&self, at: usize) -> ([u32; 2], f64) {
        (self.pairs[at], self.weights.get(at).copied().unwrap_or(1.0))
    }

    /// Adds the other triangle, times `sign`.
    pub fn mirror(&mut self, sign: f64) {
        for at in 0..self.pairs.len() {
            if let ([i, j], weight) = self.get(at)
                && i != j
            {
                self.push([j, i], sign * weight);
            }
        }
    }

    /// Sums of hashes settle nearly every case without sorting.
    pub fn is_symmetric(&self) -> bool {
        let excess = |at: usize| {
            let ([i, j], weight) = self.get(at);
            let place = hash::mix(u64::from(i.min(j)) << 32 | u64::from(i.max(j)));
            [place, hash::mix(place ^ weight.to_bits())].map(|hash| hash.wrapping_mul(i.cmp(&j) as u64))
        };
        let all = || (0..self.pairs.len()).into_par_iter().with_min_len(1 << 14);
        match all().map(excess).reduce(|| [0; 2], |a, b| [a[0].wrapping_add(b[0]), a[1].wrapping_add(b[1])]) {
            [0, 0] => true,
            [0, _] => {
                let half = |upper: bool| {
                    let entries =
                        all().map(|at| self.get(at)).filter(|([i, j], _)| i != j && (i < j) == upper);
                    let mut half: Vec<_> =
                        entries.map(|([i, j], weight)| ([i.min(j), i.max(j)], weight)).collect();
                    half.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
                    half
                };
                half(true).into_iter().zip(half(false)).all(|(a, b)| nearly_equal(a.1, b.1))
            }
            _ => false,
        }
    }

    /// The graph of a whole matrix. Its two halves are one edge if they agree, and not a repeated one.
    pub fn into_draft(mut self, nodes: Nodes, options: &GraphOptions) -> Draft {
        let directed = options.directed == Some(true) || !self.is_symmetric();
        if !directed {
            // Every entry is written and only some are stepped past, since a branch would be a coin toss.
            let (mut kept, mut weighted) = (0, 0);
            for at in 0..self.pairs.len() {
                let pair @ [i, j] = self.pairs[at];
                self.pairs[kept] = pair;
                if let Some(&weight) = self.weights.get(at) {
                    self.weights[kept] = weight;
                    weighted += usize::from(i <= j);
                }
                kept += usize::from(i <= j);
            }
            self.pairs.truncate(kept);
            self.weights.truncate(weighted);
        }
        self.into_edges(nodes, directed, options)
    }

    /// The graph with an edge for each entry.
    pub fn into_edges(mut self, nodes: Nodes, directed: bool, options: &GraphOptions) -> Draft {
        let count = if options.unweighted || self.weights.is_empty() { 0 } else { self.pairs.len() };
        self.weights.resize(count, 1.0);
        GraphBuilder::from_parts(nodes, self.pairs, self.weights)
            .directed(options.directed.unwrap_or(directed))
            .into()
    }
}
