//! The two comments that start a file of the KONECT collection, by the section on file formats in its handbook:
//!
//! ```text
//! % FORMAT WEIGHTS
//! % ROWS LEFT-NODES RIGHT-NODES
//! ```
//!
//! The second is optional. Each row is `source target [weight [time]]`, and there is no header.

use crate::error::Result;
use crate::io::text::{Source, TableLayout, lines, plain_number};
use crate::note::Note;

/// The column of times, counted from 0.
const TIME_COLUMN: usize = 3;

/// What the word `FORMAT` says about the edges.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// `sym`
    Undirected,
    /// `asym`
    Directed,
    /// `bip`. Each of the two sides numbers its nodes from 1.
    Bipartite,
}

/// What the word `WEIGHTS` says about a pair of nodes that has several rows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Repeats {
    /// There should be none, or they are ratings, which have no meaningful sum.
    Unspecified,
    /// They are parallel edges, whose weights add up.
    Parallel,
    /// They are events: +1 adds the edge, and −1 removes it.
    Events,
}

/// What a file's first lines declare.
#[derive(Clone, Copy)]
pub(in crate::io::graph) struct Declaration<'a> {
    pub(super) kind: Kind,
    pub(super) repeats: Repeats,
    second_line: &'a str,
}

impl<'a> Declaration<'a> {
    /// The file's declaration, unless its first line is anything else, such as an ordinary comment.
    pub fn of(source: &'a Source) -> Option<Self> {
        let mut lines = lines(source.text.trim_start());
        let mut words = lines.next()?.strip_prefix('%')?.split_whitespace();
        let kind = match words.next()? {
            "sym" => Kind::Undirected,
            "asym" => Kind::Directed,
            "bip" => Kind::Bipartite,
            _ => return None,
        };
        let repeats = match words.next() {
            None | Some("unweighted" | "posweighted" | "signed" | "weighted" | "multiweighted") => {
                Repeats::Unspecified
            }
            Some("positive" | "multiposweighted" | "multisigned") => Repeats::Parallel,
            Some("dynamic") => Repeats::Events,
            Some(_) => return None,
        };
        words.next().is_none().then(|| Self { kind, repeats, second_line: lines.next().unwrap_or_default() })
    }

    /// A warning if the file has not as many rows as it declares, or else a remark if it has fewer nodes.
    pub(super) fn compare_counts(&self, source: &Source, rows: usize, nodes: usize) -> Option<Note> {
        let words = self.second_line.strip_prefix('%')?.split_whitespace().take(4);
        let counts: Vec<usize> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
        let (declared_rows, declared_nodes) = match counts[..] {
            [rows, left, right] if self.kind == Kind::Bipartite => (rows, left.saturating_add(right)),
            [rows, nodes, _] | [rows, nodes] => (rows, nodes),
            _ => return None,
        };
        if declared_rows != rows {
            let cause = if rows < declared_rows { "it may be cut short" } else { "the count may be wrong" };
            let message = format!("the file declares {declared_rows} edges, but has {rows}; {cause}");
            return Some(source.warning(source.offset(self.second_line), message));
        }
        let message =
            format!("the file declares {declared_nodes} nodes, and only the {nodes} in its rows are read");
        (nodes < declared_nodes).then(|| source.remark(message))
    }

    /// Turns the `weights` of events into the last state: 1 for the event that added an edge for good, and 0, which is
    /// no edge, for all others. Events go by their times, and then by the order of their rows.
    pub(super) fn keep_last_state(
        &self,
        layout: &TableLayout<'_>,
        pairs: &[[u32; 2]],
        weights: &mut Vec<f64>,
    ) -> Result<()> {
        let source = layout.source;
        source.budget.spend(pairs.len(), size_of::<Event>() + size_of::<f64>())?;
        weights.resize(pairs.len(), 1.0);
        let mut events = Vec::with_capacity(pairs.len());
        let mut rows = layout.rows(layout.sample[0].start);
        // A row without a time stays behind the one before it.
        let mut time = f64::MIN;
        for (row_number, &(mut ends)) in pairs.iter().enumerate() {
            let Some(row) = rows.next_row()? else { break };
            let cell = row.cell(TIME_COLUMN);
            if !cell.is_empty() {
                time = plain_number(cell)
                    .ok_or_else(|| source.error(row.start, "the event's time is no number"))?;
            }
            if self.kind == Kind::Undirected {
                ends.sort_unstable();
            }
            events.push(Event { ends, time, row_number });
        }
        events.sort_unstable_by(|a, b| {
            a.ends.cmp(&b.ends).then(a.time.total_cmp(&b.time)).then(a.row_number.cmp(&b.row_number))
        });
        for history in events.chunk_by(|a, b| a.ends == b.ends) {
            let last = history[history.len() - 1].row_number;
            let exists = weights[last] > 0.0;
            for event in history {
                weights[event.row_number] = 0.0;
            }
            weights[last] = f64::from(exists);
        }
        Ok(())
    }
}

/// A row of a dynamic network.
struct Event {
    ends: [u32; 2],
    time: f64,
    row_number: usize,
}
