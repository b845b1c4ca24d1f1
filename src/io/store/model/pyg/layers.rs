//! The layers of a `state_dict`, from its keys.
//!
//! | Layer | Weights, of shape outputs × inputs | Bias |
//! |---|---|---|
//! | `GCNConv` | `lin.weight` | `bias` |
//! | `ChebConv` | `lins.0.weight` … `lins.K.weight`, for degree K | `bias` |
//! | `SGConv` | `lin.weight` | `lin.bias` |

use std::collections::BTreeMap;

use crate::error::listed;
use crate::nn::Tensor;

/// The row of the table above that a layer's keys fit. `SGConv` without a bias fits that of `GCNConv`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Convolution {
    Gcn,
    Cheb { degree: usize },
    Sg,
}

pub(super) struct Layer {
    /// What its keys start with, such as `convs.0`.
    pub name: String,
    pub convolution: Convolution,
    pub has_bias: bool,
    pub inputs: usize,
    pub outputs: usize,
    /// Its parameters, by their names within the layer.
    parameters: Vec<Tensor>,
}

/// The layers that the `tensors` belong to, in no particular order. There is at least one, and all are of one kind.
pub(super) fn of(tensors: Vec<Tensor>) -> Result<Vec<Layer>, String> {
    let keys = listed(tensors.iter().map(|tensor| &tensor.name));
    let refusal =
        format!("the tensors {keys} are not those of a stack of GCNConv, ChebConv or SGConv layers");
    let mut by_layer: BTreeMap<String, Vec<Tensor>> = BTreeMap::new();
    for tensor in tensors {
        let (layer, parameter) = split_key(&tensor.name);
        by_layer.entry(layer).or_default().push(Tensor { name: parameter, ..tensor });
    }
    // Beside other layers, `lin.weight` without a prefix belongs to a plain linear map that is called `lin`.
    if by_layer.is_empty() || (by_layer.len() > 1 && by_layer.contains_key("")) {
        return Err(refusal);
    }
    let layers = by_layer.into_iter().map(|(name, parameters)| Layer::new(name, parameters));
    let Some(layers) = layers.collect::<Option<Vec<_>>>() else { return Err(refusal) };
    let first = &layers[0];
    match layers
        .iter()
        .find(|layer| (layer.convolution, layer.has_bias) != (first.convolution, first.has_bias))
    {
        Some(other) => Err(format!(
            "the layers {} and {} differ in their kind, degree or bias, and only a stack of like layers is read",
            first.name, other.name
        )),
        None => Ok(layers),
    }
}

/// A key as the name of its layer and that of the parameter: `convs.0` and `lin.weight`.
fn split_key(key: &str) -> (String, String) {
    let parts: Vec<&str> = key.split('.').collect();
    let parameter_parts = match parts[..] {
        [.., "lins", _, "weight"] => 3,
        [.., "lin", "weight" | "bias"] => 2,
        _ => 1,
    };
    let (layer, parameter) = parts.split_at(parts.len() - parameter_parts);
    (layer.join("."), parameter.join("."))
}

impl Layer {
    /// The layer that has exactly these `parameters`, if one does and their shapes agree.
    fn new(name: String, parameters: Vec<Tensor>) -> Option<Self> {
        let (biases, weights): (Vec<&Tensor>, Vec<&Tensor>) =
            parameters.iter().partition(|tensor| tensor.name.ends_with("bias"));
        let [outputs, inputs] = weights.first()?.shape[..] else { return None };
        let shapes_agree = weights.iter().all(|weight| weight.shape == [outputs, inputs])
            && biases.iter().all(|bias| bias.shape == [outputs]);
        let has = |name: &str| weights.iter().any(|weight| weight.name == name);
        let is_single = weights.len() == 1 && has("lin.weight");
        let is_series = (0..weights.len()).all(|k| has(&format!("lins.{k}.weight")));
        let bias_names: Vec<&str> = biases.iter().map(|bias| bias.name.as_str()).collect();
        let convolution = match bias_names[..] {
            [] | ["bias"] if is_single => Convolution::Gcn,
            [] | ["bias"] if is_series => Convolution::Cheb { degree: weights.len() - 1 },
            ["lin.bias"] if is_single => Convolution::Sg,
            _ => return None,
        };
        let has_bias = !biases.is_empty();
        shapes_agree.then_some(Self { name, convolution, has_bias, inputs, outputs, parameters })
    }

    /// Its tensors, as those of the layer with this `number` from 1 in a model of ours.
    pub fn into_tensors(self, number: usize) -> impl Iterator<Item = Tensor> {
        self.parameters
            .into_iter()
            .map(move |tensor| Tensor { name: format!("conv{number}.{}", tensor.name), ..tensor })
    }
}
