//! Filters: each engine against the other, locality, banks, and the cases that go wrong elsewhere.

use proptest::prelude::*;
use spectral_gcn::faer::Mat;
use spectral_gcn::{
    Error, FilterOptions, Filtered, Laplacian, LaplacianMatrix, Method, Resources, Response, Scalar, Spectrum,
};

use crate::support::*;

fn options(method: Method, degree: Option<usize>) -> FilterOptions {
    let mut options = FilterOptions::default();
    (options.method, options.degree) = (method, degree);
    options
}

fn impulse(n: usize, at: usize) -> Mat<f64> {
    Mat::from_fn(n, 1, |i, _| f64::from(i == at))
}

fn by_polynomial(
    response: &Response,
    laplacian: &LaplacianMatrix,
    x: &Mat<f64>,
    degree: Option<usize>,
) -> Filtered {
    response.apply_with(laplacian, x.as_ref(), &options(Method::Chebyshev, degree)).unwrap()
}

fn smooth_responses() -> impl Strategy<Value = Response> {
    let coefficients = || prop::collection::vec(-1.0..1.0, 1..6);
    prop_oneof![
        (0.0..20.0).prop_map(Response::heat),
        (0.0..20.0).prop_map(Response::tikhonov),
        (0.05..=1.0).prop_map(Response::ppr),
        coefficients().prop_map(Response::polynomial),
        coefficients().prop_map(Response::chebyshev),
        (2..6usize).prop_map(Response::mexican_hat),
        (2..5usize).prop_map(Response::meyer),
        (0.0..3.0).prop_map(|speed: f64| Response::from_fn(move |lambda| (speed * lambda.sqrt()).cos())),
    ]
}

fn engines_agree<T: Scalar>(response: &Response, laplacian: &LaplacianMatrix<T>, tolerance: f64) {
    let x = signals::<T>(laplacian.size(), 3);
    let exact = response.apply_in(&Spectrum::full(laplacian).unwrap(), x.as_ref()).unwrap();
    let mut options = options(Method::Chebyshev, None);
    options.tolerance = tolerance;
    let filtered = response.apply_with(laplacian, x.as_ref(), &options).unwrap();
    assert!(filtered.degree.is_some() && filtered.error <= tolerance);
    // The error is relative to the largest gain, which only a polynomial takes above 1.
    let gains =
        (0..=8).flat_map(|i| response.gains(laplacian.bound() * i as f64 / 8.0, laplacian.bound()).unwrap());
    let size = gains.fold(1.0, |most, gain| gain.abs().max(most));
    assert_same(filtered.values.as_ref(), exact.as_ref(), tolerance * size * x.col(0).norm_l2().max(1.0));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_engines_agree(
        (n, edges) in any_edges(), kind in any_laplacian(), response in smooth_responses(),
        q in -0.5..0.5, tolerance in prop::sample::select(vec![1e-4, 1e-8, 1e-10]),
    ) {
        engines_agree(&response, &weighted(n, edges.clone()).laplacian(kind), tolerance);
        engines_agree(&response, &directed(n, edges).magnetic_laplacian(kind, q).unwrap(), tolerance);
    }

    #[test]
    fn a_bank_is_undone_by_its_synthesis((n, edges) in any_edges(), kind in any_laplacian(), bands in 2..5usize) {
        let (laplacian, x) = (weighted(n, edges).laplacian(kind), signals::<f64>(n, 2));
        for (bank, method) in [(Response::meyer(bands), Method::Chebyshev), (Response::mexican_hat(bands + 1), Method::Exact)] {
            let options = options(method, None);
            let split = bank.apply_with(&laplacian, x.as_ref(), &options).unwrap().values;
            let joined = bank.synthesize_with(&laplacian, split.as_ref(), &options).unwrap().values;
            assert_same(joined.as_ref(), x.as_ref(), 1e-6);
        }
    }
}

#[test]
fn any_number_of_signals_gives_the_same_columns() {
    let laplacian = product(&path(40), &cycle(30)).laplacian(Laplacian::Normalized);
    let x = signals::<f64>(1200, 37);
    let all = by_polynomial(&Response::heat(3.0), &laplacian, &x, None).values;
    for width in [1, 2, 7, 16, 17] {
        let some = by_polynomial(&Response::heat(3.0), &laplacian, &x.get(.., ..width).to_owned(), None);
        assert_same(some.values.as_ref(), all.get(.., ..width), 1e-14);
    }
}

#[test]
fn degree_k_reaches_exactly_k_hops() {
    for (kind, degree) in Laplacian::ALL.iter().flat_map(|&kind| (0..8).map(move |degree| (kind, degree))) {
        let y = by_polynomial(&Response::heat(2.0), &path(12).laplacian(kind), &impulse(12, 0), Some(degree));
        let reached: Vec<usize> = (0..12).filter(|&i| y.values[(i, 0)] != 0.0).collect();
        assert_eq!(reached, Vec::from_iter(0..=degree));
    }
}

#[test]
fn heat_spreads_along_a_path_of_three() {
    for &method in Method::ALL {
        let y = Response::heat(1.0).apply_with(
            &combinatorial(&path(3)),
            impulse(3, 0).as_ref(),
            &options(method, None),
        );
        assert_close(y.unwrap().values.col_as_slice(0), &[0.52557, 0.31674, 0.15769], 1e-5);
    }
}

#[test]
fn on_a_cycle_a_filter_is_circular_convolution() {
    let (n, response) = (11, Response::tikhonov(1.5));
    let (laplacian, x) = (combinatorial(&cycle(n)), signals::<f64>(n, 1));
    let kernel = response.apply(&laplacian, impulse(n, 0).as_ref()).unwrap();
    let circular = Mat::from_fn(n, 1, |i, _| (0..n).map(|j| kernel[((n + i - j) % n, 0)] * x[(j, 0)]).sum());
    assert_same(response.apply(&laplacian, x.as_ref()).unwrap().as_ref(), circular.as_ref(), 1e-12);
}

#[test]
fn a_lone_high_eigenvalue_is_not_amplified() {
    let graph = weighted(2000, (1..2000).map(|i| (i - 1, i, if i == 1000 { 1.15 } else { 1.0 })));
    let y = by_polynomial(&Response::lowpass(2.0), &combinatorial(&graph), &impulse(2000, 1000), Some(100));
    assert!((0.5..=1.0).contains(&y.values.norm_l2()));
}

#[test]
fn a_damped_cut_off_does_not_ring() {
    let laplacian = combinatorial(&path(200));
    let u = Spectrum::full(&laplacian).unwrap().eigenvectors().to_owned();
    let gains = u.transpose() * by_polynomial(&Response::bandpass(1.0, 3.0), &laplacian, &u, Some(60)).values;
    assert!((0..200).all(|k| (-1e-12..=1.0).contains(&gains[(k, k)])));
    assert!(gains[(100, 100)] > 0.999 && gains[(0, 0)] < 0.001);
}

#[test]
fn long_diffusion_keeps_a_constant() {
    let ones = Mat::ones(100, 1);
    let y = by_polynomial(&Response::heat(1000.0), &combinatorial(&path(100)), &ones, None);
    assert_same(y.values.as_ref(), ones.as_ref(), 1e-8);
    let short = by_polynomial(&Response::heat(1000.0), &combinatorial(&path(100)), &ones, Some(30));
    assert!(short.error > 0.1 && short.notes[0].is_warning());
}

#[test]
fn without_edges_heat_changes_nothing() {
    for &kind in Laplacian::ALL {
        let x = signals(3, 2);
        let y = by_polynomial(&Response::heat(1.0), &graph(3, []).laplacian(kind), &x, None);
        assert_same(y.values.as_ref(), x.as_ref(), 1e-8);
    }
}

#[test]
fn a_star_is_filtered_in_memory_linear_in_its_edges() {
    let mut options = options(Method::Auto, None);
    options.resources = Resources::default().with_max_memory(100 * 10_000);
    let square = Response::polynomial([0.0, 0.0, 1.0]);
    let y = square.apply_with(&combinatorial(&star(10_000)), impulse(10_000, 1).as_ref(), &options).unwrap();
    assert_close(&y.values.col_as_slice(0)[..3], &[-10_000.0, 2.0, 1.0], 1e-6);
}

#[test]
fn an_eigenvalue_on_a_cut_off_is_low_with_all_its_copies() {
    // The 3-cube's eigenvalues are 0, 2 and 4 three times each, and 6.
    let (laplacian, all) = (combinatorial(&hypercube(3)), Mat::<f64>::identity(8, 8));
    let rank = |response: Response| response.apply(&laplacian, all.as_ref()).unwrap().squared_norm_l2();
    let ranks = [Response::lowpass(2.0), Response::highpass(2.0), Response::bandpass(2.0, 4.0)].map(rank);
    assert_close(&ranks, &[4.0, 4.0, 6.0], 1e-12);
}

#[test]
fn meyers_bands_share_out_the_energy() {
    let (laplacian, x) = (path(50).laplacian(Laplacian::Normalized), signals::<f64>(50, 3));
    let bands = Response::meyer(3).apply(&laplacian, x.as_ref()).unwrap();
    assert_eq!(bands.ncols(), 9);
    assert_close(&[bands.get(.., 3..6).norm_l2()], &[x.col(1).norm_l2()], 1e-7);
}

#[test]
fn what_cannot_be_done_is_an_error_with_advice() {
    let (laplacian, x) = (combinatorial(&path(10)), signals::<f64>(10, 1));
    let fault = |response: Response, method| {
        response.apply_with(&laplacian, x.as_ref(), &options(method, None)).unwrap_err().to_string()
    };
    assert!(fault(Response::lowpass(1.0), Method::Chebyshev).contains("--degree"));
    assert!(
        fault(Response::from_fn(|lambda| f64::from(lambda < 1.0)), Method::Chebyshev)
            .contains("larger --tol")
    );
    assert!(fault(Response::theta([1.0; 9]), Method::Auto).contains("9 gains for 10"));
    for &method in Method::ALL {
        assert!(fault(Response::heat(-500.0), method).contains("overflows"));
        assert!(fault(Response::from_fn(|_| f64::NAN), method).contains("undefined"));
        assert!(fault(Response::polynomial([0.0, 1e308, 1e308]), method).contains("overflows"));
    }
    let mut tight = options(Method::Auto, None);
    tight.resources = Resources::default().with_max_memory(1 << 20);
    let refused =
        Response::lowpass(1.0).apply_with(&combinatorial(&path(2000)), impulse(2000, 0).as_ref(), &tight);
    assert!(matches!(refused, Err(Error::Memory { advice, .. }) if advice.contains("--degree")));
}

#[test]
fn a_function_that_picks_one_frequency_is_not_taken_for_zero() {
    let (laplacian, x, at) = (combinatorial(&path(200)), signals::<f64>(200, 1), path_spectrum(200)[77]);
    let peak = Response::from_fn(move |value| f64::from((value - at).abs() < 1e-9));
    let spectrum = Spectrum::full(&laplacian).unwrap();
    let wave = spectrum.eigenvectors().subcols(77, 1);
    let expected = wave * (wave.transpose() * &x);
    assert_same(peak.apply(&laplacian, x.as_ref()).unwrap().as_ref(), expected.as_ref(), 1e-12);
}
