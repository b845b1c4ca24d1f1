//! Tikhonov's filter and PageRank are s(sI + L)⁻¹, so they can be applied by solving a system.
//!
//! A polynomial needs a degree of about ½√(b/s)·ln(2/tolerance) for them, where b is the spectral bound. A solve takes the
//! same time at any s, and wins for strong smoothing.

use std::any::Any;

use faer::{Mat, MatRef};

use super::choice::{MAX_NODES_FOR_BASIS, Workload};
use super::options::{FilterOptions, Method};
use super::response::Shape;
use super::target::{Direction, Target};
use crate::error::Result;
use crate::graph::{LaplacianMatrix, ShiftedLaplacian};
use crate::linalg::solve::network::Network;
use crate::linalg::{Element, Scalar, finite};
use crate::note::Noted;
use crate::resources::Resources;

/// From this degree on, a solve with its set-up is the faster.
const MIN_DEGREE: f64 = 1000.0;

/// s(sI + L)⁻¹, prepared.
pub(super) struct Resolvent {
    shift: f64,
    system: ShiftedLaplacian,
    entries: usize,
    tolerance: f64,
}

impl Resolvent {
    /// It is `None` unless the response is one, the engine is left to choose, and this is the fastest.
    pub fn if_fastest<T: Scalar>(
        target: &Target<'_>,
        laplacian: &LaplacianMatrix<T>,
        workload: Workload,
        options: &FilterOptions,
    ) -> Option<Self> {
        let shift = match target.response.0 {
            Shape::Tikhonov(strength) => strength.recip(),
            Shape::PageRank(alpha) => alpha / (1.0 - alpha),
            _ => return None,
        };
        // A solver holds the edges in memory.
        if !laplacian.graph().may_copy_edges(&options.resources) {
            return None;
        }
        let real = (laplacian as &dyn Any).downcast_ref::<LaplacianMatrix>()?;
        let is_free_to_choose = options.method == Method::Auto
            && options.degree.is_none()
            && target.direction == Direction::Analysis;
        let degree = 0.5 * (target.tight_bound / shift).sqrt() * (2.0 / options.tolerance).ln();
        let is_fastest = workload.nodes > MAX_NODES_FOR_BASIS && degree >= MIN_DEGREE && shift.is_normal();
        (is_free_to_choose && is_fastest).then(|| Self {
            shift,
            system: ShiftedLaplacian::new(real, shift, workload.columns, &options.resources),
            entries: workload.entries,
            tolerance: options.tolerance,
        })
    }

    /// The filtered `signals`, with a note on the solve. No gain exceeds 1, so its residual bounds their relative error, which for
    /// the random-walk Laplacian is in the norm weighted by degree.
    pub fn apply<T: Element>(&self, signals: MatRef<'_, T>, resources: &Resources) -> Result<Noted<Mat<T>>> {
        let (n, count) = signals.shape();
        let bytes = (2 * n * count * size_of::<f64>()) as f64 + Network::peak_bytes(n, self.entries, count);
        resources.admit(bytes, &format!("filtering on {n} nodes"), "filter fewer signals at a time")?;
        let x = Mat::from_fn(n, count, |i, j| self.shift * signals[(i, j)].to_double().re());
        let solution = self.system.solve(x.as_ref(), self.tolerance, resources)?;
        drop(x);
        let y = Mat::from_fn(n, count, |i, j| T::from_double(solution.values[(i, j)].into()));
        Ok(Noted { value: finite(y)?, notes: solution.notes })
    }
}
