//! Adjacency matrices: a square table of numbers, with or without names on its rows and columns.

mod names;
mod recognise;

use crate::data::table::matrix::is_symmetric;
use crate::error::Result;
use crate::graph::GraphBuilder;
use crate::io::GraphOptions;
use crate::io::graph::entries::Entries;
use crate::io::text::{Grid, TableLayout, is_text};
use crate::note::Note;
use crate::option::FORMAT;

/// A table and where its square of numbers starts.
pub(super) struct Square<'a> {
    grid: Grid<'a>,
    /// Whether the first row names the columns.
    has_header: bool,
    /// Whether the first column names the rows.
    has_row_names: bool,
}

impl<'a> Square<'a> {
    /// The table as a matrix, which the user says it is. A row or a column too many holds names.
    pub fn given(layout: &'a TableLayout<'a>, options: &GraphOptions) -> Result<Self> {
        let grid = Grid::read(layout, 0)?;
        let height = grid.height();
        let width = grid.width;
        if height == width {
            let has_names = width > 1 && options.header.unwrap_or_else(|| corner_starts_names(&grid));
            Ok(Self { grid, has_header: has_names, has_row_names: has_names })
        } else if height == width + 1 && options.header != Some(false) {
            Ok(Self { grid, has_header: true, has_row_names: false })
        } else if width == height + 1 && !is_text(&grid.text(0, 1)) {
            Ok(Self { grid, has_header: false, has_row_names: true })
        } else {
            let message = format!(
                "an adjacency matrix is square, but this table has {height} rows and {width} columns; \
                 if it is an edge list, give {}",
                FORMAT.set_to("edges")
            );
            Err(grid.error(0, message))
        }
    }

    /// The table's row in which the numbers start.
    fn top(&self) -> usize {
        usize::from(self.has_header)
    }

    /// The table's column in which the numbers start.
    fn left(&self) -> usize {
        usize::from(self.has_row_names)
    }

    /// The number of nodes.
    fn size(&self) -> usize {
        self.grid.width - self.left()
    }

    /// An entry of the square, or NaN if its cell is no number.
    fn entry(&self, i: usize, j: usize) -> f64 {
        self.grid.value(self.top() + i, self.left() + j)
    }

    /// The graph, which is directed unless the matrix is symmetric or the options say otherwise.
    pub fn read(&self, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<GraphBuilder> {
        let n = self.size();
        let names::NamedAxes { nodes, column_of_node } = self.named_axes(options)?;
        let symmetric = is_symmetric(n, |i, j| self.entry(i, column_of_node[j]));
        let directed = options.directed.unwrap_or(!symmetric);
        // The two halves of a symmetric matrix are one edge, and not a repeated one.
        let keeps_both_halves = directed || !symmetric;
        let mut edges = Vec::new();
        let mut meter = self.grid.layout.source.budget.meter();
        for i in 0..n {
            for (j, &column) in column_of_node.iter().enumerate() {
                let weight = self.grid.number(
                    self.top() + i,
                    self.left() + column,
                    "write 0 where there is no edge",
                )?;
                if weight != 0.0 && (keeps_both_halves || i <= j) {
                    edges.push((i, j, if options.unweighted { 1.0 } else { weight }));
                }
            }
            meter.reach(size_of_val(&edges[..]) + Entries::BYTES_EACH * edges.len())?;
        }
        let shape = if symmetric { "symmetric" } else { "asymmetric" };
        let message = format!("read as an adjacency matrix of {n} nodes, which is {shape}");
        notes.push(self.grid.layout.source.remark(message));
        Ok(GraphBuilder::new(nodes).directed(directed).edges(edges))
    }
}

/// Whether the first cell of a square table stands above the rows' names and before the columns'.
fn corner_starts_names(grid: &Grid<'_>) -> bool {
    // Beside decimals, a corner that is no number is a damaged entry.
    let is_beside_decimals = (1..grid.width).any(|column| grid.value(0, column).fract().abs() > 0.0);
    let corner = grid.text(0, 0);
    !is_beside_decimals && (corner.is_empty() || is_text(&corner))
}
