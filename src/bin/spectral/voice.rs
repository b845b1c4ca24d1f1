//! Standard error: notes, warnings and the progress bar.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use spectral_gcn::Note;

/// The progress bar counts in thousandths, which is finer than it can show.
const BAR_STEPS: u64 = 1000;
/// Work that is over sooner than this shows no bar, which would only flicker.
const BAR_DELAY: Duration = Duration::from_millis(500);

/// A stage's pace is trusted once it has been watched for this long.
const TIME_TO_ESTIMATE: Duration = Duration::from_secs(2);
/// Where there is no terminal for a bar, as in a job's log, a line is written this often.
const LOG_INTERVAL: Duration = Duration::from_secs(60);

/// The stage that the work is in.
struct Stage {
    name: String,
    /// When it was first seen, and how much was done then.
    start: (Instant, f64),
    last_logged: Instant,
}

/// Speaks to the user, from any thread. Clones share one bar.
#[derive(Clone)]
pub struct Voice {
    bar: ProgressBar,
    is_quiet: bool,
    stage: Arc<Mutex<Stage>>,
}

impl Voice {
    pub fn new(is_quiet: bool) -> Self {
        let bar = if is_quiet { ProgressBar::hidden() } else { ProgressBar::new(BAR_STEPS) };
        if let Ok(style) = ProgressStyle::with_template("{msg} {bar:30} {percent}% {elapsed}{prefix}") {
            bar.set_style(style);
        }
        let stage = Stage { name: String::new(), start: (Instant::now(), 0.0), last_logged: Instant::now() };
        Self { bar, is_quiet, stage: Arc::new(Mutex::new(stage)) }
    }

    /// Shows that the share `done` of the stage of this `name` is over, and how long the rest will take.
    pub fn progress(&self, name: &str, done: f64) {
        if self.bar.elapsed() <= BAR_DELAY {
            return;
        }
        let mut stage = self.stage.lock().unwrap_or_else(PoisonError::into_inner);
        if stage.name != name || done < stage.start.1 {
            stage.name = name.into();
            stage.start = (Instant::now(), done);
        }
        let (start, done_at_start) = stage.start;
        let time_left = time_left(start.elapsed(), done - done_at_start, 1.0 - done);
        let estimate =
            time_left.map_or(String::new(), |time| format!(", about {} left", HumanDuration(time)));
        if self.bar.is_hidden() && stage.last_logged.elapsed() > LOG_INTERVAL {
            stage.last_logged = Instant::now();
            let share = if done > 0.0 { format!(", {:.0}% done", 100.0 * done) } else { String::new() };
            self.remark(format_args!("{name}{share}{estimate}"));
        }
        self.bar.set_message(name.to_owned());
        self.bar.set_prefix(estimate);
        self.bar.set_position((BAR_STEPS as f64 * done) as u64);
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

/// How long the `rest` of some work takes at the pace at which a `share` took this `time`, if that tells.
fn time_left(time: Duration, share: f64, rest: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(time.as_secs_f64() * rest / share).ok().filter(|_| time > TIME_TO_ESTIMATE)
}
