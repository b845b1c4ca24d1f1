//! `spectral filter`

use std::any::Any;
use std::path::PathBuf;

use spectral_gcn::faer::{Mat, MatRef};
use spectral_gcn::io::{Signals, Table, read_gains_with};
use spectral_gcn::plot::Panel;
use spectral_gcn::{Error, FilterOptions, Filtered, Graph, LaplacianMatrix, Method, Response, Scalar};

use crate::arguments::{self, one_of};
use crate::context::Context;
use crate::flags::{
    BasisArgs, DrawingArgs, LaplacianArgs, OnLaplacian, SignalArgs, before_and_after, read_signals,
};
use crate::{Failure, Result};

/// Filter signals by a function of the Laplacian: y = g(L)x
///
/// A polynomial of degree K needs no basis, reaches K hops, and takes time linear in the edges.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  spectral filter data/karate.csv --signal data/karate-kernel.csv --response heat:2"
)]
pub struct Args {
    /// The signals: a row per node and a column per signal
    #[arg(long, value_name = "FILE")]
    signal: PathBuf,
    /// The gain g(λ), such as heat:2
    ///
    /// heat:t              exp(−tλ)
    /// tikhonov:τ          1/(1 + τλ)
    /// ppr:α               α/(α + (1 − α)λ)
    /// lowpass:c           1 up to c; also highpass:c and bandpass:a,b
    /// polynomial:α0,α1,…  Σ αⱼ λʲ
    /// chebyshev:c0,c1,…   Σ cⱼ Tⱼ(2λ/b − 1)
    /// theta:FILE          a gain for each frequency
    /// mexican-hat:J       a bank of J bands; also meyer:J
    #[arg(long, value_name = "SPEC", verbatim_doc_comment, value_parser = Spec::parse)]
    response: Spec,
    /// The engine: the basis, a polynomial, or the cheaper that meets --tol
    #[arg(long, value_name = "NAME", default_value_t, value_parser = one_of(Method::ALL, Method::name))]
    method: Method,
    /// Use a polynomial of this degree, whatever its error
    #[arg(long, value_name = "K", conflicts_with_all = ["tol", "count", "basis"])]
    degree: Option<usize>,
    /// The largest error allowed in a gain
    #[arg(long, value_name = "E", default_value = "1e-8", value_parser = arguments::tolerance)]
    tol: f64,
    /// Put a bank's output together again: the signal file holds its SIGNAL.BAND columns
    #[arg(long, visible_alias = "synthesise")]
    synthesize: bool,
    #[command(flatten)]
    drawing: DrawingArgs,
    #[command(flatten)]
    basis: BasisArgs,
    #[command(flatten)]
    laplacian: LaplacianArgs,
    #[command(flatten)]
    reading: SignalArgs,
}

/// The value of `--response`: a formula, or a file of gains, which is read later.
#[derive(Clone)]
enum Spec {
    Formula(Response),
    File(PathBuf),
}

impl Spec {
    fn parse(text: &str) -> spectral_gcn::Result<Self> {
        match text.strip_prefix("theta:").filter(|file| !file.is_empty()) {
            Some(file) => Ok(Self::File(file.into())),
            None => text.parse().map(Self::Formula),
        }
    }
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        if self.method == Method::Chebyshev && self.basis.is_given() {
            return Err(Failure::Usage("-k and --basis go with --method exact".into()));
        }
        if self.method == Method::Exact && self.degree.is_some() {
            return Err(Failure::Usage("--degree goes with --method chebyshev".into()));
        }
        self.laplacian.run(self, context)
    }

    /// The names of the result's columns, from those of the input's.
    fn result_names(&self, response: &Response, input_names: &[String]) -> Result<Vec<String>> {
        if !self.synthesize {
            return Ok(response.band_names(input_names));
        }
        let names = response.signal_names(input_names);
        Ok(names.map_err(|error| Error::Invalid(format!("{}: {error}", self.signal.display())))?)
    }

    /// Filters exactly, in the basis that `-k` or `--basis` gives.
    fn filter_in_basis<T: Scalar>(
        &self,
        response: &Response,
        laplacian: &LaplacianMatrix<T>,
        x: MatRef<'_, T>,
        context: &Context,
    ) -> Result<Mat<T>> {
        let spectrum = self.basis.spectrum(laplacian, &self.basis.options(context), context)?;
        context.notes(spectrum.notes());
        context.remark(format_args!(
            "filtered exactly, in {} of {} frequencies whose residual is {:.1e}",
            spectrum.eigenvalues().len(),
            x.nrows(),
            spectrum.checks().residual.unwrap_or(0.0)
        ));
        if self.synthesize {
            Ok(response.synthesize_in(&spectrum, x)?)
        } else {
            let mut warnings = response.warnings_in(laplacian, &spectrum, x)?;
            warnings.retain(|warning| !spectrum.notes().contains(warning));
            context.notes(&warnings);
            Ok(response.apply_in(&spectrum, x)?)
        }
    }

    fn options(&self, context: &Context) -> FilterOptions {
        let mut options = FilterOptions::default();
        options.method = self.method;
        options.degree = self.degree;
        options.tolerance = self.tol;
        options.resources = context.resources();
        options
    }

    /// Filters by the engine that `--method` names, or that the library chooses.
    fn filter_by_method<T: Scalar>(
        &self,
        response: &Response,
        laplacian: &LaplacianMatrix<T>,
        x: MatRef<'_, T>,
        context: &Context,
    ) -> Result<Filtered<T>> {
        let options = self.options(context);
        let filtered = if self.synthesize {
            response.synthesize_with(laplacian, x, &options)?
        } else {
            response.apply_with(laplacian, x, &options)?
        };
        context.notes(&filtered.notes);
        Ok(filtered)
    }
}

/// The result, by the way that it was computed.
enum Output<T> {
    InBasis(Mat<T>),
    ByMethod(Filtered<T>),
}

impl OnLaplacian for Args {
    fn run_on<T: Scalar>(&self, graph: &Graph, laplacian: &LaplacianMatrix<T>, context: &Context) -> Result {
        let response = match &self.response {
            Spec::Formula(response) => response.clone(),
            Spec::File(path) => {
                Response::theta(context.read(path, |path| read_gains_with(path, &context.resources()))?)
            }
        };
        if let Some(real) = (laplacian as &dyn Any).downcast_ref::<LaplacianMatrix>()
            && !(self.synthesize || self.basis.is_given() || self.drawing.plot.is_given())
            && let Some((signals, output)) = self.reading.mapped(&self.signal, graph, context)?
        {
            context.notes(&signals.filter(&response, real, &self.options(context), output)?);
            return Ok(());
        }
        let reading = self.reading.options(&self.laplacian.graph, context);
        let signals: Signals<T> = read_signals(&self.signal, graph.nodes(), &reading, context)?;
        let names = self.result_names(&response, &signals.names)?;
        let x = signals.values.as_ref();
        let output = if self.basis.is_given() {
            Output::InBasis(self.filter_in_basis(&response, laplacian, x, context)?)
        } else {
            Output::ByMethod(self.filter_by_method(&response, laplacian, x, context)?)
        };
        let y = match &output {
            Output::InBasis(values) => values.as_ref(),
            Output::ByMethod(filtered) => filtered.values.as_ref(),
        };
        self.drawing.draw(graph, &self.laplacian.graph, context, |scene| {
            let bands = if self.synthesize { 1 } else { response.bands() };
            let mut panels = before_and_after(scene, &signals, "filtered", y, bands)?;
            if let Spec::Formula(_) = self.response {
                // The polynomial that stood in for the response is drawn beside it.
                let approximation = match &output {
                    Output::ByMethod(filtered) if !self.synthesize => Some(filtered),
                    _ => None,
                };
                panels.insert(0, Panel::response(&response, laplacian.bound(), approximation)?);
            }
            Ok(panels)
        })?;
        context.emit(&Table::of_signals(graph.nodes(), &names, y)?)
    }
}
