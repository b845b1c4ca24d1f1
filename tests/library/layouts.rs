//! Layouts show structure.

use spectral_gcn::analysis::{Layout, layout, layout_with};
use spectral_gcn::faer::Mat;
use spectral_gcn::{Graph, GraphBuilder, Nodes};

use crate::support::{cycle, graph, path, product, star, weighted};

fn distance(places: &Mat<f64>, i: usize, j: usize) -> f64 {
    (places.row(i) - places.row(j)).norm_l2()
}

/// The share of each node's `count` nearest dots that are in its own group.
fn share_alike(places: &Mat<f64>, count: usize, group: impl Fn(usize) -> usize) -> f64 {
    let n = places.nrows();
    let alike = |i: usize| {
        let mut others: Vec<(f64, usize)> =
            (0..n).filter(|&j| j != i).map(|j| (distance(places, i, j), j)).collect();
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        others[..count].iter().filter(|&&(_, j)| group(j) == group(i)).count()
    };
    (0..n).map(alike).sum::<usize>() as f64 / (n * count) as f64
}

/// Twelve communities of 50, node i in number i mod 12, with one edge in six between them.
fn communities() -> Vec<(usize, usize)> {
    let inside = (0..600).flat_map(|i| [1, 4, 9, 15, 22].map(|step| (i, (i + 12 * step) % 600)));
    inside.chain((0..600).map(|i| (i, (i * i * 7 + i * 131 + 5) % 599))).collect()
}

#[test]
fn a_layout_keeps_nodes_apart_and_neighbours_together() {
    let places = layout(&product(&path(12), &path(12)));
    let length = |i: usize, j: usize| {
        (places.row(i) - places.row(j)).norm_l2() / (places.row(65) - places.row(66)).norm_l2()
    };
    for (i, j) in (0..144).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let exact = ((i / 12 - j / 12) as f64).hypot(usize::abs_diff(i % 12, j % 12) as f64);
        assert!((0.6..1.3).contains(&(length(i, j) / exact)), "{i} and {j}");
    }
}

#[test]
fn forces_set_communities_apart_where_hops_do_not() {
    let network = graph(600, communities());
    assert!(share_alike(&layout(&network), 10, |i| i % 12) > 0.9);
    assert!(share_alike(&layout_with(&network, Layout::Stress), 10, |i| i % 12) < 0.7);
}

#[test]
fn weights_and_signs_alone_make_groups() {
    for between in [0.05, -1.0] {
        let pairs =
            (0..30).flat_map(|i| (0..i).map(move |j| (i, j, if i % 3 == j % 3 { 1.0 } else { between })));
        assert!(share_alike(&layout(&weighted(30, pairs)), 4, |i| i % 3) > 0.95, "{between}");
    }
}

#[test]
fn no_two_nodes_share_a_spot_whatever_the_graph() {
    let graded = weighted(80, (1..80).map(|i| (i - 1, i, 1e-3f64.powi(i as i32))));
    let complete = graph(70, (0..70).flat_map(|i| (0..i).map(move |j| (i, j))));
    for network in [path(3), cycle(3), star(4), star(300), path(200), graded, complete] {
        let places = layout_with(&network, Layout::Force);
        let n = network.node_count();
        let closest = (0..n).flat_map(|i| (0..i).map(move |j| (i, j))).map(|(i, j)| distance(&places, i, j));
        // A node has an area of about 1.
        assert!(places.is_all_finite() && closest.fold(f64::MAX, f64::min) > 0.05, "{n} nodes");
    }
}

#[test]
fn the_largest_component_is_not_crowded_out() {
    let pairs = (600..3000).step_by(2).map(|i| (i, i + 1));
    let places = layout(&graph(3000, communities().into_iter().chain(pairs)));
    let area = |rows: usize| {
        let side = |axis: usize| places.col(axis).subrows(0, rows);
        (0..2).map(|axis| side(axis).max().unwrap() - side(axis).min().unwrap()).product::<f64>()
    };
    assert!(area(600) > 0.6 * area(3000));
}

#[test]
fn forces_depend_neither_on_the_order_of_nodes_nor_on_threads() {
    let in_order = layout(&graph(600, communities()));
    let names = Nodes::new((0..600).rev().map(|i| i.to_string())).unwrap();
    let edges = communities().into_iter().map(|(i, j)| (599 - i, 599 - j, 1.0));
    let reversed: Graph = GraphBuilder::new(names).edges(edges).build().unwrap().value;
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert!(one_thread.install(|| layout(&reversed)).reverse_rows() == in_order);
}
