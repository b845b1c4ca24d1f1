//! What a network learns: each parameter's name, shape and starting values.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::error::{Error, Result};
use crate::hash;
use crate::linalg::Real;
use crate::linalg::recurrence::Block;
use crate::nn::tape::Var;

/// How the optimiser treats a parameter.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// A weight or a bias of the first layer.
    First,
    Later,
    /// A filter's coefficients, which have a rate and a decay of their own.
    Filter,
    /// A running mean of what the tape hands over in place of a gradient.
    Statistic,
}

enum Start {
    /// Uniform within ± this.
    Uniform(f64),
    /// Row i is its gain times one row that is uniform within ± the limit or, without one, all ones.
    Gains(Vec<f64>, Option<f64>),
}

pub(crate) struct Parameter {
    name: String,
    rows: usize,
    width: usize,
    /// A weight is stored as PyTorch does, with a row per output.
    transposed: bool,
    start: Start,
    pub role: Role,
}

/// A parameter as a saved model holds it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tensor {
    pub name: String,
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

/// The parameters of a network, to which each layer adds its own.
pub(crate) struct Parameters {
    pub list: Vec<Parameter>,
    scope: String,
    role: Role,
    biased: bool,
}

impl Parameters {
    pub fn new(biased: bool) -> Self {
        Self { list: Vec::new(), scope: "entry".into(), role: Role::First, biased }
    }

    /// What is added next belongs to the layer of this name.
    pub fn enter(&mut self, scope: String) -> &mut Self {
        (self.scope, self.role) = (scope, if self.list.is_empty() { Role::First } else { Role::Later });
        self
    }

    fn add(&mut self, name: &str, (rows, width): (usize, usize), start: Start) -> Var {
        let is_filter = matches!(start, Start::Gains(..));
        self.list.push(Parameter {
            name: format!("{}.{name}", self.scope),
            rows,
            width,
            transposed: !is_filter && name.ends_with("weight"),
            start,
            role: if is_filter { Role::Filter } else { self.role },
        });
        Var(self.list.len() - 1)
    }

    /// A matrix that starts uniform within ±`limit`.
    pub fn weight(&mut self, name: &str, shape: (usize, usize), limit: f64) -> Var {
        self.add(name, shape, Start::Uniform(limit))
    }

    /// A row that starts uniform within ±`limit`, unless the network has no biases.
    pub fn bias(&mut self, name: &str, width: usize, limit: f64) -> Option<Var> {
        self.biased.then(|| self.add(name, (1, width), Start::Uniform(limit)))
    }

    /// A filter's coefficients, with a row for each and `width` copies.
    pub fn filter(&mut self, name: &str, start: Vec<f64>, width: usize) -> Var {
        self.add(name, (start.len(), width), Start::Gains(start, None))
    }

    /// A filter whose coefficients are matrices. They start as multiples of one.
    pub fn filter_of_matrices(&mut self, name: &str, start: Vec<f64>, shape: (usize, usize)) -> Var {
        self.add(name, (start.len(), shape.0 * shape.1), Start::Gains(start, Some(glorot(shape))))
    }

    /// A row that starts at one value.
    pub fn row(&mut self, name: &str, width: usize, start: f64, role: Role) -> Var {
        let row = self.filter(name, vec![start], width);
        self.list[row.0].role = role;
        row
    }

    /// The number of values that are learned.
    pub fn count(&self) -> usize {
        self.list
            .iter()
            .filter(|own| own.role != Role::Statistic)
            .fold(0, |count, own| count.saturating_add(own.rows.saturating_mul(own.width)))
    }

    pub fn initial<T: Real>(&self, seed: u64) -> Vec<Block<T>> {
        let mut random = ChaCha8Rng::seed_from_u64(hash::mix(seed));
        let mut draw = |limit: f64| limit * (2.0 * f64::from(random.random::<f32>()) - 1.0);
        let start = |own: &Parameter| {
            let mut block = Block::zeros(own.rows, own.width);
            match &own.start {
                Start::Uniform(limit) => block.as_mut_slice().fill_with(|| T::of(draw(*limit))),
                Start::Gains(gains, limit) => {
                    let row: Vec<f64> = (0..own.width).map(|_| limit.map_or(1.0, &mut draw)).collect();
                    block.fill(|i, j| T::of(gains[i] * row[j]));
                }
            }
            block
        };
        self.list.iter().map(start).collect()
    }

    pub fn export(&self, weights: &[Block<f32>]) -> Vec<Tensor> {
        let tensor = |(own, block): (&Parameter, &Block<f32>)| {
            let values = block.as_slice();
            let values = (0..values.len()).map(|at| values[own.place(at)]).collect();
            Tensor { name: own.name.clone(), shape: own.shape(), values }
        };
        self.list.iter().zip(weights).map(tensor).collect()
    }

    pub fn import(&self, tensors: &[Tensor]) -> Result<Vec<Block<f32>>> {
        let fault =
            |cause: String| Error::Invalid(format!("the model's tensors do not fit its layers: {cause}"));
        if let Some(extra) = tensors.iter().find(|tensor| self.list.iter().all(|own| own.name != tensor.name))
        {
            return Err(fault(format!("no layer has a {}", extra.name)));
        }
        let block = |own: &Parameter| {
            let tensor = tensors.iter().find(|tensor| tensor.name == own.name);
            let tensor = tensor.ok_or_else(|| fault(format!("{} is missing", own.name)))?;
            if tensor.shape != own.shape() {
                return Err(fault(format!("{} is {:?}, not {:?}", own.name, tensor.shape, own.shape())));
            }
            let mut block = Block::zeros(own.rows, own.width);
            tensor
                .values
                .iter()
                .enumerate()
                .for_each(|(at, &value)| block.as_mut_slice()[own.place(at)] = value);
            Ok(block)
        };
        self.list.iter().map(block).collect()
    }
}

impl Parameter {
    fn shape(&self) -> Vec<usize> {
        match (self.rows, self.width) {
            (rows, width) if self.transposed => vec![width, rows],
            (1, length) | (length, 1) => vec![length],
            (rows, width) => vec![rows, width],
        }
    }

    /// Where in its block the saved entry `at` lies.
    fn place(&self, at: usize) -> usize {
        if self.transposed { at % self.rows * self.width + at / self.rows } else { at }
    }
}

/// The limit of a uniform start that keeps variances level both ways (Glorot and Bengio 2010).
pub(crate) fn glorot((inputs, outputs): (usize, usize)) -> f64 {
    (6.0 / (inputs + outputs) as f64).sqrt()
}
