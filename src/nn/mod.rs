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

mod config;
mod layers;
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

pub use crate::data::{Attributes, Dataset, Features, Labels, Part, Split, Splitting, Task};
pub use config::kind::ModelKind;
pub(crate) use config::settings::Recipe;
pub use config::settings::{Norm, Readout, Select, Setting, Settings, Skip};
pub(crate) use layers::parameters::Tensor;
pub use model::{Model, Prediction};
pub(crate) use prepare::inputs::Encoding;
pub use prepare::inputs::Scaling;
pub(crate) use prepare::stage::ModelConfig;
pub(crate) use tasks::TaskSpec;
pub use train::fit::{Epoch, Run};
pub use train::score::Score;
pub use train::{LearnedResponse, TrainOptions, Trained, compare, train, train_with};
pub use tune::experiment::{ExperimentOptions, Figures, Outcome, Record, experiment};
pub use tune::grid::{Grid, GridCell, GridModel};
pub use tune::search::{Choice, search};
