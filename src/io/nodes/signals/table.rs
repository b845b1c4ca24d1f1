//! Reads signals from a table of text: finds its header and its nodes, chooses the columns and joins the rows.

use super::cells::{Cells, Collect, is_mostly_text};
use super::frame::Frame;
use super::{SignalOptions, chosen_signals, default_name, header, join, node_column};
use crate::data::Labels;
use crate::error::{Result, choices, listed, quoted};
use crate::graph::Nodes;
use crate::io::text::formula::unguard;
use crate::io::text::{Grid, Row, Source, TableLayout};
use crate::note::Note;
use crate::option::SIGNAL_COLUMNS;

/// Reads the signals that `options` ask for, and hands their cells to `collect` in the order of the nodes.
pub(super) fn read<R>(
    source: &Source,
    nodes: &Nodes,
    options: &SignalOptions,
    notes: &mut Vec<Note>,
    collect: Collect<R>,
) -> Result<R> {
    let layout = find_layout(source, nodes, options, notes)?;
    let headed_node_column = headed_node_column(&layout, nodes, options)?;
    let frame = Frame { grid: Grid::read(&layout, headed_node_column.unwrap_or(0))?, nodes, options };
    let structure = Structure::find(&frame, headed_node_column, notes);

    let columns = structure.value_columns(&frame, notes);
    let names = structure.signal_names(&frame, &columns);
    let chosen = chosen_signals(&source.path, &names, options)?;
    let row_of_node = join::row_of_node(&frame, structure.first_row(), structure.node_column, notes)?;

    let declared = declared_categories(&frame, &names)?;
    let is_categorical =
        |&signal: &usize| declared.contains(&signal) || structure.holds_text(&frame, columns[signal]);
    let (texts, numbers): (Vec<usize>, Vec<usize>) =
        chosen.into_iter().partition(|signal| options.are_features && is_categorical(signal));
    let text_columns: Vec<usize> = texts.iter().map(|&signal| columns[signal]).collect();
    source.budget.spend(nodes.len(), size_of::<f64>() * (numbers.len() + texts.len()))?;
    let categories = frame.categories(&row_of_node, &text_columns)?;
    for (signal, column) in texts.iter().zip(&categories).filter(|(signal, _)| !declared.contains(signal)) {
        if looks_like_numbers(column) {
            notes.push(frame.warning(format!(
                "{} is read as categories, but many of its values look like numbers or dates ({}); write plain numbers, \
                 and leave a cell empty where there is none",
                quoted(&names[*signal]),
                listed(column.classes())
            )));
        }
    }
    collect(Cells {
        node_count: nodes.len(),
        names: numbers.iter().map(|&signal| names[signal].clone()).collect(),
        value: &|node, signal| frame.signal_value(row_of_node[node], columns[numbers[signal]]),
        categories: texts.iter().map(|&signal| names[signal].clone()).zip(categories).collect(),
    })
}

/// Whether a column of text has many different values that start like a number, as `45%`, `$12` and `2024-05-01` do.
fn looks_like_numbers(column: &Labels) -> bool {
    /// Fewer may well be classes, such as sizes or age groups. A judgement.
    const MANY: usize = 20;
    let starts_like_number = |value: &&String| {
        value.chars().find(|letter| letter.is_alphanumeric()).is_some_and(|first| first.is_ascii_digit())
    };
    let count = column.classes().iter().filter(starts_like_number).count();
    count > MANY && 2 * count > column.classes().len()
}

/// The positions among `names` of the features that the options declare to be categories.
fn declared_categories(frame: &Frame<'_>, names: &[String]) -> Result<Vec<usize>> {
    if !frame.options.are_features || frame.options.categorical.is_empty() {
        return Ok(Vec::new());
    }
    let options = SignalOptions { columns: frame.options.categorical.clone(), ..frame.options.clone() };
    chosen_signals(&frame.source().path, names, &options)
}

/// Finds the table below any title and comments.
fn find_layout<'a>(
    source: &'a Source,
    nodes: &Nodes,
    options: &SignalOptions,
    notes: &mut Vec<Note>,
) -> Result<TableLayout<'a>> {
    let is_header = |row: &Row<'_>| node_column::by_heading(row, nodes, options).is_some();
    let is_data = |_: &TableLayout<'_>, row: &Row<'_>| Ok(nodes.position(row.cell(0)).is_some());
    TableLayout::find(source, TableLayout::separator(source), is_header, is_data, notes)
}

/// The column of nodes, if the first row has a heading for it. It is an error if the one that the user chose is absent.
fn headed_node_column(
    layout: &TableLayout<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Option<usize>> {
    let first = &layout.sample[0];
    // In a transposed table the file's first row lists the nodes, so only its first cell can be their heading.
    if let Some(column) = node_column::by_heading(first, nodes, options)
        && options.header != Some(false)
        && (column == 0 || !options.transpose)
    {
        return Ok(Some(column));
    }
    let Some(name) = &options.node_column else { return Ok(None) };
    let message = format!("there is no column {}; the first row has {}", quoted(name), choices(&first.cells));
    Err(layout.source.error(first.start, message))
}

/// The row and the columns of a frame that hold no values.
struct Structure {
    has_header: bool,
    /// Whether the first column numbers the rows. It may be the column of nodes as well.
    has_index: bool,
    node_column: Option<usize>,
}

impl Structure {
    /// Guesses the structure, and notes what is in doubt.
    fn find(frame: &Frame<'_>, headed_node_column: Option<usize>, notes: &mut Vec<Note>) -> Self {
        let has_header = headed_node_column.is_some() || header::has_header(frame);
        let has_index = has_header && node_column::starts_with_index(frame);
        let first_row = usize::from(has_header);
        let node_column =
            headed_node_column.or_else(|| node_column::by_content(frame, first_row, has_index, notes));
        if !has_header && node_column.is_none() && header::may_be_header(frame) {
            notes.push(frame.possible_header_warning());
        }
        Self { has_header, has_index, node_column }
    }

    /// The first row of values.
    fn first_row(&self) -> usize {
        usize::from(self.has_header)
    }

    /// Whether most of a column's cells are words, of those that are not missing.
    fn holds_text(&self, frame: &Frame<'_>, column: usize) -> bool {
        let present = || (self.first_row()..frame.height()).filter(|&row| !frame.is_gap(row, column));
        let mut unread = present().filter(|&row| frame.value(row, column).is_nan());
        // A cell that is no word either is a faulty number, and should be reported as one.
        if !unread.next().is_some_and(|row| frame.is_text(row, column)) {
            return false;
        }
        let words = 1 + unread.count();
        is_mostly_text(words, present().count() - words)
    }

    /// The columns that hold values. Among signals, those with nothing but text are left out, with a warning.
    fn value_columns(&self, frame: &Frame<'_>, notes: &mut Vec<Note>) -> Vec<usize> {
        let rows = self.first_row()..frame.height();
        // In a single row, text is more likely a bad value than a column of remarks.
        let may_have_remarks = self.has_header && rows.len() > 1 && !frame.options.are_features;
        let mut value_columns = Vec::new();
        let mut text_columns = Vec::new();
        for column in usize::from(self.has_index)..frame.width() {
            if Some(column) == self.node_column {
                continue;
            }
            if may_have_remarks && rows.clone().all(|row| frame.is_text(row, column)) {
                text_columns.push(column);
            } else {
                value_columns.push(column);
            }
        }
        if !text_columns.is_empty() && frame.options.columns.is_empty() {
            let names = choices(text_columns.iter().map(|&column| frame.text(0, column)));
            notes.push(frame.warning(format!(
                "{names} holds only text, and is left out; {SIGNAL_COLUMNS} chooses the signals"
            )));
        }
        value_columns
    }

    /// The names of the signals in these columns: their headings, or else `x0`, `x1`, ….
    fn signal_names(&self, frame: &Frame<'_>, columns: &[usize]) -> Vec<String> {
        let mut names = Vec::with_capacity(columns.len());
        for (signal, &column) in columns.iter().enumerate() {
            let heading = frame.text(0, column);
            if self.has_header && !heading.is_empty() {
                names.push(unguard(&heading, frame.options.raw_names).to_owned());
            } else {
                names.push(default_name(signal));
            }
        }
        names
    }
}
