//! Dense products of lists of panels. They go a tile of rows at a time, so each panel is read from memory once.

use faer::{Mat, MatRef};

use super::kernels::{Square, add_inner, add_product};
use crate::linalg::block::Block;
use crate::linalg::chunks::for_each_chunk;

/// The rows of a tile. Of a full panel they are 8 KiB, so that three tiles fit a first-level cache.
const TILE_ROWS: usize = 128;
/// The rows are shared among this many tasks at most, which bounds the memory of their sums.
const MAX_TASKS: usize = 32;
/// A task has at least this many rows, so that it is worth a thread's while.
const MIN_ROWS_PER_TASK: usize = 16 * TILE_ROWS;

fn rows_per_task(rows: usize) -> usize {
    rows.div_ceil(MAX_TASKS).max(MIN_ROWS_PER_TASK).next_multiple_of(TILE_ROWS)
}

/// AᵀB, where A is the `left` panels side by side, and B the `right` ones.
pub(crate) fn inner<const N: usize>(left: &[&Block], right: &[&Block]) -> Mat<f64> {
    let rows = right.first().map_or(0, |panel| panel.rows);
    let length = rows_per_task(rows);
    let mut sums = vec![vec![[[0.0; N]; N]; left.len() * right.len()]; rows.div_ceil(length)];
    for_each_chunk(&mut sums, 1, &|task, sums| {
        let Some(sums) = sums.first_mut() else { return };
        for first in (task * length..rows.min((task + 1) * length)).step_by(TILE_ROWS) {
            let tile = first..rows.min(first + TILE_ROWS);
            for (a, sums) in left.iter().zip(sums.chunks_mut(right.len())) {
                for (b, sum) in right.iter().zip(sums) {
                    add_inner::<N>(sum, &a.panel()[tile.clone()], &b.panel()[tile.clone()]);
                }
            }
        }
    });
    Mat::from_fn(left.len() * N, right.len() * N, |i, j| {
        sums.iter().map(|sums| sums[i / N * right.len() + j / N][i % N][j % N]).sum()
    })
}

/// Replaces the first of the `panels` by XC, where X is the `fixed` ones and then all of these side by side, and C the
/// `coefficients`. C has a row for each column of X. Its columns are filled up with zeros to whole panels.
pub(crate) fn transform<const N: usize>(
    fixed: &[&Block],
    panels: &mut [Block],
    coefficients: MatRef<'_, f64>,
) {
    let squares = squares::<N>(coefficients);
    let outputs = coefficients.ncols().div_ceil(N);
    for_each_task::<N>(panels, &|first_row, panels| {
        let rows = panels[0].len();
        let mut results = Block::<f64>::zeros(outputs * TILE_ROWS, N);
        let results = results.panel_mut::<N>();
        for first in (0..rows).step_by(TILE_ROWS) {
            let tile = first..rows.min(first + TILE_ROWS);
            results.fill([0.0; N]);
            for &(source, target, ref square) in &squares {
                let x = match fixed.get(source) {
                    Some(panel) => &panel.panel()[first_row..][tile.clone()],
                    None => &panels[source - fixed.len()][tile.clone()],
                };
                add_product(&mut results[target * TILE_ROWS..][..tile.len()], x, square);
            }
            for (panel, result) in panels.iter_mut().zip(results.chunks(TILE_ROWS)) {
                panel[tile.clone()].copy_from_slice(&result[..tile.len()]);
            }
        }
    });
}

/// The parts of a matrix that are not zero, each after the panel of its rows and the panel of its columns.
fn squares<const N: usize>(matrix: MatRef<'_, f64>) -> Vec<(usize, usize, Square<N>)> {
    let entry = |i: usize, j: usize| if j < matrix.ncols() { matrix[(i, j)] } else { 0.0 };
    let mut squares = Vec::new();
    for target in 0..matrix.ncols().div_ceil(N) {
        for source in 0..matrix.nrows() / N {
            let square: Square<N> =
                std::array::from_fn(|i| std::array::from_fn(|j| entry(source * N + i, target * N + j)));
            if square != [[0.0; N]; N] {
                squares.push((source, target, square));
            }
        }
    }
    squares
}

/// Takes the index of a first row, and the same run of rows of each panel.
type RunWork<'a, const N: usize> = dyn Fn(usize, &mut [&mut [[f64; N]]]) + Sync + 'a;

fn for_each_task<const N: usize>(panels: &mut [Block], work: &RunWork<'_, N>) {
    let Some(rows) = panels.first().map(|panel| panel.rows) else { return };
    let length = rows_per_task(rows);
    let mut tasks: Vec<Vec<&mut [[f64; N]]>> = (0..rows.div_ceil(length)).map(|_| Vec::new()).collect();
    for panel in panels {
        for (task, run) in tasks.iter_mut().zip(panel.panel_mut().chunks_mut(length)) {
            task.push(run);
        }
    }
    for_each_chunk(&mut tasks, 1, &|task, runs| work(task * length, &mut runs[0]));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::noise;
    use crate::linalg::FORCED;

    fn matches_faer<const N: usize>() {
        // The rows end inside a tile, and inside a group of held rows.
        let rows = 2 * TILE_ROWS + 13;
        let whole = Mat::from_fn(rows, 2 * N, |i, j| noise(1, i, j));
        let mut panels = [0, N].map(|first| Block::from_fn(rows, N, |i, j| whole[(i, first + j)]));
        let both = Vec::from_iter(&panels);
        assert!((inner::<N>(&both, &both) - whole.transpose() * &whole).norm_max() < 1e-12);
        let coefficients = Mat::from_fn(2 * N, N, |i, j| noise(2, i, j));
        transform::<N>(&[], &mut panels, coefficients.as_ref());
        assert!((panels[0].as_mat() - &whole * &coefficients).norm_max() < 1e-12);
    }

    #[test]
    fn the_products_are_right_with_and_without_vector_instructions() {
        for arch in [Some(pulp::Arch::Scalar), None] {
            FORCED.set(arch);
            matches_faer::<4>();
            matches_faer::<8>();
        }
    }
}
