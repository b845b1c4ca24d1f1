//! A graph's matrices by name: adjacency, degrees, Laplacians, and the normalizations that lead to GCN.

use num_complex::Complex64;

use super::{Graph, Laplacian, Weights, magnetic};
use crate::error::{Error, Result};
use crate::linalg::recurrence::RowFactors;
use crate::linalg::{Scalar, SparseMatrix};
use crate::named::named_enum;
use crate::note::Noted;

named_enum! {
    /// A matrix made from Ã = A + λI and the diagonal D̃ of the row sums of |Ã|. In an inverse power
    /// of D̃, a node of degree 0 gets 0.
    pub enum Operator {
        /// Ã.
        Adjacency = "adjacency",
        /// D̃.
        Degree = "degree",
        /// The column sums of |Ã| on the diagonal.
        InDegree = "in-degree",
        /// L = D̃ − Ã.
        Combinatorial = "combinatorial",
        /// D̃^-½ L D̃^-½.
        Normalized = "normalized",
        /// D̃⁻¹ L.
        RandomWalk = "random-walk",
        /// D̃⁻¹ Ã, the mean over a node's neighbours.
        Mean = "mean",
        /// D̃⁻¹ Ã D̃⁻¹.
        TwoSided = "two-sided",
        /// Â = D̃^-½ Ã D̃^-½, the operator of Kipf and Welling's GCN.
        Gcn = "gcn",
    }
}

impl Operator {
    /// The usual λ: 1 for [`Mean`](Self::Mean), [`TwoSided`](Self::TwoSided) and
    /// [`Gcn`](Self::Gcn), otherwise 0.
    pub fn default_loop_weight(self) -> f64 {
        if matches!(self, Self::Mean | Self::TwoSided | Self::Gcn) { 1.0 } else { 0.0 }
    }
}

impl From<Laplacian> for Operator {
    fn from(kind: Laplacian) -> Self {
        match kind {
            Laplacian::Normalized => Self::Normalized,
            Laplacian::Combinatorial => Self::Combinatorial,
            Laplacian::RandomWalk => Self::RandomWalk,
        }
    }
}

impl Graph {
    /// One of the graph's matrices, with the usual self-loops. Direction is kept.
    ///
    /// ```
    /// use spectral_gcn::{Graph, Operator};
    ///
    /// let gcn = Graph::from_edges(3, [(0, 1), (1, 2)])?.matrix(Operator::Gcn)?;
    /// assert_eq!(gcn.get(0, 0), 0.5);
    /// # Ok::<(), spectral_gcn::Error>(())
    /// ```
    pub fn matrix(&self, operator: Operator) -> Result<SparseMatrix> {
        self.matrix_with(operator, operator.default_loop_weight())
    }

    /// One of the graph's matrices, made from A + `loop_weight`·I.
    pub fn matrix_with(&self, operator: Operator, loop_weight: f64) -> Result<SparseMatrix> {
        finite(self.with_loops(loop_weight)?.weights.matrix(operator))
    }

    /// [`matrix_with`](Self::matrix_with), with the Hermitian matrix of
    /// [`magnetic_laplacian`](Self::magnetic_laplacian) in place of A.
    pub fn magnetic_matrix(
        &self,
        operator: Operator,
        loop_weight: f64,
        charge: f64,
    ) -> Result<Noted<SparseMatrix<Complex64>>> {
        let Noted { value: weights, notes } = magnetic::hermitian(&self.with_loops(loop_weight)?, charge)?;
        Ok(Noted { value: finite(weights.matrix(operator))?, notes })
    }
}

/// One row of a matrix M = R⁻¹(diag(a) + diag(b)·W)R, for the edges W between different nodes and a diagonal R. In that form
/// a product reads the edges as they are stored, and a power applies R only at its two ends.
#[derive(Clone, Copy)]
pub(crate) struct RowForm {
    /// a and b.
    pub factors: RowFactors<f64>,
    /// The entries of R and of R⁻¹. Both are 0 where a directed graph's node has the degree 0.
    pub inward: f64,
    pub outward: f64,
}

impl RowForm {
    /// The row of a node whose edges to others weigh `outflow` in all. For [`Operator::InDegree`], those from others.
    pub fn of(operator: Operator, outflow: f64, self_loop: f64, is_directed: bool) -> Self {
        use Operator::*;
        let degree = outflow + self_loop.abs();
        let inverse = if degree == 0.0 { 0.0 } else { degree.recip() };
        let of_laplacian = outflow + (self_loop.abs() - self_loop);
        let (diagonal, neighbors) = match operator {
            Adjacency => (self_loop, 1.0),
            Degree | InDegree => (degree, 0.0),
            Combinatorial => (of_laplacian, -1.0),
            Normalized | RandomWalk => (of_laplacian * inverse, -inverse),
            Mean | Gcn => (self_loop * inverse, inverse),
            TwoSided => (self_loop * inverse * inverse, inverse * inverse),
        };
        let outward = match operator {
            Normalized | Gcn | TwoSided if degree == 0.0 => f64::from(!is_directed),
            Normalized | Gcn => degree.sqrt(),
            TwoSided => degree,
            _ => 1.0,
        };
        let inward = if outward == 0.0 { 0.0 } else { outward.recip() };
        Self { factors: RowFactors { diagonal, neighbors }, inward, outward }
    }
}

impl Graph {
    /// Each row of the matrix that `operator` names, made from A as it stands. The graph must not be a mesh.
    pub(crate) fn row_forms(&self, operator: Operator) -> impl Fn(usize) -> RowForm + Sync {
        let in_degrees = (operator == Operator::InDegree).then(|| self.in_degrees());
        move |i| match &in_degrees {
            Some(degrees) => RowForm::of(operator, degrees[i], 0.0, self.directed),
            None => RowForm::of(operator, self.weights.outflow(i), self.weights.loops[i], self.directed),
        }
    }
}

/// Passes a matrix on, unless an entry has overflowed.
fn finite<T: Scalar>(matrix: SparseMatrix<T>) -> Result<SparseMatrix<T>> {
    if matrix.entries().all(|(_, _, value)| value.modulus().is_finite()) {
        return Ok(matrix);
    }
    Err(Error::Numerical(
        "dividing by these degrees overflows; multiply the weights by a common factor".into(),
    ))
}

impl<T: Scalar> Weights<T> {
    /// The matrix that `operator` names. Each row is taken from D, A or D − A, and then divided by degrees.
    pub fn matrix(&self, operator: Operator) -> SparseMatrix<T> {
        use Operator::*;
        let degrees = match operator {
            InDegree => self.in_degrees(),
            Normalized | RandomWalk => self.masses(),
            _ => self.degrees(),
        };
        SparseMatrix::from_rows(degrees.len(), |i, row| {
            match operator {
                Degree | InDegree => row.push((i, T::from(degrees[i]))),
                Adjacency | Mean | TwoSided | Gcn => row.extend(self.row(i)),
                Combinatorial | Normalized | RandomWalk => {
                    row.push((i, T::from(self.laplacian_diagonal(i))));
                    row.extend(self.between.row(i).map(|(j, weight)| (j, -weight)));
                }
            }
            for (j, value) in row.iter_mut() {
                *value = divided_by_degrees(operator, *value, &degrees, i, *j);
            }
        })
    }
}

/// The `value` at (i, j), divided by the degrees of i and j as `operator` prescribes. Dividing by 0 gives 0.
#[inline]
fn divided_by_degrees<T: Scalar>(operator: Operator, value: T, degrees: &[f64], i: usize, j: usize) -> T {
    use Operator::*;
    match operator {
        Adjacency | Degree | InDegree | Combinatorial => value,
        RandomWalk | Mean if degrees[i] == 0.0 => T::ZERO,
        RandomWalk | Mean => value.over(degrees[i]),
        Normalized | Gcn | TwoSided if degrees[i] == 0.0 || degrees[j] == 0.0 => T::ZERO,
        Normalized | Gcn => value.over(geometric_mean(degrees[i], degrees[j])),
        // The larger degree goes first, so that (i, j) and (j, i) round alike.
        TwoSided => value.over(degrees[i].max(degrees[j])).over(degrees[i].min(degrees[j])),
    }
}

/// √(ab), exact for a = b and safe where ab is out of range.
pub(crate) fn geometric_mean(a: f64, b: f64) -> f64 {
    if a == b { a } else { a.sqrt() * b.sqrt() }
}
