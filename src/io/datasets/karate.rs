//! Zachary's karate club with its two factions, which is built in.

use std::path::Path;

use crate::error::Result;
use crate::io::GraphOptions;
use crate::io::files::input::Input;
use crate::io::graph::draft::Draft;
use crate::io::graph::formats;
use crate::io::nodes::categories;
use crate::io::text::Source;

pub(in crate::io) fn read(options: &GraphOptions) -> Result<Draft> {
    let input = |text: &'static str| Input::of_bytes(Path::new("karate"), text);
    let draft = formats::read(
        &Source::decode(input(include_str!("../../../data/karate.csv"))?)?,
        options,
        &mut Vec::new(),
    )?;
    let factions = input(include_str!("../../../data/karate-factions.csv"))?;
    let labels = categories::labels_from(factions.into(), draft.nodes(), &Default::default())?.value;
    Ok(draft.after_build(|dataset| dataset.with_labels(labels)))
}
