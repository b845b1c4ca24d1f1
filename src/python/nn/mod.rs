//! Data sets, models, and their training.

pub(super) mod dataset;
pub(super) mod grid;
pub(super) mod model;
pub(super) mod training;
