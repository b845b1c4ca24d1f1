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
pub use kind::ModelKind;
pub(crate) use settings::Recipe;
pub use settings::{Setting, Settings};
pub(crate) use task_spec::TaskSpec;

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

/// What a model remembers about the features that it was trained on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Encoding {
    /// There were none, so each of these nodes had a one-hot feature.
    Identity(Nodes),
    /// There were none on many graphs, so each node's degree was one-hot encoded in this many columns.
    Degrees(usize),
    /// The data set had features.
    Columns {
        width: usize,
        /// Empty if the columns had no names.
        names: Vec<String>,
        scaling: Scaling,
        /// For standard scaling, each column's mean and standard deviation. If empty, they are measured anew.
        moments: Vec<[f64; 2]>,
    },
}
