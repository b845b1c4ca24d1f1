//! NumPy's and SciPy's arrays.

pub(super) mod compressed;
pub(super) mod npy;
