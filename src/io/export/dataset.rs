//! Writes a data set as a folder of CSV files.

use std::path::Path;

use super::table::{Cell, Table, TableOptions};
use crate::data::{Column, Dataset, Examples, Features, Labels, Part, Split, Targets, Task};
use crate::error::{Error, Result, file_name};
use crate::graph::Nodes;
use crate::io::datasets::tables::{
    EDGES_FILE, FEATURES_FILE, GRAPHS_FILE, LABELS_FILE, SIGNALS_FILE, SPLIT_FILE, TAGS_FILE, TARGETS_FILE,
};
use crate::note::Note;
use crate::option::DIRECTED;

/// The nodes' attributes. They are written for the user's sake, and are not read back with the data set.
const ATTRIBUTES_FILE: &str = "nodes.csv";

/// All the files that a folder may get.
pub(in crate::io) const DATASET_FILES: [&str; 9] = [
    EDGES_FILE,
    FEATURES_FILE,
    LABELS_FILE,
    TAGS_FILE,
    TARGETS_FILE,
    SPLIT_FILE,
    GRAPHS_FILE,
    SIGNALS_FILE,
    ATTRIBUTES_FILE,
];

/// Writes a data set into a folder, which is made if need be, as CSV files that [`read_dataset`](crate::io::read_dataset)
/// reads back: `edges.csv`, and as far as it has them `features.csv`, `labels.csv`, `split.csv` and more.
pub fn write_dataset(
    folder: impl AsRef<Path>,
    dataset: &Dataset,
    options: &TableOptions,
) -> Result<Vec<Note>> {
    write_folder(folder.as_ref(), dataset, options)
}

fn write_folder(folder: &Path, dataset: &Dataset, options: &TableOptions) -> Result<Vec<Note>> {
    let nodes = dataset.graph().nodes();
    let examples = dataset.examples();
    // The header of the column that names the examples: `node`, `graph`, `signal` or `edge`.
    let example_header = dataset.task().name().trim_end_matches('s');
    let attributes = dataset.attributes().columns(nodes.len());
    // The labels of edges are the signs of their weights, which the edge list already has.
    let labels = if dataset.task() == Task::Edges { None } else { dataset.labels() };
    let signals_as_columns = match &dataset.examples {
        Examples::Signals(names, values) => Some(values.transposed().with_names(names.iter())?),
        _ => None,
    };
    let tables = [
        (FEATURES_FILE, dataset.features().map(|features| table_of_numbers(nodes, features, "x"))),
        (LABELS_FILE, labels.map(|labels| table_of_labels([example_header, "label"], &examples, labels))),
        (TAGS_FILE, dataset.tags().map(|tags| table_of_numbers(nodes, tags, "label"))),
        (TARGETS_FILE, dataset.targets().map(|targets| table_of_targets(example_header, &examples, targets))),
        (SPLIT_FILE, table_of_splits(example_header, &examples, dataset.splits())),
        (GRAPHS_FILE, dataset.membership().map(|graphs| table_of_labels(["node", "graph"], nodes, graphs))),
        (SIGNALS_FILE, signals_as_columns.as_ref().map(|signals| table_of_numbers(nodes, signals, ""))),
        (ATTRIBUTES_FILE, table_of_attributes(nodes, &attributes)),
    ];
    for (name, table) in &tables {
        if table.is_none() && folder.join(name).exists() {
            let message =
                format!("{name} would pass for a part of this data set; move it, or name another folder");
            return Err(Error::input(folder, message));
        }
    }

    std::fs::create_dir_all(folder).map_err(|error| Error::io(folder, error))?;
    let mut notes = table_of_edges(dataset).save(folder.join(EDGES_FILE), options)?;
    for (name, table) in &tables {
        if let Some(table) = table {
            notes.extend(table.save(folder.join(name), options)?);
        }
    }
    notes.dedup();
    notes.extend(notes_on_reading_back(folder, dataset));
    Ok(notes)
}

/// What the user must know about the data set that its files do not say.
fn notes_on_reading_back(folder: &Path, dataset: &Dataset) -> Vec<Note> {
    let mut notes = Vec::new();
    let is_read_as_directed = dataset.relations.is_some() || dataset.task() == Task::Edges;
    if dataset.graph().is_directed() && !is_read_as_directed {
        let folder = file_name(folder);
        notes.push(Note::remark(format!("{folder}: give {DIRECTED} to read the edges with their direction")));
    }
    if let Some(reason) = dataset.incomplete() {
        notes.push(Note::warning(reason));
    }
    notes
}

/// The edge list, with the edges' times or types if they have any.
fn table_of_edges(dataset: &Dataset) -> Table<'_> {
    let name = |node: u32| Cell::text(dataset.graph().nodes().name(node as usize));
    if let Examples::Edges(edges, _) = &dataset.examples {
        return Table::new(["source", "target", "weight", "time", "snapshot"], edges.len(), move |i, row| {
            let edge = edges[i];
            row.extend(edge.ends.map(name));
            row.push(Cell::Number(edge.weight));
            row.push(Cell::Number(edge.time));
            row.push(Cell::Number(edge.snapshot.into()));
        });
    }
    if let Some(relations) = &dataset.relations {
        return Table::new(["source", "target", "relation"], relations.arcs.len(), move |i, row| {
            let (ends, relation) = relations.arcs[i];
            row.extend(ends.map(name));
            row.push(Cell::text(&relations.names[relation as usize]));
        });
    }
    Table::of_edges(dataset.graph())
}

/// `node`, then the columns of `values` with their zeros written out, and then their categories. Unnamed columns are
/// numbered after `prefix`.
fn table_of_numbers<'a>(nodes: &'a Nodes, values: &'a Features, prefix: &str) -> Table<'a> {
    let mut header = vec!["node".to_owned()];
    if values.names().is_empty() {
        header.extend((0..values.width()).map(|j| format!("{prefix}{j}")));
    } else {
        header.extend_from_slice(values.names());
    }
    header.extend(values.categories().map(|(name, _)| name.to_owned()));
    Table::new(header, nodes.len(), move |i, row| {
        row.push(Cell::text(nodes.name(i)));
        row.resize(1 + values.width(), Cell::Integer(0));
        for (j, value) in values.row(i) {
            row[1 + j] = if value.is_nan() { Cell::Empty } else { Cell::Number(value) };
        }
        row.extend(values.categories().map(|(_, column)| column.name(i).map_or(Cell::Empty, Cell::text)));
    })
}

/// Each example with its targets, as far as they are known.
fn table_of_targets<'a>(example_header: &str, examples: &'a Nodes, targets: &'a Targets) -> Table<'a> {
    let header = [example_header].into_iter().chain(targets.names().iter().map(String::as_str));
    Table::new(header, examples.len(), move |i, row| {
        row.push(Cell::text(examples.name(i)));
        row.extend((0..targets.names().len()).map(|j| Cell::from(targets.get(i, j))));
    })
}

/// Each of the `names` with its label.
fn table_of_labels<'a>(header: [&str; 2], names: &'a Nodes, labels: &'a Labels) -> Table<'a> {
    Table::new(header, names.len(), move |i, row| {
        row.push(Cell::text(names.name(i)));
        row.push(labels.name(i).map_or(Cell::Empty, Cell::text));
    })
}

/// Each example with its part in each split, if there are splits.
fn table_of_splits<'a>(example_header: &str, examples: &'a Nodes, splits: &'a [Split]) -> Option<Table<'a>> {
    let mut header = vec![example_header.to_owned()];
    match splits.len() {
        0 => return None,
        1 => header.push("split".into()),
        count => header.extend((0..count).map(|k| format!("split{k}"))),
    }
    Some(Table::new(header, examples.len(), move |i, row| {
        row.push(Cell::text(examples.name(i)));
        for split in splits {
            row.push(split.part(i).map(Part::name).map_or(Cell::Empty, Cell::text));
        }
    }))
}

/// Each node with its attributes, if there are any.
fn table_of_attributes<'a>(nodes: &'a Nodes, attributes: &'a [Column<'a>]) -> Option<Table<'a>> {
    if attributes.is_empty() {
        return None;
    }
    let mut header = vec!["node"];
    header.extend(attributes.iter().map(|attribute| attribute.name));
    Some(Table::new(header, nodes.len(), move |i, row| {
        row.push(Cell::text(nodes.name(i)));
        for attribute in attributes {
            row.push(attribute.cells[i].map_or(Cell::Empty, Cell::text));
        }
    }))
}
