//! Graphs by rule and by chance, in time linear in their nodes and edges.

use faer::Mat;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Graph, GraphBuilder, Nodes};
use crate::error::{Error, Result};
use crate::resources::Resources;

/// What a node and an edge take, at the peak of building.
const BYTES_EACH: f64 = 64.0;

/// A family of graphs and a size. The nodes are called 0, 1, ….
///
/// ```
/// let grid = spectral_gcn::Generator::Grid { rows: 3, columns: 4 }.generate(0)?;
/// assert_eq!((grid.node_count(), grid.edge_count()), (12, 17));
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum Generator {
    /// Each node is joined to the next.
    Path { nodes: usize },
    /// A path whose ends are joined.
    Ring { nodes: usize },
    /// Node r·`columns` + c is joined to the nodes beside, above and below it.
    Grid { rows: usize, columns: usize },
    /// A grid whose opposite sides are joined.
    Torus { rows: usize, columns: usize },
    /// Node 0 is joined to all others.
    Star { nodes: usize },
    /// All pairs are joined.
    Complete { nodes: usize },
    /// Nodes are joined if their numbers differ in one of `dimension` bits.
    Hypercube { dimension: usize },
    /// Erdős–Rényi: each pair is joined with this `probability`.
    Random { nodes: usize, probability: f64 },
    /// Exactly this many `edges`, chosen uniformly from all pairs.
    RandomEdges { nodes: usize, edges: usize },
    /// The stochastic block model: equal runs of nodes, with a probability for a pair `inside` one of
    /// these `blocks` and another `between` two.
    Sbm { nodes: usize, blocks: usize, inside: f64, between: f64 },
    /// Random points in the unit square, each joined to its nearest `neighbors`. An edge of length d
    /// weighs exp(−d²/σ²), where σ is the mean of those lengths.
    Sensor { nodes: usize, neighbors: usize },
}

/// A generated graph, and the truth behind it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated {
    /// The graph.
    pub graph: Graph,
    /// Each node's x and y, for a grid, a torus or sensors.
    pub coordinates: Option<Mat<f64>>,
    /// Each node's block, for a block model.
    pub blocks: Option<Vec<usize>>,
}

impl Generator {
    /// The graph for this seed.
    pub fn generate(self, seed: u64) -> Result<Graph> {
        Ok(self.generate_with(seed, &Resources::default())?.graph)
    }

    /// The graph for this seed within a memory limit, with its coordinates or blocks.
    pub fn generate_with(self, seed: u64, resources: &Resources) -> Result<Generated> {
        let (n, expected_edges) = self.size()?;
        resources.admit(
            BYTES_EACH * (n + expected_edges),
            &format!("a graph of {n:.0} nodes and {expected_edges:.0} edges"),
            "choose a smaller one",
        )?;
        let (n, random) = (n as usize, &mut ChaCha8Rng::seed_from_u64(seed));
        let (builder, mut coordinates, mut labels) = (GraphBuilder::new(Nodes::numbered(n)?), None, None);
        let mut pairs: Vec<(usize, usize)> = Vec::new();
        match self {
            Self::Path { .. } | Self::Ring { .. } => pairs.extend(line(n, matches!(self, Self::Ring { .. }))),
            Self::Grid { rows, columns } | Self::Torus { rows, columns } => {
                let closed = matches!(self, Self::Torus { .. });
                pairs.extend((0..rows).flat_map(|r| {
                    line(columns, closed).map(move |(a, b)| (r * columns + a, r * columns + b))
                }));
                pairs.extend(
                    line(rows, closed)
                        .flat_map(|(a, b)| (0..columns).map(move |c| (a * columns + c, b * columns + c))),
                );
                coordinates = Some(Mat::from_fn(n, 2, |i, axis| [i % columns, i / columns][axis] as f64));
            }
            Self::Star { .. } => pairs.extend((1..n).map(|i| (0, i))),
            Self::Complete { .. } => pairs.extend((0..n).flat_map(|i| (0..i).map(move |j| (j, i)))),
            Self::Hypercube { dimension } => {
                pairs.extend(
                    (0..n)
                        .flat_map(|i| (0..dimension).map(move |bit| (i, i | 1 << bit)))
                        .filter(|(i, j)| i != j),
                );
            }
            Self::Random { probability, .. } => {
                (0..n).for_each(|i| pairs.extend(chosen(0..i, probability, random).map(|j| (j, i))))
            }
            Self::RandomEdges { edges, .. } => {
                // Pair (j, i) with j < i has the number i(i − 1)/2 + j.
                let pair = |number: usize| {
                    let i = ((8 * number as u128 + 1).isqrt() as usize).div_ceil(2);
                    (number - i * (i - 1) / 2, i)
                };
                pairs.extend(rand::seq::index::sample(random, n * (n - 1) / 2, edges).into_iter().map(pair));
            }
            Self::Sbm { blocks, inside, between, .. } => {
                let block = |i: usize| i * blocks / n;
                for i in 0..n {
                    let first = (block(i) * n).div_ceil(blocks);
                    pairs.extend(chosen(0..first, between, random).map(|j| (j, i)));
                    pairs.extend(chosen(first..i, inside, random).map(|j| (j, i)));
                }
                labels = Some((0..n).map(block).collect());
            }
            Self::Sensor { neighbors, .. } => {
                let points = Mat::from_fn(2, n, |_, _| random.random::<f64>()).transpose().to_owned();
                let graph = Graph::knn(points.as_ref(), neighbors)?;
                return Ok(Generated { graph, coordinates: Some(points), blocks: None });
            }
        }
        let graph = builder.edges(pairs.into_iter().map(|(i, j)| (i, j, 1.0))).build()?.value;
        Ok(Generated { graph, coordinates, blocks: labels })
    }

    /// The number of nodes and about that of edges, as floats so that no size overflows.
    fn size(self) -> Result<(f64, f64)> {
        let pairs = |nodes: usize| nodes as f64 * (nodes as f64 - 1.0) / 2.0;
        let chance = |p: f64| (0.0..=1.0).contains(&p);
        let fault = match self {
            Self::Path { nodes } | Self::Ring { nodes } | Self::Star { nodes } => {
                return Ok((nodes as f64, nodes as f64));
            }
            Self::Grid { rows, columns } | Self::Torus { rows, columns } => {
                return Ok((rows as f64 * columns as f64, 2.0 * rows as f64 * columns as f64));
            }
            Self::Complete { nodes } => return Ok((nodes as f64, pairs(nodes))),
            Self::Hypercube { dimension: d @ ..31 } => {
                return Ok((f64::from(1 << d), f64::from(1 << d) * d as f64 / 2.0));
            }
            Self::Random { nodes, probability } if chance(probability) => {
                return Ok((nodes as f64, probability * pairs(nodes)));
            }
            Self::RandomEdges { nodes: nodes @ 1.., edges } if edges as f64 <= pairs(nodes) => {
                return Ok((nodes as f64, edges as f64));
            }
            Self::Sbm { nodes, blocks, inside, between }
                if chance(inside) && chance(between) && (1..=nodes).contains(&blocks) =>
            {
                return Ok((
                    nodes as f64,
                    (inside + between * (blocks - 1) as f64) / blocks as f64 * pairs(nodes),
                ));
            }
            Self::Sensor { nodes, neighbors } if (1..nodes).contains(&neighbors) => {
                return Ok((nodes as f64, nodes as f64 * neighbors as f64));
            }
            Self::Hypercube { .. } => "a hypercube has at most 30 dimensions",
            Self::Random { .. } => "the probability must lie from 0 to 1",
            Self::RandomEdges { .. } => "there are more edges than pairs of nodes",
            Self::Sbm { .. } => "the probabilities must lie from 0 to 1, and each block needs a node",
            Self::Sensor { .. } => "the neighbours must be at least 1, and fewer than the nodes",
        };
        Err(Error::Invalid(fault.into()))
    }
}

/// The edges of a path, `closed` into a ring if it has three nodes or more.
fn line(nodes: usize, closed: bool) -> impl Iterator<Item = (usize, usize)> {
    (1..nodes).map(|i| (i - 1, i)).chain((closed && nodes > 2).then(|| (0, nodes - 1)))
}

/// Each member of `range` with this probability. The gaps are geometric, so only the chosen cost time.
fn chosen(
    mut range: std::ops::Range<usize>,
    probability: f64,
    random: &mut ChaCha8Rng,
) -> impl Iterator<Item = usize> {
    let miss = (-probability).ln_1p();
    std::iter::from_fn(move || {
        range.nth(((1.0 - random.random::<f64>()).ln() / miss) as usize).filter(|_| probability > 0.0)
    })
}
