//! A table laid out for reading: aligned, rounded, and cut to the screen.

use std::io::{self, Write};
use std::ops::Range;

use console::{Alignment, Term, measure_text_width, pad_str, truncate_str};
use spectral_gcn::io::{Cell, Table};

/// A table of more rows than the classic terminal has lines shows only its first and last rows.
const MAX_ROWS: usize = 24;
/// How many those are: a judgement, which leaves room on the screen for the notes.
const FIRST_ROWS: usize = 10;
const LAST_ROWS: usize = 5;
/// A longer text is cut, so that two columns still fit the assumed width.
const MAX_CELL_WIDTH: usize = 48;
/// The screen's width where it cannot be asked. The help is wrapped at the same.
const ASSUMED_WIDTH: usize = 100;
/// The names and one column of values are shown however narrow the screen is.
const MIN_COLUMNS: usize = 2;
/// The letters that a column keeps free for values still to come: enough for 0.00123456, or a model's name.
const ROOM_FOR_A_VALUE: usize = 10;
const COLUMN_GAP: &str = "  ";
/// Numbers of these magnitudes are written without an exponent, in at most eleven characters.
const PLAIN_MAGNITUDES: Range<f64> = 1e-4..1e9;

/// One column as it is shown.
struct Column {
    /// A text for each line, beginning with the header.
    texts: Vec<String>,
    width: usize,
    alignment: Alignment,
}

impl Column {
    /// Column `index` of the `rows` that are shown. If others are `omitted`, a line of dots stands for them.
    fn new(header: &str, rows: &[Vec<Cell<'_>>], index: usize, omitted: bool) -> Self {
        let mut texts: Vec<String> = rows.iter().map(|row| text_of(&row[index])).collect();
        if omitted {
            texts.insert(FIRST_ROWS, "⋮".into());
        }
        texts.insert(0, printable(header));
        let width = texts.iter().map(|text| measure_text_width(text)).max().unwrap_or(0);
        let is_text = rows.iter().any(|row| matches!(row[index], Cell::Text(_)));
        Self { texts, width, alignment: if is_text { Alignment::Left } else { Alignment::Right } }
    }

    fn append_to(&self, lines: &mut [String]) {
        for (line, text) in lines.iter_mut().zip(&self.texts) {
            *line += &pad_str(text, self.width, self.alignment, None);
            *line += COLUMN_GAP;
        }
    }
}

/// Writes as much of the table as fits the screen, and says how to get the rest.
pub fn show(table: &Table<'_>, out: &mut impl Write) -> io::Result<()> {
    let height = table.height();
    let omits_rows = height > MAX_ROWS;
    let rows: Vec<Vec<Cell<'_>>> = if omits_rows {
        (0..FIRST_ROWS).chain(height - LAST_ROWS..height).map(|i| table.row(i)).collect()
    } else {
        (0..height).map(|i| table.row(i)).collect()
    };

    let mut lines = vec![String::new(); 1 + rows.len() + usize::from(omits_rows)];
    let mut free_width = screen_width();
    let mut omits_columns = false;
    for (index, header) in table.header().iter().enumerate() {
        let column = Column::new(header, &rows, index, omits_rows);
        let needed_width = column.width + COLUMN_GAP.len();
        if index >= MIN_COLUMNS && needed_width > free_width {
            omits_columns = true;
            break;
        }
        column.append_to(&mut lines);
        free_width = free_width.saturating_sub(needed_width);
    }

    for mut line in lines {
        if omits_columns {
            line.push('…');
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    if omits_rows || omits_columns {
        let width = table.header().len();
        writeln!(out, "({height} rows, {width} columns; pipe this or give -o FILE to get them all)")?;
    }
    Ok(())
}

/// The columns of a table whose rows are shown one by one, before the later ones are known.
pub struct Layout {
    /// The width and the alignment of each column that fits the screen.
    columns: Vec<(usize, Alignment)>,
    omits_columns: bool,
}

impl Layout {
    /// Leaves room for rows like the `first`.
    pub fn new(header: &[String], first: &[Cell<'_>]) -> Self {
        let mut columns = Vec::new();
        let mut free_width = screen_width();
        for (name, cell) in header.iter().zip(first) {
            let (room, alignment) = match cell {
                Cell::Text(_) => (ROOM_FOR_A_VALUE, Alignment::Left),
                Cell::Number(_) => (ROOM_FOR_A_VALUE, Alignment::Right),
                _ => (0, Alignment::Right),
            };
            let width = room.max(measure_text_width(name)).max(measure_text_width(&text_of(cell)));
            if columns.len() >= MIN_COLUMNS && width + COLUMN_GAP.len() > free_width {
                break;
            }
            free_width = free_width.saturating_sub(width + COLUMN_GAP.len());
            columns.push((width, alignment));
        }
        Self { omits_columns: columns.len() < header.len(), columns }
    }

    pub fn omits_columns(&self) -> bool {
        self.omits_columns
    }

    /// One row, or the header.
    pub fn line(&self, cells: &[Cell<'_>]) -> String {
        let mut line = String::new();
        for (cell, &(width, alignment)) in cells.iter().zip(&self.columns) {
            line += &pad_str(&text_of(cell), width, alignment, None);
            line += COLUMN_GAP;
        }
        if self.omits_columns { line + "…" } else { line.trim_end().into() }
    }
}

/// The whole table as aligned lines, however long and wide it is.
pub fn whole(table: &Table<'_>) -> String {
    let rows: Vec<Vec<Cell<'_>>> = (0..table.height()).map(|i| table.row(i)).collect();
    let mut lines = vec![String::new(); 1 + rows.len()];
    for (index, header) in table.header().iter().enumerate() {
        Column::new(header, &rows, index, false).append_to(&mut lines);
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}

fn screen_width() -> usize {
    Term::stdout().size_checked().map_or(ASSUMED_WIDTH, |(_, columns)| usize::from(columns))
}

fn text_of(cell: &Cell<'_>) -> String {
    match cell {
        Cell::Text(text) => printable(text),
        Cell::Integer(value) => value.to_string(),
        Cell::Number(value) => number(*value),
        Cell::Bool(value) => value.to_string(),
        Cell::Empty => String::new(),
        other => format!("{other:?}"),
    }
}

/// The text cut to a cell's width, and without control characters, which would be commands to the terminal.
fn printable(text: &str) -> String {
    truncate_str(&text.replace(char::is_control, "\u{fffd}"), MAX_CELL_WIDTH, "…").into()
}

/// A number to six significant digits.
pub fn number(value: f64) -> String {
    let scientific = format!("{value:.5e}");
    let Ok(rounded) = scientific.parse::<f64>() else { return scientific };
    if rounded == 0.0 || PLAIN_MAGNITUDES.contains(&rounded.abs()) {
        // Adding 0 turns −0 into 0.
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}
