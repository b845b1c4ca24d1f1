//! The tables of what training has given.

use std::collections::BTreeSet;

use super::{Cell, Table};
use crate::nn::{Outcome, Run, Score, Trained};

impl<'a> Table<'a> {
    /// What `spectral train` prints: a row per run. The task's other metrics follow the columns that all tasks have.
    pub fn of_runs(trained: &'a Trained) -> Self {
        let metrics: Vec<&str> = trained.runs[0].train.metrics().into_iter().map(|own| own.0).collect();
        let by_part = |name: &str| ["train", "validation", "test"].map(|part| format!("{part}_{name}"));
        let common = ["run", "seed", "parameters", "epochs"]
            .map(String::from)
            .into_iter()
            .chain(by_part("accuracy"))
            .chain(["seconds".into()]);
        let header: Vec<String> = common.chain(metrics.iter().flat_map(|name| by_part(name))).collect();
        Self::new(header, trained.runs.len(), move |i, row| {
            let run = &trained.runs[i];
            let parts = |of: &dyn Fn(&Score) -> Option<f64>| {
                [Some(&run.train), run.validation.as_ref(), run.test.as_ref()]
                    .map(|score| Cell::from(score.and_then(of)))
            };
            row.extend([i, run.seed as usize, run.parameters, run.history.len()].map(Cell::Integer));
            row.extend(parts(&|score| Some(score.accuracy)));
            row.push(Cell::Number(run.seconds));
            row.extend(metrics.iter().flat_map(|name| parts(&|score| figure(&score.metrics(), name))));
        })
    }

    /// What `spectral compare` prints: a row per model.
    pub fn of_comparison(results: &'a [Trained]) -> Self {
        let header = ["model", "parameters", "setup_seconds", "epoch_seconds", "test_accuracy", "test_std"];
        let metric = |run: &Run| run.test.as_ref()?.metrics().first().copied();
        let own = results.first().and_then(|trained| metric(&trained.runs[0])).map(|own| own.0);
        let header = header
            .map(String::from)
            .into_iter()
            .chain(own.iter().flat_map(|name| [format!("test_{name}"), format!("test_{name}_std")]));
        Self::new(header, results.len(), move |i, row| {
            let trained = &results[i];
            let epoch = trained.spread(|run| Some(run.seconds / run.history.len() as f64));
            let test = trained.spread(|run| Some(run.test.as_ref()?.accuracy));
            row.extend([
                Cell::Text(trained.model.kind().name().into()),
                Cell::Integer(trained.runs[0].parameters),
            ]);
            row.extend(
                [
                    Some(trained.setup_seconds),
                    epoch.map(|own| own.0),
                    test.map(|own| own.0),
                    test.map(|own| own.1),
                ]
                .map(Cell::from),
            );
            let spread = trained.spread(|run| Some(metric(run)?.1));
            row.extend(
                own.iter().flat_map(|_| [spread.map(|own| own.0), spread.map(|own| own.1)]).map(Cell::from),
            );
        })
    }

    /// What `spectral compare --config` prints: a row per data set's name, model's name and outcome that has runs.
    pub fn of_outcomes(outcomes: impl IntoIterator<Item = (&'a str, &'a str, &'a Outcome)>) -> Self {
        let rows = Vec::from_iter(outcomes.into_iter().filter(|row| !row.2.runs.is_empty()));
        let names = rows.iter().flat_map(|row| &row.2.runs).flat_map(|run| run.iter().map(|own| own.0));
        let metrics: BTreeSet<&str> =
            names.filter(|name| name.starts_with("test_") && *name != "test_accuracy").collect();
        let common = [
            "dataset",
            "model",
            "runs",
            "hidden",
            "parameters",
            "setup_seconds",
            "epoch_seconds",
            "test_accuracy",
            "test_std",
        ];
        let header: Vec<String> = common
            .map(String::from)
            .into_iter()
            .chain(metrics.iter().flat_map(|name| [name.to_string(), format!("{name}_std")]))
            .collect();
        Self::new(header, rows.len(), move |i, row| {
            let (dataset, model, outcome) = rows[i];
            row.extend([dataset, model].map(|name| Cell::Text(name.into())));
            row.extend([
                Cell::Integer(outcome.runs.len()),
                outcome.hidden.map_or(Cell::Empty, Cell::Integer),
            ]);
            let mean = |name: &str| outcome.spread(name).map(|own| own.0);
            row.push(mean("parameters").map_or(Cell::Empty, |count| Cell::Integer(count.round() as usize)));
            row.extend(["setup_seconds", "epoch_seconds"].map(mean).map(Cell::from));
            let spreads =
                ["test_accuracy"].into_iter().chain(metrics.iter().copied()).map(|name| outcome.spread(name));
            row.extend(
                spreads.flat_map(|spread| [spread.map(|own| own.0), spread.map(|own| own.1)]).map(Cell::from),
            );
        })
    }
}

fn figure(figures: &[(&str, f64)], name: &str) -> Option<f64> {
    figures.iter().find(|own| own.0 == name).map(|own| own.1)
}
