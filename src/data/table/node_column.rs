//! Which column of a table of values names the nodes, where none is headed `node`. It is:
//!
//! 1. the first, if it lists exactly the nodes;
//! 2. or else a column with a usual name for an identifier, if that does;
//! 3. or else the first, if it holds names;
//! 4. or else that identifier, if it names any node.
//!
//! In the last two cases the join reports what is amiss.

use super::headings::{IDENTIFIERS, folded, is_place};
use crate::data::join::Join;

/// What a column holds, as far as it matters to whether these are names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ColumnType {
    Integers,
    /// Text, or any other objects.
    Text,
    Other,
}

/// Questions about a table's columns. Most take a pass through a column, so they are asked only when needed.
pub(crate) trait Columns {
    type Error;

    fn column_type(&self, column: usize) -> Result<ColumnType, Self::Error>;

    /// Whether no value of a column comes twice.
    fn is_distinct(&self, column: usize) -> Result<bool, Self::Error>;

    /// The rows joined to the nodes, were this the column of their names.
    fn join(&self, column: usize) -> Result<Join, Self::Error>;
}

/// What the rule finds.
pub(crate) enum NodeColumn {
    Found(usize),
    /// The first column is taken, but this identifier lists the nodes too, in another order.
    FirstOr(usize),
    /// This column is called like an identifier, but names no node.
    Foreign(usize),
    Absent,
}

/// Applies the rule. `first_holds_names` says whether the first column is meant for names, going by its cells alone.
pub(crate) fn find<C: Columns>(
    header: &[String],
    columns: &C,
    first_holds_names: bool,
    skip_unknown_nodes: bool,
) -> Result<NodeColumn, C::Error> {
    let Some(identifier) = identifier_column(header, columns)? else {
        return Ok(if first_holds_names { NodeColumn::Found(0) } else { NodeColumn::Absent });
    };
    if first_holds_names && identifier == 0 {
        return Ok(NodeColumn::Found(0));
    }
    let by_identifier = columns.join(identifier)?;
    if !first_holds_names {
        let names_a_node = by_identifier.named_nodes > 0;
        return Ok(if names_a_node {
            NodeColumn::Found(identifier)
        } else {
            NodeColumn::Foreign(identifier)
        });
    }
    if !by_identifier.is_exact(skip_unknown_nodes) {
        return Ok(NodeColumn::Found(0));
    }
    let by_first = columns.join(0)?;
    Ok(if !by_first.is_exact(skip_unknown_nodes) {
        NodeColumn::Found(identifier)
    } else if by_first.row_of_node == by_identifier.row_of_node {
        NodeColumn::Found(0)
    } else {
        NodeColumn::FirstOr(identifier)
    })
}

/// Whether a column with this heading is meant to identify the rows.
pub(crate) fn is_identifier(heading: &str) -> bool {
    IDENTIFIERS.contains(&folded(heading).as_str()) || is_place(heading)
}

/// The first column that is called like an identifier and can be one.
fn identifier_column<C: Columns>(header: &[String], columns: &C) -> Result<Option<usize>, C::Error> {
    for (column, heading) in header.iter().enumerate() {
        if !is_identifier(heading) {
            continue;
        }
        // Floats are values, unless they are the nodes: pandas makes floats of integers that once had a gap.
        if columns.column_type(column)? == ColumnType::Other && !columns.join(column)?.is_exact(false) {
            continue;
        }
        // A repeat in the first column is a mistake, which the join will report. Elsewhere it marks a feature.
        if column == 0 || columns.is_distinct(column)? {
            return Ok(Some(column));
        }
    }
    Ok(None)
}
