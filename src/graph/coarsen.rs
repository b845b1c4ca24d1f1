//! Coarsening by Graclus's greedy matching (Dhillon et al. 2007), which about halves the nodes in O(edges).

use super::{Graph, GraphBuilder, Merge, Nodes};
use crate::error::Result;
use crate::hash;

/// The parent of a node that has not been matched yet.
const UNMATCHED: usize = usize::MAX;

impl Graph {
    /// Merges matched pairs of nodes, and adds up their weights. Returns the coarser graph, and each node's parent
    /// in it. Ties go by name, so the order of the nodes does not matter.
    pub(crate) fn coarsened(&self) -> Result<(Self, Vec<usize>)> {
        let Matching { parents, names } = Matching::greedy(self);
        let edges = self.edges().map(|(i, j, weight)| {
            // An edge inside a pair becomes a self-loop. It counts for both its ends, to keep the pair's degree.
            let is_inside_pair = i != j && parents[i] == parents[j];
            (parents[i], parents[j], if is_inside_pair { 2.0 * weight } else { weight })
        });
        let mut coarse =
            GraphBuilder::new(Nodes::from_distinct(names)).merge(Merge::Sum).edges(edges).build()?.value;
        if let Some(areas) = self.areas() {
            let mut sums = vec![0.0; coarse.node_count()];
            parents.iter().zip(areas).for_each(|(&parent, area)| sums[parent] += area);
            coarse.weights.areas = Some(sums.into());
        }
        Ok((coarse, parents))
    }
}

/// The nodes of a coarser graph. Each stands for a pair of neighbours, or for a node that found no mate.
struct Matching<'a> {
    /// The coarse node that each fine node belongs to.
    parents: Vec<usize>,
    /// The name of each coarse node, which is that of the member that was visited first.
    names: Vec<&'a str>,
}

impl<'a> Matching<'a> {
    /// From the lowest degree up, pairs each unmatched node with the unmatched neighbour of the largest
    /// |wᵢⱼ|(1/dᵢ + 1/dⱼ).
    fn greedy(graph: &'a Graph) -> Self {
        let degrees = graph.degrees();
        let name_hashes: Vec<u64> = graph.nodes.iter().map(hash::text).collect();
        // In single precision, values that differ only by the order of their terms are equal, and the name decides.
        // The bits of floats that are not negative sort as the floats do.
        let sort_key = |value: f64, node: usize| ((value as f32).to_bits(), name_hashes[node]);
        let mut order: Vec<usize> = (0..graph.node_count()).collect();
        order.sort_by_key(|&i| sort_key(degrees[i], i));

        let mut parents = vec![UNMATCHED; graph.node_count()];
        let mut names = Vec::new();
        for i in order {
            if parents[i] != UNMATCHED {
                continue;
            }
            let mate = graph
                .neighbors(i)
                .filter(|&(j, _)| parents[j] == UNMATCHED)
                .max_by_key(|&(j, weight)| sort_key(weight.abs() * (1.0 / degrees[i] + 1.0 / degrees[j]), j));
            parents[i] = names.len();
            if let Some((j, _)) = mate {
                parents[j] = names.len();
            }
            names.push(graph.nodes.name(i));
        }
        Self { parents, names }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heavy_edges_are_matched_and_degrees_add_up() {
        let path = Graph::from_weighted_edges(5, [(0, 1, 5.0), (1, 2, 1.0), (2, 3, 6.0)]).unwrap();
        let (coarse, parents) = path.coarsened().unwrap();
        assert_eq!(parents, [1, 1, 2, 2, 0]);
        assert_eq!(coarse.degrees(), [0.0, 11.0, 13.0]);
        assert_eq!(coarse.neighbors(1).collect::<Vec<_>>(), [(2, 1.0)]);
    }
}
