//! What kind of matrix some features are: a bag of words, a table of unlike columns, or neither, as an embedding is.

use super::Features;

/// Counts that are weighted, as by tf-idf, are told from measurements by being at least this many. A judgement: no
/// useful vocabulary is smaller.
const MIN_VOCABULARY: usize = 100;
/// Columns whose standard deviations differ by more than this factor are in different units. A judgement: those of
/// learned embeddings stay well within it.
const UNLIKE_SCALES: f64 = 10.0;
/// Numbers whose deviation is below this share of their mean are constant. A judgement, well above rounding error.
const CONSTANT_SHARE: f64 = 1e-10;

/// What one column of numbers holds. Its gaps count in nothing but `gaps`.
#[derive(Clone, Copy)]
pub(crate) struct ColumnSummary {
    pub mean: f64,
    pub deviation: f64,
    pub gaps: usize,
    /// Whether every value is 0 or 1.
    pub is_indicator: bool,
}

impl ColumnSummary {
    /// Whether all its values are the same, but for the rounding of their mean.
    pub fn is_constant(&self) -> bool {
        is_constant(self.mean, self.deviation)
    }
}

/// Whether numbers of this `mean` and `deviation` are all the same.
pub(crate) fn is_constant(mean: f64, deviation: f64) -> bool {
    deviation <= CONSTANT_SHARE * mean.abs()
}

impl Features {
    /// A summary of each column of numbers.
    pub(crate) fn summaries(&self) -> Vec<ColumnSummary> {
        let blank = ColumnSummary { mean: 0.0, deviation: 0.0, gaps: 0, is_indicator: true };
        let mut columns = vec![blank; self.width()];
        let mut zeros = vec![self.height(); self.width()];
        for (j, value) in self.matrix.rows().flatten() {
            zeros[j] -= 1;
            columns[j].gaps += usize::from(value.is_nan());
        }
        let counts: Vec<f64> =
            columns.iter().map(|column| (self.height() - column.gaps).max(1) as f64).collect();

        let numbers = || self.matrix.rows().flatten().filter(|(_, value)| !value.is_nan());
        for (j, value) in numbers() {
            columns[j].mean += value / counts[j];
            columns[j].is_indicator &= value == 1.0;
        }
        let mut squares = vec![0.0; self.width()];
        for (j, value) in numbers() {
            squares[j] += (value - columns[j].mean).powi(2);
        }
        for (j, column) in columns.iter_mut().enumerate() {
            column.deviation = ((squares[j] + zeros[j] as f64 * column.mean.powi(2)) / counts[j]).sqrt();
        }
        columns
    }

    /// Whether the numbers are all counts of the same sort, and mostly zero. `columns` are their summaries.
    pub(crate) fn is_bag_of_words(&self, columns: &[ColumnSummary]) -> bool {
        let values = self.matrix.values();
        let is_mostly_zero = 2 * values.len() < self.height() * self.width();
        if !is_mostly_zero || !values.iter().all(|&value| value > 0.0) {
            return false;
        }
        // Few words come more than once in the average text. An age or a price does, and swamps the other columns.
        let total: f64 = columns.iter().map(|column| column.mean).sum();
        let of_large_columns: f64 = columns.iter().map(|column| column.mean).filter(|&mean| mean > 1.0).sum();
        if 2.0 * of_large_columns > total {
            return false;
        }
        let are_counts = values.iter().all(|value| value.fract() == 0.0);
        let used = || columns.iter().filter(|column| column.mean > 0.0);
        let indicators = used().filter(|column| column.is_indicator).count();
        let are_weighted_counts = self.width() >= MIN_VOCABULARY && 2 * indicators < used().count();
        are_counts || are_weighted_counts
    }

    /// Whether the columns are of different kinds or units, as in a table of facts about people or accounts.
    pub(crate) fn is_mixed_table(&self) -> bool {
        let columns = self.summaries();
        if self.is_bag_of_words(&columns) {
            return false;
        }
        if !self.is_plain() {
            return true;
        }
        let varying = || columns.iter().filter(|column| !column.is_constant());
        let has_both_kinds =
            varying().any(|column| column.is_indicator) && varying().any(|column| !column.is_indicator);
        let smallest = varying().map(|column| column.deviation).fold(f64::INFINITY, f64::min);
        has_both_kinds || varying().any(|column| column.deviation > UNLIKE_SCALES * smallest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 40 rows, with a 1 in one of `indicators` columns, and then the `numbers` that a row's index gives.
    fn table(indicators: usize, numbers: fn(f64) -> Vec<f64>) -> Features {
        let row = |i: usize| [(i % indicators, 1.0)].into_iter().chain((indicators..).zip(numbers(i as f64)));
        Features::from_rows(indicators + numbers(0.0).len(), (0..40).map(row)).unwrap()
    }

    fn is_bag(features: &Features) -> bool {
        features.is_bag_of_words(&features.summaries())
    }

    #[test]
    fn one_measurement_is_enough_to_make_a_table() {
        assert!(is_bag(&table(10, |_| vec![])));
        assert!(is_bag(&table(10, |i| vec![if i < 4.0 { 3.0 } else { 0.0 }])));
        for indicators in [10, 300] {
            let whole_ages = table(indicators, |i| vec![20.0 + i]);
            let shares = table(indicators, |i| vec![i / 100.0]);
            let rare_refunds = table(indicators, |i| vec![if i < 4.0 { 900.0 } else { 0.0 }]);
            for features in [whole_ages, shares, rare_refunds] {
                assert!(!is_bag(&features) && features.is_mixed_table());
            }
        }
    }

    #[test]
    fn weighted_counts_are_a_bag_of_words_and_an_embedding_is_no_table() {
        let tf_idf = Features::from_rows(200, (0..40).map(|i| [(i, 0.3), (5 * i + 1, 0.7)])).unwrap();
        assert!(is_bag(&tf_idf));
        let waves = (0..40).map(|i| (0..8).map(move |j| (j, ((i * (j + 1)) as f64).sin())));
        let embedding = Features::from_rows(9, waves.map(|row| row.chain([(8, 1.0)]))).unwrap();
        assert!(!is_bag(&embedding) && !embedding.is_mixed_table());
    }
}
