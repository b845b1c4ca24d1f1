//! The runs of one prepared model, over seeds and folds. As many run at once as the threads and the memory allow.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use faer::Mat;
use rayon::prelude::*;

use super::epoch::RunContext;
use super::fit::{KeepGoing, fit};
use super::objective::Objective;
use super::options::TrainOptions;
use super::results::{LearnedResponse, Run, Trained};
use crate::data::{Dataset, Split, Task};
use crate::error::Result;
use crate::linalg::Block;
use crate::nn::config::{Encoding, HIDDEN, Hints, ModelConfig, Select};
use crate::nn::model::{Model, Network, Training};
use crate::nn::prepare::PreparedData;
use crate::nn::tasks::TaskGraph;
use crate::note::{Note, Noted};
use crate::option::{DEGREE, FREQUENCIES, OptionName};

const BATCH_SIZE: OptionName = OptionName("batch-size");
const LAYERS: OptionName = OptionName("layers");

/// A run holds the weights, their gradients, Adam's two running means, and three copies of the weights: those
/// being validated, those of the best epoch, and those of the best run.
const WEIGHT_COPIES: f64 = 7.0;
/// A run has a tape for training and one for validation.
const TAPES: f64 = 2.0;

/// One model, ready to run.
pub(crate) struct PreparedModel<'a> {
    pub(super) dataset: &'a Dataset,
    pub(super) options: &'a TrainOptions,
    pub(super) config: ModelConfig,
    pub(super) data: PreparedData<f32>,
    /// The number of classes or targets in the first split.
    pub(super) outputs: usize,
    /// Whether the statistics of the features come from the first split's training part, so that another split has others.
    pub(super) is_fitted_to_split: bool,
    pub setup_seconds: f64,
}

/// What a run learned.
pub(crate) struct Learned {
    model: Model,
    response: Option<LearnedResponse>,
}

/// Gets a run's number, its figures and its weights as soon as it ends, on the thread that made it.
type OnRunEnd<'a> = dyn Fn(usize, &Run, Learned) -> Result<()> + Sync + 'a;

/// What differs from one run to the next.
pub(super) struct RunSetup<'a> {
    seed: u64,
    pub split: Split,
    pub objective: Objective<'a>,
    pub notes: Vec<Note>,
}

impl<'a> RunSetup<'a> {
    /// The seed, the split and the objective of the run of this `number`.
    pub fn new(
        dataset: &'a Dataset,
        options: &TrainOptions,
        number: usize,
        minority_weight: f64,
    ) -> Result<Self> {
        let mut notes = Vec::new();
        let split = options.split_of(dataset, number, &mut notes)?;
        let objective = Objective::new(dataset, &split, minority_weight, &mut notes)?;
        Ok(Self { seed: options.seed_of(number), split, objective, notes })
    }
}

/// The run of lowest validation loss so far.
struct BestRun {
    loss: f64,
    number: usize,
    learned: Learned,
}

impl<'a> PreparedModel<'a> {
    /// The number of parameters, if all hidden layers had this width.
    pub fn parameters_at(&self, width: usize) -> usize {
        let mut config = self.config.clone();
        config.recipe.hidden = vec![width];
        Network::new(&config, self.outputs, &self.data).parameters.count()
    }

    /// Makes the runs of these `numbers`, and keeps the model of the one of lowest validation loss.
    pub(super) fn train(
        self,
        numbers: &[usize],
        on_run_end: &(dyn Fn(usize, &Run) + Sync),
    ) -> Result<Noted<Trained>> {
        let best: Mutex<Option<BestRun>> = Mutex::new(None);
        let Noted { value: runs, notes } = self.run(numbers, &|number, run, learned| {
            on_run_end(number, run);
            let loss = run.validation_loss();
            let mut best = best.lock().unwrap_or_else(PoisonError::into_inner);
            // Of equal losses the lower number wins, whichever run ends first.
            if best.as_ref().is_none_or(|best| (loss, number) < (best.loss, best.number)) {
                *best = Some(BestRun { loss, number, learned });
            }
            Ok(())
        })?;
        let best = best.into_inner().unwrap_or_else(PoisonError::into_inner).expect("there is a run");
        let Learned { model, response } = best.learned;
        let best = numbers.iter().position(|&number| number == best.number).expect("it is one of them");
        Ok(Noted { value: Trained { model, runs, best, setup_seconds: self.setup_seconds, response }, notes })
    }

    /// Makes the runs of these `numbers`, and reports the progress after each epoch.
    pub fn run(&self, numbers: &[usize], on_run_end: &OnRunEnd<'_>) -> Result<Noted<Vec<Run>>> {
        let title = format!("training {}", self.config.kind);
        let epochs_done = AtomicUsize::new(0);
        let report_progress = || {
            let epochs = epochs_done.fetch_add(1, Ordering::Relaxed);
            let share = epochs as f64 / numbers.len() as f64 / self.config.recipe.epochs as f64;
            self.options.resources.report(&title, share)?;
            Ok(true)
        };
        self.in_parallel(numbers.len(), &|index| {
            let number = numbers[index];
            let setup =
                RunSetup::new(self.dataset, self.options, number, self.config.recipe.minority_weight)?;
            let (run, learned) = self.run_once(setup, &report_progress)?;
            on_run_end(number, &run.value, learned)?;
            Ok(run)
        })
    }

    /// Makes `count` runs with consecutive seeds on one `split`, for a search.
    pub fn run_on(&self, split: &Split, count: usize, keep_going: &KeepGoing<'_>) -> Result<Vec<Run>> {
        let runs = self.in_parallel(count, &|index| {
            let mut notes = Vec::new();
            let objective =
                Objective::new(self.dataset, split, self.config.recipe.minority_weight, &mut notes)?;
            let seed = self.options.seed.wrapping_add(index as u64);
            let (run, _) =
                self.run_once(RunSetup { seed, split: split.clone(), objective, notes }, keep_going)?;
            Ok(run)
        })?;
        Ok(runs.value)
    }

    /// The configuration and the data for a `split` whose training part encodes the features otherwise than the first's.
    fn prepare_again(&self, split: &Split) -> Result<Option<(ModelConfig, PreparedData<f32>)>> {
        if !self.is_fitted_to_split {
            return Ok(None);
        }
        // The first split has said all that there is to say.
        let notes = &mut Vec::new();
        let recipe = &self.config.recipe;
        let task = TaskGraph::new(self.dataset, recipe, None)?.sampled_for(self.dataset, split);
        let encoding = Encoding::fit(&task, self.dataset, recipe.scale_features, notes)?;
        if encoding == self.config.encoding {
            return Ok(None);
        }
        let config = ModelConfig { encoding, ..self.config.clone() };
        let basis = self.data.domain.basis.clone();
        let data = PreparedData::new(self.dataset, task, &config, basis, &self.options.resources, notes)?;
        Ok(Some((config, data)))
    }

    /// Builds a network for the split's classes or targets, and trains it.
    fn run_once(&self, setup: RunSetup<'_>, keep_going: &KeepGoing<'_>) -> Result<(Noted<Run>, Learned)> {
        let RunSetup { seed, split, objective, mut notes } = setup;
        let own = self.prepare_again(&split)?;
        let (config, data) = own.as_ref().map_or((&self.config, &self.data), |(config, data)| (config, data));
        let recipe = &config.recipe;
        let network = Network::new(config, objective.outputs.names.len(), data);
        let context = RunContext { data, network: &network, recipe, objective: &objective, seed };
        let (run, weights) = fit(context, self.dataset, &split, keep_going)?;
        let wants_validation = recipe.select != Select::Last || recipe.patience > 0;
        if wants_validation && run.validation.is_none() {
            notes.push(Note::remark("the split has no validation part, so the last epoch is kept"));
        }
        if run.test.is_none() {
            notes.push(Note::remark("the split has no test part"));
        }

        let mut config = config.clone();
        config.spec.hints = Hints::default();
        let is_tied_to_graph = config.kind.needs_basis() || config.spec.task == Task::Signals;
        let fingerprint = is_tied_to_graph.then(|| self.dataset.graph().to_undirected().fingerprint());
        let tensors = network.parameters.export(&weights);
        let training = Some(Training::new(seed, self.dataset, &split));
        let model = Model { config, outputs: objective.outputs, fingerprint, training, tensors };
        Ok((
            Noted { value: run, notes },
            Learned { model, response: learned_response(&network, &weights, data) },
        ))
    }

    /// Calls `run(0)` to `run(count − 1)` on several workers, and returns the results in that order. After an error
    /// no further run starts, and the error of the lowest index is returned.
    fn in_parallel(
        &self,
        count: usize,
        run: &(dyn Fn(usize) -> Result<Noted<Run>> + Sync),
    ) -> Result<Noted<Vec<Run>>> {
        let next = AtomicUsize::new(0);
        let worker = |_| {
            let mut results = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                if index >= count {
                    return results;
                }
                let result = run(index);
                if result.is_err() {
                    next.store(count, Ordering::Relaxed);
                }
                results.push((index, result));
            }
        };
        let workers = self.workers(count)?;
        let mut results: Vec<_> =
            (0..workers).into_par_iter().with_max_len(1).flat_map_iter(worker).collect();
        results.sort_by_key(|&(index, _)| index);

        let mut runs = Vec::new();
        let mut notes = Vec::new();
        for (_, result) in results {
            runs.push(result?.tell(&mut notes));
        }
        Ok(Noted { value: runs, notes })
    }

    /// How many of this many `runs` fit in memory at once, up to one for each thread. It fails if not even one does.
    fn workers(&self, runs: usize) -> Result<usize> {
        let resources = &self.options.resources;
        let network = Network::new(&self.config, self.outputs, &self.data);
        let parameters = network.parameters.count();
        let rows = self.data.rows_in_batch(&self.config);
        let values = WEIGHT_COPIES * parameters as f64 + TAPES * rows * network.values_per_node;
        let bytes = size_of::<f32>() as f64 * values;
        resources.admit(
            bytes,
            &format!("training {parameters} parameters on {rows:.0} nodes at once"),
            &format!("choose a smaller {HIDDEN}, {LAYERS}, {DEGREE}, {BATCH_SIZE} or {FREQUENCIES}"),
        )?;
        let mut workers = runs.min(rayon::current_num_threads());
        while workers > 1 && !resources.has_room_for(bytes * workers as f64) {
            workers -= 1;
        }
        Ok(workers)
    }
}

/// The gains of the network's layers, unless none of them is a filter.
fn learned_response(
    network: &Network<f32>,
    weights: &[Block<f32>],
    data: &PreparedData<f32>,
) -> Option<LearnedResponse> {
    let responses = network.responses(weights, &data.domain);
    if responses.is_empty() {
        return None;
    }
    let eigenvalues = data.domain.frequencies();
    Some(LearnedResponse {
        names: responses.iter().map(|response| format!("layer{}", response.layer)).collect(),
        gains: Mat::from_fn(eigenvalues.len(), responses.len(), |i, j| responses[j].gains[i]),
        eigenvalues,
    })
}
