//! `spectral train`

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use spectral_gcn::io::{Table, TableFormat, write_model};
use spectral_gcn::nn::{
    Candidate, Choice, Dataset, ModelKind, Settings, TrainOptions, Trained, search, train_with,
};
use spectral_gcn::plot::Panel;

use crate::arguments;
use crate::context::Context;
use crate::flags::{PlotArgs, TrainingArgs};
use crate::paths::check_folder;
use crate::timings::Phase;
use crate::{Failure, Result};

/// How long `--model auto` searches by default. It is a judgement of how long one waits at a terminal.
const DEFAULT_BUDGET: Duration = Duration::from_secs(120);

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
    #[arg(long, value_name = "NAME", default_value = "gcn", value_parser = model_parser())]
    model: Request,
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

/// The value of `--model`.
#[derive(Clone, Copy, PartialEq)]
enum Request {
    Auto,
    Kind(ModelKind),
}

fn model_parser() -> impl TypedValueParser<Value = Request> {
    let names = ModelKind::ALL.iter().map(|kind| kind.name()).chain(["auto"]);
    // The help does not offer label, but whoever asks for it is told where it is.
    let label = PossibleValue::new(Candidate::Label.name()).hide(true);
    PossibleValuesParser::new(names.map(PossibleValue::new).chain([label])).try_map(|name| {
        match name.as_str() {
            "auto" => Ok(Request::Auto),
            name => name.parse().and_then(Candidate::network).map(Request::Kind),
        }
    })
}

fn seconds(text: &str) -> Result<Duration, String> {
    match Duration::try_from_secs_f64(arguments::finite(text)?) {
        Ok(time) if !time.is_zero() => Ok(time),
        _ => Err("expected a number of seconds above 0".into()),
    }
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output()?;
        self.check_flags()?;
        let (dataset, mut options) = self.training.read(1, context)?;
        let kind = match self.model {
            Request::Kind(kind) => kind,
            Request::Auto => {
                let choice = self.choose_model(&dataset, &options, context)?;
                options.settings = choice.settings;
                choice.kind
            }
        };
        let trained = context.noted(train_with(&dataset, kind, &options)?);

        context.enter(Phase::Write);
        self.save_files(&trained, context)?;
        self.plot.draw(context, || {
            let mut panels = Vec::from(Panel::learning(&trained.runs[trained.best]));
            if let Some(response) = &trained.response {
                panels.push(Panel::learned(response));
            }
            Ok(panels)
        })?;
        context.emit(&Table::of_runs(&trained))?;
        if trained.runs.len() > 1 {
            report_spreads(&trained, context);
        }
        Ok(())
    }

    /// Fails now, and not after the training, if a flag does not apply or a file could not be written.
    fn check_flags(&self) -> Result {
        for path in self.save.iter().chain(&self.save_response) {
            check_folder(path)?;
            self.training.protect(Some(path))?;
        }
        if let Some(path) = &self.save_response {
            TableFormat::of(path).map_err(|error| Failure::Usage(error.to_string()))?;
            if matches!(self.model, Request::Kind(ModelKind::Mlp | ModelKind::Gated)) {
                return Err(no_response());
            }
        }
        if self.budget.is_some() && self.model != Request::Auto {
            return Err(Failure::Usage("--budget does not apply: only --model auto searches".into()));
        }
        Ok(())
    }

    /// Searches for the best model and settings, and says how to get them again without a search.
    fn choose_model(&self, dataset: &Dataset, options: &TrainOptions, context: &Context) -> Result<Choice> {
        let choice = context.noted(search(dataset, self.budget.unwrap_or(DEFAULT_BUDGET), options)?);
        if let Some(loss) = choice.loss {
            let trials = choice.trials;
            context.remark(format_args!("of {trials} trials, the best has the validation loss {loss:.4}"));
        }
        context.report(format_args!("to repeat this choice: {}", command_line(&choice, &options.settings)));
        Ok(choice)
    }

    /// Writes the files of `--save` and `--save-response`.
    fn save_files(&self, trained: &Trained, context: &Context) -> Result {
        if let Some(path) = &self.save {
            write_model(path, &trained.model)?;
        }
        if let Some(path) = &self.save_response {
            let response = trained.response.as_ref().ok_or_else(no_response)?;
            let table = Table::of_eigenvalues(&response.eigenvalues)
                .with_columns(&response.names, response.gains.as_ref())?;
            context.notes(&table.save(path, &context.table_options())?);
        }
        Ok(())
    }
}

fn no_response() -> Failure {
    Failure::Usage("--save-response does not apply: this model is no filter g(λ)".into())
}

/// Says the mean and the standard deviation over the runs of each test figure, such as the accuracy.
fn report_spreads(trained: &Trained, context: &Context) {
    let runs = trained.runs.len();
    for (name, _) in trained.runs[0].test_figures() {
        let spread = trained.spread(|run| {
            let (_, value) = run.test_figures().into_iter().find(|&(other, _)| other == name)?;
            Some(value)
        });
        if let Some((mean, deviation)) = spread {
            context.remark(format_args!("the test {name} is {mean:.4} ± {deviation:.4} over {runs} runs"));
        }
    }
}

/// This run's command line, with the `choice` in place of `--model auto` and `--budget`. The `given` settings are in
/// it already.
fn command_line(choice: &Choice, given: &Settings) -> String {
    let mut words = vec!["spectral".to_owned()];
    let mut typed = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    while let Some(word) = typed.next() {
        if word == "--model" || word == "--budget" {
            // The flag's value goes too.
            typed.next();
        } else if !word.starts_with("--model=") && !word.starts_with("--budget=") {
            words.push(shlex::try_quote(&word).map_or_else(|_| word.clone(), Into::into));
        }
    }
    words.push(format!("--model {}", choice.kind));
    let given = given.given();
    for setting in choice.settings.given() {
        if !given.contains(&setting) {
            let (name, value) = setting;
            words.push(format!("--{name} {value}"));
        }
    }
    words.join(" ")
}
