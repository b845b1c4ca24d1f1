//! What the recurrence computes, for any operator: Chebyshev polynomials of X = a·M + b·I, applied to signals.

use std::ops::Range;

use super::linear::LinearOperator;
use crate::error::Result;
use crate::linalg::block::{Block, TILE};
use crate::linalg::recurrence::{Affine, PANEL, Progress, Recurrence, Step, Visitor, no_visitors, visitor};
use crate::linalg::scalar::{Element, Scalar};

/// The passes whose inner products are collected together. It bounds the memory of the tiles' partial sums.
const PASSES_PER_ROUND: usize = 16;

/// Takes the `blocks` [Tₖ(X)x, Tₖ₋₁(X)x] through these values of k.
pub(crate) fn advance<T: Element>(
    operator: &dyn LinearOperator<T>,
    map: Affine,
    degrees: Range<usize>,
    blocks: &mut [Block<T>; 2],
    progress: Progress<'_>,
) -> Result<()> {
    let visitors = no_visitors(operator.size());
    operator.run(Recurrence {
        passes: degrees,
        steps: &|k| map.chebyshev_step(k),
        blocks,
        visitors,
        progress,
    })
}

/// Σₖ cₖTₖ(X)x for each list c of `coefficients`, all from one recurrence. The lists have equal lengths.
///
/// New blocks come from the `spares`, and the two of the recurrence go back there.
pub(crate) fn expand<T: Element>(
    operator: &dyn LinearOperator<T>,
    map: Affine,
    coefficients: &[Vec<f64>],
    x: Block<T>,
    spares: &mut Vec<Block<T>>,
    progress: Progress<'_>,
) -> Result<Vec<Block<T>>> {
    let spare = Block::reused(spares, x.rows, x.width);
    let mut blocks = [x, spare];
    let sums = expand_from(operator, map, 0, coefficients, &mut blocks, spares, progress)?;
    spares.extend(blocks);
    Ok(sums)
}

/// The same for the terms from Tₖ on, for k = `first`. The `blocks` are [Tₖ(X)x, Tₖ₋₁(X)x], and move on to the last term.
pub(crate) fn expand_from<T: Element>(
    operator: &dyn LinearOperator<T>,
    map: Affine,
    first: usize,
    coefficients: &[Vec<f64>],
    blocks: &mut [Block<T>; 2],
    spares: &mut Vec<Block<T>>,
    progress: Progress<'_>,
) -> Result<Vec<Block<T>>> {
    // Even a constant takes one pass, since the sums are made by the passes' visitors.
    let degree = coefficients[0].len().max(2) - 1;
    let (rows, width) = (blocks[0].rows, blocks[0].width);
    let mut sums: Vec<_> = coefficients.iter().map(|_| Block::reused(spares, rows, width)).collect();

    let mut tiles_of_sums: Vec<_> =
        sums.iter_mut().map(|sum| sum.as_mut_slice().chunks_mut(TILE * width)).collect();
    let mut visitors = Vec::new();
    for _ in 0..rows.div_ceil(TILE) {
        let tile_of_each_sum = tiles_of_sums.iter_mut().filter_map(Iterator::next).collect();
        visitors.push(accumulator(coefficients, degree, tile_of_each_sum));
    }
    let steps = &|pass| map.chebyshev_step(first + pass);
    operator.run(Recurrence { passes: 0..degree, steps, blocks, visitors, progress })?;
    Ok(sums)
}

/// Multiplies the first of the `blocks` by the operator so many `times`.
pub(crate) fn power<T: Element>(
    operator: &dyn LinearOperator<T>,
    times: usize,
    blocks: &mut [Block<T>; 2],
    progress: Progress<'_>,
) -> Result<()> {
    let visitors = no_visitors(operator.size());
    operator.run(Recurrence { passes: 0..times, steps: &|_| Step::PRODUCT, blocks, visitors, progress })
}

/// The visitor that adds a tile's terms to its `sums`.
///
/// Pass k has both Tₖx and Tₖ₊₁x at hand. So only every second pass adds, counting back from the last, which halves
/// the sums' trips through memory. With an even degree, that leaves T₀x for the first pass to add alone.
fn accumulator<'a, T: Element>(
    coefficients: &'a [Vec<f64>],
    degree: usize,
    mut sums: Vec<&'a mut [T]>,
) -> Visitor<'a, T> {
    visitor(
        #[inline(always)]
        move |k, current: &[T], next: &mut [T]| {
            let adds_both = (degree - k) % 2 == 1;
            if !adds_both && k > 0 {
                return;
            }
            for (sum, series) in sums.iter_mut().zip(coefficients) {
                let of_current = T::factor(series[k]);
                let of_next = T::factor(if adds_both && k + 1 < series.len() { series[k + 1] } else { 0.0 });
                let entries = sum.iter_mut().zip(current.iter().zip(&*next));
                if k == 0 {
                    // The first pass only writes, so the sums need not start as zeros.
                    for (sum, (current, next)) in entries {
                        *sum = current.scaled(of_current) + next.scaled(of_next);
                    }
                } else {
                    for (sum, (current, next)) in entries {
                        *sum += current.scaled(of_current) + next.scaled(of_next);
                    }
                }
            }
        },
    )
}

/// Σₛ Σₖ cₛₖTₖ(X)xₛ, with a list cₛ of `coefficients` for each of the `inputs` xₛ, from one recurrence.
///
/// It is Clenshaw's, which runs from the highest k down: bₖ = Σₛ cₛₖxₛ + 2X·bₖ₊₁ − bₖ₊₂. The last step has X in place
/// of 2X.
pub(crate) fn combine<T: Element>(
    operator: &dyn LinearOperator<T>,
    map: Affine,
    coefficients: &[Vec<f64>],
    inputs: &[Block<T>],
    progress: Progress<'_>,
) -> Result<Block<T>> {
    let degree = coefficients[0].len() - 1;
    let (rows, width) = (inputs[0].rows, inputs[0].width);
    let steps = &|pass| {
        let factor = if pass == degree { 1.0 } else { 2.0 };
        Step::new(factor * map.scale, factor * map.shift, -1.0)
    };
    let add_inputs = |first_row: usize| {
        visitor(
            #[inline(always)]
            move |pass, _: &[T], next: &mut [T]| {
                for (input, series) in inputs.iter().zip(coefficients) {
                    let coefficient = T::factor(series[degree - pass]);
                    for (next, x) in next.iter_mut().zip(&input.as_slice()[first_row * width..]) {
                        *next += x.scaled(coefficient);
                    }
                }
            },
        )
    };
    let visitors = (0..rows).step_by(TILE).map(add_inputs).collect();
    let mut blocks = [Block::zeros(rows, width), Block::zeros(rows, width)];
    operator.run(Recurrence { passes: 0..degree + 1, steps, blocks: &mut blocks, visitors, progress })?;
    let [sum, _] = blocks;
    Ok(sum)
}

/// The inner products of one pass, over one tile, for each column.
#[derive(Clone, Copy, Default)]
struct InnerProducts {
    /// ⟨Tₖx, Tₖx⟩.
    with_itself: [f64; PANEL],
    /// ⟨Tₖx, Tₖ₊₁x⟩.
    with_next: [f64; PANEL],
}

/// For each column x of a block of at most [`PANEL`], the moments μₖ = ⟨x, Tₖ(X)x⟩ for k up to `degree`.
///
/// The inner product is weighted by the diagonal `mass`, and X must be self-adjoint in it. Since Tⱼ₊ₖ = 2TⱼTₖ − Tₖ₋ⱼ,
/// each pass gives two moments: μ₂ₖ = 2⟨Tₖx, Tₖx⟩ − μ₀ and μ₂ₖ₊₁ = 2⟨Tₖx, Tₖ₊₁x⟩ − μ₁.
pub(crate) fn moments<T: Scalar>(
    operator: &dyn LinearOperator<T>,
    map: Affine,
    x: Block<T>,
    mass: &[f64],
    degree: usize,
    progress: Progress<'_>,
) -> Result<Vec<Vec<f64>>> {
    let (rows, width) = (x.rows, x.width);
    let mut blocks = [x, Block::zeros(rows, width)];
    let mut moments: Vec<Vec<f64>> = vec![Vec::new(); width];
    let pass_count = degree / 2 + 1;
    for first in (0..pass_count).step_by(PASSES_PER_ROUND) {
        let passes = first..pass_count.min(first + PASSES_PER_ROUND);
        let mut tiles = vec![[InnerProducts::default(); PASSES_PER_ROUND]; rows.div_ceil(TILE)];
        operator.run(Recurrence {
            passes: passes.clone(),
            steps: &|k| map.chebyshev_step(k),
            blocks: &mut blocks,
            visitors: tiles
                .iter_mut()
                .zip(mass.chunks(TILE))
                .map(|(sums, mass)| multiplier(sums, mass))
                .collect(),
            progress: &|done| progress(2 * done),
        })?;
        for (column, moments) in moments.iter_mut().enumerate() {
            for k in passes.clone() {
                let even: f64 = tiles.iter().map(|sums| sums[k - first].with_itself[column]).sum();
                let odd: f64 = tiles.iter().map(|sums| sums[k - first].with_next[column]).sum();
                let pair =
                    if k == 0 { [even, odd] } else { [2.0 * even - moments[0], 2.0 * odd - moments[1]] };
                moments.extend(pair);
            }
        }
    }
    for moments in &mut moments {
        moments.truncate(degree + 1);
    }
    Ok(moments)
}

/// The visitor that takes a tile's inner products. `mass` is that of the tile's rows.
fn multiplier<'a, T: Scalar>(
    sums: &'a mut [InnerProducts; PASSES_PER_ROUND],
    mass: &'a [f64],
) -> Visitor<'a, T> {
    visitor(
        #[inline(always)]
        move |k, current: &[T], next: &mut [T]| {
            let width = current.len() / mass.len();
            let InnerProducts { with_itself, with_next } = &mut sums[k % PASSES_PER_ROUND];
            for ((current, next), &mass) in
                current.chunks_exact(width).zip(next.chunks_exact(width)).zip(mass)
            {
                let sums = with_itself.iter_mut().zip(with_next.iter_mut());
                for (((with_itself, with_next), current), &next) in sums.zip(current).zip(next) {
                    let weighted = current.conjugate().times(mass);
                    *with_itself += (weighted * *current).re();
                    *with_next += (weighted * next).re();
                }
            }
        },
    )
}
