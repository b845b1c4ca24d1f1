//! What describes a model before it has weights.
//!
//! A user picks a [`ModelKind`] and gives some [`Settings`]. A data set gives a [`TaskSpec`]. From these three
//! comes a [`Recipe`], which has a value for every setting. A [`ModelConfig`] adds how the features are encoded.

mod applicability;
mod choices;
mod defaults;
mod kind;
mod recipe;
mod settings;
mod task_spec;
mod value;

pub(super) use applicability::check_use;
pub use choices::{Norm, Readout, Scaling, Select, Skip};
pub use kind::{Generation, ModelKind};
pub(crate) use settings::Recipe;
pub use settings::{Setting, Settings};
pub(crate) use task_spec::{Hints, TaskSpec};

use crate::data::Task;
use crate::graph::Nodes;
use crate::option::OptionName;

/// The setting of the hidden widths, as messages name it.
pub(super) const HIDDEN: OptionName = OptionName("hidden");

/// All that decides a network's shape. A saved model holds it beside the weights.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ModelConfig {
    pub kind: ModelKind,
    pub recipe: Recipe,
    pub spec: TaskSpec,
    pub encoding: Encoding,
}

impl ModelConfig {
    /// Whether the network needs nothing of the graph but the terms that `prepare::terms` computes.
    pub fn is_linear_in_terms(&self) -> bool {
        let Self { kind, recipe, spec, encoding } = self;
        let Encoding::Columns(columns) = encoding else { return false };
        let settings = Settings {
            layers: Some(recipe.layers),
            head: Some(recipe.head),
            positional: Some(recipe.positional),
            skip: Some(recipe.skip),
            no_bias: Some(recipe.no_bias),
            scale_features: Some(columns.scaling),
            ..Settings::default()
        };
        kind.trains_on_disk(&settings) && spec.task == Task::Nodes && !spec.many_graphs
    }
}

/// What a model remembers about the features that it was trained on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Encoding {
    /// There were none, so each of these nodes had a one-hot feature.
    Identity(Nodes),
    /// There were none on many graphs, so each node's degree was one-hot encoded in this many columns.
    Degrees(usize),
    /// The data set had features.
    Columns(Columns),
}

/// How a table of features becomes a matrix. Its columns are the numbers, then a flag for each of those that has gaps,
/// and then the categories' values.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Columns {
    /// How many columns of numbers there are.
    pub width: usize,
    /// Their names, or none.
    pub names: Vec<String>,
    pub scaling: Scaling,
    /// For standardising, each one's mean and standard deviation. If empty, they are measured anew.
    pub moments: Vec<[f64; 2]>,
    /// Those that had gaps in training, in ascending order.
    pub flagged: Vec<usize>,
    /// The columns of categories.
    pub categories: Vec<Category>,
}

impl Columns {
    /// Unnamed numbers without gaps, of which nothing has been measured.
    pub fn plain(width: usize, scaling: Scaling) -> Self {
        Self {
            width,
            names: Vec::new(),
            scaling,
            moments: Vec::new(),
            flagged: Vec::new(),
            categories: Vec::new(),
        }
    }
}

/// A feature whose values are categories.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Category {
    pub name: String,
    /// The values that have a column of 0 and 1 each. `None` is a missing value.
    pub values: Vec<Option<String>>,
}
