//! A block of Ritz vectors: the best approximations to eigenvectors that its span holds.

use faer::{Mat, MatMut, MatRef};

use crate::error::Result;
use crate::linalg::block::Block;
use crate::linalg::dense::{Eigenpairs, small};
use crate::linalg::lowest::request::Request;
use crate::linalg::operator::LinearOperator;
use crate::linalg::orthogonalize::{deflate, hermitian_inner, orthonormalize, random, rotate};
use crate::linalg::pages::zeros;
use crate::linalg::products::product;
use crate::linalg::real::{in_tiles, sum_tiles};
use crate::linalg::recurrence::Step;
use crate::linalg::scalar::Scalar;

/// Ritz pairs (Θ, X) of an operator B, by ascending value.
pub(super) struct Subspace<'a, T: Scalar> {
    operator: &'a dyn LinearOperator<T>,
    /// The known null vector, or no column.
    null: Mat<T>,
    vectors: Block<T>,
    /// BX − XΘ.
    residuals: Block<T>,
    pub values: Vec<f64>,
    pub residual_norms: Vec<f64>,
}

/// The pairs that are still to be improved.
pub(super) struct Active<'s, T: Scalar> {
    pub operator: &'s dyn LinearOperator<T>,
    pub vectors: MatMut<'s, T>,
    pub residuals: MatRef<'s, T>,
    pub values: &'s [f64],
    /// What they must stay orthogonal to: the null vector, and the vectors that have converged.
    pub locked: [MatRef<'s, T>; 2],
}

impl<'a, T: Scalar> Subspace<'a, T> {
    /// Random vectors. Their Ritz values would all be near the mean eigenvalue, so that stands for them, which saves
    /// a Rayleigh–Ritz step before the first pass.
    pub fn random(request: &Request<'a, T>, width: usize) -> Result<Self> {
        let n = request.operator.size();
        let mut space = Self::unrefined(request, Block::from_fn(n, width, |i, j| random(n, i, j)));
        let mean = match request.operator.to_sparse() {
            Some(matrix) => (0..n).map(|i| matrix.get(i, i).re()).sum::<f64>() / n as f64,
            None => request.bound / 2.0,
        };
        space.values.fill(mean);
        deflate(space.vectors.as_mat_mut(), &[space.null.as_ref()]);
        // The residuals are (B − mean·I)X.
        space.operator.step(Step::new(1.0, -mean, 0.0), &space.vectors, &mut space.residuals)?;
        Ok(space)
    }

    /// The Ritz pairs of the span of these `vectors`.
    pub fn spanning(request: &Request<'a, T>, vectors: Block<T>) -> Result<Self> {
        let mut space = Self::unrefined(request, vectors);
        space.improve(0, &mut |_| Ok(()))?;
        Ok(space)
    }

    /// Vectors that are not Ritz vectors yet. Their residual norms are set to 1, the norm of B, so that none counts as converged.
    fn unrefined(request: &Request<'a, T>, vectors: Block<T>) -> Self {
        Self {
            operator: request.operator,
            null: request.null_space(None),
            residuals: Block::zeros(vectors.rows, vectors.width),
            values: vec![0.0; vectors.width],
            residual_norms: vec![1.0; vectors.width],
            vectors,
        }
    }

    /// Adds random columns, up to `width`.
    pub fn widen(&mut self, width: usize) -> Result<()> {
        let n = self.vectors.rows;
        let kept = self.vectors.width;
        self.residuals = Block::zeros(n, width);
        let former = &self.vectors;
        self.vectors =
            Block::from_fn(n, width, |i, j| if j < kept { former.row(i)[j] } else { random(n, i, j) });
        self.improve(kept, &mut |_| Ok(()))
    }

    /// Lets `change` rewrite the vectors after the first `locked`, and finds the Ritz pairs of the new span. The
    /// locked vectors take part in that, and so may be rotated slightly.
    pub fn improve(
        &mut self,
        locked: usize,
        change: &mut dyn FnMut(Active<'_, T>) -> Result<()>,
    ) -> Result<()> {
        let width = self.vectors.width;
        let (converged, mut active) = self.vectors.as_mat_mut().split_at_col_mut(locked);
        let locked_vectors = [self.null.as_ref(), converged.as_ref()];
        change(Active {
            operator: self.operator,
            vectors: active.as_mut(),
            residuals: self.residuals.as_mat().get(.., locked..),
            values: &self.values[locked..],
            locked: locked_vectors,
        })?;
        // `orthonormalize` leaves its last factor for the caller to apply. The locked vectors need none.
        let mut to_orthonormal = Mat::identity(width, width);
        to_orthonormal.get_mut(locked.., locked..).copy_from(orthonormalize(active, &locked_vectors)?);
        self.rayleigh_ritz(to_orthonormal.as_ref())
    }

    /// Replaces X by the Ritz vectors of its span. XW is orthonormal for this W, which is applied along with the
    /// rotation so that it costs no pass of its own.
    fn rayleigh_ritz(&mut self, w: MatRef<'_, T>) -> Result<()> {
        // The block of the residuals holds BX for now. Wᴴ(XᴴBX)W = QΘQᴴ, and then X ← XWQ and BX ← BXWQ.
        self.operator.step(Step::PRODUCT, &self.vectors, &mut self.residuals)?;
        let projected = hermitian_inner(self.vectors.as_mat(), self.residuals.as_mat());
        let projected = product(w.adjoint(), product(projected.as_ref(), w).as_ref());
        let Eigenpairs { values, vectors: q } = small(projected.as_ref())?;
        let rotation = product(w, q.as_ref());
        rotate(self.vectors.as_mat_mut(), rotation.as_ref());
        rotate(self.residuals.as_mat_mut(), rotation.as_ref());

        self.values = values;
        subtract_scaled_columns(&mut self.residuals, &self.vectors, &self.values);
        self.residual_norms = column_norms(&self.residuals);
        Ok(())
    }

    /// The null vector, if there is one, and the first `count` pairs.
    pub fn into_pairs(self, count: usize) -> Eigenpairs<T> {
        drop(self.residuals);
        let (n, nulls) = self.null.shape();
        let mut vectors = zeros(n, nulls + self.vectors.width);
        self.vectors.store(vectors.get_mut(.., nulls..));
        vectors.get_mut(.., ..nulls).copy_from(self.null);
        vectors.truncate(n, nulls + count);
        let mut values = vec![0.0; nulls];
        values.extend(&self.values[..count]);
        Eigenpairs { values, vectors }
    }
}

/// Y ← Y − X·diag(`factors`).
pub(crate) fn subtract_scaled_columns<T: Scalar>(y: &mut Block<T>, x: &Block<T>, factors: &[f64]) {
    let width = x.width;
    in_tiles(y.as_mut_slice(), width, |first, rows| {
        for (y_row, x_row) in rows.chunks_exact_mut(width).zip(x.as_slice()[first..].chunks_exact(width)) {
            for ((y, x), &factor) in y_row.iter_mut().zip(x_row).zip(factors) {
                *y -= x.times(factor);
            }
        }
    });
}

/// The length of each column.
pub(crate) fn column_norms<T: Scalar>(block: &Block<T>) -> Vec<f64> {
    // A complex entry counts as two real ones side by side.
    let reals_per_entry = size_of::<T>() / size_of::<f64>();
    let reals: &[f64] = bytemuck::cast_slice(block.as_slice());
    let row_length = block.width * reals_per_entry;
    let squares = sum_tiles(reals, row_length, row_length, |_, rows, sums| {
        for row in rows.chunks_exact(row_length) {
            for (sum, value) in sums.iter_mut().zip(row) {
                *sum += value * value;
            }
        }
    });
    squares.chunks(reals_per_entry).map(|parts| parts.iter().sum::<f64>().sqrt()).collect()
}
