//! Cuts text into rows of trimmed cells, passing over comments and empty rows.
//!
//! Cells in quotes go to the csv crate's parser. The others are slices of the text, which is what
//! lets several threads read one file without copying it, and lets runs of spaces separate.

use std::borrow::Cow;
use std::ops::Range;

use csv_core::ReadFieldResult;

use super::separator::Separator;
use super::source::Source;
use crate::error::{Error, Result, file_name, quoted};
use crate::io::files::budget::{MOST_VALUE_BYTES, check_value};

/// The characters with which a comment starts.
pub(super) const COMMENT_MARKS: [char; 2] = ['#', '%'];

/// The most cells in a row. A judgement: a table with a column for each node of a very large graph fits.
const MOST_CELLS: usize = 1 << 24;
/// A row of up to so many cells takes too little memory to ask about.
const FEW_CELLS: usize = 1 << 10;
/// An estimate of what is made for each column of a table: its heading, in several spellings.
const BYTES_PER_COLUMN: usize = 128;
/// The memory of a cell that is a slice of the text.
const BYTES_PER_CELL: usize = size_of::<Cow<'_, str>>();
/// The same for a row without its cells, with the allocator's own 16 bytes.
const BYTES_PER_ROW: usize = size_of::<Row<'_>>() + 16;

/// One row of a table.
#[derive(Clone, Debug, Default)]
pub(in crate::io) struct Row<'a> {
    /// Without their quotes, and trimmed.
    pub cells: Vec<Cow<'a, str>>,
    /// The byte at which the row starts in the text.
    pub start: usize,
    /// The byte after the row's line break, where the next row may start.
    pub end: usize,
    /// It starts with `#` or `%` and no space, so it may be a comment or a name such as `#rust`.
    pub marked: bool,
    /// An empty row was passed over just before this one.
    pub follows_empty_row: bool,
}

impl Row<'_> {
    /// Cell `column`, which is empty past the end of the row.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    /// The number of cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// The memory that a copy takes.
    fn bytes(&self) -> usize {
        BYTES_PER_ROW + BYTES_PER_CELL * self.cells.len()
    }

    /// The number of cells that are not empty.
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// Whether a line is surely a comment: its marks are followed by a space, or by nothing.
pub(super) fn is_comment(line: &str) -> bool {
    line.starts_with(COMMENT_MARKS)
        && line.trim_start_matches(COMMENT_MARKS).chars().next().is_none_or(char::is_whitespace)
}

/// What the first rows of a table have shown about all of them. The default takes each row as it comes.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    /// The number of empty columns to the left of the table, which are dropped.
    pub margin: usize,
    /// Marked rows with another number of cells than this are comments.
    pub cells_per_row: Option<usize>,
    /// Where a header starts that has no cell above the rows' names, as R writes it. It is given an empty one.
    pub short_header: Option<usize>,
}

/// A cell that has been read.
struct Cell<'a> {
    text: Cow<'a, str>,
    /// The position of the separator or line break after it.
    end: usize,
}

/// A cursor over the rows of a text. It reads each into the same [`Row`], so as not to allocate.
pub(in crate::io) struct Rows<'a> {
    source: &'a Source,
    /// The source's text, up to where this cursor stops.
    text: &'a str,
    separator: Separator,
    shape: Shape,
    /// Made when the first cell in quotes is met.
    quote_parser: Option<csv_core::Reader>,
    /// The last row that was read. Its `end` is the cursor's position.
    row: Row<'a>,
}

impl<'a> Rows<'a> {
    /// The rows in a `range` of the source's bytes.
    pub(super) fn new(source: &'a Source, separator: Separator, shape: Shape, range: Range<usize>) -> Self {
        let row = Row { end: range.start, ..Row::default() };
        Self { source, text: &source.text[..range.end], separator, shape, quote_parser: None, row }
    }

    /// The next row that is neither empty nor a comment.
    #[inline]
    pub fn next_row(&mut self) -> Result<Option<&Row<'a>>> {
        self.row.follows_empty_row = false;
        while self.row.end < self.text.len() {
            let first_cell = self.skip_blanks(self.row.end);
            self.row.start = self.row.end;
            self.row.marked = matches!(self.text.as_bytes().get(first_cell), Some(b'#' | b'%'));
            if self.row.marked {
                let line = self.source.line_at(first_cell);
                // A marked line with an unpaired quote is prose. Cutting it into cells would run into later lines.
                if is_comment(line) || !has_paired_quotes(line) {
                    self.row.end = self.after_line_break(first_cell + line.len());
                    continue;
                }
            }
            let line_end = self.read_cells(first_cell)?;
            self.row.end = self.after_line_break(line_end);
            if line_end - first_cell > MOST_VALUE_BYTES {
                self.check_values()?;
            }
            if self.row.cells.iter().all(|cell| cell.is_empty()) {
                self.row.follows_empty_row = true;
            } else if !self.row.marked || self.has_usual_cell_count() {
                self.align_columns()?;
                return Ok(Some(&self.row));
            }
        }
        Ok(None)
    }

    /// Tries a faster parser on the next row, without cutting it into cells.
    ///
    /// `parse` gets the rest of the text and the two bytes that end a cell, and returns a value and how many bytes
    /// it read. The row is consumed if its line ends there. Otherwise it is left for [`Self::next_row`].
    #[inline]
    pub fn next_plain<T>(&mut self, parse: impl FnOnce(&[u8], [u8; 2]) -> Option<(T, usize)>) -> Option<T> {
        let rest = &self.text.as_bytes()[self.row.end..];
        let (value, length) = parse(rest, self.separator.bytes())?;
        if self.shape.margin > 0 || !matches!(rest.get(length), Some(b'\n' | b'\r')) {
            return None;
        }
        self.row.end = self.after_line_break(self.row.end + length);
        Some(value)
    }

    /// Copies of up to `limit` further rows, to be kept.
    pub fn take(&mut self, limit: usize) -> Result<Vec<Row<'a>>> {
        let rows = self.glance(limit)?;
        self.source.budget.spend(1, rows.iter().map(Row::bytes).sum())?;
        Ok(rows)
    }

    /// The same, to be dropped before anything else is made.
    pub(super) fn glance(&mut self, limit: usize) -> Result<Vec<Row<'a>>> {
        let budget = &self.source.budget;
        let mut rows = Vec::new();
        let mut bytes = 0;
        while rows.len() < limit
            && let Some(row) = self.next_row()?
        {
            bytes += row.bytes();
            budget.check(1, bytes)?;
            rows.push(row.clone());
        }
        Ok(rows)
    }

    /// Fails if a cell of the row is too long.
    #[cold]
    fn check_values(&self) -> Result<()> {
        let checked = self.row.cells.iter().try_for_each(|cell| check_value(cell));
        checked.map_err(|message| self.source.error(self.row.start, message))
    }

    /// Doubles the room for the row's cells, unless they are too many.
    #[cold]
    fn widen(&mut self) -> Result<()> {
        let count = self.row.cells.len();
        if count >= MOST_CELLS {
            let message = format!("the row has more than {MOST_CELLS} cells; check the file's line breaks");
            return Err(self.source.error(self.row.start, message));
        }
        if count >= FEW_CELLS {
            // Each thread may be at a row as wide, if the text is long enough.
            let rows_at_once = rayon::current_num_threads().min(self.source.text.len() / count);
            let bytes_per_cell = BYTES_PER_COLUMN + rows_at_once * BYTES_PER_CELL;
            self.source.budget.check(2 * count, bytes_per_cell).map_err(|mut error| {
                if let Error::Memory { work, .. } = &mut error {
                    *work =
                        format!("{}, with a row of more than {count} cells,", file_name(&self.source.path));
                }
                error
            })?;
        }
        self.row.cells.reserve(1);
        Ok(())
    }

    fn has_usual_cell_count(&self) -> bool {
        self.shape.cells_per_row.is_none_or(|count| count == self.row.cells.len())
    }

    /// Moves the row's cells to their columns: drops the margin, and completes a short header.
    #[inline]
    fn align_columns(&mut self) -> Result<()> {
        if self.shape.margin > 0 {
            let margin = self.shape.margin.min(self.row.cells.len());
            if let Some(stray) = self.row.cells.drain(..margin).find(|cell| !cell.is_empty()) {
                let message = format!("{} stands left of the table; move or remove it", quoted(&stray));
                return Err(self.source.error(self.row.start, message));
            }
        }
        if self.shape.short_header == Some(self.row.start) {
            self.row.cells.insert(0, Cow::Borrowed(""));
        }
        Ok(())
    }

    /// Reads the cells from byte `at` on into the row, and returns where their line ends.
    #[inline]
    fn read_cells(&mut self, mut at: usize) -> Result<usize> {
        let bytes = self.text.as_bytes();
        let stops = self.separator.bytes();
        let ends_line = |at: usize| matches!(bytes.get(at), None | Some(b'\n' | b'\r'));
        self.row.cells.clear();
        // Looking for one goes to the end of the line, so it is done only once.
        let mut may_have_dictionary = true;
        loop {
            let enclosed = match bytes.get(at) {
                Some(b'"') => self.quoted_cell(at, stops[0])?,
                // NetworkX writes an edge's attributes after its two ends.
                Some(b'{') if may_have_dictionary && self.row.cells.len() >= 2 => {
                    may_have_dictionary = false;
                    self.dictionary_cell(at)
                }
                // Where spaces separate, a comment may follow the cells.
                Some(b'#') if self.separator == Separator::Spaces && is_comment(&self.text[at..]) => {
                    return Ok(at + self.source.line_at(at).len());
                }
                _ => None,
            };
            let cell = enclosed.unwrap_or_else(|| self.bare_cell(at, stops));
            if self.row.cells.len() == self.row.cells.capacity() {
                self.widen()?;
            }
            self.row.cells.push(cell.text);
            if ends_line(cell.end) {
                return Ok(cell.end);
            }
            at = self.skip_blanks(cell.end + 1);
            // Spaces at the end of a line start no further cell, though a comma does.
            if self.separator == Separator::Spaces && ends_line(at) {
                return Ok(at);
            }
        }
    }

    /// The cell from byte `at` up to one of the `stops`, or to the end of the line.
    #[inline]
    fn bare_cell(&self, at: usize, stops: [u8; 2]) -> Cell<'a> {
        let bytes = self.text.as_bytes();
        let ends_cell = |&byte: &u8| byte == stops[0] || byte == stops[1] || byte == b'\n' || byte == b'\r';
        let end = bytes[at..].iter().position(ends_cell).map_or(bytes.len(), |length| at + length);
        Cell { text: Cow::Borrowed(trimmed(&self.text[at..end])), end }
    }

    /// The rest of the line as one cell, if it is a dictionary such as `{'weight': 2, 'color': 'red'}`.
    fn dictionary_cell(&self, at: usize) -> Option<Cell<'a>> {
        let rest = self.source.line_at(at);
        let text = rest.trim_end();
        text.ends_with('}').then_some(Cell { text: Cow::Borrowed(text), end: at + rest.len() })
    }

    /// The cell in quotes at byte `at`, or nothing if the quotes enclose only a part of it, as in `"Al" Smith`.
    fn quoted_cell(&mut self, at: usize, delimiter: u8) -> Result<Option<Cell<'a>>> {
        let end = self.end_of_quoted_cell(at, delimiter);
        let raw = self.text[at..end].trim_end();
        let is_closed = has_paired_quotes(raw);
        if is_closed && let Some(inside) = raw[1..].strip_suffix('"') {
            let inside = inside.trim();
            // Within quotes, a quotation mark is written twice.
            let text = if inside.contains('"') { inside.replace("\"\"", "\"").into() } else { inside.into() };
            return Ok(Some(Cell { text, end }));
        }
        if is_closed && !raw.contains(['\n', '\r']) {
            return Ok(None);
        }
        let cell = quoted(&self.source.line_at(at)[1..]);
        let message = format!("the quotation mark before {cell} is never closed; close or remove it");
        Err(self.source.error(at, message))
    }

    /// Where the cell that starts with a quote at byte `at` ends, by the rules of CSV.
    fn end_of_quoted_cell(&mut self, at: usize, delimiter: u8) -> usize {
        let new_parser = || csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        let parser = self.quote_parser.get_or_insert_with(new_parser);
        parser.reset();
        // The parser copies the cell out, piece by piece. The copy is not used, so any size will do.
        let mut discarded = [0; 128];
        let mut end = at;
        while end < self.text.len() {
            let (result, bytes_read, _) = parser.read_field(&self.text.as_bytes()[end..], &mut discarded);
            end += bytes_read;
            if matches!(result, ReadFieldResult::Field { .. }) {
                // The parser has also read the separator or line break.
                return end - 1;
            }
        }
        end
    }

    /// The position after the spaces at byte `at`. Tabs are skipped too, unless each one separates two cells.
    #[inline]
    fn skip_blanks(&self, at: usize) -> usize {
        let is_blank =
            |&&byte: &&u8| byte == b' ' || (byte == b'\t' && self.separator != Separator::Byte(b'\t'));
        at + self.text.as_bytes()[at..].iter().take_while(is_blank).count()
    }

    /// The start of the next line, given the `end` of this one.
    #[inline]
    fn after_line_break(&self, end: usize) -> usize {
        let is_crlf = self.text.as_bytes()[end..].starts_with(b"\r\n");
        self.text.len().min(end + 1 + usize::from(is_crlf))
    }
}

fn has_paired_quotes(text: &str) -> bool {
    text.matches('"').count().is_multiple_of(2)
}

/// A cell without the white space around it.
#[inline]
fn trimmed(cell: &str) -> &str {
    const BYTE_ORDER_MARK: char = '\u{feff}';
    match cell.as_bytes() {
        // Nearly every cell starts and ends with a visible ASCII character, and needs no decoding.
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => cell,
        // Files that were joined end to end keep their byte-order marks.
        _ => cell.trim_matches(|letter: char| letter.is_whitespace() || letter == BYTE_ORDER_MARK),
    }
}
