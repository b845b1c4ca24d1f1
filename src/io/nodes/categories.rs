//! A word for some of the nodes: their labels, or their parts in a split.

use std::path::Path;

use super::attributes::Origin;
use crate::data::{Labels, Part, Split};
use crate::error::{Error, Result, counted, file_name, listed, quoted};
use crate::graph::Nodes;
use crate::io::SignalOptions;
use crate::io::array::npy;
use crate::io::text::formula::unguard;
use crate::io::text::{Row, Source, TableLayout, find_column, folded, is_missing, is_text};
use crate::note::{Note, Noted};

const NODE: [&str; 6] = ["node", "nodeid", "id", "name", "graph", "signal"];
const LABEL: [&str; 9] =
    ["label", "labels", "class", "category", "target", "y", "community", "cluster", "group"];
const SPLIT: [&str; 4] = ["split", "part", "set", "subset"];

/// Reads `node,label`. Unlabelled nodes are absent, or have an empty cell.
pub fn read_labels(path: impl AsRef<Path>, nodes: &Nodes) -> Result<Labels> {
    Ok(read_labels_with(path, nodes, &SignalOptions::default())?.value)
}

/// Reads labels, and says what was assumed about the file. `options.columns` may name their column.
pub fn read_labels_with(
    path: impl AsRef<Path>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Labels>> {
    labels_from(Origin::find(path.as_ref(), nodes.len(), options)?, nodes, options)
}

pub(in crate::io) fn labels_from(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Labels>> {
    one_column(origin, nodes, options, &LABEL)
}

/// Reads `node,graph`, for [`Dataset::with_graphs`](crate::nn::Dataset::with_graphs).
pub fn read_membership(path: impl AsRef<Path>, nodes: &Nodes) -> Result<Labels> {
    Ok(read_membership_with(path, nodes, &SignalOptions::default())?.value)
}

/// [`read_membership`] with options, and with what was assumed about the file.
pub fn read_membership_with(
    path: impl AsRef<Path>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Labels>> {
    graphs_from(Origin::find(path.as_ref(), nodes.len(), options)?, nodes, options)
}

pub(in crate::io) fn graphs_from(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Labels>> {
    one_column(origin, nodes, options, &["graph", "graphid"])
}

fn one_column(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
    usual: &[&str],
) -> Result<Noted<Labels>> {
    let (path, mut notes) = (&origin.path().to_owned(), Vec::new());
    let mut columns = read(origin, nodes, options, &|name| usual.contains(&name), &mut notes)?;
    if columns.len() > 1 {
        let names = listed(columns.iter().map(|column| &column.name));
        return Err(Error::input(
            path,
            format!("any of {names} may hold the labels; choose with --label-column"),
        ));
    }
    let value = labels(columns.remove(0).cells);
    if value.classes().is_empty() {
        return Err(Error::input(path, "no node has a label"));
    }
    let spellings: foldhash::HashSet<String> =
        value.classes().iter().map(|class| class.to_lowercase()).collect();
    if spellings.len() < value.classes().len() {
        notes.push(Note::warning(format!(
            "{}: some labels differ only in letter case, and are different classes",
            file_name(path)
        )));
    }
    Ok(Noted { value, notes })
}

/// pandas writes 1 as `1.0` once a column has a gap.
fn labels(cells: impl IntoIterator<Item = Option<impl AsRef<str>>>) -> Labels {
    let whole = |cell: &str| {
        cell.strip_suffix(".0").filter(|digits| digits.parse::<i64>().is_ok()).map(str::to_owned)
    };
    Labels::new(
        cells
            .into_iter()
            .map(|cell| cell.map(|cell| whole(cell.as_ref()).unwrap_or_else(|| cell.as_ref().into()))),
    )
}

/// Reads `node,split` with `train`, `validation` or `test`. Each further column is another split.
pub fn read_splits(path: impl AsRef<Path>, nodes: &Nodes) -> Result<Vec<Split>> {
    Ok(read_splits_with(path, nodes, &SignalOptions::default())?.value)
}

/// Reads splits, and says what was assumed about the file.
pub fn read_splits_with(
    path: impl AsRef<Path>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Vec<Split>>> {
    splits_from(Origin::find(path.as_ref(), nodes.len(), options)?, nodes, options)
}

pub(in crate::io) fn splits_from(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
) -> Result<Noted<Vec<Split>>> {
    let (path, mut notes) = (&origin.path().to_owned(), Vec::new());
    let is_usual = |name: &str| SPLIT.contains(&name.trim_end_matches(char::is_numeric));
    let columns = read(origin, nodes, options, &is_usual, &mut notes)?;
    let splits =
        columns.iter().map(|column| split(&column.cells, nodes).map_err(|fault| Error::input(path, fault)));
    Ok(Noted { value: splits.collect::<Result<_>>()?, notes })
}

fn split(cells: &[Option<String>], nodes: &Nodes) -> Result<Split, String> {
    let part = |(cell, node): (&Option<String>, &str)| match cell.as_deref().map(str::to_lowercase).as_deref()
    {
        None => Ok(None),
        Some("train" | "training") => Ok(Some(Part::Train)),
        Some("validation" | "valid" | "val" | "dev") => Ok(Some(Part::Validation)),
        Some("test" | "testing") => Ok(Some(Part::Test)),
        Some(other) => Err(format!(
            "node {} is in {}, which is not train, validation or test",
            quoted(node),
            quoted(other)
        )),
    };
    Ok(Split::new(cells.iter().zip(nodes.iter()).map(part).collect::<Result<Vec<_>, _>>()?))
}

struct Column {
    name: String,
    /// For each node.
    cells: Vec<Option<String>>,
}

/// The columns that `options` name, or else those with a usual name, or else all but the nodes'.
fn read(
    origin: Origin<'_>,
    nodes: &Nodes,
    options: &SignalOptions,
    is_usual: &dyn Fn(&str) -> bool,
    notes: &mut Vec<Note>,
) -> Result<Vec<Column>> {
    let path = &origin.path().to_owned();
    let mut input = match origin {
        Origin::File(input) => input,
        Origin::Attributes(_, columns) => {
            let cells = |cells: Vec<Option<&str>>| {
                cells.into_iter().map(|cell| cell.filter(|cell| !is_missing(cell)).map(Into::into)).collect()
            };
            return Ok(columns
                .into_iter()
                .map(|own| Column { name: own.name.into(), cells: cells(own.cells) })
                .collect());
        }
    };
    if input.starts_with(npy::MAGIC)? {
        return from_array(path, &input.into_bytes()?, nodes, notes);
    }
    let source = Source::decode(input)?;
    let node = |cell: &str| nodes.position(unguard(cell, options.raw_names));
    let is_name = |cell: &str| NODE.contains(&folded(cell).as_str()) || is_usual(&folded(cell));
    let is_header = |row: &Row<'_>| node(row.cell(0)).is_none() && row.cells.iter().any(|cell| is_name(cell));
    let layout = TableLayout::find(
        &source,
        TableLayout::separator(&source),
        is_header,
        |_, row| Ok(node(row.cell(0)).is_some()),
        notes,
    )?;
    let mut rows = layout.rows(layout.sample[0].start).take(usize::MAX)?;
    let width = layout.sample.iter().map(Row::width).max().unwrap_or(0).min(rows[0].cells.len());
    if let Some(row) = rows.iter().find(|row| row.width() > width) {
        let line = quoted(source.line_at(row.start));
        return Err(source.error(
            row.start,
            format!("{line} has more cells than the first row; put names with separators in quotes"),
        ));
    }

    let first = rows[0].clone();
    let comes_again = rows[1..].iter().any(|row| row.cell(width - 1) == first.cell(width - 1));
    let headed = options.header.unwrap_or_else(|| match width {
        1 => rows.len() != nodes.len() && !comes_again,
        _ => {
            !comes_again
                && (is_header(&first)
                    || first.cells.iter().take(2).all(|cell| node(cell).is_none())
                    || first.cell(0).is_empty())
        }
    });
    rows.drain(..usize::from(headed));
    let names: Vec<String> =
        (0..width).map(|j| if headed { first.cell(j).into() } else { format!("x{j}") }).collect();
    let named = |name: &String| {
        let fault =
            || format!("there is no column {}; the first row has {}", quoted(name), listed(&first.cells));
        find_column(&names, name).ok_or_else(|| source.error(first.start, fault()))
    };
    // pandas and R number the rows in an unnamed column.
    let index = usize::from(width > 2 && names[0].is_empty());
    let usual_key = NODE.iter().find_map(|key| names.iter().position(|name| folded(name) == *key));
    let first_holds_nodes =
        || rows.iter().any(|row| node(row.cell(index)).is_some() || !is_text(row.cell(index)));
    let key = match options.node_column.as_ref().map(named) {
        Some(Ok(key)) => Some(key),
        Some(Err(error)) if headed && usual_key.is_none() => return Err(error),
        _ if width == 1 => None,
        _ => usual_key.or_else(|| {
            (!is_usual(&folded(&names[index])) && (width == 2 || first_holds_nodes())).then_some(index)
        }),
    };
    let others = || (index..width).filter(|&j| Some(j) != key);
    let mut chosen: Vec<usize> = options.columns.iter().map(named).collect::<Result<_>>()?;
    if chosen.is_empty() {
        chosen = others().filter(|&j| is_usual(&folded(&names[j]))).collect();
    }
    if chosen.is_empty() {
        chosen = others().collect();
    }
    if chosen.is_empty() {
        return Err(Error::input(path, "there is no column beside the nodes"));
    }

    let places = join(&source, &rows, key, nodes, options, notes)?;
    let cell = |row: &Option<usize>, j| Some(rows[(*row)?].cell(j)).filter(|cell| !is_missing(cell));
    let column = |&j: &usize| Column {
        name: names[j].clone(),
        cells: places.iter().map(|row| Some(unguard(cell(row, j)?, options.raw_names).into())).collect(),
    };
    Ok(chosen.iter().map(column).collect())
}

/// For each node its row, by the names in column `key` or else by order.
fn join(
    source: &Source,
    rows: &[Row<'_>],
    key: Option<usize>,
    nodes: &Nodes,
    options: &SignalOptions,
    notes: &mut Vec<Note>,
) -> Result<Vec<Option<usize>>> {
    let node =
        |(i, row): (usize, &Row<'_>)| nodes.position_near(unguard(row.cell(key?), options.raw_names), i);
    let named: Vec<Option<usize>> = rows.iter().enumerate().map(node).collect();
    let Some(key) = key.filter(|_| !nodes.is_anonymous() || named.iter().any(Option::is_some)) else {
        if rows.len() != nodes.len() {
            let counts = format!("{} for {}", counted(rows.len(), "row"), counted(nodes.len(), "node"));
            return Err(Error::input(
                &source.path,
                format!("no column names the nodes, and there are {counts}; add a column \"node\""),
            ));
        }
        notes.push(source.remark("no column names the nodes, so the rows follow the graph's node order"));
        return Ok((0..rows.len()).map(Some).collect());
    };
    let mut places = vec![None; nodes.len()];
    for (i, (row, node)) in rows.iter().zip(&named).enumerate() {
        if node.is_some_and(|node| places[node].replace(i).is_some()) {
            return Err(source.error(
                row.start,
                format!("node {} is repeated; keep one row for it", quoted(row.cell(key))),
            ));
        }
    }
    let unknown = || rows.iter().zip(&named).filter(|(_, node)| node.is_none()).map(|(row, _)| row);
    match unknown().next() {
        None => {}
        Some(_) if options.skip_unknown_nodes => {
            notes.push(
                source.remark(format!("skipped {} outside the graph", counted(unknown().count(), "node"))),
            );
        }
        Some(first) => {
            let names = listed(unknown().map(|row| row.cell(key)));
            let remedy = "spell names as the graph does, or add isolated nodes with --nodes";
            return Err(source.error(first.start, format!("the graph has no node {names}; {remedy}")));
        }
    }
    Ok(places)
}

/// A number for each node, or a one-hot row.
fn from_array(path: &Path, bytes: &[u8], nodes: &Nodes, notes: &mut Vec<Note>) -> Result<Vec<Column>> {
    let array = npy::from_bytes::<f64>(path, bytes, &Default::default())?;
    if array.nrows() != nodes.len() {
        return Err(Error::input(
            path,
            format!("the array has {} rows, but the graph has {} nodes", array.nrows(), nodes.len()),
        ));
    }
    let cell = |i: usize| {
        let mut ones = array.row(i).iter().enumerate().filter(|entry| *entry.1 != 0.0);
        match (ones.next(), ones.next()) {
            _ if array.ncols() == 1 => {
                Ok(Some(array[(i, 0)]).filter(|value| !value.is_nan()).map(|value| value.to_string()))
            }
            (class, None) => Ok(class.map(|class| class.0.to_string())),
            _ => Err(Error::input(path, format!("row {i} is neither one number nor one-hot"))),
        }
    };
    notes.push(Note::remark(format!(
        "{}: an array has no names, so its rows follow the graph's node order",
        file_name(path)
    )));
    Ok(vec![Column { name: "x0".into(), cells: (0..nodes.len()).map(cell).collect::<Result<_>>()? }])
}
