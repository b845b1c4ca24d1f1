//! Which columns of an edge list hold the source, the target and the weight.
//!
//! 1. A column that the user chose has that role.
//! 2. Otherwise a column with a usual name has it.
//! 3. A source or a target that is still unknown takes the first column that is free.
//! 4. If neither had a name, the next free column is the weight.

use super::headings::{find_source, find_target, find_weight};

/// The columns whose roles are known by name.
#[derive(Clone, Copy, Default)]
pub(crate) struct NamedColumns {
    pub source: Option<usize>,
    pub target: Option<usize>,
    pub weight: Option<usize>,
}

/// The columns of an edge list, counted from 0.
#[derive(Clone, Copy)]
pub(crate) struct EdgeColumns {
    pub source: usize,
    pub target: usize,
    pub weight: Option<usize>,
}

impl NamedColumns {
    /// The columns that have usual names.
    pub fn usual(header: &[impl AsRef<str>]) -> Self {
        Self { source: find_source(header), target: find_target(header), weight: find_weight(header) }
    }

    /// The source's and the target's columns, if both are known.
    pub fn ends(self) -> Option<[usize; 2]> {
        Some([self.source?, self.target?])
    }

    /// These columns, except where the user has `chosen` others. A column that is called like a weight is none if it
    /// is the source or the target.
    pub fn overridden_by(self, chosen: Self) -> Self {
        let source = chosen.source.or(self.source);
        let target = chosen.target.or(self.target);
        let is_an_end = self.weight == source || self.weight == target;
        let usual_weight = if is_an_end { None } else { self.weight };
        Self { source, target, weight: chosen.weight.or(usual_weight) }
    }

    /// Gives the roles that have no name to the free ones among the `available` columns. It fails if there are too
    /// few for the source and the target.
    pub fn complete(self, available: &mut dyn Iterator<Item = usize>) -> Option<EdgeColumns> {
        let taken = [self.source, self.target, self.weight];
        let mut free = available.filter(|&column| !taken.contains(&Some(column)));
        let source = self.source.or_else(|| free.next())?;
        let target = self.target.or_else(|| free.next())?;
        let goes_by_position = self.source.is_none() && self.target.is_none();
        let weight = if goes_by_position && self.weight.is_none() { free.next() } else { self.weight };
        Some(EdgeColumns { source, target, weight })
    }
}
