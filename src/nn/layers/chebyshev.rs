//! Σ Tⱼ(L̃) X Θⱼ + b for j = 0…K, with L̃ = 2L/b − I (Defferrard et al. 2016). Each pair of channels has a
//! polynomial of its own. It costs O(K·edges) for each channel, and reaches K hops.

use super::linear::narrows;
use super::{Block, Domain, Layer, Parameters, Real, Shape, Tape, Var, series_gains};
use crate::nn::layers::parameters::glorot;

pub(in crate::nn) struct Chebyshev {
    thetas: Vec<Var>,
    bias: Option<Var>,
}

impl Chebyshev {
    pub fn new(parameters: &mut Parameters, shape: Shape, degree: usize) -> Self {
        let theta = |j| parameters.weight(&format!("lins.{j}.weight"), shape, glorot(shape));
        Self { thetas: (0..=degree).map(theta).collect(), bias: parameters.bias("bias", shape.1, 0.0) }
    }
}

impl<T: Real> Layer<T> for Chebyshev {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, domain: &'a Domain<T>, x: Var) -> Var {
        let y = if narrows(tape, x, self.thetas[0]) {
            let products: Vec<Var> = self.thetas.iter().map(|&theta| tape.product(x, theta)).collect();
            tape.chebyshev_sum(domain.operator(), &products)
        } else {
            let terms = tape.chebyshev_terms(domain.operator(), x, self.thetas.len() - 1);
            let (terms, thetas) = (tape.hcat(&terms), tape.vcat(&self.thetas));
            tape.product(terms, thetas)
        };
        tape.add_bias(y, self.bias)
    }

    fn hops(&self) -> Option<usize> {
        Some(self.thetas.len() - 1)
    }

    fn response(&self, weights: &[Block<T>], domain: &Domain<T>) -> Option<Vec<f64>> {
        Some(series_gains(
            &self.thetas.iter().map(|theta| weights[theta.0].as_slice()).collect::<Vec<_>>(),
            domain,
        ))
    }
}
