//! Graphs by rule and by chance, in time linear in their nodes and edges.

mod edges;

use faer::Mat;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use edges::{Ends, Pair};

use super::{Graph, GraphBuilder, Nodes};
use crate::error::{Error, Result};
use crate::resources::Resources;

/// An estimate of the memory that a node or an edge takes, at the peak of building.
const BYTES_PER_NODE_OR_EDGE: f64 = 64.0;
/// The largest d for which 2ᵈ nodes are within [`Nodes::MAX`].
const MAX_HYPERCUBE_DIMENSION: usize = 30;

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
        self.check()?;
        let Size { nodes, edges } = self.size();
        resources.admit(
            BYTES_PER_NODE_OR_EDGE * (nodes + edges),
            &format!("a graph of {nodes:.0} nodes and {edges:.0} edges"),
            "choose a smaller one",
        )?;
        let n = nodes as usize;
        let builder = GraphBuilder::new(Nodes::numbered(n)?);
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let pairs: Vec<Pair> = match self {
            Self::Path { .. } => edges::path(n, Ends::Open).collect(),
            Self::Ring { .. } => edges::path(n, Ends::Joined).collect(),
            Self::Grid { rows, columns } => edges::grid(rows, columns, Ends::Open),
            Self::Torus { rows, columns } => edges::grid(rows, columns, Ends::Joined),
            Self::Star { .. } => (1..n).map(|i| (0, i)).collect(),
            Self::Complete { .. } => edges::complete(n),
            Self::Hypercube { dimension } => edges::hypercube(dimension),
            Self::Random { probability, .. } => edges::erdos_renyi(n, probability, random),
            Self::RandomEdges { edges, .. } => edges::random_edges(n, edges, random),
            Self::Sbm { blocks, inside, between, .. } => {
                edges::block_model(n, blocks, inside, between, random)
            }
            Self::Sensor { neighbors, .. } => return sensor_network(n, neighbors, random),
        };
        let graph = builder.edges(pairs.into_iter().map(|(i, j)| (i, j, 1.0))).build()?.value;

        let mut generated = Generated { graph, coordinates: None, blocks: None };
        if let Self::Grid { columns, .. } | Self::Torus { columns, .. } = self {
            let coordinate = |i: usize, axis: usize| if axis == 0 { i % columns } else { i / columns };
            generated.coordinates = Some(Mat::from_fn(n, 2, |i, axis| coordinate(i, axis) as f64));
        }
        if let Self::Sbm { blocks, .. } = self {
            generated.blocks = Some((0..n).map(|i| edges::block_of(i, n, blocks)).collect());
        }
        Ok(generated)
    }

    /// Refuses parameters that make no graph of the family.
    fn check(self) -> Result<()> {
        let is_probability = |p: f64| (0.0..=1.0).contains(&p);
        let require =
            |holds: bool, message: &str| if holds { Ok(()) } else { Err(Error::Invalid(message.into())) };
        match self {
            Self::Hypercube { dimension } => require(
                dimension <= MAX_HYPERCUBE_DIMENSION,
                &format!("a hypercube has at most {MAX_HYPERCUBE_DIMENSION} dimensions"),
            ),
            Self::Random { probability, .. } => {
                require(is_probability(probability), "the probability must lie from 0 to 1")
            }
            Self::RandomEdges { nodes, edges } => require(
                nodes > 0 && edges as f64 <= pair_count(nodes),
                "there are more edges than pairs of nodes",
            ),
            Self::Sbm { nodes, blocks, inside, between } => require(
                is_probability(inside) && is_probability(between) && (1..=nodes).contains(&blocks),
                "the probabilities must lie from 0 to 1, and each block needs a node",
            ),
            Self::Sensor { nodes, neighbors } => require(
                (1..nodes).contains(&neighbors),
                "the neighbours must be at least 1, and fewer than the nodes",
            ),
            _ => Ok(()),
        }
    }

    /// How large the graph will be, for parameters that have been checked.
    fn size(self) -> Size {
        let size = |nodes: usize, edges: f64| Size { nodes: nodes as f64, edges };
        match self {
            Self::Path { nodes } | Self::Ring { nodes } | Self::Star { nodes } => size(nodes, nodes as f64),
            Self::Grid { rows, columns } | Self::Torus { rows, columns } => {
                let nodes = rows as f64 * columns as f64;
                Size { nodes, edges: 2.0 * nodes }
            }
            Self::Complete { nodes } => size(nodes, pair_count(nodes)),
            Self::Hypercube { dimension } => {
                let nodes = 1 << dimension;
                size(nodes, nodes as f64 * dimension as f64 / 2.0)
            }
            Self::Random { nodes, probability } => size(nodes, probability * pair_count(nodes)),
            Self::RandomEdges { nodes, edges } => size(nodes, edges as f64),
            Self::Sbm { nodes, blocks, inside, between } => {
                let mean_probability = (inside + between * (blocks - 1) as f64) / blocks as f64;
                size(nodes, mean_probability * pair_count(nodes))
            }
            Self::Sensor { nodes, neighbors } => size(nodes, nodes as f64 * neighbors as f64),
        }
    }
}

/// The number of nodes, and about that of edges. They are floats, so that no size overflows.
struct Size {
    nodes: f64,
    edges: f64,
}

/// The number of pairs among so many nodes.
fn pair_count(nodes: usize) -> f64 {
    nodes as f64 * (nodes as f64 - 1.0) / 2.0
}

/// The nearest-neighbour graph of `n` random points in the unit square.
fn sensor_network(n: usize, neighbors: usize, random: &mut ChaCha8Rng) -> Result<Generated> {
    // `from_fn` fills a column at a time, so each point draws its x and then its y.
    let points = Mat::from_fn(2, n, |_, _| random.random::<f64>()).transpose().to_owned();
    let graph = Graph::knn(points.as_ref(), neighbors)?;
    Ok(Generated { graph, coordinates: Some(points), blocks: None })
}
