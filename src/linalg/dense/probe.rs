//! The dense solver's stages, each timed on its own, for the `limits` benchmark. This is not part of the library's
//! interface.

use std::cell::Cell;
use std::hint::black_box;
use std::time::Instant;

use super::householder::Reduction;
use super::lanczos::Lanczos;
use super::progress::unreported;
use super::{ascending_order, divide, start, to_band, to_hermitian, two_stage};
use crate::error::Result;
use crate::linalg::SparseMatrix;
use crate::linalg::sparse::order::narrowest_band;

/// The seconds of each step of a decomposition with vectors.
pub struct OneStage {
    /// Householder's reduction to tridiagonal form.
    pub reduction: f64,
    /// The eigenpairs of the tridiagonal matrix.
    pub divide_and_conquer: f64,
    /// Applying the reduction's reflections to those vectors.
    pub back_transformation: f64,
}

/// Times a decomposition whose whole reduction is Householder's.
pub fn one_stage(matrix: &SparseMatrix<f64>) -> Result<OneStage> {
    let dense = to_hermitian(matrix, None);
    let mut clock = Instant::now();
    let Reduction { tridiagonal, basis } = Reduction::new(dense, &unreported)?;
    let reduction = lap(&mut clock);
    let (values, z) = divide::eigenpairs(&tridiagonal)?;
    let divide_and_conquer = lap(&mut clock);
    black_box(basis.times(z, &ascending_order(&values), &unreported)?);
    Ok(OneStage { reduction, divide_and_conquer, back_transformation: lap(&mut clock) })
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
    black_box(two_stage::tridiagonalize(band));
    Ok(TwoStage { to_band, to_tridiagonal: lap(&mut clock), bandwidth: two_stage::NARROW })
}

/// What Lanczos' recurrence took.
pub struct Recurrence {
    /// The time of all its steps.
    pub seconds: f64,
    /// What its reorthogonalisations read.
    pub bytes: f64,
}

/// Times the recurrence for as long as a decomposition would run it.
pub fn lanczos(matrix: &SparseMatrix<f64>) -> Result<Recurrence> {
    let bytes_of_all_vectors = (size_of::<f64>() * matrix.size().pow(2)) as f64;
    let bytes = Cell::new(0.0);
    let mut clock = Instant::now();
    black_box(Lanczos::run(matrix, None, &|checkpoint| {
        let continues = start::lanczos_is_cheaper(checkpoint);
        if continues {
            bytes.set(bytes.get() + checkpoint.done * bytes_of_all_vectors);
        }
        Ok(continues)
    })?);
    Ok(Recurrence { seconds: lap(&mut clock), bytes: bytes.get() })
}

/// The seconds since the `clock` was started. It starts again.
fn lap(clock: &mut Instant) -> f64 {
    std::mem::replace(clock, Instant::now()).elapsed().as_secs_f64()
}
