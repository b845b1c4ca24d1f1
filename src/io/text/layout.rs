//! Where the table lies in a text: its separator, and the titles and comments above it.

use std::ops::Range;

use rayon::prelude::*;

use super::rows::is_comment;
use super::{Row, Rows, Separator, Source, is_text, plain_number};
use crate::error::{Error, Result, quoted};
use crate::note::Note;

/// Rows that are looked at to tell how a file is laid out.
const SAMPLE: usize = 100;
/// The most rows that a title may have.
const TITLE: usize = 10;

pub(in crate::io) struct TableLayout<'a> {
    pub source: &'a Source,
    pub separator: Separator,
    /// The table's first rows, the header included. Never empty.
    pub sample: Vec<Row<'a>>,
    margin: usize,
    cells_per_row: Option<usize>,
    short_header: Option<usize>,
}

impl<'a> TableLayout<'a> {
    /// The separator that a text seems to use.
    pub fn separator(source: &Source) -> Separator {
        if let Some(declared) = declared_separator(source) {
            return declared;
        }
        let blank = |line: &str| line.chars().all(|letter| letter.is_whitespace() || ",;\"".contains(letter));
        let lines =
            source.text.split(['\n', '\r']).map(str::trim).filter(|line| !blank(line) && !is_comment(line));
        let (marked, plain): (Vec<&str>, Vec<&str>) =
            lines.take(SAMPLE).partition(|line| line.starts_with(['#', '%']));
        Separator::detect(if plain.is_empty() { &marked } else { &plain })
    }

    /// Finds the table. `is_header` knows a header by its names, and `is_data` says whether a marked
    /// row above the table belongs to it.
    pub fn find(
        source: &'a Source,
        separator: Separator,
        is_header: impl Fn(&Row<'_>) -> bool,
        is_data: impl Fn(&Self, &Row<'_>) -> Result<bool>,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let mut layout = Self {
            source,
            separator,
            sample: Vec::new(),
            margin: 0,
            cells_per_row: None,
            short_header: None,
        };
        let top = declared_separator(source).map_or(0, |_| source.line_at(0).len());
        let (marked, plain): (Vec<_>, Vec<_>) =
            layout.rows(top).take(SAMPLE)?.into_iter().partition(|row| row.marked);
        let mut counts: Vec<usize> =
            if plain.is_empty() { &marked } else { &plain }.iter().map(|row| row.cells.len()).collect();
        counts.drain(..counts.len() / 2);
        counts.sort_unstable();
        layout.cells_per_row = counts.get(counts.len() / 2).copied();

        let mut rows = layout.rows(top);
        let start = loop {
            let Some(row) = rows.next_row()? else {
                let found = if source.text.trim().is_empty() {
                    "the file is empty"
                } else {
                    "the file has only comments"
                };
                return Err(source.error(
                    0,
                    format!("{found}; it should hold a table, with quotes around a name that starts with #"),
                ));
            };
            if !row.marked || is_header(row) || is_data(&layout, row)? {
                break row.start;
            }
            let message = format!(
                "{} is read as a comment; put its names in quotes if it is data",
                quoted(source.line_at(row.start))
            );
            if row.cell(1).starts_with(['#', '%']) {
                notes.push(source.warning(row.start, message));
            } else {
                notes.push(source.remark(message));
            }
        };
        let mut sample = layout.rows(start).take(SAMPLE)?;
        let title = title_rows(&sample, separator, is_header);
        if title > 0 {
            notes.push(
                source.remark(format!("skipped the title {} above the table", quoted(source.line_at(start)))),
            );
            sample.drain(..title);
        }
        let margin = |row: &Row<'_>| row.cells.iter().take_while(|cell| cell.is_empty()).count();
        layout.margin = if sample.len() > 1 { sample.iter().map(margin).min().unwrap_or(0) } else { 0 };
        let in_quotes = |row: &Row<'_>| source.text[row.start..].starts_with('"');
        let one_longer =
            sample.len() > 1 && sample[1..].iter().all(|row| row.width() == sample[0].cells.len() + 1);
        layout.short_header = (one_longer && sample.iter().all(in_quotes)).then_some(sample[0].start);
        layout.sample = layout.rows(sample[0].start).take(SAMPLE)?;
        Ok(layout)
    }

    /// The rows from byte `start` on.
    pub fn rows(&self, start: usize) -> Rows<'a> {
        self.rows_in(start..self.source.text.len())
    }

    fn rows_in(&self, range: Range<usize>) -> Rows<'a> {
        let mut rows = Rows::new(self.source, self.separator, range);
        (rows.margin, rows.cells_per_row, rows.short_header) =
            (self.margin, self.cells_per_row, self.short_header);
        rows
    }

    /// Reads the rows from byte `start` on, in parts that run side by side. The results are in the
    /// file's order, and an error is the file's first.
    pub fn in_parts<T: Send>(
        &self,
        start: usize,
        read: impl Fn(Rows<'a>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (text, threads) = (self.source.text.as_bytes(), rayon::current_num_threads());
        // A quoted cell may hold a line break, so only a text without quotes is cut at any line.
        let parts = if memchr::memchr(b'"', &text[start..]).is_some() {
            1
        } else {
            threads.min(1 + (text.len() >> 18))
        };
        let edge = |part: usize| match start + (text.len() - start) * part / parts {
            at if part == 0 => at,
            at => memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length),
        };
        let results: Vec<Result<T>> =
            (0..parts).into_par_iter().map(|part| read(self.rows_in(edge(part)..edge(part + 1)))).collect();
        results.into_iter().collect::<Result<_, Error>>()
    }
}

/// Excel's way to name the separator: a first line such as `sep=;`.
fn declared_separator(source: &Source) -> Option<Separator> {
    match source.line_at(0).trim_matches('"').strip_prefix("sep=")?.as_bytes() {
        &[byte] => Some(Separator::Byte(byte)),
        _ => None,
    }
}

/// How many of the first rows are a title. A header or an empty row must set it off, because a
/// short row that stands directly on data may as well be damaged data.
fn title_rows(sample: &[Row<'_>], separator: Separator, is_header: impl Fn(&Row<'_>) -> bool) -> usize {
    let numeric = |row: &Row<'_>| row.cells.iter().filter(|cell| plain_number(cell).is_some()).count();
    let worded = |row: &Row<'_>| row.cells.iter().any(|cell| is_text(cell));
    let is_title = |end: usize| {
        let (above, first) = (&sample[..end], &sample[end]);
        let set_off = sample[1..=end].iter().any(|row| row.follows_empty_row);
        let other_shape = above.iter().all(|row| row.filled() != first.filled());
        if is_header(first) {
            return set_off || other_shape;
        }
        let heads_numbers = numeric(first) == 0 && sample.get(end + 1).is_some_and(|next| numeric(next) > 0);
        if above.iter().all(|row| row.filled() == 1) {
            return if first.filled() > 1 {
                first.follows_empty_row || heads_numbers
            } else {
                set_off && heads_numbers
            };
        }
        let sentences = separator == Separator::Spaces && !worded(first);
        first.follows_empty_row && other_shape && (heads_numbers || sentences)
    };
    let candidates = sample.iter().take(TITLE).take_while(|row| worded(row) && !is_header(row)).count();
    (1..=candidates.min(sample.len() - 1)).rev().find(|&end| is_title(end)).unwrap_or(0)
}
