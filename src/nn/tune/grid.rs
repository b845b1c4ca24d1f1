//! An experiment of data sets × models × seeds.

use super::experiment::{ExperimentOptions, Outcome, Record, experiment};
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::nn::{Candidate, ModelKind, Settings, TrainOptions};
use crate::note::Noted;

/// Each of some models on each of some data sets. The seeds and folds are those of a data set's [`TrainOptions`].
///
/// ```
/// use spectral_gcn::nn::{Grid, GridModel, TrainOptions};
/// use spectral_gcn::{Error, io};
///
/// let mut grid = Grid::default();
/// grid.datasets = vec!["karate".into()];
/// grid.models = vec![GridModel::parse("brief", "gcn", &[("epochs".into(), "5".into())])?];
/// let load = |index: usize| Ok::<_, Error>((io::read_dataset(&grid.datasets[index])?, TrainOptions::default()));
/// let outcomes = grid.run(load, None, |_, _| {})?;
/// assert_eq!(io::Table::of_outcomes(grid.rows(&outcomes)).height(), 1);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Grid {
    /// The data sets' names. The data is loaded only when its turn comes.
    pub datasets: Vec<String>,
    /// The models.
    pub models: Vec<GridModel>,
    /// The number of parameters that each model's hidden width is chosen to come nearest to.
    pub parameters: Option<usize>,
}

/// One model of a [`Grid`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GridModel {
    /// What the results call it.
    pub name: String,
    /// Its kind of layers.
    pub kind: ModelKind,
    /// What it changes in the settings that all models share.
    pub settings: Settings,
}

impl GridModel {
    /// From the name of its `kind`, and from the names and values that [`Settings::set`] takes.
    pub fn parse(name: &str, kind: &str, settings: &[(String, String)]) -> Result<Self> {
        let mut parsed = Settings::default();
        for (setting, value) in settings {
            parsed.set(setting, value)?;
        }
        Ok(Self { name: name.into(), kind: kind.parse::<Candidate>()?.network()?, settings: parsed })
    }
}

/// One model of a [`Grid`] on one of its data sets.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GridCell<'a> {
    /// The data set's name.
    pub dataset: &'a str,
    /// The model.
    pub model: &'a GridModel,
    /// The data set's place in [`Grid::datasets`].
    pub(crate) dataset_index: usize,
}

impl Grid {
    /// Trains the cells one after the other, and returns their outcomes in that order.
    ///
    /// `load` gives the data set of an index, and how to train on it; only one is held at a time. Runs that the `record`
    /// has are not repeated. `report` hears of each cell as it ends, and gets no outcome from the one that fails, which
    /// ends the experiment.
    pub fn run<E: From<Error>>(
        &self,
        mut load: impl FnMut(usize) -> Result<(Dataset, TrainOptions), E>,
        record: Option<&dyn Record>,
        mut report: impl FnMut(GridCell<'_>, Option<&Noted<Outcome>>),
    ) -> Result<Vec<Outcome>, E> {
        let mut outcomes = Vec::new();
        for cells in self.cells().chunk_by(|a, b| a.dataset_index == b.dataset_index) {
            let (dataset, training) = load(cells[0].dataset_index)?;
            for &cell in cells {
                let outcome = self.run_cell(cell, &dataset, &training, record);
                report(cell, outcome.as_ref().ok());
                outcomes.push(outcome?.value);
            }
        }
        Ok(outcomes)
    }

    /// Each of the `outcomes` with the names of its data set and its model, as
    /// [`Table::of_outcomes`](crate::io::Table::of_outcomes) takes them.
    pub fn rows<'a>(&'a self, outcomes: &'a [Outcome]) -> Vec<(&'a str, &'a str, &'a Outcome)> {
        let cells = self.cells().into_iter().zip(outcomes);
        cells.map(|(cell, outcome)| (cell.dataset, cell.model.name.as_str(), outcome)).collect()
    }

    /// The cells in the order of the results: data set by data set.
    pub(crate) fn cells(&self) -> Vec<GridCell<'_>> {
        let mut cells = Vec::new();
        for (dataset_index, dataset) in self.datasets.iter().enumerate() {
            for model in &self.models {
                cells.push(GridCell { dataset, model, dataset_index });
            }
        }
        cells
    }

    /// Trains one cell. The cells do not depend on each other, so a cluster may run each on another worker.
    pub(crate) fn run_cell(
        &self,
        cell: GridCell<'_>,
        dataset: &Dataset,
        training: &TrainOptions,
        record: Option<&dyn Record>,
    ) -> Result<Noted<Outcome>> {
        let options = ExperimentOptions {
            training: training.clone(),
            settings: cell.model.settings.clone(),
            parameters: self.parameters,
        };
        experiment(dataset, cell.model.kind, &options, record)
    }
}
