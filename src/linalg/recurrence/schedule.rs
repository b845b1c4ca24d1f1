//! The order in which the tiles of several passes are computed.
//!
//! If every node's neighbours lie within a band around it, pass k + 1 can follow a band's width behind
//! pass k, while the rows are still in the cache (Alappat, Hager, Schenk and Wellein 2023). Each thread
//! does so on a part of the rows, and stays a further band clear of its ends with each pass. The wedges that
//! this leaves where two parts meet are filled in afterwards. No value depends on the order.

use std::ops::Range;

use rayon::prelude::*;

use super::{Block, Element, Single, Stencil, Step, TILE, kernel};
use crate::linalg::{arch, vectorized};

/// What one thread's passes may keep in the cache together.
const CACHE: usize = 3 << 20;
/// Below this many multiplications, a pass is over before another thread has woken.
const PARALLEL: usize = 1 << 18;

/// What is done in each pass, besides the step.
pub(super) trait Finish<T, E>: Fn(usize, usize, &[T], &mut [T], &mut E) + Sync {}
impl<T, E, F: Fn(usize, usize, &[T], &mut [T], &mut E) + Sync> Finish<T, E> for F {}

impl<T: Element> Stencil<'_, T> {
    /// One pass from the rows `x` to the rows `y`.
    pub fn step_rows(&self, step: Step, x: &[T], y: &mut [T], width: usize) {
        y.par_chunks_mut(TILE * width).enumerate().with_min_len(self.grain(width)).for_each(
            |(tile, next)| {
                self.tile(kernel::Tile {
                    stencil: self,
                    step,
                    width,
                    current: x,
                    base: 0,
                    first: tile * TILE,
                    next,
                });
            },
        );
    }

    /// Pass k takes `steps(k)` from the first block to the second, and then they change places. `finish`
    /// gets k, a tile's first row, its rows of both blocks, and its own item of `extras`.
    pub(super) fn run<E: Send>(
        &self,
        passes: Range<usize>,
        steps: &(dyn Fn(usize) -> Step + Sync),
        blocks: &mut [Block<T>; 2],
        extras: &mut [E],
        finish: impl Finish<T, E>,
        progress: &dyn Fn(usize),
    ) {
        let (width, tiles, length) = (blocks[0].width, extras.len(), TILE * blocks[0].width);
        // Made outside the cell's lock, since a thread that waits for others may take up another run.
        let is_single = width == 1 && self.values.is_none() && !self.factors.is_empty();
        if is_single && self.single.get().is_none() {
            drop(self.single.set(Single::new(self)));
        }
        let single = self.single.get().filter(|_| is_single);
        let finish = |k: usize, first: usize, current: &[T], next: &mut [T], extra: &mut E| {
            vectorized(
                #[inline(always)]
                || finish(k, first, &current[..next.len()], next, extra),
            );
        };
        let work = |k: usize, tile: usize, current: &[T], base: usize, next: &mut [T], extra: &mut E| {
            let (first, step) = (tile * TILE, steps(k));
            match single {
                Some(Single::Repeats(repeats)) => repeats.step(self, step, (current, base), first, next),
                _ => self.tile(kernel::Tile { stencil: self, step, width, current, base, first, next }),
            }
            finish(k, first, &current[(first - base) * width..], next, extra);
        };
        if let Some(Single::Bins(bins)) = single {
            for k in passes {
                let [x, y] = blocks.each_mut().map(Block::as_mut_slice);
                let groups =
                    y.par_chunks_mut(bins.rows).zip(extras.par_chunks_mut(bins.rows / TILE)).enumerate();
                groups.for_each_init(Vec::new, |sums, (group, (next, extras))| {
                    bins.step(self, steps(k), x, group, next, sums);
                    for ((next, extra), first) in
                        next.chunks_mut(TILE).zip(extras).zip((group * bins.rows..).step_by(TILE))
                    {
                        finish(k, first, &x[first..], next, extra);
                    }
                });
                blocks.swap(0, 1);
                progress(k + 1);
            }
            return;
        }
        let (threads, reach) = (rayon::current_num_threads(), self.band.div_ceil(TILE).max(1));
        let row_bytes =
            3 * width * size_of::<T>() + 24 + (4 + size_of::<T>()) * self.columns.len() / self.size();
        // Several parts for each thread let a fast one help a slow one, where they are long beside their wedges.
        let cached = (CACHE / row_bytes / TILE / reach).max(1);
        let share = tiles.div_ceil(threads * (tiles / (threads * 6 * reach * cached)).clamp(1, 8));
        let most = cached.min((share / reach / 2).saturating_sub(1)).max(1);
        for start in passes.clone().step_by(passes.len().div_ceil(passes.len().div_ceil(most).max(1)).max(1))
        {
            let depth = passes.len().div_ceil(passes.len().div_ceil(most)).min(passes.end - start);
            let [a, b] = blocks.each_mut().map(Block::as_mut_slice);
            if depth == 1 {
                let tiles =
                    b.par_chunks_mut(length).zip(&mut *extras).enumerate().with_min_len(self.grain(width));
                tiles.for_each(|(tile, (next, extra))| work(start, tile, a, 0, next, extra));
            } else {
                // Part p has the tiles from `from` + p·`share` on, and in pass j computes `span(p, j)`.
                let mut phase = |from: usize, span: &(dyn Fn(usize, usize) -> Range<usize> + Sync)| {
                    let [a, b] =
                        [&mut *a, &mut *b].map(|rows| rows[from * length..].par_chunks_mut(share * length));
                    (a, b, extras[from..].par_chunks_mut(share))
                        .into_par_iter()
                        .enumerate()
                        .with_max_len(1)
                        .for_each(|(p, (a, b, extras))| {
                            let (base, spans) =
                                (from + p * share, Vec::from_iter((0..depth).map(|j| span(p, j))));
                            for front in spans[0].start.min(spans[depth - 1].start)
                                ..base + extras.len() + depth * reach
                            {
                                for (j, span) in spans.iter().enumerate() {
                                    let Some(tile) =
                                        front.checked_sub(j * reach).filter(|tile| span.contains(tile))
                                    else {
                                        continue;
                                    };
                                    let (current, next) =
                                        if j % 2 == 0 { (&*a, &mut *b) } else { (&*b, &mut *a) };
                                    let rows =
                                        (tile - base) * length..current.len().min((tile - base + 1) * length);
                                    work(
                                        start + j,
                                        tile,
                                        current,
                                        base * TILE,
                                        &mut next[rows],
                                        &mut extras[tile - base],
                                    );
                                }
                            }
                        });
                };
                let wedge = |p: usize, j: usize| match p * share {
                    meeting if p == 0 || meeting >= tiles => meeting.min(tiles)..meeting.min(tiles),
                    meeting => meeting - (j + 1) * reach..tiles.min(meeting + (j + 1) * reach),
                };
                phase(0, &|p, j| wedge(p, j).end..wedge(p + 1, j).start);
                if share < tiles {
                    phase(share / 2, &|p, j| wedge(p + 1, j));
                }
            }
            if depth % 2 == 1 {
                blocks.swap(0, 1);
            }
            progress(start + depth);
        }
    }

    #[inline(never)]
    fn tile(&self, tile: kernel::Tile<'_, T>) {
        arch().dispatch(tile);
    }

    /// The fewest tiles that a thread takes.
    fn grain(&self, width: usize) -> usize {
        if (self.columns.len() + self.size()) * width.max(4) * size_of::<T>() < 8 * PARALLEL {
            usize::MAX
        } else {
            1
        }
    }
}
