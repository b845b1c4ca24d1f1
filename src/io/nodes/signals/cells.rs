//! Values that are read one by one, so that sparse features never have to be a dense matrix.

use std::path::Path;

use faer::Mat;

use super::{MISSING_VALUE_REMEDY, SignalOptions, Signals};
use crate::data::{Column, Features, Labels};
use crate::error::{Error, Result, quoted};
use crate::graph::Nodes;
use crate::io::text::{Notation, is_missing, is_text, without_decimal_zero};

/// A value for each node and signal.
pub(super) struct Cells<'a> {
    pub node_count: usize,
    /// The names of the signals.
    pub names: Vec<String>,
    /// The value of a node in a signal, or the error that says why its cell has none.
    pub value: &'a dyn Fn(usize, usize) -> Result<f64>,
    /// The columns of text, with their names. Only features have any.
    pub categories: Vec<(String, Labels)>,
}

/// What to make of the cells: [`to_signals`] or [`to_features`]. A reader takes this as an argument, because the cells
/// borrow from its local variables.
pub(super) type Collect<R> = fn(Cells<'_>) -> Result<R>;

/// Collects the cells in a dense matrix.
pub(super) fn to_signals(cells: Cells<'_>) -> Result<Signals> {
    let mut values = Mat::zeros(cells.node_count, cells.names.len());
    for node in 0..cells.node_count {
        for signal in 0..cells.names.len() {
            values[(node, signal)] = (cells.value)(node, signal)?;
        }
    }
    Ok(Signals { names: cells.names, values })
}

/// Collects the cells as features, a row at a time.
pub(super) fn to_features(cells: Cells<'_>) -> Result<Features> {
    let width = cells.names.len();
    let read_row = |node| -> Result<Vec<(usize, f64)>> {
        (0..width).map(|column| Ok((column, (cells.value)(node, column)?))).collect()
    };
    // `from_rows` takes rows that cannot fail, so a bad cell ends them and its error is kept here.
    let mut bad_cell = None;
    let rows = (0..cells.node_count).map_while(|node| match read_row(node) {
        Ok(row) => Some(row),
        Err(error) => {
            bad_cell = Some(error);
            None
        }
    });
    let features = Features::from_rows_with_gaps(width, rows);
    if let Some(error) = bad_cell {
        return Err(error);
    }
    let mut features = features?.with_names(cells.names)?;
    for (name, values) in cells.categories {
        features = features.with_category(name, values)?;
    }
    Ok(features)
}

/// Whether a column with so many cells of each kind holds categories. A few words among numbers are mistakes, and a few
/// numbers among words are names.
pub(super) fn is_mostly_text(words: usize, numbers: usize) -> bool {
    words > numbers
}

/// The category in a cell, unless it is missing.
pub(super) fn category_in(cell: &str) -> Option<&str> {
    (!is_missing(cell)).then(|| without_decimal_zero(cell))
}

/// Whether an attribute is read as categories.
fn is_categorical(attribute: &Column<'_>, options: &SignalOptions) -> bool {
    let present = || attribute.cells.iter().flatten().filter(|cell| !is_missing(cell));
    let words = present().filter(|cell| is_text(cell)).count();
    let is_chosen = options.categorical.iter().any(|name| name == attribute.name);
    options.are_features && (is_chosen || is_mostly_text(words, present().count() - words))
}

/// Collects the values of a graph's attributes. `path` is no file, but the text by which the user chose them, which
/// error messages quote.
pub(super) fn of_attributes<R>(
    path: &Path,
    attributes: &[Column<'_>],
    nodes: &Nodes,
    options: &SignalOptions,
    collect: Collect<R>,
) -> Result<R> {
    let (texts, attributes): (Vec<_>, Vec<_>) =
        attributes.iter().partition(|attribute| is_categorical(attribute, options));
    let categories = texts.into_iter().map(|attribute| {
        (attribute.name.to_owned(), Labels::new(attribute.cells.iter().map(|&cell| category_in(cell?))))
    });
    let value = |node: usize, signal: usize| {
        let attribute = attributes[signal];
        let cell = attribute.cells[node].unwrap_or_default();
        let fault = match Notation::default().parse(cell) {
            Some(number) => return Ok(number),
            None if !is_missing(cell) => format!("is {}, which is no number", quoted(cell)),
            None if options.allow_missing => return Ok(f64::NAN),
            None => format!("is missing; {MISSING_VALUE_REMEDY}"),
        };
        let message =
            format!("the attribute {} of node {} {fault}", quoted(attribute.name), quoted(nodes.name(node)));
        Err(Error::input(path, message))
    };
    let names = attributes.iter().map(|attribute| attribute.name.into()).collect();
    collect(Cells { node_count: nodes.len(), names, value: &value, categories: categories.collect() })
}
