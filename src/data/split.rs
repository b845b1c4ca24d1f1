//! Which examples train, which validate and which test.

use std::fmt;
use std::str::FromStr;

use super::{Dataset, Examples, Labels, Task, TimedEdge};
use crate::error::{Error, Result, listed, quoted};
use crate::graph::Nodes;
use crate::hash;
use crate::named::named_enum;
use crate::note::Note;

named_enum! {
    /// What an example is used for.
    pub enum Part {
        /// Its label is learned.
        Train = "train",
        /// It chooses the epoch.
        Validation = "validation",
        /// It is only scored.
        Test = "test",
    }
}

/// The part, if any, of each node.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    parts: Vec<Option<Part>>,
    /// It comes from a rule or with a published data set, so its user cannot mend it.
    pub(crate) is_predefined: bool,
}

impl Split {
    /// A part, or none, for each node in order.
    pub fn new(parts: impl IntoIterator<Item = Option<Part>>) -> Self {
        Self { parts: parts.into_iter().collect(), is_predefined: false }
    }

    pub(crate) fn predefined(parts: impl IntoIterator<Item = Option<Part>>) -> Self {
        Self { is_predefined: true, ..Self::new(parts) }
    }

    /// Each node's part.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<Part>> + '_ {
        self.parts.iter().copied()
    }

    /// The part of node `i`.
    pub(crate) fn part(&self, i: usize) -> Option<Part> {
        self.parts[i]
    }

    /// The nodes of one part.
    pub fn items(&self, part: Part) -> impl Iterator<Item = usize> + '_ {
        (0..self.parts.len()).filter(move |&i| self.parts[i] == Some(part))
    }

    /// From a split of graphs to one of their nodes, given the graph that each node belongs to.
    pub fn of_members(&self, membership: &Labels) -> Self {
        Self {
            parts: (0..membership.len()).map(|node| *self.parts.get(membership.class(node)?)?).collect(),
            ..*self
        }
    }

    pub(super) fn rearranged(&self, former: &[Option<usize>]) -> Self {
        Self { parts: former.iter().map(|&old| self.parts[old?]).collect(), ..*self }
    }
}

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

    fn from_str(text: &str) -> Result<Self> {
        let (name, numbers) = text.split_once(':').unwrap_or((text, ""));
        let numbers: Option<Vec<f64>> = numbers.split('/').map(|number| number.trim().parse().ok()).collect();
        let percent = |shares: [f64; 3]| {
            shares.map(|share| if shares.iter().sum::<f64>() < 1.001 { 100.0 * share } else { share })
        };
        let whole = |count: f64| count >= 0.0 && count.fract() == 0.0;
        match (name, numbers.as_deref()) {
            ("random", Some(&[a, b, c])) => Self::Random(percent([a, b, c])),
            ("stratified", Some(&[a, b, c])) => Self::Stratified(percent([a, b, c])),
            ("balanced", Some(&[a, b, c])) => Self::Balanced(percent([a, b, c])),
            ("time", Some(&[a, b, c])) => Self::Time([a, b, c]),
            ("per-class", Some(&[a, b])) if whole(a) && whole(b) => Self::PerClass { train: a as usize, validation: b as usize },
            _ => {
                let rules = "random:60/20/20, stratified:60/20/20, balanced:60/20/20, per-class:20/30 or time:70/10/20";
                return Err(Error::Usage(format!("{} is not a rule such as {rules}", quoted(text))));
            }
        }
        .checked()
    }
}

impl fmt::Display for Splitting {
    /// As flags of the command line.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Own => Ok(()),
            Self::Index(index) => write!(f, "--split-index {index}"),
            Self::Random([a, b, c]) => write!(f, "--split random:{a}/{b}/{c}"),
            Self::Stratified([a, b, c]) => write!(f, "--split stratified:{a}/{b}/{c}"),
            Self::Balanced([a, b, c]) => write!(f, "--split balanced:{a}/{b}/{c}"),
            Self::PerClass { train, validation } => write!(f, "--split per-class:{train}/{validation}"),
            Self::Time([a, b, c]) => write!(f, "--split time:{a}/{b}/{c}"),
            Self::Folds(count) => write!(f, "--folds {count}"),
        }
    }
}

impl Splitting {
    fn checked(self) -> Result<Self> {
        let fault = match self {
            Self::Random(shares) | Self::Stratified(shares) | Self::Balanced(shares)
                if !(shares[0] > 0.0
                    && shares[1].min(shares[2]) >= 0.0
                    && shares.iter().sum::<f64>() < 100.1) =>
            {
                "the shares must add up to at most 100, with some for training"
            }
            Self::Time([a, b, c]) if !(a > 0.0 && b.min(c) >= 0.0 && (a + b + c).is_finite()) => {
                "the proportions must not be negative, with some for training"
            }
            Self::PerClass { train: 0, .. } => "each class must give at least 1 for training",
            Self::Folds(count) if !(3..=1000).contains(&count) => {
                "there must be 3 to 1000 folds, since one tests and one validates"
            }
            _ => return Ok(self),
        };
        Err(Error::Usage(format!("{self}: {fault}")))
    }

    /// How many splits a run has.
    pub(crate) fn folds(self) -> usize {
        if let Self::Folds(count) = self { count.clamp(1, 1000) } else { 1 }
    }

    pub(crate) fn split(
        self,
        dataset: &Dataset,
        run: usize,
        fold: usize,
        seed: u64,
        notes: &mut Vec<Note>,
    ) -> Result<Split> {
        let own = dataset.splits();
        let split = match self.checked()? {
            Self::Own if own.is_empty() => {
                let rule = match dataset.task() {
                    Task::Edges => Self::Time([95.0, 14.0, 29.0]),
                    Task::Signals => Self::Stratified([80.0, 10.0, 10.0]),
                    _ => Self::Stratified([60.0, 20.0, 20.0]),
                };
                notes.push(Note::remark(format!("there is no split, so each run draws one as {rule} does")));
                rule.draw(dataset, fold, seed, notes)
            }
            Self::Own => {
                if own.len() > 1 {
                    notes.push(Note::remark(format!(
                        "the runs take the data set's {} splits in turn; --split-index picks one",
                        own.len()
                    )));
                }
                Ok(own[run % own.len()].clone())
            }
            Self::Index(index) => own.get(index).cloned().ok_or_else(|| {
                Error::Invalid(format!(
                    "there is no split {index}: the data set has {}, counted from 0",
                    own.len()
                ))
            }),
            rule => rule.draw(dataset, fold, seed, notes),
        }?;
        if let Examples::Edges(events, _) = &dataset.examples {
            let snapshots = |part| split.items(part).map(|item| events[item].snapshot);
            let judged = snapshots(Part::Validation).chain(snapshots(Part::Test)).min();
            if let Some((last, first)) =
                snapshots(Part::Train).max().zip(judged).filter(|(last, first)| last >= first)
            {
                return Err(Error::Usage(format!(
                    "the split trains on snapshot {last} and judges snapshot {first}, so it would learn from the future; use a rule such as time:70/10/20"
                )));
            }
        }
        Ok(split)
    }

    fn draw(self, dataset: &Dataset, fold: usize, seed: u64, notes: &mut Vec<Note>) -> Result<Split> {
        let alike = |count: usize| Labels::new(vec![Some(""); count]);
        let whole_graphs = dataset.membership().filter(|_| dataset.task() == Task::Nodes);
        match (self, &dataset.examples, whole_graphs) {
            (Self::Time(shares), Examples::Edges(events, _), _) => Ok(in_time(events, shares)),
            (Self::Time(_), ..) => {
                Err(Error::Usage(format!("{self} does not apply: the {} have no time", dataset.task())))
            }
            (Self::PerClass { .. } | Self::Balanced(_), ..)
                if whole_graphs.is_some() || dataset.tags().is_some() =>
            {
                Err(Error::Usage(format!(
                    "{self} does not apply: what is split here has no one class; use random:60/20/20"
                )))
            }
            (.., Some(graphs)) => {
                let names = Nodes::from_distinct(graphs.classes());
                Ok(self.deal(&alike(names.len()), &names, fold, seed, notes)?.of_members(graphs))
            }
            _ => {
                let names = dataset.examples();
                self.deal(
                    &dataset.labels().cloned().unwrap_or_else(|| alike(names.len())),
                    &names,
                    fold,
                    seed,
                    notes,
                )
            }
        }
    }

    fn deal(
        self,
        labels: &Labels,
        names: &Nodes,
        fold: usize,
        seed: u64,
        notes: &mut Vec<Note>,
    ) -> Result<Split> {
        let mut shuffled: Vec<usize> = (0..labels.len()).filter(|&i| labels.class(i).is_some()).collect();
        shuffled.sort_by_cached_key(|&i| hash::pair(seed, hash::text(names.name(i))));
        let mut classes = vec![Vec::new(); labels.classes().len()];
        shuffled.iter().for_each(|&i| labels.class(i).into_iter().for_each(|class| classes[class].push(i)));

        let (n, mut parts) = (shuffled.len(), vec![None; labels.len()]);
        // The ends of the three parts among `count` examples.
        let ends = |count: usize, [a, b, c]: [f64; 3]| {
            [a, a + b, a + b + c].map(|share| ((share * count as f64 / 100.0).round() as usize).max(1))
        };
        let deal = |parts: &mut [Option<Part>], items: &[usize], ends: [usize; 3]| {
            for (place, &i) in items.iter().enumerate() {
                parts[i] = ends.iter().position(|&end| place < end).map(|part| Part::ALL[part]);
            }
        };
        match self {
            Self::Random(shares) => deal(&mut parts, &shuffled, ends(n, shares)),
            Self::Stratified(shares) => {
                classes.iter().for_each(|class| deal(&mut parts, class, ends(class.len(), shares)))
            }
            Self::Balanced(shares) => {
                let each = ends(n, shares.map(|share| share / classes.len() as f64))[0];
                classes.iter().for_each(|class| deal(&mut parts, class, [each; 3]));
                shuffled.retain(|&i| parts[i].is_none());
                let [validation, test] = [shares[1], shares[1] + shares[2]]
                    .map(|share| (share * n as f64 / 100.0).round() as usize);
                deal(
                    &mut parts,
                    &shuffled,
                    [0, validation, if shares.iter().sum::<f64>() > 99.9 { n } else { test }],
                );
            }
            Self::PerClass { train, validation } => {
                let needed = train.saturating_add(validation);
                let small = |class: &&Vec<usize>| class.len() < needed;
                classes
                    .iter()
                    .filter(|class| !small(class))
                    .for_each(|class| deal(&mut parts, class, [train, needed, n]));
                let dropped =
                    listed(classes.iter().filter(small).filter_map(|class| labels.name(*class.first()?)));
                let fault = format!("class {dropped} has fewer than the {needed} examples that {self} takes");
                if classes.iter().filter(|class| !small(class)).count() < 2 && !dropped.is_empty() {
                    return Err(Error::Invalid(format!("{fault}; ask for fewer")));
                }
                notes.extend(
                    (!dropped.is_empty()).then(|| Note::warning(format!("{fault}, and is left out"))),
                );
            }
            Self::Folds(count) if count > n => {
                return Err(Error::Invalid(format!("{n} examples cannot fill {count} folds")));
            }
            Self::Folds(count) => {
                for (place, &i) in classes.iter().flatten().enumerate() {
                    parts[i] = Some(
                        [Part::Test, Part::Validation]
                            .get((fold + count - place % count) % count)
                            .map_or(Part::Train, |&part| part),
                    );
                }
            }
            Self::Own | Self::Index(_) | Self::Time(_) => unreachable!("these are not dealt"),
        }
        Ok(Split::predefined(parts))
    }
}

fn in_time(events: &[TimedEdge], [a, b, c]: [f64; 3]) -> Split {
    let count = events.iter().map(|event| f64::from(event.snapshot) + 1.0).fold(0.0, f64::max);
    let ends = [a, a + b].map(|share| (count * share / (a + b + c)).round().max(1.0));
    Split::predefined(
        events.iter().map(|event| {
            Some(Part::ALL[ends.iter().filter(|&&end| f64::from(event.snapshot) >= end).count()])
        }),
    )
}
