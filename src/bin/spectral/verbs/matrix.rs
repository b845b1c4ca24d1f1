//! `spectral matrix`

use spectral_gcn::io::{Table, write_matrix_market};
use spectral_gcn::{Graph, Operator, Scalar, SparseMatrix};

use crate::Result;
use crate::context::Context;
use crate::flags::{OnMatrix, OperatorArgs};
use crate::paths::has_extension;
use crate::timings::Phase;

/// Print one of a graph's matrices: adjacency, degrees, a Laplacian, or GCN's operator
///
/// Direction is kept: row i has the edges that leave node i. With -o FILE.mtx the matrix stays sparse.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral matrix data/directed.csv --directed --operator combinatorial")]
pub struct Args {
    /// List each node's neighbours and their entries, instead of whole rows
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    operator: OperatorArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        if !context.output().is_some_and(|path| has_extension(path, "mtx")) {
            context.check_output()?;
        }
        self.operator.run(self, context)
    }
}

impl OnMatrix for Args {
    const DEFAULT: Operator = Operator::Adjacency;

    fn run_on<T: Scalar>(&self, graph: &Graph, matrix: &SparseMatrix<T>, context: &Context) -> Result {
        let nodes = graph.nodes();
        if let Some(path) = context.output().filter(|path| has_extension(path, "mtx")) {
            context.enter(Phase::Write);
            return Ok(write_matrix_market(path, matrix)?);
        }
        if self.list {
            return context.emit(&Table::of_neighbors(nodes, matrix)?);
        }
        if !context.is_for_reading() {
            // Rows are written one by one, but whatever reads them will have to hold them all.
            let n = nodes.len();
            let bytes = (n as f64).powi(2) * size_of::<T>() as f64;
            let work = format!("a dense matrix of {n} nodes");
            context.resources().admit(bytes, &work, "give --list, or -o FILE.mtx, which stay sparse")?;
        }
        context.emit(&Table::of_matrix(nodes, matrix)?)
    }
}
