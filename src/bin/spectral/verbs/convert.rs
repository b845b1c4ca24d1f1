//! `spectral convert`

use std::path::Path;

use spectral_gcn::io::{GraphFormat, Table, WriteOptions, write_dataset, write_graph_with};

use crate::arguments::one_of;
use crate::context::Context;
use crate::flags::GraphArgs;
use crate::timings::Phase;
use crate::{Failure, Result};

/// Write a graph in another format, or a data set as a folder of CSV files
///
/// The extension of -o chooses the format: .csv, .tsv, .mtx, .graphml, .gml, .gexf, .graph, .net, .adjlist,
/// .json, .npz or .npy, each also with .gz. A name without one is a folder. Without -o, the edges are listed.
///
/// .sgraph is mapped and not parsed, so it opens quickly. An edge list larger than --max-memory converts to it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral convert karate -o karate.graphml")]
pub struct Args {
    /// The format to write, whatever the extension
    #[arg(long, value_name = "NAME", value_parser = one_of(GraphFormat::ALL, GraphFormat::name))]
    to: Option<GraphFormat>,
    #[command(flatten)]
    graph: GraphArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        let Some(path) = context.output() else { return self.list_edges(context) };
        if self.writes_folder(path) {
            self.write_folder(path, context)
        } else if self.to.or(GraphFormat::of(path)) == Some(GraphFormat::Sgraph) {
            self.graph.convert_to_sgraph(path, context)
        } else {
            self.write_file(path, context)
        }
    }

    /// Whether this `path` of `-o` is a folder for the whole data set.
    pub fn writes_folder(&self, path: &Path) -> bool {
        self.to.is_none() && (path.is_dir() || path.extension().is_none())
    }

    fn list_edges(&self, context: &Context) -> Result {
        if self.to.is_some_and(|format| format != GraphFormat::Edges) {
            return Err(Failure::Usage("--to needs a file to write; give -o FILE".into()));
        }
        context.emit(&Table::of_edges(&self.graph.read(context)?))
    }

    /// Writes the whole data set, as CSV files.
    fn write_folder(&self, folder: &Path, context: &Context) -> Result {
        let dataset = self.graph.read_dataset(context)?;
        let mut options = WriteOptions::default();
        options.attributes = dataset.attributes().clone();
        options.resources = context.resources();
        options.admit_attributes(dataset.graph())?;
        context.enter(Phase::Write);
        context.notes(&write_dataset(folder, &dataset, &context.table_options())?);
        Ok(())
    }

    /// Writes the graph and its nodes' attributes.
    fn write_file(&self, path: &Path, context: &Context) -> Result {
        let dataset = self.graph.read_dataset(context)?;
        context.enter(Phase::Write);
        let mut options = WriteOptions::default();
        options.format = self.to;
        options.attributes = dataset.attributes().clone();
        options.raw_names = context.raw_names();
        options.resources = context.resources();
        context.notes(&write_graph_with(path, dataset.graph(), &options)?);
        if dataset.features().is_some() || dataset.labels().is_some() {
            context.remark("only the graph is written; name a folder to get the features and labels too");
        }
        Ok(())
    }
}
