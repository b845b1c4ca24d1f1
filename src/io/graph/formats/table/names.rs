//! The names on a matrix's rows and columns, which need not be in the same order.

use super::Square;
use crate::error::{Result, listed, quoted};
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::text::formula::unguard;

/// A matrix's nodes in the order of its rows, and where their columns are.
pub(super) struct NamedAxes {
    pub nodes: Nodes,
    /// It is counted within the square of numbers.
    pub column_of_node: Vec<usize>,
}

impl Square<'_> {
    /// Names the nodes after the rows, or else the columns, or else numbers them.
    pub(super) fn named_axes(&self, options: &GraphOptions) -> Result<NamedAxes> {
        let n = self.size();
        let mut row_names = None;
        if self.has_row_names {
            row_names = Some(self.names_in(&mut (0..n).map(|i| (self.top() + i, 0)), options)?);
        }
        let mut column_names = None;
        if self.has_header {
            column_names = Some(self.names_in(&mut (0..n).map(|j| (0, self.left() + j)), options)?);
        }
        let nodes = match (row_names, column_names) {
            (None, None) => Nodes::numbered(n)?,
            (Some(names), None) | (None, Some(names)) => names,
            (Some(rows), Some(columns)) => {
                // R and pandas make up names for an axis that has none: V1, V2, … for columns, and numbers for rows.
                let are_unrelated = rows.iter().all(|name| columns.position(name).is_none());
                if are_unrelated && are_made_up(&columns, "V") {
                    rows
                } else if are_unrelated && are_made_up(&rows, "") {
                    columns
                } else {
                    let column_of_node = self.match_columns(&rows, &columns)?;
                    return Ok(NamedAxes { nodes: rows, column_of_node });
                }
            }
        };
        Ok(NamedAxes { nodes, column_of_node: (0..n).collect() })
    }

    /// The names in the cells at these rows and columns, which must be distinct.
    fn names_in(
        &self,
        cells: &mut dyn Iterator<Item = (usize, usize)>,
        options: &GraphOptions,
    ) -> Result<Nodes> {
        let names =
            cells.map(|(row, column)| unguard(&self.grid.text(row, column), options.raw_names).to_owned());
        Nodes::new(names).map_err(|error| {
            self.grid.error(0, format!("{}; give each row and column a name of its own", error.message()))
        })
    }

    /// For each row, the column of the same name.
    fn match_columns(&self, rows: &Nodes, columns: &Nodes) -> Result<Vec<usize>> {
        let mut column_of_row = Vec::with_capacity(rows.len());
        for (i, name) in rows.iter().enumerate() {
            let Some(column) = columns.position(name) else {
                let spare = listed(columns.iter().filter(|name| rows.position(name).is_none()));
                let message = format!(
                    "the row {} has no column of its name, and {spare} no row; spell them alike",
                    quoted(name)
                );
                return Err(self.grid.error(self.top() + i, message));
            };
            column_of_row.push(column);
        }
        Ok(column_of_row)
    }
}

/// Whether the names are the `prefix` followed by 0, 1, … or by 1, 2, ….
fn are_made_up(names: &Nodes, prefix: &str) -> bool {
    let count_from = |first: usize| names.iter().zip(first..).all(|(name, i)| name == format!("{prefix}{i}"));
    count_from(0) || count_from(1)
}
