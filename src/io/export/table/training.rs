//! The tables of what training has given. Scripts may count their columns, so a new one goes after all the others.

use std::collections::BTreeSet;

use super::{Cell, Table};
use crate::nn::{ModelKind, Outcome, Run, Score, Trained};

/// The columns of costs that every comparison of models has.
const COSTS: [&str; 3] = ["parameters", "setup_seconds", "epoch_seconds"];
/// The columns that follow them, unless the models predict targets.
const ACCURACY: [&str; 2] = ["test_accuracy", "test_std"];
/// The test metrics of an experiment that come before all others, if it has a data set of edges.
const EDGE_METRICS: [&str; 4] =
    ["test_auc", "test_macro_f1", "test_majority_accuracy", "test_majority_macro_f1"];

impl<'a> Table<'a> {
    /// What `spectral train` prints: a row per run. The task's other metrics follow the columns that all tasks have, and
    /// the baseline's on the test part come last.
    pub fn of_runs(trained: &'a Trained) -> Self {
        Self::of_numbered_runs(0, &trained.runs)
    }

    /// The row that [`of_runs`](Self::of_runs) has for the run of this `number`.
    pub fn of_run(number: usize, run: &'a Run) -> Self {
        Self::of_numbered_runs(number, std::slice::from_ref(run))
    }

    fn of_numbered_runs(first_number: usize, runs: &'a [Run]) -> Self {
        let columns = Columns::for_task_of(&runs[0].train);
        let mut header = owned(&["run", "seed", "parameters", "epochs"]);
        if columns.has_accuracy {
            header.extend(headers_per_part("accuracy"));
        }
        header.push("seconds".into());
        header.extend(columns.metrics.iter().flat_map(|metric| headers_per_part(metric)));
        header.extend(owned(&columns.baselines));
        Self::new(header, runs.len(), move |i, row| {
            let run = &runs[i];
            row.push(Cell::Integer(first_number + i));
            row.push(Cell::Integer(run.seed as usize));
            row.push(Cell::Integer(run.parameters));
            row.push(Cell::Integer(run.history.len()));
            if columns.has_accuracy {
                row.extend(cells_per_part(run, "accuracy"));
            }
            row.push(Cell::Number(run.seconds));
            row.extend(columns.metrics.iter().flat_map(|metric| cells_per_part(run, metric)));
            row.extend(columns.baselines.iter().map(|name| Cell::from(figure(run.test.as_ref(), name))));
        })
    }

    /// What `spectral compare` prints: a row per model.
    pub fn of_comparison(results: &'a [Trained]) -> Self {
        let mut columns = match results.first() {
            Some(trained) => Columns::for_task_of(&trained.runs[0].train),
            None => Columns { has_accuracy: true, metrics: Vec::new(), baselines: Vec::new() },
        };
        // The baseline's columns say the same.
        columns.metrics.retain(|metric| !metric.starts_with("majority"));
        let mut header = owned(&["model"]);
        header.extend(owned(&COSTS));
        if columns.has_accuracy {
            header.extend(owned(&ACCURACY));
        }
        header.extend(
            columns.metrics.iter().flat_map(|name| [format!("test_{name}"), format!("test_{name}_std")]),
        );
        header.extend(owned(&columns.baselines));
        header.push("generation".into());
        Self::new(header, results.len(), move |i, row| {
            let trained = &results[i];
            let spread = |name: &str| trained.spread(|run| figure(run.test.as_ref(), name));
            row.push(Cell::text(trained.model.kind().name()));
            row.push(Cell::Integer(trained.runs[0].parameters));
            row.push(Cell::Number(trained.setup_seconds));
            row.push(mean(trained.spread(|run| Some(run.seconds / run.history.len() as f64))).into());
            if columns.has_accuracy {
                row.extend(mean_and_deviation(spread("accuracy")));
            }
            row.extend(columns.metrics.iter().flat_map(|name| mean_and_deviation(spread(name))));
            row.extend(columns.baselines.iter().map(|name| Cell::from(mean(spread(name)))));
            row.push(generation(trained.model.kind()));
        })
    }

    /// What `spectral compare --config` prints: a row per data set's name, model's name and outcome that has runs.
    pub fn of_outcomes(outcomes: impl IntoIterator<Item = (&'a str, &'a str, &'a Outcome)>) -> Self {
        let rows: Vec<_> = outcomes.into_iter().filter(|(_, _, outcome)| !outcome.runs.is_empty()).collect();
        let runs = rows.iter().flat_map(|(_, _, outcome)| &outcome.runs);
        let names: BTreeSet<&str> = runs.flat_map(|run| run.iter().map(|(name, _)| name)).collect();
        let starting = |prefix| names.iter().copied().filter(move |name| name.starts_with(prefix));
        let baselines: Vec<&str> = starting("baseline_").collect();
        let mut metrics: Vec<&str> = starting("test_").filter(|&name| name != "test_accuracy").collect();
        let has_edges = names.contains("test_majority_accuracy");
        let comes_first = |name: &str| name == "test_micro_f1" || (has_edges && EDGE_METRICS.contains(&name));
        metrics.sort_by_key(|name| !comes_first(name));

        let mut header = owned(&["dataset", "model", "runs", "hidden"]);
        header.extend(owned(&COSTS));
        header.extend(owned(&ACCURACY));
        header.extend(metrics.iter().flat_map(|&metric| [metric.to_owned(), format!("{metric}_std")]));
        header.extend(owned(&baselines));
        header.push("generation".into());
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
            row.extend(metrics.iter().flat_map(|metric| mean_and_deviation(outcome.spread(metric))));
            row.extend(baselines.iter().map(|name| Cell::from(mean(outcome.spread(name)))));
            row.push(generation(outcome.kind));
        })
    }
}

/// The names of the figures that a task has.
struct Columns {
    has_accuracy: bool,
    metrics: Vec<&'static str>,
    baselines: Vec<&'static str>,
}

impl Columns {
    fn for_task_of(score: &Score) -> Self {
        Self {
            has_accuracy: !score.is_of_targets(),
            metrics: score.possible_metrics().into_iter().map(|(name, _)| name).collect(),
            baselines: score.baselines().into_iter().map(|(name, _)| name).collect(),
        }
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
fn cells_per_part(run: &Run, metric: &str) -> [Cell<'static>; 3] {
    [Some(&run.train), run.validation.as_ref(), run.test.as_ref()].map(|score| figure(score, metric).into())
}

fn figure(score: Option<&Score>, name: &str) -> Option<f64> {
    score?.figure(name)
}

fn generation(kind: ModelKind) -> Cell<'static> {
    kind.generation().map_or(Cell::Empty, |generation| Cell::text(generation.name()))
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
