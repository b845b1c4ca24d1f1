//! The flags that say how the graph is read.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use spectral_gcn::io::{GraphOptions, SignalOptions, convert_to_sgraph, read_dataset_with, read_matrix_with};
use spectral_gcn::nn::{Attributes, Dataset, Labels, Task};
use spectral_gcn::plot::Colouring;
use spectral_gcn::{Graph, Merge, Mesh, Nodes, SelfLoops, SparseMatrix};

use super::Format;
use crate::arguments::{self, either, one_of};
use crate::context::Context;
use crate::{Failure, Result};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Reading the graph")]
pub struct GraphArgs {
    /// A graph file, a mesh, or a data set's folder, archive or name; - is standard input, and .gz and .bz2 are unpacked
    #[arg(help_heading = "Arguments")]
    pub(super) graph: PathBuf,
    /// The file's format [default: told from the file]
    #[arg(long, value_name = "NAME", value_parser = Format::parser(false))]
    pub(super) from: Option<Format>,
    /// The first row is a header
    #[arg(long, conflicts_with = "no_header")]
    pub(super) header: bool,
    /// The first row is data
    #[arg(long)]
    pub(super) no_header: bool,
    /// The column of sources, by name or by number from 1
    #[arg(long, value_name = "NAME")]
    pub(super) source_column: Option<String>,
    /// The column of targets
    #[arg(long, value_name = "NAME")]
    pub(super) target_column: Option<String>,
    /// The column of weights, or the edges' attribute that holds them
    #[arg(long, value_name = "NAME")]
    pub(super) weight_column: Option<String>,
    /// The column of the edges' types
    #[arg(long, value_name = "NAME")]
    pub(super) relation_column: Option<String>,
    /// The column of the edges' times, as numbers
    #[arg(long, value_name = "NAME")]
    pub(super) time_column: Option<String>,
    /// The time that one snapshot spans [default: 1 for a few whole times, else a hundredth of all]
    #[arg(long, value_name = "T", value_parser = arguments::finite)]
    pub(super) period: Option<f64>,
    /// Give every edge the weight 1
    #[arg(long)]
    pub(super) unweighted: bool,
    /// Edges lead from source to target only
    #[arg(long, conflicts_with = "undirected")]
    pub(super) directed: bool,
    /// Edges have no direction, whatever the file says
    #[arg(long)]
    pub(super) undirected: bool,
    /// How the weights of a repeated edge are combined [default: mean, or what the file's format prescribes]
    #[arg(long, value_name = "RULE", value_parser = one_of(Merge::ALL, Merge::name))]
    pub(super) merge: Option<Merge>,
    /// How often a self-loop counts in the degree
    #[arg(long, value_name = "RULE", default_value_t, value_parser = one_of(SelfLoops::ALL, SelfLoops::name))]
    pub(super) self_loops: SelfLoops,
    /// Take the node order, and isolated nodes, from this file's first column
    #[arg(long, value_name = "FILE")]
    pub(super) nodes: Option<PathBuf>,
    /// Keep only the largest component
    #[arg(long)]
    pub(super) largest_component: bool,
    /// Keep direction as a phase, in the magnetic Laplacian; 0.25 is usual. Implies --directed
    #[arg(long, value_name = "Q", allow_negative_numbers = true, value_parser = arguments::finite, conflicts_with = "undirected")]
    pub charge: Option<f64>,
    /// The nodes' attributes, once the graph is read. Another flag may name one in place of a file.
    #[arg(skip)]
    pub(super) attributes: OnceLock<Attributes>,
    /// The surface, once a file that holds one is read.
    #[arg(skip)]
    pub(super) mesh: OnceLock<Arc<Mesh>>,
    /// The nodes' classes, once a data set that has them is read.
    #[arg(skip)]
    pub(super) labels: OnceLock<Labels>,
}

impl GraphArgs {
    /// The graph alone.
    pub fn read(&self, context: &Context) -> Result<Graph> {
        Ok(self.read_dataset(context)?.into_graph())
    }

    /// The graph, with whatever features, labels and splits come with it.
    pub fn read_dataset(&self, context: &Context) -> Result<Dataset> {
        self.read_with_default_period(None, context)
    }

    /// The same, where a saved model's period is the default of `--period`.
    pub(super) fn read_with_default_period(&self, period: Option<f64>, context: &Context) -> Result<Dataset> {
        self.refuse_operator()?;
        let mut options = self.options(context);
        if self.period.is_none() && self.time_column.is_some() {
            options.period = period;
        }
        let dataset = context.noted(context.read(&self.graph, |path| read_dataset_with(path, &options))?);
        if self.period.is_some() && dataset.task() != Task::Edges {
            return Err(Failure::Usage(
                "--period does not apply: the edges have no time; give --time-column".into(),
            ));
        }
        self.attributes.get_or_init(|| dataset.attributes().clone());
        if let Some(mesh) = dataset.mesh() {
            self.mesh.get_or_init(|| mesh.clone());
        }
        if let Some(labels) = dataset.labels().filter(|_| dataset.task() == Task::Nodes) {
            self.labels.get_or_init(|| labels.clone());
        }
        Ok(dataset)
    }

    /// Writes the graph as a `.sgraph`, without holding a long edge list in memory.
    pub fn convert_to_sgraph(&self, output: &Path, context: &Context) -> Result {
        self.refuse_operator()?;
        context.notes(
            &context.read(&self.graph, |path| convert_to_sgraph(path, output, &self.options(context)))?,
        );
        Ok(())
    }

    fn refuse_operator(&self) -> Result {
        if self.is_operator() {
            return Err(Failure::Usage(
                "--from operator does not apply: only fourier takes a matrix as it stands".into(),
            ));
        }
        Ok(())
    }

    /// Whether the file is a matrix to be taken as it stands.
    pub fn is_operator(&self) -> bool {
        self.from == Some(Format::Operator)
    }

    /// That matrix, and the names of its rows.
    pub fn read_operator(&self, context: &Context) -> Result<(Nodes, SparseMatrix)> {
        Ok(context.noted(context.read(&self.graph, |path| read_matrix_with(path, &self.options(context)))?))
    }

    /// The surface, if the file that was read holds one.
    pub fn mesh(&self) -> Option<&Mesh> {
        self.mesh.get().map(Arc::as_ref)
    }

    /// The colouring by the nodes' classes, if the data set that was read has any.
    pub fn own_colouring(&self) -> Option<Colouring> {
        self.labels.get().map(|labels| Colouring::of_classes("label", labels.clone()))
    }

    fn options(&self, context: &Context) -> GraphOptions {
        let mut options = GraphOptions::default();
        match self.from {
            Some(Format::Graph(format)) => options.format = Some(format),
            Some(Format::Mesh(format)) => options.mesh_format = Some(format),
            Some(Format::Operator) | None => {}
        }
        options.header = either(self.header, self.no_header);
        options.source_column = self.source_column.clone();
        options.target_column = self.target_column.clone();
        options.weight_column = self.weight_column.clone();
        options.relation_column = self.relation_column.clone();
        options.time_column = self.time_column.clone();
        options.period = self.period;
        options.unweighted = self.unweighted;
        options.directed = either(self.directed || self.charge.is_some(), self.undirected);
        options.merge = self.merge.unwrap_or_default();
        options.merge_is_chosen = self.merge.is_some();
        options.self_loops = self.self_loops;
        options.nodes = self.nodes.clone();
        options.largest_component = self.largest_component;
        options.raw_names = context.raw_names();
        options.resources = context.resources();
        options
    }

    /// How files of values on this graph's nodes are read.
    pub fn signal_options(&self, context: &Context) -> SignalOptions {
        let mut options = SignalOptions::default();
        // Such a file may still list the nodes of the components that were dropped, or a mesh's unused vertices.
        options.skip_unknown_nodes =
            self.largest_component || self.mesh().is_some_and(|mesh| mesh.unused_vertices() > 0);
        options.raw_names = context.raw_names();
        options.resources = context.resources();
        options.attributes = self.attributes.get().cloned().unwrap_or_default();
        options
    }

    /// Refuses the magnetic Laplacian, for a verb whose results are real.
    pub fn real_only(&self) -> Result {
        match self.charge {
            Some(_) => Err(Failure::Usage(
                "--charge does not apply: this verb's results are real; fourier, filter, cluster and embed take it".into(),
            )),
            None => Ok(()),
        }
    }

    /// The name of the graph's file, without its folder.
    pub fn name(&self) -> String {
        self.graph.file_name().unwrap_or(self.graph.as_os_str()).to_string_lossy().into()
    }
}
