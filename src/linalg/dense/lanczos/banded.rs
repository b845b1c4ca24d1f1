//! A band matrix with the eigenvalues of A, by the recurrence on blocks: Qⱼ₊₁Bⱼ = AQⱼ − QⱼAⱼ − Qⱼ₋₁Bⱼ₋₁ᴴ, with triangular Bⱼ.
//!
//! While the loss of orthogonality stays below √ε, the band is still WᴴAW to rounding, for the W that Gram–Schmidt would make of the
//! Q (Simon 1984). So W is never made. Only when the loss passes a threshold, once in about ten steps, are the last two blocks
//! reorthogonalised against all before them (Grcar 1981). That takes about n³/3 operations in all.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut};

use super::START_STREAM;
use super::complete::{complete_basis, trailing_matrix};
use super::orthogonal::{cholesky_qr, project_out, subtract};
use super::sketches::Sketches;
use crate::error::Result;
use crate::hash::noise;
use crate::linalg::dense::lanes::{MAX_LANES, column};
use crate::linalg::dense::progress::{Progress, stage};
use crate::linalg::dense::two_stage::{Band, NARROW};
use crate::linalg::recurrence::PANEL;
use crate::linalg::{Scalar, SparseMatrix, product, zeros};

/// The columns of a block: as many as a sparse product takes at once.
const WIDTH: usize = PANEL;
/// The loss of orthogonality at which the blocks are reorthogonalised. It leaves room below √ε = 1.5·10⁻⁸ for an
/// estimate that is ten times too low.
const REORTHOGONALIZE_ABOVE: f64 = 1e-9;
/// The largest loss that one reorthogonalisation repairs. The earlier vectors are themselves orthogonal only to 10⁻⁹,
/// so it leaves 10⁻⁹ of what it removes, and 10⁻⁹·10⁻⁶ is the level of rounding.
const MAX_REPAIRABLE_LOSS: f64 = 1e-6;
/// A pivot of Bⱼ below this means a nearly invariant subspace. It is also where a Cholesky factor, which squares it, has few digits left.
const BREAKDOWN: f64 = 1e-6;
/// The recurrence may leave at most one row in this many to the trailing matrix. With more, the dense reduction is faster.
const ROWS_PER_TRAILING_ROW: usize = 5;
/// How much completing the basis may magnify the loss. That keeps it below √ε.
const MAX_MAGNIFICATION: f64 = 12.0;

/// The narrow band, or `None` if the recurrence ends too early.
pub(in crate::linalg::dense) fn band<T: Scalar>(
    matrix: &SparseMatrix<T>,
    progress: Progress<'_>,
) -> Result<Option<Band<T>>> {
    let n = matrix.size();
    if n <= WIDTH {
        return Ok(None);
    }
    let mut lanczos = BlockLanczos::new(matrix);
    while lanczos.rows() + 2 * WIDTH <= n && lanczos.step().is_some() {
        progress((lanczos.rows() as f64 / n as f64).powi(2))?;
    }
    let rows = lanczos.rows();
    if ROWS_PER_TRAILING_ROW * (n - rows) > n {
        return Ok(None);
    }

    let BlockLanczos { mut basis, blocks, .. } = lanczos;
    let rest_of_progress = stage(progress, (rows as f64 / n as f64).powi(2)..1.0);
    complete_basis(basis.as_mut(), rows - WIDTH, rows + WIDTH, MAX_MAGNIFICATION, &rest_of_progress)?;
    let trailing = trailing_matrix(matrix, basis.get(..n, rows..)).entries;
    drop(basis);
    // Narrowing leaves the first basis vectors in place, so the last Bⱼ still joins the two parts.
    let size = n - rows;
    let mut rest = Band::new(size, size, &|j, entries: &mut [T]| {
        entries[..size - j].copy_from_slice(&trailing.col_as_slice(j)[j..size])
    });
    rest.narrow(&|_| progress(1.0))?;
    Ok(Some(Band::new(n, NARROW, &|j, entries: &mut [T]| match blocks.get(j / WIDTH) {
        Some(block) => {
            let at = j % WIDTH;
            entries[..WIDTH - at].copy_from_slice(&block.diagonal.col_as_slice(at)[at..]);
            entries[WIDTH - at..=WIDTH].copy_from_slice(&block.below.col_as_slice(at)[..=at]);
            entries[0] = T::from(entries[0].re());
        }
        None => (0..=NARROW).for_each(|depth| entries[depth] = rest.get(j - rows + depth, j - rows)),
    })))
}

/// Aⱼ and Bⱼ.
struct BlockColumn<T> {
    diagonal: Mat<T>,
    below: Mat<T>,
}

struct BlockLanczos<'a, T> {
    matrix: &'a SparseMatrix<T>,
    /// The Q side by side, padded with rows of zeros. There is one more of them than of the `blocks`.
    basis: Mat<T>,
    blocks: Vec<BlockColumn<T>>,
    sketches: Sketches<T>,
}

impl<'a, T: Scalar> BlockLanczos<'a, T> {
    fn new(matrix: &'a SparseMatrix<T>) -> Self {
        let n = matrix.size();
        let mut basis = zeros::<T>(n.next_multiple_of(MAX_LANES), n);
        basis
            .get_mut(..n, ..WIDTH)
            .copy_from(Mat::from_fn(n, WIDTH, |i, j| T::from(noise(START_STREAM, i, j))));
        cholesky_qr(basis.get_mut(.., ..WIDTH), 0.0);
        let mut sketches = Sketches::new(basis.nrows());
        (0..WIDTH).for_each(|j| _ = sketches.add(basis.col_as_slice(j)));
        Self { matrix, basis, blocks: Vec::new(), sketches }
    }

    /// The finished rows of the band.
    fn rows(&self) -> usize {
        WIDTH * self.blocks.len()
    }

    /// Makes the next block, unless the recurrence breaks down.
    fn step(&mut self) -> Option<()> {
        let (n, first) = (self.matrix.size(), self.rows());
        let (older, mut latest) = self.basis.get_mut(.., ..first + 2 * WIDTH).split_at_col_mut(first);
        let (current, mut next) = latest.rb_mut().split_at_col_mut(WIDTH);
        next.rb_mut().get_mut(..n, ..).copy_from(self.matrix.times(current.rb().get(..n, ..)));
        if let Some(previous) = self.blocks.last() {
            subtract(
                next.rb_mut(),
                older.rb().get(.., first - WIDTH..),
                previous.below.adjoint().to_owned().as_ref(),
            );
        }
        let diagonal = project_out(current.rb(), next.rb_mut());
        let mut below = factor(next.rb_mut())?;
        // The second pass leaves only rounding, however much the first has cancelled.
        project_out(current.rb(), next.rb_mut());
        below = product(factor(next.rb_mut())?.as_ref(), below.as_ref());

        let loss = (0..WIDTH).map(|j| self.sketches.add(column(next.rb(), j))).fold(0.0, f64::max);
        if loss > MAX_REPAIRABLE_LOSS {
            return None;
        }
        if loss > REORTHOGONALIZE_ABOVE {
            // Both blocks need it, since the next step is made from both.
            project_out(older.rb(), latest.rb_mut());
            // That shortens the new block by the square of its loss, which after a small pivot is well above rounding.
            below = product(factor(latest.get_mut(.., WIDTH..))?.as_ref(), below.as_ref());
        }
        self.blocks.push(BlockColumn { diagonal, below });
        Some(())
    }
}

/// Makes a `block` orthonormal and returns its triangular factor, unless it is nearly singular.
fn factor<T: Scalar>(block: MatMut<'_, T>) -> Option<Mat<T>> {
    Some(cholesky_qr(block, BREAKDOWN)).filter(|r| r.ncols() == WIDTH)
}
