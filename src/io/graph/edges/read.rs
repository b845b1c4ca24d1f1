//! The steps of reading an edge list: find its table and its columns, parse the rows in parallel, join the
//! weights, number the nodes, and read any types and times.

use super::extras::Extras;
use super::header::{self, Columns};
use super::konect::{Declaration, Kind, Repeats};
use super::parse::{Parser, Part};
use super::suspect_columns::Parsed;
use super::{doubts, names};
use crate::error::{Error, Result, quoted};
use crate::graph::GraphBuilder;
use crate::io::GraphOptions;
use crate::io::graph::draft::Draft;
use crate::io::text::{Row, Separator, Source, TableLayout, is_text};
use crate::note::Note;
use crate::option::UNWEIGHTED;

/// Finds the table in a file that holds an edge list or an adjacency matrix.
pub(in crate::io::graph) fn find_table<'a>(
    source: &'a Source,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<TableLayout<'a>> {
    let is_header =
        |row: &Row<'_>| options.header != Some(false) && header::named_ends(row, options).is_some();
    // A row that starts with # is an edge if one of its ends is a node further down. But "#Nodes: 5" is
    // a comment, though 5 may well be a node.
    let is_edge = |layout: &TableLayout<'_>, row: &Row<'_>| {
        Ok(!row.cell(0).ends_with(':') && header::comes_again(layout, row, [0, 1])?)
    };
    let separator = match TableLayout::separator(source) {
        // KONECT mixes tabs and spaces freely.
        Separator::Byte(b'\t') if Declaration::of(source).is_some() => Separator::Spaces,
        other => other,
    };
    TableLayout::find(source, separator, is_header, is_edge, notes)
}

/// Whether the first row has an edge list's usual names.
pub(in crate::io::graph) fn has_usual_header(layout: &TableLayout<'_>, options: &GraphOptions) -> bool {
    header::named_ends(&layout.sample[0], options).is_some()
}

/// Reads a table as an edge list.
pub(in crate::io::graph) fn read(
    layout: &TableLayout<'_>,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let source = layout.source;
    let first = &layout.sample[0];
    let konect = Declaration::of(source);
    let kind = konect.map(|declared| declared.kind);
    let repeats = konect.map(|declared| declared.repeats);
    let bipartite = kind == Some(Kind::Bipartite);
    // With a column of times, the events themselves are wanted.
    let wants_last_state = repeats == Some(Repeats::Events)
        && options.leaves_merging_to_format()
        && options.time_column.is_none();
    let mut options = options_for(layout, options);
    // An event's sign is no weight, and is always needed.
    options.unweighted &= !wants_last_state;
    let options = &options;
    let columns = Columns::find(layout, options, notes)?;
    let start = if columns.header.is_some() { first.end } else { first.start };

    let parser = Parser::new(layout, &columns, bipartite, options)?;
    let parts = layout.in_parts(start, |rows| parser.parse(rows))?;
    if parts.iter().all(|part| part.edge_count() == 0) {
        let header = quoted(source.line_at(first.start));
        return Err(source.error(first.start, format!("there are no edges below the header {header}")));
    }
    let mut missing = MissingWeights::default();
    missing.observe(source, &parts);
    missing.check(notes)?;
    notes.extend(missing.remark_if_all(source, &columns, options));
    let mut weights = joined_weights(&parts);

    let (nodes, pairs) =
        names::number_nodes(parts.into_iter().map(|part| part.names).collect(), &source.budget)?;
    notes.extend(doubts::about_names(&nodes, source)?);
    match konect {
        Some(declared) => {
            notes.extend(declared.compare_counts(source, pairs.len(), nodes.len()));
            if wants_last_state && columns.header.is_none() {
                declared.keep_last_state(layout, &pairs, &mut weights)?;
                notes.push(source.remark("the rows add and remove edges, and the last state is read"));
            }
        }
        None => notes.extend(
            Parsed { layout, columns: &columns, pairs: &pairs, weights: &weights, options }.warning(),
        ),
    }
    notes.extend(bipartite.then(|| remark_on_sides(source)));

    let extras = Extras::read(layout, start, &columns, &pairs, options)?;
    let directed = options.directed.unwrap_or(kind == Some(Kind::Directed));
    let builder = GraphBuilder::from_parts(nodes, pairs, weights).directed(directed);
    let mut draft = Draft::from(builder).with_edge_attributes(columns.attribute_names(layout));
    if repeats == Some(Repeats::Parallel) {
        draft = draft.adding_repeats(options);
    }
    Ok(draft.after_build(|dataset| Ok(extras.add_to(dataset))))
}

pub(super) fn remark_on_sides(source: &Source) -> Note {
    source.remark("the graph is bipartite and numbers each side from 1, so the names start with L and R")
}

/// The `options`, with what the file itself settles: KONECT's have no header.
pub(super) fn options_for(layout: &TableLayout<'_>, options: &GraphOptions) -> GraphOptions {
    let mut options = options.clone();
    if Declaration::of(layout.source).is_some() && !is_text(layout.sample[0].cell(0)) {
        options.header.get_or_insert(false);
    }
    options
}

/// Some rows of a file may have weights, and others lack them. That shows only once all have been seen.
#[derive(Default)]
pub(super) struct MissingWeights {
    some_have_weights: bool,
    empty_cell: Option<Error>,
    short_row: Option<Note>,
}

impl MissingWeights {
    /// The remark that a column of weights is wanted, but has none at all.
    pub fn remark_if_all(&self, source: &Source, columns: &Columns, options: &GraphOptions) -> Option<Note> {
        let are_wanted = columns.header.is_some() && columns.weight.is_some() && !options.unweighted;
        (are_wanted && !self.some_have_weights)
            .then(|| source.remark("the column of weights is empty, so every edge has the weight 1"))
    }

    /// Takes note of the `parts` of a `source`.
    pub fn observe(&mut self, source: &Source, parts: &[Part<'_>]) {
        self.some_have_weights |= parts.iter().any(|part| part.has_weights);
        if let (None, Some(at)) = (&self.empty_cell, parts.iter().find_map(|part| part.first_empty_weight)) {
            let row = quoted(source.line_at(at));
            self.empty_cell = Some(
                source.error(at, format!("the weight of {row} is missing; fill it in, or give {UNWEIGHTED}")),
            );
        }
        if let (None, Some(at)) = (&self.short_row, parts.iter().find_map(|part| part.first_short_row)) {
            let row = quoted(source.line_at(at));
            let message = format!("{row} has no weight, though other rows do; such rows get the weight 1");
            self.short_row = Some(source.warning(at, message));
        }
    }

    /// If some rows have weights, an empty weight is an error, and a row that ends before its weight gets a warning.
    pub fn check(&mut self, notes: &mut Vec<Note>) -> Result<()> {
        if !self.some_have_weights {
            return Ok(());
        }
        notes.extend(self.short_row.take());
        self.empty_cell.take().map_or(Ok(()), Err)
    }
}

/// A weight for each edge of all the parts, or none if they are all 1.
pub(super) fn joined_weights(parts: &[Part<'_>]) -> Vec<f64> {
    let mut weights = Vec::new();
    if parts.iter().all(|part| part.weights.is_empty()) {
        return weights;
    }
    weights.reserve(parts.iter().map(Part::edge_count).sum());
    for part in parts {
        let end = weights.len() + part.edge_count();
        weights.extend_from_slice(&part.weights);
        weights.resize(end, 1.0);
    }
    weights
}
