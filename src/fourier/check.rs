//! Holds an answer against the Laplacian itself, which the solver never saw unfolded.

use faer::{Mat, MatRef};

use crate::error::{Error, Result};
use crate::graph::{Laplacian, LaplacianMatrix};
use crate::hash;
use crate::linalg::{Scalar, inner, power_of_two, product, scale_rows};

/// The accuracy that a dense decomposition must show.
pub(super) const TOLERANCE: f64 = 1e-12;
/// A basis of more vectors than this is checked on random combinations of them.
const CHECKED_IN_FULL: usize = 64;
const PROBES: usize = 4;

/// How far a decomposition is from exact. An answer that fails these is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Checks {
    /// The largest ‖(LU − UΛ)c‖ / ‖L‖ over the unit vectors c that were tried.
    pub residual: Option<f64>,
    /// The largest ‖(UᴴU − I)c‖ over the same.
    pub orthogonality: Option<f64>,
    /// For all eigenvalues without vectors: how far Σλ and Σλ² are from the trace and the squared
    /// Frobenius norm of L, relative to those.
    pub moments: Option<f64>,
}

impl Checks {
    pub(super) fn of_basis<T: Scalar>(
        laplacian: &LaplacianMatrix<T>,
        values: &[f64],
        u: MatRef<'_, T>,
    ) -> Self {
        let (k, norm) =
            (values.len(), values.iter().copied().fold(laplacian.norm(), f64::max).max(f64::MIN_POSITIVE));
        let c = match k {
            ..=CHECKED_IN_FULL => Mat::<T>::identity(k, k),
            _ => Mat::from_fn(k, PROBES, |i, j| T::from(hash::noise(0, i, j).signum() / (k as f64).sqrt())),
        };
        // M^½ takes random-walk eigenvectors to those of the Hermitian form.
        let walk = laplacian.kind() == Laplacian::RandomWalk;
        let weigh = |x: Mat<T>| if walk { scale_rows(x, |i| laplacian.mass()[i].sqrt()) } else { x };
        let (x, matrix) = rayon::join(|| weigh(product(u, c.as_ref())), || laplacian.hermitian_form(norm));
        let mut residual = matrix.times(x.as_ref());
        let orthogonality = inner(u, weigh(x).as_ref(), false) - &c;
        residual -=
            weigh(product(u, Mat::from_fn(k, c.ncols(), |i, j| c[(i, j)].times(values[i] / norm)).as_ref()));
        // Unlike `f64::max`, the total order lets NaN through.
        let worst =
            |error: Mat<T>| error.col_iter().map(|column| column.norm_l2().abs()).max_by(f64::total_cmp);
        Self { residual: worst(residual), orthogonality: worst(orthogonality), moments: None }
    }

    /// Checks all n eigenvalues.
    pub(super) fn of_values<T: Scalar>(laplacian: &LaplacianMatrix<T>, values: &[f64]) -> Self {
        let scale = power_of_two(laplacian.norm());
        let matrix = laplacian.hermitian_form(scale);
        let trace: f64 = (0..values.len()).map(|i| matrix.get(i, i).re()).sum();
        let row_square = |i| matrix.row(i).map(|(_, entry)| entry.modulus().powi(2)).sum::<f64>();
        let frobenius: f64 = (0..values.len()).map(row_square).sum();
        let moment = |power| values.iter().map(|value| (value / scale).powi(power)).sum::<f64>();
        let error =
            (moment(1) - trace).abs() / trace.max(1.0) + (moment(2) - frobenius).abs() / frobenius.max(1.0);
        Self { moments: Some(error), ..Self::default() }
    }

    /// Fails unless the residual is within `tolerance` and the rest within rounding.
    pub(super) fn passed(self, tolerance: f64, n: usize) -> Result<Self> {
        // The moments are sums of n terms, whose own rounding can grow with n.
        let moments = TOLERANCE.max(4.0 * n as f64 * f64::EPSILON);
        let limits = [
            ("residual", self.residual, tolerance),
            ("orthogonality", self.orthogonality, TOLERANCE),
            ("trace and norm", self.moments, moments),
        ];
        for (name, error, limit) in limits {
            if let Some(error) = error.filter(|error| error.is_nan() || *error > limit) {
                return Err(Error::Numerical(format!(
                    "the decomposition fails its check of the {name}, with an error of {error:.1e} where {limit:.0e} is allowed"
                )));
            }
        }
        Ok(self)
    }
}
