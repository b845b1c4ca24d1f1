//! A file's text, and errors that point into it.

use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result, file_name, quoted};
use crate::io::files::input::Input;
use crate::note::Note;

/// The first bytes of a zip archive, and so of an Excel or OpenDocument workbook.
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// The whole text of a file. A position in it is a byte offset, which only becomes a line number for a message.
pub(in crate::io) struct Source {
    /// The name that messages give the file.
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    /// Opens a file and decodes it.
    pub fn open(path: &Path) -> Result<Self> {
        Self::decode(Input::open(path)?)
    }

    /// Reads UTF-8, or UTF-16 that starts with a byte-order mark. Anything else is an error.
    pub fn decode(mut input: Input) -> Result<Self> {
        let path = input.path.clone();
        if input.starts_with(ZIP_MAGIC)? {
            let message = "this is a workbook or a zip archive, not text; save the table as CSV";
            return Err(Error::input(&path, message));
        }
        let bytes = input.read_through(|reader| -> Box<dyn Read> {
            Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader))
        })?;
        match String::from_utf8(bytes) {
            Ok(text) => {
                let source = Self { path, text };
                // A zero byte is valid UTF-8, but comes from a binary file or from UTF-16 without its mark.
                match memchr::memchr(0, source.text.as_bytes()) {
                    Some(at) => Err(source.encoding_error(at)),
                    None => Ok(source),
                }
            }
            Err(error) => {
                let source = Self { path, text: String::from_utf8_lossy(error.as_bytes()).into() };
                Err(source.encoding_error(error.utf8_error().valid_up_to()))
            }
        }
    }

    /// The error for a byte at `at` that is not text. It shows the whole of that line.
    fn encoding_error(&self, at: usize) -> Error {
        let line_start = self.text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let line = quoted(self.line_at(line_start));
        self.error(at, format!("{line} is not UTF-8 text; save the file as CSV in UTF-8"))
    }

    /// The rest of the line from byte `at`.
    pub fn line_at(&self, at: usize) -> &str {
        let rest = &self.text[at..];
        &rest[..memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())]
    }

    /// The number, from 1, of the line that holds byte `at`.
    fn line_number(&self, at: usize) -> usize {
        let bytes = self.text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', &bytes[..at]);
        // CRLF is one line break, so its CR is not counted.
        1 + breaks.filter(|&end| !bytes[end..].starts_with(b"\r\n")).count()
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
