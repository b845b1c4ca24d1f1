//! Eigenmaps of directed graphs, and the layout of one whose weights cancel.

use std::f64::consts::TAU;

use spectral_gcn::analysis::layout;
use spectral_gcn::{Complex64, Eigenmap, Graph, GraphBuilder, Laplacian, Nodes};

fn directed(nodes: usize, edges: impl IntoIterator<Item = (usize, usize, f64)>) -> Graph {
    GraphBuilder::new(Nodes::numbered(nodes).unwrap()).directed(true).edges(edges).build().unwrap().value
}

/// A triangle, and beside it a pair whose weights cancel.
fn triangle_and_cancelling_pair() -> Graph {
    directed(5, [(0, 1, 1.0), (1, 2, 1.0), (2, 0, 1.0), (3, 4, 1.0), (4, 3, -1.0)])
}

#[test]
fn a_flow_between_three_groups_goes_round_a_circle() {
    // Node i is in group i mod 3, and leads to all nodes of the next group.
    let pairs = (0..12).flat_map(|i| (0..12).map(move |j| (i, j, 1.0)));
    let graph = directed(12, pairs.filter(|&(i, j, _)| (i + 1) % 3 == j % 3));
    let map = Eigenmap::magnetic(&graph.magnetic_laplacian(Laplacian::Normalized, 0.25).unwrap(), 1).unwrap();
    // Each edge turns by a third where the charge asks for a quarter.
    assert!((map.eigenvalues[0] - (1.0 - (TAU / 12.0).cos())).abs() < 1e-12);
    let u = map.coordinates.col(0);
    for i in 0..12 {
        assert!((u[i] / u[0] - Complex64::cis(-TAU * i as f64 / 3.0)).norm() < 1e-10);
    }
}

#[test]
fn nodes_whose_edges_cancel_get_zeros() {
    let laplacian = triangle_and_cancelling_pair().magnetic_laplacian(Laplacian::Normalized, 0.25).unwrap();
    let u = Eigenmap::magnetic(&laplacian, 2).unwrap().coordinates;
    assert!((u[(0, 0)].norm_sqr() - 1.0 / 3.0).abs() < 1e-12);
    assert_eq!(u.subrows(3, 2).norm_max(), 0.0);
    assert!(Eigenmap::magnetic(&laplacian, 0).is_err());
}

#[test]
fn nodes_whose_edges_cancel_get_places_of_their_own() {
    let places = layout(&triangle_and_cancelling_pair());
    assert!(places.is_all_finite());
    assert!((places.row(3) - places.row(4)).norm_l2() > 0.5);
}
