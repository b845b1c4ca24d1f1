//! Finds data on which training would run without an error, and give a meaningless result.

use foldhash::HashMap;

use super::{Dataset, Features, Labels, Targets, Task};
use crate::error::quoted;
use crate::note::Note;
use crate::option::{OptionName, TARGETS};

const FEATURE_COLUMNS: OptionName = OptionName("feature-columns");

/// So many classes are never suspect, however few the examples. It is a judgement.
const PLAUSIBLE_CLASS_COUNT: usize = 20;
/// Nor are so many whose names have decimals, such as ratings in half stars.
const PLAUSIBLE_DECIMAL_CLASS_COUNT: usize = 11;
/// The note on the classes names at most this many, the largest first.
const LISTED_CLASSES: usize = 10;

impl Dataset {
    /// What the classes are, and warnings about labels that do not look like classes and about features that give
    /// the answer away.
    pub(crate) fn review(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        if let Some(labels) = self.labels() {
            notes.push(classes_remark(labels, self.task()));
            notes.extend(labels.mark_warnings());
            notes.extend(measured_labels_warning(labels, self.task()));
            notes.extend(spelling_warning(labels));
        }
        notes.extend(self.targets().into_iter().flat_map(Targets::mark_warnings));
        if self.task() == Task::Nodes {
            notes.extend(self.leak_warning(self.labels().and_then(as_numbers), "the label"));
            if let Some(targets) = self.targets() {
                for (j, name) in targets.names().iter().enumerate() {
                    let values = (0..targets.values().nrows()).map(|node| targets.get(node, j)).collect();
                    notes.extend(self.leak_warning(Some(values), &format!("the target {}", quoted(name))));
                }
            }
        }
        notes.extend(self.leak_warning(self.membership().and_then(as_numbers), "the number of its graph"));
        notes
    }

    /// Warns if a feature equals these `answers` of the nodes, as when one table serves for both.
    fn leak_warning(&self, answers: Option<Vec<Option<f64>>>, what: &str) -> Option<Note> {
        let features = self.features()?;
        let column = column_equal_to(features, &answers?)?;
        let name = features.names().get(column).map_or(column.to_string(), |name| quoted(name));
        let score = if self.targets.is_some() { "error" } else { "accuracy" };
        Some(Note::warning(format!(
            "feature {name} equals {what}, so the {score} means nothing; {FEATURE_COLUMNS} chooses the features"
        )))
    }

    /// What a column of categories repeats, if it is no feature: one table often holds the labels and the split too.
    pub(crate) fn repeated_by(&self, column: &Labels) -> Option<&'static str> {
        let repeats = |labels: &Labels| {
            let known = || (0..labels.len()).filter(|&node| labels.class(node).is_some());
            labels.len() == column.len() && known().all(|node| labels.name(node) == column.name(node))
        };
        let is_part = |word: &String| super::Part::from_word(word).is_some();
        if self.task() == Task::Nodes && self.labels().is_some_and(repeats) {
            Some("the labels")
        } else if self.membership().is_some_and(repeats) {
            Some("the graphs' names")
        } else if !column.classes().is_empty() && column.classes().iter().all(is_part) {
            Some("a split")
        } else {
            None
        }
    }
}

/// Lists the classes with their sizes.
fn classes_remark(labels: &Labels, task: Task) -> Note {
    let mut classes: Vec<(&String, usize)> = labels.classes().iter().zip(labels.sizes()).collect();
    classes.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
    let listed: Vec<String> = classes
        .iter()
        .take(LISTED_CLASSES)
        .map(|(name, size)| format!("{} ({size})", quoted(name)))
        .collect();
    let mut text = format!("the classes and their sizes are {}", listed.join(", "));
    if let [_, ..] = classes[listed.len()..] {
        text +=
            &format!(" and {} more, down to {}", classes.len() - listed.len(), classes[classes.len() - 1].1);
    }
    let unlabelled = labels.len() - classes.iter().map(|&(_, size)| size).sum::<usize>();
    if unlabelled > 0 {
        text += &format!("; there is no label for {unlabelled} of {} {task}", labels.len());
    }
    Note::remark(text)
}

/// Each node's label as a number, if there are two or more classes and all are numbers.
fn as_numbers(labels: &Labels) -> Option<Vec<Option<f64>>> {
    let values = class_values(labels).filter(|values| values.len() >= 2)?;
    Some((0..labels.len()).map(|node| Some(values[labels.class(node)?])).collect())
}

/// The number that each class is named by, if all are.
fn class_values(labels: &Labels) -> Option<Vec<f64>> {
    labels.classes().iter().map(|class| class.parse().ok()).collect()
}

/// The first feature that equals the answer at every node that has one.
fn column_equal_to(features: &Features, answers: &[Option<f64>]) -> Option<usize> {
    let known = || answers.iter().enumerate().filter_map(|(node, &answer)| Some((node, answer?)));
    // Only nonzero entries are stored, so the row of a node with a nonzero answer holds all the candidates.
    let (sample_node, sample_answer) = known().find(|&(_, answer)| answer != 0.0)?;
    for (column, value) in features.row(sample_node) {
        if value == sample_answer && known().all(|(node, answer)| features.get(node, column) == answer) {
            return Some(column);
        }
    }
    None
}

/// Warns if the labels look like measurements, or like names.
fn measured_labels_warning(labels: &Labels, task: Task) -> Option<Note> {
    let sizes = labels.sizes();
    let classes = sizes.len();
    let examples: usize = sizes.iter().sum();
    let are_mostly_alone = classes > PLAUSIBLE_CLASS_COUNT && 2 * classes > examples;
    let are_measured = class_values(labels).is_some_and(|values| looks_measured(&values, &sizes));
    (are_mostly_alone || are_measured).then(|| {
        Note::warning(format!(
            "there are {classes} classes for {examples} {task}; labels are classes, so give a measured value as \
             {TARGETS} to predict it, or round or bin it"
        ))
    })
}

/// Whether classes that are named by these `values`, and have these `sizes`, are more likely a measurement.
fn looks_measured(values: &[f64], sizes: &[usize]) -> bool {
    if values.iter().any(|value| value.fract() != 0.0) {
        return values.len() > PLAUSIBLE_DECIMAL_CLASS_COUNT;
    }
    // Real classes are numbered from 0 or 1 without holes. A count may be too, but it thins out to single examples.
    let is_numbering = values.iter().all(|&value| (-1.0..=values.len() as f64).contains(&value));
    let thins_out = sizes.iter().filter(|&&size| size == 1).count() > 1;
    values.len() > PLAUSIBLE_CLASS_COUNT && (!is_numbering || thins_out)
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
