//! The dense solver's stages, each timed on its own, for the `limits` benchmark. This is not part of the library's
//! interface.

use std::hint::black_box;
use std::time::Instant;

use super::householder::Reduction;
use super::progress::unreported;
use super::{divide, lanczos, to_band, to_hermitian, two_stage};
use crate::error::{Error, Result};
use crate::linalg::SparseMatrix;
use crate::linalg::sparse::order::narrowest_band;

/// The seconds of each step of a decomposition with vectors.
pub struct OneStage {
    /// Householder's reduction to tridiagonal form.
    pub reduction: f64,
    /// Applying the reduction's reflections to those vectors.
    pub back_transformation: f64,
}

/// Times a decomposition whose whole reduction is Householder's.
pub fn one_stage(matrix: &SparseMatrix<f64>) -> Result<OneStage> {
    let dense = to_hermitian(matrix, None);
    let mut clock = Instant::now();
    let Reduction { tridiagonal, basis } = Reduction::new(dense, &unreported)?;
    let reduction = lap(&mut clock);
    let (_, z) = divide::eigenpairs(&tridiagonal)?;
    lap(&mut clock);
    black_box(basis.times(z, &unreported)?);
    Ok(OneStage { reduction, back_transformation: lap(&mut clock) })
}

/// The seconds of each stage of the reduction for eigenvalues alone.
pub struct TwoStage {
    /// From the matrix to a narrow band.
    pub to_band: f64,
    /// From that band to tridiagonal form.
    pub to_tridiagonal: f64,
    /// The width of that band.
    pub bandwidth: usize,
}

/// Times the reduction in two stages.
pub fn two_stage(matrix: &SparseMatrix<f64>) -> Result<TwoStage> {
    let mut band = to_band(matrix, &narrowest_band(matrix.pattern()));
    let mut clock = Instant::now();
    band.narrow(&unreported)?;
    let to_band = lap(&mut clock);
    black_box(two_stage::tridiagonalize(band, &unreported)?);
    Ok(TwoStage { to_band, to_tridiagonal: lap(&mut clock), bandwidth: two_stage::NARROW })
}

/// The seconds of each step of a decomposition by Lanczos' recurrence.
pub struct Recurrence {
    /// The reduction to tridiagonal form, with its basis.
    pub reduction: f64,
    /// Divide and conquer, which also multiplies that basis.
    pub divide_and_conquer: f64,
    /// The reduction to a band, for eigenvalues alone.
    pub to_band: f64,
}

/// Times the recurrence, which must not end early on this `matrix`.
pub fn lanczos(matrix: &SparseMatrix<f64>) -> Result<Recurrence> {
    let ends_early = || Error::Invalid("the recurrence ends early on this matrix".into());
    let mut clock = Instant::now();
    let (tridiagonal, mut basis) = lanczos::reduction(matrix, None, &unreported)?.ok_or_else(ends_early)?;
    let reduction = lap(&mut clock);
    black_box(divide::rotate_basis(&tridiagonal, basis.as_mut())?);
    let divide_and_conquer = lap(&mut clock);
    black_box(lanczos::band(matrix, &unreported)?.ok_or_else(ends_early)?);
    Ok(Recurrence { reduction, divide_and_conquer, to_band: lap(&mut clock) })
}

/// The seconds since the `clock` was started. It starts again.
fn lap(clock: &mut Instant) -> f64 {
    std::mem::replace(clock, Instant::now()).elapsed().as_secs_f64()
}
