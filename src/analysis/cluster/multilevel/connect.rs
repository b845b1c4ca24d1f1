//! Makes each cluster one connected piece.
//!
//! At a fixed count, modularity gains a little by handing a dangling piece to a small cluster that it does not touch. Nobody
//! would call that a community.

use crate::analysis::network::{Groups, Network, Ties};
use crate::linalg::sparse::BreadthFirst;

/// Each cluster keeps its piece of the largest volume, and every other piece joins the cluster that it is most tied to.
/// A component in which no cluster has its main piece stays as it is.
pub(in crate::analysis::cluster) fn connect_clusters(network: &Network, labels: &[usize]) -> Vec<usize> {
    let pieces = connected_pieces(network, labels);
    let coarse = network.contract(&pieces);
    let mut piece_labels = pieces.restrict(labels);

    let mut main_piece: Vec<Option<usize>> = vec![None; pieces.count];
    for (piece, &label) in piece_labels.iter().enumerate() {
        if main_piece[label].is_none_or(|main| coarse.volumes[piece] > coarse.volumes[main]) {
            main_piece[label] = Some(piece);
        }
    }
    // Outwards from the main pieces, so that each other piece has a settled neighbour when its turn comes.
    let mut is_settled = vec![false; pieces.count];
    let mut search = BreadthFirst::new(coarse.edges.pattern());
    for piece in main_piece.into_iter().flatten() {
        is_settled[piece] = true;
        search.discover(piece);
    }
    let mut ties = Ties::new(pieces.count);
    while let Some(visit) = search.visit_next() {
        let piece = visit.node;
        if !is_settled[piece] {
            ties.collect(coarse.edges.row(piece).filter(|&(other, _)| is_settled[other]), &piece_labels);
            let strongest = ties.iter().max_by(|a, b| a.1.total_cmp(&b.1));
            piece_labels[piece] = strongest.map_or(piece_labels[piece], |(label, _)| label);
            is_settled[piece] = true;
        }
    }
    pieces.prolong(&piece_labels)
}

/// The components of the network without the edges between clusters.
fn connected_pieces(network: &Network, labels: &[usize]) -> Groups {
    let mut root_of = vec![0; labels.len()];
    let mut search = BreadthFirst::new(network.edges.pattern());
    for root in 0..labels.len() {
        search.discover(root);
        // A neighbour in another cluster is taken for the root, which has been discovered, and so is passed over.
        while let Some(visit) =
            search.visit_next_by(|node| if labels[node] == labels[root] { node } else { root })
        {
            root_of[visit.node] = root;
        }
    }
    Groups::renumbered(root_of)
}
