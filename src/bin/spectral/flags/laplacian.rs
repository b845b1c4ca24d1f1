//! The flags that say which Laplacian a verb works on, and which basis of it.

use std::path::PathBuf;

use spectral_gcn::io::read_basis_with;
use spectral_gcn::{Graph, Laplacian, LaplacianMatrix, Scalar, Spectrum, SpectrumOptions};

use super::GraphArgs;
use crate::Result;
use crate::arguments::{self, one_of};
use crate::context::Context;

/// A verb that works on a Laplacian, real or magnetic.
pub trait OnLaplacian {
    /// Does the verb's work. `T` is complex for the magnetic Laplacian, and otherwise real.
    fn run_on<T: Scalar>(&self, graph: &Graph, laplacian: &LaplacianMatrix<T>, context: &Context) -> Result;
}

#[derive(clap::Args)]
pub struct LaplacianArgs {
    /// Which Laplacian [default: normalized, and on a mesh random-walk]
    #[arg(long, value_name = "NAME", value_parser = one_of(Laplacian::ALL, Laplacian::name))]
    laplacian: Option<Laplacian>,
    /// Add a self-loop of this weight to every node first
    #[arg(long, value_name = "λ", allow_negative_numbers = true, value_parser = arguments::finite)]
    add_loops: Option<f64>,
    #[command(flatten)]
    pub graph: GraphArgs,
}

impl LaplacianArgs {
    /// Reads the graph, and runs the `verb` on its Laplacian.
    pub fn run(&self, verb: &impl OnLaplacian, context: &Context) -> Result {
        context.check_output()?;
        self.run_on(self.graph.read(context)?, verb, context)
    }

    /// Whether a flag changes the Laplacian from the usual one.
    pub fn is_given(&self) -> bool {
        self.laplacian.is_some() || self.add_loops.is_some() || self.graph.charge.is_some()
    }

    /// Runs the `verb` on the Laplacian of a `graph` that has been read.
    pub fn run_on(&self, mut graph: Graph, verb: &impl OnLaplacian, context: &Context) -> Result {
        let kind = self.laplacian.unwrap_or(graph.usual_laplacian());
        graph.admit_undirected(&context.resources())?;
        if let Some(weight) = self.add_loops {
            graph = graph.with_loops(weight)?;
        }
        if let Some(charge) = self.graph.charge {
            let laplacian = graph.magnetic_laplacian(kind, charge)?;
            context.notes(laplacian.notes());
            verb.run_on(&graph, &laplacian, context)
        } else {
            let laplacian = graph.laplacian(kind);
            context.notes(laplacian.notes());
            verb.run_on(&graph, &laplacian, context)
        }
    }
}

#[derive(clap::Args)]
pub struct BasisArgs {
    /// Use only the N lowest frequencies
    #[arg(short = 'k', value_name = "N", value_parser = arguments::positive)]
    pub count: Option<usize>,
    /// Reuse a basis that was saved with fourier --save-basis
    #[arg(long, value_name = "FILE.npz")]
    pub basis: Option<PathBuf>,
}

impl BasisArgs {
    /// Whether either flag is given.
    pub fn is_given(&self) -> bool {
        self.count.is_some() || self.basis.is_some()
    }

    /// The options for a new basis of `-k` frequencies.
    pub fn options(&self, context: &Context) -> SpectrumOptions {
        let mut options = SpectrumOptions::default();
        options.count = self.count;
        options.resources = context.resources();
        options
    }

    /// The saved basis, or else a new one.
    pub fn spectrum<T: Scalar>(
        &self,
        laplacian: &LaplacianMatrix<T>,
        options: &SpectrumOptions,
        context: &Context,
    ) -> Result<Spectrum<T>> {
        let Some(path) = &self.basis else { return Ok(Spectrum::with(laplacian, options)?) };
        let saved = context.read(path, |path| read_basis_with(path, laplacian, &options.resources))?;
        let held = saved.eigenvalues().len();
        let all = laplacian.size();
        if self.count.is_none() && held < all {
            context
                .remark(format_args!("{} holds only the lowest {held} of {all} frequencies", path.display()));
        }
        Ok(saved.truncated(self.count.unwrap_or(held))?)
    }
}
