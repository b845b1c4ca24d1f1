//! Regularised spectral clustering (Qin and Rohe 2013).
//!
//! A dangling tree is cut off by one edge, so the lowest eigenvectors of a real network each sit on one. Adding the mean
//! degree τ to every degree makes small sets dear to cut off, and the vectors of I − (D + τ)^-½ A (D + τ)^-½ spread over the
//! communities instead. Each node's row is then scaled to length 1, since its length says only how central it is.

use faer::{Mat, MatRef};

use super::normalized_cut::EIGENVECTOR_TOLERANCE;
use crate::error::Result;
use crate::graph::LaplacianMatrix;
use crate::linalg::lowest::{LowestOptions, lowest_with};
use crate::linalg::operator::LinearOperator;
use crate::linalg::recurrence::{Recurrence, Step};
use crate::linalg::{Block, Scalar, SparseMatrix};
use crate::resources::Resources;

/// The `count` lowest eigenvectors of the regularised form of a normalized `laplacian`, real or magnetic.
pub(super) fn eigenvectors<T: Scalar>(
    laplacian: &LaplacianMatrix<T>,
    count: usize,
    resources: &Resources,
) -> Result<Mat<T>> {
    let degrees = laplacian.mass();
    let tau = degrees.iter().sum::<f64>() / degrees.len() as f64;
    let roots: Vec<f64> = degrees.iter().map(|degree| (degree + tau).sqrt()).collect();
    let matrix = SparseMatrix::from_rows(degrees.len(), |i, row| {
        row.extend(laplacian.edges().row(i).map(|(j, weight)| (j, -weight.over(roots[i] * roots[j]))));
        row.push((i, T::from(1.0 - laplacian.loops()[i] / (degrees[i] + tau))));
    });
    let options = LowestOptions { tolerance: EIGENVECTOR_TOLERANCE, resources: resources.clone() };
    Ok(lowest_with(&Regularized(matrix), count, &options)?.vectors)
}

/// A point of length 1 for each row of the `vectors`. A complex entry gives two coordinates.
pub(super) fn directions<T: Scalar>(vectors: MatRef<'_, T>) -> Mat<f64> {
    let (rows, columns) = vectors.shape();
    let lengths: Vec<f64> = vectors.row_iter().map(|row| row.norm_l2().max(f64::MIN_POSITIVE)).collect();
    let dimensions = if T::IS_REAL { columns } else { 2 * columns };
    Mat::from_fn(rows, dimensions, |i, j| {
        let entry = vectors[(i, j % columns)].over(lengths[i]);
        if j < columns { entry.re() } else { entry.im() }
    })
}

/// The matrix, with the bound of a normalized Laplacian. Gershgorin's would be far higher at a hub.
struct Regularized<T>(SparseMatrix<T>);

impl<T: Scalar> LinearOperator<T> for Regularized<T> {
    fn size(&self) -> usize {
        self.0.size()
    }

    fn bound(&self) -> f64 {
        2.0
    }

    fn step(&self, step: Step, x: &Block<T>, y: &mut Block<T>) -> Result<()> {
        self.0.step(step, x, y)
    }

    fn run(&self, recurrence: Recurrence<'_, T>) -> Result<()> {
        self.0.run(recurrence)
    }

    fn to_sparse(&self) -> Option<SparseMatrix<T>> {
        Some(self.0.clone())
    }
}
