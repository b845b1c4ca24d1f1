pub(super) mod kind;
pub(super) mod recipe;
pub(super) mod settings;

pub(super) use kind::check_use;
