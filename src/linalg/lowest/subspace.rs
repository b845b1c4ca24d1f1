//! A block of Ritz vectors: the best approximations to eigenvectors that its span holds.

use faer::{Mat, MatMut, MatRef};

use crate::error::Result;
use crate::linalg::dense::{Eigenpairs, small};
use crate::linalg::orthogonalize::{deflate, inner, orthonormalize, random, rotate};
use crate::linalg::recurrence::{Block, Stencil, Step};
use crate::linalg::{Scalar, SparseMatrix, in_tiles, product, sum_tiles, zeros};

pub(super) struct Subspace<'a, T: Scalar> {
    stencil: Stencil<'a, T>,
    /// The null vector, or no column.
    null: Mat<T>,
    vectors: Block<T>,
    /// BX − XΘ.
    errors: Block<T>,
    pub values: Vec<f64>,
    /// The lengths of the errors.
    pub residuals: Vec<f64>,
}

/// The vectors that are still to be improved.
pub(super) struct Active<'s, T: Scalar> {
    pub stencil: &'s Stencil<'s, T>,
    pub vectors: MatMut<'s, T>,
    pub errors: MatRef<'s, T>,
    pub values: &'s [f64],
    /// The null vector, and the vectors before these.
    pub found: [MatRef<'s, T>; 2],
}

impl<'a, T: Scalar> Subspace<'a, T> {
    /// Random vectors. Their Ritz values would all be near the mean eigenvalue, which stands for them until the first pass.
    pub fn new(matrix: &'a SparseMatrix<T>, null: Option<&[f64]>, width: usize) -> Self {
        let n = matrix.size();
        let mut space = Self::unrefined(matrix, null, Block::from_fn(n, width, |i, j| random(n, i, j)));
        space.values.fill((0..n).map(|i| matrix.get(i, i).re()).sum::<f64>() / n as f64);
        deflate(space.vectors.as_mat_mut(), &[space.null.as_ref()]);
        let step = Step::chebyshev(0, 1.0, -space.values[0]);
        space.stencil.step_rows(step, space.vectors.as_slice(), space.errors.as_mut_slice(), width);
        space
    }

    /// The Ritz pairs of the span of these `vectors`.
    pub fn spanning(matrix: &'a SparseMatrix<T>, null: Option<&[f64]>, vectors: Block<T>) -> Result<Self> {
        let mut space = Self::unrefined(matrix, null, vectors);
        space.improve(0, |_| ())?;
        Ok(space)
    }

    fn unrefined(matrix: &'a SparseMatrix<T>, null: Option<&[f64]>, vectors: Block<T>) -> Self {
        let (n, width) = (vectors.rows, vectors.width);
        Self {
            stencil: Stencil::new(matrix, |_| [0.0, 1.0]),
            null: Mat::from_fn(n, null.iter().len(), |i, _| T::from(null.map_or(0.0, |null| null[i]))),
            vectors,
            errors: Block::zeros(n, width),
            values: vec![0.0; width],
            residuals: vec![1.0; width],
        }
    }

    /// Adds random columns, up to `width`.
    pub fn widen(&mut self, width: usize) -> Result<()> {
        let (n, kept, former) = (self.null.nrows(), self.values.len(), &self.vectors);
        self.errors = Block::zeros(n, width);
        self.vectors =
            Block::from_fn(n, width, |i, j| if j < kept { former.row(i)[j] } else { random(n, i, j) });
        self.improve(kept, |_| ())
    }

    /// Lets `change` rewrite the vectors after the first `kept`, and finds the Ritz pairs of the new span.
    pub fn improve(&mut self, kept: usize, change: impl FnOnce(Active<'_, T>)) -> Result<()> {
        let (width, Self { stencil, null, vectors: x, errors, values, .. }) =
            (self.vectors.width, &mut *self);
        let (fixed, mut active) = x.as_mat_mut().split_at_col_mut(kept);
        let found = [null.as_ref(), fixed.as_ref()];
        change(Active {
            stencil,
            vectors: active.as_mut(),
            errors: errors.as_mat().get(.., kept..),
            values: &values[kept..],
            found,
        });
        // The last step to orthonormal vectors is taken along with the rotation.
        let mut basis = Mat::identity(width, width);
        basis.get_mut(kept.., kept..).copy_from(orthonormalize(active, &found)?);
        stencil.step_rows(Step::chebyshev(0, 1.0, 0.0), x.as_slice(), errors.as_mut_slice(), width);
        let projected = product(
            basis.adjoint(),
            product(inner(x.as_mat(), errors.as_mat(), true).as_ref(), basis.as_ref()).as_ref(),
        );
        let Eigenpairs { values, vectors: rotation } = small(projected.as_ref())?;
        let rotation = product(basis.as_ref(), rotation.as_ref());
        [&mut *x, errors].into_iter().for_each(|block| rotate(block.as_mat_mut(), rotation.as_ref()));

        in_tiles(errors.as_mut_slice(), width, |first, errors| {
            for (errors, x) in errors.chunks_exact_mut(width).zip(x.as_slice()[first..].chunks_exact(width)) {
                errors
                    .iter_mut()
                    .zip(x)
                    .zip(&values)
                    .for_each(|((error, x), &value)| *error -= x.times(value));
            }
        });
        let (parts, length) = (bytemuck::cast_slice::<T, f64>(errors.as_slice()), width * size_of::<T>() / 8);
        let squares = sum_tiles(parts, length, length, |_, rows, sums| {
            rows.chunks_exact(length)
                .for_each(|row| sums.iter_mut().zip(row).for_each(|(sum, part)| *sum += part * part));
        });
        self.residuals =
            squares.chunks(length / width).map(|parts| parts.iter().sum::<f64>().sqrt()).collect();
        self.values = values;
        Ok(())
    }

    pub fn into_pairs(mut self, count: usize) -> Eigenpairs<T> {
        let (known, n) = (self.null.ncols(), self.null.nrows());
        self.errors = Block::zeros(0, 0);
        let mut vectors = zeros(n, known + self.vectors.width);
        self.vectors.store(vectors.get_mut(.., known..), 1, |_, entry| entry);
        vectors.get_mut(.., ..known).copy_from(self.null);
        vectors.truncate(n, known + count);
        Eigenpairs { values: [&[0.0][..known], &self.values[..count]].concat(), vectors }
    }
}
