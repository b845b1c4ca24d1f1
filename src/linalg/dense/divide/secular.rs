//! The eigenpairs of D + ρzzᵀ, for ascending poles d, no zero in z, and ρ > 0.
//!
//! The eigenvalues are the roots of f(λ) = 1 + Σ wᵢ/(dᵢ − λ) with wᵢ = ρzᵢ², one after each pole. A root is kept as its
//! distance from the nearer pole, so each dᵢ − λ has full relative accuracy. The vectors are ẑᵢ/(dᵢ − λ), for
//! the ẑ of which the computed roots are the exact ones. That makes them orthogonal (Gu and Eisenstat 1995).

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::linalg::vectorized;

/// Partial sums that are kept apart, so that the compiler can use vector instructions: two registers of AVX-512.
const LANES: usize = 16;
/// The fewest roots, or entries of ẑ, that are worth a thread's while, by judgement.
const MIN_ITEMS_PER_THREAD: usize = 64;
/// The steps after which the model is distrusted, and every second step bisects. It converges quadratically, and so
/// usually needs far fewer.
const MODEL_STEPS: usize = 30;
/// The steps after which the search for a root fails. They include 185 bisections, which narrow the bracket by 10⁵⁵.
const MAX_STEPS: usize = 400;
/// A step that neither crosses the root nor divides f by this much makes the search change its model (Li 1993).
const GOOD_REDUCTION: f64 = 10.0;

/// The number λ = origin + offset, where the origin is a pole near it.
#[derive(Clone, Copy)]
pub(super) struct Root {
    pub origin: f64,
    pub offset: f64,
}

impl Root {
    pub fn value(self) -> f64 {
        self.origin + self.offset
    }

    /// `pole` − λ, without the cancellation that rounding λ first would cause.
    #[inline(always)]
    pub fn subtracted_from(self, pole: f64) -> f64 {
        (pole - self.origin) - self.offset
    }

    /// λ − `pole`, likewise.
    #[inline(always)]
    pub fn relative_to(self, pole: f64) -> f64 {
        (self.origin - pole) + self.offset
    }
}

/// A secular equation with its solution.
pub(super) struct Secular {
    pub poles: Vec<f64>,
    /// The eigenvalues, in ascending order.
    pub roots: Vec<Root>,
    pub z_hat: Vec<f64>,
    z_hat_squares: Vec<f64>,
}

impl Secular {
    /// Finds all roots and ẑ, in O(n²).
    pub fn solve(poles: Vec<f64>, z: &[f64], rho: f64) -> Result<Self> {
        let weights: Vec<f64> = z.iter().map(|z| rho * z * z).collect();
        let find = |j| {
            vectorized(
                #[inline(always)]
                || find_root(&poles, &weights, j),
            )
        };
        let roots: Option<Vec<Root>> =
            (0..z.len()).into_par_iter().with_min_len(MIN_ITEMS_PER_THREAD).map(find).collect();
        let roots = roots.ok_or_else(|| Error::Numerical("the dense eigensolver did not converge".into()))?;
        let z_hat = z_of_roots(&poles, &roots, z, rho);
        let z_hat_squares = z_hat.iter().map(|z| z * z).collect();
        Ok(Self { poles, roots, z_hat, z_hat_squares })
    }

    /// The length of the vector ẑᵢ/(dᵢ − λⱼ).
    pub fn vector_length(&self, j: usize) -> f64 {
        // Its square, Σ ẑᵢ²/(dᵢ − λⱼ)², is the slope of a sum of poles.
        let sum = vectorized(
            #[inline(always)]
            || pole_sum(&self.poles, &self.z_hat_squares, self.roots[j]),
        );
        sum.slope.sqrt()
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

/// Σ wᵢ/(dᵢ − λ) over some poles, and its derivative by λ.
#[derive(Clone, Copy)]
struct PoleSum {
    value: f64,
    slope: f64,
}

#[inline(always)]
fn pole_sum(poles: &[f64], weights: &[f64], lambda: Root) -> PoleSum {
    let term = |pole: f64, weight: f64| {
        let inverse = lambda.subtracted_from(pole).recip();
        PoleSum { value: weight * inverse, slope: weight * inverse * inverse }
    };
    let (pole_chunks, last_poles) = poles.as_chunks::<LANES>();
    let (weight_chunks, last_weights) = weights.as_chunks::<LANES>();
    let mut values = [0.0; LANES];
    let mut slopes = [0.0; LANES];
    for (poles, weights) in pole_chunks.iter().zip(weight_chunks) {
        for lane in 0..LANES {
            let PoleSum { value, slope } = term(poles[lane], weights[lane]);
            values[lane] += value;
            slopes[lane] += slope;
        }
    }
    let mut sum = PoleSum { value: 0.0, slope: 0.0 };
    if !pole_chunks.is_empty() {
        sum = PoleSum { value: values.iter().sum(), slope: slopes.iter().sum() };
    }
    for (&pole, &weight) in last_poles.iter().zip(last_weights) {
        let PoleSum { value, slope } = term(pole, weight);
        sum.value += value;
        sum.slope += slope;
    }
    sum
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

/// Evaluates f at this `offset` from the pole of index `origin`.
#[inline(always)]
fn evaluate(poles: &[f64], weights: &[f64], origin: usize, offset: f64) -> Evaluation {
    let lambda = Root { origin: poles[origin], offset };
    let below = pole_sum(&poles[..origin], &weights[..origin], lambda);
    let above = pole_sum(&poles[origin + 1..], &weights[origin + 1..], lambda);
    let f = 1.0 + below.value + above.value - weights[origin] / offset;
    // The terms below are negative and those above positive. Each is rounded about four times, and the offset once.
    let sum_of_moduli = above.value - below.value + weights[origin] / offset.abs();
    let rounding = f64::EPSILON * (1.0 + 4.0 * sum_of_moduli + offset.abs() * (below.slope + above.slope));
    Evaluation { f, rounding, slope_below: below.slope, slope_above: above.slope }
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
    #[inline(always)]
    fn through(f: f64, x: f64, gap: f64, s: f64, t: f64) -> Self {
        Self { c: f + s / x - t / (gap - x), s, t, gap }
    }

    /// Li's *fixed weight* model: the origin keeps its `weight`, and the second pole gets the slope of all others.
    #[inline(always)]
    fn fixed_weight(at: &Evaluation, x: f64, gap: f64, weight: f64) -> Self {
        Self::through(at.f, x, gap, weight, (gap - x).powi(2) * (at.slope_below + at.slope_above))
    }

    /// Li's *middle way*: each of the two poles gets the slope of all poles on its side of the root.
    #[inline(always)]
    fn middle_way(at: &Evaluation, x: f64, gap: f64, weight: f64) -> Self {
        let origin_side = if gap > 0.0 { at.slope_below } else { at.slope_above };
        let other_side = if gap > 0.0 { at.slope_above } else { at.slope_below };
        Self::through(at.f, x, gap, weight + x * x * origin_side, (gap - x).powi(2) * other_side)
    }

    /// The model's zero between its poles, or for the last root the one beyond both.
    #[inline(always)]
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
#[inline(always)]
fn find_root(poles: &[f64], weights: &[f64], j: usize) -> Option<Root> {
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
        let at = evaluate(poles, weights, origin, offset);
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
