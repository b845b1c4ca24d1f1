//! A model from nothing but the names and shapes that PyTorch Geometric gives its tensors.
//!
//! | Layer | Weights, of shape outputs × inputs | Bias |
//! |---|---|---|
//! | `GCNConv` | `lin.weight` | `bias` |
//! | `ChebConv` | `lins.0.weight` … `lins.K.weight`, for degree K | `bias` |
//! | `SGConv` | `lin.weight` | `lin.bias` |

use std::path::Path;

use crate::error::{Error, Result, file_name, listed};
use crate::nn::{
    Columns, Encoding, Model, ModelConfig, ModelKind, Outputs, Scaling, Settings, TaskSpec, Tensor,
};
use crate::note::{Note, Noted};
use crate::option::{DEGREE, SCALE_FEATURES};

/// The model that has these `tensors`. The `given` settings supply what their names and shapes do not tell.
pub(super) fn infer_model(path: &Path, mut tensors: Vec<Tensor>, given: &Settings) -> Result<Noted<Model>> {
    let original_names = listed(tensors.iter().map(|tensor| &tensor.name));
    let layer_count = rename_layers(&mut tensors);
    let mut settings = given.clone();
    let Some(Network { kind, input_width, class_count }) = recognize(&tensors, layer_count, &mut settings)
    else {
        let message = format!(
            "the tensors {original_names} are not those of a stack of GCNConv, ChebConv or SGConv layers"
        );
        return Err(Error::input(path, message));
    };
    let scaling = *settings.scale_features.get_or_insert(Scaling::None);
    let spec = TaskSpec::default();
    let recipe = kind.recipe(&settings, &spec)?;
    let notes = assumptions(path, kind, given, recipe.degree);

    let encoding = Encoding::Columns(Columns::plain(input_width, scaling));
    let outputs = Outputs::classes((0..class_count).map(|class| class.to_string()).collect());
    let model =
        Model { config: ModelConfig { kind, recipe, spec, encoding }, outputs, fingerprint: None, tensors };
    Ok(Noted { value: model, notes })
}

/// Calls the layers `conv1`, `conv2`, …, and returns how many there are. They may have had any names, such as
/// `convs.0` and `convs.1`, as long as those sort in the layers' order.
fn rename_layers(tensors: &mut [Tensor]) -> usize {
    let mut layers: Vec<String> = tensors.iter().map(|tensor| split_name(&tensor.name).0.into()).collect();
    // Shorter names come first, so that layer 10 follows layer 9.
    layers.sort_by_key(|layer| (layer.len(), layer.clone()));
    layers.dedup();
    for tensor in tensors {
        let (layer, parameter) = split_name(&tensor.name);
        let layers_before = layers.iter().take_while(|&other| other != layer).count();
        tensor.name = format!("conv{}.{parameter}", layers_before + 1);
    }
    layers.len()
}

/// A tensor's name as that of its layer and that of the parameter: `convs.0.` and `lin.weight`.
fn split_name(name: &str) -> (&str, &str) {
    let parameter_start = ["lins.", "lin.", "bias"].into_iter().find_map(|start| name.rfind(start));
    name.split_at(parameter_start.unwrap_or(0))
}

/// What the tensors tell about a network, besides its settings.
struct Network {
    kind: ModelKind,
    input_width: usize,
    class_count: usize,
}

/// The size of a layer's weights.
struct LayerShape {
    outputs: usize,
    inputs: usize,
}

/// Recognises a stack of one of the three kinds of layer, and fills in the `settings` that its tensors determine.
fn recognize(tensors: &[Tensor], layer_count: usize, settings: &mut Settings) -> Option<Network> {
    let has = |name: &str| tensors.iter().any(|tensor| tensor.name == name);
    let shapes: Vec<LayerShape> =
        (1..=layer_count).map(|layer| layer_shape(tensors, layer)).collect::<Option<_>>()?;
    let (output_layer, hidden_layers) = shapes.split_last()?;
    let has_sgc_bias = has("conv1.lin.bias");

    let kind = if has("conv1.lins.0.weight") {
        settings.degree = Some((1..).take_while(|k| has(&format!("conv1.lins.{k}.weight"))).count());
        ModelKind::Chebyshev
    } else if hidden_layers.is_empty() && (has_sgc_bias || settings.degree.is_some()) {
        // Without a bias, SGConv looks like one GCNConv, and only a given degree tells them apart.
        ModelKind::Sgc
    } else {
        ModelKind::Gcn
    };
    if output_layer.outputs < 2 || (has_sgc_bias && kind != ModelKind::Sgc) {
        return None;
    }
    let hidden_widths: Vec<usize> = hidden_layers.iter().map(|layer| layer.outputs).collect();
    settings.layers = Some(layer_count);
    settings.hidden = if hidden_widths.is_empty() { None } else { Some(hidden_widths) };
    settings.no_bias = Some(!has("conv1.bias") && !has_sgc_bias);
    Some(Network { kind, input_width: shapes[0].inputs, class_count: output_layer.outputs })
}

/// The shape of the weights of a `layer`, counted from 1, if it has weights and they are a matrix.
fn layer_shape(tensors: &[Tensor], layer: usize) -> Option<LayerShape> {
    let names = [format!("conv{layer}.lin.weight"), format!("conv{layer}.lins.0.weight")];
    let weights = tensors.iter().find(|tensor| names.contains(&tensor.name))?;
    let [outputs, inputs] = weights.shape[..] else { return None };
    Some(LayerShape { outputs, inputs })
}

/// Notes on what the file does not hold and the user has not `given`. `degree` is the one that the model got.
fn assumptions(path: &Path, kind: ModelKind, given: &Settings, degree: usize) -> Vec<Note> {
    let file = file_name(path);
    let mut notes = vec![Note::remark(format!(
        "{file}: read as PyTorch Geometric's {kind}, with ReLU between the layers and classes from 0"
    ))];
    if given.scale_features.is_none() {
        notes.push(Note::warning(format!(
            "{file} does not say how features were scaled, so they are not; for NormalizeFeatures give {}",
            SCALE_FEATURES.set_to("rows")
        )));
    }
    if kind == ModelKind::Sgc && given.degree.is_none() {
        notes.push(Note::warning(format!(
            "{file} does not hold SGConv's K, so it is {degree}; {DEGREE} sets it"
        )));
    }
    notes
}
