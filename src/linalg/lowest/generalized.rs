//! The lowest pairs of Ax = λMx, for a positive definite *mass matrix* M.
//!
//! With the diagonal S of M, the pencil is S^-½AS^-½ and S^-½MS^-½, whose vectors are S^½x. If M is diagonal that is an
//! ordinary problem. Otherwise the new mass has 1 on its diagonal, and is well conditioned whatever the sizes of a mesh's
//! elements (Wathen 1987).

use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Mat, Side};

use super::checked::{LowestOptions, LowestPairs, Scaled, scale_and_solve};
use super::method::{Found, solve_with_mass};
use super::request::prefers_dense;
use crate::error::{Error, Result};
use crate::linalg::block::Block;
use crate::linalg::dense::{self, Eigenpairs};
use crate::linalg::operator::{LinearOperator, check_hermitian};
use crate::linalg::products::{scale_rows, threads_for};
use crate::linalg::recurrence::Step;
use crate::linalg::solve::{SolveOptions, solve_with};
use crate::linalg::sparse::SparseMatrix;

/// The residual to which a system with the mass is solved, as a test of it.
const MASS_TEST_TOLERANCE: f64 = 1e-6;

/// The `count` lowest pairs of Ax = λMx, for the operator A and a positive definite `mass` M. The vectors are
/// orthonormal in the inner product xᵀMy.
///
/// ```
/// use spectral_gcn::{SparseMatrix, operator};
///
/// let stiffness = SparseMatrix::from_csr(&[0, 2, 4], &[0, 1, 0, 1], &[1.0, -1.0, -1.0, 1.0])?;
/// let mass = SparseMatrix::from_csr(&[0, 2, 4], &[0, 1, 0, 1], &[2.0, 1.0, 1.0, 2.0])?;
/// let pairs = operator::lowest_generalized(&stiffness, &mass, 2)?;
/// assert!((pairs.values[1] - 2.0).abs() < 1e-12);
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
pub fn lowest_generalized(
    operator: &dyn LinearOperator,
    mass: &SparseMatrix,
    count: usize,
) -> Result<LowestPairs> {
    lowest_generalized_with(operator, mass, count, &LowestOptions::default())
}

/// [`lowest_generalized`] with options. The tolerance and the residual are those of the pencil whose mass is scaled to a
/// diagonal of 1, so a row of tiny mass counts like any other.
pub fn lowest_generalized_with(
    operator: &dyn LinearOperator,
    mass: &SparseMatrix,
    count: usize,
    options: &LowestOptions,
) -> Result<LowestPairs> {
    let roots = diagonal_roots(mass, operator.size())?;
    check_hermitian(operator)?;
    let balanced: Box<dyn LinearOperator> = match operator.to_sparse() {
        Some(matrix) => Box::new(divided(&matrix, &roots)),
        None => Box::new(Divided { operator, roots: &roots }),
    };
    let mut pairs = if mass.nonzeros() == mass.size() {
        scale_and_solve(&*balanced, count, options, Some(&roots))?
    } else {
        with_sparse_mass(&*balanced, &divided(mass, &roots).with_symmetric_pattern(), &roots, count, options)?
    };
    pairs.vectors = scale_rows(pairs.vectors, |i| roots[i].recip());
    Ok(pairs)
}

/// S^½, if the `mass` has this `size`, and is symmetric with a positive diagonal.
fn diagonal_roots(mass: &SparseMatrix, size: usize) -> Result<Vec<f64>> {
    if mass.size() != size {
        return Err(Error::Invalid(format!(
            "the mass matrix has {} rows, and the operator {size}",
            mass.size()
        )));
    }
    if let Some(i) = (0..size).find(|&i| mass.get(i, i) <= 0.0) {
        return Err(Error::Invalid(format!(
            "the mass matrix has {} on its diagonal in row {i}, and must be positive definite",
            mass.get(i, i)
        )));
    }
    check_hermitian(mass).map_err(|_| Error::Invalid("the mass matrix is not symmetric".into()))?;
    Ok((0..size).map(|i| mass.get(i, i).sqrt()).collect())
}

/// The `matrix` with its rows and its columns divided by the `roots`.
fn divided(matrix: &SparseMatrix, roots: &[f64]) -> SparseMatrix {
    SparseMatrix::par_from_rows(matrix.size(), &|i, row| {
        row.extend(matrix.row(i).map(|(j, entry)| (j as u32, entry / (roots[i] * roots[j]))));
    })
}

/// The same for an operator without entries.
struct Divided<'a> {
    operator: &'a dyn LinearOperator,
    roots: &'a [f64],
}

impl LinearOperator for Divided<'_> {
    fn size(&self) -> usize {
        self.roots.len()
    }

    fn bound(&self) -> f64 {
        self.operator.bound() / self.roots.iter().copied().fold(f64::INFINITY, f64::min).powi(2)
    }

    fn step(&self, step: Step, x: &Block, y: &mut Block) -> Result<()> {
        let divided = Block::from_fn(x.nrows(), x.ncols(), |i, j| x.row(i)[j] / self.roots[i]);
        let mut product = Block::zeros(x.nrows(), x.ncols());
        self.operator.step(Step::PRODUCT, &divided, &mut product)?;
        for (i, row) in y.as_mut_slice().chunks_mut(x.ncols()).enumerate() {
            for (j, y) in row.iter_mut().enumerate() {
                *y = step.combine(product.row(i)[j] / self.roots[i], x.row(i)[j], *y);
            }
        }
        Ok(())
    }
}

/// The pairs for a `mass` that has 1 on its diagonal. The operator changes the vector `smooth` least.
fn with_sparse_mass(
    operator: &dyn LinearOperator,
    mass: &SparseMatrix,
    smooth: &[f64],
    count: usize,
    options: &LowestOptions,
) -> Result<LowestPairs> {
    let scaled = Scaled::admitted(operator, count, options)?;
    let found = if prefers_dense(mass.size(), count) {
        Found::whole(dense_pairs(scaled.to_dense()?, mass)?)
    } else {
        check_definite(mass, options)?;
        solve_with_mass(&scaled.request(count, options.tolerance, Some(smooth)), mass, &options.resources)?
    };
    scaled.checked(found, Some(mass), count, options.tolerance)
}

fn not_definite() -> Error {
    Error::Invalid("the mass matrix is not positive definite, or nearly singular".into())
}

/// Conjugate gradients solve a system with a random right-hand side only if they meet no direction of negative curvature.
fn check_definite(mass: &SparseMatrix, options: &LowestOptions) -> Result<()> {
    let noise = Mat::from_fn(mass.size(), 1, |i, j| crate::hash::noise(0, i, j));
    let options = SolveOptions { tolerance: MASS_TEST_TOLERANCE, resources: options.resources.clone() };
    match solve_with(mass, noise.as_ref(), &options) {
        Err(Error::Numerical(_)) => Err(not_definite()),
        other => other.map(drop),
    }
}

/// All pairs. With M = CCᵀ, they are those of C⁻¹AC⁻ᵀ, with C⁻ᵀ times its vectors.
fn dense_pairs(mut matrix: Mat<f64>, mass: &SparseMatrix) -> Result<Eigenpairs<f64>> {
    let cholesky = mass.to_dense().llt(Side::Lower).map_err(|_| not_definite())?;
    let threads = threads_for(mass.size().saturating_pow(3));
    solve_lower_triangular_in_place(cholesky.L(), matrix.as_mut(), threads);
    solve_lower_triangular_in_place(cholesky.L(), matrix.as_mut().transpose_mut(), threads);
    let mut pairs = dense::small(matrix.as_ref())?;
    solve_upper_triangular_in_place(cholesky.L().transpose(), pairs.vectors.as_mut(), threads);
    Ok(pairs)
}
