//! Reverse-mode differentiation. Each operation computes its value at once, and leaves on the tape a
//! rule that takes the gradient of its result to those of its arguments.
//!
//! A value is a matrix with a column per channel. Operations along the graph see it as a row per node
//! whatever its width, so a batch of signals on one graph is only more rows for each node.

mod along;
#[cfg(test)]
pub(super) mod check;
mod dropout;
mod linear;
mod norm;
mod pointwise;
mod pool;
mod shape;

use std::borrow::Cow;

pub(super) use along::Propagator;
pub(super) use pool::Pool;

use crate::linalg::recurrence::Block;
use crate::linalg::{Csr, Real, in_tiles};

/// A value on the tape. The first ones are the parameters, in their order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Var(pub usize);

enum Value<'a, T: Real> {
    Computed(Block<T>),
    Given(&'a Block<T>),
    /// Features, which have no gradient.
    Sparse(Cow<'a, Csr<T>>),
}

impl<T: Real> Value<'_, T> {
    fn dense(&self) -> &Block<T> {
        match self {
            Self::Computed(block) => block,
            Self::Given(block) => block,
            Self::Sparse(_) => unreachable!("sparse features meet a weight before anything else"),
        }
    }
}

type Rule<'a, T> = Box<dyn FnOnce(&mut Backward<'_, 'a, T>, Block<T>) + 'a>;

pub(crate) struct Tape<'a, T: Real> {
    values: Vec<Value<'a, T>>,
    rules: Vec<Option<Rule<'a, T>>>,
    /// Whether a value depends on a parameter.
    learns: Vec<bool>,
    parameters: usize,
    pool: &'a mut Pool<T>,
    /// In training, the seed of this pass's random choices.
    noise: Option<u64>,
}

impl<'a, T: Real> Tape<'a, T> {
    /// Without `noise` the tape only evaluates: nothing drops out, and no rule is kept.
    pub fn new(parameters: &'a [Block<T>], pool: &'a mut Pool<T>, noise: Option<u64>) -> Self {
        Self {
            values: parameters.iter().map(Value::Given).collect(),
            rules: parameters.iter().map(|_| None).collect(),
            learns: vec![noise.is_some(); parameters.len()],
            parameters: parameters.len(),
            pool,
            noise,
        }
    }

    pub fn constant(&mut self, block: &'a Block<T>) -> Var {
        self.push(Value::Given(block), None)
    }

    pub fn sparse(&mut self, matrix: &'a Csr<T>) -> Var {
        self.push(Value::Sparse(Cow::Borrowed(matrix)), None)
    }

    pub fn value(&self, x: Var) -> &Block<T> {
        self.values[x.0].dense()
    }

    pub fn is_sparse(&self, x: Var) -> bool {
        matches!(self.values[x.0], Value::Sparse(_))
    }

    /// Rows and columns.
    pub fn shape(&self, x: Var) -> (usize, usize) {
        match &self.values[x.0] {
            Value::Sparse(matrix) => (matrix.height(), matrix.width()),
            value => (value.dense().rows, value.dense().width),
        }
    }

    fn push(&mut self, value: Value<'a, T>, rule: Option<Rule<'a, T>>) -> Var {
        self.learns.push(rule.is_some());
        self.values.push(value);
        self.rules.push(rule);
        Var(self.values.len() - 1)
    }

    /// Adds the result of an operation on `arguments`. `rule` gets the result's gradient.
    fn record(
        &mut self,
        result: Block<T>,
        arguments: impl IntoIterator<Item = Var>,
        rule: impl FnOnce(&mut Backward<'_, 'a, T>, Block<T>) + 'a,
    ) -> Var {
        let learns = arguments.into_iter().any(|x| self.learns[x.0]);
        self.push(Value::Computed(result), learns.then(|| Box::new(rule) as Rule<'a, T>))
    }

    /// A block of the shape of `x`, with stale content.
    pub fn like(&mut self, x: Var) -> Block<T> {
        let (rows, width) = self.shape(x);
        self.pool.take(rows, width)
    }

    /// The gradient of each parameter, given that of `output`.
    pub fn gradients(mut self, output: Var, gradient: Block<T>) -> Vec<Option<Block<T>>> {
        let gradients = self.values.iter().map(|_| None).collect();
        let mut back = Backward { values: &self.values, learns: &self.learns, gradients, pool: self.pool };
        back.add(output, gradient);
        while back.gradients.len() > self.parameters {
            if let (Some(Some(gradient)), Some(Some(rule))) = (back.gradients.pop(), self.rules.pop()) {
                rule(&mut back, gradient);
            }
        }
        back.gradients
    }
}

impl<T: Real> Drop for Tape<'_, T> {
    fn drop(&mut self) {
        for value in self.values.drain(..) {
            if let Value::Computed(block) = value {
                self.pool.give(block);
            }
        }
    }
}

/// What a rule works with.
struct Backward<'v, 'a, T: Real> {
    values: &'v [Value<'a, T>],
    learns: &'v [bool],
    gradients: Vec<Option<Block<T>>>,
    pool: &'v mut Pool<T>,
}

impl<'v, T: Real> Backward<'v, '_, T> {
    fn value(&self, x: Var) -> &'v Block<T> {
        self.values[x.0].dense()
    }

    /// A block of the shape of `x`, with stale content.
    fn like(&mut self, x: Var) -> Block<T> {
        self.pool.take(self.value(x).rows, self.value(x).width)
    }

    /// Adds `gradient` to that of `x`.
    fn add(&mut self, x: Var, gradient: Block<T>) {
        match &mut self.gradients[x.0] {
            slot @ None if self.learns[x.0] => return *slot = Some(gradient),
            None => {}
            Some(sum) => add_scaled(sum, true, T::ONE, &gradient),
        }
        self.pool.give(gradient);
    }

    /// Lets `write` add to the gradient of `x` if its flag is set, and otherwise overwrite it.
    fn onto(&mut self, x: Var, write: impl FnOnce(&mut Block<T>, bool)) {
        if self.learns[x.0] {
            let (value, add) = (self.value(x), self.gradients[x.0].is_some());
            write(self.gradients[x.0].get_or_insert_with(|| self.pool.take(value.rows, value.width)), add);
        }
    }
}

/// Y ← cX, plus Y if `add`.
fn add_scaled<T: Real>(y: &mut Block<T>, add: bool, c: T, x: &Block<T>) {
    assert_eq!(y.as_slice().len(), x.as_slice().len());
    in_tiles(y.as_mut_slice(), 1, |first, y| {
        let pairs = y.iter_mut().zip(&x.as_slice()[first..]);
        if add { pairs.for_each(|(y, &x)| *y += c * x) } else { pairs.for_each(|(y, &x)| *y = c * x) }
    });
}
