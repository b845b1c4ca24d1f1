//! Shows the notes and the rows of training while it goes on.
//!
//! Rows go to standard output in their order, each as soon as it and those before it are there. A file or JSON is written
//! whole at the end, and until then a remark tells of each row.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use spectral_gcn::io::{Cell, Table, TableFormat, TableOptions};
use spectral_gcn::nn::{Comparison, Run, Watcher};
use spectral_gcn::{Note, Noted};

use crate::Result;
use crate::context::Context;
use crate::terminal::Layout;
use crate::voice::Voice;

/// A row's cells, each after the name of its column.
type NamedCells = Vec<(String, Cell<'static>)>;

pub struct Live {
    voice: Voice,
    destination: Destination,
    state: Mutex<State>,
}

#[derive(Clone, Copy)]
enum Destination {
    Screen,
    Pipe(TableFormat),
    /// The result cannot be written row by row.
    Later,
}

#[derive(Default)]
struct State {
    told_notes: HashSet<String>,
    header: Vec<String>,
    layout: Option<Layout>,
    written_rows: usize,
    /// The rows that wait for an earlier one, by their numbers.
    waiting: BTreeMap<usize, NamedCells>,
    /// The first failure to write. Training goes on, since a model may be saved.
    failure: Option<io::Error>,
}

impl Live {
    pub fn new(context: &Context) -> Arc<Self> {
        let destination = match context.piped_format() {
            _ if context.output().is_some() => Destination::Later,
            _ if context.is_for_reading() => Destination::Screen,
            format @ (TableFormat::Csv | TableFormat::Tsv) => Destination::Pipe(format),
            _ => Destination::Later,
        };
        Arc::new(Self { voice: context.voice.clone(), destination, state: Mutex::default() })
    }

    /// Shows those of an answer's notes that are new, and hands the answer on.
    pub fn noted<T>(&self, answer: Noted<T>) -> T {
        self.notes(&answer.notes);
        answer.value
    }

    /// Writes what is left of the final `table`.
    pub fn finish(&self, table: &Table<'_>, context: &Context) -> Result {
        if self.state().written_rows == 0 {
            return context.emit(table);
        }
        self.add_rows(0, table);
        let mut state = self.state();
        if let Some(error) = state.failure.take() {
            return Err(error.into());
        }
        if state.layout.as_ref().is_some_and(Layout::omits_columns) {
            let columns = state.header.len();
            let line = format!("({columns} columns; pipe this or give -o FILE to get them all)");
            self.voice.above_bar(|| writeln!(io::stdout(), "{line}"))?;
        }
        Ok(())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the rows of a `table` that starts at the row `first_number` of the result, and writes all that are due.
    fn add_rows(&self, first_number: usize, table: &Table<'_>) {
        let mut state = self.state();
        for i in state.written_rows.saturating_sub(first_number)..table.height() {
            state.waiting.insert(first_number + i, named_cells(table, i));
        }
        while let Some(row) = state.next_due_row() {
            let written = self.voice.above_bar(|| state.write(&row, self.destination));
            state.failure = state.failure.take().or(written.err());
            state.written_rows += 1;
        }
    }
}

impl State {
    /// The next row, if it is there, under the first row's header. A split with another number of classes has other metrics.
    fn next_due_row(&mut self) -> Option<Vec<Cell<'static>>> {
        let row = self.waiting.remove(&self.written_rows)?;
        if self.written_rows == 0 {
            self.header = row.iter().map(|(name, _)| name.clone()).collect();
        }
        let cell_named =
            |name: &String| row.iter().find(|(other, _)| other == name).map(|(_, cell)| cell.clone());
        Some(self.header.iter().map(|name| cell_named(name).unwrap_or(Cell::Empty)).collect())
    }

    /// Writes a row, and before the first one the header.
    fn write(&mut self, row: &[Cell<'static>], destination: Destination) -> io::Result<()> {
        let mut text = Vec::new();
        if let Destination::Pipe(format) = destination {
            let table = Table::new(&self.header, 1, |_, cells| cells.extend_from_slice(row));
            table.write(&mut text, format, &TableOptions::default())?;
        } else {
            let layout = self.layout.get_or_insert_with(|| Layout::new(&self.header, row));
            let header: Vec<Cell<'_>> = self.header.iter().map(|name| Cell::Text(name.into())).collect();
            writeln!(text, "{}\n{}", layout.line(&header), layout.line(row))?;
        }
        let header_end = text.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let mut stdout = io::stdout().lock();
        stdout.write_all(if self.written_rows == 0 { &text } else { &text[header_end..] })?;
        stdout.flush()
    }
}

/// A copy of row `i` of a `table`.
fn named_cells(table: &Table<'_>, i: usize) -> NamedCells {
    let owned = |cell: Cell<'_>| match cell {
        Cell::Text(text) => Cell::Text(text.into_owned().into()),
        Cell::Integer(integer) => Cell::Integer(integer),
        Cell::Number(number) => Cell::Number(number),
        _ => Cell::Empty,
    };
    table.header().iter().cloned().zip(table.row(i).into_iter().map(owned)).collect()
}

impl Watcher for Live {
    fn notes(&self, notes: &[Note]) {
        let mut state = self.state();
        for note in notes {
            if state.told_notes.insert(note.to_string()) {
                self.voice.note(note);
            }
        }
    }

    fn run_ended(&self, number: usize, run: &Run) {
        match self.destination {
            Destination::Later => {
                self.voice.remark(format_args!("run {number} has ended after {} epochs", run.history.len()))
            }
            _ => self.add_rows(number, &Table::of_run(number, run)),
        }
    }

    fn compared(&self, so_far: &Comparison) {
        // Only a network's figures tell which columns the table has.
        let Some(last) = so_far.networks.last() else { return };
        match self.destination {
            Destination::Later => {
                // Labelling is reported too, and adds no network.
                let text = format!("{} has ended", last.model.kind());
                if self.state().told_notes.insert(text.clone()) {
                    self.voice.remark(text);
                }
            }
            _ => self.add_rows(0, &Table::of_candidates(so_far)),
        }
    }
}
