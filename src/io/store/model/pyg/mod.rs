//! A model from nothing but the names and shapes that PyTorch Geometric gives its tensors.
//!
//! `layers` finds the layers and their kind, and `order` the order in which they run. What the tensors leave open is
//! refused where there is no usual answer, and otherwise assumed with a warning.

mod layers;
mod order;

use std::path::Path;

use layers::{Convolution, Layer};

use crate::error::{Error, Result, file_name};
use crate::graph::Laplacian;
use crate::nn::{
    Columns, Encoding, Model, ModelConfig, ModelKind, Outputs, Scaling, Settings, TaskSpec, Tensor,
};
use crate::note::{Note, Noted};
use crate::option::{DEGREE, LAPLACIAN, SCALE_FEATURES};

/// The model that has these `tensors`. The `given` settings supply what their names and shapes do not tell.
pub(super) fn infer_model(path: &Path, tensors: Vec<Tensor>, given: &Settings) -> Result<Noted<Model>> {
    let refusal = |message: String| Error::input(path, message);
    let layers = order::in_running_order(layers::of(tensors).map_err(refusal)?).map_err(refusal)?;
    let (kind, mut settings) = architecture(&layers, given).map_err(refusal)?;
    let scaling = *settings.scale_features.get_or_insert(Scaling::None);
    let spec = TaskSpec::default();
    let recipe = kind.recipe(&settings, &spec)?;
    let notes = assumptions(path, &layers, kind, given, recipe.degree);

    let encoding = Encoding::Columns(Columns::plain(layers[0].inputs, scaling));
    let class_count = layers[layers.len() - 1].outputs;
    let outputs = Outputs::classes((0..class_count).map(|class| class.to_string()).collect());
    let tensors =
        layers.into_iter().zip(1..).flat_map(|(layer, number)| layer.into_tensors(number)).collect();
    let model = Model {
        config: ModelConfig { kind, recipe, spec, encoding },
        outputs,
        fingerprint: None,
        training: None,
        tensors,
    };
    Ok(Noted { value: model, notes })
}

/// The kind of model that the `layers` make, and the `given` settings with those that the layers determine.
fn architecture(layers: &[Layer], given: &Settings) -> Result<(ModelKind, Settings), String> {
    let (last, hidden_layers) = layers.split_last().expect("there is a layer");
    if last.outputs < 2 {
        return Err("the last layer has one output, and a classifier needs one for each class".into());
    }
    if given.laplacian.is_some_and(|laplacian| laplacian != Laplacian::Normalized) {
        return Err(format!(
            "only ChebConv's normalization=\"sym\" is read, since its other Laplacians are scaled or transposed \
             otherwise than {LAPLACIAN} has them"
        ));
    }
    let mut settings = given.clone();
    let kind = match last.convolution {
        Convolution::Cheb { degree } if given.degree.is_some_and(|given| given != degree) => {
            return Err(format!("its layers have the degree {degree}; leave {DEGREE} out"));
        }
        Convolution::Cheb { degree } => {
            settings.degree = Some(degree);
            ModelKind::Chebyshev
        }
        Convolution::Sg if hidden_layers.is_empty() => ModelKind::Sgc,
        // Without a bias, SGConv has the keys of GCNConv, and only a given degree tells them apart.
        Convolution::Gcn if !last.has_bias && hidden_layers.is_empty() && given.degree.is_some() => {
            ModelKind::Sgc
        }
        Convolution::Gcn if given.degree.is_none_or(|degree| degree == 1) => ModelKind::Gcn,
        Convolution::Gcn if last.has_bias => {
            return Err(format!("GCNConv reaches one hop; leave {DEGREE} out"));
        }
        Convolution::Gcn | Convolution::Sg => {
            return Err("SGConv is read as one layer, and not as a stack".into());
        }
    };
    let hidden_widths: Vec<usize> = hidden_layers.iter().map(|layer| layer.outputs).collect();
    settings.layers = Some(layers.len());
    settings.hidden = if hidden_widths.is_empty() { None } else { Some(hidden_widths) };
    settings.no_bias = Some(!last.has_bias);
    Ok((kind, settings))
}

/// Warnings of what the file does not hold and the user has not `given`. `degree` is the one that the model got.
fn assumptions(path: &Path, layers: &[Layer], kind: ModelKind, given: &Settings, degree: usize) -> Vec<Note> {
    let (convolution, lookalikes) = match kind {
        ModelKind::Chebyshev => ("ChebConv", "TAGConv, or another normalization or lambda_max,"),
        ModelKind::Sgc => ("SGConv", "SSGConv, or add_self_loops=False,"),
        _ => ("GCNConv", "improved=True, add_self_loops=False or normalize=False"),
    };
    let names: Vec<&str> = layers.iter().map(|layer| layer.name.as_str()).collect();
    let stack = if names.len() > 1 {
        format!(", in the order {} with ReLU between", names.join(", "))
    } else {
        String::new()
    };
    let mut doubts = vec![format!(
        "holds only weights, and is read as {convolution} with its defaults on an undirected graph{stack}; \
         {lookalikes} would have the same keys, and get wrong answers here"
    )];
    if kind == ModelKind::Gcn && !layers[0].has_bias && given.degree.is_none() {
        doubts.push(format!("may as well be SGConv without a bias; if it is, give its K as {DEGREE}"));
    }
    if kind == ModelKind::Sgc && given.degree.is_none() {
        doubts.push(format!("does not hold SGConv's K, so it is {degree}; {DEGREE} sets it"));
    }
    let as_pyg = SCALE_FEATURES.set_to(Scaling::Pyg);
    match given.scale_features {
        None => doubts.push(format!("does not say how features were scaled, so they are not; for NormalizeFeatures give {as_pyg}")),
        Some(Scaling::Rows) => doubts.push(format!(
            "gets features divided by their row's sum, which is NormalizeFeatures only for sparse counts; {as_pyg} \
             is that for all features"
        )),
        Some(Scaling::Auto | Scaling::Standard | Scaling::Columns) => {
            doubts.push("does not hold the features' means and deviations, so they are those of the given features".into())
        }
        Some(_) => {}
    }
    doubts.iter().map(|doubt| Note::warning(format!("{} {doubt}", file_name(path)))).collect()
}
