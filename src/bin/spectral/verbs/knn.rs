//! `spectral knn`

use std::path::PathBuf;

use spectral_gcn::KnnOptions;
use spectral_gcn::io::{Cell, SignalOptions, Table, read_points_with};
use spectral_gcn::plot::{Panel, Scene};

use crate::context::Context;
use crate::flags::{PlotArgs, SignalArgs};
use crate::paths::same_file;
use crate::{Failure, Result, arguments};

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
    /// The width of the weights [default: the mean distance to a neighbour]
    #[arg(long, value_name = "σ", value_parser = arguments::finite)]
    sigma: Option<f64>,
    /// The two columns are latitude and longitude, whatever they are called
    #[arg(long)]
    geographic: bool,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    reading: SignalArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output()?;
        if context.output().is_some_and(|path| same_file(path, &self.points)) {
            return Err(Failure::Usage(
                "-o names the points themselves; write the graph to another file".into(),
            ));
        }
        let mut reading = self.reading.applied(SignalOptions::default());
        reading.raw_names = context.raw_names();
        let (nodes, mut points) =
            context.noted(context.read(&self.points, |path| read_points_with(path, &reading))?);
        let mut options = KnnOptions::default();
        (options.count, options.sigma) = (self.count, self.sigma);
        (options.geographic, options.resources) = (self.geographic, context.resources());
        if points.geographic().is_none() {
            let names = &points.names[..points.names.len().min(6)];
            context.remark(format_args!(
                "the {} coordinates are {}{}",
                points.names.len(),
                names.join(", ").escape_debug(),
                if names.len() < points.names.len() { ", …" } else { "" }
            ));
        }
        let graph = context.noted(points.knn(nodes, &options)?);
        if self.geographic && points.geographic().is_none() {
            points.names = vec!["latitude".into(), "longitude".into()];
        }
        self.plot.draw(context, || {
            let scene = if points.geographic().is_some() || (2..=3).contains(&points.names.len()) {
                Scene::at(&graph, points.plane().as_ref())?
            } else {
                Scene::new(&graph)
            };
            Ok(vec![Panel::graph("The nearest neighbours", &scene)])
        })?;
        let edges = Vec::from_iter(graph.edges());
        context.emit(&Table::new(["source", "target", "weight"], edges.len(), |at, row| {
            let (i, j, weight) = edges[at];
            row.extend([i, j].map(|node| Cell::Text(graph.nodes().name(node).into())));
            row.push(Cell::Number(weight));
        }))
    }
}
