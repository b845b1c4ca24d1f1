//! The matrix that enters a network.

use crate::linalg::Block;
use crate::linalg::{Csr, Real};
use crate::nn::tape::{Tape, Var};

/// Encoded features, with a row per node. Before signals are batched, it has a row per signal.
pub(crate) enum Inputs<T> {
    Sparse(Csr<T>),
    Dense(Block<T>),
}

impl<T: Real> Inputs<T> {
    pub fn width(&self) -> usize {
        match self {
            Self::Sparse(x) => x.width(),
            Self::Dense(x) => x.width,
        }
    }

    /// The `signals` in these rows as one channel, in which each node has a consecutive entry for each signal.
    pub fn signals_by_node(&self, signals: &[usize]) -> Self {
        let count = signals.len();
        let mut channel = Block::zeros(count * self.width(), 1);
        let entries = channel.as_mut_slice();
        for (position, &signal) in signals.iter().enumerate() {
            match self {
                Self::Sparse(x) => {
                    for (node, value) in x.row(signal) {
                        entries[node * count + position] = value;
                    }
                }
                Self::Dense(x) => {
                    for (node, &value) in x.row(signal).iter().enumerate() {
                        entries[node * count + position] = value;
                    }
                }
            }
        }
        Self::Dense(channel)
    }

    /// These `rows`, in this order.
    pub fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Sparse(x) => Self::Sparse(Csr::from_rows(x.width(), rows.iter().map(|&i| x.row(i)))),
            Self::Dense(x) => {
                let mut selected = Block::zeros(rows.len(), x.width);
                for (row, &i) in selected.as_mut_slice().chunks_exact_mut(x.width).zip(rows) {
                    row.copy_from_slice(x.row(i));
                }
                Self::Dense(selected)
            }
        }
    }

    /// Copies row `i` to a `row` that is 0 so far.
    pub fn write_row(&self, i: usize, row: &mut [T]) {
        match self {
            Self::Sparse(x) => x.row(i).for_each(|(j, value)| row[j] = value),
            Self::Dense(x) => row.copy_from_slice(x.row(i)),
        }
    }

    /// Puts the matrix on a tape as a constant.
    pub fn on_tape<'a>(&'a self, tape: &mut Tape<'a, T>) -> Var {
        match self {
            Self::Sparse(x) => tape.sparse(x),
            Self::Dense(x) => tape.constant(x),
        }
    }
}
