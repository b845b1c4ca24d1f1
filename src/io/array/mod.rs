//! NumPy's and SciPy's arrays: one in a `.npy`, several in a `.npz`, and a sparse matrix in three of them.

pub(super) mod compressed;
pub(super) mod npy;
pub(super) mod npz;
