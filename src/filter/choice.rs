//! Which engine applies a filter: the basis, or a polynomial of which degree.

use super::chebyshev::{Approximation, FUNCTION_INTERVALS, MAX_DEGREE};
use super::options::{FilterOptions, Method};
use super::target::Target;
use crate::error::{Error, Result};
use crate::note::Note;
use crate::option::{DEGREE, OptionName, TOLERANCE};

pub(super) const METHOD: OptionName = OptionName("method");

/// No engine can promise less error than this in `f64`.
const LEAST_TOLERANCE: f64 = 1e-14;
/// Above this many nodes, `auto` turns to the basis only if no polynomial will do. The choice must not depend on free
/// memory, and a basis of this size fits almost anywhere.
pub(super) const MAX_NODES_FOR_BASIS: usize = 5000;
/// Up to this many nodes the basis costs no more than sampling a user's function does, and it misses no peak.
const MAX_NODES_FOR_FREE_BASIS: usize = 100;
/// The basis takes about 4n³ operations, which run some twenty times as fast as the recurrence's. So in those it costs
/// this many times n³.
const BASIS_COST: f64 = 0.2;
/// Besides its edges, a pass costs this many operations for each node: the two other terms and the sum.
const COST_PER_NODE: f64 = 3.0;
/// A degree that the user chose gets a warning only if its error would show in a plot.
const VISIBLE_ERROR: f64 = 1e-3;

/// What a filter will be applied to, as far as its cost depends on that.
#[derive(Clone, Copy)]
pub(super) struct Workload {
    pub nodes: usize,
    pub entries: usize,
    pub columns: usize,
    /// Whether there are faint nodes, at which a polynomial is the more accurate engine.
    pub has_faint_nodes: bool,
}

/// The polynomial to use, or none if the basis is to be.
pub(super) fn choose(
    target: &Target<'_>,
    workload: Workload,
    options: &FilterOptions,
) -> Result<Option<Approximation>> {
    check_options(target, options)?;
    if let Some(degree) = options.degree {
        return Approximation::of_degree(target, degree).map(Some);
    }
    if options.method == Method::Exact || target.response.is_free() || target.response.passband().is_some() {
        return Ok(None);
    }
    let has_free_basis = workload.nodes <= MAX_NODES_FOR_FREE_BASIS && !workload.has_faint_nodes;
    if options.method == Method::Auto && target.response.is_function() && has_free_basis {
        return Ok(None);
    }
    if let Some(exact) = Approximation::exact(target) {
        return Ok(Some(exact));
    }
    let polynomial = Approximation::within(target, options.tolerance)?;
    if options.method == Method::Auto {
        return Ok(polynomial.filter(|polynomial| beats_basis(polynomial, target, workload)));
    }
    if polynomial.is_none() {
        return Err(Error::Numerical(format!(
            "no polynomial up to degree {MAX_DEGREE} meets a tolerance of {:e} on this response; \
             try a larger {TOLERANCE}, a {DEGREE}, or {}",
            options.tolerance,
            METHOD.set_to(Method::Exact)
        )));
    }
    Ok(polynomial)
}

/// Refuses options that contradict each other or the response.
pub(super) fn check_options(target: &Target<'_>, options: &FilterOptions) -> Result<()> {
    let FilterOptions { method, degree, tolerance, .. } = *options;
    let exact = METHOD.set_to(Method::Exact);
    let fault = if !(LEAST_TOLERANCE..1.0).contains(&tolerance) {
        format!(
            "a tolerance of {tolerance:e} cannot be met; choose a {TOLERANCE} from {LEAST_TOLERANCE:e} to below 1"
        )
    } else if method == Method::Exact && degree.is_some() {
        format!("an exact filter has no degree; leave out {DEGREE} or {METHOD}")
    } else if target.response.is_free() && (method == Method::Chebyshev || degree.is_some()) {
        format!("a free θ is no polynomial and needs the basis; give {exact}")
    } else if let Some(degree) = degree.filter(|&degree| degree > MAX_DEGREE) {
        format!("the degree {degree} is past the limit of {MAX_DEGREE}")
    } else if method == Method::Chebyshev && degree.is_none() && target.response.passband().is_some() {
        format!("no polynomial meets a tolerance on an ideal cut-off; give {DEGREE}, or {exact}")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(fault))
}

/// Whether `auto` takes this `polynomial`, which meets the tolerance, and not the basis.
fn beats_basis(polynomial: &Approximation, target: &Target<'_>, workload: Workload) -> bool {
    if workload.nodes > MAX_NODES_FOR_BASIS {
        return true;
    }
    // A user's function that seems constant may have a peak between its samples.
    if target.response.is_function() && polynomial.degree() == 0 {
        return false;
    }
    let n = workload.nodes as f64;
    let columns = workload.columns as f64;
    let recurrence = polynomial.degree() as f64 * (workload.entries as f64 + COST_PER_NODE * n) * columns;
    workload.has_faint_nodes || recurrence < BASIS_COST * n * n * (n + columns)
}

/// Says which `polynomial` stands for the response, and warns if a given degree leaves a large error.
pub(super) fn describe(polynomial: &Approximation, target: &Target<'_>, options: &FilterOptions) -> Note {
    let degree = polynomial.degree();
    let error = polynomial.error;
    let done = format!("filtered by a Chebyshev polynomial of degree {degree}");
    if target.response.passband().is_some() {
        // The width of Jackson's kernel in the middle of the spectrum, where it is widest.
        let blur = std::f64::consts::PI * target.tight_bound / (degree + 2) as f64;
        Note::remark(format!(
            "{done}, damped against ringing; the cut-off is blurred by up to ±{blur:.2e}, with an error of {error:.1e} at it"
        ))
    } else if error > options.tolerance.max(VISIBLE_ERROR) {
        Note::warning(format!(
            "{done}, with an error of {error:.1e}; raise {DEGREE}, or give {TOLERANCE} in its place"
        ))
    } else if target.response.is_function() {
        // Chebyshev's points are farthest apart in the middle.
        let spacing = std::f64::consts::FRAC_PI_2 * target.tight_bound / FUNCTION_INTERVALS as f64;
        let exact = METHOD.set_to(Method::Exact);
        let doubt =
            format!("a peak narrower than {spacing:.0e} may lie between its samples, and needs {exact}");
        if degree == 0 {
            return Note::warning(format!("the response seems constant; {doubt}"));
        }
        Note::remark(format!("{done}, with an error of {error:.1e}; {doubt}"))
    } else {
        Note::remark(format!("{done}, with an error of {error:.1e}"))
    }
}
