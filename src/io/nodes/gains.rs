//! A gain for each frequency: one column of numbers, beside an `index` and an `eigenvalue` or alone.

use std::path::Path;

use crate::error::{Error, Result};
use crate::io::array::npy;
use crate::io::files::input::Input;
use crate::io::text::{Grid, Source, TableLayout, find_column, is_text};
use crate::resources::Resources;

const NOT_ONE_COLUMN: &str = "there should be one column of gains, with a row for each frequency";

/// Reads the gains of [`Response::theta`](crate::Response::theta) from a table or a `.npy` array.
pub fn read_gains(path: impl AsRef<Path>) -> Result<Vec<f64>> {
    read_gains_with(path, &Resources::default())
}

/// [`read_gains`] within a memory limit.
pub fn read_gains_with(path: impl AsRef<Path>, resources: &Resources) -> Result<Vec<f64>> {
    let input = Input::open(path.as_ref(), resources)?;
    if input.starts_with(npy::MAGIC) { read_array(input) } else { read_table(&Source::decode(input)?) }
}

fn read_array(input: Input) -> Result<Vec<f64>> {
    let path = &input.path.clone();
    let array = npy::from_input::<f64>(input)?;
    if array.ncols() != 1 {
        return Err(Error::input(path, NOT_ONE_COLUMN));
    }
    Ok(array.col_as_slice(0).to_vec())
}

/// Reads the gains in the order of the column `index`, or in that of the rows if there is no such column.
fn read_table(source: &Source) -> Result<Vec<f64>> {
    let layout = TableLayout::find(
        source,
        TableLayout::separator(source),
        |row| find_column(&row.cells, "index").is_some(),
        |_, _| Ok(false),
        &mut Vec::new(),
    )?;
    let grid = Grid::read(&layout, 0)?;
    let first_row = &layout.sample[0];
    let has_header = first_row.cells.iter().any(|cell| is_text(cell));
    let index_column = find_column(&first_row.cells, "index");
    let eigenvalue_column = find_column(&first_row.cells, "eigenvalue");

    let mut candidates: Vec<usize> = (0..grid.width).collect();
    candidates.retain(|&column| Some(column) != index_column && Some(column) != eigenvalue_column);
    if has_header {
        // pandas and R number the rows in a column without a heading.
        candidates.retain(|&column| !first_row.cell(column).is_empty());
    }
    let [gain_column] = candidates[..] else { return Err(grid.error(0, NOT_ONE_COLUMN)) };
    collect_gains(&grid, usize::from(has_header), index_column, gain_column)
}

/// The gains in the rows from `first_row` on. With n rows, the indices must be 0…n−1 in any order.
fn collect_gains(
    grid: &Grid<'_>,
    first_row: usize,
    index_column: Option<usize>,
    gain_column: usize,
) -> Result<Vec<f64>> {
    let count = grid.height() - first_row;
    let mut gains = vec![None; count];
    for row in first_row..grid.height() {
        let index = match index_column {
            Some(column) => grid.number(row, column, "number the rows from 0")?,
            None => (row - first_row) as f64,
        };
        let gain = grid.number(row, gain_column, "write 0 to remove a frequency")?;
        let is_in_range = (0.0..count as f64).contains(&index) && index.fract() == 0.0;
        if !is_in_range || gains[index as usize].is_some() {
            let message =
                format!("the index {index} is repeated or leaves a gap; list each frequency once, from 0");
            return Err(grid.error(row, message));
        }
        gains[index as usize] = Some(gain);
    }
    Ok(gains.into_iter().flatten().collect())
}
