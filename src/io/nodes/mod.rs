//! Files of values on a graph: signals, features, labels, splits, gains and pairs.

pub(super) mod attributes;
pub(super) mod categories;
pub(super) mod coefficients;
pub(super) mod gains;
pub(super) mod mapped;
pub(super) mod pairs;
pub(super) mod signals;
