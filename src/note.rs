//! What the library has to say besides its answer. It never prints; it returns these.

use std::fmt;

use crate::option::{self, Mention};

/// A choice that was made on the user's behalf, or a doubt about the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    warning: bool,
    text: String,
}

impl Note {
    pub(crate) fn remark(text: impl Into<String>) -> Self {
        Self { warning: false, text: text.into() }
    }

    pub(crate) fn warning(text: impl Into<String>) -> Self {
        Self { warning: true, text: text.into() }
    }

    /// The same note, headed by what it is about.
    pub(crate) fn about(self, subject: &str) -> Self {
        Self { text: format!("{subject}: {}", self.text), ..self }
    }

    /// Whether the answer may not be what the user meant.
    pub fn is_warning(&self) -> bool {
        self.warning
    }

    /// The options that the note mentions, in order.
    pub fn options(&self) -> Vec<Mention> {
        option::mentions(&self.text)
    }

    /// The text, with each option written by `spell`.
    pub fn spelled(&self, spell: impl FnMut(&Mention) -> String) -> String {
        option::spelled(&self.text, spell)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(Mention::to_string))
    }
}

/// An answer and the notes that came up on the way to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Noted<T> {
    /// The answer.
    pub value: T,
    /// The notes, in the order they arose.
    pub notes: Vec<Note>,
}

impl<T> Noted<T> {
    /// The answer, with its notes passed on.
    pub(crate) fn tell(self, notes: &mut Vec<Note>) -> T {
        notes.extend(self.notes);
        self.value
    }
}

/// A number to three significant digits, for a person to read.
pub(crate) fn rounded(value: f64) -> String {
    match format!("{value:.2e}").parse::<f64>().unwrap_or(value) {
        short if short == 0.0 || (1e-4..1e7).contains(&short.abs()) => (short + 0.0).to_string(),
        short => format!("{short:e}"),
    }
}
