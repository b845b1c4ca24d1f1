//! The readings that are probably faulty, and the notes that name them.

use std::cmp::Reverse;
use std::ops::Range;

use crate::analysis::denoise::series::Series;
use crate::error::{counted, quoted};
use crate::graph::Nodes;
use crate::note::{Note, rounded};

/// The least score of a suspect. Normal noise reaches it once in 500 million readings.
pub(super) const MIN_SCORE: f64 = 6.0;
/// How many stretches, and how many sensors, the notes name. The scores have the rest.
const NAMED: usize = 5;

/// A reading, or a stretch of one node's readings, with a score of 6 or more.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suspect {
    /// The node's row.
    pub node: usize,
    /// The columns from the first reading to the last.
    pub columns: Range<usize>,
    /// How unexpected it is, in standard deviations.
    pub score: f64,
    /// How far the readings lie above what the neighbours predict, in their own units.
    pub offset: f64,
    /// Whether they all have the same value.
    pub is_stuck: bool,
}

impl Suspect {
    fn note(&self, nodes: &Nodes, signal_names: &[String]) -> Note {
        let name =
            |j: usize| signal_names.get(j).map_or_else(|| format!("signal {}", j + 1), |name| quoted(name));
        let place = match self.columns.len() {
            1 => format!("at {}", name(self.columns.start)),
            _ => format!("from {} to {}", name(self.columns.start), name(self.columns.end - 1)),
        };
        let fault = if self.is_stuck {
            "is stuck at one value".into()
        } else {
            let side = if self.offset > 0.0 { "higher" } else { "lower" };
            format!("reads {} {side} than expected", rounded(self.offset.abs()))
        };
        let node = quoted(nodes.name(self.node));
        Note::remark(format!("node {node} {fault} {place}, with a score of {}", rounded(self.score)))
    }
}

/// Names the first of the `suspects`, and the sensors that have the most suspect readings.
pub(super) fn notes(
    nodes: &Nodes,
    signal_names: &[String],
    scores: &Series,
    suspects: &[Suspect],
) -> Vec<Note> {
    if suspects.is_empty() {
        return vec![Note::remark(format!("no reading has a score of {MIN_SCORE} or more"))];
    }
    let mut notes: Vec<Note> =
        suspects.iter().take(NAMED).map(|suspect| suspect.note(nodes, signal_names)).collect();
    let count_in = |row: &[f64]| row.iter().filter(|&&score| score >= MIN_SCORE).count();
    let mut counts: Vec<(usize, usize)> = scores.rows().map(count_in).enumerate().collect();
    counts.retain(|&(_, count)| count > 0);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let worst: Vec<String> =
        counts.iter().take(NAMED).map(|&(i, count)| format!("{} ({count})", quoted(nodes.name(i)))).collect();
    notes.push(Note::remark(format!(
        "the score is {MIN_SCORE} or more for {} at {}, most often at {}",
        counted(count_in(&scores.values), "reading"),
        counted(counts.len(), "node"),
        worst.join(", ")
    )));
    notes
}
