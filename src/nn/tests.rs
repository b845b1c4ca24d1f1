//! Whole networks in double precision, on each task.

use super::tape::Pool;
use super::tape::check::{gradients, random};
use super::tasks::TaskGraph;
use super::*;
use crate::data::{Relations, TimedEdge};
use crate::graph::{Graph, GraphBuilder, Nodes};
use crate::linalg::recurrence::Block;
use crate::nn::layers::parameters::Role;
use crate::nn::model::network::Network;
use crate::nn::prepare::inputs::Encoding;
use crate::nn::prepare::stage::Stage;
use crate::nn::train::loss::Targets;
use crate::resources::Resources;

fn features(rows: usize, width: usize, sparse: bool) -> Features {
    let x = random(1, rows, width);
    let kept = |i: usize, j: usize| !sparse || j == i % width;
    Features::from_rows(
        width,
        (0..rows).map(|i| x.row(i).iter().copied().enumerate().filter(move |own| kept(i, own.0))),
    )
    .unwrap()
}

/// A weighted path with chords, a self-loop and an isolated node.
fn graph(n: usize, directed: bool) -> Graph {
    let edges =
        (1..n - 1).map(|i| (i - 1, i, 1.0 + (i % 3) as f64)).chain([(0, 2, 0.5), (1, 4, 1.0), (3, 3, 2.0)]);
    GraphBuilder::new(Nodes::numbered(n).unwrap()).directed(directed).edges(edges).build().unwrap().value
}

fn nodes(n: usize, sparse: bool) -> Dataset {
    Dataset::new(graph(n, true)).with_features(features(n, 5, sparse)).unwrap()
}

fn graphs() -> Dataset {
    let edges = [(0, 1), (1, 2), (0, 2), (2, 3), (4, 5), (5, 6)];
    let dataset =
        Dataset::new(Graph::from_edges(8, edges).unwrap()).with_features(features(8, 3, false)).unwrap();
    dataset
        .with_graphs(Labels::new("aaaabbbc".chars().map(|name| Some(name.to_string()))), Task::Graphs)
        .unwrap()
}

fn signals() -> Dataset {
    Dataset::new(graph(12, false)).with_signals(Nodes::numbered(3).unwrap(), features(3, 12, false)).unwrap()
}

fn typed() -> Dataset {
    let (mut dataset, types) = (nodes(12, true), Labels::new((0..20).map(|at| Some(["a", "b"][at % 2]))));
    dataset.relations =
        Some(Relations::new(dataset.graph().edges().map(|(i, j, _)| [i as u32, j as u32]), &types));
    dataset
}

fn timed(late_sign: f64) -> Dataset {
    let event = |at: u32| {
        let sign = if at.is_multiple_of(3) { -1.0 } else { 1.0 };
        TimedEdge {
            ends: [at % 5, 5 + at % 3],
            weight: sign * if at >= 8 { late_sign } else { 1.0 },
            time: at.into(),
            snapshot: at / 4,
        }
    };
    Dataset::new(graph(8, true)).with_timed_edges((0..16).map(event).collect(), 4.0)
}

type Built = (Network<f64>, Stage<f64>);

fn build(dataset: &Dataset, kind: ModelKind, flags: &str) -> Option<Built> {
    let (mut settings, spec) = (Settings::default(), TaskSpec::of(dataset));
    flags
        .split_whitespace()
        .filter_map(|flag| flag.split_once('='))
        .for_each(|(name, value)| settings.set(name, value).unwrap());
    let recipe = kind.refusal(&spec).is_none().then(|| kind.recipe(&settings, &spec).unwrap())?;
    let layout = TaskGraph::new(dataset, &recipe, None).unwrap();
    let config =
        ModelConfig { kind, encoding: Encoding::fit(&layout, spec.many_graphs, Scaling::None), recipe, spec };
    let stage = Stage::new(dataset, layout, &config, None, &Resources::default(), &mut Vec::new()).unwrap();
    Some((Network::new(&config, 3, &stage), stage))
}

fn weights(network: &Network<f64>) -> Vec<Block<f64>> {
    // Starting values keep variances and gains positive, and the noise takes every entry off a kink.
    let disturbed = |(start, stream): (Block<f64>, u64)| {
        let noise = random(stream, start.rows, start.width);
        Block::from_fn(start.rows, start.width, |i, j| start.row(i)[j] + 0.1 + 0.3 * noise.row(i)[j])
    };
    network.parameters.initial(0).into_iter().zip(10..).map(disturbed).collect()
}

fn logits((network, stage): &Built, weights: &[Block<f64>], items: impl Iterator<Item = usize>) -> Vec<f64> {
    network.evaluate(weights, &stage.batch(&Vec::from_iter(items), network.hops()), &mut Pool::new())
}

#[track_caller]
fn assert_close(a: &[f64], b: &[f64]) {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).for_each(|(a, b)| assert!((a - b).abs() < 1e-11 * (1.0 + a.abs()), "{a} is not {b}"));
}

fn check_gradients(dataset: &Dataset, variants: &[&str]) {
    for (&kind, flags) in
        ModelKind::ALL.iter().flat_map(|kind| variants.iter().map(move |flags| (kind, flags)))
    {
        let Some((network, stage)) = build(dataset, kind, flags) else { continue };
        let (weights, batch) =
            (weights(&network), stage.batch(&Vec::from_iter((0..stage.examples).rev()), None));
        let learned = Vec::from_iter(network.parameters.list.iter().map(|own| own.role != Role::Statistic));
        gradients(
            &format!("{kind} {flags}"),
            weights,
            &learned,
            &(network, batch),
            |tape, (network, batch)| network.forward(tape, batch),
        );
    }
}

#[test]
fn every_gradient_on_nodes_matches_finite_differences() {
    // A hidden layer that is wider than the input takes the filter on the other side of W.
    let variants = [
        "hidden=3",
        "hidden=6 degree=3 laplacian=random-walk operator=mean",
        "hidden=6 per-channel=true control-points=5 frequencies=6 degree=1 operator=adjacency no-bias=true",
        "hidden=5,4 skip=none laplacian=combinatorial dropout=0.2 input-dropout=0.2 degree=0",
    ];
    [false, true].into_iter().for_each(|sparse| check_gradients(&nodes(12, sparse), &variants));
    check_gradients(&typed(), &["hidden=3", "hidden=3 bases=2"]);
}

#[test]
fn every_gradient_of_deep_networks_matches_finite_differences() {
    let variants = [
        "hidden=3 skip=residual norm=layer",
        "hidden=3 skip=dense norm=batch positional=2",
        "hidden=5 skip=partial norm=none",
    ];
    check_gradients(
        &nodes(12, false),
        &variants.map(|own| format!("{own} degree=2 input-dropout=0.2")).each_ref().map(String::as_str),
    );
}

#[test]
fn every_gradient_on_other_tasks_matches_finite_differences() {
    check_gradients(
        &graphs(),
        &[
            "hidden=4 degree=2 dropout=0",
            "hidden=4 degree=2 dropout=0 readout=max",
            "hidden=4 dropout=0.1 readout=mean",
        ],
    );
    check_gradients(
        &signals(),
        &["hidden=2 degree=3 control-points=4", "hidden=3 pool=2 degree=2 control-points=4 head-width=5"],
    );
    check_gradients(&timed(1.0), &["hidden=4 degree=2"]);
}

#[test]
fn the_gradient_of_each_loss_matches_finite_differences() {
    let bare = || Dataset::new(Graph::from_edges(4, []).unwrap());
    let tags = Features::from_rows(3, [vec![(0, 1.0), (2, 1.0)], vec![], vec![(1, 1.0)], vec![]]).unwrap();
    for dataset in [
        bare().with_labels(Labels::new(["a", "c", "b", "a"].map(Some))).unwrap(),
        bare().with_tags(tags).unwrap(),
    ] {
        let targets =
            Targets::new(&dataset, &Split::new([Some(Part::Train); 4]), 4.0, &mut Vec::new()).unwrap();
        let (items, z) = ([2, 0, 1], random(3, 3, 3).as_slice().to_vec());
        let mut gradient = z.clone();
        targets.differentiate(&items, &mut gradient);
        for (at, exact) in gradient.into_iter().enumerate() {
            let [after, before] = [1e-6, -1e-6].map(|step| {
                let mut z = z.clone();
                z[at] += step;
                targets.differentiate(&items, &mut z)
            });
            assert!(((after - before) / 2e-6 - exact).abs() < 1e-8);
        }
    }
}

#[test]
fn bruna_with_a_polynomial_for_theta_is_the_polynomial_layer() {
    for laplacian in ["normalized", "combinatorial", "random-walk"] {
        let flags = format!("layers=1 degree=3 laplacian={laplacian}");
        let [bruna, polynomial] = [ModelKind::Bruna, ModelKind::Polynomial]
            .map(|kind| build(&nodes(15, false), kind, &flags).unwrap());
        // Both hold W, b, and then the filter.
        let mut weights = weights(&polynomial.0);
        let (expected, alpha, lambda) =
            (logits(&polynomial, &weights, 0..15), weights.pop().unwrap(), bruna.1.domain.frequencies());
        weights.push(Block::from_fn(15, 1, |i, _| {
            alpha.as_slice().iter().rev().fold(0.0, |sum, alpha| sum * lambda[i] + alpha)
        }));
        assert_close(&logits(&bruna, &weights, 0..15), &expected);
    }
}

#[test]
fn an_answer_does_not_depend_on_the_rest_of_its_batch() {
    for dataset in [nodes(60, true), typed(), graphs(), signals(), timed(1.0)] {
        for model in ModelKind::ALL.iter().filter_map(|&kind| build(&dataset, kind, "degree=3 hidden=4")) {
            let (weights, count) = (weights(&model.0), model.1.examples);
            let apart = (0..count).flat_map(|item| logits(&model, &weights, item..item + 1));
            assert_close(&Vec::from_iter(apart), &logits(&model, &weights, 0..count));
        }
    }
    let (network, stage) = build(&nodes(60, true), ModelKind::Chebyshev, "degree=3").unwrap();
    assert_eq!(stage.batch(&[20, 21], network.hops()).domain.nodes, 14);
}

#[test]
fn an_edge_sees_neither_its_own_snapshot_nor_a_later_one() {
    let [plain, flipped] = [1.0, -1.0].map(|sign| {
        let model = build(&timed(sign), ModelKind::Gcn, "").unwrap();
        logits(&model, &weights(&model.0), 0..16)
    });
    assert_eq!(plain[..3 * 12], flipped[..3 * 12]);
    assert_ne!(plain[3 * 12..], flipped[3 * 12..]);
}

#[test]
fn the_relational_operator_takes_the_mean_over_each_relation_and_its_inverse() {
    let domain =
        prepare::domain::Domain::<f64>::relational(3, [([0, 2], 0), ([1, 2], 0), ([2, 0], 1)].into_iter(), 2);
    // Each node has five columns: two relations, their inverses, and the identity.
    assert_eq!(Vec::from_iter(domain.operator().matrix.row(2)), [(0, 0.5), (5, 0.5), (3, 1.0), (14, 1.0)]);
}
