//! A graph as a layer needs it: a sparse operator, or the Fourier basis.

use std::sync::Arc;

use super::NORMALIZED_BOUND;
use super::basis::FourierBasis;
use super::operators::{self, Arcs, TypedArc};
use crate::data::Dataset;
use crate::error::{Error, Result, choices};
use crate::graph::{Graph, Operator};
use crate::linalg::Block;
use crate::linalg::{Csr, Real};
use crate::nn::config::{ModelKind, Recipe};
use crate::nn::tape::Propagator;
use crate::option::OptionName;
use crate::resources::Resources;

const RELATION_COLUMN: OptionName = OptionName("relation-column");

/// A polynomial's response is given at this many steps from 0 to the bound, which is enough for a smooth plot.
const RESPONSE_STEPS: usize = 200;

/// What the layers on one graph multiply by.
pub(crate) struct Domain<T> {
    /// The number of nodes. For `magnet` each counts twice, for its real and its imaginary part.
    pub nodes: usize,
    /// Â for `gcn` and `sgc`, L̃ = 2L/b − I for a polynomial, and A for `gated`.
    pub operator: Option<Propagator<T>>,
    /// The operator's columns for each node: one, or on typed edges one for each relation.
    pub relations: usize,
    /// For `bruna` and `spline`.
    pub basis: Option<Arc<FourierBasis<T>>>,
    /// For `gated`.
    pub arcs: Option<Arcs<T>>,
    /// The pooling that follows a layer on this graph.
    pub pooling: Option<Box<Pooling<T>>>,
    /// The b that no eigenvalue of the Laplacian exceeds.
    pub bound: f64,
    /// Whether Â is I minus a Laplacian. Only then does it have a frequency response.
    has_response: bool,
}

/// A step from a graph to a coarser one.
pub(crate) struct Pooling<T> {
    /// A row for each coarse node, which lists the nodes that it stands for.
    pub groups: Csr<T>,
    pub coarse: Domain<T>,
}

impl<T: Real> Domain<T> {
    /// The domain of one layer. `graph` is undirected, except for `magnet`. A model that works in the Fourier basis
    /// must be given the `basis`.
    pub fn new(
        graph: &Graph,
        kind: ModelKind,
        recipe: &Recipe,
        basis: Option<Arc<FourierBasis<T>>>,
    ) -> Result<Self> {
        use ModelKind::*;
        let mut domain = Self::without_operator(graph.node_count());
        domain.has_response = matches!(recipe.operator, Operator::Gcn | Operator::Mean);
        match kind {
            Mlp => {}
            Bruna | Spline => {
                domain.basis = basis;
                domain.bound = domain.basis().bound;
            }
            Gcn | Sgc => domain.operator = Some(operators::propagation(graph, recipe, 1.0)?),
            // For the Laplacian L = I − Â of the graph with its self-loops, L̃ = −Â.
            Appnp | Gpr => domain.operator = Some(operators::propagation(graph, recipe, -1.0)?),
            Polynomial | Chebyshev | Bernstein | Chebyshev2 | Jacobi => {
                let like_pyg = kind != Polynomial;
                let (operator, bound) = operators::rescaled_laplacian(graph, recipe.laplacian, like_pyg)?;
                domain.operator = Some(operator);
                domain.bound = bound;
            }
            Magnet => {
                domain.nodes *= 2;
                domain.operator = Some(operators::magnetic(graph, recipe.charge)?);
            }
            Gated => {
                let adjacency = operators::adjacency(graph)?;
                domain.arcs = Some(Arcs::new(&adjacency.matrix));
                domain.operator = Some(adjacency);
            }
        }
        Ok(domain)
    }

    fn without_operator(nodes: usize) -> Self {
        Self {
            nodes,
            operator: None,
            relations: 1,
            basis: None,
            arcs: None,
            pooling: None,
            bound: NORMALIZED_BOUND,
            has_response: false,
        }
    }

    /// A domain that only tells a model on precomputed terms its `bound` and its response.
    pub(super) fn of_terms(nodes: usize, recipe: &Recipe, bound: f64) -> Self {
        let has_response = matches!(recipe.operator, Operator::Gcn | Operator::Mean);
        Self { bound, has_response, ..Self::without_operator(nodes) }
    }

    /// This domain moved to these `paths`, or without them on so many `nodes` whose features have been propagated in advance.
    pub(super) fn on_paths(&self, nodes: usize, paths: Option<Csr<T>>) -> Self {
        Self {
            nodes,
            operator: paths.map(Propagator::general),
            basis: None,
            arcs: None,
            pooling: None,
            ..*self
        }
    }

    /// The domain of a network's first layer, which holds those of the later layers if the recipe pools.
    /// `known_basis` saves decomposing the graph again.
    pub(super) fn for_network(
        graph: &Graph,
        kind: ModelKind,
        recipe: &Recipe,
        known_basis: Option<Arc<FourierBasis<T>>>,
        resources: &Resources,
    ) -> Result<Self> {
        let basis = match known_basis {
            Some(basis) => Some(basis),
            None => basis_if_needed(graph, kind, recipe, recipe.frequencies, resources)?,
        };
        let mut domain = Self::new(graph, kind, recipe, basis)?;
        if recipe.pool > 1 {
            domain.pooling = Some(Pooling::after_layer(1, graph, kind, recipe, resources)?);
        }
        Ok(domain)
    }

    /// The domain of the relational GCN on `arcs` of this many `types`.
    pub fn relational(nodes: usize, arcs: impl Iterator<Item = TypedArc>, types: usize) -> Self {
        Self {
            operator: Some(operators::relational(nodes, arcs, types)),
            relations: operators::relation_count(types),
            ..Self::without_operator(nodes)
        }
    }

    /// The same for a data set's typed arcs, with the types numbered as in the model's `known_types`.
    pub(super) fn of_typed_edges(dataset: &Dataset, known_types: &[String]) -> Result<Self> {
        let Some(relations) = &dataset.relations else {
            return Err(Error::Invalid(format!(
                "the model was trained on edges with types; give {RELATION_COLUMN}"
            )));
        };
        let number_in_model = |name: &String| known_types.iter().position(|known| known == name);
        let numbers: Option<Vec<usize>> = relations.names.iter().map(number_in_model).collect();
        let Some(numbers) = numbers else {
            let unknown = choices(relations.names.iter().filter(|name| !known_types.contains(name)));
            return Err(Error::Invalid(format!("the model knows no relation {unknown}")));
        };
        let nodes = dataset.graph().node_count();
        let types = known_types.len();
        // A sparse matrix numbers its columns in 32 bits.
        let columns = nodes as f64 * operators::relation_count(types) as f64;
        if columns > u32::MAX.into() {
            return Err(Error::Invalid(format!(
                "{types} relations on {nodes} nodes are too many; is {RELATION_COLUMN} the right one?"
            )));
        }
        let arcs = relations.arcs.iter().map(|&([source, target], relation)| TypedArc {
            source: source as usize,
            target: target as usize,
            relation: numbers[relation as usize],
        });
        Ok(Self::relational(nodes, arcs, types))
    }

    /// The domain that the next layer works on: the coarser one if there is pooling, and else this one.
    pub fn after_pooling(&self) -> &Self {
        self.pooling.as_ref().map_or(self, |pooling| &pooling.coarse)
    }

    /// The domain that is left after all pooling.
    pub fn coarsest(&self) -> &Self {
        self.pooling.as_ref().map_or(self, |pooling| pooling.coarse.coarsest())
    }

    pub fn operator(&self) -> &Propagator<T> {
        self.operator.as_ref().expect("a polynomial layer's domain has an operator")
    }

    pub fn basis(&self) -> &FourierBasis<T> {
        self.basis.as_ref().expect("a spectral layer's domain has a basis")
    }

    /// X ← ÂᴷX, once and for all. The operator is dropped, which tells SGC's layer not to propagate again.
    pub fn propagate_in_advance(&mut self, x: &mut Block<T>, degree: usize) {
        let Some(operator) = self.operator.take() else { return };
        let mut next = Block::zeros(x.rows, x.width);
        for _ in 0..degree {
            operator.matrix.multiply(1.0, x.as_slice(), next.as_mut_slice(), false);
            std::mem::swap(x, &mut next);
        }
    }

    /// The eigenvalues if there is a basis, and otherwise even steps from 0 to the bound.
    pub fn frequencies(&self) -> Vec<f64> {
        match &self.basis {
            Some(basis) => basis.eigenvalues.clone(),
            None => (0..=RESPONSE_STEPS).map(|i| self.bound * i as f64 / RESPONSE_STEPS as f64).collect(),
        }
    }

    /// The gains (1 − λ)ᴷ of Âᴷ, where λ is an eigenvalue of the graph with its self-loops.
    pub fn response_of_power(&self, power: usize) -> Option<Vec<f64>> {
        if !self.has_response {
            return None;
        }
        Some(self.frequencies().iter().map(|lambda| (1.0 - lambda).powi(power as i32)).collect())
    }

    /// The node that a `column` of the operator belongs to.
    pub(super) fn node_of_column(&self, column: usize) -> usize {
        // The usual case is spared a division for each entry.
        if self.relations == 1 { column } else { column / self.relations }
    }

    /// The part on some `nodes`, where `position` gives a node's index among them. The entries stay those of the
    /// whole graph, so a node whose whole neighbourhood is inside gets the same output.
    pub(super) fn restricted(&self, nodes: &[usize], position: impl Fn(usize) -> Option<usize>) -> Self {
        let relations = self.relations;
        let new_column = |column: usize| {
            if relations == 1 {
                return position(column);
            }
            Some(position(column / relations)? * relations + column % relations)
        };
        let operator = self.operator.as_ref().map(|whole| {
            let row = |&i: &usize| whole.matrix.row(i).filter_map(|(j, value)| Some((new_column(j)?, value)));
            let matrix = Csr::from_rows(nodes.len() * relations, nodes.iter().map(row));
            Propagator { matrix, symmetric: whole.symmetric }
        });
        let arcs = match &operator {
            Some(adjacency) if self.arcs.is_some() => Some(Arcs::new(&adjacency.matrix)),
            _ => None,
        };
        Self { nodes: nodes.len(), operator, arcs, basis: None, pooling: None, ..*self }
    }
}

impl<T: Real> Pooling<T> {
    /// The pooling of `graph` after the layer of this number, counted from 1, and all later pooling within it.
    fn after_layer(
        layer: usize,
        graph: &Graph,
        kind: ModelKind,
        recipe: &Recipe,
        resources: &Resources,
    ) -> Result<Box<Self>> {
        let (coarse_graph, groups) = coarsen(graph, recipe.pool)?;
        if layer == recipe.layers {
            let coarse = Domain::without_operator(coarse_graph.node_count());
            return Ok(Box::new(Self { groups, coarse }));
        }
        let frequencies = recipe.frequencies.min(coarse_graph.node_count());
        let basis = basis_if_needed(&coarse_graph, kind, recipe, frequencies, resources)?;
        // Coarsening turns a group's inner edges into a self-loop. The operator is built without those.
        let mut coarse = Domain::new(&coarse_graph.with_loops_by(|_| 0.0)?, kind, recipe, basis)?;
        coarse.pooling = Some(Self::after_layer(layer + 1, &coarse_graph, kind, recipe, resources)?);
        Ok(Box::new(Self { groups, coarse }))
    }
}

/// Halves the graph until about `group_size` nodes, a power of 2, have become one. Returns the coarse graph, and a
/// matrix whose rows list each coarse node's members.
fn coarsen<T: Real>(graph: &Graph, group_size: usize) -> Result<(Graph, Csr<T>)> {
    let mut coarse = graph.clone();
    let mut group_of: Vec<usize> = (0..graph.node_count()).collect();
    for _ in 0..group_size.ilog2() {
        let (halved, parents) = coarse.coarsened()?;
        for group in &mut group_of {
            *group = parents[*group];
        }
        coarse = halved;
    }
    let mut members = vec![Vec::new(); coarse.node_count()];
    for (node, &group) in group_of.iter().enumerate() {
        members[group].push((node, T::ONE));
    }
    Ok((coarse, Csr::from_rows(graph.node_count(), members)))
}

/// Decomposes the graph, if this `kind` of model works in the Fourier basis.
fn basis_if_needed<T: Real>(
    graph: &Graph,
    kind: ModelKind,
    recipe: &Recipe,
    frequencies: usize,
    resources: &Resources,
) -> Result<Option<Arc<FourierBasis<T>>>> {
    if !kind.needs_basis() {
        return Ok(None);
    }
    Ok(Some(Arc::new(FourierBasis::new(graph, recipe.laplacian, frequencies, resources)?)))
}
