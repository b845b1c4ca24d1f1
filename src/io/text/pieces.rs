//! A text that may not fit in memory, as pieces of whole rows.

use std::io::Read;
use std::path::PathBuf;

use super::source::{Source, decoder_for};
use crate::error::{Error, Result};
use crate::io::files::budget::{Budget, MOST_VALUE_BYTES};
use crate::io::files::input::{Input, read_all, read_error};
use crate::resources::Resources;

/// A piece of text, with what is parsed of it, takes up to this many times its length.
const MEMORY_PER_BYTE: u64 = 64;
/// In a shorter piece a table's layout may not show.
const MIN_PIECE_BYTES: u64 = 1 << 16;

pub(in crate::io) struct Pieces {
    path: PathBuf,
    reader: Box<dyn Read>,
    resources: Resources,
    /// About how long a piece is.
    piece_bytes: usize,
    /// What has been read past the end of the last piece.
    rest: Vec<u8>,
    lines_given: usize,
    bytes_given: usize,
    /// The length of the whole text, if that is known.
    length: Option<usize>,
    is_finished: bool,
}

impl Pieces {
    /// The pieces have `max_bytes`, or fewer if memory is short.
    pub fn new(input: Input, max_bytes: u64, resources: &Resources) -> Result<Self> {
        let piece_bytes =
            (resources.memory_limit() / MEMORY_PER_BYTE).clamp(MIN_PIECE_BYTES, max_bytes) as usize;
        Ok(Self {
            path: input.path.clone(),
            length: input.length(),
            reader: Box::new(decoder_for(&input)?.build(input.into_reader())),
            resources: resources.clone(),
            piece_bytes,
            rest: Vec::new(),
            lines_given: 0,
            bytes_given: 0,
            is_finished: false,
        })
    }

    /// Whether the last piece has been given.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// The share of the text that has been given, if its length is known.
    pub fn share_given(&self) -> Option<f64> {
        self.length.map(|length| self.bytes_given as f64 / length as f64)
    }

    /// The next piece, which has the whole memory limit for its own budget.
    pub fn next_piece(&mut self) -> Result<Source> {
        let mut bytes = std::mem::take(&mut self.rest);
        bytes.reserve(self.piece_bytes + 1);
        let mut more = self.reader.by_ref().take(self.piece_bytes as u64);
        self.is_finished =
            more.read_to_end(&mut bytes).map_err(|error| read_error(&self.path, error))? < self.piece_bytes;
        if !self.is_finished {
            // A text of one long line is no table, and will be read whole. Any other is cut at a line.
            let end = end_of_last_row(&bytes).or((self.bytes_given == 0).then(|| valid_length(&bytes)));
            let too_long =
                || Error::input(&self.path, format!("a row is longer than {} bytes", self.piece_bytes));
            self.rest = bytes.split_off(end.ok_or_else(too_long)?);
        }
        self.bytes_given += bytes.len();
        let mut piece = Source::of_bytes(
            self.path.clone(),
            bytes,
            Budget::new(&self.path, &self.resources),
            self.lines_given,
        )?;
        piece.is_piece = !self.is_finished;
        self.lines_given = piece.line_number(piece.text.len()) - 1;
        Ok(piece)
    }

    /// The whole text, of which only the `first` piece has been given.
    pub fn into_whole(mut self, first: Source, budget: &Budget) -> Result<Source> {
        let mut reader = first.text.as_bytes().chain(&self.rest[..]).chain(&mut self.reader);
        let bytes = read_all(&self.path, &mut reader, self.length.unwrap_or(0), budget)?;
        Source::of_bytes(self.path, bytes, budget.clone(), 0)
    }
}

/// How many of the `bytes` are whole letters of UTF-8.
fn valid_length(bytes: &[u8]) -> usize {
    str::from_utf8(bytes).map_or_else(|error| error.valid_up_to(), str::len)
}

/// Where the last row ends that is surely whole. A line break between quotes ends none.
fn end_of_last_row(bytes: &[u8]) -> Option<usize> {
    // A CR at the very end may be half of a CRLF.
    let line_ends =
        || memchr::memrchr2_iter(b'\n', b'\r', bytes.strip_suffix(b"\r").unwrap_or(bytes)).map(|at| at + 1);
    let mut is_quoted = memchr::memchr_iter(b'"', bytes).count() % 2 == 1;
    let mut later = bytes.len();
    for end in line_ends() {
        is_quoted ^= memchr::memchr_iter(b'"', &bytes[end..later]).count() % 2 == 1;
        later = end;
        if !is_quoted && bytes.len() - end <= MOST_VALUE_BYTES.min(bytes.len() / 2) {
            return Some(end);
        }
    }
    // No cell is that long, so some quote is an ordinary letter, as in 5" or in a comment.
    line_ends().next()
}
