//! X W + b: the layer of a multilayer perceptron, and the part that all other layers share.

use super::{Domain, Layer, Parameters, Real, Shape, Tape, Var};
use crate::nn::tape::Affine;

pub(crate) struct Linear {
    weight: Var,
    bias: Option<Var>,
}

impl Linear {
    /// With Glorot's start for the weight, and a bias that starts at 0.
    pub fn glorot(parameters: &mut Parameters, weight_name: &str, shape: Shape) -> Self {
        Self {
            weight: parameters.weight(weight_name, shape, shape.glorot_limit()),
            bias: parameters.bias("bias", shape.outputs, 0.0),
        }
    }

    /// With PyTorch's start: both are uniform within ±1/√inputs. Their names begin with `prefix`.
    pub fn uniform(parameters: &mut Parameters, prefix: &str, shape: Shape) -> Self {
        let limit = (shape.inputs as f64).sqrt().recip();
        Self {
            weight: parameters.weight(&format!("{prefix}weight"), shape, limit),
            bias: parameters.bias(&format!("{prefix}bias"), shape.outputs, limit),
        }
    }

    /// X W + b.
    pub fn apply<T: Real>(&self, tape: &mut Tape<'_, T>, x: Var) -> Var {
        tape.affine(x, self.map())
    }

    /// Y + X W + b.
    pub fn add_to<T: Real>(&self, tape: &mut Tape<'_, T>, y: Var, x: Var) -> Var {
        let mapped = self.apply(tape, x);
        tape.sum(y, mapped)
    }

    /// W and b.
    pub fn map(&self) -> Affine {
        Affine { weight: self.weight, bias: self.bias }
    }

    /// G X W + b. Since (GX)W = G(XW), the `filter` G runs on the narrower side.
    pub fn apply_with_filter<'a, T: Real>(
        &self,
        tape: &mut Tape<'a, T>,
        x: Var,
        filter: impl FnOnce(&mut Tape<'a, T>, Var) -> Var,
    ) -> Var {
        if is_cheaper_to_filter_last(tape, x, self.weight) {
            let xw = tape.matmul(x, self.weight);
            let gxw = filter(tape, xw);
            tape.add_bias(gxw, self.bias)
        } else {
            let gx = filter(tape, x);
            self.apply(tape, gx)
        }
    }
}

/// Whether XW is cheaper to filter than X. It is if it is no wider, or if X is sparse and would fill in.
pub(super) fn is_cheaper_to_filter_last<T: Real>(tape: &Tape<'_, T>, x: Var, weight: Var) -> bool {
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
