//! The fused operations, beside the single steps that they stand for.

use super::check::{assert_gradients_match, random};
use super::*;
use crate::linalg::{Parts, dot};

const X: Var = Var(0);
const MAP: Affine = Affine { weight: Var(1), bias: Some(Var(2)) };
const SKIP: Affine = Affine { weight: Var(3), bias: Some(Var(4)) };
const LAYER_NORM: Normalization = Normalization { running: None, gamma: Var(5), beta: Some(Var(6)) };
const BATCH_NORM: Normalization =
    Normalization { running: Some(RunningMoments { mean: Var(7), variance: Var(8) }), ..LAYER_NORM };
const DROPOUT: f64 = 0.3;

/// The values of the variables above.
fn parameters(nodes: usize, inputs: usize, outputs: usize) -> Vec<Block<f64>> {
    let (weight, row) = ((inputs, outputs), (1, outputs));
    let shapes = [(nodes, inputs), weight, row, weight, row, row, row, row, row];
    shapes.into_iter().zip(0..).map(|((rows, width), stream)| random(stream, rows, width)).collect()
}

/// An operator on a cycle.
fn cycle(nodes: usize) -> Propagator<f64> {
    let row = |i: usize| [((i + nodes - 1) % nodes, 0.3), ((i + 1) % nodes, 0.3), (i, 0.5)];
    Propagator { matrix: Csr::from_rows(nodes, (0..nodes).map(row)), symmetric: true }
}

fn fused<'a>(tape: &mut Tape<'a, f64>, m: &'a Propagator<f64>, norm: Normalization) -> Var {
    let y = tape.convolve(m, X, MAP, Some(SKIP));
    let y = tape.normalize(y, Some(norm), Activation { relu: true, dropout: DROPOUT, residual: None });
    tape.dropout(y, DROPOUT)
}

fn step_by_step<'a>(tape: &mut Tape<'a, f64>, m: &'a Propagator<f64>, norm: Normalization) -> Var {
    let y = tape.whole_product(X, MAP.weight);
    let y = tape.propagate(m, y);
    let y = tape.add_bias(y, MAP.bias);
    let skipped = tape.whole_product(X, SKIP.weight);
    let skipped = tape.add_bias(skipped, SKIP.bias);
    let y = tape.sum(y, skipped);
    let y = tape.normalize(y, Some(norm), Activation::default());
    let y = tape.relu(y);
    let y = tape.dropout(y, DROPOUT);
    tape.dropout(y, DROPOUT)
}

/// The result of `f`, and then all gradients, end to end.
fn value_and_gradients(
    parameters: &[Block<f64>],
    norm: Normalization,
    f: for<'a> fn(&mut Tape<'a, f64>, &'a Propagator<f64>, Normalization) -> Var,
) -> Vec<f64> {
    let m = cycle(parameters[0].rows);
    let mut pool = BlockPool::new();
    let mut tape = Tape::for_training(parameters, &mut pool, 7);
    let y = f(&mut tape, &m, norm);
    let mut all = tape.value(y).as_slice().to_vec();
    let g = random(99, tape.rows(y), tape.width(y));
    for gradient in tape.gradients(y, g).into_iter().flatten() {
        all.extend(gradient.as_slice());
    }
    all
}

#[test]
fn fusing_changes_neither_values_nor_masks_nor_gradients_on_any_number_of_threads() {
    // These have several parts of several tiles, with a short one at the end.
    for (nodes, inputs, outputs) in [(1501, 64, 64), (1100, 90, 45), (2003, 30, 80)] {
        assert!(Parts::new(nodes, inputs, outputs).count() > 1);
        let parameters = parameters(nodes, inputs, outputs);
        for norm in [LAYER_NORM, BATCH_NORM] {
            let on_threads = |threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| value_and_gradients(&parameters, norm, fused))
            };
            let found = on_threads(1);
            assert!(found == on_threads(3));
            let expected = value_and_gradients(&parameters, norm, step_by_step);
            assert_eq!(found.len(), expected.len());
            assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-10));
        }
    }
}

#[test]
fn the_fused_gradients_match_finite_differences() {
    let learned = [true, true, true, true, true, true, true, false, false];
    for (inputs, outputs) in [(3, 5), (4, 4), (5, 3)] {
        for norm in [LAYER_NORM, BATCH_NORM] {
            let parameters = parameters(11, inputs, outputs);
            assert_gradients_match("fused", parameters, &learned, &cycle(11), |tape, m| fused(tape, m, norm));
        }
    }
}

#[test]
fn normalisation_leaves_a_mean_of_0_and_a_variance_of_1() {
    let (nodes, width) = (2000, 40);
    let mut parameters = parameters(nodes, width, width);
    parameters[5] = Block::from_fn(1, width, |_, _| 1.0);
    parameters[6] = Block::zeros(1, width);
    for norm in [LAYER_NORM, BATCH_NORM] {
        let mut pool = BlockPool::new();
        let mut tape = Tape::for_training(&parameters, &mut pool, 7);
        let y = tape.normalize(X, Some(norm), Activation::default());
        let y = tape.value(y).as_mat();
        for line in if norm.running.is_some() { y.transpose() } else { y }.row_iter() {
            let line: Vec<f64> = line.iter().copied().collect();
            assert!(line.iter().sum::<f64>().abs() < 1e-10);
            // The ε in σ leaves the variance a little short.
            assert!((dot(&line, &line) / line.len() as f64 - 1.0).abs() < 1e-3);
        }
    }
}
