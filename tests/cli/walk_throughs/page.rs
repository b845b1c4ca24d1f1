//! A page of the manual whose commands have been run, and the ways to hold its text against them.

use crate::support::{Folder, Run, folder};

/// A decomposition's checked errors are rounding, which differs between processors. Both must be below this.
const ROUNDING: f64 = 1e-13;
/// The lesson's errors come from single precision, so one that is near a half may be rounded either way.
const LAST_DIGIT_OF_ERRORS: f64 = 0.01;

pub struct Page {
    path: String,
    /// The text with one space between its words, so that it may be wrapped anywhere.
    prose: String,
    /// Each command's arguments, and what came of it.
    runs: Vec<(String, Run)>,
    pub folder: Folder,
}

impl Page {
    /// Runs the page's commands in their order, and checks each `console` block against what a terminal would show.
    pub fn run(path: &str) -> Self {
        let text = std::fs::read_to_string(path).unwrap();
        let folder = folder();
        let mut runs = Vec::new();
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            if let Some(arguments) = line.strip_prefix("spectral ") {
                let run = folder.run(arguments);
                run.ok();
                runs.push((arguments.to_owned(), run));
            } else if let Some(arguments) = line.strip_prefix("$ spectral ") {
                let shown: Vec<&str> = lines.by_ref().take_while(|&line| line != "```").collect();
                let run = folder.run(&format!("{arguments} --format table"));
                check_block(&shown, run.clean());
                runs.push((arguments.to_owned(), run));
            }
        }
        let prose = text.split_whitespace().collect::<Vec<_>>().join(" ");
        Self { path: path.into(), prose, runs, folder }
    }

    /// The run of the one command that holds these `words`.
    #[track_caller]
    pub fn command(&self, words: &str) -> &Run {
        let matching: Vec<_> = self.runs.iter().filter(|(arguments, _)| arguments.contains(words)).collect();
        assert_eq!(matching.len(), 1, "{}: the commands with {words:?}", self.path);
        &matching[0].1
    }

    #[track_caller]
    pub fn warns_of_nothing(&self) {
        for (_, run) in &self.runs {
            run.clean();
        }
    }

    /// Holds the figures that stand for each `{}` of the `sentence` against the `measured` ones, as far as the page's
    /// digits go.
    #[track_caller]
    pub fn quotes(&self, sentence: &str, measured: &[f64]) {
        self.quotes_within(0.0, sentence, measured);
    }

    /// The same with some `slack`, for figures that depend on the processor.
    #[track_caller]
    pub fn quotes_within(&self, slack: f64, sentence: &str, measured: &[f64]) {
        let quoted = numbers_in(&self.prose, sentence);
        assert_eq!(quoted.len(), measured.len(), "{sentence:?}");
        for (figure, &value) in quoted.iter().zip(measured) {
            assert!(
                rounds_to(value, figure, slack),
                "{}: {sentence:?} has {quoted:?}, not {measured:?}",
                self.path
            );
        }
    }
}

/// The numbers that stand for each `{}` of the `pattern` in a run's notes.
#[track_caller]
pub fn noted(run: &Run, pattern: &str) -> Vec<f64> {
    numbers_in(&run.err, pattern).iter().map(|number| number.parse().unwrap()).collect()
}

/// The numbers, as they are written, at the first place where the `pattern` fits the `text`.
#[track_caller]
fn numbers_in<'a>(text: &'a str, pattern: &str) -> Vec<&'a str> {
    let pieces: Vec<&str> = pattern.split("{}").collect();
    assert!(!pieces[0].is_empty(), "{pattern:?} must begin with words");
    let fit = |start: usize| {
        let mut rest = &text[start + pieces[0].len()..];
        let mut numbers = Vec::new();
        for piece in &pieces[1..] {
            let length =
                rest.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(rest.len());
            let number = rest[..length].trim_end_matches('.');
            number.parse::<f64>().ok()?;
            numbers.push(number);
            rest = rest[number.len()..].strip_prefix(piece)?;
        }
        Some(numbers)
    };
    let found = text.match_indices(pieces[0]).find_map(|(start, _)| fit(start));
    found.unwrap_or_else(|| panic!("{pattern:?} is not in {text:?}"))
}

/// Whether the `value` is within half of the `figure`'s last digit, and the `slack`.
fn rounds_to(value: f64, figure: &str, slack: f64) -> bool {
    let decimals = figure.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let half_digit = 0.5 * 0.1f64.powi(decimals as i32);
    (value - figure.parse::<f64>().unwrap()).abs() <= half_digit + slack + ROUNDING
}

/// Compares a block with what was printed, word by word. Times are not compared: they are the numbers in a row of
/// milliseconds, and those before the word "times".
fn check_block(shown: &[&str], printed: &str) {
    let expected: Vec<(&str, &str)> =
        shown.iter().flat_map(|&line| line.split_whitespace().map(move |word| (word, line))).collect();
    let actual: Vec<&str> = printed.split_whitespace().collect();
    assert_eq!(expected.len(), actual.len(), "the page shows another block than:\n{printed}");
    for (index, &(word, line)) in expected.iter().enumerate() {
        let is_time = line.contains(", ms") || actual.get(index + 1) == Some(&"times");
        let agrees = match (word.parse::<f64>(), actual[index].parse::<f64>()) {
            (Ok(_), Ok(_)) if is_time => true,
            (Ok(a), Ok(b)) if line.contains("error, ") => (a - b).abs() < LAST_DIGIT_OF_ERRORS + ROUNDING,
            (Ok(a), Ok(b)) => (a - b).abs() < ROUNDING,
            _ => word == actual[index],
        };
        assert!(agrees, "{word:?} of {line:?} is {:?} in:\n{printed}", actual[index]);
    }
}

#[test]
fn a_figure_is_held_to_its_digits() {
    assert_eq!(numbers_in("a gap of 3, and a gap of 0.25 in 7.", "gap of {} in {}."), ["0.25", "7"]);
    assert!(
        rounds_to(0.254, "0.25", 0.0) && !rounds_to(0.256, "0.25", 0.0) && rounds_to(0.256, "0.25", 0.01)
    );
}

#[test]
#[should_panic(expected = "\"0.39\" of")]
fn a_stale_block_is_found_and_a_time_is_not() {
    check_block(&["pass, ms 0.5", "error 0.39"], "pass, ms 0.7\nerror 0.40\n");
}
