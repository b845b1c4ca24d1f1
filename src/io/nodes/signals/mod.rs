//! Signals: a row per node and a column per signal, from a table, a `.npy` array or the graph's attributes.
//!
//! A table is read in three steps: `header` and `node_column` find the names of the signals and of the nodes,
//! `join` gives each node its row, and `cells` collects the values. `table` runs these steps.

mod array;
mod cells;
mod complex;
mod features;
mod frame;
mod geography;
mod header;
mod join;
mod node_column;
mod points;
mod table;

use std::path::Path;

pub(in crate::io) use array::check_row_count;
use faer::Mat;
pub(in crate::io) use features::{features_from, numbers_from, samples_from};
pub use features::{read_features, read_features_with, read_samples, read_samples_with, read_tags_with};
pub use points::{read_points, read_points_with};

use super::attributes::Origin;
use crate::data::Attributes;
use crate::error::{Error, Result, choices, quoted};
use crate::graph::Nodes;
use crate::io::array::npy;
use crate::io::files::budget::Budget;
use crate::io::text::{Source, find_column};
use crate::linalg::Scalar;
use crate::note::Noted;
use crate::option::OptionName;
use crate::resources::Resources;

const TRANSPOSE: OptionName = OptionName("transpose");
const SIGNAL_HEADER: OptionName = OptionName("signal-header");
const NO_SIGNAL_HEADER: OptionName = OptionName("no-signal-header");

/// Signals must fit in memory so many times: as they were read, as a result, and as a step between the two.
const COPIES_OF_SIGNALS: usize = 3;

/// What to do about a missing value.
const MISSING_VALUE_REMEDY: &str = "fill it in first, which is the job of denoise";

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
    /// Lets a file of labels, targets or splits do without that column, as it may if the name was meant for another file.
    pub node_column_is_optional: bool,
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
    /// The features that are categories even where their cells are numbers, such as postal codes.
    pub categorical: Vec<String>,
    /// Words that stand for a target that is not known.
    pub unlabelled: Vec<String>,
    /// The memory limit.
    pub resources: Resources,
    /// Whether the columns are features, which may have gaps and categories.
    pub(crate) are_features: bool,
}

impl SignalOptions {
    /// What messages call a column.
    fn noun(&self) -> &'static str {
        if self.are_features { "feature" } else { "signal" }
    }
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
    signals_from(Origin::find(path.as_ref(), nodes.len(), options)?, nodes, options)
}

/// Reads signals from a file that is open, or from attributes.
pub(super) fn signals_from<T: Scalar>(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Signals<T>>> {
    let mut notes = Vec::new();
    let budget = Budget::new(origin.path(), &options.resources);
    let value: Signals<T> = match origin {
        Origin::Attributes(path, columns) => {
            cells::of_attributes(path, &columns, nodes, options, cells::to_signals)?.paired()
        }
        Origin::File(input) => {
            if input.starts_with(npy::MAGIC) {
                array::read(input, nodes, options, &mut notes)?
            } else {
                table::read(&Source::decode(input)?, nodes, options, &mut notes, cells::to_signals)?.paired()
            }
        }
    };
    budget.check(COPIES_OF_SIGNALS, npy::matrix_bytes::<T>(value.values.nrows(), value.values.ncols()))?;
    Ok(Noted { value, notes })
}

/// The name of a signal that has none in its file.
pub(super) fn default_name(position: usize) -> String {
    format!("x{position}")
}

/// The positions among `names` of the signals that `options` ask for.
pub(super) fn chosen_signals(path: &Path, names: &[String], options: &SignalOptions) -> Result<Vec<usize>> {
    if names.is_empty() {
        return Err(Error::input(
            path,
            "there is no column of values; add one with numbers beside the nodes",
        ));
    }
    if options.columns.is_empty() {
        return Ok((0..names.len()).collect());
    }
    let mut positions = Vec::new();
    for name in &options.columns {
        let Some(position) = find_column(names, name) else {
            let message =
                format!("there is no {} {}; there are {}", options.noun(), quoted(name), choices(names));
            return Err(Error::input(path, message));
        };
        positions.push(position);
    }
    Ok(positions)
}
