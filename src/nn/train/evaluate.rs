//! Scores what a saved model has predicted against the labels or targets that came with the data.

use super::objective::Objective;
use super::scores::{Score, warnings};
use crate::data::{Dataset, Part, Splitting};
use crate::error::{Error, Result, choices};
use crate::nn::model::{Model, Prediction, Training};
use crate::note::{Note, Noted};
use crate::option::OptionName;

const SEED: OptionName = OptionName("seed");
const SPLIT_INDEX: OptionName = OptionName("split-index");

impl Model {
    /// How well its `prediction` for a `dataset` meets all the labels or targets there, if there are any. The examples
    /// that it was trained on count too, and flatter it. The baseline's class is the commonest of those that are scored.
    ///
    /// ```
    /// use spectral_gcn::nn::{ModelKind, train};
    ///
    /// let club = spectral_gcn::io::read_dataset("karate")?;
    /// let model = train(&club, ModelKind::Gcn)?.model;
    /// let score = model.score(&club, &model.predict(&club)?)?.value.expect("the club has labels");
    /// assert!(Some(score.accuracy) > score.baseline_accuracy);
    /// # Ok::<(), spectral_gcn::Error>(())
    /// ```
    pub fn score(&self, dataset: &Dataset, prediction: &Prediction) -> Result<Noted<Option<Score>>> {
        self.score_items(dataset, prediction, (0..dataset.examples().len()).collect())
    }

    /// The same on the test part of the split that a first run gets from this `splitting` and `seed`.
    pub fn score_test_part(
        &self,
        dataset: &Dataset,
        prediction: &Prediction,
        splitting: Splitting,
        seed: u64,
    ) -> Result<Noted<Option<Score>>> {
        let split = splitting.split(dataset, 0, 0, seed, &mut Vec::new())?;
        let mut scored = self.score_items(dataset, prediction, split.items(Part::Test).collect())?;
        if let Some(training) = self.training
            && training.examples != Training::new(seed, dataset, &split).examples
        {
            scored.notes.push(Note::warning(format!(
                "the model was trained on another split than this, so these test examples may be ones that it has learned; \
                 its run had {}, and for a file of splits the run's number is the {SPLIT_INDEX}",
                SEED.set_to(training.seed)
            )));
        }
        Ok(scored)
    }

    fn score_items(
        &self,
        dataset: &Dataset,
        prediction: &Prediction,
        mut items: Vec<usize>,
    ) -> Result<Noted<Option<Score>>> {
        if prediction.logits.shape() != (dataset.examples().len(), self.outputs.names.len()) {
            return Err(Error::Invalid("the prediction is not this model's for this data set".into()));
        }
        items.retain(|&item| dataset.is_labelled(item));
        let mut notes = Vec::new();
        let objective =
            match Objective::for_model(dataset, &self.outputs, self.config.spec.multi_label, &items) {
                Ok(objective) => objective.filter(|_| !items.is_empty()),
                Err(error) => {
                    notes.push(Note::warning(format!("the prediction is not scored: {}", error.message())));
                    None
                }
            };
        let Some(objective) = objective else { return Ok(Noted { value: None, notes }) };

        let classes = dataset.labels().map_or(&[][..], |labels| labels.classes());
        let unknown = choices(classes.iter().filter(|class| !self.classes().contains(class)));
        if !unknown.is_empty() {
            notes.push(Note::warning(format!(
                "the model does not know the class {unknown}, so those examples count as wrong"
            )));
        }
        let logits =
            items.iter().flat_map(|&item| prediction.logits.row(item).iter().map(|&logit| logit as f32));
        let score = objective.score(&items, logits.collect());
        notes.extend(warnings("the model", &[&score]));
        Ok(Noted { value: Some(score), notes })
    }
}
