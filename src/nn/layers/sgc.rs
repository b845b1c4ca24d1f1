//! Âᴷ X W + b: K layers of GCN without the activations between them (Wu et al. 2019).
//!
//! Dense features are propagated once, before training, and the domain then has no operator. Sparse
//! ones would fill in, so for them it is cheaper to propagate the few columns of XW in each epoch.

use super::{Block, Domain, Layer, Linear, Parameters, Real, Shape, Tape, Var};

pub(super) struct Sgc {
    linear: Linear,
    degree: usize,
}

impl Sgc {
    pub fn new(parameters: &mut Parameters, shape: Shape, degree: usize) -> Self {
        Self { linear: Linear::uniform(parameters, "lin.", shape), degree }
    }
}

impl<T: Real> Layer<T> for Sgc {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, domain: &'a Domain<T>, x: Var) -> Var {
        self.linear.apply_with_filter(tape, x, |tape, mut x| {
            if let Some(operator) = &domain.operator {
                for _ in 0..self.degree {
                    x = tape.propagate(operator, x);
                }
            }
            x
        })
    }

    fn hops(&self) -> Option<usize> {
        Some(self.degree)
    }

    fn response(&self, _: &[Block<T>], domain: &Domain<T>) -> Option<Vec<f64>> {
        domain.response_of_power(self.degree)
    }
}
