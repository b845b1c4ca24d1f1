//! A table as bytes. Numbers get the fewest digits that read back exactly.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashSet;
use npyz::Order;
use rayon::prelude::*;

use super::{Cell, Table};
use crate::error::{Error, Result};
use crate::io::array::npy;
use crate::io::files::{atomic, extension};
use crate::io::text::formula;
use crate::named::named_enum;
use crate::note::Note;

/// Cells that one thread turns into text at a time.
const BATCH: usize = 1 << 15;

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
        let unknown =
            |_| Error::input(path.as_ref(), "the extension names no format; use .csv, .tsv, .json or .npy");
        extension(path.as_ref()).parse().map_err(unknown)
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
        let (format, mut notes) = (options.format.map_or_else(|| TableFormat::of(&path), Ok)?, Vec::new());
        atomic::write_file(path.as_ref(), |file| self.write(file, format, options).map(|made| notes = made))?;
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

    /// Encodes batches of rows on all threads, and gives them in order.
    fn in_batches<B: Send>(&self, encode: impl Fn(Range<usize>) -> B + Sync) -> impl Iterator<Item = B> {
        let (rows, height) = (BATCH.div_ceil(self.header.len().max(1)), self.height);
        let round = 4 * rayon::current_num_threads() * rows;
        (0..height).step_by(round).flat_map(move |first| {
            let starts = (first..height.min(first + round)).into_par_iter().step_by(rows);
            starts.map(|start| encode(start..height.min(start + rows))).collect::<Vec<_>>()
        })
    }

    fn write_delimited(&self, to: &mut dyn Write, delimiter: u8, raw_names: bool) -> io::Result<Vec<Note>> {
        let guarded = AtomicBool::new(false);
        let encode = |rows: &mut dyn Iterator<Item = Vec<Cell<'_>>>| {
            // Quotes keep a name that starts with # from being read back as a comment.
            let mut csv =
                csv::WriterBuilder::new().delimiter(delimiter).comment(Some(b'#')).from_writer(Vec::new());
            let mut digits = Digits::default();
            for row in rows {
                for cell in &row {
                    match cell {
                        Cell::Text(name) if !raw_names => {
                            let safe = formula::guard(name);
                            if safe != *name {
                                guarded.store(true, Ordering::Relaxed);
                            }
                            csv.write_field(&*safe)?;
                        }
                        cell => csv.write_field(digits.spell(cell)?)?,
                    }
                }
                csv.write_record(None::<&[u8]>)?;
            }
            csv.into_inner().map_err(|error| error.into_error())
        };
        to.write_all(&encode(&mut std::iter::once(
            self.header.iter().map(|name| Cell::Text(name.into())).collect(),
        ))?)?;
        self.in_batches(|rows| encode(&mut rows.map(|i| self.row(i))))
            .try_for_each(|batch| to.write_all(&batch?))?;
        let note = "names that a spreadsheet would run as formulas got a leading apostrophe; --raw-names leaves it out";
        Ok(guarded.into_inner().then(|| Note::remark(note)).into_iter().collect())
    }

    fn write_json(&self, to: &mut dyn Write) -> io::Result<()> {
        // A repeated key would lose a column, so it is numbered as pandas does: x, x.1.
        let mut seen = HashSet::default();
        let key = |name: &String| {
            let spellings = (0..).map(|copy| if copy == 0 { name.clone() } else { format!("{name}.{copy}") });
            serde_json::to_string(&spellings.into_iter().find(|key| seen.insert(key.clone())))
        };
        let keys = self.header.iter().map(key).collect::<Result<Vec<_>, _>>()?;
        to.write_all(b"[")?;
        let batch = |rows: Range<usize>| -> io::Result<Vec<u8>> {
            let (mut json, mut digits) = (Vec::new(), Digits::default());
            for i in rows {
                json.extend(if i == 0 { "\n{" } else { ",\n{" }.bytes());
                for (column, (key, cell)) in keys.iter().zip(self.row(i)).enumerate() {
                    write!(json, "{}{key}:", if column == 0 { "" } else { "," })?;
                    match &cell {
                        Cell::Text(text) => serde_json::to_writer(&mut json, text)?,
                        Cell::Empty => json.extend(b"null"),
                        cell => json.extend(digits.spell(cell)?.bytes()),
                    }
                }
                json.push(b'}');
            }
            Ok(json)
        };
        self.in_batches(batch).try_for_each(|batch| to.write_all(&batch?))?;
        to.write_all(b"\n]\n")
    }

    fn write_array(&self, to: &mut dyn Write) -> io::Result<()> {
        let number = |cell| match cell {
            Cell::Number(value) => Some(value),
            Cell::Integer(value) => Some(value as f64),
            Cell::Bool(value) => Some(f64::from(value)),
            Cell::Empty => Some(f64::NAN),
            Cell::Text(_) => None,
        };
        let batch = |rows: Range<usize>| -> Option<Vec<f64>> {
            rows.flat_map(|i| self.row(i).into_iter().skip(1)).map(number).collect()
        };
        // Text ends the values early, which the writer reports.
        let mut complete = true;
        let values = self.in_batches(batch).map_while(|batch| {
            complete &= batch.is_some();
            batch
        });
        let (shape, mut to) = ([self.height, self.header.len().saturating_sub(1)], io::BufWriter::new(to));
        let written = npy::write::<f64>(&mut to, "<f8", &shape, Order::C, values.flatten());
        if complete {
            written.and_then(|()| to.flush())
        } else {
            Err(npy::invalid("this table holds text, which .npy cannot; use .csv or .json"))
        }
    }
}

#[derive(Default)]
pub(super) struct Digits {
    integer: itoa::Buffer,
    float: zmij::Buffer,
}

impl Digits {
    fn spell<'a>(&'a mut self, cell: &'a Cell<'_>) -> io::Result<&'a str> {
        Ok(match cell {
            Cell::Text(text) => text,
            Cell::Empty => "",
            Cell::Bool(value) => {
                if *value {
                    "true"
                } else {
                    "false"
                }
            }
            Cell::Integer(value) => self.integer.format(*value),
            Cell::Number(value) if !value.is_finite() => {
                return Err(npy::invalid("a result is not a finite number"));
            }
            Cell::Number(value) => self.number(*value),
        })
    }

    pub fn number(&mut self, value: f64) -> &str {
        // Adding 0.0 turns −0.0 into 0.0.
        let digits = self.float.format(value + 0.0);
        digits.strip_suffix(".0").unwrap_or(digits)
    }
}
