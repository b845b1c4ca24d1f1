//! The four differences between the generations of spectral graph convolution, measured for `spectral generations`. This
//! is not part of the library's interface.
//!
//! One layer of each kind learns the same task on the same graph: to recover a fixed pattern from noisy copies of it.
//!
//! 1. Count its parameters on parts of the graph of growing size.
//! 2. Time its set-up and a forward pass on those parts.
//! 3. Give the trained layer an impulse, and see how many hops that travels.
//! 4. Take it, without training it again, to slightly changed graphs and to a new one.

mod filter;
mod graphs;
mod hops;
mod pattern;

use std::time::{Duration, Instant};

use faer::Mat;

use filter::Filter;
use pattern::{Examples, Pattern};

use super::config::{Generation, ModelKind};
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::linalg::Block;
use crate::note::{Note, Noted};
use crate::resources::Resources;

pub use filter::DEGREE;
pub use graphs::{CHANGED_SHARE, Change};

/// The layers that are compared.
const LAYERS: [ModelKind; 4] = [ModelKind::Bruna, ModelKind::Spline, ModelKind::Polynomial, ModelKind::Gcn];

/// The nodes of the built-in graph: enough for O(n³) to show, and few enough for a second's work.
const BUILT_IN_NODES: usize = 1000;
/// A larger graph is cut to this many nodes, because it is decomposed six times and the lesson should take seconds.
const MAX_NODES: usize = 2000;
/// A smaller graph has no two regions worth the name. It is also the smallest part that is timed.
const MIN_NODES: usize = 16;
/// Each timed part has half the nodes of the next, and there are at most this many.
const MAX_PARTS: u32 = 5;
/// Work is repeated for this long and its fastest run counts, since a busy machine only ever adds time.
const TIMING_WINDOW: Duration = Duration::from_millis(10);
/// An impulse has reached a node that holds this share of its peak. That is far above rounding in single precision.
pub const REACHED_SHARE: f64 = 1e-3;

/// What was measured, and on which graph.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lesson {
    /// The graph that the layers were trained on.
    pub graph: Graph,
    /// Its nodes' x and y, if it is the built-in one.
    pub coordinates: Option<Mat<f64>>,
    /// The node that got the impulse.
    pub source: usize,
    /// The hops from there to the farthest node.
    pub eccentricity: usize,
    /// `bruna`, `spline`, `polynomial` and `gcn`.
    pub layers: [Measurements; 4],
}

/// What was measured of one kind of layer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Measurements {
    /// The kind of layer.
    pub kind: ModelKind,
    /// `first`, `second` or `third`.
    pub generation: &'static str,
    /// Its cost on parts of the graph, from the smallest to the whole.
    pub costs: Vec<Cost>,
    /// The magnitude of its answer to the impulse at each node, as a share of the peak.
    pub impulse: Vec<f64>,
    /// The hops to the farthest node that the impulse [reached](REACHED_SHARE).
    pub hops: usize,
    /// Its root mean square error on fresh noise after each of [`Change::ALL`]. The noisy input's is 1.
    pub errors: [f64; 4],
}

/// What a layer costs on a graph of some size.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Cost {
    /// The size n.
    pub nodes: usize,
    /// The numbers that are learned for one filter.
    pub parameters: usize,
    /// The time from the graph to a layer that is ready to run.
    pub setup_seconds: f64,
    /// The time of one forward pass.
    pub pass_seconds: f64,
}

impl Measurements {
    /// The cost on the whole graph.
    pub fn cost(&self) -> Cost {
        self.costs[self.costs.len() - 1]
    }

    /// The error after a `change` of the graph.
    pub fn error(&self, change: Change) -> f64 {
        self.errors[change as usize]
    }
}

impl Lesson {
    /// The lesson on a network of sensors, which needs no file.
    pub fn built_in(seed: u64, resources: &Resources) -> Result<Noted<Self>> {
        let sensors = graphs::sensors(BUILT_IN_NODES, seed, resources)?;
        let graph = sensors.graph;
        // Rarely a few sensors are cut off from the others.
        let kept = hops::connected_part(&graph, BUILT_IN_NODES);
        let mut lesson = Self::of(&graph.subgraph(&kept), seed, resources)?;
        lesson.value.coordinates =
            sensors.coordinates.map(|all| Mat::from_fn(kept.len(), 2, |i, axis| all[(kept[i], axis)]));
        Ok(lesson)
    }

    /// The lesson on a graph, or on a connected part of it if it is large or in pieces.
    pub fn of(whole: &Graph, seed: u64, resources: &Resources) -> Result<Noted<Self>> {
        let mut notes = Vec::new();
        let graph = usable_part(whole, &mut notes)?;
        let source = hops::central_node(&graph);
        let hops_from_source = hops::from_node(&graph, source);

        let pattern = Pattern::on(&graph, seed);
        let training = pattern.training_examples();
        let mut trials = Vec::new();
        for change in Change::ALL {
            resources.report("decomposing", trials.len() as f64 / Change::ALL.len() as f64)?;
            let (changed, pattern) = change.apply(&graph, &pattern, seed, resources)?;
            trials.push(Trial::new(changed, &pattern, resources)?);
        }

        let mut layers = Vec::new();
        for kind in LAYERS {
            let generation = kind.generation().map_or("", Generation::name);
            resources.report("measuring", layers.len() as f64 / LAYERS.len() as f64)?;
            let filter = trials[Change::None as usize].filter(kind)?;
            let learned = filter.fit(&training)?.tell(&mut notes);
            let impulse = impulse_response(&filter, &learned, source);
            let reached = (0..impulse.len()).filter(|&node| impulse[node] >= REACHED_SHARE);
            let hops = reached.map(|node| hops_from_source[node]).max().unwrap_or(0);
            let mut errors = [0.0; Change::ALL.len()];
            for (error, trial) in errors.iter_mut().zip(&trials) {
                *error = trial.error(kind, &learned)?;
            }
            let costs = costs(&graph, kind, resources)?;
            layers.push(Measurements { kind, generation, costs, impulse, hops, errors });
        }
        let layers = layers.try_into().expect("each layer was measured");
        let eccentricity = hops_from_source.into_iter().max().unwrap_or(0);
        Ok(Noted { value: Self { graph, coordinates: None, source, eccentricity, layers }, notes })
    }
}

/// The graph without direction and self-loops, in one piece, and of at most `MAX_NODES`.
fn usable_part(whole: &Graph, notes: &mut Vec<Note>) -> Result<Graph> {
    if whole.is_directed() {
        notes.push(Note::remark("the edges' direction is ignored"));
    }
    if whole.self_loop_count() > 0 {
        notes.push(Note::remark("self-loops are ignored"));
    }
    let simple = whole.to_undirected().with_loops_by(|_| 0.0)?;
    let kept = hops::connected_part(&simple, MAX_NODES);
    if kept.len() < MIN_NODES {
        return Err(Error::Invalid(format!(
            "the generations of spectral graph convolution differ only on a larger graph: {MIN_NODES} connected nodes are needed, and this has {}",
            kept.len()
        )));
    }
    if kept.len() < whole.node_count() {
        notes.push(Note::remark(format!(
            "{} of the {} nodes are used: the graph must be in one piece, and have at most {MAX_NODES} so that \
             decomposing it takes seconds",
            kept.len(),
            whole.node_count()
        )));
    }
    Ok(simple.subgraph(&kept))
}

/// A graph with its basis, and examples that no layer was trained on.
struct Trial {
    graph: Graph,
    basis: filter::Basis,
    examples: Examples,
}

impl Trial {
    fn new(graph: Graph, pattern: &Pattern, resources: &Resources) -> Result<Self> {
        let basis = filter::decompose(&graph, resources)?;
        Ok(Self { graph, basis, examples: pattern.test_examples() })
    }

    fn filter(&self, kind: ModelKind) -> Result<Filter> {
        Filter::new(&self.graph, kind, Some(self.basis.clone()))
    }

    /// The error here of a layer with coefficients that were `learned` elsewhere.
    fn error(&self, kind: ModelKind, learned: &[f64]) -> Result<f64> {
        let filter = self.filter(kind)?;
        // Bruna's gains go to the frequencies by their rank. More nodes bring more frequencies, for which nothing was
        // learned. Those share the last gain, so that the low frequencies, which matter most, keep their own.
        let mut coefficients = learned.to_vec();
        coefficients.resize(filter.parameters(), learned[learned.len() - 1]);
        Ok(self.examples.error(&filter.apply(&coefficients, &self.examples.noisy)))
    }
}

/// |g(L)δ| over its peak, where δ is 1 at the `source` and 0 elsewhere.
fn impulse_response(filter: &Filter, coefficients: &[f64], source: usize) -> Vec<f64> {
    let impulse = Block::from_fn(filter.nodes(), filter::CHANNELS, |node, _| f32::from(node == source));
    let response = filter.apply(coefficients, &impulse);
    let magnitudes: Vec<f64> = response.each_row().map(|row| f64::from(row[0].abs())).collect();
    let peak = magnitudes.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    magnitudes.iter().map(|magnitude| magnitude / peak).collect()
}

/// A layer's cost on connected parts of the graph, from the smallest to the whole.
fn costs(graph: &Graph, kind: ModelKind, resources: &Resources) -> Result<Vec<Cost>> {
    let sizes = (0..MAX_PARTS).rev().map(|halvings| graph.node_count() >> halvings);
    let mut costs = Vec::new();
    for nodes in sizes.filter(|&nodes| nodes >= MIN_NODES) {
        let part = graph.subgraph(&hops::connected_part(graph, nodes));
        let (filter, setup_seconds) = timed(|| {
            let basis = kind.needs_basis().then(|| filter::decompose(&part, resources)).transpose()?;
            Filter::new(&part, kind, basis)
        });
        let filter = filter?;
        let parameters = filter.parameters();
        let input = Pattern::on(&part, 0).test_examples().noisy;
        let (_, pass_seconds) = timed(filter.repeatable_pass(&input));
        costs.push(Cost { nodes, parameters, setup_seconds, pass_seconds });
    }
    Ok(costs)
}

/// The result of some `work`, and the seconds of its fastest run.
fn timed<T>(mut work: impl FnMut() -> T) -> (T, f64) {
    let window = Instant::now();
    let mut fastest = Duration::MAX;
    loop {
        let start = Instant::now();
        let result = work();
        fastest = fastest.min(start.elapsed());
        if window.elapsed() >= TIMING_WINDOW {
            return (result, fastest.as_secs_f64());
        }
    }
}
