//! Clusters, labels and positional encodings.

pub(super) mod clusters;
pub(super) mod label;
pub(super) mod positional;
