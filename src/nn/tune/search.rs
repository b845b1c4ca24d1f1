//! Picks a model and its settings by validation loss, within a time.
//!
//! Each model is tried with its own recipe first. Then one setting at a time is changed in one of the best
//! so far, with the better ones picked more often. All trials share the first run's split.

use std::time::{Duration, Instant};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::data::{Dataset, Splitting, Task};
use crate::error::{Error, Result};
use crate::nn::ModelKind::{self, *};
use crate::nn::config::check_use;
use crate::nn::train::Session;
use crate::nn::{Settings, TrainOptions};
use crate::note::{Note, Noted};

/// The cheap and the usually good come first, in case the time is short.
const MODELS: [ModelKind; 11] =
    [Gcn, Chebyshev, Appnp, Gpr, Chebyshev2, Jacobi, Mlp, Bernstein, Sgc, Magnet, Gated];

/// The values that each setting steps through.
const LADDERS: &[(&str, &[f64])] = &[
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

/// Each trial is the mean of this many runs, so that one lucky start does not decide.
const RUNS: usize = 2;
/// The search ends after this many draws in a row that gain less than a hundredth.
const PATIENCE: usize = 150;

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
    let (start, mut session, given) = (Instant::now(), Session::new(dataset, options)?, &options.settings);
    let (spec, deadline) = (session.spec.clone(), start + budget.min(Duration::from_secs(1 << 30)));
    let fits = |kind: &ModelKind| kind.refusal(&spec).is_none() && check_use(&[*kind], given, &spec).is_ok();
    let useful =
        |kind: &ModelKind| *kind != Magnet || dataset.graph().is_directed() || given.charge.is_some();
    let mut fresh: Vec<_> =
        MODELS.into_iter().filter(fits).filter(useful).map(|kind| (kind, given.clone())).collect();
    if spec.task == Task::Signals {
        fresh.sort_by_key(|own| own.0 != Chebyshev);
    }
    let (first, _) = *fresh.first().ok_or_else(|| {
        check_use(&MODELS, given, &spec)
            .err()
            .unwrap_or_else(|| Error::Usage(format!("no model takes all of {given}")))
    })?;

    let (mut random, mut fresh) = (ChaCha8Rng::seed_from_u64(options.seed), fresh.into_iter());
    let (mut ranking, mut tried, mut idle) = (Vec::<(f64, ModelKind, Settings)>::new(), Vec::new(), 0);
    while Instant::now() < deadline && idle < PATIENCE {
        options.resources.report("choosing a model", start.elapsed().div_duration_f64(budget));
        idle += 1;
        let parent = ranking.get((ranking.len().min(12) as f64 * random.random::<f64>().powi(3)) as usize);
        let Some((kind, settings)) = fresh.next().or_else(|| {
            let (_, kind, settings) = parent?;
            let current = kind.recipe(settings, &spec).ok()?.settings();
            let free = |name: &str| {
                kind.objection(name, &spec).is_none() && given.given().iter().all(|own| own.0 != name)
            };
            Some((*kind, settings.with(&step(&current, free, &mut random)?)))
        }) else {
            continue;
        };
        let identity = kind.recipe(&settings, &spec).ok().map(|recipe| (kind, recipe));
        if tried.contains(&identity) {
            continue;
        }
        tried.push(identity);
        let runs = match session
            .prepare(kind, &settings)
            .and_then(|own| own.run_until(&Vec::from_iter(0..RUNS), Some(deadline), &|_, _, _| Ok(())))
        {
            Err(Error::Numerical(_) | Error::Memory { .. }) => continue,
            Err(Error::Usage(_)) if tried.len() > 1 => continue,
            runs => runs?.value,
        };
        let loss: Option<f64> =
            runs.iter().map(|run| Some(run.validation.as_ref()?.loss / RUNS as f64)).sum();
        let loss = loss.ok_or_else(|| {
            Error::Usage("--model auto chooses by the validation part, and the split has none; give a --split that has one".into())
        })?;
        if Instant::now() < deadline {
            idle = if ranking.first().is_none_or(|best| loss < 0.99 * best.0 - 1e-4) { 0 } else { idle };
            ranking.insert(ranking.partition_point(|own| own.0 <= loss), (loss, kind, settings));
        }
    }
    let trials = ranking.len();
    let (loss, kind, settings) = ranking
        .into_iter()
        .next()
        .map_or((None, first, given.clone()), |(loss, kind, settings)| (Some(loss), kind, settings));
    let late = loss.is_none().then(|| {
        Note::warning(format!("no trial ended within the --budget, so {kind} is trained by its own recipe"))
    });
    let one_split = matches!(options.splitting, Splitting::Index(_))
        || options.splitting == Splitting::Own && dataset.splits().len() == 1;
    let shared = (!one_split && options.runs * options.splitting.folds() > 1).then(|| {
    Note::remark("the choice is made on the first split, whose validation examples the others may test on; their scores can be a little high")
});
    Ok(Noted {
        value: Choice { kind, settings, loss, trials },
        notes: late.into_iter().chain(shared).collect(),
    })
}

/// One of the `free` settings, a step or two up or down its ladder from where it is in `current`.
fn step(current: &Settings, free: impl Fn(&str) -> bool, random: &mut ChaCha8Rng) -> Option<Settings> {
    let &&(name, ladder) = Vec::from_iter(LADDERS.iter().filter(|own| free(own.0))).choose(random)?;
    let now: f64 = current.given().into_iter().find(|own| own.0 == name)?.1.parse().ok()?;
    let rung = ladder
        .partition_point(|&value| value < now)
        .saturating_add_signed(*[-2, -1, -1, 1, 1, 2].choose(random)?);
    let mut change = Settings::default();
    change.set(name, &ladder[rung.min(ladder.len() - 1)].to_string()).ok()?;
    Some(change)
}
