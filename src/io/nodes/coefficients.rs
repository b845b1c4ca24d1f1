//! A table of Fourier coefficients, `index,eigenvalue,…`, or any of its rows.

use std::path::Path;

use faer::Mat;

use crate::error::{Error, Result, quoted};
use crate::fourier::Spectrum;
use crate::io::Signals;
use crate::io::text::formula::unguard;
use crate::io::text::{Grid, Row, Source, TableLayout, find_column};
use crate::linalg::Scalar;

/// How far a listed eigenvalue may lie from the graph's, relative to ‖L‖. A spreadsheet that
/// rounds to its nine or ten visible digits stays within this.
const TOLERANCE: f64 = 1e-7;

/// Coefficients at some frequencies, as they were read.
#[derive(Clone, Debug)]
pub struct Coefficients {
    file: std::path::PathBuf,
    /// Each row's index and eigenvalue.
    frequencies: Vec<(usize, f64)>,
    rows: Signals,
}

/// Reads the table that `spectral fourier --signal` writes.
pub fn read_coefficients(path: impl AsRef<Path>) -> Result<Coefficients> {
    let source = Source::open(path.as_ref())?;
    let keys = |row: &Row<'_>| find_column(&row.cells, "index").zip(find_column(&row.cells, "eigenvalue"));
    let layout = TableLayout::find(
        &source,
        TableLayout::separator(&source),
        |row| keys(row).is_some(),
        |_, _| Ok(false),
        &mut Vec::new(),
    )?;
    let header = &layout.sample[0];
    let is_signal =
        |keys: [usize; 2], column: &usize| !keys.contains(column) && !header.cell(*column).is_empty();
    let columns = keys(header).map(|keys| {
        (keys, (0..header.width()).filter(|column| is_signal(keys.into(), column)).collect::<Vec<_>>())
    });
    let Some(((index, eigenvalue), columns)) =
        columns.filter(|(_, columns)| !columns.is_empty() && layout.sample.len() > 1)
    else {
        return Err(source.error(
            header.start,
            format!(
                "{} should head rows of index, eigenvalue and coefficients, as fourier --signal writes them to a CSV file",
                quoted(source.line_at(header.start))
            ),
        ));
    };

    let grid = Grid::read(&layout, index)?;
    let number = |row, column| grid.number(row, column, "write 0, or remove the row");
    let (mut frequencies, mut seen) = (Vec::new(), foldhash::HashSet::default());
    let mut values = Mat::zeros(grid.height() - 1, columns.len());
    for row in 1..grid.height() {
        let position = number(row, index)?;
        if position < 0.0 || position.fract() != 0.0 || !seen.insert(position as usize) {
            let cell = quoted(&grid.text(row, index));
            return Err(grid.error(
                row,
                format!("the index {cell} is repeated or no whole number; list each frequency once, from 0"),
            ));
        }
        frequencies.push((position as usize, number(row, eigenvalue)?));
        for (j, &column) in columns.iter().enumerate() {
            values[(row - 1, j)] = number(row, column)?;
        }
    }
    let names = columns.iter().map(|&column| unguard(header.cell(column), false).to_owned()).collect();
    Ok(Coefficients { file: source.path.clone(), frequencies, rows: Signals { names, values } })
}

impl Coefficients {
    /// How many of the lowest frequencies a basis needs in order to reach every row.
    pub fn count(&self) -> usize {
        self.frequencies.iter().map(|&(index, _)| index.saturating_add(1)).max().unwrap_or(0)
    }

    /// A row for each of the spectrum's frequencies, with zeros where the table had none. It fails
    /// unless the table's eigenvalues are the spectrum's.
    pub fn placed<T: Scalar>(&self, spectrum: &Spectrum<T>) -> Result<Signals<T>> {
        let eigenvalues = spectrum.eigenvalues();
        if !spectrum.canonical {
            let message = "the table ends inside an eigenvalue with too many copies to find again; give the --basis that made it";
            return Err(Error::input(&self.file, message));
        }
        let mut values = Mat::zeros(eigenvalues.len(), self.rows.names.len());
        for (row, &(index, listed)) in self.frequencies.iter().enumerate() {
            let fault = match eigenvalues.get(index) {
                None => {
                    format!("the index {index} is past the basis's last, {}", eigenvalues.len() - 1)
                }
                Some(own) if (own - listed).abs() > TOLERANCE * spectrum.norm => {
                    format!("the eigenvalue at index {index} is {listed}, but this graph's is {own}")
                }
                Some(_) => {
                    values.row_mut(index).copy_from(self.rows.values.row(row));
                    continue;
                }
            };
            return Err(Error::input(
                &self.file,
                format!("{fault}; use the graph, --laplacian and other options that made the table"),
            ));
        }
        Ok(Signals { names: self.rows.names.clone(), values }.paired())
    }
}
