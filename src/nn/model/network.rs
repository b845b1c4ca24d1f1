//! Layers in a row. Each is followed by normalisation, ReLU, its skip and pooling, as far as the recipe has
//! them. Then the task's read-out makes a row per example, and a perceptron, the head, gives the logits.

use crate::data::Task;
use crate::linalg::Real;
use crate::linalg::recurrence::Block;
use crate::nn::ModelKind;
use crate::nn::config::settings::{Norm, Recipe, Skip};
use crate::nn::layers::parameters::Parameters;
use crate::nn::layers::{self, Layer, Linear, Normalizer, Place};
use crate::nn::prepare::batch::Batch;
use crate::nn::prepare::domain::Domain;
use crate::nn::prepare::stage::{ModelConfig, Stage};
use crate::nn::tape::{Pool, Tape, Var};

pub(crate) struct Network<T: Real> {
    pub parameters: Parameters,
    entry: Option<Entry>,
    /// Without a head, the last layer gives the logits and has no normaliser.
    layers: Vec<(Box<dyn Layer<T>>, Option<Normalizer>)>,
    head: Vec<Linear>,
    recipe: Recipe,
    /// The dropout before a layer. Where an example is a whole graph, only the head has any.
    inner_dropout: f64,
    complex: bool,
    /// About how many numbers a node of the graph puts on the tape.
    pub footprint: f64,
}

/// The linear maps in front of the layers, which skips and positional encodings need.
struct Entry {
    features: Linear,
    positions: Option<Linear>,
    /// The half of the channels that a partial skip takes past all layers (Wang et al. 2020).
    bypass: Option<Linear>,
}

impl<T: Real> Network<T> {
    pub fn new(
        ModelConfig { kind, recipe, spec, .. }: &ModelConfig,
        classes: usize,
        stage: &Stage<T>,
    ) -> Self {
        let (mut parameters, mut width, mut footprint) =
            (Parameters::new(!recipe.no_bias), stage.channels(), 0.0);
        let bypassed = if recipe.skip == Skip::Partial { recipe.hidden[0] / 2 } else { 0 };
        let hidden = |i: usize| recipe.hidden[i % recipe.hidden.len()] - bypassed;
        let entry = recipe.embeds().then(|| {
            let inputs = std::mem::replace(&mut width, hidden(0));
            let mut map = |name: &str, shape| Linear::uniform(&mut parameters, name, shape);
            Entry {
                features: map("features.", (inputs, width)),
                positions: (recipe.positional > 0).then(|| map("positions.", (recipe.positional, width))),
                bypass: (bypassed > 0).then(|| map("bypass.", (inputs, bypassed))),
            }
        });
        let (mut layers, mut after, mut domain) = (Vec::new(), None, &*stage.domain);
        for i in 0..recipe.layers {
            let last = i + 1 == recipe.layers;
            let (gives_logits, scope) =
                (last && recipe.head == 0, if *kind == ModelKind::Mlp { "lin" } else { "conv" });
            let outputs = if gives_logits { classes } else { hidden(i) };
            let place = Place { shape: (width, outputs), after: after.replace(outputs), last };
            let layer =
                layers::layer(*kind, parameters.enter(format!("{scope}{}", i + 1)), place, recipe, domain);
            let copies =
                layer.copies(domain) * outputs.min(if domain.relations > 1 { outputs } else { 4 * width });
            let kept = if recipe.skip == Skip::Dense { width } else { 0 };
            footprint +=
                (copies + 8 * outputs + 2 * kept) as f64 * domain.nodes as f64 / stage.domain.nodes as f64;
            layers.push((
                layer,
                (!gives_logits).then(|| Normalizer::new(&mut parameters, "norm", recipe.norm, outputs)),
            ));
            (width, domain) = (kept + outputs, domain.scales().nth(1).unwrap_or(domain));
        }
        let inner =
            if recipe.head_width == 0 { hidden(recipe.layers - 1) + bypassed } else { recipe.head_width };
        let head = (1..=recipe.head).map(|i| {
            let shape = (
                if i == 1 { (width + bypassed) * stage.rows_read() } else { inner },
                if i == recipe.head { classes } else { inner },
            );
            Linear::uniform(parameters.enter(format!("head{i}")), "", shape)
        });
        Self {
            head: head.collect(),
            inner_dropout: if matches!(spec.task, Task::Graphs | Task::Signals) {
                0.0
            } else {
                recipe.dropout
            },
            complex: *kind == ModelKind::Magnet,
            recipe: recipe.clone(),
            parameters,
            entry,
            layers,
            footprint,
        }
    }

    /// How far an answer depends on other nodes, if that has an end. Batch normalisation ties all together.
    pub fn hops(&self) -> Option<usize> {
        self.layers.iter().map(|layer| layer.0.hops().filter(|_| self.recipe.norm != Norm::Batch)).sum()
    }

    /// The logits: a row per item and a column per class.
    pub fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, batch: &'a Batch<T>) -> Var {
        let (mut domain, mut edges) = (&*batch.domain, None);
        let features = batch.inputs.on(tape);
        let features = tape.dropout(features, self.recipe.input_dropout);
        let (mut x, mut bypass) =
            self.entry.as_ref().map_or((features, None), |entry| entry.apply(tape, batch, features));
        for (i, (layer, norm)) in self.layers.iter().enumerate() {
            let y = if i > 0 || self.entry.is_some() { tape.dropout(x, self.inner_dropout) } else { x };
            let y = layer.forward_with(tape, domain, y, &mut edges);
            let Some(norm) = norm else { return batch.read_out(tape, y) };
            let y = norm.apply(tape, y);
            let y = if self.complex { tape.complex_relu(y) } else { tape.relu(y) };
            x = match self.recipe.skip {
                Skip::None => y,
                Skip::Residual | Skip::Partial => tape.sum(x, y),
                Skip::Dense => tape.hcat(&[x, y]),
            };
            if let Some((groups, coarser)) = domain.coarser.as_deref() {
                (x, bypass, domain) =
                    (tape.maximum(groups, x), bypass.map(|own| tape.maximum(groups, own)), coarser);
            }
        }
        x = bypass.map_or(x, |bypass| tape.hcat(&[x, bypass]));
        x = batch.read_out(tape, x);
        for (i, linear) in self.head.iter().enumerate() {
            x = if i > 0 { tape.relu(x) } else { x };
            x = if i + 1 == self.head.len() { tape.dropout(x, self.recipe.dropout) } else { x };
            x = linear.apply(tape, x);
        }
        x
    }

    /// The logits outside training, row after row.
    pub fn evaluate(&self, weights: &[Block<T>], batch: &Batch<T>, pool: &mut Pool<T>) -> Vec<T> {
        let mut tape = Tape::new(weights, pool, None);
        let logits = self.forward(&mut tape, batch);
        tape.value(logits).as_slice().to_vec()
    }

    /// The response of each layer on the graph itself that has one, with the layer's number.
    pub fn responses(&self, weights: &[Block<T>], domain: &Domain<T>) -> Vec<(usize, Vec<f64>)> {
        let unpooled = self.layers.iter().take(if domain.coarser.is_some() { 1 } else { usize::MAX });
        unpooled.zip(1..).filter_map(|(layer, i)| Some((i, layer.0.response(weights, domain)?))).collect()
    }
}

impl Entry {
    /// What enters the layers, and what goes past them.
    fn apply<'a, T: Real>(
        &self,
        tape: &mut Tape<'a, T>,
        batch: &'a Batch<T>,
        features: Var,
    ) -> (Var, Option<Var>) {
        let mut x = self.features.apply(tape, features);
        if let Some((linear, positions)) = self.positions.as_ref().zip(batch.positions.as_ref()) {
            // An eigenvector's sign means nothing on another graph, so the network must not learn from it.
            let positions = positions.on(tape);
            let positions = tape.flip_signs(positions);
            let embedded = linear.apply(tape, positions);
            x = tape.sum(x, embedded);
        }
        (x, self.bypass.as_ref().map(|linear| linear.apply(tape, features)))
    }
}
