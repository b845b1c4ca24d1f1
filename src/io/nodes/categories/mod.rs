//! What is known of some of the nodes: their labels or targets, the graphs that they belong to, or their parts in a split.
//!
//! All are first read as columns of text, from a table, a `.npy` array or the graph's attributes. A node may
//! have no value.

mod array;
mod colouring;
mod table;
mod targets;

use std::path::Path;

pub use colouring::read_colouring_with;
use foldhash::HashSet;
pub(in crate::io) use targets::targets_from;
pub use targets::{read_targets, read_targets_with};

use super::attributes::Origin;
use super::signals::SignalOptions;
use crate::data::{Column, Labels, Part, Split};
use crate::error::{Error, Result, choices, file_name, quoted};
use crate::graph::Nodes;
use crate::hash;
use crate::io::array::npy;
use crate::io::text::{Notation, Source, is_missing, normal_form, without_decimal_zero};
use crate::note::{Note, Noted};
use crate::option::OptionName;

const LABEL_COLUMN: OptionName = OptionName("label-column");
const COLOUR_COLUMN: OptionName = OptionName("color-column");

/// What a file is read for.
#[derive(Clone, Copy)]
enum Content {
    Labels,
    Colours,
    Membership,
    Splits,
    Targets,
}

impl Content {
    /// Whether a column of this content is commonly called so. `heading` is in lower case, without punctuation.
    fn is_usual_heading(self, heading: &str) -> bool {
        match self {
            Self::Labels | Self::Colours => matches!(
                heading,
                "label"
                    | "labels"
                    | "class"
                    | "category"
                    | "target"
                    | "y"
                    | "community"
                    | "cluster"
                    | "group"
            ),
            Self::Targets => matches!(heading.trim_end_matches(char::is_numeric), "target" | "y"),
            Self::Membership => matches!(heading, "graph" | "graphid"),
            // Several splits are numbered: split0, split1, ….
            Self::Splits => {
                matches!(heading.trim_end_matches(char::is_numeric), "split" | "part" | "set" | "subset")
            }
        }
    }
}

/// A named column with a text, or none, for each node.
struct TextColumn {
    name: String,
    cells: Vec<Option<String>>,
    /// How its file writes numbers.
    notation: Notation,
}

/// Reads `node,label`. Unlabelled nodes are absent, or have an empty cell.
pub fn read_labels(path: impl AsRef<Path>, nodes: &Nodes) -> Result<Labels> {
    Ok(read_labels_with(path, nodes, &SignalOptions::default())?.value)
}

/// Reads labels, and says what was assumed about the file. `options.columns` may name their column.
pub fn read_labels_with(
    path: impl AsRef<Path>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Labels>> {
    labels_from(Origin::find(path.as_ref(), nodes.len(), options)?, nodes, options)
}

/// Reads `node,graph`, for [`Dataset::with_graphs`](crate::nn::Dataset::with_graphs).
pub fn read_membership(path: impl AsRef<Path>, nodes: &Nodes) -> Result<Labels> {
    Ok(read_membership_with(path, nodes, &SignalOptions::default())?.value)
}

/// [`read_membership`] with options, and with what was assumed about the file.
pub fn read_membership_with(
    path: impl AsRef<Path>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Labels>> {
    graphs_from(Origin::find(path.as_ref(), nodes.len(), options)?, nodes, options)
}

/// Reads `node,split` with `train`, `validation` or `test`. Each further column is another split.
pub fn read_splits(path: impl AsRef<Path>, nodes: &Nodes) -> Result<Vec<Split>> {
    Ok(read_splits_with(path, nodes, &SignalOptions::default())?.value)
}

/// Reads splits, and says what was assumed about the file.
pub fn read_splits_with(
    path: impl AsRef<Path>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Vec<Split>>> {
    splits_from(Origin::find(path.as_ref(), nodes.len(), options)?, nodes, options)
}

/// [`read_labels_with`], from a source that has been found.
pub(in crate::io) fn labels_from(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Labels>> {
    read_classes(origin, Content::Labels, nodes, options)
}

/// [`read_membership_with`], from a source that has been found.
pub(in crate::io) fn graphs_from(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Labels>> {
    read_classes(origin, Content::Membership, nodes, options)
}

/// [`read_splits_with`], from a source that has been found.
pub(in crate::io) fn splits_from(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Vec<Split>>> {
    let path = origin.path().to_owned();
    let mut notes = Vec::new();
    let mut splits = Vec::new();
    for column in read_columns(origin, Content::Splits, nodes, options, &mut notes)? {
        splits.push(parse_split(&path, &column, nodes)?);
    }
    Ok(Noted { value: splits, notes })
}

/// Reads exactly one column, whose distinct values are the classes.
fn read_classes(
    origin: Origin<'_>,
    content: Content,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Labels>> {
    let path = origin.path().to_owned();
    let mut notes = Vec::new();
    let column = read_column(origin, content, nodes, options, &mut notes)?;
    Ok(Noted { value: labels_of(&column, &path, &mut notes)?, notes })
}

/// Reads the one column that holds the `content`.
fn read_column(
    origin: Origin<'_>,
    content: Content,
    nodes: &Nodes,
    options: &SignalOptions,
    notes: &mut Vec<Note>,
) -> Result<TextColumn> {
    let path = origin.path().to_owned();
    let mut columns = read_columns(origin, content, nodes, options, notes)?;
    if columns.len() > 1 {
        let names = choices(columns.iter().map(|column| &column.name));
        let (what, option) = match content {
            Content::Colours => ("colours", COLOUR_COLUMN),
            _ => ("labels", LABEL_COLUMN),
        };
        return Err(Error::input(&path, format!("any of {names} may hold the {what}; choose with {option}")));
    }
    Ok(columns.remove(0))
}

/// The distinct values of a `column` as classes.
fn labels_of(column: &TextColumn, path: &Path, notes: &mut Vec<Note>) -> Result<Labels> {
    let labels = Labels::new(column.cells.iter().map(|cell| cell.as_deref().map(without_decimal_zero)));
    if labels.classes().is_empty() {
        return Err(Error::input(path, "no node has a label"));
    }
    let spellings: HashSet<u64> =
        labels.classes().iter().map(|class| hash::text(&normal_form(class))).collect();
    if spellings.len() < labels.classes().len() {
        notes.push(Note::warning(format!(
            "{}: some labels differ only in letter case, Unicode form or a full stop, and are different classes",
            file_name(path)
        )));
    }
    Ok(labels)
}

/// Takes each cell for the name of a part, in any letter case.
fn parse_split(path: &Path, column: &TextColumn, nodes: &Nodes) -> Result<Split> {
    let mut parts = Vec::with_capacity(nodes.len());
    for (cell, node) in column.cells.iter().zip(nodes.iter()) {
        let part = cell.as_deref().and_then(Part::from_word);
        if let (Some(word), None) = (cell, part) {
            let message = format!(
                "node {} is in {}, which is not train, validation or test",
                quoted(node),
                quoted(word)
            );
            return Err(Error::input(path, message));
        }
        parts.push(part);
    }
    Ok(Split::new(parts))
}

/// Reads the columns that may hold the `content`. There is at least one.
fn read_columns(
    origin: Origin<'_>,
    content: Content,
    nodes: &Nodes,
    options: &SignalOptions,
    notes: &mut Vec<Note>,
) -> Result<Vec<TextColumn>> {
    let input = match origin {
        Origin::File(input) => input,
        Origin::Attributes(_, attributes) => return Ok(attributes.iter().map(column_of_attribute).collect()),
    };
    if input.starts_with(npy::MAGIC) {
        return Ok(vec![array::read(input, nodes, notes)?]);
    }
    table::read(&Source::decode(input)?, content, nodes, options, notes)
}

fn column_of_attribute(attribute: &Column<'_>) -> TextColumn {
    let cells = attribute.cells.iter().map(|cell| cell.filter(|text| !is_missing(text)).map(String::from));
    TextColumn { name: attribute.name.into(), cells: cells.collect(), notation: Notation::default() }
}
