//! One call from Python: it runs without the GIL, can be stopped, and collects the library's notes.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::messages::keyword;
use crate::{Note, Noted, Resources, Result};

/// The limits and the notes of one call. Python makes it, and passes it to the native function first.
#[pyclass(frozen)]
pub struct Job {
    /// 0 is rayon's default.
    threads: usize,
    cancelled: Arc<AtomicBool>,
    notes: Mutex<Vec<Note>>,
    /// What the library's options take: the memory limit, and the flag that [`Self::stop`] sets.
    pub resources: Resources,
}

#[pymethods]
impl Job {
    #[new]
    fn new(threads: usize, max_memory: Option<u64>) -> Self {
        let cancelled = Arc::new(AtomicBool::new(false));
        let mut resources = Resources::default().with_cancellation(cancelled.clone());
        if let Some(bytes) = max_memory {
            resources = resources.with_max_memory(bytes);
        }
        Self { threads, cancelled, notes: Mutex::default(), resources }
    }

    /// Ends the work at its next report of progress.
    fn stop(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// For each note, whether it is a warning, and its text.
    fn notes(&self) -> Vec<(bool, String)> {
        lock(&self.notes).iter().map(|note| (note.is_warning(), note.spelled(keyword))).collect()
    }
}

impl Job {
    /// Does the `work` on this job's threads, without the GIL.
    pub fn run<R: Send>(&self, py: Python<'_>, work: impl FnOnce() -> Result<R> + Send) -> PyResult<R> {
        let mut result = None;
        self.run_in_pool(py, Box::new(|| result = Some(work())))?;
        Ok(result.expect("the work has run")?)
    }

    /// The part of [`Self::run`] that is compiled only once. A panic, which is a bug, becomes a RuntimeError.
    fn run_in_pool(&self, py: Python<'_>, work: Box<dyn FnOnce() + Send + '_>) -> PyResult<()> {
        let pool = Pool::take(self.threads)?;
        let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(|| pool.workers.install(work))));
        lock(&IDLE_POOLS).push(pool);
        outcome.map_err(|payload| PyRuntimeError::new_err(panic_message(&*payload)))
    }

    /// Keeps these notes for Python, which shows them when the call returns.
    pub fn tell(&self, notes: &[Note]) {
        lock(&self.notes).extend_from_slice(notes);
    }

    /// Keeps an answer's notes, and hands the answer on.
    pub fn noted<T>(&self, noted: Noted<T>) -> T {
        self.tell(&noted.notes);
        noted.value
    }
}

/// Pools that no job is using. The list is locked only with the GIL held, so a fork never finds it locked.
static IDLE_POOLS: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

/// Threads, with the process that started them. A forked child has none of its parent's threads, so a pool of the
/// parent's would hang there, and so would rayon's global pool.
struct Pool {
    process: u32,
    /// The number that was asked for.
    threads: usize,
    workers: ThreadPool,
}

impl Pool {
    /// An idle pool of this process with so many `threads`, or else a new one.
    fn take(threads: usize) -> PyResult<Self> {
        let process = std::process::id();
        let fits = |pool: &mut Self| pool.process == process && pool.threads == threads;
        if let Some(pool) = lock(&IDLE_POOLS).extract_if(.., fits).next() {
            return Ok(pool);
        }
        match ThreadPoolBuilder::new().num_threads(threads).build() {
            Ok(workers) => Ok(Self { process, threads, workers }),
            Err(error) => Err(PyRuntimeError::new_err(format!("cannot start threads: {error}"))),
        }
    }
}

/// Locks a list, which is still whole even if a thread has panicked while holding it.
fn lock<T>(list: &Mutex<Vec<T>>) -> MutexGuard<'_, Vec<T>> {
    list.lock().unwrap_or_else(PoisonError::into_inner)
}

fn panic_message(payload: &(dyn Any + Send)) -> String {
    if let Some(text) = payload.downcast_ref::<String>() {
        return text.clone();
    }
    payload.downcast_ref::<&str>().copied().unwrap_or("an internal fault").into()
}
