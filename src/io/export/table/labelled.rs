//! The tables of labelling, alone and beside networks.

use super::{Cell, Table, check_shape};
use crate::analysis::Labelled;
use crate::error::Result;
use crate::graph::Nodes;
use crate::nn::{Baseline, Candidate, Comparison};

impl<'a> Table<'a> {
    /// What `spectral label` prints: `node,label,confidence`, and if wanted `probability.CLASS` for each class. A node
    /// without a class has empty cells.
    pub fn of_labelled(nodes: &'a Nodes, labelled: &'a Labelled, with_probabilities: bool) -> Result<Self> {
        check_shape(labelled.probabilities.shape(), nodes.len(), labelled.classes.len())?;
        let shown = if with_probabilities { labelled.classes.as_slice() } else { &[] };
        let mut header = Vec::from(["node", "label", "confidence"].map(String::from));
        header.extend(shown.iter().map(|class| format!("probability.{class}")));
        Ok(Self::new(header, nodes.len(), move |i, row| {
            let name = labelled.name(i);
            row.push(Cell::text(nodes.name(i)));
            row.push(name.map_or(Cell::Empty, Cell::text));
            row.push(labelled.confidence(i).into());
            row.extend(
                (0..shown.len()).map(|class| Cell::from(name.map(|_| labelled.probabilities[(i, class)]))),
            );
        }))
    }

    /// [`of_comparison`](Self::of_comparison), with a row for labelling in the place where it was asked for.
    pub fn of_candidates(comparison: &'a Comparison) -> Self {
        let networks = Self::of_comparison(&comparison.networks);
        let Some(baseline) = &comparison.baseline else { return networks };
        let Self { header, height, make_row } = networks;
        let baseline_row: Vec<Cell<'a>> =
            header.iter().map(|column| baseline_cell(baseline, column)).collect();
        let position = baseline.position.min(height);
        Self::new(header, height + 1, move |i, row| {
            if i == position {
                row.extend(baseline_row.iter().cloned());
            } else {
                make_row(i - usize::from(i > position), row);
            }
        })
    }
}

/// Labelling has no parameters and no epochs, so all its time counts as set-up.
fn baseline_cell(baseline: &Baseline, column: &str) -> Cell<'static> {
    match column {
        "model" => Cell::text(Candidate::Label.name()),
        "parameters" => Cell::Integer(0),
        "setup_seconds" => Cell::Number(baseline.seconds),
        "epoch_seconds" => Cell::Number(0.0),
        "test_accuracy" => baseline.test_accuracy.map(|(mean, _)| mean).into(),
        "test_std" => baseline.test_accuracy.map(|(_, deviation)| deviation).into(),
        "test_macro_f1" => baseline.test_macro_f1.map(|(mean, _)| mean).into(),
        "test_macro_f1_std" => baseline.test_macro_f1.map(|(_, deviation)| deviation).into(),
        _ => Cell::Empty,
    }
}
