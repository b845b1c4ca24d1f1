//! How well predictions meet the labels.

/// How well a model does on one part of the data.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The mean cross-entropy, without the L2 penalty.
    pub loss: f64,
    /// The share that is classified rightly, in 0…1. With many labels for each example, each counts.
    pub accuracy: f64,
    /// With many labels for each example, the F1 over all of them together.
    pub micro_f1: Option<f64>,
    /// For edges, the mean of the classes' F1.
    pub macro_f1: Option<f64>,
    /// For edges of two classes, the area under the ROC curve.
    pub auc: Option<f64>,
    /// For edges, the accuracy of always answering with the commonest training class.
    pub majority_accuracy: Option<f64>,
    /// The macro-F1 of that answer.
    pub majority_macro_f1: Option<f64>,
}

impl Score {
    /// The figures beside the accuracy that the task has, by their names. The first is the task's main one.
    pub fn metrics(&self) -> Vec<(&'static str, f64)> {
        let all = [
            ("micro_f1", self.micro_f1),
            ("macro_f1", self.macro_f1),
            ("auc", self.auc),
            ("majority_accuracy", self.majority_accuracy),
            ("majority_macro_f1", self.majority_macro_f1),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// The figure that the task is judged by: F1 where it has one, and else the accuracy.
    pub(super) fn main_metric(&self) -> f64 {
        self.micro_f1.or(self.macro_f1).unwrap_or(self.accuracy)
    }
}

/// F1 = 2·true positives/(predicted positives + actual positives), for pairs of (predicted, actual). It is not
/// defined if nothing is positive.
pub(super) fn f1(decisions: impl Iterator<Item = (bool, bool)>) -> Option<f64> {
    let mut true_positives = 0;
    let mut positives = 0;
    decisions.for_each(|(predicted, actual)| {
        true_positives += usize::from(predicted && actual);
        positives += usize::from(predicted) + usize::from(actual);
    });
    (positives > 0).then(|| 2.0 * true_positives as f64 / positives as f64)
}

/// The mean F1 of the classes that are predicted or actual, for pairs of (predicted, actual).
pub(super) fn macro_f1(pairs: impl Iterator<Item = (usize, usize)> + Clone, classes: usize) -> f64 {
    let f1_of = |class| f1(pairs.clone().map(|(predicted, actual)| (predicted == class, actual == class)));
    let scores: Vec<f64> = (0..classes).filter_map(f1_of).collect();
    scores.iter().sum::<f64>() / scores.len().max(1) as f64
}

/// The area under the ROC curve, for pairs of (score, is positive). It is the chance that a positive example
/// outscores a negative one, where a tie counts half. It is not defined unless there are both.
pub(super) fn auc(mut examples: Vec<(f32, bool)>) -> Option<f64> {
    examples.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    let mut wins = 0.0;
    let mut positives = 0.0;
    let mut negatives = 0.0;
    for tied in examples.chunk_by(|(a, _), (b, _)| a == b) {
        let tied_positives = tied.iter().filter(|&&(_, is_positive)| is_positive).count() as f64;
        let tied_negatives = tied.len() as f64 - tied_positives;
        // All negatives so far have a lower score.
        wins += tied_positives * (negatives + tied_negatives / 2.0);
        positives += tied_positives;
        negatives += tied_negatives;
    }
    let pairs = positives * negatives;
    (pairs > 0.0).then(|| wins / pairs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_of_small_cases() {
        assert_eq!(f1([(true, true), (true, false), (false, true), (false, false)].into_iter()), Some(0.5));
        assert_eq!(macro_f1([(1, 1), (1, 1), (1, 1), (1, 0)].into_iter(), 3), 3.0 / 7.0);
        assert_eq!(auc(vec![(0.1, false), (0.4, false), (0.35, true), (0.8, true)]), Some(0.75));
        assert_eq!(auc(vec![(0.5, false), (0.5, true)]), Some(0.5));
        assert_eq!(auc(vec![(0.5, true)]), None);
    }
}
