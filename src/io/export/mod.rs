//! Results as tables and pictures.

pub(super) mod picture;
pub(super) mod table;
