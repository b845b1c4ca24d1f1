//! One layer of each generation against the nodes n, the degree K and the edges m: its set-up, its forward
//! pass, and both passes. `benches/generations.sh` runs this and draws the result.
#![allow(missing_docs)]

#[allow(dead_code)]
mod support;

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, criterion_group, criterion_main};
use spectral_gcn::nn::ModelKind::{self, Bruna, Gcn, Polynomial, Sgc};
use spectral_gcn::nn::probe::Probe;

/// The channels that go into a layer and come out: the hidden width of Kipf and Welling's GCN.
const CHANNELS: usize = 16;
/// What the edges for each node and the degree K are, where a sweep does not vary them.
const EDGES_PER_NODE: usize = 5;
const DEGREE: usize = 4;

/// One way to compute a layer.
#[derive(Clone, Copy)]
struct Form {
    name: &'static str,
    kind: ModelKind,
    /// Whether the filter is computed as its paper writes it, with dense matrices.
    literal: bool,
}

const FORMS: [Form; 6] = [
    Form { name: "bruna-formed", kind: Bruna, literal: true },
    Form { name: "bruna", kind: Bruna, literal: false },
    Form { name: "polynomial-dense", kind: Polynomial, literal: true },
    Form { name: "polynomial", kind: Polynomial, literal: false },
    Form { name: "gcn", kind: Gcn, literal: false },
    Form { name: "sgc", kind: Sgc, literal: false },
];

/// The size that a sweep varies.
#[derive(Clone, Copy, PartialEq)]
enum Axis {
    Nodes,
    Edges,
    Degree,
}

/// The sizes of one measurement.
struct Point {
    nodes: usize,
    edges: usize,
    degree: usize,
}

impl Axis {
    fn name(self) -> &'static str {
        match self {
            Self::Nodes => "nodes",
            Self::Edges => "edges",
            Self::Degree => "degree",
        }
    }

    /// The point at which this size has the `value`.
    fn point(self, value: usize) -> Point {
        match self {
            Self::Nodes => Point { nodes: value, edges: EDGES_PER_NODE * value, degree: DEGREE },
            Self::Edges => Point { nodes: 20_000, edges: value, degree: DEGREE },
            // This graph is small enough for the dense forms.
            Self::Degree => Point { nodes: 2000, edges: EDGES_PER_NODE * 2000, degree: value },
        }
    }
}

/// Whether a form's set-up is timed along an axis. Only SGC's, which propagates in advance, is timed along all.
fn times_set_up(form: Form, axis: Axis) -> bool {
    // Bruna's two forms have the same decomposition, so it is timed once.
    let is_repeat = form.kind == Bruna && form.literal;
    form.kind == Sgc || (axis == Axis::Nodes && !is_repeat)
}

/// Times a form at each of the `values` of an axis, and prints its parameters and its memory there.
fn sweep(criterion: &mut Criterion, form: Form, axis: Axis, values: &[usize]) {
    let mut group = criterion.benchmark_group(format!("generations-{}-{}", axis.name(), form.name));
    // The effects are orders of magnitude, so short measurements suffice.
    group.sample_size(10).sampling_mode(SamplingMode::Flat).nresamples(1001);
    group.warm_up_time(Duration::from_millis(50)).measurement_time(Duration::from_millis(250));
    for &value in values {
        let Point { nodes, edges, degree } = axis.point(value);
        // The graph and the probe are only made if criterion's filter selects one of their benchmarks.
        let graph = LazyCell::new(|| support::random_graph(nodes, edges));
        let set_up = || Probe::new(&graph, form.kind, form.literal, degree, CHANNELS).unwrap();
        if times_set_up(form, axis) {
            group.bench_function(BenchmarkId::new("set-up", value), |b| b.iter(set_up));
        }
        let mut probe = None;
        for (phase, backward) in [("forward", false), ("both", true)] {
            group.bench_function(BenchmarkId::new(phase, value), |b| {
                let probe = probe.get_or_insert_with(set_up);
                b.iter(|| probe.run(backward));
            });
        }
        if let Some(probe) = probe {
            println!("size {} {} {value} {} {}", axis.name(), form.name, probe.parameters(), probe.bytes());
        }
    }
}

fn generations(criterion: &mut Criterion) {
    for form in FORMS {
        // A form that holds an n × n matrix is limited to small graphs, and its cost does not depend on the edges.
        let is_dense = form.literal || form.kind == Bruna;
        let nodes: &[usize] =
            if is_dense { &[500, 1000, 2000, 4000] } else { &[500, 4000, 32_000, 250_000, 2_000_000] };
        sweep(criterion, form, Axis::Nodes, nodes);
        if matches!(form.kind, Polynomial | Sgc) {
            sweep(criterion, form, Axis::Degree, &[2, 4, 8, 16, 32]);
        }
        if !is_dense {
            sweep(criterion, form, Axis::Edges, &[160_000, 640_000, 2_560_000, 10_240_000]);
        }
    }
}

criterion_group!(benches, generations);
criterion_main!(benches);
