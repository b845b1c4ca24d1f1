//! `spectral resistance`

use std::path::PathBuf;

use spectral_gcn::ResistanceOptions;
use spectral_gcn::io::{Table, read_pairs_with};

use crate::context::Context;
use crate::flags::GraphArgs;
use crate::{Result, arguments};

/// Find the effective resistance of every edge, or of given pairs of nodes
///
/// Each edge conducts as much as it weighs. Its weight times its resistance is 1 for a bridge, and small where there are
/// many ways round it. The values are exact where that is affordable, and a note says so.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral resistance data/karate.csv")]
pub struct Args {
    /// source,target for each pair [default: every edge]
    #[arg(long, value_name = "FILE")]
    pairs: Option<PathBuf>,
    /// The largest relative error of an estimate; half of it takes four times as long
    #[arg(long, value_name = "E", default_value_t = ResistanceOptions::default().tolerance, value_parser = arguments::tolerance)]
    tol: f64,
    #[command(flatten)]
    graph: GraphArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output_of_text().and(self.graph.real_only())?;
        let graph = self.graph.read(context)?;
        let mut options = ResistanceOptions::default();
        if let Some(path) = &self.pairs {
            let reading = self.graph.signal_options(context);
            options.pairs = Some(
                context.noted(context.read(path, |path| read_pairs_with(path, graph.nodes(), &reading))?),
            );
        }
        options.tolerance = self.tol;
        options.seed = context.seed();
        options.resources = context.resources();
        let resistances = graph.resistances_with(&options)?;
        context.notes(&resistances.notes);
        context.emit(&Table::of_resistances(graph.nodes(), &resistances))
    }
}
