//! U diag(θ) Uᵀ X W + b, with a learned gain θ for each frequency (Bruna et al. 2014). The basis costs
//! O(n³), and each channel O(n²). The filter is not local, and belongs to one graph.
//!
//! The paper's form has no W, but a θ for each pair of channels: yⱼ = U Σᵢ diag(θᵢⱼ) Uᵀxᵢ.

use super::response::gains;
use super::{Block, Domain, Layer, Linear, Parameters, Real, Shape, Tape, Var};

/// The starting gains fall from 1 to e⁻⁴ across the spectrum, which is exp(−2λ) for the normalized Laplacian. A
/// judgement.
const START_DECAY: f64 = 4.0;

pub(super) struct Bruna<T> {
    /// θ itself, or the control points α of θ = Bα.
    learned: Var,
    /// B, with a row per frequency and a column per spline.
    splines: Option<Block<T>>,
    channels: Channels,
}

/// How the layer mixes channels.
enum Channels {
    /// All channels have the same θ, and W mixes them.
    SharedFilter(Linear),
    /// Each pair of an input and an output channel has a θ.
    FilterPerPair { bias: Option<Var> },
}

/// The low-pass gain that θ starts at. With θ = 1 the filter is the identity, and the first steps would see
/// nothing of the graph.
pub(super) fn starting_gain(lambda: f64, bound: f64) -> f64 {
    (-START_DECAY * lambda / bound).exp()
}

impl<T: Real> Bruna<T> {
    /// The layer that learns each frequency's gain separately.
    pub fn with_free_gains(
        parameters: &mut Parameters,
        shape: Shape,
        per_pair: bool,
        domain: &Domain<T>,
    ) -> Self {
        let start =
            domain.frequencies().into_iter().map(|lambda| starting_gain(lambda, domain.bound)).collect();
        Self::new(parameters, shape, per_pair, start, None)
    }

    /// `start` holds the first values of θ or, with `splines`, of α.
    pub fn new(
        parameters: &mut Parameters,
        shape: Shape,
        per_pair: bool,
        start: Vec<f64>,
        splines: Option<Block<T>>,
    ) -> Self {
        let name = if splines.is_some() { "alpha" } else { "theta" };
        if per_pair {
            let learned = parameters.filter_of_matrices(name, start, shape);
            let bias = parameters.bias("bias", shape.outputs, 0.0);
            Self { learned, splines, channels: Channels::FilterPerPair { bias } }
        } else {
            let linear = Linear::glorot(parameters, "lin.weight", shape);
            let learned = parameters.filter(name, start, 1);
            Self { learned, splines, channels: Channels::SharedFilter(linear) }
        }
    }
}

impl<T: Real> Layer<T> for Bruna<T> {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, domain: &'a Domain<T>, x: Var) -> Var {
        let basis = domain.basis();
        let theta = match &self.splines {
            Some(splines) => tape.transform(splines.as_mat(), self.learned),
            None => self.learned,
        };
        match &self.channels {
            Channels::SharedFilter(linear) => linear.apply_with_filter(tape, x, |tape, x| {
                let coefficients = basis.analyze(tape, x);
                let filtered = tape.scale_rows(theta, coefficients);
                basis.synthesize(tape, filtered)
            }),
            Channels::FilterPerPair { bias } => {
                let x = tape.densify(x);
                let coefficients = basis.analyze(tape, x);
                let filtered = tape.matmul_by_frequency(coefficients, theta);
                let y = basis.synthesize(tape, filtered);
                tape.add_bias(y, *bias)
            }
        }
    }

    fn hops(&self) -> Option<usize> {
        None
    }

    fn response(&self, weights: &[Block<T>], _: &Domain<T>) -> Option<Vec<f64>> {
        let learned: Vec<&[T]> = weights[self.learned.0].each_row().collect();
        let Some(splines) = &self.splines else {
            // A free gain is a sum of one term, whose basis function is 1.
            let gain = |theta: &[T]| gains(&[theta], std::iter::once(vec![1.0]));
            return Some(learned.into_iter().flat_map(gain).collect());
        };
        let spline_values = splines.each_row().map(|row| row.iter().map(|value| value.wide()).collect());
        Some(gains(&learned, spline_values))
    }
}
