//! Training on a graph and features that stay on disk.
//!
//! A model of one polynomial layer is linear in the terms Tⱼ(L̃)X, and SGC in ÂᴷX. So those are computed once, a block of
//! columns at a time, and a batch needs only its own nodes' rows of them.
//!
//! The layers need not know. Each example becomes a path of K + 1 nodes that hold its terms, under the matrix S with
//! S₀₁ = 1 and Sⱼ,ⱼ±₁ = ½. That is Chebyshev's recurrence, so row 0 of Tⱼ(S) picks out node j. A layer on that path thus
//! gives at node 0 what it would give on the graph, and the model that is saved is an ordinary one.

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
use crate::resources::Resources;

/// About how many features a thread encodes at once.
const ENTRIES_PER_TASK: usize = 1 << 17;

/// For each node its terms one after another, in single precision.
pub(super) struct Terms {
    room: MmapMut,
    /// The terms of a node, and the columns of a term.
    pub count: usize,
    pub width: usize,
    /// The b in L̃ = 2L/b − I.
    pub bound: f64,
    /// Whether they are those of a polynomial, and not the one of SGC.
    are_chebyshev: bool,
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
    ) -> Result<Self> {
        let encode =
            |rows| columns.apply::<f32>(&features.matrix.features_in(rows)?, resources, &mut Vec::new());
        let width = encode(0..1)?.width();
        let count = if kind == ModelKind::Sgc { 1 } else { recipe.degree + 1 };
        let n = graph.node_count();
        let room = (features.make_room)(n * count * width * size_of::<f32>())?;
        let (graph, operator, map, bound) = matrix_of(graph, kind, recipe)?;
        let mut terms = Self { room, count, width, bound, are_chebyshev: map.is_some() };

        let rows_per_task = ENTRIES_PER_TASK.div_ceil(width);
        resources.report("scaling the features", 0.0)?;
        terms.numbers_mut().par_chunks_mut(rows_per_task * count * width).enumerate().try_for_each(
            |(task, nodes)| {
                let encoded = encode(task * rows_per_task..n.min((task + 1) * rows_per_task))?;
                nodes
                    .chunks_mut(count * width)
                    .enumerate()
                    .for_each(|(i, row)| encoded.write_row(i, &mut row[..width]));
                resources.check_cancelled()
            },
        )?;
        terms.propagate(&graph, operator, map, recipe.degree, resources)?;
        Ok(terms)
    }

    fn numbers_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.room)
    }

    /// Fills in the terms from term 0, or without a `map` replaces that by its product with a power of the matrix.
    fn propagate(
        &mut self,
        graph: &Graph,
        operator: Operator,
        map: Option<Affine>,
        degree: usize,
        resources: &Resources,
    ) -> Result<()> {
        let (n, width, row_length) = (graph.node_count(), self.width, self.count * self.width);
        let fixed = Propagation::<f64>::BYTES_PER_NODE * n;
        // The labels and the splits need room too.
        let two_blocks_twice = 4 * size_of::<f64>() * n;
        let panel = resources.room_for_up_to(
            PANEL.min(width),
            fixed,
            two_blocks_twice,
            "propagating the features",
        )?;
        let matrix = Propagation::<f64>::new(graph, operator, degree, panel)?;
        let numbers = self.numbers_mut();
        for first in (0..width).step_by(panel) {
            let columns = panel.min(width - first);
            let mut blocks = matrix.load(columns, &|node, j| numbers[node * row_length + first + j].into());
            for pass in 0..degree {
                let done = (first as f64 + (columns * pass) as f64 / degree as f64) / width as f64;
                resources.report("propagating the features", done)?;
                let term = match map {
                    Some(map) => matrix.advance(map, pass..pass + 1, &mut blocks).map(|()| Some(pass + 1))?,
                    None => matrix
                        .power(1, &mut blocks, &|_| Ok(()))
                        .map(|()| (pass + 1 == degree).then_some(0))?,
                };
                let Some(term) = term else { continue };
                numbers.par_chunks_mut(row_length).enumerate().for_each(|(node, row)| {
                    for (slot, value) in
                        row[term * width + first..].iter_mut().zip(matrix.values_at(&blocks[0], node))
                    {
                        *slot = value as f32;
                    }
                });
            }
        }
        Ok(())
    }

    /// The terms of these `nodes`, with a row for each.
    pub fn of<T: Real>(&self, nodes: &[usize]) -> Inputs<T> {
        let numbers: &[f32] = bytemuck::cast_slice(&self.room);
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
        self.are_chebyshev.then(|| Csr::from_rows(examples * self.count, (0..examples * self.count).map(row)))
    }
}

/// The matrix that `operators` would write out for this `kind` of model: the graph with its self-loops, which of its matrices,
/// the map from that to L̃ unless the model is SGC, and the bound.
fn matrix_of(
    graph: &Graph,
    kind: ModelKind,
    recipe: &Recipe,
) -> Result<(Graph, Operator, Option<Affine>, f64)> {
    use ModelKind::*;
    let negated = Some(Affine { scale: -1.0, shift: 0.0 });
    if matches!(kind, Sgc | Appnp | Gpr) {
        let looped = graph.with_loops_by(|weight| if weight == 0.0 { recipe.add_loops } else { weight })?;
        return Ok((looped, recipe.operator, negated.filter(|_| kind != Sgc), NORMALIZED_BOUND));
    }
    let graph = if kind == Polynomial { graph.clone() } else { graph.with_loops_by(|_| 0.0)? };
    let bound = graph.laplacian(recipe.laplacian).bound();
    Ok(match (kind, recipe.laplacian) {
        (Polynomial, _) | (_, Laplacian::Combinatorial) => {
            (graph, recipe.laplacian.into(), Some(Affine::onto_unit_interval(bound)), bound)
        }
        // These are L − I, but 0 at an isolated node.
        (_, Laplacian::Normalized) => (graph, Operator::Gcn, negated, bound),
        (_, Laplacian::RandomWalk) => (graph, Operator::Mean, negated, bound),
    })
}

/// The error for a model that is not linear in its terms.
pub(super) fn needs_memory(kind: ModelKind) -> Error {
    Error::Usage(format!(
        "this {kind} model cannot work on features that stay on disk. That takes classes or targets on the nodes of one graph, and \
         sgc or a polynomial filter of one layer, with no head, skip, positional encoding, or bias before its filter"
    ))
}
