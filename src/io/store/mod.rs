//! What users keep between runs: bases, models and records of experiments. Each format has a version.

pub(super) mod basis;
pub(super) mod journal;
pub(super) mod model;
