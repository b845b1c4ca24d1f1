//! Comparing networks with labelling, which learns nothing and sees no features. A network should beat it.

use std::fmt;
use std::str::FromStr;
use std::time::Instant;

use super::results::{Trained, spread};
use super::{Session, TrainOptions, compare};
use crate::analysis::{LabelOptions, label_split, node_labels};
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::nn::config::ModelKind;
use crate::note::{Note, Noted};
use crate::option::OptionName;

const MODELS: OptionName = OptionName("models");

/// What a comparison can have a row for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Candidate {
    /// A network, which is trained.
    Network(ModelKind),
    /// [Labelling](crate::analysis::label) from the training labels and the graph alone.
    Label,
}

impl Candidate {
    /// The name that the command line uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Network(kind) => kind.name(),
            Self::Label => "label",
        }
    }

    /// The kind of network, or an error that says where labelling is to be had.
    pub fn network(self) -> Result<ModelKind> {
        match self {
            Self::Network(kind) => Ok(kind),
            Self::Label => Err(Error::Usage(format!(
                "label has no weights to train; it is a verb of its own, `spectral label` or Python's `graph.label`, \
                 and compare takes it as {}",
                MODELS.set_to("gcn,label")
            ))),
        }
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Candidate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == Self::Label.name() { Ok(Self::Label) } else { text.parse().map(Self::Network) }
    }
}

/// How some [`Candidate`]s did on the same splits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The networks, in the order in which they were asked for.
    pub networks: Vec<Trained>,
    /// Labelling, if it was asked for and can do the task.
    pub baseline: Option<Baseline>,
}

/// How labelling did, over the seeds and folds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Baseline {
    /// The mean and the sample standard deviation of the test accuracy, if the splits have a test part.
    pub test_accuracy: Option<(f64, f64)>,
    /// The mean time of a run.
    pub seconds: f64,
    /// How many of the networks come before it.
    pub(crate) position: usize,
}

/// [`compare`], where labelling may be among the `candidates`. A network that does not beat it gets a warning.
///
/// ```
/// use spectral_gcn::nn::{Candidate, ModelKind, TrainOptions, compare_candidates};
///
/// let club = spectral_gcn::io::read_dataset("karate")?;
/// let candidates = [Candidate::Network(ModelKind::Gcn), Candidate::Label];
/// let comparison = compare_candidates(&club, &candidates, &TrainOptions::default())?.value;
/// assert!(comparison.networks.len() == 1 && comparison.baseline.is_some());
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
pub fn compare_candidates(
    dataset: &Dataset,
    candidates: &[Candidate],
    options: &TrainOptions,
) -> Result<Noted<Comparison>> {
    let kinds: Vec<ModelKind> = candidates.iter().filter_map(|candidate| candidate.network().ok()).collect();
    let Some(place) = candidates.iter().position(|&candidate| candidate == Candidate::Label) else {
        let Noted { value: networks, notes } = compare(dataset, &kinds, options)?;
        return Ok(Noted { value: Comparison { networks, baseline: None }, notes });
    };
    let mut session = Session::new(dataset, options)?;
    let networks = if kinds.is_empty() {
        refuse_settings(options)?;
        Vec::new()
    } else {
        compare(dataset, &kinds, options)?.tell(&mut session.notes)
    };

    let is_earlier =
        |trained: &&Trained| candidates[..place].contains(&Candidate::Network(trained.model.kind()));
    let position = networks.iter().take(place).take_while(is_earlier).count();
    let baseline = match run_baseline(dataset, options, position, &mut session.notes) {
        Ok(baseline) => Some(baseline),
        Err(error @ (Error::Usage(_) | Error::Memory { .. })) if !networks.is_empty() => {
            session.notes.push(Note::warning(format!("label is left out: {}", error.message())));
            None
        }
        Err(error) => return Err(error),
    };
    if let Some((accuracy, _)) = baseline.as_ref().and_then(|baseline| baseline.test_accuracy) {
        session.notes.extend(networks.iter().filter_map(|trained| warning_if_no_better(trained, accuracy)));
    }
    Ok(Noted { value: Comparison { networks, baseline }, notes: session.into_notes() })
}

fn refuse_settings(options: &TrainOptions) -> Result<()> {
    match options.settings.given().first() {
        Some((name, _)) => {
            Err(Error::Usage(format!("the setting {name} does not apply: label trains nothing")))
        }
        None => Ok(()),
    }
}

/// Labels the nodes on each split that the networks' runs have. Only the first run's notes are kept, since the others
/// would repeat them with other figures.
fn run_baseline(
    dataset: &Dataset,
    options: &TrainOptions,
    position: usize,
    notes: &mut Vec<Note>,
) -> Result<Baseline> {
    node_labels(dataset)?;
    let start = Instant::now();
    let folds = options.splitting.folds();
    let runs = options.runs * folds;
    let mut accuracies = Vec::new();
    for number in 0..runs {
        let repetition = number / folds;
        let seed = options.seed.wrapping_add(repetition as u64);
        let split = options.splitting.split(dataset, repetition, number % folds, seed, notes)?;
        let label_options = LabelOptions { method: None, seed, resources: options.resources.clone() };
        let labelled = label_split(dataset, &split, &label_options)?;
        accuracies.extend(labelled.test.map(|test| test.accuracy));
        if number == 0 {
            notes.extend(labelled.notes.into_iter().map(|note| note.about("label's first run")));
        }
    }
    let seconds = start.elapsed().as_secs_f64() / runs as f64;
    Ok(Baseline { test_accuracy: spread(accuracies.into_iter()), seconds, position })
}

fn warning_if_no_better(trained: &Trained, baseline: f64) -> Option<Note> {
    let (accuracy, _) = trained.spread(|run| Some(run.test.as_ref()?.accuracy))?;
    (accuracy <= baseline).then(|| {
        Note::warning(format!(
            "{} does not beat label, which needs no features and no training: {accuracy:.4} against {baseline:.4}",
            trained.model.kind()
        ))
    })
}
