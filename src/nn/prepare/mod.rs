pub(super) mod basis;
pub(super) mod batch;
pub(super) mod domain;
pub(super) mod inputs;
pub(super) mod stage;
