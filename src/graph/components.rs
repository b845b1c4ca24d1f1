//! Connected components, by union–find, in an order that depends only on the named graph.

use std::cmp::Reverse;

use super::Nodes;
use crate::linalg::{Scalar, SparseMatrix};

/// The components by falling size, then by their first name. Nodes ascend within each.
pub(crate) struct Components {
    /// The nodes of all components, end to end.
    members: Vec<u32>,
    /// Where each component starts in `members`, and where the last one ends.
    starts: Vec<usize>,
}

impl Components {
    /// The components of the graph whose edges are the entries of this matrix, ignoring direction.
    pub fn new<T: Scalar>(edges: &SparseMatrix<T>, nodes: &Nodes) -> Self {
        Self::from_roots(&roots(edges), nodes)
    }

    /// Gathers the nodes that have the same root.
    fn from_roots(root_of: &[u32], nodes: &Nodes) -> Self {
        let n = nodes.len();
        // For each root: the size of its component, and the member whose name comes first.
        let mut size = vec![0usize; n];
        let mut first_by_name: Vec<usize> = (0..n).collect();
        for (i, &root) in root_of.iter().enumerate() {
            let root = root as usize;
            size[root] += 1;
            if nodes.name(i) < nodes.name(first_by_name[root]) {
                first_by_name[root] = i;
            }
        }
        let mut roots: Vec<usize> = (0..n).filter(|&i| size[i] > 0).collect();
        roots.sort_unstable_by_key(|&root| (Reverse(size[root]), nodes.name(first_by_name[root])));

        // A counting sort of the nodes by component. It reuses the memory of `first_by_name`.
        let mut next_slot = first_by_name;
        let mut starts = vec![0];
        for (rank, &root) in roots.iter().enumerate() {
            next_slot[root] = starts[rank];
            starts.push(starts[rank] + size[root]);
        }
        let mut members = vec![0; n];
        for (i, &root) in root_of.iter().enumerate() {
            members[next_slot[root as usize]] = i as u32;
            next_slot[root as usize] += 1;
        }
        Self { members, starts }
    }

    /// The nodes of each component.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.starts.windows(2).map(|bounds| &self.members[bounds[0]..bounds[1]])
    }
}

/// Each node's root, which is the lowest node of its component.
fn roots<T: Scalar>(edges: &SparseMatrix<T>) -> Vec<u32> {
    let n = edges.size();
    let mut parent: Vec<u32> = (0..n as u32).collect();
    for i in 0..n {
        let mut root = find(&mut parent, i as u32);
        for &j in edges.columns(i) {
            // The higher of two roots is hung under the lower.
            let other_root = find(&mut parent, j);
            parent[root.max(other_root) as usize] = root.min(other_root);
            root = root.min(other_root);
        }
    }
    for i in 0..n {
        // A parent precedes its child, so it points at the root by now.
        parent[i] = parent[parent[i] as usize];
    }
    parent
}

/// The root of a node's tree. On the way up it halves the path, to shorten later searches.
pub(super) fn find(parent: &mut [u32], mut node: u32) -> u32 {
    while parent[node as usize] != node {
        parent[node as usize] = parent[parent[node as usize] as usize];
        node = parent[node as usize];
    }
    node
}
