//! The flags that ask for a picture.

use std::path::{Path, PathBuf};

use spectral_gcn::faer::MatRef;
use spectral_gcn::io::{Signals, write_figure};
use spectral_gcn::plot::{Figure, Panel, Scene};
use spectral_gcn::{Graph, Scalar};

use super::{GraphArgs, read_signals};
use crate::Result;
use crate::context::Context;
use crate::outputs::OutputPath;
use crate::paths::has_extension;
use crate::timings::Phase;

/// The most bands of a bank that are drawn. With the response and the signal they make six panels.
const MAX_BANDS_DRAWN: usize = 4;

#[derive(clap::Args)]
pub struct PlotArgs {
    /// Draw the result
    #[arg(long, value_name = "FILE.svg|png", value_parser = picture_path)]
    plot: Option<OutputPath>,
}

/// A path whose extension is that of a picture.
fn picture_path(text: &str) -> Result<OutputPath, String> {
    let path = Path::new(text);
    if !has_extension(path, "svg") && !has_extension(path, "png") {
        return Err("expected a name that ends in .svg or .png".into());
    }
    Ok(path.as_os_str().to_owned().into())
}

impl PlotArgs {
    /// Makes the panels, and writes them, if a picture is asked for.
    pub fn draw(&self, context: &Context, panels: impl FnOnce() -> Result<Vec<Panel>>) -> Result {
        let Some(path) = &self.plot else { return Ok(()) };
        context.enter(Phase::Compute);
        let figure = Figure::new(panels()?);
        context.enter(Phase::Write);
        Ok(write_figure(path, &figure)?)
    }
}

#[derive(clap::Args)]
pub struct SceneArgs {
    /// Where to draw the nodes: a file or attributes of x and y, or of latitude and longitude [default: a layout, or a mesh's front]
    #[arg(long, value_name = "FILE")]
    coordinates: Option<PathBuf>,
}

impl SceneArgs {
    /// The graph with a place for each node: from `--coordinates`, or else from a layout.
    pub fn scene(&self, graph: &Graph, graph_args: &GraphArgs, context: &Context) -> Result<Scene> {
        let Some(path) = &self.coordinates else {
            return Ok(graph_args
                .mesh()
                .map_or_else(|| Scene::new(graph), |mesh| Scene::of_mesh(graph, mesh)));
        };
        let options = graph_args.signal_options(context);
        let coordinates = read_signals::<f64>(path, graph.nodes(), &options, context)?;
        Ok(Scene::at(graph, coordinates.plane().as_ref())?)
    }
}

/// A picture in which the graph is drawn.
#[derive(clap::Args)]
pub struct DrawingArgs {
    #[command(flatten)]
    pub plot: PlotArgs,
    #[command(flatten)]
    scene: SceneArgs,
}

impl DrawingArgs {
    /// Places the nodes, makes the panels and writes them, if a picture is asked for.
    pub fn draw(
        &self,
        graph: &Graph,
        graph_args: &GraphArgs,
        context: &Context,
        panels: impl FnOnce(&Scene) -> Result<Vec<Panel>>,
    ) -> Result {
        self.plot.draw(context, || panels(&self.scene.scene(graph, graph_args, context)?))
    }
}

/// Panels of the first signal and of its result, which has this many `bands`. `how` is a word such as "filtered".
pub fn before_and_after<T: Scalar>(
    scene: &Scene,
    before: &Signals<T>,
    how: &str,
    after: MatRef<'_, T>,
    bands: usize,
) -> Result<Vec<Panel>> {
    let name = &before.names[0];
    let mut panels = vec![Panel::signal(name, scene, before.values.col(0))?];
    for band in 0..bands.min(MAX_BANDS_DRAWN) {
        let title = if bands == 1 { format!("{name}, {how}") } else { format!("{name}, band {band}") };
        panels.push(Panel::signal(&title, scene, after.col(band))?);
    }
    Ok(panels)
}
