//! Which column of a table names the nodes. In order of precedence, it is:
//!
//! 1. the one that the user chose, or that is headed `node`;
//! 2. the second, if it lists the nodes and the first only numbers the rows;
//! 3. the one that the [rule for all tables](crate::data::table::node_column) finds.

use std::convert::Infallible;

use foldhash::HashSet;

use super::SignalOptions;
use super::frame::Frame;
use crate::data::join::Join;
use crate::data::table::headings::folded;
use crate::data::table::node_column::{self, ColumnType, Columns, NodeColumn};
use crate::error::quoted;
use crate::graph::Nodes;
use crate::io::text::{Row, find_column, is_text};
use crate::note::Note;
use crate::option::NODE_COLUMN;

/// The column that the user chose or that is headed `node`, were this row the header.
pub(super) fn by_heading(row: &Row<'_>, nodes: &Nodes, options: &SignalOptions) -> Option<usize> {
    if let Some(name) = &options.node_column {
        return find_column(&row.cells, name);
    }
    // A node may itself be called "node". It is then a heading only in a row without numbers.
    let is_heading =
        |cell: &str| nodes.position(cell).is_none() || row.cells.iter().all(|cell| is_text(cell));
    row.cells.iter().position(|cell| folded(cell) == "node" && is_heading(cell))
}

/// Whether the first column of a table with a header is an index as pandas and R write it: it has no heading, and
/// counts the rows from 0 or from 1.
pub(super) fn starts_with_index(frame: &Frame<'_>) -> bool {
    let counts_from =
        |start: usize| (1..frame.height()).all(|row| frame.value(row, 0) == (start + row - 1) as f64);
    frame.text(0, 0).is_empty() && (counts_from(0) || counts_from(1))
}

/// The column whose cells from `first_row` on look like the nodes, if there is one.
pub(super) fn by_content(
    frame: &Frame<'_>,
    first_row: usize,
    has_index: bool,
    notes: &mut Vec<Note>,
) -> Option<usize> {
    if has_index && nodes_follow_index(frame, notes) {
        return Some(1);
    }
    // The option speaks of the file's first row, which in a transposed table is the frame's first column.
    if frame.options.transpose
        && let Some(has_names) = frame.options.header
    {
        return has_names.then_some(0);
    }
    // A table's only column holds its values.
    if frame.width() == 1 {
        return None;
    }
    let has_headings = first_row > 0 && !frame.options.transpose;
    let header = if has_headings {
        frame.grid.layout.sample[0].cells.iter().map(|cell| cell.to_string()).collect()
    } else {
        Vec::new()
    };
    let header: &[String] = &header[..header.len().min(frame.width())];
    let first_holds_names = first_column_is_names(frame, first_row);
    let Ok(found) =
        node_column::find(header, &BelowHeader(frame), first_holds_names, frame.options.skip_unknown_nodes);
    match found {
        NodeColumn::Found(column) => return Some(column),
        NodeColumn::FirstOr(rival) => {
            let heading = quoted(&header[rival]);
            notes.push(frame.warning(format!(
                "the first column is taken for the nodes; if they are in {heading}, give {NODE_COLUMN}"
            )));
            return Some(0);
        }
        // The nodes of a bare matrix are only positions, which a table may call by any names.
        NodeColumn::Foreign(column) if frame.nodes.is_anonymous() => return Some(column),
        NodeColumn::Foreign(column) => notes.push(frame.warning(format!(
            "the column {} names no node of the graph, so the rows are not joined by it",
            quoted(&header[column])
        ))),
        NodeColumn::Absent => notes.extend(first_column_warning(frame, first_row, has_index)),
    }
    None
}

/// The columns of a frame whose first row is a header.
struct BelowHeader<'a>(&'a Frame<'a>);

impl Columns for BelowHeader<'_> {
    type Error = Infallible;

    fn column_type(&self, column: usize) -> Result<ColumnType, Infallible> {
        let frame = self.0;
        let mut rows = 1..frame.height();
        Ok(if rows.clone().all(|row| frame.value(row, column).fract() == 0.0) {
            ColumnType::Integers
        } else if rows.any(|row| frame.is_text(row, column)) {
            ColumnType::Text
        } else {
            ColumnType::Other
        })
    }

    fn is_distinct(&self, column: usize) -> Result<bool, Infallible> {
        let mut seen = HashSet::default();
        Ok((1..self.0.height()).all(|row| seen.insert(self.0.text(row, column))))
    }

    fn join(&self, column: usize) -> Result<Join, Infallible> {
        Ok(self.0.join(1, column))
    }
}

/// Whether the column after the index lists the nodes. If the index does so too, it is preferred, with a warning.
fn nodes_follow_index(frame: &Frame<'_>, notes: &mut Vec<Note>) -> bool {
    let lists_nodes = |column| frame.join(1, column).is_exact(frame.options.skip_unknown_nodes);
    let has_room_for_values = frame.width() > 2;
    if !has_room_for_values || frame.options.transpose || !lists_nodes(1) {
        return false;
    }
    let heading = quoted(&frame.text(0, 1));
    if lists_nodes(0) {
        notes.push(frame.warning(format!(
            "the unnamed first column is taken for the nodes; if they are in {heading}, give {NODE_COLUMN}"
        )));
        return false;
    }
    notes.push(frame.source().remark(format!("the nodes are in column {heading}")));
    true
}

/// Whether the first column is meant for the nodes, though it may misspell some.
fn first_column_is_names(frame: &Frame<'_>, first_row: usize) -> bool {
    let join = frame.join(first_row, 0);
    if join.is_exact(frame.options.skip_unknown_nodes) {
        return true;
    }
    let is_majority = |count: usize| 2 * count > join.row_count();
    let text_cells = (first_row..frame.height()).filter(|&row| frame.is_text(row, 0)).count();
    // A little text among nodes is a misspelled name. Among other numbers it is a bad value.
    is_majority(text_cells) || (text_cells > 0 && is_majority(join.named_nodes))
}

/// A warning if the first column, which is read as a signal, looks like names.
fn first_column_warning(frame: &Frame<'_>, first_row: usize, is_index: bool) -> Option<Note> {
    let rows = first_row..frame.height();
    if frame.options.transpose
        && frame.are_distinct_integers(rows.clone().map(|row| (row, 0)))
        && frame.has_decimals(first_row, 1)
    {
        return Some(frame.possible_header_warning());
    }
    // Going by value finds node 7 also where it is written as 7.0 or 007.
    let whole_numbers = rows.clone().map(|row| frame.value(row, 0)).filter(|value| value.fract() == 0.0);
    let nodes: HashSet<usize> =
        whole_numbers.filter_map(|value| frame.nodes.position(&value.to_string())).collect();
    let is_mostly_nodes = 2 * nodes.len() > rows.len();
    if is_index || !is_mostly_nodes {
        return None;
    }
    Some(frame.warning(format!(
        "the first column is read as a {}: it looks like the nodes, but does not spell each exactly once; \
         if it is meant for them, head it \"node\"",
        frame.options.noun()
    )))
}
