//! Lines and words, for the formats that are not tables: Matrix Market, METIS, Pajek and the like.

use super::number::plain_number;
use super::source::Source;
use crate::error::{Error, Result, quoted};

/// The lines of a text, empty ones too. LF, CRLF and CR all end one.
pub(in crate::io) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let (line, rest) = text.split_at(line_end(text, 0));
        let break_length = if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) };
        text = &rest[break_length..];
        Some(line)
    })
}

/// The position of the first line break from byte `at` on, or else the text's end.
#[inline]
pub(in crate::io) fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

/// Parsers of single words. Each `word` is a slice of the text, so that an error can name its line.
impl Source {
    /// A whole number that is not negative.
    pub fn count(&self, word: &str) -> Result<usize> {
        word.parse().map_err(|_| self.error_in(word, format!("{} is not a whole number", quoted(word))))
    }

    /// A finite number.
    pub fn number(&self, word: &str) -> Result<f64> {
        plain_number(word)
            .ok_or_else(|| self.error_in(word, format!("{} is not a finite number", quoted(word))))
    }

    /// The index from 0 of a node that the file numbers from 1 to `count`.
    #[inline]
    pub fn node(&self, word: &str, count: usize) -> Result<u32> {
        match word.parse::<u32>() {
            Ok(number) if (1..=count).contains(&(number as usize)) => Ok(number - 1),
            _ => Err(self.error_in(word, format!("{} is not a node from 1 to {count}", quoted(word)))),
        }
    }

    /// Fails unless the file has as many of `what` as it declares.
    pub fn check_count(&self, what: &str, declared: usize, found: usize) -> Result<()> {
        if declared == found {
            return Ok(());
        }
        let cause =
            if found < declared { "it is cut short, or the count is wrong" } else { "correct the count" };
        let message = format!("the file declares {declared} {what}, but has {found}; {cause}");
        Err(Error::input(&self.path, message))
    }
}
