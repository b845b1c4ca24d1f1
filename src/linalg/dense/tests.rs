//! Seeded stress tests against faer's solver.

use std::cell::Cell;
use std::cmp::Ordering;

use faer::{Mat, Side};
use num_complex::Complex64;
use pulp::Arch;

use super::*;
use crate::hash::noise;
use crate::linalg::{FORCED, product};

fn random<T: Scalar>(seed: usize, n: usize) -> Mat<T> {
    Mat::from_fn(n, n, |i, j| T::from_parts(noise(seed as u64, i, j), noise(!(seed as u64), i, j)))
}

/// A matrix with these eigenvalues and random eigenvectors.
fn with_spectrum<T: Scalar>(n: usize, value: impl Fn(usize) -> f64) -> Mat<T> {
    let q = random::<T>(n, n).qr().compute_thin_Q();
    product(Mat::from_fn(n, n, |i, j| q[(i, j)].times(value(j))).as_ref(), q.adjoint())
}

/// Random entries within `width` of the diagonal, scaled to a norm near 1.
fn banded<T: Scalar>(n: usize, width: usize) -> Mat<T> {
    let entries = random::<T>(width, n);
    Mat::from_fn(n, n, |i, j| {
        if i.abs_diff(j) <= width { entries[(i, j)].over((width as f64 + 1.0).sqrt()) } else { T::ZERO }
    })
}

/// Copies of Wilkinson's matrix of 21 rows, joined by `glue`.
fn glued<T: Scalar>(n: usize, glue: f64) -> Mat<T> {
    let entry = |i: usize, j: usize| match i.abs_diff(j) {
        0 => (i % 21).abs_diff(10) as f64 / 10.0,
        1 if i.max(j).is_multiple_of(21) => glue,
        1 => 0.1,
        _ => 0.0,
    };
    Mat::from_fn(n, n, |i, j| T::from(entry(i, j)))
}

/// A few entries in each row. Equal entries on the last `leaves` rows, two to a neighbour, repeat an eigenvalue.
fn scattered<T: Scalar>(n: usize, leaves: usize) -> Mat<T> {
    let entries = random::<T>(7, n);
    Mat::from_fn(n, n, |i, j| {
        if i >= n - leaves {
            return if j == (n - i) / 2 { T::from(0.3) } else { T::ZERO };
        }
        // A path keeps the rows connected, and each has about eight other entries.
        let is_entry = i == j + 1 || noise(8, i, j).abs() < 8.0 / n as f64;
        if is_entry { entries[(i, j)].over(4.0) } else { T::ZERO }
    })
}

/// The normalized Laplacian of the Cartesian product of a clique and a star, with a few `weak` edges. Its eigenvalues nearly repeat.
fn clique_times_star(n: usize, weak: f64, seed: u64) -> Mat<f64> {
    const STAR: usize = 20;
    let adjacency = mirrored(&Mat::from_fn(n, n, |i, j| {
        let is_edge = if i / STAR == j / STAR { j % STAR == 0 } else { i % STAR == j % STAR };
        let weight = if noise(seed, i, j) < -0.9 { weak } else { 1.0 };
        if is_edge && i > j { weight } else { 0.0 }
    }));
    let degrees: Vec<f64> = adjacency.col_iter().map(|column| column.sum()).collect();
    Mat::from_fn(n, n, |i, j| f64::from(i == j) - adjacency[(i, j)] / (degrees[i] * degrees[j]).sqrt())
}

/// The Hermitian matrix that has this `lower` triangle.
fn mirrored<T: Scalar>(lower: &Mat<T>) -> Mat<T> {
    Mat::from_fn(lower.nrows(), lower.ncols(), |i, j| match i.cmp(&j) {
        Ordering::Equal => T::from(lower[(i, i)].re()),
        Ordering::Greater => lower[(i, j)],
        Ordering::Less => lower[(j, i)].conjugate(),
    })
}

fn to_sparse<T: Scalar>(a: &Mat<T>) -> SparseMatrix<T> {
    SparseMatrix::from_rows(a.nrows(), |i, row| row.extend((0..a.ncols()).map(|j| (j, a[(i, j)]))))
}

/// A test matrix and faer's eigenvalues of it.
struct Case<'a, T> {
    name: &'a str,
    matrix: Mat<T>,
    expected: Vec<f64>,
}

impl<'a, T: Scalar> Case<'a, T> {
    fn new(name: &'a str, matrix: Mat<T>) -> Self {
        // faer's eigenvalues alone come from QR steps, whose error passes 1e-13 at these sizes. So it finds vectors too.
        let decomposition = matrix.self_adjoint_eigen(Side::Lower).unwrap();
        let expected = decomposition.S().column_vector().iter().map(|value| value.re()).collect();
        Self { name, matrix, expected }
    }

    #[track_caller]
    fn assert_values(&self, values: &[f64]) {
        assert_eq!(values.len(), self.expected.len());
        assert!(values.is_sorted());
        let error = values.iter().zip(&self.expected).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        assert!(error < 1e-13, "{} of {}: {error:e}", self.name, values.len());
    }

    #[track_caller]
    fn assert_pairs(&self, pairs: Result<Eigenpairs<T>>) {
        let Eigenpairs { values, vectors: u } = pairs.unwrap();
        let n = self.matrix.nrows();
        let u_lambda = Mat::from_fn(n, n, |i, j| u[(i, j)].times(values[j]));
        let residual = (product(self.matrix.as_ref(), u.as_ref()) - u_lambda).norm_max();
        let orthogonality = (product(u.adjoint(), u.as_ref()) - Mat::<T>::identity(n, n)).norm_max();
        assert!(
            residual < 2e-14 && orthogonality < 2e-14,
            "{} of {n}: {residual:e}, {orthogonality:e}",
            self.name
        );
        self.assert_values(&values);
    }
}

/// Compares the solver with faer, and so too the routes that it would not choose for this matrix. Returns whether Lanczos'
/// recurrence got far enough to start the reduction.
#[track_caller]
fn check<T: Scalar>(name: &str, lower: Mat<T>) -> bool {
    let case = Case::new(name, mirrored(&lower));
    let sparse = to_sparse(&case.matrix);
    case.assert_pairs(decompose(&sparse, None, &unreported));
    if sparse.size() <= MAX_FAER_SIZE {
        let reduction = Reduction::new(to_hermitian(&sparse, None), &unreported).unwrap();
        case.assert_pairs(diagonalize(reduction, &unreported));
    }
    case.assert_values(&eigenvalues(&sparse, &unreported).unwrap());
    let mut narrowed = to_band(&sparse, &narrowest_band(sparse.pattern()));
    narrowed.narrow(&unreported).unwrap();
    for band in lanczos::band(&sparse, &unreported).unwrap().into_iter().chain([narrowed]) {
        case.assert_values(
            &divide::eigenvalues(&two_stage::tridiagonalize(band, &unreported).unwrap()).unwrap(),
        );
    }
    let Some((tridiagonal, basis)) = lanczos::reduction(&sparse, None, &unreported).unwrap() else {
        return false;
    };
    case.assert_pairs(diagonalize_in_place(&tridiagonal, basis));
    true
}

/// Checks matrices with clustered, graded and repeated eigenvalues at each of these `sizes`.
fn stress<T: Scalar>(sizes: &[usize]) {
    for &n in sizes {
        check("random", banded::<T>(n, n));
        check("clustered", with_spectrum::<T>(n, |j| (j % 3) as f64 + 1e-15 * j as f64));
        check("nearly clustered", with_spectrum::<T>(n, |j| (j % 2) as f64 + 1e-11 * j as f64));
        check("graded", with_spectrum::<T>(n, |j| 0.5f64.powi(j as i32)));
        check(
            "graded rows",
            Mat::from_fn(n, n, |i, j| T::from(noise(0, i, j) * 0.3f64.powi((i + j) as i32))),
        );
        check("zero", Mat::<T>::zeros(n, n));
        check("scattered", scattered::<T>(n, n / 4));
        for (glue, width) in [(0.0, 1), (1e-15, 31), (1e-8, 33), (1e-3, 47)] {
            check("glued", glued::<T>(n, glue));
            check("banded", banded::<T>(n, width));
        }
    }
}

/// Runs `work` on this many threads, with these vector instructions.
fn on(arch: Arch, threads: usize, work: impl FnOnce() + Send) {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(move |_| FORCED.set(Some(arch)));
    pool.build().unwrap().install(work);
}

#[test]
fn hard_spectra_around_each_block_boundary() {
    on(Arch::new(), 1, || {
        stress::<f64>(&[
            1, 2, 3, 7, 8, 9, 31, 32, 33, 34, 47, 48, 63, 64, 65, 66, 97, 127, 128, 129, 130, 193, 194,
        ])
    });
    on(Arch::new(), 3, || stress::<f64>(&[5, 49, 96, 192, 257, 385]));
    on(Arch::new(), 2, || stress::<Complex64>(&[1, 2, 9, 33, 34, 65, 130, 200]));
}

#[test]
fn matrices_that_threads_share() {
    on(Arch::new(), 3, || _ = check("random", banded::<f64>(850, 850)));
    on(Arch::new(), 2, || _ = check("banded", banded::<f64>(700, 150)));
}

/// These are also large enough for the merges to interpolate their far poles.
#[test]
fn lanczos_starts_sparse_matrices_and_leaves_repeated_eigenvalues_to_reflections() {
    on(Arch::new(), 2, || {
        assert!(check("scattered", scattered::<f64>(1200, 0)));
        assert!(check("a small multiplicity", scattered::<f64>(1001, 60)));
        for leaves in [6, 8, 10] {
            assert!(check("a tiny multiplicity", scattered::<f64>(300, leaves)));
        }
        assert!(check("a large multiplicity", scattered::<f64>(900, 400)));
        assert!(check("complex", scattered::<Complex64>(410, 20)));
        check("glued", glued::<f64>(1100, 1e-8));
        check(
            "graded",
            Mat::from_fn(1100, 1100, |i, j| f64::from(i - j.min(i) < 2) * 0.97f64.powi(i as i32)),
        );
    });
}

#[test]
fn narrower_vector_instructions_give_the_same() {
    #[cfg(target_arch = "x86_64")]
    let narrow = pulp::x86::V3::try_new().map(Arch::V3);
    #[cfg(not(target_arch = "x86_64"))]
    let narrow = None;
    for arch in narrow.into_iter().chain([Arch::Scalar]) {
        on(arch, 2, || stress::<f64>(&[3, 33, 66, 131, 200]));
        on(arch, 1, || stress::<Complex64>(&[34, 70]));
    }
}

/// Cancels `work` at its first report of progress, and then at later and later ones.
fn assert_stops_when_cancelled(work: &dyn Fn(Progress<'_>) -> Result<()>) {
    let reports = Cell::new(0);
    let cancel_at = |last: usize| {
        reports.set(0);
        work(&|_| {
            reports.set(reports.get() + 1);
            if reports.get() == last { Err(Error::Cancelled) } else { Ok(()) }
        })
    };
    cancel_at(usize::MAX).unwrap();
    let total = reports.get();
    for last in [1, total / 2, total * 3 / 4, total - 1, total] {
        assert!(matches!(cancel_at(last), Err(Error::Cancelled)));
        assert_eq!(reports.get(), last);
    }
}

#[test]
fn an_error_from_the_progress_ends_the_work_at_once() {
    let matrix = to_sparse(&mirrored(&scattered::<f64>(300, 0)));
    assert_stops_when_cancelled(&|progress| decompose(&matrix, None, progress).map(drop));
    assert_stops_when_cancelled(&|progress| eigenvalues(&matrix, progress).map(drop));
    assert_stops_when_cancelled(&|progress| lanczos::reduction(&matrix, None, progress).map(drop));
}

#[test]
fn progress_does_not_fall_when_the_recurrence_gives_up() {
    let matrix = to_sparse(&mirrored(&scattered::<f64>(900, 600)));
    assert!(lanczos::band(&matrix, &unreported).unwrap().is_none());
    let last = Cell::new(0.0);
    let rising = |done: f64| {
        assert!(done >= last.replace(done));
        Ok(())
    };
    eigenvalues(&matrix, &rising).unwrap();
}

#[test]
fn small_pivots_in_block_lanczos_cost_no_digits() {
    for (seed, weak) in (0..15).zip([0.5, 1e-6, 1e-12].into_iter().cycle()) {
        let matrix = to_sparse(&clique_times_star(700, weak, seed));
        let expected = decompose(&matrix, None, &unreported).unwrap().values;
        let values = eigenvalues(&matrix, &unreported).unwrap();
        let error = values.iter().zip(&expected).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        assert!(error < 2e-14, "{seed}: {error:e}");
    }
}
