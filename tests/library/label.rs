//! From a few labels to all: the two methods' equations, the choice between them, and awkward graphs.

use spectral_gcn::analysis::{LabelMethod, LabelOptions, Labelled, label_dataset, label_with};
use spectral_gcn::faer::Mat;
use spectral_gcn::faer::linalg::solvers::Solve;
use spectral_gcn::nn::{Dataset, Labels, Part, Split, Splitting};
use spectral_gcn::{Error, Graph, Operator, Resources, io};

fn given(nodes: usize, labels: &[(usize, &str)]) -> Labels {
    Labels::new((0..nodes).map(|node| labels.iter().find(|label| label.0 == node).map(|label| label.1)))
}

fn spread(graph: &Graph, labels: &[(usize, &str)], method: LabelMethod) -> Labelled {
    let mut options = LabelOptions::default();
    options.method = Some(method);
    label_with(graph, &given(graph.node_count(), labels), &options).unwrap()
}

/// Each node's one-letter class, with a dot for none.
fn letters(labelled: &Labelled) -> String {
    (0..labelled.labels.len()).map(|node| labelled.name(node).unwrap_or(".")).collect()
}

fn warns(labelled: &Labelled, words: &str) -> bool {
    labelled.notes.iter().any(|note| note.is_warning() && note.to_string().contains(words))
}

fn path(nodes: usize) -> Graph {
    Graph::from_edges(nodes, (1..nodes).map(|i| (i - 1, i))).unwrap()
}

/// A graph in which each node picks four others, this many `percent` of them from its own class.
fn planted(classes: &[usize], percent: u64) -> Graph {
    let mut state = 1u64;
    let mut below = |bound: u64| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % bound
    };
    let mut edges = Vec::new();
    for node in (0..classes.len()).flat_map(|node| [node; 4]) {
        let is_within = below(100) < percent;
        let mut others = std::iter::repeat_with(|| below(classes.len() as u64) as usize);
        edges.push((node, others.find(|&other| (classes[other] == classes[node]) == is_within).unwrap()));
    }
    Graph::from_edges(classes.len(), edges).unwrap()
}

/// Labels the nodes from each `step`-th one's class.
fn from_every(step: usize, classes: &[usize], graph: &Graph) -> Labelled {
    let labels =
        classes.iter().enumerate().map(|(node, class)| (node % step == 0).then(|| class.to_string()));
    label_with(graph, &Labels::new(labels), &LabelOptions::default()).unwrap()
}

#[test]
fn the_harmonic_solution_is_linear_along_a_path() {
    // The short one is solved by iteration, and the long one by a factor.
    for nodes in [10, 3000] {
        let labelled = spread(&path(nodes), &[(0, "a"), (nodes - 1, "b")], LabelMethod::Harmonic);
        for node in 0..nodes {
            assert!((labelled.probabilities[(node, 1)] - node as f64 / (nodes - 1) as f64).abs() < 1e-7);
        }
    }
}

#[test]
fn poisson_learning_reaches_the_middle_of_a_long_path() {
    let labelled = spread(&path(3000), &[(0, "a"), (2999, "b")], LabelMethod::Poisson);
    assert_eq!(letters(&labelled), "a".repeat(1500) + &"b".repeat(1500));
    assert!(!labelled.notes.iter().any(|note| note.is_warning()));
}

#[test]
fn poisson_learning_solves_its_equation() {
    let club = io::read_graph("karate").unwrap();
    let labelled = spread(&club, &[(0, "a"), (16, "a"), (33, "b")], LabelMethod::Poisson);
    // No member is more than two hops from these three, so τ = 1/4.
    let mut matrix = club.matrix(Operator::Combinatorial).unwrap().to_dense();
    for node in 0..34 {
        matrix[(node, node)] *= 1.25;
    }
    let mut sources = Mat::<f64>::zeros(34, 1);
    for (node, source) in [(0, 1.0 / 3.0), (16, 1.0 / 3.0), (33, -2.0 / 3.0)] {
        sources[(node, 0)] = source;
    }
    let potential = matrix.partial_piv_lu().solve(&sources);
    let expected: String = (0..34).map(|node| if potential[(node, 0)] > 0.0 { 'a' } else { 'b' }).collect();
    assert_eq!(letters(&labelled), expected);
}

#[test]
fn few_labels_get_poisson_learning_and_a_calibrated_confidence() {
    let classes: Vec<usize> = (0..3000).map(|node| node % 3).collect();
    let graph = planted(&classes, 80);
    let few = from_every(1000, &classes, &graph);
    assert_eq!((few.method, few.validation), (LabelMethod::Poisson, None));

    let more = from_every(10, &classes, &graph);
    let inferred = || (0..3000).filter(|node| node % 10 != 0);
    let accuracy =
        inferred().filter(|&node| more.labels[node] == Some(classes[node])).count() as f64 / 2700.0;
    let confidence = inferred().filter_map(|node| more.confidence(node)).sum::<f64>() / 2700.0;
    assert!(accuracy > 0.8 && (confidence - accuracy).abs() < 0.07, "{accuracy} {confidence}");
    let validation = more.validation.unwrap();
    assert!((validation.accuracy - accuracy).abs() < 0.1 && (validation.majority - 1.0 / 3.0).abs() < 1e-12);
    assert!((0..3000).step_by(10).all(|node| more.confidence(node) == Some(1.0)));
}

#[test]
fn many_labels_of_unequal_classes_get_the_harmonic_solution() {
    let classes: Vec<usize> = (0..2100).map(|node| usize::from(node % 7 == 0)).collect();
    assert_eq!(from_every(2, &classes, &planted(&classes, 85)).method, LabelMethod::Harmonic);
}

#[test]
fn edges_between_the_classes_get_a_warning() {
    let classes: Vec<usize> = (0..600).map(|node| node % 2).collect();
    assert!(warns(&from_every(3, &classes, &planted(&classes, 10)), "majority class"));
}

#[test]
fn no_class_is_invented() {
    // A path, a pair without a label, an isolated node with a label, one without, and one held by a negative edge.
    let edges = [(0, 1, 1.0), (1, 2, 1.0), (2, 3, 1.0), (4, 5, 1.0), (8, 0, -1.0), (7, 7, 1.0)];
    let graph = Graph::from_weighted_edges(9, edges).unwrap();
    for &method in LabelMethod::ALL {
        let labelled = spread(&graph, &[(0, "a"), (3, "b"), (6, "c")], method);
        assert_eq!(letters(&labelled), "aabb..c..");
        assert!(warns(&labelled, "4 nodes") && warns(&labelled, "1 edge of negative weight"));
        assert!(labelled.confidence(4).is_none() && labelled.probabilities[(4, 0)].is_nan());

        let one = spread(&path(3), &[(0, "a")], method);
        assert!(letters(&one) == "aaa" && warns(&one, "all labels are"));
    }
}

#[test]
fn weights_may_differ_by_any_factor() {
    for (unit, weak) in [(1.0, 1e-6), (1.0, 1e-12), (1e200, 1e-30), (1e-200, 1e-40)] {
        // A triangle hangs on b's side, and far more weakly on a's. Node 7 is an outlier on a's side.
        let strong = [(0, 1), (1, 2), (2, 3), (4, 5), (5, 6), (4, 6)].map(|(i, j)| (i, j, unit));
        let faint = [(3, 4, unit * weak), (0, 5, unit * weak * 1e-4), (1, 7, unit * weak)];
        let graph = Graph::from_weighted_edges(8, strong.into_iter().chain(faint)).unwrap();
        for &method in LabelMethod::ALL {
            assert_eq!(
                letters(&spread(&graph, &[(0, "a"), (3, "b")], method)),
                "aabbbbba",
                "{method} {weak}"
            );
            assert_eq!(
                letters(&spread(&graph, &[(7, "a"), (3, "b")], method))[2..],
                *"bbbbba",
                "{method} {weak}"
            );
        }
    }
}

#[test]
fn test_labels_are_only_scored() {
    let parts = [Part::Train, Part::Test, Part::Test, Part::Train].map(Some);
    let dataset = Dataset::new(path(4)).with_labels(Labels::new(["a", "a", "c", "b"].map(Some))).unwrap();
    let dataset = dataset.with_splits([Split::new(parts)]).unwrap();
    let labelled = label_dataset(&dataset, Splitting::Own, &LabelOptions::default()).unwrap();
    assert_eq!(letters(&labelled), "aabb");
    assert_eq!(labelled.test.map(|test| (test.accuracy, test.count)), Some((0.5, 2)));
}

#[test]
fn bad_input_is_refused() {
    let mut options = LabelOptions::default();
    assert!(matches!(label_with(&path(3), &given(3, &[]), &options), Err(Error::Invalid(_))));
    assert!(matches!(label_with(&path(3), &given(2, &[(0, "a")]), &options), Err(Error::Invalid(_))));
    options.resources = Resources::default().with_max_memory(100);
    assert!(matches!(label_with(&path(3), &given(3, &[(0, "a")]), &options), Err(Error::Memory { .. })));
}
