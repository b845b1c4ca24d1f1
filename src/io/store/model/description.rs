//! All of a model but its tensors, as it is stored in JSON. The names and the order of the fields are the format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::tensors::checksum;
use crate::data::Task;
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::nn::{
    Category, Columns, Encoding, Model, ModelConfig, Outputs, Recipe, Settings, TaskSpec, Tensor, Training,
};

/// The version that is written, and the newest that is read. Version 1 has no targets, flags or categories.
pub(super) const FORMAT_VERSION: u64 = 2;

#[derive(Deserialize, Serialize)]
pub(super) struct Description {
    format_version: u64,
    /// The kind of model, such as `gcn`.
    model: String,
    /// The name and the value of each setting.
    settings: BTreeMap<String, String>,
    classes: Vec<String>,
    /// The numbers that it predicts, in place of classes.
    #[serde(default)]
    targets: Vec<Target>,
    /// What is classified. If it is absent, nodes are.
    task: Option<String>,
    /// Whether an example may have several labels.
    #[serde(default)]
    many_labels: bool,
    /// The types of the edges.
    #[serde(default)]
    relations: Vec<String>,
    /// The time that one snapshot spans, where edges are classified.
    period: Option<f64>,
    /// Whether the training graph's edges had different weights, if that is known.
    weighted: Option<bool>,
    inputs: Inputs,
    /// A hash of the graph that the model is tied to, if it is, in hexadecimal.
    fingerprint: Option<String>,
    /// The seed of its run, and a hash of its training examples' names in hexadecimal, if they are known.
    training: Option<(u64, String)>,
    /// The [`checksum`] of the tensors.
    pub checksum: String,
}

/// A number that is predicted as `mean` + `deviation` · the network's output.
#[derive(Deserialize, Serialize)]
struct Target {
    name: String,
    mean: f64,
    deviation: f64,
}

/// What the first layer takes: the stored form of an [`Encoding`].
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Inputs {
    /// One-hot nodes, with their names.
    Nodes(Vec<String>),
    /// One-hot degrees, with the number of columns.
    Degrees(usize),
    /// Columns of features. `names`, and the mean and standard deviation in `moments`, are there for all or for none.
    Features {
        width: usize,
        names: Vec<String>,
        scaling: String,
        moments: Vec<[f64; 2]>,
        /// The columns whose gaps have a flag.
        #[serde(default)]
        flagged: Vec<usize>,
        /// Each category's name, and those of its values that have a column.
        #[serde(default)]
        categories: Vec<(String, Vec<Option<String>>)>,
    },
}

impl Description {
    pub fn of(model: &Model) -> Self {
        let ModelConfig { kind, spec, encoding, .. } = model.config.clone();
        let target =
            |(name, &[mean, deviation]): (&String, &[f64; 2])| Target { name: name.clone(), mean, deviation };
        Self {
            format_version: FORMAT_VERSION,
            model: kind.to_string(),
            settings: model.settings().given().into_iter().collect(),
            classes: model.classes().to_vec(),
            targets: model.targets().iter().zip(&model.outputs.moments).map(target).collect(),
            task: Some(spec.task.to_string()),
            many_labels: spec.multi_label,
            relations: spec.relations,
            period: spec.period,
            weighted: spec.weighted,
            inputs: Inputs::of(encoding),
            fingerprint: model.fingerprint.map(|fingerprint| format!("{fingerprint:016x}")),
            training: model.training.map(|training| (training.seed, format!("{:016x}", training.examples))),
            checksum: checksum(&model.tensors),
        }
    }

    /// The model that has these `tensors`. Every field is checked, since the file may have been edited.
    pub fn into_model(self, tensors: Vec<Tensor>) -> Result<Model> {
        let mut settings = Settings::default();
        for (name, value) in &self.settings {
            settings.set(name, value)?;
        }
        let encoding = self.inputs.into_encoding()?;
        let regression = !self.targets.is_empty();
        let outputs = if regression { target_outputs(self.targets)? } else { Outputs::classes(self.classes) };
        // One label of many is a question of yes or no, but a single label needs a choice of classes.
        let fewest_outputs = if self.many_labels || regression { 1 } else { 2 };
        if outputs.names.len() < fewest_outputs || (regression && self.many_labels) {
            return Err(impossible("list of classes"));
        }
        let kind = self.model.parse()?;
        let task = match self.task {
            Some(task) => task.parse()?,
            None => Task::Nodes,
        };
        let spec = TaskSpec {
            task,
            multi_label: self.many_labels,
            // This is not stored. Degrees stand in for features only where there are many graphs.
            many_graphs: task == Task::Graphs || matches!(encoding, Encoding::Degrees(_)),
            relations: self.relations,
            period: self.period,
            weighted: self.weighted,
            regression,
            ..TaskSpec::default()
        };
        let recipe = Recipe::default().with(&settings).checked(kind, &spec)?;
        let from_hexadecimal = |digits: &str| u64::from_str_radix(digits, 16).map_err(|_| impossible("hash"));
        let fingerprint = self.fingerprint.as_deref().map(from_hexadecimal).transpose()?;
        let training = match self.training {
            Some((seed, digits)) => Some(Training { seed, examples: from_hexadecimal(&digits)? }),
            None => None,
        };
        Ok(Model {
            config: ModelConfig { kind, recipe, spec, encoding },
            outputs,
            fingerprint,
            training,
            tensors,
        })
    }
}

impl Inputs {
    fn of(encoding: Encoding) -> Self {
        match encoding {
            Encoding::Identity(nodes) => Self::Nodes(nodes.iter().map(String::from).collect()),
            Encoding::Degrees(width) => Self::Degrees(width),
            Encoding::Columns(Columns { width, names, scaling, moments, flagged, categories }) => {
                let categories =
                    categories.into_iter().map(|category| (category.name, category.values)).collect();
                Self::Features { width, names, scaling: scaling.to_string(), moments, flagged, categories }
            }
        }
    }

    fn into_encoding(self) -> Result<Encoding> {
        match self {
            Self::Nodes(names) => Ok(Encoding::Identity(Nodes::new(names)?)),
            Self::Degrees(0) => Err(impossible("number of degrees")),
            Self::Degrees(width) => Ok(Encoding::Degrees(width)),
            Self::Features { width, names, scaling, moments, flagged, categories } => {
                let is_for_all_or_none = |length: usize| length == 0 || length == width;
                if !is_for_all_or_none(names.len())
                    || !is_for_all_or_none(moments.len())
                    || moments.iter().any(|&[_mean, deviation]| deviation <= 0.0)
                    || !flagged.is_sorted_by(|a, b| a < b)
                    || flagged.iter().any(|&column| column >= width)
                    || categories.iter().any(|(_, values)| values.is_empty())
                    || (width == 0 && categories.is_empty())
                {
                    return Err(impossible("description of the features"));
                }
                let categories =
                    categories.into_iter().map(|(name, values)| Category { name, values }).collect();
                Ok(Encoding::Columns(Columns {
                    width,
                    names,
                    scaling: scaling.parse()?,
                    moments,
                    flagged,
                    categories,
                }))
            }
        }
    }
}

fn target_outputs(targets: Vec<Target>) -> Result<Outputs> {
    if targets.iter().any(|target| target.deviation <= 0.0) {
        return Err(impossible("list of targets"));
    }
    let moments = targets.iter().map(|target| [target.mean, target.deviation]).collect();
    Ok(Outputs { names: targets.into_iter().map(|target| target.name).collect(), moments })
}

/// The error for a `field` whose value no model can have.
fn impossible(field: &str) -> Error {
    Error::Invalid(format!("its {field} cannot be right"))
}
