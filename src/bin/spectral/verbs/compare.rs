//! `spectral compare`

use std::path::PathBuf;

use clap::ArgGroup;
use clap::builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser};
use spectral_gcn::io::Table;
use spectral_gcn::nn::{Candidate, ModelKind, compare_candidates};
use spectral_gcn::plot::Panel;

use crate::context::Context;
use crate::flags::{PlotArgs, RUNS_TO_COMPARE, TrainingArgs};
use crate::live::Live;
use crate::{Result, experiment};

/// Train the generations of GCN side by side, on the same splits
///
/// Each model takes those of the settings that apply to it. The graph is decomposed at most once, and that
/// time counts in the set-up of each model that needs the basis.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral compare data/karate.csv --labels data/karate-factions.csv")]
// Either a graph or --config is given, and the file of --config takes the place of all other flags.
#[command(mut_arg("graph", |graph| graph.required(false).default_value("").hide_default_value(true).value_parser(OsStringValueParser::new().map(PathBuf::from))))]
#[command(group(ArgGroup::new("data").args(["graph", "config"]).required(true)))]
#[command(mut_args(|flag| if flag.get_id() == "config" { flag } else { flag.conflicts_with("config") }))]
pub struct Args {
    /// Run the data sets × models × seeds of a TOML file. Runs that have ended are kept in FILE.runs.json
    ///
    /// Its keys are datasets, models, seeds, parameters and settings. A data set is a path, or a table of path, name
    /// and flags of train. A model is a name, or a table of model, name and settings.
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    /// The models; label is the baseline without features or training [default: bruna,spline,polynomial,chebyshev,gcn,sgc,mlp]
    #[arg(long, value_name = "A,B,…", value_delimiter = ',', value_parser = candidate_parser())]
    models: Vec<Candidate>,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    training: TrainingArgs,
}

fn candidate_parser() -> impl TypedValueParser<Value = Candidate> {
    let names = ModelKind::ALL.iter().map(|kind| kind.name()).chain([Candidate::Label.name()]);
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Candidate>())
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output()?;
        if let Some(path) = &self.config {
            context.check_output_of_text()?;
            return experiment::run(path, context);
        }
        let (dataset, mut options) = self.training.read(RUNS_TO_COMPARE, context)?;
        let colouring = self.plot.nodes.colouring(dataset.graph(), &self.training.data.graph, context)?;
        let live = Live::new(context);
        options.watcher = Some(live.clone());
        let generations: Vec<_> = ModelKind::GENERATIONS.iter().copied().map(Candidate::Network).collect();
        let models = if self.models.is_empty() { &generations } else { &self.models };
        let results = live.noted(compare_candidates(&dataset, models, &options)?);
        self.plot
            .draw_charts(dataset.graph(), colouring, context, || Ok(vec![Panel::candidates(&results)]))?;
        live.finish(&Table::of_candidates(&results), context)?;
        // A screen is too narrow for the columns that tell most.
        if context.is_for_reading() {
            for trained in &results.networks {
                let spreads = trained.test_spreads().into_iter();
                let means: Vec<String> = spreads.map(|(name, mean, _)| format!("{name} {mean:.4}")).collect();
                context.remark(format_args!("{}: {}", trained.model.kind(), means.join(", ")));
            }
        }
        Ok(())
    }
}
