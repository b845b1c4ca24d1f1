//! A table of pairs of nodes.

use std::path::Path;

use super::signals::SignalOptions;
use crate::error::{Result, quoted};
use crate::graph::Nodes;
use crate::io::text::formula::unguard;
use crate::io::text::{Row, Source, TableLayout, find_column, is_text, without_decimal_zero};
use crate::note::Noted;

/// Reads a pair of `nodes` from each row: from the columns `source` and `target`, or else from the first two. Order and
/// repeats are kept. Of the `options`, only the memory limit and `raw_names` apply.
pub fn read_pairs_with(
    path: impl AsRef<Path>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Vec<(usize, usize)>>> {
    read(&Source::open(path.as_ref(), &options.resources)?, nodes, options.raw_names)
}

fn read(source: &Source, nodes: &Nodes, raw_names: bool) -> Result<Noted<Vec<(usize, usize)>>> {
    let node = |cell: &str| {
        nodes.position(unguard(cell, raw_names)).or_else(|| nodes.position(without_decimal_zero(cell)))
    };
    let named_columns =
        |row: &Row<'_>| Some([find_column(&row.cells, "source")?, find_column(&row.cells, "target")?]);
    let mut notes = Vec::new();
    let is_header = |row: &Row<'_>| named_columns(row).is_some();
    let layout = TableLayout::find(
        source,
        TableLayout::separator(source),
        is_header,
        |_, row| Ok(node(row.cell(0)).is_some()),
        &mut notes,
    )?;

    let first = &layout.sample[0];
    // pandas and R write an index column first, below an empty heading.
    let has_index = first.cell(0).is_empty();
    let columns = named_columns(first).unwrap_or(if has_index { [1, 2] } else { [0, 1] });
    let is_heading = |column: usize| is_text(first.cell(column)) && node(first.cell(column)).is_none();
    let has_header = has_index || is_header(first) || columns.into_iter().all(is_heading);

    let mut pairs = Vec::new();
    let mut meter = source.budget.meter();
    let mut rows = layout.rows(if has_header { first.end } else { first.start });
    while let Some(row) = rows.next_row()? {
        let [u, v] = columns.map(|column| match row.cell(column) {
            "" => Err(source.error(row.start, "a row needs two nodes")),
            cell => node(cell)
                .ok_or_else(|| source.error(row.start, format!("the graph has no node {}", quoted(cell)))),
        });
        pairs.push((u?, v?));
        meter.reach(2 * size_of_val(pairs.as_slice()))?;
    }
    if pairs.is_empty() {
        return Err(source.error(first.start, "the table has no pair of the graph's nodes"));
    }
    Ok(Noted { value: pairs, notes })
}
