//! Approximate inverses, which turn an iteration's residuals into good corrections.

/// An approximate inverse of a positive semi-definite matrix, for panels of N columns. It need not be exactly linear.
pub(crate) trait Preconditioner<const N: usize> {
    fn apply(&mut self, residuals: &[[f64; N]], corrections: &mut [[f64; N]]);
}

/// No preconditioner, for a matrix whose entries are not known.
pub(crate) struct Identity;

impl<const N: usize> Preconditioner<N> for Identity {
    fn apply(&mut self, residuals: &[[f64; N]], corrections: &mut [[f64; N]]) {
        corrections.copy_from_slice(residuals);
    }
}
