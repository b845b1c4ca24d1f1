//! A whole data set, prepared for one model.

use std::sync::Arc;

use crate::data::{Dataset, Task};
use crate::error::{Error, Result, listed};
use crate::fourier::{Eigenmap, SpectrumOptions};
use crate::graph::{Graph, Laplacian};
use crate::linalg::recurrence::Block;
use crate::linalg::{Csr, Real};
use crate::nn::ModelKind;
use crate::nn::config::settings::{Readout, Recipe};
use crate::nn::prepare::basis::Basis;
use crate::nn::prepare::domain::Domain;
use crate::nn::prepare::inputs::{Encoding, Inputs};
use crate::nn::tasks::{TaskGraph, TaskSpec};
use crate::note::Note;
use crate::resources::Resources;

pub(crate) struct Stage<T> {
    pub domain: Arc<Domain<T>>,
    pub inputs: Arc<Inputs<T>>,
    /// The positional encodings.
    pub positions: Option<Arc<Inputs<T>>>,
    /// As in the [`TaskGraph`].
    pub reading: Option<Csr<T>>,
    pub groups: Option<Vec<usize>>,
    /// Whether a row of `reading` takes the largest of its nodes, and not their weighted sum.
    pub maximizes: bool,
    pub examples: usize,
}

/// All that decides a network's shape.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ModelConfig {
    pub kind: ModelKind,
    pub recipe: Recipe,
    pub spec: TaskSpec,
    pub encoding: Encoding,
}

impl<T: Real> Stage<T> {
    /// `basis` is that of the layout's graph, if an earlier model has left it.
    pub fn new(
        dataset: &Dataset,
        layout: TaskGraph<'_>,
        ModelConfig { kind, recipe, spec, encoding }: &ModelConfig,
        basis: Option<Arc<Basis<T>>>,
        resources: &Resources,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let (complex, relational) = (*kind == ModelKind::Magnet, kind.is_relational(spec));
        notes.extend(match (complex, layout.graph.is_directed()) {
            (true, false) => Some(Note::warning(
                "magnet learns from direction, and the graph has none; --directed keeps it",
            )),
            _ if !relational && !dataset.relations().is_empty() => {
                Some(Note::remark(format!("{kind} ignores the types of the edges here")))
            }
            (false, true) if !relational => {
                Some(Note::remark("the graph is directed, and its undirected version is used"))
            }
            _ => None,
        });
        let graph = if complex { layout.graph.clone() } else { layout.graph.to_undirected() };
        let mut inputs = encoding.apply(&layout, resources)?;
        let mut positions =
            (recipe.positional > 0).then(|| positions(&graph, recipe.positional, resources)).transpose()?;
        let mut domain = if relational {
            typed(dataset, &spec.relations)?
        } else {
            scales(&graph, *kind, recipe, basis, 0, resources)?
        };
        if *kind == ModelKind::Polynomial && recipe.degree > 16 {
            notes.push(Note::warning("above degree 16, powers of L cancel and leave few right digits; chebyshev has the same filters without that"));
        }
        notes.extend(domain.basis.iter().flat_map(|basis| basis.notes.clone()));
        if let (ModelKind::Sgc, Inputs::Dense(x), 0.0, Some(_)) =
            (kind, &mut inputs, recipe.input_dropout, &layout.reading)
        {
            domain.propagate_once(x, recipe.degree);
        }
        // A complex value is two rows, and starts as X + iX.
        let parts = 1 + usize::from(complex);
        if complex {
            let twice: Vec<usize> = (0..domain.nodes).map(|row| row / 2).collect();
            (inputs, positions) = (inputs.select(&twice), positions.map(|own| own.select(&twice)));
        }
        let reading = layout.reading.map(|own| {
            let row = |at: usize| {
                own.row(at / parts).map(move |(j, weight)| (j * parts + at % parts, T::of(weight)))
            };
            Csr::from_rows(domain.nodes, (0..own.height() * parts).map(row))
        });
        Ok(Self {
            domain: Arc::new(domain),
            inputs: Arc::new(inputs),
            positions: positions.map(Arc::new),
            reading,
            groups: layout.groups,
            maximizes: spec.task == Task::Graphs && recipe.readout == Readout::Max,
            examples: dataset.examples().len(),
        })
    }

    /// The channels that enter the network.
    pub fn channels(&self) -> usize {
        if self.reading.is_some() { self.inputs.width() } else { 1 }
    }

    /// About how many rows a layer has in one batch.
    pub fn rows_in_batch(&self, config: &ModelConfig) -> f64 {
        let units = self
            .groups
            .as_ref()
            .map_or(self.examples, |groups| groups.iter().max().map_or(1, |last| last + 1));
        let size = if config.recipe.batch_size == 0 { units } else { config.recipe.batch_size.min(units) };
        self.domain.nodes as f64
            * match config.spec.task {
                Task::Signals => size as f64,
                Task::Nodes if !config.spec.many_graphs => 1.0,
                _ => size as f64 / units as f64,
            }
    }

    /// How many rows of the last layer's output make one example's answer.
    pub fn rows_read(&self) -> usize {
        let coarsest = || self.domain.scales().last().map_or(1, |own| own.nodes);
        self.reading.as_ref().map_or_else(coarsest, |own| own.height() / self.examples.max(1))
    }
}

/// The domain of the layer at `depth`, with those of the later ones if it is pooled.
fn scales<T: Real>(
    graph: &Graph,
    kind: ModelKind,
    recipe: &Recipe,
    basis: Option<Arc<Basis<T>>>,
    depth: usize,
    resources: &Resources,
) -> Result<Domain<T>> {
    let kind = if depth < recipe.layers { kind } else { ModelKind::Mlp };
    let frequencies =
        if depth == 0 { recipe.frequencies } else { recipe.frequencies.min(graph.node_count()) };
    let decompose = || Basis::new(graph, &Recipe { frequencies, ..recipe.clone() }, resources).map(Arc::new);
    let basis = kind.needs_basis().then(|| basis.map_or_else(decompose, Ok)).transpose()?;
    // The self-loops that coarsening leaves count only in its own degrees.
    let mut domain =
        Domain::new(&graph.with_loops_by(|own| if depth == 0 { own } else { 0.0 })?, kind, recipe, basis)?;
    if recipe.pool > 1 && depth < recipe.layers {
        let (mut coarse, mut places) = (graph.clone(), Vec::from_iter(0..graph.node_count()));
        for _ in 0..recipe.pool.ilog2() {
            let parents;
            (coarse, parents) = coarse.coarsened()?;
            places.iter_mut().for_each(|place| *place = parents[*place]);
        }
        let mut groups = vec![Vec::new(); coarse.node_count()];
        places.iter().enumerate().for_each(|(node, &group)| groups[group].push((node, T::ONE)));
        domain.coarser = Some(Box::new((
            Csr::from_rows(places.len(), groups),
            scales(&coarse, kind, recipe, None, depth + 1, resources)?,
        )));
    }
    Ok(domain)
}

/// The data set's typed arcs, numbered by the model's `names`.
fn typed<T: Real>(dataset: &Dataset, names: &[String]) -> Result<Domain<T>> {
    let Some(own) = &dataset.relations else {
        return Err(Error::Invalid(
            "the model was trained on edges with types; give --relation-column".into(),
        ));
    };
    let places: Option<Vec<usize>> =
        own.names.iter().map(|name| names.iter().position(|known| known == name)).collect();
    let places = places.ok_or_else(|| {
        Error::Invalid(format!(
            "the model knows no relation {}",
            listed(own.names.iter().filter(|name| !names.contains(name)))
        ))
    })?;
    let nodes = dataset.graph().node_count();
    if nodes as f64 * (2.0 * names.len() as f64 + 1.0) > u32::MAX.into() {
        return Err(Error::Invalid(format!(
            "{} relations on {nodes} nodes are too many; is --relation-column the right one?",
            names.len()
        )));
    }
    Ok(Domain::relational(
        nodes,
        own.arcs.iter().map(|&(ends, relation)| (ends, places[relation as usize])),
        names.len(),
    ))
}

/// Each component's lowest eigenvectors, with a mean square of 1 whatever its size.
fn positions<T: Real>(graph: &Graph, count: usize, resources: &Resources) -> Result<Inputs<T>> {
    let options =
        SpectrumOptions { count: Some(count), resources: resources.clone(), ..SpectrumOptions::default() };
    let map = Eigenmap::with(&graph.laplacian(Laplacian::Normalized), &options)?.coordinates;
    let scale = (graph.components().first().map_or(1, Vec::len) as f64).sqrt();
    Ok(Inputs::Dense(Block::from_fn(map.nrows(), count, |i, j| T::of(scale * map[(i, j)]))))
}
