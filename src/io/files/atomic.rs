//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// Lets `fill` write under a temporary name, which then replaces `path`.
pub(in crate::io) fn write_file(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    let write = |file: &File| {
        let mut writer = BufWriter::with_capacity(1 << 16, file);
        fill(&mut writer)?;
        writer.flush()
    };
    let replace = || {
        // A link keeps pointing at its file, and a device or a pipe is written in place.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let old = fs::metadata(&target).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return write(&File::create(&target)?);
        }
        let folder = target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let temporary =
            tempfile::Builder::new().prefix(".spectral-").make_in(folder, |name| File::create_new(name))?;
        if let Some(old) = old {
            temporary.as_file().set_permissions(old.permissions())?;
        }
        write(temporary.as_file())?;
        temporary.persist(&target).map(drop).map_err(|error| error.error)
    };
    replace().map_err(|error| Error::io(path, error))
}
