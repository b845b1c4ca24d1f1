//! The flags that ask for a picture, and say how it looks.

use std::path::{Path, PathBuf};

use spectral_gcn::analysis::Layout;
use spectral_gcn::faer::{Col, MatRef};
use spectral_gcn::io::{SignalOptions, Signals, read_colouring_with, read_labels_with, write_figure};
use spectral_gcn::plot::{Colouring, Figure, Panel, Scene, Size};
use spectral_gcn::{Complex64, Graph, Scalar};

use super::{GraphArgs, read_signals};
use crate::Result;
use crate::arguments::one_of;
use crate::context::Context;
use crate::outputs::OutputPath;
use crate::paths::has_extension;
use crate::timings::Phase;

/// The most bands of a bank that are drawn. With the response and the signal they make six panels.
const MAX_BANDS_DRAWN: usize = 4;
/// The section of the help that has these flags.
const HEADING: &str = "Drawing";

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("looks").args(["title", "size", "color_by", "name_by", "layout"]).multiple(true).requires("plot")))]
pub struct PlotArgs {
    /// Draw the result
    #[arg(long, value_name = "FILE.svg|png", value_parser = picture_path, help_heading = HEADING)]
    plot: Option<OutputPath>,
    /// The picture's title
    #[arg(long, value_name = "TEXT", help_heading = HEADING)]
    title: Option<String>,
    /// The picture's width and height in pixels, such as 1200x800
    #[arg(long, value_name = "WxH", help_heading = HEADING)]
    size: Option<Size>,
    #[command(flatten)]
    pub nodes: NodeArgs,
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
    pub fn is_given(&self) -> bool {
        self.plot.is_some()
    }

    /// Makes the panels, and writes them, if a picture is asked for.
    pub fn draw(&self, context: &Context, panels: impl FnOnce() -> Result<Vec<Panel>>) -> Result {
        let Some(path) = &self.plot else { return Ok(()) };
        context.enter(Phase::Compute);
        let mut figure = Figure::new(panels()?);
        if let Some(title) = &self.title {
            figure = figure.with_title(title);
        }
        if let Some(size) = self.size {
            figure = figure.with_size(size);
        }
        context.enter(Phase::Write);
        Ok(write_figure(path, &figure)?)
    }

    /// The same for `charts`, which the `graph` joins only if it has a `colouring`.
    pub fn draw_charts(
        &self,
        graph: &Graph,
        colouring: Option<Colouring>,
        context: &Context,
        charts: impl FnOnce() -> Result<Vec<Panel>>,
    ) -> Result {
        self.draw(context, || {
            let mut panels = charts()?;
            if let Some(colouring) = colouring {
                panels.push(Panel::coloured(colouring.name(), &self.nodes.laid_out(graph), &colouring)?);
            }
            Ok(panels)
        })
    }
}

/// How the nodes are placed and coloured.
#[derive(clap::Args)]
pub struct NodeArgs {
    /// Colour the nodes by classes or numbers: a file of node,value, an attribute, or label for a data set's own
    #[arg(long, visible_alias = "colour-by", value_name = "FILE|ATTRIBUTE", help_heading = HEADING)]
    color_by: Option<PathBuf>,
    /// The column to colour by, if that file has several
    #[arg(long, alias = "colour-column", value_name = "NAME", requires = "color_by", help_heading = HEADING)]
    color_column: Option<String>,
    /// Call the nodes by these names in pictures [default: an attribute label or name, if it tells them apart]
    #[arg(long, value_name = "FILE|ATTRIBUTE", help_heading = HEADING)]
    name_by: Option<PathBuf>,
    /// How nodes are placed: force sets communities apart, and stress follows the hops [default: auto, or a mesh's surface]
    #[arg(long, value_name = "NAME", value_parser = one_of(Layout::ALL, Layout::name), help_heading = HEADING)]
    layout: Option<Layout>,
}

impl NodeArgs {
    /// The graph in the layout that was asked for.
    pub fn laid_out(&self, graph: &Graph) -> Scene {
        self.layout.map_or_else(|| Scene::new(graph), |layout| Scene::laid_out(graph, layout))
    }

    /// The `scene` with the names of `--name-by`, which are read by these `options`.
    pub fn named(
        &self,
        scene: Scene,
        graph: &Graph,
        options: &SignalOptions,
        context: &Context,
    ) -> Result<Scene> {
        let names = match &self.name_by {
            Some(path) => Some(
                context.noted(context.read(path, |path| read_labels_with(path, graph.nodes(), options))?),
            ),
            None => options.attributes.names_of_nodes(graph.node_count()),
        };
        Ok(match names {
            Some(names) => scene.with_names(names)?,
            None => scene,
        })
    }

    pub fn has_layout(&self) -> bool {
        self.layout.is_some()
    }

    /// What `--color-by` names, for a graph that was read by these `graph_args`.
    pub fn colouring(
        &self,
        graph: &Graph,
        graph_args: &GraphArgs,
        context: &Context,
    ) -> Result<Option<Colouring>> {
        if self.color_by.is_none() {
            return Ok(None);
        }
        self.colouring_with(graph, graph_args.signal_options(context), graph_args.own_colouring(), context)
    }

    /// The same by any `options`. The colouring that comes with the graph is its `own`.
    pub fn colouring_with(
        &self,
        graph: &Graph,
        mut options: SignalOptions,
        own: Option<Colouring>,
        context: &Context,
    ) -> Result<Option<Colouring>> {
        let Some(path) = &self.color_by else { return Ok(None) };
        let is_own = ["label", "labels"].into_iter().any(|name| path == Path::new(name)) && !path.is_file();
        if is_own && own.is_some() {
            return Ok(own);
        }
        options.columns.extend(self.color_column.clone());
        let colouring = context.read(path, |path| read_colouring_with(path, graph.nodes(), &options))?;
        Ok(Some(context.noted(colouring)))
    }
}

#[derive(clap::Args)]
pub struct CoordinateArgs {
    /// Where to draw the nodes: a file or attributes of x and y, or of latitude and longitude [default: a layout]
    #[arg(long, value_name = "FILE", conflicts_with = "layout", help_heading = HEADING)]
    coordinates: Option<PathBuf>,
}

impl CoordinateArgs {
    /// The graph with a place for each node: from `--coordinates`, or else from a layout.
    pub fn scene(
        &self,
        graph: &Graph,
        graph_args: &GraphArgs,
        nodes: &NodeArgs,
        context: &Context,
    ) -> Result<Scene> {
        let options = graph_args.signal_options(context);
        let scene = match &self.coordinates {
            Some(path) => read_signals::<f64>(path, graph.nodes(), &options, context)?.scene(graph)?,
            None => nodes.laid_out(graph),
        };
        nodes.named(scene, graph, &options, context)
    }
}

/// A picture in which the graph is drawn.
#[derive(clap::Args)]
pub struct DrawingArgs {
    #[command(flatten)]
    pub plot: PlotArgs,
    #[command(flatten)]
    coordinates: CoordinateArgs,
}

impl DrawingArgs {
    /// Places the nodes, makes the panels and writes them, if a picture is asked for. `--color-by` adds a panel, and
    /// where there is none at all the graph is drawn plain.
    pub fn draw(
        &self,
        graph: &Graph,
        graph_args: &GraphArgs,
        context: &Context,
        panels: impl FnOnce(&Scene) -> Result<Vec<Panel>>,
    ) -> Result {
        self.plot.draw(context, || {
            let colouring = self.plot.nodes.colouring(graph, graph_args, context)?;
            let scene = self.coordinates.scene(graph, graph_args, &self.plot.nodes, context)?;
            let mut panels = panels(&scene)?;
            if colouring.is_some() || panels.is_empty() {
                let title = if panels.is_empty() { graph_args.name() } else { "The graph".into() };
                panels.push(plain_or_coloured(&title, &scene, colouring.as_ref())?);
            }
            Ok(panels)
        })
    }
}

/// The graph in a `colouring`, if there is one.
pub fn plain_or_coloured(title: &str, scene: &Scene, colouring: Option<&Colouring>) -> Result<Panel> {
    Ok(match colouring {
        Some(colouring) => Panel::coloured(&format!("{title}, by {}", colouring.name()), scene, colouring)?,
        None => Panel::graph(title, scene),
    })
}

/// The panel of a signal, or if it is complex, those of its modulus and of its phase.
pub fn signal_panels<T: Scalar>(
    title: &str,
    scene: &Scene,
    values: MatRef<'_, T>,
    column: usize,
) -> Result<Vec<Panel>> {
    let values = values.col(column);
    if values.iter().all(|value| value.im() == 0.0) {
        return Ok(vec![Panel::signal(title, scene, values)?]);
    }
    let moduli = Col::from_iter(values.iter().map(|value| value.modulus()));
    let complex = Col::from_iter(values.iter().map(|value| Complex64::new(value.re(), value.im())));
    Ok(vec![
        Panel::signal(&format!("{title}: modulus"), scene, moduli.as_ref())?,
        Panel::phases(&format!("{title}: phase in degrees"), scene, complex.as_ref())?,
    ])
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
    let mut panels = signal_panels(name, scene, before.values.as_ref(), 0)?;
    for band in 0..bands.min(MAX_BANDS_DRAWN) {
        let title = if bands == 1 { format!("{name}, {how}") } else { format!("{name}, band {band}") };
        panels.extend(signal_panels(&title, scene, after, band)?);
    }
    Ok(panels)
}
