//! Signals: a row per node and a column per signal, from a table or a `.npy` array.

mod frame;
mod join;
mod points;

use std::path::Path;

use faer::Mat;
pub use points::{read_points, read_points_with};

use super::attributes::Origin;
use crate::data::{Attributes, Features};
use crate::error::{Error, Result, file_name, listed, quoted};
use crate::graph::Nodes;
use crate::io::array::npy;
use crate::io::files::bundle::Bundle;
use crate::io::files::input::Input;
use crate::io::graph::formats::Arrays;
use crate::io::text::{Notation, Source, find_column, is_missing};
use crate::linalg::Scalar;
use crate::note::{Note, Noted};

/// What to do about a missing value.
const MISSING: &str = "fill it in first, which is the job of denoise";

/// Named columns of values.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signals<T = f64> {
    /// A name for each column.
    pub names: Vec<String>,
    /// A row per node, in the graph's order, and a column per signal.
    pub values: Mat<T>,
}

/// How to read signals. What is `None` is told from the file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SignalOptions {
    /// The name of the column that holds the nodes.
    pub node_column: Option<String>,
    /// Whether the file's first row is a header.
    pub header: Option<bool>,
    /// Reads a row per signal and a column per node.
    pub transpose: bool,
    /// The signals to read, by name; all if this is empty.
    pub columns: Vec<String>,
    /// Passes over rows that name no node of the graph, as is needed for a part of a graph.
    pub skip_unknown_nodes: bool,
    /// Keeps the apostrophe in front of a name that looks like a formula.
    pub raw_names: bool,
    /// Reads a missing value as NaN, and does not refuse it.
    pub allow_missing: bool,
    /// The graph's attributes, whose names may stand in place of a file's, with commas between them.
    pub attributes: Attributes,
}

/// Reads signals on `nodes`. Rows are joined by name where the table has names, else by order.
///
/// This drops the reader's notes and warnings, which [`read_signals_with`] returns.
pub fn read_signals(path: impl AsRef<Path>, nodes: &Nodes) -> Result<Signals> {
    Ok(read_signals_with(path, nodes, &SignalOptions::default())?.value)
}

/// Reads real or complex signals, and says what was assumed about the file. Read as complex, the
/// columns `NAME_re` and `NAME_im` make one signal.
pub fn read_signals_with<T: Scalar>(
    path: impl AsRef<Path>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Signals<T>>> {
    let mut notes = Vec::new();
    let origin = Origin::find(path.as_ref(), nodes.len(), options)?;
    let value = read(origin, nodes, options, &mut notes, Ok, |names, value| {
        Ok(matrix(nodes.len(), names, value)?.paired())
    })?;
    Ok(Noted { value, notes })
}

fn matrix(n: usize, names: Vec<String>, value: &dyn Fn(usize, usize) -> Result<f64>) -> Result<Signals> {
    let mut values = Mat::zeros(n, names.len());
    for (i, j) in (0..n).flat_map(|i| (0..names.len()).map(move |j| (i, j))) {
        values[(i, j)] = value(i, j)?;
    }
    Ok(Signals { names, values })
}

/// A `.npy` goes to `array`. From anything else, `collect` gets the names and each node's values.
fn read<T: Scalar, R>(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
    notes: &mut Vec<Note>,
    array: impl FnOnce(Signals<T>) -> Result<R>,
    collect: impl FnOnce(Vec<String>, &dyn Fn(usize, usize) -> Result<f64>) -> Result<R>,
) -> Result<R> {
    let path = origin.path().to_owned();
    match origin {
        Origin::File(mut input) => match input.starts_with(npy::MAGIC)? {
            true => array(from_array(&path, &input.into_bytes()?, nodes, options, notes)?),
            false => frame::read(&Source::decode(input)?, nodes, options, notes, collect),
        },
        Origin::Attributes(_, columns) => {
            collect(columns.iter().map(|column| column.name.into()).collect(), &|i, j| {
                let (cell, node) = (columns[j].cells[i].unwrap_or_default(), quoted(nodes.name(i)));
                Notation::default()
                    .parse(cell)
                    .or((options.allow_missing && is_missing(cell)).then_some(f64::NAN))
                    .ok_or_else(|| {
                        let fault = if is_missing(cell) {
                            format!("is missing; {MISSING}")
                        } else {
                            format!("is {}, which is no number", quoted(cell))
                        };
                        Error::input(
                            &path,
                            format!("the attribute {} of node {node} {fault}", quoted(columns[j].name)),
                        )
                    })
            })
        }
    }
}

/// Reads features, which a file holds as it does signals.
pub fn read_features(path: impl AsRef<Path>, nodes: &Nodes) -> Result<Features> {
    Ok(read_features_with(path, nodes, &SignalOptions::default())?.value)
}

/// Reads features, and says what was assumed about the file.
pub fn read_features_with(
    path: impl AsRef<Path>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Features>> {
    features_from(Origin::find(path.as_ref(), nodes.len(), options)?, nodes, options)
}

pub(in crate::io) fn features_from(
    mut origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Features>> {
    let mut notes = Vec::new();
    if let Origin::File(input) = &mut origin
        && input.starts_with(b"PK")?
        && crate::io::files::extension(&input.path) == "npz"
    {
        let bundle = Bundle::of_archive(Input::open(&input.path)?, &Default::default())?;
        notes.push(Note::remark(format!(
            "{}: a sparse matrix has no names, so its rows follow the graph's node order",
            file_name(&bundle.path)
        )));
        return Ok(Noted { value: Arrays(&bundle).features()?, notes });
    }
    let array = |array: Signals| Features::new(array.values.as_ref());
    let value = read(origin, nodes, options, &mut notes, array, |names, value| {
        let mut fault = Ok(());
        let row = |i| (0..names.len()).map(|j| Ok((j, value(i, j)?))).collect::<Result<Vec<_>>>();
        let rows = (0..nodes.len()).map_while(|i| row(i).map_err(|error| fault = Err(error)).ok());
        let features = Features::from_rows(names.len(), rows);
        fault.and(features)?.with_names(names)
    })?;
    Ok(Noted { value, notes })
}

/// Reads signals that are to be classified, for [`Dataset::with_signals`](crate::nn::Dataset::with_signals):
/// their names, and a row for each. Signals without names are numbered from 0.
pub fn read_samples(path: impl AsRef<Path>, nodes: &Nodes) -> Result<(Nodes, Features)> {
    Ok(read_samples_with(path, nodes, &SignalOptions::default())?.value)
}

/// [`read_samples`] with options, and with what was assumed about the file.
pub fn read_samples_with(
    path: impl AsRef<Path>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<(Nodes, Features)>> {
    samples_from(Input::open(path.as_ref())?.into(), nodes, options)
}

pub(in crate::io) fn samples_from(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<(Nodes, Features)>> {
    let (path, Noted { value, notes }) = (origin.path().to_owned(), features_from(origin, nodes, options)?);
    let unnamed = value.names().iter().enumerate().all(|(j, name)| *name == format!("x{j}"));
    let names = if unnamed { Nodes::numbered(value.width()) } else { Nodes::new(value.names()) };
    Ok(Noted {
        value: (
            names.map_err(|_| Error::input(&path, "two signals have the same name"))?,
            value.transposed(),
        ),
        notes,
    })
}

impl Signals {
    /// The same columns as `T`. If that is complex, real and imaginary parts are joined.
    pub(in crate::io) fn paired<T: Scalar>(self) -> Signals<T> {
        let position = |name: &str| self.names.iter().position(|other| other == name).filter(|_| !T::IS_REAL);
        let partner =
            |name: &str, own: &str, other: &str| position(&format!("{}{other}", name.strip_suffix(own)?));
        let (mut names, mut parts) = (Vec::new(), Vec::new());
        for (column, name) in
            self.names.iter().enumerate().filter(|(_, name)| partner(name, "_im", "_re").is_none())
        {
            let imaginary = partner(name, "_re", "_im");
            names.push(name[..name.len() - if imaginary.is_some() { "_re".len() } else { 0 }].to_owned());
            parts.push((column, imaginary));
        }
        let entry = |i, j: usize| {
            T::from_parts(self.values[(i, parts[j].0)], parts[j].1.map_or(0.0, |im| self.values[(i, im)]))
        };
        Signals { names, values: Mat::from_fn(self.values.nrows(), parts.len(), entry) }
    }
}

/// The positions of the signals that `options` ask for.
fn chosen(path: &Path, names: &[String], options: &SignalOptions) -> Result<Vec<usize>> {
    if names.is_empty() {
        return Err(Error::input(
            path,
            "there is no column of values; add one with numbers beside the nodes",
        ));
    }
    if options.columns.is_empty() {
        return Ok((0..names.len()).collect());
    }
    let absent = |name: &str| {
        Error::input(path, format!("there is no signal {}; there are {}", quoted(name), listed(names)))
    };
    options.columns.iter().map(|name| find_column(names, name).ok_or_else(|| absent(name))).collect()
}

fn from_array<T: Scalar>(
    path: &Path,
    bytes: &[u8],
    nodes: &Nodes,
    options: &SignalOptions,
    notes: &mut Vec<Note>,
) -> Result<Signals<T>> {
    let mut array = npy::from_bytes::<T>(path, bytes, &Default::default())?;
    if options.transpose && array.ncols() > 1 {
        array = array.transpose().to_owned();
    }
    if array.nrows() != nodes.len() {
        let remedy =
            if array.ncols() == nodes.len() { "switch --transpose" } else { "it needs a row for each" };
        let (rows, n) = (array.nrows(), nodes.len());
        return Err(Error::input(
            path,
            format!("the array has {rows} rows, but the graph has {n} nodes; {remedy}"),
        ));
    }
    let names: Vec<String> = (0..array.ncols()).map(|j| format!("x{j}")).collect();
    let columns = chosen(path, &names, options)?;
    let values = match options.columns.is_empty() {
        true => array,
        false => Mat::from_fn(nodes.len(), columns.len(), |i, j| array[(i, columns[j])]),
    };
    for (j, &column) in columns.iter().enumerate() {
        if let Some(i) = values
            .col_as_slice(j)
            .iter()
            .position(|value| !(value.modulus().is_finite() || options.allow_missing && value.re().is_nan()))
        {
            let node = quoted(nodes.name(i));
            return Err(Error::input(
                path,
                format!("{} is NaN or infinite at node {node}; {MISSING}", names[column]),
            ));
        }
    }
    notes.push(Note::remark(format!(
        "{}: an array has no names, so its rows follow the graph's node order",
        file_name(path)
    )));
    Ok(Signals { names: columns.iter().map(|&j| names[j].clone()).collect(), values })
}
