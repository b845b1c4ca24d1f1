//! Standard error: notes, warnings and the progress bar.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use spectral_gcn::Note;

/// The progress bar counts in thousandths, which is finer than it can show.
const BAR_STEPS: u64 = 1000;
/// Work that is over sooner than this shows no bar, which would only flicker.
const BAR_DELAY: Duration = Duration::from_millis(500);

/// Speaks to the user, from any thread. Clones share one bar.
#[derive(Clone)]
pub struct Voice {
    bar: ProgressBar,
    is_quiet: bool,
}

impl Voice {
    pub fn new(is_quiet: bool) -> Self {
        let bar = if is_quiet { ProgressBar::hidden() } else { ProgressBar::new(BAR_STEPS) };
        if let Ok(style) = ProgressStyle::with_template("{msg} {bar:30} {percent}% {elapsed}") {
            bar.set_style(style);
        }
        Self { bar, is_quiet }
    }

    /// Shows that the share `done` of a `stage` is over.
    pub fn progress(&self, stage: &str, done: f64) {
        if self.bar.elapsed() > BAR_DELAY {
            self.bar.set_message(stage.to_owned());
            self.bar.set_position((BAR_STEPS as f64 * done) as u64);
        }
    }

    /// Takes the bar off the screen for good.
    pub fn end_progress(&self) {
        self.bar.finish_and_clear();
    }

    /// Shows one of the library's notes, as a warning or as a remark.
    pub fn note(&self, note: &Note) {
        if note.is_warning() { self.say("warning: ", note) } else { self.remark(note) }
    }

    /// A line that `--quiet` hides.
    pub fn remark(&self, text: impl Display) {
        if !self.is_quiet {
            self.say("note: ", text);
        }
    }

    /// Writes a line to stderr.
    pub fn say(&self, prefix: &str, text: impl Display) {
        // A closed stderr is no reason to stop.
        let _ = self.above_bar(|| writeln!(io::stderr(), "{prefix}{text}"));
    }

    /// Lets `write` put lines on the screen, above the progress bar if that is showing.
    pub fn above_bar<R>(&self, write: impl FnOnce() -> R) -> R {
        let bar_is_showing = self.bar.position() > 0 && !self.bar.is_finished();
        if bar_is_showing { self.bar.suspend(write) } else { write() }
    }
}
