//! Â X W + b, with Â = D̃^-½ (A + I) D̃^-½ (Kipf and Welling 2017), or any other operator in its place.
//! It costs O(edges) for each channel.

use super::linear::is_cheaper_to_filter_last;
use super::{Block, Domain, Layer, Linear, Parameters, Real, Shape, Tape, Var};

pub(super) struct Gcn(Linear);

impl Gcn {
    pub fn new(parameters: &mut Parameters, shape: Shape) -> Self {
        Self(Linear::glorot(parameters, "lin.weight", shape))
    }
}

impl<T: Real> Layer<T> for Gcn {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, domain: &'a Domain<T>, x: Var) -> Var {
        let map = self.0.map();
        // In one operation, the backward pass would propagate on the output's side even if that is the wider.
        if tape.can_convolve(domain.operator(), x, map) && is_cheaper_to_filter_last(tape, x, map.weight) {
            return tape.convolve(domain.operator(), x, map, None);
        }
        self.0.apply_with_filter(tape, x, |tape, x| tape.propagate(domain.operator(), x))
    }

    fn forward_with_skip<'a>(
        &'a self,
        tape: &mut Tape<'a, T>,
        domain: &'a Domain<T>,
        x: Var,
        _: &mut Option<Var>,
        skip: &Linear,
    ) -> Var {
        if tape.can_convolve(domain.operator(), x, self.0.map()) {
            return tape.convolve(domain.operator(), x, self.0.map(), Some(skip.map()));
        }
        let y = self.forward(tape, domain, x);
        skip.add_to(tape, y, x)
    }

    fn hops(&self) -> Option<usize> {
        Some(1)
    }

    fn response(&self, _: &[Block<T>], domain: &Domain<T>) -> Option<Vec<f64>> {
        domain.response_of_power(1)
    }
}
