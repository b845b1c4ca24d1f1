//! How the stages of the dense solver report how far they are.

use std::cell::Cell;
use std::ops::Range;

use crate::error::Result;

/// Takes the share of the work that is done, in 0…1. An error from it, such as a cancellation, ends the work.
pub(crate) type Progress<'a> = &'a dyn Fn(f64) -> Result<()>;

/// The progress of a stage that fills this `span` of the `whole`.
pub(super) fn stage(whole: Progress<'_>, span: Range<f64>) -> impl Fn(f64) -> Result<()> {
    move |done| whole(span.start + (span.end - span.start) * done)
}

/// The progress of work that may give up one way and start another.
pub(super) fn never_falling(whole: Progress<'_>) -> impl Fn(f64) -> Result<()> {
    let highest = Cell::new(0.0);
    move |done| {
        highest.set(done.max(highest.get()));
        whole(highest.get())
    }
}

/// The progress of work that nobody watches.
pub(super) fn unreported(_done: f64) -> Result<()> {
    Ok(())
}
