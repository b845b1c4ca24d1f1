//! Signals from a `.npy` array, which has no names.

use std::path::Path;

use faer::Mat;

use super::{MISSING_VALUE_REMEDY, SignalOptions, Signals, TRANSPOSE, chosen_signals, default_name};
use crate::error::{Error, Result, file_name, quoted};
use crate::graph::Nodes;
use crate::io::array::npy;
use crate::io::files::budget::Budget;
use crate::io::files::input::Input;
use crate::linalg::Scalar;
use crate::note::Note;

/// An estimate of the memory for a signal's name, which is copied once.
const BYTES_PER_NAME: usize = 128;

/// Reads the chosen columns of an array whose rows are in the order of the nodes.
pub(super) fn read<T: Scalar>(
    input: Input,
    nodes: &Nodes,
    options: &SignalOptions,
    notes: &mut Vec<Note>,
) -> Result<Signals<T>> {
    let path = input.path.clone();
    let budget = input.budget.clone();
    of_matrix(&path, npy::from_input(input)?, nodes, options, &budget, notes)
}

/// The same, for the array that was read from `path`.
pub(super) fn of_matrix<T: Scalar>(
    path: &Path,
    mut values: Mat<T>,
    nodes: &Nodes,
    options: &SignalOptions,
    budget: &Budget,
    notes: &mut Vec<Note>,
) -> Result<Signals<T>> {
    // An array of one dimension is read as a column, and is one signal either way.
    if options.transpose && values.ncols() > 1 {
        budget.check(1, npy::matrix_bytes::<T>(values.ncols(), values.nrows()))?;
        values = values.transpose().to_owned();
    }
    let n = nodes.len();
    if let Some(rows) = nodes.rows_of_vertices(values.nrows()) {
        values = Mat::from_fn(n, values.ncols(), |i, j| values[(rows[i], j)]);
    }
    check_row_count(path, [values.nrows(), values.ncols()], nodes)?;

    budget.spend(values.ncols(), BYTES_PER_NAME)?;
    let all_names: Vec<String> = (0..values.ncols()).map(default_name).collect();
    let chosen = chosen_signals(path, &all_names, options)?;
    if !options.columns.is_empty() {
        values = Mat::from_fn(n, chosen.len(), |i, j| values[(i, chosen[j])]);
    }
    let names: Vec<String> = chosen.iter().map(|&column| all_names[column].clone()).collect();

    let is_allowed =
        |value: &T| value.modulus().is_finite() || (options.allow_missing && value.re().is_nan());
    for (j, name) in names.iter().enumerate() {
        if let Some(i) = values.col_as_slice(j).iter().position(|value| !is_allowed(value)) {
            let node = quoted(nodes.name(i));
            return Err(Error::input(
                path,
                format!("{name} is NaN or infinite at node {node}; {MISSING_VALUE_REMEDY}"),
            ));
        }
    }
    let file = file_name(path);
    notes.push(Note::remark(format!(
        "{file}: an array has no names, so its rows follow the graph's node order"
    )));
    Ok(Signals { names, values })
}

/// Fails unless an array of this shape has a row for each of the `nodes`.
pub(in crate::io) fn check_row_count(path: &Path, [rows, columns]: [usize; 2], nodes: &Nodes) -> Result<()> {
    let n = nodes.len();
    if rows == n {
        return Ok(());
    }
    let remedy = if columns == n { format!("switch {TRANSPOSE}") } else { "it needs a row for each".into() };
    Err(Error::input(path, format!("the array has {rows} rows, but the graph has {n} nodes; {remedy}")))
}
