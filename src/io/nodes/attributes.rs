//! Where values on the nodes come from: a file, or else the graph's own attributes, by name.

use std::path::Path;

use crate::data::{Attributes, Column};
use crate::error::{Error, Result, choices};
use crate::io::files::input::Input;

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
    pub fn find(path: &'a Path, node_count: usize, attributes: &'a Attributes) -> Result<Self> {
        let has_attributes = attributes.names().next().is_some();
        if path == Path::new("-") || path.exists() || !has_attributes {
            return Ok(Self::File(Input::open(path)?));
        }
        // The whole text is tried first, since an attribute's name may hold a comma.
        let text = path.to_string_lossy();
        let mut columns = attributes.named(&text, node_count);
        if columns.is_empty() {
            for name in text.split(',') {
                let found = attributes.named(name.trim(), node_count);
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
