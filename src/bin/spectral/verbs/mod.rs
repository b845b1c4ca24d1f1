//! One file per verb: its help, its arguments, and the library calls that it makes.

pub mod cluster;
pub mod compare;
pub mod completions;
pub mod convert;
pub mod convolve;
pub mod denoise;
pub mod download;
pub mod embed;
pub mod filter;
pub mod fourier;
pub mod generate;
pub mod generations;
pub mod info;
pub mod knn;
pub mod label;
pub mod matrix;
pub mod predict;
pub mod propagate;
pub mod report;
pub mod resistance;
pub mod solve;
pub mod train;
