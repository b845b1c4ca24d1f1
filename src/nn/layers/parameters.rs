//! What a network learns: each parameter's name, shape and starting values.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::error::{Error, Result};
use crate::hash;
use crate::linalg::Block;
use crate::linalg::Real;
use crate::nn::tape::Var;

/// The channels that go into a linear map and come out. Its matrix has a row per input.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub inputs: usize,
    pub outputs: usize,
}

impl Shape {
    /// The limit of a uniform start that keeps variances level in both passes (Glorot and Bengio 2010).
    pub fn glorot_limit(self) -> f64 {
        (6.0 / (self.inputs + self.outputs) as f64).sqrt()
    }
}

/// How the optimiser treats a parameter.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// A weight or a bias of the first layer, which always has weight decay.
    FirstLayer,
    /// One of a later layer, which has weight decay only if the recipe puts it on all layers.
    LaterLayer,
    /// A filter's coefficients, which have a separate learning rate and decay.
    Filter,
    /// Not learned, but a running average of what the tape hands over in place of a gradient.
    RunningStatistic,
}

/// How a parameter's starting values are made.
enum Start {
    /// Each entry is drawn uniformly within ±`limit`.
    Uniform { limit: f64 },
    /// Row i holds `gains[i]` throughout.
    ConstantRows { gains: Vec<f64> },
    /// One row is drawn uniformly within ±`limit`, and row i is `gains[i]` times that.
    MultiplesOfRandomRow { gains: Vec<f64>, limit: f64 },
}

/// The description of one learned matrix. Its values are kept apart, in a [`Block`].
struct Parameter {
    name: String,
    rows: usize,
    width: usize,
    /// Whether a saved model holds its transpose, as PyTorch does for the weight of a linear map.
    saved_transposed: bool,
    start: Start,
    role: Role,
}

/// A parameter as a saved model holds it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tensor {
    pub name: String,
    pub shape: Vec<usize>,
    /// In row-major order.
    pub values: Vec<f32>,
}

/// The parameters of a network, which its layers declare one after another.
pub(crate) struct Parameters {
    list: Vec<Parameter>,
    /// The name of the layer that is being declared, which prefixes its parameters' names.
    layer_name: String,
    /// The role of that layer's weights and biases.
    layer_role: Role,
    has_biases: bool,
}

impl Parameters {
    /// An empty list. What is declared before any layer begins belongs to the network's entry.
    pub fn new(has_biases: bool) -> Self {
        Self { list: Vec::new(), layer_name: "entry".into(), layer_role: Role::FirstLayer, has_biases }
    }

    /// What is declared next belongs to the layer of this name.
    pub fn begin_layer(&mut self, name: String) {
        self.layer_name = name;
        self.layer_role = if self.list.is_empty() { Role::FirstLayer } else { Role::LaterLayer };
    }

    /// A matrix that starts uniform within ±`limit`.
    pub fn weight(&mut self, name: &str, shape: Shape, limit: f64) -> Var {
        self.declare(name, shape.inputs, shape.outputs, Start::Uniform { limit }, self.layer_role)
    }

    /// A row that starts uniform within ±`limit`, unless the network has no biases.
    pub fn bias(&mut self, name: &str, width: usize, limit: f64) -> Option<Var> {
        self.has_biases.then(|| self.declare(name, 1, width, Start::Uniform { limit }, self.layer_role))
    }

    /// A filter's coefficients, with a row for each and `width` channels. All channels start at the `gains`.
    pub fn filter(&mut self, name: &str, gains: Vec<f64>, width: usize) -> Var {
        self.declare(name, gains.len(), width, Start::ConstantRows { gains }, Role::Filter)
    }

    /// A filter whose coefficients are matrices, each in a row. They start as the `gains` times one random matrix.
    pub fn filter_of_matrices(&mut self, name: &str, gains: Vec<f64>, shape: Shape) -> Var {
        let rows = gains.len();
        let start = Start::MultiplesOfRandomRow { gains, limit: shape.glorot_limit() };
        self.declare(name, rows, shape.inputs * shape.outputs, start, Role::Filter)
    }

    /// A row whose entries all start at `value`.
    pub fn constant_row(&mut self, name: &str, width: usize, value: f64, role: Role) -> Var {
        self.declare(name, 1, width, Start::ConstantRows { gains: vec![value] }, role)
    }

    fn declare(&mut self, name: &str, rows: usize, width: usize, start: Start, role: Role) -> Var {
        let saved_transposed = matches!(start, Start::Uniform { .. }) && name.ends_with("weight");
        let name = format!("{}.{name}", self.layer_name);
        self.list.push(Parameter { name, rows, width, saved_transposed, start, role });
        Var(self.list.len() - 1)
    }

    /// Each parameter's role, in their order.
    pub fn roles(&self) -> impl Iterator<Item = Role> {
        self.list.iter().map(|parameter| parameter.role)
    }

    /// The number of values that are learned. It saturates, so that an absurd model is refused for its size.
    pub fn count(&self) -> usize {
        let mut count = 0usize;
        for parameter in &self.list {
            if parameter.role != Role::RunningStatistic {
                count = count.saturating_add(parameter.rows.saturating_mul(parameter.width));
            }
        }
        count
    }

    /// The starting values of all parameters.
    pub fn initial<T: Real>(&self, seed: u64) -> Vec<Block<T>> {
        let mut random = ChaCha8Rng::seed_from_u64(hash::mix(seed));
        self.list.iter().map(|parameter| parameter.initial(&mut random)).collect()
    }

    /// The `weights` with their names and shapes, to be saved.
    pub fn export(&self, weights: &[Block<f32>]) -> Vec<Tensor> {
        self.list.iter().zip(weights).map(|(parameter, block)| parameter.export(block)).collect()
    }

    /// The weights from saved `tensors`, which must match the parameters one to one.
    pub fn import(&self, tensors: &[Tensor]) -> Result<Vec<Block<f32>>> {
        for tensor in tensors {
            if !self.list.iter().any(|parameter| parameter.name == tensor.name) {
                return Err(mismatch(format!("no layer has a {}", tensor.name)));
            }
        }
        self.list.iter().map(|parameter| parameter.import(tensors)).collect()
    }
}

impl Parameter {
    fn initial<T: Real>(&self, random: &mut ChaCha8Rng) -> Block<T> {
        let mut draw = |limit: f64| limit * (2.0 * f64::from(random.random::<f32>()) - 1.0);
        let mut block = Block::zeros(self.rows, self.width);
        match &self.start {
            Start::Uniform { limit } => block.as_mut_slice().fill_with(|| T::of(draw(*limit))),
            Start::ConstantRows { gains } => block.fill(|i, _| T::of(gains[i])),
            Start::MultiplesOfRandomRow { gains, limit } => {
                let row: Vec<f64> = (0..self.width).map(|_| draw(*limit)).collect();
                block.fill(|i, j| T::of(gains[i] * row[j]));
            }
        }
        block
    }

    fn export(&self, block: &Block<f32>) -> Tensor {
        let entries = block.as_slice();
        let values = (0..entries.len()).map(|saved| entries[self.index_in_block(saved)]).collect();
        Tensor { name: self.name.clone(), shape: self.saved_shape(), values }
    }

    /// Its values, from the one of the `tensors` that has its name.
    fn import(&self, tensors: &[Tensor]) -> Result<Block<f32>> {
        let Some(tensor) = tensors.iter().find(|tensor| tensor.name == self.name) else {
            return Err(mismatch(format!("{} is missing", self.name)));
        };
        if tensor.shape != self.saved_shape() {
            return Err(mismatch(format!(
                "{} is {:?}, not {:?}",
                self.name,
                tensor.shape,
                self.saved_shape()
            )));
        }
        let mut block = Block::zeros(self.rows, self.width);
        for (saved, &value) in tensor.values.iter().enumerate() {
            block.as_mut_slice()[self.index_in_block(saved)] = value;
        }
        Ok(block)
    }

    /// The shape of its tensor. A single row or column is saved as a vector, unless it is a linear map's weight.
    fn saved_shape(&self) -> Vec<usize> {
        if self.saved_transposed {
            vec![self.width, self.rows]
        } else if self.rows == 1 || self.width == 1 {
            vec![self.rows * self.width]
        } else {
            vec![self.rows, self.width]
        }
    }

    /// Where in its block the tensor's entry of the index `saved` lies.
    fn index_in_block(&self, saved: usize) -> usize {
        if !self.saved_transposed {
            return saved;
        }
        let row = saved % self.rows;
        let column = saved / self.rows;
        row * self.width + column
    }
}

fn mismatch(cause: String) -> Error {
    Error::Invalid(format!("the model's tensors do not fit its layers: {cause}"))
}
