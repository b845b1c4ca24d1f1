//! Solves with a factor: forward through L and D, and backward through Lᴴ.
//!
//! The right-hand sides are a panel in the order of elimination. A subtree touches only its own run of rows and its halo,
//! so each thread works on that run and on a copy of the halo.

use faer::MatMut;
use rayon::prelude::*;

use super::numeric::Factor;
use super::symbolic::{STRIP, Segment};
use crate::linalg::block::Block;
use crate::linalg::panel::WIDE;
use crate::linalg::scalar::Scalar;
use crate::linalg::simd::vectorized;

/// The rows that one segment works on.
struct Rows<'a, T, const N: usize> {
    own: &'a mut [[T; N]],
    halo: &'a mut [[T; N]],
}

impl<T: Scalar> Factor<T> {
    /// X ← B⁻¹X, for any number of columns in the matrix's own order of rows.
    pub fn solve(&self, x: MatMut<'_, T>) {
        if x.ncols() == 1 { self.solve_by_panels::<1>(x) } else { self.solve_by_panels::<WIDE>(x) }
    }

    fn solve_by_panels<const N: usize>(&self, mut x: MatMut<'_, T>) {
        let order = &self.pattern.order;
        let mut panel = Block::zeros(x.nrows(), N);
        for first in (0..x.ncols()).step_by(N) {
            let width = N.min(x.ncols() - first);
            let mut columns = x.as_mut().subcols_mut(first, width);
            order.load(&mut panel, columns.as_ref());
            self.solve_panel::<N>(panel.panel_mut());
            order.store(&panel, columns.as_mut());
        }
    }

    /// X ← B⁻¹X, for rows in the order of elimination.
    pub fn solve_panel<const N: usize>(&self, x: &mut [[T; N]]) {
        let segments = &self.pattern.segments;
        let zeros = |segment: &Segment| vec![[T::ZERO; N]; segment.halo.as_ref().map_or(0, Vec::len)];
        let mut halos: Vec<Vec<[T; N]>> = segments.iter().map(zeros).collect();

        self.in_subtrees(x, &mut halos, &|segment, rows| self.forward(segment, rows));
        for (segment, halo) in segments.iter().zip(&halos) {
            match &segment.halo {
                None => self.forward(segment, Rows { own: x, halo: &mut [] }),
                Some(rows) => {
                    for (&row, change) in rows.iter().zip(halo) {
                        x[row as usize] = std::array::from_fn(|c| x[row as usize][c] + change[c]);
                    }
                }
            }
        }
        for (segment, halo) in segments.iter().zip(&mut halos).rev() {
            match &segment.halo {
                None => self.backward(segment, Rows { own: x, halo: &mut [] }),
                Some(rows) => {
                    for (&row, copy) in rows.iter().zip(halo) {
                        *copy = x[row as usize];
                    }
                }
            }
        }
        self.in_subtrees(x, &mut halos, &|segment, rows| self.backward(segment, rows));
    }

    fn in_subtrees<const N: usize>(
        &self,
        mut x: &mut [[T; N]],
        halos: &mut [Vec<[T; N]>],
        work: &(dyn Fn(&Segment, Rows<'_, T, N>) + Sync),
    ) {
        let mut tasks = Vec::new();
        for (segment, halo) in self.pattern.segments.iter().zip(halos) {
            let own = x.split_off_mut(..segment.columns.len()).expect("the panel has the factor's rows");
            if segment.halo.is_some() {
                tasks.push((segment, Rows { own, halo }));
            }
        }
        tasks.into_par_iter().with_max_len(1).for_each(|(segment, rows)| work(segment, rows));
    }

    fn forward<const N: usize>(&self, segment: &Segment, mut x: Rows<'_, T, N>) {
        let mut all_rows = &self.pattern.rows[segment.rows.clone()];
        let mut values = &self.values[segment.values.clone()];
        vectorized(
            #[inline(always)]
            || {
                for node in &self.pattern.supernodes[segment.supernodes.clone()] {
                    let mut first = 0;
                    while first < node.width as usize {
                        let width = STRIP.min(node.width as usize - first);
                        let rows = &all_rows[first..node.height as usize];
                        let (strip, later) = values.split_at(width * rows.len());
                        match width {
                            1 => x.forward::<1>(strip, rows),
                            2 => x.forward::<2>(strip, rows),
                            3 => x.forward::<3>(strip, rows),
                            _ => x.forward::<STRIP>(strip, rows),
                        }
                        values = later;
                        first += STRIP;
                    }
                    all_rows = &all_rows[node.height as usize..];
                }
            },
        );
    }

    fn backward<const N: usize>(&self, segment: &Segment, mut x: Rows<'_, T, N>) {
        let mut all_rows = &self.pattern.rows[segment.rows.clone()];
        let mut values = &self.values[segment.values.clone()];
        vectorized(
            #[inline(always)]
            || {
                for node in self.pattern.supernodes[segment.supernodes.clone()].iter().rev() {
                    let (earlier_rows, own_rows) = all_rows.split_at(all_rows.len() - node.height as usize);
                    let mut end = node.width as usize;
                    while end > 0 {
                        let first = (end - 1) / STRIP * STRIP;
                        let rows = &own_rows[first..];
                        let (earlier, strip) = values.split_at(values.len() - (end - first) * rows.len());
                        match end - first {
                            1 => x.backward::<1>(strip, rows),
                            2 => x.backward::<2>(strip, rows),
                            3 => x.backward::<3>(strip, rows),
                            _ => x.backward::<STRIP>(strip, rows),
                        }
                        values = earlier;
                        end = first;
                    }
                    all_rows = earlier_rows;
                }
            },
        );
    }
}

impl<T: Scalar, const N: usize> Rows<'_, T, N> {
    #[inline(always)]
    fn at(&mut self, row: u32) -> &mut [T; N] {
        let row = row as usize;
        if row < self.own.len() { &mut self.own[row] } else { &mut self.halo[row - self.own.len()] }
    }

    /// Solves for the W unknowns of a `strip` with these `rows`, and takes them out of the later rows.
    #[inline(always)]
    fn forward<const W: usize>(&mut self, strip: &[T], rows: &[u32]) {
        let (square, below) = strip.as_chunks::<W>().0.split_at(W);
        let own = &mut self.own[rows[0] as usize..][..W];
        let mut solved = [[T::ZERO; N]; W];
        for i in 0..W {
            let mut row = own[i];
            for k in 0..i {
                subtract_multiple(&mut row, square[i][k], solved[k]);
            }
            solved[i] = row;
            for c in 0..N {
                own[i][c] = row[c].times(square[i][i].re());
            }
        }
        for (multipliers, &row) in below.iter().zip(&rows[W..]) {
            let target = self.at(row);
            let mut row = *target;
            for k in 0..W {
                subtract_multiple(&mut row, multipliers[k], solved[k]);
            }
            *target = row;
        }
    }

    /// Solves for the W unknowns of a `strip`, given those of its later `rows`.
    #[inline(always)]
    fn backward<const W: usize>(&mut self, strip: &[T], rows: &[u32]) {
        let (square, below) = strip.as_chunks::<W>().0.split_at(W);
        let first = rows[0] as usize;
        let mut solved = [[T::ZERO; N]; W];
        solved.copy_from_slice(&self.own[first..][..W]);
        // From the last row up, so that the whole factor is read in one direction.
        for (multipliers, &row) in below.iter().zip(&rows[W..]).rev() {
            let known = *self.at(row);
            for k in 0..W {
                subtract_multiple(&mut solved[k], multipliers[k].conjugate(), known);
            }
        }
        for i in (0..W).rev() {
            let known = solved[i];
            for k in 0..i {
                subtract_multiple(&mut solved[k], square[i][k].conjugate(), known);
            }
        }
        self.own[first..][..W].copy_from_slice(&solved);
    }
}

#[inline(always)]
fn subtract_multiple<T: Scalar, const N: usize>(target: &mut [T; N], factor: T, source: [T; N]) {
    for c in 0..N {
        target[c] -= factor * source[c];
    }
}
