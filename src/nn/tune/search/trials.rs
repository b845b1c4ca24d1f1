//! The search on one split. Each trial trains a candidate, and the better ones are varied more often.
//!
//! The constants here are judgements.

use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::candidates::{Candidate, vary};
use crate::data::Split;
use crate::error::{Error, Result};
use crate::nn::config::{ModelKind, Recipe, Select};
use crate::nn::train::{Rank, Session, spread};
use crate::option::{MODEL, SPLIT};

/// Each trial is the mean of this many runs, so that one lucky start does not decide.
const RUNS: usize = 2;
/// Only this many of the best trials are varied.
const PARENTS: usize = 12;
/// A parent's rank is drawn as a uniform number to this power, so that half of all draws go to the best eighth.
const RANK_BIAS: i32 = 3;
/// The search ends after this many draws in a row without progress.
const PATIENCE: usize = 150;
/// A loss, or 1 − AUC, is progress if it is below this share of the best so far, by more than the margin. The margin keeps
/// values near 0 from counting for ever.
const PROGRESS_SHARE: f64 = 0.99;
const PROGRESS_MARGIN: f64 = 1e-4;
/// A trial gets at most one part in this many of the budget, and is then judged by its best epoch so far.
const MIN_TRIALS: u32 = 3;
/// Some 34 years. A longer budget could overflow the clock when it is added to the present.
const MAX_BUDGET: Duration = Duration::from_secs(1 << 30);

/// A candidate whose runs ended in time, and their mean validation figures.
pub(super) struct Trial {
    pub candidate: Candidate,
    pub loss: f64,
    /// The AUC, if that is what the trials are ranked by.
    pub auc: Option<f64>,
}

impl Trial {
    fn rank(&self) -> Rank {
        Rank { criterion: self.auc.map_or(self.loss, |auc| 1.0 - auc), tie_break: self.loss }
    }
}

/// How long a search may take.
#[derive(Clone, Copy)]
pub(super) struct Time {
    /// The variations end at this time.
    pub usual: Duration,
    /// The first round ends at this one, which is no earlier.
    pub limit: Duration,
}

/// What a search has found.
pub(super) struct Outcome {
    /// The trials, from the best down.
    pub ranking: Vec<Trial>,
    /// How many candidates of the first round there was no time for.
    pub untried: usize,
}

/// One search.
pub(super) struct Search<'a, 's> {
    session: &'a mut Session<'s>,
    split: &'a Split,
    start: Instant,
    time: Time,
    /// The time at which the present round ends.
    budget: Duration,
}

impl<'a, 's> Search<'a, 's> {
    /// Starts the clock of a search that learns from the training and validation parts of the `split`.
    pub fn new(session: &'a mut Session<'s>, split: &'a Split, time: Time) -> Self {
        Self { session, split, start: Instant::now(), time, budget: time.limit.min(MAX_BUDGET) }
    }

    fn has_time_left(&self) -> bool {
        self.start.elapsed() < self.budget
    }

    /// Tries the `first_round` and then variations of the best, until the time or the patience ends.
    pub fn run(mut self, first_round: &[Candidate]) -> Result<Outcome> {
        let options = self.session.options;
        let mut random = ChaCha8Rng::seed_from_u64(options.seed);
        let mut first_round = first_round.iter().cloned();
        let mut ranking: Vec<Trial> = Vec::new();
        // Different settings can make the same recipe. `None` stands for all that make none.
        let mut tried: Vec<Option<(ModelKind, Recipe)>> = Vec::new();
        let mut draws_without_progress = 0;
        while draws_without_progress < PATIENCE {
            if first_round.len() == 0 {
                self.budget = self.budget.min(self.time.usual);
            }
            if !self.has_time_left() {
                break;
            }
            options.resources.check_cancelled()?;
            draws_without_progress += 1;
            let parent = draw_parent(&ranking, &mut random);
            let spec = &self.session.spec;
            let next = first_round.next().or_else(|| vary(parent?, &options.settings, spec, &mut random));
            let Some(candidate) = next else { continue };

            let identity =
                candidate.kind.recipe(&candidate.settings, spec).ok().map(|recipe| (candidate.kind, recipe));
            if tried.contains(&identity) {
                continue;
            }
            let is_first = tried.is_empty();
            tried.push(identity);

            let Some(trial) = self.try_candidate(candidate, is_first)? else { continue };
            // Runs that the end of the budget cut short do not count.
            if !self.has_time_left() {
                break;
            }
            let rank = trial.rank();
            if ranking
                .first()
                .is_none_or(|best| rank.criterion < PROGRESS_SHARE * best.rank().criterion - PROGRESS_MARGIN)
            {
                draws_without_progress = 0;
            }
            ranking.insert(ranking.partition_point(|other| other.rank() <= rank), trial);
        }
        Ok(Outcome { ranking, untried: first_round.len() })
    }

    /// Trains a candidate. It is `None` if that diverges, is too large, or has settings that do not go together. In the
    /// first trial that last fault is the user's, and so an error.
    fn try_candidate(&mut self, candidate: Candidate, is_first: bool) -> Result<Option<Trial>> {
        let Self { start, budget, split, .. } = *self;
        let options = self.session.options;
        let end = budget.min(start.elapsed() + budget / MIN_TRIALS);
        let keep_going = || {
            options.resources.report("choosing a model", start.elapsed().div_duration_f64(budget))?;
            Ok(start.elapsed() < end)
        };
        let prepared = self.session.prepare(candidate.kind, &candidate.settings);
        let runs = match prepared.and_then(|model| model.run_on(split, RUNS, &keep_going)) {
            Ok(runs) => runs,
            Err(Error::Numerical(_) | Error::Memory { .. }) => return Ok(None),
            Err(Error::Usage(_)) if !is_first => return Ok(None),
            Err(error) => return Err(error),
        };
        let scores = || runs.iter().filter_map(|run| run.validation.as_ref());
        let Some((loss, _)) = spread(scores().map(|score| score.loss)) else {
            let auto = MODEL.set_to("auto");
            return Err(Error::Usage(format!(
                "{auto} chooses by the validation part, and the split has none; give a {SPLIT} that has one"
            )));
        };
        let is_by_auc =
            options.settings.select.map_or(self.session.spec.hints.skewed_pair, |rule| rule == Select::Auc);
        let auc = spread(scores().filter_map(|score| score.auc)).filter(|_| is_by_auc).map(|(mean, _)| mean);
        Ok(Some(Trial { candidate, loss, auc }))
    }
}

/// One of the best trials so far, if there is any.
fn draw_parent<'a>(ranking: &'a [Trial], random: &mut ChaCha8Rng) -> Option<&'a Candidate> {
    let rank = ranking.len().min(PARENTS) as f64 * random.random::<f64>().powi(RANK_BIAS);
    ranking.get(rank as usize).map(|trial| &trial.candidate)
}
