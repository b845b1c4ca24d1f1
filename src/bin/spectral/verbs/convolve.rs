//! `spectral convolve`

use std::path::PathBuf;

use spectral_gcn::io::{SignalOptions, Signals, Table};
use spectral_gcn::{Error, Graph, LaplacianMatrix, Scalar};

use crate::Result;
use crate::context::Context;
use crate::flags::{
    BasisArgs, DrawingArgs, LaplacianArgs, OnLaplacian, SignalArgs, before_and_after, read_signals,
};

/// Convolve signals x with a kernel h: U((Uᵀh) ⊙ (Uᵀx))
///
/// The result depends on the choice of basis. This one is canonical: the same named graph always
/// gives the same result.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  spectral convolve data/karate.csv --signal data/karate-signal.csv --kernel data/karate-kernel.csv"
)]
pub struct Args {
    /// The signals: a row per node and a column per signal
    #[arg(long, value_name = "FILE")]
    signal: PathBuf,
    /// The kernel h, which is one signal on the nodes
    #[arg(long, value_name = "FILE")]
    kernel: PathBuf,
    /// The kernel's column, if its file has several
    #[arg(long, value_name = "NAME")]
    kernel_column: Option<String>,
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
        self.laplacian.run(self, context)
    }

    /// Reads the one signal of `--kernel`. Its file need not be laid out like that of the signals, so it is read as it
    /// stands first, and only then with their options.
    fn read_kernel<T: Scalar>(
        &self,
        graph: &Graph,
        mut like_signals: SignalOptions,
        context: &Context,
    ) -> Result<Signals<T>> {
        like_signals.columns = self.kernel_column.iter().cloned().collect();
        let mut as_it_stands = like_signals.clone();
        as_it_stands.node_column = None;
        as_it_stands.header = None;
        as_it_stands.transpose = false;

        let mut attempt = read_signals::<T>(&self.kernel, graph.nodes(), &as_it_stands, context);
        let is_one_signal = attempt.as_ref().is_ok_and(|kernel| kernel.names.len() == 1);
        // A pipe cannot be read again.
        if !is_one_signal && self.kernel.is_file() {
            attempt = read_signals(&self.kernel, graph.nodes(), &like_signals, context);
        }
        let kernel = attempt?;
        let count = kernel.names.len();
        if count != 1 {
            let file = self.kernel.display();
            let message = format!(
                "{file}: a kernel is one signal, but there are {count}; choose one with --kernel-column"
            );
            return Err(Error::Invalid(message).into());
        }
        Ok(kernel)
    }
}

impl OnLaplacian for Args {
    fn run_on<T: Scalar>(&self, graph: &Graph, laplacian: &LaplacianMatrix<T>, context: &Context) -> Result {
        let options = self.reading.options(&self.laplacian.graph, context);
        let signals = read_signals::<T>(&self.signal, graph.nodes(), &options, context)?;
        let kernel = self.read_kernel::<T>(graph, options, context)?;
        let spectrum = self.basis.spectrum(laplacian, &self.basis.options(context), context)?;
        context.notes(spectrum.notes());
        let result = spectrum.convolve(kernel.values.col(0), signals.values.as_ref())?;
        self.drawing.draw(graph, &self.laplacian.graph, context, |scene| {
            before_and_after(scene, &signals, "convolved", result.as_ref(), 1)
        })?;
        context.emit(&Table::of_signals(graph.nodes(), &signals.names, result.as_ref())?)
    }
}
