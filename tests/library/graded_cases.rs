//! Small cases with weights of very different sizes, and Laplacians that are not what their user meant.

use spectral_gcn::analysis::{
    ClusterOptions, DenoiseOptions, Objective, cluster_with, denoise_with, label_with,
};
use spectral_gcn::faer::Mat;
use spectral_gcn::nn::Labels;
use spectral_gcn::{Eigenmap, FilterOptions, Graph, Laplacian, Note, Response, Spectrum};

use crate::support::*;

fn column(values: &[f64]) -> Mat<f64> {
    Mat::from_fn(values.len(), 1, |i, _| values[i])
}

fn warning(notes: &[Note]) -> String {
    notes.iter().filter(|note| note.is_warning()).map(Note::to_string).collect()
}

fn denoised(graph: &Graph, kind: Laplacian, strength: f64, signal: &[f64]) -> Vec<f64> {
    let mut options = DenoiseOptions::default();
    options.strength = Some(strength);
    let result = denoise_with(&graph.laplacian(kind), column(signal).as_ref(), &options).unwrap();
    assert_eq!(warning(&result.notes), "");
    result.values.col_as_slice(0).to_vec()
}

/// A ring with chords on the nodes from `first` on.
fn circulant(first: usize, n: usize, weight: f64) -> impl Iterator<Item = (usize, usize, f64)> {
    (0..n).flat_map(move |i| [1, 7].map(|step| (first + i, first + (i + step) % n, weight)))
}

fn two_clusters(graph: &Graph, objective: Objective) -> (Vec<usize>, String) {
    let mut options = ClusterOptions::default();
    options.count = Some(2);
    options.objective = objective;
    let clusters = cluster_with(graph, &options).unwrap();
    (clusters.labels, warning(&clusters.notes))
}

#[test]
fn a_faint_node_is_filtered_and_embedded_by_its_neighbour() {
    let graph = weighted(5, [(0, 1, 1.0), (1, 2, 2.0), (0, 2, 3.0), (2, 3, 1.0), (3, 4, 1e-40)]);
    let laplacian = graph.laplacian(Laplacian::RandomWalk);
    let x = column(&[1.0, 2.0, 3.0, 4.0, 5.0]);
    for (response, expected) in [(Response::heat(2.0), 3.25370), (Response::lowpass(2.0), 5.0)] {
        let filtered = response.apply_with(&laplacian, x.as_ref(), &FilterOptions::default()).unwrap();
        assert_eq!(warning(&filtered.notes), "");
        assert_close(&[filtered.values[(4, 0)]], &[expected], 1e-5);
    }
    let map = Eigenmap::new(&laplacian, 1).unwrap();
    assert_close(&[(1.0 - map.eigenvalues[0]) * map.coordinates[(4, 0)]], &[map.coordinates[(3, 0)]], 1e-12);
}

#[test]
fn outliers_of_a_large_graph_are_embedded_by_their_neighbours() {
    let n = 3000;
    let tails =
        (0..20).map(|k| (if k % 2 == 0 { 100 * k } else { n + k - 1 }, n + k, 10f64.powi(-8 - 3 * k as i32)));
    let graph = weighted(n + 20, circulant(0, n, 1.0).chain([(0, 500, 3.0)]).chain(tails));
    let map = Eigenmap::new(&graph.laplacian(Laplacian::RandomWalk), 2).unwrap();
    assert_eq!(warning(&map.notes), "");
    let degrees = graph.degrees();
    for (vector, value) in map.coordinates.col_iter().zip(&map.eigenvalues) {
        for i in n..n + 20 {
            let mean: f64 = graph.neighbors(i).map(|(j, weight)| weight / degrees[i] * vector[j]).sum();
            assert_close(&[(1.0 - value) * vector[i]], &[mean], 1e-7 * vector.norm_max());
        }
    }
}

#[test]
fn gaps_are_filled_across_any_bridge() {
    let gap = f64::NAN;
    let graph = weighted(4, [(0, 1, 1.0), (1, 2, 1e-18), (2, 3, 1.0)]);
    assert_close(
        &denoised(&graph, Laplacian::Combinatorial, 0.0, &[10.0, 30.0, gap, gap]),
        &[10.0, 30.0, 30.0, 30.0],
        1e-12,
    );
    // The smaller is factored at once, and the larger starts with conjugate gradients.
    for (n, bridge) in [(400, 1e-12), (1000, 1e-12), (1000, 1e-7)] {
        let graph = weighted(2 * n, circulant(0, n, 1.0).chain(circulant(n, n, 1.0)).chain([(0, n, bridge)]));
        let signal: Vec<f64> = (0..2 * n)
            .map(|i| {
                if i == 0 {
                    100.0
                } else if i < n {
                    0.0
                } else {
                    gap
                }
            })
            .collect();
        assert_close(&denoised(&graph, Laplacian::Combinatorial, 0.0, &signal)[n..], &vec![100.0; n], 1e-5);
    }
}

#[test]
fn negative_weights_are_eliminated_too() {
    let edges = [(0, 1, 1.0), (1, 2, -2.0), (0, 2, 0.5), (2, 3, 1e-9), (3, 0, -3e-9), (1, 1, -0.25)];
    let laplacian = combinatorial(&weighted(4, edges));
    let x = column(&[1.0, -2.0, 0.5, 3.0]);
    let mut options = DenoiseOptions::default();
    options.strength = Some(2.0);
    let y = denoise_with(&laplacian, x.as_ref(), &options).unwrap().values;
    let ly = laplacian.apply(y.as_ref()).unwrap();
    assert_same((&y + &ly + &ly).as_ref(), x.as_ref(), 1e-13);
}

#[test]
fn an_isolated_node_does_not_set_the_unit_of_the_weights() {
    let signal = signals::<f64>(2001, 1);
    let smoothed = |weight| {
        denoised(
            &weighted(2001, circulant(0, 2000, weight)),
            Laplacian::Normalized,
            1.0,
            signal.col_as_slice(0),
        )
    };
    for weight in [1e-30, 1e30] {
        assert_close(&smoothed(weight), &smoothed(1.0), 1e-9);
    }
}

#[test]
fn light_edges_do_not_upset_a_cut() {
    let triangles = [
        (0, 1, 1.0),
        (1, 2, 2.0),
        (0, 2, 3.0),
        (2, 3, 0.1),
        (3, 4, 1.0),
        (4, 5, 2.0),
        (3, 5, 1.5),
        (5, 6, 1e-17),
    ];
    let path = [1.0, 1e-20, 1.0, 1e-200, 1.0, 1e-20, 1.0]
        .into_iter()
        .enumerate()
        .map(|(i, weight)| (i, i + 1, weight));
    let path = weighted(8, path);
    for objective in [Objective::Cut, Objective::Modularity] {
        assert_eq!(
            two_clusters(&weighted(7, triangles), objective),
            (vec![1, 1, 1, 0, 0, 0, 0], String::new())
        );
    }
    assert_eq!(two_clusters(&path, Objective::Modularity).0, [0, 0, 0, 0, 1, 1, 1, 1]);
    assert!(two_clusters(&path, Objective::Cut).1.contains("cannot resolve"));
}

#[test]
fn labels_across_a_bridge_that_rounding_hides_get_a_warning() {
    let graph = weighted(40, circulant(0, 20, 1.0).chain(circulant(20, 20, 1.0)).chain([(0, 20, 1e-18)]));
    let given = Labels::new((0..40).map(|i| ["a", "b"].get(i)));
    assert!(
        warning(&label_with(&graph, &given, &Default::default()).unwrap().notes)
            .contains("cannot resolve the labels")
    );
}

#[test]
fn a_magnetic_path_of_any_weights_has_a_basis() {
    let n = 400;
    for seed in 1..4 {
        let weight = |i: usize| 10f64.powf(150.0 * ((seed * i * i) as f64).sin());
        let graph = directed(n, (1..n).map(|i| ((i - 1) * 173 % n, i * 173 % n, weight(i))));
        let spectrum =
            Spectrum::full(&graph.magnetic_laplacian(Laplacian::Combinatorial, 0.25).unwrap()).unwrap();
        assert!(spectrum.checks().orthogonality.unwrap() < 1e-13);
    }
}

#[test]
fn a_negative_edge_changes_only_its_own_component() {
    let embedded = |weight: f64| {
        let graph = weighted(9, (1..6).map(|i| (i - 1, i, 1.0)).chain([(6, 7, 1.0), (7, 8, weight)]));
        Eigenmap::new(&combinatorial(&graph), 2).unwrap().coordinates
    };
    assert_same(embedded(-1.0).get(..6, ..), embedded(1.0).get(..6, ..), 0.0);
}

#[test]
fn a_laplacian_given_as_the_graph_gets_a_warning() {
    let between = [(0, 1, -1.0), (1, 2, -1.0), (0, 2, -1.0)];
    let matrix = weighted(3, between.into_iter().chain((0..3).map(|i| (i, i, 2.0))));
    assert!(warning(combinatorial(&matrix).notes()).contains("looks like a Laplacian"));
    assert_eq!(warning(combinatorial(&weighted(3, between)).notes()), "");
}

#[test]
fn an_offset_that_the_laplacian_does_not_keep_gets_a_warning() {
    let doubt = |graph: &Graph, kind, signal: &[f64]| {
        let filtered = Response::heat(2.0).apply_with(
            &graph.laplacian(kind),
            column(signal).as_ref(),
            &FilterOptions::default(),
        );
        warning(&filtered.unwrap().notes)
    };
    let kelvin = [279.0, 285.0, 281.0, 283.0];
    assert!(doubt(&star(4), Laplacian::Normalized, &kelvin).contains("--laplacian random-walk"));
    assert_eq!(doubt(&star(4), Laplacian::RandomWalk, &kelvin), "");
    assert_eq!(doubt(&cycle(4), Laplacian::Normalized, &kelvin), "");
    assert_eq!(doubt(&star(4), Laplacian::Normalized, &[-1.0, 5.0, 1.0, 3.0]), "");
}

#[test]
fn a_huge_eigenspace_is_handed_to_the_dense_solver() {
    // The iteration would cut this eigenspace short, and its vectors would not be the canonical ones.
    let legs = 200;
    let spider = graph(3 * legs + 1, (0..3 * legs).map(|i| (if i % 3 == 0 { 0 } else { i }, i + 1)));
    let laplacian = spider.laplacian(Laplacian::Normalized);
    let lowest = Spectrum::lowest(&laplacian, 3).unwrap();
    assert_same(lowest.eigenvectors(), Spectrum::full(&laplacian).unwrap().eigenvectors().get(.., ..3), 1e-9);
}
