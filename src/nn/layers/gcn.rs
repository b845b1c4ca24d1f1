//! Â X W + b, with Â = D̃^-½ (A + I) D̃^-½ (Kipf and Welling 2017), or any other operator in its place.
//! It costs O(edges) for each channel.

use super::{Block, Domain, Layer, Linear, Parameters, Real, Shape, Tape, Var};

pub(super) struct Gcn(Linear);

impl Gcn {
    pub fn new(parameters: &mut Parameters, shape: Shape) -> Self {
        Self(Linear::glorot(parameters, "lin.weight", shape))
    }
}

impl<T: Real> Layer<T> for Gcn {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, domain: &'a Domain<T>, x: Var) -> Var {
        self.0.apply_with_filter(tape, x, |tape, x| tape.propagate(domain.operator(), x))
    }

    fn hops(&self) -> Option<usize> {
        Some(1)
    }

    fn response(&self, _: &[Block<T>], domain: &Domain<T>) -> Option<Vec<f64>> {
        domain.response_of_power(1)
    }
}
