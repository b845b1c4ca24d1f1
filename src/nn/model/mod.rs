//! A network of layers, a trained model, and what it predicts.

pub(super) mod logits;
mod network;
mod prediction;

use faer::Mat;
use network::End;
pub(super) use network::Network;
pub use prediction::Prediction;

use super::config::{Columns, Encoding, ModelConfig, ModelKind, Settings, TaskSpec};
use super::layers::Tensor;
use super::prepare::PreparedData;
use super::tape::BlockPool;
use super::tasks::TaskGraph;
use crate::data::{Dataset, Part, Split, Task};
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::hash;
use crate::note::{Note, Noted};
use crate::option::{OptionName, UNWEIGHTED};
use crate::resources::Resources;

const GRAPHS: OptionName = OptionName("graphs");
const PERIOD: OptionName = OptionName("period");
const SIGNALS: OptionName = OptionName("signals");
const TASK: OptionName = OptionName("task");
const TIME_COLUMN: OptionName = OptionName("time-column");

/// The examples that are predicted at once from terms on disk, if the model was trained without batches.
const BATCH_ON_DISK: usize = 1024;

/// Learned weights, with all that is needed to apply them. [`write_model`](crate::io::write_model) saves it.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) config: ModelConfig,
    pub(crate) outputs: Outputs,
    /// The hash of the training graph, if the weights belong to its Fourier basis or to its nodes.
    pub(crate) fingerprint: Option<u64>,
    /// What it was trained on, if that is known.
    pub(crate) training: Option<Training>,
    /// The weights, by name.
    pub(crate) tensors: Vec<Tensor>,
}

/// Tells the split that a model was trained on from others, whose test parts it may have seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Training {
    /// The run's seed.
    pub seed: u64,
    /// A hash of the training examples' names, in any order.
    pub examples: u64,
}

impl Training {
    pub fn new(seed: u64, dataset: &Dataset, split: &Split) -> Self {
        let names = dataset.examples();
        let hashes = split.items(Part::Train).map(|item| hash::mix(hash::text(names.name(item))));
        Self { seed, examples: hashes.fold(0, u64::wrapping_add) }
    }
}

/// What a network's outputs stand for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outputs {
    /// The classes, or the targets.
    pub names: Vec<String>,
    /// Each target's mean and standard deviation in training. An output counts deviations from that mean. It is empty for
    /// classes.
    pub moments: Vec<[f64; 2]>,
}

impl Outputs {
    pub fn classes(names: Vec<String>) -> Self {
        Self { names, moments: Vec::new() }
    }
}

impl Model {
    /// Which layers it has.
    pub fn kind(&self) -> ModelKind {
        self.config.kind
    }

    /// What it classifies.
    pub fn task(&self) -> Task {
        self.config.spec.task
    }

    /// Whether it can predict from [features that stay on disk](Dataset::with_mapped_features).
    pub fn runs_on_disk(&self) -> bool {
        self.config.is_linear_in_terms()
    }

    /// For edges in time, the time that a snapshot spanned in training.
    pub fn period(&self) -> Option<f64> {
        self.config.spec.period
    }

    /// The value of every setting that it was trained with.
    pub fn settings(&self) -> Settings {
        self.config.recipe.settings()
    }

    /// The classes that it tells apart. A model of targets has none.
    pub fn classes(&self) -> &[String] {
        if self.config.spec.regression { &[] } else { &self.outputs.names }
    }

    /// The names of the numbers that it predicts. A model of classes has none.
    pub fn targets(&self) -> &[String] {
        if self.config.spec.regression { &self.outputs.names } else { &[] }
    }

    /// The features that it takes as categories, for [`SignalOptions::categorical`](crate::io::SignalOptions::categorical).
    pub fn categorical_features(&self) -> Vec<String> {
        let Encoding::Columns(columns) = &self.config.encoding else { return Vec::new() };
        columns.categories.iter().map(|category| category.name.clone()).collect()
    }

    /// Predicts for each example of a data set, whose graph need not be the one it was trained on. A model that works in the
    /// Fourier basis, or on signals, refuses another graph.
    pub fn predict(&self, dataset: &Dataset) -> Result<Prediction> {
        Ok(self.predict_with(dataset, &Resources::default())?.value)
    }

    /// [`predict`](Self::predict) within a memory limit, with notes on what was assumed.
    pub fn predict_with(&self, dataset: &Dataset, resources: &Resources) -> Result<Noted<Prediction>> {
        let Noted { value: logits, notes } = self.outputs_at(End::Logits, dataset, resources)?;
        if !logits.iter().all(|logit| logit.is_finite()) {
            return Err(Error::Numerical(
                "the model's outputs overflow; give features like those it was trained on".into(),
            ));
        }
        let value = if self.config.spec.regression {
            Prediction::of_targets(&logits, &self.outputs.moments)
        } else {
            Prediction::from_logits(logits, self.outputs.names.len(), self.config.spec.multi_label)
        };
        Ok(Noted { value, notes })
    }

    /// What the network has made of each example before it decides: the values that enter its head, or without one its
    /// last layer. They are the usual thing to embed or to cluster.
    pub fn hidden_values(&self, dataset: &Dataset, resources: &Resources) -> Result<Noted<Mat<f64>>> {
        if self.config.recipe.layers == 1 && self.config.recipe.head == 0 {
            return Err(Error::Invalid("the model is a single layer, so it has no hidden values".into()));
        }
        let Noted { value: rows, notes } = self.outputs_at(End::Hidden, dataset, resources)?;
        let examples = dataset.examples().len();
        let width = rows.len() / examples.max(1);
        Ok(Noted { value: Mat::from_fn(examples, width, |i, j| f64::from(rows[i * width + j])), notes })
    }

    /// Prepares the data set as in training, and runs the network up to this `end`.
    fn outputs_at(&self, end: End, dataset: &Dataset, resources: &Resources) -> Result<Noted<Vec<f32>>> {
        self.check_task(dataset)?;
        self.check_graph(dataset)?;
        let trained_order = self.trained_node_order(dataset)?;
        let mut notes = self.differences_from_training(dataset);
        let task = TaskGraph::new(dataset, &self.config.recipe, trained_order.as_ref())?;
        let data = PreparedData::new(dataset, task, &self.config, None, resources, &mut notes)?;
        Ok(Noted { value: self.run(end, &data, resources)?, notes })
    }

    /// Runs the network on all examples. The result has a row for each.
    fn run(&self, end: End, data: &PreparedData<f32>, resources: &Resources) -> Result<Vec<f32>> {
        let classes = self.outputs.names.len();
        let network = Network::new(&self.config, classes, data);
        let weights = network.parameters.import(&self.tensors)?;
        // On disk, the outputs take more room than a batch does.
        let values = if data.is_on_disk() {
            (data.examples * classes) as f64
        } else {
            data.rows_in_batch(&self.config) * network.values_per_node
        };
        resources.admit(size_of::<f32>() as f64 * values, "predicting", "use a smaller graph or model")?;

        let mut items: Vec<usize> = (0..data.examples).collect();
        data.sort_by_group(&mut items);
        // Batches of one graph's nodes would each go over most of that graph.
        let is_one_graph = self.task() == Task::Nodes && data.groups.is_none();
        let batch_size = match self.config.recipe.batch_size {
            0 if data.is_on_disk() => BATCH_ON_DISK,
            _ if is_one_graph && !data.is_on_disk() => 0,
            size => size,
        };
        let mut outputs = Vec::new();
        let mut pool = BlockPool::new();
        for items in data.split_into_batches(&items, batch_size) {
            let rows = network.evaluate_to(end, &weights, &data.batch(items, network.hops()), &mut pool);
            let width = rows.len() / items.len();
            outputs.resize(data.examples * width, 0.0);
            for (row, item) in rows.chunks_exact(width).zip(items) {
                outputs[item * width..][..width].copy_from_slice(row);
            }
        }
        Ok(outputs)
    }

    /// Refuses data of another task.
    fn check_task(&self, dataset: &Dataset) -> Result<()> {
        let task = self.task();
        if task == dataset.task() {
            return Ok(());
        }
        let option = match task {
            Task::Nodes => TASK.set_to(task),
            Task::Graphs => GRAPHS.to_string(),
            Task::Signals => SIGNALS.to_string(),
            Task::Edges => TIME_COLUMN.to_string(),
        };
        Err(Error::Invalid(format!(
            "the model classifies {task}, and the data has {} to classify; give {option} as in training",
            dataset.task()
        )))
    }

    /// Refuses another graph, if the model is tied to the one it was trained on.
    fn check_graph(&self, dataset: &Dataset) -> Result<()> {
        let Some(fingerprint) = self.fingerprint else { return Ok(()) };
        if fingerprint == dataset.graph().to_undirected().fingerprint() {
            return Ok(());
        }
        let remedy = "read the graph with the options that it was trained with";
        let explanation = if self.task() == Task::Signals {
            format!("a network for signals has weights for each node; {remedy}")
        } else {
            let kind = self.kind();
            format!(
                "a {kind} layer's gains are tied to one Fourier basis; {remedy}, or train chebyshev or gcn, which carry over"
            )
        };
        Err(Error::Invalid(format!("the model belongs to another graph: {explanation}")))
    }

    /// For signals, the order that the nodes had in training. The data set must have the same nodes.
    fn trained_node_order(&self, dataset: &Dataset) -> Result<Option<Nodes>> {
        if self.task() != Task::Signals {
            return Ok(None);
        }
        let nodes = dataset.graph().nodes();
        if let Encoding::Columns(Columns { names, .. }) = &self.config.encoding
            && names.len() == nodes.len()
            && names.iter().all(|name| nodes.position(name).is_some())
        {
            return Nodes::new(names).map(Some);
        }
        Err(Error::Invalid("the model belongs to a graph with other nodes".into()))
    }

    /// Warns of data that the model can take, but that was probably not read as the training data was.
    fn differences_from_training(&self, dataset: &Dataset) -> Vec<Note> {
        let trained = &self.config.spec;
        let given = TaskSpec::of(dataset);
        let mut notes = Vec::new();
        if let Some(period) = trained.period
            && given.period != Some(period)
        {
            let period = PERIOD.set_to(period);
            notes.push(Note::warning(format!(
                "the model was trained on snapshots of {period}, and these have another"
            )));
        }
        if trained.weighted == Some(false) && given.weighted == Some(true) {
            notes.push(Note::warning(format!(
                "the model was trained without weights, and these edges have some; {UNWEIGHTED} leaves them out"
            )));
        }
        let sample = dataset.mapped_features.as_ref().and_then(|features| features.sample().ok());
        if let (Encoding::Columns(columns), Some(features)) =
            (&self.config.encoding, sample.as_ref().or(dataset.features()))
        {
            notes.extend(columns.differences(features));
        }
        notes
    }
}
