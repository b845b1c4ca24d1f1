//! Keeps NaN and infinity out of what goes into a computation, and out of what is returned.

use faer::{ColRef, Mat, MatRef};
use rayon::prelude::*;

use super::scalar::{Element, Scalar};
use super::simd::vectorized;
use crate::error::{Error, Result};

/// The entries that a thread checks at once: 2 MiB, beside which handing out the work costs nothing.
const ENTRIES_PER_TASK: usize = 1 << 18;
/// The fewest rows of such a share, so that a wide matrix is still read in long runs.
const MIN_ROWS_PER_TASK: usize = 1024;

/// Refuses signals that have the wrong number of rows or hold NaN or infinity. `of` says what the rows stand for.
pub(crate) fn check_signals<T: Element>(signals: MatRef<'_, T>, rows: usize, of: &str) -> Result<()> {
    let (height, width) = signals.shape();
    if height != rows {
        return Err(Error::Invalid(format!(
            "the signals are {height}×{width}, but need a row for each of the {rows} {of}"
        )));
    }
    if !all_finite(signals) {
        return Err(Error::Invalid("the signals hold NaN or infinity".into()));
    }
    Ok(())
}

/// Passes a result on, unless it has overflowed.
pub(crate) fn finite<T: Element>(result: Mat<T>) -> Result<Mat<T>> {
    if all_finite(result.as_ref()) {
        return Ok(result);
    }
    Err(Error::Numerical("the result overflows; divide the signals or the gains by a common factor".into()))
}

pub(super) fn all_finite<T: Element>(x: MatRef<'_, T>) -> bool {
    let rows = ENTRIES_PER_TASK.div_ceil(x.ncols().max(1)).max(MIN_ROWS_PER_TASK);
    x.par_row_chunks(rows).all(|part| part.col_iter().all(column_is_finite))
}

fn column_is_finite<T: Element>(column: ColRef<'_, T>) -> bool {
    let Some(contiguous) = column.try_as_col_major() else {
        return column.iter().all(|&value| is_finite(value));
    };
    // Without an early exit the loop takes vector instructions.
    vectorized(
        #[inline(always)]
        || contiguous.as_slice().iter().fold(true, |all, &value| all & is_finite(value)),
    )
}

#[inline(always)]
fn is_finite<T: Element>(value: T) -> bool {
    let value = value.to_double();
    value.re().is_finite() & value.im().is_finite()
}
