//! The bytes of a file, of standard input or of an archive's member, unpacked within the memory limit.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;

use super::budget::Budget;
use crate::error::{Error, Result, file_name};
use crate::linalg::reserved;
use crate::resources::Resources;

/// The first bytes of a gzip stream (RFC 1952).
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
/// How many bytes can be looked at before a stream is read. A tar header and an XML declaration fit.
const HEAD_BYTES: u64 = 1024;
/// A file must fit into the memory limit so many times. Hardly any is read in less, so this is the quickest refusal.
const MEMORY_PER_BYTE: u64 = 4;
/// How many bytes are unpacked between two checks of the memory limit. A judgement.
const CHECK_INTERVAL: usize = 1 << 20;

/// An open stream of bytes, which is unpacked on the way if it is gzip or bzip2.
pub(in crate::io) struct Input {
    /// The name that messages give it.
    pub path: PathBuf,
    /// What the stream, and all that is made of it, counts towards.
    pub budget: Budget,
    /// The first bytes, which have been taken from `rest`.
    head: Vec<u8>,
    rest: Box<dyn BufRead>,
    /// The number of bytes before unpacking, or 0 if that is unknown.
    size_hint: usize,
    is_packed: bool,
}

impl Input {
    /// Opens a file, or standard input if `path` is `-`, to be read within the memory limit of `resources`.
    pub fn open(path: &Path, resources: &Resources) -> Result<Self> {
        Self::open_within(path, &Budget::new(path, resources))
    }

    /// The same, as part of a larger reading.
    pub fn open_within(path: &Path, budget: &Budget) -> Result<Self> {
        if path == Path::new("-") {
            return Self::unpacked(path, Box::new(std::io::stdin().lock()), 0, budget);
        }
        let file = File::open(path).map_err(|error| Error::io(path, error))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len() as usize);
        Self::unpacked(path, Box::new(BufReader::new(file)), size, budget)
    }

    /// Reads bytes that are already in memory. `path` is only for messages.
    pub fn of_bytes(path: &Path, bytes: impl AsRef<[u8]> + 'static, budget: &Budget) -> Result<Self> {
        let size = bytes.as_ref().len();
        Self::unpacked(path, Box::new(Cursor::new(bytes)), size, budget)
    }

    fn unpacked(path: &Path, reader: Box<dyn BufRead>, size_hint: usize, budget: &Budget) -> Result<Self> {
        let input = Self::new(path, reader, size_hint, budget)?;
        let reader: Box<dyn BufRead> = if input.head.starts_with(GZIP_MAGIC) {
            Box::new(BufReader::new(MultiGzDecoder::new(input.into_reader())))
        } else if starts_bzip2(&input.head) {
            Box::new(BufReader::new(MultiBzDecoder::new(input.into_reader())))
        } else {
            return Ok(input);
        };
        Ok(Self { is_packed: true, ..Self::new(path, reader, size_hint, budget)? })
    }

    fn new(path: &Path, mut rest: Box<dyn BufRead>, size_hint: usize, budget: &Budget) -> Result<Self> {
        // A pipe or an unpacker may hand over a few bytes at a time, so one look into its buffer is not enough.
        let mut head = Vec::new();
        rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| read_error(path, error))?;
        if head.len() < HEAD_BYTES as usize {
            // A terminal that has given its end would wait for more.
            rest = Box::new(std::io::empty());
        }
        Ok(Self { path: path.into(), budget: budget.clone(), head, rest, size_hint, is_packed: false })
    }

    /// The stream, to be read bit by bit.
    pub fn into_reader(self) -> Box<dyn BufRead> {
        Box::new(Cursor::new(self.head).chain(self.rest))
    }

    /// The first bytes. They stay in the stream.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// The number of bytes in the stream, if it is a file that is not packed.
    pub fn length(&self) -> Option<usize> {
        (self.size_hint > 0 && !self.is_packed).then_some(self.size_hint)
    }

    /// Whether the stream starts with `magic`, which stays in the stream.
    pub fn starts_with(&self, magic: &[u8]) -> bool {
        self.head.starts_with(magic)
    }

    /// Reads the whole stream.
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        self.read_through(|reader| reader)
    }

    /// Reads the whole stream through an adapter, such as a text decoder, which `wrap` puts around it.
    pub fn read_through<R: Read>(self, wrap: impl FnOnce(Box<dyn BufRead>) -> R) -> Result<Vec<u8>> {
        let path = self.path.clone();
        let budget = self.budget.clone();
        let size_hint = self.size_hint;
        read_all(&path, &mut wrap(self.into_reader()), size_hint, &budget)
    }
}

/// Whether these are the first bytes of bzip2: three letters, the size of its blocks, and the mark of a block or
/// of the end. The letters alone could start a text.
fn starts_bzip2(head: &[u8]) -> bool {
    head.starts_with(b"BZh") && matches!(head.get(4..10), Some(b"1AY&SY" | b"\x17\x72\x45\x38\x50\x90"))
}

/// Reads a stream of about `size_hint` bytes, and gives up once it is longer than the memory limit allows.
/// A caller that keeps the bytes spends them.
pub(in crate::io) fn read_all(
    path: &Path,
    reader: &mut dyn Read,
    size_hint: usize,
    budget: &Budget,
) -> Result<Vec<u8>> {
    check_size(path, size_hint, budget)?;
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
        check_size(path, bytes.len(), budget)?;
    }
}

/// Refuses a file that unpacks to at least `size` bytes, unless what it holds may fit in memory.
fn check_size(path: &Path, size: usize, budget: &Budget) -> Result<()> {
    let work = || format!("reading {}, which unpacks to {size} bytes or more,", file_name(path));
    budget.admit(MEMORY_PER_BYTE.saturating_mul(size as u64), work)?;
    // An archive's member is copied once more when it is read.
    budget.check(size, 2)
}

/// The error for a failed read. One that the operating system did not raise comes from unpacking.
pub(in crate::io) fn read_error(path: &Path, error: std::io::Error) -> Error {
    if error.raw_os_error().is_some() {
        return Error::io(path, error);
    }
    Error::input(path, format!("the packed data is damaged or cut short ({error}); fetch or pack it again"))
}
