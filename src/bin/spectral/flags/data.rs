//! The flags that add features and labels to a graph.

use std::path::{Path, PathBuf};

use spectral_gcn::io::{
    SignalOptions, map_features, read_features_with, read_labels_with, read_membership_with,
    read_samples_with, read_splits_with, read_tags_with, read_targets_with,
};
use spectral_gcn::nn::{Dataset, Model, Split, Task};
use spectral_gcn::{Error, Nodes};

use super::{GraphArgs, SignalArgs};
use crate::arguments::one_of;
use crate::context::Context;
use crate::{Failure, Result};

#[derive(clap::Args, Default)]
#[command(group(clap::ArgGroup::new("answers").args(["labels", "tags", "targets"])))]
pub struct DataArgs {
    /// A row per node and a column per feature [default: the data set's, or else each node is its own]
    #[arg(long, value_name = "FILE")]
    pub(super) features: Option<PathBuf>,
    /// The features to read, by name [default: all]
    #[arg(long, value_name = "A,B,…", value_delimiter = ',', requires = "features")]
    pub(super) feature_columns: Vec<String>,
    /// Features whose numbers are categories, such as postal codes; a column of text always is one
    #[arg(long, value_name = "A,B,…", value_delimiter = ',', requires = "features")]
    pub(super) categorical: Vec<String>,
    /// node,label, or the same for graphs, signals, or edges by their row from 0; unlabelled ones are absent or empty
    #[arg(long, value_name = "FILE")]
    pub(super) labels: Option<PathBuf>,
    /// Numbers to predict, in place of labels: node, or graph or signal, and a column for each
    #[arg(long, value_name = "FILE", conflicts_with_all = ["labels", "tags"])]
    pub(super) targets: Option<PathBuf>,
    /// The column of the labels, or the columns of the targets with commas between, if their file has others
    #[arg(long, value_name = "NAME", requires = "answers")]
    pub(super) label_column: Option<String>,
    /// A label or a target that means "not known", such as -1; give it again for another
    #[arg(long, alias = "unlabeled", value_name = "MARK", allow_negative_numbers = true)]
    pub(super) unlabelled: Vec<String>,
    /// Many labels for each: a column per label, with 1 where it applies and else 0
    #[arg(long, value_name = "FILE", conflicts_with = "labels")]
    pub(super) tags: Option<PathBuf>,
    /// node,graph: the edges are those of many graphs, side by side
    #[arg(long, value_name = "FILE")]
    pub(super) graphs: Option<PathBuf>,
    /// With --graphs, what is classified [default: nodes if there are --tags, and else graphs]
    #[arg(long, value_name = "WHAT", requires = "graphs", value_parser = one_of(&[Task::Nodes, Task::Graphs], Task::name))]
    pub(super) task: Option<Task>,
    /// Signals to classify: a row per node and a column per signal, or with --transpose a row per signal
    #[arg(long, alias = "signal", value_name = "FILE", conflicts_with_all = ["features", "graphs"])]
    pub(super) signals: Option<PathBuf>,
    #[command(flatten)]
    pub graph: GraphArgs,
    #[command(flatten)]
    pub(super) reading: SignalArgs,
}

impl DataArgs {
    /// Reads the graph and adds each file that is given. A saved `model` supplies the defaults that it was trained with. If
    /// the work `can_map_features`, those of a graph on disk stay in their file.
    pub fn read(
        &self,
        split_file: Option<&Path>,
        model: Option<&Model>,
        can_map_features: bool,
        context: &Context,
    ) -> Result<Dataset> {
        let mut dataset = self.graph.read_with_default_period(model.and_then(Model::period), context)?;
        let options = self.reading.options(&self.graph, context);
        // These come first, because they decide what the examples are.
        dataset = self.add_inputs(dataset, model, can_map_features, &options, context)?;
        let mut options = self.label_options(&options);
        options.node_column_is_optional |= self.graphs.is_some();
        dataset = self.add_targets(dataset, &options, context)?;
        dataset = context.noted(dataset.with_unlabelled(&self.unlabelled));
        if let Some(path) = split_file {
            options.node_column_is_optional |=
                self.labels.is_some() || self.targets.is_some() || self.tags.is_some();
            let splits = read_splits(path, &dataset, &options, context)?;
            dataset = dataset.with_splits(splits)?;
        }
        Ok(dataset)
    }

    /// Adds the files that have a row per node: `--features`, `--graphs` and `--signals`.
    fn add_inputs(
        &self,
        mut dataset: Dataset,
        model: Option<&Model>,
        can_map_features: bool,
        options: &SignalOptions,
        context: &Context,
    ) -> Result<Dataset> {
        if let Some(path) = &self.features {
            let mut options = options.clone();
            options.columns.extend_from_slice(&self.feature_columns);
            options.categorical =
                [self.categorical.clone(), model.map_or(Vec::new(), Model::categorical_features)].concat();
            let nodes = dataset.graph().nodes();
            let stays_on_disk = can_map_features
                && dataset.graph().is_mapped()
                && self.graphs.is_none()
                && options.categorical.is_empty();
            let mapped =
                if stays_on_disk { map_features(path, nodes, std::env::temp_dir(), &options)? } else { None };
            dataset = match mapped {
                Some(features) => {
                    context.remark("the features stay on disk; their products with the graph go to the temporary folder, TMPDIR");
                    if model.is_none() {
                        context.remark("so the default recipe is that for large graphs: batches of 256, and no dropout or weight decay");
                    }
                    dataset.with_mapped_features(features)?
                }
                None => {
                    if dataset.graph().is_mapped() {
                        context.remark("the features are read into memory. They stay on disk as .npy of float32 or float64, for sgc or a polynomial filter with --layers 1");
                    }
                    let features = context.read(path, |path| read_features_with(path, nodes, &options))?;
                    dataset.with_features(context.noted(features))?
                }
            };
        }
        if let Some(path) = &self.graphs {
            let options = self.label_options(options);
            let graphs =
                context.read(path, |path| read_membership_with(path, dataset.graph().nodes(), &options))?;
            let default_task = if self.tags.is_some() { Task::Nodes } else { Task::Graphs };
            let task = self.task.or(model.map(Model::task)).unwrap_or(default_task);
            dataset = dataset.with_graphs(context.noted(graphs), task)?;
        }
        if let Some(path) = &self.signals {
            let samples =
                context.read(path, |path| read_samples_with(path, dataset.graph().nodes(), options))?;
            let (names, values) = context.noted(samples);
            dataset = dataset.with_signals(names, values)?;
        }
        Ok(dataset)
    }

    /// Adds the files that say what is to be learned about each example: `--tags`, `--labels` and `--targets`.
    fn add_targets(
        &self,
        mut dataset: Dataset,
        options: &SignalOptions,
        context: &Context,
    ) -> Result<Dataset> {
        if let Some(path) = &self.tags {
            let tags = context.read(path, |path| read_tags_with(path, &dataset.examples(), options))?;
            dataset = dataset.with_tags(context.noted(tags))?;
        }
        if let Some(path) = &self.labels {
            let mut options = options.clone();
            options.columns.extend(self.label_column.clone());
            let labels = context
                .read(path, |path| read_labels_with(path, &dataset.examples(), &options))
                .map_err(|failure| explain_examples(failure, &dataset))?;
            dataset = dataset.with_labels(context.noted(labels))?;
        }
        if let Some(path) = &self.targets {
            let mut options = options.clone();
            options
                .columns
                .extend(self.label_column.iter().flat_map(|names| names.split(',')).map(String::from));
            options.unlabelled.clone_from(&self.unlabelled);
            let targets = context
                .read(path, |path| read_targets_with(path, &dataset.examples(), &options))
                .map_err(|failure| explain_examples(failure, &dataset))?;
            dataset = dataset.with_targets(context.noted(targets))?;
        }
        Ok(dataset)
    }

    /// How files of labels, tags, graphs and splits are read: without the flags that describe the layout of the
    /// features or signals.
    fn label_options(&self, options: &SignalOptions) -> SignalOptions {
        let mut options = options.clone();
        options.columns.clear();
        if self.features.is_some() || self.signals.is_some() {
            options.header = None;
        }
        // Those files come first, and would have been refused without the column.
        options.node_column_is_optional = self.features.is_some() || self.signals.is_some();
        if self.signals.is_some() {
            options.transpose = false;
        }
        options
    }

    /// The files that these flags name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let tables = [
            &self.graph.nodes,
            &self.features,
            &self.labels,
            &self.tags,
            &self.targets,
            &self.graphs,
            &self.signals,
        ];
        tables.into_iter().flatten().chain([&self.graph.graph]).map(PathBuf::as_path)
    }
}

/// Reads a file that has a row per example, or else a row per graph.
fn read_splits(
    path: &Path,
    dataset: &Dataset,
    options: &SignalOptions,
    context: &Context,
) -> Result<Vec<Split>> {
    if let Some(splits) = read_splits_by_graph(path, dataset, options, context) {
        return Ok(splits);
    }
    let splits = context
        .read(path, |path| read_splits_with(path, &dataset.examples(), options))
        .map_err(|failure| explain_examples(failure, dataset))?;
    Ok(context.noted(splits))
}

/// Where the nodes of many graphs are classified, a file with a column "graph" splits whole graphs. Any other file
/// gives `None`.
fn read_splits_by_graph(
    path: &Path,
    dataset: &Dataset,
    options: &SignalOptions,
    context: &Context,
) -> Option<Vec<Split>> {
    let membership = dataset.membership()?;
    // A pipe could not be read again if this attempt failed.
    if dataset.task() != Task::Nodes || !path.is_file() {
        return None;
    }
    let mut options = options.clone();
    options.node_column = Some("graph".into());
    options.node_column_is_optional = true;
    let graphs = Nodes::new(membership.classes()).ok()?;
    let splits = context.noted(read_splits_with(path, &graphs, &options).ok()?);
    Some(splits.iter().map(|split| split.of_members(membership)).collect())
}

/// The readers call every row a node. Where the examples are something else, their errors need to say so.
fn explain_examples(failure: Failure, dataset: &Dataset) -> Failure {
    let task = dataset.task();
    match failure {
        Failure::Library(error) if task != Task::Nodes => {
            let examples = dataset.examples();
            let message =
                format!("{error}. Here the \"nodes\" are the {task}, such as {:?}", examples.name(0));
            Error::Invalid(message).into()
        }
        other => other,
    }
}
