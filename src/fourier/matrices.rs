//! The basis of a user's own matrix A, or of Ax = λMx with a mass matrix M.

use faer::Mat;

use super::canonical::{canonicalize, probe};
use super::check::Checks;
use super::decompose::frequency_count;
use super::options::SpectrumOptions;
use super::spectrum::{Eigenvalues, Spectrum};
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::hash;
use crate::linalg::dense::Eigenpairs;
use crate::linalg::lowest::{LowestOptions, LowestPairs, lowest_generalized_with, split_warning};
use crate::linalg::{SparseMatrix, scale_rows};

impl Spectrum {
    /// The eigenpairs of a symmetric `matrix` as it stands, or those of Ax = λMx for a positive definite `mass` M. The
    /// vectors are then orthonormal in xᵀMy, and the transform is UᵀMx.
    ///
    /// With a mass that is not diagonal, A must be positive semi-definite. Such a basis belongs to no Laplacian, so
    /// [`read_basis`](crate::io::read_basis) does not take it back.
    ///
    /// ```
    /// use spectral_gcn::{Laplacian, Mesh, Spectrum, SpectrumOptions};
    ///
    /// let mesh = Mesh::new(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], [[0, 1, 2]])?.value;
    /// let stiffness = mesh.graph().laplacian(Laplacian::Combinatorial).to_sparse();
    /// let options = SpectrumOptions::default();
    /// let spectrum = Spectrum::of_matrix(mesh.graph().nodes(), &stiffness, Some(&mesh.full_mass()), &options)?;
    /// assert!((spectrum.eigenvalues()[1] - 12.0).abs() < 1e-10);
    /// # Ok::<(), spectral_gcn::Error>(())
    /// ```
    pub fn of_matrix(
        nodes: &Nodes,
        matrix: &SparseMatrix,
        mass: Option<&SparseMatrix>,
        options: &SpectrumOptions,
    ) -> Result<Self> {
        let n = matrix.size();
        if nodes.len() != n {
            return Err(Error::Invalid(format!("there are {} names for the matrix's {n} rows", nodes.len())));
        }
        let tolerance = options.residual_limit()?;
        let mut notes = Vec::new();
        let count = frequency_count(options.count, n, &mut notes)?;
        let mass = mass.cloned().unwrap_or_else(|| SparseMatrix::diagonal(&vec![1.0; n]));
        let found = lowest_of_any_sign(
            matrix,
            &mass,
            count,
            &LowestOptions { tolerance, resources: options.resources.clone() },
        )?;
        notes.extend(found.notes);

        let roots: Vec<f64> = (0..n).map(|i| mass.get(i, i).sqrt()).collect();
        let norm =
            matrix.entries().map(|(i, j, entry)| entry.abs() / (roots[i] * roots[j])).fold(0.0, f64::max);
        let zeroed = |value: f64| if value.abs() <= found.resolution { 0.0 } else { value };
        let mut pairs =
            Eigenpairs { values: found.values.into_iter().map(zeroed).collect(), vectors: found.vectors };
        // With these probes, a diagonal mass gives the basis that the random-walk Laplacian has.
        let probes = |count: usize| {
            let probes = Mat::from_fn(n, count, |i, j| probe(hash::text(nodes.name(i)), j));
            scale_rows(probes, |i| roots[i])
        };
        canonicalize(&mut pairs, 0, found.resolution, &probes);
        let checks = Checks::of_pencil(found.residual, &mass, pairs.vectors.as_ref()).passed(tolerance, n)?;
        let eigenvalues = Eigenvalues { values: pairs.values, checks, notes };
        let mut spectrum = Self::without_laplacian(nodes, eigenvalues, pairs.vectors, mass, norm, tolerance);
        spectrum.canonical = !found.is_split;
        Ok(spectrum)
    }
}

/// The solvers take only matrices without negative eigenvalues. If they refuse this one, it is raised by as much of a
/// diagonal mass as Gershgorin's discs ask for. That is not done at once, since it crowds the lowest eigenvalues.
fn lowest_of_any_sign(
    matrix: &SparseMatrix,
    mass: &SparseMatrix,
    count: usize,
    options: &LowestOptions,
) -> Result<LowestPairs> {
    let result = lowest_generalized_with(matrix, mass, count, options);
    let n = matrix.size();
    let is_mass_diagonal = mass.size() == n && mass.nonzeros() == n && (0..n).all(|i| mass.get(i, i) > 0.0);
    if !matches!(result, Err(Error::Invalid(_))) || !is_mass_diagonal {
        return result;
    }
    let shortfall =
        |i: usize| matrix.row(i).map(|(j, entry)| if j == i { -entry } else { entry.abs() }).sum::<f64>();
    let shift = (0..n).map(|i| shortfall(i) / mass.get(i, i)).fold(0.0, f64::max);
    let raised = SparseMatrix::from_rows(n, |i, row| {
        row.extend(matrix.row(i).filter(|&(j, _)| j != i));
        row.push((i, matrix.get(i, i) + shift * mass.get(i, i)));
    });
    let mut pairs = lowest_generalized_with(&raised, mass, count, options)?;
    pairs.values.iter_mut().for_each(|value| *value -= shift);
    if let Some(warning) = pairs.notes.iter_mut().find(|note| pairs.is_split && note.is_warning()) {
        *warning = split_warning(count, pairs.values[count - 1]);
    }
    Ok(pairs)
}
