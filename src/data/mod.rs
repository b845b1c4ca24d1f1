//! A graph with what is known about it: features, labels and splits.

mod attributes;
mod checks;
mod dataset;
mod digest;
mod feature_kinds;
mod features;
pub(crate) mod join;
mod labels;
pub(crate) mod mapped;
mod rearrange;
mod split;
mod splitting;
pub(crate) mod table;
mod targets;
mod task;
mod unlabelled;

pub use attributes::Attributes;
pub(crate) use attributes::{AttributeWriter, Column};
pub use dataset::Dataset;
pub(crate) use feature_kinds::{ColumnSummary, is_constant};
pub use features::Features;
pub use labels::Labels;
pub(crate) use labels::LabelsBuilder;
pub use split::{Part, Split};
pub use splitting::Splitting;
pub use targets::Targets;
pub use task::Task;
pub(crate) use task::{Examples, Relations, TimedEdge};
