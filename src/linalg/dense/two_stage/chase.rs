//! The second stage: from a band of width B to a tridiagonal matrix by chasing bulges, in 6n²B operations (Lang 1993).
//!
//! Sweep s clears column s by a reflection on the next B rows. That fills the B×B block below, whose first column the
//! next reflection clears, and so on to the end. So a sweep sees the rows after s as a chain of blocks, and the next
//! sweep's blocks lie one row and one column further down.
//!
//! Here the blocks stay in place in memory. Row or column i has the *slot* i mod B in its block, so the one that enters
//! a block takes the slot of the one that leaves it.
//!
//! A sweep can follow the one before it at a distance of two blocks. So a *group* of sweeps goes down the band together, and each
//! thread takes the next group and follows the thread before it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

use pulp::{Arch, Simd, WithSimd};

use super::NARROW as B;
use super::band::Band;
use crate::error::Result;
use crate::linalg::dense::Tridiagonal;
use crate::linalg::dense::householder::{Reflector, make_reflector};
use crate::linalg::dense::lanes::Lanes;
use crate::linalg::dense::progress::Progress;
use crate::linalg::{Scalar, arch};

/// The sweeps of a group, so that a block comes from memory once for all of them. The value is a
/// judgement: the 16 pairs of real blocks that they span take 256 KiB.
const PIPELINED_SWEEPS: usize = 8;
/// The blocks by which a sweep trails the one before it. A block is ready for the next sweep only when it has taken its
/// new row from the block after it, which this sweep must have finished.
const LAG: usize = 2;

/// The blocks that a group of sweeps spans.
const GROUP_LENGTH: usize = LAG * PIPELINED_SWEEPS;
/// The groups between two reports of progress, for which the threads wait for each other.
const GROUPS_PER_REPORT: usize = 64;

/// A real tridiagonal matrix with the eigenvalues of the narrowed `band`. Its subdiagonal has the moduli of what the
/// reflections leave, which changes no eigenvalue.
pub(crate) fn tridiagonalize<T: Scalar>(band: Band<T>, progress: Progress<'_>) -> Result<Tridiagonal> {
    let groups = (band.size - 1).div_ceil(PIPELINED_SWEEPS);
    let chase = Chase::new(band);
    for first in (0..groups).step_by(GROUPS_PER_REPORT) {
        let count = GROUPS_PER_REPORT.min(groups - first);
        // More threads than groups that fit on the band would only wait.
        let threads = (chase.block_count(first * PIPELINED_SWEEPS) / GROUP_LENGTH)
            .clamp(1, rayon::current_num_threads());
        let fronts: Vec<Front> = (0..count).map(|_| Front::default()).collect();
        // Groups are taken in order, so the one that a thread waits for is always under way.
        let next = AtomicUsize::new(0);
        let take_groups = || {
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && index < count
            {
                chase.run_group(first + index, &fronts[index], fronts[..index].last());
            }
        };
        rayon::in_place_scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| take_groups()));
            take_groups();
        });
        progress(1.0 - (1.0 - (first + count) as f64 / groups as f64).powi(2))?;
    }
    Ok(std::mem::take(&mut lock(&chase.head).result))
}

/// How many blocks a group's first sweep has passed. It has a cache line to itself.
#[derive(Default)]
#[repr(align(64))]
struct Front(AtomicUsize);

/// Moves a front past the end when its group is over. It does so after a panic too, so that no thread waits for ever.
struct Finish<'a>(&'a Front);

impl Drop for Finish<'_> {
    fn drop(&mut self) {
        self.0.0.store(usize::MAX, Ordering::Release);
    }
}

/// The sweeps keep their distance, so no lock is ever waited for.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no thread panics while it holds a block")
}

/// H = I − τvvᴴ on the rows of one block, with v indexed by slot.
#[derive(Clone, Copy)]
struct Reflection<T> {
    v: [T; B],
    tau: f64,
}

/// A block on the diagonal and the one below it, each indexed by the column's slot and then the row's. They begin on a
/// cache line.
#[repr(align(64))]
struct BlockPair<T> {
    diagonal: [[T; B]; B],
    below: [[T; B]; B],
}

impl<T: Scalar> BlockPair<T> {
    /// Moves down by one row and column: the first ones, in this `slot`, give way to the first ones of the `next` pair.
    #[inline(always)]
    fn advance(&mut self, next: &Self, slot: usize) {
        // The first row of the block below becomes the last row of the diagonal block.
        for j in 0..B {
            let entry = std::mem::replace(&mut self.below[j][slot], T::ZERO);
            self.diagonal[j][slot] = entry;
            self.diagonal[slot][j] = entry.conjugate();
        }
        self.diagonal[slot][slot] = next.diagonal[slot][slot];
        self.below[slot] = next.diagonal[slot];
        self.below[slot][slot] = next.below[slot][slot];
    }
}

/// The band as a chain of blocks.
struct Chase<T> {
    size: usize,
    /// The last pair is all zeros, so that each of the others has one to take its new row from.
    blocks: Vec<Mutex<BlockPair<T>>>,
    head: Mutex<Head<T>>,
    arch: Arch,
}

/// What has left the chain.
struct Head<T> {
    /// The column that the next sweep clears, below its diagonal, indexed by slot.
    column: [T; B],
    result: Tridiagonal,
}

impl<T: Scalar> Chase<T> {
    /// Lays out the blocks for sweep 0, in which block k has the rows 1 + kB to (k + 1)B.
    fn new(band: Band<T>) -> Self {
        let index = |block: usize, slot: usize| 1 + block * B + (slot + B - 1) % B;
        let block = |row_block: usize, column_block: usize| {
            std::array::from_fn(|j| {
                std::array::from_fn(|i| band.get(index(row_block, i), index(column_block, j)))
            })
        };
        let pair = |k: usize| BlockPair { diagonal: block(k, k), below: block(k + 1, k) };
        let head = Head {
            column: std::array::from_fn(|i| band.get(index(0, i), 0)),
            result: Tridiagonal { diagonal: vec![band.get(0, 0).re()], subdiagonal: Vec::new() },
        };
        let blocks = (0..band.size.div_ceil(B) + 1).map(|k| Mutex::new(pair(k))).collect();
        Self { size: band.size, blocks, head: Mutex::new(head), arch: arch() }
    }

    /// The blocks that a `sweep` works on.
    fn block_count(&self, sweep: usize) -> usize {
        (self.size - 1 - sweep).div_ceil(B)
    }

    /// Takes a `group` of sweeps down the band, behind the front of the group `ahead` if that may still be under way.
    fn run_group(&self, group: usize, own: &Front, ahead: Option<&Front>) {
        let _finish = Finish(own);
        let first_sweep = group * PIPELINED_SWEEPS;
        let count = PIPELINED_SWEEPS.min(self.size - 1 - first_sweep);
        let mut reflections = [Reflection { v: [T::ZERO; B], tau: 0.0 }; PIPELINED_SWEEPS];
        for front in 0..self.block_count(first_sweep) + GROUP_LENGTH {
            while ahead.is_some_and(|ahead| ahead.0.load(Ordering::Acquire) <= front + GROUP_LENGTH) {
                std::thread::yield_now();
            }
            let started = count.min(front / LAG + 1);
            for (i, reflection) in reflections[..started].iter_mut().enumerate() {
                self.step(first_sweep + i, front - LAG * i, reflection);
            }
            own.0.store(front + 1, Ordering::Release);
        }
    }

    /// Does a sweep's work at block k, if it has any. The `reflection` is what it carries from block to block.
    #[inline(always)]
    fn step(&self, sweep: usize, k: usize, reflection: &mut Reflection<T>) {
        // The slot of every block's first row and column.
        let slot = (sweep + 1) % B;
        let block_count = self.block_count(sweep);
        if k > block_count {
            return;
        }
        let mut blocks = lock(&self.blocks[k]);
        let mut head = (k == 0).then(|| lock(&self.head));
        if let Some(head) = &mut head {
            reflection.v = head.column;
            let Reflector { beta, tau } = make_reflector(&mut reflection.v, slot);
            reflection.tau = tau;
            head.result.subdiagonal.push(beta.modulus());
        }
        if k < block_count {
            self.arch.dispatch(BulgeStep { blocks: &mut blocks, reflection, first: slot });
        }
        match &mut head {
            // The first column leaves the chain. Its diagonal entry is final, and the next sweep clears the rest.
            Some(head) => {
                head.result.diagonal.push(blocks.diagonal[slot][slot].re());
                head.column = blocks.diagonal[slot];
                head.column[slot] = blocks.below[slot][slot];
            }
            None => lock(&self.blocks[k - 1]).advance(&blocks, slot),
        }
    }
}

/// The kernel that applies a `reflection` H to a pair of blocks D and E, and replaces it by the H′ that clears the
/// `first` column of the bulge: D ← HDH and E ← H′EH.
struct BulgeStep<'a, T> {
    blocks: &'a mut BlockPair<T>,
    reflection: &'a mut Reflection<T>,
    first: usize,
}

impl<T: Scalar> WithSimd for BulgeStep<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { blocks: BlockPair { diagonal, below }, reflection, first } = self;
        let lanes = Lanes::<T, S>::new(simd);
        let Reflection { v, tau } = *reflection;

        // HDH = D − vwᴴ − wvᴴ with w = τDv − ½τ(vᴴτDv)v, and EH = E − zvᴴ with z = τEv.
        let mut w = [T::ZERO; B];
        let mut z = [T::ZERO; B];
        for j in 0..B {
            lanes.add(&mut w, [(v[j].times(tau), &diagonal[j])]);
            lanes.add(&mut z, [(v[j].times(tau), &below[j])]);
        }
        let shift = T::from(-0.5 * tau * lanes.inner(&v, &w).re());
        lanes.add(&mut w, [(shift, &v)]);

        // H′ comes from the first column of EH.
        let mut next_v = below[first];
        lanes.add(&mut next_v, [(-v[first].conjugate(), &z)]);
        let Reflector { beta, tau: next_tau } = make_reflector(&mut next_v, first);

        for j in 0..B {
            lanes.add(&mut diagonal[j], [(-w[j].conjugate(), &v), (-v[j].conjugate(), &w)]);
        }
        // H′EH = E − zvᴴ − τ′v′(v′ᴴE − (v′ᴴz)vᴴ), in one pass over E.
        let overlap = lanes.inner(&next_v, &z);
        for j in 0..B {
            let factor = (overlap * v[j].conjugate() - lanes.inner(&next_v, &below[j])).times(next_tau);
            lanes.add(&mut below[j], [(-v[j].conjugate(), &z), (factor, &next_v)]);
        }
        below[first] = [T::ZERO; B];
        below[first][first] = beta;
        *reflection = Reflection { v: next_v, tau: next_tau };
    }
}
