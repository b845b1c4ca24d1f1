//! A file whose first column gives the order of a graph's nodes, and may add isolated ones.

use std::path::Path;

use foldhash::HashSet;

use crate::data::table::headings::{folded, is_place};
use crate::error::{Error, Result, counted, listed, quoted};
use crate::graph::Nodes;
use crate::io::files::budget::Budget;
use crate::io::files::input::Input;
use crate::io::text::formula::unguard;
use crate::io::text::{Row, Separator, Source, TableLayout, find_column, is_text, lines};
use crate::note::Note;

/// The usual headings of a column of nodes, [`folded`].
const HEADERS: [&str; 7] = ["node", "nodes", "nodeid", "id", "name", "vertex", "label"];
/// Further words that head such a column, unless the graph has a node of that name. So does a word that ends in one
/// of the [`HEADER_ENDINGS`].
const KINDS_OF_NODE: [&str; 16] = [
    "account", "address", "author", "city", "country", "customer", "entity", "gene", "item", "key", "member",
    "paper", "person", "product", "protein", "user",
];
const HEADER_ENDINGS: [&str; 6] = ["_id", " id", "_name", " name", "_code", " code"];
/// How many lines are looked at to tell a bare list of names from a table. A judgement.
const SAMPLE_LINES: usize = 100;
/// An estimate of the memory for a listed node without its name: in the list, in a set, and in the new graph.
const BYTES_PER_NAME: usize = 192;

/// A new order for a graph's nodes.
pub(super) struct NodeOrder {
    pub nodes: Nodes,
    /// Where each of these nodes was in the graph, or nothing for one that is added.
    pub former_positions: Vec<Option<usize>>,
}

/// Reads the list at `path`, which must hold all the graph's `known` nodes.
pub(super) fn read(
    path: &Path,
    known: &Nodes,
    raw_names: bool,
    budget: &Budget,
    notes: &mut Vec<Note>,
) -> Result<NodeOrder> {
    let source = Source::decode(Input::open_within(path, budget)?)?;
    let names = read_names(&source, known, raw_names, notes)?;
    let former_positions = match_names(&source, &names, known, notes)?;
    Ok(NodeOrder { nodes: Nodes::from_distinct(names), former_positions })
}

/// The names in the file's first column, below its header if it has one.
fn read_names(source: &Source, known: &Nodes, raw_names: bool, notes: &mut Vec<Note>) -> Result<Vec<String>> {
    let is_node = |cell: &str| known.position(unguard(cell, raw_names)).is_some();
    let is_header = |row: &Row<'_>| {
        let starts_with_heading = HEADERS.contains(&folded(row.cell(0)).as_str());
        (starts_with_heading || find_column(&row.cells, "node").is_some()) && !is_node(row.cell(0))
    };
    // In a bare list of names, "New York" is one name.
    let is_bare_list = lines(&source.text).take(SAMPLE_LINES).any(|line| is_node(line.trim()));
    let separator = if is_bare_list { Separator::NONE } else { TableLayout::separator(source) };
    let layout = TableLayout::find(source, separator, is_header, |_, row| Ok(is_node(row.cell(0))), notes)?;

    let first = &layout.sample[0];
    // pandas and R write an index column first, below an empty heading.
    let has_index = first.cell(0).is_empty();
    let mut has_header = is_header(first) || has_index;
    if !has_header && is_text(first.cell(0)) && !is_node(first.cell(0)) {
        has_header = is_heading(&layout, known, notes)?;
    }
    // A column headed `node` stands in for a first one that holds something else.
    let first_has_nodes = layout.sample.iter().any(|row| is_node(row.cell(usize::from(has_index))));
    let headed = find_column(&first.cells, "node").filter(|_| has_header && !first_has_nodes);
    let column = headed.unwrap_or(usize::from(has_index));

    let mut rows = layout.rows(if has_header { first.end } else { first.start });
    let mut names = Vec::new();
    let mut seen = HashSet::default();
    let mut meter = source.budget.meter();
    let mut bytes = 0;
    while let Some(row) = rows.next_row()? {
        let name = unguard(row.cell(column), raw_names);
        if name.is_empty() || !seen.insert(name.to_owned()) {
            let message = format!("the name {} is empty or listed twice; list each node once", quoted(name));
            return Err(source.error(row.start, message));
        }
        names.push(name.to_owned());
        bytes += BYTES_PER_NAME + 3 * name.len();
        meter.reach(bytes)?;
    }
    Ok(names)
}

/// Whether the table's first cell, a word that is no node of the graph, is a heading and not an isolated node.
/// Where nothing shows which it is, it is a node, with a warning.
fn is_heading(layout: &TableLayout<'_>, known: &Nodes, notes: &mut Vec<Note>) -> Result<bool> {
    let first = &layout.sample[0];
    let below = &layout.sample[1..];
    let word = first.cell(0);
    if known.is_anonymous() {
        // The list may name a matrix's rows, and has a header if it is one row too long for that.
        let mut rows = layout.rows(first.end);
        let mut count = 0;
        while rows.next_row()?.is_some() {
            count += 1;
        }
        return Ok(count == known.len());
    }
    let lower_case = word.to_lowercase();
    let is_usual = KINDS_OF_NODE.contains(&folded(word).trim_end_matches("id").trim_end_matches('s'))
        || KINDS_OF_NODE.contains(&lower_case.as_str())
        || HEADER_ENDINGS.iter().any(|ending| lower_case.ends_with(ending))
        || is_place(word);
    let has_digit = |name: &str| name.contains(|letter: char| letter.is_ascii_digit());
    let is_unlike_all_nodes =
        known.iter().all(|name| !is_text(name)) || (!has_digit(word) && known.iter().all(has_digit));
    let heads_numbers =
        |column| is_text(first.cell(column)) && below.iter().all(|row| !is_text(row.cell(column)));
    if is_usual || is_unlike_all_nodes || (1..first.width()).any(heads_numbers) {
        notes.push(layout.source.remark(format!("{} is read as a heading, and not as a node", quoted(word))));
        return Ok(true);
    }
    let message = format!(
        "{} has no edge, and is read as an isolated node; if it is a heading, change it to \"node\", and if not, put that above it",
        quoted(word)
    );
    notes.push(layout.source.warning(first.start, message));
    Ok(false)
}

/// The position of each name among the `known` nodes. It is an error if one of those is not named.
fn match_names(
    source: &Source,
    names: &[String],
    known: &Nodes,
    notes: &mut Vec<Note>,
) -> Result<Vec<Option<usize>>> {
    let positions: Vec<Option<usize>> =
        names.iter().enumerate().map(|(i, name)| known.position_near(name, i)).collect();
    let matched = positions.iter().flatten().count();
    if known.is_anonymous() && names.len() == known.len() && matched == 0 {
        notes.push(source.remark("these names are given to the matrix's rows, in order"));
        return Ok((0..names.len()).map(Some).collect());
    }
    if matched < known.len() {
        let present: HashSet<&str> = names.iter().map(String::as_str).collect();
        let absent = listed(known.iter().filter(|name| !present.contains(name)));
        let message = format!("the list lacks the graph's nodes {absent}; add them to its first column");
        return Err(Error::input(&source.path, message));
    }
    if names.len() > known.len() {
        let count = counted(names.len() - known.len(), "isolated node");
        let added = (0..names.len()).filter(|&i| positions[i].is_none()).map(|i| &names[i]);
        notes.push(source.remark(format!("added {count}: {}", listed(added))));
    }
    Ok(positions)
}
