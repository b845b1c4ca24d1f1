//! From the names in an edge list to sorted nodes, without hashing the integers that most files use.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::graph::Nodes;

/// Codes below this are the integers themselves; the others count a part's text names.
const TEXT: u32 = 1 << 31;

/// The names that one part of a file uses.
pub(super) struct Names<'a> {
    /// Integers from here on count as text, which keeps their table linear in the file's size.
    limit: u64,
    texts: HashMap<Cow<'a, str>, u32>,
    /// The edges, as codes.
    pub pairs: Vec<[u32; 2]>,
}

impl<'a> Names<'a> {
    pub fn new(file_bytes: usize) -> Self {
        let limit = (file_bytes / 2 + 4096).min(TEXT as usize) as u64;
        Self { limit, texts: HashMap::default(), pairs: Vec::new() }
    }

    #[inline]
    pub fn code(&mut self, name: Cow<'a, str>) -> u32 {
        match self.leading_integer(name.as_bytes()) {
            Some((number, length)) if length == name.len() => number,
            _ => {
                let next = TEXT + self.texts.len() as u32;
                *self.texts.entry(name).or_insert(next)
            }
        }
    }

    /// The code and length of the integer that `text` starts with, if that is in its one plain
    /// spelling: not `007` and not `+7`.
    #[inline]
    pub fn leading_integer(&self, text: &[u8]) -> Option<(u32, usize)> {
        let (mut number, mut length) = (0u64, 0);
        while let Some(digit @ 0..=9) =
            text.get(length).map(|byte| byte.wrapping_sub(b'0')).filter(|_| length < 11)
        {
            (number, length) = (10 * number + u64::from(digit), length + 1);
        }
        let plain = length == 1 || (length > 1 && text[0] != b'0');
        (plain && number < self.limit).then_some((number as u32, length))
    }
}

/// The nodes of all parts, sorted, and the edges in terms of them.
pub(super) fn number_nodes(mut parts: Vec<Names<'_>>) -> (Nodes, Vec<[u32; 2]>) {
    let integers =
        || parts.par_iter().flat_map_iter(|part| part.pairs.as_flattened()).filter(|&&code| code < TEXT);
    let used: Vec<AtomicBool> =
        (0..integers().max().map_or(0, |last| last + 1)).map(|_| AtomicBool::new(false)).collect();
    // Looking first keeps the threads from taking cache lines from each other.
    integers()
        .map(|&code| &used[code as usize])
        .filter(|flag| !flag.load(Relaxed))
        .for_each(|flag| flag.store(true, Relaxed));
    let mut by_integer = vec![0; used.len()];
    let integers = (0..by_integer.len() as u32).filter(|&code| used[code as usize].load(Relaxed));
    let integers: Vec<u32> = integers.collect();
    let spelled = Nodes::of_integers(integers.iter().copied());
    // Each name with where it came from: a part and its code there.
    let mut names: Vec<(Cow<'_, str>, usize, u32)> = Vec::new();
    let mut by_text: Vec<Vec<u32>> = parts.iter().map(|part| vec![0; part.texts.len()]).collect();
    for (index, part) in parts.iter_mut().enumerate() {
        names.extend(std::mem::take(&mut part.texts).into_iter().map(|(name, code)| (name, index, code)));
    }
    let nodes = if names.is_empty() {
        (0..).zip(&integers).for_each(|(node, &code)| by_integer[code as usize] = node);
        spelled
    } else {
        names.extend(spelled.iter().zip(integers).map(|(name, code)| (name.to_owned().into(), 0, code)));
        let order =
            if names.iter().all(|(name, ..)| digits(name).is_some()) { by_value } else { <str as Ord>::cmp };
        names.par_sort_unstable_by(|a, b| order(&a.0, &b.0));
        let same_name = || names.chunk_by(|a, b| a.0 == b.0);
        for (node, uses) in (0..).zip(same_name()) {
            for &(_, part, code) in uses {
                *(if code < TEXT {
                    &mut by_integer[code as usize]
                } else {
                    &mut by_text[part][(code - TEXT) as usize]
                }) = node;
            }
        }
        Nodes::from_distinct(same_name().map(|uses| &uses[0].0))
    };
    parts.par_iter_mut().zip(&by_text).for_each(|(part, by_text)| {
        for code in part.pairs.as_flattened_mut() {
            *code = if *code < TEXT { by_integer[*code as usize] } else { by_text[(*code - TEXT) as usize] };
        }
    });
    let pairs = parts.into_iter().map(|part| part.pairs).reduce(|mut all, more| {
        all.extend(more);
        all
    });
    (nodes, pairs.unwrap_or_default())
}

/// An integer's sign and significant digits, however many there are.
fn digits(name: &str) -> Option<(bool, &str)> {
    let digits = name.strip_prefix(['-', '+']).unwrap_or(name);
    let valid = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    valid.then(|| (name.starts_with('-'), digits.trim_start_matches('0')))
}

fn by_value(a: &str, b: &str) -> Ordering {
    let [(a_negative, x), (b_negative, y)] = [a, b].map(|name| digits(name).unwrap_or_default());
    let size = (x.len(), x).cmp(&(y.len(), y));
    b_negative.cmp(&a_negative).then(if a_negative { size.reverse() } else { size }).then_with(|| a.cmp(b))
}
