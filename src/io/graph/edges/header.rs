//! Whether an edge list has a header, and which columns hold what.

use crate::error::{Result, listed, quoted};
use crate::io::GraphOptions;
use crate::io::text::{Row, TableLayout, find_column, folded, is_missing, is_text};
use crate::note::Note;

const SOURCES: &str = "source from src node1 id1 nodea vertex1 sender origin start";
const TARGETS: &str = "target to dst dest node2 id2 nodeb vertex2 receiver recipient destination sink end";
const WEIGHTS: [&str; 5] = ["weight", "weights", "edgeweight", "value", "count"];

pub(super) struct Columns {
    pub source: usize,
    pub target: usize,
    pub weight: Option<usize>,
    pub relation: Option<usize>,
    pub time: Option<usize>,
    /// The number of cells in the header, if there is one.
    pub header: Option<usize>,
}

/// The column with the earliest of `names`, which may be followed by "id", "node" or "name".
fn usual(header: &[impl AsRef<str>], names: &str) -> Option<usize> {
    let cells: Vec<String> = header.iter().map(|cell| folded(cell.as_ref())).collect();
    let spellings =
        names.split(' ').flat_map(|name| ["", "id", "node", "nodeid", "name"].map(|suffix| (name, suffix)));
    spellings
        .into_iter()
        .find_map(|(name, suffix)| cells.iter().position(|cell| cell.strip_prefix(name) == Some(suffix)))
}

/// The columns of the source, the target and the weight, where the header has a usual name for them.
pub(crate) fn usual_columns(header: &[impl AsRef<str>]) -> [Option<usize>; 3] {
    let weight =
        WEIGHTS.iter().find_map(|name| header.iter().position(|cell| folded(cell.as_ref()) == *name));
    [usual(header, SOURCES), usual(header, TARGETS), weight]
}

/// The source and target columns that a row would name, were it the header.
pub(super) fn named_ends(row: &Row<'_>, options: &GraphOptions) -> Option<[usize; 2]> {
    let column = |given: &Option<String>, names| {
        given.as_ref().map_or_else(|| usual(&row.cells, names), |name| find_column(&row.cells, name))
    };
    Some([column(&options.source_column, SOURCES)?, column(&options.target_column, TARGETS)?])
}

/// Whether the name in one of a row's two `ends` is a node of a later row.
pub(super) fn comes_again(layout: &TableLayout<'_>, row: &Row<'_>, ends: [usize; 2]) -> Result<bool> {
    let names = ends.map(|column| row.cell(column));
    let rest = &layout.source.text.as_bytes()[row.end..];
    // A search of the raw bytes rules a header out far faster than reading the rows does.
    if !names.iter().any(|name| name.contains('"') || memchr::memmem::find(rest, name.as_bytes()).is_some()) {
        return Ok(false);
    }
    let mut rows = layout.rows(row.end);
    while let Some(later) = rows.next_row()? {
        // Files that were joined end to end repeat their header.
        let repeat =
            later.cells == row.cells && usual(&row.cells, SOURCES).and(usual(&row.cells, TARGETS)).is_some();
        if !repeat && ends.iter().any(|&column| names.contains(&later.cell(column))) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Columns {
    pub fn find(layout: &TableLayout<'_>, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Self> {
        let has_header = match options.header {
            Some(given) => given,
            None => has_header(layout, options, notes)?,
        };
        let first = &layout.sample[0];
        let given =
            |name: &Option<String>| name.as_ref().map(|name| column(layout, has_header, name)).transpose();
        let named = usual_columns(&first.cells).map(|column| column.filter(|_| has_header));
        let source = given(&options.source_column)?.or(named[0]);
        let target = given(&options.target_column)?.or(named[1]);
        let weight = match first.cell(2).starts_with('{') {
            true => Some(2),
            false => given(&options.weight_column)?.or(named[2]),
        };
        let weight = weight
            .filter(|&column| options.weight_column.is_some() || ![source, target].contains(&Some(column)));

        // What has no name takes the columns that are left, past the index that pandas and R write.
        let (relation, time) = (given(&options.relation_column)?, given(&options.time_column)?);
        let taken = [source, target, weight, relation, time];
        let mut free = (usize::from(has_header && first.cell(0).is_empty())..)
            .filter(|&column| !taken.contains(&Some(column)));
        let [source_column, target_column] =
            [source, target].map(|column| column.or_else(|| free.next()).unwrap_or(0));
        let any_named = source.or(target).is_some();
        let third = free.next().filter(|&column| !any_named && (!has_header || column < first.width()));
        let columns = Self {
            source: source_column,
            target: target_column,
            weight: weight.or(third),
            relation,
            time,
            header: has_header.then_some(first.cells.len()),
        };
        if columns.source == columns.target
            || [columns.source, columns.target].map(Some).contains(&columns.weight)
        {
            return Err(layout
                .source
                .error(first.start, "the source, the target and the weight must be different columns"));
        }
        notes.extend(columns.describe(layout, options));
        Ok(columns)
    }

    fn describe(&self, layout: &TableLayout<'_>, options: &GraphOptions) -> Option<Note> {
        let (first, weight) = (&layout.sample[0], self.weight.filter(|_| !options.unweighted));
        let unused = |&column: &usize| {
            ![Some(self.source), Some(self.target), weight, self.relation, self.time].contains(&Some(column))
        };
        if self.header.is_none() {
            let width = layout.sample.iter().map(Row::width).max().unwrap_or(0);
            let ignored: Vec<String> =
                (0..width).filter(unused).map(|column| (column + 1).to_string()).collect();
            return match ignored.as_slice() {
                [] => None,
                [only] => Some(layout.source.remark(format!("column {only} is ignored"))),
                [first, .., last] if ignored.len() > 4 => Some(layout.source.warning(layout.sample[0].start, format!(
                    "read as an edge list, so columns {first} to {last} are ignored; if it is an adjacency matrix, give --from matrix"
                ))),
                _ => Some(layout.source.remark(format!("columns {} are ignored", ignored.join(", ")))),
            };
        }
        let name = |column| quoted(first.cell(column));
        let weights =
            weight.map_or(", unweighted".into(), |column| format!(", weighted by {}", name(column)));
        let ignored: Vec<&str> = (0..first.width()).filter(unused).map(|column| first.cell(column)).collect();
        let ignored =
            if ignored.is_empty() { String::new() } else { format!("; ignored {}", listed(ignored)) };
        Some(layout.source.remark(format!(
            "edges from column {} to {}{weights}{ignored}",
            name(self.source),
            name(self.target)
        )))
    }
}

/// The column that the user gave, by its name in the header or by its number from 1.
fn column(layout: &TableLayout<'_>, has_header: bool, name: &str) -> Result<usize> {
    let first = &layout.sample[0];
    let numbered = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < first.cells.len());
    find_column(&first.cells, name).filter(|_| has_header).or_else(numbered).ok_or_else(|| {
        let message =
            format!("there is no column {}; the first row has {}", quoted(name), listed(&first.cells));
        layout.source.error(first.start, message)
    })
}

fn has_header(layout: &TableLayout<'_>, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<bool> {
    let (first, below) = (&layout.sample[0], &layout.sample[1..]);
    let mut given =
        [&options.source_column, &options.target_column, &options.weight_column].into_iter().flatten();
    if given.any(|name| name.parse::<usize>().is_err() && find_column(&first.cells, name).is_some()) {
        return Ok(true);
    }
    // Most, and not all: one bad weight should be reported on its own line, not on the header's.
    let numbers_below = |column: usize| {
        let numbers =
            below.iter().filter(|row| !is_text(row.cell(column)) && !is_missing(row.cell(column))).count();
        numbers > 0 && if column < 2 { numbers == below.len() } else { 2 * numbers >= below.len() }
    };
    if first.cell(0).is_empty() && first.filled() >= 2 && numbers_below(0) {
        return Ok(true);
    }
    let named = usual(&first.cells, SOURCES).zip(usual(&first.cells, TARGETS)).map(<[usize; 2]>::from);
    if comes_again(layout, first, named.unwrap_or([0, 1]))? {
        if named.is_some() {
            let message = "the first row is read as an edge, because one of its names comes again as a node; if it is a header, give --header";
            notes.push(layout.source.warning(first.start, message));
        }
        return Ok(false);
    }
    if named.is_some()
        || (0..first.width()).any(|column| is_text(first.cell(column)) && numbers_below(column))
    {
        return Ok(true);
    }
    if !below.is_empty() {
        let row = quoted(layout.source.line_at(first.start));
        notes.push(layout.source.warning(first.start, format!(
            "{row} is read as an edge, but may be a header, since neither name comes again; --header or --no-header settles it"
        )));
    }
    Ok(false)
}
