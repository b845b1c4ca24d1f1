//! What a user colours the nodes by.

use crate::data::Labels;

/// A class or a number for some of the nodes, under a name. [`read_colouring_with`](crate::io::read_colouring_with) reads
/// one, and [`Panel::coloured`](super::Panel::coloured) draws it.
#[derive(Clone, Debug)]
pub struct Colouring {
    name: String,
    pub(super) values: Values,
}

#[derive(Clone, Debug)]
pub(super) enum Values {
    Classes(Labels),
    /// NaN where a node has none.
    Numbers(Vec<f64>),
}

impl Colouring {
    /// By classes.
    pub fn of_classes(name: &str, labels: Labels) -> Self {
        Self { name: name.into(), values: Values::Classes(labels) }
    }

    /// By a number for each node, or NaN.
    pub fn of_numbers(name: &str, numbers: Vec<f64>) -> Self {
        Self { name: name.into(), values: Values::Numbers(numbers) }
    }

    /// What its column or attribute is called.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Each node's class, or the number of classes if it has none.
pub(super) fn numbered(labels: &Labels) -> Vec<usize> {
    (0..labels.len()).map(|i| labels.class(i).unwrap_or(labels.classes().len())).collect()
}
