//! What to colour the nodes by. It is read as labels are, and may turn out to be numbers.

use std::path::Path;

use super::{Content, TextColumn, labels_of, read_column};
use crate::error::Result;
use crate::graph::Nodes;
use crate::io::nodes::attributes::Origin;
use crate::io::nodes::signals::SignalOptions;
use crate::note::Noted;
use crate::plot::{CLASS_COLOURS, Colouring};

/// Whole numbers are classes if they take no more values than this, which is as many as have colours of their own.
const MAX_NUMBERED_CLASSES: usize = CLASS_COLOURS.len();

/// Reads `node` and one column, or one of `options.attributes` if `path` is its name. `options.columns` may name the column.
///
/// Text is read as classes. So are whole numbers if they take up to 30 values, or have a heading such as `cluster`.
pub fn read_colouring_with(
    path: impl AsRef<Path>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Colouring>> {
    let path = path.as_ref();
    let mut notes = Vec::new();
    let column =
        read_column(Origin::find(path, nodes.len(), options)?, Content::Colours, nodes, options, &mut notes)?;
    let value = match numbers_in(&column) {
        Some(numbers) if !are_classes(&numbers, &column.name) => Colouring::of_numbers(&column.name, numbers),
        _ => Colouring::of_classes(&column.name, labels_of(&column, path, &mut notes)?),
    };
    Ok(Noted { value, notes })
}

/// Each node's number or NaN, if all cells that are filled hold numbers.
fn numbers_in(column: &TextColumn) -> Option<Vec<f64>> {
    column
        .cells
        .iter()
        .map(|cell| cell.as_ref().map_or(Some(f64::NAN), |cell| column.notation.parse(cell)))
        .collect()
}

fn are_classes(numbers: &[f64], heading: &str) -> bool {
    let mut distinct: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
    distinct.sort_unstable_by(f64::total_cmp);
    distinct.dedup();
    // A target or y is as often a measurement.
    let heading = heading.to_lowercase();
    let is_called_so =
        Content::Labels.is_usual_heading(&heading) && !Content::Targets.is_usual_heading(&heading);
    distinct.iter().all(|number| number.fract() == 0.0)
        && (distinct.len() <= MAX_NUMBERED_CLASSES || is_called_so)
}
