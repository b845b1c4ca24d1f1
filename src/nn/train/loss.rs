//! Cross-entropy and its gradient: over a softmax for one label, and over a sigmoid each for many.

use crate::data::{Dataset, Labels, Part, Split, Task};
use crate::error::{Error, Result, listed};
use crate::linalg::{Csr, Real};
use crate::nn::train::score::{Score, auc, f1, macro_f1};
use crate::note::Note;

/// What the items of one split should be classified as.
pub(crate) struct Targets<'a> {
    /// Only the training labels decide these, so no test label can change a weight.
    pub classes: Vec<String>,
    truth: Truth<'a>,
}

enum Truth<'a> {
    One {
        /// For each item its place among the classes, if it has a label that can be learned.
        of: Vec<Option<u32>>,
        weights: Vec<f64>,
        /// The commonest training class, on a task where accuracy alone says little.
        majority: Option<usize>,
    },
    Many(&'a Csr<f64>),
}

impl<'a> Targets<'a> {
    /// A class with no training example is an error if the split is the user's own, and else a warning.
    pub fn new(
        dataset: &'a Dataset,
        split: &Split,
        minority_weight: f64,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        match (dataset.labels(), dataset.tags()) {
            (Some(labels), _) => Self::of_labels(labels, split, minority_weight, dataset.task(), notes),
            (_, Some(tags)) if split.items(Part::Train).all(|item| tags.row(item).len() == 0) => {
                Err(Error::Invalid("the training part of the split has no label".into()))
            }
            (_, Some(tags)) => {
                let name = |j: usize| tags.names().get(j).cloned().unwrap_or_else(|| j.to_string());
                Ok(Self { classes: (0..tags.width()).map(name).collect(), truth: Truth::Many(&tags.matrix) })
            }
            _ => Err(Error::Usage(
                "there are no labels to learn; give --labels, or a data set that has some".into(),
            )),
        }
    }

    fn of_labels(
        labels: &Labels,
        split: &Split,
        minority_weight: f64,
        task: Task,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let mut seen = vec![[false; 2]; labels.classes().len()];
        for (item, part) in split.iter().enumerate() {
            if let (Some(class), Some(part)) = (labels.class(item), part) {
                seen[class][usize::from(part == Part::Train)] = true;
            }
        }
        let names = |which: fn([bool; 2]) -> bool| {
            labels.classes().iter().zip(&seen).filter(move |(_, seen)| which(**seen)).map(|own| own.0)
        };
        let (classes, untrained) =
            (Vec::from_iter(names(|seen| seen[1]).cloned()), listed(names(|seen| seen == [true, false])));
        if !untrained.is_empty() {
            let fault = format!("class {untrained} has no training example");
            if !split.is_predefined {
                return Err(Error::Invalid(format!(
                    "{fault}; put some of its {task} into the training part of the split"
                )));
            }
            notes.push(Note::warning(format!("{fault}, so it is never predicted")));
        }
        if classes.len() < 2 {
            return Err(Error::Invalid(match classes.len() {
                0 => "the training part of the split has no label".into(),
                _ => format!(
                    "all training labels are {}; there must be two classes to tell apart{}",
                    listed(&classes),
                    if task == Task::Edges {
                        ". An edge's label is its weight's sign, unless --labels gives edge,label by row from 0"
                    } else {
                        ""
                    }
                ),
            }));
        }
        let places: Vec<Option<u32>> = seen
            .iter()
            .scan(0, |count, seen| Some(seen[1].then(|| std::mem::replace(count, *count + 1))))
            .collect();
        let of: Vec<Option<u32>> = (0..labels.len()).map(|item| places[labels.class(item)?]).collect();
        let mut counts = vec![0.0; classes.len()];
        split.items(Part::Train).filter_map(|item| of[item]).for_each(|class| counts[class as usize] += 1.0);
        let mut weights = vec![1.0; classes.len()];
        weights[largest(&Vec::from_iter(counts.iter().map(|count: &f64| -count)))] = minority_weight;
        Ok(Self {
            classes,
            truth: Truth::One { of, weights, majority: (task == Task::Edges).then(|| largest(&counts)) },
        })
    }

    /// The mean loss over `items`. It replaces their logits by the loss's gradient.
    pub fn differentiate<T: Real>(&self, items: &[usize], logits: &mut [T]) -> f64 {
        let (mut loss, mut total) = (0.0, 0.0);
        for (row, &item) in logits.chunks_exact_mut(self.classes.len()).zip(items) {
            match &self.truth {
                Truth::One { of, weights, .. } => {
                    let Some(class) = of[item].map(|class| class as usize) else { continue };
                    let (logit, weight) = (row[class], weights[class]);
                    loss += weight * (softmax(row) - logit).wide();
                    row[class] -= T::ONE;
                    row.iter_mut().for_each(|g| *g *= T::of(weight));
                    total += weight;
                }
                Truth::Many(tags) => {
                    loss -= tags.row(item).map(|(j, _)| row[j].wide()).sum::<f64>();
                    loss += row.iter_mut().map(|z| sigmoid(z).wide()).sum::<f64>();
                    tags.row(item).for_each(|(j, _)| row[j] -= T::ONE);
                    total += row.len() as f64;
                }
            }
        }
        let total = if total > 0.0 { total } else { 1.0 };
        // A probability this small would go on as a subnormal number, and slow every product down.
        let (share, least) = (T::of(total.recip()), T::of(1e-12));
        logits.iter_mut().for_each(|g| *g = if g.abs() < least { T::ZERO } else { share * *g });
        loss / total
    }

    pub fn score(&self, items: &[usize], mut logits: Vec<f32>) -> Score {
        let (rows, classes) = (logits.chunks_exact(self.classes.len()).zip(items), self.classes.len());
        let share = |count: usize| count as f64 / items.len() as f64;
        let mut score = Score::default();
        match &self.truth {
            Truth::One { of, majority, .. } => {
                // A class that was never trained counts as one more, which is never predicted.
                let truth = |item: usize| of[item].map_or(classes, |class| class as usize);
                let pairs = rows.clone().map(|(row, &item)| (largest(row), truth(item)));
                score.accuracy = share(pairs.clone().filter(|(a, b)| a == b).count());
                if let Some(majority) = *majority {
                    score.macro_f1 = Some(macro_f1(pairs, classes + 1));
                    score.auc = auc(rows
                        .filter(|_| classes == 2)
                        .map(|(row, &item)| (row[1] - row[0], truth(item) == 1))
                        .collect());
                    score.majority_accuracy =
                        Some(share(items.iter().filter(|&&item| truth(item) == majority).count()));
                    score.majority_macro_f1 =
                        Some(macro_f1(items.iter().map(|&item| (majority, truth(item))), classes + 1));
                }
            }
            Truth::Many(tags) => {
                let decisions = rows.flat_map(|(row, &item)| {
                    let mut own = tags.row(item).map(|entry| entry.0).peekable();
                    row.iter().enumerate().map(move |(j, &z)| (z > 0.0, own.next_if_eq(&j).is_some()))
                });
                score.accuracy = share(decisions.clone().filter(|(a, b)| a == b).count()) / classes as f64;
                score.micro_f1 = f1(decisions).or(Some(1.0));
            }
        }
        Score { loss: self.differentiate(items, &mut logits), ..score }
    }
}

/// Turns a logit z into a probability, and returns log(1 + eᶻ).
pub(crate) fn sigmoid<T: Real>(z: &mut T) -> T {
    let (logit, small) = (*z, (-z.abs()).exp());
    *z = if logit < T::ZERO { small } else { T::ONE } / (T::ONE + small);
    logit.max(T::ZERO) + small.ln_1p()
}

/// The place of the first largest entry.
pub(crate) fn largest<T: Real>(row: &[T]) -> usize {
    (1..row.len()).fold(0, |best, j| if row[j] > row[best] { j } else { best })
}

/// Turns logits z into probabilities, and returns log Σ exp z.
pub(crate) fn softmax<T: Real>(row: &mut [T]) -> T {
    let (top, mut sum) = (row[largest(row)], T::ZERO);
    for z in row.iter_mut() {
        *z = (*z - top).exp();
        sum += *z;
    }
    row.iter_mut().for_each(|p| *p /= sum);
    top + sum.ln()
}
