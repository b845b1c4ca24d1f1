//! A table of Fourier coefficients, `index,eigenvalue,…`, or any of its rows.

use std::path::{Path, PathBuf};

use faer::Mat;
use foldhash::HashSet;

use super::signals::Signals;
use crate::error::{Error, Result, quoted};
use crate::fourier::Spectrum;
use crate::io::text::formula::unguard;
use crate::io::text::{Grid, Row, Source, TableLayout, find_column};
use crate::linalg::Scalar;
use crate::option::{LAPLACIAN, OptionName};
use crate::resources::Resources;

const BASIS: OptionName = OptionName("basis");

/// How far a listed eigenvalue may lie from the graph's, relative to ‖L‖. A spreadsheet that
/// rounds to its nine or ten visible digits stays within this.
const EIGENVALUE_TOLERANCE: f64 = 1e-7;

/// Coefficients at some frequencies, as they were read.
#[derive(Clone, Debug)]
pub struct Coefficients {
    /// For messages.
    file: PathBuf,
    /// The frequency of each row.
    frequencies: Vec<Frequency>,
    /// The coefficients, with a column per signal and the rows in the file's order.
    rows: Signals,
}

/// An eigenvalue and its index in the spectrum, as a row of the table lists them.
#[derive(Clone, Copy, Debug)]
struct Frequency {
    index: usize,
    eigenvalue: f64,
}

/// What each column of the table holds.
struct Columns {
    index: usize,
    eigenvalue: usize,
    signals: Vec<usize>,
}

impl Columns {
    /// Finds the columns, if `row` is a header. One without a heading is passed over.
    fn in_header(row: &Row<'_>) -> Option<Self> {
        let index = find_column(&row.cells, "index")?;
        let eigenvalue = find_column(&row.cells, "eigenvalue")?;
        let is_signal =
            |&column: &usize| column != index && column != eigenvalue && !row.cell(column).is_empty();
        Some(Self { index, eigenvalue, signals: (0..row.width()).filter(is_signal).collect() })
    }
}

/// Reads the table that `spectral fourier --signal` writes.
pub fn read_coefficients(path: impl AsRef<Path>) -> Result<Coefficients> {
    read_coefficients_with(path, &Resources::default())
}

/// [`read_coefficients`] within a memory limit.
pub fn read_coefficients_with(path: impl AsRef<Path>, resources: &Resources) -> Result<Coefficients> {
    read_table(&Source::open(path.as_ref(), resources)?)
}

fn read_table(source: &Source) -> Result<Coefficients> {
    let layout = TableLayout::find(
        source,
        TableLayout::separator(source),
        |row| Columns::in_header(row).is_some(),
        |_, _| Ok(false),
        &mut Vec::new(),
    )?;
    let header = &layout.sample[0];
    let has_data = layout.sample.len() > 1;
    let columns = match Columns::in_header(header) {
        Some(columns) if has_data && !columns.signals.is_empty() => columns,
        _ => {
            let message = format!(
                "{} should head rows of index, eigenvalue and coefficients, as in the CSV file of a Fourier transform",
                quoted(source.line_at(header.start))
            );
            return Err(source.error(header.start, message));
        }
    };
    let grid = Grid::read(&layout, columns.index)?;
    source.budget.spend(grid.height(), size_of::<f64>() * grid.width + size_of::<Frequency>())?;
    let (frequencies, values) = read_rows(&grid, &columns)?;
    let names =
        columns.signals.iter().map(|&column| unguard(header.cell(column), false).to_owned()).collect();
    Ok(Coefficients { file: source.path.clone(), frequencies, rows: Signals { names, values } })
}

/// The frequency and the coefficients in each row below the header.
fn read_rows(grid: &Grid<'_>, columns: &Columns) -> Result<(Vec<Frequency>, Mat<f64>)> {
    let number = |row, column| grid.number(row, column, "write 0, or remove the row");
    let mut frequencies = Vec::new();
    let mut values = Mat::zeros(grid.height() - 1, columns.signals.len());
    let mut seen = HashSet::default();
    for row in 1..grid.height() {
        let index = number(row, columns.index)?;
        if index < 0.0 || index.fract() != 0.0 || !seen.insert(index as usize) {
            let cell = quoted(&grid.text(row, columns.index));
            let message =
                format!("the index {cell} is repeated or no whole number; list each frequency once, from 0");
            return Err(grid.error(row, message));
        }
        frequencies.push(Frequency { index: index as usize, eigenvalue: number(row, columns.eigenvalue)? });
        for (j, &column) in columns.signals.iter().enumerate() {
            values[(row - 1, j)] = number(row, column)?;
        }
    }
    Ok((frequencies, values))
}

impl Coefficients {
    /// How many of the lowest frequencies a basis needs in order to reach every row.
    pub fn count(&self) -> usize {
        self.frequencies.iter().map(|frequency| frequency.index.saturating_add(1)).max().unwrap_or(0)
    }

    /// A row for each of the spectrum's frequencies, with zeros where the table had none. It fails
    /// unless the table's eigenvalues are the spectrum's.
    pub fn placed<T: Scalar>(&self, spectrum: &Spectrum<T>) -> Result<Signals<T>> {
        // Only a canonical basis is sure to have the eigenvectors that the coefficients were computed with.
        if !spectrum.canonical {
            let message = format!(
                "the table ends inside an eigenvalue with too many copies to find again; give the {BASIS} that made it"
            );
            return Err(Error::input(&self.file, message));
        }
        let eigenvalues = spectrum.eigenvalues();
        self.check_frequencies(eigenvalues, EIGENVALUE_TOLERANCE * spectrum.norm)?;
        let mut values = Mat::zeros(eigenvalues.len(), self.rows.names.len());
        for (row, frequency) in self.frequencies.iter().enumerate() {
            values.row_mut(frequency.index).copy_from(self.rows.values.row(row));
        }
        Ok(Signals { names: self.rows.names.clone(), values }.paired())
    }

    /// Fails unless each listed eigenvalue is within `tolerance` of the one that has its index.
    fn check_frequencies(&self, eigenvalues: &[f64], tolerance: f64) -> Result<()> {
        let mismatch = |how: String| {
            let message = format!("{how}; use the graph, {LAPLACIAN} and other options that made the table");
            Err(Error::input(&self.file, message))
        };
        for &Frequency { index, eigenvalue: listed } in &self.frequencies {
            let Some(actual) = eigenvalues.get(index) else {
                return mismatch(format!(
                    "the index {index} is past the basis's last, {}",
                    eigenvalues.len() - 1
                ));
            };
            if (actual - listed).abs() > tolerance {
                return mismatch(format!(
                    "the eigenvalue at index {index} is {listed}, but this graph's is {actual}"
                ));
            }
        }
        Ok(())
    }
}
