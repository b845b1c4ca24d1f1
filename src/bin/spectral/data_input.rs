//! The options that add features and labels to a graph.

use std::path::{Path, PathBuf};

use spectral_gcn::io::{
    SignalOptions, read_features_with, read_labels_with, read_membership_with, read_samples_with,
    read_splits_with,
};
use spectral_gcn::nn::{Dataset, Model, Task};
use spectral_gcn::{Error, Nodes};

use crate::arguments::one_of;
use crate::context::{Context, same_file};
use crate::graph_input::GraphArgs;
use crate::signal_input::SignalArgs;
use crate::{Failure, Result};

#[derive(clap::Args)]
pub struct DataArgs {
    /// A row per node and a column per feature [default: the data set's, or else each node is its own]
    #[arg(long, value_name = "FILE")]
    features: Option<PathBuf>,
    /// node,label, or the same for graphs, signals, or edges by their row from 0; unlabelled ones are absent or empty
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// The column of the labels, if their file has several
    #[arg(long, value_name = "NAME", requires = "labels")]
    label_column: Option<String>,
    /// Many labels for each: a column per label, with 1 where it applies and else 0
    #[arg(long, value_name = "FILE", conflicts_with = "labels")]
    tags: Option<PathBuf>,
    /// node,graph: the edges are those of many graphs, side by side
    #[arg(long, value_name = "FILE")]
    graphs: Option<PathBuf>,
    /// With --graphs, what is classified [default: nodes if there are --tags, and else graphs]
    #[arg(long, value_name = "WHAT", requires = "graphs", value_parser = one_of(&[Task::Nodes, Task::Graphs], Task::name))]
    task: Option<Task>,
    /// Signals to classify: a row per node and a column per signal, or with --transpose a row per signal
    #[arg(long, alias = "signal", value_name = "FILE", conflicts_with_all = ["features", "graphs"])]
    signals: Option<PathBuf>,
    #[command(flatten)]
    pub graph: GraphArgs,
    #[command(flatten)]
    reading: SignalArgs,
}

impl DataArgs {
    /// A `model` supplies what it was trained with.
    pub fn read(&self, split: Option<&Path>, model: Option<&Model>, context: &Context) -> Result<Dataset> {
        let mut dataset = self.graph.read_in_periods(model.and_then(Model::period), context)?;
        let options = self.reading.options(&self.graph, context);
        if let Some(path) = &self.features {
            let features =
                context.read(path, |path| read_features_with(path, dataset.graph().nodes(), &options))?;
            dataset = dataset.with_features(context.noted(features))?;
        }
        if let Some(path) = &self.graphs {
            let options = self.for_words(&options, None);
            let graphs =
                context.read(path, |path| read_membership_with(path, dataset.graph().nodes(), &options))?;
            let task = self.task.or(model.map(Model::task)).unwrap_or(if self.tags.is_some() {
                Task::Nodes
            } else {
                Task::Graphs
            });
            dataset = dataset.with_graphs(context.noted(graphs), task)?;
        }
        if let Some(path) = &self.signals {
            let (names, values) = context.noted(
                context.read(path, |path| read_samples_with(path, dataset.graph().nodes(), &options))?,
            );
            dataset = dataset.with_signals(names, values)?;
        }
        let (examples, task) = (dataset.examples(), dataset.task());
        // The readers know only nodes.
        let explained = |failure: Failure| match failure {
            Failure::Library(error) if task != Task::Nodes => Error::Invalid(format!(
                "{error}. Here the \"nodes\" are the {task}, such as {:?}",
                examples.name(0)
            ))
            .into(),
            other => other,
        };
        if let Some(path) = &self.tags {
            let options = self.for_words(&options, None);
            dataset = dataset.with_tags(
                context.noted(context.read(path, |path| read_features_with(path, &examples, &options))?),
            )?;
        }
        if let Some(path) = &self.labels {
            let options = self.for_words(&options, self.label_column.clone());
            let labels =
                context.read(path, |path| read_labels_with(path, &examples, &options)).map_err(explained)?;
            dataset = dataset.with_labels(context.noted(labels))?;
        }
        if let Some(path) = split {
            let options = self.for_words(&options, None);
            let mut by_graph = options.clone();
            by_graph.node_column = Some("graph".into());
            let of_graphs =
                dataset.membership().filter(|_| task == Task::Nodes && path.is_file()).and_then(|graphs| {
                    let splits =
                        read_splits_with(path, &Nodes::new(graphs.classes()).ok()?, &by_graph).ok()?;
                    Some(context.noted(splits).iter().map(|split| split.of_members(graphs)).collect())
                });
            let splits = match of_graphs {
                Some(splits) => splits,
                None => context.noted(
                    context
                        .read(path, |path| read_splits_with(path, &examples, &options))
                        .map_err(explained)?,
                ),
            };
            dataset = dataset.with_splits(splits)?;
        }
        Ok(dataset)
    }

    /// The flags that settle a header belong to the features or signals, if there are any.
    fn for_words(&self, options: &SignalOptions, column: Option<String>) -> SignalOptions {
        let mut options = options.clone();
        options.columns = column.into_iter().collect();
        options.header = options.header.filter(|_| self.features.is_none() && self.signals.is_none());
        options.transpose &= self.signals.is_none();
        options
    }

    /// Refuses to write over an input, or over one `more`.
    pub fn protect(&self, more: Option<&Path>, output: Option<&Path>) -> Result {
        let own =
            [&self.features, &self.labels, &self.tags, &self.graphs, &self.signals].map(Option::as_deref);
        match own
            .into_iter()
            .chain([more])
            .flatten()
            .find(|input| output.is_some_and(|path| same_file(path, input)))
        {
            Some(path) => Err(Failure::Usage(format!(
                "{} is an input; write the result to another file",
                path.display()
            ))),
            None => self.graph.protect(output),
        }
    }
}
