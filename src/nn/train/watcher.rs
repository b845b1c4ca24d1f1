//! Lets a front end show results while training goes on.

use std::fmt;

use super::results::{Comparison, Run};
use crate::note::Note;

/// Hears of each result as soon as it is there. All of it is in the final answer too. Calls may come from any thread.
pub trait Watcher: Send + Sync {
    /// The notes so far, with repeats. They come before each model's first epoch, so that a user can break off.
    fn notes(&self, _notes: &[Note]) {}

    /// A run of [`train_with`](super::train_with) has ended. Its `number` is its place among the runs of the result, and
    /// runs may end in another order.
    fn run_ended(&self, _number: usize, _run: &Run) {}

    /// One more candidate of a comparison has been scored.
    fn compared(&self, _so_far: &Comparison) {}
}

impl fmt::Debug for dyn Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Watcher")
    }
}
