//! Each kernel's share of what the machine can do, on one thread and on all. The limits are the rate of a large
//! matrix product and the memory's bandwidth, measured in the same run.
#![allow(missing_docs)]

mod support;

use std::hint::black_box;
use std::time::Instant;

use rayon::prelude::*;
use spectral_gcn::faer::{Accum, Mat, Par, linalg::matmul::matmul};
use spectral_gcn::{FilterOptions, Laplacian, Response, dense_probe};

/// The nodes of the graph on which the dense solver's stages run.
const DENSE_NODES: usize = 5000;
/// The runs, of which each kernel's median time is reported.
const REPEATS: usize = 3;
const F64_BYTES: f64 = size_of::<f64>() as f64;

/// What a kernel does, in the unit that bounds its speed.
#[derive(Clone, Copy)]
enum Work {
    Operations(f64),
    Bytes(f64),
}

struct Measurement {
    kernel: &'static str,
    work: Work,
    seconds: f64,
}

impl Measurement {
    fn new(kernel: &'static str, work: Work, seconds: f64) -> Self {
        Self { kernel, work, seconds }
    }

    /// Billions of operations or of bytes in a second.
    fn rate(&self) -> f64 {
        let (Work::Operations(amount) | Work::Bytes(amount)) = self.work;
        amount / self.seconds / 1e9
    }
}

fn seconds<R>(work: impl FnOnce() -> R) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

/// The limit of arithmetic.
fn matrix_product() -> Measurement {
    const SIZE: usize = 3000;
    const COLUMNS_PER_TASK: usize = 500;
    let a = support::signals(SIZE, SIZE);
    let mut c = Mat::zeros(SIZE, SIZE);
    // Threads that each take some columns are faster than faer's parallel product.
    let mut multiply = || {
        let tasks = c.par_col_chunks_mut(COLUMNS_PER_TASK).zip(a.par_col_chunks(COLUMNS_PER_TASK));
        tasks.with_max_len(1).for_each(|(c, b)| matmul(c, Accum::Replace, &a, b, 1.0, Par::Seq));
    };
    // The first product also pays for the pages of its result, so the best of three counts.
    let best = (0..3).map(|_| seconds(&mut multiply)).fold(f64::MAX, f64::min);
    Measurement::new("Matrix product", Work::Operations(2.0 * (SIZE as f64).powi(3)), best)
}

/// The limit of memory: a sum over 512 MiB, which is more than the caches hold.
fn reading_memory() -> Measurement {
    let numbers = vec![1u64; 1 << 26];
    let time = seconds(|| numbers.par_chunks(1 << 20).map(|part| part.iter().sum::<u64>()).sum::<u64>());
    Measurement::new("Reading memory", Work::Bytes(size_of_val(&numbers[..]) as f64), time)
}

fn dense_stages() -> Vec<Measurement> {
    let graph = support::random_graph(DENSE_NODES, 8 * DENSE_NODES);
    let matrix = graph.laplacian(Laplacian::Normalized).to_sparse();
    let lanczos = dense_probe::lanczos(&matrix).unwrap();
    let one_stage = dense_probe::one_stage(&matrix).unwrap();
    let two_stage = dense_probe::two_stage(&matrix).unwrap();
    let square = (DENSE_NODES as f64).powi(2);
    let cube = (DENSE_NODES as f64).powi(3);
    let chase_operations = 6.0 * two_stage.bandwidth as f64 * square;
    vec![
        Measurement::new("Lanczos' reduction", Work::Operations(2.0 * cube), lanczos.reduction),
        // Each entry takes about 350 multiplications in each of four merges, and 313 below them.
        Measurement::new(
            "Divide and conquer on its basis",
            Work::Operations(2.0 * 1713.0 * square),
            lanczos.divide_and_conquer,
        ),
        // A rough count, with a reorthogonalisation in every tenth step.
        Measurement::new("Block Lanczos", Work::Operations(0.45 * cube), lanczos.to_band),
        // Each column reads the lower triangle of what is left, which adds up to n³/6 entries.
        Measurement::new("One-stage reduction", Work::Bytes(F64_BYTES * cube / 6.0), one_stage.reduction),
        Measurement::new(
            "Undoing the reduction",
            Work::Operations(2.0 * cube),
            one_stage.back_transformation,
        ),
        Measurement::new("Dense to band", Work::Operations(4.0 * cube / 3.0), two_stage.to_band),
        Measurement::new("Band to tridiagonal", Work::Operations(chase_operations), two_stage.to_tridiagonal),
    ]
}

fn chebyshev_recurrence() -> Measurement {
    const NODES: usize = 500_000;
    const EDGES: usize = 9 * NODES;
    const SIGNALS: usize = 16;
    const DEGREE: usize = 30;
    let laplacian = support::random_graph(NODES, EDGES).laplacian(Laplacian::Normalized);
    let signals = support::signals(NODES, SIGNALS);
    let mut options = FilterOptions::default();
    options.degree = Some(DEGREE);
    let time = seconds(|| Response::heat(10.0).apply_with(&laplacian, signals.as_ref(), &options).unwrap());
    // In each degree, both ends of an edge read a column index and the neighbour's row, and a node moves four rows.
    let row_bytes = SIGNALS * size_of::<f64>();
    let bytes_per_degree = 2 * EDGES * (row_bytes + size_of::<u32>()) + NODES * 4 * row_bytes;
    Measurement::new("Chebyshev's recurrence", Work::Bytes((DEGREE * bytes_per_degree) as f64), time)
}

/// The two limits, and then the kernels.
fn measure() -> Vec<Measurement> {
    let mut measurements = vec![matrix_product(), reading_memory()];
    measurements.extend(dense_stages());
    measurements.push(chebyshev_recurrence());
    measurements
}

/// Each kernel with its median time over the `runs`.
fn medians(runs: &[Vec<Measurement>]) -> Vec<Measurement> {
    let mut medians = Vec::new();
    for (index, first) in runs[0].iter().enumerate() {
        let mut times: Vec<f64> = runs.iter().map(|run| run[index].seconds).collect();
        times.sort_by(f64::total_cmp);
        medians.push(Measurement { seconds: times[times.len() / 2], ..*first });
    }
    medians
}

fn main() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let all_threads = rayon::ThreadPoolBuilder::new().build().unwrap();
    let mut serial_runs = Vec::new();
    let mut parallel_runs = Vec::new();
    // Taking turns spreads a change in the machine's load over both.
    for _ in 0..REPEATS {
        serial_runs.push(one_thread.install(measure));
        parallel_runs.push(all_threads.install(measure));
    }
    let serial = medians(&serial_runs);
    let parallel = medians(&parallel_runs);
    let arithmetic_limit = parallel[0].rate();
    let memory_limit = parallel[1].rate();

    println!("| Kernel | Seconds | Rate | Share of the limit | Gain over one thread |");
    println!("|---|---|---|---|---|");
    for (measurement, on_one_thread) in parallel.iter().zip(&serial) {
        let Measurement { kernel, work, seconds } = measurement;
        let (unit, limit) = match work {
            Work::Operations(_) => ("GFLOP/s", arithmetic_limit),
            Work::Bytes(_) => ("GB/s", memory_limit),
        };
        let rate = measurement.rate();
        let share = 100.0 * rate / limit;
        let gain = on_one_thread.seconds / seconds;
        println!("| {kernel} | {seconds:.2} | {rate:.0} {unit} | {share:.0}% | {gain:.1} |");
    }
}
