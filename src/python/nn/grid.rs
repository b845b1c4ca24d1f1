//! The library's grid of data sets × models, cell by cell, so that Dask can run each cell as a task.
//!
//! The grid and the outcomes travel between processes, so Python holds them as plain values.

use pyo3::prelude::*;

use super::dataset::PyDataset;
use super::training::{Rows, SettingTexts, Training, rows_of};
use crate::Result;
use crate::io::Table;
use crate::nn::{Grid, GridModel, ModelKind, Outcome};
use crate::python::job::Job;

/// Python's form of a [`Grid`].
#[derive(FromPyObject)]
pub struct PlainGrid {
    datasets: Vec<String>,
    models: Vec<PlainModel>,
    parameters: Option<usize>,
}

/// Python's form of a [`GridModel`].
#[derive(FromPyObject)]
struct PlainModel {
    name: String,
    kind: String,
    settings: SettingTexts,
}

/// An [`Outcome`] as a dict.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct PlainOutcome {
    hidden: Option<usize>,
    /// Each run's figures, by name.
    runs: Vec<Vec<(String, f64)>>,
}

impl PlainGrid {
    fn parse(self) -> Result<Grid> {
        let mut models = Vec::new();
        for model in &self.models {
            models.push(GridModel::parse(&model.name, &model.kind, &model.settings)?);
        }
        Ok(Grid { datasets: self.datasets, models, parameters: self.parameters })
    }
}

impl From<Outcome> for PlainOutcome {
    fn from(outcome: Outcome) -> Self {
        let mut runs = Vec::new();
        for figures in &outcome.runs {
            runs.push(figures.iter().map(|(name, value)| (name.into(), value)).collect());
        }
        Self { hidden: outcome.hidden, runs }
    }
}

impl PlainOutcome {
    /// The outcome of a model of this `kind`.
    fn into_outcome(self, kind: ModelKind) -> Outcome {
        let runs = self.runs.into_iter().map(|figures| figures.into_iter().collect()).collect();
        Outcome { kind, hidden: self.hidden, runs, resumed: 0 }
    }
}

/// The name of each cell's data set. A mistake in the models or the options shows here, before any work.
#[pyfunction]
pub fn grid_cells(job: &Job, grid: PlainGrid, training: Training) -> PyResult<Vec<String>> {
    let grid = grid.parse()?;
    training.options(job)?;
    Ok(grid.cells().iter().map(|cell| cell.dataset.into()).collect())
}

/// Trains the cell at this `index` of [`grid_cells`].
#[pyfunction]
pub fn run_grid_cell(
    py: Python<'_>,
    job: &Job,
    grid: PlainGrid,
    training: Training,
    index: usize,
    dataset: &PyDataset,
) -> PyResult<PlainOutcome> {
    let grid = grid.parse()?;
    let options = training.options(job)?;
    let outcome = job.run(py, || grid.run_cell(grid.cells()[index], &dataset.0, &options, None))?;
    Ok(job.noted(outcome).into())
}

/// The table of results, from the `outcomes` of all cells in order.
#[pyfunction]
pub fn grid_rows(py: Python<'_>, grid: PlainGrid, outcomes: Vec<PlainOutcome>) -> PyResult<Rows<'_>> {
    let grid = grid.parse()?;
    let outcomes: Vec<Outcome> = outcomes
        .into_iter()
        .zip(grid.cells())
        .map(|(plain, cell)| plain.into_outcome(cell.model.kind))
        .collect();
    rows_of(py, &Table::of_outcomes(grid.rows(&outcomes)))
}
