//! The time that a run spends reading, computing and writing, for `--timings`.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// What a run is busy with.
#[derive(Clone, Copy)]
pub enum Phase {
    Read,
    Compute,
    Write,
}

impl Phase {
    pub const ALL: [Self; 3] = [Self::Read, Self::Compute, Self::Write];

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Compute => "compute",
            Self::Write => "write",
        }
    }
}

/// A stopwatch with a total for each phase.
pub struct Timings {
    current: Cell<Phase>,
    current_since: Cell<Instant>,
    totals: [Cell<Duration>; Phase::ALL.len()],
}

impl Timings {
    /// Starts in the phase of reading.
    pub fn start() -> Self {
        Self {
            current: Cell::new(Phase::Read),
            current_since: Cell::new(Instant::now()),
            totals: Default::default(),
        }
    }

    /// Ends the current phase, and charges the time from now on to `phase`.
    pub fn enter(&self, phase: Phase) {
        let ended = self.current.replace(phase);
        let elapsed = self.current_since.replace(Instant::now()).elapsed();
        self.totals[ended as usize].update(|total| total + elapsed);
    }

    /// The time spent in a phase, up to the last call of [`Self::enter`].
    pub fn total(&self, phase: Phase) -> Duration {
        self.totals[phase as usize].get()
    }
}
