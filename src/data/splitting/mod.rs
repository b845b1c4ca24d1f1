//! The rules that choose or draw a [`Split`] for each run, and how users write them.

mod draw;

use std::fmt;
use std::str::FromStr;

use super::{Dataset, Examples, Part, Split, Task, TimedEdge};
use crate::error::{Error, Result, quoted};
use crate::note::Note;
use crate::option::{self, Mention, OptionName, SPLIT};

const SPLIT_INDEX: OptionName = OptionName("split-index");
const FOLDS: OptionName = OptionName("folds");

/// One fold tests, one validates, and at least one must train.
const MIN_FOLDS: usize = 3;
/// A judgement: each fold is a whole training run, so more than this is taken for a mistake.
const MAX_FOLDS: usize = 1000;
/// How far from 100 the percentages may add up and still count as 100, so that thirds can be written 33.3.
const PERCENT_SLACK: f64 = 0.1;
/// Shares that add up to less than this are fractions of 1, and not percentages. It has the same slack.
const MAX_SUM_OF_FRACTIONS: f64 = 1.001;

/// How the labelled examples are split. A random split follows from the run's seed and the nodes' names.
/// Shares are percentages for training, validation and test.
///
/// ```
/// use spectral_gcn::nn::Splitting;
///
/// assert_eq!("per-class:20/30".parse::<Splitting>()?, Splitting::PerClass { train: 20, validation: 30 });
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Splitting {
    /// The data set's own splits, one for each run in turn, or else `Stratified([60, 20, 20])`, for signals
    /// `Stratified([80, 10, 10])`, and for edges `Time([95, 14, 29])`.
    #[default]
    Own,
    /// This one of the data set's splits, counted from 0.
    Index(usize),
    /// Shares of all examples.
    Random([f64; 3]),
    /// Shares of each class.
    Stratified([f64; 3]),
    /// As `Random`, but every class gives equally many for training, or all that it has.
    Balanced([f64; 3]),
    /// So many of each class, and the rest for test.
    PerClass {
        /// For training.
        train: usize,
        /// For validation.
        validation: usize,
    },
    /// Cross-validation: each stratified fold is the test part once, and the fold before it validates.
    Folds(usize),
    /// For edges in time: the snapshots in their order, in these proportions.
    Time([f64; 3]),
}

impl FromStr for Splitting {
    type Err = Error;

    /// Reads a rule such as `random:60/20/20` or `random:0.6/0.2/0.2`.
    fn from_str(text: &str) -> Result<Self> {
        let (name, numbers) = text.split_once(':').unwrap_or((text, ""));
        let numbers: Option<Vec<f64>> = numbers.split('/').map(|number| number.trim().parse().ok()).collect();
        let is_count = |number: f64| number >= 0.0 && number.fract() == 0.0;
        let rule = match (name, numbers.as_deref()) {
            ("random", Some(&[a, b, c])) => Self::Random(as_percentages([a, b, c])),
            ("stratified", Some(&[a, b, c])) => Self::Stratified(as_percentages([a, b, c])),
            ("balanced", Some(&[a, b, c])) => Self::Balanced(as_percentages([a, b, c])),
            ("time", Some(&[a, b, c])) => Self::Time([a, b, c]),
            ("per-class", Some(&[train, validation])) if is_count(train) && is_count(validation) => {
                Self::PerClass { train: train as usize, validation: validation as usize }
            }
            _ => {
                let rules = "random:60/20/20, stratified:60/20/20, balanced:60/20/20, per-class:20/30 or time:70/10/20";
                return Err(Error::Usage(format!("{} is not a rule such as {rules}", quoted(text))));
            }
        };
        rule.check()?;
        Ok(rule)
    }
}

/// Shares as percentages, whether they were given as such or as fractions of 1.
fn as_percentages(shares: [f64; 3]) -> [f64; 3] {
    if shares.iter().sum::<f64>() < MAX_SUM_OF_FRACTIONS { shares.map(|share| 100.0 * share) } else { shares }
}

impl fmt::Display for Splitting {
    /// As flags of the command line. Stored records of runs have this text in their keys, so it must not change.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&option::spelled(&self.as_option(), Mention::to_string))
    }
}

impl Splitting {
    /// The option that asks for this rule, to be put in a message.
    pub(crate) fn as_option(self) -> String {
        match self {
            Self::Own => String::new(),
            Self::Index(index) => SPLIT_INDEX.set_to(index),
            Self::Random([a, b, c]) => SPLIT.set_to(format!("random:{a}/{b}/{c}")),
            Self::Stratified([a, b, c]) => SPLIT.set_to(format!("stratified:{a}/{b}/{c}")),
            Self::Balanced([a, b, c]) => SPLIT.set_to(format!("balanced:{a}/{b}/{c}")),
            Self::PerClass { train, validation } => SPLIT.set_to(format!("per-class:{train}/{validation}")),
            Self::Time([a, b, c]) => SPLIT.set_to(format!("time:{a}/{b}/{c}")),
            Self::Folds(count) => FOLDS.set_to(count),
        }
    }

    /// Fails if the rule's numbers make no sense for any data set.
    fn check(self) -> Result<()> {
        let require = |is_met: bool, requirement: &str| {
            if is_met { Ok(()) } else { Err(Error::Usage(format!("{}: {requirement}", self.as_option()))) }
        };
        let has_valid_signs =
            |[train, validation, test]: [f64; 3]| train > 0.0 && validation.min(test) >= 0.0;
        match self {
            Self::Own | Self::Index(_) => Ok(()),
            Self::Random(shares) | Self::Stratified(shares) | Self::Balanced(shares) => require(
                has_valid_signs(shares) && shares.iter().sum::<f64>() < 100.0 + PERCENT_SLACK,
                "the shares must add up to at most 100, with some for training",
            ),
            Self::Time(proportions) => require(
                has_valid_signs(proportions) && proportions.iter().sum::<f64>().is_finite(),
                "the proportions must not be negative, with some for training",
            ),
            Self::PerClass { train, .. } => {
                require(train > 0, "each class must give at least 1 for training")
            }
            Self::Folds(count) => require(
                (MIN_FOLDS..=MAX_FOLDS).contains(&count),
                &format!("there must be {MIN_FOLDS} to {MAX_FOLDS} folds, since one tests and one validates"),
            ),
        }
    }

    /// How many splits a run has: one for each fold, or else one.
    pub(crate) fn folds(self) -> usize {
        if let Self::Folds(count) = self { count.clamp(1, MAX_FOLDS) } else { 1 }
    }

    /// The rule for a data set that has no split of its own.
    fn default_for(task: Task) -> Self {
        match task {
            // EvolveGCN's numbers of snapshots for Bitcoin OTC (Pareja et al. 2020).
            Task::Edges => Self::Time([95.0, 14.0, 29.0]),
            // The other two are common conventions.
            Task::Signals => Self::Stratified([80.0, 10.0, 10.0]),
            Task::Nodes | Task::Graphs => Self::Stratified([60.0, 20.0, 20.0]),
        }
    }

    /// The split for one `fold` of one `run`: one of the data set's, or one that is drawn from `seed`.
    pub(crate) fn split(
        self,
        dataset: &Dataset,
        run: usize,
        fold: usize,
        seed: u64,
        notes: &mut Vec<Note>,
    ) -> Result<Split> {
        self.check()?;
        let given = dataset.splits();
        let count = given.len();
        let split = match self {
            Self::Own if count == 0 => {
                let rule = Self::default_for(dataset.task());
                let option = rule.as_option();
                notes
                    .push(Note::remark(format!("there is no split, so each run draws one as {option} does")));
                draw::draw(rule, dataset, fold, seed, notes)?
            }
            Self::Own => {
                if count > 1 {
                    notes.push(Note::remark(format!(
                        "the runs take the data set's {count} splits in turn; {SPLIT_INDEX} picks one"
                    )));
                }
                given[run % count].clone()
            }
            Self::Index(index) if index < count => given[index].clone(),
            Self::Index(index) => {
                let message = format!("there is no split {index}: the data set has {count}, counted from 0");
                return Err(Error::Invalid(message));
            }
            rule => draw::draw(rule, dataset, fold, seed, notes)?,
        };
        if let Examples::Edges(edges, _) = &dataset.examples {
            check_trains_on_the_past(&split, edges)?;
        }
        Ok(split)
    }
}

/// Fails unless all training edges lie in earlier snapshots than all validation and test edges.
fn check_trains_on_the_past(split: &Split, edges: &[TimedEdge]) -> Result<()> {
    let snapshots = |part| split.items(part).map(|edge| edges[edge].snapshot);
    let last_trained = snapshots(Part::Train).max();
    let first_held_out = snapshots(Part::Validation).chain(snapshots(Part::Test)).min();
    match (last_trained, first_held_out) {
        (Some(last), Some(first)) if last >= first => Err(Error::Usage(format!(
            "the split trains on snapshot {last} and judges snapshot {first}, so it would learn from the future; \
             use a rule such as time:70/10/20"
        ))),
        _ => Ok(()),
    }
}
