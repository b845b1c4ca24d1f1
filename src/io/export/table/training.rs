//! The tables of what training has given.

use std::collections::BTreeSet;

use super::{Cell, Table};
use crate::nn::{Outcome, Run, Score, Trained};

/// The columns that every comparison of models has.
const COMPARED: [&str; 5] = ["parameters", "setup_seconds", "epoch_seconds", "test_accuracy", "test_std"];

impl<'a> Table<'a> {
    /// What `spectral train` prints: a row per run. The task's other metrics follow the columns that all tasks have.
    pub fn of_runs(trained: &'a Trained) -> Self {
        let metrics: Vec<&str> = trained.runs[0].train.metrics().into_iter().map(|(name, _)| name).collect();
        let mut header = owned(&["run", "seed", "parameters", "epochs"]);
        header.extend(headers_per_part("accuracy"));
        header.push("seconds".into());
        for metric in &metrics {
            header.extend(headers_per_part(metric));
        }
        Self::new(header, trained.runs.len(), move |i, row| {
            let run = &trained.runs[i];
            row.push(Cell::Integer(i));
            row.push(Cell::Integer(run.seed as usize));
            row.push(Cell::Integer(run.parameters));
            row.push(Cell::Integer(run.history.len()));
            row.extend(cells_per_part(run, &|score| Some(score.accuracy)));
            row.push(Cell::Number(run.seconds));
            for metric in &metrics {
                row.extend(cells_per_part(run, &|score| metric_named(score, metric)));
            }
        })
    }

    /// What `spectral compare` prints: a row per model.
    pub fn of_comparison(results: &'a [Trained]) -> Self {
        let mut header = owned(&["model"]);
        header.extend(owned(&COMPARED));
        let extra_metric = results.first().and_then(|trained| first_test_metric(&trained.runs[0]));
        if let Some((name, _)) = extra_metric {
            header.push(format!("test_{name}"));
            header.push(format!("test_{name}_std"));
        }
        Self::new(header, results.len(), move |i, row| {
            let trained = &results[i];
            row.push(Cell::text(trained.model.kind().name()));
            row.push(Cell::Integer(trained.runs[0].parameters));
            row.push(Cell::Number(trained.setup_seconds));
            row.push(mean(trained.spread(|run| Some(run.seconds / run.history.len() as f64))).into());
            row.extend(mean_and_deviation(trained.spread(|run| Some(run.test.as_ref()?.accuracy))));
            if extra_metric.is_some() {
                let spread = trained.spread(|run| first_test_metric(run).map(|(_, value)| value));
                row.extend(mean_and_deviation(spread));
            }
        })
    }

    /// What `spectral compare --config` prints: a row per data set's name, model's name and outcome that has runs.
    pub fn of_outcomes(outcomes: impl IntoIterator<Item = (&'a str, &'a str, &'a Outcome)>) -> Self {
        let rows: Vec<_> = outcomes.into_iter().filter(|(_, _, outcome)| !outcome.runs.is_empty()).collect();
        let mut metrics = BTreeSet::new();
        for &(_, _, outcome) in &rows {
            metrics.extend(extra_test_metrics(outcome));
        }
        let mut header = owned(&["dataset", "model", "runs", "hidden"]);
        header.extend(owned(&COMPARED));
        for &metric in &metrics {
            header.push(metric.to_owned());
            header.push(format!("{metric}_std"));
        }
        Self::new(header, rows.len(), move |i, row| {
            let (dataset, model, outcome) = rows[i];
            row.push(Cell::text(dataset));
            row.push(Cell::text(model));
            row.push(Cell::Integer(outcome.runs.len()));
            row.push(outcome.hidden.map_or(Cell::Empty, Cell::Integer));
            let parameters = mean(outcome.spread("parameters"));
            row.push(parameters.map_or(Cell::Empty, |count| Cell::Integer(count.round() as usize)));
            row.push(mean(outcome.spread("setup_seconds")).into());
            row.push(mean(outcome.spread("epoch_seconds")).into());
            row.extend(mean_and_deviation(outcome.spread("test_accuracy")));
            for metric in &metrics {
                row.extend(mean_and_deviation(outcome.spread(metric)));
            }
        })
    }
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

/// The names of the columns that [`cells_per_part`] fills.
fn headers_per_part(metric: &str) -> [String; 3] {
    [format!("train_{metric}"), format!("validation_{metric}"), format!("test_{metric}")]
}

/// A metric on a run's training, validation and test examples. The cell is empty for a part that the split lacks.
fn cells_per_part(run: &Run, metric: &dyn Fn(&Score) -> Option<f64>) -> [Cell<'static>; 3] {
    [
        metric(&run.train).into(),
        run.validation.as_ref().and_then(metric).into(),
        run.test.as_ref().and_then(metric).into(),
    ]
}

fn metric_named(score: &Score, wanted: &str) -> Option<f64> {
    score.metrics().into_iter().find(|&(name, _)| name == wanted).map(|(_, value)| value)
}

/// The name and the test value of the task's first metric besides accuracy, if it has one.
fn first_test_metric(run: &Run) -> Option<(&'static str, f64)> {
    run.test.as_ref()?.metrics().first().copied()
}

/// The names of the test metrics besides accuracy that an outcome's runs have, with repeats.
fn extra_test_metrics(outcome: &Outcome) -> impl Iterator<Item = &str> {
    let names = outcome.runs.iter().flat_map(|run| run.iter().map(|(name, _)| name));
    names.filter(|&name| name.starts_with("test_") && name != "test_accuracy")
}

/// The mean, of a mean and a standard deviation over runs.
fn mean(spread: Option<(f64, f64)>) -> Option<f64> {
    spread.map(|(mean, _)| mean)
}

fn mean_and_deviation(spread: Option<(f64, f64)>) -> [Cell<'static>; 2] {
    match spread {
        Some((mean, deviation)) => [Cell::Number(mean), Cell::Number(deviation)],
        None => [Cell::Empty, Cell::Empty],
    }
}
