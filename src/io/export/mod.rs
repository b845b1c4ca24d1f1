//! Results as tables and pictures, and data sets as folders of tables.

pub(super) mod dataset;
pub(super) mod picture;
pub(super) mod table;
