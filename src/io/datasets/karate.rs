//! Zachary's karate club with its two factions, which is built in.

use std::path::Path;

use crate::error::Result;
use crate::io::files::budget::Budget;
use crate::io::files::input::Input;
use crate::io::graph::draft::Draft;
use crate::io::graph::formats;
use crate::io::nodes::categories;
use crate::io::text::Source;
use crate::io::{GraphOptions, SignalOptions};

const EDGES: &str = include_str!("../../../data/karate.csv");
const FACTIONS: &str = include_str!("../../../data/karate-factions.csv");

/// The club's graph, with each member's faction as its label.
pub(in crate::io) fn read(options: &GraphOptions, budget: &Budget) -> Result<Draft> {
    let path = Path::new("karate");
    let edges = Source::decode(Input::of_bytes(path, EDGES, budget)?)?;
    // Notes are dropped, since the user can do nothing about these files.
    let draft = formats::read(&edges, options, &mut Vec::new())?;
    let factions = Input::of_bytes(path, FACTIONS, budget)?;
    let labels = categories::labels_from(factions.into(), draft.nodes(), &SignalOptions::default())?.value;
    Ok(draft.after_build(|dataset| dataset.with_labels(labels)))
}
