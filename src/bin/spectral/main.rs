//! The `spectral` command: parses the arguments, runs a verb, and turns its error into an exit status.

mod arguments;
mod context;
mod experiment;
mod explanation;
mod findings;
mod flags;
mod help;
mod live;
mod outputs;
mod paths;
mod terminal;
mod timings;
mod verbs;
mod voice;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{FromArgMatches, Parser, Subcommand};
use context::{Context, GlobalArgs};
use outputs::Files;

/// Spectral graph analysis, one command away from a CSV file.
#[derive(Parser)]
#[command(
    name = "spectral",
    version,
    max_term_width = 100,
    after_help = "Example:\n  spectral fourier data/karate.csv"
)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    global: GlobalArgs,
}

#[derive(Subcommand)]
enum Verb {
    Info(verbs::info::Args),
    Matrix(verbs::matrix::Args),
    Propagate(verbs::propagate::Args),
    Fourier(verbs::fourier::Args),
    Convolve(verbs::convolve::Args),
    Filter(verbs::filter::Args),
    Denoise(verbs::denoise::Args),
    Solve(verbs::solve::Args),
    Resistance(verbs::resistance::Args),
    Cluster(verbs::cluster::Args),
    Label(verbs::label::Args),
    Embed(verbs::embed::Args),
    Train(verbs::train::Args),
    Predict(verbs::predict::Args),
    Compare(verbs::compare::Args),
    Generations(verbs::generations::Args),
    Knn(verbs::knn::Args),
    Generate(verbs::generate::Args),
    Convert(verbs::convert::Args),
    Report(verbs::report::Args),
    Download(verbs::download::Args),
    Completions(verbs::completions::Args),
}

/// Why a run ended early.
#[derive(Debug, thiserror::Error)]
enum Failure {
    /// Flags that cannot go together, or do not apply.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Library(#[from] spectral_gcn::Error),
    #[error("standard output: {0}")]
    Output(#[from] io::Error),
}

impl Failure {
    /// 2 for a mistake in the command line, as clap gives for those that it finds, and otherwise 1.
    fn exit_status(&self) -> u8 {
        match self {
            Self::Usage(_) | Self::Library(spectral_gcn::Error::Usage(_)) => 2,
            _ => 1,
        }
    }
}

type Result<T = (), E = Failure> = std::result::Result<T, E>;

fn run(Cli { verb, global }: Cli, mut files: Files) -> Result {
    if matches!(&verb, Verb::Convert(args) if global.output().is_some_and(|path| args.writes_folder(path))) {
        files.expand_folders()?;
    }
    files.check()?;
    let context = Context::new(global, files)?;
    let result = match verb {
        Verb::Info(args) => args.run(&context),
        Verb::Matrix(args) => args.run(&context),
        Verb::Propagate(args) => args.run(&context),
        Verb::Fourier(args) => args.run(&context),
        Verb::Convolve(args) => args.run(&context),
        Verb::Filter(args) => args.run(&context),
        Verb::Denoise(args) => args.run(&context),
        Verb::Solve(args) => args.run(&context),
        Verb::Resistance(args) => args.run(&context),
        Verb::Cluster(args) => args.run(&context),
        Verb::Label(args) => args.run(&context),
        Verb::Embed(args) => args.run(&context),
        Verb::Train(args) => args.run(&context),
        Verb::Predict(args) => args.run(&context),
        Verb::Compare(args) => args.run(&context),
        Verb::Generations(args) => args.run(&context),
        Verb::Knn(args) => args.run(&context),
        Verb::Generate(args) => args.run(&context),
        Verb::Convert(args) => args.run(&context),
        Verb::Report(args) => args.run(&context),
        Verb::Download(args) => args.run(&context),
        Verb::Completions(args) => args.run(),
    };
    context.finish(result.is_ok());
    result
}

/// The arguments, and the files that they name. If they ask for help or hold a mistake, this says so and exits.
fn parse() -> (Cli, Files) {
    let mut command = help::command();
    let matches = command.get_matches_mut();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.format(&mut command).exit());
    (cli, Files::of(&command, &matches))
}

fn main() -> ExitCode {
    let (cli, files) = parse();
    match run(cli, files) {
        Ok(()) => ExitCode::SUCCESS,
        // A reader such as `head` may close the pipe once it has enough.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            // If even stderr is closed, the exit status is all that is left to say it with.
            let _ = writeln!(io::stderr(), "error: {failure}");
            ExitCode::from(failure.exit_status())
        }
    }
}
