//! The further columns that an edge list may have: each edge's type, and its time.

use super::header::Columns;
use crate::data::{Dataset, Labels, Relations, TimedEdge};
use crate::error::{Error, Result, quoted};
use crate::io::GraphOptions;
use crate::io::text::{Notation, TableLayout};

/// Without a period, whole times that span no more than this are a snapshot each. Others make a tenth as many.
const STEPS: f64 = 1000.0;
const MOST_SNAPSHOTS: f64 = 100_000.0;

/// What to add to the data set, from the rows after byte `start`, whose ends are `pairs`.
pub(super) fn read(
    layout: &TableLayout<'_>,
    start: usize,
    columns: &Columns,
    pairs: &[[u32; 2]],
    options: &GraphOptions,
) -> Result<impl FnOnce(Dataset) -> Result<Dataset> + use<>> {
    let (mut types, mut events) = (Vec::new(), Vec::new());
    if columns.relation.or(columns.time).is_some() {
        let (source, mut rows) = (layout.source, layout.rows(start));
        let notation = Notation::of(layout, |column| [columns.weight, columns.time].contains(&Some(column)))?;
        let mut ends = pairs.iter();
        while let Some(row) = rows.next_row()? {
            if columns.header.is_some() && row.cells == layout.sample[0].cells {
                continue;
            }
            let fault = |what: &str| {
                source.error(row.start, format!("{} has no {what}", quoted(source.line_at(row.start))))
            };
            let ends = *ends.next().ok_or_else(|| fault("edge"))?;
            let weight = columns.weight.and_then(|column| notation.parse(row.cell(column))).unwrap_or(1.0);
            if let Some(cell) = columns.relation.map(|column| row.cell(column)) {
                types.push(if weight == 0.0 {
                    None
                } else {
                    Some(
                        Some(cell)
                            .filter(|cell| !cell.is_empty())
                            .ok_or_else(|| fault("relation"))?
                            .to_owned(),
                    )
                });
            }
            if let Some(column) = columns.time {
                let time = notation
                    .parse(row.cell(column))
                    .ok_or_else(|| fault("number for its time, such as seconds since 1970"))?;
                events.push(TimedEdge { ends, weight, time, snapshot: 0 });
            }
        }
    }
    let relations = columns.relation.map(|_| Relations::new(pairs.iter().copied(), &Labels::new(types)));
    let (first, last) = events
        .iter()
        .fold((f64::MAX, f64::MIN), |(first, last), event| (event.time.min(first), event.time.max(last)));
    let counted = last - first <= STEPS && events.iter().all(|event| event.time.fract() == 0.0);
    let period = options.period.unwrap_or(if counted { 1.0 } else { (last - first) / (STEPS / 10.0 - 0.5) });
    if !events.is_empty() && last > first && !(0.0..=MOST_SNAPSHOTS).contains(&((last - first) / period)) {
        return Err(Error::input(
            &layout.source.path,
            format!("--period {period} does not cut the time into 1 to {MOST_SNAPSHOTS} snapshots"),
        ));
    }
    events.iter_mut().for_each(|event| event.snapshot = ((event.time - first) / period) as u32);
    Ok(move |mut dataset: Dataset| {
        dataset.relations = relations;
        Ok(if events.is_empty() { dataset } else { dataset.with_timed_edges(events, period) })
    })
}
