//! A model as a `.safetensors` file: its tensors under PyTorch Geometric's names, and in the metadata's
//! one entry a JSON description of all the rest. `docs/formats.md` has the fields.

mod pyg;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use crate::data::Task;
use crate::error::{Error, Result, file_name};
use crate::graph::Nodes;
use crate::hash;
use crate::io::files::atomic;
use crate::io::files::input::Input;
use crate::nn::{Encoding, Model, ModelConfig, Recipe, Scaling, Settings, TaskSpec, Tensor};
use crate::note::{Note, Noted};

const KEY: &str = "spectral";
const VERSION: u64 = 1;

#[derive(Deserialize, Serialize)]
struct Description {
    format_version: u64,
    model: String,
    settings: BTreeMap<String, String>,
    classes: Vec<String>,
    /// Without these three, nodes have one label each and edges no type.
    task: Option<String>,
    #[serde(default)]
    many_labels: bool,
    #[serde(default)]
    relations: Vec<String>,
    period: Option<f64>,
    weighted: Option<bool>,
    inputs: Inputs,
    fingerprint: Option<String>,
    checksum: String,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Inputs {
    Nodes(Vec<String>),
    Degrees(usize),
    Features { width: usize, names: Vec<String>, scaling: String, moments: Vec<[f64; 2]> },
}

/// Saves a model with all that [`Model::predict`] needs.
pub fn write_model(path: impl AsRef<Path>, model: &Model) -> Result<()> {
    atomic::write_file(path.as_ref(), |file| file.write_all(&encode_model(model)?))
}

pub(crate) fn encode_model(model: &Model) -> std::io::Result<Vec<u8>> {
    let ModelConfig { kind, spec, encoding, .. } = model.config.clone();
    let description = Description {
        format_version: VERSION,
        model: kind.to_string(),
        task: Some(spec.task.to_string()),
        many_labels: spec.multi_label,
        relations: spec.relations,
        period: spec.period,
        weighted: spec.weighted,
        settings: model.settings().given().into_iter().collect(),
        classes: model.classes.clone(),
        inputs: match encoding {
            Encoding::Degrees(width) => Inputs::Degrees(width),
            Encoding::Identity(nodes) => Inputs::Nodes(nodes.iter().map(Into::into).collect()),
            Encoding::Columns { width, names, scaling, moments } => {
                Inputs::Features { width, names, scaling: scaling.to_string(), moments }
            }
        },
        fingerprint: model.fingerprint.map(|fingerprint| format!("{fingerprint:016x}")),
        checksum: checksum(&model.tensors),
    };
    let bytes = |tensor: &Tensor| tensor.values.iter().flat_map(|value| value.to_le_bytes()).collect();
    let data: Vec<Vec<u8>> = model.tensors.iter().map(bytes).collect();
    let views = (model.tensors.iter().zip(&data))
        .map(|(tensor, data)| Ok((&tensor.name, TensorView::new(Dtype::F32, tensor.shape.clone(), data)?)));
    let metadata = [(KEY.into(), serde_json::to_string(&description)?)].into();
    let bytes =
        views.collect::<Result<Vec<_>, _>>().and_then(|views| safetensors::serialize(views, Some(metadata)));
    bytes.map_err(std::io::Error::other)
}

/// Reads a model that [`write_model`] saved, or the `state_dict` of a stack of PyTorch Geometric's
/// `GCNConv`, `ChebConv` or `SGConv` layers.
pub fn read_model(path: impl AsRef<Path>) -> Result<Model> {
    Ok(read_model_with(path, &Settings::default())?.value)
}

/// Reads a model, and says what was assumed. `settings` supply what a file from PyTorch Geometric does not
/// hold, such as `scale_features`. A model of ours refuses any that differ from its own.
pub fn read_model_with(path: impl AsRef<Path>, settings: &Settings) -> Result<Noted<Model>> {
    decode_model(path.as_ref(), &Input::open(path.as_ref())?.into_bytes()?, settings)
}

/// `path` is only for messages.
pub(crate) fn decode_model(path: &Path, bytes: &[u8], settings: &Settings) -> Result<Noted<Model>> {
    let mut notes = Vec::new();
    let damaged = |cause: String| {
        Error::input(path, format!("the model is damaged ({cause}); train and --save it again"))
    };
    let (file, (_, header)) = SafeTensors::deserialize(bytes)
        .and_then(|file| Ok((file, SafeTensors::read_metadata(bytes)?)))
        .map_err(|error| {
            Error::input(
                path,
                format!("this is no .safetensors file, or it is damaged or cut short ({error})"),
            )
        })?;
    let mut tensors = file
        .iter()
        .map(|(name, view)| tensor(name, &view))
        .collect::<Result<Vec<_>, _>>()
        .map_err(|fault| Error::input(path, fault))?;
    tensors.sort_by(|a, b| a.name.cmp(&b.name));
    let Some(json) = header.metadata().as_ref().and_then(|entries| entries.get(KEY)) else {
        return Ok(Noted { value: pyg::model(path, tensors, settings, &mut notes)?, notes });
    };

    let json: serde_json::Value = serde_json::from_str(json).map_err(|error| damaged(error.to_string()))?;
    if let Some(version) = json["format_version"].as_u64().filter(|&version| version > VERSION) {
        return Err(Error::input(
            path,
            format!("the model has format version {version}, which needs a newer spectral"),
        ));
    }
    let description = Description::deserialize(json).map_err(|error| damaged(error.to_string()))?;
    if description.checksum != checksum(&tensors) {
        let doubt = "the weights are not those that were saved; unless you changed them, the file is damaged";
        notes.push(Note::warning(format!("{}: {doubt}", file_name(path))));
    }
    let value = description.into_model(tensors).map_err(|error| damaged(error.to_string()))?;
    let own = value.settings().given();
    if let Some((name, _)) = settings.given().into_iter().find(|given| !own.contains(given)) {
        return Err(Error::Usage(format!("{} holds its own --{name}; leave it out", file_name(path))));
    }
    Ok(Noted { value, notes })
}

impl Description {
    fn into_model(self, tensors: Vec<Tensor>) -> Result<Model> {
        let invalid = |what: &str| Error::Invalid(format!("its {what} cannot be right"));
        let mut settings = Settings::default();
        self.settings.iter().try_for_each(|(name, value)| settings.set(name, value))?;
        let encoding = match self.inputs {
            Inputs::Nodes(names) => Encoding::Identity(Nodes::new(names)?),
            Inputs::Degrees(0) => return Err(invalid("number of degrees")),
            Inputs::Degrees(width) => Encoding::Degrees(width),
            Inputs::Features { width, names, scaling, moments } => {
                let fits = [names.len(), moments.len()].iter().all(|length| [0, width].contains(length));
                if !fits || moments.iter().any(|moments| moments[1] <= 0.0) {
                    return Err(invalid("description of the features"));
                }
                Encoding::Columns { width, names, scaling: scaling.parse::<Scaling>()?, moments }
            }
        };
        if self.classes.len() < 2 - usize::from(self.many_labels) {
            return Err(invalid("list of classes"));
        }
        let fingerprint = self.fingerprint.map(|digits| u64::from_str_radix(&digits, 16));
        let (kind, task) = (self.model.parse()?, self.task.map_or(Ok(Task::Nodes), |task| task.parse())?);
        let many = task == Task::Graphs || matches!(encoding, Encoding::Degrees(_));
        let (recipe, spec) = (
            Recipe::default().with(&settings),
            TaskSpec {
                task,
                multi_label: self.many_labels,
                many_graphs: many,
                relations: self.relations,
                period: self.period,
                weighted: self.weighted,
            },
        );
        Ok(Model {
            config: ModelConfig { kind, recipe: recipe.checked(kind, &spec)?, spec, encoding },
            classes: self.classes,
            fingerprint: fingerprint.transpose().map_err(|_| invalid("fingerprint"))?,
            tensors,
        })
    }
}

fn tensor(name: &str, view: &TensorView<'_>) -> Result<Tensor, String> {
    let values: Vec<f32> = match view.dtype() {
        Dtype::F32 => view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
        Dtype::F64 => {
            view.data().as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes) as f32).collect()
        }
        other => return Err(format!("the tensor {name} is of type {other}; save it as float32")),
    };
    if !values.iter().all(|value| value.is_finite()) {
        return Err(format!("the model is damaged: {name} holds a value that is not a finite number"));
    }
    Ok(Tensor { name: name.into(), shape: view.shape().to_vec(), values })
}

/// A sum over the tensors, so that their order does not matter.
fn checksum(tensors: &[Tensor]) -> String {
    let own = |tensor: &Tensor| {
        tensor
            .values
            .iter()
            .fold(hash::text(&tensor.name), |sum, value| hash::pair(sum, value.to_bits().into()))
    };
    format!("{:016x}", tensors.iter().map(own).fold(0, u64::wrapping_add))
}
