//! On seeded random graphs whose weights span 60 orders of magnitude, every value is right to 1e-6 or has a warning. The right
//! values are mpmath's, from `tests/fixtures/graded/make.py`.

use serde_json::{Value, from_value};
use spectral_gcn::analysis::{ClusterOptions, DenoiseOptions, Objective, cluster_with, denoise_with};
use spectral_gcn::faer::Mat;
use spectral_gcn::{Eigenmap, FilterOptions, Graph, Laplacian, Method, Note, Response, Spectrum};

use crate::support::*;

/// The weights as they are, and in another unit.
const SCALES: [f64; 2] = [1.0, 3e25];

/// One graph, with one Laplacian, in one unit.
struct Case {
    name: String,
    has_only_outliers: bool,
    graph: Graph,
    kind: Laplacian,
    scale: f64,
    signal: Vec<f64>,
    known: Vec<u8>,
    answers: Value,
}

impl Case {
    fn all() -> Vec<Self> {
        let file: Vec<Value> =
            serde_json::from_slice(&std::fs::read("tests/fixtures/graded/cases.json").unwrap()).unwrap();
        assert!(file.len() >= 30);
        let mut cases = Vec::new();
        for (number, entry) in file.iter().enumerate() {
            let edges: Edges = from_value(entry["edges"].clone()).unwrap();
            let signal: Vec<f64> = from_value(entry["signal"].clone()).unwrap();
            for (&kind, scale) in Laplacian::ALL.iter().flat_map(|kind| SCALES.map(|scale| (kind, scale))) {
                cases.push(Self {
                    name: format!(
                        "graph {number} of the family {}, {kind}, times {scale:e}",
                        entry["family"]
                    ),
                    has_only_outliers: entry["family"] == "outliers",
                    graph: weighted(signal.len(), edges.iter().map(|&(i, j, weight)| (i, j, scale * weight))),
                    kind,
                    scale,
                    signal: signal.clone(),
                    known: from_value(entry["known"].clone()).unwrap(),
                    answers: entry[kind.name()].clone(),
                });
            }
        }
        cases
    }

    /// What the unit of the weights multiplies the eigenvalues by.
    fn frequency_unit(&self) -> f64 {
        if self.kind == Laplacian::Combinatorial { self.scale } else { 1.0 }
    }

    /// What it multiplies the coefficients by, and divides the vectors by.
    fn coefficient_unit(&self) -> f64 {
        if self.kind == Laplacian::RandomWalk { self.scale.sqrt() } else { 1.0 }
    }

    fn answer(&self, name: &str) -> Vec<f64> {
        from_value(self.answers[name].clone()).unwrap()
    }

    fn signal(&self) -> Mat<f64> {
        Mat::from_fn(self.signal.len(), 1, |i, _| self.signal[i])
    }
}

fn warns(notes: &[Note]) -> bool {
    notes.iter().any(|note| note.is_warning() && note.to_string().contains("cannot resolve"))
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

/// Collects the wrong answers, so that one run shows them all.
#[derive(Default)]
struct Faults(Vec<String>);

impl Faults {
    fn check(&mut self, what: String, actual: &[f64], expected: &[f64], size: f64) {
        let errors: Vec<f64> = actual.iter().zip(expected).map(|(a, e)| (a - e) / size).collect();
        if actual.len() != expected.len() || !errors.iter().all(|error| error.abs() <= 1e-6) {
            self.0.push(format!("{what}: off by {:.1e}", largest(&errors)));
        }
    }

    #[track_caller]
    fn assert_none(self) {
        assert!(self.0.is_empty(), "{} faults:\n{}", self.0.len(), self.0.join("\n"));
    }
}

#[test]
fn filters() {
    let mut faults = Faults::default();
    for case in Case::all() {
        let heat = Response::heat(2.0 / case.frequency_unit());
        let lowpass = Response::lowpass(0.7 * case.frequency_unit());
        for (name, response, method) in [
            ("heat", &heat, Method::Auto),
            ("heat", &heat, Method::Exact),
            ("lowpass", &lowpass, Method::Auto),
        ] {
            let mut options = FilterOptions::default();
            options.method = method;
            let filtered = response
                .apply_with(&case.graph.laplacian(case.kind), case.signal().as_ref(), &options)
                .unwrap();
            let what = format!("{name} by {method}, {}", case.name);
            if !warns(&filtered.notes) {
                faults.check(what, filtered.values.col_as_slice(0), &case.answer(name), 1.0);
            } else if case.has_only_outliers && method == Method::Auto {
                faults.0.push(format!("{what}: a needless warning"));
            }
        }
    }
    faults.assert_none();
}

#[test]
fn denoising_needs_no_warning() {
    let mut faults = Faults::default();
    for case in Case::all() {
        let with_gaps =
            Mat::from_fn(
                case.signal.len(),
                1,
                |i, _| if case.known[i] == 1 { case.signal[i] } else { f64::NAN },
            );
        for (name, strength) in [("smoothed", 1.0), ("filled", 0.0)] {
            let mut options = DenoiseOptions::default();
            options.strength = Some(strength / case.frequency_unit());
            let denoised =
                denoise_with(&case.graph.laplacian(case.kind), with_gaps.as_ref(), &options).unwrap();
            assert!(!warns(&denoised.notes), "{}", case.name);
            // The normalized Laplacian scales a gap's value by the root of its degree, which can take it far out of range.
            let expected = case.answer(name);
            faults.check(
                format!("{name}, {}", case.name),
                denoised.values.col_as_slice(0),
                &expected,
                largest(&expected).max(1.0),
            );
        }
    }
    faults.assert_none();
}

#[test]
fn embeddings() {
    let mut faults = Faults::default();
    let mut checked = 0;
    for case in Case::all() {
        let map = Eigenmap::new(&case.graph.laplacian(case.kind), 2).unwrap();
        if warns(&map.notes) {
            continue;
        }
        checked += 1;
        let vectors: Vec<Vec<f64>> = from_value(case.answers["embedding"].clone()).unwrap();
        for (expected, actual) in vectors.iter().zip(map.coordinates.col_iter()) {
            let sign = expected.iter().zip(actual.iter()).map(|(e, a)| e * a).sum::<f64>().signum();
            let actual: Vec<f64> =
                actual.iter().map(|entry| sign * entry * case.coefficient_unit()).collect();
            faults.check(case.name.clone(), &actual, expected, largest(expected));
        }
    }
    faults.assert_none();
    assert!(checked >= 30, "{checked}");
}

#[test]
fn fourier_coefficients() {
    let mut faults = Faults::default();
    let mut checked = 0;
    for case in Case::all() {
        let spectrum = Spectrum::full(&case.graph.laplacian(case.kind)).unwrap();
        if warns(spectrum.notes()) {
            continue;
        }
        checked += 1;
        let coefficients = spectrum.transform(case.signal().as_ref()).unwrap();
        let sizes: Vec<f64> = coefficients.col(0).iter().map(|c| c.abs() / case.coefficient_unit()).collect();
        let expected: Vec<f64> = case.answer("coefficients").into_iter().map(f64::abs).collect();
        faults.check(case.name.clone(), &sizes, &expected, largest(&expected));
        let given_back = spectrum.inverse(coefficients.as_ref()).unwrap();
        faults.check(format!("the round trip, {}", case.name), given_back.col_as_slice(0), &case.signal, 1.0);
    }
    faults.assert_none();
    assert!(checked >= 10, "{checked}");
}

#[test]
fn clusters() {
    let mut faults = Faults::default();
    for case in Case::all().into_iter().filter(|case| case.kind == Laplacian::RandomWalk) {
        for objective in [Objective::Cut, Objective::Modularity] {
            let mut options = ClusterOptions::default();
            options.count = Some(2);
            options.objective = objective;
            let clusters = cluster_with(&case.graph, &options).unwrap();
            let labels = &clusters.labels;
            let what = format!("{objective}, {}", case.name);

            // Sums of positive weights are accurate as they stand.
            let weights = |keep: &dyn Fn(usize, usize) -> bool| -> f64 {
                let arcs = case.graph.edges().flat_map(|(i, j, weight)| [(i, j, weight), (j, i, weight)]);
                arcs.filter(|&(i, j, _)| keep(i, j)).map(|(_, _, weight)| weight).sum()
            };
            let cut = weights(&|i, j| labels[i] == 0 && labels[j] == 1);
            let conductance = cut / weights(&|i, _| labels[i] == 0).min(weights(&|i, _| labels[i] == 1));
            faults.check(
                format!("the conductance by {what}"),
                &clusters.conductances,
                &[conductance; 2],
                conductance,
            );

            let best = case.answers["cut"].as_f64().unwrap();
            if objective == Objective::Cut
                && !warns(&clusters.notes)
                && clusters.normalized_cut > (1.0 + 1e-6) * best
            {
                faults.0.push(format!(
                    "{what}: a cut of {:e}, where {best:e} is to be had",
                    clusters.normalized_cut
                ));
            }
            let is_astray = |&node: &usize| {
                clusters.sizes[labels[node]] > 1
                    && weights(&|i, j| i == node && labels[j] == labels[i]) == 0.0
            };
            if objective == Objective::Modularity && (0..labels.len()).any(|node| is_astray(&node)) {
                faults.0.push(format!("{what}: a node has no neighbour in its cluster"));
            }
        }
    }
    faults.assert_none();
}
