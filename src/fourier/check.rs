//! Tests an answer against the Laplacian itself. The solvers saw only its folded components, so this also tests
//! the folding and the assembly.

use faer::{Mat, MatRef};

use crate::error::{Error, Result};
use crate::graph::{Laplacian, LaplacianMatrix};
use crate::hash;
use crate::linalg::{Scalar, SparseMatrix, inner, power_of_two, product, scale_rows};

/// The accuracy that a dense decomposition must show, as [`SpectrumOptions`](super::SpectrumOptions) promises.
pub(super) const DENSE_TOLERANCE: f64 = 1e-12;
/// A basis of more vectors than this is checked on random combinations of them, because testing all k vectors costs
/// O(nk²). The value is a judgement.
const CHECKED_IN_FULL: usize = 64;
/// The number of those combinations. Each of them holds every vector, so a few are enough.
const COMBINATIONS: usize = 4;
/// The stream of [`hash::noise`] that gives the combinations' signs.
const SIGN_STREAM: u64 = 0;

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
    /// Measures the residual and the orthogonality of the eigenvectors `u`.
    pub(super) fn of_basis<T: Scalar>(
        laplacian: &LaplacianMatrix<T>,
        values: &[f64],
        u: MatRef<'_, T>,
    ) -> Self {
        let norm = values.iter().copied().fold(laplacian.norm(), f64::max).max(f64::MIN_POSITIVE);
        let c = test_vectors::<T>(values.len());
        // M^½ takes random-walk eigenvectors to those of the Hermitian form.
        let is_random_walk = laplacian.kind() == Laplacian::RandomWalk;
        let weigh =
            |x: Mat<T>| if is_random_walk { scale_rows(x, |i| laplacian.mass()[i].sqrt()) } else { x };
        let (uc, matrix) = rayon::join(|| weigh(product(u, c.as_ref())), || laplacian.hermitian_form(norm));
        let mut residual = matrix.times(uc.as_ref());
        // Weighing again gives UᴴMUc, the inner product in which random-walk eigenvectors are orthonormal.
        let orthogonality = inner(u, weigh(uc).as_ref()) - &c;
        let lambda_c = Mat::from_fn(c.nrows(), c.ncols(), |i, j| c[(i, j)].times(values[i] / norm));
        residual -= weigh(product(u, lambda_c.as_ref()));
        Self {
            residual: longest_column(residual.as_ref()),
            orthogonality: longest_column(orthogonality.as_ref()),
            moments: None,
        }
    }

    /// Takes the `residual` that was measured on a pencil's eigenvectors `u`, and measures their orthogonality in xᵀMy.
    pub(super) fn of_pencil(residual: f64, mass: &SparseMatrix, u: MatRef<'_, f64>) -> Self {
        let c = test_vectors::<f64>(u.ncols());
        let orthogonality = inner(u, mass.times(product(u, c.as_ref()).as_ref()).as_ref()) - &c;
        Self {
            residual: Some(residual),
            orthogonality: longest_column(orthogonality.as_ref()),
            moments: None,
        }
    }

    /// Compares all n eigenvalues with the identities Σλ = trace(L) and Σλ² = Σ|Lᵢⱼ|².
    pub(super) fn of_values<T: Scalar>(laplacian: &LaplacianMatrix<T>, values: &[f64]) -> Self {
        let scale = power_of_two(laplacian.norm());
        let matrix = laplacian.hermitian_form(scale);
        let trace: f64 = (0..values.len()).map(|i| matrix.get(i, i).re()).sum();
        let row_square = |i| matrix.row(i).map(|(_, entry)| entry.modulus().powi(2)).sum::<f64>();
        let frobenius: f64 = (0..values.len()).map(row_square).sum();
        let moment = |power| values.iter().map(|value| (value / scale).powi(power)).sum::<f64>();
        let first_error = (moment(1) - trace).abs() / trace.max(1.0);
        let second_error = (moment(2) - frobenius).abs() / frobenius.max(1.0);
        Self { moments: Some(first_error + second_error), ..Self::default() }
    }

    /// Fails unless the residual is within `tolerance` and the rest within rounding.
    pub(super) fn passed(self, tolerance: f64, n: usize) -> Result<Self> {
        require_within("residual", self.residual, tolerance)?;
        require_within("orthogonality", self.orthogonality, DENSE_TOLERANCE)?;
        // The error of the moments comes from four sums of n terms, each of which can round by nε.
        let rounding = 4.0 * n as f64 * f64::EPSILON;
        require_within("trace and norm", self.moments, DENSE_TOLERANCE.max(rounding))?;
        Ok(self)
    }
}

/// The unit vectors c, as columns, on which a basis of `k` vectors is tested.
fn test_vectors<T: Scalar>(k: usize) -> Mat<T> {
    if k <= CHECKED_IN_FULL {
        return Mat::identity(k, k);
    }
    Mat::from_fn(k, COMBINATIONS, |i, j| T::from(hash::noise(SIGN_STREAM, i, j).signum() / (k as f64).sqrt()))
}

/// The largest length of a column, or NaN if there is one.
fn longest_column<T: Scalar>(errors: MatRef<'_, T>) -> Option<f64> {
    // `f64::max` would drop a NaN. The total order puts it last, once `abs` has cleared its sign.
    errors.col_iter().map(|column| column.norm_l2().abs()).max_by(f64::total_cmp)
}

/// Fails if the check of this `name` was made, and its error is above the `limit` or NaN.
fn require_within(name: &str, error: Option<f64>, limit: f64) -> Result<()> {
    match error {
        Some(error) if error.is_nan() || error > limit => Err(Error::Numerical(format!(
            "the decomposition fails its check of the {name}, with an error of {error:.1e} where {limit:.0e} is allowed"
        ))),
        _ => Ok(()),
    }
}
