//! From a file of any size to a `.sgraph`.

use std::path::Path;

use super::draft::select_nodes_on_disk;
use super::{edges, formats};
use crate::data::Dataset;
use crate::error::Result;
use crate::io::GraphOptions;
use crate::io::files::budget::Budget;
use crate::io::files::input::Input;
use crate::io::text::Pieces;
use crate::note::Note;

/// The length of a piece. The first should show all that decides how the file is read.
const PIECE_BYTES: u64 = 1 << 24;

/// Reads a text. If it is a long edge list, its edges never are in memory all at once, but in scratch files in the `folder`.
pub(in crate::io) fn read_text(
    input: Input,
    folder: &Path,
    options: &GraphOptions,
    budget: &Budget,
    notes: &mut Vec<Note>,
) -> Result<Dataset> {
    let path = input.path.clone();
    let mut pieces = Pieces::new(input, PIECE_BYTES, &options.resources)?;
    let first = pieces.next_piece()?;
    if !pieces.is_finished() {
        let mut on_layout = Vec::new();
        if let Some(layout) = formats::long_edge_list(&first, options, &mut on_layout)? {
            notes.extend(on_layout);
            let graph = edges::read_in_pieces(&layout, &mut pieces, folder, options, budget, notes)?;
            return select_nodes_on_disk(graph, options, budget, notes);
        }
    }
    let whole = if pieces.is_finished() { first } else { pieces.into_whole(first, budget)? };
    formats::read(&whole, options, notes)?.finish_within(&path, options, budget, notes)
}
