//! `spectral embed`

use spectral_gcn::faer::{Mat, MatRef};
use spectral_gcn::io::Table;
use spectral_gcn::plot::{Colouring, Panel, Scene};
use spectral_gcn::{Complex64, Eigenmap, Graph, Laplacian, Scalar, SpectrumOptions};

use crate::Result;
use crate::arguments::{self, one_of};
use crate::context::Context;
use crate::flags::{GraphArgs, PlotArgs, plain_or_coloured};

/// Give each node coordinates from the lowest eigenvectors: Laplacian eigenmaps, or positional encodings
///
/// The constant eigenvector is left out, and each component has its own vectors. With --charge the coordinates are
/// complex, and start at the lowest eigenvector, whose phase follows the direction of the edges.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral embed data/karate.csv -k 2")]
pub struct Args {
    /// The number of coordinates
    #[arg(short = 'k', value_name = "N", default_value_t = 2, value_parser = arguments::positive)]
    count: usize,
    /// Which Laplacian; Belkin and Niyogi's is random-walk [default: normalized, and on a mesh random-walk]
    #[arg(long, value_name = "NAME", value_parser = one_of(Laplacian::ALL, Laplacian::name))]
    laplacian: Option<Laplacian>,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    graph: GraphArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output()?;
        let graph = self.graph.read(context)?;
        let mut options = SpectrumOptions::default();
        options.count = Some(self.count);
        options.resources = context.resources();
        let kind = self.laplacian.unwrap_or(graph.usual_laplacian());
        if let Some(charge) = self.graph.charge {
            let laplacian = graph.magnetic_laplacian(kind, charge)?;
            context.notes(laplacian.notes());
            self.show(&Eigenmap::magnetic_with(&laplacian, &options)?, &graph, magnetic_panels, context)
        } else {
            let laplacian = graph.laplacian(kind);
            context.notes(laplacian.notes());
            self.show(&Eigenmap::with(&laplacian, &options)?, &graph, real_panels, context)
        }
    }

    /// Draws and prints the coordinates.
    fn show<T: Scalar>(
        &self,
        map: &Eigenmap<T>,
        graph: &Graph,
        panels: fn(&Picture, MatRef<'_, T>) -> Result<Vec<Panel>>,
        context: &Context,
    ) -> Result {
        context.notes(&map.notes);
        let coordinates = map.coordinates.as_ref();
        self.plot.draw(context, || {
            let colouring = self.plot.nodes.colouring(graph, &self.graph, context)?;
            let options = self.graph.signal_options(context);
            let named = |scene: Scene| self.plot.nodes.named(scene, graph, &options, context);
            panels(&Picture { laid_out: named(self.plot.nodes.laid_out(graph))?, colouring }, coordinates)
        })?;
        let names: Vec<String> = (1..=self.count).map(|j| format!("u{j}")).collect();
        context.emit(&Table::of_signals(graph.nodes(), &names, coordinates)?)
    }
}

/// What a picture of the coordinates needs besides them.
struct Picture {
    laid_out: Scene,
    colouring: Option<Colouring>,
}

/// The nodes at their first two coordinates, if they have two, and the first on a layout of the graph.
fn real_panels(picture: &Picture, coordinates: MatRef<'_, f64>) -> Result<Vec<Panel>> {
    let u1 = coordinates.col(0);
    let on_graph = Panel::signal("u1 on the graph", &picture.laid_out, u1)?;
    let colouring = picture.colouring.as_ref();
    let mut panels = Vec::new();
    if coordinates.ncols() > 1 {
        let whole = picture.laid_out.moved_to(coordinates)?.with_axis_titles("u1", "u2");
        let close_up = whole.close_up().map(|scene| ("A close-up", scene));
        for (title, scene) in [("The embedding", whole)].into_iter().chain(close_up) {
            panels.push(match colouring {
                Some(_) => plain_or_coloured(title, &scene, colouring)?,
                None => Panel::signal(title, &scene, u1)?,
            });
        }
    } else if colouring.is_some() {
        panels.push(plain_or_coloured("The graph", &picture.laid_out, colouring)?);
    }
    panels.push(on_graph);
    Ok(panels)
}

/// The nodes at their first coordinate in the complex plane, where a flow goes round, and its phase on a layout.
fn magnetic_panels(picture: &Picture, coordinates: MatRef<'_, Complex64>) -> Result<Vec<Panel>> {
    let u1 = coordinates.col(0);
    let places = Mat::from_fn(u1.nrows(), 2, |i, axis| if axis == 0 { u1[i].re } else { u1[i].im });
    let scene = picture.laid_out.moved_to(places.as_ref())?.with_axis_titles("real part", "imaginary part");
    let title = "The embedding: u1 in the complex plane";
    let in_plane = match picture.colouring.as_ref() {
        None => Panel::phases(title, &scene, u1)?,
        colouring => plain_or_coloured(title, &scene, colouring)?,
    };
    Ok(vec![in_plane, Panel::phases("The phase of u1 on the graph, in degrees", &picture.laid_out, u1)?])
}
