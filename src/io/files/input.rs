//! The bytes of a file, of standard input or of an archive's member, unpacked within the memory limit.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;

use crate::error::{Error, Result, file_name};
use crate::linalg::reserved;
use crate::option::MAX_MEMORY;
use crate::resources::Resources;

/// The first bytes of a gzip stream (RFC 1952).
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
/// An estimate of the memory that a file and the values parsed from it take, per unpacked byte.
const MEMORY_PER_BYTE: f64 = 4.0;
/// How many bytes are unpacked between two checks of the memory limit. A smaller file is not checked at all.
/// It is a judgement: a check asks the operating system, which should cost little beside the reading.
const CHECK_INTERVAL: usize = 4 << 20;

/// An open stream of bytes, which is unpacked on the way if it is gzip.
pub(in crate::io) struct Input {
    /// The name that messages give it.
    pub path: PathBuf,
    reader: Box<dyn BufRead>,
    /// The number of bytes before unpacking, or 0 if that is unknown.
    size_hint: usize,
    resources: Resources,
}

impl Input {
    /// Opens a file, or standard input if `path` is `-`.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::new(path, Box::new(std::io::stdin().lock()), 0);
        }
        let file = File::open(path).map_err(|error| Error::io(path, error))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len() as usize);
        Self::new(path, Box::new(BufReader::new(file)), size)
    }

    /// Reads bytes that are already in memory. `path` is only for messages.
    pub fn of_bytes(path: &Path, bytes: impl AsRef<[u8]> + 'static) -> Result<Self> {
        let size = bytes.as_ref().len();
        Self::new(path, Box::new(Cursor::new(bytes)), size)
    }

    fn new(path: &Path, reader: Box<dyn BufRead>, size_hint: usize) -> Result<Self> {
        let mut input = Self { path: path.into(), reader, size_hint, resources: Resources::default() };
        if input.starts_with(GZIP_MAGIC)? {
            input.reader = Box::new(BufReader::new(MultiGzDecoder::new(input.reader)));
        }
        Ok(input)
    }

    /// The same stream, to be read within the memory limit of `resources`.
    pub fn with_resources(self, resources: &Resources) -> Self {
        Self { resources: resources.clone(), ..self }
    }

    /// The first bytes, as many as the buffer holds. They stay in the stream.
    pub fn peek(&mut self) -> Result<&[u8]> {
        self.reader.fill_buf().map_err(|error| read_error(&self.path, error))
    }

    /// Whether the stream starts with `magic`, which stays in the stream.
    pub fn starts_with(&mut self, magic: &[u8]) -> Result<bool> {
        Ok(self.peek()?.starts_with(magic))
    }

    /// Reads the whole stream.
    pub fn into_bytes(mut self) -> Result<Vec<u8>> {
        read_all(&self.path, &mut self.reader, self.size_hint, &self.resources)
    }

    /// Reads the whole stream through an adapter, such as a text decoder, which `wrap` puts around it.
    pub fn read_through<R: Read>(self, wrap: impl FnOnce(Box<dyn BufRead>) -> R) -> Result<Vec<u8>> {
        read_all(&self.path, &mut wrap(self.reader), self.size_hint, &self.resources)
    }
}

/// Reads a stream of about `size_hint` bytes, and gives up once it is longer than the memory limit allows.
pub(super) fn read_all(
    path: &Path,
    reader: &mut dyn Read,
    size_hint: usize,
    resources: &Resources,
) -> Result<Vec<u8>> {
    check_memory(path, size_hint, resources)?;
    // With room for one more byte, the end of the stream is found without growing the vector.
    let capacity = size_hint + 1;
    let mut bytes = reserved(capacity);
    loop {
        let wanted = capacity.saturating_sub(bytes.len()).max(CHECK_INTERVAL);
        let mut chunk = (&mut *reader).take(wanted as u64);
        let received = chunk.read_to_end(&mut bytes).map_err(|error| read_error(path, error))?;
        if received < wanted {
            return Ok(bytes);
        }
        check_memory(path, bytes.len(), resources)?;
    }
}

/// Refuses a file that unpacks to at least `size` bytes, unless what it holds will fit in memory.
fn check_memory(path: &Path, size: usize, resources: &Resources) -> Result<()> {
    if size < CHECK_INTERVAL {
        return Ok(());
    }
    let work = format!("reading {}, which unpacks to {size} bytes or more,", file_name(path));
    let advice = format!("check that it is the right file, or raise {MAX_MEMORY}");
    resources.admit(MEMORY_PER_BYTE * size as f64, &work, &advice)
}

/// The error for a failed read. One that the operating system did not raise comes from unpacking.
pub(super) fn read_error(path: &Path, error: std::io::Error) -> Error {
    if error.raw_os_error().is_some() {
        return Error::io(path, error);
    }
    Error::input(path, format!("the packed data is damaged or cut short ({error}); fetch or pack it again"))
}
