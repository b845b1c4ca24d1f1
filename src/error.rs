//! The one error type of the library.

use std::path::Path;

/// What went wrong. Every message names the cause and, where there is one, a remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened, read or written.
    #[error("{file}: {cause}")]
    #[non_exhaustive]
    Io {
        /// The file's name.
        file: String,
        /// What the operating system said.
        cause: std::io::Error,
    },
    /// A file holds something other than what was asked of it.
    #[error("{file}{}: {message}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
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
    #[error("{0}")]
    Invalid(String),
    /// Options were asked for that cannot go together, or do not apply.
    #[error("{0}")]
    Usage(String),
    /// The work was refused before it began, because it would not fit in memory.
    #[error("{work} needs {} of memory, but {} is available; {advice}", size(*needed), size(*available))]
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
    #[error("{0}")]
    Numerical(String),
}

/// A result whose error is this library's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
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
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

/// A user's text in quotes, cut short and with control characters spelled out.
pub(crate) fn quoted(text: &str) -> String {
    let mut shown = String::new();
    for (count, letter) in text.chars().enumerate() {
        match letter {
            _ if count == 60 => return format!("\"{shown}…\""),
            _ if letter.is_control() => shown.extend(letter.escape_default()),
            _ => shown.push(letter),
        }
    }
    format!("\"{shown}\"")
}

/// The first few of some names, and how many more there are.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(5).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// "1 node" or "2 nodes".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn size(bytes: u64) -> String {
    let power = (bytes.max(1).ilog2() / 10).min(5);
    let unit = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power as usize];
    format!("{:.1} {unit}", bytes as f64 / 1024f64.powi(power as i32))
}
