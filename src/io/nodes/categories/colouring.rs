//! What to colour the nodes by. It is read as labels are, and may turn out to be numbers.

use std::collections::HashSet;
use std::path::Path;

use super::{Content, TextColumn, labels_of, read_column};
use crate::error::{Result, file_name, quoted};
use crate::graph::Nodes;
use crate::io::nodes::attributes::Origin;
use crate::io::nodes::signals::SignalOptions;
use crate::note::{Note, Noted};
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
        numbers => {
            notes.extend(numbers.is_none().then(|| warning_if_like_numbers(&column, path)).flatten());
            Colouring::of_classes(&column.name, labels_of(&column, path, &mut notes)?)
        }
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

/// Warns of text in which most cells start with a digit and there are more values than colours, as in numbers with a flaw.
fn warning_if_like_numbers(column: &TextColumn, path: &Path) -> Option<Note> {
    let cells = || column.cells.iter().flatten();
    let distinct: HashSet<_> = cells().collect();
    let like_numbers =
        cells().filter(|cell| cell.trim_start_matches('-').starts_with(char::is_numeric)).count();
    let flawed = cells().find(|cell| column.notation.parse(cell).is_none())?;
    (distinct.len() > MAX_NUMBERED_CLASSES && 2 * like_numbers > cells().count()).then(|| {
        Note::warning(format!(
            "{}: {} is no number, so the values are coloured as classes",
            file_name(path),
            quoted(flawed)
        ))
    })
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
