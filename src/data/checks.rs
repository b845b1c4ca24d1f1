//! Finds data on which training would run without an error, and give a meaningless result.

use foldhash::HashMap;

use super::{Dataset, Features, Labels, Task};
use crate::error::quoted;
use crate::note::Note;
use crate::option::SIGNAL_COLUMNS;

/// So many classes are never suspect, however few the examples. It is a judgement.
const PLAUSIBLE_CLASS_COUNT: usize = 20;

impl Dataset {
    /// Warnings about features that give the answer away, and about labels that do not look like classes.
    pub(crate) fn warnings(&self) -> Vec<Note> {
        let mut warnings = Vec::new();
        if self.task() == Task::Nodes {
            warnings.extend(self.leak_warning(self.labels(), "the label"));
        }
        warnings.extend(self.leak_warning(self.membership(), "the number of its graph"));
        if let Some(labels) = self.labels() {
            warnings.extend(measured_labels_warning(labels, self.task()));
            warnings.extend(spelling_warning(labels));
        }
        warnings
    }

    /// Warns if a feature equals these labels of the nodes, as when one table serves for both.
    fn leak_warning(&self, labels: Option<&Labels>, what: &str) -> Option<Note> {
        let features = self.features()?;
        let column = column_equal_to(features, labels?)?;
        let name = features.names().get(column).map_or(column.to_string(), |name| quoted(name));
        Some(Note::warning(format!(
            "feature {name} equals {what}, so the accuracy means nothing; {SIGNAL_COLUMNS} chooses the features"
        )))
    }
}

/// The first feature that equals the label at every labelled node, if the labels are numbers of two or more classes.
fn column_equal_to(features: &Features, labels: &Labels) -> Option<usize> {
    if labels.classes().len() < 2 {
        return None;
    }
    let class_values: Vec<f64> =
        labels.classes().iter().map(|class| class.parse().ok()).collect::<Option<_>>()?;
    let labelled = || (0..labels.len()).filter_map(|node| Some((node, class_values[labels.class(node)?])));
    // Only nonzero entries are stored, so the row of a node with a nonzero label holds all the candidates.
    let (sample_node, sample_label) = labelled().find(|&(_, label)| label != 0.0)?;
    for (column, value) in features.row(sample_node) {
        if value == sample_label && labelled().all(|(node, label)| features.get(node, column) == label) {
            return Some(column);
        }
    }
    None
}

/// Warns if the classes have fewer than two examples on average, which suggests that the labels are measurements.
fn measured_labels_warning(labels: &Labels, task: Task) -> Option<Note> {
    let classes = labels.classes().len();
    let examples = labels.len();
    if classes <= PLAUSIBLE_CLASS_COUNT || classes <= examples / 2 {
        return None;
    }
    Some(Note::warning(format!(
        "there are {classes} classes for {examples} {task}; labels are classes, so round or bin a measured value"
    )))
}

/// Warns about the first two classes whose names differ only in spaces or letter case.
fn spelling_warning(labels: &Labels) -> Option<Note> {
    let mut seen = HashMap::default();
    for class in labels.classes() {
        let simplified = class.split_whitespace().collect::<String>().to_lowercase();
        if let Some(earlier) = seen.insert(simplified, class) {
            return Some(Note::warning(format!(
                "the classes {} and {} differ only in spaces or case; spell each class one way",
                quoted(earlier),
                quoted(class)
            )));
        }
    }
    None
}
