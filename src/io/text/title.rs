//! Recognises a title above a table, as spreadsheets and reports have.
//!
//! A header or an empty row must set the title off, because a short row that stands directly on data
//! may as well be damaged data. Above a header, an empty row between two lines of the title counts too.
//!
//! In the examples below, `/` separates rows.

use super::number::{is_text, plain_number};
use super::rows::Row;
use super::separator::Separator;

/// The most rows that a title may have. A judgement.
const MOST_TITLE_ROWS: usize = 10;

/// How many of the first rows are a title. The longest title is chosen that leaves a row for the table.
pub(super) fn count_title_rows(
    sample: &[Row<'_>],
    separator: Separator,
    is_header: &dyn Fn(&Row<'_>) -> bool,
) -> usize {
    let may_be_title = |row: &&Row<'_>| has_text(row) && !is_header(row);
    let candidates = sample.iter().take(MOST_TITLE_ROWS).take_while(may_be_title).count();
    for count in (1..=candidates.min(sample.len().saturating_sub(1))).rev() {
        let (title, table) = sample.split_at(count);
        if is_title(title, table, separator, is_header) {
            return count;
        }
    }
    0
}

/// Whether the rows of `title` look like a title of the `table` that follows them. Neither is empty.
fn is_title(
    title: &[Row<'_>],
    table: &[Row<'_>],
    separator: Separator,
    is_header: &dyn Fn(&Row<'_>) -> bool,
) -> bool {
    let first = &table[0];
    let has_empty_row = first.follows_empty_row || title[1..].iter().any(|row| row.follows_empty_row);
    let differs_in_width = title.iter().all(|row| row.filled() != first.filled());
    if is_header(first) {
        // `Friendships / source,target / a,b`: a known header is strong evidence, so either sign will do.
        return has_empty_row || differs_in_width;
    }

    // A row without numbers above one with numbers is a header too, though its names are not known ones.
    let heads_numbers = !has_number(first) && table.get(1).is_some_and(has_number);
    let title_is_one_column = title.iter().all(|row| row.filled() == 1);
    if title_is_one_column && first.filled() > 1 {
        // `Readings / day,value / 1,2.5`, or `Readings / / a,b`. With no header, the empty row must be right above
        // the table, since one higher up would leave a short row standing on the data.
        return first.follows_empty_row || heads_numbers;
    }
    if title_is_one_column {
        // `Readings / / value / 2.5`. The table has one column too, so its shape does not set it off, and both signs are needed.
        return has_empty_row && heads_numbers;
    }

    // `Made by,the lab,2020 / / day,value / 1,2.5`: a title of several cells may be data, so all signs are needed.
    // Where spaces separate, the words of a sentence come as several cells.
    let is_sentence_above_numbers = separator == Separator::Spaces && !has_text(first);
    first.follows_empty_row && differs_in_width && (heads_numbers || is_sentence_above_numbers)
}

fn has_number(row: &Row<'_>) -> bool {
    row.cells.iter().any(|cell| plain_number(cell).is_some())
}

fn has_text(row: &Row<'_>) -> bool {
    row.cells.iter().any(|cell| is_text(cell))
}
