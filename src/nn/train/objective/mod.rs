//! What a network should answer, the loss against that, and the score of its answers.
//!
//! | Answer                  | Loss                                      |
//! |-------------------------|-------------------------------------------|
//! | One of some `classes`   | The cross-entropy of a softmax            |
//! | Any of some `tags`      | The cross-entropy of a sigmoid for each   |
//! | The `numbers` of targets | The squared error, in standard deviations |

mod classes;
mod numbers;
mod tags;

use classes::Classes;
pub(super) use classes::is_skewed_pair;
use numbers::Numbers;
use tags::Tags;

use super::scores::Score;
use crate::data::{Dataset, Part, Split};
use crate::error::{Error, Result};
use crate::linalg::Real;
use crate::nn::model::Outputs;
use crate::note::Note;
use crate::option::{LABELS, TARGETS};

/// A smaller gradient of a logit becomes 0. On its way back it could become subnormal, and slow every product down.
/// A judgement: it is far below the rounding error of the other gradients in single precision.
const NEGLIGIBLE_GRADIENT: f64 = 1e-12;

/// The right answers on one split.
pub(crate) struct Objective<'a> {
    /// Only the training part decides these, so no test label can change a weight.
    pub outputs: Outputs,
    truth: Truth<'a>,
}

enum Truth<'a> {
    Classes(Classes),
    Tags(Tags<'a>),
    Numbers(Numbers<'a>),
}

/// The loss of some examples before it is averaged.
#[derive(Default)]
struct LossSum {
    loss: f64,
    /// The total weight of its terms.
    weight: f64,
}

impl<'a> Objective<'a> {
    /// For training on a `split`. An example of the rarest training class counts `minority_weight` times.
    pub fn new(
        dataset: &'a Dataset,
        split: &Split,
        minority_weight: f64,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let train: Vec<usize> = split.items(Part::Train).collect();
        if let Some(labels) = dataset.labels() {
            let names = classes::trained_classes(labels, split, dataset.task(), notes)?;
            let truth = Classes::new(labels, &names, &train, dataset.task()).weighted(minority_weight);
            return Ok(Self { outputs: Outputs::classes(names), truth: Truth::Classes(truth) });
        }
        if let Some(tags) = dataset.tags() {
            if train.iter().all(|&item| tags.row(item).len() == 0) {
                return Err(no_training_label());
            }
            let truth = Truth::Tags(Tags::new(tags, &train));
            return Ok(Self { outputs: Outputs::classes(tags::names(tags)), truth });
        }
        let Some(targets) = dataset.targets() else {
            return Err(Error::Usage(format!(
                "there are no labels to learn; give {LABELS} or {TARGETS}, or a data set that has some"
            )));
        };
        let outputs = numbers::outputs(targets, &train)?;
        Ok(Self { truth: Truth::Numbers(Numbers::new(targets, &outputs)?), outputs })
    }

    /// For scoring a model that has these `outputs` on some `items`, from which the baseline takes its commonest class.
    /// It is `None` if the data set has no answers.
    pub fn for_model(
        dataset: &'a Dataset,
        outputs: &Outputs,
        many_labels: bool,
        items: &[usize],
    ) -> Result<Option<Self>> {
        let is_regression = !outputs.moments.is_empty();
        let truth = match (dataset.labels(), dataset.tags(), dataset.targets()) {
            (None, None, None) => return Ok(None),
            (Some(labels), ..) if !is_regression && !many_labels => {
                Truth::Classes(Classes::new(labels, &outputs.names, items, dataset.task()))
            }
            (_, Some(tags), _) if many_labels && tags::names(tags) == outputs.names => {
                Truth::Tags(Tags::new(tags, items))
            }
            (.., Some(targets)) if is_regression => Truth::Numbers(Numbers::new(targets, outputs)?),
            _ => {
                return Err(Error::Invalid(
                    "the data's labels or targets are not of the kind that the model predicts".into(),
                ));
            }
        };
        Ok(Some(Self { outputs: outputs.clone(), truth }))
    }

    /// Whether each example is in one of exactly two classes.
    pub fn has_two_classes(&self) -> bool {
        matches!(self.truth, Truth::Classes(_)) && self.outputs.names.len() == 2
    }

    /// The mean loss over `items`, which have a row of `logits` each. The logits are replaced by its gradient.
    pub fn loss_and_gradient<T: Real>(&self, items: &[usize], logits: &mut [T]) -> f64 {
        let mut sum = LossSum::default();
        for (row, &item) in logits.chunks_exact_mut(self.outputs.names.len()).zip(items) {
            match &self.truth {
                Truth::Classes(classes) => classes.add_loss(item, row, &mut sum),
                Truth::Tags(tags) => tags.add_loss(item, row, &mut sum),
                Truth::Numbers(numbers) => numbers.add_loss(item, row, &mut sum),
            }
        }
        let weight = if sum.weight > 0.0 { sum.weight } else { 1.0 };
        let share = T::of(weight.recip());
        let negligible = T::of(NEGLIGIBLE_GRADIENT);
        for gradient in logits {
            *gradient = if gradient.abs() < negligible { T::ZERO } else { share * *gradient };
        }
        sum.loss / weight
    }

    /// The loss and the task's metrics over `items`, which have a row of `logits` each.
    pub fn score(&self, items: &[usize], mut logits: Vec<f32>) -> Score {
        let metrics = match &self.truth {
            Truth::Classes(classes) => classes.metrics(items, &logits),
            Truth::Tags(tags) => tags.metrics(items, &logits),
            Truth::Numbers(numbers) => numbers.metrics(items, &logits),
        };
        Score { loss: self.loss_and_gradient(items, &mut logits), examples: items.len(), ..metrics }
    }
}

fn no_training_label() -> Error {
    Error::Invalid("the training part of the split has no label".into())
}
