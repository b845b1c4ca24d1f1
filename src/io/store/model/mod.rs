//! A model as a `.safetensors` file: its tensors under PyTorch Geometric's names, and in the metadata's
//! one entry a JSON description of all the rest. `docs/formats.md` has the fields.

mod description;
mod pyg;
mod tensors;

use std::io::Write;
use std::path::Path;

use description::{Description, FORMAT_VERSION};
use serde::Deserialize;
use tensors::{TensorFile, checksum};

use crate::error::{Error, Result, file_name};
use crate::io::files::atomic;
use crate::io::files::input::Input;
use crate::nn::{Model, Settings};
use crate::note::{Note, Noted};
use crate::option::OptionName;
use crate::resources::Resources;

const SAVE: OptionName = OptionName("save");

/// Saves a model with all that [`Model::predict`] needs.
pub fn write_model(path: impl AsRef<Path>, model: &Model) -> Result<()> {
    atomic::write_file(path.as_ref(), |file| file.write_all(&encode_model(model)?))
}

/// The bytes of a model's file.
pub(crate) fn encode_model(model: &Model) -> std::io::Result<Vec<u8>> {
    let description = serde_json::to_string(&Description::of(model))?;
    tensors::encode(&model.tensors, description).map_err(std::io::Error::other)
}

/// Reads a model that [`write_model`] saved, or the `state_dict` of a stack of PyTorch Geometric's
/// `GCNConv`, `ChebConv` or `SGConv` layers.
pub fn read_model(path: impl AsRef<Path>) -> Result<Model> {
    Ok(read_model_with(path, &Settings::default())?.value)
}

/// Reads a model, and says what was assumed. `settings` supply what a file from PyTorch Geometric does not
/// hold, such as `scale_features`. A model of ours refuses any that differ from its own.
pub fn read_model_with(path: impl AsRef<Path>, settings: &Settings) -> Result<Noted<Model>> {
    read_model_within(path, settings, &Resources::default())
}

/// [`read_model_with`] within a memory limit.
pub fn read_model_within(
    path: impl AsRef<Path>,
    settings: &Settings,
    resources: &Resources,
) -> Result<Noted<Model>> {
    /// An estimate of the memory for each byte of the header, which is JSON and is parsed into a tree.
    const MEMORY_PER_HEADER_BYTE: usize = 64;
    let path = path.as_ref();
    let input = Input::open(path, resources)?;
    let budget = input.budget.clone();
    let bytes = input.into_bytes()?;
    // The file starts with the header's length. One that exceeds the file is reported as damage.
    let header_length = bytes.first_chunk().map_or(0, |&length| u64::from_le_bytes(length));
    if header_length <= bytes.len() as u64 {
        budget.spend(header_length as usize, MEMORY_PER_HEADER_BYTE)?;
    }
    // The file, and its tensors.
    budget.spend(bytes.len(), 2)?;
    decode_model(path, &bytes, settings)
}

/// [`read_model_with`], from the bytes of a file. `path` is only for messages.
pub(crate) fn decode_model(path: &Path, bytes: &[u8], settings: &Settings) -> Result<Noted<Model>> {
    let TensorFile { tensors, description } = tensors::decode(path, bytes)?;
    let Some(json) = description else { return pyg::infer_model(path, tensors, settings) };
    let description = parse_description(path, &json)?;
    let mut notes = Vec::new();
    if description.checksum != checksum(&tensors) {
        notes.push(Note::warning(format!(
            "{}: the weights are not those that were saved; unless you changed them, the file is damaged",
            file_name(path)
        )));
    }
    let model = description.into_model(tensors).map_err(|error| damaged(path, &error.message()))?;
    refuse_other_settings(path, &model, settings)?;
    Ok(Noted { value: model, notes })
}

/// The version is checked first, so that a newer file, whose fields may differ, is not called damaged.
fn parse_description(path: &Path, json: &str) -> Result<Description> {
    let unreadable = |error: serde_json::Error| damaged(path, &error.to_string());
    let json: serde_json::Value = serde_json::from_str(json).map_err(unreadable)?;
    if let Some(version) = json["format_version"].as_u64()
        && version > FORMAT_VERSION
    {
        let message = format!("the model has format version {version}, which needs a newer spectral");
        return Err(Error::input(path, message));
    }
    Description::deserialize(json).map_err(unreadable)
}

/// Fails if a `given` setting differs from the one that the model was saved with.
fn refuse_other_settings(path: &Path, model: &Model, given: &Settings) -> Result<()> {
    let saved = model.settings().given();
    for setting in given.given() {
        if !saved.contains(&setting) {
            let (name, _) = setting;
            let option = Settings::option(&name);
            return Err(Error::Usage(format!("{} holds its own {option}; leave it out", file_name(path))));
        }
    }
    Ok(())
}

fn damaged(path: &Path, cause: &str) -> Error {
    Error::input(path, format!("the model is damaged ({cause}); train and {SAVE} it again"))
}
