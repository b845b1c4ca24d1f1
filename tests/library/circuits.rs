//! Solves with a Laplacian, effective resistances, and the jobs that rest on the same solver.

use proptest::prelude::*;
use spectral_gcn::analysis::{DenoiseOptions, denoise_with};
use spectral_gcn::faer::{Mat, mat};
use spectral_gcn::operator::{Solution, SolveOptions};
use spectral_gcn::{
    FilterOptions, Generator, Graph, Laplacian, LaplacianMatrix, Method, ResistanceOptions, Resources,
    Response, Spectrum,
};

use crate::support::*;

fn cube(side: usize) -> Graph {
    product(&product(&path(side), &path(side + 1)), &path(side + 2))
}

fn random(nodes: usize, degree: f64) -> Graph {
    Generator::Random { nodes, probability: degree / nodes as f64 }.generate(1).unwrap()
}

/// The same edges with weights spread evenly over so many orders of magnitude.
fn graded(graph: &Graph, orders: f64) -> Graph {
    let weight = |i: usize, j: usize| 10f64.powf(orders * ((i * 7919 + j * 104_729) as f64).sin() / 2.0);
    weighted(graph.node_count(), graph.edges().map(|(i, j, _)| (i, j, weight(i, j))))
}

/// Solves for right-hand sides that L gives, and checks the residual on the matrix itself.
#[track_caller]
fn assert_solves(laplacian: &LaplacianMatrix, columns: usize, method: &str) -> Solution {
    let b = laplacian.apply(signals(laplacian.size(), columns).as_ref()).unwrap();
    let solution = laplacian.solve_with(b.as_ref(), &SolveOptions::default()).unwrap();
    let residuals = laplacian.apply(solution.values.as_ref()).unwrap() - &b;
    for j in 0..columns {
        assert!(residuals.col(j).norm_l2() <= 1e-8 * b.col(j).norm_l2(), "{:?}", solution.notes);
    }
    assert!(solution.notes[0].to_string().contains(method), "{:?}", solution.notes);
    solution
}

fn of_pairs(graph: &Graph, pairs: Vec<(usize, usize)>) -> spectral_gcn::Resistances {
    let mut options = ResistanceOptions::default();
    options.pairs = Some(pairs);
    graph.resistances_with(&options).unwrap()
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_solve_inverts_every_frequency_but_zero((n, edges) in any_edges(), kind in any_laplacian()) {
        let laplacian = weighted(n, edges).laplacian(kind);
        let b = signals(n, 3);
        let inverse = Response::from_fn(|value| if value > 0.0 { value.recip() } else { 0.0 });
        let expected = inverse.apply_in(&Spectrum::full(&laplacian).unwrap(), b.as_ref()).unwrap();
        assert_same(laplacian.solve(b.as_ref()).unwrap().as_ref(), expected.as_ref(), 1e-9);
    }

    #[test]
    fn a_resistance_is_the_voltage_of_a_unit_current((n, edges) in any_edges()) {
        let graph = weighted(n, edges.into_iter().map(|(i, j, weight)| (i, j, weight.abs())));
        let inverse = combinatorial(&graph).solve(Mat::identity(n, n).as_ref()).unwrap();
        let components = graph.components();
        let found = of_pairs(&graph, (0..n).flat_map(|u| (0..n).map(move |v| (u, v))).collect());
        for (&(u, v), &value) in found.pairs.iter().zip(&found.values) {
            if components.iter().any(|members| members.contains(&u) && members.contains(&v)) {
                assert_close(&[value], &[inverse[(u, u)] + inverse[(v, v)] - 2.0 * inverse[(u, v)]], 1e-11);
            } else {
                assert_eq!(value, f64::INFINITY);
            }
        }
    }
}

#[test]
fn each_kind_of_graph_gets_its_method() {
    for &kind in Laplacian::ALL {
        assert_solves(&product(&path(90), &path(91)).laplacian(kind), 11, "a sparse factor");
        assert_solves(&random(8000, 20.0).laplacian(kind), 3, "by conjugate gradients,");
        assert_solves(&cube(28).laplacian(kind), 1, "multigrid");
    }
    assert_solves(&combinatorial(&cube(28)), 9, "multigrid");
}

#[test]
fn weights_of_any_size_are_solved() {
    assert_solves(&combinatorial(&graded(&cube(28), 12.0)), 1, "multigrid");
    for unit in [1e-200, 1e200] {
        let graph = cube(28);
        let scaled = weighted(graph.node_count(), graph.edges().map(|(i, j, _)| (i, j, unit)));
        assert_solves(&combinatorial(&scaled), 1, "multigrid");
    }
    // No current reaches the last node, so it has its neighbour's potential however weak its edge is.
    let faint = combinatorial(&weighted(4, [(0, 1, 1.0), (1, 2, 1.0), (2, 3, 1e-40)]));
    let x = faint.solve(mat![[1.0], [0.0], [-1.0], [0.0]].as_ref()).unwrap();
    assert_same(x.as_ref(), mat![[1.25], [0.25], [-0.75], [-0.75]].as_ref(), 1e-14);
}

#[test]
fn a_solve_does_not_depend_on_the_threads() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| assert_solves(&combinatorial(&cube(28)), 3, "multigrid").values)
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn what_is_taken_out_is_told() {
    let laplacian = combinatorial(&graph(4, [(0, 1), (2, 3)]));
    let notes = |b: Mat<f64>| laplacian.solve_with(b.as_ref(), &SolveOptions::default()).unwrap().notes;
    assert_eq!(notes(mat![[1.0], [-1.0], [2.0], [-2.0]]).len(), 1);
    let told = notes(mat![[1.0], [0.0], [0.0], [0.0]]).remove(1).to_string();
    assert!(told.contains("its mean on each of the 2 components") && told.contains("7.07e-1"), "{told}");
    assert!(notes(mat![[1.0], [1.0], [5.0], [5.0]])[1].is_warning());
}

#[test]
fn resistances_have_their_closed_forms() {
    assert_close(&cycle(1000).resistances().unwrap().values, &[0.999; 1000], 1e-12);
    assert_close(&hypercube(7).resistances().unwrap().values, &[127.0 / 448.0; 448], 1e-13);
    assert_close(&of_pairs(&path(100_000), vec![(99_999, 0), (5, 5)]).values, &[99_999.0, 0.0], 1e-6);
    // Two triangles that hang together by a thread.
    let edges = [(0, 1, 1.0), (1, 2, 1.0), (0, 2, 1.0), (2, 3, 1e-30), (3, 4, 1.0), (4, 5, 1.0), (3, 5, 1.0)];
    let graph = weighted(6, edges);
    let leverages: Vec<f64> =
        graph.edges().zip(graph.resistances().unwrap().values).map(|(edge, value)| edge.2 * value).collect();
    assert_close(&leverages, &[2.0, 2.0, 2.0, 3.0, 2.0, 2.0, 2.0].map(|thirds| thirds / 3.0), 1e-14);
}

#[test]
fn the_leverages_of_all_edges_sum_to_the_rank() {
    for graph in [product(&path(120), &cycle(101)), graded(&random(1500, 3.0), 20.0)] {
        let leverages =
            graph.edges().zip(graph.resistances().unwrap().values).map(|(edge, value)| edge.2 * value);
        assert_close(&[leverages.sum()], &[(graph.node_count() - graph.components().len()) as f64], 1e-7);
    }
}

#[test]
fn without_room_for_a_factor_resistances_keep_to_their_stated_error() {
    let graph = random(4000, 5.0);
    let exact = graph.resistances().unwrap();
    let mut options = ResistanceOptions::default();
    options.tolerance = 0.5;
    options.resources = Resources::default().with_max_memory(6 << 20);
    let estimate = graph.resistances_with(&options).unwrap();
    assert_eq!((exact.error, estimate.error), (None, Some(0.5)));
    for (&estimate, &exact) in estimate.values.iter().zip(&exact.values) {
        let is_bridge = exact > 1.0 - 1e-9;
        assert_close(&[estimate / exact], &[1.0], if is_bridge { 1e-3 } else { 0.5 });
    }
    assert_close(&[estimate.values.iter().sum()], &[exact.values.iter().sum()], 1e-7);

    options.pairs = Some(exact.pairs[..5].to_vec());
    let few = graph.resistances_with(&options).unwrap();
    assert!(few.notes[0].to_string().contains("one solve for each pair"));
    assert_close(&few.values, &exact.values[..5], 1e-9);
}

#[test]
fn an_estimate_does_not_overlook_a_weak_bridge() {
    let half = random(2000, 8.0).largest_component();
    let n = half.node_count();
    let both = half.edges().flat_map(|(i, j, weight)| [(i, j, weight), (n + i, n + j, weight)]);
    let barbell = weighted(2 * n, both.chain([(0, n, 1e-6)]));
    let mut options = ResistanceOptions::default();
    options.tolerance = 0.9;
    options.resources = Resources::default().with_max_memory(7 << 20);
    let estimate = barbell.resistances_with(&options).unwrap();
    let bridge = estimate.pairs.iter().position(|&pair| pair == (0, n)).unwrap();
    assert!(estimate.error.is_some() && !estimate.notes.iter().any(|note| note.is_warning()));
    assert_close(&[1e-6 * estimate.values[bridge]], &[1.0], 0.02);
}

#[test]
fn strong_smoothing_by_a_solve_is_the_polynomials() {
    let graph = product(&path(80), &path(81));
    let x = signals::<f64>(graph.node_count(), 3);
    let mut by_polynomial = FilterOptions::default();
    by_polynomial.method = Method::Chebyshev;
    for (kind, response) in
        Laplacian::ALL.iter().zip([Response::ppr(5e-5), Response::tikhonov(1e4), Response::tikhonov(2e4)])
    {
        let laplacian = graph.laplacian(*kind);
        let solved = response.apply_with(&laplacian, x.as_ref(), &FilterOptions::default()).unwrap();
        assert!(solved.degree.is_none() && solved.notes[0].to_string().starts_with("solved by"));
        let expected = response.apply_with(&laplacian, x.as_ref(), &by_polynomial).unwrap().values;
        assert_same(solved.values.as_ref(), expected.as_ref(), 1e-7);
    }
}

#[test]
fn denoising_fills_a_wide_gap_of_a_volume_with_the_straight_line() {
    // The nodes of a long bar are numbered along it, 400 to a slice, and only its two ends have values.
    let (length, slice) = (400, 400);
    let bar = product(&path(length), &product(&path(20), &path(20)));
    let along = |i: usize| (i / slice) as f64 / (length - 1) as f64;
    let x =
        Mat::from_fn(bar.node_count(), 1, |i, _| if along(i).fract() == 0.0 { along(i) } else { f64::NAN });
    let mut options = DenoiseOptions::default();
    options.strength = Some(0.0);
    let filled = denoise_with(&combinatorial(&bar), x.as_ref(), &options).unwrap().values;
    assert_same(filled.as_ref(), Mat::from_fn(bar.node_count(), 1, |i, _| along(i)).as_ref(), 1e-7);
}
