//! The layers. Each is a filter g(L) around a linear map of the channels, and they differ in how g is
//! stored and applied. The activation between layers is left to the network.

mod bases;
mod bruna;
mod chebyshev;
mod gated;
mod gcn;
mod linear;
mod normalizer;
mod parameters;
mod polynomial;
mod relational;
mod response;
mod sgc;
mod spline;

pub(super) use linear::Linear;
pub(super) use normalizer::Normalizer;
pub(crate) use parameters::Tensor;
pub(super) use parameters::{Parameters, Role, Shape};

use bases::{Learning, PolynomialBasis};
use bruna::Bruna;
use chebyshev::Chebyshev;
use gated::Gated;
use gcn::Gcn;
use polynomial::{Placement, Polynomial};
use relational::Relational;
use sgc::Sgc;

use super::config::{ModelKind, Recipe};
use super::prepare::Domain;
use super::tape::{Tape, Var};
use crate::linalg::Block;
use crate::linalg::Real;

/// A map from the channels on a graph's nodes to new channels. A layer holds only the indices of its parameters:
/// their values are on the tape.
pub(crate) trait Layer<T: Real>: Send + Sync {
    /// Records the layer's output for the input `x`, which has a row per node.
    fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, domain: &'a Domain<T>, x: Var) -> Var;

    /// The same within a stack, where a layer may read the edges' state and leave a new one for the next.
    fn forward_with_edges<'a>(
        &'a self,
        tape: &mut Tape<'a, T>,
        domain: &'a Domain<T>,
        x: Var,
        _edge_state: &mut Option<Var>,
    ) -> Var {
        self.forward(tape, domain, x)
    }

    /// The same, plus the `skip`'s linear map of the input.
    fn forward_with_skip<'a>(
        &'a self,
        tape: &mut Tape<'a, T>,
        domain: &'a Domain<T>,
        x: Var,
        edge_state: &mut Option<Var>,
        skip: &Linear,
    ) -> Var {
        let y = self.forward_with_edges(tape, domain, x, edge_state);
        skip.add_to(tape, y, x)
    }

    /// About how many blocks of its output's size it needs in training, for the estimate of memory. By default
    /// that is a value and a gradient for each hop.
    fn blocks_on_tape(&self, _domain: &Domain<T>) -> usize {
        2 * self.hops().unwrap_or(1)
    }

    /// How many hops away a node can be and still affect another's output. It is `None` if there is no limit.
    fn hops(&self) -> Option<usize>;

    /// g at each of the domain's [frequencies](Domain::frequencies), if the layer is a filter.
    fn response(&self, _weights: &[Block<T>], _domain: &Domain<T>) -> Option<Vec<f64>> {
        None
    }
}

/// Where in its network a layer stands.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub shape: Shape,
    /// The output width of the layer before it, unless it is the first.
    pub previous_outputs: Option<usize>,
    pub is_last: bool,
}

/// The layer that a model of this `kind` has in a `slot`. What it learns is added to `parameters`.
pub(super) fn build<T: Real>(
    kind: ModelKind,
    parameters: &mut Parameters,
    slot: Slot,
    recipe: &Recipe,
    domain: &Domain<T>,
) -> Box<dyn Layer<T>> {
    let shape = slot.shape;
    let degree = recipe.degree;
    let bound = domain.bound;
    let mut decoupled = |basis| decoupled_layer(parameters, slot, recipe, basis);
    match kind {
        ModelKind::Appnp => decoupled(PolynomialBasis::page_rank(degree, recipe.alpha, Learning::Fixed)),
        ModelKind::Gpr => decoupled(PolynomialBasis::page_rank(degree, recipe.alpha, Learning::Free)),
        ModelKind::Bernstein => decoupled(PolynomialBasis::bernstein(degree, bound)),
        ModelKind::Chebyshev2 => decoupled(PolynomialBasis::interpolation(degree)),
        ModelKind::Jacobi => {
            decoupled(PolynomialBasis::jacobi(degree, recipe.jacobi_a, recipe.jacobi_b, recipe.alpha, bound))
        }
        ModelKind::Bruna => Box::new(Bruna::with_free_gains(parameters, shape, recipe.per_channel, domain)),
        ModelKind::Spline => Box::new(spline::layer(parameters, shape, recipe, domain)),
        ModelKind::Polynomial => {
            let linear = Linear::glorot(parameters, "lin.weight", shape);
            let basis = PolynomialBasis::monomials(degree, bound);
            Box::new(Polynomial::new(parameters, linear, shape.outputs, basis, Placement::BeforeBias))
        }
        ModelKind::Chebyshev | ModelKind::Magnet => Box::new(Chebyshev::new(parameters, shape, degree)),
        ModelKind::Gcn if domain.relations > 1 => {
            Box::new(Relational::new(parameters, shape, domain.relations, recipe.bases))
        }
        ModelKind::Gcn => Box::new(Gcn::new(parameters, shape)),
        ModelKind::Gated => Box::new(Gated::new(parameters, slot, recipe.norm)),
        ModelKind::Sgc => Box::new(Sgc::new(parameters, shape, degree)),
        ModelKind::Mlp => Box::new(Linear::glorot(parameters, "weight", shape)),
    }
}

/// A layer of a decoupled model, which is a plain perceptron with one filter after its last layer.
fn decoupled_layer<T: Real>(
    parameters: &mut Parameters,
    slot: Slot,
    recipe: &Recipe,
    basis: PolynomialBasis,
) -> Box<dyn Layer<T>> {
    let linear = Linear::uniform(parameters, "lin.", slot.shape);
    if !slot.is_last {
        return Box::new(linear);
    }
    let placement = Placement::AfterBias { dropout: recipe.filter_dropout };
    Box::new(Polynomial::new(parameters, linear, slot.shape.outputs, basis, placement))
}
