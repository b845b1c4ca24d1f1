//! X W + b: the layer of a multilayer perceptron, and the part that all other layers share.

use super::{Domain, Layer, Parameters, Real, Shape, Tape, Var};
use crate::nn::layers::parameters::glorot;

pub(crate) struct Linear {
    weight: Var,
    bias: Option<Var>,
}

impl Linear {
    /// Glorot's start, and a bias of 0.
    pub fn glorot(parameters: &mut Parameters, weight: &str, shape: Shape) -> Self {
        Self {
            weight: parameters.weight(weight, shape, glorot(shape)),
            bias: parameters.bias("bias", shape.1, 0.0),
        }
    }

    /// PyTorch's start: both uniform within ±1/√inputs.
    pub fn uniform(parameters: &mut Parameters, prefix: &str, shape: Shape) -> Self {
        let limit = (shape.0 as f64).sqrt().recip();
        let weight = parameters.weight(&format!("{prefix}weight"), shape, limit);
        Self { weight, bias: parameters.bias(&format!("{prefix}bias"), shape.1, limit) }
    }

    pub fn apply<T: Real>(&self, tape: &mut Tape<'_, T>, x: Var) -> Var {
        self.around(tape, x, |_, x| x)
    }

    /// G X W + b. Since (GX)W = G(XW), the `filter` G runs on the narrower side.
    pub fn around<'a, T: Real>(
        &self,
        tape: &mut Tape<'a, T>,
        x: Var,
        filter: impl FnOnce(&mut Tape<'a, T>, Var) -> Var,
    ) -> Var {
        let y = if narrows(tape, x, self.weight) {
            let xw = tape.product(x, self.weight);
            filter(tape, xw)
        } else {
            let gx = filter(tape, x);
            tape.product(gx, self.weight)
        };
        tape.add_bias(y, self.bias)
    }
}

/// Whether XW is cheaper to filter than X. Sparse features would fill in.
pub(super) fn narrows<T: Real>(tape: &Tape<'_, T>, x: Var, weight: Var) -> bool {
    let (inputs, outputs) = tape.shape(weight);
    tape.is_sparse(x) || outputs <= inputs
}

impl<T: Real> Layer<T> for Linear {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, _: &'a Domain<T>, x: Var) -> Var {
        self.apply(tape, x)
    }

    fn hops(&self) -> Option<usize> {
        Some(0)
    }
}
