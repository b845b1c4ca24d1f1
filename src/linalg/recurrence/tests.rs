use super::*;
use crate::hash;

/// On a ring, X = (S + Sᵀ)/2 has Tₖ(X) = (Sᵏ + S⁻ᵏ)/2, so an impulse shows the coefficients.
fn ring_shows_the_series<T: Element + From<f32> + PartialEq + std::fmt::Debug>() {
    let n = 3 * TILE + 5;
    let ring = Csr::from_rows(n, (0..n).map(|i| [(i + n - 1) % n, (i + 1) % n].map(|j| (j, T::from(0.5)))));
    let factors = vec![[0.0, 0.5].map(T::factor); n];
    for stencil in [Stencil::of_rows(&ring), Stencil { values: None, factors, ..Stencil::of_rows(&ring) }] {
        for (width, degree) in [(1, 0), (3, 1), (7, 2), (8, 4), (16, 5), (31, 6), (109, 3)] {
            let series = [(0..=degree).map(|k| 2.0 * (k + 1) as f64).collect::<Vec<_>>()];
            let impulses = || Block::from_fn(n, width, |i, j| T::from(f32::from(i == TILE + j)));
            let expected = Block::from_fn(n, width, |i, j| match i.abs_diff(TILE + j) {
                0 => T::from(2.0),
                hops => T::from(if hops <= degree { (hops + 1) as f32 } else { 0.0 }),
            });
            assert_eq!(
                stencil.series(&series, impulses(), &mut Vec::new(), &|_| ())[0].as_slice(),
                expected.as_slice()
            );
            assert_eq!(stencil.combine(&series, vec![impulses()], &|_| ()).as_slice(), expected.as_slice());
        }
    }
}

#[test]
fn both_recurrences_are_exact_on_a_ring_in_single_and_double_precision() {
    ring_shows_the_series::<f32>();
    ring_shows_the_series::<f64>();
}

/// All that the recurrence computes, from fixed signals.
fn results(stencil: &Stencil<'_, f64>, width: usize, degree: usize) -> (Vec<Vec<f64>>, Vec<Vec<f64>>) {
    let x = || Block::from_fn(stencil.size(), width, |i, j| hash::noise(0, i, j));
    let series = [Vec::from_iter((0..=degree).map(|k| hash::noise(1, k, 0)))];
    let mut spares = vec![Block::from_fn(stencil.size(), width + 1, |_, _| f64::NAN); 2];
    let mut blocks = stencil.series(&series, x(), &mut spares, &|_| ());
    blocks.push(stencil.combine(&series, vec![x()], &|_| ()));
    let mass: Vec<f64> = (0..stencil.size()).map(|i| 1.0 + (i % 3) as f64).collect();
    (
        blocks.iter().map(|block| block.as_slice().to_vec()).collect(),
        stencil.moments(x(), &mass, degree, &|_| ()),
    )
}

fn matrix(n: usize, neighbor: impl Fn(usize, usize) -> usize) -> SparseMatrix {
    let entries = |i| std::collections::BTreeSet::from_iter((0..8).map(|k| neighbor(i, k))).into_iter();
    let one_way =
        SparseMatrix::from_rows(n, |i, row| row.extend(entries(i).map(|j| (j, hash::noise(2, i, j) / 16.0))));
    one_way.with_transpose(|there, back| there + back)
}

#[test]
fn passes_that_share_a_trip_give_the_bits_of_passes_one_by_one() {
    for (n, band) in [
        (40 * TILE, 1),
        (61 * TILE + 7, TILE),
        (97 * TILE + 1, TILE + 1),
        (130 * TILE - 1, 700),
        (1900 * TILE + 3, 9),
    ] {
        let banded = matrix(n, |i, k| (i + band - k * band / 8).min(n - 1));
        let stencil = Stencil::new(&banded, |_| [0.1, 1.0]);
        let one_by_one = Stencil { band: n, ..Stencil::new(&banded, |_| [0.1, 1.0]) };
        for (threads, degree) in [(1, 37), (2, 12), (3, 7), (7, 34)] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert!(pool.install(|| results(&stencil, 2, degree)) == results(&one_by_one, 2, degree));
        }
    }
}

#[test]
fn a_shuffled_band_and_communities_are_found_and_change_no_signal() {
    let n = 1 << 16;
    let shuffled_ring = matrix(n, |i, k| (i + 12_345 * (1 + k)) % n);
    let communities = matrix(n, |i, k| hash::pair(i as u64, k as u64) as usize % n / 8 * 8 + i % 8);
    for matrix in [shuffled_ring, communities] {
        let plain = || Stencil::new(&matrix, |i| [(i % 5) as f64 / 50.0, 1.0]);
        let tuned = plain().tuned(1000, PANEL);
        let near = |stencil: &Stencil<'_, f64>| {
            let rows = stencil.offsets.windows(2).zip(0u32..);
            let spans =
                rows.flat_map(|(row, i)| stencil.columns[row[0]..row[1]].iter().map(move |j| j.abs_diff(i)));
            spans.filter(|&span| (span as usize) < n / 8).count()
        };
        assert!(near(&tuned) > 2 * near(&plain()), "{} and {}", near(&tuned), near(&plain()));
        let ((signals, moments), expected) = (results(&tuned, 3, 9), results(&plain(), 3, 9));
        assert!(signals == expected.0);
        assert!(moments.concat().iter().zip(expected.1.concat()).all(|(a, b)| (a - b).abs() < 1e-7));
    }
}

#[test]
fn one_signal_gives_the_bits_of_the_general_kernel() {
    let scattered = |i: usize, k: usize| hash::pair(i as u64, k as u64) as usize % 150_000;
    for weighted in [matrix(150_000, scattered), matrix(9000, |i, k| (i + 1 + k * k + i / 700) % 9000)] {
        let pattern = SparseMatrix::from_rows(weighted.size(), |i, row| {
            row.extend(weighted.row(i).map(|(j, _)| (j, 1.0)))
        });
        let stencil = Stencil::new(&pattern, |i| [0.1, -0.5 / (1 + pattern.columns(i).len()) as f64]);
        let (one, two) = (results(&stencil, 1, 5), results(&stencil, 2, 5));
        assert_eq!(matches!(stencil.single.get(), Some(Single::Bins(_))), weighted.size() > 9000);
        assert!(one.0.iter().zip(&two.0).all(|(one, two)| one.iter().eq(two.iter().step_by(2))));
        assert_eq!(one.1[0], two.1[0]);
    }
}
