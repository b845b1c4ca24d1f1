//! A score in words, and warnings about a model that has learned too little.

use std::fmt;

use super::Score;
use crate::error::{choices, quoted};
use crate::note::{Note, rounded};
use crate::option::{MODEL, OptionName};

const MINORITY_WEIGHT: OptionName = OptionName("minority-weight");

/// A guess beats the baseline's accuracy by this many standard errors about one time in forty.
const STANDARD_ERRORS: f64 = 2.0;
/// A gain of this much in accuracy or macro-F1 counts, however few the examples. A judgement.
const CLEAR_GAIN: f64 = 0.05;
/// An error must be below this share of the baseline's to count as better. A judgement.
const CLEAR_ERROR_SHARE: f64 = 0.98;
/// Above this AUC a model ranks its examples usefully, even if it gives them all one label. A judgement.
const USEFUL_AUC: f64 = 0.6;
/// A sentence gives each target's errors apart for up to this many.
const LISTED_TARGETS: usize = 8;

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        for errors in self.errors.iter().take(LISTED_TARGETS) {
            let r2 = errors.r2.map_or(String::new(), |r2| format!(", R² {r2:.4}"));
            parts.push(format!(
                "for {}, RMSE {} (the training mean gets {}), MAE {}{r2}",
                quoted(&errors.name),
                rounded(errors.rmse),
                rounded(errors.baseline_rmse),
                rounded(errors.mae)
            ));
        }
        if self.errors.len() > LISTED_TARGETS {
            parts.push(format!("and {} more targets", self.errors.len() - LISTED_TARGETS));
        }
        if let Some(baseline) = self.baseline_accuracy {
            parts.push(format!(
                "accuracy {:.4} ({} gets {baseline:.4})",
                self.accuracy,
                self.baseline_answer()
            ));
        }
        parts.extend(self.micro_f1.map(|f1| format!("micro-F1 {f1:.4}")));
        parts.extend(
            self.macro_f1
                .zip(self.baseline_macro_f1)
                .map(|(f1, baseline)| format!("macro-F1 {f1:.4} ({baseline:.4})")),
        );
        parts.extend(self.auc.map(|auc| format!("AUC {auc:.4} (0.5)")));
        if let (Some(precision), Some(class)) = (self.average_precision, &self.positive_class) {
            parts.push(format!("average precision for {} {precision:.4}", quoted(class)));
        }
        f.write_str(&parts.join(if self.is_of_targets() { "; " } else { ", " }))
    }
}

impl Score {
    fn baseline_answer(&self) -> String {
        match &self.baseline_class {
            Some(class) => format!("always {}", quoted(class)),
            None => "each label's commoner answer".into(),
        }
    }
}

/// Warns if the model of this `name` is no better than the baseline, or never names a class. It has the `scores` on
/// examples that it was not trained on, one from each run.
pub(in crate::nn::train) fn warnings(name: &str, scores: &[&Score]) -> Vec<Note> {
    let Some(first) = scores.first() else { return Vec::new() };
    if first.is_of_targets() {
        return weak_targets_warning(name, scores).into_iter().collect();
    }
    let advice = if mean(scores, |score| score.auc) > USEFUL_AUC {
        format!(
            "; its probabilities still rank the examples, and {MINORITY_WEIGHT} makes it name the rare class more often"
        )
    } else {
        format!("; other features may help, or {}", MODEL.set_to("auto"))
    };
    let mut faults = Vec::new();
    if !beats_baseline(scores) {
        faults.push(format!(
            "is no better than the baseline, as far as {} examples can tell: its accuracy is {:.4}, and {} gets {:.4}",
            first.examples,
            mean(scores, |score| Some(score.accuracy)),
            first.baseline_answer(),
            mean(scores, |score| score.baseline_accuracy)
        ));
    }
    let is_never_named = |class: &&String| scores.iter().all(|score| score.unnamed_classes.contains(class));
    let unnamed = choices(first.unnamed_classes.iter().filter(is_never_named));
    if !unnamed.is_empty() {
        faults.push(format!("never predicts the class {unnamed}"));
    }
    if faults.is_empty() {
        return Vec::new();
    }
    vec![Note::warning(format!("{name} {}{advice}", faults.join(", and it ")))]
}

/// Where classes are skewed, finding the rare ones is worth some accuracy, so a better macro-F1 counts too.
fn beats_baseline(scores: &[&Score]) -> bool {
    let baseline = mean(scores, |score| score.baseline_accuracy);
    let standard_error = (baseline * (1.0 - baseline) / scores[0].examples as f64).sqrt();
    let accuracy_gain = mean(scores, |score| Some(score.accuracy)) - baseline;
    let f1_gain = mean(scores, |score| Some(score.macro_f1? - score.baseline_macro_f1?));
    accuracy_gain > (STANDARD_ERRORS * standard_error).min(CLEAR_GAIN)
        || (scores[0].is_skewed() && f1_gain > CLEAR_GAIN)
}

/// Names the targets for which the training mean does as well as the model.
fn weak_targets_warning(name: &str, scores: &[&Score]) -> Option<Note> {
    let is_weak = |target: &&String| {
        let errors =
            || scores.iter().flat_map(|score| &score.errors).filter(|errors| errors.name == **target);
        let error: f64 = errors().map(|errors| errors.rmse).sum();
        error >= CLEAR_ERROR_SHARE * errors().map(|errors| errors.baseline_rmse).sum::<f64>()
    };
    let weak = choices(scores[0].errors.iter().map(|errors| &errors.name).filter(is_weak));
    (!weak.is_empty()).then(|| {
        Note::warning(format!(
            "{name} is no better than the baseline for the target {weak}: always answering with the training mean does as \
             well; other features may help, or {}",
            MODEL.set_to("auto")
        ))
    })
}

/// The mean of a `figure` over the scores. It counts as 0 where it is not defined.
fn mean(scores: &[&Score], figure: impl Fn(&Score) -> Option<f64>) -> f64 {
    scores.iter().filter_map(|score| figure(score)).sum::<f64>() / scores.len() as f64
}
