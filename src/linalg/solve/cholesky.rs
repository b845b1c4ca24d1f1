//! Sparse Cholesky factors B = LLᴴ, by faer. Their size is known before they are computed.

use std::sync::Arc;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::cholesky::{
    LltRef, SymbolicCholesky, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Conj, MatMut, Par, Side};
use rayon::prelude::*;

use crate::linalg::products::threads_for;
use crate::linalg::scalar::Scalar;
use crate::linalg::sparse::{Pattern, SparseMatrix};

/// Where a factor has entries, after a fill-reducing ordering. Matrices with the same pattern share it.
pub(crate) struct FactorPattern {
    /// The matrix's column indices, in the type that faer takes.
    indices: Vec<usize>,
    symbolic: Arc<SymbolicCholesky<usize>>,
}

/// A symmetric pattern's compressed rows, read as the compressed columns that faer takes.
fn as_columns<'a>(pattern: &'a Pattern, indices: &'a [usize]) -> SymbolicSparseColMatRef<'a, usize> {
    SymbolicSparseColMatRef::new_checked(pattern.height(), pattern.height(), pattern.offsets(), None, indices)
}

impl FactorPattern {
    /// Orders the rows by approximate minimum degree. It gives `None` if memory runs out.
    pub fn of<T: Scalar>(matrix: &SparseMatrix<T>) -> Option<Self> {
        let indices: Vec<usize> = matrix.pattern().columns().iter().map(|&j| j as usize).collect();
        let columns = as_columns(matrix.pattern(), &indices);
        let symbolic =
            factorize_symbolic_cholesky(columns, Side::Upper, SymmetricOrdering::Amd, Default::default());
        Some(Self { symbolic: Arc::new(symbolic.ok()?), indices })
    }

    /// The number of entries that a factor will have.
    pub fn entries(&self) -> usize {
        self.symbolic.len_val()
    }

    /// The rows in the order of their elimination.
    pub fn order(&self) -> Vec<usize> {
        self.symbolic
            .perm()
            .map_or_else(|| (0..self.symbolic.nrows()).collect(), |order| order.arrays().0.to_vec())
    }

    /// The factor of the matrix with the pattern of `matrix` and the values `entry(i, j, matrix[i][j])`. It gives
    /// `None` if that is not positive definite to rounding, or if memory runs out.
    pub fn factor<T: Scalar>(
        &self,
        matrix: &SparseMatrix<T>,
        entry: impl Fn(usize, usize, T) -> T,
    ) -> Option<Factor<T>> {
        // The rows of a Hermitian matrix are the conjugates of its columns.
        let entries: Vec<T> = matrix.entries().map(|(i, j, value)| entry(i, j, value).conjugate()).collect();
        self.factor_entries(SparseColMatRef::new(as_columns(matrix.pattern(), &self.indices), &entries))
    }

    fn factor_entries<T: Scalar>(&self, matrix: SparseColMatRef<'_, usize, T>) -> Option<Factor<T>> {
        let threads = threads_for(self.entries());
        let needed = self.symbolic.factorize_numeric_llt_scratch::<T>(threads, Default::default());
        let mut scratch = MemBuffer::try_new(needed).ok()?;
        let mut values = vec![T::ZERO; self.entries()];
        let outcome = self.symbolic.factorize_numeric_llt(
            &mut values,
            matrix,
            Side::Upper,
            Default::default(),
            threads,
            MemStack::new(&mut scratch),
            Default::default(),
        );
        outcome.is_ok().then(|| Factor { symbolic: self.symbolic.clone(), values })
    }
}

/// The Cholesky factor of a matrix B.
pub(crate) struct Factor<T> {
    symbolic: Arc<SymbolicCholesky<usize>>,
    values: Vec<T>,
}

impl<T: Scalar> Factor<T> {
    /// X ← B⁻¹X, with the columns shared among threads.
    pub fn solve(&self, x: MatMut<'_, T>) {
        let columns_per_thread = x.ncols().div_ceil(rayon::current_num_threads());
        x.par_col_chunks_mut(columns_per_thread).for_each(|columns| {
            let mut scratch =
                MemBuffer::new(self.symbolic.solve_in_place_scratch::<T>(columns.ncols(), Par::Seq));
            let factor = LltRef::new(&self.symbolic, &self.values);
            factor.solve_in_place_with_conj(Conj::No, columns, Par::Seq, MemStack::new(&mut scratch));
        });
    }
}
