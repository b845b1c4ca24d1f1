//! One of training's layers as a plain filter y = g(L)x, and its fit by least squares.
//!
//! Without a bias, and with W = I, a layer's output is linear in its coefficients c: y = Jc. So the best c for a
//! target t solves JᵀJc = Jᵀt. A forward pass multiplies by J and a backward pass by Jᵀ, which is all that conjugate
//! gradients need. Every layer thus gets its optimum, and none is held back by a learning rate.

use std::sync::Arc;

use super::pattern::Examples;
use crate::error::Result;
use crate::graph::{Graph, Laplacian};
use crate::linalg::Block;
use crate::linalg::operator::FnOperator;
use crate::linalg::solve::conjugate_gradients::ConjugateGradients;
use crate::nn::config::{ModelKind, Settings, TaskSpec};
use crate::nn::layers::{self, Layer, Parameters, Role, Shape, Slot};
use crate::nn::prepare::{Domain, FourierBasis};
use crate::nn::tape::{BlockPool, Tape};
use crate::note::{Note, Noted};
use crate::resources::Resources;

pub(super) use super::pattern::COPIES as CHANNELS;

/// The polynomial's degree K. It is low, so that the edge of its reach shows on a small graph.
pub const DEGREE: usize = 3;
/// This share of the inputs' energy is added to JᵀJ's diagonal. It is a little above rounding in single precision, and
/// settles the coefficients that a graph with few distinct eigenvalues leaves open.
const RIDGE: f64 = 1e-6;
/// The fit ends once the coefficients are right to about this share, which is beyond the digits that are shown.
const TOLERANCE: f64 = 1e-4;
/// Several times the steps that free gains need, which are the most.
const MAX_STEPS: usize = 300;

/// A graph's Fourier basis, which the layers of the first generation share.
pub(super) type Basis = Arc<FourierBasis<f32>>;

/// All eigenvectors of the normalized Laplacian, which is the one that the layers use by default.
pub(super) fn decompose(graph: &Graph, resources: &Resources) -> Result<Basis> {
    let mut basis = FourierBasis::new(graph, Laplacian::Normalized, 0, resources);
    // Training's advice names options that the lesson does not have.
    if let Err(crate::Error::Memory { advice, .. }) = &mut basis {
        *advice = "the first generation needs the whole basis, so take a smaller graph".into();
    }
    Ok(Arc::new(basis?))
}

/// A layer on a graph, which filters each channel alike and does not mix them.
pub(super) struct Filter {
    kind: ModelKind,
    layer: Box<dyn Layer<f32>>,
    domain: Domain<f32>,
    /// W = I, and the filter's starting coefficients.
    start: Vec<Block<f32>>,
    coefficients: Coefficients,
}

/// Where among a layer's weights the coefficients c are.
#[derive(Clone, Copy)]
enum Coefficients {
    /// They are the entries of the block of this index.
    Filter(usize),
    /// GCN's filter is fixed. Its one coefficient is the c of W = c·I, in its only block.
    Scale,
}

impl Filter {
    /// A layer of the first generation must be given the `basis`.
    pub fn new(graph: &Graph, kind: ModelKind, basis: Option<Basis>) -> Result<Self> {
        let settings = Settings { degree: Some(DEGREE), ..Settings::default() };
        let recipe = kind.recipe(&settings, &TaskSpec::default())?;
        let domain = Domain::new(graph, kind, &recipe, basis)?;
        let has_biases = false;
        let mut parameters = Parameters::new(has_biases);
        let shape = Shape { inputs: CHANNELS, outputs: CHANNELS };
        let slot = Slot { shape, previous_outputs: None, is_last: true };
        let layer = layers::build(kind, &mut parameters, slot, &recipe, &domain);

        let mut start = parameters.initial(0);
        let mut coefficients = Coefficients::Scale;
        for (index, role) in parameters.roles().enumerate() {
            if role == Role::Filter {
                coefficients = Coefficients::Filter(index);
            } else {
                start[index] = scaled_identity(1.0);
            }
        }
        Ok(Self { kind, layer, domain, start, coefficients })
    }

    pub fn nodes(&self) -> usize {
        self.domain.nodes
    }

    /// The number of coefficients.
    pub fn parameters(&self) -> usize {
        match self.coefficients {
            Coefficients::Filter(index) => self.start[index].as_slice().len(),
            Coefficients::Scale => 1,
        }
    }

    /// g(L)x for the g that has these `coefficients`.
    pub fn apply(&self, coefficients: &[f64], x: &Block<f32>) -> Block<f32> {
        let weights = self.weights(coefficients);
        let mut pool = BlockPool::new();
        let mut tape = Tape::for_evaluation(&weights, &mut pool);
        let x = tape.constant(x);
        let y = self.layer.forward(&mut tape, &self.domain, x);
        tape.value(y).clone()
    }

    /// A forward pass to be timed. As in training, each call reuses the memory of the one before.
    pub fn repeatable_pass<'a>(&'a self, x: &'a Block<f32>) -> impl FnMut() + 'a {
        let mut pool = BlockPool::new();
        move || {
            let mut tape = Tape::for_evaluation(&self.start, &mut pool);
            let x = tape.constant(x);
            self.layer.forward(&mut tape, &self.domain, x);
        }
    }

    /// The coefficients that bring the noisy `examples` nearest to the clean ones.
    pub fn fit(&self, examples: &Examples) -> Result<Noted<Vec<f64>>> {
        let x = &examples.noisy;
        let count = self.parameters();
        let energy: f64 = x.as_slice().iter().map(|&value| f64::from(value).powi(2)).sum();
        // Conjugate gradients do not ask for a bound on the eigenvalues.
        let normal_matrix = FnOperator::new(count, f64::INFINITY, |c: &[f64], product: &mut [f64]| {
            let gradient = self.gradient(x, self.apply(c, x));
            for i in 0..count {
                product[i] = gradient[i] + RIDGE * energy * c[i];
            }
        });
        let solver = ConjugateGradients {
            operator: &normal_matrix,
            // For free gains, this is the mean of the true diagonal.
            diagonal: &vec![energy / self.nodes() as f64; count],
            tolerance: TOLERANCE,
            max_steps: MAX_STEPS,
            progress: &|_| Ok(()),
        };
        let mut coefficients = vec![0.0; count];
        let mut notes = Vec::new();
        if !solver.solve(&self.gradient(x, examples.clean.clone()), &mut coefficients)? {
            let kind = self.kind;
            notes.push(Note::warning(format!(
                "the fit of {kind} has not converged, so its errors may be too high"
            )));
        }
        Ok(Noted { value: coefficients, notes })
    }

    /// Jᵀy for the input `x`, by a backward pass.
    fn gradient(&self, x: &Block<f32>, y: Block<f32>) -> Vec<f64> {
        let mut pool = BlockPool::new();
        let mut tape = Tape::for_training(&self.start, &mut pool, 0);
        let x = tape.constant(x);
        let output = self.layer.forward(&mut tape, &self.domain, x);
        let gradients = tape.gradients(output, y);
        let of_block = |index: usize| gradients[index].as_ref().expect("the output depends on every weight");
        match self.coefficients {
            Coefficients::Filter(index) => of_block(index).as_slice().iter().map(|&g| f64::from(g)).collect(),
            Coefficients::Scale => vec![(0..CHANNELS).map(|i| f64::from(of_block(0).row(i)[i])).sum()],
        }
    }

    /// The layer's weights for these `coefficients`.
    fn weights(&self, coefficients: &[f64]) -> Vec<Block<f32>> {
        let mut weights = self.start.clone();
        match self.coefficients {
            Coefficients::Filter(index) => weights[index].fill(|i, _| coefficients[i] as f32),
            Coefficients::Scale => weights[0] = scaled_identity(coefficients[0] as f32),
        }
        weights
    }
}

fn scaled_identity(scale: f32) -> Block<f32> {
    Block::from_fn(CHANNELS, CHANNELS, |i, j| if i == j { scale } else { 0.0 })
}

#[cfg(test)]
mod tests {
    use super::super::pattern::Pattern;
    use super::*;
    use crate::{Generator, Spectrum};

    fn sensors() -> Graph {
        Generator::Sensor { nodes: 120, neighbors: 6 }.generate(0).unwrap()
    }

    #[test]
    fn free_gains_are_fitted_to_the_regression_at_each_frequency() {
        let graph = sensors();
        let examples = Pattern::on(&graph, 0).training_examples();
        let basis = decompose(&graph, &Resources::default()).unwrap();
        let gains = Filter::new(&graph, ModelKind::Bruna, Some(basis)).unwrap().fit(&examples).unwrap().value;

        let spectrum = Spectrum::full(&graph.laplacian(Laplacian::Normalized)).unwrap();
        let transform = |x: &Block<f32>| {
            let wide = faer::Mat::from_fn(x.nrows(), CHANNELS, |i, j| f64::from(x.row(i)[j]));
            spectrum.transform(wide.as_ref()).unwrap()
        };
        let noisy = transform(&examples.noisy);
        let clean = transform(&examples.clean);
        for (k, gain) in gains.iter().enumerate() {
            let expected = (noisy.row(k) * clean.row(k).transpose()) / noisy.row(k).squared_norm_l2();
            assert!((gain - expected).abs() < 2e-3, "frequency {k}: {gain}, not {expected}");
        }
    }

    #[test]
    fn a_fit_finds_the_coefficients_that_made_its_targets() {
        let graph = sensors();
        for (kind, truth) in [(ModelKind::Polynomial, &[1.0, -0.5, 0.3, -0.2][..]), (ModelKind::Gcn, &[0.7])]
        {
            let filter = Filter::new(&graph, kind, None).unwrap();
            let noisy = Pattern::on(&graph, 0).training_examples().noisy;
            let examples = Examples { clean: filter.apply(truth, &noisy), noisy };
            let fitted = filter.fit(&examples).unwrap().value;
            assert_eq!(fitted.len(), truth.len());
            assert!(fitted.iter().zip(truth).all(|(a, b)| (a - b).abs() < 5e-3), "{kind}: {fitted:?}");
        }
    }
}
