//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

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

/// The same for work that writes as it goes, and may fail for reasons of its own.
pub(in crate::io) fn write_while(path: &Path, work: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut failure = None;
    let written = write_file(path, |file| {
        failure = work(file).err();
        if failure.is_some() { Err(io::ErrorKind::Other.into()) } else { Ok(()) }
    });
    failure.map_or(written, Err)
}

/// Fails if a file could not be written at `path`, and changes nothing. It is meant to be called before long work.
pub fn check_writable(path: &Path) -> Result<()> {
    let target = destination(path);
    let folder = folder_of(&target);
    if !folder.is_dir() {
        let folder = folder_of(path);
        return Err(Error::input(path, format!("there is no folder {}; create it first", folder.display())));
    }
    if target.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(Error::input(path, "this is a folder; name a file"));
    }
    let probe = || match fs::metadata(&target) {
        Ok(existing) if !existing.is_file() => Ok(()),
        Ok(existing) => refuse_read_only(&target, &existing).and_then(|()| probe_folder(folder)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => probe_folder(folder),
        Err(error) => Err(error),
    };
    probe().map_err(|error| Error::io(path, error))
}

/// Fails if files could not be written in a `folder`, which would be made if need be.
pub fn check_writable_folder(folder: &Path) -> Result<()> {
    let nearest = folder.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(Path::new("."));
    probe_folder(nearest).map_err(|error| Error::io(folder, error))
}

/// The file that writing to `path` makes or replaces, spelled in one way however `path` is. A symbolic link is
/// followed, so that it keeps pointing at its file.
pub fn destination(path: &Path) -> PathBuf {
    let in_real_folder = || Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_real_folder).unwrap_or_else(|| path.into())
}

/// The folder that a file is in. A bare name has an empty parent, which is the current folder.
pub(in crate::io) fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if folder != Path::new("") => folder,
        _ => Path::new("."),
    }
}

/// Makes a file without a name in the `folder`, which is gone at once.
fn probe_folder(folder: &Path) -> io::Result<()> {
    let refusal =
        |error: io::Error| io::Error::other(format!("no file can be made in its folder ({})", error.kind()));
    tempfile::tempfile_in(folder).map(drop).map_err(refusal)
}

/// Renaming needs no right to the file that it replaces, so this asks for that right. The superuser has it always, and
/// is held to the file's mode.
fn refuse_read_only(file: &Path, metadata: &fs::Metadata) -> io::Result<()> {
    let is_denied = |error: io::Error| error.kind() == io::ErrorKind::PermissionDenied;
    if metadata.permissions().readonly() || File::options().append(true).open(file).is_err_and(is_denied) {
        return Err(io::Error::other("the file is read-only; name another, or make it writable"));
    }
    Ok(())
}

fn replace(path: &Path, fill: Fill<'_>) -> io::Result<()> {
    let target = destination(path);
    let existing = fs::metadata(&target).ok();
    if let Some(existing) = &existing {
        if !existing.is_file() {
            // A device or a pipe must not be replaced, so it is written in place.
            return write_buffered(&File::create(&target)?, fill);
        }
        refuse_read_only(&target, existing)?;
    }
    // Renaming is atomic only within one file system, so the temporary file goes in the target's folder.
    let folder = folder_of(&target);
    let fill_file = |file: &File| {
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        write_buffered(file, fill)
    };
    let mut names = tempfile::Builder::new();
    names.prefix(".spectral-");
    // On Linux the file gets a name only once it is whole, so even a process that is killed leaves nothing behind.
    #[cfg(target_os = "linux")]
    if let Some((file, link)) = unnamed_file_in(folder) {
        use rustix::fs::{AtFlags, CWD, linkat};
        fill_file(&file)?;
        let named =
            names.make_in(folder, |name| Ok(linkat(CWD, &link, CWD, name, AtFlags::SYMLINK_FOLLOW)?))?;
        return named.persist(&target).map_err(|error| error.error);
    }
    let temporary = names.make_in(folder, |name| File::create_new(name))?;
    fill_file(temporary.as_file())?;
    temporary.persist(&target).map_err(|error| error.error)?;
    Ok(())
}

/// A new file without a name and the path by which it can be given one, if the `folder`'s file system has such files.
#[cfg(target_os = "linux")]
fn unnamed_file_in(folder: &Path) -> Option<(File, PathBuf)> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{Mode, OFlags};

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
    let link = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
    link.exists().then_some((file, link))
}

fn write_buffered(file: &File, fill: Fill<'_>) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity(BUFFER_BYTES, file);
    fill(&mut writer)?;
    writer.flush()
}
