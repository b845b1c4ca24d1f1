//! Σ Tⱼ(L̃) X Θⱼ + b for j = 0…K, with L̃ = 2L/b − I (Defferrard et al. 2016). Each pair of channels has a
//! separate polynomial. It costs O(K·edges) for each channel, and reaches K hops.

use super::linear::is_cheaper_to_filter_last;
use super::response::chebyshev_gains;
use super::{Block, Domain, Layer, Parameters, Real, Shape, Tape, Var};

pub(super) struct Chebyshev {
    /// Θ₀…Θ_K.
    thetas: Vec<Var>,
    bias: Option<Var>,
}

impl Chebyshev {
    pub fn new(parameters: &mut Parameters, shape: Shape, degree: usize) -> Self {
        let theta = |j| parameters.weight(&format!("lins.{j}.weight"), shape, shape.glorot_limit());
        let thetas = (0..=degree).map(theta).collect();
        Self { thetas, bias: parameters.bias("bias", shape.outputs, 0.0) }
    }

    fn degree(&self) -> usize {
        self.thetas.len() - 1
    }
}

impl<T: Real> Layer<T> for Chebyshev {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, domain: &'a Domain<T>, x: Var) -> Var {
        let y = if is_cheaper_to_filter_last(tape, x, self.thetas[0]) {
            // Σ Tⱼ(L̃)·(XΘⱼ).
            let products: Vec<Var> = self.thetas.iter().map(|&theta| tape.matmul(x, theta)).collect();
            tape.chebyshev_sum(domain.operator(), &products)
        } else {
            // Σ (Tⱼ(L̃)X)·Θⱼ, as one product of block matrices.
            let terms = tape.chebyshev_terms(domain.operator(), x, self.degree());
            let terms = tape.hcat(&terms);
            let thetas = tape.vcat(&self.thetas);
            tape.matmul(terms, thetas)
        };
        tape.add_bias(y, self.bias)
    }

    fn hops(&self) -> Option<usize> {
        Some(self.degree())
    }

    fn response(&self, weights: &[Block<T>], domain: &Domain<T>) -> Option<Vec<f64>> {
        let coefficients: Vec<&[T]> = self.thetas.iter().map(|theta| weights[theta.0].as_slice()).collect();
        Some(chebyshev_gains(&coefficients, domain))
    }
}
