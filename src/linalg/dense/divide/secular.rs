//! The eigenpairs of D + ρzzᵀ, for ascending poles d, no zero in z, and ρ > 0.
//!
//! The eigenvalues are the roots of f(λ) = 1 + Σ wᵢ/(dᵢ − λ) with wᵢ = ρzᵢ², one after each pole. A root is kept as its
//! distance from the nearer pole, so each dᵢ − λ has full relative accuracy. The vectors are ẑᵢ/(dᵢ − λ), for
//! the ẑ of which the computed roots are the exact ones. That makes them orthogonal (Gu and Eisenstat 1995).

use rayon::prelude::*;

use super::poles::{PoleSums, Poles, Root};
use crate::error::Result;
use crate::linalg::dense::not_converged;
use crate::linalg::vectorized;

/// The fewest roots, or entries of ẑ, that are worth a thread's while, by judgement.
const MIN_ITEMS_PER_THREAD: usize = 64;
/// The steps after which the model is distrusted, and every second step bisects. It converges quadratically, and so
/// usually needs far fewer.
const MODEL_STEPS: usize = 30;
/// The steps after which the search for a root fails. They include 185 bisections, which narrow the bracket by 10⁵⁵.
const MAX_STEPS: usize = 400;
/// A step that neither crosses the root nor divides f by this much makes the search change its model (Li 1993).
const GOOD_REDUCTION: f64 = 10.0;

/// A secular equation with its solution.
pub(super) struct Secular {
    pub poles: Vec<f64>,
    /// The eigenvalues, in ascending order.
    pub roots: Vec<Root>,
    pub z_hat: Vec<f64>,
    /// What gives each vector ẑᵢ/(dᵢ − λⱼ) the length 1.
    pub scales: Vec<f64>,
}

impl Secular {
    /// Finds all roots and ẑ, in O(n²).
    pub fn solve(poles: Vec<f64>, z: &[f64], rho: f64) -> Result<Self> {
        let weights: Vec<f64> = z.iter().map(|z| rho * z * z).collect();
        let terms = Poles::new(&poles, &weights);
        let find = |j| find_root(&terms, &poles, &weights, j);
        let roots: Option<Vec<Root>> =
            (0..z.len()).into_par_iter().with_min_len(MIN_ITEMS_PER_THREAD).map(find).collect();
        let roots = roots.ok_or_else(not_converged)?;
        let z_hat = z_of_roots(&poles, &roots, z, rho);
        let z_hat_squares: Vec<f64> = z_hat.iter().map(|z| z * z).collect();
        // A vector's squared length, Σ ẑᵢ²/(dᵢ − λⱼ)², is the slope of a sum of poles.
        let terms = Poles::new(&poles, &z_hat_squares);
        let scale = |(j, &root): (usize, &Root)| {
            let origin = if root.origin == poles[j] { j } else { j + 1 };
            let others = terms.sums_at(root);
            (others.slope_below + others.slope_above + (z_hat[origin] / root.offset).powi(2)).sqrt().recip()
        };
        let scales = roots.par_iter().enumerate().with_min_len(MIN_ITEMS_PER_THREAD).map(scale).collect();
        Ok(Self { poles, roots, z_hat, scales })
    }
}

/// The ẑ for which these `roots` are exact, with the signs of `z`. By Löwner's formula,
/// ρẑᵢ² = (λᵢ − dᵢ) Π (λⱼ − dᵢ)/(dⱼ − dᵢ) over j ≠ i.
fn z_of_roots(poles: &[f64], roots: &[Root], z: &[f64], rho: f64) -> Vec<f64> {
    let mut products = vec![1.0; z.len()];
    products.par_chunks_mut(MIN_ITEMS_PER_THREAD).enumerate().for_each(|(chunk, products)| {
        let chunk_poles = &poles[chunk * MIN_ITEMS_PER_THREAD..][..products.len()];
        vectorized(
            #[inline(always)]
            || {
                for (&root, &d_j) in roots.iter().zip(poles) {
                    for (product, &d_i) in products.iter_mut().zip(chunk_poles) {
                        *product *= root.relative_to(d_i) / if d_j == d_i { 1.0 } else { d_j - d_i };
                    }
                }
            },
        );
    });
    for (product, &z) in products.iter_mut().zip(z) {
        *product = (*product / rho).abs().sqrt().copysign(z);
    }
    products
}

/// f at one point, and the parts of it that a [`Model`] is fitted to.
struct Evaluation {
    f: f64,
    /// A bound on the rounding error in f.
    rounding: f64,
    /// The slopes of the terms of all poles below the origin, and of all above it.
    slope_below: f64,
    slope_above: f64,
}

/// Evaluates f at `lambda`, whose origin has this `weight`.
fn evaluate(terms: &Poles, lambda: Root, weight: f64) -> Evaluation {
    let PoleSums { below, above, slope_below, slope_above } = terms.sums_at(lambda);
    let f = 1.0 + below + above - weight / lambda.offset;
    // The terms below are negative and those above positive. Each is rounded about four times, and the offset once.
    let sum_of_moduli = above - below + weight / lambda.offset.abs();
    let rounding =
        f64::EPSILON * (1.0 + 4.0 * sum_of_moduli + lambda.offset.abs() * (slope_below + slope_above));
    Evaluation { f, rounding, slope_below, slope_above }
}

/// An approximation of f with two poles, c − s/x + t/(gap − x), where x is the offset from the origin.
struct Model {
    c: f64,
    s: f64,
    t: f64,
    /// The offset of the second pole.
    gap: f64,
}

impl Model {
    /// The model with these weights that has the value `f` at x.
    fn through(f: f64, x: f64, gap: f64, s: f64, t: f64) -> Self {
        Self { c: f + s / x - t / (gap - x), s, t, gap }
    }

    /// Li's *fixed weight* model: the origin keeps its `weight`, and the second pole gets the slope of all others.
    fn fixed_weight(at: &Evaluation, x: f64, gap: f64, weight: f64) -> Self {
        Self::through(at.f, x, gap, weight, (gap - x).powi(2) * (at.slope_below + at.slope_above))
    }

    /// Li's *middle way*: each of the two poles gets the slope of all poles on its side of the root.
    fn middle_way(at: &Evaluation, x: f64, gap: f64, weight: f64) -> Self {
        let origin_side = if gap > 0.0 { at.slope_below } else { at.slope_above };
        let other_side = if gap > 0.0 { at.slope_above } else { at.slope_below };
        Self::through(at.f, x, gap, weight + x * x * origin_side, (gap - x).powi(2) * other_side)
    }

    /// The model's zero between its poles, or for the last root the one beyond both.
    fn zero(&self, is_last: bool) -> f64 {
        // It solves cx² − ax + s·gap = 0, by whichever form of the quadratic formula does not cancel.
        let Self { c, s, t, gap } = *self;
        let a = c * gap + s + t;
        let sign = if is_last { -1.0 } else { 1.0 };
        let radical = (a * a - 4.0 * c * s * gap).abs().sqrt() * sign;
        if a * radical > 0.0 { 2.0 * s * gap / (a + radical) } else { (a - radical) / (2.0 * c) }
    }
}

/// The root of f after pole j. Each step goes to the zero of a [`Model`] that has f's value and slope (Li 1993). The
/// root stays bracketed, and a step that would leave the bracket bisects it.
fn find_root(terms: &Poles, poles: &[f64], weights: &[f64], j: usize) -> Option<Root> {
    if poles.len() == 1 {
        return Some(Root { origin: poles[0], offset: weights[0] });
    }
    let is_last = j + 1 == poles.len();
    // The model's two poles. The offset and its bracket are measured from the first.
    let mut origin = j;
    let mut other = if is_last { j - 1 } else { j + 1 };
    // The search starts halfway to the next pole. The last root is at most Σw beyond its pole.
    let mut offset = if is_last { weights.iter().sum() } else { (poles[j + 1] - poles[j]) / 2.0 };
    let mut low = 0.0;
    let mut high = offset;
    let mut previous_f = 0.0f64;
    let mut uses_middle_way = false;
    for step in 0..MAX_STEPS {
        let at = evaluate(terms, Root { origin: poles[origin], offset }, weights[origin]);
        if at.f.abs() <= at.rounding {
            return Some(Root { origin: poles[origin], offset });
        }
        if at.f * previous_f > 0.0 && at.f.abs() > previous_f.abs() / GOOD_REDUCTION {
            uses_middle_way = !uses_middle_way;
        }
        let gap = poles[other] - poles[origin];
        let mut model = if step == 0 {
            // The first guess gives both poles their true weights, and takes all others for a constant.
            Model::through(at.f, offset, gap, weights[origin], weights[other])
        } else if uses_middle_way && !is_last {
            Model::middle_way(&at, offset, gap, weights[origin])
        } else {
            Model::fixed_weight(&at, offset, gap, weights[origin])
        };
        // f rises between two poles, so its sign tells on which side the root lies.
        if step == 0 && at.f < 0.0 && !is_last {
            // The root is nearer to the next pole, which becomes the origin.
            std::mem::swap(&mut origin, &mut other);
            model = Model { c: model.c, s: model.t, t: model.s, gap: -gap };
            offset = -offset;
            low = offset;
            high = 0.0;
        } else if at.f > 0.0 {
            high = offset;
        } else {
            low = offset;
        }
        if high - low <= 2.0 * f64::EPSILON * offset.abs() {
            return Some(Root { origin: poles[origin], offset });
        }
        let next = model.zero(is_last);
        let is_trusted = low < next && next < high && (step < MODEL_STEPS || step % 2 == 0);
        offset = if is_trusted { next } else { (low + high) / 2.0 };
        // The first guess is not judged by its reduction of f.
        previous_f = if step == 0 { 0.0 } else { at.f };
    }
    None
}
