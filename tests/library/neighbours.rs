//! Nearest neighbours with a σ for each point, by the cosine, and in standardised columns.

use spectral_gcn::faer::{Mat, mat};
use spectral_gcn::{Graph, KnnOptions, Metric, Nodes, Note, Noted, Result};

fn knn(points: &Mat<f64>, k: usize, set: impl Fn(&mut KnnOptions)) -> Result<Noted<Graph>> {
    let mut options = KnnOptions::default();
    options.count = Some(k);
    set(&mut options);
    Graph::knn_with(Nodes::numbered(points.nrows())?, points.as_ref(), &options)
}

#[track_caller]
fn has_edges(graph: &Graph, expected: &[(usize, usize, f64)]) {
    let edges: Vec<_> = graph.edges().collect();
    let agree = |(a, b): (&(usize, usize, f64), &(usize, usize, f64))| {
        (a.0, a.1) == (b.0, b.1) && (a.2 - b.2).abs() < 1e-12
    };
    assert!(edges.len() == expected.len() && edges.iter().zip(expected).all(agree), "{edges:?}");
}

/// Scattered points, each of whose columns has the width that is given for it.
fn scattered(widths: &[f64]) -> Mat<f64> {
    Mat::from_fn(60, widths.len(), |i, j| widths[j] * (((i + 1) * (i + 7 * j + 3)) as f64).sin())
}

fn is_swamped(graph: &Noted<Graph>) -> bool {
    graph.notes.iter().any(|note: &Note| note.is_warning() && note.to_string().contains("swamps"))
}

#[test]
fn local_weights_are_those_of_the_formula_at_any_scale() {
    for scale in [1.0, 1e-200, 1e200] {
        // The σ are 1, 1, 2 and 8.
        let points = mat![[0.0], [scale], [3.0 * scale], [11.0 * scale]];
        let graph = knn(&points, 1, |options| options.local_sigma = true).unwrap().value;
        has_edges(&graph, &[(0, 1, (-1f64).exp()), (1, 2, (-2f64).exp()), (2, 3, (-4f64).exp())]);
    }
}

#[test]
fn copies_of_a_point_take_the_scale_of_their_neighbour() {
    for rounding in [0.0, 1e-15] {
        let points = mat![[1.0], [1.0 + rounding], [1.0 - rounding], [6.0]];
        let graph = knn(&points, 2, |options| options.local_sigma = true).unwrap().value;
        assert!(graph.neighbors(3).all(|(_, weight)| (weight - (-1f64).exp()).abs() < 1e-12));
    }
    let all_alike = knn(&Mat::zeros(20, 2), 3, |options| options.local_sigma = true).unwrap().value;
    assert!(all_alike.edges().all(|(_, _, weight)| weight == 1.0));
}

#[test]
fn the_cosine_ignores_lengths() {
    let cosine = |options: &mut KnnOptions| {
        options.metric = Metric::Cosine;
        options.sigma = Some(1.0);
    };
    // The cosines are 0.8 and 0.6.
    let points = mat![[1e-200, 0.0], [4e200, 3e200], [0.0, 2.0]];
    has_edges(&knn(&points, 1, cosine).unwrap().value, &[(0, 1, (-0.04f64).exp()), (1, 2, (-0.16f64).exp())]);
    let error = knn(&mat![[1.0, 0.0], [0.0, 0.0]], 1, cosine).unwrap_err();
    assert!(error.to_string().contains("\"1\" lies at the origin"), "{error}");
}

#[test]
fn standardising_forgets_each_columns_unit_and_origin() {
    let standardize = |options: &mut KnnOptions| options.standardize = true;
    let points = scattered(&[1.0, 1.0]);
    let converted = Mat::from_fn(60, 3, |i, j| [1e200 * points[(i, 0)], 3.0 + points[(i, 1)], 0.1][j]);
    let expected: Vec<_> = knn(&points, 4, standardize).unwrap().value.edges().collect();
    has_edges(&knn(&converted, 4, standardize).unwrap().value, &expected);

    // Two points lie two deviations apart.
    let with_sigma = |options: &mut KnnOptions| {
        options.standardize = true;
        options.sigma = Some(2.0);
    };
    has_edges(&knn(&mat![[5.0], [900.0]], 1, with_sigma).unwrap().value, &[(0, 1, (-1f64).exp())]);
}

#[test]
fn only_a_column_in_another_unit_swamps_the_others() {
    let mixed_units = scattered(&[1.0, 300.0, 2.0, 0.5]);
    assert!(is_swamped(&knn(&mixed_units, 5, |_| ()).unwrap()));
    assert!(!is_swamped(&knn(&mixed_units, 5, |options| options.standardize = true).unwrap()));
    let along_a_parallel = scattered(&[0.1, 100.0]);
    assert!(!is_swamped(&knn(&along_a_parallel, 5, |options| options.geographic = true).unwrap()));
    // Most pixels are at the margin, and hardly vary.
    let pixels = [[0.01; 30].as_slice(), &[5.0; 10]].concat();
    for widths in [&pixels[..], &[3.0, 1.0], &[1.0, 0.0], &[1.0]] {
        assert!(!is_swamped(&knn(&scattered(widths), 5, |_| ()).unwrap()), "{widths:?}");
    }
}

#[test]
fn options_that_conflict_are_refused() {
    let conflicts: [fn(&mut KnnOptions); 3] = [
        |options| (options.sigma, options.local_sigma) = (Some(1.0), true),
        |options| (options.geographic, options.standardize) = (true, true),
        |options| (options.geographic, options.metric) = (true, Metric::Cosine),
    ];
    for conflict in conflicts {
        assert!(knn(&scattered(&[1.0, 1.0]), 3, conflict).is_err());
    }
}

#[test]
fn many_dimensions_give_exactly_the_nearest_however_tight_the_clusters() {
    const POINTS: usize = 1500;
    const K: usize = 3;
    for spread in [1.0, 1e-3, 1e-9] {
        let points = Mat::from_fn(POINTS, 12, |i, j| {
            1e3 + (i % 2) as f64 + spread * (((i + 1) * (i + 7 * j + 3)) as f64).sin()
        });
        let mut expected = Vec::new();
        for i in 0..POINTS {
            let distance =
                |j: usize| (0..12).map(|axis| (points[(i, axis)] - points[(j, axis)]).powi(2)).sum::<f64>();
            let mut others: Vec<(f64, usize)> =
                (0..POINTS).filter(|&j| j != i).map(|j| (distance(j), j)).collect();
            others.select_nth_unstable_by(K, |a, b| a.partial_cmp(b).unwrap());
            expected.extend(others[..K].iter().map(|&(_, j)| (i.min(j), i.max(j))));
        }
        expected.sort_unstable();
        expected.dedup();
        let graph = knn(&points, K, |_| ()).unwrap().value;
        assert!(graph.edges().map(|(i, j, _)| (i, j)).eq(expected), "{spread}");
    }
}
