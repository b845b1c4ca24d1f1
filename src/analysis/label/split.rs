//! Labelling a data set from the training part of a split, and scoring that on the test part.

use super::spread::{LabelOptions, Labelled, label_with};
use super::validation::LabelAccuracy;
use crate::data::{Dataset, Labels, Part, Split, Splitting, Task};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::option::LABELS;

/// Labels a data set's nodes from the training part of a split, and scores that on the test part.
///
/// The split is the one that the first run of training would have. A data set that has no split of its own and
/// some unlabelled nodes needs none by default: all its labels are used, and there is no test.
///
/// ```
/// use spectral_gcn::analysis::{LabelOptions, label_dataset};
///
/// let club = spectral_gcn::io::read_dataset("karate")?;
/// let labelled = label_dataset(&club, "per-class:3/0".parse()?, &LabelOptions::default())?;
/// assert!(labelled.test.is_some_and(|test| test.accuracy > test.majority));
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
pub fn label_dataset(dataset: &Dataset, splitting: Splitting, options: &LabelOptions) -> Result<Labelled> {
    let labels = node_labels(dataset)?;
    let has_gaps = (0..labels.len()).any(|node| labels.class(node).is_none());
    if splitting == Splitting::Own && dataset.splits().is_empty() && has_gaps {
        return label_with(dataset.graph(), labels, options);
    }
    let mut notes = Vec::new();
    let split = splitting.split(dataset, 0, 0, options.seed, &mut notes)?;
    let mut labelled = label_split(dataset, &split, options)?;
    labelled.notes.splice(0..0, notes);
    Ok(labelled)
}

/// The data set's labels, or the reason why it has none that can spread.
pub(crate) fn node_labels(dataset: &Dataset) -> Result<&Labels> {
    let reason = match (dataset.task(), dataset.labels()) {
        (Task::Nodes, Some(labels)) => return Ok(labels),
        (Task::Nodes, None) if dataset.tags().is_some() => {
            "labelling gives each node one class, and here a node may have many".into()
        }
        (Task::Nodes, None) => {
            format!("there are no labels to spread; give {LABELS}, or a data set that has some")
        }
        (task, _) => format!("labels spread between nodes, and this data set classifies {task}"),
    };
    Err(Error::Usage(reason))
}

/// Spreads the labels of the training part, and scores the test part.
pub(crate) fn label_split(dataset: &Dataset, split: &Split, options: &LabelOptions) -> Result<Labelled> {
    let truth = node_labels(dataset)?;
    let training_label = |node| truth.name(node).filter(|_| split.part(node) == Some(Part::Train));
    let given = Labels::new((0..truth.len()).map(training_label));
    if given.classes().is_empty() {
        return Err(Error::Invalid("the training part of the split has no label".into()));
    }
    let mut labelled = label_with(dataset.graph(), &given, options)?;

    let tested: Vec<(Option<&str>, &str)> =
        split.items(Part::Test).filter_map(|node| Some((labelled.name(node), truth.name(node)?))).collect();
    // A training part often has as many labels of each class, so the baseline is the test part's own commonest class.
    let mut class_sizes = vec![0; truth.classes().len()];
    for class in split.items(Part::Test).filter_map(|node| truth.class(node)) {
        class_sizes[class] += 1;
    }
    let commonest =
        truth.classes().iter().zip(class_sizes).max_by_key(|&(_, size)| size).map(|(name, _)| name.as_str());
    let test = LabelAccuracy::of(
        tested.iter().map(|&(answer, class)| (answer == Some(class), Some(class) == commonest)),
    );
    let unanswered = tested.iter().filter(|(answer, _)| answer.is_none()).count();
    if unanswered > 0 {
        let text = format!("{unanswered} of {} test nodes get no class, and count as wrong", tested.len());
        labelled.notes.push(Note::remark(text));
    }
    if let Some(LabelAccuracy { accuracy, majority, .. }) = test
        && accuracy <= majority
    {
        labelled.notes.push(Note::warning(format!(
            "the test accuracy of {accuracy:.4} is no better than the {majority:.4} of the majority class"
        )));
    }
    Ok(Labelled { test, ..labelled })
}
