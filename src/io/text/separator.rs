//! Which character separates the cells of a table.

use super::number::plain_number;

/// The separators that are tried. If several are in equally many lines, the last of them wins:
/// names hold commas more often than semicolons or tabs.
const CANDIDATES: [u8; 4] = *b"|,;\t";

/// What stands between two cells of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::io) enum Separator {
    /// Exactly one of this byte.
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
}

impl Separator {
    pub const COMMA: Self = Self::Byte(b',');
    /// Each line is one cell. No [`Source`](super::Source) holds a zero byte.
    pub const NONE: Self = Self::Byte(0);

    /// The bytes that end a cell. There are always two, so that the loop over a row's bytes has one form.
    #[inline]
    pub(super) fn bytes(self) -> [u8; 2] {
        match self {
            Self::Byte(byte) => [byte, byte],
            Self::Spaces => [b' ', b'\t'],
        }
    }

    /// Chooses from the first lines of a file, without its comments.
    pub fn detect(lines: &[&str]) -> Self {
        let lines: Vec<String> = lines.iter().map(|line| without_false_separators(line)).collect();
        let with_spaces = lines_with(&lines, &[' ', '\t']);
        let all_have_spaces = with_spaces == lines.len();
        match commonest_candidate(&lines) {
            Some(b'\t') if with_spaces > 0 && mixes_tabs_and_spaces(&lines) => Self::Spaces,
            Some(b',') if all_have_spaces && lines.iter().all(|line| commas_are_decimal(line)) => {
                Self::Spaces
            }
            // Beside spaces, a bar is taken for a part of a name.
            Some(b'|') if all_have_spaces => Self::Spaces,
            Some(byte) => Self::Byte(byte),
            None if spaces_separate(&lines, with_spaces) => Self::Spaces,
            // The table has one column.
            None => Self::COMMA,
        }
    }
}

/// A line without what could pass for a separator: text in quotes, a dictionary of attributes at its end,
/// and padding after commas and semicolons.
fn without_false_separators(mut line: &str) -> String {
    if line.trim_end().ends_with('}')
        && let Some((before, _)) = line.split_once('{')
    {
        line = before;
    }
    // Every second piece lies between quotes. A letter takes its place, so that it still is a cell.
    let outside_quotes: Vec<&str> = line.split('"').step_by(2).collect();
    let mut result = String::new();
    for letter in outside_quotes.join("q").trim().chars() {
        let is_padding = letter.is_whitespace() && result.ends_with([',', ';']);
        if !is_padding {
            result.push(letter);
        }
    }
    result
}

/// How many lines hold one of the `letters`, or 0 if they are too few for a separator.
///
/// A title or a damaged row may lack the separator. So it is enough if half of the lines have it, or the last two.
fn lines_with(lines: &[String], letters: &[char]) -> usize {
    let count = lines.iter().filter(|line| line.contains(letters)).count();
    let in_last_two = lines.iter().rev().take(2).all(|line| line.contains(letters));
    if 2 * count >= lines.len() || in_last_two { count } else { 0 }
}

/// The one of the [`CANDIDATES`] that is in the most lines, if any is in enough of them.
fn commonest_candidate(lines: &[String]) -> Option<u8> {
    let mut commonest = None;
    let mut most_lines = 1;
    for candidate in CANDIDATES {
        let count = lines_with(lines, &[char::from(candidate)]);
        if count >= most_lines {
            commonest = Some(candidate);
            most_lines = count;
        }
    }
    commonest
}

/// Whether spaces separate the cells of lines that have no other separator. `with_spaces` of them hold a space.
fn spaces_separate(lines: &[String], with_spaces: usize) -> bool {
    if with_spaces == 0 {
        return false;
    }
    if 2 * with_spaces > lines.len() {
        return true;
    }
    // Only a few lines have spaces. That is a damaged table if it starts like data, and not if it is
    // one column of numbers below a heading of two words.
    let first = &lines[0];
    let last = &lines[lines.len() - 1];
    let starts_with_number = first.starts_with(|letter: char| letter.is_ascii_digit());
    let starts_with_pair = first.split_whitespace().count() == 2;
    starts_with_number || (starts_with_pair && !is_all_numbers(last))
}

fn is_all_numbers(line: &str) -> bool {
    line.split_whitespace().all(|word| plain_number(word).is_some())
}

/// Whether lines with tabs are better cut at any run of spaces and tabs. That must give them all the same number
/// of cells. And either some line has no tab, or there are only numbers below the header, which hold no spaces.
fn mixes_tabs_and_spaces(lines: &[String]) -> bool {
    let width = lines[lines.len() - 1].split_whitespace().count();
    let is_rectangle = lines.iter().all(|line| line.split_whitespace().count() == width);
    let some_lack_tabs = lines.iter().any(|line| !line.contains('\t'));
    let below_header = if lines.len() > 1 { &lines[1..] } else { lines };
    is_rectangle && (some_lack_tabs || below_header.iter().all(|line| is_all_numbers(line)))
}

/// Whether each comma of a line is inside a number. `a b 0,5` has three cells, and `New York,5` has two.
fn commas_are_decimal(line: &str) -> bool {
    line.split_whitespace()
        .filter(|word| word.contains(','))
        .all(|word| plain_number(&word.replacen(',', ".", 1)).is_some())
}
