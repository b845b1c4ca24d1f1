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

/// A piece of text, with what is parsed of it, takes up to this many times its length.
const MEMORY_PER_BYTE: u64 = 64;
/// The length of a piece. Longer ones would only leave the cache, and in shorter ones a table's layout may not show.
const PIECE_BYTES: std::ops::RangeInclusive<u64> = 1 << 16..=1 << 24;

/// Reads a text. If it is a long edge list, its edges never are in memory all at once, but in scratch files in the `folder`.
pub(in crate::io) fn read_text(
    input: Input,
    folder: &Path,
    options: &GraphOptions,
    budget: &Budget,
    notes: &mut Vec<Note>,
) -> Result<Dataset> {
    let path = input.path.clone();
    let piece_bytes =
        (options.resources.memory_limit() / MEMORY_PER_BYTE).clamp(*PIECE_BYTES.start(), *PIECE_BYTES.end());
    let mut pieces = Pieces::new(input, piece_bytes as usize, &options.resources)?;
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
