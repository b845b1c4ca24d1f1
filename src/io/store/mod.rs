//! What users keep between runs: graphs, bases, models and records of experiments. Each format has a version.

pub(super) mod basis;
pub(super) mod graph;
pub(super) mod journal;
pub(super) mod model;
