//! Tells a file with an adjacency matrix from one with an edge list, where the user has not said which it is.
//!
//! The file's shape rules a matrix out cheaply. Only a table that is about square is read whole, and judged by
//! [`Evidence`].

use super::Square;
use crate::data::table::matrix::{AxisNames, EDGE_LIST_WIDTH, Evidence, TableKind, WIDE_EDGE_LIST_WIDTH};
use crate::error::Result;
use crate::io::GraphOptions;
use crate::io::text::{TableLayout, is_text};
use crate::note::Note;
use crate::option::FORMAT;

impl<'a> Square<'a> {
    /// The table as a matrix, if its shape and content say that it is one. With an edge list's
    /// `usual_header` it is one only if those names are its rows' too, as in a flow from source to sink.
    pub fn recognised(
        layout: &'a TableLayout<'a>,
        usual_header: bool,
        options: &GraphOptions,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Self>> {
        let width = layout.sample[0].width();
        // Names make the height differ from the width by at most 1, so counting can stop at 2 more.
        let height = count_rows(layout, width + 2)?;
        let is_about_square = width >= 2 && height.abs_diff(width) <= 1;
        let same_names = height == width && header_names_rows(layout);
        let has_named_targets = width <= WIDE_EDGE_LIST_WIDTH && has_text_inside(layout);
        if !is_about_square || has_named_targets || (usual_header && !same_names) {
            return Ok(None);
        }
        match Self::given(layout, options) {
            Ok(square) => {
                if square.is_matrix(same_names)? {
                    return Ok(Some(square));
                }
            }
            // A table this wide and this square is a damaged matrix, and no edge list.
            Err(error) if width > WIDE_EDGE_LIST_WIDTH && height == width => return Err(error),
            Err(_) => {}
        }
        if width > EDGE_LIST_WIDTH {
            let message = format!(
                "read as an edge list, though the table is about square; if it is a matrix, give {}",
                FORMAT.set_to("matrix")
            );
            notes.push(layout.source.warning(layout.sample[0].start, message));
        }
        Ok(None)
    }

    /// Whether the entries are those of a matrix. It is an error if they leave that open.
    fn is_matrix(&self, same_names: bool) -> Result<bool> {
        let n = self.size();
        let evidence = Evidence::of(n, |i, j| self.entry(i, j));
        match evidence.kind(self.axis_names(same_names), EDGE_LIST_WIDTH) {
            TableKind::Matrix => Ok(true),
            TableKind::EdgeList => Ok(false),
            TableKind::Ambiguous => {
                let message = format!(
                    "this {n}×{n} table of numbers is ambiguous, being neither symmetric nor zero on its diagonal; \
                     give {} or {}",
                    FORMAT.set_to("matrix"),
                    FORMAT.set_to("edges")
                );
                Err(self.grid.error(0, message))
            }
        }
    }

    /// What kind of names stand around the square.
    fn axis_names(&self, same_names: bool) -> AxisNames {
        let n = self.size();
        let first_row = &self.grid.layout.sample[0];
        match (self.has_header, self.has_row_names) {
            (true, true) if same_names => AxisNames::Same,
            (true, true) => AxisNames::Different { empty_corner: first_row.cell(0).is_empty() },
            (false, false) => {
                AxisNames::Absent { damaged: (0..n).any(|i| (0..n).any(|j| self.entry(i, j).is_nan())) }
            }
            (true, false) if (0..n).all(|j| self.grid.value(0, j) == j as f64) => AxisNames::CountingHeader,
            _ if first_row.cells.iter().any(|cell| is_text(cell)) => AxisNames::Labels,
            _ => AxisNames::Numbers,
        }
    }
}

/// The number of rows in the table, or `limit` if there are more.
fn count_rows(layout: &TableLayout<'_>, limit: usize) -> Result<usize> {
    let mut rows = layout.rows(layout.sample[0].start);
    let mut count = 0;
    while count < limit && rows.next_row()?.is_some() {
        count += 1;
    }
    Ok(count)
}

/// Whether each sampled row starts with a name from the first row.
fn header_names_rows(layout: &TableLayout<'_>) -> bool {
    let header = &layout.sample[0].cells[1..];
    layout.sample[1..].iter().all(|row| header.contains(&row.cells[0]))
}

/// Whether there is text outside the first row and the first column, where a matrix has only numbers.
fn has_text_inside(layout: &TableLayout<'_>) -> bool {
    layout.sample[1..].iter().any(|row| row.cells.iter().skip(1).any(|cell| is_text(cell)))
}
