//! The flags that say how files of signals are read.

use std::path::Path;

use spectral_gcn::io::{MappedSignals, SignalOptions, Signals, read_signals_with};
use spectral_gcn::{Graph, Nodes, Scalar};

use super::GraphArgs;
use crate::Result;
use crate::arguments::either;
use crate::context::Context;
use crate::paths::has_extension;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Reading signals")]
pub struct SignalArgs {
    /// The column that holds the nodes [default: "node", or the first if it holds names]
    #[arg(long, value_name = "NAME")]
    pub(super) node_column: Option<String>,
    /// The signals to read, by name [default: all]
    #[arg(long, value_name = "A,B,…", value_delimiter = ',')]
    pub(super) signal_columns: Vec<String>,
    /// The first row is a header
    #[arg(long, conflicts_with = "no_signal_header")]
    pub(super) signal_header: bool,
    /// The first row is data
    #[arg(long)]
    pub(super) no_signal_header: bool,
    /// The file has a row per signal and a column per node
    #[arg(long)]
    pub(super) transpose: bool,
}

impl SignalArgs {
    /// How signals on the nodes of this `graph` are read.
    pub fn options(&self, graph: &GraphArgs, context: &Context) -> SignalOptions {
        self.applied(graph.signal_options(context))
    }

    /// The signals in the file at `path` and the file of `-o`, if the work can go from one to the other in blocks: the `graph`
    /// is on disk, and both are `.npy`.
    pub fn mapped<'a>(
        &self,
        path: &Path,
        graph: &Graph,
        context: &'a Context,
    ) -> Result<Option<(MappedSignals, &'a Path)>> {
        let Some(output) =
            context.output().filter(|output| graph.is_mapped() && has_extension(output, "npy"))
        else {
            return Ok(None);
        };
        let signals = MappedSignals::open(path, graph.nodes(), &self.applied(SignalOptions::default()))?;
        if signals.is_some() {
            context.remark(format_args!(
                "{}: the rows follow the graph's node order, and the columns go a block at a time",
                path.display()
            ));
        } else {
            context
                .remark("the signals are read into memory. They stay on disk as .npy of float32 or float64");
        }
        Ok(signals.map(|signals| (signals, output)))
    }

    /// The `options` with these flags set in them.
    pub fn applied(&self, mut options: SignalOptions) -> SignalOptions {
        options.node_column = self.node_column.clone();
        options.columns = self.signal_columns.clone();
        options.header = either(self.signal_header, self.no_signal_header);
        options.transpose = self.transpose;
        options
    }
}

/// Reads a file of signals on the `nodes`, and shows the reader's notes.
pub fn read_signals<T: Scalar>(
    path: &Path,
    nodes: &Nodes,
    options: &SignalOptions,
    context: &Context,
) -> Result<Signals<T>> {
    Ok(context.noted(context.read(path, |path| read_signals_with(path, nodes, options))?))
}
