//! A short cut to the lowest pairs: block Lanczos on a Chebyshev filter p(B) that favours them.
//!
//! 1. Estimate from a few moments where the wanted eigenvalues end, and choose p.
//! 2. Extend an orthonormal basis V of the Krylov space of p(B), one narrow block at a time, with full
//!    reorthogonalisation. VᴴpV is block tridiagonal.
//! 3. From time to time take its Ritz pairs, and stop when the wanted ones have converged.
//!
//! It keeps all that it has seen, and so needs about a third of the products that subspace iteration does. For 32 pairs
//! of PubMed, Facebook's pages and a wing's mesh, the whole solve is 1.2, 1.3 and 1.35 times as fast for it. But it
//! cannot find a higher multiplicity than its block has columns, so it gives up where it sees that many equal values.

use std::ops::RangeInclusive;

use faer::{Mat, MatRef};

use super::counter::{EigenvalueCounter, PASSED_OVER_WANTED};
use super::filter::ChebyshevFilter;
use crate::error::{Error, Result};
use crate::linalg::block::Block;
use crate::linalg::dense::{Eigenpairs, small};
use crate::linalg::lowest::request::{Request, STAGE, block_width};
use crate::linalg::operator::series::advance;
use crate::linalg::operator::{Bounded, LinearOperator};
use crate::linalg::orthogonalize::{deflate, inner, orthonormalize, random, rotate, whitening};
use crate::linalg::pages::zeros;
use crate::linalg::products::product;
use crate::linalg::scalar::Scalar;
use crate::linalg::sparse::order::by_row_length;
use crate::resources::Resources;

/// The columns of a block: one row of it fills a cache line.
const WIDTH: usize = 8;
/// For fewer pairs, subspace iteration has as narrow a block. For more, the basis costs too much to keep orthogonal.
const COUNTS: RangeInclusive<usize> = 8..=96;
/// The basis has room for what the filter lets through, and for this many further vectors: the blocks that it takes for any pair to converge at all.
const EXTRA_BASIS: usize = 14 * WIDTH;
/// The matrix must be this many times as large as the basis, or else reorthogonalisation outweighs the products.
const MIN_SIZE_OVER_BASIS: usize = 8;
/// The logarithm of what p favours the last wanted eigenvalue by. More wastes products, and less lengthens the basis.
const FILTER_GAIN: f64 = 5.0;
/// Ritz values of p that are this close, relative to their size, may belong to one multiple eigenvalue.
const MAY_BE_EQUAL: f64 = 1e-3;
/// The logarithm of what one block seldom divides the residual by more than. A test of convergence costs as much as a
/// block does, so none is made before it could succeed.
const MAX_GAIN_PER_BLOCK: f64 = 3.5;

/// A block of [`block_width`] vectors whose first `count` are the lowest eigenvectors, if this way suits the request.
pub(super) fn vectors<T: Scalar>(
    request: &Request<'_, T>,
    counter: Option<EigenvalueCounter>,
    resources: &Resources,
) -> Result<Option<Block<T>>> {
    let n = request.operator.size();
    let matrix = request.operator.to_sparse();
    let capacity = (PASSED_OVER_WANTED * request.count + EXTRA_BASIS).next_multiple_of(WIDTH);
    let vector_bytes = n * (capacity + 2 * block_width(request.count)) * size_of::<T>();
    // The matrix and its reordered copy.
    let matrix_bytes =
        matrix.as_ref().map_or(0, |matrix| 2 * matrix.nonzeros() * (size_of::<u32>() + size_of::<T>()));
    if !COUNTS.contains(&request.count)
        || n < MIN_SIZE_OVER_BASIS * capacity
        || !resources.has_room_for((vector_bytes + matrix_bytes) as f64)
    {
        return Ok(None);
    }

    let reorder = || {
        let matrix = matrix.as_ref()?;
        let order = by_row_length(matrix.pattern());
        Some((
            Bounded { matrix: order.reorder(matrix.csr()).for_kernel().pass_by_pass(), bound: request.bound },
            order,
        ))
    };
    let (filter, reordered) = rayon::join(|| choose_filter(request, counter), reorder);
    let Some(filter) = filter? else { return Ok(None) };
    let (operator, order): (&dyn LinearOperator<T>, _) = match &reordered {
        Some((operator, order)) => (operator, Some(order)),
        None => (request.operator, None),
    };

    let null = request.null_space(order);
    let lanczos = Lanczos { request, operator, filter, null, basis: zeros(n, capacity) };
    let transposed = match lanczos.run(resources) {
        Ok(Some(transposed)) => transposed,
        // After a breakdown, subspace iteration takes over.
        Ok(None) | Err(Error::Numerical(_)) => return Ok(None),
        Err(error) => return Err(error),
    };
    let mut block = Block::zeros(n, transposed.nrows());
    for (node, row) in block.as_mut_slice().chunks_exact_mut(transposed.nrows()).enumerate() {
        row.copy_from_slice(transposed.col_as_slice(order.map_or(node, |order| order.position(node))));
    }
    Ok(Some(block))
}

struct Lanczos<'a, T: Scalar> {
    request: &'a Request<'a, T>,
    /// B, perhaps with its rows reordered. The `null` vector and the `basis` are in the same order.
    operator: &'a dyn LinearOperator<T>,
    filter: ChebyshevFilter<'static, T>,
    null: Mat<T>,
    basis: Mat<T>,
}

impl<T: Scalar> Lanczos<'_, T> {
    /// The Ritz vectors as rows, if they converge before the basis is full and no high multiplicity is seen.
    fn run(mut self, resources: &Resources) -> Result<Option<Mat<T>>> {
        let count = self.request.count;
        let (n, capacity) = self.basis.shape();
        let mut projected = Mat::<T>::zeros(capacity, capacity);
        let mut blocks = [Block::from_fn(n, WIDTH, |i, j| random(n, i, j)), Block::zeros(n, WIDTH)];
        self.append(0, &mut blocks[0])?;
        // Nothing converges before the basis has twice the wanted vectors and a few blocks more.
        let mut next_test = 2 * count + 4 * WIDTH;
        for size in (WIDTH..capacity).step_by(WIDTH) {
            let coefficients = self.extend(size, &mut blocks)?;
            let last_block = size - WIDTH;
            projected.submatrix_mut(last_block, last_block, 2 * WIDTH, WIDTH).copy_from(&coefficients);
            if size < next_test.min(capacity - WIDTH) {
                continue;
            }

            // Negated, the Ritz values of p(B) ascend as those of B do.
            let Eigenpairs { values, vectors } = small((-projected.get(..size, ..size)).as_ref())?;
            let is_above_cut = -values[count - 1] < 1.0;
            if is_above_cut || may_hide_multiplicity(&values, count) {
                return Ok(None);
            }
            // A Ritz vector's residual is its part in the last block, times the coupling to the next.
            let residuals = product(coefficients.get(WIDTH.., ..), vectors.get(last_block.., ..count));
            let relative =
                residuals.col_iter().zip(&values).map(|(residual, value)| residual.norm_l2() / -value);
            let worst = self.request.bound * relative.fold(0.0, f64::max);
            let target = self.request.target_residual(self.eigenvalue_with_gain(-values[count - 1]));
            if worst <= target {
                let kept = vectors.get(.., ..block_width(count));
                return Ok(Some(product(kept.transpose(), self.basis.get(.., ..size).transpose())));
            }
            resources.report(STAGE, worst.ln() / target.ln())?;
            next_test = size + WIDTH * ((worst / target).ln() / MAX_GAIN_PER_BLOCK).ceil() as usize;
        }
        Ok(None)
    }

    /// One Lanczos step. The first of the `blocks` is the last block of a basis of this `size`, and becomes the next.
    /// It returns the coefficients of p(B) times the last block, in that block and in the next.
    fn extend(&mut self, size: usize, blocks: &mut [Block<T>; 2]) -> Result<Mat<T>> {
        advance(self.operator, self.filter.map(), 0..self.filter.degree, blocks, &|_| Ok(()))?;
        let [next, filtered] = blocks;
        filtered.as_mut_slice().copy_from_slice(next.as_slice());
        self.append(size, next)?;
        Ok(inner(self.basis.subcols(size - WIDTH, 2 * WIDTH), filtered.as_mat()))
    }

    /// Makes the `block` orthonormal to the first `size` columns of the basis, and puts it after them.
    fn append(&mut self, size: usize, block: &mut Block<T>) -> Result<()> {
        // But for rounding, only the last two blocks have a share in it.
        deflate(block.as_mat_mut(), &[self.basis.get(.., size.saturating_sub(2 * WIDTH)..size)]);
        let (rough, _) = whitening(block.as_mat())?;
        rotate(block.as_mat_mut(), rough.as_ref());
        // The reorthogonalisation.
        let earlier: [MatRef<'_, T>; 2] = [self.null.as_ref(), self.basis.get(.., ..size)];
        let fine = orthonormalize(block.as_mat_mut(), &earlier)?;
        rotate(block.as_mat_mut(), fine.as_ref());
        block.store(self.basis.subcols_mut(size, WIDTH));
        Ok(())
    }

    /// The eigenvalue of B at which the filter has this value, which is above 1. There Tₖ(x) = cosh(k·acosh x).
    fn eigenvalue_with_gain(&self, gain: f64) -> f64 {
        let x = (gain.acosh() / self.filter.degree as f64).cosh();
        let map = self.filter.map();
        (x - map.shift) / map.scale
    }
}

/// Whether one of the first `count` negated Ritz `values` starts a whole block's width of nearly equal ones.
fn may_hide_multiplicity(values: &[f64], count: usize) -> bool {
    values.windows(WIDTH).take(count).any(|run| run[WIDTH - 1] - run[0] <= -MAY_BE_EQUAL * run[0])
}

/// A filter that damps all but a few times as many eigenvalues as are wanted. There is none if those lie too near 0, or
/// too near each other, to be told apart by a few moments.
fn choose_filter<T: Scalar>(
    request: &Request<'_, T>,
    counter: Option<EigenvalueCounter>,
) -> Result<Option<ChebyshevFilter<'static, T>>> {
    /// A cut that is nearer to the wanted eigenvalues than this ratio means a dense cluster, and a very high degree.
    const MIN_CUT_OVER_WANTED: f64 = 1.15;

    let counter = counter.map_or_else(|| EigenvalueCounter::new(request), Ok)?;
    if counter.crowd_at_zero(request.count) {
        return Ok(None);
    }
    let wanted = counter.angle_with(request.count);
    let cut = counter.angle_with(PASSED_OVER_WANTED * request.count);
    Ok(match (wanted, cut) {
        (Some(wanted), Some(cut)) if cut > MIN_CUT_OVER_WANTED * wanted => {
            // For small angles, this is the growth rate at the last wanted eigenvalue.
            let rate = (cut * cut - wanted * wanted).sqrt();
            Some(ChebyshevFilter {
                bound: request.bound,
                inverse: None,
                cut: request.bound * (cut / 2.0).sin().powi(2),
                degree: (FILTER_GAIN / rate).ceil() as usize,
                deflate_every: usize::MAX,
            })
        }
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use num_complex::Complex64;

    use super::*;
    use crate::linalg::SparseMatrix;
    use crate::linalg::dense::eigenvalues;
    use crate::linalg::lowest::solve;

    /// A Laplacian of a grid with `legs` equal paths at its corner, whose lowest eigenvalue has the multiplicity `legs` − 1.
    fn spider<T: Scalar>(legs: usize) -> SparseMatrix<T> {
        let (side, body, length) = (36, 36 * 37, 12);
        let mut neighbors = vec![Vec::new(); body + legs * length];
        let across = (1..body).filter(|i| i % side > 0).map(|i| (i - 1, i));
        let down = (side..body).map(|i| (i - side, i));
        let along = (body..neighbors.len()).map(|i| (if (i - body) % length == 0 { 0 } else { i - 1 }, i));
        for (i, j) in across.chain(down).chain(along) {
            let twist = if j < body && j - i == 1 && i / side % 2 == 0 { 0.1 } else { 0.0 };
            let entry = -T::from_parts(1.0, twist).phase();
            neighbors[i].push((j, entry.over(16.0)));
            neighbors[j].push((i, Scalar::conjugate(entry).over(16.0)));
        }
        SparseMatrix::from_rows(neighbors.len(), |i, row| {
            row.extend(&neighbors[i]);
            row.push((i, T::from(neighbors[i].len() as f64 / 16.0)));
        })
    }

    /// Whether the short cut is taken. The eigenvalues must be right either way.
    fn is_taken<T: Scalar>(legs: usize) -> bool {
        let (matrix, resources) = (&spider::<T>(legs), &Resources::default());
        let request = Request {
            fineness: 1.0,
            operator: matrix,
            bound: 2.0,
            null: None,
            smooth: None,
            count: 14,
            tolerance: 1e-10,
            cluster_width: 1e-13,
        };
        let (pairs, all) =
            (solve(&request, resources).unwrap().pairs, eigenvalues(matrix, &|_| Ok(())).unwrap());
        assert!(pairs.values.len() >= 14 && pairs.values.iter().zip(all).all(|(a, b)| (a - b).abs() < 1e-13));
        vectors(&request, None, resources).unwrap().is_some()
    }

    #[test]
    fn a_low_multiplicity_is_found_and_a_high_one_is_left_to_the_subspace() {
        assert!(is_taken::<f64>(4) && is_taken::<f64>(WIDTH) && is_taken::<Complex64>(4));
        assert!(!is_taken::<f64>(WIDTH + 1) && !is_taken::<f64>(13) && !is_taken::<Complex64>(13));
    }
}
