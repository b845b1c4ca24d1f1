//! The layers. Each is a filter g(L) around a linear map of the channels, and they differ in how g is
//! stored and applied. The activation between layers is the network's business.

pub(super) mod parameters;

mod bases;
mod bruna;
mod chebyshev;
mod gated;
mod gcn;
mod linear;
mod normalizer;
mod polynomial;
mod relational;
mod sgc;
mod spline;

use bases::{Basis, Learning};
use bruna::Bruna;
use chebyshev::Chebyshev;
use gated::Gated;
use gcn::Gcn;
pub(super) use linear::Linear;
pub(super) use normalizer::Normalizer;
use polynomial::Polynomial;
use relational::Relational;
use sgc::Sgc;

use super::ModelKind;
use super::tape::{Tape, Var};
use crate::linalg::recurrence::Block;
use crate::linalg::{Real, dot};
use crate::nn::config::settings::Recipe;
use crate::nn::layers::parameters::Parameters;
use crate::nn::prepare::domain::Domain;

/// The channels that go in and come out.
pub(crate) type Shape = (usize, usize);

pub(crate) trait Layer<T: Real>: Send + Sync {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, domain: &'a Domain<T>, x: Var) -> Var;

    /// The same for a layer that hands a state of the edges on to the next.
    fn forward_with<'a>(
        &'a self,
        tape: &mut Tape<'a, T>,
        domain: &'a Domain<T>,
        x: Var,
        _state: &mut Option<Var>,
    ) -> Var {
        self.forward(tape, domain, x)
    }

    /// About how many values of its output's size it puts on the tape.
    fn copies(&self, _domain: &Domain<T>) -> usize {
        2 * self.hops().unwrap_or(1)
    }

    /// How far a node's output depends on other nodes, if that has an end.
    fn hops(&self) -> Option<usize>;

    /// g at each of the domain's [frequencies](Domain::frequencies), if the layer is a filter.
    fn response(&self, _weights: &[Block<T>], _domain: &Domain<T>) -> Option<Vec<f64>> {
        None
    }
}

/// Where in its network a layer stands.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub shape: Shape,
    /// The output width of the layer before it.
    pub after: Option<usize>,
    pub last: bool,
}

pub(super) fn layer<T: Real>(
    kind: ModelKind,
    parameters: &mut Parameters,
    Place { shape, after, last }: Place,
    recipe: &Recipe,
    domain: &Domain<T>,
) -> Box<dyn Layer<T>> {
    let (degree, bound) = (recipe.degree, domain.bound);
    // A learned filter follows a plain perceptron.
    let mut learned = |basis: Basis| -> Box<dyn Layer<T>> {
        let linear = Linear::uniform(parameters, "lin.", shape);
        if !last {
            return Box::new(linear);
        }
        Box::new(Polynomial::new(parameters, linear, shape.1, basis, Some(recipe.filter_dropout)))
    };
    match kind {
        ModelKind::Appnp => learned(Basis::page_rank(degree, recipe.alpha, Learning::Fixed)),
        ModelKind::Gpr => learned(Basis::page_rank(degree, recipe.alpha, Learning::Free)),
        ModelKind::Bernstein => learned(Basis::bernstein(degree, bound)),
        ModelKind::Chebyshev2 => learned(Basis::interpolation(degree)),
        ModelKind::Jacobi => {
            learned(Basis::jacobi(degree, [recipe.jacobi_a, recipe.jacobi_b], recipe.alpha, bound))
        }
        ModelKind::Bruna => Box::new(Bruna::free(parameters, shape, recipe.per_channel, domain)),
        ModelKind::Spline => Box::new(spline::layer(parameters, shape, recipe, domain)),
        ModelKind::Polynomial => {
            let linear = Linear::glorot(parameters, "lin.weight", shape);
            Box::new(Polynomial::new(parameters, linear, shape.1, Basis::monomials(degree, bound), None))
        }
        ModelKind::Chebyshev | ModelKind::Magnet => Box::new(Chebyshev::new(parameters, shape, degree)),
        ModelKind::Gcn if domain.relations > 1 => {
            Box::new(Relational::new(parameters, shape, domain.relations, recipe.bases))
        }
        ModelKind::Gcn => Box::new(Gcn::new(parameters, shape)),
        ModelKind::Gated => Box::new(Gated::new(parameters, shape, after, last, recipe)),
        ModelKind::Sgc => Box::new(Sgc::new(parameters, shape, degree)),
        ModelKind::Mlp => Box::new(Linear::glorot(parameters, "weight", shape)),
    }
}

/// The gain Σ bₖcₖ for each row b. Where a coefficient c has several channels, it is the root mean
/// square of their gains.
fn gains<T: Real>(coefficients: &[&[T]], rows: impl Iterator<Item = Vec<f64>>) -> Vec<f64> {
    let channels = coefficients[0].len();
    if channels == 1 {
        return rows.map(|b| b.iter().zip(coefficients).map(|(b, c)| b * c[0].wide()).sum()).collect();
    }
    let products = |a: &&[T]| coefficients.iter().map(|b| dot(a, b).wide() / channels as f64).collect();
    let gram: Vec<Vec<f64>> = coefficients.iter().map(products).collect();
    rows.map(|b| gram.iter().zip(&b).map(|(row, bk)| bk * dot(row, &b)).sum::<f64>().max(0.0).sqrt())
        .collect()
}

/// [`gains`] of a Chebyshev series, at the domain's frequencies.
fn series_gains<T: Real>(coefficients: &[&[T]], domain: &Domain<T>) -> Vec<f64> {
    let angles = domain.frequencies().into_iter().map(|lambda| (2.0 * lambda / domain.bound - 1.0).acos());
    gains(
        coefficients,
        angles.map(|angle| (0..coefficients.len()).map(|k| (k as f64 * angle).cos()).collect()),
    )
}
