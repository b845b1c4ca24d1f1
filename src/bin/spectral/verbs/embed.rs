//! `spectral embed`

use spectral_gcn::faer::{Mat, MatRef};
use spectral_gcn::io::Table;
use spectral_gcn::plot::{Panel, Scene};
use spectral_gcn::{Complex64, Eigenmap, Graph, Laplacian, Scalar, SpectrumOptions};

use crate::Result;
use crate::arguments::{self, one_of};
use crate::context::Context;
use crate::flags::{GraphArgs, PlotArgs};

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
        panels: fn(&Graph, MatRef<'_, T>) -> Result<Vec<Panel>>,
        context: &Context,
    ) -> Result {
        context.notes(&map.notes);
        let coordinates = map.coordinates.as_ref();
        self.plot.draw(context, || panels(graph, coordinates))?;
        let names: Vec<String> = (1..=self.count).map(|j| format!("u{j}")).collect();
        context.emit(&Table::of_signals(graph.nodes(), &names, coordinates)?)
    }
}

/// The nodes at their first two coordinates, if they have two, and the first on a layout of the graph.
fn real_panels(graph: &Graph, coordinates: MatRef<'_, f64>) -> Result<Vec<Panel>> {
    let u1 = coordinates.col(0);
    let mut panels = Vec::new();
    if coordinates.ncols() > 1 {
        let scene = Scene::at(graph, coordinates)?;
        panels.push(Panel::signal("The embedding: u1 to the right, u2 upwards", &scene, u1)?);
    }
    panels.push(Panel::signal("u1 on the graph", &Scene::new(graph), u1)?);
    Ok(panels)
}

/// The nodes at their first coordinate in the complex plane, where a flow goes round, and its phase on a layout.
fn magnetic_panels(graph: &Graph, coordinates: MatRef<'_, Complex64>) -> Result<Vec<Panel>> {
    let u1 = coordinates.col(0);
    let places = Mat::from_fn(u1.nrows(), 2, |i, axis| if axis == 0 { u1[i].re } else { u1[i].im });
    Ok(vec![
        Panel::phases("The embedding: u1 in the complex plane", &Scene::at(graph, places.as_ref())?, u1)?,
        Panel::phases("The phase of u1 on the graph, in degrees", &Scene::new(graph), u1)?,
    ])
}
