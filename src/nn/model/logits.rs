//! From logits to probabilities and verdicts, without overflow. Prediction and the loss share these.

use crate::linalg::Real;

/// The index of the largest entry. Of equal ones it is the first.
pub(crate) fn argmax<T: Real>(row: &[T]) -> usize {
    let mut best = 0;
    for j in 1..row.len() {
        if row[j] > row[best] {
            best = j;
        }
    }
    best
}

/// Turns a logit z into the probability 1/(1 + e⁻ᶻ). Returns log(1 + eᶻ), which the cross-entropy needs.
pub(crate) fn sigmoid_in_place<T: Real>(value: &mut T) -> T {
    let z = *value;
    // Both results are written in terms of exp(−|z|), which is at most 1.
    let exponential = (-z.abs()).exp();
    let numerator = if z < T::ZERO { exponential } else { T::ONE };
    *value = numerator / (T::ONE + exponential);
    z.max(T::ZERO) + exponential.ln_1p()
}

/// Turns logits z into probabilities that add up to 1. Returns log Σ exp z, which the cross-entropy needs.
pub(crate) fn softmax_in_place<T: Real>(row: &mut [T]) -> T {
    let largest = row[argmax(row)];
    let mut sum = T::ZERO;
    for z in row.iter_mut() {
        *z = (*z - largest).exp();
        sum += *z;
    }
    for probability in row {
        *probability /= sum;
    }
    largest + sum.ln()
}
