//! Tests of what a user's operator promises. A broken promise would otherwise give a wrong answer in silence.
//!
//! Each takes a random vector or two, so it finds a fault of any weight, but proves nothing.

use super::linear::{LinearOperator, apply_operator};
use super::series::advance;
use crate::error::{Error, Result};
use crate::hash;
use crate::linalg::block::Block;
use crate::linalg::recurrence::Affine;
use crate::linalg::scalar::{Element, Scalar};
use crate::resources::Resources;

/// The stream of [`hash::noise`] behind the test vectors.
const NOISE_STREAM: u64 = 2;
/// How many times the precision the two sides of the test for symmetry may differ by. It leaves room for rows of many
/// terms.
const SYMMETRY_SLACK: f64 = 100.0;
/// How much a Chebyshev polynomial may lengthen a vector. Within the bound it does not at all but for rounding, and
/// beyond it the growth is exponential.
const MAX_GROWTH: f64 = 1.1;

/// Fails unless the operator has a size and a usable bound, and zᴴ(Mx) = (Mz)ᴴx for random x and z.
pub(crate) fn check_hermitian<T: Element>(operator: &dyn LinearOperator<T>) -> Result<()> {
    let bound = operator.bound();
    if operator.size() == 0 {
        return Err(Error::Invalid("the operator has no rows".into()));
    }
    if !(bound > 0.0 && bound.is_normal()) {
        return Err(Error::Invalid(format!(
            "the operator's bound is {bound}, and must be a positive number"
        )));
    }
    let vectors = random_block::<T>(operator.size(), 2);
    let products = apply_operator(operator, &vectors)?;
    let mut difference = <T::Double as Scalar>::ZERO;
    let mut magnitude = 0.0;
    for (vector, product) in vectors.each_row().zip(products.each_row()) {
        let one_side = vector[1].to_double().conjugate() * product[0].to_double();
        let other_side = product[1].to_double().conjugate() * vector[0].to_double();
        difference += one_side - other_side;
        magnitude += one_side.modulus() + other_side.modulus();
    }
    if !magnitude.is_finite() {
        return Err(Error::Invalid("the operator gives NaN or infinity".into()));
    }
    // The rounding errors of n terms add up like a random walk.
    let rounding = T::PRECISION * magnitude / (operator.size() as f64).sqrt();
    if difference.modulus() > SYMMETRY_SLACK * rounding.max(T::PRECISION * bound) {
        return Err(Error::Invalid(
            "the operator is not symmetric (or Hermitian); for a random-walk Laplacian, use the normalized one".into(),
        ));
    }
    Ok(())
}

/// Fails if an eigenvalue lies so far outside 0…bound that a Chebyshev polynomial of this `degree` would show it.
pub(crate) fn check_bound<T: Element>(
    operator: &dyn LinearOperator<T>,
    degree: usize,
    resources: &Resources,
) -> Result<()> {
    let start = random_block::<T>(operator.size(), 1);
    let length_before = length(&start);
    let mut blocks = [start, Block::zeros(operator.size(), 1)];
    let progress = |done: usize| resources.report("checking the operator", done as f64 / degree as f64);
    advance(operator, Affine::onto_unit_interval(operator.bound()), 0..degree, &mut blocks, &progress)?;
    if length(&blocks[0]) <= MAX_GROWTH * length_before {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "the operator has an eigenvalue outside 0…{}; raise its bound, or add a multiple of I if it has negative ones",
        operator.bound()
    )))
}

fn random_block<T: Element>(rows: usize, width: usize) -> Block<T> {
    Block::from_fn(rows, width, |i, j| T::from_double(hash::noise(NOISE_STREAM, i, j).into()))
}

fn length<T: Element>(block: &Block<T>) -> f64 {
    block.as_slice().iter().map(|value| value.to_double().modulus().powi(2)).sum::<f64>().sqrt()
}
