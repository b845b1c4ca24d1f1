//! `spectral predict`

use std::borrow::Cow;
use std::path::PathBuf;

use spectral_gcn::Nodes;
use spectral_gcn::io::{Cell, Table, read_model_with};
use spectral_gcn::nn::{Dataset, Prediction, Scaling, Settings, Task};
use spectral_gcn::plot::Panel;

use crate::arguments::one_of;
use crate::context::Context;
use crate::flags::{DataArgs, DrawingArgs};
use crate::{Failure, Result};

/// Classify nodes, graphs, signals or edges with a saved model
///
/// The model may also be the state_dict of a stack of PyTorch Geometric's GCNConv, ChebConv or SGConv layers.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral predict data/karate.csv --load data/karate-gcn.safetensors")]
pub struct Args {
    /// The model, as .safetensors
    #[arg(long, value_name = "FILE")]
    load: PathBuf,
    /// Add a column with each class's probability
    #[arg(long, conflicts_with = "logits")]
    probabilities: bool,
    /// Add a column with each class's output before the softmax
    #[arg(long)]
    logits: bool,
    /// For a model from PyTorch Geometric, how features were scaled [default: none]
    #[arg(long, value_name = "RULE", value_parser = one_of(Scaling::ALL, Scaling::name))]
    scale_features: Option<Scaling>,
    /// For a model from PyTorch Geometric, SGConv's K [default: 2]
    #[arg(long, value_name = "K")]
    degree: Option<usize>,
    /// Taken so that the flags of train can be repeated; every example is classified
    #[arg(long, hide = true)]
    split: Option<String>,
    #[command(flatten)]
    drawing: DrawingArgs,
    #[command(flatten)]
    data: DataArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output()?;
        self.data.protect(Some(&self.load), context.output())?;
        let mut settings = Settings::default();
        settings.charge = self.data.graph.charge;
        settings.scale_features = self.scale_features;
        settings.degree = self.degree;
        let model = context.noted(context.read(&self.load, |path| read_model_with(path, &settings))?);
        let dataset = self.data.read(None, Some(&model), context)?;
        let prediction = context.noted(model.predict_with(&dataset, &context.resources())?);

        let classes = model.classes();
        self.drawing.draw(dataset.graph(), &self.data.graph, context, |scene| {
            if dataset.task() != Task::Nodes || prediction.tags.is_some() {
                let message = "--plot does not apply: only one class for each node can be drawn";
                return Err(Failure::Usage(message.into()));
            }
            Ok(vec![Panel::classes("Predicted classes", scene, &prediction.labels, classes)?])
        })?;
        let examples = dataset.examples();
        let mut table = table_of(&prediction, &dataset, &examples, classes);
        if self.probabilities {
            table = table
                .with_columns(&column_names("probability", classes), prediction.probabilities.as_ref())?;
        } else if self.logits {
            table = table.with_columns(&column_names("logit", classes), prediction.logits.as_ref())?;
        }
        context.emit(&table)
    }
}

/// A row for each example, with its name, label and confidence. An edge's row also says which edge it is.
fn table_of<'a>(
    prediction: &'a Prediction,
    dataset: &'a Dataset,
    examples: &'a Nodes,
    classes: &'a [String],
) -> Table<'a> {
    let singular = dataset.task().name().trim_end_matches('s');
    let mut header = vec![singular, "label", "confidence"];
    if dataset.task() == Task::Edges {
        header.extend(["source", "target", "time"]);
    }
    let nodes = dataset.graph().nodes();
    let edges: Vec<_> = dataset.timed_edges().collect();
    Table::new(header, examples.len(), move |i, row| {
        row.push(Cell::Text(examples.name(i).into()));
        row.push(Cell::Text(label_of(prediction, i, classes)));
        row.push(Cell::Number(prediction.confidence[i]));
        if let Some(&(source, target, time)) = edges.get(i) {
            row.push(Cell::Text(nodes.name(source).into()));
            row.push(Cell::Text(nodes.name(target).into()));
            row.push(Cell::Number(time));
        }
    })
}

/// An example's class or, where it may have many, all of them with semicolons between.
fn label_of<'a>(prediction: &Prediction, example: usize, classes: &'a [String]) -> Cow<'a, str> {
    let Some(tags) = &prediction.tags else { return classes[prediction.labels[example]].as_str().into() };
    let names: Vec<&str> = tags[example].iter().map(|&tag| classes[tag].as_str()).collect();
    names.join(";").into()
}

/// PREFIX.CLASS for each class.
fn column_names(prefix: &str, classes: &[String]) -> Vec<String> {
    classes.iter().map(|class| format!("{prefix}.{class}")).collect()
}
