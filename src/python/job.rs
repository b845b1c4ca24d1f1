//! One call from Python: it runs without the GIL, can be stopped, and gives its errors and notes back.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Note, Noted, Resources, Result};

/// Pools that no job is using, each with its process and the threads that were asked for. A forked child has none of
/// its parent's threads, so rayon's global pool would hang there.
static IDLE: Mutex<Vec<(u32, usize, ThreadPool)>> = Mutex::new(Vec::new());

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match &error {
            Error::Io { cause, .. } => std::io::Error::new(cause.kind(), error.to_string()).into(),
            Error::Memory { .. } => PyMemoryError::new_err(error.to_string()),
            _ => PyValueError::new_err(error.to_string()),
        }
    }
}

#[pyclass(frozen)]
pub struct Job {
    threads: usize,
    stopped: Arc<AtomicBool>,
    notes: Mutex<Vec<Note>>,
    pub resources: Resources,
}

#[pymethods]
impl Job {
    #[new]
    fn new(threads: usize, max_memory: Option<u64>) -> Self {
        let stopped = Arc::new(AtomicBool::new(false));
        let flag = stopped.clone();
        // Unwinding frees what the work holds, and this way of starting it prints nothing.
        let resources = Resources::default().with_progress(move |_, _| {
            if flag.load(Ordering::Relaxed) {
                resume_unwind(Box::new("the work was stopped"));
            }
        });
        let resources = max_memory.into_iter().fold(resources, Resources::with_max_memory);
        Self { threads, stopped, notes: Mutex::default(), resources }
    }

    /// Ends the work at its next report of progress.
    fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
    }

    fn notes(&self) -> Vec<(bool, String)> {
        let notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        notes.iter().map(|note| (note.is_warning(), note.to_string())).collect()
    }
}

impl Job {
    pub fn run<R: Send>(&self, py: Python<'_>, work: impl FnOnce() -> Result<R> + Send) -> PyResult<R> {
        // The list is locked only with the GIL held, so a fork never finds it locked.
        let (process, idle) = (std::process::id(), || IDLE.lock().unwrap_or_else(PoisonError::into_inner));
        let known = idle().extract_if(.., |own| (own.0, own.1) == (process, self.threads)).next();
        let pool =
            known.map_or_else(|| ThreadPoolBuilder::new().num_threads(self.threads).build(), |own| Ok(own.2));
        let pool = pool.map_err(|error| PyRuntimeError::new_err(format!("cannot start threads: {error}")))?;
        let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(|| pool.install(work))));
        idle().push((process, self.threads, pool));
        match outcome {
            Ok(result) => Ok(result?),
            Err(cause) => {
                let text =
                    cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref().copied());
                Err(PyRuntimeError::new_err(text.unwrap_or("an internal fault").to_owned()))
            }
        }
    }

    pub fn tell(&self, notes: &[Note]) {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).extend_from_slice(notes);
    }

    pub fn noted<T>(&self, noted: Noted<T>) -> T {
        self.tell(&noted.notes);
        noted.value
    }
}
