//! What the search tries: first each model's recipe, and then variations of one setting at a time.

use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use crate::data::{Dataset, Task};
use crate::error::{Error, Result};
use crate::nn::config::ModelKind::{self, *};
use crate::nn::config::{Settings, Skip, TaskSpec, check_use};

/// The cheap and the usually good come first, in case the time is short.
const MODELS: [ModelKind; 11] =
    [Gcn, Chebyshev, Appnp, Gpr, Chebyshev2, Jacobi, Mlp, Bernstein, Sgc, Magnet, Gated];

/// Deep GCNs with linear skips, as (layers, width, epochs), for graphs whose neighbours differ. They are smaller than the
/// published recipe, so that a trial takes seconds, and the variations can grow them.
const DEEP_NETWORKS: [(usize, usize, usize); 2] = [(4, 32, 400), (8, 32, 1000)];
/// They stop after this many epochs without progress.
const DEEP_PATIENCE: usize = 150;
/// With fewer features than this, a network can only gain by combining them over several hops, so the deep ones are tried
/// early. With more they are slow and tend to overfit, so only the smaller is tried, and last.
const FEW_FEATURES: usize = 100;

/// The settings that the search changes, each with the values that it may take, in ascending order.
const GRIDS: &[(&str, &[f64])] = &[
    ("weight-decay", &[0.0, 5e-6, 5e-5, 2e-4, 5e-4, 1.5e-3, 5e-3, 1.5e-2]),
    ("lr", &[0.001, 0.003, 0.01, 0.02, 0.05, 0.2]),
    ("dropout", &[0.0, 0.2, 0.5, 0.7, 0.85]),
    ("input-dropout", &[0.0, 0.2, 0.5, 0.7, 0.85]),
    ("filter-dropout", &[0.0, 0.3, 0.5, 0.7, 0.85]),
    ("hidden", &[8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 512.0]),
    ("layers", &[1.0, 2.0, 3.0, 4.0, 5.0, 8.0, 12.0]),
    ("degree", &[1.0, 2.0, 3.0, 6.0, 10.0, 19.0]),
    ("alpha", &[0.05, 0.1, 0.2, 0.5, 1.0]),
    ("filter-lr", &[0.001, 0.01, 0.05]),
    ("charge", &[0.0, 0.05, 0.15, 0.25]),
];

/// How far along its grid a setting moves. A single step is twice as likely as a double one.
const STEPS: [isize; 6] = [-2, -1, -1, 1, 1, 2];

/// A model and its settings, to be tried.
#[derive(Clone)]
pub(super) struct Candidate {
    pub kind: ModelKind,
    pub settings: Settings,
}

/// Each model that can do the task and takes all the `given` settings. There is at least one.
pub(super) fn first_round(dataset: &Dataset, given: &Settings, spec: &TaskSpec) -> Result<Vec<Candidate>> {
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
    if spec.task == Task::Nodes && candidates[0].kind == Gcn && given.skip.is_none() {
        let mut deep = DEEP_NETWORKS.into_iter().map(|shape| deep_network(shape, given));
        if dataset.features().is_some_and(|features| features.width() < FEW_FEATURES) {
            candidates.splice(1..1, deep);
        } else {
            candidates.extend(deep.next());
        }
    }
    Ok(candidates)
}

/// One of the [`DEEP_NETWORKS`], as far as the `given` settings leave it.
fn deep_network((layers, width, epochs): (usize, usize, usize), given: &Settings) -> Candidate {
    let settings = Settings {
        skip: Some(Skip::Linear),
        layers: Some(layers),
        hidden: Some(vec![width]),
        epochs: Some(epochs),
        patience: Some(DEEP_PATIENCE),
        ..Settings::default()
    };
    Candidate { kind: Gcn, settings: settings.with(given) }
}

/// The `parent` with one setting moved along its grid. The settings that the user has `given` stay as they are.
/// It is `None` if no setting is free, or if the one that is drawn is not a single number.
pub(super) fn vary(
    parent: &Candidate,
    given: &Settings,
    spec: &TaskSpec,
    random: &mut ChaCha8Rng,
) -> Option<Candidate> {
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
