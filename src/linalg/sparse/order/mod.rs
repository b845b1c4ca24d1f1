//! Orders of a square matrix's rows in which its entries lie near the diagonal.
//!
//! | Order | What it is for | How much slower the work is without it |
//! |---|---|---|
//! | `narrowest_band` | All eigenvalues: a band has less to reduce | 1.7× on the US power grid, 1.2× on Minnesota's roads |
//! | `for_locality`, by level | Filters whose signals overflow the cache | 1.7× on a triangulation of 500,000 points |
//! | `for_locality`, by community | The same, where there is no band | 1.6× on a block model of 500,000 nodes |
//! | `by_row_length` | The lowest eigenpairs | Up to 1.25× on Facebook's pages, 1.15× on PubMed |
//!
//! These were measured on two cores of an AMD EPYC (Zen 3). The filters had degree 30 and 16 signals.

mod band;
mod communities;
mod locality;
mod permutation;

pub(crate) use band::{BandOrder, narrowest_band};
pub(crate) use locality::{
    MIN_ROWS_TO_REORDER, by_row_length, for_locality, gains_from_grouping, grouped_by_length, is_banded,
};
pub(crate) use permutation::Permutation;
