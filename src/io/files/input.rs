//! The bytes of a file, of standard input or of an archive's member, unpacked within the memory limit.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;

use crate::error::{Error, Result, file_name};
use crate::linalg::reserved;
use crate::resources::Resources;

/// What is read from a file takes up to about this many times its unpacked size.
const GROWTH: f64 = 4.0;
/// How much is unpacked between two looks at the limit.
const STEP: usize = 4 << 20;

/// A stream that is unpacked if it is gzip.
pub(in crate::io) struct Input {
    pub path: PathBuf,
    reader: Box<dyn BufRead>,
    size: usize,
    resources: Resources,
}

impl Input {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::new(path, Box::new(std::io::stdin().lock()), 0);
        }
        let file = File::open(path).map_err(|error| Error::io(path, error))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len() as usize);
        Self::new(path, Box::new(BufReader::new(file)), size)
    }

    /// `path` is only for messages.
    pub fn of_bytes(path: &Path, bytes: impl AsRef<[u8]> + 'static) -> Result<Self> {
        let size = bytes.as_ref().len();
        Self::new(path, Box::new(Cursor::new(bytes)), size)
    }

    fn new(path: &Path, reader: Box<dyn BufRead>, size: usize) -> Result<Self> {
        let mut input = Self { path: path.into(), reader, size, resources: Resources::default() };
        if input.starts_with(b"\x1f\x8b")? {
            input.reader = Box::new(BufReader::new(MultiGzDecoder::new(input.reader)));
        }
        Ok(input)
    }

    pub fn with_resources(self, resources: &Resources) -> Self {
        Self { resources: resources.clone(), ..self }
    }

    /// The first bytes, which stay unread.
    pub fn start(&mut self) -> Result<&[u8]> {
        self.reader.fill_buf().map_err(|error| failure(&self.path, error))
    }

    pub fn starts_with(&mut self, magic: &[u8]) -> Result<bool> {
        Ok(self.start()?.starts_with(magic))
    }

    pub fn into_bytes(self) -> Result<Vec<u8>> {
        self.read_through(|reader| reader)
    }

    /// All that the reader which `wrap` puts around the stream gives.
    pub fn read_through<R: Read>(self, wrap: impl FnOnce(Box<dyn BufRead>) -> R) -> Result<Vec<u8>> {
        read_all(&self.path, wrap(self.reader), self.size, &self.resources)
    }
}

/// Reads a stream of about `size` bytes, and gives up once it is more than the memory allows.
pub(in crate::io) fn read_all(
    path: &Path,
    mut reader: impl Read,
    size: usize,
    resources: &Resources,
) -> Result<Vec<u8>> {
    admit(path, size, resources)?;
    let mut bytes = reserved(size + 1);
    loop {
        let step = (size + 1).saturating_sub(bytes.len()).max(STEP);
        if reader.by_ref().take(step as u64).read_to_end(&mut bytes).map_err(|error| failure(path, error))?
            < step
        {
            return Ok(bytes);
        }
        admit(path, bytes.len(), resources)?;
    }
}

/// Refuses a file that unpacks to at least `size` bytes, unless what it holds will fit.
pub(in crate::io) fn admit(path: &Path, size: usize, resources: &Resources) -> Result<()> {
    if size < STEP {
        return Ok(());
    }
    let work = format!("reading {}, which unpacks to {size} bytes or more,", file_name(path));
    resources.admit(GROWTH * size as f64, &work, "check that it is the right file, or raise --max-memory")
}

pub(in crate::io) fn failure(path: &Path, error: std::io::Error) -> Error {
    match error.raw_os_error() {
        Some(_) => Error::io(path, error),
        None => Error::input(
            path,
            format!("the packed data is damaged or cut short ({error}); fetch or pack it again"),
        ),
    }
}
