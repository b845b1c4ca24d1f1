//! `spectral train`

use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use spectral_gcn::io::{Table, write_model};
use spectral_gcn::nn::{Candidate, Choice, ModelKind, Run, Settings, Trained, search_and_train, train_with};
use spectral_gcn::plot::Panel;

use crate::arguments;
use crate::context::Context;
use crate::flags::{PlotArgs, TrainingArgs};
use crate::live::Live;
use crate::outputs::{OutputPath, check_table_format};
use crate::timings::Phase;
use crate::{Failure, Result};

/// Train a graph convolutional network to classify nodes, graphs, signals or edges, or to predict numbers
///
/// The data set decides the task. Each model has a recipe for each task, which the flags change. On nodes,
/// gcn's is Kipf and Welling's, with biases, and it keeps the epoch of lowest validation loss. On a table of unlike
/// columns it gets a linear skip, and with one rare class of two the epoch is chosen by AUC.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  spectral train data/karate.csv --labels data/karate-factions.csv --model chebyshev"
)]
pub struct Args {
    /// The kind of layer; auto picks it and its settings by validation
    #[arg(long, value_name = "NAME", default_value = "gcn", value_parser = model_parser())]
    model: Request,
    /// The seconds that auto may search, for all runs together [default: 120, or more if many splits need it to try every model]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    budget: Option<Duration>,
    /// Save the model of the run with the lowest validation loss, as .safetensors
    #[arg(long, value_name = "FILE")]
    save: Option<OutputPath>,
    /// Write that model's response g(λ), with a column per layer
    #[arg(long, value_name = "FILE")]
    save_response: Option<OutputPath>,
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
        let kind = if let Request::Kind(kind) = self.model { Some(kind) } else { None };
        let (dataset, mut options) = self.training.read_for(kind, 1, context)?;
        if let (Some(_), Request::Kind(kind)) = (&self.save_response, self.model)
            && !kind.has_response(&dataset, &options.settings)?
        {
            return Err(Failure::Usage(
                "--save-response does not apply: this model is no filter g(λ)".into(),
            ));
        }
        let colouring = self.plot.nodes.colouring(dataset.graph(), &self.training.data.graph, context)?;
        let live = Live::new(context);
        options.watcher = Some(live.clone());
        let trained = match self.model {
            Request::Kind(kind) => live.noted(train_with(&dataset, kind, &options)?),
            Request::Auto => {
                let chosen = live.noted(search_and_train(&dataset, self.budget, &options)?);
                report_choices(&chosen.choices, &options.settings, context);
                chosen.trained
            }
        };

        context.enter(Phase::Write);
        self.save_files(&trained, context)?;
        self.plot.draw_charts(dataset.graph(), colouring, context, || {
            let mut panels = Vec::from(Panel::learning(&trained.runs[trained.best]));
            if let Some(response) = &trained.response {
                panels.push(Panel::learned(response));
            }
            Ok(panels)
        })?;
        live.finish(&Table::of_runs(&trained), context)?;
        match &trained.runs[..] {
            [Run { test: Some(score), .. }] => {
                context.remark(format_args!("on {} test examples: {score}", score.examples))
            }
            [_] => {}
            _ => report_spreads(&trained, context),
        }
        Ok(())
    }

    /// Fails now, and not after the training, if a flag does not apply.
    fn check_flags(&self) -> Result {
        check_table_format(self.save_response.as_deref())?;
        if self.budget.is_some() && self.model != Request::Auto {
            return Err(Failure::Usage("--budget does not apply: only --model auto searches".into()));
        }
        Ok(())
    }

    /// Writes the files of `--save` and `--save-response`.
    fn save_files(&self, trained: &Trained, context: &Context) -> Result {
        if let Some(path) = &self.save {
            write_model(path, &trained.model)?;
            if trained.runs.len() > 1 {
                context.remark(format_args!("the saved model is that of run {}", trained.best));
            }
        }
        let Some(path) = &self.save_response else { return Ok(()) };
        // Only a search can end at such a model, and its result is worth keeping.
        let Some(response) = &trained.response else {
            let kind = trained.model.kind();
            context
                .warn(format_args!("{} is not written: the chosen {kind} is no filter g(λ)", path.display()));
            return Ok(());
        };
        let table = Table::of_eigenvalues(&response.eigenvalues)
            .with_columns(&response.names, response.gains.as_ref())?;
        context.notes(&table.save(path, &context.table_options())?);
        Ok(())
    }
}

/// Says the mean and the standard deviation over the runs of each test figure, such as the accuracy, and of the baseline's.
fn report_spreads(trained: &Trained, context: &Context) {
    let runs = trained.runs.len();
    for (name, mean, deviation) in trained.test_spreads() {
        context.remark(format_args!("the test {name} is {mean:.4} ± {deviation:.4} over {runs} runs"));
    }
}

/// Says what `--model auto` has chosen, and how to get that again without a search. The `given` settings were the user's.
fn report_choices(choices: &[Choice], given: &Settings, context: &Context) {
    for choice in choices {
        if let Some(loss) = choice.loss {
            let auc = choice.auc.map_or(String::new(), |auc| format!(" and AUC {auc:.4}"));
            let trials = choice.trials;
            context
                .remark(format_args!("of {trials} trials, the best has the validation loss {loss:.4}{auc}"));
        }
        let runs: Vec<String> = choice.runs.iter().map(usize::to_string).collect();
        let which = if choices.len() > 1 {
            format!(", which is that of run {}", runs.join(", "))
        } else {
            String::new()
        };
        context.report(format_args!("to repeat this choice{which}: {}", command_line(choice, given)));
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
