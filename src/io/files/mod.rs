//! Bytes in and out: opening, archives, atomic writes, mappings and downloads.

pub(super) mod atomic;
pub(super) mod budget;
pub(super) mod bundle;
#[cfg(feature = "download")]
pub(super) mod download;
pub(super) mod foreign;
pub(super) mod input;
pub(super) mod mapping;

use std::path::Path;

/// The size of a buffer in front of a file. It is a judgement: large enough that system calls are rare.
pub(super) const BUFFER_BYTES: usize = 1 << 16;

/// A file's last extension in lower case, or the empty string.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The extension of a file once it is unpacked: `csv` for `a.csv`, `a.csv.gz` and `a.csv.bz2`.
pub(super) fn extension_before_gz(path: &Path) -> String {
    let last = extension(path);
    if last == "gz" || last == "bz2" { extension(&path.with_extension("")) } else { last }
}

/// The name of a file once it is unpacked.
pub(super) fn unpacked_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.strip_suffix(".gz").or_else(|| name.strip_suffix(".bz2")).unwrap_or(&name).to_owned()
}
