//! The options that notes and errors advise. The library names an option, and each front end spells it.
//!
//! A message is a `String`, as the public variants of [`Error`](crate::Error) require. So it carries an option
//! within its text, between two invisible marks: `format!("raise {DEGREE}")`. Showing the message replaces each
//! marked part by a spelling. A user's own text has no marks, and is never taken for an option.

use std::fmt;

/// Unicode's INVISIBLE PLUS and INVISIBLE SEPARATOR, so that a message still reads well with its marks in it.
const OPEN: char = '\u{2064}';
const CLOSE: char = '\u{2063}';

/// An option that a [`Note`](crate::Note) or an [`Error`](crate::Error) mentions, perhaps with a value for it.
///
/// It displays as the `spectral` command spells it, such as `--method exact`. Another front end chooses its own
/// spelling:
///
/// ```
/// use spectral_gcn::{Graph, Laplacian, Spectrum, SpectrumOptions};
///
/// let laplacian = Graph::from_edges(2, [(0, 1)])?.laplacian(Laplacian::Normalized);
/// let mut options = SpectrumOptions::default();
/// options.tolerance = 0.0;
/// let error = Spectrum::with(&laplacian, &options).unwrap_err();
/// assert_eq!(error.options()[0].name(), "tol");
/// assert!(error.to_string().contains("--tol"));
/// assert!(error.spelled(|option| format!("<{}>", option.name())).contains("<tol>"));
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    name: String,
    value: Option<String>,
}

impl Mention {
    /// The option's name, in lower case with hyphens: `signal-columns`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The value that the message suggests or reports for it.
    pub fn value(&self) -> Option<&str> {
        self.value.as_deref()
    }

    /// Reads back what `Display` wrote.
    fn parse(text: &str) -> Self {
        let text = text.trim_start_matches('-');
        match text.split_once(' ') {
            Some((name, value)) => Self { name: name.into(), value: Some(value.into()) },
            None => Self { name: text.into(), value: None },
        }
    }
}

impl fmt::Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dashes = if self.name.len() == 1 { "-" } else { "--" };
        write!(f, "{dashes}{}", self.name)?;
        match &self.value {
            Some(value) => write!(f, " {value}"),
            None => Ok(()),
        }
    }
}

/// An option, to be put in a message with `{}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OptionName(pub &'static str);

impl OptionName {
    /// The option together with a value for it.
    pub fn set_to(self, value: impl fmt::Display) -> String {
        self.marked(Some(without_marks(&value.to_string())))
    }

    fn marked(self, value: Option<String>) -> String {
        format!("{OPEN}{}{CLOSE}", Mention { name: self.0.into(), value })
    }
}

impl fmt::Display for OptionName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.marked(None))
    }
}

/// The `message` with each of its options written by `spell`.
pub(crate) fn spelled(message: &str, mut spell: impl FnMut(&Mention) -> String) -> String {
    let mut text = String::new();
    let mut rest = message;
    while let Some((before, marked)) = rest.split_once(OPEN)
        && let Some((option, after)) = marked.split_once(CLOSE)
    {
        text += before;
        text += &spell(&Mention::parse(option));
        rest = after;
    }
    text + rest
}

/// The options in a `message`, in order.
pub(crate) fn mentions(message: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    spelled(message, |option| {
        found.push(option.clone());
        String::new()
    });
    found
}

/// A user's text, made safe to put in a message.
pub(crate) fn without_marks(text: &str) -> String {
    text.replace([OPEN, CLOSE], "")
}

macro_rules! options {
    ($($constant:ident = $name:literal,)+) => {
        $(pub(crate) const $constant: OptionName = OptionName($name);)+
    };
}

// Options that several modules advise. One that only a single file mentions is declared there.
options! {
    CHARGE = "charge",
    COUNT = "k",
    DEGREE = "degree",
    DIRECTED = "directed",
    FEATURES = "features",
    FORMAT = "from",
    FREQUENCIES = "frequencies",
    LABELS = "labels",
    LAPLACIAN = "laplacian",
    MAX_MEMORY = "max-memory",
    MODEL = "model",
    NODES = "nodes",
    NODE_COLUMN = "node-column",
    SAVE_BASIS = "save-basis",
    SCALE_FEATURES = "scale-features",
    SELF_LOOPS = "self-loops",
    SIGNAL_COLUMNS = "signal-columns",
    SPLIT = "split",
    TARGETS = "targets",
    TOLERANCE = "tol",
    UNLABELLED = "unlabelled",
    UNWEIGHTED = "unweighted",
    WEIGHT_COLUMN = "weight-column",
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::quoted;

    #[test]
    fn options_are_spelled_and_a_users_text_is_not() {
        let name = quoted(&format!("--degree {DEGREE}"));
        let message = format!("{name} needs {} or {COUNT}", LAPLACIAN.set_to("random-walk"));
        let keyword = |option: &Mention| format!("{}={:?}", option.name(), option.value());
        assert_eq!(
            spelled(&message, keyword),
            r#""--degree --degree" needs laplacian=Some("random-walk") or k=None"#
        );
        assert_eq!(
            spelled(&message, Mention::to_string),
            r#""--degree --degree" needs --laplacian random-walk or -k"#
        );
    }
}
