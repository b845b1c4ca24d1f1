//! A graph with what is known about it: features, labels and splits.

mod attributes;
mod checks;
mod dataset;
mod digest;
mod features;
pub(crate) mod join;
mod labels;
mod rearrange;
mod split;
mod splitting;
pub(crate) mod table;
mod task;

pub use attributes::Attributes;
pub(crate) use attributes::{AttributeWriter, Column};
pub use dataset::Dataset;
pub use features::Features;
pub use labels::Labels;
pub use split::{Part, Split};
pub use splitting::Splitting;
pub use task::Task;
pub(crate) use task::{Examples, Relations, TimedEdge};
