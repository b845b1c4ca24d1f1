//! A network has four parts, of which the recipe may leave out the first and the last:
//!
//! 1. The entry maps the features, and any positional encodings, linearly to the hidden width.
//! 2. The layers work on the graph. Each is followed by normalisation, ReLU, its skip connection and pooling. A linear
//!    skip joins earlier, before the normalisation.
//! 3. The task's read-out makes a row per example.
//! 4. The head, a perceptron, gives the logits. Without a head the last layer gives them, with nothing after it.

use crate::linalg::Block;
use crate::linalg::Real;
use crate::nn::config::{ModelConfig, ModelKind, Norm, Recipe, Skip};
use crate::nn::layers::{self, Layer, Linear, Normalizer, Parameters, Shape, Slot};
use crate::nn::prepare::{Batch, Domain, PreparedData};
use crate::nn::tape::{Activation, BlockPool, Tape, Var};

// The estimate of memory counts blocks on the tape. These two figures are rough judgements.
/// The blocks of a layer's output width that its dropout, bias, normalisation, activation and skip add.
const BLOCKS_AROUND_LAYER: usize = 8;
/// A filter runs on the narrower side of its linear map. So its blocks count as no wider than this many inputs.
const MAX_FILTER_WIDTH_IN_INPUTS: usize = 4;

/// The structure of a model. The values of its parameters are kept apart, so that threads can share it.
pub(crate) struct Network<T: Real> {
    pub parameters: Parameters,
    /// About how many numbers each node of the graph puts on the tape.
    pub values_per_node: f64,
    entry: Option<Entry>,
    stages: Vec<Stage<T>>,
    head: Vec<Linear>,
    recipe: Recipe,
    /// The dropout before each layer. Where an example is a whole graph or signal, only the head has any.
    layer_dropout: f64,
    /// Whether each node has two rows, for a real and an imaginary part.
    is_complex: bool,
}

/// How far a pass goes. Either way it gives a row for each example.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    Logits,
    /// To what enters the head, or without one the last layer.
    Hidden,
}

/// A layer, and the normalisation after it.
struct Stage<T: Real> {
    layer: Box<dyn Layer<T>>,
    /// The map of a linear skip.
    skip: Option<Linear>,
    /// A layer that gives the logits has none.
    normalizer: Option<Normalizer>,
}

/// The linear maps in front of the layers, which skips and positional encodings need.
struct Entry {
    features: Linear,
    positions: Option<Linear>,
    /// Makes the half of the channels that a partial skip takes past all layers (Wang et al. 2020).
    bypass: Option<Linear>,
}

/// The response of one layer at each of its domain's frequencies.
pub(crate) struct LayerResponse {
    /// The layer's number, counted from 1.
    pub layer: usize,
    pub gains: Vec<f64>,
}

impl<T: Real> Network<T> {
    /// The network that tells this many `classes` apart on the `data`.
    pub fn new(config: &ModelConfig, classes: usize, data: &PreparedData<T>) -> Self {
        let recipe = &config.recipe;
        let mut network = Self {
            parameters: Parameters::new(!recipe.no_bias),
            values_per_node: 0.0,
            entry: None,
            stages: Vec::new(),
            head: Vec::new(),
            recipe: recipe.clone(),
            layer_dropout: if config.spec.classifies_whole_inputs() { 0.0 } else { recipe.dropout },
            is_complex: config.kind == ModelKind::Magnet,
        };
        let mut width = data.channels();
        if recipe.embeds_features() {
            network.entry = Some(Entry::new(&mut network.parameters, recipe, width));
            width = layer_width(recipe, 0);
        }
        let width = network.add_layers(config, width, classes, &data.domain);
        network.add_head((width + bypass_width(recipe)) * data.rows_per_example(), classes);
        network
    }

    /// Adds the layers, of which the first takes `inputs` channels. Returns the channels that leave the last.
    fn add_layers(
        &mut self,
        config: &ModelConfig,
        mut inputs: usize,
        classes: usize,
        finest: &Domain<T>,
    ) -> usize {
        let recipe = &config.recipe;
        // These are the names that PyTorch Geometric's examples give their layers.
        let name = if config.kind == ModelKind::Mlp { "lin" } else { "conv" };
        let mut domain = finest;
        let mut previous_outputs = None;
        for i in 0..recipe.layers {
            let is_last = i + 1 == recipe.layers;
            let gives_logits = is_last && recipe.head == 0;
            let outputs = if gives_logits { classes } else { layer_width(recipe, i) };
            let shape = Shape { inputs, outputs };
            let slot = Slot { shape, previous_outputs, is_last };

            self.parameters.begin_layer(format!("{name}{}", i + 1));
            let layer = layers::build(config.kind, &mut self.parameters, slot, recipe, domain);
            let skip =
                (recipe.skip == Skip::Linear).then(|| Linear::uniform(&mut self.parameters, "skip.", shape));
            let normalizer =
                (!gives_logits).then(|| Normalizer::new(&mut self.parameters, "norm", recipe.norm, outputs));

            // A dense skip carries the layer's input along beside its output.
            let carried = if recipe.skip == Skip::Dense { inputs } else { 0 };
            let values = values_on_tape(layer.as_ref(), domain, shape, carried);
            self.values_per_node += values as f64 * domain.nodes as f64 / finest.nodes as f64;
            self.stages.push(Stage { layer, skip, normalizer });

            inputs = carried + outputs;
            previous_outputs = Some(outputs);
            domain = domain.after_pooling();
        }
        inputs
    }

    /// Adds the head's linear maps, from the `inputs` that the read-out gives to the `classes`.
    fn add_head(&mut self, mut inputs: usize, classes: usize) {
        let recipe = &self.recipe;
        let inner_width = match recipe.head_width {
            0 => layer_width(recipe, recipe.layers - 1) + bypass_width(recipe),
            width => width,
        };
        for i in 1..=recipe.head {
            let outputs = if i == recipe.head { classes } else { inner_width };
            self.parameters.begin_layer(format!("head{i}"));
            self.head.push(Linear::uniform(&mut self.parameters, "", Shape { inputs, outputs }));
            inputs = outputs;
        }
    }

    /// How many hops away a node can be and still affect an answer. It is `None` if there is no limit.
    pub fn hops(&self) -> Option<usize> {
        // Batch normalisation makes every node depend on every other.
        if self.recipe.norm == Norm::Batch {
            return None;
        }
        self.stages.iter().map(|stage| stage.layer.hops()).sum()
    }

    /// Records the logits: a row per example of the batch, and a column per class.
    pub fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, batch: &'a Batch<T>) -> Var {
        self.forward_to(End::Logits, tape, batch)
    }

    fn forward_to<'a>(&'a self, end: End, tape: &mut Tape<'a, T>, batch: &'a Batch<T>) -> Var {
        let features = batch.inputs.on_tape(tape);
        let features = tape.dropout(features, self.recipe.input_dropout);
        let (mut x, mut bypass) = match &self.entry {
            Some(entry) => entry.apply(tape, batch, features),
            None => (features, None),
        };
        let mut domain = batch.domain.as_ref();
        let mut edge_state = None;
        // The features have had their dropout already.
        let mut has_had_dropout = self.entry.is_none();
        for (i, stage) in self.stages.iter().enumerate() {
            if end == End::Hidden && stage.normalizer.is_none() {
                return batch.read_out(tape, x);
            }
            let input = if has_had_dropout { x } else { tape.dropout(x, self.layer_dropout) };
            let y = match &stage.skip {
                Some(skip) => stage.layer.forward_with_skip(tape, domain, input, &mut edge_state, skip),
                None => stage.layer.forward_with_edges(tape, domain, input, &mut edge_state),
            };
            let Some(normalizer) = &stage.normalizer else { return batch.read_out(tape, y) };
            // Where ReLU's result goes only to the next layer, that layer's dropout is done in the same pass.
            has_had_dropout = i + 1 < self.stages.len()
                && matches!(self.recipe.skip, Skip::None | Skip::Linear)
                && domain.pooling.is_none()
                && !self.is_complex;
            let dropout = if has_had_dropout { self.layer_dropout } else { 0.0 };
            let y = self.activate(tape, normalizer, x, y, dropout);
            x = if self.recipe.skip == Skip::Dense { tape.hcat(&[x, y]) } else { y };
            if let Some(pooling) = &domain.pooling {
                x = tape.max_pool(&pooling.groups, x);
                bypass = bypass.map(|bypass| tape.max_pool(&pooling.groups, bypass));
                domain = &pooling.coarse;
            }
            tape.release_all_but(&[Some(x), bypass, edge_state]);
        }
        if let Some(bypass) = bypass {
            x = tape.hcat(&[x, bypass]);
        }
        let x = batch.read_out(tape, x);
        if end == End::Hidden { x } else { self.apply_head(tape, x) }
    }

    /// Normalises a layer's output `y`, applies ReLU and the `dropout`, and adds its input `x` if the skip is a sum.
    fn activate(&self, tape: &mut Tape<'_, T>, normalizer: &Normalizer, x: Var, y: Var, dropout: f64) -> Var {
        let residual = matches!(self.recipe.skip, Skip::Residual | Skip::Partial).then_some(x);
        if !self.is_complex {
            return normalizer.apply_with(tape, y, Activation { relu: true, dropout, residual });
        }
        let y = normalizer.apply(tape, y);
        let y = tape.complex_relu(y);
        residual.map_or(y, |x| tape.sum(x, y))
    }

    /// The head has ReLU between its linear maps, and dropout before the last.
    fn apply_head(&self, tape: &mut Tape<'_, T>, mut x: Var) -> Var {
        for (i, linear) in self.head.iter().enumerate() {
            if i > 0 {
                x = tape.relu(x);
            }
            if i + 1 == self.head.len() {
                x = tape.dropout(x, self.recipe.dropout);
            }
            x = linear.apply(tape, x);
        }
        x
    }

    /// The logits outside training, row after row.
    pub fn evaluate(&self, weights: &[Block<T>], batch: &Batch<T>, pool: &mut BlockPool<T>) -> Vec<T> {
        self.evaluate_to(End::Logits, weights, batch, pool)
    }

    pub fn evaluate_to(
        &self,
        end: End,
        weights: &[Block<T>],
        batch: &Batch<T>,
        pool: &mut BlockPool<T>,
    ) -> Vec<T> {
        let mut tape = Tape::for_evaluation(weights, pool);
        let outputs = self.forward_to(end, &mut tape, batch);
        tape.value(outputs).as_slice().to_vec()
    }

    /// The response of each layer that is a filter on this `domain`. After pooling, layers are on other graphs.
    pub fn responses(&self, weights: &[Block<T>], domain: &Domain<T>) -> Vec<LayerResponse> {
        let stages = if domain.pooling.is_some() { &self.stages[..1] } else { &self.stages };
        let mut responses = Vec::new();
        for (i, stage) in stages.iter().enumerate() {
            if let Some(gains) = stage.layer.response(weights, domain) {
                responses.push(LayerResponse { layer: i + 1, gains });
            }
        }
        responses
    }
}

impl Entry {
    /// The entry for this many `features`.
    fn new(parameters: &mut Parameters, recipe: &Recipe, features: usize) -> Self {
        let mut linear =
            |prefix, inputs, outputs| Linear::uniform(parameters, prefix, Shape { inputs, outputs });
        let width = layer_width(recipe, 0);
        let bypassed = bypass_width(recipe);
        Self {
            features: linear("features.", features, width),
            positions: (recipe.positional > 0).then(|| linear("positions.", recipe.positional, width)),
            bypass: (bypassed > 0).then(|| linear("bypass.", features, bypassed)),
        }
    }

    /// What enters the layers, and what goes past them.
    fn apply<'a, T: Real>(
        &self,
        tape: &mut Tape<'a, T>,
        batch: &'a Batch<T>,
        features: Var,
    ) -> (Var, Option<Var>) {
        let mut x = self.features.apply(tape, features);
        if let (Some(linear), Some(positions)) = (&self.positions, &batch.positions) {
            let positions = positions.on_tape(tape);
            // An eigenvector's sign means nothing on another graph, so the network must not learn from it.
            let positions = tape.flip_signs(positions);
            let embedded = linear.apply(tape, positions);
            x = tape.sum(x, embedded);
        }
        let bypass = self.bypass.as_ref().map(|linear| linear.apply(tape, features));
        (x, bypass)
    }
}

/// The channels that go past all layers.
fn bypass_width(recipe: &Recipe) -> usize {
    if recipe.skip == Skip::Partial { recipe.hidden[0] / 2 } else { 0 }
}

/// The output channels of hidden layer `i`. The recipe lists one width for all layers, or one for each.
fn layer_width(recipe: &Recipe, i: usize) -> usize {
    recipe.hidden[i % recipe.hidden.len()] - bypass_width(recipe)
}

/// About how many numbers a layer puts on the tape for each node of its `domain`. The `carried` channels of a
/// dense skip count twice, for their values and their gradients.
fn values_on_tape<T: Real>(layer: &dyn Layer<T>, domain: &Domain<T>, shape: Shape, carried: usize) -> usize {
    // The relational layer always applies its weights first.
    let filter_width = if domain.relations > 1 {
        shape.outputs
    } else {
        shape.outputs.min(MAX_FILTER_WIDTH_IN_INPUTS * shape.inputs)
    };
    layer.blocks_on_tape(domain) * filter_width + BLOCKS_AROUND_LAYER * shape.outputs + 2 * carried
}
