//! The multifrontal method. For each supernode in postorder:
//!
//! 1. Add the matrix's entries, and the Schur complements that its children left, into a dense front.
//! 2. Eliminate its own columns, and store them.
//! 3. Leave the Schur complement of the other rows on a stack, for its parent.

use std::sync::Arc;

use rayon::prelude::*;

use super::front::{Diagonal, Front};
use super::symbolic::{FactorPattern, Segment};
use crate::error::Result;
use crate::linalg::pages::zeroed;
use crate::linalg::scalar::Scalar;
use crate::linalg::sparse::{Csr, SparseMatrix};
use crate::resources::Resources;

/// Cancellation is asked about before each front of at least this many rows. Smaller ones take microseconds.
const NOTICEABLE_HEIGHT: usize = 128;

/// A Hermitian matrix as a sum, so that a shift needs no copy of it. Its rows are in the order of elimination.
pub(crate) struct Sum<'a, T> {
    /// Matrices, each with its factor.
    pub terms: &'a [(&'a Csr<T>, f64)],
    /// What is added to each diagonal entry.
    pub shift: &'a (dyn Fn(usize) -> f64 + Sync),
    pub diagonal: Diagonal,
}

/// L and D of a matrix. There is no pivoting, so it is stable if that is positive definite, and otherwise as a rule.
pub(crate) struct Factor<T = f64> {
    pub pattern: Arc<FactorPattern>,
    pub(super) values: Vec<T>,
    /// The number of negative pivots. By Sylvester's law of inertia, so many eigenvalues are negative.
    pub negative_pivots: usize,
    /// The number of pivots that are 0, or not finite.
    pub null_pivots: usize,
}

impl<T> Factor<T> {
    pub fn is_positive_definite(&self) -> bool {
        self.negative_pivots + self.null_pivots == 0
    }
}

impl FactorPattern {
    /// The factor of a matrix that has no entries outside the pattern that was surveyed.
    pub fn factor<T: Scalar>(
        self: &Arc<Self>,
        matrix: &Sum<'_, T>,
        resources: &Resources,
    ) -> Result<Factor<T>> {
        let mut values = zeroed(self.entries());
        let mut rest = values.as_mut_slice();
        let mut parts: Vec<&mut [T]> = Vec::new();
        for segment in &self.segments {
            parts.extend(rest.split_off_mut(..segment.values.len()));
        }

        let of_subtree = |(segment, values): (&Segment, &mut &mut [T])| {
            let rows = segment.halo.as_ref().map_or(0, |halo| segment.columns.len() + halo.len());
            let mut worker = Worker::new(self, matrix, rows, resources);
            if segment.halo.is_some() {
                worker.run(segment, values)?;
            }
            worker.stack.shrink_to_fit();
            Ok((worker.stack, worker.negative_pivots, worker.null_pivots))
        };
        let subtrees = self.segments.par_iter().zip(&mut parts).with_max_len(1).map(of_subtree);
        let subtrees = subtrees.collect::<Result<Vec<_>>>()?;

        let mut top = Worker::new(self, matrix, self.order.nodes.len(), resources);
        for ((segment, values), (complement, negative, null)) in self.segments.iter().zip(parts).zip(subtrees)
        {
            match &segment.halo {
                None => top.run(segment, values)?,
                Some(halo) if halo.is_empty() => {}
                Some(halo) => {
                    top.stack.extend(complement);
                    top.stacked_rows.push(halo);
                }
            }
            top.negative_pivots += negative;
            top.null_pivots += null;
        }
        let Worker { negative_pivots, null_pivots, .. } = top;
        Ok(Factor { pattern: self.clone(), values, negative_pivots, null_pivots })
    }

    /// The factor of the matrix with −`scale`·`weights` off its diagonal, whose rows sum to the `excess`. Both are in the
    /// order of elimination.
    pub fn of_network(
        self: &Arc<Self>,
        weights: &Csr<f64>,
        scale: f64,
        excess: &[f64],
        resources: &Resources,
    ) -> Result<Factor> {
        self.factor(
            &Sum { terms: &[(weights, -scale)], shift: &|i| excess[i], diagonal: Diagonal::RowSums },
            resources,
        )
    }

    /// The factor of the matrix with the pattern of `matrix` and the values `entry(i, j, matrix[i][j])`, in its own order
    /// of rows. It is `None` unless that is positive definite to rounding.
    pub fn cholesky<T: Scalar>(
        self: &Arc<Self>,
        matrix: &SparseMatrix<T>,
        entry: impl Fn(usize, usize, T) -> T,
        resources: &Resources,
    ) -> Result<Option<Factor<T>>> {
        let values = matrix.entries().map(|(i, j, value)| entry(i, j, value)).collect();
        let ordered = self.order.reorder(&Csr::with_values(matrix.csr().pattern().clone(), values));
        let sum = Sum { terms: &[(&ordered, 1.0)], shift: &|_| 0.0, diagonal: Diagonal::Entries };
        Ok(Some(self.factor(&sum, resources)?).filter(Factor::is_positive_definite))
    }
}

/// Works through one subtree, or through the top.
struct Worker<'a, T> {
    pattern: &'a FactorPattern,
    matrix: &'a Sum<'a, T>,
    resources: &'a Resources,
    front: Front<T>,
    /// For each row of the present front, its place there.
    places: Vec<u32>,
    /// The lower triangles of the Schur complements that wait for their parents, and the rows of each.
    stack: Vec<T>,
    stacked_rows: Vec<&'a [u32]>,
    /// The places of a child's rows.
    child_places: Vec<u32>,
    negative_pivots: usize,
    null_pivots: usize,
}

impl<'a, T: Scalar> Worker<'a, T> {
    fn new(
        pattern: &'a FactorPattern,
        matrix: &'a Sum<'a, T>,
        rows: usize,
        resources: &'a Resources,
    ) -> Self {
        Self {
            pattern,
            matrix,
            resources,
            front: Front::new(matrix.diagonal),
            places: vec![0; rows],
            stack: Vec::new(),
            stacked_rows: Vec::new(),
            child_places: Vec::new(),
            negative_pivots: 0,
            null_pivots: 0,
        }
    }

    fn run(&mut self, segment: &Segment, mut values: &mut [T]) -> Result<()> {
        let mut all_rows = &self.pattern.rows[segment.rows.clone()];
        let mut first_column = segment.columns.start;
        for node in &self.pattern.supernodes[segment.supernodes.clone()] {
            let (width, height) = (node.width as usize, node.height as usize);
            if height >= NOTICEABLE_HEIGHT {
                self.resources.check_cancelled()?;
            }
            let rows = all_rows.split_off(..height).expect("each supernode has its rows");
            for (place, &row) in rows.iter().enumerate() {
                self.places[row as usize] = place as u32;
            }
            self.front.clear(height);
            for c in 0..width {
                self.add_matrix_column(segment, first_column + c, c);
            }
            while let Some(child_rows) = self.stacked_rows.pop_if(|child| child[0] <= rows[width - 1]) {
                self.add_child(child_rows);
            }

            self.front.eliminate(width);
            self.front.store(values.split_off_mut(..node.entries()).expect("each supernode has its values"));
            for &pivot in self.front.pivots() {
                self.negative_pivots += usize::from(pivot < 0.0);
                self.null_pivots += usize::from(!pivot.is_normal());
            }

            for j in width..height {
                self.stack.extend_from_slice(&self.front.column(j)[j..]);
            }
            if height > width {
                self.stacked_rows.push(&rows[width..]);
            }
            first_column += width;
        }
        Ok(())
    }

    /// Adds column `j` of the matrix, from its diagonal down, to the front's column at this `place`.
    fn add_matrix_column(&mut self, segment: &Segment, j: usize, place: usize) {
        let column = self.front.column(place);
        column[place] += T::from((self.matrix.shift)(j));
        for &(term, factor) in self.matrix.terms {
            // The rows of a Hermitian matrix are the conjugates of its columns.
            for (i, value) in term.row(j).filter(|&(i, _)| i >= j) {
                column[self.places[segment.stored_row(i)] as usize] += value.conjugate().times(factor);
            }
        }
    }

    /// Moves the last Schur complement on the stack, which has these `rows`, into the front.
    fn add_child(&mut self, rows: &[u32]) {
        self.child_places.clear();
        self.child_places.extend(rows.iter().map(|&row| self.places[row as usize]));
        let start = self.stack.len() - rows.len() * (rows.len() + 1) / 2;
        let mut values = &self.stack[start..];
        for (j, &place) in self.child_places.iter().enumerate() {
            let column = self.front.column(place as usize);
            for (&i, &value) in self.child_places[j..].iter().zip(values) {
                column[i as usize] += value;
            }
            values = &values[rows.len() - j..];
        }
        self.stack.truncate(start);
    }
}
