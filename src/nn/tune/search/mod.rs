//! Picks a model and its settings by validation, within a budget of time.
//!
//! No run's model is chosen with the help of that run's test examples. If enough examples are tested by no run, one search
//! on those chooses for all. Otherwise each split gets a search of its own, and its share of the time, as in nested
//! cross-validation. Unless a budget is given, a share is never so short that a model goes untried.

mod candidates;
mod trials;

use std::time::Duration;

use candidates::first_round;
use trials::{Outcome, Search, Time};

use crate::data::{Dataset, Part, Split};
use crate::error::Result;
use crate::nn::config::{ModelKind, Settings};
use crate::nn::train::{Run, Session, TrainOptions, Trained, warnings_of_runs};
use crate::note::{Note, Noted};
use crate::option::OptionName;

const BUDGET: OptionName = OptionName("budget");

/// The time that the searches share if no budget is given. It is a judgement of how long one waits at a terminal.
const DEFAULT_BUDGET: Duration = Duration::from_secs(120);

/// One search does for all splits if it keeps at least this share of the first one's training and validation examples.
/// A judgement: on fewer, it would favour models that are too small for the real runs.
const MIN_UNTESTED_SHARE: f64 = 0.5;

/// What a search picked. Training with it gives the same runs on any day, however long the search took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The model.
    pub kind: ModelKind,
    /// The settings that were given, and those that were picked.
    pub settings: Settings,
    /// Its mean validation loss, unless the time ended before any trial did.
    pub loss: Option<f64>,
    /// How many trials ended in time.
    pub trials: usize,
    /// Its mean validation AUC, if that is what it was chosen by.
    pub auc: Option<f64>,
    /// The runs that it was chosen for, none of whose test examples the search has seen.
    pub runs: Vec<usize>,
}

/// Models that were chosen and then trained.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chosen {
    /// One choice for all runs, or one for each split.
    pub choices: Vec<Choice>,
    /// All runs, and the model of the best.
    pub trained: Trained,
}

/// Searches for at most about `budget` in all, and trains what it has chosen. The settings of `options` stay as they are,
/// and only models that take them all are tried.
///
/// Without a budget the searches share 120 seconds, and each may take that long itself to try every model once.
pub fn search_and_train(
    dataset: &Dataset,
    budget: Option<Duration>,
    options: &TrainOptions,
) -> Result<Noted<Chosen>> {
    let mut session = Session::new(dataset, options)?;
    let groups = groups_of_runs(dataset, options)?;
    let share = budget.unwrap_or(DEFAULT_BUDGET) / groups.len() as u32;
    let time = Time { usual: share, limit: if budget.is_some() { share } else { DEFAULT_BUDGET } };
    if groups.len() > 1 {
        let overtime = if budget.is_some() { "" } else { " or until it has tried every model" };
        session.notes.push(Note::remark(format!(
            "the splits test on each other's examples, so each of the {} gets a search of its own, for {:.3} seconds{overtime}",
            groups.len(),
            share.as_secs_f64()
        )));
    }
    let mut choices = Vec::new();
    let mut runs: Vec<(usize, Run)> = Vec::new();
    let mut best: Option<(usize, Trained)> = None;
    let tell_watcher = |number, run: &Run| options.watch(|watcher| watcher.run_ended(number, run));
    for group in groups {
        let choice = choose(&mut session, group, time)?;
        let trained = session.train(choice.kind, &choice.settings, &choice.runs, &tell_watcher)?;
        runs.extend(choice.runs.iter().copied().zip(trained.runs.iter().cloned()));
        let loss = |trained: &Trained| trained.runs[trained.best].validation_loss();
        if best.as_ref().is_none_or(|(_, best)| loss(&trained) < loss(best)) {
            best = Some((choice.runs[trained.best], trained));
        }
        choices.push(choice);
    }
    runs.sort_by_key(|&(number, _)| number);
    let (best, trained) = best.expect("there is a run");
    let trained = Trained { runs: runs.into_iter().map(|(_, run)| run).collect(), best, ..trained };
    let name = if choices.len() == 1 { trained.model.kind().name() } else { "auto" };
    session.notes.extend(warnings_of_runs(name, &trained.runs));
    Ok(Noted { value: Chosen { choices, trained }, notes: session.into_notes() })
}

/// Only the search, with one choice. Where that cannot do for all runs, it is the first run's, with a remark.
pub fn search(dataset: &Dataset, budget: Duration, options: &TrainOptions) -> Result<Noted<Choice>> {
    let mut session = Session::new(dataset, options)?;
    // Training will say what there is to say about the data.
    session.notes.clear();
    let mut groups = groups_of_runs(dataset, options)?;
    if groups.len() > 1 {
        session.notes.push(Note::remark(
            "the choice is made on the first split, whose validation examples the others may test on; their scores can be a little high",
        ));
    }
    let value = choose(&mut session, groups.swap_remove(0), Time { usual: budget, limit: budget })?;
    Ok(Noted { value, notes: session.into_notes() })
}

/// Runs that share one search.
struct Group {
    runs: Vec<usize>,
    /// What the search learns from. None of the runs tests on any of it.
    split: Split,
}

fn choose(session: &mut Session<'_>, Group { runs, split }: Group, time: Time) -> Result<Choice> {
    let first_round = first_round(session.dataset, &session.options.settings, &session.spec)?;
    let earlier_notes = session.notes.len();
    let Outcome { ranking, untried } = Search::new(session, &split, time).run(&first_round)?;
    // What the trials had to say is about models that are not kept.
    session.notes.truncate(earlier_notes);

    let best = ranking.first();
    let candidate = best.map_or(&first_round[0], |trial| &trial.candidate);
    let kind = candidate.kind;
    if best.is_none() {
        let text = format!(
            "no trial ended within the {BUDGET} and the memory, so {kind} is trained by its own recipe"
        );
        session.notes.push(Note::warning(text));
    } else if untried > 0 {
        let note = Note::remark(format!(
            "the time ended before every model was tried; a larger {BUDGET} tries the rest"
        ));
        if !session.notes.contains(&note) {
            session.notes.push(note);
        }
    }
    Ok(Choice {
        kind,
        settings: candidate.settings.clone(),
        loss: best.map(|trial| trial.loss),
        auc: best.and_then(|trial| trial.auc),
        trials: ranking.len(),
        runs,
    })
}

/// All runs in one group if that leaves the search enough examples, and otherwise a group for each split.
fn groups_of_runs(dataset: &Dataset, options: &TrainOptions) -> Result<Vec<Group>> {
    let mut groups: Vec<Group> = Vec::new();
    for number in options.run_numbers() {
        let split = options.split_of(dataset, number, &mut Vec::new())?;
        match groups.iter_mut().find(|group| group.split == split) {
            Some(group) => group.runs.push(number),
            None => groups.push(Group { runs: vec![number], split }),
        }
    }
    let first = &groups[0].split;
    let untested = first.restricted(|i| groups.iter().all(|group| group.split.part(i) != Some(Part::Test)));
    let keeps_enough =
        |part| untested.items(part).count() as f64 >= MIN_UNTESTED_SHARE * first.items(part).count() as f64;
    if groups.len() > 1 && keeps_enough(Part::Train) && keeps_enough(Part::Validation) {
        return Ok(vec![Group { runs: options.run_numbers(), split: untested }]);
    }
    Ok(groups)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Labels, Splitting};
    use crate::graph::Graph;

    fn two_classes() -> Dataset {
        let labels = Labels::new((0..200).map(|i| Some(["a", "b"][i % 2])));
        let graph = Graph::from_edges(200, (2..200).map(|i| (i - 2, i))).unwrap();
        Dataset::new(graph).with_labels(labels).unwrap()
    }

    #[test]
    fn a_search_whose_share_is_spent_still_tries_every_model_once() {
        let dataset = two_classes();
        let settings = Settings { epochs: Some(2), ..Settings::default() };
        let options = TrainOptions { settings, ..TrainOptions::default() };
        let mut session = Session::new(&dataset, &options).unwrap();
        let models = first_round(&dataset, &options.settings, &session.spec).unwrap().len();
        let group = groups_of_runs(&dataset, &options).unwrap().remove(0);
        let time = Time { usual: Duration::ZERO, limit: Duration::MAX };
        assert_eq!(choose(&mut session, group, time).unwrap().trials, models);
    }

    #[test]
    fn no_search_learns_from_an_example_that_one_of_its_runs_tests() {
        let dataset = two_classes();
        for (splitting, runs, searches) in
            [(Splitting::Own, 2, 1), (Splitting::Own, 10, 10), (Splitting::Folds(4), 1, 4)]
        {
            let options = TrainOptions { splitting, runs, ..TrainOptions::default() };
            let groups = groups_of_runs(&dataset, &options).unwrap();
            assert_eq!(groups.len(), searches);
            assert_eq!(
                groups.iter().flat_map(|group| group.runs.clone()).collect::<Vec<_>>(),
                options.run_numbers()
            );
            for group in &groups {
                for &number in &group.runs {
                    let split = options.split_of(&dataset, number, &mut Vec::new()).unwrap();
                    assert!(
                        split
                            .items(Part::Test)
                            .all(|i| matches!(group.split.part(i), None | Some(Part::Test)))
                    );
                }
            }
        }
    }
}
