//! Training on a graph and features that stay on disk.
//!
//! A model of one polynomial layer is linear in the terms Tⱼ(L̃)X, and SGC in ÂᴷX. So those are computed once, a block of
//! columns at a time, and a batch needs only its own nodes' rows of them.
//!
//! The layers need not know. Each example becomes a path of K + 1 nodes that hold its terms, under the matrix S with
//! S₀₁ = 1 and Sⱼ,ⱼ±₁ = ½. That is Chebyshev's recurrence, so row 0 of Tⱼ(S) picks out node j. A layer on that path thus
//! gives at node 0 what it would give on the graph, and the model that is saved is an ordinary one.

use std::ops::Range;

use memmap2::MmapMut;
use rayon::prelude::*;

use super::NORMALIZED_BOUND;
use super::inputs::Inputs;
use crate::data::mapped::MappedFeatures;
use crate::error::{Error, Result};
use crate::filter::Propagation;
use crate::graph::{Graph, Laplacian, Operator};
use crate::linalg::recurrence::{Affine, PANEL};
use crate::linalg::{Block, Csr, Real};
use crate::nn::config::{Columns, ModelKind, Recipe};
use crate::note::Note;
use crate::resources::Resources;

/// About how many features a thread encodes at once.
const ENTRIES_PER_TASK: usize = 1 << 17;

/// For each node its terms one after another, in single precision.
pub(super) struct Terms {
    file: MmapMut,
    /// The terms of a node, and the columns of a term.
    pub count: usize,
    pub width: usize,
    /// The b in L̃ = 2L/b − I.
    pub bound: f64,
    kind: TermKind,
}

/// What is kept of the products with a matrix M.
#[derive(Clone, Copy)]
enum TermKind {
    /// Tⱼ(L̃)X for each j up to the degree, where this map takes M to L̃.
    Chebyshev(Affine),
    /// Only MᴷX, for SGC.
    Power,
}

/// The matrix that `operators` would write out for a model, as the `operator` of a `graph` that has the model's self-loops.
struct ModelMatrix {
    graph: Graph,
    operator: Operator,
    kind: TermKind,
    bound: f64,
}

impl Terms {
    /// The terms that a model of this `kind` needs on an undirected `graph`, of the `features` as `columns` encodes them.
    pub fn new(
        graph: &Graph,
        features: &MappedFeatures,
        columns: &Columns,
        kind: ModelKind,
        recipe: &Recipe,
        resources: &Resources,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let encode = |rows, notes: &mut Vec<Note>| {
            columns.apply::<f32>(&features.matrix.features_in(rows)?, resources, notes)
        };
        let width = encode(0..1, &mut Vec::new())?.width();
        let count = if kind == ModelKind::Sgc { 1 } else { recipe.degree + 1 };
        let n = graph.node_count();
        let panel = panel_width(n, width, resources)?;
        let ModelMatrix { graph, operator, kind, bound } = ModelMatrix::new(graph, kind, recipe)?;
        let file = (features.map_scratch)(n * count * width * size_of::<f32>())?;
        let mut terms = Self { file, count, width, bound, kind };

        let rows_per_task = ENTRIES_PER_TASK.div_ceil(width);
        resources.report("scaling the features", 0.0)?;
        let write_first_terms = |(task, nodes): (usize, &mut [f32])| {
            let mut notes = Vec::new();
            let encoded = encode(task * rows_per_task..n.min((task + 1) * rows_per_task), &mut notes)?;
            for (i, row) in nodes.chunks_mut(count * width).enumerate() {
                encoded.write_row(i, &mut row[..width]);
            }
            resources.check_cancelled()?;
            Ok(notes)
        };
        let tasks = terms.numbers_mut().par_chunks_mut(rows_per_task * count * width).enumerate();
        let notes_by_task: Vec<Vec<Note>> = tasks.map(write_first_terms).collect::<Result<_>>()?;
        // They speak of the same gaps, so the first is enough.
        notes.extend(notes_by_task.into_iter().flatten().next());

        let matrix = Propagation::new(&graph, operator, recipe.degree, panel)?;
        for first in (0..width).step_by(panel) {
            let columns = first..width.min(first + panel);
            let share = first as f64 / width as f64..columns.end as f64 / width as f64;
            terms.propagate(&matrix, columns, recipe.degree, &resources.for_part(share))?;
        }
        Ok(terms)
    }

    fn numbers_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.file)
    }

    /// Makes some `columns` of the terms from the features, which stand in the place of term 0.
    fn propagate(
        &mut self,
        matrix: &Propagation<f64>,
        columns: Range<usize>,
        degree: usize,
        resources: &Resources,
    ) -> Result<()> {
        let (kind, width, row_length) = (self.kind, self.width, self.count * self.width);
        let numbers = self.numbers_mut();
        let mut blocks =
            matrix.load(columns.len(), &|node, j| numbers[node * row_length + columns.start + j].into());
        let mut store = |term: usize, block: &Block<f64>| {
            numbers.par_chunks_mut(row_length).enumerate().for_each(|(node, row)| {
                for (slot, value) in
                    row[term * width + columns.start..].iter_mut().zip(matrix.values_at(block, node))
                {
                    *slot = value as f32;
                }
            });
        };
        let report =
            |passes: usize| resources.report("propagating the features", passes as f64 / degree as f64);
        match kind {
            TermKind::Chebyshev(map) => {
                for pass in 0..degree {
                    matrix.advance(map, pass..pass + 1, &mut blocks)?;
                    store(pass + 1, &blocks[0]);
                    report(pass + 1)?;
                }
            }
            TermKind::Power => {
                matrix.power(degree, &mut blocks, &report)?;
                store(0, &blocks[0]);
            }
        }
        Ok(())
    }

    /// The terms of these `nodes`, with a row for each.
    pub fn of<T: Real>(&self, nodes: &[usize]) -> Inputs<T> {
        let numbers: &[f32] = bytemuck::cast_slice(&self.file);
        let row_length = self.count * self.width;
        let mut block = Block::zeros(nodes.len() * self.count, self.width);
        block.as_mut_slice().par_chunks_mut(row_length).zip(nodes).for_each(|(row, &node)| {
            row.iter_mut()
                .zip(&numbers[node * row_length..])
                .for_each(|(slot, &value)| *slot = T::of(value.into()));
        });
        Inputs::Dense(block)
    }

    /// The matrix S of a path for each of so many `examples`, unless the model is SGC.
    pub fn paths<T: Real>(&self, examples: usize) -> Option<Csr<T>> {
        let row = |i: usize| {
            let term = i % self.count;
            let back = (term > 0).then(|| (i - 1, T::of(0.5)));
            let forward = (term + 1 < self.count).then(|| (i + 1, T::of(if term == 0 { 1.0 } else { 0.5 })));
            back.into_iter().chain(forward)
        };
        matches!(self.kind, TermKind::Chebyshev(_))
            .then(|| Csr::from_rows(examples * self.count, (0..examples * self.count).map(row)))
    }
}

/// How many of the `width` columns are propagated at once on `n` nodes.
fn panel_width(n: usize, width: usize, resources: &Resources) -> Result<usize> {
    /// The recurrence has two blocks, and as much again is left for the labels and the splits.
    const BLOCKS: usize = 4;

    let fixed = Propagation::<f64>::BYTES_PER_NODE * n;
    resources.room_for_up_to(
        PANEL.min(width),
        fixed,
        BLOCKS * size_of::<f64>() * n,
        "propagating the features",
    )
}

impl ModelMatrix {
    fn new(graph: &Graph, model: ModelKind, recipe: &Recipe) -> Result<Self> {
        use ModelKind::*;
        let negated = TermKind::Chebyshev(Affine { scale: -1.0, shift: 0.0 });
        if matches!(model, Sgc | Appnp | Gpr) {
            let graph =
                graph.with_loops_by(|weight| if weight == 0.0 { recipe.add_loops } else { weight })?;
            let kind = if model == Sgc { TermKind::Power } else { negated };
            return Ok(Self { graph, operator: recipe.operator, kind, bound: NORMALIZED_BOUND });
        }
        let graph = if model == Polynomial { graph.clone() } else { graph.with_loops_by(|_| 0.0)? };
        let bound = graph.laplacian(recipe.laplacian).bound();
        let (operator, kind) = match (model, recipe.laplacian) {
            (Polynomial, _) | (_, Laplacian::Combinatorial) => {
                (recipe.laplacian.into(), TermKind::Chebyshev(Affine::onto_unit_interval(bound)))
            }
            // These are L − I, but 0 at an isolated node.
            (_, Laplacian::Normalized) => (Operator::Gcn, negated),
            (_, Laplacian::RandomWalk) => (Operator::Mean, negated),
        };
        Ok(Self { graph, operator, kind, bound })
    }
}

/// The error for a model that is not linear in its terms.
pub(super) fn needs_memory(kind: ModelKind) -> Error {
    Error::Usage(format!(
        "this {kind} model cannot work on features that stay on disk. That takes classes or targets on the nodes of one graph, and \
         sgc or a polynomial filter of one layer, with no head, skip, positional encoding, bias before its filter, or \
         pyg scaling; read the features into memory"
    ))
}
