//! Fits names and numbers into a picture, such that those which differ still do.

use crate::note::rounded;

/// About how wide a `text` is in DejaVu Sans, which is wider than most fonts that a viewer might take in its place.
pub(super) fn text_width(text: &str, font_size: f64) -> f64 {
    let in_ems = |letter: char| match letter {
        ' ' | '.' | ',' | ':' | ';' | '\'' | 'i' | 'j' | 'l' | 'I' | '|' => 0.32,
        'f' | 'r' | 't' | '-' | '(' | ')' | '/' => 0.41,
        // From U+2E80 on come the scripts of East Asia, and emoji.
        'm' | 'M' | 'W' | '@' | '%' | '…' | '\u{2e80}'.. => 1.0,
        'w' | '=' | '+' | '<' | '>' | '&' => 0.83,
        _ if letter.is_uppercase() => 0.74,
        _ => 0.64,
    };
    font_size * text.chars().map(in_ems).sum::<f64>()
}

/// The text in at most `length` letters, with … in place of its middle if it is longer. Names tend to differ at an end.
pub(super) fn shortened(text: &str, length: usize) -> String {
    let count = text.chars().count();
    if count <= length {
        return text.into();
    }
    let head = length / 2;
    let tail = length.saturating_sub(head + 1);
    text.chars().take(head).chain(['…']).chain(text.chars().skip(count - tail)).collect()
}

/// The text, shortened until it is no wider than `width`.
pub(super) fn fitted(text: &str, font_size: f64, width: f64) -> String {
    let most_letters = (width / text_width("i", font_size)) as usize;
    let mut attempts = (1..=most_letters).rev().map(|length| shortened(text, length));
    attempts.find(|short| text_width(short, font_size) <= width).unwrap_or_default()
}

/// The `names` in about `length` letters each, and still all different. Long ones first lose the words that all begin with.
pub(super) fn told_apart(names: &[&str], length: usize) -> Vec<String> {
    let shared = shared_words(names);
    let shorten = |name: &&str| {
        let is_long = name.chars().count() > length;
        if is_long && shared > 0 {
            shortened(&format!("…{}", &name[shared..]), length)
        } else {
            shortened(name, length)
        }
    };
    let short: Vec<String> = names.iter().map(shorten).collect();
    let from_difference = |index: usize| {
        // The letters from the first in which it differs from all that would look the same.
        match look_alikes(names, &short, index).map(|other| shared_letters(names[index], other)).max() {
            Some(same) => format!("…{}", shortened(&names[index][same..], length)),
            None => short[index].clone(),
        }
    };
    let second_try: Vec<String> = (0..names.len()).map(from_difference).collect();
    let whole_if_ambiguous = |index: usize| {
        let is_ambiguous = look_alikes(names, &second_try, index).next().is_some();
        if is_ambiguous { names[index].into() } else { second_try[index].clone() }
    };
    (0..names.len()).map(whole_if_ambiguous).collect()
}

/// The other `names` whose `short` form is that of the one at this `index`.
fn look_alikes<'a>(names: &'a [&str], short: &'a [String], index: usize) -> impl Iterator<Item = &'a str> {
    (0..names.len())
        .filter(move |&other| short[other] == short[index] && names[other] != names[index])
        .map(|other| names[other])
}

/// The bytes of the whole words that two or more `names` all begin with, and the mark after them.
pub(super) fn shared_words(names: &[&str]) -> usize {
    let Some(same) = names.iter().skip(1).map(|name| shared_letters(names[0], name)).min() else { return 0 };
    names[0][..same].trim_end_matches(char::is_alphanumeric).len()
}

/// The bytes of the letters that two texts begin with.
fn shared_letters(first: &str, second: &str) -> usize {
    first.chars().zip(second.chars()).take_while(|(a, b)| a == b).map(|(letter, _)| letter.len_utf8()).sum()
}

/// A value, rounded at the leading digit of `step`. So values that are a step apart get different texts.
pub(super) fn number_to(value: f64, step: f64) -> String {
    if value.abs() < step / 2.0 || !step.is_normal() {
        return rounded(value);
    }
    let decimals = (value.abs().log10().floor() - step.log10().floor()).clamp(0.0, 15.0) as usize;
    let short: f64 = format!("{value:.decimals$e}").parse().unwrap_or(value);
    let (plain, scientific) = (short.to_string(), format!("{short:e}"));
    // An exponent is harder to read, so it must save a few letters.
    if plain.len() <= scientific.len() + 3 { plain } else { scientific }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_begin_or_end_alike_stay_different() {
        assert_eq!(
            told_apart(&["https://example.org/a/ann", "https://example.org/a/bob"], 12),
            ["…ann", "…bob"]
        );
        let in_the_middle = ["aaaaaaaaaa1zzzzzzzzzz", "aaaaaaaaaa2zzzzzzzzzz", "é"];
        assert_eq!(told_apart(&in_the_middle, 8), ["…1zzz…zzz", "…2zzz…zzz", "é"]);
        let in_two_families = ["aaaaaa1zzzzzz", "aaaaaa2zzzzzz", "bbbbbb1zzzzzz", "bbbbbb2zzzzzz"];
        assert_eq!(told_apart(&in_two_families, 8), in_two_families);
    }

    #[test]
    fn a_number_has_the_digits_of_its_step() {
        assert_eq!(number_to(101_341.52, 0.165), "101341.5");
        assert_eq!(number_to(1.000_000_2, 1e-7), "1.0000002");
        assert_eq!(number_to(3e-9, 1e-9), "3e-9");
        assert_eq!(number_to(0.0, 1e9), "0");
    }
}
