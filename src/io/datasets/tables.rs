//! A data set as a folder of CSV files, as [`write_dataset`](crate::io::write_dataset) writes it. Only `edges.csv`
//! must be there.

use super::read_text;
use crate::data::{Dataset, Features, Labels, Split, Targets, Task};
use crate::error::Result;
use crate::graph::Nodes;
use crate::io::files::bundle::{Bundle, Member};
use crate::io::graph::draft::Draft;
use crate::io::graph::formats;
use crate::io::nodes::attributes::Origin;
use crate::io::nodes::categories::{graphs_from, labels_from, splits_from, targets_from};
use crate::io::nodes::signals::{features_from, numbers_from, samples_from};
use crate::io::text::{Source, lines};
use crate::io::{GraphFormat, GraphOptions, SignalOptions};
use crate::note::{Note, Noted};

pub(in crate::io) const EDGES_FILE: &str = "edges.csv";
pub(in crate::io) const FEATURES_FILE: &str = "features.csv";
pub(in crate::io) const LABELS_FILE: &str = "labels.csv";
/// The labels where each node may have many: a column of 0 and 1 for each label.
pub(in crate::io) const TAGS_FILE: &str = "tags.csv";
/// The numbers to predict.
pub(in crate::io) const TARGETS_FILE: &str = "targets.csv";
pub(in crate::io) const SPLIT_FILE: &str = "split.csv";
/// The graph that each node belongs to.
pub(in crate::io) const GRAPHS_FILE: &str = "graphs.csv";
/// The signals to classify, with a column for each.
pub(in crate::io) const SIGNALS_FILE: &str = "signals.csv";

/// Reads the graph in `edges`, and whichever of the other files lie beside it.
pub(super) fn read(
    bundle: &Bundle,
    edges: &Member,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let source = read_text(bundle, edges)?;
    let draft = formats::read(&source, &edge_list_options(&source, options), notes)?;
    let options = SignalOptions {
        raw_names: options.raw_names,
        resources: options.resources.clone(),
        ..SignalOptions::default()
    };
    let contents = Folder { bundle, edges, options, notes }.read_contents(draft.nodes())?;
    Ok(draft.after_build(|dataset| contents.add_to(dataset)))
}

/// The `given` options, completed from the header of `edges.csv`. With a column `relation` or `snapshot`, the edges
/// are directed unless the options say otherwise.
fn edge_list_options(edges: &Source, given: &GraphOptions) -> GraphOptions {
    let column = |name: &str| headings(edges).find(|&heading| heading == name).map(String::from);
    let mut options = given.clone();
    options.format.get_or_insert(GraphFormat::Edges);
    options.relation_column = options.relation_column.or(column("relation"));
    options.time_column = options.time_column.or(column("snapshot"));
    if options.relation_column.is_some() || options.time_column.is_some() {
        options.directed.get_or_insert(true);
    }
    options
}

/// The cells of a table's first row, without the quotes that R and some spreadsheets put round them.
fn headings(table: &Source) -> impl Iterator<Item = &str> {
    lines(&table.text).next().unwrap_or_default().split(',').map(|cell| cell.trim().trim_matches('"'))
}

/// The folder that holds `edges`, and how to read the tables in it.
struct Folder<'a> {
    bundle: &'a Bundle,
    edges: &'a Member,
    options: SignalOptions,
    notes: &'a mut Vec<Note>,
}

impl Folder<'_> {
    /// Reads all but the edges.
    fn read_contents(&mut self, nodes: &Nodes) -> Result<Contents> {
        let features = self.read_table(FEATURES_FILE, nodes, features_from)?;
        let tags = self.read_table(TAGS_FILE, nodes, numbers_from)?;
        let graphs = self.read_table(GRAPHS_FILE, nodes, graphs_from)?;
        let signals = self.read_table(SIGNALS_FILE, nodes, samples_from)?;
        let task = if self.labels_are_of_graphs()? && graphs.is_some() { Task::Graphs } else { Task::Nodes };
        // The rows of the labels and the splits name what is classified.
        let examples = match (&signals, &graphs) {
            (Some((names, _)), _) => names.clone(),
            (None, Some(graphs)) if task == Task::Graphs => Nodes::from_distinct(graphs.classes()),
            _ => nodes.clone(),
        };
        let labels = self.read_table(LABELS_FILE, &examples, labels_from)?;
        // A data set has labels or targets, and a folder with both is one for classification.
        let has_classes = labels.is_some() || tags.is_some();
        let targets =
            if has_classes { None } else { self.read_table(TARGETS_FILE, &examples, targets_from)? };
        let splits = self.read_table(SPLIT_FILE, &examples, splits_from)?;
        Ok(Contents { features, tags, graphs, task, signals, labels, targets, splits })
    }

    /// Reads the file `name`, if it is there, and matches its rows to `row_names`.
    fn read_table<T>(
        &mut self,
        name: &str,
        row_names: &Nodes,
        read: fn(Origin<'_>, &Nodes, &SignalOptions) -> Result<Noted<T>>,
    ) -> Result<Option<T>> {
        let Some(member) = self.bundle.sibling(self.edges, name) else { return Ok(None) };
        let file = Origin::from(self.bundle.open(member)?);
        Ok(Some(read(file, row_names, &self.options)?.tell(self.notes)))
    }

    /// Whether there are labels or targets, and the heading of their first column starts with `graph`, as `graph_id` does.
    fn labels_are_of_graphs(&self) -> Result<bool> {
        let beside_edges = |name| self.bundle.sibling(self.edges, name);
        let Some(labels) = beside_edges(LABELS_FILE).or(beside_edges(TARGETS_FILE)) else { return Ok(false) };
        Ok(headings(&read_text(self.bundle, labels)?).next().is_some_and(|first| first.starts_with("graph")))
    }
}

/// What a folder holds besides its edges.
struct Contents {
    features: Option<Features>,
    /// Several labels for each node, as a row of 0s and 1s. Only nodes can have them.
    tags: Option<Features>,
    /// The graph that each node belongs to. Its "classes" are the graphs' names.
    graphs: Option<Labels>,
    /// Whether the `graphs` or their nodes are classified.
    task: Task,
    /// The signals' names, and a row of values for each.
    signals: Option<(Nodes, Features)>,
    labels: Option<Labels>,
    targets: Option<Targets>,
    splits: Option<Vec<Split>>,
}

impl Contents {
    /// Graphs and signals go in before labels and splits, since they change what those belong to.
    fn add_to(self, mut dataset: Dataset) -> Result<Dataset> {
        if let Some(features) = self.features {
            dataset = dataset.with_features(features)?;
        }
        if let Some(graphs) = self.graphs {
            dataset = dataset.with_graphs(graphs, self.task)?;
        }
        if let Some((names, values)) = self.signals {
            dataset = dataset.with_signals(names, values)?;
        }
        if let Some(tags) = self.tags {
            dataset = dataset.with_tags(tags)?;
        }
        if let Some(labels) = self.labels {
            dataset = dataset.with_labels(labels)?;
        }
        if let Some(targets) = self.targets {
            dataset = dataset.with_targets(targets)?;
        }
        if let Some(splits) = self.splits {
            dataset = dataset.with_splits(splits)?;
        }
        Ok(dataset)
    }
}
