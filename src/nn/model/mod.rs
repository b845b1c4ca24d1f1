//! A trained model, and what it predicts.

pub(super) mod network;

use faer::Mat;

use super::ModelKind;
use super::tape::Pool;
use super::tasks::{TaskGraph, TaskSpec};
use crate::data::{Dataset, Task};
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::nn::config::settings::Settings;
use crate::nn::layers::parameters::Tensor;
use crate::nn::model::network::Network;
use crate::nn::prepare::inputs::Encoding;
use crate::nn::prepare::stage::{ModelConfig, Stage};
use crate::nn::train::loss::{largest, sigmoid, softmax};
use crate::note::{Note, Noted};
use crate::resources::Resources;

/// Learned weights, with all that is needed to apply them. [`write_model`](crate::io::write_model) saves it.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) config: ModelConfig,
    pub(crate) classes: Vec<String>,
    /// Of the graph whose basis or nodes the weights belong to.
    pub(crate) fingerprint: Option<u64>,
    pub(crate) tensors: Vec<Tensor>,
}

/// A model's verdict on each of a data set's [`examples`](Dataset::examples).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prediction {
    /// The most probable class of each, by its place in [`Model::classes`]. With many labels, see `tags`.
    pub labels: Vec<usize>,
    /// Where an example may have many labels, all of each that are more probable than not.
    pub tags: Option<Vec<Vec<usize>>>,
    /// The probability of each one's label. With many labels, it is that of the least certain verdict.
    pub confidence: Vec<f64>,
    /// A row for each, and a column per class.
    pub probabilities: Mat<f64>,
    /// The same before the softmax or the sigmoid.
    pub logits: Mat<f64>,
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

    /// For edges in time, the time that a snapshot spanned in training.
    pub fn period(&self) -> Option<f64> {
        self.config.spec.period
    }

    /// The value of every setting that it was trained with.
    pub fn settings(&self) -> Settings {
        self.config.recipe.settings()
    }

    /// The classes that it tells apart.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Classifies a data set, whose graph need not be the one it was trained on. A model that works in the
    /// Fourier basis, or on signals, refuses another graph.
    pub fn predict(&self, dataset: &Dataset) -> Result<Prediction> {
        Ok(self.predict_with(dataset, &Resources::default())?.value)
    }

    /// [`predict`](Self::predict) within a memory limit, with notes on what was assumed.
    pub fn predict_with(&self, dataset: &Dataset, resources: &Resources) -> Result<Noted<Prediction>> {
        let (config, mut notes) = (&self.config, Vec::new());
        let (order, then, now) = (self.check(dataset)?, &config.spec, TaskSpec::of(dataset));
        if let Some(period) = then.period.filter(|_| then.period != now.period) {
            notes.push(Note::warning(format!(
                "the model was trained on snapshots of --period {period}, and these have another"
            )));
        }
        if (then.weighted, now.weighted) == (Some(false), Some(true)) {
            notes.push(Note::warning("the model was trained without weights, and these edges have some; --unweighted leaves them out"));
        }
        let layout = TaskGraph::new(dataset, &config.recipe, order.as_ref())?;
        let stage = Stage::new(dataset, layout, config, None, resources, &mut notes)?;
        let (count, width) = (stage.examples, self.classes.len());
        let network = Network::new(config, width, &stage);
        let weights = network.parameters.import(&self.tensors)?;
        resources.admit(
            4.0 * stage.rows_in_batch(config) * network.footprint,
            "predicting",
            "use a smaller graph or model",
        )?;

        let mut items: Vec<usize> = (0..count).collect();
        stage.groups.iter().for_each(|groups| items.sort_by_key(|&item| groups[item]));
        // Batches of one graph's nodes would each go over most of that graph.
        let size =
            if self.task() == Task::Nodes && stage.groups.is_none() { 0 } else { config.recipe.batch_size };
        let (mut logits, mut pool) = (vec![0.0; count * width], Pool::new());
        for items in stage.cut(&items, size) {
            let own = network.evaluate(&weights, &stage.batch(items, network.hops()), &mut pool);
            own.chunks_exact(width)
                .zip(items)
                .for_each(|(row, item)| logits[item * width..][..width].copy_from_slice(row));
        }
        if !logits.iter().all(|logit| logit.is_finite()) {
            return Err(Error::Numerical(
                "the model's outputs overflow; give features like those it was trained on".into(),
            ));
        }
        let mut values: Vec<f64> = logits.into_iter().map(f64::from).collect();
        let matrix = |values: &[f64]| Mat::from_fn(count, width, |i, j| values[i * width + j]);
        let (labels, logits) = (values.chunks_exact(width).map(largest).collect(), matrix(&values));
        let applying = |row: &[f64]| (0..width).filter(|&j| row[j] > 0.0).collect();
        let tags = config.spec.multi_label.then(|| values.chunks_exact(width).map(applying).collect());
        match tags {
            Some(_) => values.iter_mut().for_each(|z| _ = sigmoid(z)),
            None => values.chunks_exact_mut(width).for_each(|row| _ = softmax(row)),
        }
        let certainty = |chances: &[f64]| match tags {
            Some(_) => chances.iter().map(|&chance| chance.max(1.0 - chance)).fold(1.0, f64::min),
            None => chances.iter().copied().fold(0.0, f64::max),
        };
        let confidence = values.chunks_exact(width).map(certainty).collect();
        Ok(Noted {
            value: Prediction { labels, tags, confidence, probabilities: matrix(&values), logits },
            notes,
        })
    }

    /// Refuses data of another task, or of another graph if the model is tied to one. For signals, it returns
    /// the order of the nodes in training.
    fn check(&self, dataset: &Dataset) -> Result<Option<Nodes>> {
        let (kind, task, nodes) = (self.kind(), self.task(), dataset.graph().nodes());
        if task != dataset.task() {
            let flag = ["--task nodes", "--graphs", "--signals", "--time-column"]
                [Task::ALL.iter().take_while(|&&own| own != task).count()];
            return Err(Error::Invalid(format!(
                "the model classifies {task}, and the data has {} to classify; give {flag} as in training",
                dataset.task()
            )));
        }
        if self.fingerprint.is_some_and(|own| own != dataset.graph().to_undirected().fingerprint()) {
            let (tie, other) = match task {
                Task::Signals => ("a network for signals has weights for each node".into(), ""),
                _ => (
                    format!("a {kind} layer's gains are tied to one Fourier basis"),
                    ", or train chebyshev or gcn, which carry over",
                ),
            };
            return Err(Error::Invalid(format!(
                "the model belongs to another graph: {tie}; read the graph with the options that it was trained with{other}"
            )));
        }
        match &self.config.encoding {
            _ if task != Task::Signals => Ok(None),
            Encoding::Columns { names, .. }
                if names.len() == nodes.len() && names.iter().all(|name| nodes.position(name).is_some()) =>
            {
                Nodes::new(names).map(Some)
            }
            _ => Err(Error::Invalid("the model belongs to a graph with other nodes".into())),
        }
    }
}
