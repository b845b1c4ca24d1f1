//! Σᵣ Dᵣ⁻¹Aᵣ X Wᵣ + b over each relation, its inverse and the identity (Schlichtkrull et al. 2018). With
//! bases, Wᵣ = Σ aᵣₖVₖ.
//!
//! All XWᵣ are one product, and the sum over them is one sparse step with a column per node and relation.

use super::{Domain, Layer, Parameters, Real, Shape, Tape, Var};
use crate::nn::layers::parameters::glorot;

pub(in crate::nn) struct Relational {
    /// The Wᵣ side by side, or a row for each Vₖ.
    weights: Var,
    combinations: Option<Var>,
    bias: Option<Var>,
    outputs: usize,
}

impl Relational {
    pub fn new(parameters: &mut Parameters, shape: Shape, relations: usize, bases: usize) -> Self {
        let (inputs, outputs) = shape;
        let (weights, combinations) = match bases {
            0 => (parameters.weight("relations", (inputs, relations * outputs), glorot(shape)), None),
            _ => (
                parameters.weight("bases", (bases, inputs * outputs), glorot(shape)),
                Some(parameters.weight("combinations", (relations, bases), glorot((relations, bases)))),
            ),
        };
        Self { weights, combinations, bias: parameters.bias("bias", outputs, 0.0), outputs }
    }
}

impl<T: Real> Layer<T> for Relational {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, domain: &'a Domain<T>, x: Var) -> Var {
        let weights = self.combinations.map_or(self.weights, |a| {
            let by_relation = tape.product(a, self.weights);
            tape.swap(by_relation, domain.relations, self.outputs)
        });
        let messages = tape.product(x, weights);
        let messages = tape.reshape(messages, tape.shape(x).0 * domain.relations, self.outputs);
        let y = tape.propagate(domain.operator(), messages);
        tape.add_bias(y, self.bias)
    }

    fn hops(&self) -> Option<usize> {
        Some(1)
    }

    fn copies(&self, domain: &Domain<T>) -> usize {
        2 * domain.relations
    }
}
