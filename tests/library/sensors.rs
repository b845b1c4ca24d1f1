//! Denoising over time, and the scores of readings.

use std::ops::Range;

use spectral_gcn::analysis::{DenoiseOptions, Denoised, denoise_with, rms_error};
use spectral_gcn::faer::Mat;
use spectral_gcn::{Graph, Laplacian};

use crate::support::{assert_same, combinatorial, cycle, graph, weighted};

const SENSORS: usize = 12;
const STEPS: usize = 240;
const NOISE: f64 = 0.1;

/// A fixed draw from nearly the standard normal distribution.
fn normal(i: usize, t: usize) -> f64 {
    let uniform = |k: u64| {
        let mut z =
            ((i as u64) << 40 | (t as u64) << 8 | k).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (z >> 11) as f64 / (1u64 << 53) as f64
    };
    (0..12).map(uniform).sum::<f64>() - 6.0
}

/// A daily wave and a slow one that travels round a ring of sensors, each of which has a level of its own.
fn truth() -> Mat<f64> {
    Mat::from_fn(SENSORS, STEPS, |i, t| {
        let angle = std::f64::consts::TAU * i as f64 / SENSORS as f64;
        280.0 + (i * 7 % 5) as f64 + 3.0 * (t as f64 / 3.8).sin() + (angle + t as f64 / 11.0).sin()
    })
}

fn noisy(noise: f64) -> Mat<f64> {
    truth() + Mat::from_fn(SENSORS, STEPS, |i, t| noise * normal(i, t))
}

/// Noisy readings, without a fifth of them in runs of 12.
fn with_gaps() -> Mat<f64> {
    let x = noisy(NOISE);
    Mat::from_fn(SENSORS, STEPS, |i, t| if (t / 12 + 2 * i).is_multiple_of(5) { f64::NAN } else { x[(i, t)] })
}

fn run(graph: &Graph, x: &Mat<f64>, set: impl Fn(&mut DenoiseOptions)) -> spectral_gcn::Result<Denoised> {
    let mut options = DenoiseOptions::default();
    options.time = true;
    set(&mut options);
    denoise_with(&combinatorial(graph), x.as_ref(), &options)
}

fn on_ring(x: &Mat<f64>, set: impl Fn(&mut DenoiseOptions)) -> Denoised {
    run(&cycle(SENSORS), x, set).unwrap()
}

fn error(y: &Mat<f64>) -> f64 {
    rms_error(y.as_ref(), truth().as_ref()).unwrap()
}

fn says(denoised: &Denoised, words: &str) -> bool {
    denoised.notes.iter().any(|note| note.to_string().contains(words))
}

#[test]
fn long_gaps_are_filled_to_about_the_noise() {
    let x = with_gaps();
    let denoised = on_ring(&x, |options| options.holdout = Some(0.1));
    assert!(error(&denoised.values) < 1.2 * NOISE, "{}", error(&denoised.values));
    let trial = denoised.holdout.unwrap();
    assert_eq!(trial.count, 230);
    assert!(trial.error < 0.3 * trial.interpolation.unwrap(), "{trial:?}");
    assert!(denoised.notes.iter().all(|note| !note.is_warning()), "{:?}", denoised.notes);
}

#[test]
fn a_strength_of_zero_keeps_the_readings_and_the_chosen_one_repeats_the_result() {
    let x = with_gaps();
    let chosen = on_ring(&x, |_| {});
    assert_eq!(on_ring(&x, |options| options.strength = Some(chosen.strength)).values, chosen.values);
    let expected =
        Mat::from_fn(
            SENSORS,
            STEPS,
            |i, t| if x[(i, t)].is_nan() { chosen.values[(i, t)] } else { x[(i, t)] },
        );
    assert_eq!(on_ring(&x, |options| options.strength = Some(0.0)).values, expected);
}

#[test]
fn noise_is_removed_whether_it_is_known_or_not() {
    let x = noisy(1.0);
    let unknown = on_ring(&x, |_| {});
    let known = on_ring(&x, |options| options.noise = Some(1.0));
    assert!(error(&unknown.values) < 0.5 && error(&known.values) < 0.5);
    let estimate = known.tried.iter().find(|trial| trial[0] == known.strength).unwrap()[1];
    assert!((estimate - error(&known.values)).abs() < 0.15, "{estimate}");
}

#[test]
fn levels_and_units_pass_through() {
    let x = with_gaps();
    let convert = |x: &Mat<f64>| Mat::from_fn(SENSORS, STEPS, |i, t| 4.0 * x[(i, t)] - 100.0 * i as f64);
    let expected = convert(&on_ring(&x, |_| {}).values);
    assert_same(on_ring(&convert(&x), |_| {}).values.as_ref(), expected.as_ref(), 1e-3);
}

#[test]
fn a_silent_sensor_and_an_outage_are_filled() {
    let level = |i: usize| [10.0, 20.0, 30.0][i];
    let x = Mat::from_fn(3, 9, |i, t| if i == 1 || t == 4 { f64::NAN } else { level(i) });
    let denoised = run(&graph(3, [(0, 1), (1, 2)]), &x, |_| {}).unwrap();
    assert_same(denoised.values.as_ref(), Mat::from_fn(3, 9, |i, _| level(i)).as_ref(), 1e-9);
    assert!(says(&denoised, "no reading at all for 1 node"));
}

#[test]
fn a_negative_edge_makes_its_ends_move_in_opposite_ways() {
    let wave = |i: usize, t: usize| [1.0, -1.0][i] * (t as f64 / 4.0).sin();
    let x = Mat::from_fn(2, 200, |i, t| if i == 1 && (26..38).contains(&t) { f64::NAN } else { wave(i, t) });
    let filled = run(&weighted(2, [(0, 1, -1.0)]), &x, |_| {}).unwrap().values;
    assert!((filled[(1, 31)] - wave(1, 31)).abs() < 0.05);
}

#[test]
fn the_trial_suggests_time_where_interpolation_wins() {
    let denoised = on_ring(&noisy(NOISE), |options| (options.time, options.holdout) = (false, Some(0.2)));
    let trial = denoised.holdout.unwrap();
    assert!(trial.interpolation.unwrap() < trial.error);
    assert!(says(&denoised, "give --time"));
}

#[test]
fn faults_are_found_with_their_stretches() {
    let check = |node: usize, columns: Range<usize>, is_stuck: bool, fault: &dyn Fn(f64) -> f64| {
        let mut x = noisy(NOISE);
        for t in columns.clone() {
            x[(node, t)] = fault(x[(node, t)]);
        }
        x[(9, 3)] = f64::NAN;
        for time in [true, false] {
            let denoised = on_ring(&x, |options| (options.time, options.scores) = (time, true));
            let worst = &denoised.suspects[0];
            assert_eq!((worst.node, &worst.columns, worst.is_stuck), (node, &columns, is_stuck));
            assert!(denoised.suspects.iter().all(|suspect| suspect.node == node), "{:?}", denoised.suspects);
            let scores = denoised.scores.unwrap();
            assert_eq!(scores[(node, columns.start)], worst.score);
            assert!(scores[(9, 3)].is_nan());
        }
    };
    check(2, 100..124, false, &|x| x + 1.5);
    check(5, 30..54, true, &|_| 280.0);
    check(7, 200..201, false, &|_| -9999.0);
}

#[test]
fn sound_readings_score_about_one() {
    let denoised = on_ring(&noisy(NOISE), |options| options.scores = true);
    let rms = denoised.scores.unwrap().norm_l2() / ((SENSORS * STEPS) as f64).sqrt();
    assert!((0.8..1.3).contains(&rms), "{rms}");
    assert!(denoised.suspects.is_empty());
}

#[test]
fn one_signal_is_scored_against_the_neighbours() {
    let x = Mat::from_fn(200, 1, |i, _| {
        (i as f64 / 31.8).sin() + NOISE * normal(i, 0) + f64::from(i == 50) * 5.0
    });
    let denoised = run(&cycle(200), &x, |options| (options.time, options.scores) = (false, true)).unwrap();
    assert_eq!(denoised.suspects.iter().map(|suspect| suspect.node).collect::<Vec<_>>(), [50]);
    assert!((denoised.suspects[0].offset - 5.0).abs() < 0.5);
}

#[test]
fn degenerate_input_gives_finite_answers() {
    let patterns: [fn(usize, usize) -> f64; 5] = [
        |_, _| 0.0,
        |i, _| i as f64,
        |i, t| if (i, t) == (0, 1) { 3.0 } else { f64::NAN },
        |i, t| 1e200 * normal(i, t),
        |i, t| 1e-200 * f64::from(normal(i, t) > 1.0),
    ];
    for pattern in patterns {
        for (graph, steps) in [(cycle(4), 2), (cycle(4), 30), (graph(1, []), 30), (graph(3, [(1, 2)]), 30)] {
            let x = Mat::from_fn(graph.nodes().len(), steps, pattern);
            let denoised = run(&graph, &x, |options| options.scores = true).unwrap();
            let scores = denoised.scores.unwrap();
            for (i, t) in (0..x.nrows()).flat_map(|i| (0..steps).map(move |t| (i, t))) {
                assert!(denoised.values[(i, t)].is_finite());
                assert_eq!(scores[(i, t)].is_finite(), !x[(i, t)].is_nan(), "{x:?}");
            }
        }
    }
}

#[test]
fn what_time_cannot_do_is_refused() {
    let message = |x: Mat<f64>| run(&cycle(4), &x, |_| {}).unwrap_err().to_string();
    assert!(message(Mat::zeros(4, 1)).contains("only one"));
    assert!(message(Mat::full(4, 3, f64::NAN)).contains("no value at all"));
    let mut options = DenoiseOptions::default();
    options.time = true;
    let refused =
        denoise_with(&cycle(4).laplacian(Laplacian::Normalized), Mat::zeros(4, 3).as_ref(), &options);
    assert!(refused.unwrap_err().to_string().contains("--laplacian combinatorial"));
}
