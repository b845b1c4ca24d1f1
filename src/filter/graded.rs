//! Checks a filter's result node by node where weights differ greatly in size.
//!
//! The error of either engine is bounded in the norm in which L is symmetric. For the random-walk Laplacian that norm weighs
//! each node by its degree, so it says nothing about a faint node. Both engines are therefore checked there, node by node.

use faer::Mat;

use super::chebyshev::Approximation;
use super::options::FilterOptions;
use super::polynomial::{Panels, PolynomialFilter};
use super::target::{BasisGains, Direction, Target};
use crate::error::Result;
use crate::fourier::{Sensitivity, Spectrum, VISIBLE_ERROR, probes};
use crate::graph::LaplacianMatrix;
use crate::linalg::Scalar;
use crate::note::Note;

/// Pairs of tolerances: that of a polynomial which is to be right at faint nodes, and that of a rougher one to hold it
/// against. The second pair is for responses whose series does not come down to the first.
const TOLERANCES: [[f64; 2]; 2] = [[1e-13, 1e-11], [1e-10, 1e-8]];
/// The two may differ by this. The finer one is then off by a small part of that.
const AGREEMENT: f64 = 1e-6;
/// An eigenvalue may be off by this share of the bound, or count as lying on a cut-off.
const EIGENVALUE_ERROR: f64 = 2e-12;
/// The step over which a gain's slope is measured.
const SLOPE_STEP: f64 = 1e-6;

const RESULT: &str = "the filtered values";

/// A polynomial that is accurate at the `faint` nodes too, in place of one that meets the tolerance in the norm. It adds a
/// warning to the `notes` for the nodes where even that is not.
///
/// A chain of ever fainter nodes passes on derivatives of the polynomial's error, which grow with the chain's length.
pub(super) fn finer_polynomial<T: Scalar>(
    target: &Target<'_>,
    laplacian: &LaplacianMatrix<T>,
    faint: &[usize],
    polynomial: Approximation,
    options: &FilterOptions,
    notes: &mut Vec<Note>,
) -> Result<Approximation> {
    for [fine_tolerance, rough_tolerance] in TOLERANCES {
        let Some(fine) = Approximation::within(target, fine_tolerance.min(options.tolerance))? else {
            continue;
        };
        let Some(rough) = Approximation::within(target, rough_tolerance)? else { continue };
        let difference =
            on_probes(target, laplacian, &fine, options)? - on_probes(target, laplacian, &rough, options)?;
        let nodes =
            faint.iter().copied().filter(|&i| difference.row(i).norm_max() > AGREEMENT * fine.largest_gain());
        notes.extend(laplacian.unresolved_warning(RESULT, nodes.collect()));
        return Ok(fine);
    }
    notes.extend(laplacian.unresolved_warning(RESULT, faint.to_vec()));
    Ok(polynomial)
}

/// What a `polynomial` makes of some pseudo-random signals.
fn on_probes<T: Scalar>(
    target: &Target<'_>,
    laplacian: &LaplacianMatrix<T>,
    polynomial: &Approximation,
    options: &FilterOptions,
) -> Result<Mat<T>> {
    let bands = target.response.bands();
    let probes =
        probes::<T>(laplacian.size(), if target.direction == Direction::Synthesis { bands } else { 1 });
    let mut usage = Panels::new(probes.ncols(), bands, target.direction).usage(polynomial.degree());
    usage.has_single_signals &= laplacian.graph().may_copy_edges(&options.resources);
    let filter = PolynomialFilter::<T>::on_laplacian(polynomial.clone(), target.direction, laplacian, usage)?;

    filter.apply(probes.as_ref(), &options.resources)
}

/// Warns of the nodes at which these `gains` in this `spectrum` may give a wrong result.
pub(super) fn doubt_in_basis<T: Scalar>(
    target: &Target<'_>,
    laplacian: &LaplacianMatrix<T>,
    spectrum: &Spectrum<T>,
    gains: &BasisGains,
) -> Result<Vec<Note>> {
    if !laplacian.is_graded() {
        return Ok(Vec::new());
    }
    // Gains that are given for each frequency depend on each vector, and not only on the eigenspaces.
    if target.response.is_free() {
        return Ok(spectrum.doubts.clone());
    }
    let values = spectrum.eigenvalues();
    let size = (0..values.len()).map(|k| gains.largest_at(k)).fold(1.0, f64::max);
    let changes = gain_changes(target, values, EIGENVALUE_ERROR * target.bound);
    // A null vector's eigenvalue is exact.
    let is_exact = |k: usize| values[k] == 0.0 && !laplacian.graph().is_signed() && T::IS_REAL;
    let uncertain: Vec<usize> =
        (0..values.len()).filter(|&k| !is_exact(k) && changes[k] > VISIBLE_ERROR * size).collect();
    let mut nodes = spectrum.peak_nodes(&uncertain);

    if !spectrum.faint.is_empty() {
        let changes = gain_changes(target, values, SLOPE_STEP);
        let sensitivity = |k: usize| Sensitivity {
            gain: gains.largest_at(k) / size,
            slope: changes[k] / SLOPE_STEP / size,
        };
        let sensitivities: Vec<Sensitivity> = (0..values.len()).map(sensitivity).collect();
        nodes.extend(spectrum.nodes_with_wrong_sums(laplacian, &sensitivities)?);
    }
    Ok(laplacian.unresolved_warning(RESULT, nodes).into_iter().collect())
}

/// For each of the eigenvalues, the most that a gain changes if it moves by this `step`.
fn gain_changes(target: &Target<'_>, values: &[f64], step: f64) -> Vec<f64> {
    let gains_after = |step: f64| {
        let moved: Vec<f64> = values.iter().map(|value| (value + step).clamp(0.0, target.bound)).collect();
        target.gains(&moved).ok()
    };
    let (Some(below), Some(at), Some(above)) = (gains_after(-step), gains_after(0.0), gains_after(step))
    else {
        return vec![f64::MAX; values.len()];
    };
    let change = |band: usize, k: usize| {
        (at[band][k] - below[band][k]).abs().max((above[band][k] - at[band][k]).abs())
    };
    (0..values.len()).map(|k| (0..at.len()).map(|band| change(band, k)).fold(0.0, f64::max)).collect()
}
