//! Σ αⱼ Pⱼ(L) X W + b for j = 0…K: a polynomial in some basis P. It costs O(K·edges) for each channel,
//! and reaches K hops.
//!
//! No power of L is formed. A fixed matrix M takes α to the coefficients c = Mα of the same polynomial
//! as a Chebyshev series, which the recurrence then applies. [`bases`](super::bases) has each model's P.

use super::bases::{Learning, PolynomialBasis};
use super::response::chebyshev_gains;
use super::{Block, Domain, Layer, Linear, Parameters, Real, Tape, Var};
use crate::nn::tape::BlockPool;

pub(super) struct Polynomial<T> {
    linear: Linear,
    alpha: Alpha<T>,
    /// The matrix M.
    to_chebyshev: Block<T>,
    placement: Placement,
}

/// Where the filter G stands in the layer.
#[derive(Clone, Copy)]
pub(super) enum Placement {
    /// G X W + b.
    BeforeBias,
    /// G (X W + b), with this rate of dropout on what enters G.
    AfterBias { dropout: f64 },
}

/// How the coefficients α come from what is learned.
enum Alpha<T> {
    Fixed(Block<T>),
    Free(Var),
    /// max(θ, 0).
    NonNegative(Var),
    /// αₖ = βₖ Π limit·tanh ηᵢ over i ≤ k, with a β for each channel.
    Damped {
        beta: Var,
        eta: Var,
        limit: f64,
    },
}

impl<T: Real> Alpha<T> {
    /// Declares the parameters that a basis learns, for a filter on this many `channels`.
    fn new(parameters: &mut Parameters, start: Vec<f64>, learning: Learning, channels: usize) -> Self {
        let terms = start.len();
        match learning {
            Learning::Fixed => Self::Fixed(Block::from_fn(terms, 1, |j, _| T::of(start[j]))),
            Learning::Free => Self::Free(parameters.filter("alpha", start, 1)),
            Learning::NonNegative => Self::NonNegative(parameters.filter("alpha", start, 1)),
            // Degree 0 has no factor.
            Learning::Damped { .. } if terms == 1 => Self::Free(parameters.filter("beta", start, channels)),
            Learning::Damped { limit } => Self::Damped {
                beta: parameters.filter("beta", start, channels),
                // With η at most 1/limit, no factor limit·tanh η starts above 1.
                eta: parameters.filter("eta", vec![limit.recip().min(1.0); terms - 1], 1),
                limit,
            },
        }
    }

    /// Records α, with a row per degree.
    fn on_tape<'a>(&'a self, tape: &mut Tape<'a, T>) -> Var {
        match self {
            Self::Fixed(alpha) => tape.constant(alpha),
            Self::Free(alpha) => *alpha,
            Self::NonNegative(theta) => tape.relu(*theta),
            Self::Damped { beta, eta, limit } => {
                let factors = tape.tanh(*eta, *limit);
                let products = tape.running_product(factors);
                tape.scale_rows(products, *beta)
            }
        }
    }
}

impl<T: Real> Polynomial<T> {
    /// A layer around `linear`, which has this many output `channels`.
    pub fn new(
        parameters: &mut Parameters,
        linear: Linear,
        channels: usize,
        basis: PolynomialBasis,
        placement: Placement,
    ) -> Self {
        let PolynomialBasis { series, start, learning } = basis;
        let terms = start.len();
        Self {
            linear,
            alpha: Alpha::new(parameters, start, learning, channels),
            to_chebyshev: Block::from_fn(terms, terms, |k, j| T::of(series[j][k])),
            placement,
        }
    }

    fn degree(&self) -> usize {
        self.to_chebyshev.rows - 1
    }

    /// c = Mα.
    fn chebyshev_coefficients<'a>(&'a self, tape: &mut Tape<'a, T>) -> Var {
        let alpha = self.alpha.on_tape(tape);
        tape.transform(self.to_chebyshev.as_mat(), alpha)
    }
}

impl<T: Real> Layer<T> for Polynomial<T> {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, domain: &'a Domain<T>, x: Var) -> Var {
        let c = self.chebyshev_coefficients(tape);
        let filter = |tape: &mut Tape<'a, T>, x| {
            let terms = tape.chebyshev_terms(domain.operator(), x, self.degree());
            tape.weighted_sum(&terms, c)
        };
        match self.placement {
            Placement::BeforeBias => self.linear.apply_with_filter(tape, x, filter),
            Placement::AfterBias { dropout } => {
                let h = self.linear.apply(tape, x);
                let h = tape.dropout(h, dropout);
                filter(tape, h)
            }
        }
    }

    fn hops(&self) -> Option<usize> {
        Some(self.degree())
    }

    fn response(&self, weights: &[Block<T>], domain: &Domain<T>) -> Option<Vec<f64>> {
        let mut pool = BlockPool::new();
        let mut tape = Tape::for_evaluation(weights, &mut pool);
        let c = self.chebyshev_coefficients(&mut tape);
        let coefficients: Vec<&[T]> = tape.value(c).each_row().collect();
        Some(chebyshev_gains(&coefficients, domain))
    }
}
