//! `compare --config`: data sets × models × seeds from a TOML file, whose keys are the flags of `train`.

use std::num::NonZero;
use std::path::Path;

use clap::Parser;
use spectral_gcn::Error;
use spectral_gcn::io::{Journal, Table};
use spectral_gcn::nn::{ExperimentOptions, ModelKind, Settings, experiment};
use toml::Value;

use crate::Result;
use crate::context::Context;
use crate::training_input::TrainingArgs;

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    datasets: Vec<Value>,
    models: Vec<Value>,
    #[serde(alias = "runs")]
    seeds: Option<NonZero<usize>>,
    parameters: Option<usize>,
    #[serde(default)]
    settings: toml::Table,
}

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true, disable_help_flag = true)]
struct Data {
    #[command(flatten)]
    training: TrainingArgs,
}

/// The keys that name a file, which is looked for beside the TOML file.
const FILES: [&str; 8] = ["path", "features", "labels", "tags", "graphs", "signals", "split", "nodes"];

pub fn run(path: &Path, context: &Context) -> Result {
    let fault = |cause: String| Error::Invalid(format!("{}: {}", path.display(), cause.trim()));
    let text = std::fs::read_to_string(path).map_err(|error| fault(error.to_string()))?;
    let config: Config = toml::from_str(&text).map_err(|error| fault(error.to_string()))?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let datasets = config.datasets.iter().map(|entry| data(entry, &config.settings, folder));
    let datasets: Vec<_> = datasets.collect::<std::result::Result<_, _>>().map_err(fault)?;
    let models: Vec<_> =
        config.models.iter().map(model).collect::<std::result::Result<_, _>>().map_err(fault)?;
    if datasets.is_empty() || models.is_empty() {
        return Err(fault("there must be at least one data set and one model".into()).into());
    }

    let journal = Journal::open(path.with_extension("runs.json"))?;
    let (mut options, mut rows) = (ExperimentOptions::default(), Vec::new());
    options.parameters = config.parameters;
    for (data_name, training) in &datasets {
        let dataset;
        (dataset, options.training) = training.read(config.seeds.map_or(3, NonZero::get), context)?;
        for (name, kind, own) in &models {
            options.settings = own.clone();
            let outcome = experiment(&dataset, *kind, &options, Some(&journal));
            let outcome = context
                .noted(outcome.inspect_err(|_| context.warn(format_args!("{name} fails on {data_name}")))?);
            context.remark(format_args!(
                "{name} on {data_name}: {} runs, of which {} had ended before",
                outcome.runs.len(),
                outcome.resumed
            ));
            rows.push((data_name.as_str(), name.as_str(), outcome));
        }
    }
    context.emit(&Table::of_outcomes(rows.iter().map(|row| (row.0, row.1, &row.2))))
}

/// An entry's name, the value of its `main` key, and its other keys. A bare string is that value.
fn entry(value: &Value, main: &str) -> std::result::Result<(String, String, toml::Table), String> {
    let mut keys =
        value.as_table().cloned().unwrap_or_else(|| [(main.into(), value.clone())].into_iter().collect());
    let (name, own) =
        (keys.remove("name").map(|name| spelled(&name)), keys.remove(main).map(|own| spelled(&own)));
    let own = own.or(name.clone()).ok_or(format!("an entry has no {main}"))?;
    Ok((name.unwrap_or(own.clone()), own, keys))
}

/// A value as it would be typed after a flag.
fn spelled(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Boolean(switch) => switch.to_string(),
        Value::Array(parts) => parts.iter().map(spelled).collect::<Vec<_>>().join(","),
        other => other.type_str().into(),
    }
}

fn data(
    value: &Value,
    shared: &toml::Table,
    folder: &Path,
) -> std::result::Result<(String, TrainingArgs), String> {
    let (name, source, keys) = entry(value, "path")?;
    let located = |key: &str, text: String| match folder.join(&text) {
        beside if FILES.contains(&key) && beside.exists() => beside.to_string_lossy().into(),
        _ => text,
    };
    let settings = Settings::list();
    let flags = shared.iter().filter(|own| !keys.contains_key(own.0)).chain(&keys).filter_map(
        |(key, value)| match (key.replace('_', "-"), value) {
            (key, Value::Boolean(switch)) if settings.iter().all(|own| own.name != key) => {
                switch.then(|| format!("--{key}"))
            }
            (key, value) => Some(format!("--{key}={}", located(&key, spelled(value)))),
        },
    );
    let parsed = Data::try_parse_from(flags.chain(["--".into(), located("path", source)]));
    let first_line = |error: clap::Error| {
        error.to_string().lines().next().unwrap_or_default().replace("error:", &format!("data set {name}:"))
    };
    Ok((name.clone(), parsed.map_err(first_line)?.training))
}

fn model(value: &Value) -> std::result::Result<(String, ModelKind, Settings), String> {
    let ((name, kind, keys), mut settings) = (entry(value, "model")?, Settings::default());
    let kind = keys
        .iter()
        .try_for_each(|(key, value)| settings.set(key, &spelled(value)))
        .and_then(|()| kind.parse());
    Ok((name.clone(), kind.map_err(|error| format!("model {name}: {error}"))?, settings))
}
