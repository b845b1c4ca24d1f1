//! A graph with what is known about it: features, labels and splits.

mod attributes;
mod checks;
mod features;
pub(crate) mod join;
mod labels;
mod split;
pub(crate) mod table;
mod task;

pub use attributes::Attributes;
pub(crate) use attributes::{AttributeWriter, Column};
pub use features::Features;
pub use labels::Labels;
pub use split::{Part, Split, Splitting};
pub use task::Task;
pub(crate) use task::{Examples, Relations, TimedEdge};

use crate::error::{Error, Result, quoted};
use crate::graph::{Graph, Nodes};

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
    graph: Graph,
    features: Option<Features>,
    labels: Option<Labels>,
    /// Many labels for each node: a column for each, with 1 where it applies.
    tags: Option<Features>,
    splits: Vec<Split>,
    pub(crate) examples: Examples,
    /// The graph that each node belongs to, where there are many.
    membership: Option<Labels>,
    pub(crate) relations: Option<Relations>,
    pub(crate) attributes: Attributes,
    /// Why the features are missing, if the data set should have some.
    pub(crate) incomplete: Option<String>,
}

impl Dataset {
    /// A graph with nothing else yet. Without features, each node is a feature of its own.
    pub fn new(graph: Graph) -> Self {
        let (features, labels, tags, splits, membership, relations, attributes, incomplete) =
            Default::default();
        Self {
            graph,
            features,
            labels,
            tags,
            splits,
            examples: Examples::Nodes,
            membership,
            relations,
            attributes,
            incomplete,
        }
    }

    /// The same with these features, which need a row per node.
    pub fn with_features(self, features: Features) -> Result<Self> {
        fits(features.height(), "features", self.graph.node_count(), Task::Nodes)?;
        Ok(Self { features: Some(features), incomplete: None, ..self })
    }

    /// The same with a label, or none, for each of its [`examples`](Self::examples).
    pub fn with_labels(self, labels: Labels) -> Result<Self> {
        fits(labels.len(), "labels", self.example_count(), self.task())?;
        Ok(Self { labels: Some(labels), tags: None, ..self })
    }

    /// The same with many labels for each example: a column per label, with 1 where it applies and else 0.
    pub fn with_tags(self, tags: Features) -> Result<Self> {
        fits(tags.height(), "labels", self.example_count(), self.task())?;
        if let Some(value) = tags.matrix.values().iter().find(|&&value| value != 1.0) {
            return Err(Error::Invalid(format!(
                "where there are many labels, each is 0 or 1, and not {value}"
            )));
        }
        Ok(Self { tags: Some(tags), labels: None, ..self })
    }

    /// The same with these splits of its examples, in place of any it had.
    pub fn with_splits(self, splits: impl IntoIterator<Item = Split>) -> Result<Self> {
        let splits: Vec<Split> = splits.into_iter().collect();
        splits
            .iter()
            .try_for_each(|split| fits(split.iter().len(), "split", self.example_count(), self.task()))?;
        Ok(Self { splits, ..self })
    }

    /// The same as many graphs, where `membership` names each node's. The `task` is to classify these
    /// [`Graphs`](Task::Graphs), or their [`Nodes`](Task::Nodes); a random split then keeps each graph whole.
    pub fn with_graphs(self, membership: Labels, task: Task) -> Result<Self> {
        fits(membership.len(), "graphs", self.graph.node_count(), Task::Nodes)?;
        let name = |i| quoted(self.graph.nodes().name(i));
        if let Some(i) = (0..membership.len()).find(|&i| membership.class(i).is_none()) {
            return Err(Error::Invalid(format!("node {} belongs to no graph", name(i))));
        }
        if let Some((i, j, _)) =
            self.graph.edges().find(|&(i, j, _)| membership.class(i) != membership.class(j))
        {
            return Err(Error::Invalid(format!(
                "nodes {} and {} are joined, but belong to different graphs",
                name(i),
                name(j)
            )));
        }
        let dataset = Self { membership: Some(membership), ..self };
        match task {
            Task::Graphs => Ok(dataset.of(Examples::Graphs)),
            Task::Nodes if dataset.task() == task => Ok(dataset),
            Task::Nodes => Ok(dataset.of(Examples::Nodes)),
            _ => Err(Error::Invalid(format!("the {task} of many graphs cannot be classified"))),
        }
    }

    /// The same with signals to classify: one of the `names` and a row of `values` for each.
    pub fn with_signals(self, names: Nodes, values: Features) -> Result<Self> {
        fits(values.width(), "each signal", self.graph.node_count(), Task::Nodes)?;
        fits(values.height(), "values", names.len(), Task::Signals)?;
        Ok(self.of(Examples::Signals(names, values)))
    }

    /// The same with edges to classify by their sign. One of weight 0 has no label.
    pub(crate) fn with_timed_edges(self, events: Vec<TimedEdge>, period: f64) -> Self {
        let sign = |event: &TimedEdge| {
            (event.weight != 0.0).then_some(if event.weight < 0.0 { "negative" } else { "positive" })
        };
        Self {
            labels: Some(Labels::new(events.iter().map(sign))),
            ..self.of(Examples::Edges(events, period))
        }
    }

    /// Labels and splits belong to the former examples.
    fn of(self, examples: Examples) -> Self {
        Self { examples, labels: None, tags: None, splits: Vec::new(), ..self }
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
            Examples::Edges(events, _) => Nodes::of_integers(0..events.len() as u32),
        }
    }

    /// Where edges are classified, each one's source, target and time.
    pub fn timed_edges(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        self.events().iter().map(|event| (event.ends[0] as usize, event.ends[1] as usize, event.time))
    }

    fn events(&self) -> &[TimedEdge] {
        if let Examples::Edges(events, _) = &self.examples { events } else { &[] }
    }

    fn example_count(&self) -> usize {
        self.examples().len()
    }

    /// How many graphs it has, or how many snapshots of one.
    pub fn graph_count(&self) -> usize {
        match (&self.examples, &self.membership) {
            (Examples::Edges(events, _), _) => {
                events.iter().map(|event| event.snapshot as usize + 1).max().unwrap_or(1)
            }
            (_, membership) => membership.as_ref().map_or(1, |graphs| graphs.classes().len()),
        }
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

    /// The splits that come with it.
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    /// The same data on `graph`, whose node i was node `former[i]`. New nodes have nothing.
    pub(crate) fn rearranged(self, graph: Graph, former: &[Option<usize>]) -> Self {
        let mut places = vec![None; self.graph.node_count()];
        former.iter().zip(0..).for_each(|(old, new)| old.iter().for_each(|&old| places[old] = Some(new)));
        let (names, moved) =
            (self.examples(), |[i, j]: [u32; 2]| Some([places[i as usize]?, places[j as usize]?]));
        let membership = self.membership.map(|graphs| graphs.rearranged(former));
        let (examples, kept): (_, Vec<Option<usize>>) = match self.examples {
            Examples::Nodes => (Examples::Nodes, former.to_vec()),
            Examples::Graphs => (
                Examples::Graphs,
                membership.iter().flat_map(Labels::classes).map(|name| names.position(name)).collect(),
            ),
            Examples::Signals(names, values) => {
                let rows = values
                    .matrix
                    .rows()
                    .map(|row| row.filter_map(|(j, value)| Some((places[j]? as usize, value))));
                let values =
                    Features::from_rows(former.len(), rows).expect("the values were features already");
                let kept = (0..names.len()).map(Some).collect();
                (Examples::Signals(names, values), kept)
            }
            Examples::Edges(events, period) => {
                let kept = events.iter().enumerate().filter_map(|(at, event)| {
                    Some((TimedEdge { ends: moved(event.ends)?, ..*event }, Some(at)))
                });
                let (events, kept) = kept.unzip();
                (Examples::Edges(events, period), kept)
            }
        };
        Self {
            features: self.features.map(|features| features.rearranged(former)),
            labels: self.labels.map(|labels| labels.rearranged(&kept)),
            tags: self.tags.map(|tags| tags.rearranged(&kept)),
            splits: self.splits.iter().map(|split| split.rearranged(&kept)).collect(),
            relations: self.relations.map(|Relations { names, arcs }| Relations {
                arcs: arcs
                    .into_iter()
                    .filter_map(|(ends, relation)| Some((moved(ends)?, relation)))
                    .collect(),
                names,
            }),
            attributes: self.attributes.moved(&places),
            incomplete: self.incomplete,
            examples,
            membership,
            graph,
        }
    }

    /// Whether example `i` has something to learn.
    pub(crate) fn is_labelled(&self, i: usize) -> bool {
        self.tags.is_some() || self.labels().is_some_and(|labels| labels.class(i).is_some())
    }
}

fn fits(rows: usize, what: &str, count: usize, task: Task) -> Result<()> {
    if rows == count {
        return Ok(());
    }
    Err(Error::Invalid(format!("there are {rows} rows of {what} for {count} {task}")))
}
