//! Bytes in and out: opening, archives, atomic writes and downloads.

pub(super) mod atomic;
pub(super) mod bundle;
#[cfg(feature = "download")]
pub(super) mod download;
pub(super) mod input;

use std::path::Path;

/// A file's extension in lower case. `past_gzip` looks at the one before `.gz`.
pub(super) fn extension(path: &Path, past_gzip: bool) -> String {
    let last = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if past_gzip && last == "gz" { extension(&path.with_extension(""), false) } else { last }
}
