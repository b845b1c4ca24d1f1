//! A single layer, for the `generations` benchmark. This is not part of the library's interface.
//!
//! Beside the layers that training uses, it has two literal forms, which compute a filter as its paper writes it.

use std::sync::Arc;

use super::config::{ModelKind, Settings, TaskSpec};
use super::layers::{self, Layer, Linear, Parameters, Shape, Slot};
use super::prepare::{Domain, FourierBasis};
use super::tape::{BlockPool, Tape, Var};
use crate::error::Result;
use crate::graph::Graph;
use crate::hash::noise;
use crate::linalg::Block;
use crate::resources::Resources;

/// A sparse matrix takes this many bytes for an entry (a value and a column index), and for the start of a row.
const SPARSE_ITEM_BYTES: usize = 8;

/// Bruna's layer with the matrix U diag(θ) Uᵀ multiplied out in O(n³), before it meets a signal.
struct LiteralBruna {
    linear: Linear,
    theta: Var,
}

impl LiteralBruna {
    fn new(parameters: &mut Parameters, shape: Shape, nodes: usize) -> Self {
        Self {
            linear: Linear::glorot(parameters, "weight", shape),
            theta: parameters.filter("theta", vec![1.0; nodes], 1),
        }
    }
}

impl Layer<f32> for LiteralBruna {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, f32>, domain: &'a Domain<f32>, x: Var) -> Var {
        let u_transposed = tape.constant(&domain.basis().vectors);
        let scaled = tape.scale_rows(self.theta, u_transposed);
        let filter = domain.basis().synthesize(tape, scaled);
        self.linear.apply_with_filter(tape, x, |tape, x| tape.matmul(filter, x))
    }

    fn hops(&self) -> Option<usize> {
        None
    }
}

/// Σ αⱼ Lʲ by K products with a dense L, in O(K·n²).
struct DensePolynomial {
    alpha: Var,
    linear: Linear,
    laplacian: Block<f32>,
}

impl DensePolynomial {
    /// Takes the operator out of the `domain`, and keeps a dense copy instead.
    fn new(parameters: &mut Parameters, shape: Shape, degree: usize, domain: &mut Domain<f32>) -> Self {
        let mut laplacian = Block::zeros(domain.nodes, domain.nodes);
        if let Some(sparse) = domain.operator.take() {
            sparse.matrix.write_dense(laplacian.as_mut_slice());
        }
        Self {
            alpha: parameters.filter("alpha", vec![1.0; degree + 1], 1),
            linear: Linear::glorot(parameters, "weight", shape),
            laplacian,
        }
    }
}

impl Layer<f32> for DensePolynomial {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, f32>, _: &'a Domain<f32>, x: Var) -> Var {
        self.linear.apply_with_filter(tape, x, |tape, x| {
            let mut powers = vec![x];
            for j in 1..tape.rows(self.alpha) {
                powers.push(tape.transform(self.laplacian.as_mat(), powers[j - 1]));
            }
            tape.weighted_sum(&powers, self.alpha)
        })
    }

    fn hops(&self) -> Option<usize> {
        None
    }
}

/// One layer on one graph, with its weights and a random input.
pub struct Probe {
    layer: Box<dyn Layer<f32>>,
    domain: Domain<f32>,
    weights: Vec<Block<f32>>,
    input: Block<f32>,
    pool: BlockPool<f32>,
    /// The size of the dense Laplacian, if the layer has one.
    dense_bytes: usize,
}

impl Probe {
    /// The set-up. `literal` asks for Bruna's filter as a matrix, or for the polynomial of a dense L.
    pub fn new(
        graph: &Graph,
        kind: ModelKind,
        literal: bool,
        degree: usize,
        channels: usize,
    ) -> Result<Self> {
        let n = graph.node_count();
        let settings = Settings { degree: Some(degree), ..Settings::default() };
        let recipe = kind.recipe(&settings, &TaskSpec::default())?;
        let mut basis = None;
        if kind.needs_basis() {
            let resources = Resources::default();
            basis =
                Some(Arc::new(FourierBasis::new(graph, recipe.laplacian, recipe.frequencies, &resources)?));
        }
        let mut domain = Domain::new(graph, kind, &recipe, basis)?;
        let mut input = Block::from_fn(n, channels, |i, j| noise(0, i, j) as f32);
        if kind == ModelKind::Sgc {
            domain.propagate_in_advance(&mut input, degree);
        }

        let shape = Shape { inputs: channels, outputs: channels };
        let mut parameters = Parameters::new(true);
        let mut dense_bytes = 0;
        let layer: Box<dyn Layer<f32>> = if !literal {
            let slot = Slot { shape, previous_outputs: None, is_last: true };
            layers::build(kind, &mut parameters, slot, &recipe, &domain)
        } else if kind == ModelKind::Bruna {
            Box::new(LiteralBruna::new(&mut parameters, shape, n))
        } else {
            let layer = DensePolynomial::new(&mut parameters, shape, degree, &mut domain);
            dense_bytes = size_of_val(layer.laplacian.as_slice());
            Box::new(layer)
        };
        Ok(Self { layer, domain, weights: parameters.initial(0), input, pool: BlockPool::new(), dense_bytes })
    }

    /// The forward pass, and if asked the backward one after it.
    pub fn run(&mut self, backward: bool) {
        let mut tape = if backward {
            Tape::for_training(&self.weights, &mut self.pool, 0)
        } else {
            Tape::for_evaluation(&self.weights, &mut self.pool)
        };
        let x = tape.constant(&self.input);
        let y = self.layer.forward(&mut tape, &self.domain, x);
        if backward {
            let mut gradient = tape.block_like(y);
            gradient.as_mut_slice().fill(1.0);
            for block in tape.gradients(y, gradient).into_iter().flatten() {
                self.pool.give(block);
            }
        }
    }

    /// The number of values that the layer learns.
    pub fn parameters(&self) -> usize {
        self.weights.iter().map(|block| block.as_slice().len()).sum()
    }

    /// The memory that the graph's matrix or basis, and the passes so far, hold.
    pub fn bytes(&self) -> usize {
        let mut bytes = self.dense_bytes + self.pool.bytes();
        if let Some(basis) = &self.domain.basis {
            bytes += size_of_val(basis.vectors.as_slice());
        }
        if let Some(operator) = &self.domain.operator {
            bytes += SPARSE_ITEM_BYTES * (operator.matrix.values().len() + operator.matrix.height());
        }
        bytes
    }
}
