//! Prepares signals for smoothing: centred, scaled, and grouped by where their gaps are.

use faer::{ColRef, Mat, MatRef};
use foldhash::HashMap;

use crate::graph::{Laplacian, LaplacianMatrix};
use crate::linalg::power_of_two;

/// Signals as (x − centre) / unit, so that neither an offset nor a unit of measurement changes any choice.
pub(super) struct Standardized<'a> {
    /// The signals as they were given, with NaN in the gaps.
    pub original: MatRef<'a, f64>,
    /// Whether the means are subtracted. That is only right for a Laplacian whose null space holds the constants.
    pub is_centred: bool,
    /// One power of two for all signals, near the largest distance of a value from its centre.
    pub unit: f64,
    /// Each signal's mean, or 0.
    centres: Vec<f64>,
    /// The nodes of each component of the graph.
    components: Vec<Vec<usize>>,
}

/// The signals that have their gaps at the same nodes, and so share the matrix of their linear system.
pub(super) struct Group {
    /// Which of all the signals these are.
    pub columns: Vec<usize>,
    /// Their standardized values, with 0 in the gaps.
    pub values: Mat<f64>,
    /// Whether each node has a value.
    pub measured: Vec<bool>,
    /// The same, but a component without any value counts as known to be 0. The system would be singular otherwise.
    pub known: Vec<bool>,
}

impl<'a> Standardized<'a> {
    pub fn new(laplacian: &LaplacianMatrix, signals: MatRef<'a, f64>) -> Self {
        let is_centred = laplacian.kind() != Laplacian::Normalized && !laplacian.graph().is_signed();
        let centres = if is_centred { column_means(signals) } else { vec![0.0; signals.ncols()] };
        let mut largest: f64 = 0.0;
        for (column, centre) in signals.col_iter().zip(&centres) {
            for x in column.iter() {
                // `max` ignores the NaN of a gap.
                largest = largest.max((x - centre).abs());
            }
        }
        let components = laplacian.graph().components();
        Self { original: signals, is_centred, unit: power_of_two(largest), centres, components }
    }

    /// A standardized value of signal `column`, back in the original units.
    pub fn restore(&self, value: f64, column: usize) -> f64 {
        value * self.unit + self.centres[column]
    }

    /// Groups the signals 0, `stride`, 2·`stride`, … by their gaps. Groups come in the order of their first signals.
    pub fn groups(&self, stride: usize) -> Vec<Group> {
        let mut columns_by_mask: HashMap<Vec<bool>, Vec<usize>> = HashMap::default();
        for j in (0..self.original.ncols()).step_by(stride) {
            let measured = self.original.col(j).iter().map(|x| !x.is_nan()).collect();
            columns_by_mask.entry(measured).or_default().push(j);
        }
        let mut groups: Vec<Group> =
            columns_by_mask.into_iter().map(|(measured, columns)| self.group(measured, columns)).collect();
        groups.sort_by_key(|group| group.columns[0]);
        groups
    }

    /// The group of these `columns`, which all have values at just the `measured` nodes.
    fn group(&self, measured: Vec<bool>, columns: Vec<usize>) -> Group {
        let mut known = measured.clone();
        for nodes in &self.components {
            if !nodes.iter().any(|&i| measured[i]) {
                for &i in nodes {
                    known[i] = true;
                }
            }
        }
        let values = Mat::from_fn(measured.len(), columns.len(), |i, member| {
            let j = columns[member];
            if measured[i] { (self.original[(i, j)] - self.centres[j]) / self.unit } else { 0.0 }
        });
        Group { columns, values, measured, known }
    }
}

impl Group {
    /// The first node of a component in which these signals have no value at all.
    pub fn node_in_empty_component(&self) -> Option<usize> {
        (0..self.known.len()).find(|&i| self.known[i] && !self.measured[i])
    }

    /// The number of values that these signals have between them.
    pub fn value_count(&self) -> usize {
        self.measured.iter().filter(|&&is_measured| is_measured).count() * self.columns.len()
    }

    /// The number of values that they lack.
    pub fn gap_count(&self) -> usize {
        self.measured.len() * self.columns.len() - self.value_count()
    }
}

/// The mean of each column's values, without its gaps.
pub(super) fn column_means(signals: MatRef<'_, f64>) -> Vec<f64> {
    let mean = |column: ColRef<'_, f64>| {
        let values = || column.iter().filter(|x| !x.is_nan());
        let count = values().count() as f64;
        // Summing differences from the first value makes the mean of a constant exact.
        let first = values().next().copied().unwrap_or(0.0);
        first + values().map(|x| (x - first) / count).sum::<f64>()
    };
    signals.col_iter().map(mean).collect()
}
