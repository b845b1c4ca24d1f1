//! A filter whose coefficients, ordering and basis are computed once, and applied many times.

use std::fmt;

use faer::{Mat, MatRef};

use super::chebyshev::Approximation;
use super::choice::{METHOD, Workload, check_options, choose, describe};
use super::graded;
use super::options::{FilterOptions, Method};
use super::polynomial::{Panels, PolynomialFilter};
use super::resolvent::Resolvent;
use super::response::Response;
use super::target::{BasisGains, Direction, Target};
use crate::error::{Error, Result};
use crate::fourier::{Spectrum, SpectrumOptions};
use crate::graph::LaplacianMatrix;
use crate::linalg::operator::{LinearOperator, check_bound, check_hermitian};
use crate::linalg::{Element, finite};
use crate::note::{Note, Noted};
use crate::option::{COUNT, DEGREE, TOLERANCE};
use crate::resources::Resources;

/// The signals that a prepared filter is assumed to get in all, when its engine and its ordering are chosen. It is
/// enough for any set-up to pay that makes each signal cheaper.
const MANY_SIGNALS: usize = 1 << 16;

/// g(L) for one response and one matrix, ready to be applied to signals of the type T.
///
/// ```
/// use spectral_gcn::{Laplacian, Response, faer::Mat, io};
///
/// let laplacian = io::read_graph("karate")?.laplacian(Laplacian::RandomWalk);
/// let heat = Response::heat(2.0).prepare::<f32>(&laplacian)?;
/// for level in [1.0, 2.0, 3.0] {
///     // Diffusion leaves a constant as it is.
///     let warmed = heat.apply(Mat::full(34, 1, level).as_ref())?;
///     assert!((warmed[(0, 0)] - level).abs() < 1e-5);
/// }
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
pub struct PreparedFilter<'a, T: Element = f64> {
    engine: Engine<'a, T>,
    direction: Direction,
    size: usize,
    bands: usize,
    error: f64,
    notes: Vec<Note>,
    resources: Resources,
}

enum Engine<'a, T: Element> {
    Basis { spectrum: Spectrum<T::Double>, gains: BasisGains },
    Recurrence(PolynomialFilter<'a, T>),
    Solver(Box<Resolvent>),
}

impl Response {
    /// Prepares g(L), to 1e-8, for many signals of `f32`, `f64` or, on a magnetic Laplacian, `Complex64`.
    pub fn prepare<T: Element>(
        &self,
        laplacian: &LaplacianMatrix<T::Double>,
    ) -> Result<PreparedFilter<'static, T>> {
        self.prepare_with(laplacian, &FilterOptions::default())
    }

    /// [`prepare`](Self::prepare) with options. Their resources also hold for each later call.
    pub fn prepare_with<T: Element>(
        &self,
        laplacian: &LaplacianMatrix<T::Double>,
        options: &FilterOptions,
    ) -> Result<PreparedFilter<'static, T>> {
        self.prepare_for(laplacian, false, None, options)
    }

    /// The same, perhaps to `synthesize`. Given the number of `columns`, it has the engine that one such call would take.
    pub(crate) fn prepare_for<T: Element>(
        &self,
        laplacian: &LaplacianMatrix<T::Double>,
        synthesize: bool,
        columns: Option<usize>,
        options: &FilterOptions,
    ) -> Result<PreparedFilter<'static, T>> {
        let direction = if synthesize { Direction::Synthesis } else { Direction::Analysis };
        let target = Target::new(self, direction, laplacian.bound(), laplacian.tight_bound())?;
        PreparedFilter::on_laplacian(&target, laplacian, columns, options)
    }

    /// Prepares g(M), to 1e-8, for any operator M or a reference to one. It always takes a polynomial.
    ///
    /// It first tests on random vectors that M is Hermitian and within its bound.
    pub fn prepare_operator<'a, T: Element>(
        &self,
        operator: impl LinearOperator<T> + Send + 'a,
    ) -> Result<PreparedFilter<'a, T>> {
        self.prepare_operator_with(operator, &FilterOptions::default())
    }

    /// [`prepare_operator`](Self::prepare_operator) with options. An ideal cut-off needs a degree among them.
    pub fn prepare_operator_with<'a, T: Element>(
        &self,
        operator: impl LinearOperator<T> + Send + 'a,
        options: &FilterOptions,
    ) -> Result<PreparedFilter<'a, T>> {
        PreparedFilter::on_operator(self, Box::new(operator), options)
    }
}

impl<'a, T: Element> PreparedFilter<'a, T> {
    /// g(L)x for each column x. A bank gives each signal's bands side by side.
    pub fn apply(&self, signals: MatRef<'_, T>) -> Result<Mat<T>> {
        Ok(self.apply_within(signals, &self.resources)?.value)
    }

    /// [`Self::apply`] with other `resources`, and with a solver's notes.
    pub(crate) fn apply_within(
        &self,
        signals: MatRef<'_, T>,
        resources: &Resources,
    ) -> Result<Noted<Mat<T>>> {
        self.direction.check_input(signals, self.size, self.bands)?;
        self.apply_unchecked(signals, resources)
    }

    /// Whether it holds a basis, which takes n² numbers.
    #[cfg(feature = "python")]
    pub(crate) fn has_basis(&self) -> bool {
        matches!(self.engine, Engine::Basis { .. })
    }

    /// The polynomial's degree, or `None` if the basis or a solver is used.
    pub fn degree(&self) -> Option<usize> {
        self.polynomial().map(Approximation::degree)
    }

    /// As [`Filtered::error`](super::Filtered::error). In `f32` it is no less than what rounding may leave.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// How the filter is applied, and a warning if a given degree leaves a large error.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub(super) fn polynomial(&self) -> Option<&Approximation> {
        match &self.engine {
            Engine::Basis { .. } | Engine::Solver(_) => None,
            Engine::Recurrence(filter) => Some(&filter.polynomial),
        }
    }

    /// [`Self::apply`] for an input that has been checked, with a solver's notes.
    pub(super) fn apply_unchecked(
        &self,
        signals: MatRef<'_, T>,
        resources: &Resources,
    ) -> Result<Noted<Mat<T>>> {
        let value = match &self.engine {
            Engine::Solver(resolvent) => return resolvent.apply(signals, resources),
            Engine::Recurrence(filter) => filter.apply(signals, resources)?,
            Engine::Basis { spectrum, gains } => {
                let x = Mat::from_fn(signals.nrows(), signals.ncols(), |i, j| signals[(i, j)].to_double());
                let y = gains.apply(spectrum, x.as_ref())?;
                drop(x);
                finite(Mat::from_fn(y.nrows(), y.ncols(), |i, j| T::from_double(y[(i, j)])))?
            }
        };
        Ok(Noted { value, notes: Vec::new() })
    }

    /// Chooses the engine and prepares it, for one call with so many `columns`, or else for many calls.
    pub(super) fn on_laplacian(
        target: &Target<'_>,
        laplacian: &LaplacianMatrix<T::Double>,
        columns: Option<usize>,
        options: &FilterOptions,
    ) -> Result<Self> {
        let nodes = laplacian.size();
        let faint = laplacian.faint_nodes();
        let workload = Workload {
            has_faint_nodes: !faint.is_empty(),
            nodes,
            entries: laplacian.edges().nonzeros(),
            columns: columns.unwrap_or(MANY_SIGNALS),
        };
        check_options(target, options)?;
        if let Some(resolvent) = Resolvent::if_fastest(target, laplacian, workload, options) {
            return Ok(Self {
                engine: Engine::Solver(Box::new(resolvent)),
                direction: target.direction,
                size: nodes,
                bands: 1,
                error: options.tolerance.max(T::PRECISION),
                notes: Vec::new(),
                resources: options.resources.clone(),
            });
        }
        let Some(mut polynomial) = choose(target, workload, options)? else {
            return Self::by_basis(target, laplacian, options);
        };
        let panels = Panels::new(workload.columns, target.response.bands(), target.direction);
        if columns.is_some() {
            // Work that will not fit is refused before any time goes into reordering.
            panels.admit::<T>(nodes, &options.resources)?;
        }
        let mut doubts = Vec::new();
        // A polynomial that the user has asked for is the answer, and stands for nothing.
        if !faint.is_empty() && options.degree.is_none() && Approximation::exact(target).is_none() {
            polynomial =
                graded::finer_polynomial(target, laplacian, &faint, polynomial, options, &mut doubts)?;
        }
        let mut usage = panels.usage(polynomial.degree());
        usage.has_single_signals |= columns.is_none();
        usage.has_single_signals &= laplacian.graph().may_copy_edges(&options.resources);
        let filter = PolynomialFilter::on_laplacian(polynomial, target.direction, laplacian, usage)?;
        let mut prepared = Self::by_recurrence(target, filter, nodes, options);
        prepared.notes.extend(doubts);
        Ok(prepared)
    }

    fn on_operator(
        response: &Response,
        operator: Box<dyn LinearOperator<T> + Send + 'a>,
        options: &FilterOptions,
    ) -> Result<Self> {
        let needs_basis = || {
            Error::Invalid(format!(
                "an operator has no basis, so it takes neither {} nor a free θ",
                METHOD.set_to(Method::Exact)
            ))
        };
        if options.method == Method::Exact || response.is_free() {
            return Err(needs_basis());
        }
        if response.passband().is_some() && options.degree.is_none() {
            return Err(Error::Invalid(format!(
                "no polynomial meets a tolerance on an ideal cut-off; give {DEGREE}"
            )));
        }
        check_hermitian(&*operator)?;
        let size = operator.size();
        let bound = operator.bound();
        let target = Target::new(response, Direction::Analysis, bound, bound)?;
        let options = &FilterOptions { method: Method::Chebyshev, ..options.clone() };
        let workload = Workload { nodes: size, entries: 0, columns: MANY_SIGNALS, has_faint_nodes: false };
        let polynomial = choose(&target, workload, options)?.ok_or_else(needs_basis)?;
        check_bound(&*operator, polynomial.degree(), &options.resources)?;
        Ok(Self::by_recurrence(&target, PolynomialFilter::on_operator(polynomial, operator), size, options))
    }

    fn by_recurrence(
        target: &Target<'_>,
        filter: PolynomialFilter<'a, T>,
        size: usize,
        options: &FilterOptions,
    ) -> Self {
        Self {
            direction: target.direction,
            size,
            bands: target.response.bands(),
            error: filter.polynomial.error_in(T::PRECISION),
            notes: vec![describe(&filter.polynomial, target, options)],
            resources: options.resources.clone(),
            engine: Engine::Recurrence(filter),
        }
    }

    fn by_basis(
        target: &Target<'_>,
        laplacian: &LaplacianMatrix<T::Double>,
        options: &FilterOptions,
    ) -> Result<Self> {
        target.check_free_gains(laplacian.size())?;
        let resources = options.resources.clone();
        let spectrum =
            Spectrum::with(laplacian, &SpectrumOptions { resources, ..SpectrumOptions::default() })
                .map_err(|error| with_filter_advice(error, target.response))?;
        let residual = spectrum.checks().residual.unwrap_or(0.0);
        let gains = target.gains_in(&spectrum)?;
        let mut notes =
            vec![Note::remark(format!("filtered exactly, in a basis whose residual is {residual:.1e}"))];
        notes.extend(graded::doubt_in_basis(target, laplacian, &spectrum, &gains)?);
        Ok(Self {
            direction: target.direction,
            size: laplacian.size(),
            bands: target.response.bands(),
            error: if T::PRECISION > f64::EPSILON { residual.max(T::PRECISION) } else { residual },
            notes,
            resources: options.resources.clone(),
            engine: Engine::Basis { gains, spectrum },
        })
    }
}

impl<T: Element> fmt::Debug for PreparedFilter<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("PreparedFilter");
        fields.field("size", &self.size).field("degree", &self.degree()).field("error", &self.error);
        fields.finish_non_exhaustive()
    }
}

/// If the `error` is that the basis does not fit, adds the ways round it that a filter has.
fn with_filter_advice(mut error: Error, response: &Response) -> Error {
    if let Error::Memory { advice, .. } = &mut error
        && !response.is_free()
    {
        *advice = format!(
            "give {DEGREE} K for a polynomial in its place (or, for a smooth response, {} and a larger {TOLERANCE}), \
             or {COUNT} for the lowest frequencies only",
            METHOD.set_to(Method::Chebyshev)
        );
    }
    error
}
