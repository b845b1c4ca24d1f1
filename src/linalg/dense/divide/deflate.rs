//! Deflation: finding the eigenpairs (d, Q) that the term ρzzᵀ leaves as they are, to rounding.
//!
//! There are two kinds. One has a tiny entry of z. The other is one of two pairs with nearly the same value, once a
//! rotation of the two has put all their z on the second.

use faer::MatMut;

use crate::linalg::Scalar;

/// The least norm that the tolerance is relative to. It keeps the squares of z from underflowing, and is below rounding
/// in the whole matrix, whose norm is near 1.
pub(super) const MIN_NORM: f64 = 1e-20;

/// The rows in which a column of Q may be nonzero: those of one half, until it is rotated with a column of the other.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Support {
    Top,
    Bottom,
    Both,
}

/// What is left for the secular equation.
pub(super) struct Deflation {
    /// The columns that did not deflate, in ascending order of their values.
    pub active: Vec<usize>,
    /// The support of every column.
    pub supports: Vec<Support>,
    /// What must be done to the columns of Q first, in this order.
    pub rotations: Vec<Rotation>,
}

/// A Givens rotation of two columns.
pub(super) struct Rotation {
    pub columns: [usize; 2],
    pub cosine: f64,
    pub sine: f64,
}

impl Rotation {
    #[inline]
    pub fn apply<T: Scalar>(&self, q: MatMut<'_, T>) {
        let Self { columns: [i, j], cosine, sine } = *self;
        let (first, second) = q.two_cols_mut(i, j);
        faer::zip!(first, second).for_each(|faer::unzip!(a, b)| {
            (*a, *b) = (a.times(cosine) + b.times(sine), b.times(cosine) - a.times(sine));
        });
    }
}

/// Deflates D + ρzzᵀ, and makes its rotations in `d` and `z`.
pub(super) fn deflate(d: &mut [f64], z: &mut [f64], rho: f64) -> Deflation {
    let n = d.len();
    // What is dropped changes the matrix by no more than rounding has.
    let norm = d.iter().fold(rho.max(MIN_NORM), |largest, value| largest.max(value.abs()));
    let tolerance = 2.0 * f64::EPSILON * norm;
    let mut supports: Vec<Support> =
        (0..n).map(|j| if j < n / 2 { Support::Top } else { Support::Bottom }).collect();
    let mut candidates: Vec<usize> = (0..n).filter(|&j| rho * z[j].abs() > tolerance).collect();
    candidates.sort_by(|&a, &b| d[a].total_cmp(&d[b]));
    let mut active: Vec<usize> = Vec::new();
    let mut rotations = Vec::new();
    for j in candidates {
        // The rotation of i and j leaves (dⱼ − dᵢ)zᵢzⱼ/(zᵢ² + zⱼ²) off the diagonal, which must be negligible.
        if let Some(&i) = active.last()
            && ((d[j] - d[i]) * z[i] * z[j]).abs() <= tolerance * (z[i] * z[i] + z[j] * z[j])
        {
            rotations.push(rotate(d, z, i, j));
            if supports[i] != supports[j] {
                supports[j] = Support::Both;
            }
            active.pop();
        }
        active.push(j);
    }
    Deflation { active, supports, rotations }
}

/// The Givens rotation of pairs i and j that moves all of zᵢ into zⱼ. `z[i]` is not read again, and is left as it was.
fn rotate(d: &mut [f64], z: &mut [f64], i: usize, j: usize) -> Rotation {
    let length = z[i].hypot(z[j]);
    let cosine = z[j] / length;
    let sine = -z[i] / length;
    let lower = d[i];
    let shift = sine * sine * (d[j] - lower);
    d[i] = lower + shift;
    // Rounding must not take dⱼ below where dᵢ was, since the active values have to ascend.
    d[j] = (d[j] - shift).max(lower);
    z[j] = length;
    Rotation { columns: [i, j], cosine, sine }
}
