//! The eigenpairs of one folded component: which solver finds them, and how they are made canonical.

use faer::Mat;

use super::canonical::{CLUSTER_WIDTH, canonicalize, probe};
use super::options::SpectrumOptions;
use super::plan::FoldedComponent;
use crate::error::Result;
use crate::hash;
use crate::linalg::Scalar;
use crate::linalg::dense::{self, Eigenpairs};
use crate::linalg::lowest::{self, Found, Request};

/// The least value of an eigenvalue that is known to be positive, in a matrix of norm near 1. It is below rounding, and
/// only keeps the eigenvalue apart from the exact zeros.
const LEAST_POSITIVE: f64 = f64::EPSILON / 4.0;

/// Up to this size the dense matrix takes at most 300 MB, so the time to find a band is not spent twice.
const MAX_SIZE_ADMITTED_AS_DENSE: usize = 6000;

/// Whether a decomposition includes the eigenvectors.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Values,
    Pairs,
}

/// What one component must supply.
pub(super) struct Subproblem<'a, T> {
    pub component: &'a FoldedComponent<'a, T>,
    /// The component's null vector, where it is known in closed form.
    pub null: Option<Vec<f64>>,
    /// How many eigenpairs besides the null vector, if it has that many.
    pub count: usize,
    pub wanted: Wanted,
}

enum Solver {
    /// The known null vector is all that is needed.
    NullVectorOnly,
    Dense,
    Iterative,
}

impl<T: Scalar> Subproblem<'_, T> {
    fn solver(&self) -> Solver {
        let size = self.component.size();
        if self.null.is_some() && (self.count == 0 || size == 1) {
            Solver::NullVectorOnly
        } else if lowest::prefers_dense(size, self.count) {
            Solver::Dense
        } else {
            Solver::Iterative
        }
    }

    /// The most bytes that [`Self::solve`] holds at once.
    pub fn peak_bytes(&self) -> f64 {
        let size = self.component.size();
        match self.solver() {
            Solver::NullVectorOnly => 0.0,
            Solver::Dense if self.wanted == Wanted::Values && size > MAX_SIZE_ADMITTED_AS_DENSE => {
                dense::peak_bytes_for_values(&self.component.matrix())
            }
            Solver::Dense => dense::peak_bytes::<T>(size, self.wanted == Wanted::Pairs),
            Solver::Iterative => lowest::peak_bytes::<T>(size, self.component.max_entries(), self.count),
        }
    }

    /// The component's canonical eigenpairs. The dense solver reports to `progress`, and the iterative one to the
    /// resources in the `options`.
    pub fn solve(&self, options: &SpectrumOptions, progress: &dyn Fn(f64) -> Result<()>) -> Result<Found<T>> {
        let Found { mut pairs, is_complete, note } = match self.solver() {
            Solver::NullVectorOnly => Found::whole(self.room_for_null_pair()),
            Solver::Dense => Found::whole(self.solve_dense(progress)?),
            Solver::Iterative => self.solve_iteratively(options)?,
        };
        self.restore_values(&mut pairs.values);
        if let Some(null) = &self.null
            && self.wanted == Wanted::Pairs
        {
            for (entry, &exact) in pairs.vectors.col_as_slice_mut(0).iter_mut().zip(null) {
                *entry = T::from(exact);
            }
        }
        let exact = usize::from(self.null.is_some());
        canonicalize(&mut pairs, exact, self.component.resolution(), &|count| {
            folded_probes(self.component, count)
        });
        // The values past the count stay, to tell whether it splits an eigenvalue. Their vectors can go.
        if exact + self.count < pairs.vectors.ncols() {
            pairs.vectors = pairs.vectors.get(.., ..exact + self.count).to_owned();
        }
        Ok(Found { pairs, is_complete, note })
    }

    /// One pair of zeros, into which [`Self::solve`] writes the null vector.
    fn room_for_null_pair(&self) -> Eigenpairs<T> {
        let columns = usize::from(self.wanted == Wanted::Pairs);
        Eigenpairs { values: vec![0.0], vectors: Mat::zeros(self.component.size(), columns) }
    }

    fn solve_dense(&self, progress: &dyn Fn(f64) -> Result<()>) -> Result<Eigenpairs<T>> {
        let matrix = self.component.matrix();
        let null = self.null.as_deref();
        match self.wanted {
            Wanted::Pairs => dense::decompose(&matrix, null, progress),
            Wanted::Values => {
                let values = dense::eigenvalues(&matrix, progress)?;
                Ok(Eigenpairs { values, vectors: Mat::zeros(matrix.size(), 0) })
            }
        }
    }

    fn solve_iteratively(&self, options: &SpectrumOptions) -> Result<Found<T>> {
        let largest_diagonal = self.component.norm / self.component.scale();
        let smooth = self.null.is_none().then(|| self.component.root_of_mass());
        let request = Request {
            operator: &self.component.matrix(),
            bound: self.component.bound() / self.component.scale(),
            null: self.null.as_deref(),
            smooth: smooth.as_deref(),
            count: self.count,
            // Half the tolerance leaves room for what the canonical rotation mixes.
            tolerance: 0.5 * options.tolerance * largest_diagonal,
            cluster_width: self.component.resolution() / self.component.scale(),
            fineness: self.component.fineness,
        };
        lowest::solve(&request, &options.resources)
    }

    /// Undoes the scaling of the matrix, and makes zeros exact, so that they count components and no rounding decides
    /// their order.
    fn restore_values(&self, values: &mut [f64]) {
        let scale = self.component.scale();
        for (index, value) in values.iter_mut().enumerate() {
            let exact = if self.null.is_some() {
                // A connected component with positive weights has exactly one zero.
                if index == 0 { 0.0 } else { value.max(self.component.fineness * LEAST_POSITIVE) }
            } else if *value <= CLUSTER_WIDTH {
                0.0
            } else {
                *value
            };
            *value = scale * exact;
        }
    }
}

/// The first `count` probes, folded like the component.
fn folded_probes<T: Scalar>(component: &FoldedComponent<'_, T>, count: usize) -> Mat<T> {
    let mut probes = Mat::zeros(component.size(), count);
    for (row, class) in component.classes().enumerate() {
        let root_of_size = (class.len() as f64).sqrt();
        for &node in class {
            let name = hash::text(component.name(node));
            for j in 0..count {
                probes[(row, j)] += T::from(probe(name, j) / root_of_size);
            }
        }
    }
    probes
}
