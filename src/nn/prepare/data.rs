//! A whole data set, prepared for one model.

use std::sync::Arc;

use super::basis::FourierBasis;
use super::domain::Domain;
use super::inputs::Inputs;
use super::terms::{self, Terms};
use crate::data::mapped::MappedFeatures;
use crate::data::{Dataset, Task};
use crate::error::Result;
use crate::fourier::{Eigenmap, SpectrumOptions};
use crate::graph::{Graph, Laplacian};
use crate::linalg::Block;
use crate::linalg::{Csr, Real};
use crate::nn::config::{Encoding, ModelConfig, ModelKind, Readout};
use crate::nn::tasks::TaskGraph;
use crate::note::Note;
use crate::option::DIRECTED;
use crate::resources::Resources;

/// Above this degree a polynomial in powers of L gets a warning. Its terms grow exponentially with the degree and
/// cancel in the sum, and single precision has only 7 digits. The limit itself is a judgement.
const MAX_MONOMIAL_DEGREE: usize = 16;

/// All that a network needs of a data set, in the precision of training. Batches share what is in an `Arc`.
pub(crate) struct PreparedData<T> {
    pub domain: Arc<Domain<T>>,
    pub(super) inputs: Arc<Inputs<T>>,
    /// The positional encodings, if the recipe has any.
    pub(super) positions: Option<Arc<Inputs<T>>>,
    /// As in the [`TaskGraph`].
    pub(super) readout: Option<Csr<T>>,
    /// Whether a row of `readout` takes the maximum over its nodes, and not their weighted sum.
    pub(super) reads_maximum: bool,
    /// As in the [`TaskGraph`].
    pub groups: Option<Vec<usize>>,
    /// The precomputed terms, which take the place of the inputs, the operator and the read-out.
    pub(super) terms: Option<Terms>,
    /// The number of examples.
    pub examples: usize,
}

impl<T: Real> PreparedData<T> {
    /// `known_basis` is that of the task's graph, if an earlier model has left it.
    pub fn new(
        dataset: &Dataset,
        task: TaskGraph<'_>,
        config: &ModelConfig,
        known_basis: Option<Arc<FourierBasis<T>>>,
        resources: &Resources,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let ModelConfig { kind, recipe, spec, encoding } = config;
        let is_complex = *kind == ModelKind::Magnet;
        task.graph.admit_undirected(resources)?;
        let graph = if is_complex { task.graph.clone() } else { task.graph.to_undirected() };
        notes.extend(note_on_edges(dataset, &task.graph, config));
        if let Some(features) = &dataset.mapped_features {
            drop(task);
            return Self::on_disk(&graph, features, config, resources, notes);
        }

        let mut inputs = encoding.apply(&task, resources, notes)?;
        let mut positions = positional_encodings(&graph, recipe.positional, resources)?;
        let mut domain = if kind.is_relational(spec) {
            Domain::of_typed_edges(dataset, &spec.relations)?
        } else {
            Domain::for_network(&graph, *kind, recipe, known_basis, resources)?
        };
        notes.extend(notes_on_filters(config, &domain));

        // SGC can propagate in advance if every pass has the same input, with a row per node.
        let has_fixed_input = recipe.input_dropout == 0.0 && task.readout.is_some();
        if *kind == ModelKind::Sgc
            && has_fixed_input
            && let Inputs::Dense(x) = &mut inputs
        {
            domain.propagate_in_advance(x, recipe.degree);
        }
        // A complex value takes two rows, and the input is X + iX.
        if is_complex {
            let each_node_twice: Vec<usize> = (0..domain.nodes).map(|row| row / 2).collect();
            inputs = inputs.select(&each_node_twice);
            positions = positions.map(|positions| positions.select(&each_node_twice));
        }
        let rows_per_node = if is_complex { 2 } else { 1 };
        Ok(Self {
            domain: Arc::new(domain),
            inputs: Arc::new(inputs),
            positions: positions.map(Arc::new),
            readout: task.readout.map(|readout| expanded(&readout, rows_per_node)),
            reads_maximum: spec.task == Task::Graphs && recipe.readout == Readout::Max,
            groups: task.groups,
            terms: None,
            examples: dataset.examples().len(),
        })
    }

    fn on_disk(
        graph: &Graph,
        features: &MappedFeatures,
        config: &ModelConfig,
        resources: &Resources,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let (true, Encoding::Columns(columns), None) =
            (config.is_linear_in_terms(), &config.encoding, graph.areas())
        else {
            return Err(terms::needs_memory(config.kind));
        };
        let terms = Terms::new(graph, features, columns, config.kind, &config.recipe, resources, notes)?;
        Ok(Self {
            domain: Arc::new(Domain::of_terms(graph.node_count(), &config.recipe, terms.bound)),
            inputs: Arc::new(Inputs::Sparse(Csr::new(terms.width))),
            positions: None,
            readout: None,
            reads_maximum: false,
            groups: None,
            examples: graph.node_count(),
            terms: Some(terms),
        })
    }

    /// Whether a batch needs nothing but its own examples' rows.
    pub fn is_on_disk(&self) -> bool {
        self.terms.is_some()
    }

    /// The channels that enter the network. A signal is one.
    pub fn channels(&self) -> usize {
        if self.readout.is_some() || self.is_on_disk() { self.inputs.width() } else { 1 }
    }

    /// About how many rows a layer has in one batch, for the estimate of memory.
    pub fn rows_in_batch(&self, config: &ModelConfig) -> f64 {
        // The batch size counts groups where there are some, and else examples.
        let total = match &self.groups {
            Some(groups) => groups.iter().max().map_or(1, |last| last + 1),
            None => self.examples,
        };
        let batch_size = config.recipe.batch_size;
        let in_batch = if batch_size == 0 { total } else { batch_size.min(total) };
        if let Some(terms) = &self.terms {
            return (in_batch * terms.count) as f64;
        }
        let rows_per_node = match config.spec.task {
            Task::Signals => in_batch as f64,
            // Even a few nodes of one graph may depend on all the rest.
            Task::Nodes if !config.spec.many_graphs => 1.0,
            _ => in_batch as f64 / total as f64,
        };
        self.domain.nodes as f64 * rows_per_node
    }

    /// How many rows, put side by side by the read-out, make one example's answer.
    pub fn rows_per_example(&self) -> usize {
        match &self.readout {
            Some(readout) => readout.height() / self.examples.max(1),
            None if self.is_on_disk() => 1,
            None => self.domain.coarsest().nodes,
        }
    }
}

/// Tells the user if the model ignores the edges' direction or types, or needs a direction that they lack.
fn note_on_edges(dataset: &Dataset, graph: &Graph, config: &ModelConfig) -> Option<Note> {
    let kind = config.kind;
    let needs_direction = kind == ModelKind::Magnet;
    if kind.is_relational(&config.spec) {
        None
    } else if needs_direction && !graph.is_directed() {
        Some(Note::warning(format!(
            "magnet learns from direction, and the graph has none; {DIRECTED} keeps it"
        )))
    } else if !dataset.relations().is_empty() {
        Some(Note::remark(format!("{kind} ignores the types of the edges here")))
    } else if !needs_direction && graph.is_directed() {
        Some(Note::remark("the graph is directed, and its undirected version is used"))
    } else {
        None
    }
}

/// What there is to say about the accuracy of a polynomial, or about the Fourier basis.
fn notes_on_filters<T: Real>(config: &ModelConfig, domain: &Domain<T>) -> Vec<Note> {
    if config.kind == ModelKind::Polynomial && config.recipe.degree > MAX_MONOMIAL_DEGREE {
        return vec![Note::warning(format!(
            "above degree {MAX_MONOMIAL_DEGREE}, powers of L cancel and leave few right digits; chebyshev has the same filters without that"
        ))];
    }
    domain.basis.as_ref().map_or(Vec::new(), |basis| basis.notes.clone())
}

/// The `readout` for values of which each node has several rows. Each of those is read separately, so this is the
/// Kronecker product with an identity matrix.
fn expanded<T: Real>(readout: &Csr<f64>, rows_per_node: usize) -> Csr<T> {
    let row = |i: usize| {
        let part = i % rows_per_node;
        readout.row(i / rows_per_node).map(move |(node, weight)| (node * rows_per_node + part, T::of(weight)))
    };
    Csr::from_rows(readout.width() * rows_per_node, (0..readout.height() * rows_per_node).map(row))
}

/// Each component's `count` lowest eigenvectors, with a mean square of 1 whatever its size. None if `count` is 0.
fn positional_encodings<T: Real>(
    graph: &Graph,
    count: usize,
    resources: &Resources,
) -> Result<Option<Inputs<T>>> {
    if count == 0 {
        return Ok(None);
    }
    let options =
        SpectrumOptions { count: Some(count), resources: resources.clone(), ..SpectrumOptions::default() };
    let coordinates = Eigenmap::with(&graph.laplacian(Laplacian::Normalized), &options)?.coordinates;
    // An eigenmap scales all components like the largest one, whose vectors have the norm 1.
    let largest_component = graph.components().first().map_or(1, Vec::len);
    let scale = (largest_component as f64).sqrt();
    let encodings = Block::from_fn(coordinates.nrows(), count, |i, j| T::of(scale * coordinates[(i, j)]));
    Ok(Some(Inputs::Dense(encodings)))
}
