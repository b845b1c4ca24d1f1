//! From a network's outputs to labels and probabilities, or to the values of targets.

use faer::Mat;

use super::logits::{argmax, sigmoid_in_place, softmax_in_place};

/// A model's verdict on each of a data set's [`examples`](crate::nn::Dataset::examples). A model of targets gives `values`, and
/// leaves the labels, the confidence and the probabilities empty.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prediction {
    /// The most probable class of each, by its place in [`Model::classes`](super::Model::classes). With many labels, see `tags`.
    pub labels: Vec<usize>,
    /// Where an example may have many labels, all of each that are more probable than not.
    pub tags: Option<Vec<Vec<usize>>>,
    /// The probability of each one's label. With many labels, it is that of the least certain verdict.
    pub confidence: Vec<f64>,
    /// A row for each, and a column per class.
    pub probabilities: Mat<f64>,
    /// The same before the softmax or the sigmoid. For targets, it is the standardised `values`.
    pub logits: Mat<f64>,
    /// A row for each, and a column for each of [`Model::targets`](super::Model::targets), if there are any.
    pub values: Option<Mat<f64>>,
}

impl Prediction {
    /// `logits` has a row per example, with an entry for each of the `classes`.
    pub(super) fn from_logits(logits: Vec<f32>, classes: usize, multi_label: bool) -> Self {
        let mut values: Vec<f64> = logits.into_iter().map(f64::from).collect();
        let matrix =
            |values: &[f64]| Mat::from_fn(values.len() / classes, classes, |i, j| values[i * classes + j]);
        let logits = matrix(&values);
        let labels = values.chunks_exact(classes).map(argmax).collect();
        let tags = multi_label.then(|| values.chunks_exact(classes).map(likely_classes).collect());

        let to_probabilities = if multi_label { independent_probabilities } else { exclusive_probabilities };
        let confidence = values.chunks_exact_mut(classes).map(to_probabilities).collect();
        Self { labels, tags, confidence, probabilities: matrix(&values), logits, values: None }
    }

    /// `outputs` has a row per example, with an entry for each target. Those have been standardised by their `moments`.
    pub(super) fn of_targets(outputs: &[f32], moments: &[[f64; 2]]) -> Self {
        let targets = moments.len();
        let examples = outputs.len() / targets;
        let logits = Mat::from_fn(examples, targets, |i, j| f64::from(outputs[i * targets + j]));
        let values = Mat::from_fn(examples, targets, |i, j| {
            let [mean, deviation] = moments[j];
            mean + deviation * logits[(i, j)]
        });
        Self {
            labels: Vec::new(),
            tags: None,
            confidence: Vec::new(),
            probabilities: Mat::zeros(examples, 0),
            logits,
            values: Some(values),
        }
    }
}

/// The classes whose probability is above ½, which is where the logit is above 0.
fn likely_classes(logits: &[f64]) -> Vec<usize> {
    (0..logits.len()).filter(|&class| logits[class] > 0.0).collect()
}

/// Turns the logits of an example with one label into probabilities, and returns the largest.
fn exclusive_probabilities(row: &mut [f64]) -> f64 {
    softmax_in_place(row);
    row.iter().copied().fold(0.0, f64::max)
}

/// Turns the logits of an example with many labels into probabilities. Returns the probability of the least
/// certain of its verdicts, yes or no.
fn independent_probabilities(row: &mut [f64]) -> f64 {
    let mut confidence: f64 = 1.0;
    for value in row {
        sigmoid_in_place(value);
        confidence = confidence.min(value.max(1.0 - *value));
    }
    confidence
}
