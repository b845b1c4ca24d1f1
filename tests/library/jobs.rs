//! Neighbours, denoising, clustering and embedding.

use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use spectral_gcn::analysis::{
    Agreement, ClusterOptions, DenoiseOptions, cluster, cluster_with, denoise_with, rms_error,
};
use spectral_gcn::faer::{Mat, mat};
use spectral_gcn::{Eigenmap, Generator, Graph, KnnOptions, Laplacian, Nodes, Response, Spectrum, io};

use crate::support::*;

fn noise(n: usize, width: usize) -> Mat<f64> {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(3);
    Mat::from_fn(n, width, |_, _| (0..12).map(|_| random.random::<f64>() - 0.5).sum())
}

fn with_strength(strength: f64) -> DenoiseOptions {
    let mut options = DenoiseOptions::default();
    options.strength = Some(strength);
    options
}

#[test]
fn the_tree_and_the_products_find_what_comparing_all_pairs_does() {
    for width in [1, 2, 3, 5, 9, 40] {
        // Two far clouds, in which the products cancel.
        let (n, base) = (300, noise(300, width));
        let points = Mat::from_fn(n, width, |i, j| base[(i, j)] + 1e7 * (i % 2) as f64);
        let nearest = |i: usize| {
            let mut others = Vec::from_iter(
                (0..n).filter(|&j| j != i).map(|j| ((points.row(i) - points.row(j)).norm_l2(), j)),
            );
            others.sort_by(|a, b| a.0.total_cmp(&b.0));
            others.into_iter().take(4).map(move |(length, j)| (i, j, length))
        };
        let sigma = (0..n).flat_map(nearest).map(|edge| edge.2).sum::<f64>() / (4 * n) as f64;
        let expected = weighted(
            n,
            (0..n)
                .flat_map(nearest)
                .map(|(i, j, length)| (i, j, (-(length / sigma).powi(2)).exp().max(1e-12))),
        );
        let dense = |graph: &Graph| combinatorial(graph).to_sparse().to_dense();
        assert_same(
            dense(&Graph::knn(points.as_ref(), 4).unwrap()).as_ref(),
            dense(&expected).as_ref(),
            1e-9,
        );
    }
    assert!(
        Graph::knn(Mat::zeros(500, 2).as_ref(), 3).unwrap().degrees().iter().all(|&degree| degree >= 3.0)
    );
}

#[test]
fn places_are_near_across_the_date_line() {
    let mut options = KnnOptions::default();
    (options.count, options.geographic, options.sigma) = (Some(1), true, Some(111.195));
    let places = mat![[0.0, 179.5], [0.0, -179.5], [0.0, 170.0], [0.0, 169.0]];
    let made = Graph::knn_with(Nodes::numbered(4).unwrap(), places.as_ref(), &options).unwrap();
    assert!(made.notes[1].is_warning());
    for (edge, ends) in made.value.edges().zip([(0, 1), (2, 3)]) {
        assert!((edge.0, edge.1) == ends && (edge.2 - (-1f64).exp()).abs() < 1e-5);
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn without_gaps_denoising_is_tikhonovs_filter((n, edges) in any_edges(), kind in any_laplacian(), strength in 0.01..50.0) {
        let (laplacian, x) = (weighted(n, edges).laplacian(kind), signals::<f64>(n, 2));
        let expected = Response::tikhonov(strength).apply_in(&Spectrum::full(&laplacian).unwrap(), x.as_ref()).unwrap();
        assert_same(denoise_with(&laplacian, x.as_ref(), &with_strength(strength)).unwrap().values.as_ref(), expected.as_ref(), 1e-9);
    }
}

#[test]
fn every_solver_meets_the_equation_with_gaps() {
    // A small factor, conjugate gradients, and a factor after those have given up.
    for (graph, strength) in
        [(product(&path(9), &path(9)), 3.0), (product(&path(40), &path(40)), 3.0), (path(9000), 1e6)]
    {
        let (laplacian, n) = (combinatorial(&graph), graph.node_count());
        let x = Mat::from_fn(n, 2, |i, j| {
            if (i * i + j) % 5 == 1 { f64::NAN } else { ((i * i) as f64).sin() + (i / 50) as f64 }
        });
        let y = denoise_with(&laplacian, x.as_ref(), &with_strength(strength)).unwrap().values;
        let pull =
            Mat::from_fn(
                n,
                2,
                |i, j| if x[(i, j)].is_nan() { 0.0 } else { (x[(i, j)] - y[(i, j)]) / strength },
            );
        assert_same(laplacian.apply(y.as_ref()).unwrap().as_ref(), pull.as_ref(), 1e-9);
    }
    let x = mat![[0.0], [f64::NAN], [f64::NAN], [3.0], [f64::NAN]];
    let filled =
        denoise_with(&combinatorial(&graph(5, [(0, 1), (1, 2), (2, 3)])), x.as_ref(), &with_strength(0.0))
            .unwrap();
    assert_close(filled.values.col_as_slice(0), &[0.0, 1.0, 2.0, 3.0, 1.5], 1e-12);
    assert!(filled.notes[0].is_warning());
}

#[test]
fn the_chosen_strength_is_near_the_best_and_ignores_offset_and_unit() {
    let (laplacian, noise) = (combinatorial(&product(&path(20), &path(20))), noise(400, 8));
    let truth = Mat::from_fn(400, 8, |i, j| {
        2.0 * ((i / 20) as f64 / 4.0 + j as f64).sin() * ((i % 20) as f64 / 5.0).cos()
    });
    let x = &truth + &noise;
    let error = |options: &DenoiseOptions| {
        rms_error(denoise_with(&laplacian, x.as_ref(), options).unwrap().values.as_ref(), truth.as_ref())
            .unwrap()
    };
    let best = (-10..20)
        .map(|step| error(&with_strength(10f64.powf(f64::from(step) / 10.0))))
        .fold(f64::MAX, f64::min);
    let mut known = DenoiseOptions::default();
    known.noise = Some(1.0);
    assert!(error(&DenoiseOptions::default()).max(error(&known)) < 1.05 * best);

    let run = |x: Mat<f64>| denoise_with(&laplacian, x.as_ref(), &DenoiseOptions::default()).unwrap();
    let moved = |x: &Mat<f64>| Mat::from_fn(400, 8, |i, j| 1.8 * x[(i, j)] + 273.15);
    assert_same(run(moved(&x)).values.as_ref(), moved(&run(x).values).as_ref(), 1e-10);
    assert_eq!(run(Mat::full(400, 1, 0.1)).values, Mat::full(400, 1, 0.1));
    assert!(run(truth).notes.iter().any(|note| note.to_string().contains("least in its range")));
}

#[test]
fn the_karate_club_splits_as_it_did() {
    let club = io::read_dataset("karate").unwrap();
    let clusters = cluster(club.graph(), 2).unwrap();
    assert!(
        Agreement::of((0..34).map(|i| (clusters.labels[i], club.labels().unwrap().class(i).unwrap())))
            .misplaced
            <= 2
    );
}

#[test]
fn strays_use_up_no_cluster_and_no_dimension() {
    for (blocks, seed) in [(2, 0), (4, 1), (7, 2), (16, 3)] {
        let n = 80 * blocks;
        let made = Generator::Sbm { nodes: n, blocks, inside: 0.25, between: 3.0 / n as f64 }
            .generate_with(seed, &Default::default())
            .unwrap();
        let strays = [(0, 1), (2, 3), (4, 5), (5, 6), (7, 8), (8, 9), (7, 9)].map(|(i, j)| (n + i, n + j));
        let graph = graph(n + 11, made.graph.edges().map(|(i, j, _)| (i, j)).chain(strays));
        for count in [None, Some(blocks)] {
            let mut options = ClusterOptions::default();
            options.count = count;
            let clusters = cluster_with(&graph, &options).unwrap();
            assert_eq!((clusters.count, clusters.conductances.len()), (blocks, blocks + 5));
            assert!(
                Agreement::of(clusters.labels.iter().copied().zip(made.blocks.clone().unwrap()))
                    .adjusted_rand
                    >= 0.95
            );
        }
        let (whole, alone) = (
            Eigenmap::new(&graph.laplacian(Laplacian::Normalized), 3),
            Spectrum::lowest(&made.graph.laplacian(Laplacian::Normalized), 4),
        );
        assert_same(
            whole.unwrap().coordinates.subrows(0, n),
            alone.unwrap().eigenvectors().subcols(1, 3),
            1e-9,
        );
    }
}

#[test]
fn the_measures_have_their_textbook_values() {
    let clusters = cluster(&graph(6, [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (2, 3)]), 2).unwrap();
    assert_eq!(clusters.labels, [0, 0, 0, 1, 1, 1]);
    assert_close(
        &[clusters.conductances[0], clusters.normalized_cut, clusters.modularity],
        &[1.0 / 7.0, 2.0 / 7.0, 5.0 / 14.0],
        1e-15,
    );
    let agreement = Agreement::of([(0, 0), (0, 0), (1, 1), (1, 2)]);
    assert_close(
        &[agreement.adjusted_rand, agreement.mutual_information, agreement.misplaced as f64],
        &[4.0 / 7.0, 0.8, 1.0],
        1e-15,
    );
}
