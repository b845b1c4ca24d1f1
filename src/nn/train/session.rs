//! Prepares each model on a data set once, and runs its seeds and folds side by side.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use faer::Mat;
use rayon::prelude::*;

use crate::data::{Dataset, Split, Task};
use crate::error::{Error, Result};
use crate::graph::Laplacian;
use crate::linalg::recurrence::Block;
use crate::nn::config::settings::{Select, Settings};
use crate::nn::model::network::Network;
use crate::nn::prepare::basis::Basis;
use crate::nn::prepare::inputs::Encoding;
use crate::nn::prepare::stage::{ModelConfig, Stage};
use crate::nn::tasks::{TaskGraph, TaskSpec};
use crate::nn::train::fit::{Run, RunContext};
use crate::nn::train::loss::Targets;
use crate::nn::{LearnedResponse, Model, ModelKind, TrainOptions, Trained};
use crate::note::{Note, Noted};

const MAX_RUNS: usize = 100_000;

/// What the models that are trained on one data set share.
pub(crate) struct Session<'a> {
    dataset: &'a Dataset,
    options: &'a TrainOptions,
    pub spec: TaskSpec,
    basis: Option<KnownBasis>,
    pub notes: Vec<Note>,
}

/// The last basis, the Laplacian and the frequencies that it was made with, and the time that it took.
type KnownBasis = (Arc<Basis<f32>>, (Laplacian, usize), f64);

/// One model, ready to run.
pub(crate) struct Prepared<'a> {
    dataset: &'a Dataset,
    options: &'a TrainOptions,
    config: ModelConfig,
    stage: Stage<f32>,
    /// Those of the first split.
    classes: usize,
    pub setup_seconds: f64,
}

/// What a run learned: its classes, and the weights that were kept.
pub(crate) type Learned = (Vec<String>, Vec<Block<f32>>);

type Keep<'a> = dyn Fn(usize, &Run, Learned) -> Result<()> + Sync + 'a;

impl<'a> Session<'a> {
    pub fn new(dataset: &'a Dataset, options: &'a TrainOptions) -> Result<Self> {
        if !(1..=MAX_RUNS).contains(&options.runs) {
            return Err(Error::Usage(format!("--runs must be between 1 and {MAX_RUNS}")));
        }
        Ok(Self { dataset, options, spec: TaskSpec::of(dataset), basis: None, notes: dataset.warnings() })
    }

    /// Each note once.
    pub fn into_notes(self) -> Vec<Note> {
        let mut seen = foldhash::HashSet::default();
        self.notes.into_iter().filter(|note| seen.insert(note.to_string())).collect()
    }

    pub fn prepare(&mut self, kind: ModelKind, settings: &Settings) -> Result<Prepared<'a>> {
        let (dataset, options, start) = (self.dataset, self.options, Instant::now());
        let recipe = kind.recipe(settings, &self.spec)?;
        let layout = TaskGraph::new(dataset, &recipe, None)?;
        // A fault of the split shows before any time goes into the set-up.
        let classes = split(dataset, options, 0, 1.0, &mut Vec::new())?.1.classes.len();
        let encoding = Encoding::fit(&layout, self.spec.many_graphs, recipe.scale_features);
        self.notes.push(encoding.note());
        let made_with = (recipe.laplacian, recipe.frequencies);
        let known = self.basis.clone().filter(|own| kind.needs_basis() && own.1 == made_with);
        let (config, basis) = (
            ModelConfig { kind, recipe, spec: self.spec.clone(), encoding },
            known.as_ref().map(|own| own.0.clone()),
        );
        let stage = Stage::new(dataset, layout, &config, basis, &options.resources, &mut self.notes)?;
        let setup_seconds = known.as_ref().map_or(0.0, |own| own.2) + start.elapsed().as_secs_f64();
        if let (None, Some(basis)) = (known, &stage.domain.basis) {
            self.basis = Some((basis.clone(), made_with, setup_seconds));
        }
        Ok(Prepared { dataset, options, config, stage, classes, setup_seconds })
    }

    pub fn train(&mut self, kind: ModelKind, settings: &Settings) -> Result<Trained> {
        let (prepared, best) = (self.prepare(kind, settings)?, Mutex::new(None));
        let numbers: Vec<usize> = (0..self.options.runs * self.options.splitting.folds()).collect();
        let runs = prepared.run(&numbers, &|number, run, learned| {
            let rank = (run.validation.as_ref().map_or(0.0, |score| score.loss), number);
            let mut best = best.lock().unwrap_or_else(PoisonError::into_inner);
            if best.as_ref().is_none_or(|(least, _)| rank < *least) {
                *best = Some((rank, learned));
            }
            Ok(())
        })?;
        let ((_, best), learned) =
            best.into_inner().unwrap_or_else(PoisonError::into_inner).expect("there is a run");
        Ok(prepared.into_trained(runs.tell(&mut self.notes), best, learned))
    }
}

/// The split, the targets and the seed of the run or fold of this `number`.
fn split<'a>(
    dataset: &'a Dataset,
    options: &TrainOptions,
    number: usize,
    minority_weight: f64,
    notes: &mut Vec<Note>,
) -> Result<(Split, Targets<'a>, u64)> {
    let (run, fold) = (number / options.splitting.folds(), number % options.splitting.folds());
    let seed = options.seed.wrapping_add(run as u64);
    let split = options.splitting.split(dataset, run, fold, seed, notes)?;
    let targets = Targets::new(dataset, &split, minority_weight, notes)?;
    Ok((split, targets, seed))
}

impl Prepared<'_> {
    /// The number of parameters, if all hidden layers had this width.
    pub fn parameters_at(&self, width: usize) -> usize {
        let mut config = self.config.clone();
        config.recipe.hidden = vec![width];
        Network::new(&config, self.classes, &self.stage).parameters.count()
    }

    /// The runs of these `numbers`. `keep` gets each as it ends.
    pub fn run(&self, numbers: &[usize], keep: &Keep<'_>) -> Result<Noted<Vec<Run>>> {
        self.run_until(numbers, None, keep)
    }

    /// The runs of these `numbers`. `keep` gets each as it ends, and a `deadline` makes them a search's
    /// trials: they end there, and all have the first run's split, whose test part then decides nothing.
    pub fn run_until(
        &self,
        numbers: &[usize],
        deadline: Option<Instant>,
        keep: &Keep<'_>,
    ) -> Result<Noted<Vec<Run>>> {
        let (recipe, stage) = (&self.config.recipe, &self.stage);
        let (epochs, title) = (AtomicUsize::new(0), format!("training {}", self.config.kind));
        let goes_on = || {
            let done =
                epochs.fetch_add(1, Ordering::Relaxed) as f64 / numbers.len() as f64 / recipe.epochs as f64;
            // A search reports its own progress.
            deadline.map_or_else(
                || {
                    self.options.resources.report(&title, done);
                    true
                },
                |deadline| Instant::now() < deadline,
            )
        };
        let results = side_by_side(numbers.len(), self.workers(numbers.len())?, |at| {
            let mut notes = Vec::new();
            let (split, targets, seed) = split(
                self.dataset,
                self.options,
                if deadline.is_some() { 0 } else { numbers[at] },
                recipe.minority_weight,
                &mut notes,
            )?;
            let seed = seed.wrapping_add(deadline.map_or(0, |_| numbers[at] as u64));
            let network = &Network::new(&self.config, targets.classes.len(), stage);
            let (run, weights) = RunContext { stage, network, recipe, targets: &targets, seed }.run(
                self.dataset,
                &split,
                &goes_on,
            )?;
            if run.validation.is_none() && (recipe.select != Select::Last || recipe.patience > 0) {
                notes.push(Note::remark("the split has no validation part, so the last epoch is kept"));
            }
            if run.test.is_none() {
                notes.push(Note::remark("the split has no test part"));
            }
            keep(numbers[at], &run, (targets.classes, weights))?;
            Ok((run, notes))
        })?;
        let (value, notes): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        Ok(Noted { value, notes: notes.concat() })
    }

    /// How many runs fit in memory at once, up to one for each thread.
    fn workers(&self, runs: usize) -> Result<usize> {
        let (network, resources) =
            (Network::new(&self.config, self.classes, &self.stage), &self.options.resources);
        let (parameters, rows) = (network.parameters.count(), self.stage.rows_in_batch(&self.config));
        // Weights, gradients, two averages and three copies; the learner's tape and the judge's.
        let bytes = 4.0 * (7.0 * parameters as f64 + 2.0 * rows * network.footprint);
        let work = format!("training {parameters} parameters on {rows:.0} nodes at once");
        resources.admit(
            bytes,
            &work,
            "choose a smaller --hidden, --layers, --degree, --batch-size or --frequencies",
        )?;
        let most = runs.min(rayon::current_num_threads());
        Ok((2..=most)
            .rev()
            .find(|&workers| resources.admit(bytes * workers as f64, "", "").is_ok())
            .unwrap_or(1))
    }

    fn into_trained(self, runs: Vec<Run>, best: usize, (classes, weights): Learned) -> Trained {
        let Self { config, stage, setup_seconds, dataset, .. } = self;
        let network = Network::new(&config, classes.len(), &stage);
        let (eigenvalues, layers) = (stage.domain.frequencies(), network.responses(&weights, &stage.domain));
        let response = (!layers.is_empty()).then(|| LearnedResponse {
            names: layers.iter().map(|(number, _)| format!("layer{number}")).collect(),
            gains: Mat::from_fn(eigenvalues.len(), layers.len(), |i, j| layers[j].1[i]),
            eigenvalues,
        });
        let is_tied = config.kind.needs_basis() || config.spec.task == Task::Signals;
        let fingerprint = is_tied.then(|| dataset.graph().to_undirected().fingerprint());
        let model = Model { config, classes, fingerprint, tensors: network.parameters.export(&weights) };
        Trained { model, runs, best, setup_seconds, response }
    }
}

/// `work(0)`, `work(1)`, … on this many workers. An error stops them, and the first is returned.
fn side_by_side<R: Send>(
    count: usize,
    workers: usize,
    work: impl Fn(usize) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let worker = |_| {
        let numbers = std::iter::from_fn(|| {
            Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&number| number < count)
        });
        numbers.map(|number| (number, work(number).inspect_err(|_| next.store(count, Ordering::Relaxed))))
    };
    let mut results: Vec<_> = (0..workers).into_par_iter().with_max_len(1).flat_map_iter(worker).collect();
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
