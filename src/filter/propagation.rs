//! Powers of one of a graph's matrices, which read its edges where they lie and never write the matrix out.

use std::ops::Range;

use faer::{Mat, MatRef};

use super::walk_form::{Usage, WalkForm};
use crate::error::{Error, Result};
use crate::graph::{Graph, Operator};
use crate::linalg::operator::series;
use crate::linalg::recurrence::{Affine, PANEL, Progress};
use crate::linalg::{Block, Element, check_signals, finite, tabulate, zeros};
use crate::resources::Resources;

/// A matrix R⁻¹MR in the form of `RowForm`. Its blocks hold Rx, in the order of M's rows.
pub(crate) struct Propagation<T: Element> {
    form: WalkForm<T>,
    /// The diagonals of R and of R⁻¹, by node.
    inward: Vec<T::Factor>,
    outward: Vec<T::Factor>,
}

impl<T: Element<Double = f64>> Propagation<T> {
    /// The memory for each node beside the blocks: its factors and scales, its self-loop, and its place in the order.
    pub const BYTES_PER_NODE: usize = 56;

    /// The matrix that `operator` makes of a `graph` that is no mesh, for so many `passes` on blocks of this `width`.
    pub fn new(graph: &Graph, operator: Operator, passes: usize, width: usize) -> Result<Self> {
        let row = graph.row_forms(operator);
        let usage = Usage { passes, width, has_single_signals: false };
        let mapped = Some(graph).filter(|graph| graph.is_mapped());
        Ok(Self {
            form: WalkForm::of_rows(graph.links().csr(), mapped, &|node| row(node).factors, usage)?,
            inward: tabulate(graph.node_count(), |node| T::factor(row(node).inward)),
            outward: tabulate(graph.node_count(), |node| T::factor(row(node).outward)),
        })
    }

    /// The two blocks of a recurrence on `width` signals, whose values are `entry(node, column)`.
    pub fn load(&self, width: usize, entry: &(dyn Fn(usize, usize) -> T + Sync)) -> [Block<T>; 2] {
        let n = self.inward.len();
        let scaled = |row: usize, column: usize| {
            let node = self.form.order.as_ref().map_or(row, |order| order.node(row));
            entry(node, column).scaled(self.inward[node])
        };
        [Block::from_fn(n, width, scaled), Block::zeros(n, width)]
    }

    /// A `node`'s values in one of those blocks.
    pub fn values_at<'a>(&self, block: &'a Block<T>, node: usize) -> impl Iterator<Item = T> + use<'a, T> {
        let row = self.form.order.as_ref().map_or(node, |order| order.position(node));
        let scale = self.outward[node];
        // Adding 0 turns −0 into 0.
        block.row(row).iter().map(move |value| value.scaled(scale) + T::zeroed())
    }

    /// Multiplies the first of the `blocks` by the matrix so many `times`.
    pub fn power(&self, times: usize, blocks: &mut [Block<T>; 2], progress: Progress<'_>) -> Result<()> {
        series::power(&self.form.operator, times, blocks, progress)
    }

    /// Takes the `blocks` through these `degrees` of Chebyshev's recurrence, in the matrix after this `map`.
    pub fn advance(&self, map: Affine, degrees: Range<usize>, blocks: &mut [Block<T>; 2]) -> Result<()> {
        series::advance(&self.form.operator, map, degrees, blocks, &|_| Ok(()))
    }

    /// The matrix to the power `hops`, times `signals`.
    pub fn apply(&self, hops: usize, signals: MatRef<'_, T>, resources: &Resources) -> Result<Mat<T>> {
        let (n, columns) = signals.shape();
        check_signals(signals, self.inward.len(), "nodes")?;
        if hops == 0 {
            return Ok(Mat::from_fn(n, columns, |i, j| signals[(i, j)]));
        }
        let mut result = zeros(n, columns);
        for start in (0..columns).step_by(PANEL) {
            let width = PANEL.min(columns - start);
            let mut blocks = self.load(width, &|node, column| signals[(node, start + column)]);
            let done =
                |passes: usize| (start as f64 + (width * passes) as f64 / hops as f64) / columns as f64;
            self.power(hops, &mut blocks, &|passes| resources.report("propagating", done(passes)))?;
            for node in 0..n {
                for (column, value) in (start..).zip(self.values_at(&blocks[0], node)) {
                    result[(node, column)] = value;
                }
            }
        }
        finite(result).map_err(|_| {
            Error::Numerical(
                "the result overflows; use fewer hops, or a normalized operator such as gcn".into(),
            )
        })
    }
}

impl Graph {
    /// Mᵖ·X for the matrix M of [`matrix_with`](Self::matrix_with) and p = `hops`. A graph that [is
    /// mapped](Self::is_mapped) is read in place, and M is not formed.
    pub fn propagate(
        &self,
        operator: Operator,
        loop_weight: f64,
        hops: usize,
        signals: MatRef<'_, f64>,
        resources: &Resources,
    ) -> Result<Mat<f64>> {
        if !self.is_mapped() {
            return self.matrix_with(operator, loop_weight)?.apply_power(hops, signals);
        }
        let width = PANEL.min(signals.ncols());
        let bytes_per_node =
            Propagation::<f64>::BYTES_PER_NODE + size_of::<f64>() * (signals.ncols() + 2 * width);
        let advice = "give the signals as .npy and write .npy, which takes them a block at a time";
        resources.admit(bytes_per_node as f64 * self.node_count() as f64, "propagating", advice)?;
        Propagation::new(&self.with_loops(loop_weight)?, operator, hops, width)?
            .apply(hops, signals, resources)
    }
}
