//! Where the table lies in a text: its separator, and the titles and comments above it.

use std::ops::Range;

use rayon::prelude::*;

use super::rows::{COMMENT_MARKS, Row, Rows, Shape, is_comment};
use super::separator::Separator;
use super::source::Source;
use super::title::count_title_rows;
use super::words::{line_end, lines};
use crate::error::{Error, Result, quoted};
use crate::note::Note;

/// How many rows are looked at to tell how a file is laid out. A judgement: far more than a title has.
const SAMPLE_ROWS: usize = 100;
/// How much of a line is looked at to tell the separator. A judgement: only a huge table has longer ones.
const SAMPLE_LINE_BYTES: usize = 1 << 20;
/// After so many marked rows that were comments, the next are too. A judgement: telling one may search the whole text.
const MOST_SEARCHES: usize = 10;
/// One more thread is used for each so many bytes of text. A judgement: less is not worth handing over.
const BYTES_PER_THREAD: usize = 256 << 10;

/// Knows a header by the names in it.
type IsHeader<'f> = &'f dyn Fn(&Row<'_>) -> bool;
/// Says whether a row above the table that starts with `#` or `%` is data, and not a comment.
type IsData<'f, 'a> = &'f dyn Fn(&TableLayout<'a>, &Row<'_>) -> Result<bool>;

/// A table within a text, with all that is needed to cut its rows into cells.
pub(in crate::io) struct TableLayout<'a> {
    pub source: &'a Source,
    pub separator: Separator,
    /// The table's first rows, the header included. Never empty.
    pub sample: Vec<Row<'a>>,
    shape: Shape,
}

impl<'a> TableLayout<'a> {
    /// The separator that a text declares, or else the one that its first lines seem to use.
    pub fn separator(source: &Source) -> Separator {
        if let Some(declared) = declared_separator(source) {
            return declared;
        }
        let lines =
            lines(&source.text).map(|line| line[..line.floor_char_boundary(SAMPLE_LINE_BYTES)].trim());
        let sample = lines.filter(|line| !is_blank(line) && !is_comment(line)).take(SAMPLE_ROWS);
        // Lines such as `#rust,#go` may be comments, so they only count if there are no others.
        let (marked, unmarked): (Vec<&str>, Vec<&str>) =
            sample.partition(|line| line.starts_with(COMMENT_MARKS));
        Separator::detect(if unmarked.is_empty() { &marked } else { &unmarked })
    }

    /// Finds the table. `is_header` knows a header by its names, and `is_data` says whether a
    /// [marked](Row::marked) row above the table belongs to it.
    pub fn find(
        source: &'a Source,
        separator: Separator,
        is_header: impl Fn(&Row<'_>) -> bool,
        is_data: impl Fn(&Self, &Row<'_>) -> Result<bool>,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        Self::locate(source, separator, &is_header, &is_data, notes)
    }

    /// The body of [`Self::find`], which is compiled once for all callers.
    fn locate(
        source: &'a Source,
        separator: Separator,
        is_header: IsHeader<'_>,
        is_data: IsData<'_, 'a>,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let mut layout = Self { source, separator, sample: Vec::new(), shape: Shape::default() };
        let top = if declared_separator(source).is_some() { source.line_at(0).len() } else { 0 };
        layout.shape.cells_per_row = usual_cell_count(layout.rows(top).glance(SAMPLE_ROWS)?);

        let start = layout.skip_comments(top, is_header, is_data, notes)?;
        let sample = layout.rows(start).glance(SAMPLE_ROWS)?;
        let title_rows = count_title_rows(&sample, separator, is_header);
        if title_rows > 0 {
            let title = quoted(source.line_at(start));
            notes.push(source.remark(format!("skipped the title {title} above the table")));
        }

        let table = &sample[title_rows..];
        layout.shape.margin = empty_columns_on_the_left(table);
        if has_short_header(source, table) {
            layout.shape.short_header = Some(table[0].start);
        }
        // The sample is read again, since the shape that is now known moves its cells.
        let table_start = table[0].start;
        drop(sample);
        layout.sample = layout.rows(table_start).take(SAMPLE_ROWS)?;
        Ok(layout)
    }

    /// Where the first row after byte `top` starts that is no comment. A marked row that is skipped gets a note.
    fn skip_comments(
        &self,
        top: usize,
        is_header: IsHeader<'_>,
        is_data: IsData<'_, 'a>,
        notes: &mut Vec<Note>,
    ) -> Result<usize> {
        let source = self.source;
        let mut rows = self.rows(top);
        let mut skipped = 0;
        while let Some(row) = rows.next_row()? {
            if !row.marked || is_header(row) || (skipped < MOST_SEARCHES && is_data(self, row)?) {
                return Ok(row.start);
            }
            skipped += 1;
            if skipped > SAMPLE_ROWS {
                let message = format!(
                    "more than {SAMPLE_ROWS} rows at the top may be comments or data; \
                     put a space after a comment's mark, or quotes around the names"
                );
                return Err(source.error(row.start, message));
            }
            let line = quoted(source.line_at(row.start));
            let message = format!("{line} is read as a comment; put its names in quotes if it is data");
            // With a mark on its second cell too, as in `#rust,#go`, the row may well have been data.
            if row.cell(1).starts_with(COMMENT_MARKS) {
                notes.push(source.warning(row.start, message));
            } else {
                notes.push(source.remark(message));
            }
        }
        let found =
            if source.text.trim().is_empty() { "the file is empty" } else { "the file has only comments" };
        let advice = "it should hold a table, with quotes around a name that starts with #";
        Err(source.error(0, format!("{found}; {advice}")))
    }

    /// The same table in a later `piece` of its file. The sample stays that of the first.
    pub fn continued_in<'b>(&self, piece: &'b Source) -> TableLayout<'b>
    where
        'a: 'b,
    {
        let shape = Shape { short_header: None, ..self.shape };
        TableLayout { source: piece, separator: self.separator, sample: self.sample.clone(), shape }
    }

    /// The rows from byte `start` on.
    pub fn rows(&self, start: usize) -> Rows<'a> {
        self.rows_in(start..self.source.text.len())
    }

    fn rows_in(&self, range: Range<usize>) -> Rows<'a> {
        Rows::new(self.source, self.separator, self.shape, range)
    }

    /// Reads the rows from byte `start` on, in parts that run in parallel. The results are in the
    /// file's order, and an error is the file's first.
    pub fn in_parts<T: Send>(
        &self,
        start: usize,
        read: impl Fn(Rows<'a>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let parts = self.byte_ranges(start);
        let results: Vec<Result<T>> = parts.into_par_iter().map(|range| read(self.rows_in(range))).collect();
        results.into_iter().collect::<Result<_, Error>>()
    }

    /// Cuts the text from byte `start` on at line breaks, into a range for each thread.
    fn byte_ranges(&self, start: usize) -> Vec<Range<usize>> {
        let text = &self.source.text;
        // A quoted cell may hold a line break, so only a text without quotes can be cut at any line.
        let has_quotes = memchr::memchr(b'"', &text.as_bytes()[start..]).is_some();
        let count =
            if has_quotes { 1 } else { rayon::current_num_threads().min(1 + text.len() / BYTES_PER_THREAD) };
        let mut ranges = Vec::new();
        let mut from = start;
        for part in 1..=count {
            let to = line_end(text, start + (text.len() - start) * part / count);
            ranges.push(from..to);
            from = to;
        }
        ranges
    }
}

/// Excel's way to name the separator: a first line such as `sep=;`.
fn declared_separator(source: &Source) -> Option<Separator> {
    match source.line_at(0).trim_matches('"').strip_prefix("sep=")?.as_bytes() {
        &[byte] => Some(Separator::Byte(byte)),
        _ => None,
    }
}

/// Whether a line is empty, or is a spreadsheet's empty row such as `,,,`.
fn is_blank(line: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || ",;\"".contains(letter))
}

/// The median number of cells in the later half of the `sample`, which lies below any title.
/// Marked rows may be comments, so they only count if there are no others.
fn usual_cell_count(mut sample: Vec<Row<'_>>) -> Option<usize> {
    if sample.iter().any(|row| !row.marked) {
        sample.retain(|row| !row.marked);
    }
    let mut counts: Vec<usize> = sample[sample.len() / 2..].iter().map(|row| row.cells.len()).collect();
    counts.sort_unstable();
    counts.get(counts.len() / 2).copied()
}

/// How many columns on the left are empty in all these rows. A single row is too little to tell.
fn empty_columns_on_the_left(table: &[Row<'_>]) -> usize {
    if table.len() < 2 {
        return 0;
    }
    let leading_empty_cells = |row: &Row<'_>| row.cells.iter().take_while(|cell| cell.is_empty()).count();
    table.iter().map(leading_empty_cells).min().unwrap_or(0)
}

/// Whether this is a table of R's `write.table`: each row starts with a name in quotes, and the header has no
/// cell above those names.
fn has_short_header(source: &Source, table: &[Row<'_>]) -> bool {
    let header_cells = table[0].cells.len();
    table.len() > 1
        && table[1..].iter().all(|row| row.width() == header_cells + 1)
        && table.iter().all(|row| source.text[row.start..].starts_with('"'))
}
