//! A file's text, and errors that point into it.

use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result, file_name, quoted};
use crate::io::files::input::Input;
use crate::note::Note;

pub(in crate::io) struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        Self::decode(Input::open(path)?)
    }

    pub fn decode(mut input: Input) -> Result<Self> {
        let path = &input.path.clone();
        if input.starts_with(b"PK\x03\x04")? {
            return Err(Error::input(
                path,
                "this is a workbook or a zip archive, not text; save the table as CSV",
            ));
        }
        let decoded = input.read_through(|reader| -> Box<dyn Read> {
            Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader))
        })?;
        let (fault, text) = match String::from_utf8(decoded) {
            Ok(text) => (memchr::memchr(0, text.as_bytes()), text),
            Err(error) => {
                (Some(error.utf8_error().valid_up_to()), String::from_utf8_lossy(error.as_bytes()).into())
            }
        };
        let source = Self { path: path.into(), text };
        let Some(at) = fault else { return Ok(source) };
        let line = source.line_at(source.text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1));
        Err(source.error(at, format!("{} is not UTF-8 text; save the file as CSV in UTF-8", quoted(line))))
    }

    /// The rest of the line from byte `at`.
    pub fn line_at(&self, at: usize) -> &str {
        let rest = &self.text[at..];
        &rest[..memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())]
    }

    /// The number of the line that holds byte `at`.
    fn line(&self, at: usize) -> usize {
        let bytes = self.text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[..at]);
        1 + ends.filter(|&end| !bytes[end..].starts_with(b"\r\n")).count()
    }

    pub fn error(&self, at: usize, message: impl Into<String>) -> Error {
        Error::Input { file: file_name(&self.path), line: Some(self.line(at)), message: message.into() }
    }

    /// Where a slice of the text starts.
    pub fn offset(&self, part: &str) -> usize {
        (part.as_ptr() as usize).wrapping_sub(self.text.as_ptr() as usize).min(self.text.len())
    }

    pub fn error_in(&self, part: &str, message: impl Into<String>) -> Error {
        self.error(self.offset(part), message)
    }

    pub fn warning(&self, at: usize, message: impl Into<String>) -> Note {
        Note::warning(self.error(at, message).to_string())
    }

    pub fn remark(&self, message: impl Into<String>) -> Note {
        Note::remark(Error::input(&self.path, message).to_string())
    }
}
