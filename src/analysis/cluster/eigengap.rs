//! The eigengap heuristic: a graph with k well separated clusters has k small eigenvalues, and then a gap.

use crate::error::Result;
use crate::fourier::Spectrum;
use crate::note::{Note, rounded};
use crate::option::COUNT;

/// The most clusters that the first search considers. Few eigenpairs are cheap, and often enough. A judgement.
const FIRST_MAX_CLUSTERS: usize = 12;
/// The most clusters that are chosen unasked, by any method. A judgement of how many a person can look through.
pub(super) const MAX_CLUSTERS: usize = 48;
/// A gap is clear if it is more than this many times as wide as any other. A judgement.
const CLEAR_RATIO: f64 = 2.0;
/// Gaps that differ by less than this differ only by rounding, and the first of them is taken.
const TIE_TOLERANCE: f64 = 1e-9;

/// A number of clusters, and the spectrum that it was read from.
pub(super) struct Choice {
    pub spectrum: Spectrum,
    /// The number of eigenvalues below the widest gap.
    pub count: usize,
    /// Whether that gap stands out from all the others.
    is_clear: bool,
}

/// Chooses the number of clusters. `lowest_pairs` computes as many of the lowest eigenpairs as it is asked for.
pub(super) fn choose(
    node_count: usize,
    component_count: usize,
    lowest_pairs: &dyn Fn(usize) -> Result<Spectrum>,
) -> Result<Choice> {
    // Clusters should average two nodes or more.
    let most_possible = node_count / 2;
    let search = |max_clusters: usize| -> Result<Choice> {
        let max_clusters = max_clusters.max(component_count + 1).min(most_possible).max(2);
        // The gap above k eigenvalues takes k + 1 of them to see.
        Ok(Choice::at_widest_gap(lowest_pairs(max_clusters + 1)?, component_count.max(2)))
    };
    let first = search(FIRST_MAX_CLUSTERS)?;
    if first.is_clear || most_possible <= FIRST_MAX_CLUSTERS { Ok(first) } else { search(MAX_CLUSTERS) }
}

impl Choice {
    /// Finds the widest gap that has at least `min_count` eigenvalues below it.
    fn at_widest_gap(spectrum: Spectrum, min_count: usize) -> Self {
        let values = spectrum.eigenvalues();
        let gap_above = |count: usize| values[count] - values[count - 1];
        let mut candidates = min_count..values.len();

        let mut count = min_count;
        let mut widest = f64::NEG_INFINITY;
        for candidate in candidates.clone() {
            if gap_above(candidate) > widest + TIE_TOLERANCE {
                count = candidate;
                widest = gap_above(candidate);
            }
        }
        let is_clear = candidates.all(|other| other == count || CLEAR_RATIO * gap_above(other) < widest);
        Self { spectrum, count, is_clear }
    }

    /// Tells the user what was chosen, as a warning if the gap is not clear.
    pub fn note(&self) -> Note {
        let below = rounded(self.spectrum.eigenvalues()[self.count - 1]);
        let above = rounded(self.spectrum.eigenvalues()[self.count]);
        let option = COUNT.set_to(self.count);
        let text = format!("chose {option} at the widest gap in the spectrum, from {below} to {above}");
        if self.is_clear {
            Note::remark(text)
        } else {
            Note::warning(format!("{text}; no gap stands out, so try others"))
        }
    }
}
