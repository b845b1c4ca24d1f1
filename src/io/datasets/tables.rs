//! A data set as a folder of CSV files, as `convert` writes it. Only `edges.csv` must be there.

use std::path::Path;

use crate::data::{Dataset, Examples, Features, Labels, Task};
use crate::error::{Error, Result, file_name};
use crate::graph::Nodes;
use crate::io::files::bundle::{Bundle, Member};
use crate::io::graph::draft::Draft;
use crate::io::graph::formats;
use crate::io::nodes::attributes::Origin;
use crate::io::nodes::{categories, signals};
use crate::io::text::{Source, lines};
use crate::io::{Cell, GraphFormat, GraphOptions, SignalOptions, Table, TableOptions};
use crate::note::Note;

const FILES: [&str; 7] =
    ["features.csv", "labels.csv", "tags.csv", "split.csv", "graphs.csv", "signals.csv", "nodes.csv"];

pub(super) fn marks(name: &str) -> bool {
    name == "edges.csv"
}

pub(super) fn read(
    bundle: &Bundle,
    edges: &Member,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let source = bundle.text(edges)?;
    let header = |source: &Source| lines(&source.text).next().unwrap_or_default().to_owned();
    let column = |name: &str| header(&source).split(',').any(|cell| cell == name).then(|| name.to_owned());
    let mut own = GraphOptions { format: options.format.or(Some(GraphFormat::Edges)), ..options.clone() };
    (own.relation_column, own.time_column) =
        (own.relation_column.or(column("relation")), own.time_column.or(column("snapshot")));
    own.directed =
        own.directed.or((own.relation_column.is_some() || own.time_column.is_some()).then_some(true));
    let draft = formats::read(&source, &own, notes)?;

    let reading = SignalOptions { raw_names: options.raw_names, ..SignalOptions::default() };
    let open = |name: &str| {
        bundle.beside(edges, name).map(|member| bundle.open(member).map(Origin::from)).transpose()
    };
    let nodes = draft.nodes().clone();
    let features = open("features.csv")?
        .map(|file| signals::features_from(file, &nodes, &reading))
        .transpose()?
        .map(|read| read.tell(notes));
    let tags = open("tags.csv")?
        .map(|file| signals::features_from(file, &nodes, &reading))
        .transpose()?
        .map(|read| read.tell(notes));
    let graphs = open("graphs.csv")?
        .map(|file| categories::graphs_from(file, &nodes, &reading))
        .transpose()?
        .map(|read| read.tell(notes));
    let signals = open("signals.csv")?
        .map(|file| signals::samples_from(file, &nodes, &reading))
        .transpose()?
        .map(|read| read.tell(notes));
    let labelled = bundle.beside(edges, "labels.csv").map(|member| bundle.text(member)).transpose()?;
    let task = if graphs.is_some() && labelled.is_some_and(|source| header(&source).starts_with("graph")) {
        Task::Graphs
    } else {
        Task::Nodes
    };
    let examples = match (&signals, &graphs) {
        (Some((names, _)), _) => names.clone(),
        (_, Some(graphs)) if task == Task::Graphs => Nodes::from_distinct(graphs.classes()),
        _ => nodes,
    };
    let labels = open("labels.csv")?
        .map(|file| categories::labels_from(file, &examples, &reading))
        .transpose()?
        .map(|read| read.tell(notes));
    let splits = open("split.csv")?
        .map(|file| categories::splits_from(file, &examples, &reading))
        .transpose()?
        .map(|read| read.tell(notes));
    Ok(draft.after_build(move |mut dataset| {
        dataset = features.into_iter().try_fold(dataset, Dataset::with_features)?;
        dataset =
            graphs.into_iter().try_fold(dataset, |dataset, graphs| dataset.with_graphs(graphs, task))?;
        dataset = signals
            .into_iter()
            .try_fold(dataset, |dataset, (names, values)| dataset.with_signals(names, values))?;
        dataset = tags.into_iter().try_fold(dataset, Dataset::with_tags)?;
        splits
            .into_iter()
            .try_fold(labels.into_iter().try_fold(dataset, Dataset::with_labels)?, Dataset::with_splits)
    }))
}

/// Writes a data set into a folder, which is made if need be, as CSV files that [`read_dataset`](crate::io::read_dataset)
/// reads back: `edges.csv`, and as far as it has them `features.csv`, `labels.csv`, `split.csv` and more.
pub fn write_dataset(
    folder: impl AsRef<Path>,
    dataset: &Dataset,
    options: &TableOptions,
) -> Result<Vec<Note>> {
    let (folder, nodes, examples) = (folder.as_ref(), dataset.graph().nodes(), dataset.examples());
    let (key, attributes) =
        (dataset.task().name().trim_end_matches('s'), dataset.attributes().columns(nodes.len()));
    let text = |cell: Option<&'static str>| cell.map_or(Cell::Empty, |cell| Cell::Text(cell.into()));
    let parts: Vec<Vec<_>> = dataset
        .splits()
        .iter()
        .map(|split| split.iter().map(|part| text(part.map(|part| part.name()))).collect())
        .collect();
    let split_names =
        (0..parts.len()).map(|k| if parts.len() == 1 { "split".into() } else { format!("split{k}") });
    let signals = match &dataset.examples {
        Examples::Signals(names, values) => Some(values.transposed().with_names(names.iter())?),
        _ => None,
    };
    let tables = [
        dataset.features().map(|features| numbers(nodes, features, "x")),
        dataset
            .labels()
            .filter(|_| dataset.task() != Task::Edges)
            .map(|labels| words([key, "label"], &examples, labels)),
        dataset.tags().map(|tags| numbers(nodes, tags, "label")),
        (!parts.is_empty()).then(|| {
            Table::new([key.into()].into_iter().chain(split_names), examples.len(), |i, row| {
                row.push(Cell::Text(examples.name(i).into()));
                row.extend(parts.iter().map(|split| split[i].clone()));
            })
        }),
        dataset.membership().map(|graphs| words(["node", "graph"], nodes, graphs)),
        signals.as_ref().map(|signals| numbers(nodes, signals, "")),
        (!attributes.is_empty()).then(|| {
            Table::new(
                ["node"].into_iter().chain(attributes.iter().map(|own| own.name)),
                nodes.len(),
                |i, row| {
                    row.push(Cell::Text(nodes.name(i).into()));
                    row.extend(
                        attributes
                            .iter()
                            .map(|own| own.cells[i].map_or(Cell::Empty, |cell| Cell::Text(cell.into()))),
                    );
                },
            )
        }),
    ];
    if let Some((name, _)) =
        FILES.iter().zip(&tables).find(|(name, table)| table.is_none() && folder.join(name).exists())
    {
        return Err(Error::input(
            folder,
            format!("{name} would pass for a part of this data set; move it, or name another folder"),
        ));
    }
    std::fs::create_dir_all(folder).map_err(|error| Error::io(folder, error))?;
    let mut notes = edges(dataset).save(folder.join("edges.csv"), options)?;
    for (name, table) in FILES.iter().zip(&tables) {
        notes.extend(
            table
                .iter()
                .map(|table| table.save(folder.join(name), options))
                .next()
                .transpose()?
                .into_iter()
                .flatten(),
        );
    }
    notes.dedup();
    if dataset.graph().is_directed() && dataset.relations.is_none() && dataset.task() != Task::Edges {
        notes.push(Note::remark(format!(
            "{}: give --directed to read the edges with their direction",
            file_name(folder)
        )));
    }
    notes.extend(dataset.incomplete().map(Note::warning));
    Ok(notes)
}

fn edges(dataset: &Dataset) -> Table<'_> {
    let ends =
        |ends: [u32; 2]| ends.map(|node| Cell::Text(dataset.graph().nodes().name(node as usize).into()));
    match (&dataset.examples, &dataset.relations) {
        (Examples::Edges(events, _), _) => {
            Table::new(["source", "target", "weight", "time", "snapshot"], events.len(), move |at, row| {
                row.extend(ends(events[at].ends));
                row.extend(
                    [events[at].weight, events[at].time, events[at].snapshot.into()].map(Cell::Number),
                );
            })
        }
        (_, Some(typed)) => Table::new(["source", "target", "relation"], typed.arcs.len(), move |at, row| {
            row.extend(ends(typed.arcs[at].0));
            row.push(Cell::Text(typed.names[typed.arcs[at].1 as usize].as_str().into()));
        }),
        _ => Table::of_edges(dataset.graph()),
    }
}

fn numbers<'a>(nodes: &'a Nodes, values: &'a Features, prefix: &str) -> Table<'a> {
    let names =
        (0..values.width()).map(|j| values.names().get(j).cloned().unwrap_or_else(|| format!("{prefix}{j}")));
    Table::new(["node".into()].into_iter().chain(names), nodes.len(), move |i, row| {
        row.push(Cell::Text(nodes.name(i).into()));
        row.resize(1 + values.width(), Cell::Integer(0));
        values.row(i).for_each(|(j, value)| row[1 + j] = Cell::Number(value));
    })
}

fn words<'a>(header: [&str; 2], names: &'a Nodes, labels: &'a Labels) -> Table<'a> {
    Table::new(header, names.len(), move |i, row| {
        row.extend([
            Cell::Text(names.name(i).into()),
            labels.name(i).map_or(Cell::Empty, |name| Cell::Text(name.into())),
        ]);
    })
}
