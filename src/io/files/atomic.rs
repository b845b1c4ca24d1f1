//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::BUFFER_BYTES;
use crate::error::{Error, Result};

/// Writes the content of a file. It is boxed so that the code below is compiled once for all writers.
type Fill<'a> = Box<dyn FnOnce(&mut BufWriter<&File>) -> io::Result<()> + 'a>;

/// Lets `fill` write under a temporary name, which then replaces `path`.
pub(in crate::io) fn write_file(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    replace(path, Box::new(fill)).map_err(|error| Error::io(path, error))
}

fn replace(path: &Path, fill: Fill<'_>) -> io::Result<()> {
    // A symbolic link is followed, so that it keeps pointing at its file.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let existing = fs::metadata(&target).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A device or a pipe must not be replaced, so it is written in place.
        return write_buffered(&File::create(&target)?, fill);
    }
    // Renaming is atomic only within one file system, so the temporary file goes in the target's folder.
    let folder = match target.parent() {
        Some(folder) if folder != Path::new("") => folder,
        _ => Path::new("."),
    };
    let temporary =
        tempfile::Builder::new().prefix(".spectral-").make_in(folder, |name| File::create_new(name))?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    write_buffered(temporary.as_file(), fill)?;
    temporary.persist(&target).map_err(|error| error.error)?;
    Ok(())
}

fn write_buffered(file: &File, fill: Fill<'_>) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity(BUFFER_BYTES, file);
    fill(&mut writer)?;
    writer.flush()
}
