//! Graphs with known spectra, random graphs, and the measures of a right answer.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use spectral_gcn::faer::{Mat, MatRef};
use spectral_gcn::{Graph, GraphBuilder, Laplacian, LaplacianMatrix, Nodes, Scalar, Spectrum};

pub type Edges = Vec<(usize, usize, f64)>;

pub fn graph(n: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Graph {
    Graph::from_edges(n, edges).unwrap()
}

pub fn weighted(n: usize, edges: impl IntoIterator<Item = (usize, usize, f64)>) -> Graph {
    Graph::from_weighted_edges(n, edges).unwrap()
}

pub fn directed(n: usize, edges: impl IntoIterator<Item = (usize, usize, f64)>) -> Graph {
    GraphBuilder::new(Nodes::numbered(n).unwrap()).directed(true).edges(edges).build().unwrap().value
}

pub fn path(n: usize) -> Graph {
    graph(n, (1..n).map(|i| (i - 1, i)))
}

pub fn cycle(n: usize) -> Graph {
    graph(n, (0..n).map(|i| (i, (i + 1) % n)))
}

pub fn star(n: usize) -> Graph {
    graph(n, (1..n).map(|i| (0, i)))
}

pub fn hypercube(dimension: usize) -> Graph {
    (1..dimension).fold(path(2), |cube, _| product(&cube, &path(2)))
}

/// The Cartesian product, whose combinatorial eigenvalues are the sums of the factors'.
pub fn product(a: &Graph, b: &Graph) -> Graph {
    let (m, n) = (a.node_count(), b.node_count());
    let across = a.edges().flat_map(|(i, j, _)| (0..n).map(move |k| (i * n + k, j * n + k)));
    let along = b.edges().flat_map(|(i, j, _)| (0..m).map(move |k| (k * n + i, k * n + j)));
    graph(m * n, across.chain(along))
}

pub fn path_spectrum(n: usize) -> Vec<f64> {
    (0..n).map(|k| 4.0 * (std::f64::consts::PI * k as f64 / (2 * n) as f64).sin().powi(2)).collect()
}

pub fn combinatorial(graph: &Graph) -> LaplacianMatrix {
    graph.laplacian(Laplacian::Combinatorial)
}

#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    for (i, (a, e)) in actual.iter().zip(expected).enumerate() {
        assert!((a - e).abs() <= tolerance, "entry {i} is {a:e}, not {e:e}");
    }
}

#[track_caller]
pub fn assert_same<T: Scalar>(actual: MatRef<'_, T>, expected: MatRef<'_, T>, tolerance: f64) {
    let error = (actual - expected).norm_max();
    assert!(actual.is_all_finite() && error <= tolerance, "off by {error:e}");
}

/// Holds the eigenvalues, and every entry of LU − UΛ and of UᴴU − I, to 1e-12.
#[track_caller]
pub fn assert_decomposes<T: Scalar>(laplacian: &LaplacianMatrix<T>, mut expected: Vec<f64>) {
    expected.sort_by(f64::total_cmp);
    let (n, tolerance) = (expected.len(), 1e-12 * expected[expected.len() - 1]);
    assert_close(&spectral_gcn::Eigenvalues::full(laplacian).unwrap().values, &expected, tolerance);
    let spectrum = Spectrum::full(laplacian).unwrap();
    let (values, u) = (spectrum.eigenvalues(), spectrum.eigenvectors());
    assert_close(values, &expected, tolerance);
    assert!(values.is_sorted());
    let scaled = Mat::from_fn(n, n, |i, j| u[(i, j)].times(values[j]));
    assert_same(laplacian.apply(u).unwrap().as_ref(), scaled.as_ref(), tolerance);
    assert_same((u.adjoint() * u).as_ref(), Mat::identity(n, n).as_ref(), 1e-12);
}

/// Signals that follow no pattern of any graph here.
pub fn signals<T: Scalar>(n: usize, count: usize) -> Mat<T> {
    Mat::from_fn(n, count, |i, j| {
        T::from_parts(((i * i + 7 * j + 1) as f64).sin(), ((3 * i + j * j) as f64).cos())
    })
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn any_laplacian() -> impl Strategy<Value = Laplacian> {
    prop::sample::select(Laplacian::ALL)
}

/// Sparse graphs with loops, isolated nodes and several components, in which some nodes are blown
/// up into classes of twins, joined to each other or not.
pub fn any_edges() -> impl Strategy<Value = (usize, Edges)> {
    let weight = || prop::sample::select(vec![1.0, 1.0, 1.0, 0.5, 3.0, -2.0]);
    let class = (prop::sample::select(vec![1usize, 1, 1, 2, 3, 5]), prop::option::of(weight()));
    let edges = prop::collection::vec((0..16usize, 0..16usize, weight()), 0..24);
    (prop::collection::vec(class, 1..16), edges).prop_map(|(classes, edges)| {
        let members = |a: usize| {
            let start = classes[..a % classes.len()].iter().map(|class| class.0).sum::<usize>();
            start..start + classes[a % classes.len()].0
        };
        let mut all = Edges::new();
        for (a, b, weight) in edges {
            let pairs = members(a).flat_map(|i| members(b).map(move |j| (i, j, weight)));
            all.extend(pairs.filter(|&(i, j, _)| members(a) != members(b) || i == j));
        }
        for (a, weight) in classes.iter().enumerate().filter_map(|(a, class)| Some((a, class.1?))) {
            all.extend(
                members(a).flat_map(|i| members(a).map(move |j| (i, j, weight))).filter(|&(i, j, _)| i != j),
            );
        }
        (members(classes.len() - 1).end, all)
    })
}
