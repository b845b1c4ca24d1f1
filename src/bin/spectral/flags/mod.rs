//! The groups of flags that several verbs share. Each group also reads or draws what its flags name.

mod data;
mod format;
mod graph;
mod keys;
mod laplacian;
mod mass;
mod operator;
mod plot;
mod settings;
mod signals;
mod training;

pub use data::DataArgs;
pub use format::Format;
pub use graph::GraphArgs;
pub use keys::{text_of, training_from_keys};
pub use laplacian::{BasisArgs, LaplacianArgs, OnLaplacian};
pub use mass::MassArgs;
pub use operator::{OnMatrix, OperatorArgs};
pub use plot::{
    CoordinateArgs, DrawingArgs, NodeArgs, PlotArgs, before_and_after, plain_or_coloured, signal_panels,
};
pub use signals::{SignalArgs, read_signals};
pub use training::{RUNS_TO_COMPARE, TrainingArgs, is_rule};
