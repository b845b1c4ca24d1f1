//! Spectra that are known exactly, and those that other tools get wrong.

use std::f64::consts::TAU;

use spectral_gcn::{
    Eigenvalues, Error, GraphBuilder, Laplacian, Nodes, Resources, SelfLoops, Spectrum, SpectrumOptions,
};

use crate::support::*;

#[test]
fn paths_of_sizes_around_each_block_boundary() {
    for n in [1, 2, 3, 7, 8, 9, 31, 32, 33, 64, 65, 127, 128, 129, 130, 257, 600] {
        assert_decomposes(&combinatorial(&path(n)), path_spectrum(n));
    }
}

#[test]
fn cycles() {
    for n in [3, 4, 12, 301] {
        let expected =
            |top: f64| (0..n).map(|k| top * (1.0 - (TAU * k as f64 / n as f64).cos()) / 2.0).collect();
        assert_decomposes(&combinatorial(&cycle(n)), expected(4.0));
        assert_decomposes(&cycle(n).laplacian(Laplacian::Normalized), expected(2.0));
    }
}

#[test]
fn stars_and_complete_graphs() {
    let n = 400;
    let with_ones = |top: f64| [vec![0.0, top], vec![1.0; n - 2]].concat();
    assert_decomposes(&combinatorial(&star(n)), with_ones(n as f64));
    assert_decomposes(&star(n).laplacian(Laplacian::Normalized), with_ones(2.0));
    let complete = graph(n, (0..n).flat_map(|i| (0..i).map(move |j| (i, j))));
    assert_decomposes(&combinatorial(&complete), [vec![0.0], vec![n as f64; n - 1]].concat());
}

#[test]
fn grids_and_hypercubes() {
    let sums = path_spectrum(24).into_iter().flat_map(|a| path_spectrum(24).into_iter().map(move |b| a + b));
    assert_decomposes(&combinatorial(&product(&path(24), &path(24))), sums.collect());
    assert_decomposes(
        &combinatorial(&hypercube(9)),
        (0..512u32).map(|i| 2.0 * f64::from(i.count_ones())).collect(),
    );
}

#[test]
fn a_directed_cycle_shifts_its_frequencies_by_the_charge() {
    for (n, q) in [(3, 0.25), (150, 0.1), (560, 0.25)] {
        let laplacian = directed(n, (0..n).map(|i| (i, (i + 1) % n, 1.0)))
            .magnetic_laplacian(Laplacian::Normalized, q)
            .unwrap();
        assert_decomposes(
            &laplacian,
            (0..n).map(|k| 1.0 - (TAU * (k as f64 / n as f64 + q)).cos()).collect(),
        );
    }
}

#[test]
fn the_scale_of_the_weights_costs_no_accuracy() {
    for weight in [1e-290, 1e-14, 1e12, 1e290] {
        let graph = weighted(300, (1..300).map(|i| (i - 1, i, weight)));
        assert_decomposes(
            &combinatorial(&graph),
            path_spectrum(300).iter().map(|value| value * weight).collect(),
        );
    }
}

#[test]
fn a_light_component_keeps_its_eigenvalues_beside_a_heavy_one() {
    let values = Eigenvalues::full(&combinatorial(&weighted(5, [(0, 1, 1e6), (2, 3, 1e-12), (3, 4, 1e-12)])))
        .unwrap()
        .values;
    assert_close(&values[..4], &[0.0, 0.0, 1e-12, 3e-12], 1e-24);
}

#[test]
fn self_loops_count_by_the_named_convention() {
    for (rule, top) in [(SelfLoops::Once, 1.5), (SelfLoops::Twice, 4.0 / 3.0), (SelfLoops::Drop, 2.0)] {
        let builder =
            GraphBuilder::new(Nodes::numbered(2).unwrap()).self_loops(rule).edges([(0, 1, 1.0), (0, 0, 1.0)]);
        assert_decomposes(&builder.build().unwrap().value.laplacian(Laplacian::Normalized), vec![0.0, top]);
    }
}

#[test]
fn an_isolated_node_has_the_eigenvalue_zero() {
    assert_decomposes(&graph(3, [(0, 1)]).laplacian(Laplacian::Normalized), vec![0.0, 0.0, 2.0]);
    assert_decomposes(&graph(3, []).laplacian(Laplacian::RandomWalk), vec![0.0; 3]);
}

#[test]
fn negative_weights_give_the_signed_laplacian() {
    let laplacian = combinatorial(&weighted(3, [(0, 1, 1.0), (1, 2, 1.0), (0, 2, -2.0)]));
    assert_decomposes(&laplacian, vec![1.0, (7.0 - 17f64.sqrt()) / 2.0, (7.0 + 17f64.sqrt()) / 2.0]);
    assert!(laplacian.notes()[0].to_string().contains("signed Laplacian"));
}

fn lowest(graph: &spectral_gcn::Graph, count: usize) -> Spectrum {
    Spectrum::lowest(&combinatorial(graph), count).unwrap()
}

#[test]
fn the_lowest_frequencies_skip_no_copy() {
    let starts = (5..15).scan(0, |end, n| Some(std::mem::replace(end, *end + n)..*end));
    let paths = graph(95, starts.flat_map(|nodes| nodes.skip(1).map(|i| (i - 1, i))));
    assert_eq!(lowest(&paths, 10).eigenvalues(), [0.0; 10]);
    assert_close(lowest(&hypercube(7), 8).eigenvalues(), &[0.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0], 1e-12);
    let (torus, a) = (lowest(&product(&cycle(12), &cycle(12)), 9), 2.0 - 3f64.sqrt());
    assert_close(torus.eigenvalues(), &[vec![0.0], vec![a; 4], vec![2.0 * a; 4]].concat(), 1e-12);
    assert!(torus.notes().is_empty());
}

#[test]
fn the_lowest_frequencies_of_a_graded_path() {
    let graph = weighted(100, (0..99).map(|i| (i, i + 1, 10f64.powf(-3.0 + 6.0 * i as f64 / 98.0))));
    assert_close(lowest(&graph, 3).eigenvalues(), &[0.0, 3.02652e-5, 1.44613e-4], 1e-9);
}

#[test]
fn a_count_that_is_too_large_or_splits_an_eigenvalue_is_noted() {
    assert!(lowest(&path(3), 3).notes().is_empty());
    let all = lowest(&path(3), 5);
    assert_close(all.eigenvalues(), &[0.0, 1.0, 3.0], 1e-12);
    assert!(!all.notes()[0].is_warning());
    assert!(lowest(&cycle(12), 2).notes()[0].is_warning());
    assert!(lowest(&cycle(12), 5).truncated(2).unwrap().notes()[0].is_warning());
}

#[test]
fn a_basis_that_does_not_fit_is_refused() {
    let mut options = SpectrumOptions::default();
    options.resources = Resources::default().with_max_memory(8 << 30);
    let error = Spectrum::with(&combinatorial(&path(100_000)), &options).unwrap_err();
    assert!(matches!(error, Error::Memory { needed, .. } if needed > 80_000_000_000));
    assert!(error.to_string().contains("-k"));
}

#[test]
fn the_whole_spectrum_of_a_long_ring_fits_where_its_dense_matrix_would_not() {
    const N: usize = 7000;
    let laplacian = combinatorial(&cycle(N));
    let mut options = SpectrumOptions::default();
    options.resources = Resources::default().with_max_memory(100 << 20);
    let eigenvalues = Eigenvalues::with(&laplacian, &options).unwrap();
    for (index, value) in eigenvalues.values.iter().enumerate() {
        let expected = 2.0 - 2.0 * (TAU * index.div_ceil(2) as f64 / N as f64).cos();
        assert!((value - expected).abs() < 1e-12, "{index}");
    }
}
