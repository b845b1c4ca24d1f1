//! Files that hold one graph.
//!
//! A reader in [`edges`] or [`formats`] turns a file into a [`Draft`](draft::Draft), often by way of
//! [`Entries`](entries::Entries). Finishing the draft builds the graph, and applies the options that all formats
//! share. [`convert`] writes a graph. [`to_disk`] reads one that is larger than memory, by way of [`external`].

pub(super) mod convert;
pub(super) mod draft;
mod edges;
pub(super) mod entries;
mod external;
pub(super) mod format;
pub(super) mod formats;
#[cfg(feature = "python")]
pub(super) mod memory;
mod node_list;
pub(super) mod options;
pub(super) mod to_disk;
