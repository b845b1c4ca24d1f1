//! One layer on its own, for the `generations` benchmark. This is not part of the library's interface.
//!
//! Beside the layers that training uses, it has the two forms in which the papers write them down.

use std::sync::Arc;

use super::layers::{self, Layer, Linear, Place};
use super::tape::{Pool, Tape, Var};
use super::{ModelKind, Settings, TaskSpec};
use crate::error::Result;
use crate::graph::Graph;
use crate::hash::noise;
use crate::linalg::recurrence::Block;
use crate::nn::layers::parameters::Parameters;
use crate::nn::prepare::basis::Basis;
use crate::nn::prepare::domain::Domain;
use crate::resources::Resources;

/// U diag(θ) Uᵀ, multiplied out in O(n³) before it meets a signal.
struct Formed(Linear, Var);

impl Layer<f32> for Formed {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, f32>, domain: &'a Domain<f32>, x: Var) -> Var {
        let transposed = tape.constant(&domain.basis().vectors);
        let scaled = tape.scale_rows(self.1, transposed);
        let filter = domain.basis().synthesize(tape, scaled);
        self.0.around(tape, x, |tape, x| tape.product(filter, x))
    }

    fn hops(&self) -> Option<usize> {
        None
    }
}

/// Σ αⱼ Lʲ by K products with a dense L, in O(K·n²).
struct Dense(Linear, Var, Block<f32>);

impl Layer<f32> for Dense {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, f32>, _: &'a Domain<f32>, x: Var) -> Var {
        self.0.around(tape, x, |tape, x| {
            let mut powers = vec![x];
            (1..tape.shape(self.1).0)
                .for_each(|j| powers.push(tape.transform(self.2.as_mat(), powers[j - 1])));
            tape.mix(&powers, self.1)
        })
    }

    fn hops(&self) -> Option<usize> {
        None
    }
}

pub struct Probe {
    layer: Box<dyn Layer<f32>>,
    domain: Domain<f32>,
    weights: Vec<Block<f32>>,
    x: Block<f32>,
    pool: Pool<f32>,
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
        let (n, shape, mut parameters) = (graph.node_count(), (channels, channels), Parameters::new(true));
        let recipe =
            kind.recipe(&Settings { degree: Some(degree), ..Settings::default() }, &TaskSpec::default())?;
        let basis =
            kind.needs_basis().then(|| Basis::new(graph, &recipe, &Resources::default())).transpose()?;
        let mut domain = Domain::new(graph, kind, &recipe, basis.map(Arc::new))?;
        let (mut x, mut dense_bytes) = (Block::from_fn(n, channels, |i, j| noise(0, i, j) as f32), 0);
        if kind == ModelKind::Sgc {
            domain.propagate_once(&mut x, degree);
        }
        let layer: Box<dyn Layer<f32>> = match (literal, kind) {
            (true, ModelKind::Bruna) => Box::new(Formed(
                Linear::glorot(&mut parameters, "weight", shape),
                parameters.filter("theta", vec![1.0; n], 1),
            )),
            (true, _) => {
                let mut matrix = Block::zeros(n, n);
                domain.operator.take().inspect(|sparse| sparse.matrix.write_dense(matrix.as_mut_slice()));
                dense_bytes = size_of_val(matrix.as_slice());
                let alpha = parameters.filter("alpha", vec![1.0; degree + 1], 1);
                Box::new(Dense(Linear::glorot(&mut parameters, "weight", shape), alpha, matrix))
            }
            _ => layers::layer(
                kind,
                &mut parameters,
                Place { shape, after: None, last: true },
                &recipe,
                &domain,
            ),
        };
        Ok(Self { layer, domain, weights: parameters.initial(0), x, pool: Pool::new(), dense_bytes })
    }

    /// The forward pass, and if asked the backward one after it.
    pub fn run(&mut self, backward: bool) {
        let mut tape = Tape::new(&self.weights, &mut self.pool, backward.then_some(0));
        let x = tape.constant(&self.x);
        let y = self.layer.forward(&mut tape, &self.domain, x);
        if backward {
            let mut gradient = tape.like(y);
            gradient.as_mut_slice().fill(1.0);
            tape.gradients(y, gradient).into_iter().flatten().for_each(|block| self.pool.give(block));
        }
    }

    pub fn parameters(&self) -> usize {
        self.weights.iter().map(|block| block.as_slice().len()).sum()
    }

    /// What the graph's matrix or basis and the passes so far hold.
    pub fn bytes(&self) -> usize {
        let basis = self.domain.basis.as_ref().map_or(0, |basis| size_of_val(basis.vectors.as_slice()));
        let sparse = self
            .domain
            .operator
            .as_ref()
            .map_or(0, |own| 8 * (own.matrix.values().len() + own.matrix.height()));
        basis + sparse + self.dense_bytes + self.pool.bytes()
    }
}
