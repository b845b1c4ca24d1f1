//! `spectral solve`

use std::path::PathBuf;

use spectral_gcn::Laplacian;
use spectral_gcn::io::Table;
use spectral_gcn::operator::SolveOptions;

use crate::Result;
use crate::arguments::{self, one_of};
use crate::context::Context;
use crate::flags::{DrawingArgs, GraphArgs, SignalArgs, before_and_after, read_signals};

/// Solve Lx = b for each signal b
///
/// If b is the current that enters each node, x is the nodes' potentials. L is singular, so the mean of b on each
/// component is taken out first, and x has the mean 0 there: x = L⁺b.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral solve data/karate.csv --signal data/karate-signal.csv")]
pub struct Args {
    /// The right-hand sides: a row per node and a column per signal
    #[arg(long, value_name = "FILE")]
    signal: PathBuf,
    /// Which Laplacian; on a mesh, random-walk gives Poisson's equation
    #[arg(long, value_name = "NAME", default_value_t = Laplacian::Combinatorial, value_parser = one_of(Laplacian::ALL, Laplacian::name))]
    laplacian: Laplacian,
    /// The residual ‖b − Lx‖ over ‖b‖ to reach
    #[arg(long, value_name = "E", default_value = "1e-8", value_parser = arguments::tolerance)]
    tol: f64,
    #[command(flatten)]
    drawing: DrawingArgs,
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    reading: SignalArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output().and(self.graph.real_only())?;
        let graph = self.graph.read(context)?;
        let reading = self.reading.options(&self.graph, context);
        let signals = read_signals::<f64>(&self.signal, graph.nodes(), &reading, context)?;
        let laplacian = graph.laplacian(self.laplacian);
        context.notes(laplacian.notes());

        let mut options = SolveOptions::default();
        options.tolerance = self.tol;
        options.resources = context.resources();
        let solution = laplacian.solve_with(signals.values.as_ref(), &options)?;
        context.notes(&solution.notes);
        let x = solution.values.as_ref();
        self.drawing
            .draw(&graph, &self.graph, context, |scene| before_and_after(scene, &signals, "solved", x, 1))?;
        context.emit(&Table::of_signals(graph.nodes(), &signals.names, x)?)
    }
}
