//! Draws a split by a rule.
//!
//! The labelled examples are shuffled by sorting them on a hash of the seed and their names, so that the split does
//! not depend on the order of a file's rows. Each rule then cuts the shuffled list, or each class's part of it.

use super::{PERCENT_SLACK, Splitting};
use crate::data::{Dataset, Examples, Labels, Part, Split, Task, TimedEdge};
use crate::error::{Error, Result, choices};
use crate::graph::Nodes;
use crate::hash;
use crate::note::Note;

/// Draws a split of a data set's examples. `rule` is not one that picks among the data set's splits.
pub(super) fn draw(
    rule: Splitting,
    dataset: &Dataset,
    fold: usize,
    seed: u64,
    notes: &mut Vec<Note>,
) -> Result<Split> {
    let inapplicable = |reason: &str| Error::Usage(format!("{} does not apply: {reason}", rule.as_option()));
    if let Splitting::Time(proportions) = rule {
        return match &dataset.examples {
            Examples::Edges(edges, _) => Ok(split_by_time(edges, proportions)),
            _ => Err(inapplicable(&format!("the {} have no time", dataset.task()))),
        };
    }
    // Where the nodes of many graphs are classified, the graphs are split, so that each stays whole.
    let whole_graphs = if dataset.task() == Task::Nodes { dataset.membership() } else { None };
    let needs_classes = matches!(rule, Splitting::PerClass { .. } | Splitting::Balanced(_));
    if needs_classes && (whole_graphs.is_some() || dataset.tags().is_some() || dataset.targets().is_some()) {
        return Err(inapplicable("what is split here has no one class; use random:60/20/20"));
    }
    if let Some(membership) = whole_graphs {
        let names = Nodes::from_distinct(membership.classes());
        let of_graphs = Shuffled::new(&single_class(names.len()), &names, seed).split(rule, fold, notes)?;
        return Ok(of_graphs.of_members(membership));
    }
    let names = dataset.examples();
    match dataset.labels() {
        Some(labels) => Shuffled::new(labels, &names, seed).split(rule, fold, notes),
        None if dataset.targets().is_some() => {
            let known = Labels::new((0..names.len()).map(|i| dataset.is_labelled(i).then_some("")));
            Shuffled::new(&known, &names, seed).split(rule, fold, notes)
        }
        None => Shuffled::new(&single_class(names.len()), &names, seed).split(rule, fold, notes),
    }
}

/// Labels that put `count` examples in one class, so that examples without classes can be split too.
fn single_class(count: usize) -> Labels {
    Labels::new(vec![Some(""); count])
}

/// The first snapshots train, the next validate, and the last test. At least one trains.
fn split_by_time(edges: &[TimedEdge], [train, validation, test]: [f64; 3]) -> Split {
    let snapshot_count = edges.iter().map(|edge| f64::from(edge.snapshot) + 1.0).fold(0.0, f64::max);
    let total = train + validation + test;
    let end_of = |proportion: f64| (snapshot_count * proportion / total).round().max(1.0) as usize;
    let ends = PartEnds { train: end_of(train), validation: end_of(train + validation), test: usize::MAX };
    Split::predefined(edges.iter().map(|edge| ends.part_at(edge.snapshot as usize)))
}

/// The position in a list at which each part ends. What lies past all three is in no part.
#[derive(Clone, Copy)]
struct PartEnds {
    train: usize,
    validation: usize,
    test: usize,
}

impl PartEnds {
    /// The ends that give the parts these percentages of `count` examples. At least one example trains.
    fn of_percentages([train, validation, test]: [f64; 3], count: usize) -> Self {
        Self {
            train: percent_of(train, count).max(1),
            validation: percent_of(train + validation, count),
            test: percent_of(train + validation + test, count),
        }
    }

    fn part_at(self, position: usize) -> Option<Part> {
        if position < self.train {
            Some(Part::Train)
        } else if position < self.validation {
            Some(Part::Validation)
        } else if position < self.test {
            Some(Part::Test)
        } else {
            None
        }
    }

    /// Sets the part of each of the `examples` by its position among them.
    fn assign(self, examples: &[usize], parts: &mut [Option<Part>]) {
        for (position, &example) in examples.iter().enumerate() {
            parts[example] = self.part_at(position);
        }
    }
}

/// So many percent of `count`, to the nearest whole number.
fn percent_of(percent: f64, count: usize) -> usize {
    (percent * count as f64 / 100.0).round() as usize
}

/// The labelled examples in random order.
struct Shuffled<'a> {
    labels: &'a Labels,
    all: Vec<usize>,
    /// Each class's examples, in the same order.
    by_class: Vec<Vec<usize>>,
}

impl<'a> Shuffled<'a> {
    fn new(labels: &'a Labels, names: &Nodes, seed: u64) -> Self {
        let mut all: Vec<usize> = (0..labels.len()).filter(|&i| labels.class(i).is_some()).collect();
        all.sort_by_cached_key(|&i| hash::pair(seed, hash::text(names.name(i))));
        let mut by_class = vec![Vec::new(); labels.classes().len()];
        for &example in &all {
            if let Some(class) = labels.class(example) {
                by_class[class].push(example);
            }
        }
        Self { labels, all, by_class }
    }

    /// Cuts the examples into parts by the `rule`.
    fn split(&self, rule: Splitting, fold: usize, notes: &mut Vec<Note>) -> Result<Split> {
        let mut parts = vec![None; self.labels.len()];
        match rule {
            Splitting::Random(shares) => {
                PartEnds::of_percentages(shares, self.all.len()).assign(&self.all, &mut parts);
            }
            Splitting::Stratified(shares) => {
                for class in &self.by_class {
                    PartEnds::of_percentages(shares, class.len()).assign(class, &mut parts);
                }
            }
            Splitting::Balanced(shares) => self.assign_balanced(shares, &mut parts),
            Splitting::PerClass { train, validation } => {
                let ends = PartEnds { train, validation: train.saturating_add(validation), test: usize::MAX };
                self.assign_per_class(rule, ends, &mut parts, notes)?;
            }
            Splitting::Folds(count) => self.assign_folds(count, fold, &mut parts)?,
            Splitting::Own | Splitting::Index(_) | Splitting::Time(_) => unreachable!("these do not shuffle"),
        }
        Ok(Split::predefined(parts))
    }

    /// Takes equally many training examples from each class, and the other parts from all that are left.
    fn assign_balanced(&self, [train, validation, test]: [f64; 3], parts: &mut [Option<Part>]) {
        let n = self.all.len();
        let per_class = percent_of(train / self.by_class.len() as f64, n).max(1);
        for class in &self.by_class {
            for &example in class.iter().take(per_class) {
                parts[example] = Some(Part::Train);
            }
        }
        let rest: Vec<usize> = self.all.iter().copied().filter(|&example| parts[example].is_none()).collect();
        // Small classes leave more than the other two shares. If the shares make 100, the test part takes it all.
        let uses_all = train + validation + test > 100.0 - PERCENT_SLACK;
        let test_end = if uses_all { n } else { percent_of(validation + test, n) };
        PartEnds { train: 0, validation: percent_of(validation, n), test: test_end }.assign(&rest, parts);
    }

    /// Cuts every class at the same `ends`. A class that cannot fill training and validation is left out with a
    /// warning, unless fewer than two classes would remain.
    fn assign_per_class(
        &self,
        rule: Splitting,
        ends: PartEnds,
        parts: &mut [Option<Part>],
        notes: &mut Vec<Note>,
    ) -> Result<()> {
        let needed = ends.validation;
        let mut small_classes = Vec::new();
        for (examples, name) in self.by_class.iter().zip(self.labels.classes()) {
            if examples.len() < needed {
                small_classes.push(name);
            } else {
                ends.assign(examples, parts);
            }
        }
        if small_classes.is_empty() {
            return Ok(());
        }
        let names = choices(&small_classes);
        let shortage =
            format!("class {names} has fewer than the {needed} examples that {} takes", rule.as_option());
        if self.by_class.len() - small_classes.len() < 2 {
            return Err(Error::Invalid(format!("{shortage}; ask for fewer")));
        }
        notes.push(Note::warning(format!("{shortage}, and is left out")));
        Ok(())
    }

    /// Hands the examples to `count` folds in turn, class after class, so that each fold has its share of each class.
    fn assign_folds(&self, count: usize, test_fold: usize, parts: &mut [Option<Part>]) -> Result<()> {
        let n = self.all.len();
        if count > n {
            return Err(Error::Invalid(format!("{n} examples cannot fill {count} folds")));
        }
        let validation_fold = (test_fold + count - 1) % count;
        for (position, &example) in self.by_class.iter().flatten().enumerate() {
            let fold = position % count;
            parts[example] = Some(if fold == test_fold {
                Part::Test
            } else if fold == validation_fold {
                Part::Validation
            } else {
                Part::Train
            });
        }
        Ok(())
    }
}
