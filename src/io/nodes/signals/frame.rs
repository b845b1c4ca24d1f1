//! Which row of a table names the signals, and which column the nodes.

use std::borrow::Cow;

use foldhash::HashSet;

use super::{MISSING, SignalOptions, chosen, join};
use crate::error::{Error, Result, listed, quoted};
use crate::graph::Nodes;
use crate::io::text::formula::unguard;
use crate::io::text::{Grid, Row, Source, TableLayout, find_column, folded, is_missing, is_text};
use crate::note::Note;

/// `collect` gets the signals' names, and the value of each node and signal.
pub(super) fn read<R>(
    source: &Source,
    nodes: &Nodes,
    options: &SignalOptions,
    notes: &mut Vec<Note>,
    collect: impl FnOnce(Vec<String>, &dyn Fn(usize, usize) -> Result<f64>) -> Result<R>,
) -> Result<R> {
    let node_column = |row: &Row<'_>| match &options.node_column {
        Some(name) => find_column(&row.cells, name),
        None => row.cells.iter().position(|cell| {
            folded(cell) == "node"
                && nodes.position(cell).is_none_or(|_| row.cells.iter().all(|cell| is_text(cell)))
        }),
    };
    let is_data = |_: &TableLayout<'_>, row: &Row<'_>| Ok(nodes.position(row.cell(0)).is_some());
    let layout = TableLayout::find(
        source,
        TableLayout::separator(source),
        |row| node_column(row).is_some(),
        is_data,
        notes,
    )?;
    let first = &layout.sample[0];
    let named = node_column(first)
        .filter(|&column| options.header != Some(false) && (column == 0 || !options.transpose));
    if let (Some(name), None) = (&options.node_column, named) {
        return Err(source.error(
            first.start,
            format!("there is no column {}; the first row has {}", quoted(name), listed(&first.cells)),
        ));
    }
    let frame = Frame { grid: Grid::read(&layout, named.unwrap_or(0))?, nodes, options };

    let top = usize::from(named.is_some() || frame.has_header());
    let has_index = top == 1 && frame.text(0, 0).is_empty() && frame.counts_up(top);
    let key = named
        .or_else(|| frame.nodes_beside_index(has_index, notes))
        .or_else(|| frame.first_column_is_nodes(top, has_index, notes).then_some(0));
    let index = has_index && key != Some(0);
    if top == 0 && key.is_none() && frame.may_have_header() {
        notes.push(frame.doubt());
    }
    let is_remarks = |column: usize| {
        top == 1 && frame.height() > 2 && (1..frame.height()).all(|row| frame.is_word(row, column))
    };
    let beside_nodes = (usize::from(index)..frame.width()).filter(|&column| Some(column) != key);
    let (remarks, columns): (Vec<usize>, Vec<usize>) = beside_nodes.partition(|&column| is_remarks(column));
    if !remarks.is_empty() && options.columns.is_empty() {
        let names = listed(remarks.iter().map(|&column| frame.text(0, column)));
        notes.push(frame.warning(format!(
            "{names} holds only text, and is left out; --signal-columns chooses the signals"
        )));
    }
    let name = |(j, &column): (usize, &usize)| match frame.text(0, column) {
        cell if top == 1 && !cell.is_empty() => unguard(&cell, options.raw_names).to_owned(),
        _ => format!("x{j}"),
    };
    let names: Vec<String> = columns.iter().enumerate().map(name).collect();
    let chosen = chosen(&source.path, &names, options)?;

    let rows = join::rows(&frame, top, key, notes)?;
    collect(chosen.iter().map(|&signal| names[signal].clone()).collect(), &|node, j| {
        let (row, column) = frame.place(rows[node], columns[chosen[j]]);
        match frame.grid.value(row, column) {
            gap if gap.is_nan() && options.allow_missing && frame.grid.is_gap(row, column) => Ok(gap),
            _ => frame.grid.number(row, column, MISSING),
        }
    })
}

/// A table seen with a row per node, whichever way the file has it.
pub(super) struct Frame<'a> {
    pub grid: Grid<'a>,
    pub nodes: &'a Nodes,
    pub options: &'a SignalOptions,
}

impl Frame<'_> {
    /// A cell's row and column in the file.
    fn place(&self, row: usize, column: usize) -> (usize, usize) {
        if self.options.transpose { (column, row) } else { (row, column) }
    }

    pub fn height(&self) -> usize {
        self.place(self.grid.height(), self.grid.width).0
    }

    pub fn width(&self) -> usize {
        self.place(self.grid.height(), self.grid.width).1
    }

    pub fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        let (row, column) = self.place(row, column);
        self.grid.text(row, column)
    }

    fn value(&self, row: usize, column: usize) -> f64 {
        let (row, column) = self.place(row, column);
        self.grid.value(row, column)
    }

    pub fn error(&self, row: usize, message: String) -> Error {
        self.grid.error(self.place(row, 0).0, message)
    }

    /// The node that a cell names. It is looked for at `guess` first.
    pub fn node(&self, row: usize, column: usize, guess: usize) -> Option<usize> {
        self.nodes.position_near(unguard(&self.text(row, column), self.options.raw_names), guess)
    }

    fn is_word(&self, row: usize, column: usize) -> bool {
        self.value(row, column).is_nan() && is_text(&self.text(row, column))
    }

    fn counts_up(&self, top: usize) -> bool {
        [0, 1]
            .into_iter()
            .any(|from| (top..self.height()).all(|row| self.value(row, 0) == (from + row - top) as f64))
    }

    /// Whether these cells are distinct integers, while the rest of the table has decimals.
    fn integers_beside_decimals(
        &self,
        mut cells: impl Iterator<Item = (usize, usize)>,
        rest: (usize, usize),
    ) -> bool {
        let mut seen = HashSet::default();
        let distinct = cells.all(|(row, column)| {
            self.text(row, column).parse::<i64>().is_ok_and(|number| seen.insert(number))
        });
        let decimal = |row, column| {
            self.value(row, column).fract().abs() > 0.0
                || (row + column < 4 && self.text(row, column).contains('.'))
        };
        distinct
            && (rest.0..self.height()).any(|row| (rest.1..self.width()).any(|column| decimal(row, column)))
    }

    /// Whether the first row names the signals.
    fn has_header(&self) -> bool {
        let (n, height, width) = (self.nodes.len(), self.height(), self.width());
        if let Some(given) = self.options.header.filter(|_| !self.options.transpose) {
            return given;
        }
        let names_below = (1..height).any(|row| {
            self.is_word(row, 0) || is_missing(&self.text(row, 0)) && self.node(row, 0, row).is_some()
        });
        let corner_is_node = self.node(0, 0, 0).is_some();
        if (1..width).any(|column| self.is_word(0, column)) {
            // `a,abc` above `b,1` is a node with a bad value, unless the rows are one too many.
            return !corner_is_node || height != n;
        }
        if width > 1 && self.text(0, 0).is_empty()
            || self.is_word(0, 0) && !corner_is_node && (!names_below || height == n + 1)
        {
            return true;
        }
        height == n + 1 && self.first_row_is_integers()
    }

    fn first_row_is_integers(&self) -> bool {
        self.integers_beside_decimals((0..self.width()).map(|column| (0, column)), (1, 0))
    }

    /// Whether a first row that is read as data looks too much like a header to pass in silence.
    fn may_have_header(&self) -> bool {
        let like_pandas = self.width() == 2 && (self.value(0, 0), self.value(0, 1)) == (0.0, 1.0);
        self.options.header.is_none()
            && !self.options.transpose
            && (self.width() > 2 || like_pandas)
            && self.first_row_is_integers()
    }

    /// How many different nodes a column names, and whether that is all of them, once each.
    fn nodes_in(&self, top: usize, column: usize) -> (usize, bool) {
        let mut named = vec![false; self.nodes.len()];
        let nodes = (top..self.height()).filter_map(|row| self.node(row, column, row - top));
        let found = nodes.filter(|&node| !std::mem::replace(&mut named[node], true)).count();
        (found, found == named.len() && (top + found == self.height() || self.options.skip_unknown_nodes))
    }

    /// pandas and R number the rows in an unnamed column, which puts the nodes in the second.
    fn nodes_beside_index(&self, has_index: bool, notes: &mut Vec<Note>) -> Option<usize> {
        if !has_index || self.width() < 3 || self.options.transpose || !self.nodes_in(1, 1).1 {
            return None;
        }
        let name = quoted(&self.text(0, 1));
        if self.nodes_in(1, 0).1 {
            let message = format!(
                "the unnamed first column is taken for the nodes; if they are in {name}, give --node-column"
            );
            notes.push(self.warning(message));
            return None;
        }
        notes.push(self.grid.layout.source.remark(format!("the nodes are in column {name}")));
        Some(1)
    }

    fn first_column_is_nodes(&self, top: usize, is_index: bool, notes: &mut Vec<Note>) -> bool {
        if let Some(given) = self.options.header.filter(|_| self.options.transpose) {
            return given;
        }
        if self.width() == 1 {
            return false;
        }
        let rows = || top..self.height();
        let (found, exact) = self.nodes_in(top, 0);
        // One word among numbers that name no node is a bad value.
        let words = rows().filter(|&row| self.is_word(row, 0)).count();
        if exact || 2 * words > rows().len() || (words > 0 && 2 * found > rows().len()) {
            return true;
        }
        let whole = rows().map(|row| self.value(row, 0)).filter(|value| value.fract() == 0.0);
        let by_value: HashSet<usize> =
            whole.filter_map(|value| self.nodes.position(&value.to_string())).collect();
        if self.options.transpose && self.integers_beside_decimals(rows().map(|row| (row, 0)), (top, 1)) {
            notes.push(self.doubt());
        } else if !is_index && 2 * by_value.len() > rows().len() {
            notes.push(self.warning(
                "the first column is read as a signal: it looks like the nodes, but does not spell each exactly once; \
                 if it is meant for them, head it \"node\"",
            ));
        }
        false
    }

    fn warning(&self, message: impl Into<String>) -> Note {
        self.grid.layout.source.warning(self.grid.layout.sample[0].start, message)
    }

    fn doubt(&self) -> Note {
        let message = "the first row is read as data, but being distinct integers above decimals it may be a header; --signal-header or --no-signal-header settles it";
        self.warning(message)
    }
}
