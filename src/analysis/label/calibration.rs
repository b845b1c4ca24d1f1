//! From scores to probabilities: softmax(β·scores), with the one β at which the mean confidence is the accuracy.
//!
//! This is temperature scaling, and it changes no node's class.

/// The range of log₂β. At its lower end all classes are equally probable, and at the upper one rounding decides.
const EXPONENTS: (f64, f64) = (-10.0, 40.0);
/// This many halvings of that range leave β right to five digits.
const BISECTIONS: usize = 24;
/// Laplace's rule of succession adds two imagined trials, so that a few right answers do not make for certainty.
const IMAGINED_TRIALS: f64 = 2.0;

/// The accuracy to expect after so many `right` answers in so many `trials`. With none it is halfway between chance
/// and certainty.
pub(super) fn expected_accuracy(right: usize, trials: usize, classes: usize) -> f64 {
    let prior = (1.0 + 1.0 / classes as f64) / 2.0;
    (right as f64 + IMAGINED_TRIALS * prior) / (trials as f64 + IMAGINED_TRIALS)
}

/// The β at which the largest probabilities of these `rows` of scores have the mean `accuracy`.
pub(super) fn inverse_temperature(rows: &[&[f64]], accuracy: f64) -> f64 {
    let (mut low, mut high) = EXPONENTS;
    for _ in 0..BISECTIONS {
        let middle = (low + high) / 2.0;
        let confidences = rows.iter().map(|row| exponentials(row, middle.exp2()).sum::<f64>().recip());
        if confidences.sum::<f64>() < accuracy * rows.len() as f64 {
            low = middle;
        } else {
            high = middle;
        }
    }
    high.exp2()
}

/// softmax(β·`scores`).
pub(super) fn softmax(scores: &[f64], beta: f64) -> Vec<f64> {
    let sum: f64 = exponentials(scores, beta).sum();
    exponentials(scores, beta).map(|term| term / sum).collect()
}

/// exp(β·score), scaled so that the largest is 1.
fn exponentials(scores: &[f64], beta: f64) -> impl Iterator<Item = f64> {
    let largest = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    scores.iter().map(move |score| (beta * (score - largest)).exp())
}
