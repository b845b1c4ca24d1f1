//! Comparing networks with each other and with labelling, which learns nothing and sees no features. A network should beat it.

use std::fmt;
use std::str::FromStr;
use std::time::Instant;

use super::options::TrainOptions;
use super::results::{Baseline, Comparison, Trained, spread};
use super::scores::{Hits, macro_f1};
use super::session::Session;
use crate::analysis::{LabelOptions, label_split, node_labels};
use crate::data::{Dataset, Part};
use crate::error::{Error, Result};
use crate::nn::config::{ModelKind, check_use};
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

/// Trains several models on the same splits, and decomposes the graph at most once. Each takes the settings
/// that apply to it. One that cannot do the task, or does not fit in memory, is left out with a warning,
/// unless no other is left.
pub fn compare(
    dataset: &Dataset,
    kinds: &[ModelKind],
    options: &TrainOptions,
) -> Result<Noted<Vec<Trained>>> {
    let candidates: Vec<Candidate> = kinds.iter().copied().map(Candidate::Network).collect();
    let Noted { value, notes } = compare_candidates(dataset, &candidates, options)?;
    Ok(Noted { value: value.networks, notes })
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
    let mut session = Session::new(dataset, options)?;
    if kinds.is_empty() && !candidates.is_empty() {
        refuse_settings(options)?;
    }
    check_use(&kinds, &options.settings, &session.spec)?;

    let mut comparison = Comparison { networks: Vec::new(), baseline: None };
    for (index, &candidate) in candidates.iter().enumerate() {
        let later_networks = candidates[index + 1..].iter().any(|&later| later != Candidate::Label);
        let others_remain = !comparison.networks.is_empty() || later_networks;
        match add(candidate, &mut comparison, &mut session) {
            Ok(()) => options.watch(|watcher| watcher.compared(&comparison)),
            Err(error) if others_remain && is_unsuited(candidate, &error, &session) => {
                session.notes.push(Note::warning(format!("{candidate} is left out: {}", error.message())));
            }
            Err(Error::Numerical(cause)) => return Err(Error::Numerical(format!("{candidate}: {cause}"))),
            Err(error) => return Err(error),
        }
    }
    if let Some((accuracy, _)) = comparison.baseline.as_ref().and_then(|baseline| baseline.test_accuracy) {
        let networks = comparison.networks.iter();
        session.notes.extend(networks.filter_map(|trained| warning_if_no_better(trained, accuracy)));
    }
    Ok(Noted { value: comparison, notes: session.into_notes() })
}

/// Scores one more `candidate`.
fn add(candidate: Candidate, comparison: &mut Comparison, session: &mut Session<'_>) -> Result<()> {
    let Session { dataset, options, .. } = *session;
    match candidate {
        Candidate::Network(kind) => {
            let trained = session.train(kind, &options.settings, &options.run_numbers(), &|_, _| {})?;
            session.notes.extend(trained.warnings());
            comparison.networks.push(trained);
        }
        Candidate::Label if comparison.baseline.is_none() => {
            let position = comparison.networks.len();
            comparison.baseline = Some(run_baseline(dataset, options, position, &mut session.notes)?);
        }
        Candidate::Label => {}
    }
    Ok(())
}

/// Whether the `error` says that the `candidate` cannot do the task, or does not fit in memory.
fn is_unsuited(candidate: Candidate, error: &Error, session: &Session<'_>) -> bool {
    let cannot_do_task = match candidate {
        Candidate::Network(kind) => kind.refusal(&session.spec).is_some(),
        Candidate::Label => matches!(error, Error::Usage(_)),
    };
    cannot_do_task || matches!(error, Error::Memory { .. })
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
    let truth = node_labels(dataset)?;
    let start = Instant::now();
    let numbers = options.run_numbers();
    let mut accuracies = Vec::new();
    let mut macro_f1s = Vec::new();
    for &number in &numbers {
        let split = options.split_of(dataset, number, notes)?;
        let seed = options.seed_of(number);
        let label_options = LabelOptions { method: None, seed, resources: options.resources.clone() };
        let labelled = label_split(dataset, &split, &label_options)?;
        if let Some(test) = &labelled.test {
            accuracies.push(test.accuracy);
            // A node that gets no label counts against its actual class, and for none.
            let classes = truth.classes().len();
            let index_of = |name: &String| truth.classes().iter().position(|class| class == name);
            let renumbered: Vec<Option<usize>> = labelled.classes.iter().map(index_of).collect();
            let predicted =
                |node: usize| labelled.labels[node].and_then(|class| renumbered[class]).unwrap_or(classes);
            let pairs =
                split.items(Part::Test).filter_map(|node| Some((predicted(node), truth.class(node)?)));
            macro_f1s.push(macro_f1(&Hits::of_classes(pairs, classes + 1)[..classes]));
        }
        if number == 0 {
            let said = truth.mark_warnings();
            let own_notes = labelled.notes.into_iter().filter(|note| !said.contains(note));
            notes.extend(own_notes.map(|note| note.about("label's first run")));
        }
    }
    Ok(Baseline {
        test_accuracy: spread(accuracies.into_iter()),
        test_macro_f1: spread(macro_f1s.into_iter()),
        seconds: start.elapsed().as_secs_f64() / numbers.len() as f64,
        position,
    })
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
