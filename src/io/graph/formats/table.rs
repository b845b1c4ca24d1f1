//! Adjacency matrices: a square table of numbers, with or without names on its rows and columns.

use crate::error::{Result, listed, quoted};
use crate::graph::{GraphBuilder, Nodes};
use crate::io::GraphOptions;
use crate::io::graph::entries::nearly_equal;
use crate::io::text::formula::unguard;
use crate::io::text::{Grid, TableLayout, is_text};
use crate::note::Note;

/// A table and where its square of numbers starts.
pub(super) struct Square<'a> {
    grid: Grid<'a>,
    top: usize,
    left: usize,
}

impl<'a> Square<'a> {
    /// The table as a matrix, which the user says it is.
    pub fn given(layout: &'a TableLayout<'a>, options: &GraphOptions) -> Result<Self> {
        let grid = Grid::read(layout, 0)?;
        let (height, width) = (grid.height(), grid.width);
        // Beside decimals, a corner that is no number is a damaged entry, and not the start of names.
        let decimals = (1..width).any(|j| grid.value(0, j).fract().abs() > 0.0);
        let named = |corner: &str| !decimals && (corner.is_empty() || is_text(corner));
        let (top, left) = match height as isize - width as isize {
            0 if width > 1 && options.header.unwrap_or(named(&grid.text(0, 0))) => (1, 1),
            0 => (0, 0),
            1 if options.header != Some(false) => (1, 0),
            -1 if !is_text(&grid.text(0, 1)) => (0, 1),
            _ => {
                let message = format!(
                    "an adjacency matrix is square, but this table has {height} rows and {width} columns"
                );
                return Err(grid.error(0, format!("{message}; if it is an edge list, give --from edges")));
            }
        };
        Ok(Self { grid, top, left })
    }

    /// The table as a matrix, if its shape and content say that it is one. With an edge list's
    /// `usual_header` it is one only if those names are its rows' too, as in a flow from source to sink.
    pub fn recognised(
        layout: &'a TableLayout<'a>,
        usual_header: bool,
        options: &GraphOptions,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Self>> {
        let (first, width) = (&layout.sample[0], layout.sample[0].width());
        let (mut rows, mut height) = (layout.rows(first.start), 0);
        while height <= width + 1 && rows.next_row()?.is_some() {
            height += 1;
        }
        let words_inside =
            layout.sample[1..].iter().any(|row| row.cells.iter().skip(1).any(|cell| is_text(cell)));
        let mirrored =
            height == width && layout.sample[1..].iter().all(|row| first.cells[1..].contains(&row.cells[0]));
        if width < 2
            || height.abs_diff(width) > 1
            || (words_inside && width <= 4)
            || (usual_header && !mirrored)
        {
            return Ok(None);
        }
        let mut doubt = || {
            let message = "read as an edge list, though the table is about square; if it is a matrix, give --from matrix";
            notes.extend((width > 3).then(|| layout.source.warning(first.start, message)));
            None
        };
        let square = match Self::given(layout, options) {
            Ok(square) => square,
            // A table this wide and this square is a damaged matrix, and no edge list.
            Err(error) if width > 4 && height == width => return Err(error),
            Err(_) => return Ok(doubt()),
        };
        let (n, grid) = (square.size(), &square.grid);
        let hollow = (0..n).all(|i| square.entry(i, i) == 0.0);
        let symmetric = square.is_symmetric(|j| j);
        let plausible = hollow || symmetric;
        let counts_up = (0..n).all(|j| grid.value(0, j) == j as f64);
        let is_matrix = match (square.top, square.left) {
            (1, 1) => mirrored || (n > 3 && (plausible || grid.text(0, 0).is_empty())) || (n == 3 && hollow && symmetric),
            _ if n < 3 => false,
            (1, 0) if counts_up => hollow || (plausible && n > 3),
            // With numbers for names, a short edge list has this shape too.
            (1, 0) | (0, 1) if !first.cells.iter().any(|cell| is_text(cell)) => (hollow && symmetric) || (plausible && n > 4),
            _ if plausible => true,
            (0, 0) if (0..n * n).any(|at| grid.value(at / n, at % n).is_nan()) => n > 3,
            _ if n == 3 && square.top + square.left > 0 => false,
            _ => return Err(grid.error(0, format!(
                "this {n}×{n} table of numbers is ambiguous, being neither symmetric nor zero on its diagonal; \
                 give --from matrix or --from edges"
            ))),
        };
        Ok(is_matrix.then_some(square).or_else(doubt))
    }

    fn size(&self) -> usize {
        self.grid.width - self.left
    }

    fn entry(&self, i: usize, j: usize) -> f64 {
        self.grid.value(self.top + i, self.left + j)
    }

    /// Whether the matrix is symmetric, when the node of row j has the column `column(j)`.
    fn is_symmetric(&self, column: impl Fn(usize) -> usize) -> bool {
        (0..self.size())
            .all(|i| (0..i).all(|j| nearly_equal(self.entry(i, column(j)), self.entry(j, column(i)))))
    }

    pub fn read(&self, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<GraphBuilder> {
        let (grid, n) = (&self.grid, self.size());
        let names = |cells: &mut dyn Iterator<Item = (usize, usize)>| {
            let names =
                cells.map(|(row, column)| unguard(&grid.text(row, column), options.raw_names).to_owned());
            Nodes::new(names).map_err(|error| {
                grid.error(0, format!("{error}; give each row and column a name of its own"))
            })
        };
        let mut of_rows =
            (self.left == 1).then(|| names(&mut (0..n).map(|i| (self.top + i, 0)))).transpose()?;
        let mut of_columns =
            (self.top == 1).then(|| names(&mut (0..n).map(|j| (0, self.left + j)))).transpose()?;
        // R and pandas make up names for a side that has none: 1, 2, … or 0, 1, … and V1, V2, ….
        let made_up = |names: &Option<Nodes>, prefix: &str| {
            let from = |first: usize| {
                names
                    .iter()
                    .flat_map(Nodes::iter)
                    .zip(first..)
                    .all(|(name, i)| name == format!("{prefix}{i}"))
            };
            names.is_some() && (from(0) || from(1))
        };
        let shared = of_rows
            .iter()
            .flat_map(Nodes::iter)
            .any(|name| of_columns.as_ref().is_none_or(|own| own.position(name).is_some()));
        if !shared && of_rows.is_some() && made_up(&of_columns, "V") {
            of_columns = None;
        } else if !shared && made_up(&of_rows, "") {
            of_rows = None;
        }
        let mut columns: Vec<usize> = (0..n).collect();
        if let (Some(of_rows), Some(of_columns)) = (&of_rows, &of_columns) {
            for (i, name) in of_rows.iter().enumerate() {
                columns[i] = of_columns.position(name).ok_or_else(|| {
                    let spare = listed(of_columns.iter().filter(|name| of_rows.position(name).is_none()));
                    grid.error(
                        1 + i,
                        format!(
                            "the row {} has no column of its name, and {spare} no row; spell them alike",
                            quoted(name)
                        ),
                    )
                })?;
            }
        }

        let symmetric = self.is_symmetric(|j| columns[j]);
        let directed = options.directed.unwrap_or(!symmetric);
        let mut edges = Vec::new();
        for i in 0..n {
            for (j, &column) in columns.iter().enumerate() {
                let weight =
                    grid.number(self.top + i, self.left + column, "write 0 where there is no edge")?;
                // The two halves of a symmetric matrix are one edge, and not a repeated one.
                if weight != 0.0 && (directed || !symmetric || i <= j) {
                    edges.push((i, j, if options.unweighted { 1.0 } else { weight }));
                }
            }
        }
        let shape = if symmetric { "symmetric" } else { "asymmetric" };
        notes.push(
            grid.layout.source.remark(format!("read as an adjacency matrix of {n} nodes, which is {shape}")),
        );
        let nodes = of_rows.or(of_columns).map_or_else(|| Nodes::numbered(n), Ok)?;
        Ok(GraphBuilder::new(nodes).directed(directed).edges(edges))
    }
}
