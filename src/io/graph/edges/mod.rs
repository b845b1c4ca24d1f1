//! Edge lists: `source,target[,weight]`, and the text files of SNAP, KONECT and NetworkX.

mod doubts;
mod extras;
mod header;
mod konect;
mod names;
mod parse;
mod read;

pub(super) use read::{find_table, has_usual_header, read};

use crate::option::OptionName;

const HEADER: OptionName = OptionName("header");
