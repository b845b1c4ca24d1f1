//! How well predictions meet the labels or the targets, beside the simplest answer.

mod metrics;
mod verdict;

pub(super) use metrics::{Errors, Hits, Ranking, macro_f1};
pub(super) use verdict::warnings;

/// Classes are skewed if the commonest has more than this share. A judgement of where accuracy stops being telling.
pub(super) const SKEWED_SHARE: f64 = 0.7;

/// How well a model does on one part of the data. It displays as a sentence, with the baseline beside each figure.
///
/// The baseline always answers with the commonest training class, or with the training mean. Over several targets, a
/// figure is the mean of each one's.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The mean cross-entropy, or the mean squared error of the standardised targets, without the L2 penalty. The rarest
    /// class counts as often as the setting `minority-weight` says.
    pub loss: f64,
    /// The share that is classified rightly, in 0…1. With many labels for each example, each counts. For targets it is NaN.
    pub accuracy: f64,
    /// With many labels for each example, the F1 over all of them together.
    pub micro_f1: Option<f64>,
    /// The mean of the classes' F1.
    pub macro_f1: Option<f64>,
    /// For two classes, the area under the ROC curve.
    pub auc: Option<f64>,
    /// For edges, the same as `baseline_accuracy`, under the name of their tables' column. Other tasks have none.
    pub majority_accuracy: Option<f64>,
    /// For edges, the same as `baseline_macro_f1`.
    pub majority_macro_f1: Option<f64>,
    /// For two classes, the average precision for the rare one, or for the second if neither is rare.
    pub average_precision: Option<f64>,
    /// For targets, the root of the mean squared error.
    pub rmse: Option<f64>,
    /// For targets, the mean absolute error.
    pub mae: Option<f64>,
    /// For targets, the share of the variance that is explained.
    pub r2: Option<f64>,
    /// The baseline's accuracy.
    pub baseline_accuracy: Option<f64>,
    /// The baseline's macro-F1.
    pub baseline_macro_f1: Option<f64>,
    /// The baseline's RMSE.
    pub baseline_rmse: Option<f64>,
    /// How many examples were scored.
    pub examples: usize,
    /// The class that the baseline answers with.
    pub(crate) baseline_class: Option<String>,
    /// The class that the average precision is for.
    pub(crate) positive_class: Option<String>,
    /// The classes that have several examples, and are predicted for none.
    pub(crate) unnamed_classes: Vec<String>,
    /// The errors of each target.
    pub(crate) errors: Vec<Errors>,
}

impl Score {
    /// The figures beside the accuracy that the task has, by their names.
    pub fn metrics(&self) -> Vec<(&'static str, f64)> {
        self.possible_metrics().into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// The same, with those that the task has but these examples leave undefined, such as the AUC of one class.
    pub(crate) fn possible_metrics(&self) -> Vec<(&'static str, Option<f64>)> {
        let has_two_classes = self.positive_class.is_some();
        let all = [
            ("micro_f1", self.micro_f1, false),
            ("macro_f1", self.macro_f1, false),
            ("auc", self.auc, has_two_classes),
            ("majority_accuracy", self.majority_accuracy, false),
            ("majority_macro_f1", self.majority_macro_f1, false),
            ("average_precision", self.average_precision, has_two_classes),
            ("rmse", self.rmse, false),
            ("mae", self.mae, false),
            ("r2", self.r2, self.is_of_targets()),
        ];
        let possible = all.into_iter().filter(|&(_, value, is_expected)| value.is_some() || is_expected);
        possible.map(|(name, value, _)| (name, value)).collect()
    }

    /// The accuracy, where there is one, and then the [`metrics`](Self::metrics).
    pub fn figures(&self) -> Vec<(&'static str, f64)> {
        let accuracy = (!self.is_of_targets()).then_some(("accuracy", self.accuracy));
        accuracy.into_iter().chain(self.metrics()).collect()
    }

    /// The baseline's figures, by their names.
    pub fn baselines(&self) -> Vec<(&'static str, f64)> {
        let all = [
            ("baseline_accuracy", self.baseline_accuracy),
            ("baseline_macro_f1", self.baseline_macro_f1),
            ("baseline_rmse", self.baseline_rmse),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// The model's or the baseline's figure of this name.
    pub(crate) fn figure(&self, wanted: &str) -> Option<f64> {
        let mut all = self.figures().into_iter().chain(self.baselines());
        all.find(|&(name, _)| name == wanted).map(|(_, value)| value)
    }

    /// Whether it is the score of a regression.
    pub(crate) fn is_of_targets(&self) -> bool {
        self.rmse.is_some()
    }

    /// Whether the baseline is right so often that the accuracy says little.
    pub(crate) fn is_skewed(&self) -> bool {
        self.baseline_accuracy.is_some_and(|accuracy| accuracy > SKEWED_SHARE)
    }

    /// What `Select::Accuracy` goes by. Higher is better.
    pub(super) fn main_metric(&self) -> f64 {
        let is_of_edges = self.majority_accuracy.is_some();
        match (self.micro_f1, self.macro_f1) {
            (Some(micro_f1), _) => micro_f1,
            (None, Some(macro_f1)) if is_of_edges => macro_f1,
            _ if self.is_of_targets() => -self.loss,
            _ => self.accuracy,
        }
    }
}
