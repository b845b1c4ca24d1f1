//! Σᵣ Dᵣ⁻¹Aᵣ X Wᵣ + b over each relation, its inverse and the identity (Schlichtkrull et al. 2018). With
//! bases, Wᵣ = Σ aᵣₖVₖ.
//!
//! All XWᵣ are one dense product. The sum over them is one sparse product, whose matrix has a column for each
//! pair of a node and a relation.

use super::{Domain, Layer, Parameters, Real, Shape, Tape, Var};

pub(super) struct Relational {
    weights: Weights,
    bias: Option<Var>,
    outputs: usize,
}

enum Weights {
    /// The Wᵣ side by side.
    PerRelation(Var),
    /// `bases` has a row for each Vₖ, and `combinations` is the matrix a.
    Combined { bases: Var, combinations: Var },
}

impl Relational {
    /// With 0 `bases`, each of the `relations` learns its matrix directly.
    pub fn new(parameters: &mut Parameters, shape: Shape, relations: usize, bases: usize) -> Self {
        let Shape { inputs, outputs } = shape;
        let limit = shape.glorot_limit();
        let weights = if bases == 0 {
            let side_by_side = Shape { inputs, outputs: relations * outputs };
            Weights::PerRelation(parameters.weight("relations", side_by_side, limit))
        } else {
            let row_per_basis = Shape { inputs: bases, outputs: inputs * outputs };
            let row_per_relation = Shape { inputs: relations, outputs: bases };
            Weights::Combined {
                bases: parameters.weight("bases", row_per_basis, limit),
                combinations: parameters.weight(
                    "combinations",
                    row_per_relation,
                    row_per_relation.glorot_limit(),
                ),
            }
        };
        Self { weights, bias: parameters.bias("bias", outputs, 0.0), outputs }
    }
}

impl<T: Real> Layer<T> for Relational {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, domain: &'a Domain<T>, x: Var) -> Var {
        let side_by_side = match self.weights {
            Weights::PerRelation(weights) => weights,
            Weights::Combined { bases, combinations } => {
                let row_per_relation = tape.matmul(combinations, bases);
                tape.swap_axes(row_per_relation, domain.relations, self.outputs)
            }
        };
        let messages = tape.matmul(x, side_by_side);
        let messages = tape.reshape(messages, tape.rows(x) * domain.relations, self.outputs);
        let y = tape.propagate(domain.operator(), messages);
        tape.add_bias(y, self.bias)
    }

    fn hops(&self) -> Option<usize> {
        Some(1)
    }

    /// Each relation's messages, before and after they are reshaped.
    fn blocks_on_tape(&self, domain: &Domain<T>) -> usize {
        2 * domain.relations
    }
}
