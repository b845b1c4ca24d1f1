//! What the recurrence computes: a series of signals, a sum of series, and moments.

use std::ops::Range;

use super::{Block, Element, PANEL, Stencil, Step, TILE};
use crate::linalg::Scalar;

fn chebyshev(k: usize) -> Step {
    Step::chebyshev(k, 1.0, 0.0)
}

impl<T: Element> Stencil<'_, T> {
    /// The two blocks of a recurrence that starts from `x`, in the stencil's order.
    fn enter(&self, x: Block<T>, spares: &mut Vec<Block<T>>) -> [Block<T>; 2] {
        let mut other = Block::reused(spares, x.rows, x.width);
        let Some([order, _]) = &self.reordering else { return [x, other] };
        other.gather(&x, order);
        [other, x]
    }

    /// Puts a block back in the nodes' order.
    fn leave(&self, block: &mut Block<T>, spare: &mut Block<T>) {
        if let Some([_, position]) = &self.reordering {
            spare.gather(block, position);
            std::mem::swap(block, spare);
        }
    }

    fn no_extras(&self) -> Vec<()> {
        vec![(); self.size().div_ceil(TILE)]
    }

    /// Takes the blocks [Tₖx, Tₖ₋₁x] of scale·X + shift through these k.
    pub fn advance(&self, degrees: Range<usize>, scale: f64, shift: f64, blocks: &mut [Block<T>; 2]) {
        assert!(self.reordering.is_none());
        let (steps, nothing) =
            (|k| Step::chebyshev(k, scale, shift), |_, _, _: &[T], _: &mut [T], _: &mut ()| ());
        self.run(degrees, &steps, blocks, &mut self.no_extras(), nothing, &|_| ());
    }

    /// The last z of zₖ₊₁ = 2(scale·X + shift)zₖ − zₖ₋₁ + 2r·diag(gₖ), from z₀ = 0 and z₁ = r·diag(g₀).
    pub fn driven(
        &self,
        scale: f64,
        shift: f64,
        r: &Block<T>,
        gains: &[Vec<f64>],
        spares: &mut Vec<Block<T>>,
    ) -> Block<T> {
        let (width, mut blocks) = (r.width, [(); 2].map(|()| Block::reused(spares, r.rows, r.width)));
        blocks.iter_mut().for_each(|block| block.as_mut_slice().fill(T::zeroed()));
        // Written out for many rows, the gains make long runs for the vector instructions.
        let run = |(k, g): (usize, &Vec<f64>)| {
            Vec::from_iter(g.iter().map(|g| T::factor(if k == 0 { *g } else { 2.0 * g }))).repeat(16)
        };
        let runs: Vec<Vec<T::Factor>> = gains.iter().enumerate().map(run).collect();
        let add = std::convert::identity(
            #[inline(always)]
            |k: usize, first: usize, _: &[T], next: &mut [T], _: &mut ()| {
                for (next, r) in
                    next.chunks_mut(16 * width).zip(r.as_slice()[first * width..].chunks(16 * width))
                {
                    next.iter_mut()
                        .zip(r)
                        .zip(&runs[k])
                        .for_each(|((next, r), &gain)| *next += r.scaled(gain));
                }
            },
        );
        crate::linalg::in_tiles(blocks[0].as_mut_slice(), width, |first, z| {
            add(0, first / width, &[], z, &mut ())
        });
        self.run(
            1..gains.len(),
            &|k| Step::chebyshev(k, scale, shift),
            &mut blocks,
            &mut self.no_extras(),
            add,
            &|_| (),
        );
        let [z, spare] = blocks;
        spares.push(spare);
        z
    }

    /// Σₖ cₖTₖ(X)x for each series c, all from one recurrence. The series have equal lengths. Blocks come from the
    /// `spares`, and go back there.
    pub fn series(
        &self,
        series: &[Vec<f64>],
        x: Block<T>,
        spares: &mut Vec<Block<T>>,
        progress: &dyn Fn(usize),
    ) -> Vec<Block<T>> {
        let (degree, length) = (series[0].len().max(2) - 1, TILE * x.width);
        let mut sums: Vec<_> = series.iter().map(|_| Block::reused(spares, x.rows, x.width)).collect();
        let mut blocks = self.enter(x, spares);
        let mut chunks: Vec<_> = sums.iter_mut().map(|sum| sum.as_mut_slice().chunks_mut(length)).collect();
        let tile = |()| chunks.iter_mut().filter_map(Iterator::next).collect();
        let mut tiles: Vec<Vec<&mut [T]>> = self.no_extras().into_iter().map(tile).collect();
        // Every second pass adds both terms that it has at hand, which halves the sums' traffic.
        let add = std::convert::identity(
            #[inline(always)]
            |k: usize, _, now: &[T], later: &mut [T], sums: &mut Vec<&mut [T]>| {
                let both = (degree - k) % 2 == 1;
                for (sum, c) in sums.iter_mut().zip(series).filter(|_| both || k == 0) {
                    let [a, b] = [c[k], c.get(k + 1).filter(|_| both).map_or(0.0, |&c| c)].map(T::factor);
                    let terms = sum
                        .iter_mut()
                        .zip(now.iter().zip(&*later).map(|(&now, &later)| now.scaled(a) + later.scaled(b)));
                    // The first pass only writes, so that each new page is supplied once.
                    if k == 0 {
                        terms.for_each(|(sum, term)| *sum = term)
                    } else {
                        terms.for_each(|(sum, term)| *sum += term)
                    }
                }
            },
        );
        self.run(0..degree, &chebyshev, &mut blocks, &mut tiles, add, progress);
        sums.iter_mut().for_each(|sum| self.leave(sum, &mut blocks[0]));
        spares.extend(blocks);
        sums
    }

    /// Σₛ Σₖ cₛₖTₖ(X)xₛ, a series for each input, from one backward recurrence (Clenshaw's):
    /// bₖ = Σₛ cₛₖxₛ + 2X·bₖ₊₁ − bₖ₊₂, and the last step has X in place of 2X.
    pub fn combine(&self, series: &[Vec<f64>], inputs: Vec<Block<T>>, progress: &dyn Fn(usize)) -> Block<T> {
        let (degree, rows, width) = (series[0].len() - 1, inputs[0].rows, inputs[0].width);
        let inputs: Vec<Block<T>> =
            inputs.into_iter().flat_map(|x| self.enter(x, &mut Vec::new()).into_iter().next()).collect();
        let mut blocks = [Block::zeros(rows, width), Block::zeros(rows, width)];
        let steps = |pass| Step { scale: if pass == degree { 1.0 } else { 2.0 }, shift: 0.0, carry: -1.0 };
        let add = std::convert::identity(
            #[inline(always)]
            |pass: usize, first: usize, _: &[T], next: &mut [T], _: &mut ()| {
                for (x, c) in inputs.iter().zip(series) {
                    let (x, c) = (&x.as_slice()[first * width..], T::factor(c[degree - pass]));
                    next.iter_mut().zip(x).for_each(|(next, &x)| *next += x.scaled(c));
                }
            },
        );
        self.run(0..degree + 1, &steps, &mut blocks, &mut self.no_extras(), add, progress);
        let [mut sum, mut spare] = blocks;
        self.leave(&mut sum, &mut spare);
        sum
    }
}

impl<T: Scalar> Stencil<'_, T> {
    /// For each column x, the moments xᴴM·Tₖ(X)x for k up to `degree`, where X is self-adjoint in the
    /// inner product of the diagonal `mass`. Each pass gives two, since Tⱼ₊ₖ = 2TⱼTₖ − Tₖ₋ⱼ.
    pub fn moments(
        &self,
        x: Block<T>,
        mass: &[f64],
        degree: usize,
        progress: &dyn Fn(usize),
    ) -> Vec<Vec<f64>> {
        /// Passes whose sums are collected together.
        const ROUND: usize = 16;
        let (width, mut blocks) = (x.width, self.enter(x, &mut Vec::new()));
        let node = |i: usize| self.reordering.as_ref().map_or(i, |[order, _]| order[i] as usize);
        let mass: Vec<f64> = (0..mass.len()).map(|i| mass[node(i)]).collect();
        let add = std::convert::identity(
            #[inline(always)]
            |k: usize, first: usize, now: &[T], later: &mut [T], sums: &mut [[[f64; PANEL]; 2]; ROUND]| {
                let [even, odd] = &mut sums[k % ROUND];
                for ((now, later), &mass) in
                    now.chunks_exact(width).zip(later.chunks_exact(width)).zip(&mass[first..])
                {
                    for (((even, odd), now), &later) in
                        even.iter_mut().zip(odd.iter_mut()).zip(now).zip(later)
                    {
                        let weighted = now.conjugate().times(mass);
                        *even += (weighted * *now).re();
                        *odd += (weighted * later).re();
                    }
                }
            },
        );
        let mut moments: Vec<Vec<f64>> = vec![Vec::new(); width];
        for start in (0..=degree / 2).step_by(ROUND) {
            let passes = start..(start + ROUND).min(degree / 2 + 1);
            let mut tiles = vec![[[[0.0; PANEL]; 2]; ROUND]; self.size().div_ceil(TILE)];
            self.run(passes.clone(), &chebyshev, &mut blocks, &mut tiles, add, &|k| progress(2 * k));
            for (c, moments) in moments.iter_mut().enumerate() {
                for (k, parity) in passes.clone().flat_map(|k| [(k, 0), (k, 1)]) {
                    let product: f64 = tiles.iter().map(|sums| sums[k % ROUND][parity][c]).sum();
                    moments.push(if k == 0 { product } else { 2.0 * product - moments[parity] });
                }
            }
        }
        moments.iter_mut().for_each(|moments| moments.truncate(degree + 1));
        moments
    }
}
