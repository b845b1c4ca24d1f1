//! What each cluster is like: its size, its edges, its leading nodes, and the known classes in it.

use super::cuts::{Cuts, label_count};
use crate::data::Labels;
use crate::error::{Error, Result};
use crate::graph::Graph;

/// The leaders that are named for each cluster: enough to recognise it by, and few enough for one cell.
const LEADERS: usize = 5;
/// The sizes that a note lists before it gives only the smallest.
const LISTED_SIZES: usize = 12;

/// A description of one cluster.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClusterSummary {
    /// Its number of nodes.
    pub size: usize,
    /// The sum of their degrees.
    pub volume: f64,
    /// The weight that leaves it, over the smaller of its volume and the rest's.
    pub conductance: f64,
    /// Up to five nodes, by falling weight of their edges inside the cluster.
    pub leaders: Vec<usize>,
    /// How many of its nodes are of each of the known [classes](Labels::classes), as (class, nodes), by falling number.
    /// Classes without a node here are left out.
    pub classes: Vec<(usize, usize)>,
}

impl ClusterSummary {
    /// The commonest class, and its share of the cluster's nodes that have a class.
    pub fn main_class(&self) -> Option<(usize, f64)> {
        let &(class, nodes) = self.classes.first()?;
        Some((class, nodes as f64 / self.classes.iter().map(|&(_, nodes)| nodes).sum::<usize>() as f64))
    }
}

/// Describes each cluster of any partition, given as a label for each node that counts from 0. Direction is ignored.
///
/// ```
/// use spectral_gcn::{analysis, io};
///
/// let club = io::read_dataset("karate")?;
/// let clusters = analysis::cluster(club.graph(), 2)?;
/// let summaries = analysis::summarize_clusters(club.graph(), &clusters.labels, club.labels())?;
/// assert_eq!(summaries[0].size + summaries[1].size, 34);
/// assert!(summaries[0].main_class().is_some_and(|(_, share)| share > 0.9));
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
pub fn summarize_clusters(
    graph: &Graph,
    labels: &[usize],
    known: Option<&Labels>,
) -> Result<Vec<ClusterSummary>> {
    let n = graph.node_count();
    if labels.len() != n
        || labels.iter().any(|&label| label >= n)
        || known.is_some_and(|known| known.len() != n)
    {
        return Err(Error::Invalid(format!(
            "each of the {n} nodes needs a cluster from 0 to below {n}, and a class or none"
        )));
    }
    let graph = graph.to_undirected();
    let degrees = graph.degrees();
    let mut members = vec![Vec::new(); label_count(labels)];
    for (node, &label) in labels.iter().enumerate() {
        members[label].push(node);
    }
    let conductances = Cuts::of(&graph, labels).conductances();
    let describe = |(nodes, conductance): (&Vec<usize>, f64)| ClusterSummary {
        size: nodes.len(),
        volume: nodes.iter().fold(0.0, |volume, &node| volume + degrees[node]),
        conductance,
        leaders: leaders(&graph, labels, nodes),
        classes: known.map_or(Vec::new(), |known| class_counts(known, nodes)),
    };
    Ok(members.iter().zip(conductances).map(describe).collect())
}

/// Those of a cluster's `nodes` with the most weight inside it. Ties go by name.
fn leaders(graph: &Graph, labels: &[usize], nodes: &[usize]) -> Vec<usize> {
    let weight_inside = |node: usize| -> f64 {
        graph
            .neighbors(node)
            .filter(|&(other, _)| labels[other] == labels[node])
            .map(|(_, weight)| weight)
            .sum()
    };
    let mut ranked: Vec<(f64, usize)> = nodes.iter().map(|&node| (weight_inside(node), node)).collect();
    ranked.sort_by(|a, b| {
        b.0.total_cmp(&a.0).then_with(|| graph.nodes().name(a.1).cmp(graph.nodes().name(b.1)))
    });
    ranked.iter().take(LEADERS).map(|&(_, node)| node).collect()
}

fn class_counts(known: &Labels, nodes: &[usize]) -> Vec<(usize, usize)> {
    let mut classes: Vec<usize> = nodes.iter().filter_map(|&node| known.class(node)).collect();
    classes.sort_unstable();
    let mut counts: Vec<(usize, usize)> =
        classes.chunk_by(usize::eq).map(|run| (run[0], run.len())).collect();
    counts.sort_by_key(|&(_, nodes)| std::cmp::Reverse(nodes));
    counts
}

/// Descending `sizes` as "30, 20 and 4", or with the middle left out if they are many.
pub(super) fn sizes_in_words(sizes: &[usize]) -> String {
    let Some((last, others)) = sizes.split_last() else { return String::new() };
    let listed: Vec<String> = others.iter().take(LISTED_SIZES).map(usize::to_string).collect();
    match others.len() {
        0 => last.to_string(),
        1..=LISTED_SIZES => format!("{} and {last}", listed.join(", ")),
        _ => format!("{} and so on down to {last}", listed.join(", ")),
    }
}
