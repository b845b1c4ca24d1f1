//! Where values on the nodes come from: a file, or else the graph's own attributes, by name.

use std::path::Path;

use crate::data::Column;
use crate::error::{Error, Result, choices};
use crate::io::SignalOptions;
use crate::io::files::budget::Budget;
use crate::io::files::input::Input;

/// An estimate of the memory for a node's cell of an attribute, and for the number or label that is made of it.
const BYTES_PER_CELL: usize = 48;

/// What a path that the user gave has turned out to name.
pub(in crate::io) enum Origin<'a> {
    /// A file, or standard input.
    File(Input),
    /// The path, and the attributes that it names. There is at least one.
    Attributes(&'a Path, Vec<Column<'a>>),
}

impl From<Input> for Origin<'_> {
    fn from(input: Input) -> Self {
        Self::File(input)
    }
}

impl<'a> Origin<'a> {
    /// Opens the file `path`. If there is none, `path` may be the name of an attribute, or several names with commas
    /// between them.
    pub fn find(path: &'a Path, node_count: usize, options: &'a SignalOptions) -> Result<Self> {
        let attributes = &options.attributes;
        let has_attributes = attributes.names().next().is_some();
        if path == Path::new("-") || path.exists() || !has_attributes {
            return Ok(Self::File(Input::open(path, &options.resources)?));
        }
        // The whole text is tried first, since an attribute's name may hold a comma.
        let text = path.to_string_lossy();
        let budget = Budget::new(path, &options.resources);
        let named = |name: &str| {
            budget.spend(attributes.count_named(name), BYTES_PER_CELL * node_count)?;
            let columns = attributes.named(name, node_count);
            // A default is stored once, but may be copied for each node.
            let cells = columns.iter().flat_map(|column| column.cells.iter().flatten());
            budget.spend(1, cells.map(|cell| cell.len()).sum())?;
            Ok::<_, Error>(columns)
        };
        let mut columns = named(&text)?;
        if columns.is_empty() {
            for name in text.split(',') {
                let found = named(name.trim())?;
                if found.is_empty() {
                    let names = choices(attributes.names_of_wholes());
                    let message = format!("there is no such file or attribute; the nodes have {names}");
                    return Err(Error::input(path, message));
                }
                columns.extend(found);
            }
        }
        Ok(Self::Attributes(path, columns))
    }

    /// The name that messages give it.
    pub fn path(&self) -> &Path {
        match self {
            Self::File(input) => &input.path,
            Self::Attributes(path, _) => path,
        }
    }
}
