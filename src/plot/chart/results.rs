//! The chart of each kind of result.

use faer::{ColRef, MatRef};

use super::Chart;
use super::Style::{Bars, Dashed, Dots, Line, NamedPoint};
use crate::analysis::Denoised;
use crate::error::Result;
use crate::filter::{Density, Filtered, Response};
use crate::linalg::Scalar;
use crate::nn::{Baseline, Candidate, Comparison, Epoch, LearnedResponse, Run, Score, Trained};
use crate::plot::Panel;
use crate::plot::svg::{BLACK, BLUE, ORANGE, Point, SERIES_COLOURS, SKY_BLUE, VERMILION};

const FREQUENCY_TITLE: &str = "eigenvalue λ";
const GAIN_TITLE: &str = "gain g(λ)";
/// A histogram of n values has about 2√n bins, within these limits.
const MIN_BINS: usize = 8;
const MAX_BINS: usize = 60;
/// The signals whose energy is drawn. More curves could not be told apart.
const MAX_ENERGY_CURVES: usize = 4;
/// A response is drawn in this many straight pieces, which is about one for each pixel.
const RESPONSE_STEPS: u16 = 400;
/// Bands take all colours but the last, black, which is the polynomial's.
const BAND_COLOURS: usize = SERIES_COLOURS - 1;

impl Panel {
    /// The eigenvalues against their index.
    pub fn spectrum(eigenvalues: &[f64]) -> Self {
        Self::spectrum_titled("Spectrum", eigenvalues)
    }

    pub(in crate::plot) fn spectrum_titled(title: &str, eigenvalues: &[f64]) -> Self {
        let points = eigenvalues.iter().enumerate().map(|(index, &lambda)| [index as f64, lambda]).collect();
        let mut chart = Chart::new("index", FREQUENCY_TITLE);
        chart.add("", Dots, BLUE, points);
        Self::new(title, chart)
    }

    /// How many eigenvalues lie in each of some bins from 0 to the largest.
    pub fn histogram(eigenvalues: &[f64]) -> Self {
        // The first bin is centred on 0, and the last on the largest eigenvalue.
        let last_bin = (2 * eigenvalues.len().isqrt()).clamp(MIN_BINS, MAX_BINS);
        let largest = eigenvalues.iter().copied().fold(0.0, f64::max);
        let bin_width = if largest > 0.0 { largest / last_bin as f64 } else { 1.0 };
        let mut counts = vec![0.0; last_bin + 1];
        for lambda in eigenvalues {
            counts[((lambda / bin_width).round() as usize).min(last_bin)] += 1.0;
        }
        let bars = counts.iter().enumerate().map(|(bin, &count)| [bin as f64 * bin_width, count]).collect();
        let mut chart = Chart::new(FREQUENCY_TITLE, "eigenvalues in the bin");
        chart.add("", Bars, BLUE, bars);
        Self::new("Spectral density", chart)
    }

    /// An estimated density, with a standard error above and below.
    pub fn density(density: &Density) -> Self {
        let shifted_by = |errors: f64| {
            let point = |i: usize| [density.eigenvalue[i], density.density[i] + errors * density.error[i]];
            (0..density.density.len()).map(point).collect()
        };
        let mut chart = Chart::new(FREQUENCY_TITLE, "density");
        chart.add("± a standard error", Dashed, SKY_BLUE, shifted_by(1.0));
        chart.add("", Dashed, SKY_BLUE, shifted_by(-1.0));
        chart.add("estimate", Line, BLUE, shifted_by(0.0));
        Self::new("Spectral density", chart)
    }

    /// The share of each signal's energy that lies at or below each frequency. The first four are shown.
    pub fn energy<T: Scalar>(eigenvalues: &[f64], names: &[String], coefficients: MatRef<'_, T>) -> Self {
        let mut chart = Chart::new(FREQUENCY_TITLE, "share of the coefficients' energy up to λ");
        let signals = names.iter().zip(coefficients.col_iter()).take(MAX_ENERGY_CURVES);
        for (index, (name, column)) in signals.enumerate() {
            let style = if index < MAX_ENERGY_CURVES / 2 { Line } else { Dashed };
            chart.add(name, style, index, cumulative_energy(eigenvalues, column));
        }
        Self::new("Energy by frequency", chart)
    }

    /// A response from 0 to `bound`, beside the polynomial that stood for it when it `filtered` signals.
    pub fn response<T>(response: &Response, bound: f64, filtered: Option<&Filtered<T>>) -> Result<Self> {
        let mut chart = response_chart(response, bound)?;
        if let Some(filtered) = filtered
            && let Some(degree) = filtered.degree
        {
            add_polynomial(&mut chart, response.bands(), bound, degree, &|lambda| filtered.gains(lambda));
        }
        Ok(Self::new("Response", chart))
    }

    /// The estimated error at each strength that was tried, if one was chosen.
    pub fn strengths(denoised: &Denoised) -> Option<Self> {
        let chosen = denoised.tried.iter().find(|[strength, _]| *strength == denoised.strength)?;
        let mut chart = Chart::new("strength τ", "estimated error").with_logarithmic_x();
        chart.add("", Line, BLUE, denoised.tried.clone());
        chart.add("chosen", NamedPoint, VERMILION, vec![*chosen]);
        Some(Self::new("The choice of strength", chart))
    }

    /// A run's loss, and its validation score, epoch by epoch.
    pub fn learning(run: &Run) -> [Self; 2] {
        let is_regression = run.train.is_of_targets();
        let mut loss =
            Chart::new("epoch", if is_regression { "standardised squared error" } else { "cross-entropy" });
        loss.add("training, with dropout", Line, BLUE, by_epoch(run, |epoch| Some(epoch.loss)));
        loss.add("validation", Dashed, ORANGE, by_epoch(run, |epoch| Some(epoch.validation.as_ref()?.loss)));

        let headline = headline(&run.train);
        let figures = by_epoch(run, |epoch| (headline.figure)(epoch.validation.as_ref()?));
        let kept_epoch = figures.get(run.kept - 1).copied();
        let mut score = Chart::new("epoch", headline.on_validation);
        score.add("", Line, ORANGE, figures);
        if let Some(point) = kept_epoch {
            score.add("kept", NamedPoint, BLACK, vec![point]);
        }
        [Self::new("Loss", loss), Self::new(headline.title, score)]
    }

    /// The gain of each layer of a trained model.
    pub fn learned(response: &LearnedResponse) -> Self {
        let mut chart = Chart::new(FREQUENCY_TITLE, GAIN_TITLE);
        for (layer, (name, gains)) in response.names.iter().zip(response.gains.col_iter()).enumerate() {
            let points = response.eigenvalues.iter().zip(gains.iter()).map(|(&lambda, &gain)| [lambda, gain]);
            let style = if layer % 2 == 0 { Line } else { Dashed };
            chart.add(name, style, layer, points.collect());
        }
        Self::new("Learned response", chart)
    }

    /// Each model's test score, with its standard deviation, against the time to set it up and train it.
    pub fn comparison(models: &[Trained]) -> Self {
        Self::accuracy_against_cost(models, None)
    }

    /// The same with a point for labelling, if that was compared too.
    pub fn candidates(comparison: &Comparison) -> Self {
        Self::accuracy_against_cost(&comparison.networks, comparison.baseline.as_ref())
    }

    fn accuracy_against_cost(models: &[Trained], baseline: Option<&Baseline>) -> Self {
        // Labelling has only an accuracy to show.
        let first = models.first().filter(|_| baseline.is_none());
        let headline = first.map_or(ACCURACY, |trained| headline(&trained.runs[0].train));
        let networks = models.iter().map(|trained| {
            let seconds_per_run = trained.spread(|run| Some(run.seconds)).map_or(0.0, |(seconds, _)| seconds);
            let score = trained.spread(|run| (headline.figure)(run.test.as_ref()?));
            (trained.model.kind().name(), trained.setup_seconds + seconds_per_run, score)
        });
        let label =
            baseline.map(|baseline| (Candidate::Label.name(), baseline.seconds, baseline.test_accuracy));
        let mut chart = Chart::new("seconds to set up and train", headline.on_test).with_logarithmic_x();
        for (colour, (name, seconds, score)) in networks.chain(label).enumerate() {
            let Some((mean, deviation)) = score else { continue };
            let error_bar = vec![[seconds, mean - deviation], [seconds, mean + deviation]];
            chart.add("", Line, colour, error_bar);
            chart.add(name, NamedPoint, colour, vec![[seconds, mean]]);
        }
        Self::new(&format!("{} against cost", headline.title), chart)
    }
}

/// The one figure that a chart shows of a score, and what it is called.
struct Headline {
    figure: fn(&Score) -> Option<f64>,
    title: &'static str,
    on_validation: &'static str,
    on_test: &'static str,
}

const ACCURACY: Headline = Headline {
    figure: |score| Some(score.accuracy),
    title: "Accuracy",
    on_validation: "validation accuracy",
    on_test: "test accuracy",
};

/// The figure that says most on the task that has this `score`.
fn headline(score: &Score) -> Headline {
    if score.is_of_targets() {
        Headline {
            figure: |score| score.rmse,
            title: "Error",
            on_validation: "validation RMSE",
            on_test: "test RMSE",
        }
    } else if score.auc.is_some() && score.is_skewed() {
        Headline {
            figure: |score| score.auc,
            title: "AUC",
            on_validation: "validation AUC",
            on_test: "test AUC",
        }
    } else {
        ACCURACY
    }
}

/// A staircase from 0 to 1, which rises at each eigenvalue by its coefficient's share of the energy.
fn cumulative_energy<T: Scalar>(eigenvalues: &[f64], coefficients: ColRef<'_, T>) -> Vec<Point> {
    let norm = coefficients.norm_l2();
    let mut points = Vec::new();
    let mut share = 0.0;
    for (&lambda, coefficient) in eigenvalues.iter().zip(coefficients.iter()) {
        points.push([lambda, share]);
        share += (coefficient.modulus() / norm).powi(2);
        points.push([lambda, share]);
    }
    points
}

/// The gain of each band of a response at one frequency.
struct Sample {
    lambda: f64,
    gains: Vec<f64>,
}

/// The frequencies at which a response is drawn.
fn frequencies(bound: f64) -> impl Iterator<Item = f64> {
    (0..=RESPONSE_STEPS).map(move |step| bound * f64::from(step) / f64::from(RESPONSE_STEPS))
}

fn band_curve(samples: &[Sample], band: usize) -> Vec<Point> {
    samples.iter().map(|sample| [sample.lambda, sample.gains[band]]).collect()
}

/// A line for each band of the exact response.
fn response_chart(response: &Response, bound: f64) -> Result<Chart> {
    let mut samples = Vec::new();
    for lambda in frequencies(bound) {
        samples.push(Sample { lambda, gains: response.gains(lambda, bound)? });
    }
    let mut chart = Chart::new(FREQUENCY_TITLE, GAIN_TITLE);
    for band in 0..response.bands() {
        let name = if response.bands() == 1 {
            "response".into()
        } else if band < BAND_COLOURS {
            format!("band {band}")
        } else {
            String::new()
        };
        chart.add(&name, Line, band % BAND_COLOURS, band_curve(&samples, band));
    }
    Ok(chart)
}

/// Adds a dashed line for each band of a polynomial, wherever `gains_at` gives its values.
fn add_polynomial(
    chart: &mut Chart,
    bands: usize,
    bound: f64,
    degree: usize,
    gains_at: &dyn Fn(f64) -> Option<Vec<f64>>,
) {
    let samples: Vec<Sample> =
        frequencies(bound).filter_map(|lambda| Some(Sample { lambda, gains: gains_at(lambda)? })).collect();
    for band in 0..bands {
        let name = if band == 0 { format!("polynomial of degree {degree}") } else { String::new() };
        chart.add(&name, Dashed, BLACK, band_curve(&samples, band));
    }
}

/// A `figure` against the epoch, counted from 1. It is NaN, and so not drawn, where an epoch lacks it.
fn by_epoch(run: &Run, figure: impl Fn(&Epoch) -> Option<f64>) -> Vec<Point> {
    let point = |(index, epoch): (usize, &Epoch)| [(index + 1) as f64, figure(epoch).unwrap_or(f64::NAN)];
    run.history.iter().enumerate().map(point).collect()
}
