//! The Bitcoin OTC and Alpha ratings (Kumar et al. 2016): an edge list of source, target, rating and time.

use crate::io::{GraphFormat, GraphOptions};

/// The seconds in one snapshot, about two weeks, as in EvolveGCN's experiments (Pareja et al. 2020).
const SNAPSHOT_SECONDS: f64 = 1_200_000.0;
/// The column of times, counted from 1. The files have no header.
const TIME_COLUMN: &str = "4";

/// Whether this is the name under which SNAP publishes one of the two.
pub(in crate::io) fn marks(name: &str) -> bool {
    name.starts_with("soc-sign-bitcoin") && name.ends_with(".csv")
}

/// The `given` options, completed with what the file does not say about itself.
pub(in crate::io) fn options(given: &GraphOptions) -> GraphOptions {
    GraphOptions {
        format: Some(GraphFormat::Edges),
        directed: given.directed.or(Some(true)),
        time_column: given.time_column.clone().or(Some(TIME_COLUMN.into())),
        period: given.period.or(Some(SNAPSHOT_SECONDS)),
        ..given.clone()
    }
}
