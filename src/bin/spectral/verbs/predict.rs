//! `spectral predict`

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use spectral_gcn::Nodes;
use spectral_gcn::io::{Cell, Table, read_model_within};
use spectral_gcn::nn::{Dataset, Model, Prediction, Scaling, Settings, Splitting, Task};
use spectral_gcn::plot::Panel;

use crate::arguments::one_of;
use crate::context::Context;
use crate::flags::{DataArgs, DrawingArgs, is_rule};
use crate::{Failure, Result};

/// Classify nodes, graphs, signals or edges with a saved model, or predict their targets
///
/// With labels or targets, given as to train, it also scores itself.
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
    /// For a model from PyTorch Geometric, how features were scaled: pyg for NormalizeFeatures [default: none]
    #[arg(long, value_name = "RULE", value_parser = one_of(Scaling::ALL, Scaling::name))]
    scale_features: Option<Scaling>,
    /// For a model from PyTorch Geometric, SGConv's K [default: 2]
    #[arg(long, value_name = "K")]
    degree: Option<usize>,
    /// Score only the test part of this split, as train's first run has it [default: the data set's, if it has just one]
    #[arg(long, value_name = "FILE|RULE")]
    split: Option<String>,
    /// The same for one of several splits, from 0
    #[arg(long, value_name = "N")]
    split_index: Option<usize>,
    #[command(flatten)]
    drawing: DrawingArgs,
    #[command(flatten)]
    data: DataArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output()?;
        let mut settings = Settings::default();
        settings.charge = self.data.graph.charge;
        settings.scale_features = self.scale_features;
        settings.degree = self.degree;
        let model = context.noted(
            context.read(&self.load, |path| read_model_within(path, &settings, &context.resources()))?,
        );
        if !model.targets().is_empty() && (self.probabilities || self.logits) {
            let message =
                "--probabilities and --logits do not apply: the model predicts numbers, not classes";
            return Err(Failure::Usage(message.into()));
        }
        if model.targets().is_empty() {
            context.check_output_of_text()?;
        }
        let split_file = self.split.as_deref().filter(|split| !is_rule(split)).map(Path::new);
        let dataset = self.data.read(split_file, Some(&model), model.runs_on_disk(), context)?;
        let prediction = context.noted(model.predict_with(&dataset, &context.resources())?);

        let classes = model.classes();
        self.drawing.draw(dataset.graph(), &self.data.graph, context, |scene| {
            if dataset.task() != Task::Nodes || prediction.tags.is_some() {
                let message = "--plot does not apply: only one class or number for each node can be drawn";
                return Err(Failure::Usage(message.into()));
            }
            Ok(vec![match &prediction.values {
                Some(values) => {
                    Panel::signal(&format!("Predicted {}", model.targets()[0]), scene, values.col(0))?
                }
                None => Panel::classes("Predicted classes", scene, &prediction.labels, classes)?,
            }])
        })?;
        self.report_score(&model, &dataset, &prediction, context)?;

        let examples = dataset.examples();
        let table = match &prediction.values {
            Some(values) => {
                table_of_names(&dataset, &examples).with_columns(model.targets(), values.as_ref())?
            }
            None => table_of(&prediction, &dataset, &examples, classes),
        };
        let table = if self.probabilities {
            table.with_columns(&column_names("probability", classes), prediction.probabilities.as_ref())?
        } else if self.logits {
            table.with_columns(&column_names("logit", classes), prediction.logits.as_ref())?
        } else {
            table
        };
        context.emit(&table)
    }

    /// Scores the prediction, if the data set has labels or targets.
    fn report_score(
        &self,
        model: &Model,
        dataset: &Dataset,
        prediction: &Prediction,
        context: &Context,
    ) -> Result {
        if dataset.labels().is_none() && dataset.tags().is_none() && dataset.targets().is_none() {
            return Ok(());
        }
        let splitting = match (self.split.as_deref(), self.split_index) {
            (Some(rule), _) if is_rule(rule) => Some(rule.parse()?),
            (_, Some(index)) => Some(Splitting::Index(index)),
            // Of several splits, the model may have been trained on any.
            _ => (dataset.splits().len() == 1).then_some(Splitting::Own),
        };
        let (score, which) = match splitting {
            Some(splitting) => {
                (model.score_test_part(dataset, prediction, splitting, context.seed())?, "test examples")
            }
            None => {
                (model.score(dataset, prediction)?, "labelled examples, any that it was trained on included")
            }
        };
        if let Some(score) = context.noted(score) {
            context.report(format_args!("on {} {which}: {score}", score.examples));
        }
        Ok(())
    }
}

/// What one of the data set's examples is called, such as `node`.
fn example_heading(dataset: &Dataset) -> &'static str {
    dataset.task().name().trim_end_matches('s')
}

/// A row for each example, with only its name.
fn table_of_names<'a>(dataset: &Dataset, examples: &'a Nodes) -> Table<'a> {
    Table::new([example_heading(dataset)], examples.len(), |i, row| {
        row.push(Cell::Text(examples.name(i).into()))
    })
}

/// A row for each example, with its name, label and confidence. An edge's row also says which edge it is.
fn table_of<'a>(
    prediction: &'a Prediction,
    dataset: &'a Dataset,
    examples: &'a Nodes,
    classes: &'a [String],
) -> Table<'a> {
    let mut header = vec![example_heading(dataset), "label", "confidence"];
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
