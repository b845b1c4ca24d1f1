//! `spectral denoise`

use std::path::PathBuf;

use spectral_gcn::analysis::{DenoiseOptions, Holdout, denoise_with, rms_error};
use spectral_gcn::faer::{Mat, MatRef};
use spectral_gcn::io::{Signals, Table};
use spectral_gcn::plot::Panel;
use spectral_gcn::{Error, Laplacian};

use crate::Result;
use crate::arguments::{finite, one_of};
use crate::context::Context;
use crate::flags::{DrawingArgs, GraphArgs, SignalArgs, read_signals};
use crate::outputs::{OutputPath, check_table_format};
use crate::terminal::number;

/// Smooth signals along the graph, and fill their gaps
///
/// The result y minimises Σ (yᵢ − xᵢ)² + τ·yᵀLy. An empty cell, NA or NaN is a gap, which the sum leaves out.
/// With --time, each value is also held to those before and after it, and its changes to its neighbours' changes.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  spectral denoise data/karate.csv --signal data/karate-signal.csv --holdout 0.2"
)]
pub struct Args {
    /// The signals: a row per node and a column per signal
    #[arg(long, value_name = "FILE")]
    signal: PathBuf,
    /// The signals are consecutive, evenly spaced times: smooth over the graph and time together
    #[arg(long)]
    time: bool,
    /// How much to smooth; 0 only fills the gaps [default: chosen from the data]
    #[arg(long, value_name = "τ", value_parser = finite, allow_negative_numbers = true)]
    strength: Option<f64>,
    /// The noise's standard deviation, to choose the strength by
    #[arg(long, value_name = "σ", value_parser = finite, allow_negative_numbers = true, conflicts_with = "strength")]
    noise: Option<f64>,
    /// Hide this share of the values in a trial run, and report how well they are filled
    #[arg(long, value_name = "FRACTION", value_parser = finite)]
    holdout: Option<f64>,
    /// Write how unexpected each reading is, in standard deviations, and name the most suspect ones
    #[arg(long, value_name = "FILE")]
    scores: Option<OutputPath>,
    /// Report the error against these clean signals
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    /// Which Laplacian; the normalized one does not keep a constant
    #[arg(long, value_name = "NAME", default_value_t = Laplacian::Combinatorial, value_parser = one_of(Laplacian::ALL, Laplacian::name))]
    laplacian: Laplacian,
    #[command(flatten)]
    drawing: DrawingArgs,
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    reading: SignalArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output().and(self.graph.real_only())?;
        check_table_format(self.scores.as_deref())?;
        let graph = self.graph.read(context)?;
        let mut reading = self.reading.options(&self.graph, context);
        reading.allow_missing = true;
        let read = |path| read_signals::<f64>(path, graph.nodes(), &reading, context);
        let signals = read(&self.signal)?;
        let truth = self.truth.as_ref().map(|path| aligned(read(path)?, &signals)).transpose()?;

        let (laplacian, mut options) = (graph.laplacian(self.laplacian), DenoiseOptions::default());
        context.notes(laplacian.notes());
        (options.strength, options.noise, options.holdout) = (self.strength, self.noise, self.holdout);
        (options.seed, options.resources) = (context.seed(), context.resources());
        options.time = self.time;
        options.scores = self.scores.is_some();
        options.signal_names = signals.names.clone();
        let denoised = denoise_with(&laplacian, signals.values.as_ref(), &options)?;
        context.notes(&denoised.notes);
        let (x, y) = (signals.values.as_ref(), denoised.values.as_ref());
        self.drawing.draw(&graph, &self.graph, context, |scene| {
            let name = &signals.names[0];
            let both = [
                Panel::signal(name, scene, x.col(0))?,
                Panel::signal_like(&format!("{name}, denoised"), scene, y.col(0), x.col(0))?,
            ];
            Ok(both.into_iter().chain(Panel::strengths(&denoised)).collect())
        })?;
        if let (Some(path), Some(scores)) = (&self.scores, &denoised.scores) {
            let table = Table::of_signals_with_gaps(graph.nodes(), &signals.names, scores.as_ref())?;
            context.notes(&table.save(path, &context.table_options())?);
        }
        context.emit(&Table::of_signals(graph.nodes(), &signals.names, y)?)?;
        denoised.holdout.inspect(|trial| report_trial(trial, context));
        truth.inspect(|truth| report(x, y, truth.as_ref(), context));
        Ok(())
    }
}

fn report_trial(trial: &Holdout, context: &Context) {
    let [error, baseline] = [trial.error, trial.baseline].map(number);
    context.report(format_args!(
        "on {} hidden values the RMS error is {error}, and {baseline} for each signal's mean",
        trial.count
    ));
    if let Some(interpolation) = trial.interpolation {
        context.report(format_args!("for linear interpolation in time it is {}", number(interpolation)));
    }
}

/// The truth's columns in the signals' order: by name if it has them all, and otherwise as they come.
fn aligned(truth: Signals, signals: &Signals) -> Result<Mat<f64>> {
    let columns: Option<Vec<usize>> =
        signals.names.iter().map(|name| truth.names.iter().position(|own| own == name)).collect();
    match columns.filter(|_| truth.names != signals.names) {
        Some(columns) => {
            Ok(Mat::from_fn(truth.values.nrows(), columns.len(), |i, j| truth.values[(i, columns[j])]))
        }
        None if truth.names.len() == signals.names.len() => Ok(truth.values),
        None => Err(Error::Invalid(format!(
            "--truth has {} signals, and --signal {}",
            truth.names.len(),
            signals.names.len()
        ))
        .into()),
    }
}

fn report(x: MatRef<'_, f64>, y: MatRef<'_, f64>, truth: MatRef<'_, f64>, context: &Context) {
    let filled =
        Mat::from_fn(x.nrows(), x.ncols(), |i, j| if x[(i, j)].is_nan() { y[(i, j)] } else { f64::NAN });
    let errors = [("after denoising", y), ("before", x), ("in the gaps", filled.as_ref())];
    let errors = errors.map(|(what, values)| Some(format!("{} {what}", number(rms_error(values, truth)?))));
    context.report(format_args!(
        "the RMS error against the truth is {}",
        Vec::from_iter(errors.into_iter().flatten()).join(", ")
    ));
}
