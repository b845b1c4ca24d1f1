//! The rule that chooses how the lowest pairs of a large, real matrix are found:
//!
//! 1. If its factor is small, as that of a road network or a surface is, by shift-invert Lanczos.
//! 2. If not, and its lowest eigenvalues crowd at 0, as those of a volume do, by LOBPCG with multigrid.
//! 3. Otherwise, as for a social network, by Chebyshev filters. They also take whatever the other two fail on.

use std::any::Any;

use super::pencil::{Pencil, by_lobpcg, by_shift_invert, vectors_for_lobpcg, vectors_for_shift_invert};
use super::polynomial::{self, EigenvalueCounter};
use super::request::Request;
use crate::error::{Error, Result};
use crate::linalg::dense::Eigenpairs;
use crate::linalg::factor::Survey;
use crate::linalg::scalar::Scalar;
use crate::linalg::sparse::SparseMatrix;
use crate::linalg::sparse::order::Permutation;
use crate::note::Note;
use crate::resources::Resources;

/// Up to this many rows, Chebyshev filters take a fraction of a second, and hand over to the dense solver if they stall.
const MAX_ROWS_WITHOUT_CHOICE: usize = 5000;
/// A factor may cost this many multiplications for each entry of the matrix and each pair. It then takes about as long as
/// LOBPCG would.
const MULTIPLICATIONS_PER_PAIR: f64 = 400.0;
/// LOBPCG's set-up and guard vectors cost as much as this many pairs more.
const PAIRS_FOR_SET_UP: usize = 8;
/// Only a factor resolves what lies far below a matrix's huge rows. There it may cost this many in all, which take a minute.
const MULTIPLICATIONS_FOR_FINENESS: f64 = 1e12;
/// Multigrid's levels and their copies in single precision take about this many bytes for each entry of the matrix.
const MULTIGRID_BYTES_PER_ENTRY: usize = 48;

/// At least the pairs that were asked for.
pub(crate) struct Found<T> {
    pub pairs: Eigenpairs<T>,
    /// Whether they include the whole eigenspace of the last. They do unless it is too large.
    pub is_complete: bool,
    /// Which method found them, if there was a choice.
    pub note: Option<Note>,
}

impl<T> Found<T> {
    /// All pairs, or all that are needed and known without a search.
    pub fn whole(pairs: Eigenpairs<T>) -> Self {
        Self { pairs, is_complete: true, note: None }
    }

    fn by(method: &str, (pairs, is_complete): (Eigenpairs<T>, bool)) -> Self {
        let note = Note::remark(format!("the lowest eigenpairs were found by {method}"));
        Self { note: (pairs.vectors.nrows() > MAX_ROWS_WITHOUT_CHOICE).then_some(note), pairs, is_complete }
    }
}

pub(crate) fn solve<T: Scalar>(request: &Request<'_, T>, resources: &Resources) -> Result<Found<T>> {
    let mut counter = None;
    let matrix = request
        .operator
        .to_sparse()
        .filter(|matrix| matrix.size() > MAX_ROWS_WITHOUT_CHOICE || request.fineness < 1.0);
    if let Some(matrix) =
        matrix.as_ref().and_then(|matrix| (matrix as &dyn Any).downcast_ref::<SparseMatrix>())
    {
        let Request { bound, null, smooth, count, tolerance, cluster_width, fineness, .. } = *request;
        let real =
            Request { operator: matrix, bound, null, smooth, count, tolerance, cluster_width, fineness };
        match by_inverse(&real, matrix, &mut counter, resources) {
            Ok(Some(found)) => return Ok(*(Box::new(found) as Box<dyn Any>).downcast().expect("T is f64")),
            Ok(None) | Err(Error::Numerical(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(Found::by("Chebyshev filters", polynomial::solve(&request.coarse(), counter, resources)?))
}

/// The first two cases. If it has counted the eigenvalues in vain, it leaves the `counter` for the third.
fn by_inverse(
    request: &Request<'_, f64>,
    matrix: &SparseMatrix,
    counter: &mut Option<EigenvalueCounter>,
    resources: &Resources,
) -> Result<Option<Found<f64>>> {
    let survey = Survey::of(matrix.csr());
    if let Some(found) = by_factor(request, None, &survey, resources)? {
        return Ok(Some(found));
    }
    let vectors = vectors_for_lobpcg(request.count);
    let bytes = vectors * matrix.size() * size_of::<f64>() + MULTIGRID_BYTES_PER_ENTRY * matrix.nonzeros();
    let pencil = Pencil::new(request, None, survey.into_order());
    let counter =
        counter.insert(EigenvalueCounter::new(&Request { operator: pencil.stiffness(), ..*request })?);
    if !counter.crowd_at_zero(request.count) || !resources.has_room_for(bytes as f64) {
        return Ok(None);
    }
    by_multigrid(request, &pencil, resources).map(Some)
}

/// The pairs of Ax = λMx, for which Chebyshev filters are no choice. The `mass` has 1 on its diagonal.
pub(super) fn solve_with_mass(
    request: &Request<'_, f64>,
    mass: &SparseMatrix,
    resources: &Resources,
) -> Result<Found<f64>> {
    let n = mass.size();
    let Some(matrix) = request.operator.to_sparse() else {
        let pencil = Pencil::new(request, Some(mass), Permutation::new((0..n as u32).collect()));
        return Ok(Found::by("LOBPCG", by_lobpcg(&request.coarse(), &pencil, &[], resources)?));
    };
    let either = SparseMatrix::par_from_rows(n, &|i, row| {
        row.extend(matrix.columns(i).iter().chain(mass.columns(i)).map(|&j| (j, 1.0)));
        row.sort_unstable_by_key(|&(j, _)| j);
        row.dedup();
    });
    let survey = Survey::of(either.csr());
    match by_factor(request, Some(mass), &survey, resources) {
        Ok(Some(found)) => Ok(found),
        Ok(None) | Err(Error::Numerical(_)) => {
            by_multigrid(request, &Pencil::new(request, Some(mass), survey.into_order()), resources)
        }
        Err(error) => Err(error),
    }
}

/// The first case, if the factor is small and fits in memory beside the vectors.
fn by_factor(
    request: &Request<'_, f64>,
    mass: Option<&SparseMatrix>,
    survey: &Survey,
    resources: &Resources,
) -> Result<Option<Found<f64>>> {
    let vectors = vectors_for_shift_invert(request.count) * request.operator.size();
    let multiplications_per_entry = MULTIPLICATIONS_PER_PAIR * (request.count + PAIRS_FOR_SET_UP) as f64;
    let pattern = if request.fineness < 1.0 {
        survey.factor_within(MULTIPLICATIONS_FOR_FINENESS, vectors as f64, resources)
    } else {
        None
    };
    let small = || survey.small_factor(multiplications_per_entry, vectors as f64, resources);
    let Some(pattern) = pattern.or_else(small) else { return Ok(None) };
    let pencil = Pencil::new(request, mass, pattern.order.clone());
    Ok(Some(Found::by(
        "shift-invert Lanczos on a sparse factor",
        by_shift_invert(request, &pencil, &pattern, resources)?,
    )))
}

fn by_multigrid(
    request: &Request<'_, f64>,
    pencil: &Pencil<'_>,
    resources: &Resources,
) -> Result<Found<f64>> {
    let ones = vec![1.0; request.operator.size()];
    let smooth = request.null.or(request.smooth).unwrap_or(&ones);
    Ok(Found::by("LOBPCG with multigrid", by_lobpcg(&request.coarse(), pencil, smooth, resources)?))
}
