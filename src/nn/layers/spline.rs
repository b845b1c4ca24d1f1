//! Bruna's layer with θ = Bα, where column q of B is a cubic B-spline at the eigenvalues (Henaff et al.
//! 2015). A smooth response makes a filter that decays with distance, and α is short whatever n is.

use super::bruna::{Bruna, starting_gain};
use super::{Block, Domain, Parameters, Real, Recipe, Shape};

/// The splines are cubic.
const DEGREE: usize = 3;

/// The layer whose splines span the domain's eigenvalues, from the lowest to the highest.
pub(super) fn layer<T: Real>(
    parameters: &mut Parameters,
    shape: Shape,
    recipe: &Recipe,
    domain: &Domain<T>,
) -> Bruna<T> {
    let count = recipe.control_points;
    let eigenvalues = domain.frequencies();
    let lowest = eigenvalues[0];
    let range = (eigenvalues[eigenvalues.len() - 1] - lowest).max(f64::MIN_POSITIVE);
    let rows: Vec<Vec<f64>> =
        eigenvalues.iter().map(|lambda| splines((lambda - lowest) / range, count)).collect();
    let b = Block::from_fn(rows.len(), count, |i, q| T::of(rows[i][q]));

    // A control point starts at the gain of its Greville abscissa, which is the mean of its spline's inner knots.
    let mut start = Vec::new();
    for q in 0..count {
        let knot_sum: f64 = (1..=DEGREE).map(|i| knot(q + i, count)).sum();
        start.push(starting_gain(lowest + range * knot_sum / DEGREE as f64, domain.bound));
    }
    Bruna::new(parameters, shape, recipe.per_channel, start, Some(b))
}

/// Knot `i` for `count` splines. The knots divide 0…1 evenly, and each end is repeated four times.
fn knot(i: usize, count: usize) -> f64 {
    (i.clamp(DEGREE, count) - DEGREE) as f64 / (count - DEGREE) as f64
}

/// The values of the `count` splines at x in 0…1, by the recurrence of Cox and de Boor.
fn splines(x: f64, count: usize) -> Vec<f64> {
    // At degree 0, only the spline of the knot interval that holds x is 1.
    let mut b = vec![0.0; count + 1];
    let interval = DEGREE + (x * (count - DEGREE) as f64) as usize;
    b[interval.min(count - 1)] = 1.0;
    for degree in 1..=DEGREE {
        // How far x has come from knot q towards knot q + degree.
        let ramp = |q: usize| {
            let length = knot(q + degree, count) - knot(q, count);
            if length == 0.0 { 0.0 } else { (x - knot(q, count)) / length }
        };
        for q in 0..count {
            b[q] = ramp(q) * b[q] + (1.0 - ramp(q + 1)) * b[q + 1];
        }
    }
    b.truncate(count);
    b
}

#[cfg(test)]
mod tests {
    use super::splines;

    #[test]
    fn four_splines_are_bernsteins_and_any_number_add_up_to_one() {
        assert_eq!(splines(0.5, 4), [0.125, 0.375, 0.375, 0.125]);
        assert_eq!(splines(1.0, 5), [0.0, 0.0, 0.0, 0.0, 1.0]);
        for step in 0..=50 {
            let row = splines(f64::from(step) / 50.0, 9);
            assert!((row.iter().sum::<f64>() - 1.0).abs() < 1e-14 && row.iter().all(|&b| b > -1e-15));
        }
    }
}
