//! Aggregation multigrid: an approximate inverse of a Laplacian that takes time linear in its edges.
//!
//! A few steps of Jacobi's method remove the part of an error that changes from node to node. What is left is nearly
//! constant on small groups of strongly joined nodes, and is found on the graph of those *aggregates*, in the same way.
//!
//! | File | Its part |
//! |---|---|
//! | `aggregate` | The groups |
//! | `hierarchy` | The ever smaller graphs |
//! | `cycle` | One trip down and up through them |
//!
//! It follows Napov and Notay (2017) in rooting aggregates at hubs and in the K-cycle.

mod aggregate;
mod cycle;
mod hierarchy;

pub(crate) use hierarchy::{Hierarchy, Level};
