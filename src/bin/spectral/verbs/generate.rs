//! `spectral generate`

use clap::ValueEnum;
use spectral_gcn::io::SignalOptions;
use spectral_gcn::io::{Cell, Table};
use spectral_gcn::nn::Labels;
use spectral_gcn::plot::{Colouring, Panel, Scene};
use spectral_gcn::{Generated, Generator};

use crate::arguments::{finite, positive};
use crate::context::Context;
use crate::flags::{PlotArgs, plain_or_coloured};
use crate::outputs::{OutputPath, check_table_format};
use crate::timings::Phase;
use crate::{Failure, Result};

// The defaults are judgements, which give small and sparse graphs. The help below states them too.
const DEFAULT_NODES: usize = 100;
const DEFAULT_DIMENSION: usize = 4;
const DEFAULT_BLOCKS: usize = 2;
const DEFAULT_NEIGHBORS: usize = 6;
/// A node's expected number of edges: in a random graph, inside its block, and to other blocks.
const DEFAULT_DEGREE: f64 = 8.0;
const DEFAULT_DEGREE_INSIDE: f64 = 12.0;
const DEFAULT_DEGREE_BETWEEN: f64 = 2.0;

/// Make a graph by rule or by chance, as an edge list
///
/// The nodes are 0, 1, …. A node without edges is a row of weight 0. --seed picks the random graph.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral generate grid --rows 3 --columns 4")]
pub struct Args {
    /// The family of graphs
    kind: Kind,
    /// The number of nodes [default: 100]
    #[arg(short, long, value_name = "N", value_parser = positive)]
    nodes: Option<usize>,
    /// grid, torus: the number of rows [default: 10]
    #[arg(long, value_name = "R", value_parser = positive, conflicts_with = "nodes")]
    rows: Option<usize>,
    /// grid, torus: the number of columns [default: as many as rows]
    #[arg(long, value_name = "C", value_parser = positive, conflicts_with = "nodes")]
    columns: Option<usize>,
    /// hypercube: the dimension [default: 4]
    #[arg(long, value_name = "D", conflicts_with = "nodes")]
    dimension: Option<usize>,
    /// random: the probability of each edge [default: that of a mean degree of 8]
    #[arg(short, long, value_name = "P", value_parser = finite)]
    probability: Option<f64>,
    /// random: exactly this many edges
    #[arg(long, value_name = "M", conflicts_with = "probability")]
    edges: Option<usize>,
    /// sbm: the number of blocks [default: 2]
    #[arg(long, value_name = "B", value_parser = positive)]
    blocks: Option<usize>,
    /// sbm: the probability of an edge inside a block [default: that of 12 such edges per node]
    #[arg(long, value_name = "P", value_parser = finite)]
    inside: Option<f64>,
    /// sbm: the probability of an edge between blocks [default: that of 2 such edges per node]
    #[arg(long, value_name = "P", value_parser = finite)]
    between: Option<f64>,
    /// sensor: the nearest neighbours that each node is joined to [default: 6]
    #[arg(short = 'k', long, value_name = "K", value_parser = positive)]
    neighbors: Option<usize>,
    /// grid, torus, sensor: also write node,x,y
    #[arg(long, value_name = "FILE")]
    save_coordinates: Option<OutputPath>,
    /// sbm: also write each node's block as node,label
    #[arg(long, value_name = "FILE")]
    save_labels: Option<OutputPath>,
    #[command(flatten)]
    plot: PlotArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    Path,
    #[value(alias = "cycle")]
    Ring,
    Grid,
    Torus,
    Star,
    Complete,
    Hypercube,
    Random,
    Sbm,
    Sensor,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        self.check_flags()?;
        check_table_format(self.save_coordinates.as_deref())?;
        check_table_format(self.save_labels.as_deref())?;
        context.check_output_of_text()?;
        context.enter(Phase::Compute);
        let generated = self.generator()?.generate_with(context.seed(), &context.resources())?;
        let graph = &generated.graph;
        self.plot.draw(context, || Ok(vec![self.panel(&generated, context)?]))?;
        context.enter(Phase::Write);
        self.save_node_values(&generated, context)?;
        context.emit(&Table::of_edges(graph))
    }

    /// The graph at its own coordinates, if it has any. Its blocks are its labels.
    fn panel(&self, generated: &Generated, context: &Context) -> Result<Panel> {
        let graph = &generated.graph;
        let blocks = generated.blocks.as_ref().map(|labels| {
            Colouring::of_classes("label", Labels::new(labels.iter().map(|label| Some(label.to_string()))))
        });
        let mut options = SignalOptions::default();
        options.resources = context.resources();
        let colouring = self.plot.nodes.colouring_with(graph, options.clone(), blocks, context)?;
        let scene = match &generated.coordinates {
            Some(points) if !self.plot.nodes.has_layout() => Scene::at(graph, points.as_ref())?,
            _ => self.plot.nodes.laid_out(graph),
        };
        let scene = self.plot.nodes.named(scene, graph, &options, context)?;
        let title = format!("{} nodes and {} edges", graph.node_count(), graph.edge_count());
        plain_or_coloured(&title, &scene, colouring.as_ref())
    }

    /// Writes the files of `--save-coordinates` and `--save-labels`.
    fn save_node_values(&self, generated: &Generated, context: &Context) -> Result {
        let nodes = generated.graph.nodes();
        let options = context.table_options();
        if let Some(path) = &self.save_coordinates
            && let Some(points) = &generated.coordinates
        {
            Table::of_signals(nodes, &["x".into(), "y".into()], points.as_ref())?.save(path, &options)?;
        }
        if let Some(path) = &self.save_labels
            && let Some(blocks) = &generated.blocks
        {
            let table = Table::new(["node", "label"], nodes.len(), |i, row| {
                row.extend([Cell::Text(nodes.name(i).into()), Cell::Integer(blocks[i])])
            });
            table.save(path, &options)?;
        }
        Ok(())
    }

    /// Refuses the flags of another kind of graph, which would be ignored in silence.
    fn check_flags(&self) -> Result {
        use Kind::*;
        let only_for = |kinds: &[Kind], flags_are: &str, is_given: bool| {
            if is_given && !kinds.contains(&self.kind) {
                return Err(Failure::Usage(format!(
                    "{flags_are} not for this kind of graph; see generate --help"
                )));
            }
            Ok(())
        };
        only_for(&[Grid, Torus], "--rows and --columns are", self.rows.is_some() || self.columns.is_some())?;
        only_for(&[Hypercube], "--dimension is", self.dimension.is_some())?;
        only_for(
            &[Random],
            "--probability and --edges are",
            self.probability.is_some() || self.edges.is_some(),
        )?;
        let describes_blocks = self.blocks.is_some() || self.inside.is_some() || self.between.is_some();
        only_for(&[Sbm], "--blocks, --inside and --between are", describes_blocks)?;
        only_for(&[Sensor], "--neighbors is", self.neighbors.is_some())?;
        only_for(&[Grid, Torus, Sensor], "--save-coordinates is", self.save_coordinates.is_some())?;
        only_for(&[Sbm], "--save-labels is", self.save_labels.is_some())
    }

    /// The generator that the flags describe, with defaults for those that are not given.
    fn generator(&self) -> Result<Generator> {
        let nodes = self.nodes.unwrap_or(DEFAULT_NODES);
        Ok(match self.kind {
            Kind::Path => Generator::Path { nodes },
            Kind::Ring => Generator::Ring { nodes },
            Kind::Grid => {
                let (rows, columns) = self.rows_and_columns(nodes)?;
                Generator::Grid { rows, columns }
            }
            Kind::Torus => {
                let (rows, columns) = self.rows_and_columns(nodes)?;
                Generator::Torus { rows, columns }
            }
            Kind::Star => Generator::Star { nodes },
            Kind::Complete => Generator::Complete { nodes },
            Kind::Hypercube => Generator::Hypercube { dimension: self.hypercube_dimension()? },
            Kind::Random => self.random_graph(nodes),
            Kind::Sbm => self.block_model(nodes),
            Kind::Sensor => {
                let neighbors = self.neighbors.unwrap_or(DEFAULT_NEIGHBORS.min(nodes - 1));
                Generator::Sensor { nodes, neighbors }
            }
        })
    }

    /// A grid is square unless both of its sides are given.
    fn rows_and_columns(&self, nodes: usize) -> Result<(usize, usize)> {
        let side = nodes.isqrt();
        if side * side != nodes {
            return Err(wrong_node_count(nodes, "a square number, or --rows and --columns"));
        }
        let rows = self.rows.or(self.columns).unwrap_or(side);
        Ok((rows, self.columns.unwrap_or(rows)))
    }

    fn hypercube_dimension(&self) -> Result<usize> {
        match self.nodes {
            None => Ok(self.dimension.unwrap_or(DEFAULT_DIMENSION)),
            Some(nodes) if nodes.is_power_of_two() => Ok(nodes.ilog2() as usize),
            Some(nodes) => Err(wrong_node_count(nodes, "a power of two, or --dimension")),
        }
    }

    fn random_graph(&self, nodes: usize) -> Generator {
        if let Some(edges) = self.edges {
            return Generator::RandomEdges { nodes, edges };
        }
        let probability = self.probability.unwrap_or(edge_probability(DEFAULT_DEGREE, nodes - 1));
        Generator::Random { nodes, probability }
    }

    fn block_model(&self, nodes: usize) -> Generator {
        let blocks = self.blocks.unwrap_or(DEFAULT_BLOCKS);
        let block_size = nodes / blocks;
        Generator::Sbm {
            nodes,
            blocks,
            inside: self.inside.unwrap_or(edge_probability(DEFAULT_DEGREE_INSIDE, block_size)),
            between: self.between.unwrap_or(edge_probability(DEFAULT_DEGREE_BETWEEN, nodes - block_size)),
        }
    }
}

/// The probability at which a node has `degree` edges on average, among so many possible `neighbors`.
fn edge_probability(degree: f64, neighbors: usize) -> f64 {
    (degree / neighbors.max(1) as f64).min(1.0)
}

fn wrong_node_count(nodes: usize, remedy: &str) -> Failure {
    Failure::Usage(format!("{nodes} nodes do not make this shape; give {remedy}"))
}
