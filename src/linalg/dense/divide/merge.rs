//! From the eigenpairs (d, Q) of two halves to those of Q(D + ρzzᵀ)Qᵀ.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::cauchy::CauchyColumns;
use super::deflate::{Deflation, Support, deflate};
use super::secular::Secular;
use crate::error::Result;
use crate::linalg::dense::lanes::MAX_LANES;
use crate::linalg::zeros;

/// The most new eigenvectors that are made together. By judgement they are enough for an efficient matrix product, and
/// their roots lie close enough together that most poles are far from them.
const PANEL: usize = 256;
/// The fewest columns that a thread copies, so that a small merge stays on one thread.
const MIN_COLUMNS_PER_THREAD: usize = 256;

/// Replaces `d` and `q` by the merged eigenpairs, in no order. The first half has the `top_rows` of `q`.
pub(super) fn merge(
    d: &mut [f64],
    mut z: Vec<f64>,
    rho: f64,
    mut q: MatMut<'_, f64>,
    top_rows: usize,
) -> Result<()> {
    let deflation = deflate(d, &mut z, rho, q.rb_mut());
    let active = &deflation.active;
    let secular = Secular::solve(gather(d, active), &gather(&z, active), rho)?;
    let (q_top, q_bottom) = q.rb().split_at_row(top_rows);
    let top = HalfOfRows::new(q_top, Support::Top, &deflation, &secular);
    let bottom = HalfOfRows::new(q_bottom, Support::Bottom, &deflation, &secular);

    move_deflated_to_the_back(d, q.rb_mut(), active);
    for (value, root) in d.iter_mut().zip(&secular.roots) {
        *value = root.value();
    }
    let width = panel_width(active.len());
    let panels = q.get_mut(.., ..active.len()).par_col_chunks_mut(width);
    panels.enumerate().with_max_len(1).for_each(|(index, panel)| {
        let first = index * width;
        let columns = CauchyColumns::new(&secular, first..first + panel.ncols());
        let (panel_top, panel_bottom) = panel.split_at_row_mut(top_rows);
        columns.multiply(panel_top, top.vectors.as_ref(), &top.poles, &top.z_hat);
        columns.multiply(panel_bottom, bottom.vectors.as_ref(), &bottom.poles, &bottom.z_hat);
    });
    Ok(())
}

/// A copy of the top or the bottom rows of Q's active columns. It leaves out the columns that are zero there, which
/// saves about half of the product.
struct HalfOfRows {
    vectors: Mat<f64>,
    /// The pole and the ẑ of each of those columns.
    poles: Vec<f64>,
    z_hat: Vec<f64>,
}

impl HalfOfRows {
    /// `rows` are those of Q on this `side`.
    fn new(rows: MatRef<'_, f64>, side: Support, deflation: &Deflation, secular: &Secular) -> Self {
        let Deflation { active, supports } = deflation;
        let is_nonzero = |column: usize| supports[column] == side || supports[column] == Support::Both;
        // These are indices into `active`, and so also into the secular equation's terms.
        let terms: Vec<usize> = (0..active.len()).filter(|&term| is_nonzero(active[term])).collect();
        let mut vectors = zeros(rows.nrows(), terms.len());
        let columns = vectors.par_col_iter_mut().zip(&terms).with_min_len(MIN_COLUMNS_PER_THREAD);
        columns.for_each(|(mut column, &term)| column.copy_from(rows.col(active[term])));
        Self { vectors, poles: gather(&secular.poles, &terms), z_hat: gather(&secular.z_hat, &terms) }
    }
}

fn gather(values: &[f64], indices: &[usize]) -> Vec<f64> {
    indices.iter().map(|&i| values[i]).collect()
}

/// Frees the first places for the new pairs. A deflated pair that is there overwrites an `active` one further back.
fn move_deflated_to_the_back(d: &mut [f64], mut q: MatMut<'_, f64>, active: &[usize]) {
    let mut is_active = vec![false; d.len()];
    for &j in active {
        is_active[j] = true;
    }
    let deflated_in_front = (0..active.len()).filter(|&j| !is_active[j]);
    let active_behind = (active.len()..d.len()).filter(|&j| is_active[j]);
    for (from, to) in deflated_in_front.zip(active_behind) {
        let (from_column, mut to_column) = q.rb_mut().two_cols_mut(from, to);
        to_column.copy_from(from_column);
        d[to] = d[from];
    }
}

/// The width of the panels for `count` new vectors. If there are several, every thread gets as many.
fn panel_width(count: usize) -> usize {
    let panels =
        if count > PANEL { count.div_ceil(PANEL).next_multiple_of(rayon::current_num_threads()) } else { 1 };
    count.div_ceil(panels).max(1).next_multiple_of(MAX_LANES)
}
