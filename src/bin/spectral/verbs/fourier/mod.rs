//! `spectral fourier`

mod matrix;

use std::path::{Path, PathBuf};

use spectral_gcn::io::{Cell, Signals, Table, TableFormat, read_coefficients_with, write_basis_with};
use spectral_gcn::plot::Panel;
use spectral_gcn::{
    Density, DensityOptions, Eigenmap, Eigenvalues, Graph, Laplacian, LaplacianMatrix, Scalar, Spectrum,
    SpectrumOptions,
};

use crate::context::Context;
use crate::explanation::explain;
use crate::flags::{
    BasisArgs, DrawingArgs, LaplacianArgs, MassArgs, OnLaplacian, SignalArgs, read_signals, signal_panels,
};
use crate::outputs::OutputPath;
use crate::paths::has_extension;
use crate::terminal::number;
use crate::timings::Phase;
use crate::{Failure, Result, arguments};

/// How many panels the picture of a spectrum has. Eigenvectors fill those that the charts leave.
const PANELS: usize = 6;

/// Decompose the Laplacian into U·Λ·Uᵀ, and transform signals to and from that basis
///
/// Prints the eigenvalues in ascending order and, with --signal, each signal's coefficients Uᵀx. A triangle
/// mesh (OBJ, OFF, PLY or VTK) gives those of its surface, and --from operator takes a symmetric matrix as it stands.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral fourier data/karate.csv --signal data/karate-signal.csv")]
pub struct Args {
    /// Signals to transform: a row per node and a column per signal
    #[arg(long, value_name = "FILE")]
    signal: Option<PathBuf>,
    /// Turn coefficients back into signals. FILE is this verb's table, or some of its rows
    #[arg(long, value_name = "FILE", conflicts_with = "signal")]
    inverse: Option<PathBuf>,
    /// Save the eigenvectors as .csv, .npy or, to reuse them, .npz
    #[arg(long, value_name = "FILE")]
    save_basis: Option<OutputPath>,
    /// The residual over ‖L‖ that the -k lowest frequencies must reach
    #[arg(long, value_name = "E", default_value = "1e-10", value_parser = arguments::tolerance)]
    tol: f64,
    /// Estimate the histogram of the eigenvalues instead, on a graph of any size
    #[arg(long, conflicts_with_all = ["signal", "inverse", "save_basis", "count", "basis", "tol"])]
    density: bool,
    /// With --density: the number of bins [default: 100]
    #[arg(long, value_name = "N", requires = "density")]
    bins: Option<usize>,
    /// With --density: the polynomial's degree, which sets the sharpness [default: 200]
    #[arg(long, value_name = "K", requires = "density")]
    degree: Option<usize>,
    /// With --density: the number of random vectors, which sets the error [default: 16]
    #[arg(long, value_name = "N", requires = "density")]
    samples: Option<usize>,
    #[command(flatten)]
    mass: MassArgs,
    #[command(flatten)]
    drawing: DrawingArgs,
    #[command(flatten)]
    basis: BasisArgs,
    #[command(flatten)]
    laplacian: LaplacianArgs,
    #[command(flatten)]
    reading: SignalArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        if let Some(path) = &self.save_basis
            && !has_extension(path, "npz")
            && TableFormat::of(path).is_err()
        {
            return Err(Failure::Usage(format!("{}: save a basis as .npz, .npy or .csv", path.display())));
        }
        context.check_output()?;
        let reading = &self.laplacian.graph;
        if reading.is_operator() {
            self.refuse_flags_of_laplacians("--from operator")?;
            let (nodes, matrix) = reading.read_operator(context)?;
            let mass = self.mass.read(&nodes, reading, context)?;
            return self.decompose_matrix(&nodes, &matrix, mass.as_ref(), context);
        }
        let graph = reading.read(context)?;
        let Some(mass) = self.mass.read(graph.nodes(), reading, context)? else {
            return self.laplacian.run_on(graph, self, context);
        };
        self.refuse_flags_of_laplacians("this --mass")?;
        let stiffness = graph.laplacian(Laplacian::Combinatorial);
        context.notes(stiffness.notes());
        self.decompose_matrix(graph.nodes(), &stiffness.to_sparse(), Some(&mass), context)
    }

    fn spectrum_options(&self, context: &Context) -> SpectrumOptions {
        let mut options = self.basis.options(context);
        options.tolerance = self.tol;
        options
    }

    /// Computes or loads the basis, and saves it if that is asked for.
    fn spectrum<T: Scalar>(
        &self,
        laplacian: &LaplacianMatrix<T>,
        options: &SpectrumOptions,
        context: &Context,
    ) -> Result<Spectrum<T>> {
        let spectrum = self.basis.spectrum(laplacian, options, context)?;
        if let Some(path) = &self.save_basis {
            context.enter(Phase::Write);
            context.notes(&write_basis_with(path, &spectrum, &context.table_options())?);
            context.enter(Phase::Compute);
        }
        Ok(spectrum)
    }

    /// Prints the eigenvalues alone, which takes less time and memory than the basis.
    fn print_eigenvalues<T: Scalar>(
        &self,
        graph: &Graph,
        laplacian: &LaplacianMatrix<T>,
        context: &Context,
    ) -> Result {
        let eigenvalues = Eigenvalues::with(laplacian, &self.spectrum_options(context))?;
        context.notes(&eigenvalues.notes);
        self.draw_spectrum(graph, laplacian, &eigenvalues.values, context)?;
        context.emit(&Table::of_eigenvalues(&eigenvalues.values))?;
        explain(graph, laplacian, &eigenvalues.values, eigenvalues.checks, context)
    }

    /// Prints the eigenvalues of the basis, with the coefficients of the signals if there are any.
    fn decompose<T: Scalar>(
        &self,
        graph: &Graph,
        laplacian: &LaplacianMatrix<T>,
        context: &Context,
    ) -> Result {
        // The signals are read first, so that a fault in their file shows before the long work.
        let mut signals = None;
        if let Some(path) = &self.signal {
            let reading = self.reading.options(&self.laplacian.graph, context);
            signals = Some(read_signals(path, graph.nodes(), &reading, context)?);
        }
        let spectrum = self.spectrum(laplacian, &self.spectrum_options(context), context)?;
        context.notes(spectrum.notes());
        if let Some(signals) = &signals {
            self.transform(signals, graph, &spectrum, context)?;
        } else {
            self.draw_spectrum(graph, laplacian, spectrum.eigenvalues(), context)?;
            context.emit(&Table::of_eigenvalues(spectrum.eigenvalues()))?;
        }
        explain(graph, laplacian, spectrum.eigenvalues(), spectrum.checks(), context)
    }

    /// Draws and prints the coefficients Uᴴx.
    fn transform<T: Scalar>(
        &self,
        signals: &Signals<T>,
        graph: &Graph,
        spectrum: &Spectrum<T>,
        context: &Context,
    ) -> Result {
        let eigenvalues = spectrum.eigenvalues();
        let coefficients = spectrum.transform(signals.values.as_ref())?;
        self.drawing.draw(graph, &self.laplacian.graph, context, |scene| {
            Ok(vec![
                Panel::signal(&signals.names[0], scene, signals.values.col(0))?,
                Panel::energy(eigenvalues, &signals.names, coefficients.as_ref()),
                Panel::spectrum(eigenvalues),
            ])
        })?;
        context.emit(&Table::of_eigenvalues(eigenvalues).with_columns(&signals.names, coefficients.as_ref())?)
    }

    /// Draws the eigenvalues, and each component's first eigenvectors that are not constant.
    fn draw_spectrum<T: Scalar>(
        &self,
        graph: &Graph,
        laplacian: &LaplacianMatrix<T>,
        eigenvalues: &[f64],
        context: &Context,
    ) -> Result {
        self.drawing.draw(graph, &self.laplacian.graph, context, |scene| {
            let mut panels = vec![Panel::spectrum(eigenvalues)];
            if eigenvalues.len() == graph.node_count() {
                panels.push(Panel::histogram(eigenvalues));
            }
            let mut options = self.basis.options(context);
            if let Some(charge) = laplacian.charge() {
                // A complex eigenvector takes two panels.
                options.count = Some((PANELS - panels.len()) / 2);
                let eigenmap =
                    Eigenmap::magnetic_with(&graph.magnetic_laplacian(laplacian.kind(), charge)?, &options)?;
                for j in 0..eigenmap.eigenvalues.len() {
                    panels.extend(signal_panels(
                        &format!("Eigenvector {j}"),
                        scene,
                        eigenmap.coordinates.as_ref(),
                        j,
                    )?);
                }
                return Ok(panels);
            }
            options.count = Some(PANELS - panels.len());
            let eigenmap = Eigenmap::with(&graph.laplacian(laplacian.kind()), &options)?;
            let whose = if graph.components().len() > 1 { " of each component" } else { "" };
            // A signed graph has no constant eigenvector to skip.
            let first_index = if graph.is_signed() { 0 } else { 1 };
            for (j, &eigenvalue) in eigenmap.eigenvalues.iter().enumerate() {
                let title = format!("Eigenvector {}{whose}, λ = {}", first_index + j, number(eigenvalue));
                panels.push(Panel::signal(&title, scene, eigenmap.coordinates.col(j))?);
            }
            Ok(panels)
        })
    }

    /// `--density`: prints an estimated histogram of the eigenvalues.
    fn estimate_density<T: Scalar>(
        &self,
        graph: &Graph,
        laplacian: &LaplacianMatrix<T>,
        context: &Context,
    ) -> Result {
        let mut options = DensityOptions::default();
        options.bins = self.bins.unwrap_or(options.bins);
        options.degree = self.degree.unwrap_or(options.degree);
        options.samples = self.samples.unwrap_or(options.samples);
        options.seed = context.seed();
        options.resources = context.resources();
        let estimate = Density::with(laplacian, &options)?;
        let colouring = self.drawing.plot.nodes.colouring(graph, &self.laplacian.graph, context)?;
        self.drawing.plot.draw_charts(graph, colouring, context, || Ok(vec![Panel::density(&estimate)]))?;
        // Jackson's kernel has a width of about π/(degree + 2) on −1…1, and the spectrum is bound/2 times as wide.
        let blur = laplacian.bound() * std::f64::consts::FRAC_PI_2 / (options.degree + 2) as f64;
        context.remark(format_args!(
            "error is the standard error over {} samples; besides, degree {} blurs each eigenvalue by up to ±{blur:.2e}",
            options.samples, options.degree
        ));
        let header = ["index", "eigenvalue", "density", "error", "cumulative"];
        context.emit(&Table::new(header, estimate.density.len(), |bin, row| {
            row.push(Cell::Integer(bin));
            row.push(Cell::Number(estimate.eigenvalue[bin]));
            row.push(Cell::Number(estimate.density[bin]));
            row.push(Cell::Number(estimate.error[bin]));
            row.push(Cell::Number(estimate.cumulative[bin]));
        }))
    }

    /// `--inverse`: prints the signals whose coefficients are in the file at `path`.
    fn invert<T: Scalar>(
        &self,
        path: &Path,
        graph: &Graph,
        laplacian: &LaplacianMatrix<T>,
        context: &Context,
    ) -> Result {
        let table = context.read(path, |path| read_coefficients_with(path, &context.resources()))?;
        let mut options = self.spectrum_options(context);
        // Frequencies above the table's last are not needed, unless the basis is to be saved.
        if options.count.is_none() && self.save_basis.is_none() && table.count() < laplacian.size() {
            options.count = Some(table.count());
        }
        let spectrum = self.spectrum(laplacian, &options, context)?;
        let coefficients = table.placed(&spectrum)?;
        let kind = laplacian.kind();
        if kind != Laplacian::Combinatorial {
            context.remark(format_args!(
                "inverting for the {kind} Laplacian; the eigenvalues cannot tell normalized from random-walk"
            ));
        }
        self.print_inverse(&coefficients, graph, &spectrum, context)
    }

    /// Draws and prints the signals Ux̂.
    fn print_inverse<T: Scalar>(
        &self,
        coefficients: &Signals<T>,
        graph: &Graph,
        spectrum: &Spectrum<T>,
        context: &Context,
    ) -> Result {
        let signals = spectrum.inverse(coefficients.values.as_ref())?;
        self.drawing.draw(graph, &self.laplacian.graph, context, |scene| {
            signal_panels(&coefficients.names[0], scene, signals.as_ref(), 0)
        })?;
        context.emit(&Table::of_signals(graph.nodes(), &coefficients.names, signals.as_ref())?)
    }
}

impl OnLaplacian for Args {
    fn run_on<T: Scalar>(&self, graph: &Graph, laplacian: &LaplacianMatrix<T>, context: &Context) -> Result {
        let needs_basis = self.signal.is_some() || self.save_basis.is_some() || self.basis.basis.is_some();
        if self.density {
            self.estimate_density(graph, laplacian, context)
        } else if let Some(path) = &self.inverse {
            self.invert(path, graph, laplacian, context)
        } else if needs_basis {
            self.decompose(graph, laplacian, context)
        } else {
            self.print_eigenvalues(graph, laplacian, context)
        }
    }
}
