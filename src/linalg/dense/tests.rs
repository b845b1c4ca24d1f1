//! Seeded stress tests against faer's solver.

use faer::{Mat, Side};
use num_complex::Complex64;
use pulp::Arch;

use super::*;
use crate::hash::noise;
use crate::linalg::{FORCED, product};

fn random<T: Scalar>(seed: usize, n: usize) -> Mat<T> {
    Mat::from_fn(n, n, |i, j| T::from_parts(noise(seed as u64, i, j), noise(!(seed as u64), i, j)))
}

fn with_spectrum<T: Scalar>(n: usize, value: impl Fn(usize) -> f64) -> Mat<T> {
    let q = random::<T>(n, n).qr().compute_thin_Q();
    product(Mat::from_fn(n, n, |i, j| q[(i, j)].times(value(j))).as_ref(), q.adjoint())
}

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
    Mat::from_fn(n, n, |i, j| match i < n - leaves {
        true if i == j + 1 || noise(8, i, j).abs() < 8.0 / n as f64 => entries[(i, j)].over(4.0),
        false if j == (n - i) / 2 => T::from(0.3),
        _ => T::ZERO,
    })
}

/// Holds every route against faer. It returns whether Lanczos' recurrence took part, with vectors and without.
#[track_caller]
fn check<T: Scalar>(name: &str, lower: Mat<T>) -> [bool; 2] {
    let n = lower.nrows();
    let a = Mat::from_fn(n, n, |i, j| {
        if i == j {
            T::from(lower[(i, i)].re())
        } else if i > j {
            lower[(i, j)]
        } else {
            lower[(j, i)].conjugate()
        }
    });
    // faer's eigenvalues alone come from QR steps, whose own error passes 1e-13 at these sizes.
    let oracle: Vec<f64> = a
        .self_adjoint_eigen(Side::Lower)
        .unwrap()
        .S()
        .column_vector()
        .iter()
        .map(|value| value.re())
        .collect();
    let sparse = SparseMatrix::from_rows(n, |i, row| row.extend((0..n).map(|j| (j, a[(i, j)]))));
    let agrees = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        assert_eq!(values.len(), n);
        let error = values.iter().zip(&oracle).fold(0.0f64, |most, (a, b)| most.max((a - b).abs()));
        assert!(error < 1e-13, "{name} of {n}: {error:e}");
    };
    let decomposes = |pairs: Result<Eigenpairs<T>>| {
        let Eigenpairs { values, vectors: u } = pairs.unwrap();
        let residual = (product(a.as_ref(), u.as_ref())
            - Mat::from_fn(n, n, |i, j| u[(i, j)].times(values[j])))
        .norm_max();
        let skew = (product(u.adjoint(), u.as_ref()) - Mat::<T>::identity(n, n)).norm_max();
        assert!(
            residual < 2e-14 && skew < 2e-14 && values.is_sorted(),
            "{name} of {n}: {residual:e}, {skew:e}"
        );
        agrees(values);
    };
    decomposes(decompose(&sparse, None, &|_| ()));
    if n <= TINY {
        let reduction =
            Reduction::new(Hermitian::new(n, |j, column| column.copy_from_slice(a.col_as_slice(j))), &|_| ());
        decomposes(diagonalize(reduction, &|_| ()));
    }
    agrees(eigenvalues(&sparse, None, &|_| ()).unwrap());
    let full =
        start::reduction(&sparse, None, &|_| ()).map(|reduction| decomposes(diagonalize(reduction, &|_| ())));
    let alone = start::tridiagonal(&sparse, None, &|_| ()).unwrap();
    [full.is_some(), alone.map(|[d, e]| agrees(divide::solve(&d, &e, false).unwrap().0)).is_some()]
}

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

/// These are large enough for far poles.
#[test]
fn lanczos_starts_sparse_matrices_and_leaves_repeated_eigenvalues_to_reflections() {
    on(Arch::new(), 2, || {
        assert_eq!(check("scattered", scattered::<f64>(1200, 0)), [true; 2]);
        assert_eq!(check("a few copies", scattered::<f64>(1001, 60)), [true; 2]);
        for leaves in [6, 8, 10] {
            assert_eq!(check("hardly a copy", scattered::<f64>(300, leaves)), [true; 2]);
        }
        assert_eq!(check("many copies", scattered::<f64>(900, 400)), [true, false]);
        assert_eq!(check("complex", scattered::<Complex64>(410, 20)), [true; 2]);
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
