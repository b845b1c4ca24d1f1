//! What a data set asks of a model.

use crate::data::{Dataset, Examples, Task};

/// The traits of a data set that decide a model's recipe. A trained model keeps them, to check new data against.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TaskSpec {
    pub task: Task,
    /// Whether an example may have many labels.
    pub multi_label: bool,
    /// Whether numbers are predicted, and not classes.
    pub regression: bool,
    /// Whether the nodes belong to many graphs.
    pub many_graphs: bool,
    /// The names of the edges' types. It is empty if they have none, or if the task cannot use them.
    pub relations: Vec<String>,
    /// For edges in time, the time that a snapshot spans.
    pub period: Option<f64>,
    /// Whether the edges have different weights, if that is known.
    pub weighted: Option<bool>,
    /// What only training knows.
    pub hints: Hints,
}

/// What chooses among the default recipes, and is of no use once there is a recipe.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Hints {
    /// Whether the features are a table of columns of different kinds or units.
    pub mixed_table: bool,
    /// Whether there are two classes, and one is much the commoner in training.
    pub skewed_pair: bool,
    /// The columns of the features, if they stay on disk.
    pub width_on_disk: Option<usize>,
    /// Whether those are a bag of words, whose rows are scaled to a sum of 1.
    pub words_on_disk: bool,
    /// The training examples of the first run.
    pub training_examples: usize,
}

impl TaskSpec {
    pub(crate) fn of(dataset: &Dataset) -> Self {
        let task = dataset.task();
        // The copies of a graph in time, and the pooled nodes of signals, have no typed arcs.
        let keeps_types = matches!(task, Task::Nodes | Task::Graphs);
        Self {
            task,
            multi_label: dataset.tags().is_some(),
            regression: dataset.targets().is_some(),
            hints: Hints::default(),
            many_graphs: dataset.membership().is_some(),
            relations: if keeps_types { dataset.relations().to_vec() } else { Vec::new() },
            period: if let Examples::Edges(_, period) = dataset.examples { Some(period) } else { None },
            // Of an edge in time only the weight's sign is used.
            weighted: if task == Task::Edges { None } else { Some(dataset.graph().is_weighted()) },
        }
    }

    /// Whether an example is a whole graph or a whole signal. Then dropout is only applied in the head.
    pub(crate) fn classifies_whole_inputs(&self) -> bool {
        matches!(self.task, Task::Graphs | Task::Signals)
    }
}
