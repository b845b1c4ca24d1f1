//! Tests the tape's gradients against central differences.

use super::{BlockPool, Tape, Var};
use crate::hash::noise;
use crate::linalg::Block;
use crate::linalg::dot;

/// Near the cube root of the machine epsilon, where a central difference is most accurate.
const STEP: f64 = 1e-6;
/// The allowed error. It is a judgement, far above the difference's rounding error of about ε/`STEP`.
const TOLERANCE: f64 = 1e-6;
/// A gradient below this is taken for rounding error.
const NEGLIGIBLE: f64 = 1e-9;

/// A block of reproducible noise. Each `stream` gives another.
pub fn random(stream: u64, rows: usize, width: usize) -> Block<f64> {
    Block::from_fn(rows, width, |i, j| noise(stream, i, j))
}

/// Checks each entry of the gradient of ⟨r, f(weights)⟩ for a random r, for the weights that are `learned`.
/// `context` is what `f` borrows.
#[track_caller]
pub fn assert_gradients_match<C>(
    what: &str,
    mut weights: Vec<Block<f64>>,
    learned: &[bool],
    context: &C,
    f: impl for<'a> Fn(&mut Tape<'a, f64>, &'a C) -> Var,
) {
    let value_and_gradients = |weights: &[Block<f64>]| {
        let mut pool = BlockPool::new();
        // Any seed will do, as long as every pass drops the same entries.
        let mut tape = Tape::for_training(weights, &mut pool, 7);
        let y = f(&mut tape, context);
        let r = random(99, tape.rows(y), tape.width(y));
        (dot(r.as_slice(), tape.value(y).as_slice()), tape.gradients(y, r))
    };
    let (_, gradients) = value_and_gradients(&weights);
    let mut effective = 0;
    for (k, gradient) in gradients.into_iter().enumerate() {
        if !learned[k] {
            continue;
        }
        let gradient = gradient.unwrap_or_else(|| panic!("{what}: parameter {k} has no gradient"));
        if gradient.as_slice().iter().any(|&g| g.abs() > NEGLIGIBLE) {
            effective += 1;
        }
        for (at, &exact) in gradient.as_slice().iter().enumerate() {
            let weight = weights[k].as_slice()[at];
            weights[k].as_mut_slice()[at] = weight + STEP;
            let (after, _) = value_and_gradients(&weights);
            weights[k].as_mut_slice()[at] = weight - STEP;
            let (before, _) = value_and_gradients(&weights);
            weights[k].as_mut_slice()[at] = weight;
            let measured = (after - before) / (2.0 * STEP);
            assert!(
                (measured - exact).abs() < TOLERANCE * (1.0 + exact.abs()),
                "{what}: {k}[{at}] has {exact}, not {measured}"
            );
        }
    }
    // Not all need an effect: a bias in front of batch normalisation rightly has none.
    let learned_count = learned.iter().filter(|&&is_learned| is_learned).count();
    assert!(2 * effective > learned_count, "{what}: most parameters have no effect");
}
