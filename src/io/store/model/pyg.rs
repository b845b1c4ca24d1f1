//! A model from nothing but the names and shapes that PyTorch Geometric gives its tensors.

use std::path::Path;

use crate::error::{Error, Result, file_name, listed};
use crate::nn::{Encoding, Model, ModelConfig, ModelKind, Scaling, Settings, TaskSpec, Tensor};
use crate::note::Note;

pub(super) fn model(
    path: &Path,
    mut tensors: Vec<Tensor>,
    given: &Settings,
    notes: &mut Vec<Note>,
) -> Result<Model> {
    let unknown = Error::input(
        path,
        format!(
            "the tensors {} are not those of a stack of GCNConv, ChebConv or SGConv layers",
            listed(tensors.iter().map(|tensor| &tensor.name))
        ),
    );
    // Layers may be called anything, such as convs.0 and convs.1, as long as their names sort.
    let mut scopes: Vec<String> = tensors.iter().map(|tensor| parts(&tensor.name).0.into()).collect();
    scopes.sort_by_key(|scope| (scope.len(), scope.clone()));
    scopes.dedup();
    for tensor in &mut tensors {
        let (scope, rest) = parts(&tensor.name);
        tensor.name = format!("conv{}.{rest}", 1 + scopes.iter().take_while(|own| *own != scope).count());
    }
    let has = |name: &str| tensors.iter().any(|tensor| tensor.name == name);
    let weight = |layer: usize| {
        let names = [format!("conv{layer}.lin.weight"), format!("conv{layer}.lins.0.weight")];
        <[usize; 2]>::try_from(&tensors.iter().find(|tensor| names.contains(&tensor.name))?.shape[..]).ok()
    };
    let shapes: Option<Vec<[usize; 2]>> = (1..=scopes.len()).map(weight).collect();
    let Some(shapes @ [[_, width], ..]) = shapes.as_deref() else { return Err(unknown) };
    let (&[classes, _], hidden) = shapes.split_last().expect("there is a first layer");

    let mut settings = given.clone();
    let kind = if has("conv1.lins.0.weight") {
        settings.degree = Some((1..).take_while(|k| has(&format!("conv1.lins.{k}.weight"))).count());
        ModelKind::Chebyshev
    } else if hidden.is_empty() && (has("conv1.lin.bias") || given.degree.is_some()) {
        ModelKind::Sgc
    } else {
        ModelKind::Gcn
    };
    if classes < 2 || kind != ModelKind::Sgc && has("conv1.lin.bias") {
        return Err(unknown);
    }
    settings.layers = Some(shapes.len());
    settings.hidden = (!hidden.is_empty()).then(|| hidden.iter().map(|shape| shape[0]).collect());
    settings.no_bias = Some(!has("conv1.bias") && !has("conv1.lin.bias"));
    let scaling = *settings.scale_features.get_or_insert(Scaling::None);
    let spec = TaskSpec::default();
    let recipe = kind.recipe(&settings, &spec)?;

    let file = file_name(path);
    notes.push(Note::remark(format!(
        "{file}: read as PyTorch Geometric's {kind}, with ReLU between the layers and classes from 0"
    )));
    if given.scale_features.is_none() {
        notes.push(Note::warning(format!(
            "{file} does not say how features were scaled, so they are not; for NormalizeFeatures give --scale-features rows"
        )));
    }
    if kind == ModelKind::Sgc && given.degree.is_none() {
        notes.push(Note::warning(format!(
            "{file} does not hold SGConv's K, so it is {}; --degree sets it",
            recipe.degree
        )));
    }
    let encoding = Encoding::Columns { width: *width, names: Vec::new(), scaling, moments: Vec::new() };
    let classes = (0..classes).map(|class| class.to_string()).collect();
    Ok(Model { config: ModelConfig { kind, recipe, spec, encoding }, classes, fingerprint: None, tensors })
}

/// A layer's name, and the tensor's own.
fn parts(name: &str) -> (&str, &str) {
    let own = ["lins.", "lin.", "bias"].into_iter().find_map(|start| name.rfind(start));
    name.split_at(own.unwrap_or(0))
}
