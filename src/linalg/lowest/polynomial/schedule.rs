//! The degree schedule: which Chebyshev filter each pass applies.
//!
//! 1. If the passes gain too little, allow higher degrees, or once consider a Cholesky factor instead.
//! 2. Put the cut at the block's highest Ritz value.
//! 3. Take the degree that would bring the worst residual down to its target, within that limit and within what
//!    rounding allows.
//!
//! A *gain* here is a logarithm: a pass of degree K gains K times the growth rate. The constants that are not derived
//! are judgements. They affect the speed, and never the accuracy.

use super::filter::{ChebyshevFilter, ShiftedInverse, Transformation};
use crate::error::Result;
use crate::linalg::factor::{FactorPattern, Survey};
use crate::linalg::lowest::request::{Request, SHIFTS};
use crate::linalg::scalar::Scalar;
use crate::resources::Resources;

/// The degrees of all passes together after which the iteration is given up.
pub(super) const MAX_TOTAL_DEGREE: usize = 200_000;
/// No pass takes more than an eighth of those, so that there is always room to adapt.
const MAX_DEGREE: usize = MAX_TOTAL_DEGREE / 8;
/// The limit on the degree at first. It is low because the cut is a poor guess until the Ritz values have settled.
const FIRST_DEGREE_LIMIT: usize = 24;
/// The same with a factor, where one solve gains as much as many products.
const FIRST_SOLVE_LIMIT: usize = 4;
/// The most that a pass may favour one vector over another. e¹⁸ is 1/√ε, so the lesser keeps half of its digits.
const MAX_GAIN: f64 = 18.0;
/// The least that a pass of the highest degree must favour the last wanted vector by: e⁴, about 50 times.
const MIN_GAIN: f64 = 4.0;
/// A pass aims this many times below the target, since falling just short would cost a whole further pass.
const TARGET_MARGIN: f64 = 4.0;
/// A pass that divides the residual by less than this was too short.
const GOOD_REDUCTION: f64 = 10.0;
/// If a pass of the highest degree is predicted to gain more than this, the cut is good enough for longer passes.
const PROMISING_GAIN: f64 = 2.0;
/// Keeps a growth rate of 0 from being divided by.
const MIN_RATE: f64 = 1e-9;
/// With a factor, the lowest eigenvalue is taken to be at least its Ritz value over this. Taking 0 would make the rate
/// all but infinite, and allow only one solve a pass.
const MAX_RITZ_OVER_EIGENVALUE: f64 = 16.0;
/// Ordering the matrix for a factor is worth its time once this many degrees are in prospect.
const DEGREES_WORTH_A_FACTOR: f64 = 600.0;
/// Before this many passes, the Ritz values are too rough to predict the degrees from.
const PASSES_BEFORE_A_FACTOR: usize = 2;
/// Inside one large eigenspace the predicted rate is 0. So the prediction is capped at this many more passes.
const MAX_PREDICTED_PASSES: f64 = 100.0;
/// The highest growth rate that solves are counted on to reach.
const MAX_SOLVE_RATE: f64 = 1.5;

/// Where the iteration stands before a pass.
pub(super) struct Status {
    /// The Ritz value and the residual of the first pair that has not converged.
    pub first_value: f64,
    pub first_residual: f64,
    /// The Ritz value of the last wanted pair.
    pub last_value: f64,
    /// The block's highest Ritz value, and its number of columns.
    pub top_value: f64,
    pub width: usize,
    /// The largest residual among the wanted pairs, and what it must come down to.
    pub worst_residual: f64,
    pub target_residual: f64,
}

impl Status {
    /// The gain that is still to be made.
    fn needed_gain(&self) -> f64 {
        (TARGET_MARGIN * self.worst_residual / self.target_residual).ln()
    }
}

/// What is remembered of the status before the last pass.
#[derive(Clone, Copy)]
struct LastPass {
    worst_residual: f64,
    last_value: f64,
}

pub(super) struct DegreeSchedule<'a, T> {
    request: &'a Request<'a, T>,
    resources: &'a Resources,
    /// The highest degree of a pass.
    degree_limit: usize,
    passes: usize,
    total_degree: usize,
    last_pass: Option<LastPass>,
    has_considered_factor: bool,
    inverse: Option<ShiftedInverse<T>>,
}

impl<'a, T: Scalar> DegreeSchedule<'a, T> {
    pub fn new(request: &'a Request<'a, T>, resources: &'a Resources) -> Self {
        Self {
            request,
            resources,
            degree_limit: FIRST_DEGREE_LIMIT,
            passes: 0,
            total_degree: 0,
            last_pass: None,
            has_considered_factor: false,
            inverse: None,
        }
    }

    pub fn passes(&self) -> usize {
        self.passes
    }

    pub fn total_degree(&self) -> usize {
        self.total_degree
    }

    /// Records the degree that a pass took.
    pub fn count_degrees(&mut self, degree: usize) {
        self.total_degree += degree;
    }

    /// The filter for the next pass.
    pub fn next_filter(&mut self, status: &Status) -> Result<ChebyshevFilter<'_, T>> {
        if let Some(last_pass) = self.last_pass {
            self.adapt(status, last_pass)?;
        }
        self.last_pass =
            Some(LastPass { worst_residual: status.worst_residual, last_value: status.last_value });
        self.passes += 1;

        let bound = self.request.bound;
        let transformation = match &self.inverse {
            Some(inverse) => Transformation::ShiftInvert { shift: inverse.shift },
            None => Transformation::Direct { bound },
        };
        let cut = self.cut(status, transformation);
        let rate = |value: f64| transformation.growth_rate(value, cut).max(MIN_RATE);

        let to_converge = (status.needed_gain() / rate(status.last_value)).ceil();
        let within_rounding = MAX_GAIN / rate(self.lowest_active_value(status));
        let degree = to_converge.min(within_rounding).min(self.degree_limit as f64).max(1.0) as usize;
        let deflate_every = (MAX_GAIN / rate(0.0)).max(1.0) as usize;
        Ok(ChebyshevFilter { bound, inverse: self.inverse.as_ref(), cut, degree, deflate_every })
    }

    /// The eigenvalue above which the filter damps.
    fn cut(&self, status: &Status, transformation: Transformation) -> f64 {
        // If the whole block lies in one eigenspace, a cut at its top would favour nothing.
        let lowest = transformation.cut_for_rate(status.last_value, MIN_GAIN / self.degree_limit as f64);
        // A tenth of the spectrum above the wanted values is always damped, so that the interval never shrinks to nothing.
        let highest = (status.last_value + 9.0 * self.request.bound) / 10.0;
        status.top_value.max(lowest).min(highest)
    }

    /// The lowest eigenvalue that the filtered vectors may hold. It may lie a residual below its Ritz value.
    fn lowest_active_value(&self, status: &Status) -> f64 {
        let floor = if self.inverse.is_some() { status.first_value / MAX_RITZ_OVER_EIGENVALUE } else { 0.0 };
        (status.first_value - status.first_residual).max(0.0).max(floor)
    }

    /// Considers a factor, or doubles the limit on the degree, by how the last pass went.
    fn adapt(&mut self, status: &Status, last_pass: LastPass) -> Result<()> {
        let limit = self.degree_limit as f64;
        let direct = Transformation::Direct { bound: self.request.bound };
        let rate = direct.growth_rate(status.last_value, status.top_value);
        // Ritz values that have just fallen are likely to fall as far again. The rate goes with their square root.
        let slowdown = (last_pass.last_value / status.last_value).sqrt().max(1.0);
        let products_left = (slowdown * status.needed_gain() / rate).min(MAX_PREDICTED_PASSES * limit);

        let is_long = self.total_degree as f64 + products_left > DEGREES_WORTH_A_FACTOR;
        if is_long && !self.has_considered_factor && self.passes >= PASSES_BEFORE_A_FACTOR {
            let shift_invert = Transformation::ShiftInvert { shift: 0.0 };
            let solve_rate = shift_invert.growth_rate(status.last_value / slowdown, status.top_value);
            let solves_left = (status.needed_gain() / solve_rate.min(MAX_SOLVE_RATE)).min(products_left);
            let work =
                WorkLeft { products: products_left, solves: solves_left, columns: status.width as f64 };
            self.has_considered_factor = true;
            self.inverse = self.factor_if_cheaper(work)?;
            self.degree_limit =
                if self.inverse.is_some() { FIRST_SOLVE_LIMIT } else { 2 * self.degree_limit };
        } else if status.worst_residual > last_pass.worst_residual / GOOD_REDUCTION
            || rate * limit > PROMISING_GAIN
        {
            self.degree_limit = (2 * self.degree_limit).min(MAX_DEGREE);
        }
        Ok(())
    }

    /// The factor, if it makes the `work` cheaper and fits in memory beside the block.
    fn factor_if_cheaper(&self, work: WorkLeft) -> Result<Option<ShiftedInverse<T>>> {
        let Some(matrix) = self.request.operator.to_sparse() else { return Ok(None) };
        let max_entries = self.resources.memory_limit() as f64 / size_of::<T>() as f64;
        let Some(pattern) = FactorPattern::new(&Survey::of(matrix.csr()), max_entries) else {
            return Ok(None);
        };
        let rows = matrix.size() as f64;
        let matrix_entries = matrix.nonzeros() as f64;
        // Factoring makes up to four copies of the matrix's entries, and the block and its residuals stay.
        let numbers = pattern.peak_numbers() + 4.0 * matrix_entries + 2.0 * rows * work.columns;
        if !work.is_cheaper_by_solves(rows, matrix_entries, pattern.entries() as f64)
            || !self.resources.has_room_for(numbers * size_of::<T>() as f64)
        {
            return Ok(None);
        }
        for shift in SHIFTS {
            let shifted = |i, j, value| value + T::from(if i == j { shift } else { 0.0 });
            if let Some(factor) = pattern.cholesky(&matrix, shifted, self.resources)? {
                return Ok(Some(ShiftedInverse { factor, shift }));
            }
        }
        Ok(None)
    }
}

/// The products that are predicted to remain, or the solves in their place, each on so many columns.
struct WorkLeft {
    products: f64,
    solves: f64,
    columns: f64,
}

impl WorkLeft {
    /// Compares the two ways, in units of one multiplication of a sparse product.
    fn is_cheaper_by_solves(&self, rows: f64, matrix_entries: f64, factor_entries: f64) -> bool {
        /// A factor of e entries takes at most about e^1.5 / 2 multiplications, as a dense one does, and dense kernels
        /// do theirs some ten times as fast.
        const FACTORING_DISCOUNT: f64 = 20.0;
        /// What a row costs besides its entries: in a solve, permuting, deflating and short supernodes, and in a
        /// product, the two further terms of the recurrence.
        const SOLVE_COST_PER_ROW: f64 = 100.0;
        const PRODUCT_COST_PER_ROW: f64 = 2.0;

        let factoring = factor_entries.powf(1.5) / FACTORING_DISCOUNT;
        let solving = self.solves * self.columns * (factor_entries + SOLVE_COST_PER_ROW * rows);
        let multiplying = self.products * self.columns * (matrix_entries + PRODUCT_COST_PER_ROW * rows);
        factoring + solving < multiplying
    }
}
