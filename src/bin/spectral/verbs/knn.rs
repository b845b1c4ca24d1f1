//! `spectral knn`

use std::path::PathBuf;

use spectral_gcn::io::{Cell, SignalOptions, Signals, Table, read_points_with};
use spectral_gcn::plot::Scene;
use spectral_gcn::{Graph, KnnOptions, Metric, Nodes};

use crate::Result;
use crate::arguments::{self, one_of};
use crate::context::Context;
use crate::flags::{PlotArgs, SignalArgs, plain_or_coloured};

/// Make a graph from points, by joining each to its nearest neighbours
///
/// An edge of length d weighs exp(−d²/σ²). Columns that are called latitude and longitude are places on the Earth.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral knn data/sensors.csv -k 6")]
pub struct Args {
    /// A row per point: its name, if it has one, and its coordinates
    points: PathBuf,
    /// The neighbours of each point [default: 8]
    #[arg(short = 'k', value_name = "N", value_parser = arguments::positive)]
    count: Option<usize>,
    /// The width of the weights, or local for each point's own [default: the mean distance to a neighbour]
    #[arg(long, value_name = "σ|local", value_parser = Sigma::parse)]
    sigma: Option<Sigma>,
    /// The distance; cosine is 1 − cos θ, and ignores the points' lengths
    #[arg(long, value_name = "NAME", default_value_t, value_parser = one_of(Metric::ALL, Metric::name))]
    metric: Metric,
    /// First give each column the mean 0 and the standard deviation 1, for columns in different units
    #[arg(long, visible_alias = "standardise")]
    standardize: bool,
    /// The two columns are latitude and longitude, whatever they are called
    #[arg(long)]
    geographic: bool,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    reading: SignalArgs,
}

/// The value of `--sigma`.
#[derive(Clone, Copy)]
enum Sigma {
    Global(f64),
    Local,
}

impl Sigma {
    fn parse(text: &str) -> Result<Self, String> {
        if text == "local" {
            return Ok(Self::Local);
        }
        arguments::finite(text).map(Self::Global).map_err(|expected| format!("{expected}, or local"))
    }
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output_of_text()?;
        let (nodes, points) = self.read_points(context)?;
        let graph = context.noted(points.knn(nodes, &self.options(context))?);
        self.plot.draw(context, || {
            let mut options = SignalOptions::default();
            options.raw_names = context.raw_names();
            options.resources = context.resources();
            let scene = self.plot.nodes.named(self.scene(&graph, points)?, &graph, &options, context)?;
            let colouring = self.plot.nodes.colouring_with(&graph, options, None, context)?;
            Ok(vec![plain_or_coloured("The nearest neighbours", &scene, colouring.as_ref())?])
        })?;

        let edges: Vec<_> = graph.edges().collect();
        context.emit(&Table::new(["source", "target", "weight"], edges.len(), |edge, row| {
            let (source, target, weight) = edges[edge];
            row.push(Cell::Text(graph.nodes().name(source).into()));
            row.push(Cell::Text(graph.nodes().name(target).into()));
            row.push(Cell::Number(weight));
        }))
    }

    fn read_points(&self, context: &Context) -> Result<(Nodes, Signals)> {
        let mut reading = self.reading.applied(SignalOptions::default());
        reading.resources = context.resources();
        reading.raw_names = context.raw_names();
        Ok(context.noted(context.read(&self.points, |path| read_points_with(path, &reading))?))
    }

    fn options(&self, context: &Context) -> KnnOptions {
        let mut options = KnnOptions::default();
        options.count = self.count;
        match self.sigma {
            Some(Sigma::Global(sigma)) => options.sigma = Some(sigma),
            Some(Sigma::Local) => options.local_sigma = true,
            None => {}
        }
        options.metric = self.metric;
        options.standardize = self.standardize;
        options.geographic = self.geographic;
        options.resources = context.resources();
        options
    }

    /// The graph at its points, if a map or a plane can show them, and otherwise in a layout.
    fn scene(&self, graph: &Graph, mut points: Signals) -> Result<Scene> {
        if self.geographic && points.geographic().is_none() {
            points.names = vec!["latitude".into(), "longitude".into()];
        }
        // Columns that need standardising have different units, and a plane would show only the widest.
        let fits_a_plane = (2..=3).contains(&points.names.len()) && !self.standardize;
        if (points.geographic().is_some() || fits_a_plane) && !self.plot.nodes.has_layout() {
            Ok(points.scene(graph)?)
        } else {
            Ok(self.plot.nodes.laid_out(graph))
        }
    }
}
