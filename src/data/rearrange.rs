//! Carries a data set over to a graph whose nodes have been reordered, dropped or added.

use super::{Dataset, Examples, Features, Labels, Relations, TimedEdge};
use crate::graph::Graph;

impl Dataset {
    /// The same data on `graph`, whose node i was node `former[i]`. A new node has no features and no label.
    pub(crate) fn rearranged(self, graph: Graph, former: &[Option<usize>]) -> Self {
        let new_index = inverted(former, self.graph.node_count());
        let old_names = self.examples();
        let membership = self.membership.map(|graphs| graphs.rearranged(former));
        // `former_examples` is to the examples what `former` is to the nodes.
        let (examples, former_examples) = match self.examples {
            Examples::Nodes => (Examples::Nodes, former.to_vec()),
            Examples::Graphs => {
                let remaining = membership.as_ref().map_or(&[][..], Labels::classes);
                (Examples::Graphs, remaining.iter().map(|name| old_names.position(name)).collect())
            }
            Examples::Signals(names, values) => {
                let unchanged = (0..names.len()).map(Some).collect();
                (Examples::Signals(names, renumber_columns(&values, &new_index, former.len())), unchanged)
            }
            Examples::Edges(edges, period) => {
                let (edges, former_edges) = renumber_edges(&edges, &new_index);
                (Examples::Edges(edges, period), former_edges)
            }
        };
        Self {
            graph,
            mesh: self.mesh,
            mapped_features: None,
            features: self.features.map(|features| features.rearranged(former)),
            labels: self.labels.map(|labels| labels.rearranged(&former_examples)),
            tags: self.tags.map(|tags| tags.rearranged(&former_examples)),
            targets: self.targets.map(|targets| targets.rearranged(&former_examples)),
            splits: self.splits.iter().map(|split| split.rearranged(&former_examples)).collect(),
            examples,
            membership,
            relations: self.relations.map(|relations| renumber_relations(relations, &new_index)),
            attributes: self.attributes.renumbered(&new_index),
            edge_attributes: self.edge_attributes,
            incomplete: self.incomplete,
        }
    }
}

/// The new index of each of the `old_count` former nodes, if it is kept.
fn inverted(former: &[Option<usize>], old_count: usize) -> Vec<Option<u32>> {
    let mut new_index = vec![None; old_count];
    for (new, &old) in former.iter().enumerate() {
        if let Some(old) = old {
            new_index[old] = Some(new as u32);
        }
    }
    new_index
}

/// An edge's new ends, if both are kept.
fn renumber_ends([i, j]: [u32; 2], new_index: &[Option<u32>]) -> Option<[u32; 2]> {
    Some([new_index[i as usize]?, new_index[j as usize]?])
}

/// Signals, which have a column per node, on the `node_count` new nodes.
fn renumber_columns(signals: &Features, new_index: &[Option<u32>], node_count: usize) -> Features {
    let renumber = |(node, value): (usize, f64)| Some((new_index[node]? as usize, value));
    let rows = (0..signals.height()).map(|i| signals.row(i).filter_map(renumber));
    Features::from_rows(node_count, rows).expect("the values were features already")
}

/// The edges that keep both ends, and the index that each of them had.
fn renumber_edges(edges: &[TimedEdge], new_index: &[Option<u32>]) -> (Vec<TimedEdge>, Vec<Option<usize>>) {
    let mut kept = Vec::new();
    let mut former = Vec::new();
    for (index, edge) in edges.iter().enumerate() {
        if let Some(ends) = renumber_ends(edge.ends, new_index) {
            kept.push(TimedEdge { ends, ..*edge });
            former.push(Some(index));
        }
    }
    (kept, former)
}

/// The typed arcs that keep both ends. All the types keep their names.
fn renumber_relations(relations: Relations, new_index: &[Option<u32>]) -> Relations {
    let renumber = |(ends, relation)| Some((renumber_ends(ends, new_index)?, relation));
    Relations { names: relations.names, arcs: relations.arcs.into_iter().filter_map(renumber).collect() }
}
