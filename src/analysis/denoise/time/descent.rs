//! Minimises a smooth function of the logarithms of the weights, by BFGS with a backtracking line search.

use std::array::from_fn;

use super::penalty::{TERMS, Weights};
use crate::error::Result;

/// The most evaluations of the function. A judgement, which bounds the time: real data takes about half of them.
pub(super) const MAX_EVALUATIONS: usize = 30;
/// No step changes a weight by more than e² at once, since the function is flat far from its minimum.
const MAX_STEP: f64 = 2.0;
/// What is left of a step that went uphill, for the next try.
const BACKTRACKING: f64 = 0.3;
/// The search ends after two steps in a row that gain less than this. The function is the logarithm of a squared
/// error, so that is 0.025% of the error.
const MIN_GAIN: f64 = 5e-4;

/// The function's value and gradient somewhere.
pub(super) struct Point {
    pub position: Weights,
    pub value: f64,
    pub gradient: Weights,
}

/// The lowest point found from `start`. `evaluate` may move a position, to keep it within bounds.
pub(super) fn minimize(start: Weights, mut evaluate: impl FnMut(Weights) -> Result<Point>) -> Result<Point> {
    let mut best = evaluate(start)?;
    // The first step has length 1.
    let scale = dot(&best.gradient, &best.gradient).sqrt().recip();
    if !scale.is_finite() {
        return Ok(best);
    }
    let mut inverse_hessian: [Weights; TERMS] = from_fn(|i| from_fn(|j| if i == j { scale } else { 0.0 }));
    let mut share = 1.0;
    let mut small_gains = 0;
    for _ in 1..MAX_EVALUATIONS {
        let newton = inverse_hessian.map(|row| dot(&row, &best.gradient));
        let longest = newton.iter().fold(MAX_STEP, |longest, x| longest.max(x.abs()));
        let next = evaluate(from_fn(|k| best.position[k] - share * MAX_STEP / longest * newton[k]))?;
        let gain = best.value - next.value;
        if gain > 0.0 {
            update(&mut inverse_hessian, &best, &next);
            best = next;
            share = 1.0;
        } else {
            share *= BACKTRACKING;
        }
        small_gains = if gain.abs() < MIN_GAIN { small_gains + 1 } else { 0 };
        if small_gains == 2 {
            break;
        }
    }
    Ok(best)
}

/// H ← (I − syᵀ/ρ)H(I − ysᵀ/ρ) + ssᵀ/ρ, for the step s, the change y of the gradient, and ρ = sᵀy.
fn update(inverse_hessian: &mut [Weights; TERMS], from: &Point, to: &Point) {
    let s: Weights = from_fn(|k| to.position[k] - from.position[k]);
    let y: Weights = from_fn(|k| to.gradient[k] - from.gradient[k]);
    let rho = dot(&s, &y);
    // Where the function curves downwards, the update would not stay positive definite.
    if rho <= 0.0 {
        return;
    }
    let hy = inverse_hessian.map(|row| dot(&row, &y));
    let along = 1.0 + dot(&y, &hy) / rho;
    *inverse_hessian = from_fn(|i| {
        from_fn(|j| inverse_hessian[i][j] + (along * s[i] * s[j] - hy[i] * s[j] - s[i] * hy[j]) / rho)
    });
}

fn dot(a: &Weights, b: &Weights) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
