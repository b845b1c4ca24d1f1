//! The runs of an experiment that have ended, as a JSON file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::io::files::atomic;
use crate::nn::{Figures, Record};

const VERSION: u64 = 1;

#[derive(Debug, Deserialize, Serialize)]
struct Content {
    format_version: u64,
    runs: BTreeMap<String, BTreeMap<String, f64>>,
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
        let content = match std::fs::read(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                Content { format_version: VERSION, runs: BTreeMap::new() }
            }
            bytes => {
                serde_json::from_slice(&bytes.map_err(|error| Error::io(path, error))?).map_err(|error| {
                    Error::input(
                        path,
                        format!(
                            "this is no record of runs, or it is damaged ({error}); move it to start anew"
                        ),
                    )
                })?
            }
        };
        if content.format_version > VERSION {
            return Err(Error::input(
                path,
                format!("format version {} needs a newer spectral", content.format_version),
            ));
        }
        let journal = Self { path: path.into(), content: Mutex::new(content) };
        journal.write(&journal.content())?;
        Ok(journal)
    }

    fn content(&self) -> MutexGuard<'_, Content> {
        self.content.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self, content: &Content) -> Result<()> {
        atomic::write_file(&self.path, |file| Ok(serde_json::to_writer_pretty(file, content)?))
    }
}

impl Record for Journal {
    fn get(&self, key: &str) -> Option<Figures> {
        self.content().runs.get(key).cloned().map(Figures)
    }

    fn add(&self, key: &str, figures: &Figures) -> Result<()> {
        let mut content = self.content();
        content.runs.insert(key.into(), figures.0.clone());
        self.write(&content)
    }
}
