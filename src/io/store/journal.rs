//! The runs of an experiment that have ended, as a JSON file.

use std::collections::BTreeMap;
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

    fn write(&self, path: &Path) -> Result<()> {
        atomic::write_file(path, |file| Ok(serde_json::to_writer_pretty(file, self)?))
    }
}

/// Keeps the runs of an [`experiment`](crate::nn::experiment). The file is replaced whole after each, so a
/// kill at any moment loses only the runs that were under way.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    content: Mutex<Content>,
}

impl Journal {
    /// Reads the file, or starts it if there is none.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let content = Content::read(path)?;
        // Writing now shows whether the file can be written, before any time is spent on a run.
        content.write(path)?;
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
        content.write(&self.path)
    }
}
