//! Responses, prepared filters, and the operations behind the PyTorch layers.

pub(super) mod bands;
pub(super) mod learning;
pub(super) mod prepared;
pub(super) mod response;
pub(super) mod rows;
