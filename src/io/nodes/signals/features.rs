//! Features and samples, which a file holds as it does signals, or else as a sparse matrix of SciPy's.

use std::path::Path;

use super::{SignalOptions, array, cells, default_name, table};
use crate::data::Features;
use crate::error::{Error, Result, file_name};
use crate::graph::Nodes;
use crate::io::array::npy;
use crate::io::array::npz::Arrays;
use crate::io::files::bundle::Bundle;
use crate::io::files::input::Input;
use crate::io::nodes::attributes::Origin;
use crate::io::text::Source;
use crate::note::{Note, Noted};

/// The first bytes of every zip archive, and so of a `.npz` file.
const ZIP_MAGIC: &[u8] = b"PK";

/// Reads features, which a file holds as it does signals. A table may also have empty cells and columns of text.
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

/// Reads many labels for each node, for [`Dataset::with_tags`](crate::nn::Dataset::with_tags).
pub fn read_tags_with(
    path: impl AsRef<Path>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Features>> {
    numbers_from(Origin::find(path.as_ref(), nodes.len(), options)?, nodes, options)
}

/// Reads features from a file that is open, or from attributes.
pub(in crate::io) fn features_from(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Features>> {
    numbers_from(origin, nodes, &SignalOptions { are_features: true, allow_missing: true, ..options.clone() })
}

/// Reads a sparse matrix of numbers. It has gaps and categories only if the `options` allow them.
pub(in crate::io) fn numbers_from(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Features>> {
    let mut notes = Vec::new();
    let value = match origin {
        Origin::File(input) => features_of_file(input, nodes, options, &mut notes)?,
        Origin::Attributes(path, columns) => {
            cells::of_attributes(path, &columns, nodes, options, cells::to_features)?
        }
    };
    Ok(Noted { value, notes })
}

/// Reads a sparse matrix, an array or a table, whichever the file's first bytes announce.
fn features_of_file(
    input: Input,
    nodes: &Nodes,
    options: &SignalOptions,
    notes: &mut Vec<Note>,
) -> Result<Features> {
    let path = input.path.clone();
    if input.starts_with(ZIP_MAGIC) && crate::io::files::extension(&path) == "npz" {
        let bundle = Bundle::of_archive(input)?;
        let file = file_name(&bundle.path);
        notes.push(Note::remark(format!(
            "{file}: a sparse matrix has no names, so its rows follow the graph's node order"
        )));
        Arrays(&bundle).features()
    } else if input.starts_with(npy::MAGIC) {
        let signals = array::read::<f64>(input, nodes, options, notes)?;
        Features::with_gaps(signals.values.as_ref())
    } else {
        table::read(&Source::decode(input)?, nodes, options, notes, cells::to_features)
    }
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
    samples_from(Input::open(path.as_ref(), &options.resources)?.into(), nodes, options)
}

/// Reads signals that are to be classified from a file that is open, or from attributes.
pub(in crate::io) fn samples_from(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<(Nodes, Features)>> {
    let path = origin.path().to_owned();
    let Noted { value: signals, notes } = numbers_from(origin, nodes, options)?;
    let are_unnamed =
        signals.names().iter().enumerate().all(|(position, name)| *name == default_name(position));
    let names = if are_unnamed { Nodes::numbered(signals.width()) } else { Nodes::new(signals.names()) };
    let names = names.map_err(|_| Error::input(&path, "two signals have the same name"))?;
    Ok(Noted { value: (names, signals.transposed()), notes })
}
