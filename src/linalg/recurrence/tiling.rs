//! Several passes of a recurrence on one trip through memory, by trapezoidal tiling.
//!
//! If every node's neighbours lie within a band around it, pass k + 1 needs only rows near those that pass k has just
//! made. So it can follow a band's width behind, while they are still in the cache (Alappat, Hager, Schenk and
//! Wellein 2023). One such trip with several passes is a *sweep*.
//!
//! For threads, the rows are cut into *parts*. A part cannot read its neighbour's new rows, so with each pass it stays
//! one more band clear of the boundary. That leaves a triangle at each boundary, which a second phase fills in:
//!
//! ```text
//! pass 2   AAAAAAAAA······BBBBBBBBB
//! pass 1   AAAAAAAAAA····BBBBBBBBBB      A, B: the trapezoids of two parts
//! pass 0   AAAAAAAAAAA··BBBBBBBBBBB      ·: the triangle between them
//!          rows →
//! ```
//!
//! Without a narrow band, a sweep is one plain pass.

use std::ops::Range;

use rayon::prelude::*;

use super::kernel::{RowFactors, TileStep};
use super::passes::{Recurrence, Step, Visitor};
use super::scaled::ScaledCsr;
use crate::error::Result;
use crate::linalg::block::TILE;
use crate::linalg::scalar::Element;

/// The bytes that one thread's passes may work on together: about a core's share of the last cache level.
const CACHE_BYTES: usize = 3 << 20;
/// A pass touches a row in two blocks of the recurrence, and in one sum.
const BLOCKS_PER_PASS: usize = 3;
/// More parts than threads let a fast thread help a slow one. Beyond this many for each, little is left to even out.
const MAX_PARTS_PER_THREAD: usize = 8;
/// A thread gets several parts only if each is this many times as long as the rows that a sweep keeps in the cache,
/// so that the triangles stay a small share of the work.
const MIN_PART_OVER_CACHED: usize = 6;

/// How the rows and the passes are cut. All lengths are in tiles.
struct Tiling {
    tiles: usize,
    part_length: usize,
    /// How far each pass runs behind the one before: the bandwidth, rounded up.
    lag: usize,
    max_passes_per_sweep: usize,
}

impl Tiling {
    fn new<T: Element>(operator: &ScaledCsr<T>, width: usize) -> Self {
        let pattern = operator.pattern();
        let tiles = pattern.height().div_ceil(TILE);
        if !operator.fuses_passes {
            return Self { tiles, part_length: tiles, lag: tiles, max_passes_per_sweep: 1 };
        }
        let lag = pattern.bandwidth().div_ceil(TILE).max(1);

        let signal_bytes = BLOCKS_PER_PASS * width * size_of::<T>();
        let entry_bytes = (size_of::<u32>() + size_of::<T>()) * pattern.columns().len() / pattern.height();
        let row_bytes = signal_bytes + entry_bytes + size_of::<usize>() + size_of::<RowFactors<T::Factor>>();
        let passes_in_cache = (CACHE_BYTES / row_bytes / TILE / lag).max(1);

        let threads = rayon::current_num_threads();
        let shortest_part = MIN_PART_OVER_CACHED * lag * passes_in_cache;
        let parts_per_thread = (tiles / (threads * shortest_part)).clamp(1, MAX_PARTS_PER_THREAD);
        let part_length = tiles.div_ceil(threads * parts_per_thread);

        // A triangle, and the band that it reads on either side, must fit in half a part on either side.
        let passes_in_part = (part_length / lag / 2).saturating_sub(1);
        Self { tiles, part_length, lag, max_passes_per_sweep: passes_in_cache.min(passes_in_part).max(1) }
    }

    /// The tiles of the triangle at the start of a `part`, in the sweep's pass number `depth`. It is empty at either
    /// end of the matrix.
    fn triangle(&self, part: usize, depth: usize) -> Range<usize> {
        let boundary = (part * self.part_length).min(self.tiles);
        if boundary == 0 || boundary == self.tiles {
            return boundary..boundary;
        }
        let half_width = (depth + 1) * self.lag;
        boundary - half_width..self.tiles.min(boundary + half_width)
    }

    /// The tiles of a `part` that lie between its two triangles.
    fn trapezoid(&self, part: usize, depth: usize) -> Range<usize> {
        self.triangle(part, depth).end..self.triangle(part + 1, depth).start
    }
}

/// What one thread holds during a phase: the same run of tiles in both blocks, and their visitors.
struct Region<'r, 'v, T> {
    first_tile: usize,
    blocks: [&'r mut [T]; 2],
    visitors: &'r mut [Visitor<'v, T>],
}

/// The passes that go through memory together.
struct Sweep<'a, T: Element> {
    operator: &'a ScaledCsr<T>,
    tiling: &'a Tiling,
    steps: &'a (dyn Fn(usize) -> Step + Sync),
    passes: Range<usize>,
    width: usize,
}

impl<T: Element> ScaledCsr<T> {
    /// Runs a recurrence, in as few trips through memory as the bandwidth and the cache allow.
    pub(super) fn run_tiled(&self, recurrence: Recurrence<'_, T>) -> Result<()> {
        let Recurrence { passes, steps, blocks, mut visitors, progress } = recurrence;
        if passes.is_empty() || blocks[0].as_slice().is_empty() {
            return Ok(());
        }
        let width = blocks[0].width;
        let tiling = Tiling::new(self, width);
        let sweeps = passes.len().div_ceil(tiling.max_passes_per_sweep);
        let passes_per_sweep = passes.len().div_ceil(sweeps);

        for first in passes.clone().step_by(passes_per_sweep) {
            let passes = first..passes.end.min(first + passes_per_sweep);
            let sweep = Sweep { operator: self, tiling: &tiling, steps, passes, width };
            let [current, next] = &mut *blocks;
            sweep.run(current.as_mut_slice(), next.as_mut_slice(), &mut visitors);
            // The passes alternate between the blocks, and the last result belongs in the first.
            if sweep.passes.len() % 2 == 1 {
                blocks.swap(0, 1);
            }
            progress(sweep.passes.end)?;
        }
        Ok(())
    }
}

impl<T: Element> Sweep<'_, T> {
    fn run(&self, current: &mut [T], next: &mut [T], visitors: &mut [Visitor<'_, T>]) {
        if self.passes.len() == 1 {
            return self.run_single_pass(current, next, visitors);
        }
        let tiling = self.tiling;
        self.run_phase(0, [current, next], visitors, &|part, depth| tiling.trapezoid(part, depth));
        if tiling.part_length < tiling.tiles {
            // Moved by half a part, region p has the boundary between parts p and p + 1 in its middle.
            let start = tiling.part_length / 2;
            self.run_phase(start, [current, next], visitors, &|part, depth| tiling.triangle(part + 1, depth));
        }
    }

    /// In one pass all tiles are independent.
    fn run_single_pass(&self, current: &[T], next: &mut [T], visitors: &mut [Visitor<'_, T>]) {
        let tiles = next.par_chunks_mut(TILE * self.width).zip(visitors).enumerate();
        tiles.with_min_len(self.operator.tiles_per_task(self.width)).for_each(|(tile, (next, visit))| {
            self.run_tile(self.passes.start, tile, current, 0, next, visit)
        });
    }

    /// Cuts the tiles from `start` on into regions as long as a part, and computes a `shape` in each, side by side.
    /// `shape(region, depth)` gives the tiles for the sweep's pass number `depth`.
    fn run_phase(
        &self,
        start: usize,
        [first_block, second_block]: [&mut [T]; 2],
        visitors: &mut [Visitor<'_, T>],
        shape: &(dyn Fn(usize, usize) -> Range<usize> + Sync),
    ) {
        let length = self.tiling.part_length;
        let tile_length = TILE * self.width;
        let regions = (
            first_block[start * tile_length..].par_chunks_mut(length * tile_length),
            second_block[start * tile_length..].par_chunks_mut(length * tile_length),
            visitors[start..].par_chunks_mut(length),
        );
        regions.into_par_iter().enumerate().with_max_len(1).for_each(|(index, (first, second, visitors))| {
            let region = Region { first_tile: start + index * length, blocks: [first, second], visitors };
            let spans: Vec<_> = (0..self.passes.len()).map(|depth| shape(index, depth)).collect();
            self.run_wavefront(region, &spans);
        });
    }

    /// Computes the tiles `spans[depth]` of each pass. A front moves along the region, and each pass does the tile that
    /// is one lag behind that of the pass before.
    fn run_wavefront(&self, region: Region<'_, '_, T>, spans: &[Range<usize>]) {
        let Region { first_tile, blocks: [even, odd], visitors } = region;
        let lag = self.tiling.lag;
        let tile_length = TILE * self.width;
        for front in first_tile..first_tile + visitors.len() + spans.len() * lag {
            for (depth, span) in spans.iter().enumerate() {
                let Some(tile) = front.checked_sub(depth * lag) else { break };
                if !span.contains(&tile) {
                    continue;
                }
                let (current, next) = if depth % 2 == 0 { (&*even, &mut *odd) } else { (&*odd, &mut *even) };
                let in_region = tile - first_tile;
                let next =
                    &mut next[in_region * tile_length..current.len().min((in_region + 1) * tile_length)];
                let visit = &mut visitors[in_region];
                self.run_tile(self.passes.start + depth, tile, current, first_tile * TILE, next, visit);
            }
        }
    }

    /// One pass's step on one tile, and then its visitor. `current` has the input's rows from `first_held` on.
    fn run_tile(
        &self,
        pass: usize,
        tile: usize,
        current: &[T],
        first_held: usize,
        next: &mut [T],
        visit: &mut Visitor<'_, T>,
    ) {
        let first_row = tile * TILE;
        let step = (self.steps)(pass);
        self.operator.step_tile(TileStep { step, width: self.width, current, first_held, next, first_row });
        let own_rows = &current[(first_row - first_held) * self.width..][..next.len()];
        visit(pass, own_rows, next);
    }
}
