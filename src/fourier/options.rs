//! The options of a decomposition.

use super::check::DENSE_TOLERANCE;
use crate::error::{Error, Result};
use crate::option::TOLERANCE;
use crate::resources::Resources;

/// The smallest tolerance that may be asked for. It is about 45ε, and rounding leaves residuals not far below that.
const LEAST_TOLERANCE: f64 = 1e-14;

/// How much of a spectrum to compute, and with what.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpectrumOptions {
    /// How many of the lowest frequencies; all by default.
    pub count: Option<usize>,
    /// The residual ‖Lu − λu‖ / ‖L‖ that the lowest frequencies must reach; 1e-10 by default. A
    /// full decomposition always reaches 1e-12.
    pub tolerance: f64,
    /// The memory limit and the progress callback.
    pub resources: Resources,
}

impl Default for SpectrumOptions {
    fn default() -> Self {
        Self { count: None, tolerance: 1e-10, resources: Resources::default() }
    }
}

impl SpectrumOptions {
    /// The residual that the answer is held to.
    pub(super) fn residual_limit(&self) -> Result<f64> {
        if (LEAST_TOLERANCE..1.0).contains(&self.tolerance) {
            return Ok(if self.count.is_some() { self.tolerance } else { DENSE_TOLERANCE });
        }
        Err(Error::Invalid(format!(
            "a tolerance of {:e} cannot be met; choose a {TOLERANCE} from {LEAST_TOLERANCE:e} to below 1",
            self.tolerance
        )))
    }
}
