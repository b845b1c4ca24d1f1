//! Files of values on a graph: signals, features, labels, splits and gains.

pub(super) mod attributes;
pub(super) mod categories;
pub(super) mod coefficients;
pub(super) mod gains;
pub(super) mod signals;
