//! Where values on the nodes come from: a file, or else the graph's own attributes, by name.

use std::path::Path;

use crate::data::Column;
use crate::error::{Error, Result, listed};
use crate::io::SignalOptions;
use crate::io::files::input::Input;

pub(in crate::io) enum Origin<'a> {
    File(Input),
    Attributes(&'a Path, Vec<Column<'a>>),
}

impl From<Input> for Origin<'_> {
    fn from(input: Input) -> Self {
        Self::File(input)
    }
}

impl<'a> Origin<'a> {
    /// If there is no such file, `path` may be names with commas between them.
    pub fn find(path: &'a Path, nodes: usize, options: &'a SignalOptions) -> Result<Self> {
        let attributes = &options.attributes;
        if path == Path::new("-") || path.exists() || attributes.names().next().is_none() {
            return Ok(Input::open(path)?.into());
        }
        let text = path.to_string_lossy();
        let mut columns = vec![attributes.named(&text, nodes)];
        if columns[0].is_empty() {
            columns = text.split(',').map(|name| attributes.named(name.trim(), nodes)).collect();
        }
        if columns.iter().any(Vec::is_empty) {
            return Err(Error::input(
                path,
                format!("there is no such file or attribute; the nodes have {}", listed(attributes.names())),
            ));
        }
        Ok(Self::Attributes(path, columns.into_iter().flatten().collect()))
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::File(input) => &input.path,
            Self::Attributes(path, _) => path,
        }
    }
}
