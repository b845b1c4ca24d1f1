//! Training many times over: the search for a model and its settings, and experiments that can be resumed.

pub(super) mod experiment;
pub(super) mod grid;
pub(super) mod search;
