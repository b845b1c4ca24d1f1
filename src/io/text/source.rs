//! A file's text, and errors that point into it.

use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result, file_name, quoted};
use crate::io::files::budget::Budget;
use crate::io::files::input::Input;
use crate::io::files::{extension, foreign};
use crate::note::Note;
use crate::resources::Resources;

/// How much of a faulty file is decoded past its fault, for the message. It is more than a message shows.
const SHOWN_BYTES: usize = 256;

/// The whole text of a file. A position in it is a byte offset, which only becomes a line number for a message.
pub(in crate::io) struct Source {
    /// The name that messages give the file.
    pub path: PathBuf,
    pub text: String,
    /// What the text, and all that is made of it, counts towards.
    pub budget: Budget,
    /// The lines of the file above this text, if it is only a piece.
    lines_above: usize,
    /// Whether more of the file follows.
    pub is_piece: bool,
}

impl Source {
    /// Opens a file and decodes it, within the memory limit of `resources`.
    pub fn open(path: &Path, resources: &Resources) -> Result<Self> {
        Self::decode(Input::open(path, resources)?)
    }

    /// Reads UTF-8, UTF-16 that starts with a byte-order mark, or XML in the encoding that it declares. Anything else
    /// is an error.
    pub fn decode(input: Input) -> Result<Self> {
        let path = input.path.clone();
        let budget = input.budget.clone();
        let decoder = decoder_for(&input)?;
        let bytes = input.read_through(|reader| decoder.build(reader))?;
        Self::of_bytes(path, bytes, budget, 0)
    }

    /// Decoded `bytes`, which stand below so many lines of their file.
    pub(super) fn of_bytes(
        path: PathBuf,
        bytes: Vec<u8>,
        budget: Budget,
        lines_above: usize,
    ) -> Result<Self> {
        budget.spend(bytes.len(), 1)?;
        match String::from_utf8(bytes) {
            Ok(text) => {
                let source = Self { path, text, budget, lines_above, is_piece: false };
                // A zero byte is valid UTF-8, but comes from a binary file or from UTF-16 without its mark.
                match memchr::memchr(0, source.text.as_bytes()) {
                    Some(at) => Err(source.encoding_error(at)),
                    None => Ok(source),
                }
            }
            Err(error) => {
                let at = error.utf8_error().valid_up_to();
                let shown = &error.as_bytes()[..error.as_bytes().len().min(at + SHOWN_BYTES)];
                Err(Self {
                    path,
                    text: String::from_utf8_lossy(shown).into(),
                    budget,
                    lines_above,
                    is_piece: false,
                }
                .encoding_error(at))
            }
        }
    }

    /// How often a byte is in the text.
    pub fn occurrences(&self, byte: u8) -> usize {
        memchr::memchr_iter(byte, self.text.as_bytes()).count()
    }

    /// The number of lines, or a little more.
    pub fn line_count(&self) -> usize {
        1 + self.occurrences(b'\n').max(self.occurrences(b'\r'))
    }

    /// The error for a byte at `at` that is not text. It shows the whole of that line.
    fn encoding_error(&self, at: usize) -> Error {
        let line_start = self.text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let line = quoted(self.line_at(line_start));
        self.error(at, format!("{line} is not UTF-8 text; save the file in UTF-8"))
    }

    /// The rest of the line from byte `at`.
    pub fn line_at(&self, at: usize) -> &str {
        let rest = &self.text[at..];
        &rest[..memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())]
    }

    /// The number, from 1, of the line that holds byte `at`.
    pub(super) fn line_number(&self, at: usize) -> usize {
        let bytes = self.text.as_bytes();
        let line_feeds = memchr::memchr_iter(b'\n', &bytes[..at]).count();
        // CRLF is one line break, so its CR is not counted.
        let lone_returns =
            memchr::memchr_iter(b'\r', &bytes[..at]).filter(|&end| bytes.get(end + 1) != Some(&b'\n'));
        self.lines_above + 1 + line_feeds + lone_returns.count()
    }

    /// Where `part` starts, which must be a slice of the text. Any other string counts as the text's end.
    pub fn offset(&self, part: &str) -> usize {
        (part.as_ptr() as usize).wrapping_sub(self.text.as_ptr() as usize).min(self.text.len())
    }

    /// An error on the line that holds byte `at`.
    pub fn error(&self, at: usize, message: impl Into<String>) -> Error {
        Error::Input {
            file: file_name(&self.path),
            line: Some(self.line_number(at)),
            message: message.into(),
        }
    }

    /// An error on the line where `part`, a slice of the text, starts.
    pub fn error_in(&self, part: &str, message: impl Into<String>) -> Error {
        self.error(self.offset(part), message)
    }

    /// A warning that names the file, and the line that holds byte `at`.
    pub fn warning(&self, at: usize, message: impl Into<String>) -> Note {
        Note::warning(self.error(at, message).message())
    }

    /// A remark that names the file.
    pub fn remark(&self, message: impl Into<String>) -> Note {
        Note::remark(Error::input(&self.path, message).message())
    }
}

/// What turns the `input` into UTF-8, unless it is known to be no text.
pub(super) fn decoder_for(input: &Input) -> Result<DecodeReaderBytesBuilder> {
    if let Some(message) = foreign::refusal(input.head(), &extension(&input.path)) {
        return Err(Error::input(&input.path, message));
    }
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(declared_encoding(input.head())).utf8_passthru(true).strip_bom(true);
    Ok(decoder)
}

/// The encoding in an XML declaration such as `<?xml version="1.0" encoding="ISO-8859-1"?>`, unless it is UTF-8 or a
/// part of that. A declaration that can be read byte by byte is not in UTF-16, whatever it says.
fn declared_encoding(head: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(head);
    let (declaration, _) = head.strip_prefix("<?xml")?.split_once("?>")?;
    let (_, value) = declaration.split_once("encoding")?;
    let label = value.split(['"', '\'']).nth(1)?;
    let encoding = Encoding::for_label(label.as_bytes())?.output_encoding();
    (encoding != UTF_8 && !label.to_ascii_lowercase().ends_with("ascii")).then_some(encoding)
}
