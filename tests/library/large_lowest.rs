//! The three methods for the lowest pairs of a large matrix, against closed forms.

use std::f64::consts::{PI, TAU};

use spectral_gcn::faer::Mat;
use spectral_gcn::operator::{self, FnOperator, LowestPairs};
use spectral_gcn::{Graph, Nodes, SparseMatrix, Spectrum, SpectrumOptions};

use crate::canonical::{assert_same_basis, reordered};
use crate::support::*;

/// The lowest `count` of all sums of a value from each list.
fn lowest_sums(lists: &[Vec<f64>], count: usize) -> Vec<f64> {
    let add = |sums: Vec<f64>, list: &Vec<f64>| {
        sums.iter().flat_map(|sum| list.iter().map(move |value| sum + value)).collect()
    };
    let mut sums: Vec<f64> = lists.iter().fold(vec![0.0], add);
    sums.sort_by(f64::total_cmp);
    sums[..count].to_vec()
}

fn cycle_spectrum(n: usize) -> Vec<f64> {
    (0..n).map(|k| 2.0 - 2.0 * (TAU * k as f64 / n as f64).cos()).collect()
}

#[track_caller]
fn assert_lowest(graph: &Graph, expected: &[f64], method: &str) -> Spectrum {
    let spectrum = Spectrum::lowest(&combinatorial(graph), expected.len()).unwrap();
    assert_close(spectrum.eigenvalues(), expected, 1e-12);
    assert!(spectrum.notes()[0].to_string().contains(method), "{:?}", spectrum.notes());
    spectrum
}

#[test]
fn a_small_factor_finds_more_copies_than_its_panel_has_columns() {
    // Most eigenvalues of this torus have eight copies, and a panel has four columns.
    let torus = product(&cycle(80), &cycle(80));
    let expected = lowest_sums(&[cycle_spectrum(80), cycle_spectrum(80)], 37);
    let spectrum = assert_lowest(&torus, &expected, "shift-invert");
    assert_same_basis(&spectrum, &assert_lowest(&reordered(&torus, 7), &expected, "shift-invert"), 1e-6);
}

#[test]
fn slices_of_the_spectrum_skip_nothing() {
    let grid = product(&path(75), &path(75));
    assert_lowest(&grid, &lowest_sums(&[path_spectrum(75), path_spectrum(75)], 330), "shift-invert");
    let torus = product(&cycle(72), &cycle(72));
    assert_lowest(&torus, &lowest_sums(&[cycle_spectrum(72), cycle_spectrum(72)], 241), "shift-invert");
}

#[test]
fn multigrid_finds_every_copy_in_a_volume() {
    let bar = product(&path(24), &product(&path(24), &path(240)));
    let expected = lowest_sums(&[path_spectrum(24), path_spectrum(24), path_spectrum(240)], 12);
    // Without room for a factor, the answer is the same.
    let mut options = SpectrumOptions::default();
    options.count = Some(12);
    options.resources = options.resources.with_max_memory(220 << 20);
    let spectrum = Spectrum::with(&combinatorial(&bar), &options).unwrap();
    assert_close(spectrum.eigenvalues(), &expected, 1e-12);
    assert!(spectrum.notes()[0].to_string().contains("multigrid"), "{:?}", spectrum.notes());
}

#[test]
fn a_hub_with_thousands_of_legs_ends_inside_their_eigenspace() {
    let legs =
        (0..2000).flat_map(|leg| [(0, 3 * leg + 1), (3 * leg + 1, 3 * leg + 2), (3 * leg + 2, 3 * leg + 3)]);
    let of_a_leg = 2.0 - 2.0 * (PI / 7.0).cos();
    let spectrum = assert_lowest(&graph(6001, legs), &[0.0, of_a_leg, of_a_leg], "shift-invert");
    assert!(spectrum.notes()[1].is_warning());
}

fn tridiagonal(n: usize, diagonal: f64, beside: f64) -> SparseMatrix {
    let rows: Vec<Vec<usize>> = (0..n).map(|i| (i.saturating_sub(1)..n.min(i + 2)).collect()).collect();
    let offsets: Vec<usize> = (0..=n).map(|i| (3 * i).saturating_sub(1) - usize::from(i == n)).collect();
    let entries = rows
        .iter()
        .enumerate()
        .flat_map(|(i, row)| row.iter().map(move |&j| if i == j { diagonal } else { beside }));
    SparseMatrix::from_csr(&offsets, &rows.concat(), &entries.collect::<Vec<f64>>()).unwrap()
}

/// Checks the pairs of linear elements on a string with fixed ends.
#[track_caller]
fn assert_string(pairs: LowestPairs, mass: &SparseMatrix) {
    let count = pairs.values.len();
    let cosine = |k: usize| (PI * k as f64 / (mass.size() + 1) as f64).cos();
    let expected: Vec<f64> = (1..=count).map(|k| (2.0 - 2.0 * cosine(k)) / (4.0 + 2.0 * cosine(k))).collect();
    assert_close(&pairs.values, &expected, 1e-13);
    let gram = pairs.vectors.transpose() * mass.apply(pairs.vectors.as_ref()).unwrap();
    assert_same(gram.as_ref(), Mat::identity(count, count).as_ref(), 1e-12);
}

#[test]
fn a_sparse_mass_gives_the_finite_elements_closed_form() {
    for (n, count) in [(40, 40), (3000, 7), (3000, 130)] {
        let mass = tridiagonal(n, 4.0, 1.0);
        assert_string(operator::lowest_generalized(&tridiagonal(n, 2.0, -1.0), &mass, count).unwrap(), &mass);
    }
    let n = 400;
    let multiply = |x: &[f64], y: &mut [f64]| {
        for i in 0..n {
            y[i] = 2.0 * x[i] - x.get(i + 1).unwrap_or(&0.0) - x.get(i.wrapping_sub(1)).unwrap_or(&0.0);
        }
    };
    let mass = tridiagonal(n, 4.0, 1.0);
    assert_string(operator::lowest_generalized(&FnOperator::new(n, 4.0, multiply), &mass, 3).unwrap(), &mass);
}

#[test]
fn a_mass_that_is_not_positive_definite_is_refused() {
    for n in [10, 1000] {
        for mass in [tridiagonal(n, 1.0, 1.0), tridiagonal(n, 0.0, 1.0), tridiagonal(n + 1, 4.0, 1.0)] {
            let error = operator::lowest_generalized(&tridiagonal(n, 2.0, -1.0), &mass, 2).unwrap_err();
            assert!(error.to_string().starts_with("the mass matrix"), "{error}");
        }
    }
}

#[test]
fn a_penalty_on_the_boundary_does_not_swamp_the_lowest_eigenvalues() {
    let lowest = |n: usize, penalty: f64| {
        let string = tridiagonal(n, 2.0, -1.0);
        let offsets: Vec<usize> = (0..=n).map(|i| (3 * i).saturating_sub(1) - usize::from(i == n)).collect();
        let penalised = |(i, j, value)| (j, if i == j && (i == 0 || i == n - 1) { penalty } else { value });
        let (columns, values): (Vec<usize>, Vec<f64>) = string.entries().map(penalised).unzip();
        let mut options = SpectrumOptions::default();
        options.count = Some(4);
        let matrix = SparseMatrix::from_csr(&offsets, &columns, &values).unwrap();
        Spectrum::of_matrix(&Nodes::numbered(n).unwrap(), &matrix, None, &options).unwrap()
    };
    for penalty in [1e12, 1e30] {
        let spectrum = lowest(1000, penalty);
        assert_close(spectrum.eigenvalues(), &path_spectrum(999)[1..5], 1e-13);
        assert_eq!(spectrum.notes(), []);
    }
}

#[test]
fn an_entry_of_rounding_needs_no_mirror() {
    let n = 6000;
    let string = tridiagonal(n, 2.0, -1.0);
    let mut columns: Vec<usize> = string.entries().map(|(_, j, _)| j).collect();
    let mut values: Vec<f64> = string.entries().map(|(_, _, value)| value).collect();
    columns.push(0);
    values.push(1e-20);
    let offsets: Vec<usize> = (0..=n).map(|i| (3 * i).saturating_sub(1)).collect();
    let pairs = operator::lowest(&SparseMatrix::from_csr(&offsets, &columns, &values).unwrap(), 3).unwrap();
    assert_close(&pairs.values, &path_spectrum(n + 1)[1..4], 1e-14);
}

#[test]
fn a_matrix_as_it_stands_may_have_negative_eigenvalues() {
    for n in [10, 6000] {
        let mut options = SpectrumOptions::default();
        options.count = Some(4);
        let spectrum =
            Spectrum::of_matrix(&Nodes::numbered(n).unwrap(), &tridiagonal(n, 0.0, -1.0), None, &options)
                .unwrap();
        let expected: Vec<f64> = (1..=4).map(|k| -2.0 * (PI * k as f64 / (n + 1) as f64).cos()).collect();
        assert_close(spectrum.eigenvalues(), &expected, 1e-12);
    }
}
