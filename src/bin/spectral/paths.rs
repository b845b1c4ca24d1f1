//! Checks on the paths that a user gives, made before any work is done.

use std::path::Path;

use spectral_gcn::Error;

use crate::Result;

/// Whether the path is `-`, which stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

/// Fails if the folder that `path` is to be written in does not exist.
pub fn check_folder(path: &Path) -> Result {
    let Some(folder) = path.parent() else { return Ok(()) };
    // A bare file name has an empty parent, which is the current folder.
    if folder == Path::new("") || folder.is_dir() {
        return Ok(());
    }
    let message = format!("{}: there is no folder {}; create it first", path.display(), folder.display());
    Err(Error::Invalid(message).into())
}

/// Whether the path ends in this extension, in upper or lower case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

/// Whether both paths lead to one existing file, after following links.
pub fn same_file(first: &Path, second: &Path) -> bool {
    match (first.canonicalize(), second.canonicalize()) {
        (Ok(first), Ok(second)) => first == second && first.is_file(),
        _ => false,
    }
}
