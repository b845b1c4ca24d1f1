//! How much memory long work may take, whom it tells how far it is, and when it stops.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use sysinfo::{CGroupLimits, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::error::{Error, Result};
use crate::option::MAX_MEMORY;

type Callback = dyn Fn(&str, f64) + Send + Sync;

/// A memory limit, a progress callback and a way to cancel. Threads come from the current rayon pool.
///
/// ```
/// let resources = spectral_gcn::Resources::default()
///     .with_max_memory(2 << 30)
///     .with_progress(|stage, done| eprintln!("{stage}: {:.0}%", 100.0 * done));
/// ```
#[derive(Clone, Default)]
pub struct Resources {
    max_memory: Option<u64>,
    progress: Option<Arc<Callback>>,
    cancelled: Option<Arc<AtomicBool>>,
}

impl Resources {
    /// Refuses work that needs more bytes than this. The default is what is free in the machine, and
    /// in the process's control group.
    pub fn with_max_memory(self, bytes: u64) -> Self {
        Self { max_memory: Some(bytes), ..self }
    }

    /// Calls back with the name of the current stage and the share of it that is done, in 0…1.
    pub fn with_progress(self, callback: impl Fn(&str, f64) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(callback)), ..self }
    }

    /// Once this `flag` is set, from any thread, the work ends at its next report of progress with
    /// [`Error::Cancelled`].
    ///
    /// ```
    /// use std::sync::{Arc, atomic::AtomicBool};
    /// use spectral_gcn::{Density, DensityOptions, Error, Laplacian, Resources, io};
    ///
    /// let mut options = DensityOptions::default();
    /// options.resources = Resources::default().with_cancellation(Arc::new(AtomicBool::new(true)));
    /// let laplacian = io::read_graph("karate")?.laplacian(Laplacian::Normalized);
    /// assert!(matches!(Density::with(&laplacian, &options), Err(Error::Cancelled)));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn with_cancellation(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancelled: Some(flag), ..self }
    }

    /// Tells the callback how far the work is, and fails if the work is to stop.
    pub(crate) fn report(&self, stage: &str, done: f64) -> Result<()> {
        if let Some(callback) = &self.progress {
            callback(stage, done.clamp(0.0, 1.0));
        }
        self.check_cancelled()
    }

    /// The same for a part of some work, whose own progress from 0 to 1 is this `share` of the whole.
    pub(crate) fn for_part(&self, share: Range<f64>) -> Self {
        let Some(callback) = self.progress.clone() else { return self.clone() };
        self.clone()
            .with_progress(move |stage, done| callback(stage, share.start + done * (share.end - share.start)))
    }

    /// How many things of `bytes_each` fit beside `fixed` bytes, up to `most`. It fails as [`Self::admit`] does if not
    /// even one fits.
    pub(crate) fn room_for_up_to(
        &self,
        most: usize,
        fixed: usize,
        bytes_each: usize,
        work: &str,
    ) -> Result<usize> {
        self.admit((fixed + bytes_each) as f64, work, &format!("raise {MAX_MEMORY}"))?;
        let room = self.memory_limit().saturating_sub(fixed as u64) / bytes_each.max(1) as u64;
        Ok(room.min(most as u64).max(1) as usize)
    }

    /// Fails if the work is to stop. It is for work that cannot tell how far it is.
    pub(crate) fn check_cancelled(&self) -> Result<()> {
        match &self.cancelled {
            Some(flag) if flag.load(Ordering::Relaxed) => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    /// The bytes that may be taken now.
    pub(crate) fn memory_limit(&self) -> u64 {
        self.max_memory.unwrap_or_else(free_memory)
    }

    /// Whether this many bytes may be taken, for work that has another way if they may not.
    pub(crate) fn has_room_for(&self, bytes: f64) -> bool {
        self.admit(bytes, "", "").is_ok()
    }

    /// Fails with [`Error::Memory`], naming the `work` and the cheaper route in `advice`, unless this
    /// many bytes fit. The size is a float so that n² cannot overflow.
    pub fn admit(&self, bytes: f64, work: &str, advice: &str) -> Result<()> {
        /// Asking the system costs more than work this small does.
        const SURELY_FREE: u64 = 16 << 20;
        let needed = bytes as u64;
        let available = match self.max_memory {
            Some(limit) => limit,
            None if needed <= SURELY_FREE => SURELY_FREE,
            None => free_memory(),
        };
        if needed <= available {
            return Ok(());
        }
        Err(Error::Memory { work: work.into(), needed, available, advice: advice.into() })
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resources").field("max_memory", &self.max_memory).finish_non_exhaustive()
    }
}

fn free_memory() -> u64 {
    // Where the system cannot be asked, nothing is refused.
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    // A control group's own "free" figure counts cached files as used, though they would give way.
    let room_in = |group: CGroupLimits| group.total_memory.saturating_sub(group.rss);
    let container = system.cgroup_limits().map_or(u64::MAX, room_in);
    let job = own_cgroup_limits(&mut system).map_or(u64::MAX, room_in);
    system.available_memory().min(container).min(job).min(address_space())
}

/// The limits of this process's control group and of those above it, which Slurm and systemd set.
fn own_cgroup_limits(system: &mut System) -> Option<CGroupLimits> {
    let pid = sysinfo::get_current_pid().ok()?;
    let nothing_else = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing_else);
    system.process(pid)?.cgroup_limits()
}

/// The limit that `ulimit -v` sets.
fn address_space() -> u64 {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::As).current.unwrap_or(u64::MAX);
    #[cfg(not(unix))]
    u64::MAX
}

/// What is in the `cell`, which is made on first use. That is done outside the cell's lock, since a thread that waits for
/// others may take up work that asks again.
pub(crate) fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}
