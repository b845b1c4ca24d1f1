//! Edge lists: `source,target[,weight]`, and the text files of SNAP, KONECT and NetworkX.

mod doubts;
mod extras;
mod header;
mod in_pieces;
pub(super) mod konect;
mod names;
mod parse;
mod read;
mod suspect_columns;

pub(super) use in_pieces::{can_be_read_in_pieces, read_in_pieces};
pub(super) use read::{find_table, has_usual_header, read};
pub(super) use suspect_columns::has_timed_edges;

use crate::option::OptionName;

const HEADER: OptionName = OptionName("header");
const NO_HEADER: OptionName = OptionName("no-header");
