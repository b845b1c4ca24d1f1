//! `spectral label`

use std::path::PathBuf;

use spectral_gcn::analysis::{LabelAccuracy, LabelMethod, LabelOptions, Labelled, label_dataset, label_with};
use spectral_gcn::io::{Table, read_labels_with};
use spectral_gcn::nn::{Dataset, Labels, Splitting};
use spectral_gcn::plot::Panel;

use crate::Result;
use crate::arguments::one_of;
use crate::context::Context;
use crate::flags::{DrawingArgs, GraphArgs};

/// Spread a few labels to all nodes, with no training
///
/// It uses Poisson learning, unless the harmonic solution does clearly better in cross-validation on the given
/// labels. Those stay as they are. A component without any label gets empty cells.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral label data/karate.csv --labels data/karate-leaders.csv")]
pub struct Args {
    /// node,label for some nodes [default: the data set's training labels, and its test accuracy is reported]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// The column of the labels, if their file has several
    #[arg(long, value_name = "NAME", requires = "labels")]
    label_column: Option<String>,
    /// A label that means "not known", such as -1; give it again for another
    #[arg(long, alias = "unlabeled", value_name = "MARK", allow_negative_numbers = true)]
    unlabelled: Vec<String>,
    /// How labels spread [default: chosen by cross-validation]
    #[arg(long, value_name = "NAME", value_parser = one_of(LabelMethod::ALL, LabelMethod::name))]
    method: Option<LabelMethod>,
    /// Add a column with each class's probability
    #[arg(long)]
    probabilities: bool,
    /// Use only the training part of a rule such as per-class:5/0 or stratified:10/0/90, and report the test accuracy
    #[arg(long, value_name = "RULE")]
    split: Option<String>,
    /// Which of the data set's splits to use, from 0 [default: 0]
    #[arg(long, value_name = "N", conflicts_with_all = ["split", "labels"])]
    split_index: Option<usize>,
    #[command(flatten)]
    drawing: DrawingArgs,
    #[command(flatten)]
    graph: GraphArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output_of_text().and(self.graph.real_only())?;
        let mut dataset = self.graph.read_dataset(context)?;
        if self.labels.is_none() {
            dataset = context.noted(dataset.with_unlabelled(&self.unlabelled));
        }
        let labelled = self.label(&dataset, context)?;
        context.notes(&labelled.notes);

        let graph = dataset.graph();
        self.drawing.draw(graph, &self.graph, context, |scene| {
            // A class past the named ones is drawn as a stray.
            let stray = labelled.classes.len();
            let classes: Vec<usize> = labelled.labels.iter().map(|label| label.unwrap_or(stray)).collect();
            Ok(vec![Panel::classes("Labels", scene, &classes, &labelled.classes)?])
        })?;
        context.emit(&Table::of_labelled(graph.nodes(), &labelled, self.probabilities)?)?;
        if let Some(LabelAccuracy { accuracy, majority, count, .. }) = labelled.test {
            context.report(format_args!(
                "the test accuracy is {accuracy:.4} on {count} nodes, and the majority class gets {majority:.4}"
            ));
        }
        Ok(())
    }

    /// Spreads all of `--labels`, or else the training part of a split.
    fn label(&self, dataset: &Dataset, context: &Context) -> Result<Labelled> {
        let mut options = LabelOptions::default();
        options.method = self.method;
        options.seed = context.seed();
        options.resources = context.resources();
        let rule: Option<Splitting> = self.split.as_deref().map(str::parse).transpose()?;
        let splitting = rule.or(self.split_index.map(Splitting::Index));
        let graph = dataset.graph();
        Ok(match (self.read_labels(dataset, context)?, splitting) {
            (Some(given), None) => label_with(graph, &given, &options),
            (Some(given), Some(rule)) => {
                label_dataset(&Dataset::new(graph.clone()).with_labels(given)?, rule, &options)
            }
            (None, splitting) => label_dataset(dataset, splitting.unwrap_or_default(), &options),
        }?)
    }

    fn read_labels(&self, dataset: &Dataset, context: &Context) -> Result<Option<Labels>> {
        let Some(path) = &self.labels else { return Ok(None) };
        let mut reading = self.graph.signal_options(context);
        reading.columns.extend(self.label_column.clone());
        let labels = context.read(path, |path| read_labels_with(path, dataset.graph().nodes(), &reading))?;
        Ok(Some(context.noted(context.noted(labels).without(&self.unlabelled))))
    }
}
