//! The lowest pairs of one of very many small graphs, with a short cut for the usual case.

use faer::Mat;

use super::canonical::{CLUSTER_WIDTH, probe};
use super::check::DENSE_TOLERANCE;
use super::{Spectrum, SpectrumOptions};
use crate::error::Result;
use crate::graph::{Laplacian, LaplacianMatrix};
use crate::hash;
use crate::linalg::Scalar;
use crate::linalg::dense::Eigenpairs;
use crate::linalg::dense::few::lowest_if_apart;
use crate::resources::Resources;

/// A larger matrix overflows the second-level cache, and the general solvers are then as fast.
const MAX_NODES: usize = 350;

/// The `count` lowest pairs, or all if there are fewer. Each vector has the sign that the canonical probe gives it.
pub(crate) fn lowest<T: Scalar>(
    laplacian: &LaplacianMatrix<T>,
    count: usize,
    resources: &Resources,
) -> Result<Eigenpairs<T>> {
    let count = count.min(laplacian.size());
    if let Some(pairs) = by_short_cut(laplacian, count) {
        return Ok(pairs);
    }
    let options =
        SpectrumOptions { count: Some(count), resources: resources.clone(), ..SpectrumOptions::default() };
    let spectrum = Spectrum::with(laplacian, &options)?;
    Ok(Eigenpairs { values: spectrum.eigenvalues().to_vec(), vectors: spectrum.eigenvectors().to_owned() })
}

/// The pairs, if the matrix is small and real, they lie apart, and they pass the check of their residuals.
fn by_short_cut<T: Scalar>(laplacian: &LaplacianMatrix<T>, count: usize) -> Option<Eigenpairs<T>> {
    let (n, norm) = (laplacian.size(), laplacian.norm());
    if !T::IS_REAL || n > MAX_NODES || norm == 0.0 || laplacian.is_graded() || laplacian.graph().is_signed() {
        return None;
    }
    let matrix = laplacian.hermitian_form(norm);
    let Eigenpairs { values, vectors } =
        lowest_if_apart(n, &mut matrix.entries().map(|(i, j, value)| (i, j, value.re())), count)?;
    let probes: Vec<f64> = (0..n).map(|i| probe(hash::text(laplacian.nodes().name(i)), 0)).collect();
    let mut signs = Vec::with_capacity(count);
    for (column, value) in values.iter().enumerate() {
        let u = vectors.col_as_slice(column);
        let residual =
            |i: usize| matrix.row(i).map(|(j, entry)| entry.re() * u[j]).sum::<f64>() - value * u[i];
        if !(0..n).all(|i| residual(i).abs() <= DENSE_TOLERANCE) {
            return None;
        }
        // The null vector is positive.
        let overlap: f64 = if column == 0 {
            u.iter().sum()
        } else {
            u.iter().zip(&probes).map(|(u, probe)| u * probe).sum()
        };
        signs.push(overlap.signum());
    }
    let is_random_walk = laplacian.kind() == Laplacian::RandomWalk;
    let scale = |i: usize| if is_random_walk { laplacian.mass()[i].sqrt().recip() } else { 1.0 };
    Some(Eigenpairs {
        values: values.iter().map(|&value| if value <= CLUSTER_WIDTH { 0.0 } else { norm * value }).collect(),
        vectors: Mat::from_fn(n, count, |i, j| T::from(signs[j] * scale(i) * vectors[(i, j)])),
    })
}
