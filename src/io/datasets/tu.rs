//! The TU collection (Morris et al. 2020): many small graphs, whose nodes are numbered through from 1.
//! `NAME_A.txt` has the arcs, and each other file has a line per node or per graph.

use super::read_text;
use crate::data::{AttributeWriter, Features, Labels, Task};
use crate::error::{Error, Result, quoted};
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::files::bundle::{Bundle, Member};
use crate::io::graph::draft::Draft;
use crate::io::text::{Source, lines};
use crate::note::Note;

/// An estimate of the memory for a row of numbers, or for a node's place among the graphs.
const BYTES_PER_ROW: usize = 96;
/// The same for a number: as read, as an attribute and as a feature.
const BYTES_PER_NUMBER: usize = 96;
/// The same for a column, which is an attribute with a name.
const BYTES_PER_COLUMN: usize = 400;

/// Rows of numbers. There is at least one, and all have the same length.
type Rows = Vec<Vec<f64>>;

/// The marker is the file that gives each node's graph.
pub(super) fn is_marker(name: &str) -> bool {
    name.ends_with("_graph_indicator.txt")
}

/// Reads all the graphs as one, with a label for each graph and features for the nodes if there are any.
pub(super) fn read(
    bundle: &Bundle,
    marker: &Member,
    options: &GraphOptions,
    _: &mut Vec<Note>,
) -> Result<Draft> {
    let prefix = marker.name.trim_end_matches("graph_indicator.txt");
    let indicator = read_text(bundle, marker)?;
    let arcs = read_text(bundle, bundle.require_sibling(marker, &format!("{prefix}A.txt"))?)?;
    let membership = read_membership(&indicator)?;
    let n = membership.len();
    let draft = Draft::of_mutual_arcs(Nodes::of_integers(1..=n as u32), read_arcs(&arcs, n)?, options);

    let optional_rows =
        |name: &str, count: usize| match bundle.sibling(marker, &format!("{prefix}{name}.txt")) {
            Some(member) => read_rows(&read_text(bundle, member)?, count).map(Some),
            None => Ok(None),
        };
    let graph_labels = optional_rows("graph_labels", membership.classes().len())?;
    let node_labels = optional_rows("node_labels", n)?;
    let node_attributes = optional_rows("node_attributes", n)?;

    let mut attributes = AttributeWriter::default();
    if let Some(rows) = &node_labels {
        add_attributes(&mut attributes, "node_label", rows);
    }
    if let Some(rows) = &node_attributes {
        add_attributes(&mut attributes, "attribute", rows);
    }
    Ok(draft.with_attributes(attributes.finish()).after_build(move |mut dataset| {
        // As in PyTorch Geometric, the nodes' attributes are the features only if the nodes have no labels.
        if let Some(rows) = node_labels {
            dataset = dataset.with_features(one_hot(&rows)?)?;
        } else if let Some(rows) = node_attributes {
            let entries = rows.iter().map(|row| row.iter().copied().enumerate());
            dataset = dataset.with_features(Features::from_rows(rows[0].len(), entries)?)?;
        }
        dataset = dataset.with_graphs(membership, Task::Graphs)?;
        if let Some(rows) = graph_labels {
            dataset = dataset.with_labels(Labels::new(rows.iter().map(|row| Some(row[0].to_string()))))?;
        }
        Ok(dataset)
    }))
}

fn nonempty_lines(source: &Source) -> impl Iterator<Item = &str> {
    lines(&source.text).map(str::trim_ascii).filter(|line| !line.is_empty())
}

/// Reads the number of each node's graph.
fn read_membership(indicator: &Source) -> Result<Labels> {
    let n = nonempty_lines(indicator).count();
    indicator.budget.spend(n, BYTES_PER_ROW)?;
    let mut graphs = Vec::with_capacity(n);
    for line in nonempty_lines(indicator) {
        // Graphs are numbered from 1 as nodes are, and there cannot be more of them.
        graphs.push(indicator.node(line, n)? + 1);
    }
    Ok(Labels::new(graphs.iter().map(|graph| Some(graph.to_string()))))
}

/// Reads lines of `source, target` among `n` nodes.
fn read_arcs(source: &Source, n: usize) -> Result<Vec<[u32; 2]>> {
    source.budget.spend(source.line_count(), size_of::<[u32; 2]>())?;
    let mut arcs = Vec::new();
    for line in nonempty_lines(source) {
        let Some((i, j)) = line.split_once(',') else {
            return Err(source.error_in(line, format!("{} is not a pair of nodes", quoted(line))));
        };
        arcs.push([source.node(i.trim_ascii(), n)?, source.node(j.trim_ascii(), n)?]);
    }
    Ok(arcs)
}

/// Reads a file that must have `count` rows of equally many numbers.
fn read_rows(source: &Source, count: usize) -> Result<Rows> {
    let line_count = nonempty_lines(source).count();
    let numbers = line_count + source.occurrences(b',');
    source.budget.spend(line_count, BYTES_PER_ROW)?;
    source.budget.spend(numbers, BYTES_PER_NUMBER)?;
    source.budget.spend(numbers / line_count.max(1), BYTES_PER_COLUMN)?;
    let mut rows = Rows::new();
    for line in nonempty_lines(source) {
        rows.push(line.split(',').map(|cell| source.number(cell.trim_ascii())).collect::<Result<_>>()?);
    }
    let found = rows.len();
    if found != count || count == 0 || rows.iter().any(|row| row.len() != rows[0].len()) {
        let message = format!(
            "the data set needs {count} rows of equal length, and there are {found}; download it again"
        );
        return Err(Error::input(&source.path, message));
    }
    Ok(rows)
}

/// Keeps the columns of `rows` as the attributes `name.0`, `name.1`, ….
fn add_attributes(attributes: &mut AttributeWriter, name: &str, rows: &[Vec<f64>]) {
    for (node, row) in rows.iter().enumerate() {
        for (column, value) in row.iter().enumerate() {
            attributes.set(node as u32, &format!("{name}.{column}"), &value.to_string());
        }
    }
}

/// One-hot encodes each column of labels, with a feature for every whole number from its least to its greatest.
fn one_hot(rows: &[Vec<f64>]) -> Result<Features> {
    let mut width = 0.0;
    // For each column, what turns a label into the index of its feature.
    let mut offsets = Vec::new();
    for column in 0..rows[0].len() {
        let least = rows.iter().map(|row| row[column]).fold(f64::MAX, f64::min);
        let greatest = rows.iter().map(|row| row[column]).fold(f64::MIN, f64::max);
        width += greatest - least + 1.0;
        // The greatest label gets the last feature so far.
        offsets.push(width - greatest - 1.0);
    }
    let entries = rows
        .iter()
        .map(|row| row.iter().zip(&offsets).map(|(label, offset)| ((label + offset) as usize, 1.0)));
    Features::from_rows(width as usize, entries)
}
