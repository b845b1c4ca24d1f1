//! Marks that stand for "no label", such as −1 or `unknown`: taking them out, and suspecting them.

use super::table::headings::folded;
use super::{Dataset, Labels, Targets};
use crate::error::quoted;
use crate::note::{Note, Noted};
use crate::option::UNLABELLED;

/// Words that people put where a label is missing, [`folded`].
const WORDS_FOR_NO_LABEL: [&str; 11] = [
    "unknown",
    "unk",
    "unlabelled",
    "unlabeled",
    "nolabel",
    "unassigned",
    "undefined",
    "missing",
    "none",
    "null",
    "tbd",
];
const SIGNS_FOR_NO_LABEL: [&str; 6] = ["?", "??", "-", "--", "—", "."];
const NUMBERS_FOR_NO_VALUE: [f64; 6] = [-1.0, -9.0, -99.0, -999.0, -9999.0, -99999.0];

impl Labels {
    /// The same, where the examples whose class is one of the `marks` have no label. A mark that no example has gets
    /// a warning.
    pub fn without(&self, marks: &[impl AsRef<str>]) -> Noted<Self> {
        let marks: Vec<&str> = marks.iter().map(AsRef::as_ref).collect();
        let is_marked: Vec<bool> =
            self.classes().iter().map(|class| marks.iter().any(|mark| is_same_mark(class, mark))).collect();
        let kept = (0..self.len())
            .map(|i| self.name(i).filter(|_| self.class(i).is_some_and(|class| !is_marked[class])));
        let unused =
            marks.iter().filter(|mark| !self.classes().iter().any(|class| is_same_mark(class, mark)));
        Noted { value: Self::new(kept), notes: unused.map(|mark| unused_mark_warning(mark)).collect() }
    }

    /// A warning for each class that is more likely a mark for "no label".
    pub(crate) fn mark_warnings(&self) -> Vec<Note> {
        let mut warnings = Vec::new();
        for (class, size) in self.classes().iter().zip(self.sizes()) {
            if self.is_likely_mark(class) {
                warnings.push(Note::warning(format!(
                    "{} is learned as a class of {size} examples; if it means that there is no label, give {}",
                    quoted(class),
                    UNLABELLED.set_to(class)
                )));
            }
        }
        warnings
    }

    fn is_likely_mark(&self, class: &str) -> bool {
        // With one other class there would be nothing left to learn: −1 and 1, or − and +, are two classes.
        if self.classes().len() < 3 {
            return false;
        }
        let is_negative = |name: &str| name.parse::<i64>().is_ok_and(|number| number < 0);
        if is_negative(class) {
            // Several negative classes are a scale.
            return self.classes().iter().filter(|name| is_negative(name)).count() == 1;
        }
        WORDS_FOR_NO_LABEL.contains(&folded(class).as_str()) || SIGNS_FOR_NO_LABEL.contains(&class)
    }
}

impl Targets {
    /// A warning for each target that has a usual mark for "no value" several times, and no other negative number.
    pub(super) fn mark_warnings(&self) -> Vec<Note> {
        let mut warnings = Vec::new();
        for (name, column) in self.names().iter().zip(self.values().col_iter()) {
            let negatives: Vec<f64> = column.iter().copied().filter(|&value| value < 0.0).collect();
            if let [mark, _, ..] = negatives[..]
                && NUMBERS_FOR_NO_VALUE.contains(&mark)
                && negatives.iter().all(|&value| value == mark)
            {
                warnings.push(Note::warning(format!(
                    "the target {} is {mark} for {} examples, and never negative otherwise; if that means that there is no \
                     value, give {}",
                    quoted(name),
                    negatives.len(),
                    UNLABELLED.set_to(mark)
                )));
            }
        }
        warnings
    }
}

impl Dataset {
    /// The same, where a label or a target that is one of the `marks` counts as not known.
    pub fn with_unlabelled(mut self, marks: &[impl AsRef<str>]) -> Noted<Self> {
        let mut notes = Vec::new();
        self.labels = self.labels.map(|labels| labels.without(marks).tell(&mut notes));
        if let Some(targets) = &mut self.targets {
            // A mark that is a word cannot be among the numbers. Their reader has left it out already.
            for mark in marks.iter().map(AsRef::as_ref) {
                if mark.parse().is_ok_and(|number| !targets.forget(number)) {
                    notes.push(unused_mark_warning(mark));
                }
            }
        }
        Noted { value: self, notes }
    }
}

/// Whether they are the same text, or the same number, as −1 and −1.0 are.
fn is_same_mark(class: &str, mark: &str) -> bool {
    class == mark || class.parse::<f64>().is_ok_and(|number| mark.parse() == Ok(number))
}

fn unused_mark_warning(mark: &str) -> Note {
    Note::warning(format!("{} changes nothing: nothing is marked so", UNLABELLED.set_to(mark)))
}
