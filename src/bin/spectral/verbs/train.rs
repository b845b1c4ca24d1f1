//! `spectral train`

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use spectral_gcn::io::{Table, TableFormat, write_model};
use spectral_gcn::nn::{Choice, ModelKind, Settings, search, train_with};
use spectral_gcn::plot::Panel;

use crate::arguments;
use crate::context::{Context, Phase, check_folder};
use crate::plot_input::PlotArgs;
use crate::training_input::TrainingArgs;
use crate::{Failure, Result};

/// Train a graph convolutional network to classify nodes, graphs, signals or edges
///
/// The data set decides the task. Each model has a recipe for each task, which the flags change. On nodes,
/// gcn's is Kipf and Welling's, with biases, and it keeps the epoch of lowest validation loss.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  spectral train data/karate.csv --labels data/karate-factions.csv --model chebyshev"
)]
pub struct Args {
    /// The kind of layer; auto picks it and its settings by validation loss
    #[arg(long, value_name = "NAME", default_value = "gcn", value_parser = model())]
    model: Wish,
    /// The seconds that auto may spend, once for all runs [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    budget: Option<Duration>,
    /// Save the model of the run with the lowest validation loss, as .safetensors
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Write that model's response g(λ), with a column per layer
    #[arg(long, value_name = "FILE")]
    save_response: Option<PathBuf>,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    training: TrainingArgs,
}

#[derive(Clone, Copy, PartialEq)]
enum Wish {
    Auto,
    Kind(ModelKind),
}

fn model() -> impl TypedValueParser<Value = Wish> {
    let names = ModelKind::ALL.iter().map(|kind| kind.name()).chain(["auto"]);
    PossibleValuesParser::new(names).map(|name| name.parse().map_or(Wish::Auto, Wish::Kind))
}

fn seconds(text: &str) -> std::result::Result<Duration, String> {
    let time = Duration::try_from_secs_f64(arguments::finite(text)?).ok();
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0".into())
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output()?;
        for path in [&self.save, &self.save_response].into_iter().flatten() {
            check_folder(path)?;
            self.training.protect(Some(path))?;
        }
        let no_response =
            || Failure::Usage("--save-response does not apply: this model is no filter g(λ)".into());
        if let Some(path) = &self.save_response {
            TableFormat::of(path).map_err(|error| Failure::Usage(error.to_string()))?;
            if matches!(self.model, Wish::Kind(ModelKind::Mlp | ModelKind::Gated)) {
                return Err(no_response());
            }
        }
        if self.budget.is_some() && self.model != Wish::Auto {
            return Err(Failure::Usage("--budget does not apply: only --model auto searches".into()));
        }
        let (dataset, mut options) = self.training.read(1, context)?;
        let kind = match self.model {
            Wish::Kind(kind) => kind,
            Wish::Auto => {
                let choice = context.noted(search(
                    &dataset,
                    self.budget.unwrap_or(Duration::from_secs(120)),
                    &options,
                )?);
                choice.loss.inspect(|loss| {
                    context.remark(format_args!(
                        "of {} trials, the best has the validation loss {loss:.4}",
                        choice.trials
                    ))
                });
                context
                    .report(format_args!("to repeat this choice: {}", command(&choice, &options.settings)));
                options.settings = choice.settings;
                choice.kind
            }
        };
        let trained = context.noted(train_with(&dataset, kind, &options)?);

        context.enter(Phase::Write);
        if let Some(path) = &self.save {
            write_model(path, &trained.model)?;
        }
        if let Some(path) = &self.save_response {
            let response = trained.response.as_ref().ok_or_else(no_response)?;
            let table = Table::of_eigenvalues(&response.eigenvalues)
                .with_columns(&response.names, response.gains.as_ref())?;
            context.notes(&table.save(path, &context.table_options())?);
        }
        self.plot.draw(context, || {
            Ok(Panel::learning(&trained.runs[trained.best])
                .into_iter()
                .chain(trained.response.as_ref().map(Panel::learned))
                .collect())
        })?;
        context.emit(&Table::of_runs(&trained))?;
        for (name, _) in trained.runs[0].test_figures().into_iter().filter(|_| trained.runs.len() > 1) {
            if let Some((mean, deviation)) =
                trained.spread(|run| Some(run.test_figures().into_iter().find(|own| own.0 == name)?.1))
            {
                context.remark(format_args!(
                    "the test {name} is {mean:.4} ± {deviation:.4} over {} runs",
                    trained.runs.len()
                ));
            }
        }
        Ok(())
    }
}

/// This run's own command line, with the choice in place of `--model auto` and `--budget`.
fn command(choice: &Choice, given: &Settings) -> String {
    let mut words = vec!["spectral".to_owned()];
    let mut typed = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    while let Some(word) = typed.next() {
        match word.split_once('=').map_or((word.as_str(), true), |(flag, _)| (flag, false)) {
            ("--model" | "--budget", true) => drop(typed.next()),
            ("--model" | "--budget", false) => {}
            _ => words.push(shlex::try_quote(&word).map_or_else(|_| word.clone(), Into::into)),
        }
    }
    let picked = choice.settings.given().into_iter().filter(|own| !given.given().contains(own));
    words.push(format!("--model {}", choice.kind));
    words.extend(picked.map(|(name, value)| format!("--{name} {value}")));
    words.join(" ")
}
