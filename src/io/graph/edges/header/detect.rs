//! Whether the first row of an edge list is a header or an edge.

use crate::data::table::edge_columns::NamedColumns;
use crate::data::table::headings::{find_source, find_target};
use crate::error::{Result, quoted};
use crate::io::GraphOptions;
use crate::io::graph::edges::{HEADER, NO_HEADER};
use crate::io::text::{Row, TableLayout, find_column, is_missing, is_text};
use crate::note::Note;

/// The columns of the source and the target in a list without a header.
const FIRST_TWO_COLUMNS: [usize; 2] = [0, 1];

/// Guesses whether the first row is a header, and warns where the guess may be wrong.
pub(super) fn has_header(
    layout: &TableLayout<'_>,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<bool> {
    let first = &layout.sample[0];
    if has_chosen_name(first, options) {
        return Ok(true);
    }
    // pandas and R number the rows in a column without a heading.
    if first.cell(0).is_empty() && first.filled() >= 2 && has_numbers_below(layout, 0) {
        return Ok(true);
    }
    let usual_ends = NamedColumns::usual(&first.cells).ends();
    if comes_again(layout, first, usual_ends.unwrap_or(FIRST_TWO_COLUMNS))? {
        if usual_ends.is_some() {
            let message = format!(
                "the first row is read as an edge, because one of its names comes again as a node; \
                 if it is a header, give {HEADER}"
            );
            notes.push(layout.source.warning(first.start, message));
        }
        return Ok(false);
    }
    let is_text_above_numbers = |column| is_text(first.cell(column)) && has_numbers_below(layout, column);
    if usual_ends.is_some() || (0..first.width()).any(is_text_above_numbers) {
        return Ok(true);
    }
    // Integers are all but surely nodes, and in a piece of a file they may not have come again yet.
    let may_come_later =
        layout.source.is_piece && FIRST_TWO_COLUMNS.iter().all(|&column| !is_text(first.cell(column)));
    if layout.sample.len() > 1 && !may_come_later {
        let row = quoted(layout.source.line_at(first.start));
        let message = format!(
            "{row} is read as an edge, but may be a header, since neither name comes again; \
             {HEADER} or {NO_HEADER} settles it"
        );
        notes.push(layout.source.warning(first.start, message));
    }
    Ok(false)
}

/// Whether a row has the name of a column that the user chose. A number is a column's position, and no name.
fn has_chosen_name(row: &Row<'_>, options: &GraphOptions) -> bool {
    let chosen = [&options.source_column, &options.target_column, &options.weight_column];
    let mut names = chosen.into_iter().flatten();
    names.any(|name| name.parse::<usize>().is_err() && find_column(&row.cells, name).is_some())
}

/// Whether a column holds numbers in the sampled rows below the first.
fn has_numbers_below(layout: &TableLayout<'_>, column: usize) -> bool {
    let below = &layout.sample[1..];
    let numbers =
        below.iter().filter(|row| !is_text(row.cell(column)) && !is_missing(row.cell(column))).count();
    if numbers == 0 {
        false
    } else if FIRST_TWO_COLUMNS.contains(&column) {
        numbers == below.len()
    } else {
        // Half is enough, because a bad weight should be reported on its line and not on the header's.
        2 * numbers >= below.len()
    }
}

/// The source and target columns that a row would name, were it the header.
pub(in crate::io::graph::edges) fn named_ends(row: &Row<'_>, options: &GraphOptions) -> Option<[usize; 2]> {
    let source = match &options.source_column {
        Some(name) => find_column(&row.cells, name)?,
        None => find_source(&row.cells)?,
    };
    let target = match &options.target_column {
        Some(name) => find_column(&row.cells, name)?,
        None => find_target(&row.cells)?,
    };
    Some([source, target])
}

/// Whether the name in one of a row's two `ends` is a node of a later row.
pub(in crate::io::graph::edges) fn comes_again(
    layout: &TableLayout<'_>,
    row: &Row<'_>,
    ends: [usize; 2],
) -> Result<bool> {
    let names = [row.cell(ends[0]), row.cell(ends[1])];
    // A search of the raw bytes rules a name out far faster than reading the rows does. It would miss a name with
    // a quote, which the file spells with two.
    let rest = &layout.source.text.as_bytes()[row.end..];
    let may_come_again =
        |name: &&str| name.contains('"') || memchr::memmem::find(rest, name.as_bytes()).is_some();
    if !names.iter().any(may_come_again) {
        return Ok(false);
    }
    let is_usual_header = NamedColumns::usual(&row.cells).ends().is_some();
    let mut rows = layout.rows(row.end);
    while let Some(later) = rows.next_row()? {
        // Files that were joined end to end repeat their header.
        let is_repeated_header = is_usual_header && later.cells == row.cells;
        if !is_repeated_header && ends.iter().any(|&column| names.contains(&later.cell(column))) {
            return Ok(true);
        }
    }
    Ok(false)
}
