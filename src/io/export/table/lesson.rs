//! The table of the lesson on the generations.

use super::{Cell, Table};
use crate::nn::lesson::Lesson;

const HEADER: [&str; 11] = [
    "model",
    "generation",
    "nodes",
    "parameters",
    "setup_seconds",
    "pass_seconds",
    "hops",
    "error",
    "error_fewer_edges",
    "error_more_nodes",
    "error_new_graph",
];

impl<'a> Table<'a> {
    /// What `spectral generations` prints: a row for each kind of layer.
    #[doc(hidden)]
    pub fn of_lesson(lesson: &'a Lesson) -> Self {
        Self::new(HEADER, lesson.layers.len(), |i, row| {
            let layer = &lesson.layers[i];
            let cost = layer.cost();
            row.extend([layer.kind.name(), layer.generation].map(Cell::text));
            row.extend([cost.nodes, cost.parameters].map(Cell::Integer));
            row.extend([cost.setup_seconds, cost.pass_seconds].map(Cell::Number));
            row.push(Cell::Integer(layer.hops));
            row.extend(layer.errors.map(Cell::Number));
        })
    }
}
