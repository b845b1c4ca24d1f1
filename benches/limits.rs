//! Each kernel's share of what the machine can do, on one thread and on all. The limits are the rate of a large
//! matrix product and the memory's bandwidth, measured in the same run.
#![allow(missing_docs)]

mod support;

use std::hint::black_box;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rayon::prelude::*;
use spectral_gcn::faer::{Accum, Mat, Par, linalg::matmul::matmul};
use spectral_gcn::{Eigenvalues, FilterOptions, Laplacian, Resources, Response, Spectrum, SpectrumOptions};

const N: usize = 5000;
const REPEATS: usize = 3;

/// A kernel, whether memory bounds it, its operations or bytes, and its seconds.
type Figure = (&'static str, bool, f64, f64);

fn seconds<R>(work: impl FnOnce() -> R) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

/// When a decomposition reported each share of its progress.
struct Reports(Vec<[f64; 2]>);

impl Reports {
    fn of(work: impl FnOnce(&SpectrumOptions)) -> Self {
        let (start, reports, mut options) =
            (Instant::now(), Arc::new(Mutex::new(vec![])), SpectrumOptions::default());
        let record = reports.clone();
        options.resources = Resources::default()
            .with_progress(move |_, done| record.lock().unwrap().push([done, start.elapsed().as_secs_f64()]));
        work(&options);
        Self(std::mem::take(&mut reports.lock().unwrap()))
    }

    /// The seconds of the stage between two shares.
    fn stage(&self, from: f64, to: f64) -> f64 {
        let reached =
            |end: f64| self.0.iter().rfind(|[done, _]| *done <= end + 1e-9).map_or(0.0, |last| last[1]);
        reached(to) - reached(from)
    }
}

fn measure() -> Vec<Figure> {
    let (a, mut c, numbers) = (support::signals(3000, 3000), Mat::zeros(3000, 3000), vec![1u64; 1 << 26]);
    // Threads that take columns of their own are faster than faer's, and the best of three finds the pages supplied.
    let mut multiply = || {
        let parts = c.par_col_chunks_mut(500).zip(a.par_col_chunks(500)).with_max_len(1);
        parts.for_each(|(c, b)| matmul(c, Accum::Replace, &a, b, 1.0, Par::Seq));
    };
    let product = (0..3).map(|_| seconds(&mut multiply)).fold(f64::MAX, f64::min);
    let memory = seconds(|| numbers.par_chunks(1 << 20).map(|part| part.iter().sum::<u64>()).sum::<u64>());
    // Lanczos' recurrence takes the sparse graph, and leaves the dense one to reflections.
    let [sparse, dense] =
        [8, 100].map(|degree| support::random_graph(N, degree * N).laplacian(Laplacian::Normalized));
    let full = Reports::of(|options| drop(Spectrum::with(&dense, options).unwrap()));
    let [lanczos, values] =
        [&sparse, &dense].map(|own| Reports::of(|options| drop(Eigenvalues::with(own, options).unwrap())));
    // It reports 0.85·(k/n)² each time that it reads k of its vectors.
    let readings: f64 =
        lanczos.0.iter().filter(|[done, _]| *done <= 0.85).map(|[done, _]| (done / 0.85).sqrt()).sum();
    let (square, cube) = (N.pow(2) as f64, N.pow(3) as f64);

    let (large, x) = (
        support::random_graph(500_000, 4_500_000).laplacian(Laplacian::Normalized),
        support::signals(500_000, 16),
    );
    let mut options = FilterOptions::default();
    options.degree = Some(30);
    let filter = seconds(|| Response::heat(10.0).apply_with(&large, x.as_ref(), &options).unwrap());
    vec![
        ("Matrix product", false, 2.0 * 27e9, product),
        ("Reading memory", true, size_of_val(&numbers[..]) as f64, memory),
        ("Lanczos' recurrence", true, 8.0 * square * readings, lanczos.stage(0.0, 0.85)),
        ("One-stage reduction", true, 8.0 * cube / 6.0, full.stage(0.0, 0.5)),
        // Interpolation leaves about this much of 4n³/3, at this size.
        ("Divide and conquer", false, 0.38 * cube, full.stage(0.5, 0.7)),
        ("Undoing the reduction", false, 2.0 * cube, full.stage(0.7, 1.0)),
        ("Dense to band", false, 4.0 * cube / 3.0, values.stage(0.0, 0.85)),
        ("Band to tridiagonal", false, 6.0 * 32.0 * square, values.stage(0.85, 0.93)),
        ("Chebyshev's recurrence", true, 30.0 * (9e6 * (128.0 + 4.0) + 5e5 * 4.0 * 128.0), filter),
    ]
}

fn main() {
    let pools = [1, 0].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let runs: Vec<[Vec<Figure>; 2]> =
        (0..REPEATS).map(|_| pools.each_ref().map(|pool| pool.install(measure))).collect();
    let median = |pool: usize, kernel: usize| {
        let mut times: Vec<f64> = runs.iter().map(|run| run[pool][kernel].3).collect();
        times.sort_by(f64::total_cmp);
        times[REPEATS / 2]
    };
    let rate = |kernel: usize| runs[0][1][kernel].2 / median(1, kernel) / 1e9;
    println!(
        "| Kernel | Seconds | Rate | Share of the limit | Gain over one thread |\n|---|---|---|---|---|"
    );
    for (kernel, &(name, memory, ..)) in runs[0][1].iter().enumerate() {
        let (unit, share) =
            (if memory { "GB/s" } else { "GFLOP/s" }, 100.0 * rate(kernel) / rate(memory.into()));
        let (time, gain) = (median(1, kernel), median(0, kernel) / median(1, kernel));
        println!("| {name} | {time:.2} | {:.0} {unit} | {share:.0}% | {gain:.1} |", rate(kernel));
    }
}
