//! The [`Dataset`], and how it is put together.

use std::sync::Arc;

use super::mapped::MappedFeatures;
use super::{Attributes, Examples, Features, Labels, Relations, Split, Targets, Task, TimedEdge};
use crate::error::{Error, Result, bare_choices, quoted};
use crate::graph::{Graph, Mesh, Nodes};
use crate::note::Note;
use crate::option::WEIGHT_COLUMN;

/// What a model learns from. [`read_dataset`](crate::io::read_dataset) reads one.
///
/// ```
/// use spectral_gcn::Graph;
/// use spectral_gcn::nn::{Dataset, Labels};
///
/// let dataset = Dataset::new(Graph::from_edges(3, [(0, 1), (1, 2)])?)
///     .with_labels(Labels::new([Some("left"), None, Some("right")]))?;
/// assert_eq!(dataset.labels().map(Labels::classes), Some(&["left".into(), "right".into()][..]));
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(super) graph: Graph,
    /// A row for each node.
    pub(super) features: Option<Features>,
    /// Features that stay on disk, in place of those.
    pub(crate) mapped_features: Option<MappedFeatures>,
    /// At most one label for each example. A data set has only one of these, `tags` and `targets`.
    pub(super) labels: Option<Labels>,
    /// Many labels for each example: a column for each label, with 1 where it applies.
    pub(super) tags: Option<Features>,
    /// Numbers to predict for each example.
    pub(super) targets: Option<Targets>,
    pub(super) splits: Vec<Split>,
    /// What the labels and the splits belong to.
    pub(crate) examples: Examples,
    /// The graph that each node belongs to, where there are many.
    pub(super) membership: Option<Labels>,
    /// The types of the edges, if they have any.
    pub(crate) relations: Option<Relations>,
    /// What the graph's file says about each node.
    pub(crate) attributes: Attributes,
    /// The names of what it says about each edge. Their values are not kept.
    pub(crate) edge_attributes: Vec<String>,
    /// The surface that the graph was made from, if it was.
    pub(crate) mesh: Option<Arc<Mesh>>,
    /// Why the features are missing, if the data set should have some.
    pub(crate) incomplete: Option<String>,
}

impl Dataset {
    /// A graph with nothing else yet. Without features, each node is a feature of its own.
    pub fn new(graph: Graph) -> Self {
        Self {
            graph,
            features: None,
            mapped_features: None,
            labels: None,
            tags: None,
            targets: None,
            splits: Vec::new(),
            examples: Examples::Nodes,
            membership: None,
            relations: None,
            attributes: Attributes::default(),
            edge_attributes: Vec::new(),
            mesh: None,
            incomplete: None,
        }
    }

    /// The surface that its file holds, if that is a mesh. It may have more nodes than the graph.
    pub fn mesh(&self) -> Option<&Arc<Mesh>> {
        self.mesh.as_ref()
    }

    /// The same with these features, which need a row per node.
    pub fn with_features(self, features: Features) -> Result<Self> {
        check_rows(features.height(), "features", self.graph.node_count(), Task::Nodes)?;
        if features.width() == 0 && features.categories().len() == 0 {
            return Err(Error::Invalid("there cannot be 0 features".into()));
        }
        Ok(Self { features: Some(features), mapped_features: None, incomplete: None, ..self })
    }

    /// The same with features that stay on disk. A model that is [linear in them](crate::nn::ModelKind::trains_on_disk)
    /// then computes their products with the graph's matrix once, and trains on those in batches. Others refuse them.
    pub fn with_mapped_features(self, features: MappedFeatures) -> Result<Self> {
        check_rows(features.matrix.rows, "features", self.graph.node_count(), Task::Nodes)?;
        Ok(Self { features: None, mapped_features: Some(features), incomplete: None, ..self })
    }

    /// The same with a label, or none, for each of its [`examples`](Self::examples).
    pub fn with_labels(self, labels: Labels) -> Result<Self> {
        check_rows(labels.len(), "labels", self.example_count(), self.task())?;
        Ok(Self { labels: Some(labels), tags: None, targets: None, ..self })
    }

    /// The same with many labels for each example: a column per label, with 1 where it applies and else 0.
    pub fn with_tags(self, tags: Features) -> Result<Self> {
        check_rows(tags.height(), "labels", self.example_count(), self.task())?;
        if let Some((name, _)) = tags.categories().next() {
            let message =
                format!("where there are many labels, each is 0 or 1, but {} holds text", quoted(name));
            return Err(Error::Invalid(message));
        }
        if let Some(value) = tags.matrix.values().iter().find(|&&value| value != 1.0) {
            return Err(Error::Invalid(format!(
                "where there are many labels, each is 0 or 1, and not {value}"
            )));
        }
        Ok(Self { tags: Some(tags), labels: None, targets: None, ..self })
    }

    /// The same with numbers to predict for each example, in place of labels. Training is then a regression.
    pub fn with_targets(self, targets: Targets) -> Result<Self> {
        check_rows(targets.values().nrows(), "targets", self.example_count(), self.task())?;
        Ok(Self { targets: Some(targets), labels: None, tags: None, ..self })
    }

    /// The same with these splits of its examples, in place of any it had.
    pub fn with_splits(self, splits: impl IntoIterator<Item = Split>) -> Result<Self> {
        let splits: Vec<Split> = splits.into_iter().collect();
        for split in &splits {
            check_rows(split.iter().len(), "split", self.example_count(), self.task())?;
        }
        Ok(Self { splits, ..self })
    }

    /// The same as many graphs, where `membership` names each node's. The `task` is to classify these
    /// [`Graphs`](Task::Graphs), or their [`Nodes`](Task::Nodes); a random split then keeps each graph whole.
    pub fn with_graphs(self, membership: Labels, task: Task) -> Result<Self> {
        check_rows(membership.len(), "graphs", self.graph.node_count(), Task::Nodes)?;
        check_membership(&self.graph, &membership)?;
        let dataset = Self { membership: Some(membership), ..self };
        match task {
            Task::Graphs => Ok(dataset.with_examples(Examples::Graphs)),
            Task::Nodes if dataset.task() == task => Ok(dataset),
            Task::Nodes => Ok(dataset.with_examples(Examples::Nodes)),
            _ => Err(Error::Invalid(format!("the {task} of many graphs cannot be classified"))),
        }
    }

    /// The same with signals to classify: one of the `names` and a row of `values` for each.
    pub fn with_signals(self, names: Nodes, values: Features) -> Result<Self> {
        check_rows(values.width(), "each signal", self.graph.node_count(), Task::Nodes)?;
        check_rows(values.height(), "values", names.len(), Task::Signals)?;
        if !values.is_plain() {
            return Err(Error::Invalid(
                "signals must be numbers, without gaps; denoise fills those in".into(),
            ));
        }
        Ok(self.with_examples(Examples::Signals(names, values)))
    }

    /// The same with edges to classify by their sign, in snapshots that each span the time `period`.
    pub(crate) fn with_timed_edges(self, edges: Vec<TimedEdge>, period: f64) -> Self {
        let labels = Labels::new(edges.iter().map(TimedEdge::sign));
        Self { labels: Some(labels), ..self.with_examples(Examples::Edges(edges, period)) }
    }

    /// The same with other examples. Labels and splits are dropped, since they belonged to the former ones.
    fn with_examples(self, examples: Examples) -> Self {
        Self { examples, labels: None, tags: None, targets: None, splits: Vec::new(), ..self }
    }

    /// What is classified.
    pub fn task(&self) -> Task {
        match self.examples {
            Examples::Nodes => Task::Nodes,
            Examples::Graphs => Task::Graphs,
            Examples::Signals(..) => Task::Signals,
            Examples::Edges(..) => Task::Edges,
        }
    }

    /// The names of what is classified. Edges are numbered by their rows in the file, from 0.
    pub fn examples(&self) -> Nodes {
        match &self.examples {
            Examples::Nodes => self.graph.nodes().clone(),
            Examples::Graphs => Nodes::from_distinct(self.membership.iter().flat_map(Labels::classes)),
            Examples::Signals(names, _) => names.clone(),
            Examples::Edges(edges, _) => Nodes::of_integers(0..edges.len() as u32),
        }
    }

    /// Where edges are classified, each one's source, target and time.
    pub fn timed_edges(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        self.examples.edges().iter().map(|edge| (edge.ends[0] as usize, edge.ends[1] as usize, edge.time))
    }

    fn example_count(&self) -> usize {
        self.examples().len()
    }

    /// How many graphs it has, or how many snapshots of one.
    pub fn graph_count(&self) -> usize {
        if let Examples::Edges(edges, _) = &self.examples {
            return edges.iter().map(|edge| edge.snapshot as usize + 1).max().unwrap_or(1);
        }
        self.membership.as_ref().map_or(1, |graphs| graphs.classes().len())
    }

    /// The graph that each node belongs to, if there are many.
    pub fn membership(&self) -> Option<&Labels> {
        self.membership.as_ref()
    }

    /// The types of the edges, if they have any.
    pub fn relations(&self) -> &[String] {
        self.relations.as_ref().map_or(&[], |relations| &relations.names)
    }

    /// What the graph's file says about each node.
    pub fn attributes(&self) -> &Attributes {
        &self.attributes
    }

    /// Remarks that name the attributes of the nodes and of the edges, and say what they can be used for.
    pub fn describe_attributes(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        let of_nodes = bare_choices(self.attributes.names_of_wholes());
        if !of_nodes.is_empty() {
            notes.push(Note::remark(format!(
                "the nodes' attributes can stand in place of a file: {of_nodes}"
            )));
        }
        let of_edges = bare_choices(&self.edge_attributes);
        if !of_edges.is_empty() {
            notes.push(Note::remark(format!(
                "the edges' attributes, of which {WEIGHT_COLUMN} takes one that holds numbers: {of_edges}"
            )));
        }
        notes
    }

    /// The labels, if each example may have many.
    pub fn tags(&self) -> Option<&Features> {
        self.tags.as_ref()
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The graph, without the rest.
    pub fn into_graph(self) -> Graph {
        self.graph
    }

    /// What is missing from a data set that was read from an incomplete download. It cannot be trained on.
    pub fn incomplete(&self) -> Option<&str> {
        self.incomplete.as_deref()
    }

    /// The features, if there are any.
    pub fn features(&self) -> Option<&Features> {
        self.features.as_ref()
    }

    /// The labels, if there are any.
    pub fn labels(&self) -> Option<&Labels> {
        self.labels.as_ref()
    }

    /// The numbers to predict, if there are any.
    pub fn targets(&self) -> Option<&Targets> {
        self.targets.as_ref()
    }

    /// The splits that come with it.
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    /// Whether example `i` has something to learn.
    pub(crate) fn is_labelled(&self, i: usize) -> bool {
        self.tags.is_some()
            || self.labels().is_some_and(|labels| labels.class(i).is_some())
            || self.targets().is_some_and(|targets| targets.knows(i))
    }
}

/// Fails unless there are as many `rows` of `what` as the `count` of the nodes, graphs or signals that `task` names.
fn check_rows(rows: usize, what: &str, count: usize, task: Task) -> Result<()> {
    if rows == count {
        return Ok(());
    }
    Err(Error::Invalid(format!("there are {rows} rows of {what} for {count} {task}")))
}

/// Fails unless every node belongs to a graph, and no edge joins two graphs.
fn check_membership(graph: &Graph, membership: &Labels) -> Result<()> {
    let name = |node| quoted(graph.nodes().name(node));
    for node in 0..membership.len() {
        if membership.class(node).is_none() {
            return Err(Error::Invalid(format!("node {} belongs to no graph", name(node))));
        }
    }
    for (i, j, _) in graph.edges() {
        if membership.class(i) != membership.class(j) {
            let message =
                format!("nodes {} and {} are joined, but belong to different graphs", name(i), name(j));
            return Err(Error::Invalid(message));
        }
    }
    Ok(())
}
