//! The `.safetensors` container: named tensors, and metadata that maps strings to strings.

use std::collections::HashMap;
use std::path::Path;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};

use crate::error::{Error, Result};
use crate::hash;
use crate::nn::Tensor;

/// The entry of the metadata that holds our description of a model.
const METADATA_KEY: &str = "spectral";

/// What a file holds.
pub(super) struct TensorFile {
    /// Sorted by name.
    pub tensors: Vec<Tensor>,
    /// Our description as JSON, unless another program wrote the file.
    pub description: Option<String>,
}

/// The bytes of a file that holds the `tensors` as `float32`, and the `description` as its only metadata.
pub(super) fn encode(tensors: &[Tensor], description: String) -> Result<Vec<u8>, SafeTensorError> {
    let mut buffers: Vec<Vec<u8>> = Vec::new();
    for tensor in tensors {
        buffers.push(tensor.values.iter().flat_map(|value| value.to_le_bytes()).collect());
    }
    let mut views = Vec::new();
    for (tensor, buffer) in tensors.iter().zip(&buffers) {
        views.push((&tensor.name, TensorView::new(Dtype::F32, tensor.shape.clone(), buffer)?));
    }
    safetensors::serialize(views, Some(HashMap::from([(METADATA_KEY.into(), description)])))
}

/// Reads a file's bytes. `path` is only for messages.
pub(super) fn decode(path: &Path, bytes: &[u8]) -> Result<TensorFile> {
    let unreadable = |error: SafeTensorError| {
        Error::input(path, format!("this is no .safetensors file, or it is damaged or cut short ({error})"))
    };
    let file = SafeTensors::deserialize(bytes).map_err(unreadable)?;
    let (_, header) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
    let mut tensors = Vec::new();
    for (name, view) in file.iter() {
        tensors.push(decode_tensor(path, name, &view)?);
    }
    tensors.sort_by(|a, b| a.name.cmp(&b.name));
    let description = header.metadata().as_ref().and_then(|metadata| metadata.get(METADATA_KEY)).cloned();
    Ok(TensorFile { tensors, description })
}

/// A tensor of finite numbers, rounded to `f32` if it was saved as `float64`.
fn decode_tensor(path: &Path, name: &str, view: &TensorView<'_>) -> Result<Tensor> {
    let data = view.data();
    let values: Vec<f32> = match view.dtype() {
        Dtype::F32 => data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
        Dtype::F64 => data.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes) as f32).collect(),
        other => {
            return Err(Error::input(
                path,
                format!("the tensor {name} is of type {other}; save it as float32"),
            ));
        }
    };
    if !values.iter().all(|value| value.is_finite()) {
        let message = format!("the model is damaged: {name} holds a value that is not a finite number");
        return Err(Error::input(path, message));
    }
    Ok(Tensor { name: name.into(), shape: view.shape().to_vec(), values })
}

/// The sum of a hash of each tensor's name and values, so that the tensors' order does not matter. It is in hexadecimal.
pub(super) fn checksum(tensors: &[Tensor]) -> String {
    let mut sum = 0u64;
    for tensor in tensors {
        let mut tensor_hash = hash::text(&tensor.name);
        for value in &tensor.values {
            tensor_hash = hash::pair(tensor_hash, value.to_bits().into());
        }
        sum = sum.wrapping_add(tensor_hash);
    }
    format!("{sum:016x}")
}
