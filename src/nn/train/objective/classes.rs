//! One class for each example.

use foldhash::HashMap;

use super::{LossSum, no_training_label};
use crate::data::{Labels, Part, Split, Task};
use crate::error::{Error, Result, choices};
use crate::linalg::Real;
use crate::nn::model::logits::{argmax, softmax_in_place};
use crate::nn::train::scores::{Hits, Ranking, SKEWED_SHARE, Score, macro_f1};
use crate::note::Note;
use crate::option::LABELS;

/// A class with fewer examples than this can go unnamed by chance. A judgement.
const EXAMPLES_TO_MISS: usize = 3;

pub(super) struct Classes {
    names: Vec<String>,
    /// Each example's index among the learned classes, if it has a label and that is one of them.
    class_of: Vec<Option<u32>>,
    /// How many training examples each class has.
    sizes: Vec<f64>,
    /// How much an example of each class counts in the loss.
    weights: Vec<f64>,
    /// Of two classes, the one that is looked for: the rare one, or else the second, as 1 is of 0 and 1. All labels decide
    /// that, so that it is the same for every split.
    positive: usize,
    task: Task,
}

impl Classes {
    /// The classes of these `names` are learned from the examples in `train`.
    pub fn new(labels: &Labels, names: &[String], train: &[usize], task: Task) -> Self {
        let index_of: HashMap<&String, u32> = names.iter().zip(0..).collect();
        let renumbered: Vec<Option<u32>> =
            labels.classes().iter().map(|name| index_of.get(name).copied()).collect();
        let class_of: Vec<Option<u32>> =
            (0..labels.len()).map(|item| renumbered[labels.class(item)?]).collect();
        let mut sizes = vec![0.0; names.len()];
        for class in train.iter().filter_map(|&item| class_of[item]) {
            sizes[class as usize] += 1.0;
        }
        let count_of = |class: u32| class_of.iter().filter(|&&other| other == Some(class)).count() as f64;
        let pair = [count_of(0), count_of(1)];
        let positive = if is_skewed(&pair) { 1 - argmax(&pair) } else { 1 };
        Self { names: names.to_vec(), class_of, sizes, weights: vec![1.0; names.len()], positive, task }
    }

    /// The same, where an example of the rarest class counts `minority_weight` times.
    pub fn weighted(mut self, minority_weight: f64) -> Self {
        let rarest = argmax(&self.sizes.iter().map(|size| -size).collect::<Vec<f64>>());
        self.weights[rarest] = minority_weight;
        self
    }

    /// Adds the loss log Σ exp z − z_class of one example, and replaces its logits z by the gradient.
    pub fn add_loss<T: Real>(&self, item: usize, row: &mut [T], sum: &mut LossSum) {
        let Some(class) = self.class_of[item] else { return };
        let class = class as usize;
        let weight = self.weights[class];
        let logit = row[class];
        sum.loss += weight * (softmax_in_place(row) - logit).wide();
        sum.weight += weight;
        // The gradient is the probabilities minus the one-hot label.
        row[class] -= T::ONE;
        for gradient in row {
            *gradient *= T::of(weight);
        }
    }

    /// All of a score but the loss.
    pub fn metrics(&self, items: &[usize], logits: &[f32]) -> Score {
        let classes = self.names.len();
        // The classes that were never trained count as one more, which is never predicted.
        let actual = |item: usize| self.class_of[item].map_or(classes, |class| class as usize);
        let rows = || logits.chunks_exact(classes).zip(items);
        let majority = argmax(&self.sizes);
        let hits = Hits::of_classes(rows().map(|(row, &item)| (argmax(row), actual(item))), classes + 1);
        let baseline = Hits::of_classes(items.iter().map(|&item| (majority, actual(item))), classes + 1);
        let accuracy =
            |hits: &[Hits]| hits.iter().map(|class| class.both).sum::<usize>() as f64 / items.len() as f64;
        let is_unnamed =
            |&class: &usize| hits[class].predicted == 0 && hits[class].actual >= EXAMPLES_TO_MISS;

        let mut score = Score {
            accuracy: accuracy(&hits),
            macro_f1: Some(macro_f1(&hits)),
            baseline_accuracy: Some(accuracy(&baseline)),
            baseline_macro_f1: Some(macro_f1(&baseline)),
            baseline_class: Some(self.names[majority].clone()),
            unnamed_classes: (0..classes).filter(is_unnamed).map(|class| self.names[class].clone()).collect(),
            ..Score::default()
        };
        if self.task == Task::Edges {
            score.majority_accuracy = score.baseline_accuracy;
            score.majority_macro_f1 = score.baseline_macro_f1;
        }
        if classes == 2 {
            let positive = self.positive;
            let margins =
                rows().map(|(row, &item)| (row[positive] - row[1 - positive], actual(item) == positive));
            let ranking = Ranking::new(margins.collect());
            score.auc = ranking.auc();
            score.average_precision = ranking.average_precision();
            score.positive_class = Some(self.names[positive].clone());
        }
        score
    }
}

fn is_skewed(sizes: &[f64]) -> bool {
    sizes[argmax(sizes)] > SKEWED_SHARE * sizes.iter().sum::<f64>()
}

/// Whether the training part of a `split` has two classes, of which one is much the commoner.
pub(in crate::nn::train) fn is_skewed_pair(labels: &Labels, split: &Split) -> bool {
    let mut sizes = vec![0.0; labels.classes().len()];
    for class in split.items(Part::Train).filter_map(|item| labels.class(item)) {
        sizes[class] += 1.0;
    }
    sizes.retain(|&size| size > 0.0);
    sizes.len() == 2 && is_skewed(&sizes)
}

/// The names of the classes that have a training example, of which there must be two. One that is only in the split's
/// other parts is an error if the user made the split, and else a warning.
pub(super) fn trained_classes(
    labels: &Labels,
    split: &Split,
    task: Task,
    notes: &mut Vec<Note>,
) -> Result<Vec<String>> {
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
    let trained: Vec<String> =
        (0..names.len()).filter(|&class| is_trained[class]).map(|class| names[class].clone()).collect();
    check_two_classes(&trained, task)?;
    Ok(trained)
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
