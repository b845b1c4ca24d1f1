//! Points, which name their own nodes because there is no graph yet.
//!
//! A first pass through the table finds the names. The coordinates are then read as signals on those nodes.

use std::path::Path;

use faer::Mat;
use foldhash::HashSet;

use super::{SignalOptions, Signals, array, cells, table};
use crate::data::table::headings::{IDENTIFIERS, find_heading, is_place};
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::io::array::npy;
use crate::io::files::input::Input;
use crate::io::text::formula::unguard;
use crate::io::text::{Grid, Row, Source, TableLayout, find_column, is_text};
use crate::note::Noted;

/// An estimate of the memory for the name of a point that is only numbered.
const BYTES_PER_NAME: usize = 16;

/// Reads a row of coordinates for each point. The points are named by the column `node`, `id` or `name`, or by
/// a first column of text, or by one of stations, sensors, sites or points, and are otherwise numbered from 0.
pub fn read_points(path: impl AsRef<Path>) -> Result<(Nodes, Signals)> {
    Ok(read_points_with(path, &SignalOptions::default())?.value)
}

/// [`read_points`] with options, and with what was assumed about the file.
pub fn read_points_with(path: impl AsRef<Path>, options: &SignalOptions) -> Result<Noted<(Nodes, Signals)>> {
    points_of_file(path.as_ref(), options)
}

/// Reads an array or a table, whichever the file's first bytes announce.
fn points_of_file(path: &Path, options: &SignalOptions) -> Result<Noted<(Nodes, Signals)>> {
    let input = Input::open(path, &options.resources)?;
    if !input.starts_with(npy::MAGIC) {
        return points_of_table(&Source::decode(input)?, options);
    }
    let budget = input.budget.clone();
    let coordinates: Mat<f64> = npy::from_input(input)?;
    let count = if options.transpose { coordinates.ncols() } else { coordinates.nrows() };
    budget.spend(count, BYTES_PER_NAME)?;
    let nodes = Nodes::numbered(count)?;
    // The reader's note, that rows follow the graph's order, is dropped because there is no graph.
    let points = array::of_matrix(path, coordinates, &nodes, options, &budget, &mut Vec::new())?;
    Ok(Noted { value: (nodes, points), notes: Vec::new() })
}

/// Finds the names of a table's points, and then reads their coordinates.
fn points_of_table(source: &Source, options: &SignalOptions) -> Result<Noted<(Nodes, Signals)>> {
    let is_header = |row: &Row<'_>| headed_name_column(row, options).is_some();
    // The second pass makes the same notes again, so these are dropped.
    let layout = TableLayout::find(
        source,
        TableLayout::separator(source),
        is_header,
        |_, _| Ok(false),
        &mut Vec::new(),
    )?;
    let first = &layout.sample[0];
    let second = layout.sample.get(1).unwrap_or(first);
    let has_header = options.header.unwrap_or_else(|| is_header(first) || looks_like_header(first, second));
    let name_column = name_column(first, second, has_header, options);

    let grid = Grid::read(&layout, name_column.unwrap_or(0))?;
    let name_column =
        name_column.or_else(|| place_column(&grid).filter(|_| has_header && !options.transpose));
    let nodes = point_names(&grid, has_header, name_column, options).map_err(|error| {
        Error::input(&source.path, format!("{}; give each point a name of its own", error.message()))
    })?;

    // The second pass is told what the first has found.
    let mut options = SignalOptions { header: Some(has_header), ..options.clone() };
    if options.node_column.is_none() && has_header && !options.transpose {
        options.node_column = name_column.map(|column| first.cell(column).to_owned());
    }
    let mut notes = Vec::new();
    let points = table::read(source, &nodes, &options, &mut notes, cells::to_signals)?;
    Ok(Noted { value: (nodes, points), notes })
}

/// The column that the user chose or that has a usual name for an identifier, were this row the header.
fn headed_name_column(row: &Row<'_>, options: &SignalOptions) -> Option<usize> {
    match &options.node_column {
        Some(name) => find_column(&row.cells, name),
        None => find_heading(&row.cells, IDENTIFIERS),
    }
}

/// Whether the `first` row differs from the `second` as a header does from a point.
fn looks_like_header(first: &Row<'_>, second: &Row<'_>) -> bool {
    let has_text_for_coordinates = first.cells.iter().skip(1).any(|cell| is_text(cell));
    let corner_is_heading = first.cell(0).is_empty() || (is_text(first.cell(0)) && !is_text(second.cell(0)));
    // pandas heads columns that have no names with 0, 1, 2, ….
    let counts_up =
        first.cells.len() > 1 && first.cells.iter().zip(0..).all(|(cell, j)| *cell == j.to_string());
    has_text_for_coordinates || corner_is_heading || (counts_up && second.cell(0).contains('.'))
}

/// The file's column of names, going by its first two rows.
fn name_column(
    first: &Row<'_>,
    second: &Row<'_>,
    has_header: bool,
    options: &SignalOptions,
) -> Option<usize> {
    if has_header {
        if let Some(column) = headed_name_column(first, options) {
            return Some(column);
        }
        if is_place(first.cell(0)) {
            return Some(0);
        }
        // pandas and R write their index in a column without a heading. Text beside it makes better names.
        if first.cell(0).is_empty() {
            return Some(if is_text(second.cell(1)) { 1 } else { 0 });
        }
    }
    is_text(second.cell(0)).then_some(0)
}

/// A column that is headed like a place, and has a word or an integer of its own in each row.
fn place_column(grid: &Grid<'_>) -> Option<usize> {
    (0..grid.width).filter(|&column| is_place(&grid.text(0, column))).find(|&column| {
        let mut seen = HashSet::default();
        let is_name = |row: usize| grid.value(row, column).is_nan() || grid.value(row, column).fract() == 0.0;
        (1..grid.height()).all(|row| is_name(row) && seen.insert(grid.text(row, column)))
    })
}

/// The points' names: in the column of names or, if the table is transposed, in the header. Without any they are
/// numbered.
fn point_names(
    grid: &Grid<'_>,
    has_header: bool,
    name_column: Option<usize>,
    options: &SignalOptions,
) -> Result<Nodes> {
    let name = |row, column| unguard(&grid.text(row, column), options.raw_names).to_owned();
    if options.transpose {
        let columns = usize::from(name_column.is_some())..grid.width;
        if has_header {
            Nodes::new(columns.map(|column| name(0, column)))
        } else {
            Nodes::numbered(columns.len())
        }
    } else {
        let rows = usize::from(has_header)..grid.height();
        match name_column {
            Some(column) => Nodes::new(rows.map(|row| name(row, column))),
            None => Nodes::numbered(rows.len()),
        }
    }
}
