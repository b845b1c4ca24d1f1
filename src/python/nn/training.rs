//! What training, comparing and grids share: the options from Python, and the table of results for it.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::data::Splitting;
use crate::io::{Cell, Table};
use crate::nn::{Settings, TrainOptions};
use crate::python::job::Job;
use crate::{Error, Result};

/// The names and values of settings, as text.
pub type SettingTexts = Vec<(String, String)>;
/// A table as a dict for each row.
pub type Rows<'py> = Vec<Bound<'py, PyDict>>;

pub fn parse_settings(texts: &SettingTexts) -> Result<Settings> {
    let mut settings = Settings::default();
    for (name, value) in texts {
        settings.set(name, value)?;
    }
    Ok(settings)
}

/// Python's `Training`: the keywords that `train` and `compare` share.
#[derive(FromPyObject)]
pub struct Training {
    split: Option<String>,
    split_index: Option<usize>,
    folds: Option<usize>,
    runs: usize,
    seed: u64,
    settings: SettingTexts,
}

impl Training {
    pub fn options(&self, job: &Job) -> Result<TrainOptions> {
        let splitting = match (&self.split, self.split_index, self.folds) {
            (None, None, None) => Splitting::Own,
            (Some(rule), None, None) => rule.parse()?,
            (None, Some(index), None) => Splitting::Index(index),
            (None, None, Some(folds)) => Splitting::Folds(folds),
            _ => return Err(Error::Usage("give only one of `split`, `split_index` and `folds`".into())),
        };
        Ok(TrainOptions {
            settings: parse_settings(&self.settings)?,
            splitting,
            runs: self.runs,
            seed: self.seed,
            resources: job.resources.clone(),
            watcher: None,
        })
    }
}

/// The table that the command would print, with None for an empty cell.
pub fn rows_of<'py>(py: Python<'py>, table: &Table<'_>) -> PyResult<Rows<'py>> {
    let mut rows = Vec::new();
    for i in 0..table.height() {
        let row = PyDict::new(py);
        for (name, cell) in table.header().iter().zip(table.row(i)) {
            match cell {
                Cell::Text(text) => row.set_item(name, text)?,
                Cell::Integer(number) => row.set_item(name, number)?,
                Cell::Number(number) => row.set_item(name, number)?,
                Cell::Bool(switch) => row.set_item(name, switch)?,
                Cell::Empty => row.set_item(name, py.None())?,
            }
        }
        rows.push(row);
    }
    Ok(rows)
}
