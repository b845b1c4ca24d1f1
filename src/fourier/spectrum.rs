//! The decomposition L = U·Λ·Uᴴ, and Λ alone.

use faer::{Mat, MatRef};

use super::check::Checks;
use super::decompose::{Decomposition, decompose, split_warning};
use super::faint::{self, Sensitivity};
use super::options::SpectrumOptions;
use super::solve::Wanted;
use crate::error::{Error, Result, bare_choices};
use crate::graph::{Laplacian, LaplacianMatrix, Nodes};
use crate::linalg::dense::Eigenpairs;
use crate::linalg::{Scalar, SparseMatrix, scale_rows};
use crate::note::Note;

/// A Laplacian's eigenvalues without its vectors, which takes less time and memory.
///
/// ```
/// use spectral_gcn::{Eigenvalues, Graph, Laplacian};
///
/// let laplacian = Graph::from_edges(3, [(0, 1), (1, 2)])?.laplacian(Laplacian::Combinatorial);
/// assert!((Eigenvalues::full(&laplacian)?.values[2] - 3.0).abs() < 1e-12);
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Eigenvalues {
    /// The eigenvalues in ascending order. Copies of a repeated one are exactly equal.
    pub values: Vec<f64>,
    /// The errors that were measured.
    pub checks: Checks,
    /// Notes, such as that `count` splits a repeated eigenvalue.
    pub notes: Vec<Note>,
}

impl Eigenvalues {
    /// All n eigenvalues.
    pub fn full<T: Scalar>(laplacian: &LaplacianMatrix<T>) -> Result<Self> {
        Self::with(laplacian, &SpectrumOptions::default())
    }

    /// The eigenvalues that `options` ask for.
    pub fn with<T: Scalar>(laplacian: &LaplacianMatrix<T>, options: &SpectrumOptions) -> Result<Self> {
        if options.count.is_some() {
            // A part of the spectrum cannot be compared with the trace, so it is checked by its vectors' residual.
            let Spectrum { mut eigenvalues, doubts, .. } = Spectrum::with(laplacian, options)?;
            eigenvalues.notes.retain(|note| !doubts.contains(note));
            return Ok(eigenvalues);
        }
        let limit = options.residual_limit()?;
        let Decomposition { pairs, notes, .. } = decompose(laplacian, options, Wanted::Values)?;
        let values = pairs.values;
        let checks = Checks::of_values(laplacian, &values).passed(limit, values.len())?;
        Ok(Self { values, checks, notes })
    }
}

/// Which Laplacian of which graph a basis belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Origin {
    pub kind: Laplacian,
    /// The charge of a magnetic Laplacian.
    pub charge: Option<f64>,
    /// A hash of the graph.
    pub fingerprint: u64,
}

impl Origin {
    pub fn of<T: Scalar>(laplacian: &LaplacianMatrix<T>) -> Self {
        Self {
            kind: laplacian.kind(),
            charge: laplacian.charge(),
            fingerprint: laplacian.graph().fingerprint(),
        }
    }
}

/// A graph's Fourier basis: the eigenvalues Λ and eigenvectors U of its Laplacian.
///
/// The basis is canonical. Its signs, and its choice within a repeated eigenvalue, depend only on
/// the named graph. All of it costs O(n³) time and O(n²) memory, less what components and twins save.
///
/// ```
/// use spectral_gcn::{Graph, Laplacian, Spectrum, faer::mat};
///
/// let laplacian = Graph::from_edges(3, [(0, 1), (1, 2)])?.laplacian(Laplacian::Combinatorial);
/// let spectrum = Spectrum::full(&laplacian)?;
/// // A constant signal has only the frequency 0.
/// let coefficients = spectrum.transform(mat![[1.0], [1.0], [1.0]].as_ref())?;
/// assert!((coefficients[(0, 0)] - 3f64.sqrt()).abs() < 1e-12);
/// assert!(coefficients[(2, 0)].abs() < 1e-12);
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Spectrum<T = f64> {
    eigenvalues: Eigenvalues,
    vectors: Mat<T>,
    /// For the random-walk Laplacian, the degrees that weigh its inner product.
    pub(super) mass: Option<Vec<f64>>,
    /// For a basis of a user's own matrix, the mass matrix that does so.
    pub(super) mass_matrix: Option<SparseMatrix<T>>,
    /// The nodes where dividing by the degrees magnifies rounding too much to be ignored.
    pub(crate) faint: Vec<usize>,
    /// Those of the notes that say where double precision does not resolve the vectors.
    pub(crate) doubts: Vec<Note>,
    nodes: Nodes,
    pub(crate) origin: Origin,
    /// False if the last eigenvalue may have more eigenvectors than were found, so that its basis is arbitrary.
    pub(crate) canonical: bool,
    /// The Laplacian's largest diagonal entry, which tolerances are relative to.
    pub(crate) norm: f64,
    /// The Laplacian's spectral bound, which no eigenvalue exceeds.
    pub(crate) bound: f64,
    /// The residual that it was held to.
    pub(crate) tolerance: f64,
}

impl<T: Scalar> Spectrum<T> {
    /// All n eigenvalues and eigenvectors.
    pub fn full(laplacian: &LaplacianMatrix<T>) -> Result<Self> {
        Self::with(laplacian, &SpectrumOptions::default())
    }

    /// The `count` lowest, in O(n·`count`) memory. No copy of a repeated eigenvalue is skipped.
    pub fn lowest(laplacian: &LaplacianMatrix<T>, count: usize) -> Result<Self> {
        Self::with(laplacian, &SpectrumOptions { count: Some(count), ..SpectrumOptions::default() })
    }

    /// The eigenpairs that `options` ask for.
    pub fn with(laplacian: &LaplacianMatrix<T>, options: &SpectrumOptions) -> Result<Self> {
        let limit = options.residual_limit()?;
        let Decomposition { mut pairs, notes, canonical, unresolved } =
            decompose(laplacian, options, Wanted::Pairs)?;
        if laplacian.kind() == Laplacian::RandomWalk {
            // M^-½ takes the eigenvectors of the Hermitian form to those of the random-walk Laplacian.
            pairs.vectors = scale_rows(pairs.vectors, |i| laplacian.mass()[i].sqrt().recip());
        }
        let mut spectrum = Self::checked(laplacian, pairs, limit)?;
        spectrum.eigenvalues.notes.splice(0..0, notes);
        spectrum.canonical = canonical;
        let indices = bare_choices(unresolved.iter().map(usize::to_string));
        let what = format!("the vectors of the nearly equal frequencies {indices}");
        spectrum.add_doubt(laplacian.unresolved_warning(&what, spectrum.peak_nodes(&unresolved)));
        Ok(spectrum)
    }

    /// Accepts eigenpairs, new or stored, whose residual is within `limit`.
    pub(crate) fn checked(laplacian: &LaplacianMatrix<T>, pairs: Eigenpairs<T>, limit: f64) -> Result<Self> {
        let Eigenpairs { values, mut vectors } = pairs;
        let faint = laplacian.faint_nodes();
        if !faint.is_empty() {
            faint::repair(laplacian, &faint, &values, &mut vectors, limit);
        }
        let checks =
            Checks::of_basis(laplacian, &values, vectors.as_ref()).passed(limit, laplacian.size())?;
        let mut spectrum = Self {
            faint,
            doubts: Vec::new(),
            eigenvalues: Eigenvalues { values, checks, notes: Vec::new() },
            vectors,
            mass: (laplacian.kind() == Laplacian::RandomWalk).then(|| laplacian.mass().to_vec()),
            mass_matrix: None,
            nodes: laplacian.nodes().clone(),
            origin: Origin::of(laplacian),
            canonical: true,
            norm: laplacian.norm(),
            bound: laplacian.bound(),
            tolerance: limit,
        };
        if !spectrum.faint.is_empty() {
            let any_gains = vec![Sensitivity { gain: 1.0, slope: 0.0 }; spectrum.eigenvalues().len()];
            let mut nodes = spectrum.nodes_with_wrong_entries(laplacian);
            nodes.extend(spectrum.nodes_with_wrong_sums(laplacian, &any_gains)?);
            spectrum.add_doubt(laplacian.unresolved_warning("the random-walk basis", nodes));
        }
        Ok(spectrum)
    }

    /// A basis that has been checked, of a matrix whose largest entry is `norm`.
    pub(super) fn without_laplacian(
        nodes: &Nodes,
        eigenvalues: Eigenvalues,
        vectors: Mat<T>,
        mass: SparseMatrix<T>,
        norm: f64,
        tolerance: f64,
    ) -> Self {
        Self {
            bound: eigenvalues.values.iter().copied().fold(2.0 * norm, f64::max),
            eigenvalues,
            vectors,
            mass: None,
            mass_matrix: Some(mass),
            faint: Vec::new(),
            doubts: Vec::new(),
            nodes: nodes.clone(),
            origin: Origin { kind: Laplacian::Combinatorial, charge: None, fingerprint: 0 },
            canonical: false,
            norm,
            tolerance,
        }
    }

    fn add_doubt(&mut self, doubt: Option<Note>) {
        self.eigenvalues.notes.extend(doubt.clone());
        self.doubts.extend(doubt);
    }

    /// For each of these `frequencies`, the node that holds most of its vector.
    pub(crate) fn peak_nodes(&self, frequencies: &[usize]) -> Vec<usize> {
        if frequencies.is_empty() {
            return Vec::new();
        }
        let mass = self.mass.clone().unwrap_or_else(|| vec![1.0; self.nodes.len()]);
        frequencies.iter().map(|&k| faint::peak_node(&mass, self.vectors.col(k))).collect()
    }

    /// Whether it has all n frequencies.
    pub(crate) fn is_full(&self) -> bool {
        self.eigenvalues().len() == self.nodes.len()
    }

    /// The `count` lowest of these frequencies, with a warning if that splits a repeated one.
    pub fn truncated(mut self, count: usize) -> Result<Self> {
        let Eigenvalues { values, notes, .. } = &mut self.eigenvalues;
        if count == 0 || count.min(self.nodes.len()) > values.len() {
            return Err(Error::Invalid(format!(
                "cannot take {count} frequencies from a basis of {}",
                values.len()
            )));
        }
        if count < values.len() && values[count] == values[count - 1] {
            notes.push(split_warning(count, values[count]));
        }
        values.truncate(count);
        self.vectors.truncate(self.nodes.len(), values.len());
        Ok(self)
    }

    /// The eigenvalues in ascending order. Copies of a repeated one are exactly equal.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues.values
    }

    /// The eigenvectors, one per column, with a row per node. Those of the random-walk Laplacian
    /// are orthonormal in the inner product xᴴDy.
    pub fn eigenvectors(&self) -> MatRef<'_, T> {
        self.vectors.as_ref()
    }

    /// The graph's nodes, in the order of the rows.
    pub fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    /// The residual and the orthogonality that were measured.
    pub fn checks(&self) -> Checks {
        self.eigenvalues.checks
    }

    /// Notes, such as that the number of frequencies splits a repeated eigenvalue.
    pub fn notes(&self) -> &[Note] {
        &self.eigenvalues.notes
    }
}
