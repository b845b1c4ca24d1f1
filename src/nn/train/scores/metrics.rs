//! The formulas of the metrics, as scikit-learn defines them.

/// How often one class is predicted, how often it is the actual one, and how often both.
#[derive(Clone, Copy, Default)]
pub(in crate::nn::train) struct Hits {
    pub predicted: usize,
    pub actual: usize,
    pub both: usize,
}

impl Hits {
    /// The hits of each of so many `classes`, from pairs of (predicted, actual).
    pub fn of_classes(pairs: impl Iterator<Item = (usize, usize)>, classes: usize) -> Vec<Self> {
        let mut hits = vec![Self::default(); classes];
        for (predicted, actual) in pairs {
            hits[predicted].predicted += 1;
            hits[actual].actual += 1;
            hits[actual].both += usize::from(predicted == actual);
        }
        hits
    }

    /// All classes together.
    pub fn total(classes: &[Self]) -> Self {
        let sum = |count: fn(&Self) -> usize| classes.iter().map(count).sum();
        Self {
            predicted: sum(|hits| hits.predicted),
            actual: sum(|hits| hits.actual),
            both: sum(|hits| hits.both),
        }
    }

    /// The false positives and the false negatives.
    pub fn mistakes(self) -> usize {
        self.predicted + self.actual - 2 * self.both
    }

    /// F1 = 2·both/(predicted + actual). It is not defined if the class never comes up.
    pub fn f1(self) -> Option<f64> {
        let positives = self.predicted + self.actual;
        (positives > 0).then(|| 2.0 * self.both as f64 / positives as f64)
    }
}

/// The mean F1 of the classes that are predicted or actual.
pub(in crate::nn::train) fn macro_f1(classes: &[Hits]) -> f64 {
    let scores: Vec<f64> = classes.iter().filter_map(|hits| hits.f1()).collect();
    scores.iter().sum::<f64>() / scores.len().max(1) as f64
}

/// Examples from the highest score down. Those of one score are a group, with its counts of (positive, negative).
pub(in crate::nn::train) struct Ranking(Vec<(f64, f64)>);

impl Ranking {
    /// From pairs of (score, is positive).
    pub fn new(mut examples: Vec<(f32, bool)>) -> Self {
        examples.sort_unstable_by(|(a, _), (b, _)| b.total_cmp(a));
        let counts = |tied: &[(f32, bool)]| {
            let positives = tied.iter().filter(|&&(_, is_positive)| is_positive).count();
            (positives as f64, (tied.len() - positives) as f64)
        };
        Self(examples.chunk_by(|(a, _), (b, _)| a == b).map(counts).collect())
    }

    /// The area under the ROC curve: the chance that a positive example outscores a negative one, where a tie counts
    /// half. It is not defined unless there are both.
    pub fn auc(&self) -> Option<f64> {
        let mut wins = 0.0;
        let mut positives = 0.0;
        let mut negatives = 0.0;
        for &(tied_positives, tied_negatives) in &self.0 {
            // All positives so far have a higher score.
            wins += tied_negatives * (positives + tied_positives / 2.0);
            positives += tied_positives;
            negatives += tied_negatives;
        }
        let pairs = positives * negatives;
        (pairs > 0.0).then(|| wins / pairs)
    }

    /// The mean, over the positive examples, of the share of positives among all that score at least as high.
    pub fn average_precision(&self) -> Option<f64> {
        let mut precisions = 0.0;
        let mut positives = 0.0;
        let mut examples = 0.0;
        for &(tied_positives, tied_negatives) in &self.0 {
            positives += tied_positives;
            examples += tied_positives + tied_negatives;
            precisions += tied_positives * positives / examples;
        }
        (positives > 0.0).then(|| precisions / positives)
    }
}

/// How far the predictions of one target are off, in its own unit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Errors {
    pub name: String,
    pub rmse: f64,
    pub mae: f64,
    /// 1 − the squared error over the variance. It is not defined if the actual values are all the same.
    pub r2: Option<f64>,
    /// The RMSE of always answering with the training mean.
    pub baseline_rmse: f64,
}

impl Errors {
    /// From pairs of (predicted, actual), unless there are none.
    pub(in crate::nn::train) fn new(name: &str, pairs: &[(f64, f64)], training_mean: f64) -> Option<Self> {
        let &(_, first) = pairs.first()?;
        let mean_of = |term: &dyn Fn(f64, f64) -> f64| {
            pairs.iter().map(|&(predicted, actual)| term(predicted, actual)).sum::<f64>() / pairs.len() as f64
        };
        let squared_error = mean_of(&|predicted, actual| (predicted - actual).powi(2));
        let mean = mean_of(&|_, actual| actual);
        let variance = mean_of(&|_, actual| (actual - mean).powi(2));
        let varies = variance > 0.0 && pairs.iter().any(|&(_, actual)| actual != first);
        Some(Self {
            name: name.into(),
            rmse: squared_error.sqrt(),
            mae: mean_of(&|predicted, actual| (predicted - actual).abs()),
            r2: varies.then(|| 1.0 - squared_error / variance),
            baseline_rmse: mean_of(&|_, actual| (actual - training_mean).powi(2)).sqrt(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn f1_of_small_cases() {
        assert_eq!(Hits { predicted: 2, actual: 2, both: 1 }.f1(), Some(0.5));
        let hits = Hits::of_classes([(1, 1), (1, 1), (1, 1), (1, 0)].into_iter(), 3);
        assert_eq!(macro_f1(&hits), 3.0 / 7.0);
    }

    #[test]
    fn rankings_with_and_without_ties() {
        let ranking = Ranking::new(vec![(0.1, false), (0.4, false), (0.35, true), (0.8, true)]);
        assert_eq!(ranking.auc(), Some(0.75));
        assert_eq!(ranking.average_precision(), Some((1.0 + 2.0 / 3.0) / 2.0));
        let tied = Ranking::new(vec![(0.5, false), (0.5, true), (0.5, false), (0.5, false)]);
        assert_eq!((tied.auc(), tied.average_precision()), (Some(0.5), Some(0.25)));
        assert_eq!(Ranking::new(vec![(0.5, true)]).auc(), None);
    }

    #[test]
    fn errors_of_a_small_case() {
        let errors = Errors::new("y", &[(1.0, 0.0), (1.0, 4.0)], 0.0).unwrap();
        assert_eq!((errors.rmse, errors.mae, errors.r2), (5f64.sqrt(), 2.0, Some(-0.25)));
        assert_eq!(errors.baseline_rmse, 8f64.sqrt());
        assert_eq!(Errors::new("y", &[(1.0, 0.1); 3], 0.0).unwrap().r2, None);
    }
}
