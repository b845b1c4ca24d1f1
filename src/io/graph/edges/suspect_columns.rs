//! Warnings that a column does not hold what its position or its name suggests. A column that the user chose gets none.

use std::ops::RangeInclusive;

use foldhash::HashSet;

use super::header::Columns;
use crate::data::table::edge_columns::NamedColumns;
use crate::data::table::headings::folded;
use crate::error::{choices, quoted};
use crate::io::GraphOptions;
use crate::io::text::{Row, TableLayout, is_text, plain_number};
use crate::note::Note;
use crate::option::{FORMAT, OptionName, UNWEIGHTED, WEIGHT_COLUMN};

const SOURCE_COLUMN: OptionName = OptionName("source-column");
const TARGET_COLUMN: OptionName = OptionName("target-column");
const TIME_COLUMN: OptionName = OptionName("time-column");

/// The seconds since 1970 from about 1980 to about 2100.
const UNIX_SECONDS: RangeInclusive<f64> = 3e8..=4.2e9;
/// Seconds, milliseconds, microseconds and nanoseconds.
const UNITS_PER_SECOND: [f64; 4] = [1.0, 1e3, 1e6, 1e9];
/// Years, and days that are written as 20240131.
const CALENDAR_NUMBERS: [RangeInclusive<f64>; 2] = [1900.0..=2100.0, 19_000_101.0..=21_001_231.0];
/// The usual headings of a column of times, [`folded`].
const TIME_HEADINGS: [&str; 8] =
    ["time", "timestamp", "ts", "unixts", "unixtime", "date", "datetime", "year"];

/// An edge list that has been parsed.
pub(super) struct Parsed<'a> {
    pub layout: &'a TableLayout<'a>,
    pub columns: &'a Columns,
    pub pairs: &'a [[u32; 2]],
    /// One for each pair, or none if all are 1.
    pub weights: &'a [f64],
    pub options: &'a GraphOptions,
}

impl Parsed<'_> {
    /// The warning for the gravest doubt, if there is any.
    pub fn warning(&self) -> Option<Note> {
        let message = self
            .types_as_targets()
            .or_else(|| self.times_as_sources())
            .or_else(|| self.times_as_weights())
            .or_else(|| self.rows_dropped())?;
        Some(self.layout.source.warning(self.layout.sample[0].start, message))
    }

    fn header(&self) -> Option<&Row<'_>> {
        self.columns.header.map(|_| &self.layout.sample[0])
    }

    /// The columns that the header calls by usual names.
    fn named(&self) -> NamedColumns {
        self.header().map(|header| NamedColumns::usual(&header.cells)).unwrap_or_default()
    }

    /// A column's cells in the first rows below the header.
    fn sample(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let below_header = &self.layout.sample[usize::from(self.header().is_some())..];
        below_header.iter().map(move |row| row.cell(column))
    }

    /// Rows of `source type target`: the second column repeats a few words that are no sources, and the third has
    /// some that are.
    fn types_as_targets(&self) -> Option<String> {
        let Columns { source, target, .. } = *self.columns;
        if self.options.target_column.is_some()
            || self.options.weight_column.is_some()
            || self.named().target.is_some()
        {
            return None;
        }
        let sources: HashSet<&str> = self.sample(source).collect();
        let targets: HashSet<&str> = self.sample(target).collect();
        let are_few_words =
            2 * targets.len() <= self.sample(target).count() && targets.iter().all(|name| is_text(name));
        let next_has_nodes = self.sample(target + 1).any(|name| sources.contains(name));
        (are_few_words && targets.is_disjoint(&sources) && next_has_nodes).then(|| {
            format!(
                "column {} is read as the targets, but looks like the edges' types; if it is, give {} {UNWEIGHTED} or {}",
                target + 1,
                TARGET_COLUMN.set_to(target + 2),
                FORMAT.set_to("sif")
            )
        })
    }

    /// Rows of `time source target`, as lists of contacts have.
    fn times_as_sources(&self) -> Option<String> {
        if self.options.source_column.is_some() || self.named().source.is_some() {
            return None;
        }
        let Columns { source, target, .. } = *self.columns;
        let numbers = |column| self.sample(column).map(|cell| plain_number(cell).unwrap_or(f64::NAN));
        let has_third = self.sample(target + 1).all(|cell| !cell.is_empty());
        let targets_differ = !numbers(target).any(|number| are_unix_times([number].into_iter()));
        (has_third && targets_differ && are_unix_times(numbers(source))).then(|| {
            format!("the sources look like times; if they are, choose the columns with {SOURCE_COLUMN} and {TARGET_COLUMN}")
        })
    }

    /// Rows of `source target time`, as SNAP's temporal networks have.
    fn times_as_weights(&self) -> Option<String> {
        let column = self.columns.weight?;
        if self.weights.is_empty() || self.options.weight_column.is_some() || self.named().weight.is_some() {
            return None;
        }
        let weights = self.weights.iter().copied();
        let is_headed_so =
            self.header().is_some_and(|row| TIME_HEADINGS.contains(&folded(row.cell(column)).as_str()));
        let are_dates = |range: &RangeInclusive<f64>| {
            weights.clone().all(|day| range.contains(&day) && day.fract() == 0.0)
        };
        (is_headed_so || are_unix_times(weights.clone()) || CALENDAR_NUMBERS.iter().any(are_dates)).then(
            || {
                format!(
                    "the weights look like times; if they are, give {UNWEIGHTED} or {}, and if not, {}",
                    TIME_COLUMN.set_to(column + 1),
                    WEIGHT_COLUMN.set_to(column + 1)
                )
            },
        )
    }

    /// One of several scores, which is 0 where another is not, as in STRING's tables.
    fn rows_dropped(&self) -> Option<String> {
        let column = self.columns.weight?;
        if self.options.weight_column.is_some() {
            return None;
        }
        let width = self.layout.sample[0].width();
        let others: Vec<usize> = self.columns.unused(width).collect();
        if others.is_empty() {
            return None;
        }
        // A self-loop of weight 0 is how an isolated node is listed.
        let is_dropped =
            |&(&[source, target], &weight): &(&[u32; 2], &f64)| weight == 0.0 && source != target;
        let dropped = self.pairs.iter().zip(self.weights).filter(is_dropped).count();
        let rows = self.pairs.len();
        // A column that is called a weight is trusted, unless it drops most of the file.
        if dropped == 0 || (self.named().weight.is_some() && 2 * dropped < rows) {
            return None;
        }
        let name =
            |column: usize| self.header().map_or((column + 1).to_string(), |row| row.cell(column).into());
        Some(format!(
            "{dropped} of {rows} rows are no edges, because they have 0 in column {}; {WEIGHT_COLUMN} can take another of {}",
            quoted(&name(column)),
            choices(others.into_iter().map(name))
        ))
    }
}

/// Whether a table has three columns, of which only the last holds times. Three such rows are no matrix.
pub(in crate::io::graph) fn has_timed_edges(layout: &TableLayout<'_>) -> bool {
    let has_times = |column| {
        are_unix_times(
            layout.sample.iter().map(move |row| plain_number(row.cell(column)).unwrap_or(f64::NAN)),
        )
    };
    layout.sample[0].width() == 3 && has_times(2) && !has_times(0) && !has_times(1)
}

/// Whether all the numbers are recent times since 1970, in one unit.
fn are_unix_times(numbers: impl Iterator<Item = f64> + Clone) -> bool {
    UNITS_PER_SECOND.iter().any(|unit| numbers.clone().all(|number| UNIX_SECONDS.contains(&(number / unit))))
}
