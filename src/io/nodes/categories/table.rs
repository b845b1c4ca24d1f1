//! Categories from a table of text. The steps are:
//!
//! 1. Read the rows, and decide whether the first is a header.
//! 2. Find the column that names the nodes, if there is one.
//! 3. Choose the columns of values.
//! 4. Join the rows to the nodes.

use super::{Content, TextColumn};
use crate::data::join::Join;
use crate::data::table::headings::{folded, is_place};
use crate::error::{Error, Result, choices, counted, listed, quoted};
use crate::graph::Nodes;
use crate::io::nodes::signals::SignalOptions;
use crate::io::text::formula::unguard;
use crate::io::text::{Notation, Row, Source, TableLayout, find_column, is_missing, is_text};
use crate::note::Note;
use crate::option::NODES;

/// What the column of nodes is commonly called, in order of precedence. The last two head the labels of graphs and
/// of signals.
const NODE_HEADINGS: [&str; 6] = ["node", "nodeid", "id", "name", "graph", "signal"];

/// An estimate of the memory for a value that is kept as text.
const BYTES_PER_VALUE: usize = 48;

/// Reads the columns that `options` name, or else those with a usual heading, or else all but that of the nodes.
pub(super) fn read(
    source: &Source,
    content: Content,
    nodes: &Nodes,
    options: &SignalOptions,
    notes: &mut Vec<Note>,
) -> Result<Vec<TextColumn>> {
    let reader = Reader { source, content, nodes, options };
    let table = reader.read_table(notes)?;
    reader.refuse_nodes_across(&table)?;
    let node_column = reader.node_column(&table)?;
    let value_columns = reader.value_columns(&table, node_column)?;
    let row_of_node = reader.row_of_node(&table.rows, node_column, notes)?;

    // Each node has a place in each column, and each row fills one with a string.
    let bytes_per_column = size_of::<Option<String>>() * nodes.len() + BYTES_PER_VALUE * table.rows.len();
    source.budget.spend(value_columns.len(), bytes_per_column)?;
    let mut columns = Vec::new();
    for column in value_columns {
        let cells = row_of_node.iter().map(|&row| reader.value(table.rows[row?].cell(column)));
        columns.push(TextColumn {
            name: table.headings[column].clone(),
            cells: cells.collect(),
            notation: table.notation,
        });
    }
    Ok(columns)
}

/// A table whose header has been told from its data.
struct Table<'a> {
    /// The file's first row, which may be the header.
    first_row: Row<'a>,
    has_header: bool,
    /// A name for each column: from the header, or else `x0`, `x1`, ….
    headings: Vec<String>,
    /// The rows below the header.
    rows: Vec<Row<'a>>,
    notation: Notation,
}

impl Table<'_> {
    /// The first column that holds data. pandas and R put one without a heading before it, to number the rows.
    /// With only two columns, that one names the nodes.
    fn first_data_column(&self) -> usize {
        if self.headings.len() > 2 && self.headings[0].is_empty() { 1 } else { 0 }
    }
}

/// A file, and all that its reading depends on.
struct Reader<'a> {
    source: &'a Source,
    content: Content,
    nodes: &'a Nodes,
    options: &'a SignalOptions,
}

impl<'a> Reader<'a> {
    /// Whether a cell is a node's name, less the apostrophe that keeps a spreadsheet from running it as a formula.
    fn names_a_node(&self, cell: &str) -> bool {
        self.nodes.position(unguard(cell, self.options.raw_names)).is_some()
    }

    /// Whether `heading` is usual for the values that are being read.
    fn heads_values(&self, heading: &str) -> bool {
        self.content.is_usual_heading(&folded(heading))
    }

    /// A cell's text, unless it is empty or says that the value is missing.
    fn value(&self, cell: &str) -> Option<String> {
        if is_missing(cell) { None } else { Some(unguard(cell, self.options.raw_names).into()) }
    }

    /// Whether a row has a usual heading, and does not start with a node.
    fn has_usual_headings(&self, row: &Row<'_>) -> bool {
        let is_usual = |cell: &str| NODE_HEADINGS.contains(&folded(cell).as_str()) || self.heads_values(cell);
        !self.names_a_node(row.cell(0)) && row.cells.iter().any(|cell| is_usual(cell))
    }

    /// Reads all the rows, and takes off the header if there is one.
    fn read_table(&self, notes: &mut Vec<Note>) -> Result<Table<'a>> {
        let source = self.source;
        let is_header = |row: &Row<'_>| self.has_usual_headings(row);
        let is_data = |_: &TableLayout<'_>, row: &Row<'_>| Ok(self.names_a_node(row.cell(0)));
        let layout = TableLayout::find(source, TableLayout::separator(source), is_header, is_data, notes)?;
        let mut rows = layout.rows(layout.sample[0].start).take(usize::MAX)?;
        // Empty cells at the end of every row are a trailing separator, and not a column.
        let width = layout.sample.iter().map(Row::width).max().unwrap_or(0).min(rows[0].cells.len());
        if let Some(row) = rows.iter().find(|row| row.width() > width) {
            let line = quoted(source.line_at(row.start));
            let message =
                format!("{line} has more cells than the first row; put names with separators in quotes");
            return Err(source.error(row.start, message));
        }

        let first_row = rows[0].clone();
        let has_header = self.options.header.unwrap_or_else(|| self.starts_with_header(&rows, width, notes));
        let headings = if has_header {
            rows.remove(0);
            (0..width).map(|column| first_row.cell(column).into()).collect()
        } else {
            (0..width).map(|column| format!("x{column}")).collect()
        };
        let notation = match self.content {
            Content::Targets | Content::Colours => Notation::of(&layout, |column| column > 0 || width == 1)?,
            _ => Notation::default(),
        };
        Ok(Table { first_row, has_header, headings, rows, notation })
    }

    /// Guesses whether the first of the `rows` is a header.
    fn starts_with_header(&self, rows: &[Row<'_>], width: usize, notes: &mut Vec<Note>) -> bool {
        let first = &rows[0];
        // A word that comes again further down its column is a category, and not a heading.
        if rows[1..].iter().any(|row| row.cell(width - 1) == first.cell(width - 1)) {
            return false;
        }
        if width == 1 {
            return rows.len() != self.nodes.len() || self.is_lone_heading(rows, notes);
        }
        // The nodes are in the first column, or in the second if the first numbers the rows.
        let names_no_node = !first.cells.iter().take(2).any(|cell| self.names_a_node(cell));
        self.has_usual_headings(first) || names_no_node || first.cell(0).is_empty()
    }

    /// Whether a single column with a row for each node starts with a heading, and so lacks a value. Its first cell
    /// does not come again. Taking a heading for a value would shift all the others.
    fn is_lone_heading(&self, rows: &[Row<'_>], notes: &mut Vec<Note>) -> bool {
        let first = rows[0].cell(0);
        let has_words_below = rows[1..].iter().any(|row| is_text(row.cell(0)));
        if self.heads_values(first) || (is_text(first) && !has_words_below && rows.len() > 1) {
            return true;
        }
        if has_words_below && !is_missing(first) {
            let message = format!(
                "{} is read as the first node's value, though no other has it; if it is a heading, a row is missing. \
                 A column \"node\" settles it",
                quoted(first)
            );
            notes.push(self.source.warning(rows[0].start, message));
        }
        false
    }

    /// The column that an option names.
    fn column_named(&self, table: &Table<'_>, name: &str) -> Result<usize> {
        find_column(&table.headings, name).ok_or_else(|| {
            let cells = choices(&table.first_row.cells);
            let message = format!("there is no column {}; the first row has {cells}", quoted(name));
            self.source.error(table.first_row.start, message)
        })
    }

    /// Fails if the first row lists the nodes, and the rows are too few to stand for them.
    fn refuse_nodes_across(&self, table: &Table<'_>) -> Result<()> {
        let named = table.first_row.cells.iter().map(|cell| self.nodes.position(cell));
        let across = Join::new(named, self.nodes.len());
        let has_few_rows = table.rows.len() + 1 < self.nodes.len();
        if across.is_exact(true) && has_few_rows && self.nodes.len() > 2 && self.options.columns.is_empty() {
            let message =
                "the nodes run along the first row; transpose the table, so that each has a row of its own";
            return Err(self.source.error(table.first_row.start, message));
        }
        Ok(())
    }

    /// The column of nodes: the one that the options name, or else one with a usual heading, or else the first if
    /// it looks like one.
    fn node_column(&self, table: &Table<'_>) -> Result<Option<usize>> {
        let position_of =
            |wanted: &&str| table.headings.iter().position(|heading| folded(heading) == *wanted);
        let usual = NODE_HEADINGS.iter().find_map(position_of);
        if let Some(name) = &self.options.node_column {
            match self.column_named(table, name) {
                Ok(column) => return Ok(Some(column)),
                Err(_) if self.options.node_column_is_optional && (usual.is_some() || !table.has_header) => {}
                Err(error) => return Err(error),
            }
        }
        let width = table.headings.len();
        if width == 1 {
            return Ok(None);
        }
        if usual.is_some() {
            return Ok(usual);
        }
        let first = table.first_data_column();
        let lists_nodes = |column: usize| {
            let named = table
                .rows
                .iter()
                .map(|row| self.nodes.position(unguard(row.cell(column), self.options.raw_names)));
            Join::new(named, self.nodes.len()).named_nodes == table.rows.len()
        };
        if let Some(place) =
            (0..width).find(|&column| is_place(&table.headings[column]) && lists_nodes(column))
            && (self.heads_values(&table.headings[first]) || !lists_nodes(first))
        {
            return Ok(Some(place));
        }
        if self.heads_values(&table.headings[first]) {
            return Ok(None);
        }
        // A number counts even if it is no node, so that wrong ids give an error and are not read as values.
        let may_name_a_node = |cell: &str| self.names_a_node(cell) || !is_text(cell);
        let holds_nodes = width == 2 || table.rows.iter().any(|row| may_name_a_node(row.cell(first)));
        Ok(holds_nodes.then_some(first))
    }

    /// The columns to read. There is at least one.
    fn value_columns(&self, table: &Table<'_>, node_column: Option<usize>) -> Result<Vec<usize>> {
        if !self.options.columns.is_empty() {
            return self.options.columns.iter().map(|name| self.column_named(table, name)).collect();
        }
        let mut columns: Vec<usize> = (table.first_data_column()..table.headings.len()).collect();
        columns.retain(|&column| Some(column) != node_column);
        if columns.is_empty() {
            return Err(Error::input(&self.source.path, "there is no column beside the nodes"));
        }
        let has_usual_heading = |&column: &usize| self.heads_values(&table.headings[column]);
        // There may be many targets, and one called `y` may well stand beside one called `x`.
        if !matches!(self.content, Content::Targets) && columns.iter().any(has_usual_heading) {
            columns.retain(has_usual_heading);
        }
        Ok(columns)
    }

    /// For each node its row, if it has one: by the names in `node_column`, or else by order.
    fn row_of_node(
        &self,
        rows: &[Row<'_>],
        node_column: Option<usize>,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Option<usize>>> {
        let Some(node_column) = node_column else { return self.rows_in_node_order(rows.len(), notes) };
        let name_in = |row: usize| rows[row].cell(node_column);
        let node_in =
            |row: usize| self.nodes.position_near(unguard(name_in(row), self.options.raw_names), row);
        let join = Join::new((0..rows.len()).map(node_in), self.nodes.len());
        // The nodes of a bare matrix are only positions, which a table may call by any names.
        if self.nodes.is_anonymous() && join.named_nodes == 0 {
            return self.rows_in_node_order(rows.len(), notes);
        }
        if let Some(&row) = join.repeated_rows.first() {
            let message = format!("node {} is repeated; keep one row for it", quoted(name_in(row)));
            return Err(self.source.error(rows[row].start, message));
        }
        if let Some(&row) = join.unknown_rows.first() {
            if !self.options.skip_unknown_nodes {
                let names = listed(join.unknown_rows.iter().map(|&row| name_in(row)));
                let message = format!(
                    "the graph has no node {names}; spell names as the graph does, or add isolated nodes with {NODES}"
                );
                return Err(self.source.error(rows[row].start, message));
            }
            let skipped = counted(join.unknown_rows.len(), "node");
            notes.push(self.source.remark(format!("skipped {skipped} outside the graph")));
        }
        Ok(join.row_of_node)
    }

    /// Gives node i row i, which needs a row for every node.
    fn rows_in_node_order(&self, row_count: usize, notes: &mut Vec<Note>) -> Result<Vec<Option<usize>>> {
        let rows = self.nodes.rows_of_vertices(row_count).unwrap_or_else(|| (0..row_count).collect());
        if rows.len() != self.nodes.len() {
            let counts = format!("{} for {}", counted(row_count, "row"), counted(self.nodes.len(), "node"));
            let message = format!("no column names the nodes, and there are {counts}; add a column \"node\"");
            return Err(Error::input(&self.source.path, message));
        }
        notes
            .push(self.source.remark("no column names the nodes, so the rows follow the graph's node order"));
        Ok(rows.into_iter().map(Some).collect())
    }
}
