//! Cross-validation on the given labels: how well a method does, and which of the two does better.

use super::scores::{Known, Scorer, argmax, class_counts};
use crate::error::Result;
use crate::graph::Nodes;
use crate::hash;

/// The usual number. Each fold is labelled from four fifths of the labels, so the estimate errs on the low side.
const FOLDS: usize = 5;
/// With fewer trials than this, an accuracy says next to nothing. A judgement.
const MIN_TRIALS: usize = 10;
/// With this many trials an accuracy is known to ±1.6 points, and further folds are not worth their solves.
const ENOUGH_TRIALS: usize = 1000;
/// The challenger must lead by more than this many standard errors. It is the usual one-standard-error rule.
const WINNING_LEAD: f64 = 1.0;
/// A challenger that trails by this many standard errors will not recover, and its other folds are skipped.
const HOPELESS_DEFICIT: f64 = 2.0;

/// How often some nodes got their true class.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LabelAccuracy {
    /// The share of the nodes that got it, in 0…1.
    pub accuracy: f64,
    /// The share that is in their commonest class, which is what always answering that would get.
    pub majority: f64,
    /// The number of nodes.
    pub count: usize,
}

/// A label that was hidden, and the scores that its node got from the others.
pub(super) struct Trial {
    pub class: usize,
    pub scores: Vec<f64>,
}

impl Trial {
    pub fn is_right(&self) -> bool {
        argmax(&self.scores) == self.class
    }
}

/// One part of the labels to hide, and the rest.
struct Fold {
    hidden: Vec<Known>,
    kept: Vec<Known>,
}

/// The folds that are tried. There are none if the labels are too few.
pub(super) struct Folds(Vec<Fold>);

impl Folds {
    /// Deals each class's labels to the folds in turn, in an order that follows from the `seed` and the nodes' names.
    /// The only label of a class is never hidden, since no method could find it again.
    pub fn new(known: &[Known], classes: usize, nodes: &Nodes, seed: u64) -> Self {
        let counts = class_counts(known, classes);
        let (mut dealt, only): (Vec<Known>, Vec<Known>) =
            known.iter().partition(|label| counts[label.class] > 1);
        if dealt.len() < MIN_TRIALS || classes < 2 {
            return Self(Vec::new());
        }
        dealt.sort_by_cached_key(|label| (label.class, hash::pair(seed, hash::text(nodes.name(label.node)))));
        let fold = |number: usize| {
            let mut fold = Fold { hidden: Vec::new(), kept: only.clone() };
            for (rank, &label) in dealt.iter().enumerate() {
                let part = if rank % FOLDS == number { &mut fold.hidden } else { &mut fold.kept };
                part.push(label);
            }
            fold
        };
        let needed = ENOUGH_TRIALS.div_ceil(dealt.len() / FOLDS);
        Self((0..FOLDS.min(needed)).map(fold).collect())
    }

    /// A method's trials on all folds, or none if they are too few to judge by.
    pub fn trials(&self, scorer: &Scorer<'_>) -> Result<Vec<Trial>> {
        let mut trials = Vec::new();
        for (number, fold) in self.0.iter().enumerate() {
            trials.extend(fold.trials(scorer, self.share_done(number))?);
        }
        Ok(if trials.len() < MIN_TRIALS { Vec::new() } else { trials })
    }

    /// The `challenger`'s trials, if they are clearly better than the `incumbent`'s on the same folds.
    pub fn challenge(&self, challenger: &Scorer<'_>, incumbent: &[Trial]) -> Result<Option<Vec<Trial>>> {
        let mut trials = Vec::new();
        for (number, fold) in self.0.iter().enumerate() {
            let (wins, losses) = wins_and_losses(&trials, incumbent);
            let chances = incumbent.iter().skip(trials.len()).filter(|trial| !trial.is_right()).count();
            if lead(wins + chances, losses) <= WINNING_LEAD || lead(wins, losses) <= -HOPELESS_DEFICIT {
                return Ok(None);
            }
            trials.extend(fold.trials(challenger, self.share_done(self.0.len() + number))?);
        }
        let (wins, losses) = wins_and_losses(&trials, incumbent);
        Ok((lead(wins, losses) > WINNING_LEAD).then_some(trials))
    }

    /// The share of all work that the folds of both methods are. The rest is the solve with all labels.
    pub fn share_of_work(&self) -> f64 {
        self.share_done(2 * self.0.len())
    }

    fn share_done(&self, solves: usize) -> f64 {
        solves as f64 / (2 * self.0.len() + 1) as f64
    }
}

impl Fold {
    /// A trial for each hidden label whose component keeps another label. Those are the same for every method.
    fn trials(&self, scorer: &Scorer<'_>, done: f64) -> Result<Vec<Trial>> {
        let scores = scorer.scores(&self.kept, done)?;
        let reached = self.hidden.iter().filter(|label| scores.is_reached[label.node]);
        let trial =
            |label: &Known| Trial { class: label.class, scores: scores.values.row(label.node).to_vec() };
        Ok(reached.map(trial).collect())
    }
}

/// How often only the `challenger` is right, and how often only the `incumbent` is.
fn wins_and_losses(challenger: &[Trial], incumbent: &[Trial]) -> (usize, usize) {
    let only_first = |first: &[Trial], second: &[Trial]| {
        first.iter().zip(second).filter(|(first, second)| first.is_right() && !second.is_right()).count()
    };
    (only_first(challenger, incumbent), only_first(incumbent, challenger))
}

/// McNemar's statistic: by how many standard errors the wins exceed the losses.
fn lead(wins: usize, losses: usize) -> f64 {
    (wins as f64 - losses as f64) / ((wins + losses).max(1) as f64).sqrt()
}

impl LabelAccuracy {
    /// The accuracy of some `trials`, if there are any, beside that of always answering the `commonest` class.
    pub(super) fn of_trials(trials: &[Trial], commonest: usize) -> Option<Self> {
        Self::of(trials.iter().map(|trial| (trial.is_right(), trial.class == commonest)))
    }

    /// From whether each node got its class, and whether that is the commonest one.
    pub(super) fn of(verdicts: impl Iterator<Item = (bool, bool)> + Clone) -> Option<Self> {
        let count = verdicts.clone().count();
        let right = verdicts.clone().filter(|&(is_right, _)| is_right).count();
        let common = verdicts.filter(|&(_, is_common)| is_common).count();
        let share = |part: usize| part as f64 / count as f64;
        (count > 0).then(|| Self { accuracy: share(right), majority: share(common), count })
    }
}
