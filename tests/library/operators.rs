//! The engines on a user's own operator, prepared filters, and cancelling.

use std::f64::consts::PI;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use spectral_gcn::faer::Mat;
use spectral_gcn::operator::{self, Block, FnOperator, LinearOperator, LowestOptions, Step};
use spectral_gcn::{
    Density, DensityOptions, Eigenvalues, Error, FilterOptions, Graph, Laplacian, Method, Resources,
    Response, SparseMatrix, Spectrum, SpectrumOptions, analysis, io, nn,
};

/// `weight` times the Laplacian of a ring, plus `shift`·I, with a claimed `bound`.
fn ring(n: usize, weight: f64, shift: f64, bound: f64) -> impl LinearOperator + Send {
    FnOperator::new(n, bound, move |x: &[f64], y: &mut [f64]| {
        for i in 0..n {
            y[i] = weight * (2.0 * x[i] - x[(i + 1) % n] - x[(i + n - 1) % n]) + shift * x[i];
        }
    })
}

fn ring_graph(n: usize) -> Graph {
    Graph::from_edges(n, (0..n).map(|i| (i, (i + 1) % n))).unwrap()
}

/// A connected graph with irregular edges, whose weights are `unit` times 1 to 5.
fn tangle(n: usize, unit: f64) -> Graph {
    let ends = (0..n).flat_map(|i| [(i, (i + 1) % n), (i, (i * i + 7) % n), (i, (i * 31 + i / 5) % n)]);
    Graph::from_weighted_edges(n, ends.map(|(i, j)| (i, j, unit * (1 + (i + j) % 5) as f64))).unwrap()
}

fn wave(rows: usize, columns: usize) -> Mat<f64> {
    Mat::from_fn(rows, columns, |i, j| ((i * i + 3 * j * i + j) as f64).sin())
}

#[test]
fn a_closure_is_filtered_as_its_graph_is() {
    let laplacian = ring_graph(700).laplacian(Laplacian::Combinatorial);
    let x = wave(700, 19);
    for response in [Response::heat(3.0), Response::mexican_hat(3), Response::polynomial([2.0])] {
        let filtered =
            response.prepare_operator(ring(700, 1.0, 0.0, 4.0)).unwrap().apply(x.as_ref()).unwrap();
        assert!((filtered - response.apply(&laplacian, x.as_ref()).unwrap()).norm_max() < 1e-7);
    }
}

#[test]
fn a_closure_has_the_density_of_its_graph() {
    let of_graph = Density::new(&ring_graph(900).laplacian(Laplacian::Combinatorial)).unwrap();
    let of_closure = Density::of_operator(&ring(900, 1.0, 0.0, 4.0)).unwrap();
    assert!(of_graph.cumulative.iter().zip(&of_closure.cumulative).all(|(a, b)| (a - b).abs() < 1e-10));
}

#[test]
fn the_lowest_pairs_of_a_closure_are_right_at_any_size_and_scale() {
    for (n, weight) in [(40, 1.0), (600, 1.0), (600, 1e-30), (600, 1e30)] {
        let pairs = operator::lowest(&ring(n, weight, 0.0, 4.0 * weight), 5).unwrap();
        // All but the first are double.
        for (value, k) in pairs.values.iter().zip([0.0, 1.0, 1.0, 2.0, 2.0]) {
            assert!((value / weight - (2.0 - 2.0 * (2.0 * PI * k / n as f64).cos())).abs() < 1e-12);
        }
        assert!((pairs.vectors.transpose() * &pairs.vectors - Mat::<f64>::identity(5, 5)).norm_max() < 1e-12);
        assert!(pairs.values.len() == 5 && pairs.residual <= 1e-10 && pairs.notes.is_empty());
        let split = operator::lowest(&ring(n, weight, 0.0, 4.0 * weight), 4).unwrap();
        assert!(split.notes[0].is_warning() && split.notes[0].options()[0].name() == "k");
    }
}

#[test]
fn a_sparse_matrix_and_its_closure_have_the_lowest_pairs_of_their_graph() {
    let laplacian = tangle(1500, 1.0).laplacian(Laplacian::Normalized);
    let matrix = laplacian.to_sparse();
    let closure = FnOperator::new(1500, 2.0, |x: &[f64], y: &mut [f64]| {
        matrix.entries().for_each(|(i, j, value)| y[i] += value * x[j]);
    });
    let expected = Spectrum::lowest(&laplacian, 12).unwrap();
    for operator in [&matrix as &dyn LinearOperator, &closure, &laplacian] {
        let pairs = operator::lowest(operator, 12).unwrap();
        assert!(pairs.values.iter().zip(expected.eigenvalues()).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}

#[test]
fn a_complex_operator_has_the_lowest_pairs_of_its_graph() {
    let magnetic =
        io::read_graph("data/directed.csv").unwrap().magnetic_laplacian(Laplacian::Normalized, 0.25).unwrap();
    let pairs = operator::lowest(&magnetic.to_sparse(), 2).unwrap();
    let expected = Eigenvalues::full(&magnetic).unwrap().values;
    assert!(pairs.values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12));
}

#[test]
fn conjugate_gradients_invert_a_closure_at_any_scale() {
    let b = wave(500, 2);
    let laplacian = ring_graph(500).laplacian(Laplacian::Combinatorial);
    let expected = Response::tikhonov(1.0).apply(&laplacian, b.as_ref()).unwrap();
    for weight in [1.0, 1e-200, 1e200] {
        let x = operator::solve(&ring(500, weight, weight, 5.0 * weight), b.as_ref()).unwrap();
        assert!((x * weight - &expected).norm_max() < 1e-6);
    }
    assert!(operator::solve(&ring(500, 1e200, 1e200, 5e200), (&b * 1e-200).as_ref()).is_err());
    let singular = operator::solve(&ring(50, 1.0, 0.0, 4.0), Mat::ones(50, 1).as_ref());
    assert!(matches!(singular, Err(Error::Numerical(_))));
}

#[test]
fn an_operator_that_breaks_its_promises_is_refused() {
    let faults = |operator: &(dyn LinearOperator + Send)| {
        [
            Response::heat(20.0).prepare_operator(operator).unwrap_err().to_string(),
            operator::lowest(operator, 3).unwrap_err().to_string(),
            Density::of_operator(operator).unwrap_err().to_string(),
        ]
    };
    let all_say = |operator: &(dyn LinearOperator + Send), text: &str| {
        faults(operator).iter().all(|fault| fault.contains(text))
    };
    assert!(all_say(&ring(400, 1.0, 0.0, 3.9), "outside 0…3.9"));
    assert!(all_say(&ring(400, 1.0, -0.1, 4.0), "negative"));
    assert!(all_say(&ring(400, 1.0, 0.0, f64::NAN), "must be a positive number"));
    assert!(all_say(&ring(400, f64::NAN, 0.0, 4.0), "NaN"));
    assert!(all_say(&tangle(400, 1.0).laplacian(Laplacian::RandomWalk), "not symmetric"));
}

#[test]
fn an_error_from_an_operator_is_passed_on() {
    struct Unreachable;
    impl LinearOperator for Unreachable {
        fn size(&self) -> usize {
            10
        }
        fn bound(&self) -> f64 {
            1.0
        }
        fn step(&self, _: Step, _: &Block, _: &mut Block) -> spectral_gcn::Result<()> {
            Err(Error::Invalid("no answer".into()))
        }
    }
    assert_eq!(operator::lowest(&Unreachable, 1).unwrap_err().to_string(), "no answer");
}

#[test]
fn compressed_rows_are_sorted_summed_and_checked() {
    let matrix = SparseMatrix::from_csr(&[0, 3, 5], &[1, 0, 1, 0, 1], &[1.0, 2.0, 3.0, 4.0, 0.0]).unwrap();
    assert_eq!(Vec::from_iter(matrix.entries()), [(0, 0, 2.0), (0, 1, 4.0), (1, 0, 4.0)]);
    let is_refused = |offsets: &[usize], columns: &[usize], values: &[f64]| {
        matches!(SparseMatrix::from_csr(offsets, columns, values), Err(Error::Invalid(_)))
    };
    assert!(is_refused(&[], &[], &[]));
    assert!(is_refused(&[0, 1], &[1], &[1.0]));
    assert!(is_refused(&[0, 2, 1], &[0], &[1.0]));
    assert!(is_refused(&[0, 1], &[0], &[]));
    assert!(is_refused(&[0, 1], &[0], &[f64::NAN]));
    assert!(matrix.step(Step::PRODUCT, &Block::zeros(1, 1), &mut Block::zeros(2, 1)).is_err());
}

#[test]
fn a_prepared_filter_repeats_the_single_call_in_both_precisions() {
    let x = wave(300, 17);
    let single_x = Mat::from_fn(300, 17, |i, j| x[(i, j)] as f32);
    for graph in [ring_graph(300), tangle(300, 1.0), tangle(300, 1e-20)] {
        for &kind in Laplacian::ALL {
            for method in [Method::Chebyshev, Method::Exact] {
                let laplacian = graph.laplacian(kind);
                let response = Response::heat(5.0 / laplacian.bound());
                let mut options = FilterOptions::default();
                options.method = method;
                let once = response.apply_with(&laplacian, x.as_ref(), &options).unwrap();

                let double = response.prepare_with::<f64>(&laplacian, &options).unwrap();
                assert_eq!((double.degree(), double.error()), (once.degree, once.error));
                assert_eq!(double.apply(x.as_ref()).unwrap(), once.values);
                assert!(
                    (double.apply(x.get(.., 3..4)).unwrap() - once.values.get(.., 3..4)).norm_max() < 1e-14
                );

                let single = response.prepare_with::<f32>(&laplacian, &options).unwrap();
                let y = single.apply(single_x.as_ref()).unwrap();
                let difference = Mat::from_fn(300, 17, |i, j| f64::from(y[(i, j)]) - once.values[(i, j)]);
                assert!(difference.norm_l2() <= single.error() * x.norm_l2() && single.error() < 1e-6);
            }
        }
    }
}

#[test]
fn a_reordered_filter_gives_the_bits_of_one_signal_at_a_time() {
    // Signals this large are reordered, and a single one is not.
    let n = 1 << 16;
    let shuffled_ring =
        Graph::from_weighted_edges(n, (0..n).map(|i| (i, (i + 12_345) % n, (1 + i % 3) as f64))).unwrap();
    let laplacian = shuffled_ring.laplacian(Laplacian::Normalized);
    let bank = Response::mexican_hat(2);
    let mut options = FilterOptions::default();
    options.degree = Some(20);
    let x = wave(n, 16);
    let bands = bank.apply_with(&laplacian, x.as_ref(), &options).unwrap().values;
    assert_eq!(bank.apply_with(&laplacian, x.get(.., ..1), &options).unwrap().values, bands.get(.., ..2));
    let restored = bank.synthesize_with(&laplacian, bands.as_ref(), &options).unwrap().values;
    assert_eq!(
        bank.synthesize_with(&laplacian, bands.get(.., ..2), &options).unwrap().values,
        restored.get(.., ..1)
    );
}

#[test]
fn single_precision_refuses_degrees_that_it_cannot_hold() {
    let mut options = FilterOptions::default();
    options.method = Method::Chebyshev;
    let laplacian = tangle(50, 1e-90).laplacian(Laplacian::Normalized);
    let error = Response::heat(1.0).prepare_with::<f32>(&laplacian, &options).unwrap_err();
    assert!(error.to_string().contains("single precision"));
}

/// Resources that cancel the work at its first report of progress.
fn cancelling() -> Resources {
    let flag = Arc::new(AtomicBool::new(false));
    let resources = Resources::default().with_cancellation(flag.clone());
    resources.with_progress(move |_, _| flag.store(true, Ordering::Relaxed))
}

#[test]
fn long_work_is_cancelled_with_an_error() {
    fn is_cancelled<T>(result: spectral_gcn::Result<T>) -> bool {
        matches!(result, Err(Error::Cancelled))
    }
    let graph = tangle(1200, 1.0);
    let laplacian = graph.laplacian(Laplacian::Normalized);
    let x = wave(1200, 2);

    for count in [None, Some(3), Some(10)] {
        let mut options = SpectrumOptions::default();
        options.count = count;
        options.resources = cancelling();
        assert!(is_cancelled(Spectrum::with(&laplacian, &options)));
        assert!(is_cancelled(Eigenvalues::with(&laplacian, &options)));
    }
    let mut options = FilterOptions::default();
    options.resources = cancelling();
    assert!(is_cancelled(Response::heat(1.0).apply_with(&laplacian, x.as_ref(), &options)));
    let mut options = DensityOptions::default();
    options.resources = cancelling();
    assert!(is_cancelled(Density::with(&laplacian, &options)));
    let mut options = LowestOptions::default();
    options.resources = cancelling();
    assert!(is_cancelled(operator::lowest_with(&laplacian, 3, &options)));
    let mut options = analysis::DenoiseOptions::default();
    options.resources = cancelling();
    assert!(is_cancelled(analysis::denoise_with(&laplacian, x.as_ref(), &options)));
    let mut options = nn::TrainOptions::default();
    options.resources = cancelling();
    assert!(is_cancelled(nn::train_with(&io::read_dataset("karate").unwrap(), nn::ModelKind::Gcn, &options)));
}
