//! The steps from some labels to all, and what there is to say about them.

use faer::Mat;

use super::calibration::{expected_accuracy, inverse_temperature, softmax};
use super::links::Links;
use super::scores::{Known, LabelMethod, Scorer, Scores, argmax, class_counts};
use super::validation::{Folds, LabelAccuracy, Trial};
use crate::data::Labels;
use crate::error::{Error, Result, counted, listed};
use crate::graph::{Graph, Laplacian, Nodes};
use crate::note::Note;
use crate::option::{LABELS, OptionName};
use crate::resources::Resources;

const METHOD: OptionName = OptionName("method");

/// A solve holds B, X, and the iteration's R, P and Q. The probabilities take the place of those.
const BLOCKS: f64 = 5.0;
/// An estimate for the links and the two methods' matrices, each with a value and a column for each entry.
const BYTES_PER_ENTRY: f64 = 48.0;
/// Without trials, β is fitted to about this many nodes, which give the mean confidence to two digits.
const SAMPLED_NODES: usize = 4096;

/// How to spread labels.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LabelOptions {
    /// The method. By default it is Poisson learning, unless the harmonic solution cross-validates clearly better.
    pub method: Option<LabelMethod>,
    /// The seed of the folds, and of a random split.
    pub seed: u64,
    /// The memory limit, the progress callback and the way to cancel.
    pub resources: Resources,
}

/// A class for every node that a label can reach.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Labelled {
    /// The names of the classes that were given.
    pub classes: Vec<String>,
    /// Each node's index among the `classes`. A node whose component has no label has none.
    pub labels: Vec<Option<usize>>,
    /// A row per node and a column per class. A given label has the probability 1, and a node without a class has NaNs.
    pub probabilities: Mat<f64>,
    /// The method that ran.
    pub method: LabelMethod,
    /// Its cross-validated accuracy, if there are enough labels. Only then are the probabilities calibrated.
    pub validation: Option<LabelAccuracy>,
    /// Its accuracy on the test part of a split, where a node without a class counts as wrong.
    pub test: Option<LabelAccuracy>,
    /// What was chosen, and what is in doubt.
    pub notes: Vec<Note>,
}

impl Labelled {
    /// The name of a node's class, if it has one.
    pub fn name(&self, node: usize) -> Option<&str> {
        Some(&self.classes[(*self.labels.get(node)?)?])
    }

    /// The probability of a node's class, if it has one.
    pub fn confidence(&self, node: usize) -> Option<f64> {
        Some(self.probabilities[(node, (*self.labels.get(node)?)?)])
    }
}

/// [`label`](super::label) with options, and with the probabilities and the cross-validated accuracy.
pub fn label_with(graph: &Graph, given: &Labels, options: &LabelOptions) -> Result<Labelled> {
    let classes = given.classes().len();
    check_input(graph, given, &options.resources)?;
    let known = known_labels(given);
    let mut notes = Vec::new();
    let links = Links::of(graph, &mut notes);
    let hops = links.reach(known.iter().map(|label| label.node)).hops;
    let scorer_of = |method| Scorer::new(method, &links, classes, hops, &options.resources);

    let folds = Folds::new(&known, classes, graph.nodes(), options.seed);
    let mut scorer = scorer_of(options.method.unwrap_or(LabelMethod::Poisson));
    let mut trials = folds.trials(&scorer)?;
    if options.method.is_none() && !trials.is_empty() {
        let harmonic = scorer_of(LabelMethod::Harmonic);
        if let Some(better) = folds.challenge(&harmonic, &trials)? {
            scorer = harmonic;
            trials = better;
        }
    }
    let method = scorer.method;
    let scores = scorer.scores(&known, folds.share_of_work())?;

    let validation = LabelAccuracy::of_trials(&trials, argmax(&class_counts(&known, classes)));
    notes.push(describe(method, options.method.is_some(), known.len(), validation));
    if graph.is_weighted() {
        let laplacian = graph.laplacian(Laplacian::Combinatorial);
        notes.extend(laplacian.unresolved_warning("the labels", laplacian.barely_attached()));
    }
    notes.extend(given.mark_warnings());
    notes.extend(doubts_about_labels(given, validation));
    notes.extend(doubts_about_nodes(&scores, graph.nodes()));
    let spread_class = |node: usize| scores.is_reached[node].then(|| argmax(scores.values.row(node)));
    Ok(Labelled {
        classes: given.classes().to_vec(),
        labels: (0..given.len()).map(|node| given.class(node).or_else(|| spread_class(node))).collect(),
        probabilities: probabilities(&scores, given, calibrate(method, &trials, &scores, given)),
        method,
        validation,
        test: None,
        notes,
    })
}

pub(super) fn known_labels(given: &Labels) -> Vec<Known> {
    (0..given.len()).filter_map(|node| Some(Known { node, class: given.class(node)? })).collect()
}

/// Refuses labels that do not fit the graph, and work that does not fit in memory.
fn check_input(graph: &Graph, given: &Labels, resources: &Resources) -> Result<()> {
    let nodes = graph.node_count();
    let classes = given.classes().len();
    if given.len() != nodes {
        return Err(Error::Invalid(format!("there are {} rows of labels for {nodes} nodes", given.len())));
    }
    if classes == 0 {
        return Err(Error::Invalid(format!("no node has a label; {LABELS} must give at least one")));
    }
    let entries = (2 * graph.edge_count() + nodes) as f64;
    resources.admit(
        BLOCKS * (nodes * size_of::<f64>()) as f64 * classes as f64 + BYTES_PER_ENTRY * entries,
        &format!("labelling {nodes} nodes with {classes} classes"),
        &format!("give fewer classes in {LABELS}"),
    )
}

/// The β of the softmax. There is none for a harmonic solution without trials, whose scores stand as they are: the
/// chances that a random walk meets each class first.
fn calibrate(method: LabelMethod, trials: &[Trial], scores: &Scores, given: &Labels) -> Option<f64> {
    let right = trials.iter().filter(|trial| trial.is_right()).count();
    let accuracy = expected_accuracy(right, trials.len(), given.classes().len());
    let rows: Vec<&[f64]> = if !trials.is_empty() {
        trials.iter().map(|trial| trial.scores.as_slice()).collect()
    } else if method == LabelMethod::Poisson {
        let is_inferred = |&node: &usize| scores.is_reached[node] && given.class(node).is_none();
        let inferred: Vec<usize> = (0..given.len()).filter(is_inferred).collect();
        inferred
            .iter()
            .step_by(1 + inferred.len() / SAMPLED_NODES)
            .map(|&node| scores.values.row(node))
            .collect()
    } else {
        return None;
    };
    Some(inverse_temperature(&rows, accuracy))
}

fn probabilities(scores: &Scores, given: &Labels, beta: Option<f64>) -> Mat<f64> {
    let classes = given.classes().len();
    let mut probabilities = Mat::full(given.len(), classes, f64::NAN);
    for node in (0..given.len()).filter(|&node| scores.is_reached[node]) {
        let row = match (given.class(node), beta) {
            (Some(class), _) => (0..classes).map(|other| f64::from(other == class)).collect(),
            (None, Some(beta)) => softmax(scores.values.row(node), beta),
            (None, None) => scores.values.row(node).to_vec(),
        };
        for (class, probability) in row.into_iter().enumerate() {
            probabilities[(node, class)] = probability;
        }
    }
    probabilities
}

/// Says which method ran, and how well it does.
fn describe(method: LabelMethod, is_forced: bool, labels: usize, validation: Option<LabelAccuracy>) -> Note {
    let name = match method {
        LabelMethod::Harmonic => "the harmonic solution",
        LabelMethod::Poisson => "Poisson learning",
    };
    let verdict = match validation {
        Some(LabelAccuracy { accuracy, majority, count }) => format!(
            "the cross-validated accuracy is {accuracy:.4} on {count} of them, and the majority class gets {majority:.4}"
        ),
        None => {
            "none can be held out and found again from the others, so the confidence is not calibrated".into()
        }
    };
    let choice = if is_forced { String::new() } else { format!(" ({})", METHOD.set_to(method)) };
    Note::remark(format!("{name}{choice} from {}; {verdict}", counted(labels, "label")))
}

fn doubts_about_labels(given: &Labels, validation: Option<LabelAccuracy>) -> Option<Note> {
    if given.classes().len() == 1 {
        return Some(Note::warning(format!(
            "all labels are {}, so every node that they reach gets that class; label some nodes of another",
            listed(given.classes())
        )));
    }
    let LabelAccuracy { accuracy, majority, .. } = validation?;
    (accuracy <= majority).then(|| {
        Note::warning(format!(
            "the cross-validated accuracy of {accuracy:.4} is no better than the {majority:.4} of the majority class; \
             neighbours in this graph may not share their class"
        ))
    })
}

fn doubts_about_nodes(scores: &Scores, nodes: &Nodes) -> Vec<Note> {
    let named = |some: &[usize]| {
        format!("{}: {}", counted(some.len(), "node"), listed(some.iter().map(|&node| nodes.name(node))))
    };
    let mut notes = Vec::new();
    let unreached: Vec<usize> = (0..nodes.len()).filter(|&node| !scores.is_reached[node]).collect();
    if !unreached.is_empty() {
        notes.push(Note::warning(format!(
            "a component without a label gets no class, which leaves out {}",
            named(&unreached)
        )));
    }
    if !scores.unresolved.is_empty() {
        notes.push(Note::warning(format!(
            "where the ties to all labels are too weak to resolve, the strongest path decides the class, as for {}",
            named(&scores.unresolved)
        )));
    }
    if !scores.has_converged {
        notes.push(Note::warning("conjugate gradients did not converge, so the scores are approximate"));
    }
    notes
}
