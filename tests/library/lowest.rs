//! The iterative solver and the density, on graphs too large for them to use the dense solver.

use spectral_gcn::{
    Density, DensityOptions, Eigenvalues, Generator, Graph, Laplacian, LaplacianMatrix, Resources, Scalar,
    Spectrum, SpectrumOptions,
};

use crate::canonical::{assert_same_basis, reordered};
use crate::support::*;

fn random(nodes: usize) -> Graph {
    Generator::Random { nodes, probability: 6.0 / nodes as f64 }.generate(1).unwrap()
}

fn matches_the_dense_solver<T: Scalar>(laplacian: &LaplacianMatrix<T>, count: usize) {
    let dense = Spectrum::full(laplacian).unwrap().truncated(count).unwrap();
    let lowest = Spectrum::lowest(laplacian, count).unwrap();
    assert_close(lowest.eigenvalues(), dense.eigenvalues(), 1e-11);
    assert_same(lowest.eigenvectors(), dense.eigenvectors(), 1e-6);
}

#[test]
fn every_laplacian_gets_the_dense_solvers_vectors() {
    let graph = random(600);
    let signed = graph.edges().map(|(i, j, _)| (i, j, [1.0, 0.5, -2.0][(i + j) % 3]));
    let (signed, arcs) = (weighted(600, signed.collect::<Edges>()), directed(600, graph.edges()));
    for &kind in Laplacian::ALL {
        matches_the_dense_solver(&graph.laplacian(kind), 12);
        matches_the_dense_solver(&signed.laplacian(kind), 7);
        matches_the_dense_solver(&arcs.magnetic_laplacian(kind, 0.2).unwrap(), 7);
    }
}

#[test]
fn repeated_eigenvalues_keep_all_their_copies_and_their_basis() {
    matches_the_dense_solver(&combinatorial(&product(&cycle(30), &cycle(30))), 21);
    matches_the_dense_solver(&combinatorial(&hypercube(10)), 11);
    // This count ends inside an eigenvalue with 45 copies.
    matches_the_dense_solver(&combinatorial(&hypercube(10)), 14);
    assert!(Spectrum::lowest(&combinatorial(&hypercube(10)), 14).unwrap().notes()[0].is_warning());
}

#[test]
fn a_graph_that_suits_lanczos_gets_the_dense_solvers_vectors() {
    // Most eigenvalues of this torus have four copies.
    let torus = product(&cycle(37), &cycle(41));
    matches_the_dense_solver(&torus.laplacian(Laplacian::Normalized), 13);
}

#[test]
fn the_tiny_gaps_of_a_long_path_are_resolved_in_little_memory() {
    let mut options = SpectrumOptions::default();
    (options.count, options.resources) = (Some(6), Resources::default().with_max_memory(20 << 20));
    let values = Eigenvalues::with(&combinatorial(&path(20_000)), &options).unwrap().values;
    assert_close(&values, &path_spectrum(20_000)[..6], 1e-14);
}

#[test]
fn rounding_in_a_hubs_row_does_not_stall_the_solver() {
    // A balanced signed wheel, whose 0 is not known beforehand.
    let (n, sign) = (30_000, |i: usize| if i.is_multiple_of(3) { -1.0 } else { 1.0 });
    let edges = (1..=n).flat_map(|i| [(0, i), (i, i % n + 1)]).map(|(i, j)| (i, j, sign(i) * sign(j)));
    let laplacian = weighted(n + 1, edges.collect::<Edges>()).laplacian(Laplacian::Normalized);
    assert_close(Spectrum::lowest(&laplacian, 1).unwrap().eigenvalues(), &[0.0], 1e-12);
}

#[test]
fn a_long_directed_cycle_is_solved_through_a_complex_factor() {
    let (n, q) = (3000, 0.1003);
    let laplacian =
        directed(n, (0..n).map(|i| (i, (i + 1) % n, 1.0))).magnetic_laplacian(Laplacian::Normalized, q);
    let mut expected: Vec<f64> =
        (0..n).map(|k| 1.0 - (std::f64::consts::TAU * (k as f64 / n as f64 + q)).cos()).collect();
    expected.sort_by(f64::total_cmp);
    assert_close(Spectrum::lowest(&laplacian.unwrap(), 5).unwrap().eigenvalues(), &expected[..5], 1e-13);
}

#[test]
fn weights_over_six_decades_converge() {
    let graded = weighted(500, (1..500).map(|i| (i - 1, i, 10f64.powf(6.0 * i as f64 / 499.0 - 3.0))));
    let all = Eigenvalues::full(&combinatorial(&graded)).unwrap().values;
    assert_close(Spectrum::lowest(&combinatorial(&graded), 3).unwrap().eigenvalues(), &all[..3], 1e-11);
}

#[test]
fn the_order_of_the_nodes_does_not_matter() {
    let lowest = |graph: &Graph| Spectrum::lowest(&graph.laplacian(Laplacian::Normalized), 10).unwrap();
    assert_same_basis(&lowest(&random(1500)), &lowest(&reordered(&random(1500), 7)), 1e-6);
}

#[test]
fn the_density_is_the_histogram_within_its_error() {
    for &kind in Laplacian::ALL {
        let laplacian = random(1000).laplacian(kind);
        let mut options = DensityOptions::default();
        (options.bins, options.degree, options.samples) = (10, 2000, 40);
        let density = Density::with(&laplacian, &options).unwrap();
        let (values, width) = (Eigenvalues::full(&laplacian).unwrap().values, laplacian.bound() / 10.0);
        for bin in 0..10 {
            let count = values.iter().filter(|&&value| ((value / width) as usize).min(9) == bin).count();
            // The blur moves some eigenvalues over a bin's edge.
            let allowed = 4.0 * density.error[bin] + 0.008 / width;
            assert_close(&[density.density[bin]], &[count as f64 / 1000.0 / width], allowed);
        }
        assert_close(&[density.cumulative[9]], &[1.0], 1e-9);
    }
}
