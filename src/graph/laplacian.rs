//! The Laplacian that spectral methods work on, together with the graph it came from.

use std::sync::OnceLock;

use faer::{Mat, MatRef};
use num_complex::Complex64;

use super::matrices::geometric_mean;
use super::{Graph, Nodes, Weights, magnetic};
use crate::error::Result;
use crate::linalg::operator::LinearOperator;
use crate::linalg::recurrence::{Recurrence, Step};
use crate::linalg::{Block, Scalar, SparseMatrix, tabulate};
use crate::named::named_enum;
use crate::note::{Note, Noted};
use crate::option::CHARGE;

named_enum! {
    /// Which Laplacian. D is diagonal with the row sums of |A|, and a node of degree 0 gets 0 in
    /// its inverse powers, so an isolated node always has the eigenvalue 0.
    ///
    /// On a [`Mesh`](super::Mesh), D − A is the stiffness matrix, and the areas take the place of D in the inverse powers.
    #[derive(Default)]
    pub enum Laplacian {
        /// D^-½ (D − A) D^-½, whose eigenvalues lie in 0…2.
        #[default]
        Normalized = "normalized",
        /// D − A.
        Combinatorial = "combinatorial",
        /// D⁻¹ (D − A), which has the eigenvalues of the normalized one.
        RandomWalk = "random-walk",
    }
}

/// A graph's Laplacian: real, or complex for the magnetic one. It shares the graph's memory.
///
/// ```
/// use spectral_gcn::{Graph, Laplacian};
///
/// let laplacian = Graph::from_edges(3, [(0, 1), (1, 2)])?.laplacian(Laplacian::Combinatorial);
/// assert_eq!(laplacian.to_sparse().get(1, 1), 2.0);
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LaplacianMatrix<T = f64> {
    graph: Graph,
    kind: Laplacian,
    charge: Option<f64>,
    weights: Weights<T>,
    /// The diagonal M in L = M^-½ (D − A) M^-½: the degrees or areas, or 1 where nothing is divided.
    mass: Vec<f64>,
    diagonal: Vec<f64>,
    notes: Vec<Note>,
    /// The matrix entry by entry, once it has been asked for.
    sparse: OnceLock<SparseMatrix<T>>,
}

impl Graph {
    /// The Laplacian that suits it: the normalized one, or for a mesh the random-walk one, which is the surface's
    /// Laplace–Beltrami operator.
    pub fn usual_laplacian(&self) -> Laplacian {
        if self.areas().is_some() { Laplacian::RandomWalk } else { Laplacian::default() }
    }

    /// The Laplacian of the undirected graph; see [`to_undirected`](Self::to_undirected).
    pub fn laplacian(&self, kind: Laplacian) -> LaplacianMatrix {
        let graph = self.to_undirected();
        let mut notes = Vec::new();
        if self.directed {
            notes.push(Note::remark(format!(
                "the graph is directed, and its undirected version is used; {} keeps the direction",
                CHARGE.set_to(0.25)
            )));
        }
        LaplacianMatrix::new(&graph, kind, None, Noted { value: graph.weights.clone(), notes })
    }

    /// The magnetic Laplacian, which keeps direction as a phase. It puts the Hermitian
    /// H = ½(A + Aᵀ) ⊙ exp(iΘ) in place of A, where a one-way edge turns by 2π·`charge`.
    pub fn magnetic_laplacian(&self, kind: Laplacian, charge: f64) -> Result<LaplacianMatrix<Complex64>> {
        Ok(LaplacianMatrix::new(self, kind, Some(charge), magnetic::hermitian(self, charge)?))
    }
}

impl<T: Scalar> LaplacianMatrix<T> {
    fn new(graph: &Graph, kind: Laplacian, charge: Option<f64>, weights: Noted<Weights<T>>) -> Self {
        let Noted { value: weights, mut notes } = weights;
        if graph.is_signed() {
            notes.push(Note::remark(
                "some weights are negative, so this is the signed Laplacian: degrees add up |weight|",
            ));
            notes.extend(graph.warning_if_laplacian());
        }
        let mut mass = weights.masses();
        for degree in &mut mass {
            if kind == Laplacian::Combinatorial || *degree == 0.0 {
                *degree = 1.0;
            }
        }
        let diagonal = tabulate(mass.len(), |i| weights.laplacian_diagonal(i) / mass[i]);
        Self { graph: graph.clone(), kind, charge, weights, mass, diagonal, notes, sparse: OnceLock::new() }
    }

    /// Which of the three Laplacians this is.
    pub fn kind(&self) -> Laplacian {
        self.kind
    }

    /// The charge, if this is a magnetic Laplacian.
    pub fn charge(&self) -> Option<f64> {
        self.charge
    }

    /// The graph's nodes.
    pub fn nodes(&self) -> &Nodes {
        self.graph.nodes()
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.mass.len()
    }

    /// The b of a Chebyshev series Σ cⱼTⱼ(2λ/b − 1), which no eigenvalue exceeds: 2 for the normalized
    /// and random-walk Laplacians, twice the largest degree for D − A, and 1 without edges. On a mesh it is Gershgorin's bound.
    pub fn bound(&self) -> f64 {
        if self.edges().nonzeros() == 0 && self.loops().iter().all(|&weight| weight == 0.0) {
            return 1.0;
        }
        if self.is_of_mesh() {
            return (0..self.size()).map(|i| self.row_bound(i)).fold(f64::MIN_POSITIVE, f64::max);
        }
        match self.kind {
            Laplacian::Combinatorial => 2.0 * self.weights.degrees().into_iter().fold(0.0, f64::max),
            Laplacian::Normalized | Laplacian::RandomWalk => 2.0,
        }
    }

    /// The tightest bound that the diagonal proves. Heavy self-loops put it far below [`Self::bound`].
    pub(crate) fn tight_bound(&self) -> f64 {
        if self.is_of_mesh() {
            return self.bound();
        }
        let norm = self.norm();
        // The zero matrix still needs an interval for its polynomials.
        let proven = if norm > 0.0 { 2.0 * norm } else { 1.0 };
        proven.min(self.bound())
    }

    /// The upper end of row i's Gershgorin disc in M⁻¹(D − A). Only a mesh's can exceed twice the diagonal.
    pub(crate) fn row_bound(&self, i: usize) -> f64 {
        if self.is_of_mesh() {
            self.diagonal[i] + self.weights.outflow(i) / self.mass[i]
        } else {
            2.0 * self.diagonal[i]
        }
    }

    pub(crate) fn is_of_mesh(&self) -> bool {
        self.weights.areas.is_some()
    }

    /// What was assumed in making it: dropped direction, negative weights, cancelled pairs.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The matrix, entry by entry.
    pub fn to_sparse(&self) -> SparseMatrix<T> {
        self.sparse().clone()
    }

    fn sparse(&self) -> &SparseMatrix<T> {
        if let Some(matrix) = self.sparse.get() {
            return matrix;
        }
        // Made outside the cell's lock, since a thread that waits for others may take up work that asks again.
        let matrix = self.weights.matrix(self.kind.into());
        self.sparse.get_or_init(|| matrix)
    }

    /// L·X, for signals in the columns of X. The first call writes the matrix out, and later ones reuse it.
    pub fn apply(&self, signals: MatRef<'_, T>) -> Result<Mat<T>> {
        self.sparse().apply(signals)
    }

    pub(crate) fn graph(&self) -> &Graph {
        &self.graph
    }

    /// A without its diagonal.
    pub(crate) fn edges(&self) -> &SparseMatrix<T> {
        &self.weights.between
    }

    /// The diagonal of A.
    pub(crate) fn loops(&self) -> &[f64] {
        &self.weights.loops
    }

    pub(crate) fn mass(&self) -> &[f64] {
        &self.mass
    }

    /// The diagonal of L.
    pub(crate) fn diagonal(&self) -> &[f64] {
        &self.diagonal
    }

    /// The entry that an edge of this weight makes in the Hermitian form of L, which is the
    /// normalized Laplacian for the random-walk one.
    pub(crate) fn hermitian_entry(&self, i: usize, j: usize, weight: T) -> T {
        -weight.over(geometric_mean(self.mass[i], self.mass[j]))
    }

    /// The Hermitian form of L, divided by `scale`.
    pub(crate) fn hermitian_form(&self, scale: f64) -> SparseMatrix<T> {
        SparseMatrix::par_from_rows(self.size(), &|i, row| {
            row.extend(
                self.edges()
                    .row(i)
                    .map(|(j, weight)| (j as u32, self.hermitian_entry(i, j, weight).over(scale))),
            );
            row.push((i as u32, T::from(self.diagonal[i] / scale)));
        })
    }

    /// The largest diagonal entry, which tolerances are relative to. D − A is diagonally dominant,
    /// so ‖L‖ lies between this and twice this, or on a mesh three times.
    pub(crate) fn norm(&self) -> f64 {
        self.diagonal.iter().copied().fold(0.0, f64::max)
    }
}

/// The random-walk Laplacian is not symmetric, so the functions that take an operator refuse it.
impl<T: Scalar> LinearOperator<T> for LaplacianMatrix<T> {
    fn size(&self) -> usize {
        LaplacianMatrix::size(self)
    }

    fn bound(&self) -> f64 {
        LaplacianMatrix::bound(self)
    }

    fn step(&self, step: Step, x: &Block<T>, y: &mut Block<T>) -> Result<()> {
        self.sparse().step(step, x, y)
    }

    fn run(&self, recurrence: Recurrence<'_, T>) -> Result<()> {
        self.sparse().run(recurrence)
    }

    fn to_sparse(&self) -> Option<SparseMatrix<T>> {
        Some(self.sparse().clone())
    }
}
