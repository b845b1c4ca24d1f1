//! What the examples should be classified as, and the loss against that.
//!
//! The loss is the cross-entropy: of a softmax for one label, and of a sigmoid per class for many labels.

use super::score::{Score, auc, f1, macro_f1};
use crate::data::{Dataset, Labels, Part, Split, Task};
use crate::error::{Error, Result, choices};
use crate::linalg::{Csr, Real};
use crate::nn::model::logits::{argmax, sigmoid_in_place, softmax_in_place};
use crate::note::Note;
use crate::option::LABELS;

/// A smaller gradient of a logit becomes 0. On its way back it could become subnormal, and slow every product down.
/// A judgement: it is far below the rounding error of the other gradients in single precision.
const NEGLIGIBLE_GRADIENT: f64 = 1e-12;

/// The right answers on one split.
pub(crate) struct Targets<'a> {
    /// The classes that are learned. Only the training labels decide these, so no test label can change a weight.
    pub classes: Vec<String>,
    truth: Truth<'a>,
}

enum Truth<'a> {
    OneLabel(SingleLabels),
    /// A row per example, with an entry for each class that it has.
    ManyLabels(&'a Csr<f64>),
}

struct SingleLabels {
    /// Each example's index among the learned classes, if it has a label and that is one of them.
    class_of: Vec<Option<u32>>,
    /// How much an example of each class counts in the loss.
    class_weights: Vec<f64>,
    /// The commonest training class, on a task where accuracy alone says little.
    majority: Option<usize>,
}

/// The loss of some examples before it is averaged.
#[derive(Default)]
struct LossSum {
    loss: f64,
    /// The total weight of its terms.
    weight: f64,
}

impl<'a> Targets<'a> {
    /// An example of the rarest training class counts `minority_weight` times.
    pub fn new(
        dataset: &'a Dataset,
        split: &Split,
        minority_weight: f64,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        if let Some(labels) = dataset.labels() {
            return Self::of_labels(labels, split, minority_weight, dataset.task(), notes);
        }
        let Some(tags) = dataset.tags() else {
            return Err(Error::Usage(format!(
                "there are no labels to learn; give {LABELS}, or a data set that has some"
            )));
        };
        if split.items(Part::Train).all(|item| tags.row(item).len() == 0) {
            return Err(no_training_label());
        }
        let name = |j: usize| tags.names().get(j).cloned().unwrap_or_else(|| j.to_string());
        Ok(Self { classes: (0..tags.width()).map(name).collect(), truth: Truth::ManyLabels(&tags.matrix) })
    }

    fn of_labels(
        labels: &Labels,
        split: &Split,
        minority_weight: f64,
        task: Task,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let is_trained = trained_classes(labels, split, task, notes)?;
        let mut classes = Vec::new();
        let mut renumbered = vec![None; is_trained.len()];
        for (class, name) in labels.classes().iter().enumerate() {
            if is_trained[class] {
                renumbered[class] = Some(classes.len() as u32);
                classes.push(name.clone());
            }
        }
        check_two_classes(&classes, task)?;
        let class_of: Vec<Option<u32>> =
            (0..labels.len()).map(|item| renumbered[labels.class(item)?]).collect();

        let mut counts = vec![0.0; classes.len()];
        for class in split.items(Part::Train).filter_map(|item| class_of[item]) {
            counts[class as usize] += 1.0;
        }
        let negated_counts: Vec<f64> = counts.iter().map(|count: &f64| -count).collect();
        let rarest = argmax(&negated_counts);
        let mut class_weights = vec![1.0; classes.len()];
        class_weights[rarest] = minority_weight;
        let majority = (task == Task::Edges).then(|| argmax(&counts));
        Ok(Self { classes, truth: Truth::OneLabel(SingleLabels { class_of, class_weights, majority }) })
    }

    /// The mean loss over `items`, which have a row of `logits` each. The logits are replaced by its gradient.
    pub fn loss_and_gradient<T: Real>(&self, items: &[usize], logits: &mut [T]) -> f64 {
        let mut sum = LossSum::default();
        for (row, &item) in logits.chunks_exact_mut(self.classes.len()).zip(items) {
            match &self.truth {
                Truth::OneLabel(labels) => labels.add_loss(item, row, &mut sum),
                Truth::ManyLabels(tags) => add_multi_label_loss(tags, item, row, &mut sum),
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
            Truth::OneLabel(labels) => labels.metrics(items, &logits),
            Truth::ManyLabels(tags) => multi_label_metrics(tags, items, &logits),
        };
        Score { loss: self.loss_and_gradient(items, &mut logits), ..metrics }
    }
}

impl SingleLabels {
    /// Adds the loss log Σ exp z − z_class of one example, and replaces its logits z by the gradient.
    fn add_loss<T: Real>(&self, item: usize, row: &mut [T], sum: &mut LossSum) {
        let Some(class) = self.class_of[item] else { return };
        let class = class as usize;
        let weight = self.class_weights[class];
        let logit = row[class];
        sum.loss += weight * (softmax_in_place(row) - logit).wide();
        sum.weight += weight;
        // The gradient is the probabilities minus the one-hot label.
        row[class] -= T::ONE;
        for gradient in row {
            *gradient *= T::of(weight);
        }
    }

    /// The accuracy and, where there is a majority to compare with, the other metrics.
    fn metrics(&self, items: &[usize], logits: &[f32]) -> Score {
        let classes = self.class_weights.len();
        // The classes that were never trained count as one more, which is never predicted.
        let actual = |item: usize| self.class_of[item].map_or(classes, |class| class as usize);
        let rows = logits.chunks_exact(classes).zip(items);
        let verdicts = rows.clone().map(|(row, &item)| (argmax(row), actual(item)));
        let mut score =
            Score { accuracy: correct(verdicts.clone()) / items.len() as f64, ..Score::default() };
        let Some(majority) = self.majority else { return score };

        score.macro_f1 = Some(macro_f1(verdicts, classes + 1));
        if classes == 2 {
            score.auc = auc(rows.map(|(row, &item)| (row[1] - row[0], actual(item) == 1)).collect());
        }
        let majority_verdicts = items.iter().map(|&item| (majority, actual(item)));
        score.majority_accuracy = Some(correct(majority_verdicts.clone()) / items.len() as f64);
        score.majority_macro_f1 = Some(macro_f1(majority_verdicts, classes + 1));
        score
    }
}

/// Adds the loss Σ log(1 + eᶻ) − yz of one example, where y is 1 for its classes and 0 for the others, and replaces
/// its logits z by the gradient σ(z) − y.
fn add_multi_label_loss<T: Real>(tags: &Csr<f64>, item: usize, row: &mut [T], sum: &mut LossSum) {
    sum.loss -= tags.row(item).map(|(class, _)| row[class].wide()).sum::<f64>();
    sum.loss += row.iter_mut().map(|z| sigmoid_in_place(z).wide()).sum::<f64>();
    sum.weight += row.len() as f64;
    for (class, _) in tags.row(item) {
        row[class] -= T::ONE;
    }
}

/// The accuracy and the micro-F1 over all decisions, of which each example has one per class.
fn multi_label_metrics(tags: &Csr<f64>, items: &[usize], logits: &[f32]) -> Score {
    let classes = tags.width();
    let decisions = logits.chunks_exact(classes).zip(items).flat_map(|(row, &item)| {
        // An example's classes are stored in ascending order.
        let mut actual = tags.row(item).map(|(class, _)| class).peekable();
        row.iter().enumerate().map(move |(class, &z)| (z > 0.0, actual.next_if_eq(&class).is_some()))
    });
    Score {
        accuracy: correct(decisions.clone()) / items.len() as f64 / classes as f64,
        // If no label is predicted and there is none, every decision is right.
        micro_f1: f1(decisions).or(Some(1.0)),
        ..Score::default()
    }
}

/// How many pairs of (predicted, actual) agree.
fn correct<V: PartialEq>(pairs: impl Iterator<Item = (V, V)>) -> f64 {
    pairs.filter(|(predicted, actual)| predicted == actual).count() as f64
}

/// Whether each class of the `labels` has a training example. One that is only in the split's other parts is an
/// error if the user made the split, and else a warning.
fn trained_classes(labels: &Labels, split: &Split, task: Task, notes: &mut Vec<Note>) -> Result<Vec<bool>> {
    let names = labels.classes();
    let mut is_trained = vec![false; names.len()];
    let mut is_in_split = vec![false; names.len()];
    for (item, part) in split.iter().enumerate() {
        if let (Some(class), Some(part)) = (labels.class(item), part) {
            is_in_split[class] = true;
            is_trained[class] |= part == Part::Train;
        }
    }
    let untrained = (0..names.len()).filter(|&class| is_in_split[class] && !is_trained[class]);
    let untrained = choices(untrained.map(|class| &names[class]));
    if !untrained.is_empty() {
        let fault = format!("class {untrained} has no training example");
        if !split.is_predefined {
            return Err(Error::Invalid(format!(
                "{fault}; put some of its {task} into the training part of the split"
            )));
        }
        notes.push(Note::warning(format!("{fault}, so it is never predicted")));
    }
    Ok(is_trained)
}

/// Refuses training labels with fewer than two `classes`.
fn check_two_classes(classes: &[String], task: Task) -> Result<()> {
    if classes.is_empty() {
        return Err(no_training_label());
    }
    if classes.len() == 1 {
        let mut message =
            format!("all training labels are {}; there must be two classes to tell apart", choices(classes));
        if task == Task::Edges {
            message += &format!(
                ". An edge's label is its weight's sign, unless {LABELS} gives edge,label by row from 0"
            );
        }
        return Err(Error::Invalid(message));
    }
    Ok(())
}

fn no_training_label() -> Error {
    Error::Invalid("the training part of the split has no label".into())
}
