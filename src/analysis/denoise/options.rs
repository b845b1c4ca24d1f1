//! What goes into denoising, and what comes out.

use faer::Mat;

use super::holdout::Holdout;
use super::scores::Suspect;
use crate::note::Note;
use crate::resources::Resources;

/// How to denoise.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DenoiseOptions {
    /// τ. With 0, only the gaps are filled. By default one for all signals is chosen from the data. With `time` it is
    /// the sum of several weights, and cannot be compared with a τ without.
    pub strength: Option<f64>,
    /// The noise's standard deviation, by which the strength is chosen better.
    pub noise: Option<f64>,
    /// The share of the values to hide in a trial run, which measures how well gaps are filled.
    pub holdout: Option<f64>,
    /// The columns are consecutive, evenly spaced times, and are smoothed over the graph and time together. That
    /// takes the combinatorial Laplacian.
    pub time: bool,
    /// Also say how unexpected each value is. With fewer than 20 columns, that ignores time.
    pub scores: bool,
    /// What the notes call the columns. By default they are numbered from 1.
    pub signal_names: Vec<String>,
    /// The seed of what is hidden, and of the estimate behind the strength.
    pub seed: u64,
    /// The memory limit and the progress callback.
    pub resources: Resources,
}

/// Signals without noise and gaps.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Denoised {
    /// A row per node and a column per signal.
    pub values: Mat<f64>,
    /// The τ that was used.
    pub strength: f64,
    /// Each strength that was tried, with its estimated root mean square error.
    pub tried: Vec<[f64; 2]>,
    /// The trial run's result.
    pub holdout: Option<Holdout>,
    /// On request, how unexpected each given value is, in standard deviations. It is NaN in the gaps.
    pub scores: Option<Mat<f64>>,
    /// With the scores, the readings and stretches that are probably faulty, the worst first.
    pub suspects: Vec<Suspect>,
    /// The strength that was chosen, and doubts about it.
    pub notes: Vec<Note>,
}
