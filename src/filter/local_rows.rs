//! One worker's rows of a graph that is divided among several, and a stage of a recurrence on them.
//!
//! The worker also holds its *halo*: the nodes of others that lie within some hops of its own. Given everyone's values there,
//! it can take as many steps alone. Each step leaves one more layer of the halo wrong, and its own rows stay right.

use std::ops::Range;

use super::choice::describe;
use super::choice::{Workload, choose};
use super::options::{FilterOptions, Method};
use super::response::Response;
use super::target::{Direction, Target};
use super::walk_form::{Usage, WalkForm};
use crate::error::{Error, Result};
use crate::graph::{Operator, RowForm};
use crate::linalg::operator::series;
use crate::linalg::recurrence::Affine;
use crate::linalg::sparse::order::{MIN_ROWS_TO_REORDER, Permutation, for_locality};
use crate::linalg::{Block, Csr, zeroed};
use crate::note::Noted;
use crate::resources::Resources;

/// The nodes of a worker and of its halo, numbered from 0.
pub(crate) struct LocalRows {
    /// The edges among them, in the `order` if there is one.
    pub edges: Csr<f64>,
    pub order: Option<Permutation>,
    /// For each node, what its edges to others weigh in the whole graph, and its self-loop.
    pub outflows: Vec<f64>,
    pub loops: Vec<f64>,
    /// The worker's own nodes.
    pub own: Range<usize>,
    pub is_directed: bool,
}

/// Some steps with a matrix M.
pub(crate) struct Stage {
    pub operator: Operator,
    pub loop_weight: f64,
    pub steps: Range<usize>,
    /// Without a series, each step is a plain product.
    pub series: Option<Series>,
    pub is_last: bool,
}

/// For each band the cₖ of Σ cₖTₖ(2M/b − I), and the bound b.
pub(crate) type Series = (Vec<Vec<f64>>, f64);

/// The values of the worker's own nodes after a stage, row after row.
pub(crate) struct Outcome {
    /// What the stage adds to the series, or after the last of plain products their result. Otherwise it is empty.
    pub result: Vec<f64>,
    /// Unless the stage is the last: the last term, and for a series the one before it.
    pub terms: Vec<Vec<f64>>,
}

impl LocalRows {
    /// These rows in an order for locality, if one is found.
    pub fn reordered(self) -> Self {
        let is_large = self.edges.height() >= MIN_ROWS_TO_REORDER;
        match is_large.then(|| for_locality(self.edges.pattern())).flatten() {
            Some(order) => Self { edges: order.reorder(&self.edges), order: Some(order), ..self },
            None => self,
        }
    }

    fn row_of(&self, node: usize) -> usize {
        self.order.as_ref().map_or(node, |order| order.position(node))
    }

    /// Runs a `stage` on `width` signals. Each of the `terms` lists the values of all nodes, in pieces of whole rows. The
    /// first stage gets the signals as its one term.
    pub fn run(
        &self,
        stage: &Stage,
        terms: &[Vec<&[f64]>],
        width: usize,
        resources: &Resources,
    ) -> Result<Outcome> {
        let n = self.outflows.len();
        if terms.iter().any(|pieces| pieces.iter().map(|piece| piece.len()).sum::<usize>() != n * width) {
            return Err(Error::Invalid("the signals do not fit a worker's rows".into()));
        }
        let form_of = |node: usize| {
            RowForm::of(
                stage.operator,
                self.outflows[node],
                self.loops[node] + stage.loop_weight,
                self.is_directed,
            )
        };
        let factors = |row: usize| form_of(self.order.as_ref().map_or(row, |order| order.node(row))).factors;
        let as_ordered = Usage { passes: 0, width, has_single_signals: false };
        let operator = WalkForm::<f64>::of_rows(&self.edges, None, &factors, as_ordered)?.operator;
        // The terms that go from stage to stage stay scaled.
        let inward: Vec<f64> =
            (0..n).map(|node| if stage.steps.start == 0 { form_of(node).inward } else { 1.0 }).collect();
        let outward: Vec<f64> = self.own.clone().map(|node| form_of(node).outward).collect();

        let mut outcome = Outcome::for_stage(stage, self.own.len() * width);
        let panel = operator.matrix.best_panel();
        let progress = |_| resources.check_cancelled();
        let mut spares = Vec::new();
        for first in (0..width).step_by(panel) {
            let columns = first..width.min(first + panel);
            let mut blocks = [0, 1].map(|_| Block::reused(&mut spares, n, columns.len()));
            for (block, pieces) in blocks.iter_mut().zip(terms) {
                self.load(block, pieces, width, first, &inward);
            }
            let results = match &stage.series {
                Some((bands, bound)) => {
                    let map = Affine::onto_unit_interval(*bound);
                    let coefficients = stage.coefficients(bands);
                    series::expand_from(
                        &operator,
                        map,
                        stage.steps.start,
                        &coefficients,
                        &mut blocks,
                        &mut spares,
                        &progress,
                    )?
                }
                None => series::power(&operator, stage.steps.len(), &mut blocks, &progress)
                    .map(|()| Vec::new())?,
            };
            for (band, sum) in results.iter().enumerate() {
                self.store(sum, &mut outcome.result, first * results.len() + band, results.len(), &|node| {
                    outward[node]
                });
            }
            if stage.series.is_none() && stage.is_last {
                self.store(&blocks[0], &mut outcome.result, first, 1, &|node| outward[node]);
            }
            for (block, term) in blocks.iter().zip(&mut outcome.terms) {
                self.store(block, term, first, 1, &|_| 1.0);
            }
            spares.extend(results.into_iter().chain(blocks));
        }
        Ok(outcome)
    }

    /// Fills a `block` with the columns from `first` on of some `pieces` of this `width`, times each node's scale.
    fn load(&self, block: &mut Block<f64>, pieces: &[&[f64]], width: usize, first: usize, scales: &[f64]) {
        let columns = block.width;
        let entries = block.as_mut_slice();
        for (node, values) in pieces.iter().flat_map(|piece| piece.chunks_exact(width)).enumerate() {
            let row = &mut entries[self.row_of(node) * columns..][..columns];
            row.iter_mut().zip(&values[first..]).for_each(|(entry, value)| *entry = scales[node] * value);
        }
    }

    /// Writes the own rows of a `block`, times their `scale`, to the columns `first`, `first` + `stride`, … of the `target`.
    fn store(
        &self,
        block: &Block<f64>,
        target: &mut [f64],
        first: usize,
        stride: usize,
        scale: &impl Fn(usize) -> f64,
    ) {
        let width = target.len() / self.own.len().max(1);
        for (own, node) in self.own.clone().enumerate() {
            let slots = target[own * width + first..].iter_mut().step_by(stride);
            slots.zip(block.row(self.row_of(node))).for_each(|(slot, value)| *slot = scale(own) * value);
        }
    }
}

impl Stage {
    /// Each band's coefficients of the terms from the stage's first to its last. The stage before has added its first.
    fn coefficients(&self, bands: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let is_new = |k: usize| k == 0 || k > self.steps.start;
        let of_band = |series: &Vec<f64>| {
            let coefficient = |k: usize| series.get(k).copied().filter(|_| is_new(k)).unwrap_or(0.0);
            (self.steps.start..=self.steps.end).map(coefficient).collect()
        };
        bands.iter().map(of_band).collect()
    }
}

impl Outcome {
    /// Room for what a `stage` gives, where a term has so many `values`.
    fn for_stage(stage: &Stage, values: usize) -> Self {
        let (results, terms) = match (&stage.series, stage.is_last) {
            (Some((bands, _)), true) => (bands.len(), 0),
            (Some((bands, _)), false) => (bands.len(), 2),
            (None, true) => (1, 0),
            (None, false) => (0, 1),
        };
        Self { result: zeroed(results * values), terms: (0..terms).map(|_| zeroed(values)).collect() }
    }
}

impl Response {
    /// The series that one process would take for a Laplacian with this conventional `bound` and this `tight_bound`.
    pub(crate) fn series_for(
        &self,
        bound: f64,
        tight_bound: f64,
        options: &FilterOptions,
    ) -> Result<Noted<Series>> {
        let target = Target::new(self, Direction::Analysis, bound, tight_bound)?;
        let options = &FilterOptions { method: Method::Chebyshev, ..options.clone() };
        let any_workload = Workload { nodes: 0, entries: 0, columns: 0, has_faint_nodes: false };
        let polynomial =
            choose(&target, any_workload, options)?.expect("the method leaves no choice but a polynomial");
        let notes = vec![describe(&polynomial, &target, options)];
        Ok(Noted { value: (polynomial.bands, polynomial.bound), notes })
    }
}
