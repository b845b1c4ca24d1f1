//! An operator from a function that multiplies one vector.

use std::fmt;

use rayon::prelude::*;

use super::linear::{LinearOperator, check_shapes};
use crate::error::Result;
use crate::linalg::block::{Block, TILE};
use crate::linalg::recurrence::Step;
use crate::linalg::scalar::Element;

/// A matrix-free operator, given by a function that computes y = Mx for one vector.
///
/// The function gets x, and a y that is all zeros. It is called for several vectors at once on different threads.
/// To work on all the signals of a node together, which is faster, implement [`LinearOperator`] instead.
#[derive(Clone)]
pub struct FnOperator<F> {
    size: usize,
    bound: f64,
    multiply: F,
}

impl<F> FnOperator<F> {
    /// The operator on vectors of this `size`, whose eigenvalues lie from 0 to `bound`.
    pub fn new<T: Element>(size: usize, bound: f64, multiply: F) -> Self
    where
        F: Fn(&[T], &mut [T]) + Sync,
    {
        Self { size, bound, multiply }
    }
}

impl<F> fmt::Debug for FnOperator<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FnOperator")
            .field("size", &self.size)
            .field("bound", &self.bound)
            .finish_non_exhaustive()
    }
}

impl<T: Element, F: Fn(&[T], &mut [T]) + Sync> LinearOperator<T> for FnOperator<F> {
    fn size(&self) -> usize {
        self.size
    }

    fn bound(&self) -> f64 {
        self.bound
    }

    fn step(&self, step: Step, x: &Block<T>, y: &mut Block<T>) -> Result<()> {
        check_shapes(self.size, x, y)?;
        if x.width > 0 {
            step_by_columns(&self.multiply, step, x, y);
        }
        Ok(())
    }
}

fn step_by_columns<T: Element>(
    multiply: &(dyn Fn(&[T], &mut [T]) + Sync),
    step: Step,
    x: &Block<T>,
    y: &mut Block<T>,
) {
    let product_of_column = |j: usize| {
        let column: Vec<T> = x.each_row().map(|row| row[j]).collect();
        let mut product = vec![T::zeroed(); x.rows];
        multiply(&column, &mut product);
        product
    };
    let products: Vec<Vec<T>> = (0..x.width).into_par_iter().map(product_of_column).collect();
    let rows = y.as_mut_slice().par_chunks_mut(x.width).enumerate().with_min_len(TILE);
    rows.for_each(|(i, row)| {
        for ((entry, &input), product) in row.iter_mut().zip(x.row(i)).zip(&products) {
            *entry = step.combine(product[i], input, *entry);
        }
    });
}
