//! Whole networks in double precision, on each task.

use super::layers::Role;
use super::model::Network;
use super::prepare::{Domain, PreparedData, TypedArc};
use super::tape::BlockPool;
use super::tape::check::{assert_gradients_match, random};
use super::tasks::TaskGraph;
use super::train::Objective;
use super::*;
use crate::data::{Relations, TimedEdge};
use crate::error::Error;
use crate::graph::{Graph, GraphBuilder, Nodes};
use crate::linalg::Block;
use crate::resources::Resources;

/// Every network here has this many outputs.
const CLASSES: usize = 3;

/// Random features. If `sparse`, each row has only one entry.
fn features(rows: usize, width: usize, sparse: bool) -> Features {
    let x = random(1, rows, width);
    let row =
        |i: usize| x.row(i).iter().copied().enumerate().filter(move |&(j, _)| !sparse || j == i % width);
    Features::from_rows(width, (0..rows).map(row)).unwrap()
}

/// A weighted path with chords, a self-loop and an isolated node.
fn graph(n: usize, directed: bool) -> Graph {
    let path = (1..n - 1).map(|i| (i - 1, i, 1.0 + (i % 3) as f64));
    let edges = path.chain([(0, 2, 0.5), (1, 4, 1.0), (3, 3, 2.0)]);
    GraphBuilder::new(Nodes::numbered(n).unwrap()).directed(directed).edges(edges).build().unwrap().value
}

fn nodes(n: usize, sparse: bool) -> Dataset {
    Dataset::new(graph(n, true)).with_features(features(n, 5, sparse)).unwrap()
}

/// Three graphs, of which the last is a single node.
fn graphs() -> Dataset {
    let edges = [(0, 1), (1, 2), (0, 2), (2, 3), (4, 5), (5, 6)];
    let dataset =
        Dataset::new(Graph::from_edges(8, edges).unwrap()).with_features(features(8, 3, false)).unwrap();
    let membership = Labels::new("aaaabbbc".chars().map(|name| Some(name.to_string())));
    dataset.with_graphs(membership, Task::Graphs).unwrap()
}

fn signals() -> Dataset {
    Dataset::new(graph(12, false)).with_signals(Nodes::numbered(3).unwrap(), features(3, 12, false)).unwrap()
}

/// Nodes whose edges have two types in turn.
fn typed() -> Dataset {
    let mut dataset = nodes(12, true);
    let types = Labels::new((0..20).map(|edge| Some(["a", "b"][edge % 2])));
    dataset.relations =
        Some(Relations::new(dataset.graph().edges().map(|(i, j, _)| [i as u32, j as u32]), &types));
    dataset
}

/// Four snapshots of four edges each. The weights of the last two snapshots are multiplied by `late_sign`.
fn timed(late_sign: f64) -> Dataset {
    let edge = |at: u32| {
        let sign = if at.is_multiple_of(3) { -1.0 } else { 1.0 };
        TimedEdge {
            ends: [at % 5, 5 + at % 3],
            weight: sign * if at >= 8 { late_sign } else { 1.0 },
            time: at.into(),
            snapshot: at / 4,
        }
    };
    Dataset::new(graph(8, true)).with_timed_edges((0..16).map(edge).collect(), 4.0)
}

/// A network, and the data that was prepared for it.
struct Built {
    network: Network<f64>,
    data: PreparedData<f64>,
}

impl Built {
    /// `variant` lists settings as `name=value`. It is `None` if the model cannot do the task.
    fn new(dataset: &Dataset, kind: ModelKind, variant: &str) -> Option<Self> {
        let spec = TaskSpec::of(dataset);
        if kind.refusal(&spec).is_some() {
            return None;
        }
        let mut settings = Settings::default();
        for setting in variant.split_whitespace() {
            let (name, value) = setting.split_once('=').unwrap();
            settings.set(name, value).unwrap();
        }
        let recipe = kind.recipe(&settings, &spec).unwrap();
        let task = TaskGraph::new(dataset, &recipe, None).unwrap();
        let encoding = Encoding::fit(&task, dataset, Scaling::None, &mut Vec::new()).unwrap();
        let config = ModelConfig { kind, recipe, spec, encoding };
        let data =
            PreparedData::new(dataset, task, &config, None, &Resources::default(), &mut Vec::new()).unwrap();
        Some(Self { network: Network::new(&config, CLASSES, &data), data })
    }

    /// The starting weights plus some noise. Variances and gains stay positive, and no entry lies on a kink of ReLU.
    fn weights(&self) -> Vec<Block<f64>> {
        let disturbed = |(start, stream): (Block<f64>, u64)| {
            let noise = random(stream, start.rows, start.width);
            Block::from_fn(start.rows, start.width, |i, j| start.row(i)[j] + 0.1 + 0.3 * noise.row(i)[j])
        };
        self.network.parameters.initial(0).into_iter().zip(10..).map(disturbed).collect()
    }

    /// The logits of these `items` in one batch.
    fn logits(&self, weights: &[Block<f64>], items: std::ops::Range<usize>) -> Vec<f64> {
        let batch = self.data.batch(&Vec::from_iter(items), self.network.hops());
        self.network.evaluate(weights, &batch, &mut BlockPool::new())
    }
}

#[track_caller]
fn assert_close(a: &[f64], b: &[f64]) {
    assert_eq!(a.len(), b.len());
    for (a, b) in a.iter().zip(b) {
        assert!((a - b).abs() < 1e-11 * (1.0 + a.abs()), "{a} is not {b}");
    }
}

/// Checks the gradients of every model that can do the task, in each of the `variants`.
fn check_gradients(dataset: &Dataset, variants: &[&str]) {
    for &kind in ModelKind::ALL {
        for variant in variants {
            let Some(built) = Built::new(dataset, kind, variant) else { continue };
            let weights = built.weights();
            let items: Vec<usize> = (0..built.data.examples).rev().collect();
            let batch = built.data.batch(&items, None);
            let roles = built.network.parameters.roles();
            let learned: Vec<bool> = roles.map(|role| role != Role::RunningStatistic).collect();
            assert_gradients_match(
                &format!("{kind} {variant}"),
                weights,
                &learned,
                &(built.network, batch),
                |tape, (network, batch)| network.forward(tape, batch),
            );
        }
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
    check_gradients(&nodes(12, false), &variants);
    check_gradients(&nodes(12, true), &variants);
    check_gradients(&typed(), &["hidden=3", "hidden=3 bases=2"]);
}

#[test]
fn every_gradient_of_deep_networks_matches_finite_differences() {
    let variants = [
        "hidden=3 skip=residual norm=layer degree=2 input-dropout=0.2",
        "hidden=3 skip=dense norm=batch positional=2 degree=2 input-dropout=0.2",
        "hidden=5 skip=partial norm=none degree=2 input-dropout=0.2",
        "hidden=3 skip=linear norm=batch degree=2 input-dropout=0.2",
    ];
    check_gradients(&nodes(12, false), &variants);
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
    const STEP: f64 = 1e-6;
    let bare = || Dataset::new(Graph::from_edges(4, []).unwrap());
    let tags = Features::from_rows(3, [vec![(0, 1.0), (2, 1.0)], vec![], vec![(1, 1.0)], vec![]]).unwrap();
    let one_label = bare().with_labels(Labels::new(["a", "c", "b", "a"].map(Some))).unwrap();
    let many_labels = bare().with_tags(tags).unwrap();
    let values =
        faer::Mat::from_fn(4, CLASSES, |i, j| if i == j { f64::NAN } else { (i * i + 10 * j) as f64 });
    let numbers = bare().with_targets(Targets::new(["x", "y", "z"], values).unwrap()).unwrap();
    for dataset in [one_label, many_labels, numbers] {
        let targets =
            Objective::new(&dataset, &Split::new([Some(Part::Train); 4]), 4.0, &mut Vec::new()).unwrap();
        let items = [2, 0, 1];
        let logits = random(3, items.len(), CLASSES).as_slice().to_vec();
        let loss_after = |at: usize, step: f64| {
            let mut moved = logits.clone();
            moved[at] += step;
            targets.loss_and_gradient(&items, &mut moved)
        };
        let mut gradient = logits.clone();
        targets.loss_and_gradient(&items, &mut gradient);
        for (at, exact) in gradient.into_iter().enumerate() {
            let measured = (loss_after(at, STEP) - loss_after(at, -STEP)) / (2.0 * STEP);
            assert!((measured - exact).abs() < 1e-8);
        }
    }
}

#[test]
fn bruna_with_a_polynomial_for_theta_is_the_polynomial_layer() {
    for laplacian in ["normalized", "combinatorial", "random-walk"] {
        let variant = format!("layers=1 degree=3 laplacian={laplacian}");
        let bruna = Built::new(&nodes(15, false), ModelKind::Bruna, &variant).unwrap();
        let polynomial = Built::new(&nodes(15, false), ModelKind::Polynomial, &variant).unwrap();
        let mut weights = polynomial.weights();
        let expected = polynomial.logits(&weights, 0..15);

        // Both hold W, b, and then the filter. So α is replaced by θ = Σ αⱼλʲ.
        let alpha = weights.pop().unwrap();
        let lambda = bruna.data.domain.frequencies();
        weights.push(Block::from_fn(15, 1, |i, _| {
            alpha.as_slice().iter().rev().fold(0.0, |sum, alpha| sum * lambda[i] + alpha)
        }));
        assert_close(&bruna.logits(&weights, 0..15), &expected);
    }
}

#[test]
fn an_answer_does_not_depend_on_the_rest_of_its_batch() {
    for dataset in [nodes(60, true), typed(), graphs(), signals(), timed(1.0)] {
        for &kind in ModelKind::ALL {
            let Some(built) = Built::new(&dataset, kind, "degree=3 hidden=4") else { continue };
            let weights = built.weights();
            let count = built.data.examples;
            let apart: Vec<f64> =
                (0..count).flat_map(|item| built.logits(&weights, item..item + 1)).collect();
            assert_close(&apart, &built.logits(&weights, 0..count));
        }
    }
    // Two layers of degree 3 see 6 nodes along the path, on each side of these two.
    let built = Built::new(&nodes(60, true), ModelKind::Chebyshev, "degree=3").unwrap();
    assert_eq!(built.data.batch(&[20, 21], built.network.hops()).domain.nodes, 14);
}

#[test]
fn an_edge_sees_neither_its_own_snapshot_nor_a_later_one() {
    let logits = |late_sign| {
        let built = Built::new(&timed(late_sign), ModelKind::Gcn, "").unwrap();
        built.logits(&built.weights(), 0..16)
    };
    let plain = logits(1.0);
    let flipped = logits(-1.0);
    // The signs differ from the third snapshot on, which only the fourth may see.
    let fourth_snapshot = CLASSES * 12;
    assert_eq!(plain[..fourth_snapshot], flipped[..fourth_snapshot]);
    assert_ne!(plain[fourth_snapshot..], flipped[fourth_snapshot..]);
}

#[test]
fn the_relational_operator_takes_the_mean_over_each_relation_and_its_inverse() {
    let arc = |source, target, relation| TypedArc { source, target, relation };
    let domain = Domain::<f64>::relational(3, [arc(0, 2, 0), arc(1, 2, 0), arc(2, 0, 1)].into_iter(), 2);
    // Each node has five columns: two relations, their inverses, and the identity.
    assert_eq!(Vec::from_iter(domain.operator().matrix.row(2)), [(0, 0.5), (5, 0.5), (3, 1.0), (14, 1.0)]);
}

#[test]
fn training_and_the_search_stop_when_they_are_cancelled() {
    let labels = Labels::new((0..20).map(|node| Some(["a", "b"][node % 2])));
    let dataset = nodes(20, false).with_labels(labels).unwrap();
    let cancelled = std::sync::Arc::new(true.into());
    let options =
        TrainOptions { resources: Resources::default().with_cancellation(cancelled), ..Default::default() };
    assert!(matches!(train_with(&dataset, ModelKind::Gcn, &options), Err(Error::Cancelled)));
    assert!(matches!(compare(&dataset, &[ModelKind::Gcn, ModelKind::Mlp], &options), Err(Error::Cancelled)));
    assert!(matches!(search(&dataset, std::time::Duration::MAX, &options), Err(Error::Cancelled)));
}

#[test]
fn a_setting_in_an_error_is_an_option_that_a_front_end_can_spell() {
    let error = Settings::default().set("weight_decay", "much").unwrap_err();
    assert_eq!(error.options()[0].name(), "weight-decay");
    assert_eq!(error.to_string(), r#"--weight-decay: "much" is not a number"#);
}
