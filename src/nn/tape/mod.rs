//! Reverse-mode automatic differentiation. Each operation computes its value at once, and records on the tape a
//! backward rule, which takes the gradient of its result to the gradients of its arguments.
//!
//! A value is a row-major matrix with a column per channel. For a batch of signals on one graph, each node has
//! several consecutive rows, one per signal. Operations on the graph treat those as one long row for the node.
//!
//! In the operations, `x` and `y` are the argument and the result, `g` is the gradient of the result, and `dx` is
//! the gradient of `x`.

mod affine;
#[cfg(test)]
pub(super) mod check;
mod dropout;
mod graph;
mod linear;
mod max_pool;
mod norm;
mod pointwise;
mod pool;
mod rectifier;
mod shape;
mod standardize;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub(super) use affine::Affine;
pub(super) use graph::Propagator;
pub(super) use norm::{Activation, Normalization, RunningMoments};
pub(super) use pool::BlockPool;

use crate::linalg::Block;
use crate::linalg::{Csr, Real, in_tiles};

/// The index of a value on the tape. The first values are the network's parameters, in their order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Var(pub usize);

enum Value<'a, T: Real> {
    /// The result of an operation. It goes back to the pool when the tape is dropped.
    Computed(Block<T>),
    /// A parameter or a constant.
    Borrowed(&'a Block<T>),
    /// Input features, which have no gradient.
    Sparse(Cow<'a, Csr<T>>),
    /// A result that nothing needs any more, whose block has gone back to the pool.
    Released,
}

impl<T: Real> Value<'_, T> {
    fn dense(&self) -> &Block<T> {
        match self {
            Self::Computed(block) => block,
            Self::Borrowed(block) => block,
            Self::Sparse(_) => unreachable!("sparse features meet a weight before anything else"),
            Self::Released => unreachable!("a released value is not used again"),
        }
    }
}

/// Takes the gradient of an operation's result, and adds to the gradients of its arguments.
type BackwardRule<'a, T> = Box<dyn FnOnce(&mut Backward<'_, 'a, T>, Block<T>) + 'a>;

/// The record of one forward pass. Its three lists are indexed by [`Var`].
pub(crate) struct Tape<'a, T: Real> {
    values: Vec<Value<'a, T>>,
    rules: Vec<Option<BackwardRule<'a, T>>>,
    /// Whether a value depends on a parameter that is being trained.
    needs_gradient: Vec<bool>,
    parameter_count: usize,
    pool: &'a mut BlockPool<T>,
    /// The seed of this pass's random choices. Only a training pass has one.
    training_seed: Option<u64>,
    /// The steps that were done within larger operations, and so have no value on the tape. Dropout counts them, so that
    /// its masks do not depend on which steps are fused.
    fused_steps: usize,
}

impl<'a, T: Real> Tape<'a, T> {
    /// A tape for a training pass, which keeps backward rules and draws its dropout from `seed`.
    pub fn for_training(parameters: &'a [Block<T>], pool: &'a mut BlockPool<T>, seed: u64) -> Self {
        Self::new(parameters, pool, Some(seed))
    }

    /// A tape that only computes values: nothing drops out, and no rule is kept.
    pub fn for_evaluation(parameters: &'a [Block<T>], pool: &'a mut BlockPool<T>) -> Self {
        Self::new(parameters, pool, None)
    }

    fn new(parameters: &'a [Block<T>], pool: &'a mut BlockPool<T>, training_seed: Option<u64>) -> Self {
        Self {
            values: parameters.iter().map(Value::Borrowed).collect(),
            rules: parameters.iter().map(|_| None).collect(),
            needs_gradient: vec![training_seed.is_some(); parameters.len()],
            parameter_count: parameters.len(),
            pool,
            training_seed,
            fused_steps: 0,
        }
    }

    /// Adds a dense value that has no gradient.
    pub fn constant(&mut self, block: &'a Block<T>) -> Var {
        self.push(Value::Borrowed(block), None)
    }

    /// Adds a sparse value, which has no gradient.
    pub fn sparse(&mut self, matrix: &'a Csr<T>) -> Var {
        self.push(Value::Sparse(Cow::Borrowed(matrix)), None)
    }

    /// The entries of `x`, which must be dense.
    pub fn value(&self, x: Var) -> &Block<T> {
        self.values[x.0].dense()
    }

    pub fn is_sparse(&self, x: Var) -> bool {
        matches!(self.values[x.0], Value::Sparse(_))
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self, x: Var) -> (usize, usize) {
        match &self.values[x.0] {
            Value::Sparse(matrix) => (matrix.height(), matrix.width()),
            value => (value.dense().rows, value.dense().width),
        }
    }

    pub fn rows(&self, x: Var) -> usize {
        self.shape(x).0
    }

    pub fn width(&self, x: Var) -> usize {
        self.shape(x).1
    }

    /// A block of the shape of `x`, with stale content.
    pub fn block_like(&mut self, x: Var) -> Block<T> {
        let (rows, width) = self.shape(x);
        self.pool.take(rows, width)
    }

    /// Outside training, gives back the blocks of all results but those that are still `needed`. The next operations
    /// then write to memory that is in the cache. In training, the backward pass needs them all.
    pub fn release_all_but(&mut self, needed: &[Option<Var>]) {
        if self.training_seed.is_some() {
            return;
        }
        for (index, value) in self.values.iter_mut().enumerate() {
            let is_needed = needed.iter().flatten().any(|x| x.0 == index);
            if matches!(value, Value::Computed(_))
                && !is_needed
                && let Value::Computed(block) = std::mem::replace(value, Value::Released)
            {
                self.pool.give(block);
            }
        }
    }

    /// The backward pass: given the gradient of `output`, the gradient of each parameter that it depends on.
    pub fn gradients(mut self, output: Var, gradient: Block<T>) -> Vec<Option<Block<T>>> {
        let mut back = Backward {
            values: &self.values,
            needs_gradient: &self.needs_gradient,
            gradients: self.values.iter().map(|_| None).collect(),
            pool: self.pool,
        };
        back.add(output, gradient);
        // Only later values use a value, so its gradient is complete once it is the last in the list.
        while back.gradients.len() > self.parameter_count {
            let gradient = back.gradients.pop().flatten();
            let rule = self.rules.pop().flatten();
            if let (Some(gradient), Some(rule)) = (gradient, rule) {
                rule(&mut back, gradient);
            }
        }
        back.gradients
    }

    /// The index that the next value will get, for a backward rule that reads its operation's result.
    fn next_var(&self) -> Var {
        Var(self.values.len())
    }

    /// Notes that the next operation does this many `steps` in addition to its own.
    fn count_fused(&mut self, steps: usize) {
        self.fused_steps += steps;
    }

    fn push(&mut self, value: Value<'a, T>, rule: Option<BackwardRule<'a, T>>) -> Var {
        let var = self.next_var();
        self.needs_gradient.push(rule.is_some());
        self.values.push(value);
        self.rules.push(rule);
        var
    }

    /// Adds the result of an operation. Its backward `rule` is kept only if an argument needs a gradient.
    fn record(
        &mut self,
        result: Block<T>,
        arguments: impl IntoIterator<Item = Var>,
        rule: impl FnOnce(&mut Backward<'_, 'a, T>, Block<T>) + 'a,
    ) -> Var {
        if arguments.into_iter().any(|x| self.needs_gradient[x.0]) {
            self.push(Value::Computed(result), Some(Box::new(rule)))
        } else {
            self.push(Value::Computed(result), None)
        }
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

/// The state of the backward pass, which each rule works on.
struct Backward<'v, 'a, T: Real> {
    values: &'v [Value<'a, T>],
    needs_gradient: &'v [bool],
    /// Each value's gradient so far. `None` stands for zero.
    gradients: Vec<Option<Block<T>>>,
    pool: &'v mut BlockPool<T>,
}

impl<'v, T: Real> Backward<'v, '_, T> {
    /// The entries that `x` had in the forward pass.
    fn value(&self, x: Var) -> &'v Block<T> {
        self.values[x.0].dense()
    }

    /// A block of the shape of `x`, with stale content.
    fn block_like(&mut self, x: Var) -> Block<T> {
        self.pool.take(self.value(x).rows, self.value(x).width)
    }

    /// Adds `gradient` to the gradient of `x`. The first contribution is moved in without a copy.
    fn add(&mut self, x: Var, gradient: Block<T>) {
        if let Some(sum) = &mut self.gradients[x.0] {
            add_scaled(sum, true, T::ONE, &gradient);
            self.pool.give(gradient);
        } else if self.needs_gradient[x.0] {
            self.gradients[x.0] = Some(gradient);
        } else {
            self.pool.give(gradient);
        }
    }

    /// Lets `write(dx, add)` contribute to the gradient of `x`, if `x` needs one. When `add` is false, `dx` is a
    /// new block with stale content, which `write` must overwrite. That saves a pass to fill it with zeros.
    fn accumulate(&mut self, x: Var, write: impl FnOnce(&mut Block<T>, bool)) {
        if !self.needs_gradient[x.0] {
            return;
        }
        let value = self.value(x);
        let add = self.gradients[x.0].is_some();
        let dx = self.gradients[x.0].get_or_insert_with(|| self.pool.take(value.rows, value.width));
        write(dx, add);
    }

    /// Adds to the gradient of `x` the `partial_sums`, which hold one or more copies of its shape end to end.
    fn add_partial_sums(&mut self, x: Var, partial_sums: &[T]) {
        self.accumulate(x, |dx, add| {
            let sums = totals(partial_sums, dx.rows * dx.width);
            for (dx, sum) in dx.as_mut_slice().iter_mut().zip(sums) {
                *dx = if add { *dx + sum } else { sum };
            }
        });
    }
}

/// The column sums of `partial_sums`, read as a row-major matrix of this `width`.
fn totals<T: Real>(partial_sums: &[T], width: usize) -> impl Iterator<Item = T> {
    (0..width).map(move |j| partial_sums[j..].iter().step_by(width).fold(T::ZERO, |sum, &part| sum + part))
}

/// Y ← cX, plus Y if `add`.
fn add_scaled<T: Real>(y: &mut Block<T>, add: bool, c: T, x: &Block<T>) {
    assert_eq!(y.as_slice().len(), x.as_slice().len());
    in_tiles(y.as_mut_slice(), 1, |first, y| {
        let pairs = y.iter_mut().zip(&x.as_slice()[first..]);
        if add {
            for (y, &x) in pairs {
                *y += c * x;
            }
        } else {
            for (y, &x) in pairs {
                *y = c * x;
            }
        }
    });
}
