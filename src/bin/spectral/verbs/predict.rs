//! `spectral predict`

use std::path::PathBuf;

use spectral_gcn::io::{Cell, Table, read_model_with};
use spectral_gcn::nn::{Scaling, Settings, Task};
use spectral_gcn::plot::Panel;

use crate::arguments::one_of;
use crate::context::Context;
use crate::data_input::DataArgs;
use crate::plot_input::DrawingArgs;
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
        (settings.scale_features, settings.degree) = (self.scale_features, self.degree);
        let model = context.noted(context.read(&self.load, |path| read_model_with(path, &settings))?);
        let dataset = self.data.read(None, Some(&model), context)?;
        let prediction = context.noted(model.predict_with(&dataset, &context.resources())?);

        let (examples, classes, task) = (dataset.examples(), model.classes(), dataset.task());
        self.drawing.draw(dataset.graph(), &self.data.graph, context, |scene| {
            match (task, &prediction.tags) {
                (Task::Nodes, None) => {
                    Ok(vec![Panel::classes("Predicted classes", scene, &prediction.labels, classes)?])
                }
                _ => Err(Failure::Usage(
                    "--plot does not apply: only one class for each node can be drawn".into(),
                )),
            }
        })?;
        let edges: Vec<_> = dataset.timed_edges().collect();
        let ends = if task == Task::Edges { &["source", "target", "time"][..] } else { &[] };
        let header = [task.name().trim_end_matches('s'), "label", "confidence"]
            .into_iter()
            .chain(ends.iter().copied());
        let table = Table::new(header, examples.len(), |i, row| {
            let label = match &prediction.tags {
                None => classes[prediction.labels[i]].as_str().into(),
                Some(tags) => {
                    Vec::from_iter(tags[i].iter().map(|&tag| classes[tag].as_str())).join(";").into()
                }
            };
            row.extend([
                Cell::Text(examples.name(i).into()),
                Cell::Text(label),
                Cell::Number(prediction.confidence[i]),
            ]);
            if let Some(&(source, target, time)) = edges.get(i) {
                row.extend(
                    [source, target].map(|node| Cell::Text(dataset.graph().nodes().name(node).into())),
                );
                row.push(Cell::Number(time));
            }
        });
        let names =
            |prefix: &str| classes.iter().map(|class| format!("{prefix}.{class}")).collect::<Vec<_>>();
        context.emit(&match (self.probabilities, self.logits) {
            (true, _) => table.with_columns(&names("probability"), prediction.probabilities.as_ref())?,
            (_, true) => table.with_columns(&names("logit"), prediction.logits.as_ref())?,
            _ => table,
        })
    }
}
