//! Improves a partition by moving nodes, on the graph and on coarser copies of it.
//!
//! Moving single nodes soon gets stuck. On a coarser copy one node stands for a whole group, so the same moves shift
//! large pieces. Going down to the coarsest copy and back up is a *V-cycle*.
//!
//! | Objective | Its moves | Its start |
//! |---|---|---|
//! | Modularity | `modularity` | Any partition, or `communities` merged to the wanted number |
//! | The least cut between parts of equal size | `boundary` | `balanced` |

mod balanced;
mod boundary;
mod communities;
mod connect;
mod merging;
mod modularity;

pub(super) use balanced::balanced_parts;
pub(super) use communities::Communities;
pub(super) use connect::connect_clusters;
pub(super) use merging::Linkage;
pub(super) use modularity::{ClusterCount, FULL_SEARCH, improve};
