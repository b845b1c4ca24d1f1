//! The eigenpairs of D + ρzzᵀ, for ascending poles d, no zero in z, and ρ > 0.
//!
//! The eigenvalues are the roots of f(λ) = 1/ρ + Σ zᵢ²/(dᵢ − λ), one after each pole. A root is kept as its
//! distance from the nearer pole, so each dᵢ − λ has full relative accuracy. The vectors are ẑᵢ/(dᵢ − λ), for
//! the ẑ of which the computed roots are the exact ones. That makes them orthogonal (Gu and Eisenstat 1995).

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::linalg::vectorized;

const LANES: usize = 16;
/// Roots or rows that a thread takes at least.
const SHARE: usize = 64;
/// Enough for bisection alone.
const MAX_STEPS: usize = 400;

pub(super) struct Secular {
    pub poles: Vec<f64>,
    /// Each root's pole, and its distance from there.
    pub roots: Vec<[f64; 2]>,
    /// ẑ.
    pub exact: Vec<f64>,
    squares: Vec<f64>,
}

impl Secular {
    pub fn new(poles: Vec<f64>, z: &[f64], rho: f64) -> Result<Self> {
        let weights: Vec<f64> = z.iter().map(|z| rho * z * z).collect();
        let find = |j| {
            vectorized(
                #[inline(always)]
                || root(&poles, &weights, j),
            )
        };
        let roots: Option<Vec<[f64; 2]>> =
            (0..z.len()).into_par_iter().with_min_len(SHARE).map(find).collect();
        let roots = roots.ok_or_else(|| Error::Numerical("the dense eigensolver did not converge".into()))?;
        // ρẑᵢ² = (λᵢ − dᵢ) Π (λⱼ − dᵢ)/(dⱼ − dᵢ) over j ≠ i.
        let mut exact = vec![0.0; z.len()];
        exact.par_chunks_mut(SHARE).enumerate().for_each(|(part, exact)| {
            let own = &poles[part * SHARE..][..exact.len()];
            exact.fill(1.0);
            vectorized(
                #[inline(always)]
                || {
                    for (&[origin, offset], &pole) in roots.iter().zip(&poles) {
                        for (product, &d) in exact.iter_mut().zip(own) {
                            *product *= ((origin - d) + offset) / if pole == d { 1.0 } else { pole - d };
                        }
                    }
                },
            );
        });
        exact.iter_mut().zip(z).for_each(|(exact, &z)| *exact = (*exact / rho).abs().sqrt().copysign(z));
        Ok(Self { poles, roots, squares: exact.iter().map(|z| z * z).collect(), exact })
    }

    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.roots.iter().map(|[origin, offset]| origin + offset)
    }

    /// The length of the vector ẑᵢ/(dᵢ − λⱼ).
    pub fn length(&self, j: usize) -> f64 {
        let [origin, offset] = self.roots[j];
        let [_, square] = vectorized(
            #[inline(always)]
            || sums(&self.poles, &self.squares, origin, offset),
        );
        square.sqrt()
    }
}

/// Σ wᵢ/(dᵢ − λ) and its derivative, at λ = origin + offset.
#[inline(always)]
fn sums(poles: &[f64], weights: &[f64], origin: f64, offset: f64) -> [f64; 2] {
    let terms = |d: f64, w: f64| {
        let inverse = ((d - origin) - offset).recip();
        [w * inverse, w * inverse * inverse]
    };
    let ((poles, last_poles), (weights, last_weights)) =
        (poles.as_chunks::<LANES>(), weights.as_chunks::<LANES>());
    let (mut values, mut slopes) = ([0.0; LANES], [0.0; LANES]);
    for (d, w) in poles.iter().zip(weights) {
        for c in 0..LANES {
            let [value, slope] = terms(d[c], w[c]);
            values[c] += value;
            slopes[c] += slope;
        }
    }
    let start = if poles.is_empty() { [0.0; 2] } else { [values.iter().sum(), slopes.iter().sum()] };
    last_poles
        .iter()
        .zip(last_weights)
        .map(|(&d, &w)| terms(d, w))
        .fold(start, |a, b| [a[0] + b[0], a[1] + b[1]])
}

/// The root of 1 + Σ wᵢ/(dᵢ − λ) after pole j. Each step solves a model with two poles that has the same value
/// and slope (Li 1993), and a bracket catches the steps that go astray.
#[inline(always)]
fn root(d: &[f64], w: &[f64], j: usize) -> Option<[f64; 2]> {
    let is_last = j + 1 == d.len();
    if d.len() == 1 {
        return Some([d[0], w[0]]);
    }
    // The pole that distances are from, the model's other pole, and the bracket.
    let (mut own, mut other) = (j, if is_last { j - 1 } else { j + 1 });
    let mut bracket = [0.0, if is_last { w.iter().sum() } else { (d[j + 1] - d[j]) / 2.0 }];
    let (mut offset, mut former, mut lumps) = (bracket[1], 0.0f64, false);
    for step in 0..MAX_STEPS {
        let below = sums(&d[..own], &w[..own], d[own], offset);
        let above = sums(&d[own + 1..], &w[own + 1..], d[own], offset);
        let (f, slope) = (1.0 + below[0] + above[0] - w[own] / offset, below[1] + above[1]);
        let noise = 1.0 + 4.0 * (above[0] - below[0] + w[own] / offset.abs()) + offset.abs() * slope;
        if f.abs() <= f64::EPSILON * noise {
            return Some([d[own], offset]);
        }
        let gap = d[other] - d[own];
        let (mut s, mut t) = (w[own], (gap - offset).powi(2) * slope);
        // A model that gains too little changes: the poles behind its own are lumped with that one.
        lumps ^= f * former > 0.0 && f.abs() > former.abs() / 10.0;
        if step == 0 {
            t = w[other];
        } else if lumps && !is_last {
            let [behind, ahead] = if gap > 0.0 { [below[1], above[1]] } else { [above[1], below[1]] };
            (s, t) = (s + offset * offset * behind, (gap - offset).powi(2) * ahead);
        }
        let c = f + s / offset - t / (gap - offset);
        if step == 0 && f < 0.0 && !is_last {
            (own, other, s, t, offset, bracket) = (other, own, t, s, -offset, [-offset, 0.0]);
        } else {
            bracket[usize::from(f > 0.0)] = offset;
        }
        // c − s/x + t/(gap − x) = 0.
        let gap = d[other] - d[own];
        let a = c * gap + s + t;
        let radical = (a * a - 4.0 * c * s * gap).abs().sqrt() * if is_last { -1.0 } else { 1.0 };
        let next = if a * radical > 0.0 { 2.0 * s * gap / (a + radical) } else { (a - radical) / (2.0 * c) };
        let [low, high] = bracket;
        if high - low <= 2.0 * f64::EPSILON * offset.abs() {
            return Some([d[own], offset]);
        }
        let trusted = low < next && next < high && (step < 30 || step % 2 == 0);
        (offset, former) = (if trusted { next } else { (low + high) / 2.0 }, if step == 0 { 0.0 } else { f });
    }
    None
}
