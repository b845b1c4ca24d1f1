//! A gain for each frequency: one column of numbers, beside an `index` and an `eigenvalue` or alone.

use std::path::Path;

use crate::error::{Error, Result};
use crate::io::array::npy;
use crate::io::files::input::Input;
use crate::io::text::{Grid, Row, Source, TableLayout, find_column, is_text};

const ONE_COLUMN: &str = "there should be one column of gains, with a row for each frequency";

/// Reads the gains of [`Response::theta`](crate::Response::theta) from a table or a `.npy` array.
pub fn read_gains(path: impl AsRef<Path>) -> Result<Vec<f64>> {
    let path = path.as_ref();
    let mut input = Input::open(path)?;
    if input.starts_with(npy::MAGIC)? {
        let array = npy::from_bytes::<f64>(path, &input.into_bytes()?, &Default::default())?;
        return (array.ncols() == 1)
            .then(|| array.col_as_slice(0).to_vec())
            .ok_or_else(|| Error::input(path, ONE_COLUMN));
    }
    let source = Source::decode(input)?;
    let index = |row: &Row<'_>| find_column(&row.cells, "index");
    let layout = TableLayout::find(
        &source,
        TableLayout::separator(&source),
        |row| index(row).is_some(),
        |_, _| Ok(false),
        &mut Vec::new(),
    )?;
    let (first, grid) = (&layout.sample[0], Grid::read(&layout, 0)?);
    let top = usize::from(first.cells.iter().any(|cell| is_text(cell)));
    let (index, eigenvalue) = (index(first), find_column(&first.cells, "eigenvalue"));
    let is_gain = |&column: &usize| {
        ![index, eigenvalue].contains(&Some(column)) && (top == 0 || !first.cell(column).is_empty())
    };
    let [column] = (0..grid.width).filter(is_gain).collect::<Vec<_>>()[..] else {
        return Err(grid.error(0, ONE_COLUMN));
    };

    let mut gains = vec![None; grid.height() - top];
    for row in top..grid.height() {
        let position = index
            .map_or(Ok((row - top) as f64), |index| grid.number(row, index, "number the rows from 0"))?;
        let place = gains
            .get_mut(position as usize)
            .filter(|place| position >= 0.0 && position.fract() == 0.0 && place.is_none());
        let fault = || {
            grid.error(
                row,
                format!("the index {position} is repeated or leaves a gap; list each frequency once, from 0"),
            )
        };
        *place.ok_or_else(fault)? = Some(grid.number(row, column, "write 0 to remove a frequency")?);
    }
    Ok(gains.into_iter().flatten().collect())
}
