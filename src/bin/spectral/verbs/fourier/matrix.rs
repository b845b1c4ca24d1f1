//! `spectral fourier` on a matrix as it stands, or with a mass matrix.

use spectral_gcn::io::{Table, read_coefficients_with, write_basis_with};
use spectral_gcn::plot::Panel;
use spectral_gcn::{Graph, GraphBuilder, Nodes, SparseMatrix, Spectrum};

use super::{Args, PANELS};
use crate::context::Context;
use crate::flags::read_signals;
use crate::paths::has_extension;
use crate::terminal::number;
use crate::timings::Phase;
use crate::{Failure, Result};

impl Args {
    /// Fails if a flag is given that only a graph's own Laplacian takes. The `cause` is the flag that rules that out.
    pub(super) fn refuse_flags_of_laplacians(&self, cause: &str) -> Result {
        let flags = [
            (self.laplacian.is_given(), "--laplacian, --add-loops and --charge do"),
            (self.density, "--density does"),
            (self.basis.basis.is_some(), "--basis does"),
            (
                self.save_basis.as_ref().is_some_and(|path| has_extension(path, "npz")),
                "a basis is saved as .npy or .csv, since .npz does",
            ),
        ];
        match flags.into_iter().find(|&(is_given, _)| is_given) {
            Some((_, what)) => Err(Failure::Usage(format!("{what} not apply with {cause}"))),
            None => Ok(()),
        }
    }

    /// Does the verb's work in the basis of Ax = λMx.
    pub(super) fn decompose_matrix(
        &self,
        nodes: &Nodes,
        matrix: &SparseMatrix,
        mass: Option<&SparseMatrix>,
        context: &Context,
    ) -> Result {
        // Files are read first, so that a fault in one shows before the long work.
        let reading = self.reading.options(&self.laplacian.graph, context);
        let signals = self
            .signal
            .as_ref()
            .map(|path| read_signals::<f64>(path, nodes, &reading, context))
            .transpose()?;
        let read_table = |path| context.read(path, |path| read_coefficients_with(path, &context.resources()));
        let table = self.inverse.as_deref().map(read_table).transpose()?;
        let mut options = self.spectrum_options(context);
        if self.save_basis.is_none() {
            options.count = options.count.or(table.as_ref().map(|table| table.count()));
        }

        let spectrum = Spectrum::of_matrix(nodes, matrix, mass, &options)?;
        context.notes(spectrum.notes());
        if let Some(path) = &self.save_basis {
            context.enter(Phase::Write);
            context.notes(&write_basis_with(path, &spectrum, &context.table_options())?);
            context.enter(Phase::Compute);
        }
        let graph = graph_of_entries(nodes, matrix)?;
        if let Some(signals) = &signals {
            return self.transform(signals, &graph, &spectrum, context);
        }
        if let Some(table) = table {
            return self.print_inverse(&table.placed(&spectrum)?, &graph, &spectrum, context);
        }
        let eigenvalues = spectrum.eigenvalues();
        self.drawing.draw(&graph, &self.laplacian.graph, context, |scene| {
            let mut panels = vec![Panel::spectrum(eigenvalues)];
            for (j, &eigenvalue) in eigenvalues.iter().enumerate().take(PANELS - 1) {
                let title = format!("Eigenvector {j}, λ = {}", number(eigenvalue));
                panels.push(Panel::signal(&title, scene, spectrum.eigenvectors().col(j))?);
            }
            Ok(panels)
        })?;
        context.emit(&Table::of_eigenvalues(eigenvalues))
    }
}

/// The graph to draw a `matrix` on, with an edge for each entry off the diagonal.
fn graph_of_entries(nodes: &Nodes, matrix: &SparseMatrix) -> Result<Graph> {
    let edges = matrix.entries().filter(|&(i, j, _)| i < j).map(|(i, j, _)| (i, j, 1.0));
    Ok(GraphBuilder::new(nodes.clone()).edges(edges).build()?.value)
}
