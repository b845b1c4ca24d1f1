//! A vertex's label: a word, or a text in quotes. A backslash is an ordinary letter, and `&#34;` stands for the
//! character of that number.

use std::borrow::Cow;

/// The label that `text` starts with, and what follows it. It is nothing if a quote is never closed.
pub(super) fn split(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let Some(inside) = text.strip_prefix('"') else {
        let (word, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
        return Some((decoded(word), rest));
    };
    let end = closing_quote(inside)?;
    Some((decoded(&inside[..end]), &inside[end + 1..]))
}

/// The position of the quote that ends a label. Some programs leave quotes inside one, so it is the first that ends a
/// word and has only pairs of quotes behind it, or else the last.
fn closing_quote(text: &str) -> Option<usize> {
    let quotes_from_the_end = text.rmatch_indices('"').map(|(at, _)| at);
    let ends_word = |&at: &usize| text[at + 1..].chars().next().is_none_or(char::is_whitespace);
    quotes_from_the_end.step_by(2).filter(ends_word).last().or(text.rfind('"'))
}

/// A label with its numbered characters spelled out. A quote inside it loses a backslash that was meant to guard it.
fn decoded(label: &str) -> Cow<'_, str> {
    if !label.contains(['&', '"']) {
        return label.into();
    }
    let label = label.replace("\\\"", "\"");
    let mut pieces = label.split("&#");
    let mut text = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let numbered = piece
            .split_once(';')
            .and_then(|(number, rest)| Some((char::from_u32(number.parse().ok()?)?, rest)));
        match numbered {
            Some((letter, rest)) => {
                text.push(letter);
                text.push_str(rest);
            }
            None => {
                text.push_str("&#");
                text.push_str(piece);
            }
        }
    }
    text.into()
}

/// A name as it stands between the quotes.
pub(super) fn encoded(name: &str) -> String {
    name.replace("&#", "&#38;#").replace('"', "&#34;").replace('\n', "&#10;").replace('\r', "&#13;")
}
