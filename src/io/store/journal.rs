//! The runs of an experiment that have ended, as a JSON file.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::io::files::atomic;
use crate::nn::{Figures, Record};

/// The version that is written, and the newest that is read.
const FORMAT_VERSION: u64 = 1;

/// The file's JSON.
#[derive(Debug, Deserialize, Serialize)]
struct Content {
    format_version: u64,
    /// Under each run's key, its figures by name.
    runs: BTreeMap<String, BTreeMap<String, f64>>,
}

impl Content {
    /// Reads the file. If there is none, there are no runs yet.
    fn read(path: &Path) -> Result<Self> {
        let bytes = match std::fs::read(path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(Self { format_version: FORMAT_VERSION, runs: BTreeMap::new() });
            }
            Err(error) => return Err(Error::io(path, error)),
        };
        let content: Self = serde_json::from_slice(&bytes).map_err(|error| {
            let message =
                format!("this is no record of runs, or it is damaged ({error}); move it to start anew");
            Error::input(path, message)
        })?;
        if content.format_version > FORMAT_VERSION {
            let message = format!("format version {} needs a newer spectral", content.format_version);
            return Err(Error::input(path, message));
        }
        Ok(content)
    }

    /// Takes in the runs that another process has added to the file, and writes all of them.
    fn merge_with_file(&mut self, path: &Path) -> Result<()> {
        let _lock = lock(path).map_err(|error| Error::io(path, error))?;
        for (key, figures) in Self::read(path)?.runs {
            self.runs.entry(key).or_insert(figures);
        }
        atomic::write_file(path, |file| Ok(serde_json::to_writer_pretty(file, self)?))
    }
}

/// Waits until no other process is changing the record, and keeps them out until the result is dropped. The record
/// itself is replaced at each change, so the lock is on an empty file beside it, `.NAME.lock`.
fn lock(record: &Path) -> std::io::Result<File> {
    let record = atomic::destination(record);
    let name = format!(".{}.lock", record.file_name().unwrap_or_default().to_string_lossy());
    let path = record.with_file_name(name);
    // Another user's file may be open to us only for reading, which is enough to lock it.
    let file = File::options().create(true).append(true).open(&path).or_else(|_| File::open(&path))?;
    match file.lock() {
        // Some network file systems have no locks. Merging still saves all but simultaneous changes there.
        Err(error) if error.kind() != std::io::ErrorKind::Unsupported => Err(error),
        _ => Ok(file),
    }
}

/// Keeps the runs of an [`experiment`](crate::nn::experiment). The file is replaced whole after each, so a
/// kill at any moment loses only the runs that were under way. Several processes may share it.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    content: Mutex<Content>,
}

impl Journal {
    /// Reads the file, or starts it if there is none.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        // No time should be spent on a run that cannot be kept.
        atomic::check_writable(path)?;
        let mut content = Content::read(path)?;
        content.merge_with_file(path)?;
        Ok(Self { path: path.into(), content: Mutex::new(content) })
    }

    /// The content, which stays valid even if another run has panicked.
    fn content(&self) -> MutexGuard<'_, Content> {
        self.content.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Record for Journal {
    fn get(&self, key: &str) -> Option<Figures> {
        self.content().runs.get(key).cloned().map(Figures)
    }

    fn add(&self, key: &str, figures: &Figures) -> Result<()> {
        let mut content = self.content();
        content.runs.insert(key.into(), figures.0.clone());
        content.merge_with_file(&self.path)
    }
}
