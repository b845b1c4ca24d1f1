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
    /// The figures beside the accuracy that the task has, by their names. The first is the task's own.
    pub fn metrics(&self) -> Vec<(&'static str, f64)> {
        let names = ["micro_f1", "macro_f1", "auc", "majority_accuracy", "majority_macro_f1"];
        let values = [self.micro_f1, self.macro_f1, self.auc, self.majority_accuracy, self.majority_macro_f1];
        names.into_iter().zip(values).filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// The figure that the task is judged by.
    pub(crate) fn merit(&self) -> f64 {
        self.micro_f1.or(self.macro_f1).unwrap_or(self.accuracy)
    }
}

/// 2·hits/(predicted + true), for pairs of (predicted, true). With neither, it is not defined.
pub(crate) fn f1(decisions: impl Iterator<Item = (bool, bool)>) -> Option<f64> {
    let (hits, all) = decisions.fold((0, 0), |(hits, all), (a, b)| {
        (hits + usize::from(a && b), all + usize::from(a) + usize::from(b))
    });
    (all > 0).then(|| 2.0 * hits as f64 / all as f64)
}

/// The mean F1 of the classes that are predicted or true, for pairs of (predicted, true).
pub(crate) fn macro_f1(pairs: impl Iterator<Item = (usize, usize)> + Clone, classes: usize) -> f64 {
    let each: Vec<f64> =
        (0..classes).filter_map(|class| f1(pairs.clone().map(|(a, b)| (a == class, b == class)))).collect();
    each.iter().sum::<f64>() / each.len().max(1) as f64
}

/// The chance that a true example outscores a false one. A tie counts half.
pub(crate) fn auc(mut scored: Vec<(f32, bool)>) -> Option<f64> {
    scored.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut wins, mut trues, mut falses) = (0.0, 0.0, 0.0);
    for tied in scored.chunk_by(|a, b| a.0 == b.0) {
        let own = tied.iter().filter(|example| example.1).count() as f64;
        let others = tied.len() as f64 - own;
        wins += own * (falses + others / 2.0);
        (trues, falses) = (trues + own, falses + others);
    }
    (trues * falses > 0.0).then(|| wins / (trues * falses))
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
