//! The numbers that a regression predicts. They are read as labels are, since they too may be known for only some nodes.

use std::path::Path;

use faer::Mat;

use super::{Content, LABEL_COLUMN, TextColumn, column_of_attribute, table};
use crate::data::Targets;
use crate::error::{Error, Result, quoted};
use crate::graph::Nodes;
use crate::io::array::npy;
use crate::io::nodes::attributes::Origin;
use crate::io::nodes::signals::{SignalOptions, Signals, signals_from};
use crate::io::text::Source;
use crate::note::Noted;
use crate::option::{LABELS, UNLABELLED};

/// Reads `node` and a column of numbers for each target. Where a node is absent or a cell is empty, nothing is known.
pub fn read_targets(path: impl AsRef<Path>, nodes: &Nodes) -> Result<Targets> {
    Ok(read_targets_with(path, nodes, &SignalOptions::default())?.value)
}

/// Reads targets, and says what was assumed about the file. `options.columns` may name their columns.
pub fn read_targets_with(
    path: impl AsRef<Path>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Targets>> {
    targets_from(Origin::find(path.as_ref(), nodes.len(), options)?, nodes, options)
}

/// [`read_targets_with`], from a source that has been found.
pub(in crate::io) fn targets_from(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Targets>> {
    let path = origin.path().to_owned();
    let mut notes = Vec::new();
    let columns: Vec<TextColumn> = match origin {
        Origin::Attributes(_, attributes) => attributes.iter().map(column_of_attribute).collect(),
        Origin::File(input) => {
            if input.starts_with(npy::MAGIC) {
                let options = SignalOptions { allow_missing: true, ..options.clone() };
                let Signals { names, values } = signals_from(input.into(), nodes, &options)?.tell(&mut notes);
                return Ok(Noted { value: Targets::new(names, values)?, notes });
            }
            table::read(&Source::decode(input)?, Content::Targets, nodes, options, &mut notes)?
        }
    };

    let mut values = Mat::full(nodes.len(), columns.len(), f64::NAN);
    for (j, column) in columns.iter().enumerate() {
        for (node, cell) in column.cells.iter().enumerate() {
            let Some(cell) = cell else { continue };
            let Some(number) = column.notation.parse(cell) else {
                if options.unlabelled.contains(cell) {
                    continue;
                }
                let message = format!(
                    "in the target {} of node {}, {}; {LABEL_COLUMN} chooses the targets, {UNLABELLED} names a mark for \
                     no value, and classes go in {LABELS}",
                    quoted(&column.name),
                    quoted(nodes.name(node)),
                    column.notation.fault(cell)
                );
                return Err(Error::input(&path, message));
            };
            values[(node, j)] = number;
        }
    }
    Ok(Noted { value: Targets::new(columns.into_iter().map(|column| column.name), values)?, notes })
}
