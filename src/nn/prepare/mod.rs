//! What is computed once before training or prediction, and the batches that are cut from it.
//!
//! [`PreparedData`] holds the encoded features as [`Inputs`](inputs::Inputs), and the graph as a [`Domain`]: the
//! sparse operator or the Fourier basis that the layers multiply by. A [`Batch`] is the part of both that some
//! examples need.

mod basis;
mod batch;
mod data;
mod domain;
mod encoding;
mod inputs;
mod matching;
mod operators;
mod scaling;
mod table;
mod terms;

pub(super) use basis::FourierBasis;
pub(super) use batch::Batch;
pub(super) use data::PreparedData;
pub(super) use domain::Domain;
#[cfg(test)]
pub(super) use operators::TypedArc;

/// No eigenvalue of a normalized Laplacian is larger.
pub(super) const NORMALIZED_BOUND: f64 = 2.0;
