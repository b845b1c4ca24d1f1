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

mod adam;
mod basis;
mod batch;
mod domain;
mod experiment;
mod fit;
mod inputs;
mod kind;
mod layers;
mod loss;
mod model;
mod network;
mod parameters;
#[doc(hidden)]
pub mod probe;
mod recipe;
mod score;
mod search;
mod session;
mod settings;
mod stage;
mod tape;
mod tasks;
#[cfg(test)]
mod tests;
mod train;

pub use crate::data::{Attributes, Dataset, Features, Labels, Part, Split, Splitting, Task};
pub use experiment::{ExperimentOptions, Figures, Outcome, Record, experiment};
pub use fit::{Epoch, Run};
pub(crate) use inputs::Encoding;
pub use inputs::Scaling;
pub use kind::ModelKind;
pub use model::{Model, Prediction};
pub(crate) use parameters::Tensor;
pub use score::Score;
pub use search::{Choice, search};
pub(crate) use settings::Recipe;
pub use settings::{Norm, Readout, Select, Setting, Settings, Skip};
pub(crate) use stage::Design;
pub(crate) use tasks::Problem;
pub use train::{LearnedResponse, TrainOptions, Trained, compare, train, train_with};
