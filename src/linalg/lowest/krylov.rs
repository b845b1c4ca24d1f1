//! A short cut to the lowest pairs: Lanczos' recurrence on a narrow block, for a polynomial p(B) that favours them.
//!
//! It keeps all that it has seen, and so needs a third of the products that iterating on a subspace does. But it finds
//! no more copies of an eigenvalue than its block has columns, so it gives up where it finds that many.

use std::f64::consts::PI;

use faer::{Mat, MatRef};

use super::amplifier::Amplifier;
use super::order::Reordered;
use super::{Problem, block_width, target};
use crate::linalg::dense::{Eigenpairs, small};
use crate::linalg::orthogonalize::{deflate, inner, orthonormalize, random, rotate, whitening};
use crate::linalg::recurrence::{Block, Stencil};
use crate::linalg::{Scalar, product, zeros};
use crate::resources::Resources;

/// A row of the block fills a cache line.
const WIDTH: usize = 8;
/// For fewer pairs a subspace is as narrow, and for more the basis is too dear to keep orthogonal.
const COUNTS: std::ops::RangeInclusive<usize> = 8..=96;
/// The degree and the vectors with which eigenvalues are counted.
const MOMENTS: usize = 56;
const SAMPLES: usize = 4;
/// The logarithm of what p favours the last wanted eigenvalue by. More wastes products, and less lengthens the basis.
const GAIN: f64 = 5.0;
/// Values of p that are this close, relative to their size, may be copies.
const CLOSE: f64 = 1e-3;

/// [`block_width`] vectors, of which the first `count` are the lowest eigenvectors, if this way suits the problem.
pub(super) fn vectors<T: Scalar>(problem: &Problem<'_, T>, resources: &Resources) -> Option<Block<T>> {
    let Problem { matrix, bound, null, count, .. } = *problem;
    let (n, most) = (matrix.size(), (4 * count + 112).next_multiple_of(WIDTH));
    let bytes =
        n * (most + 2 * block_width(count)) * size_of::<T>() + 2 * matrix.nonzeros() * (4 + size_of::<T>());
    if !COUNTS.contains(&count) || n < 8 * most || resources.admit(bytes as f64, "", "").is_err() {
        return None;
    }
    let (polynomial, Reordered { matrix, order, places }) =
        rayon::join(|| polynomial(problem), || Reordered::new(matrix, |value| value));
    let (polynomial, stencil) = (polynomial?, Stencil::of_rows(&matrix));
    let (scale, shift) = polynomial.interval();

    let null = Mat::from_fn(n, null.iter().len(), |i, _| T::from(null.map_or(0.0, |null| null[order[i]])));

    // Vᴴp(B)V is block tridiagonal, for the basis V.
    let (mut basis, mut projected) = (zeros::<T>(n, most), Mat::<T>::zeros(most, most));
    let mut blocks = [Block::from_fn(n, WIDTH, |i, j| random(n, i, j)), Block::zeros(n, WIDTH)];
    extend(&mut basis, 0, &mut blocks[0], null.as_ref())?;
    let mut check = 2 * count + 4 * WIDTH;
    for size in (WIDTH..most).step_by(WIDTH) {
        stencil.advance(0..polynomial.degree, scale, shift, &mut blocks);
        let [next, image] = &mut blocks;
        image.as_mut_slice().copy_from_slice(next.as_slice());
        extend(&mut basis, size, next, null.as_ref())?;
        let last = size - WIDTH;
        let coefficients = inner(basis.subcols(last, 2 * WIDTH), image.as_mat(), false);
        projected.submatrix_mut(last, last, 2 * WIDTH, WIDTH).copy_from(&coefficients);
        if size < check.min(most - WIDTH) {
            continue;
        }

        // Negated, the values of p ascend as those of B do.
        let Eigenpairs { values, vectors } = small((-projected.get(..size, ..size)).as_ref()).ok()?;
        let has_copies =
            values.windows(WIDTH).take(count).any(|run| run[WIDTH - 1] - run[0] <= -CLOSE * run[0]);
        if has_copies || values[count - 1] > -1.0 {
            return None;
        }
        let errors = product(coefficients.get(WIDTH.., ..), vectors.get(last.., ..count));
        let worst = errors.col_iter().zip(&values).map(|(error, value)| error.norm_l2() / -value);
        let worst = bound * worst.fold(0.0, f64::max);
        let goal = target(
            problem,
            (((-values[count - 1]).acosh() / polynomial.degree as f64).cosh() - shift) / scale,
        );
        if worst <= goal {
            let ritz =
                product(vectors.get(.., ..block_width(count)).transpose(), basis.get(.., ..size).transpose());
            drop(basis);
            let mut block = Block::zeros(n, ritz.nrows());
            for (row, &place) in block.as_mut_slice().chunks_exact_mut(ritz.nrows()).zip(&places) {
                row.copy_from_slice(ritz.col_as_slice(place));
            }
            return Some(block);
        }
        resources.report("finding the lowest frequencies", worst.ln() / goal.ln());
        // A step seldom gains more than this, and a check costs as much as one.
        check = size + WIDTH * ((worst / goal).ln() / 3.5).ceil() as usize;
    }
    None
}

/// Makes the `block` orthonormal to the first `size` columns of the `basis`, and puts it after them.
fn extend<T: Scalar>(
    basis: &mut Mat<T>,
    size: usize,
    block: &mut Block<T>,
    null: MatRef<'_, T>,
) -> Option<()> {
    // But for rounding, only the last two blocks have a share in it.
    deflate(block.as_mat_mut(), &[basis.get(.., size.saturating_sub(2 * WIDTH)..size)]);
    let (rough, _) = whitening(block.as_mat()).ok()?;
    rotate(block.as_mat_mut(), rough.as_ref());
    let fine = orthonormalize(block.as_mat_mut(), &[null, basis.get(.., ..size)]).ok()?;
    rotate(block.as_mat_mut(), fine.as_ref());
    block.store(basis.subcols_mut(size, WIDTH), 1, |_, entry| entry);
    Some(())
}

/// A polynomial that damps all but about four times as many eigenvalues as are wanted. There is none if those lie too
/// near 0, or too near each other, to be told apart by a few moments.
fn polynomial<T: Scalar>(problem: &Problem<'_, T>) -> Option<Amplifier<'static, T>> {
    let Problem { matrix, bound, count, .. } = *problem;
    let (n, stencil) = (matrix.size(), Stencil::new(matrix, |_| [1.0, -2.0 / bound]));
    let samples = Block::from_fn(n, SAMPLES, |i, j| random(n, i, j));
    let moments = stencil.moments(samples, &vec![n as f64 / SAMPLES as f64; n], MOMENTS, &|_| ());
    // How many eigenvalues are below bound·sin²(angle/2), by the Chebyshev series of a step under Hann's window.
    let below = |angle: f64| {
        let step = |k: f64| if k == 0.0 { angle / PI } else { 2.0 * (k * angle).sin() / (k * PI) };
        let damped = |k: f64| step(k) * (PI * k / (2 * MOMENTS + 2) as f64).cos().powi(2);
        let terms = moments.iter().flat_map(|own| own.iter().enumerate());
        terms.map(|(k, moment)| damped(k as f64) * moment).sum::<f64>()
    };
    let angle = |count: usize| (1..200).map(|i| f64::from(i) * 0.005).find(|&at| below(at) >= count as f64);
    let (wanted, cut) = (angle(count)?, angle(4 * count)?);
    (cut > 0.12 && cut > 1.15 * wanted).then(|| Amplifier {
        bound,
        inverse: None,
        cut: bound * (cut / 2.0).sin().powi(2),
        degree: (GAIN / (cut * cut - wanted * wanted).sqrt()).ceil() as usize,
        deflate_every: usize::MAX,
    })
}

#[cfg(test)]
mod tests {
    use num_complex::Complex64;

    use super::*;
    use crate::linalg::SparseMatrix;
    use crate::linalg::dense::eigenvalues;
    use crate::linalg::lowest::solve;

    /// A Laplacian of a grid with `legs` equal paths at its corner, whose lowest eigenvalue has one copy fewer.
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
        let problem = Problem { matrix, bound: 2.0, null: None, count: 14, tolerance: 1e-10, same: 1e-13 };
        let (pairs, all) =
            (solve(&problem, resources).unwrap().0, eigenvalues(matrix, None, &|_| Ok(())).unwrap());
        assert!(pairs.values.len() >= 14 && pairs.values.iter().zip(all).all(|(a, b)| (a - b).abs() < 1e-13));
        vectors(&problem, resources).is_some()
    }

    #[test]
    fn few_copies_are_found_and_many_are_left_to_the_subspace() {
        assert!(is_taken::<f64>(4) && is_taken::<f64>(WIDTH) && is_taken::<Complex64>(4));
        assert!(!is_taken::<f64>(WIDTH + 1) && !is_taken::<f64>(13) && !is_taken::<Complex64>(13));
    }
}
