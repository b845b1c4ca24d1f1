//! Many labels for each example. Each is a question of yes or no.

use super::LossSum;
use crate::data::Features;
use crate::linalg::{Csr, Real};
use crate::nn::model::logits::sigmoid_in_place;
use crate::nn::train::scores::{Hits, Score, macro_f1};

pub(super) struct Tags<'a> {
    /// A row per example, with an entry for each label that it has, in ascending order.
    matrix: &'a Csr<f64>,
    /// For each label, whether most training examples have it. That is the baseline's answer.
    is_usual: Vec<bool>,
}

/// The labels' names. Those without one are numbered.
pub(super) fn names(tags: &Features) -> Vec<String> {
    (0..tags.width()).map(|j| tags.names().get(j).cloned().unwrap_or_else(|| j.to_string())).collect()
}

impl<'a> Tags<'a> {
    pub fn new(tags: &'a Features, train: &[usize]) -> Self {
        let mut counts = vec![0; tags.width()];
        for (label, _) in train.iter().flat_map(|&item| tags.row(item)) {
            counts[label] += 1;
        }
        Self {
            matrix: &tags.matrix,
            is_usual: counts.into_iter().map(|count| 2 * count > train.len()).collect(),
        }
    }

    /// Adds the loss Σ log(1 + eᶻ) − yz of one example, where y is 1 for its labels and 0 for the others, and replaces
    /// its logits z by the gradient σ(z) − y.
    pub fn add_loss<T: Real>(&self, item: usize, row: &mut [T], sum: &mut LossSum) {
        sum.loss -= self.matrix.row(item).map(|(label, _)| row[label].wide()).sum::<f64>();
        sum.loss += row.iter_mut().map(|z| sigmoid_in_place(z).wide()).sum::<f64>();
        sum.weight += row.len() as f64;
        for (label, _) in self.matrix.row(item) {
            row[label] -= T::ONE;
        }
    }

    /// All of a score but the loss. The accuracy is over all decisions, of which each example has one per label.
    pub fn metrics(&self, items: &[usize], logits: &[f32]) -> Score {
        let labels = self.matrix.width();
        let mut hits = vec![Hits::default(); labels];
        for (row, &item) in logits.chunks_exact(labels).zip(items) {
            for (hits, &z) in hits.iter_mut().zip(row) {
                hits.predicted += usize::from(z > 0.0);
            }
            for (label, _) in self.matrix.row(item) {
                hits[label].actual += 1;
                hits[label].both += usize::from(row[label] > 0.0);
            }
        }
        let constant_answer = |(&Hits { actual, .. }, &is_usual): (&Hits, &bool)| {
            if is_usual {
                Hits { predicted: items.len(), actual, both: actual }
            } else {
                Hits { actual, ..Hits::default() }
            }
        };
        let baseline: Vec<Hits> = hits.iter().zip(&self.is_usual).map(constant_answer).collect();
        let accuracy =
            |hits: &[Hits]| 1.0 - Hits::total(hits).mistakes() as f64 / (items.len() * labels) as f64;
        Score {
            accuracy: accuracy(&hits),
            // If no label is predicted and there is none, every decision is right.
            micro_f1: Hits::total(&hits).f1().or(Some(1.0)),
            macro_f1: Some(macro_f1(&hits)),
            baseline_accuracy: Some(accuracy(&baseline)),
            baseline_macro_f1: Some(macro_f1(&baseline)),
            ..Score::default()
        }
    }
}
