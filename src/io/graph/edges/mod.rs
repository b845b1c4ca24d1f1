//! Edge lists: `source,target[,weight]`, and the text files of SNAP, KONECT and NetworkX.

mod doubts;
mod extras;
pub(in crate::io) mod header;
mod names;

use std::borrow::Cow;

use super::draft::Draft;
use crate::error::{Result, quoted};
use crate::graph::GraphBuilder;
use crate::io::GraphOptions;
use crate::io::text::formula::unguard;
use crate::io::text::{Notation, Row, Rows, Source, TableLayout, is_text};
use crate::note::Note;
use header::Columns;
use names::Names;

/// Finds the table in a file that holds a graph.
pub(in crate::io) fn layout<'a>(
    source: &'a Source,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<TableLayout<'a>> {
    let is_header =
        |row: &Row<'_>| options.header != Some(false) && header::named_ends(row, options).is_some();
    // "#Nodes: 5" is a comment, though 5 may well be a node.
    let is_edge = |layout: &TableLayout<'_>, row: &Row<'_>| {
        Ok(!row.cell(0).ends_with(':') && header::comes_again(layout, row, [0, 1])?)
    };
    TableLayout::find(source, TableLayout::separator(source), is_header, is_edge, notes)
}

/// Whether the first row has an edge list's usual names.
pub(in crate::io) fn has_usual_header(layout: &TableLayout<'_>, options: &GraphOptions) -> bool {
    header::named_ends(&layout.sample[0], options).is_some()
}

pub(in crate::io) fn read(
    layout: &TableLayout<'_>,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let (source, first) = (layout.source, &layout.sample[0]);
    let kind = konect_kind(source);
    let columns = Columns::find(layout, options, notes)?;
    let notation = Notation::of(layout, |column| Some(column) == columns.weight)?;
    let start = if columns.header.is_some() { first.end } else { first.start };
    let reader = Reader { layout, options, columns, notation, bipartite: kind == Some("bip") };
    let parts = layout.in_parts(start, |rows| reader.part(rows))?;
    if parts.iter().all(|part| part.names.pairs.is_empty()) {
        return Err(source.error(
            first.start,
            format!("there are no edges below the header {}", quoted(source.line_at(first.start))),
        ));
    }

    let mut weights = Vec::new();
    if parts.iter().any(|part| !part.weights.is_empty()) {
        for part in &parts {
            weights.extend(
                part.weights.iter().copied().chain(std::iter::repeat(1.0)).take(part.names.pairs.len()),
            );
        }
    }
    if parts.iter().any(|part| part.weighted) {
        if let Some(at) = parts.iter().find_map(|part| part.first_empty) {
            let row = quoted(source.line_at(at));
            return Err(
                source.error(at, format!("the weight of {row} is missing; fill it in, or give --unweighted"))
            );
        }
        if let Some(at) = parts.iter().find_map(|part| part.first_short) {
            let row = quoted(source.line_at(at));
            notes.push(source.warning(
                at,
                format!("{row} has no weight, though other rows do; such rows get the weight 1"),
            ));
        }
    }
    let (nodes, pairs) = names::number_nodes(parts.into_iter().map(|part| part.names).collect());
    notes.extend(doubts::about(&nodes, source));
    if reader.bipartite {
        notes.push(
            source.remark(
                "the graph is bipartite and numbers each side from 1, so the names start with L and R",
            ),
        );
    }
    let extras = extras::read(layout, start, &reader.columns, &pairs, options)?;
    let directed = options.directed.unwrap_or(kind == Some("asym"));
    Ok(Draft::from(GraphBuilder::from_parts(nodes, pairs, weights).directed(directed)).after_build(extras))
}

/// The first field of a KONECT file's first line, which is followed by one word for the weights.
fn konect_kind(source: &Source) -> Option<&str> {
    let words: Vec<&str> = source.line_at(0).strip_prefix('%')?.split_whitespace().take(3).collect();
    let is_weights =
        |word: &str| ["weighted", "signed", "positive", "dynamic"].iter().any(|end| word.ends_with(end));
    match words[..] {
        [kind] => Some(kind),
        [kind, weights] if is_weights(weights) => Some(kind),
        _ => None,
    }
}

struct Reader<'a> {
    layout: &'a TableLayout<'a>,
    options: &'a GraphOptions,
    columns: Columns,
    notation: Notation,
    bipartite: bool,
}

/// The edges of one stretch of the file.
struct Part<'a> {
    names: Names<'a>,
    /// Up to the last that is not 1.
    weights: Vec<f64>,
    weighted: bool,
    /// The first rows whose weight is an empty cell, and that end before it.
    first_empty: Option<usize>,
    first_short: Option<usize>,
}

impl Part<'_> {
    #[inline]
    fn push(&mut self, pair: [u32; 2], weight: f64) {
        if weight != 1.0 {
            self.weights.resize(self.names.pairs.len(), 1.0);
            self.weights.push(weight);
        }
        self.names.pairs.push(pair);
    }
}

/// Two integers and, if there are three `cells`, a weight, with nothing else between them. Nearly
/// all rows of a large file are like this, and reading them needs no cutting into cells.
#[inline]
fn plain_edge(
    names: &Names<'_>,
    line: &[u8],
    stops: [u8; 2],
    cells: usize,
) -> Option<(([u32; 2], f64), usize)> {
    let next_cell =
        |end: usize| line.get(end).filter(|&&byte| byte == stops[0] || byte == stops[1]).map(|_| end + 1);
    let (source, end) = names.leading_integer(line)?;
    let start = next_cell(end)?;
    let (target, length) = names.leading_integer(&line[start..])?;
    if cells == 2 {
        return Some((([source, target], 1.0), start + length));
    }
    let start = next_cell(start + length)?;
    let (weight, length) = fast_float2::parse_partial::<f64, _>(&line[start..]).ok()?;
    weight.is_finite().then_some((([source, target], weight), start + length))
}

impl<'a> Reader<'a> {
    fn part(&self, mut rows: Rows<'a>) -> Result<Part<'a>> {
        let names = Names::new(self.layout.source.text.len());
        let mut part =
            Part { names, weights: Vec::new(), weighted: false, first_empty: None, first_short: None };
        let Columns { source, target, weight, header, .. } = self.columns;
        let weighted = weight.is_some() && self.layout.sample.iter().any(|row| row.width() > 2);
        let plain = (source, target) == (0, 1)
            && weight.is_none_or(|column| column == 2)
            && !self.bipartite
            && self.notation.is_plain();
        let cells = if weighted { 3 } else { 2 };
        loop {
            // The first row that lacks a weight takes the full path, which records it.
            while plain
                && (weighted || weight.is_none() || part.first_short.or(part.first_empty).is_some())
                && let Some((pair, weight)) =
                    rows.next_plain(|line, stops| plain_edge(&part.names, line, stops, cells))
            {
                part.weighted |= weighted && !self.options.unweighted;
                part.push(pair, if self.options.unweighted && weight != 0.0 { 1.0 } else { weight });
            }
            let Some(row) = rows.next_row()? else { return Ok(part) };
            if row.cell(source).is_empty()
                || row.cell(target).is_empty()
                || header.is_some_and(|count| row.width() > count)
            {
                return Err(self.layout.source.error(row.start, self.shape_fault(row)));
            }
            if header.is_some()
                && row.cell(source) == self.layout.sample[0].cell(source)
                && row.cells == self.layout.sample[0].cells
            {
                continue;
            }
            let mut value = 1.0;
            match weight.map(|column| row.cells.get(column)) {
                Some(Some(cell)) if !cell.is_empty() => {
                    part.weighted = !self.options.unweighted;
                    value = self.weight(cell).map_err(|fault| self.layout.source.error(row.start, fault))?;
                }
                Some(None) if header.is_none() => _ = part.first_short.get_or_insert(row.start),
                Some(_) => _ = part.first_empty.get_or_insert(row.start),
                None => {}
            }
            let pair = [
                part.names.code(self.name(&row.cells[source], 'L')),
                part.names.code(self.name(&row.cells[target], 'R')),
            ];
            part.push(pair, value);
        }
    }

    #[inline]
    fn name(&self, cell: &Cow<'a, str>, side: char) -> Cow<'a, str> {
        match cell {
            _ if self.bipartite => format!("{side}{cell}").into(),
            Cow::Borrowed(cell) => unguard(cell, self.options.raw_names).into(),
            Cow::Owned(cell) => unguard(cell, self.options.raw_names).to_owned().into(),
        }
    }

    #[inline]
    fn weight(&self, cell: &str) -> Result<f64, String> {
        let key = self.options.weight_column.as_deref().unwrap_or("weight");
        let cell = if cell.starts_with('{') { attribute(cell, key).unwrap_or("1") } else { cell };
        match self.notation.parse(cell) {
            // A weight of 0 says that there is no edge, whether or not weights are wanted.
            weight if self.options.unweighted => Ok(if weight == Some(0.0) { 0.0 } else { 1.0 }),
            Some(weight) => Ok(weight),
            None if self.columns.header.is_none()
                && cell == self.layout.sample[0].cell(2)
                && is_text(cell) =>
            {
                Err(format!(
                    "the weight {}; correct it, give --header if this row is one, or give --unweighted",
                    self.notation.fault(cell)
                ))
            }
            None => Err(format!(
                "the weight {}; correct it, choose another column with --weight-column, or give --unweighted",
                self.notation.fault(cell)
            )),
        }
    }

    fn shape_fault(&self, row: &Row<'_>) -> String {
        let line = quoted(self.layout.source.line_at(row.start));
        match self.columns.header {
            Some(count) if row.width() > count => format!(
                "{line} has {} cells and the header {count}; put names with separators in quotes, and use decimal points",
                row.width()
            ),
            _ if row.cells.len() == 1 => format!(
                "{line} has one cell, but an edge needs a source and a target; add one, or start the line with \"# \" to skip it"
            ),
            _ => format!(
                "{line} has an empty name; fill it in, or remove the row and list isolated nodes with --nodes"
            ),
        }
    }
}

/// The value of `key` in a Python dictionary, such as NetworkX writes after an edge.
fn attribute<'a>(dictionary: &'a str, key: &str) -> Option<&'a str> {
    let (_, rest) = dictionary
        .split_once(&format!("'{key}':"))
        .or_else(|| dictionary.split_once(&format!("\"{key}\":")))?;
    let value = rest.split([',', '}']).next()?.trim();
    // NumPy's scalars print as np.float64(0.5).
    let inside_call = value.strip_suffix(')').and_then(|call| Some(call.split_once('(')?.1));
    Some(inside_call.unwrap_or(value).trim_matches(['\'', '"']))
}
