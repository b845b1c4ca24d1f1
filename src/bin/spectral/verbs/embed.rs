//! `spectral embed`

use spectral_gcn::io::Table;
use spectral_gcn::plot::{Panel, Scene};
use spectral_gcn::{Eigenmap, Laplacian, SpectrumOptions};

use crate::Result;
use crate::arguments::{self, one_of};
use crate::context::Context;
use crate::flags::{GraphArgs, PlotArgs};

/// Give each node coordinates from the lowest eigenvectors: Laplacian eigenmaps, or positional encodings
///
/// The constant eigenvector is left out, and each component has its own vectors.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral embed data/karate.csv -k 2")]
pub struct Args {
    /// The number of coordinates
    #[arg(short = 'k', value_name = "N", default_value_t = 2, value_parser = arguments::positive)]
    count: usize,
    /// Which Laplacian; Belkin and Niyogi's is random-walk
    #[arg(long, value_name = "NAME", default_value_t, value_parser = one_of(Laplacian::ALL, Laplacian::name))]
    laplacian: Laplacian,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    graph: GraphArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output().and(self.graph.real_only())?;
        let graph = self.graph.read(context)?;
        let (laplacian, mut options) = (graph.laplacian(self.laplacian), SpectrumOptions::default());
        (options.count, options.resources) = (Some(self.count), context.resources());
        let map = Eigenmap::with(&laplacian, &options)?;
        context.notes(&[laplacian.notes(), &map.notes].concat());
        self.plot.draw(context, || {
            let (points, scene) = (map.coordinates.as_ref(), Scene::new(&graph));
            let mut panels = vec![Panel::signal("u1 on the graph", &scene, points.col(0))?];
            if self.count > 1 {
                panels.insert(
                    0,
                    Panel::signal(
                        "The embedding: u1 to the right, u2 upwards",
                        &Scene::at(&graph, points)?,
                        points.col(0),
                    )?,
                );
            }
            Ok(panels)
        })?;
        let names = Vec::from_iter((1..=self.count).map(|j| format!("u{j}")));
        context.emit(&Table::of_signals(graph.nodes(), &names, map.coordinates.as_ref())?)
    }
}
