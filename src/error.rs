//! The one error type of the library.

use std::fmt;
use std::path::Path;

use crate::option::{self, Mention};

/// How much of a user's text a message shows, so that the message fits a line or two.
const QUOTED_LETTERS: usize = 60;
/// How many names a message lists before it only counts the rest.
const LISTED_NAMES: usize = 5;
/// The same where the user must choose one of the names. A judgement: about a screen of text.
const LISTED_CHOICES: usize = 200;

/// What went wrong. Every message names the cause and, where there is one, a remedy.
///
/// A remedy is often an option: see [`options`](Self::options) and [`spelled`](Self::spelled). In the variants'
/// texts an option stands between two invisible marks, which `Display` leaves out.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened, read or written.
    #[non_exhaustive]
    Io {
        /// The file's name.
        file: String,
        /// What the operating system said.
        cause: std::io::Error,
    },
    /// A file holds something other than what was asked of it.
    #[non_exhaustive]
    Input {
        /// The file's name.
        file: String,
        /// The line at fault, counted from 1.
        line: Option<usize>,
        /// The value at fault and what to try.
        message: String,
    },
    /// An argument is out of range, or two arguments do not fit together.
    Invalid(String),
    /// Options were asked for that cannot go together, or do not apply.
    Usage(String),
    /// The work was refused before it began, because it would not fit in memory.
    #[non_exhaustive]
    Memory {
        /// What was asked for.
        work: String,
        /// The bytes it would take.
        needed: u64,
        /// The bytes it may take.
        available: u64,
        /// The cheaper route.
        advice: String,
    },
    /// A computation did not converge, overflowed, or failed its own check.
    Numerical(String),
    /// The work was stopped through [`Resources::with_cancellation`](crate::Resources::with_cancellation).
    Cancelled,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(Mention::to_string))
    }
}

impl std::error::Error for Error {}

/// A result whose error is this library's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The options that the message mentions, in order.
    pub fn options(&self) -> Vec<Mention> {
        option::mentions(&self.message())
    }

    /// The message, with each option written by `spell`.
    pub fn spelled(&self, spell: impl FnMut(&Mention) -> String) -> String {
        option::spelled(&self.message(), spell)
    }

    /// The message with its options still marked, to be made part of another message.
    pub(crate) fn message(&self) -> String {
        match self {
            Self::Io { file, cause } => format!("{file}: {cause}"),
            Self::Input { file, line: Some(line), message } => format!("{file}, line {line}: {message}"),
            Self::Input { file, line: None, message } => format!("{file}: {message}"),
            Self::Invalid(message) | Self::Usage(message) | Self::Numerical(message) => message.clone(),
            Self::Memory { work, needed, available, advice } => {
                format!(
                    "{work} needs {} of memory, but {} is available; {advice}",
                    size(*needed),
                    size(*available)
                )
            }
            Self::Cancelled => "the work was stopped".into(),
        }
    }

    pub(crate) fn io(path: &Path, cause: std::io::Error) -> Self {
        Self::Io { file: file_name(path), cause }
    }

    /// A fault of a file as a whole, and not of one line.
    pub(crate) fn input(path: &Path, message: impl Into<String>) -> Self {
        Self::Input { file: file_name(path), line: None, message: message.into() }
    }
}

/// How messages call a file.
pub(crate) fn file_name(path: &Path) -> String {
    if path == Path::new("-") {
        "standard input".into()
    } else {
        option::without_marks(&path.display().to_string())
    }
}

/// A user's text in quotes, cut short and with control characters spelled out.
pub(crate) fn quoted(text: &str) -> String {
    let mut shown = String::new();
    for (count, letter) in option::without_marks(text).chars().enumerate() {
        match letter {
            _ if count == QUOTED_LETTERS => return format!("\"{shown}…\""),
            _ if letter.is_control() => shown.extend(letter.escape_default()),
            _ => shown.push(letter),
        }
    }
    format!("\"{shown}\"")
}

/// The first few of some names, and how many more there are. They are examples of a fault.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    joined(names, LISTED_NAMES, quoted)
}

/// Names that the user must choose from or act on one by one: all of them, unless they would flood the screen.
pub(crate) fn choices(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    joined(names, LISTED_CHOICES, quoted)
}

/// The same without quotes, for the end of a remark.
pub(crate) fn bare_choices(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    joined(names, LISTED_CHOICES, |name| option::without_marks(name).escape_debug().to_string())
}

/// Up to `limit` names as `show` writes them, and how many more there are.
fn joined(
    names: impl IntoIterator<Item = impl AsRef<str>>,
    limit: usize,
    show: fn(&str) -> String,
) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(limit).map(|name| show(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// "1 node" or "2 nodes".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Bytes in the largest binary unit that leaves at least 1.
fn size(bytes: u64) -> String {
    let power = (bytes.max(1).ilog2() / 10).min(5);
    let unit = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power as usize];
    format!("{:.1} {unit}", bytes as f64 / 1024f64.powi(power as i32))
}
