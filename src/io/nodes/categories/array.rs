//! Categories from a `.npy` array, with a number or a one-hot row for each node.

use std::path::Path;

use faer::Mat;

use super::TextColumn;
use crate::error::{Error, Result, file_name};
use crate::graph::Nodes;
use crate::io::array::npy;
use crate::io::files::input::Input;
use crate::note::Note;

/// Reads the array as one column. NaN, or a one-hot row of zeros, leaves a node without a value.
pub(super) fn read(input: Input, nodes: &Nodes, notes: &mut Vec<Note>) -> Result<TextColumn> {
    let path = &input.path.clone();
    let array = npy::from_input::<f64>(input)?;
    let rows = nodes.rows_of_vertices(array.nrows()).unwrap_or_else(|| (0..array.nrows()).collect());
    if rows.len() != nodes.len() {
        let message =
            format!("the array has {} rows, but the graph has {} nodes", array.nrows(), nodes.len());
        return Err(Error::input(path, message));
    }
    notes.push(Note::remark(format!(
        "{}: an array has no names, so its rows follow the graph's node order",
        file_name(path)
    )));
    let cells = rows.into_iter().map(|i| category_in_row(path, &array, i)).collect::<Result<_>>()?;
    Ok(TextColumn { name: "x0".into(), cells, notation: Default::default() })
}

/// The only number in row `i`, or else the column of its only nonzero entry.
fn category_in_row(path: &Path, array: &Mat<f64>, i: usize) -> Result<Option<String>> {
    if array.ncols() == 1 {
        let value = array[(i, 0)];
        return Ok(if value.is_nan() { None } else { Some(value.to_string()) });
    }
    let mut nonzero_columns = (0..array.ncols()).filter(|&j| array[(i, j)] != 0.0);
    let class = nonzero_columns.next();
    if nonzero_columns.next().is_some() {
        return Err(Error::input(path, format!("row {i} is neither one number nor one-hot")));
    }
    Ok(class.map(|class| class.to_string()))
}
