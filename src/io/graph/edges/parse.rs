//! Parses the rows of an edge list into coded names and weights.
//!
//! Nearly all rows of a large file are two integers and perhaps a weight. Such *plain* rows are read straight from
//! the bytes. Any other row is cut into cells, which handles quotes, comments, names and errors.

use std::borrow::Cow;

use super::HEADER;
use super::header::Columns;
use super::names::Names;
use crate::error::{Result, quoted};
use crate::io::GraphOptions;
use crate::io::graph::entries::Entries;
use crate::io::text::formula::unguard;
use crate::io::text::{Notation, Row, Rows, TableLayout, is_text};
use crate::option::{NODES, UNWEIGHTED, WEIGHT_COLUMN};

/// How many plain rows are read between two looks at the memory. A judgement: they take about a megabyte.
const PLAIN_ROWS_AT_ONCE: usize = 1 << 16;

/// An edge, with its source and target as codes of [`Names`].
struct Edge {
    ends: [u32; 2],
    weight: f64,
}

/// The edges of one thread's share of the file.
pub(super) struct Part<'a> {
    /// The edges' ends.
    pub names: Names<'a>,
    /// The weights up to the last that is not 1.
    pub weights: Vec<f64>,
    /// Some row has a weight, and weights are wanted.
    pub has_weights: bool,
    /// Where the first row starts whose weight is an empty cell.
    pub first_empty_weight: Option<usize>,
    /// Where the first row starts that ends before its weight, in a file without a header.
    pub first_short_row: Option<usize>,
}

impl Part<'_> {
    fn new(integer_limit: usize) -> Self {
        Self {
            names: Names::new(integer_limit),
            weights: Vec::new(),
            has_weights: false,
            first_empty_weight: None,
            first_short_row: None,
        }
    }

    pub fn edge_count(&self) -> usize {
        self.names.pairs.len()
    }

    #[inline]
    fn push(&mut self, edge: Edge) {
        if edge.weight != 1.0 {
            self.weights.resize(self.names.pairs.len(), 1.0);
            self.weights.push(edge.weight);
        }
        self.names.pairs.push(edge.ends);
    }

    /// An estimate of the memory that it takes. The weights are copied when the parts are joined, as are most pairs.
    #[inline]
    fn bytes(&self) -> usize {
        Entries::BYTES_EACH * self.edge_count() + size_of_val(&self.weights[..]) + self.names.text_bytes()
    }

    /// Whether some row was found to lack its weight.
    fn lacks_a_weight(&self) -> bool {
        self.first_empty_weight.is_some() || self.first_short_row.is_some()
    }
}

/// What is known about an edge list before its rows are read. All threads share it.
pub(super) struct Parser<'a> {
    layout: &'a TableLayout<'a>,
    columns: &'a Columns,
    /// The sources and the targets are different nodes, even where their names are the same.
    bipartite: bool,
    options: &'a GraphOptions,
    /// How the weights are written.
    pub notation: Notation,
    /// Integers from here on count as text.
    pub integer_limit: usize,
}

impl<'a> Parser<'a> {
    pub fn new(
        layout: &'a TableLayout<'a>,
        columns: &'a Columns,
        bipartite: bool,
        options: &'a GraphOptions,
    ) -> Result<Self> {
        let notation = Notation::of(layout, |column| Some(column) == columns.weight)?;
        let integer_limit = Names::integer_limit_for(layout.source.text.len());
        Ok(Self { layout, columns, bipartite, options, notation, integer_limit })
    }

    /// The parser for a later piece of the file, which has this `layout` and this `notation`.
    pub fn continued_in<'b>(&self, layout: &'b TableLayout<'b>, notation: Notation) -> Parser<'b>
    where
        'a: 'b,
    {
        let Self { columns, bipartite, options, integer_limit, .. } = *self;
        Parser { layout, columns, bipartite, options, notation, integer_limit }
    }

    /// Parses one thread's share of the rows.
    pub fn parse(&self, mut rows: Rows<'a>) -> Result<Part<'a>> {
        let mut part = Part::new(self.integer_limit);
        let allows_plain_rows = self.allows_plain_rows();
        let has_weight_column = self.columns.weight.is_some();
        let sample_has_weights = has_weight_column && self.layout.sample.iter().any(|row| row.width() > 2);
        // Weights may yet turn up below the sample. A message must then name the first row without one,
        // so that row is cut into cells, which records it.
        let must_record_a_row = has_weight_column && !sample_has_weights;
        let mut meter = self.layout.source.budget.meter();
        loop {
            if allows_plain_rows && (!must_record_a_row || part.lacks_a_weight()) {
                self.parse_plain_rows(&mut rows, sample_has_weights, &mut part);
            }
            meter.reach(part.bytes())?;
            let Some(row) = rows.next_row()? else { return Ok(part) };
            self.parse_row(row, &mut part)?;
        }
    }

    /// Whether the columns are in their usual order, and names and numbers can be taken as they stand.
    fn allows_plain_rows(&self) -> bool {
        let Columns { source, target, weight, .. } = *self.columns;
        let is_usual_order = source == 0 && target == 1 && weight.is_none_or(|column| column == 2);
        is_usual_order && !self.bipartite && self.notation.is_plain()
    }

    /// Parses rows for as long as they are plain, up to [`PLAIN_ROWS_AT_ONCE`]. Either all of those have a weight, or none has.
    #[inline]
    fn parse_plain_rows(&self, rows: &mut Rows<'a>, weighted: bool, part: &mut Part<'a>) {
        let unweighted = self.options.unweighted;
        for _ in 0..PLAIN_ROWS_AT_ONCE {
            let Some(mut edge) =
                rows.next_plain(|text, stops| plain_edge(&part.names, text, stops, weighted))
            else {
                return;
            };
            if unweighted && edge.weight != 0.0 {
                edge.weight = 1.0;
            }
            part.has_weights |= weighted && !unweighted;
            part.push(edge);
        }
    }

    /// Adds the edge of a row that has been cut into cells.
    #[inline]
    fn parse_row(&self, row: &Row<'a>, part: &mut Part<'a>) -> Result<()> {
        let Columns { source, target, header, .. } = *self.columns;
        let is_wider_than_header = header.is_some_and(|cells| row.width() > cells);
        if row.cell(source).is_empty() || row.cell(target).is_empty() || is_wider_than_header {
            return Err(self.layout.source.error(row.start, self.shape_fault(row)));
        }
        // Files that were joined end to end repeat their header. One cell is compared first, which is quicker.
        let first = &self.layout.sample[0];
        if header.is_some() && row.cell(source) == first.cell(source) && row.cells == first.cells {
            return Ok(());
        }
        let weight = self.row_weight(row, part)?;
        let source_code = part.names.code(self.name(&row.cells[source], 'L'));
        let target_code = part.names.code(self.name(&row.cells[target], 'R'));
        part.push(Edge { ends: [source_code, target_code], weight });
        Ok(())
    }

    /// A row's weight, or 1 if it has none. The `part` records which of the two it was.
    #[inline]
    fn row_weight(&self, row: &Row<'_>, part: &mut Part<'_>) -> Result<f64> {
        let Some(column) = self.columns.weight else { return Ok(1.0) };
        let cell = row.cell(column);
        if !cell.is_empty() {
            part.has_weights = !self.options.unweighted;
            return self.parse_weight(cell).map_err(|fault| self.layout.source.error(row.start, fault));
        }
        if column >= row.cells.len() && self.columns.header.is_none() {
            part.first_short_row.get_or_insert(row.start);
        } else {
            part.first_empty_weight.get_or_insert(row.start);
        }
        Ok(1.0)
    }

    /// The node's name in a cell. In a bipartite graph, the letter of its `side` is put in front.
    #[inline]
    fn name(&self, cell: &Cow<'a, str>, side: char) -> Cow<'a, str> {
        if self.bipartite {
            return format!("{side}{cell}").into();
        }
        match cell {
            Cow::Borrowed(cell) => unguard(cell, self.options.raw_names).into(),
            Cow::Owned(cell) => unguard(cell, self.options.raw_names).to_owned().into(),
        }
    }

    /// The weight in a cell that holds a number, or a dictionary such as `{'weight': 2}`.
    #[inline]
    fn parse_weight(&self, mut cell: &str) -> Result<f64, String> {
        if cell.starts_with('{') {
            let key = self.options.weight_column.as_deref().unwrap_or("weight");
            cell = dictionary_value(cell, key).unwrap_or("1");
        }
        let weight = self.notation.parse(cell);
        if self.options.unweighted {
            // A weight of 0 says that there is no edge, whether or not weights are wanted.
            return Ok(if weight == Some(0.0) { 0.0 } else { 1.0 });
        }
        weight.ok_or_else(|| self.weight_fault(cell))
    }

    /// Why a cell is no weight, and what to do about it.
    fn weight_fault(&self, cell: &str) -> String {
        let may_be_header =
            self.columns.header.is_none() && cell == self.layout.sample[0].cell(2) && is_text(cell);
        let remedy = if may_be_header {
            format!("give {HEADER} if this row is one")
        } else {
            format!("choose another column with {WEIGHT_COLUMN}")
        };
        format!("the weight {}; correct it, {remedy}, or give {UNWEIGHTED}", self.notation.fault(cell))
    }

    /// Why a row with too many cells, too few or an empty name is no edge, and what to do about it.
    fn shape_fault(&self, row: &Row<'_>) -> String {
        let line = quoted(self.layout.source.line_at(row.start));
        if let Some(header_cells) = self.columns.header
            && row.width() > header_cells
        {
            format!(
                "{line} has {} cells and the header {header_cells}; \
                 put names with separators in quotes, and use decimal points",
                row.width()
            )
        } else if row.cells.len() == 1 {
            format!(
                "{line} has one cell, but an edge needs a source and a target; \
                 add one, or start the line with \"# \" to skip it"
            )
        } else {
            format!(
                "{line} has an empty name; fill it in, or remove the row and list isolated nodes with {NODES}"
            )
        }
    }
}

/// The edge that `text` starts with, and its length in bytes, if it is two integers and, if `weighted`, a finite
/// number. Exactly one of the `stops` must stand between them.
#[inline]
fn plain_edge(names: &Names<'_>, text: &[u8], stops: [u8; 2], weighted: bool) -> Option<(Edge, usize)> {
    let after_separator = |at: usize| {
        let byte = *text.get(at)?;
        (byte == stops[0] || byte == stops[1]).then_some(at + 1)
    };
    let (source, source_length) = names.leading_integer(text)?;
    let target_start = after_separator(source_length)?;
    let (target, target_length) = names.leading_integer(&text[target_start..])?;
    let target_end = target_start + target_length;
    let ends = [source, target];
    if !weighted {
        return Some((Edge { ends, weight: 1.0 }, target_end));
    }
    let weight_start = after_separator(target_end)?;
    let (weight, weight_length) = fast_float2::parse_partial::<f64, _>(&text[weight_start..]).ok()?;
    weight.is_finite().then_some((Edge { ends, weight }, weight_start + weight_length))
}

/// The value of `key` in a Python dictionary, such as NetworkX writes after an edge.
fn dictionary_value<'a>(dictionary: &'a str, key: &str) -> Option<&'a str> {
    let (_, after_key) = dictionary
        .split_once(&format!("'{key}':"))
        .or_else(|| dictionary.split_once(&format!("\"{key}\":")))?;
    let mut value = after_key.split([',', '}']).next()?.trim();
    // NumPy's scalars print as np.float64(0.5).
    if let Some(call) = value.strip_suffix(')')
        && let Some((_, argument)) = call.split_once('(')
    {
        value = argument;
    }
    Some(value.trim_matches(['\'', '"']))
}
