//! Picks a model and its settings by validation loss, within a budget of time.
//!
//! Each model is first tried with its default recipe. After that, each trial changes one setting of an earlier
//! trial, and the better ones are chosen for this more often. All trials share the first run's split.
//!
//! The constants here are judgements.

use std::time::{Duration, Instant};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::data::{Dataset, Splitting, Task};
use crate::error::{Error, Result};
use crate::nn::config::ModelKind::{self, *};
use crate::nn::config::{Recipe, Settings, TaskSpec, check_use};
use crate::nn::train::{Session, TrainOptions};
use crate::note::{Note, Noted};
use crate::option::{OptionName, SPLIT};

const BUDGET: OptionName = OptionName("budget");
const MODEL: OptionName = OptionName("model");

/// The cheap and the usually good come first, in case the time is short.
const MODELS: [ModelKind; 11] =
    [Gcn, Chebyshev, Appnp, Gpr, Chebyshev2, Jacobi, Mlp, Bernstein, Sgc, Magnet, Gated];

/// The settings that the search changes, each with the values that it may take, in ascending order.
const GRIDS: &[(&str, &[f64])] = &[
    ("weight-decay", &[0.0, 5e-6, 5e-5, 2e-4, 5e-4, 1.5e-3, 5e-3, 1.5e-2]),
    ("lr", &[0.001, 0.003, 0.01, 0.02, 0.05, 0.2]),
    ("dropout", &[0.0, 0.2, 0.5, 0.7, 0.85]),
    ("input-dropout", &[0.0, 0.2, 0.5, 0.7, 0.85]),
    ("filter-dropout", &[0.0, 0.3, 0.5, 0.7, 0.85]),
    ("hidden", &[8.0, 16.0, 32.0, 64.0, 128.0, 256.0]),
    ("layers", &[1.0, 2.0, 3.0, 4.0]),
    ("degree", &[1.0, 2.0, 3.0, 6.0, 10.0, 19.0]),
    ("alpha", &[0.05, 0.1, 0.2, 0.5, 1.0]),
    ("filter-lr", &[0.001, 0.01, 0.05]),
    ("charge", &[0.0, 0.05, 0.15, 0.25]),
];

/// How far along its grid a setting moves. A single step is twice as likely as a double one.
const STEPS: [isize; 6] = [-2, -1, -1, 1, 1, 2];

/// Each trial is the mean of this many runs, so that one lucky start does not decide.
const RUNS: usize = 2;
/// Only this many of the best trials are varied.
const PARENTS: usize = 12;
/// A parent's rank is drawn as a uniform number to this power, so that half of all draws go to the best eighth.
const RANK_BIAS: i32 = 3;
/// The search ends after this many draws in a row without progress.
const PATIENCE: usize = 150;
/// A loss is progress if it is below this share of the best so far, by more than the margin. The margin keeps
/// losses near 0 from counting for ever.
const PROGRESS_SHARE: f64 = 0.99;
const PROGRESS_MARGIN: f64 = 1e-4;
/// Some 34 years. A longer budget could overflow the clock when it is added to the present.
const MAX_BUDGET: Duration = Duration::from_secs(1 << 30);

/// A model and its settings, to be tried.
#[derive(Clone)]
struct Candidate {
    kind: ModelKind,
    settings: Settings,
}

/// A candidate whose runs ended in time, and their mean validation loss.
struct Trial {
    candidate: Candidate,
    loss: f64,
}

/// What [`search`] picked. Training with it gives the same runs on any day, however long the search took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The model.
    pub kind: ModelKind,
    /// The settings that were given, and those that were picked.
    pub settings: Settings,
    /// Its mean validation loss, unless the time ended before any trial did.
    pub loss: Option<f64>,
    /// How many trials ended in time.
    pub trials: usize,
}

/// Searches for at most about `budget`, on the first split of `options`. Its settings stay as
/// they are, and only models that take them all are tried.
pub fn search(dataset: &Dataset, budget: Duration, options: &TrainOptions) -> Result<Noted<Choice>> {
    let clock = Clock { start: Instant::now(), budget };
    let mut session = Session::new(dataset, options)?;
    let first_round = first_round(dataset, &options.settings, &session.spec)?;
    let fallback = first_round[0].clone();
    let ranking = run_trials(&mut session, first_round, clock, options)?;

    let mut notes = Vec::new();
    let best = ranking.first();
    let Candidate { kind, settings } = best.map_or(fallback, |trial| trial.candidate.clone());
    if best.is_none() {
        notes.push(Note::warning(format!(
            "no trial ended within the {BUDGET}, so {kind} is trained by its own recipe"
        )));
    }
    if trains_on_several_splits(dataset, options) {
        notes.push(Note::remark(
            "the choice is made on the first split, whose validation examples the others may test on; their scores can be a little high",
        ));
    }
    let loss = best.map(|trial| trial.loss);
    Ok(Noted { value: Choice { kind, settings, loss, trials: ranking.len() }, notes })
}

/// The time that the search has.
#[derive(Clone, Copy)]
struct Clock {
    start: Instant,
    budget: Duration,
}

impl Clock {
    fn has_time_left(self) -> bool {
        Instant::now() < self.start + self.budget.min(MAX_BUDGET)
    }

    fn share_used(self) -> f64 {
        self.start.elapsed().div_duration_f64(self.budget)
    }
}

/// Each model that can do the task and takes all the `given` settings. There is at least one.
fn first_round(dataset: &Dataset, given: &Settings, spec: &TaskSpec) -> Result<Vec<Candidate>> {
    let direction_matters = dataset.graph().is_directed() || given.charge.is_some();
    let mut candidates = Vec::new();
    for kind in MODELS {
        let fits = kind.refusal(spec).is_none() && check_use(&[kind], given, spec).is_ok();
        if fits && (kind != Magnet || direction_matters) {
            candidates.push(Candidate { kind, settings: given.clone() });
        }
    }
    if candidates.is_empty() {
        check_use(&MODELS, given, spec)?;
        return Err(Error::Usage(format!("no model takes all of {}", given.mentioned())));
    }
    // The recipes for signals were made for Chebyshev layers, so those go first.
    if spec.task == Task::Signals {
        candidates.sort_by_key(|candidate| candidate.kind != Chebyshev);
    }
    Ok(candidates)
}

/// Tries the `first_round` and then variations of the best, until the time or the patience ends. Returns the
/// trials in ascending order of loss.
fn run_trials(
    session: &mut Session<'_>,
    first_round: Vec<Candidate>,
    clock: Clock,
    options: &TrainOptions,
) -> Result<Vec<Trial>> {
    let report = || options.resources.report("choosing a model", clock.share_used());
    let keep_going = || report().map(|()| clock.has_time_left());
    let mut random = ChaCha8Rng::seed_from_u64(options.seed);
    let mut first_round = first_round.into_iter();
    let mut ranking: Vec<Trial> = Vec::new();
    // Different settings can make the same recipe. `None` stands for all that make none.
    let mut tried: Vec<Option<(ModelKind, Recipe)>> = Vec::new();
    let mut draws_without_progress = 0;
    while clock.has_time_left() && draws_without_progress < PATIENCE {
        report()?;
        draws_without_progress += 1;
        let parent = draw_parent(&ranking, &mut random);
        let next =
            first_round.next().or_else(|| vary(parent?, &options.settings, &session.spec, &mut random));
        let Some(candidate) = next else { continue };

        let recipe = candidate.kind.recipe(&candidate.settings, &session.spec);
        let identity = recipe.ok().map(|recipe| (candidate.kind, recipe));
        if tried.contains(&identity) {
            continue;
        }
        let is_first = tried.is_empty();
        tried.push(identity);

        let Some(loss) = validation_loss(session, &candidate, is_first, &keep_going)? else { continue };
        // Runs that the clock cut short do not count.
        if !clock.has_time_left() {
            break;
        }
        if ranking.first().is_none_or(|best| loss < PROGRESS_SHARE * best.loss - PROGRESS_MARGIN) {
            draws_without_progress = 0;
        }
        let rank = ranking.partition_point(|trial| trial.loss <= loss);
        ranking.insert(rank, Trial { candidate, loss });
    }
    Ok(ranking)
}

/// Trains a candidate, and returns its mean validation loss. It is `None` if the candidate diverges, is too large,
/// or has settings that do not go together. In the first trial that last fault is the user's, and so an error.
fn validation_loss(
    session: &mut Session<'_>,
    candidate: &Candidate,
    is_first: bool,
    keep_going: &(dyn Fn() -> Result<bool> + Sync),
) -> Result<Option<f64>> {
    let prepared = session.prepare(candidate.kind, &candidate.settings);
    let runs = match prepared.and_then(|model| model.run_on_first_split(RUNS, keep_going)) {
        Ok(runs) => runs,
        Err(Error::Numerical(_) | Error::Memory { .. }) => return Ok(None),
        Err(Error::Usage(_)) if !is_first => return Ok(None),
        Err(error) => return Err(error),
    };
    let mut mean = 0.0;
    for run in runs {
        let Some(score) = run.validation else {
            let auto = MODEL.set_to("auto");
            return Err(Error::Usage(format!(
                "{auto} chooses by the validation part, and the split has none; give a {SPLIT} that has one"
            )));
        };
        mean += score.loss / RUNS as f64;
    }
    Ok(Some(mean))
}

/// One of the best trials so far, if there is any.
fn draw_parent<'a>(ranking: &'a [Trial], random: &mut ChaCha8Rng) -> Option<&'a Candidate> {
    let rank = ranking.len().min(PARENTS) as f64 * random.random::<f64>().powi(RANK_BIAS);
    ranking.get(rank as usize).map(|trial| &trial.candidate)
}

/// The `parent` with one setting moved along its grid. The settings that the user has `given` stay as they are.
/// It is `None` if no setting is free, or if the one that is drawn is not a single number.
fn vary(parent: &Candidate, given: &Settings, spec: &TaskSpec, random: &mut ChaCha8Rng) -> Option<Candidate> {
    let kind = parent.kind;
    let current = kind.recipe(&parent.settings, spec).ok()?.settings();
    let free: Vec<_> =
        GRIDS.iter().filter(|(name, _)| kind.uses(name, spec) && given.get(name).is_none()).collect();
    let &&(name, grid) = free.choose(random)?;
    let value: f64 = current.get(name)?.parse().ok()?;
    let index = grid.partition_point(|&point| point < value);
    let moved = index.saturating_add_signed(*STEPS.choose(random)?).min(grid.len() - 1);
    let mut settings = parent.settings.clone();
    settings.set(name, &grid[moved].to_string()).ok()?;
    Some(Candidate { kind, settings })
}

/// Whether training with these `options` will use other splits than the one that the search chooses on.
fn trains_on_several_splits(dataset: &Dataset, options: &TrainOptions) -> bool {
    let has_fixed_split = matches!(options.splitting, Splitting::Index(_))
        || (options.splitting == Splitting::Own && dataset.splits().len() == 1);
    !has_fixed_split && options.runs * options.splitting.folds() > 1
}
