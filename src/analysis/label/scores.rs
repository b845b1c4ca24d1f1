//! Each node's score for each class, by the two methods. Y has a 1 for each labelled node in its class's column.
//!
//! - **Harmonic:** LU = 0 on the unlabelled nodes, and U = Y on the labelled ones. The scores are U.
//! - **Poisson:** (L + τD)U = Y − ȳ, where the classes' shares ȳ of the labels are subtracted in the labelled rows.
//!   With V = (L + τD)⁻¹Y that is U = V − (V1)ȳᵀ. The scores are U with each row divided by its entry of V1 > 0. This
//!   changes no node's class, and puts all nodes on one scale, however far they are from a label.

use super::links::Links;
use super::system::{Problem, System};
use crate::error::Result;
use crate::linalg::Block;
use crate::named::named_enum;
use crate::resources::Resources;

/// A node's harmonic scores may differ from its neighbours' mean by this much. The error is at most this times the
/// steps that a walk takes to meet a label, which may be a million.
const HARMONIC_TOLERANCE: f64 = 1e-9;
/// Exact harmonic scores add up to 1. A node whose sum is further off than this is unresolved.
const HARMONIC_SLACK: f64 = 1e-3;
/// The largest error of V, in units of 1/(τ·volume), which is what one label adds on average.
const POISSON_TOLERANCE: f64 = 1e-6;
/// In the same units, a node whose row of V adds up to less than a hundred such errors is unresolved.
const POISSON_FLOOR: f64 = 100.0 * POISSON_TOLERANCE;

named_enum! {
    /// How labels spread.
    pub enum LabelMethod {
        /// Each node's scores are the mean of its neighbours' (Zhu et al. 2003). It needs many labels.
        Harmonic = "harmonic",
        /// Each label is a source of its class and a sink of the others (Calder et al. 2020). One a class will do.
        Poisson = "poisson",
    }
}

/// A node whose class is given.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub node: usize,
    pub class: usize,
}

/// What a method makes of some labels.
pub(super) struct Scores {
    /// A row per node and a column per class.
    pub values: Block,
    /// Whether a label lies in the node's component. If not, its row means nothing.
    pub is_reached: Vec<bool>,
    /// The nodes whose scores the solve could not resolve, and which have those of another node.
    pub unresolved: Vec<usize>,
    pub has_converged: bool,
}

/// One method on one graph, ready for any part of the labels.
pub(super) struct Scorer<'a> {
    pub method: LabelMethod,
    links: &'a Links,
    classes: usize,
    /// τ.
    shift: f64,
    system: System<'a>,
}

impl<'a> Scorer<'a> {
    /// No node is more than `hops` from a label.
    pub fn new(
        method: LabelMethod,
        links: &'a Links,
        classes: usize,
        hops: usize,
        resources: &'a Resources,
    ) -> Self {
        let shift = match method {
            LabelMethod::Harmonic => 0.0,
            // A label's influence lasts for 1/τ steps of a walk, and a walk needs hops² to reach the farthest node.
            // With τ = 0, one weak edge between two regions would swamp all differences within them.
            LabelMethod::Poisson => (hops.max(1) as f64).powi(-2),
        };
        Self { method, links, classes, shift, system: System::new(links, shift, hops, resources) }
    }

    /// The scores that follow from these labels. The share `done` of all work is reported as the progress.
    pub fn scores(&self, known: &[Known], done: f64) -> Result<Scores> {
        let mut indicators = Block::zeros(self.links.size(), self.classes);
        for label in known {
            indicators.as_mut_slice()[label.node * self.classes + label.class] = 1.0;
        }
        let is_reached = self.links.reach(known.iter().map(|label| label.node)).is_reached;
        match self.method {
            LabelMethod::Harmonic => self.harmonic(known, indicators, is_reached, done),
            LabelMethod::Poisson => self.poisson(known, &indicators, is_reached, done),
        }
    }

    fn harmonic(
        &self,
        known: &[Known],
        mut values: Block,
        is_reached: Vec<bool>,
        done: f64,
    ) -> Result<Scores> {
        let mut is_fixed: Vec<bool> = is_reached.iter().map(|is_reached| !is_reached).collect();
        for label in known {
            is_fixed[label.node] = true;
        }
        let right_sides = &Block::zeros(values.nrows(), self.classes);
        let problem = Problem { right_sides, boundary: Some(&is_fixed), tolerance: HARMONIC_TOLERANCE, done };
        let has_converged = self.system.solve(&problem, &mut values)?;
        let unresolved = self.to_shares(&mut values, &is_reached, |sum| (sum - 1.0).abs() <= HARMONIC_SLACK);
        Ok(Scores { values, is_reached, unresolved, has_converged })
    }

    fn poisson(&self, known: &[Known], sources: &Block, is_reached: Vec<bool>, done: f64) -> Result<Scores> {
        let volume: f64 = self.links.degrees.iter().sum();
        // By the maximum principle, the error of V is at most the largest residual over its degree, divided by τ.
        let tolerance = POISSON_TOLERANCE / volume;
        let mut values = Block::zeros(sources.nrows(), self.classes);
        let problem = Problem { right_sides: sources, boundary: None, tolerance, done };
        let has_converged = self.system.solve(&problem, &mut values)?;
        let floor = POISSON_FLOOR / (self.shift * volume);
        let unresolved = self.to_shares(&mut values, &is_reached, |sum| sum >= floor && sum.is_finite());

        let counts = class_counts(known, self.classes);
        for row in values.as_mut_slice().chunks_exact_mut(self.classes) {
            for (score, &count) in row.iter_mut().zip(&counts) {
                *score -= count as f64 / known.len() as f64;
            }
        }
        Ok(Scores { values, is_reached, unresolved, has_converged })
    }

    /// Divides each reached row by its sum. One whose sum shows that it is not resolved is copied from another node
    /// instead, and those nodes are returned.
    fn to_shares(
        &self,
        values: &mut Block,
        is_reached: &[bool],
        is_resolved: impl Fn(f64) -> bool,
    ) -> Vec<usize> {
        let mut unresolved = Vec::new();
        for (node, row) in values.as_mut_slice().chunks_exact_mut(self.classes).enumerate() {
            // The exact values are never negative.
            row.iter_mut().for_each(|value| *value = value.max(0.0));
            let sum: f64 = row.iter().sum();
            if is_resolved(sum) {
                row.iter_mut().for_each(|value| *value /= sum);
            } else if is_reached[node] {
                unresolved.push(node);
            }
        }
        self.links.copy_along_widest_paths(&unresolved, values);
        unresolved
    }
}

/// The number of labels of each class.
pub(super) fn class_counts(known: &[Known], classes: usize) -> Vec<usize> {
    let mut counts = vec![0; classes];
    for label in known {
        counts[label.class] += 1;
    }
    counts
}

/// The position of the first largest value.
pub(super) fn argmax<T: PartialOrd>(values: &[T]) -> usize {
    (1..values.len()).fold(0, |best, j| if values[j] > values[best] { j } else { best })
}
