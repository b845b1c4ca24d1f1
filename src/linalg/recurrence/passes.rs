//! What a recurrence consists of, whichever operator runs it.

use std::ops::Range;

use rayon::prelude::*;

use crate::error::Result;
use crate::linalg::block::{Block, TILE};
use crate::linalg::scalar::Element;
use crate::linalg::simd::vectorized;

/// One fused step with a matrix M: Y ← `scale`·MX + `shift`·X + `carry`·Y.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The factor of MX.
    pub scale: f64,
    /// The factor of X.
    pub shift: f64,
    /// The factor of the former Y. If it is 0, Y may hold anything, even NaN, and must not be read.
    pub carry: f64,
}

impl Step {
    /// The plain product, Y ← MX.
    pub const PRODUCT: Self = Self::new(1.0, 0.0, 0.0);

    /// Y ← `scale`·MX + `shift`·X + `carry`·Y.
    pub const fn new(scale: f64, shift: f64, carry: f64) -> Self {
        Self { scale, shift, carry }
    }

    /// An entry of the new Y, from the same entry of the `product` MX, of X and of the former Y.
    #[inline(always)]
    pub fn combine<T: Element>(self, product: T, x: T, y: T) -> T {
        let sum = product.scaled(T::factor(self.scale)) + x.scaled(T::factor(self.shift));
        if self.carry == 0.0 { sum } else { sum + y.scaled(T::factor(self.carry)) }
    }
}

/// The matrix X = `scale`·M + `shift`·I, in which a Chebyshev polynomial is taken.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Affine {
    pub scale: f64,
    pub shift: f64,
}

impl Affine {
    /// The map that takes 0…`bound` to −1…1.
    pub fn onto_unit_interval(bound: f64) -> Self {
        Self { scale: 2.0 / bound, shift: -1.0 }
    }

    /// The eigenvalue of X that belongs to this eigenvalue of M.
    pub fn at(self, eigenvalue: f64) -> f64 {
        self.scale * eigenvalue + self.shift
    }

    /// The step from Tₖ(X) to Tₖ₊₁(X): T₁ = X·T₀, and from then on Tₖ₊₁ = 2X·Tₖ − Tₖ₋₁.
    pub fn chebyshev_step(self, k: usize) -> Step {
        if k == 0 {
            Step::new(self.scale, self.shift, 0.0)
        } else {
            Step::new(2.0 * self.scale, 2.0 * self.shift, -1.0)
        }
    }
}

/// Is told how many passes are done. An error from it ends the recurrence.
pub(crate) type Progress<'a> = &'a dyn Fn(usize) -> Result<()>;

/// Takes a step from the first block to the second.
type StepFunction<'a, T> = &'a dyn Fn(Step, &Block<T>, &mut Block<T>) -> Result<()>;

/// What is done with one tile of rows right after each step, while they are still in the cache: adding them to a sum,
/// for example. It gets the number of the pass, and the tile's rows of the step's input and output.
pub(crate) type Visitor<'a, T> = Box<dyn FnMut(usize, &[T], &mut [T]) + Send + 'a>;

/// A visitor that runs with vector instructions. `visit` must be marked `#[inline(always)]`.
pub(crate) fn visitor<'a, T>(mut visit: impl FnMut(usize, &[T], &mut [T]) + Send + 'a) -> Visitor<'a, T> {
    Box::new(move |pass, current, next| {
        vectorized(
            #[inline(always)]
            || visit(pass, current, next),
        )
    })
}

/// For each tile of so many `rows`, a visitor that does nothing.
pub(crate) fn no_visitors<'a, T>(rows: usize) -> Vec<Visitor<'a, T>> {
    (0..rows.div_ceil(TILE)).map(|_| Box::new(|_, _: &[T], _: &mut [T]| ()) as Visitor<'a, T>).collect()
}

/// A series of steps that an operator is asked to [`run`](crate::operator::LinearOperator::run).
pub struct Recurrence<'a, T = f64> {
    pub(crate) passes: Range<usize>,
    /// The step of each pass.
    pub(crate) steps: &'a (dyn Fn(usize) -> Step + Sync),
    /// A pass goes from the first block to the second, and then the two change places.
    pub(crate) blocks: &'a mut [Block<T>; 2],
    /// One for each tile.
    pub(crate) visitors: Vec<Visitor<'a, T>>,
    pub(crate) progress: Progress<'a>,
}

impl<T: Element> Recurrence<'_, T> {
    /// Runs the passes one after another, each by a call of `step`.
    pub(crate) fn run_by_steps(mut self, step: StepFunction<'_, T>) -> Result<()> {
        let tile_length = TILE * self.blocks[0].width;
        for pass in self.passes {
            let [current, next] = &mut *self.blocks;
            step((self.steps)(pass), current, next)?;
            let inputs = current.as_slice().par_chunks(tile_length);
            let outputs = next.as_mut_slice().par_chunks_mut(tile_length);
            (&mut self.visitors, inputs, outputs)
                .into_par_iter()
                .for_each(|(visit, current, next)| visit(pass, current, next));
            self.blocks.swap(0, 1);
            (self.progress)(pass + 1)?;
        }
        Ok(())
    }
}
