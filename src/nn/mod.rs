//! Spectral graph convolutional networks: the generations side by side, trained on the two engines.
//!
//! ```
//! use spectral_gcn::io;
//! use spectral_gcn::nn::{Dataset, ModelKind, train};
//!
//! let graph = io::read_graph("data/karate.csv")?;
//! let labels = io::read_labels("data/karate-factions.csv", graph.nodes())?;
//! let dataset = Dataset::new(graph).with_labels(labels)?;
//! let trained = train(&dataset, ModelKind::Gcn)?;
//! assert!(trained.runs[0].train.accuracy > 0.9);
//! let prediction = trained.model.predict(&dataset)?;
//! println!("node 0 belongs to {}", trained.model.classes()[prediction.labels[0]]);
//! # Ok::<(), spectral_gcn::Error>(())
//! ```

// The rooms, from the bottom up. Each imports only from those before it.
//
// | `tape`    | Automatic differentiation                                                    |
// | `config`  | The kinds of model, their settings and their default recipes                 |
// | `tasks`   | Every task as one graph, features and a read-out                             |
// | `prepare` | Encoded features, the graph's operator or basis, and batches                 |
// | `layers`  | One layer of each kind, and the parameters that layers declare               |
// | `model`   | A network of layers, and a trained model that predicts                       |
// | `train`   | The loss, the optimiser, the loop over epochs, and runs over seeds and folds |
// | `tune`    | The search for a model, and experiments                                      |
// | `lesson`  | The differences between the generations, measured on single layers           |
mod config;
mod layers;
#[doc(hidden)]
pub mod lesson;
mod model;
mod prepare;
#[doc(hidden)]
pub mod probe;
mod tape;
mod tasks;
#[cfg(test)]
mod tests;
mod train;
mod tune;

pub use crate::data::mapped::MappedFeatures;
pub use crate::data::{Attributes, Dataset, Features, Labels, Part, Split, Splitting, Targets, Task};
pub(crate) use config::{Category, Columns, Encoding, ModelConfig, Recipe, TaskSpec};
pub use config::{Generation, ModelKind, Norm, Readout, Scaling, Select, Setting, Settings, Skip};
pub(crate) use layers::Tensor;
pub use model::{Model, Prediction};
pub(crate) use model::{Outputs, Training};
pub use train::{
    Baseline, Candidate, Comparison, Epoch, LearnedResponse, Run, Score, TrainOptions, Trained, Watcher,
    compare, compare_candidates, train, train_with,
};
pub use tune::experiment::{ExperimentOptions, Figures, Outcome, Record, experiment};
pub use tune::grid::{Grid, GridCell, GridModel};
pub use tune::search::{Choice, Chosen, search, search_and_train};
