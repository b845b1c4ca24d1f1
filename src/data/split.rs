//! Which examples train, which validate and which test.

use super::Labels;
use crate::named::named_enum;

named_enum! {
    /// What an example is used for.
    pub enum Part {
        /// Its label is learned.
        Train = "train",
        /// It chooses the epoch.
        Validation = "validation",
        /// It is only scored.
        Test = "test",
    }
}

impl Part {
    /// The part that a table's cell names, in any letter case.
    pub(crate) fn from_word(word: &str) -> Option<Self> {
        match word.to_lowercase().as_str() {
            "train" | "training" => Some(Self::Train),
            "validation" | "valid" | "val" | "dev" => Some(Self::Validation),
            "test" | "testing" => Some(Self::Test),
            _ => None,
        }
    }
}

/// The part, if any, of each node.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    parts: Vec<Option<Part>>,
    /// Whether it comes from a rule or with a published data set, so that its user cannot correct it.
    pub(crate) is_predefined: bool,
}

impl Split {
    /// A part, or none, for each node in order.
    pub fn new(parts: impl IntoIterator<Item = Option<Part>>) -> Self {
        Self { parts: parts.into_iter().collect(), is_predefined: false }
    }

    /// A split that a rule has drawn, or that comes with a published data set.
    pub(crate) fn predefined(parts: impl IntoIterator<Item = Option<Part>>) -> Self {
        Self { is_predefined: true, ..Self::new(parts) }
    }

    /// Each node's part.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<Part>> + '_ {
        self.parts.iter().copied()
    }

    /// The part of node `i`.
    pub(crate) fn part(&self, i: usize) -> Option<Part> {
        self.parts[i]
    }

    /// The nodes of one part.
    pub fn items(&self, part: Part) -> impl Iterator<Item = usize> + '_ {
        (0..self.parts.len()).filter(move |&i| self.parts[i] == Some(part))
    }

    /// From a split of graphs to one of their nodes, given the graph that each node belongs to.
    pub fn of_members(&self, membership: &Labels) -> Self {
        let part_of = |node: usize| {
            let graph = membership.class(node)?;
            self.parts.get(graph).copied().flatten()
        };
        Self { parts: (0..membership.len()).map(part_of).collect(), ..*self }
    }

    /// The same, where only the examples that `keep` accepts have a part.
    pub(crate) fn restricted(&self, keep: impl Fn(usize) -> bool) -> Self {
        Self::predefined(self.iter().enumerate().map(|(i, part)| part.filter(|_| keep(i))))
    }

    /// The split in which example i has the part that example `former[i]` had. A new example has none.
    pub(super) fn rearranged(&self, former: &[Option<usize>]) -> Self {
        Self { parts: former.iter().map(|&old| self.parts[old?]).collect(), ..*self }
    }
}
