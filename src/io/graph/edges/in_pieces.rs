//! Reads an edge list of any size in bounded memory, by the parser and the rules of `read`.
//!
//! The first piece of the text settles the layout and the columns. Each piece's edges go to disk as codes, since the nodes
//! can be numbered only once all names are known.

use std::path::Path;

use super::header::Columns;
use super::konect::{Declaration, Kind, Repeats};
use super::names::{AllNames, number_nodes};
use super::parse::{Parser, Part};
use super::read::{MissingWeights, has_usual_header, joined_weights, options_for, remark_on_sides};
use super::suspect_columns::Parsed;
use super::{HEADER, NO_HEADER, doubts};
use crate::error::Result;
use crate::graph::{Graph, GraphBuilder};
use crate::io::GraphOptions;
use crate::io::files::budget::Budget;
use crate::io::graph::external::EdgeSpool;
use crate::io::text::{Pieces, TableLayout};
use crate::note::Note;

/// Integers are their own codes up to the memory limit over this. Their tables then take at most a third of it.
const MEMORY_PER_INTEGER: u64 = 16;

/// Whether an edge list can be read in pieces. Events, types and times need all rows at once.
pub(in crate::io::graph) fn can_be_read_in_pieces(layout: &TableLayout<'_>, options: &GraphOptions) -> bool {
    let has_events =
        Declaration::of(layout.source).is_some_and(|declared| declared.repeats == Repeats::Events);
    !has_events && options.relation_column.is_none() && options.time_column.is_none()
}

/// The graph of an edge list, of which `layout` is the first piece. Its edges lie in scratch files in the `folder`.
pub(in crate::io::graph) fn read_in_pieces(
    layout: &TableLayout<'_>,
    pieces: &mut Pieces,
    folder: &Path,
    options: &GraphOptions,
    budget: &Budget,
    notes: &mut Vec<Note>,
) -> Result<Graph> {
    let source = layout.source;
    let konect = Declaration::of(source);
    let kind = konect.map(|declared| declared.kind);
    let options = &options_for(layout, options);
    let columns = Columns::find(layout, options, notes)?;
    let start = if columns.header.is_some() { layout.sample[0].end } else { layout.sample[0].start };
    let mut parser = Parser::new(layout, &columns, kind == Some(Kind::Bipartite), options)?;
    if konect.is_none() {
        notes.extend(suspicion(layout, start, &parser, &columns, options)?);
    }
    parser.integer_limit = (options.resources.memory_limit() / MEMORY_PER_INTEGER) as usize;

    let mut spool = EdgeSpool::new(folder)?;
    let mut names = AllNames::new(parser.integer_limit);
    let mut missing = MissingWeights::default();
    let mut spool_rows = |layout: &TableLayout<'_>, parts: Vec<Part<'_>>| -> Result<usize> {
        missing.observe(layout.source, &parts);
        for part in parts {
            let weights = joined_weights(std::slice::from_ref(&part));
            spool.append(&names.take(part.names, budget)?, &weights)?;
        }
        Ok(spool.len())
    };
    spool_rows(layout, layout.in_parts(start, |rows| parser.parse(rows))?)?;
    let mut notation = parser.notation;
    while !pieces.is_finished() {
        let piece = pieces.next_piece()?;
        let layout = layout.continued_in(&piece);
        notation = notation.after_seeing(&layout, 0, &|column| Some(column) == columns.weight)?;
        let parser = parser.continued_in(&layout, notation);
        let edges = spool_rows(&layout, layout.in_parts(0, |rows| parser.parse(rows))?)?;
        match pieces.share_given() {
            Some(share) => options.resources.report("reading the edges", share)?,
            None => options
                .resources
                .report(&format!("reading the edges: {} million so far", edges / 1_000_000), 0.0)?,
        }
    }
    missing.check(notes)?;
    notes.extend(missing.remark_if_all(source, &columns, options));
    notes.extend((kind == Some(Kind::Bipartite)).then(|| remark_on_sides(source)));

    let (nodes, node_of_code) = names.into_nodes(budget)?;
    let heading = |column: usize| layout.sample[0].cell(column);
    let is_node = |column: &usize| nodes.iter().any(|name| name == heading(*column));
    if options.header.is_none()
        && columns.header.is_some()
        && !has_usual_header(layout, options)
        && [columns.source, columns.target].iter().any(is_node)
    {
        let message = format!(
            "the first row was taken for a header, but one of its names is a node further down; {HEADER} or {NO_HEADER} settles it"
        );
        return Err(source.error(layout.sample[0].start, message));
    }
    notes.extend(doubts::about_names(&nodes, source)?);
    notes.extend(konect.and_then(|declared| declared.compare_counts(source, spool.len(), nodes.len())));
    let directed = options.directed.unwrap_or(kind == Some(Kind::Directed));
    let mut builder =
        GraphBuilder::new(nodes).directed(directed).merge(options.merge).self_loops(options.self_loops);
    if konect.is_some_and(|declared| declared.repeats == Repeats::Parallel) && options.allows_adding_repeats()
    {
        builder = builder.adding_repeats();
    }
    let renumber = move |pairs: &mut [[u32; 2]]| node_of_code.renumber(0, pairs);
    Ok(spool.into_graph(builder, renumber, budget, &options.resources)?.tell(notes))
}

/// The warning that the columns may be the wrong ones, judged from the first piece.
fn suspicion<'a>(
    layout: &'a TableLayout<'a>,
    start: usize,
    parser: &Parser<'a>,
    columns: &Columns,
    options: &GraphOptions,
) -> Result<Option<Note>> {
    let parts = layout.in_parts(start, |rows| parser.parse(rows))?;
    let weights = joined_weights(&parts);
    let (_, pairs) = number_nodes(parts.into_iter().map(|part| part.names).collect(), &layout.source.budget)?;
    Ok(Parsed { layout, columns, pairs: &pairs, weights: &weights, options }.warning())
}
