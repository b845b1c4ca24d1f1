//! The flags that say which of a graph's matrices a verb works on.

use spectral_gcn::{Graph, Laplacian, Operator, Scalar, SparseMatrix};

use super::GraphArgs;
use crate::Result;
use crate::arguments::{self, one_of};
use crate::context::Context;

/// A verb that works on one of a graph's matrices, real or magnetic.
pub trait OnMatrix {
    /// The matrix that it works on unless a flag names another.
    const DEFAULT: Operator;

    /// Does the verb's work. `T` is complex for a magnetic matrix, and otherwise real.
    fn run_on<T: Scalar>(&self, graph: &Graph, matrix: &SparseMatrix<T>, context: &Context) -> Result;

    /// The same on the real matrix that this `operator` makes. A verb may do without writing it out.
    fn run_on_real(&self, graph: &Graph, operator: Operator, loop_weight: f64, context: &Context) -> Result {
        self.run_on(graph, &graph.matrix_with(operator, loop_weight)?, context)
    }
}

#[derive(clap::Args)]
pub struct OperatorArgs {
    /// Which matrix [default: adjacency for matrix, gcn for propagate]
    #[arg(long, value_name = "NAME", value_parser = one_of(Operator::ALL, Operator::name))]
    operator: Option<Operator>,
    /// The same as --operator, for the Laplacians
    #[arg(long, value_name = "NAME", conflicts_with = "operator", value_parser = one_of(Laplacian::ALL, Laplacian::name))]
    laplacian: Option<Laplacian>,
    /// Use A + λI in place of A [default: 1 for mean, two-sided and gcn, otherwise 0]
    #[arg(long, value_name = "λ", allow_negative_numbers = true, value_parser = arguments::finite)]
    add_loops: Option<f64>,
    #[command(flatten)]
    pub graph: GraphArgs,
}

impl OperatorArgs {
    /// Reads the graph, and runs the `verb` on its matrix.
    pub fn run<V: OnMatrix>(&self, verb: &V, context: &Context) -> Result {
        let graph = self.graph.read(context)?;
        let operator = self.operator.or(self.laplacian.map(Operator::from)).unwrap_or(V::DEFAULT);
        let loop_weight = self.add_loops.unwrap_or(operator.default_loop_weight());
        if operator != Operator::Adjacency && graph.is_signed() {
            context
                .remark("some weights are negative, so degrees add up |weight|, as in the signed Laplacian");
        }
        if let Some(charge) = self.graph.charge {
            let matrix = context.noted(graph.magnetic_matrix(operator, loop_weight, charge)?);
            verb.run_on(&graph, &matrix, context)
        } else {
            verb.run_on_real(&graph, operator, loop_weight, context)
        }
    }
}
