//! A table as bytes. Batches of rows are encoded on all threads, and written in order.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashSet;
use npyz::Order;
use rayon::prelude::*;

use super::digits::Digits;
use super::{Cell, Table};
use crate::error::{Error, Result};
use crate::io::array::npy;
use crate::io::files::{atomic, extension};
use crate::io::text::formula;
use crate::named::named_enum;
use crate::note::Note;
use crate::option::OptionName;

const RAW_NAMES: OptionName = OptionName("raw-names");

/// How many cells one thread encodes at a time. It is a judgement: enough to hide the cost of starting a task, and
/// less than a megabyte of text.
const CELLS_PER_BATCH: usize = 1 << 15;
/// How many batches per thread are encoded before any is written. It is a judgement: more would balance the load
/// better, and would hold more text in memory.
const BATCHES_PER_THREAD: usize = 4;

named_enum! {
    /// How a table is written. The names are also the extensions.
    pub enum TableFormat {
        /// Commas, with a header.
        Csv = "csv",
        /// Tabs, with a header.
        Tsv = "tsv",
        /// An array with an object per row.
        Json = "json",
        /// A two-dimensional `float64` array, without the first column.
        Npy = "npy",
    }
}

impl TableFormat {
    /// The format that a file's extension names.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let message = "the extension names no format; use .csv, .tsv, .json or .npy";
        extension(path).parse().map_err(|_| Error::input(path, message))
    }
}

/// How to write a table.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TableOptions {
    /// The format of a saved file, if not that of its extension.
    pub format: Option<TableFormat>,
    /// Leaves out the apostrophe that keeps a spreadsheet from running a name as a formula.
    pub raw_names: bool,
}

impl Table<'_> {
    /// Writes a file. If that fails, a file that was there stays whole.
    pub fn save(&self, path: impl AsRef<Path>, options: &TableOptions) -> Result<Vec<Note>> {
        self.save_at(path.as_ref(), options)
    }

    fn save_at(&self, path: &Path, options: &TableOptions) -> Result<Vec<Note>> {
        let format = match options.format {
            Some(format) => format,
            None => TableFormat::of(path)?,
        };
        let mut notes = Vec::new();
        atomic::write_file(path, |file| {
            notes = self.write(file, format, options)?;
            Ok(())
        })?;
        Ok(notes)
    }

    /// Writes to a stream.
    pub fn write(
        &self,
        mut to: impl Write,
        format: TableFormat,
        options: &TableOptions,
    ) -> io::Result<Vec<Note>> {
        match format {
            TableFormat::Csv => return self.write_delimited(&mut to, b',', options.raw_names),
            TableFormat::Tsv => return self.write_delimited(&mut to, b'\t', options.raw_names),
            TableFormat::Json => self.write_json(&mut to)?,
            TableFormat::Npy => self.write_array(&mut to)?,
        }
        Ok(Vec::new())
    }

    /// Calls `encode` on ranges of rows, a few at a time in parallel, and gives the results in the rows' order.
    fn encode_in_batches<'e, B: Send>(
        &self,
        encode: &'e (dyn Fn(Range<usize>) -> B + Sync),
    ) -> impl Iterator<Item = B> + use<'e, B> {
        let height = self.height;
        let rows_per_batch = CELLS_PER_BATCH.div_ceil(self.header.len().max(1));
        let rows_per_round = BATCHES_PER_THREAD * rayon::current_num_threads() * rows_per_batch;
        (0..height).step_by(rows_per_round).flat_map(move |round_start| {
            let round_end = height.min(round_start + rows_per_round);
            let starts = (round_start..round_end).into_par_iter().step_by(rows_per_batch);
            starts.map(|start| encode(start..height.min(start + rows_per_batch))).collect::<Vec<B>>()
        })
    }

    /// Writes CSV or TSV.
    fn write_delimited(&self, to: &mut dyn Write, delimiter: u8, raw_names: bool) -> io::Result<Vec<Note>> {
        let encoder = DelimitedEncoder { delimiter, raw_names, has_guarded_a_name: AtomicBool::new(false) };
        let header = self.header.iter().map(|name| Cell::text(name)).collect();
        to.write_all(&encoder.encode(&mut std::iter::once(header))?)?;
        for batch in self.encode_in_batches(&|rows| encoder.encode(&mut rows.map(|i| self.row(i)))) {
            to.write_all(&batch?)?;
        }
        let mut notes = Vec::new();
        if encoder.has_guarded_a_name.into_inner() {
            notes.push(Note::remark(format!(
                "names that a spreadsheet would run as formulas got a leading apostrophe; {RAW_NAMES} leaves it out"
            )));
        }
        Ok(notes)
    }

    /// Writes an array with an object per row, each on its own line.
    fn write_json(&self, to: &mut dyn Write) -> io::Result<()> {
        let keys = json_keys(&self.header)?;
        to.write_all(b"[")?;
        for batch in self.encode_in_batches(&|rows| self.encode_json(rows, &keys)) {
            to.write_all(&batch?)?;
        }
        to.write_all(b"\n]\n")
    }

    /// The objects of some rows, each after the comma that separates it from the row before.
    fn encode_json(&self, rows: Range<usize>, keys: &[String]) -> io::Result<Vec<u8>> {
        let mut json = Vec::new();
        let mut digits = Digits::default();
        for i in rows {
            if i > 0 {
                json.push(b',');
            }
            json.extend_from_slice(b"\n{");
            for (column, (key, cell)) in keys.iter().zip(self.row(i)).enumerate() {
                if column > 0 {
                    json.push(b',');
                }
                write!(json, "{key}:")?;
                match &cell {
                    Cell::Text(text) => serde_json::to_writer(&mut json, text)?,
                    Cell::Empty => json.extend_from_slice(b"null"),
                    cell => json.extend_from_slice(digits.of_cell(cell)?.as_bytes()),
                }
            }
            json.push(b'}');
        }
        Ok(json)
    }

    /// Writes all columns but the first as a `.npy` array.
    fn write_array(&self, to: &mut dyn Write) -> io::Result<()> {
        let width = self.header.len().saturating_sub(1 + usize::from(self.ends_with_generation()));
        let numbers_of_rows = |rows: Range<usize>| -> Option<Vec<f64>> {
            rows.flat_map(|i| self.row(i).into_iter().skip(1).take(width))
                .map(|cell| array_entry(&cell))
                .collect()
        };
        // The values end at the first batch that holds text.
        let mut holds_text = false;
        let batches = self.encode_in_batches(&numbers_of_rows).map_while(|batch| {
            holds_text |= batch.is_none();
            batch
        });
        let shape = [self.height, width];
        let mut to = io::BufWriter::new(to);
        let written = npy::write::<f64>(&mut to, "<f8", &shape, Order::C, batches.flatten());
        if holds_text {
            return Err(npy::invalid("this table holds text, which .npy cannot; use .csv or .json"));
        }
        written?;
        to.flush()
    }

    /// Whether the last column is a comparison's `generation`. That follows from the row's name, so an array leaves out both.
    fn ends_with_generation(&self) -> bool {
        let is_word = |i: usize| matches!(self.row(i).last(), Some(Cell::Text(_) | Cell::Empty));
        self.header.last().is_some_and(|name| name == "generation") && (0..self.height).all(is_word)
    }
}

/// Turns rows into CSV or TSV. All threads share one.
struct DelimitedEncoder {
    delimiter: u8,
    /// See [`TableOptions::raw_names`].
    raw_names: bool,
    /// Whether a name that looks like a formula has been given an apostrophe.
    has_guarded_a_name: AtomicBool,
}

impl DelimitedEncoder {
    fn encode(&self, rows: &mut dyn Iterator<Item = Vec<Cell<'_>>>) -> io::Result<Vec<u8>> {
        // Declaring # as the comment mark puts quotes around a name that starts with it, so that it is read back.
        let mut csv =
            csv::WriterBuilder::new().delimiter(self.delimiter).comment(Some(b'#')).from_writer(Vec::new());
        let mut digits = Digits::default();
        for row in rows {
            for cell in &row {
                match cell {
                    Cell::Text(name) if !self.raw_names => {
                        let guarded = formula::guard(name);
                        if guarded != *name {
                            self.has_guarded_a_name.store(true, Ordering::Relaxed);
                        }
                        csv.write_field(&*guarded)?;
                    }
                    cell => csv.write_field(digits.of_cell(cell)?)?,
                }
            }
            // A record without fields ends the line.
            csv.write_record(None::<&[u8]>)?;
        }
        csv.into_inner().map_err(|error| error.into_error())
    }
}

/// The columns' names as JSON strings. A repeated key would lose a column, so it is numbered as pandas does:
/// `x`, `x.1`.
fn json_keys(header: &[String]) -> io::Result<Vec<String>> {
    let mut taken = HashSet::default();
    let mut keys = Vec::new();
    for name in header {
        let mut key = name.clone();
        let mut repeats = 0;
        while taken.contains(&key) {
            repeats += 1;
            key = format!("{name}.{repeats}");
        }
        keys.push(serde_json::to_string(&key)?);
        taken.insert(key);
    }
    Ok(keys)
}

/// A cell as an entry of a `float64` array, unless it is text.
fn array_entry(cell: &Cell<'_>) -> Option<f64> {
    match *cell {
        Cell::Number(value) => Some(value),
        Cell::Integer(value) => Some(value as f64),
        Cell::Bool(value) => Some(f64::from(value)),
        Cell::Empty => Some(f64::NAN),
        Cell::Text(_) => None,
    }
}
