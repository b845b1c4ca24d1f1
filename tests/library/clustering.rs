//! Clustering on graphs with dangling trees, hubs, outliers and direction, and balanced parts.

use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spectral_gcn::analysis::{
    Agreement, ClusterOptions, Clusters, Objective, cluster, cluster_with, summarize_clusters,
};
use spectral_gcn::faer::Mat;
use spectral_gcn::{Error, Graph, GraphBuilder, Nodes, io};

use crate::support::*;

fn with(graph: &Graph, count: Option<usize>, change: impl FnOnce(&mut ClusterOptions)) -> Clusters {
    let mut options = ClusterOptions::default();
    options.count = count;
    change(&mut options);
    cluster_with(graph, &options).unwrap()
}

fn warns(clusters: &Clusters, text: &str) -> bool {
    clusters.notes.iter().any(|note| note.is_warning() && note.to_string().contains(text))
}

/// The adjusted Rand index of the first `n` nodes' clusters against `truth`.
fn agreement(clusters: &Clusters, n: usize, truth: impl Fn(usize) -> usize) -> f64 {
    Agreement::of((0..n).map(|i| (clusters.labels[i], truth(i)))).adjusted_rand
}

/// Four communities of 150, node i in i mod 4, with six paths of 20 nodes dangling from them.
fn communities_with_tails() -> Vec<(usize, usize)> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut edges = Vec::new();
    for i in (0..600).flat_map(|i| [i; 5]) {
        let j: usize = random.random_range(0..600);
        edges.push((i, if random.random_bool(0.8) { j / 4 * 4 + i % 4 } else { j }));
    }
    edges.extend((600..720).map(|i| (i, if i % 20 == 0 { i - 600 } else { i - 1 })));
    edges
}

#[test]
fn dangling_trees_take_the_normalized_cut_and_not_the_default() {
    let graph = graph(720, communities_with_tails());
    let found = cluster(&graph, 4).unwrap();
    assert!(agreement(&found, 600, |i| i % 4) > 0.95 && !found.notes.iter().any(|note| note.is_warning()));
    assert!(
        (620..720).all(|i| found.labels[i] == found.labels[i / 20 * 20 - 600]),
        "a tail has left its root"
    );
    assert!(found.modularity > 1.5 * found.chance_modularity.unwrap());

    let by_cut = with(&graph, Some(6), |options| options.objective = Objective::Cut);
    assert!(by_cut.sizes[0] >= 600 && warns(&by_cut, "lopsided"));
}

#[test]
fn neither_the_order_of_the_nodes_nor_the_unit_of_weight_matters() {
    let edges = communities_with_tails();
    let build = |reversed: bool, weight: f64| {
        let place = |i: usize| if reversed { 719 - i } else { i };
        let nodes = Nodes::new((0..720).map(|i| format!("n{}", place(i)))).unwrap();
        GraphBuilder::new(nodes)
            .edges(edges.iter().map(|&(i, j)| (place(i), place(j), weight)))
            .build()
            .unwrap()
            .value
    };
    for balance in [None, Some(0.05)] {
        let labels = |graph: Graph| with(&graph, Some(4), |options| options.balance = balance).labels;
        let mut reversed = labels(build(true, 1.0));
        reversed.reverse();
        assert_eq!(labels(build(false, 1.0)), reversed);
        assert_eq!(labels(build(false, 2f64.powi(-400))), reversed);
    }
}

#[test]
fn the_karate_club_reaches_its_known_optimum() {
    let club = with(&io::read_graph("karate").unwrap(), None, |_| ());
    assert_eq!((club.count, &club.sizes[..]), (4, &[12, 11, 6, 5][..]));
    assert!((club.modularity - 0.41979).abs() < 1e-5);
    assert!(club.notes[0].to_string().contains("runners-up are -k 2"));
}

#[test]
fn a_random_graph_is_said_to_have_no_clusters() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let graph = graph(500, (0..3000).map(|_| (random.random_range(0..500), random.random_range(0..500))));
    assert!(warns(&cluster(&graph, 5).unwrap(), "may mean nothing"));
}

/// Normal points in the plane, of which those from `first_count` on lie `distance` to the right.
fn blobs(n: usize, first_count: usize, distance: f64) -> Graph {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let points = Mat::from_fn(n, 2, |i, j| {
        let normal: f64 = (0..12).map(|_| random.random::<f64>() - 0.5).sum();
        normal + if j == 0 && i >= first_count { distance } else { 0.0 }
    });
    Graph::knn(points.as_ref(), 8).unwrap()
}

#[test]
fn two_blobs_are_found_in_spite_of_their_outliers() {
    assert!(agreement(&cluster(&blobs(4000, 2000, 5.0), 2).unwrap(), 4000, |i| i / 2000) > 0.95);
}

#[test]
fn uneven_blobs_are_cut_at_their_neck_unless_a_resolution_is_given() {
    let graph = blobs(3000, 2400, 6.0);
    let uneven = cluster(&graph, 2).unwrap();
    assert!(agreement(&uneven, 3000, |i| i / 2400) > 0.95);
    assert!(!uneven.notes.iter().any(|note| note.is_warning()));
    // A blob this small would be set aside as a stray if it were not connected.
    let with_small_blob = blobs(1000, 940, 6.0);
    assert_eq!(with_small_blob.components().len(), 1);
    assert!(agreement(&cluster(&with_small_blob, 2).unwrap(), 1000, |i| i / 940) > 0.95);
    let even = with(&graph, Some(2), |options| options.resolution = Some(1.0));
    assert!(even.modularity > uneven.modularity + 0.1);
}

#[test]
fn a_cyclic_flow_is_found_only_with_a_charge() {
    let mut random = ChaCha8Rng::seed_from_u64(4);
    let mut arcs = Vec::new();
    for _ in 0..3000 {
        let (i, j): (usize, usize) = (random.random_range(0..300), random.random_range(0..300));
        // Every pair is as likely to be joined, but between groups the arc goes from each to the next.
        arcs.push(if (j + 1) % 3 == i % 3 { (j, i, 1.0) } else { (i, j, 1.0) });
    }
    let graph =
        GraphBuilder::new(Nodes::numbered(300).unwrap()).directed(true).edges(arcs).build().unwrap().value;
    assert!(agreement(&with(&graph, Some(3), |options| options.charge = Some(0.25)), 300, |i| i % 3) > 0.95);
    assert!(agreement(&cluster(&graph, 3).unwrap(), 300, |i| i % 3) < 0.1);
}

#[test]
fn a_grid_is_cut_into_even_parts_nearly_as_by_straight_lines() {
    let parts = with(&product(&path(40), &path(40)), Some(4), |options| options.balance = Some(0.03));
    assert!(parts.sizes[0] <= 412 && parts.count == 4);
    assert!(parts.cut <= 1.2 * 80.0, "{}", parts.cut);
}

#[test]
fn a_summary_has_its_values_by_hand() {
    let triangles = graph(6, [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (2, 3)]);
    let known = spectral_gcn::nn::Labels::new([Some("b"), Some("b"), Some("a"), None, None, None]);
    let summaries = summarize_clusters(&triangles, &[0, 0, 0, 0, 1, 1], Some(&known)).unwrap();
    let first = &summaries[0];
    assert_eq!((first.size, first.volume, first.conductance), (4, 10.0, 0.5));
    assert_eq!((&first.leaders[..], &first.classes[..]), (&[2, 0, 1, 3][..], &[(1, 2), (0, 1)][..]));
    assert_eq!((first.main_class(), summaries[1].main_class()), (Some((1, 2.0 / 3.0)), None));
    assert!(summarize_clusters(&triangles, &[0, 0], None).is_err());
}

#[test]
fn options_that_contradict_each_other_are_refused() {
    let refusal = |change: fn(&mut ClusterOptions)| {
        let mut options = ClusterOptions::default();
        change(&mut options);
        cluster_with(&path(5), &options).unwrap_err()
    };
    assert!(matches!(refusal(|options| options.balance = Some(0.1)), Error::Usage(_)));
    assert!(matches!(refusal(|options| options.balance = Some(f64::NAN)), Error::Invalid(_)));
    assert!(matches!(refusal(|options| options.resolution = Some(0.0)), Error::Invalid(_)));
    assert!(matches!(
        refusal(|options| (options.resolution, options.charge) = (Some(2.0), Some(0.1))),
        Error::Usage(_)
    ));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: proptest::test_runner::RngSeed::Fixed(15),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_graph_gets_the_parts_that_were_asked_for(
        n in 1..90usize,
        edges in prop::collection::vec((0..90usize, 0..90usize, -12..12i32), 0..200),
        count in 1..90usize,
        balance in prop::sample::select(&[0.0, 0.03, 0.5, 100.0][..]),
    ) {
        let count = 1 + count % n;
        let weighted = edges.iter().map(|&(i, j, power)| (i % n, j % n, 10f64.powi(power)));
        let graph = Graph::from_weighted_edges(n, weighted).unwrap();
        let parts = with(&graph, Some(count), |options| options.balance = Some(balance));
        let capacity = ((1.0 + balance) * n as f64 / count as f64 + 1e-9).max(n.div_ceil(count) as f64);
        prop_assert!(parts.sizes.len() == count && parts.sizes[count - 1] > 0 && parts.sizes[0] as f64 <= capacity);

        let connected = graph.largest_component();
        let count = count.min(connected.node_count());
        for charge in [None, Some(0.25)] {
            let clusters = with(&connected, Some(count), |options| options.charge = charge);
            prop_assert!(clusters.sizes.len() == count && clusters.sizes[count - 1] > 0);
        }
        prop_assert!(with(&graph, None, |_| ()).modularity > -1e-12);
    }
}

#[test]
fn splinters_are_merged_and_a_clique_is_one_cluster() {
    // Two cliques of 60, and a pair that hangs on one by a single edge.
    let cliques = (0..120).flat_map(|i| (i / 60 * 60..i).map(move |j| (i, j)));
    let with_splinter = graph(122, cliques.chain([(0, 60), (1, 120), (120, 121)]));
    assert_eq!(with(&with_splinter, None, |_| ()).sizes, [62, 60]);

    let clique = with(&graph(9, (0..9).flat_map(|i| (0..i).map(move |j| (i, j)))), None, |_| ());
    assert!(clique.count == 1 && warns(&clique, "no split"));
}

#[test]
fn the_baseline_survives_a_rewiring_that_breaks_the_graph_up() {
    // Half of a binary tree's nodes are leaves, and two leaves that are paired come loose.
    let tree = graph(2000, (1..2000).map(|i| (i, (i - 1) / 2)));
    let chance = cluster(&tree, 4).unwrap().chance_modularity.unwrap();
    assert!((0.65..0.75).contains(&chance), "{chance}");
}
