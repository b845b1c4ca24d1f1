//! The further columns that an edge list may have: each edge's type, and its time.
//!
//! They are read in a second pass over the rows, which keeps them out of the loop that most files need.

use super::header::Columns;
use crate::data::{Dataset, Labels, Relations, TimedEdge};
use crate::error::{Error, Result, quoted};
use crate::io::GraphOptions;
use crate::io::text::{Notation, Source, TableLayout};
use crate::option::OptionName;

const PERIOD: OptionName = OptionName("period");

/// Whole times that span no more than this are taken for steps, such as days, and get a snapshot each. A judgement.
const MOST_STEPS: f64 = 1000.0;
/// How many snapshots other times are cut into, if no period is given. A judgement.
const DEFAULT_SNAPSHOTS: f64 = 100.0;
/// A period that gives more snapshots than this is refused as a mistake. A judgement.
const MOST_SNAPSHOTS: f64 = 100_000.0;

/// An estimate of the memory for an edge's type: as text, as a label and in the sorted relations.
const BYTES_PER_TYPE: usize = 128;
/// The same for an edge's time, as read and in its snapshot.
const BYTES_PER_TIME: usize = 64;

/// The types and the times of an edge list's edges, where it has columns for them.
#[derive(Default)]
pub(super) struct Extras {
    relations: Option<Relations>,
    /// Empty without a column of times.
    timed_edges: Vec<TimedEdge>,
    /// The time that one snapshot spans.
    period: f64,
}

impl Extras {
    /// Reads the rows from byte `start` on. `pairs` holds the ends of each row's edge.
    pub fn read(
        layout: &TableLayout<'_>,
        start: usize,
        columns: &Columns,
        pairs: &[[u32; 2]],
        options: &GraphOptions,
    ) -> Result<Self> {
        let mut extras = Self::default();
        if columns.relation.is_none() && columns.time.is_none() {
            return Ok(extras);
        }
        let source = layout.source;
        source.budget.spend(pairs.len(), columns.relation.map_or(0, |_| BYTES_PER_TYPE))?;
        source.budget.spend(pairs.len(), columns.time.map_or(0, |_| BYTES_PER_TIME))?;
        let notation = Notation::of(layout, |column| [columns.weight, columns.time].contains(&Some(column)))?;
        let mut types = Vec::new();
        let mut unread_pairs = pairs.iter();
        let mut rows = layout.rows(start);
        while let Some(row) = rows.next_row()? {
            // A repeated header gave no edge.
            if columns.header.is_some() && row.cells == layout.sample[0].cells {
                continue;
            }
            let lacks = |what: &str| {
                source.error(row.start, format!("{} has no {what}", quoted(source.line_at(row.start))))
            };
            let ends = *unread_pairs.next().ok_or_else(|| lacks("edge"))?;
            let weight = columns.weight.and_then(|column| notation.parse(row.cell(column))).unwrap_or(1.0);
            if let Some(column) = columns.relation {
                // A row with the weight 0 is no edge, and needs no type.
                match row.cell(column) {
                    _ if weight == 0.0 => types.push(None),
                    "" => return Err(lacks("relation")),
                    name => types.push(Some(name.to_owned())),
                }
            }
            if let Some(column) = columns.time {
                let time = notation.parse(row.cell(column));
                let time = time.ok_or_else(|| lacks("number for its time, such as seconds since 1970"))?;
                extras.timed_edges.push(TimedEdge { ends, weight, time, snapshot: 0 });
            }
        }
        if columns.relation.is_some() {
            extras.relations = Some(Relations::new(pairs.iter().copied(), &Labels::new(types)));
        }
        if !extras.timed_edges.is_empty() {
            extras.period = assign_snapshots(&mut extras.timed_edges, options.period, source)?;
        }
        Ok(extras)
    }

    /// The data set with these types and times.
    pub fn add_to(self, mut dataset: Dataset) -> Dataset {
        dataset.relations = self.relations;
        if self.timed_edges.is_empty() {
            return dataset;
        }
        dataset.with_timed_edges(self.timed_edges, self.period)
    }
}

/// Puts each edge in the snapshot of its time, counted from the earliest. Returns the period that was used.
fn assign_snapshots(edges: &mut [TimedEdge], given_period: Option<f64>, source: &Source) -> Result<f64> {
    let earliest = edges.iter().fold(f64::MAX, |earliest, edge| edge.time.min(earliest));
    let latest = edges.iter().fold(f64::MIN, |latest, edge| edge.time.max(latest));
    let span = latest - earliest;
    let period = given_period.unwrap_or_else(|| default_period(edges, span));
    if span > 0.0 && !(0.0..=MOST_SNAPSHOTS).contains(&(span / period)) {
        let message =
            format!("{} does not cut the time into 1 to {MOST_SNAPSHOTS} snapshots", PERIOD.set_to(period));
        return Err(Error::input(&source.path, message));
    }
    for edge in edges {
        edge.snapshot = ((edge.time - earliest) / period) as u32;
    }
    Ok(period)
}

/// The period for edges whose times have this `span`.
fn default_period(edges: &[TimedEdge], span: f64) -> f64 {
    if span <= MOST_STEPS && edges.iter().all(|edge| edge.time.fract() == 0.0) {
        return 1.0;
    }
    // The half puts the latest time in the middle of the last snapshot, so that it does not start one more.
    span / (DEFAULT_SNAPSHOTS - 0.5)
}
