//! The flags that say how a model is trained.

use std::path::Path;

use spectral_gcn::nn::{Dataset, ModelKind, Splitting, TrainOptions};

use super::DataArgs;
use super::settings::SettingArgs;
use crate::context::Context;
use crate::{Failure, Result, arguments};

/// How often each model of a comparison is trained by default. It is a judgement: few runs, but a spread to show.
pub const RUNS_TO_COMPARE: usize = 3;

#[derive(clap::Args, Default)]
pub struct TrainingArgs {
    /// A file of node,split, or a rule: random:60/20/20, stratified:60/20/20, balanced:60/20/20,
    /// per-class:20/30 or time:70/10/20 [default: the data set's, or else a stratified one, or time:95/14/29]
    #[arg(long, value_name = "FILE|RULE")]
    pub(super) split: Option<String>,
    /// Which of several splits to use, from 0 [default: one for each run in turn]
    #[arg(long, value_name = "N")]
    pub(super) split_index: Option<usize>,
    /// Cross-validate with this many folds
    #[arg(long, value_name = "N", conflicts_with_all = ["split", "split_index"])]
    pub(super) folds: Option<usize>,
    /// How often to train, with the seeds --seed, --seed + 1, … [default: 1, and 3 for compare]
    #[arg(long, value_name = "N", value_parser = arguments::positive)]
    pub(super) runs: Option<usize>,
    #[command(flatten)]
    pub data: DataArgs,
    #[command(flatten)]
    pub(super) settings: SettingArgs,
}

impl TrainingArgs {
    /// The files that these flags name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.data.files().chain(self.split.as_deref().map(Path::new))
    }

    /// The data set, and how to train on it.
    pub fn read(&self, default_runs: usize, context: &Context) -> Result<(Dataset, TrainOptions)> {
        self.read_for(None, default_runs, context)
    }

    /// The same for one `kind` of model, which may leave the features on disk.
    pub fn read_for(
        &self,
        kind: Option<ModelKind>,
        default_runs: usize,
        context: &Context,
    ) -> Result<(Dataset, TrainOptions)> {
        let can_map_features = kind.is_some_and(|kind| kind.trains_on_disk(&self.settings.0));
        let mut options = TrainOptions::default();
        options.splitting = self.splitting()?;
        options.settings = self.settings.0.clone();
        options.settings.charge = self.data.graph.charge;
        options.runs = self.runs.unwrap_or(default_runs);
        options.seed = context.seed();
        options.resources = context.resources();
        let split_file = self.split.as_deref().filter(|split| !is_rule(split)).map(Path::new);
        Ok((self.data.read(split_file, None, can_map_features, context)?, options))
    }

    /// What `--split`, `--split-index` and `--folds` ask for. A file's splits become the data set's.
    fn splitting(&self) -> Result<Splitting> {
        if let Some(rule) = self.split.as_deref().filter(|split| is_rule(split)) {
            let splitting = rule.parse()?;
            if self.split_index.is_some() {
                let message = "--split-index picks from a file or a data set, not from a rule";
                return Err(Failure::Usage(message.into()));
            }
            return Ok(splitting);
        }
        if let Some(index) = self.split_index {
            return Ok(Splitting::Index(index));
        }
        Ok(self.folds.map_or(Splitting::Own, Splitting::Folds))
    }
}

/// Whether the value of `--split` is a rule, such as `random:60/20/20`, and not a file.
pub fn is_rule(split: &str) -> bool {
    split.contains(':') && !Path::new(split).exists()
}
