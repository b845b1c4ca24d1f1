//! `spectral propagate`

use std::path::PathBuf;

use spectral_gcn::faer::{Mat, MatRef};
use spectral_gcn::io::Table;
use spectral_gcn::{Graph, Operator, Scalar, SparseMatrix};

use crate::Result;
use crate::context::Context;
use crate::flags::{DrawingArgs, OnMatrix, OperatorArgs, SignalArgs, before_and_after, read_signals};

/// Multiply signals by one of a graph's matrices, once per hop
///
/// Direction is kept: each node gathers from the nodes that its edges lead to.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  spectral propagate data/directed.csv --directed --signal data/directed-signal.csv --hops 2"
)]
pub struct Args {
    /// The signals: a row per node and a column per signal
    #[arg(long, value_name = "FILE")]
    signal: PathBuf,
    /// How many times to multiply
    #[arg(long, value_name = "K", default_value_t = 1)]
    hops: usize,
    #[command(flatten)]
    drawing: DrawingArgs,
    #[command(flatten)]
    operator: OperatorArgs,
    #[command(flatten)]
    reading: SignalArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output()?;
        self.operator.run(self, context)
    }

    /// Reads the signals, and draws and prints what `multiply` makes of them.
    fn show<T: Scalar>(
        &self,
        graph: &Graph,
        multiply: impl FnOnce(MatRef<'_, T>) -> spectral_gcn::Result<Mat<T>>,
        context: &Context,
    ) -> Result {
        let nodes = graph.nodes();
        let reading = self.reading.options(&self.operator.graph, context);
        let signals = read_signals(&self.signal, nodes, &reading, context)?;
        let result = multiply(signals.values.as_ref())?;
        self.drawing.draw(graph, &self.operator.graph, context, |scene| {
            before_and_after(scene, &signals, "propagated", result.as_ref(), 1)
        })?;
        context.emit(&Table::of_signals(nodes, &signals.names, result.as_ref())?)
    }
}

impl OnMatrix for Args {
    const DEFAULT: Operator = Operator::Gcn;

    fn run_on<T: Scalar>(&self, graph: &Graph, matrix: &SparseMatrix<T>, context: &Context) -> Result {
        self.show(graph, |signals| matrix.apply_power(self.hops, signals), context)
    }

    fn run_on_real(&self, graph: &Graph, operator: Operator, loop_weight: f64, context: &Context) -> Result {
        let resources = context.resources();
        if !self.drawing.plot.is_given()
            && let Some((signals, output)) = self.reading.mapped(&self.signal, graph, context)?
        {
            return Ok(signals.propagate(graph, operator, loop_weight, self.hops, &resources, output)?);
        }
        self.show(
            graph,
            |signals| graph.propagate(operator, loop_weight, self.hops, signals, &resources),
            context,
        )
    }
}
