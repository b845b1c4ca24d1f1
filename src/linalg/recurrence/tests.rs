//! The kernels' fast ways give the very bits of the plain way.

use std::collections::BTreeSet;

use super::{Affine, RowFactors, ScaledCsr, Step};
use crate::error::Result;
use crate::hash;
use crate::linalg::block::{Block, TILE};
use crate::linalg::operator::series::{combine, expand, moments};
use crate::linalg::operator::{Bounded, LinearOperator};
use crate::linalg::scalar::Element;
use crate::linalg::sparse::order::for_locality;
use crate::linalg::sparse::{Csr, Pattern, SparseMatrix};

const IDENTITY: Affine = Affine { scale: 1.0, shift: 0.0 };

fn quiet(_: usize) -> Result<()> {
    Ok(())
}

/// On a ring, X = (S + Sᵀ)/2 has Tₖ(X) = (Sᵏ + S⁻ᵏ)/2, so an impulse shows the coefficients.
fn ring_shows_the_series<T: Element + From<f32> + PartialEq + std::fmt::Debug>() {
    let n = 3 * TILE + 5;
    let ring = Csr::from_rows(n, (0..n).map(|i| [(i + n - 1) % n, (i + 1) % n].map(|j| (j, T::from(0.5)))));
    let unweighted = Csr::with_shared_value(ring.pattern().clone(), T::from(0.5));
    let factors = vec![RowFactors { diagonal: T::factor(0.0), neighbors: T::factor(0.5) }; n];
    for matrix in [ring.for_kernel(), unweighted.for_kernel(), ScaledCsr::new(unweighted, factors)] {
        let operator = Bounded { matrix, bound: 1.0 };
        for (width, degree) in [(1, 0), (3, 1), (7, 2), (8, 4), (16, 5), (31, 6), (109, 3)] {
            let series = [(0..=degree).map(|k| 2.0 * (k + 1) as f64).collect::<Vec<_>>()];
            let impulses = Block::from_fn(n, width, |i, j| T::from(f32::from(i == TILE + j)));
            let expected = Block::from_fn(n, width, |i, j| match i.abs_diff(TILE + j) {
                0 => T::from(2.0),
                hops => T::from(if hops <= degree { (hops + 1) as f32 } else { 0.0 }),
            });
            let forward =
                expand(&operator, IDENTITY, &series, impulses.clone(), &mut Vec::new(), &quiet).unwrap();
            assert_eq!(forward[0].as_slice(), expected.as_slice());
            let backward = combine(&operator, IDENTITY, &series, &[impulses], &quiet).unwrap();
            assert_eq!(backward.as_slice(), expected.as_slice());
        }
    }
}

#[test]
fn both_recurrences_are_exact_on_a_ring_in_single_and_double_precision() {
    ring_shows_the_series::<f32>();
    ring_shows_the_series::<f64>();
}

/// All that the recurrence computes, from fixed signals.
#[derive(PartialEq)]
struct Results {
    expanded: Vec<f64>,
    combined: Vec<f64>,
    moments: Vec<Vec<f64>>,
}

fn results(operator: &dyn LinearOperator, width: usize, degree: usize) -> Results {
    let n = operator.size();
    let x = Block::from_fn(n, width, |i, j| hash::noise(0, i, j));
    let series = [Vec::from_iter((0..=degree).map(|k| hash::noise(1, k, 0)))];
    // What a spare block holds must not matter.
    let mut spares = vec![Block::from_fn(n, width + 1, |_, _| f64::NAN); 2];
    let mass: Vec<f64> = (0..n).map(|i| 1.0 + (i % 3) as f64).collect();
    Results {
        expanded: expand(operator, IDENTITY, &series, x.clone(), &mut spares, &quiet).unwrap()[0]
            .as_slice()
            .to_vec(),
        combined: combine(operator, IDENTITY, &series, std::slice::from_ref(&x), &quiet)
            .unwrap()
            .as_slice()
            .to_vec(),
        moments: moments(operator, IDENTITY, x, &mass, degree, &quiet).unwrap(),
    }
}

/// A symmetric matrix in which node i is joined to `neighbor(i, k)` for eight values of k.
fn matrix(n: usize, neighbor: impl Fn(usize, usize) -> usize) -> SparseMatrix {
    let one_way = SparseMatrix::from_rows(n, |i, row| {
        let neighbors: BTreeSet<usize> = (0..8).map(|k| neighbor(i, k)).collect();
        row.extend(neighbors.into_iter().map(|j| (j, hash::noise(2, i, j) / 16.0)));
    });
    one_way.with_transpose(|there, back| there + back)
}

/// An operator that has only its step, and so runs a recurrence pass by pass.
struct StepByStep<'a>(&'a SparseMatrix);

impl LinearOperator for StepByStep<'_> {
    fn size(&self) -> usize {
        self.0.size()
    }
    fn bound(&self) -> f64 {
        1.0
    }
    fn step(&self, step: Step, x: &Block, y: &mut Block) -> Result<()> {
        self.0.step(step, x, y)
    }
}

#[test]
fn passes_that_share_a_trip_give_the_bits_of_passes_one_by_one() {
    let cases = [
        (40 * TILE, 1),
        (61 * TILE + 7, TILE),
        (97 * TILE + 1, TILE + 1),
        (130 * TILE - 1, 700),
        (1900 * TILE + 3, 9),
    ];
    for (n, band) in cases {
        let banded = matrix(n, |i, k| (i + band - k * band / 8).min(n - 1));
        for (threads, degree) in [(1, 37), (2, 12), (3, 7), (7, 34)] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert!(pool.install(|| results(&banded, 2, degree)) == results(&StepByStep(&banded), 2, degree));
        }
    }
}

#[test]
fn a_shuffled_band_and_communities_are_found_and_change_no_product() {
    let n = 1 << 16;
    let shuffled_ring = matrix(n, |i, k| (i + 12_345 * (1 + k)) % n);
    let communities = matrix(n, |i, k| hash::pair(i as u64, k as u64) as usize % n / 8 * 8 + i % 8);
    let near_entries = |pattern: &Pattern| -> usize {
        (0..n).map(|i| pattern.row(i).iter().filter(|&&j| i.abs_diff(j as usize) < n / 8).count()).sum()
    };
    for matrix in [shuffled_ring, communities] {
        let order = for_locality(matrix.pattern()).unwrap();
        let reordered = order.reorder(matrix.csr());
        assert!(near_entries(reordered.pattern()) > 2 * near_entries(matrix.pattern()));

        let x: Vec<f64> = (0..n).map(|node| hash::noise(0, node, 0)).collect();
        let moved_x: Vec<f64> = (0..n).map(|row| x[order.node(row)]).collect();
        let mut y = vec![0.0; n];
        let mut moved_y = vec![0.0; n];
        matrix.csr().multiply(1.0, &x, &mut y, false);
        reordered.multiply(1.0, &moved_x, &mut moved_y, false);
        assert!((0..n).all(|node| y[node] == moved_y[order.position(node)]));
    }
}

#[test]
fn the_runs_of_a_grid_give_the_bits_of_the_general_kernel() {
    let n = 9000;
    let grid = matrix(n, |i, k| (i + 1 + k * k + i / 700) % n);
    let unweighted = Csr::with_shared_value(grid.csr().pattern().clone(), 1.0);
    // The diagonal changes after so many rows.
    for (period, share_factors) in [(1, false), (333, true)] {
        let row_factors = |i: usize| RowFactors {
            diagonal: 0.1 * hash::noise(3, i / period, 0),
            neighbors: -0.5 / (1 + grid.columns(i).len()) as f64,
        };
        let factors: Vec<_> = (0..n).map(row_factors).collect();
        let runs = super::stencil_runs::StencilRuns::find(grid.pattern(), &factors).unwrap();
        assert_eq!(runs.share_factors, share_factors);
        let general = || ScaledCsr::new(unweighted.clone(), factors.clone());
        let by_runs = Bounded { matrix: general().with_stencil_runs(), bound: 1.0 };
        for width in [1, 3, 4, 16] {
            assert!(
                results(&by_runs, width, 5) == results(&Bounded { matrix: general(), bound: 1.0 }, width, 5)
            );
        }
    }
}

#[test]
#[should_panic(expected = "assertion failed")]
fn signals_that_lack_a_neighbor_are_refused_before_they_are_read() {
    let matrix = Csr::from_rows(100, [[(99, 1.0)]]);
    matrix.multiply(1.0, &[0.0; 99], &mut [0.0], false);
}

#[test]
fn one_signal_on_a_scattered_graph_gives_the_bits_of_the_general_kernel() {
    let n = 150_000;
    let scattered = matrix(n, |i, k| hash::pair(i as u64, k as u64) as usize % n);
    assert!(
        scattered.pattern().is_scattered() && super::blocking::Cells::find(scattered.pattern()).is_some()
    );
    let unweighted = Csr::with_shared_value(scattered.csr().pattern().clone(), 1.0);
    let general =
        || ScaledCsr::new(unweighted.clone(), vec![RowFactors { diagonal: 0.1, neighbors: -0.03 }; n]);
    let by_cells = Bounded { matrix: general().for_single_recurrences(), bound: 1.0 };
    assert!(results(&by_cells, 1, 5) == results(&Bounded { matrix: general(), bound: 1.0 }, 1, 5));
}
