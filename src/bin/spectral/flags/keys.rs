//! The flags of `train` as the keys of a TOML table, which is how an experiment's file describes a data set.
//!
//! A key is a flag's name, with dashes or underscores. A number may be written as a string and the reverse, a list is
//! what the flag takes with commas, and `false` is a flag that is not given.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use spectral_gcn::nn::Task;
use toml::Value;

use super::TrainingArgs;
use super::settings::settings_with_flags;
use crate::arguments;

/// The error says what is wrong, and the caller says where.
type Result<T = ()> = std::result::Result<T, String>;

/// The flags that these `keys` stand for, on the data set at `path`. Of a repeated key the last counts. Files are
/// looked for in the `folder` first.
pub fn training_from_keys(path: &str, keys: &[(&String, &Value)], folder: &Path) -> Result<TrainingArgs> {
    if path.is_empty() {
        return Err("the path is empty".into());
    }
    let mut training = TrainingArgs::default();
    training.data.graph.graph = located(path, folder).into();
    let settings = settings_with_flags();
    for &(key, value) in keys {
        let flag = key.replace('_', "-");
        if settings.iter().any(|setting| setting.name == flag) {
            training.settings.0.set(&flag, &text_of(value)).map_err(|error| error.to_string())?;
        } else if value.as_bool() != Some(false) || flag == "charge" {
            // As for the other settings, `false` is a value for `charge`, and a wrong one.
            set(&mut training, &flag, &Given { value, folder }).map_err(|cause| format!("{key}: {cause}"))?;
        }
    }
    check_combination(&training)?;
    Ok(training)
}

/// Sets the field of a flag that is not one of the library's settings.
fn set(training: &mut TrainingArgs, flag: &str, given: &Given<'_>) -> Result {
    let data = &mut training.data;
    let graph = &mut data.graph;
    let reading = &mut data.reading;
    match flag {
        "split" => training.split = Some(located(&given.text()?, given.folder)),
        "split-index" => training.split_index = Some(given.count()?),
        "folds" => training.folds = Some(given.count()?),
        "runs" => training.runs = Some(arguments::positive(&given.text()?)?),

        "features" => data.features = Some(given.file()?),
        "feature-columns" => data.feature_columns = given.list()?,
        "categorical" => data.categorical = given.list()?,
        "targets" => data.targets = Some(given.file()?),
        "unlabelled" | "unlabeled" => data.unlabelled = given.list()?,
        "labels" => data.labels = Some(given.file()?),
        "label-column" => data.label_column = Some(given.text()?),
        "tags" => data.tags = Some(given.file()?),
        "graphs" => data.graphs = Some(given.file()?),
        "task" => data.task = Some(given.task()?),
        "signals" | "signal" => data.signals = Some(given.file()?),

        "from" => graph.from = Some(given.variant()?),
        "header" => graph.header = given.switch()?,
        "no-header" => graph.no_header = given.switch()?,
        "source-column" => graph.source_column = Some(given.text()?),
        "target-column" => graph.target_column = Some(given.text()?),
        "weight-column" => graph.weight_column = Some(given.text()?),
        "relation-column" => graph.relation_column = Some(given.text()?),
        "time-column" => graph.time_column = Some(given.text()?),
        "period" => graph.period = Some(arguments::finite(&given.text()?)?),
        "unweighted" => graph.unweighted = given.switch()?,
        "directed" => graph.directed = given.switch()?,
        "undirected" => graph.undirected = given.switch()?,
        "merge" => graph.merge = Some(given.variant()?),
        "self-loops" => graph.self_loops = given.variant()?,
        "nodes" => graph.nodes = Some(given.file()?),
        "largest-component" => graph.largest_component = given.switch()?,
        "charge" => graph.charge = Some(arguments::finite(&text_of(given.value))?),

        "node-column" => reading.node_column = Some(given.text()?),
        "signal-columns" => reading.signal_columns = given.list()?,
        "signal-header" => reading.signal_header = given.switch()?,
        "no-signal-header" => reading.no_signal_header = given.switch()?,
        "transpose" => reading.transpose = given.switch()?,

        _ => return Err("there is no such key; the keys are the flags of train for data and training".into()),
    }
    Ok(())
}

/// Refuses the combinations that the flags' `conflicts_with` and `requires` refuse on the command line.
fn check_combination(training: &TrainingArgs) -> Result {
    let data = &training.data;
    let graph = &data.graph;
    let has_folds = training.folds.is_some();
    let conflicts = [
        ("folds and split", has_folds && training.split.is_some()),
        ("folds and split-index", has_folds && training.split_index.is_some()),
        ("tags and labels", data.tags.is_some() && data.labels.is_some()),
        ("targets and labels", data.targets.is_some() && data.labels.is_some()),
        ("targets and tags", data.targets.is_some() && data.tags.is_some()),
        ("signals and features", data.signals.is_some() && data.features.is_some()),
        ("signals and graphs", data.signals.is_some() && data.graphs.is_some()),
        ("header and no-header", graph.header && graph.no_header),
        ("directed and undirected", graph.directed && graph.undirected),
        ("charge and undirected", graph.charge.is_some() && graph.undirected),
        ("signal-header and no-signal-header", data.reading.signal_header && data.reading.no_signal_header),
    ];
    for (keys, both_are_given) in conflicts {
        if both_are_given {
            return Err(format!("{keys} cannot be used together"));
        }
    }
    // As on the command line, a key is not required where another one rules it out.
    if data.label_column.is_some() && data.labels.is_none() && data.tags.is_none() && data.targets.is_none() {
        return Err("label-column needs labels or targets".into());
    }
    if data.features.is_none() && !(data.categorical.is_empty() && data.feature_columns.is_empty()) {
        return Err("categorical and feature-columns need features".into());
    }
    if data.task.is_some() && data.graphs.is_none() && data.signals.is_none() {
        return Err("task needs graphs".into());
    }
    Ok(())
}

/// A key's value, to be read as the type of its field.
struct Given<'a> {
    value: &'a Value,
    /// Where files are looked for first.
    folder: &'a Path,
}

impl Given<'_> {
    fn switch(&self) -> Result<bool> {
        self.value.as_bool().ok_or_else(|| self.is_not("true or false"))
    }

    fn text(&self) -> Result<String> {
        if self.value.is_bool() {
            return Err("this is no switch, and needs a value".into());
        }
        Ok(text_of(self.value))
    }

    fn list(&self) -> Result<Vec<String>> {
        Ok(self.text()?.split(',').map(String::from).collect())
    }

    fn count(&self) -> Result<usize> {
        self.text()?.parse().map_err(|_| self.is_not("a whole number"))
    }

    fn file(&self) -> Result<PathBuf> {
        let name = self.text()?;
        if name.is_empty() {
            return Err("the file's name is empty".into());
        }
        Ok(located(&name, self.folder).into())
    }

    /// A variant of one of the library's enums, by its name.
    fn variant<T: FromStr<Err = spectral_gcn::Error>>(&self) -> Result<T> {
        self.text()?.parse::<T>().map_err(|error| error.to_string())
    }

    /// The other tasks follow from the data, and cannot be chosen.
    fn task(&self) -> Result<Task> {
        match self.text()?.parse() {
            Ok(task @ (Task::Nodes | Task::Graphs)) => Ok(task),
            _ => Err(self.is_not("nodes or graphs")),
        }
    }

    fn is_not(&self, expected: &str) -> String {
        format!("{:?} is not {expected}", text_of(self.value))
    }
}

/// The file of this name in the `folder`, if there is one. Otherwise the name stays: it may be a path from the current
/// folder, a published data set, an attribute or a rule.
fn located(name: &str, folder: &Path) -> String {
    let path = folder.join(name);
    if path.exists() { path.to_string_lossy().into() } else { name.into() }
}

/// A value as text, with commas between the items of a list.
pub fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Boolean(switch) => switch.to_string(),
        Value::Array(items) => items.iter().map(text_of).collect::<Vec<_>>().join(","),
        other => other.type_str().into(),
    }
}
