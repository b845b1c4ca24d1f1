//! From the names in an edge list to sorted nodes, without hashing the integers that most files use.
//!
//! 1. Each part of the file, on a thread of its own, turns its names into codes. A small integer is its own code, and
//!    any other name gets the next code in the part's hash table.
//! 2. The names of all parts are sorted, which numbers the nodes.
//! 3. Each part replaces its codes by those numbers.

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::data::table::name_order;
use crate::error::Result;
use crate::graph::Nodes;
use crate::io::files::budget::Budget;

/// Codes below this are the integers themselves. Those from here on count a part's other names.
const FIRST_TEXT_CODE: u32 = 1 << 31;
/// A name takes at least a digit and a separator, which bounds the number of nodes in a file.
const LEAST_BYTES_PER_NAME: usize = 2;
/// Integers up to here are their own codes even in a tiny file. Their table takes only a few pages of memory.
const ALWAYS_SMALL: usize = 4096;
/// One more digit than any code has. Stopping there keeps a longer number from overflowing.
const MOST_DIGITS: usize = 11;

/// An estimate of the memory for a name that is text: in a hash table that has just grown, or there and in the list that
/// is sorted.
const BYTES_PER_TEXT: usize = 112;
/// The same for each integer up to the largest, which has a flag and a node.
const BYTES_PER_INTEGER: usize = 5;
/// The same for the name of a node that is an integer.
const BYTES_PER_NUMBERED_NODE: usize = 20;

/// The names that one part of a file uses.
pub(super) struct Names<'a> {
    /// Integers from here on count as text, which keeps their table linear in the file's size.
    integer_limit: u64,
    text_codes: HashMap<Cow<'a, str>, u32>,
    /// The edges, as codes.
    pub pairs: Vec<[u32; 2]>,
}

impl<'a> Names<'a> {
    /// No names yet. Integers from the limit on count as text.
    pub fn new(integer_limit: usize) -> Self {
        let integer_limit = integer_limit.min(FIRST_TEXT_CODE as usize) as u64;
        Self { integer_limit, text_codes: HashMap::default(), pairs: Vec::new() }
    }

    /// The limit that suits a file of this size.
    pub fn integer_limit_for(file_bytes: usize) -> usize {
        file_bytes / LEAST_BYTES_PER_NAME + ALWAYS_SMALL
    }

    /// An estimate of the memory for the names that are text, without their letters.
    #[inline]
    pub fn text_bytes(&self) -> usize {
        BYTES_PER_TEXT * self.text_codes.len()
    }

    /// The code of a name, which is new if the name is.
    #[inline]
    pub fn code(&mut self, name: Cow<'a, str>) -> u32 {
        match self.leading_integer(name.as_bytes()) {
            Some((number, length)) if length == name.len() => number,
            _ => {
                let next = FIRST_TEXT_CODE + self.text_codes.len() as u32;
                *self.text_codes.entry(name).or_insert(next)
            }
        }
    }

    /// The code and length of the integer that `text` starts with, if that is in its one plain
    /// spelling: not `007` and not `+7`.
    #[inline]
    pub fn leading_integer(&self, text: &[u8]) -> Option<(u32, usize)> {
        let mut number = 0u64;
        let mut length = 0;
        while length < MOST_DIGITS
            && let Some(&byte) = text.get(length)
            && byte.is_ascii_digit()
        {
            number = 10 * number + u64::from(byte - b'0');
            length += 1;
        }
        let is_plain = length == 1 || (length > 1 && text[0] != b'0');
        (is_plain && number < self.integer_limit).then_some((number as u32, length))
    }
}

/// A name as one part knows it.
struct CodedName<'a> {
    name: Cow<'a, str>,
    /// It does not matter for an integer, which has the same code in all parts.
    part: usize,
    code: u32,
}

/// The node that each code stands for.
pub(super) struct NodeOfCode {
    integers: Vec<u32>,
    /// A table for each part, from [`FIRST_TEXT_CODE`] on.
    texts: Vec<Vec<u32>>,
}

/// The nodes of all parts, sorted, and the edges in terms of them.
pub(super) fn number_nodes(mut parts: Vec<Names<'_>>, budget: &Budget) -> Result<(Nodes, Vec<[u32; 2]>)> {
    let integers = used_integers(&parts, budget)?;
    let (nodes, node_of_code) = nodes_of(&mut parts, integers, budget)?;
    parts.par_iter_mut().enumerate().for_each(|(index, part)| node_of_code.renumber(index, &mut part.pairs));
    // The first part's pairs are extended in place, which saves copying them.
    let mut parts = parts.into_iter();
    let mut pairs = parts.next().map(|part| part.pairs).unwrap_or_default();
    for part in parts {
        pairs.extend(part.pairs);
    }
    Ok((nodes, pairs))
}

/// The nodes that the texts of all `parts` and these `integers` name, and the node of each code.
fn nodes_of(parts: &mut [Names<'_>], integers: Vec<u32>, budget: &Budget) -> Result<(Nodes, NodeOfCode)> {
    let mut node_of_code = NodeOfCode {
        integers: vec![0; integers.last().map_or(0, |&largest| largest as usize + 1)],
        texts: parts.iter().map(|part| vec![0; part.text_codes.len()]).collect(),
    };
    let nodes = if parts.iter().all(|part| part.text_codes.is_empty()) {
        budget.spend(integers.len(), BYTES_PER_NUMBERED_NODE)?;
        for (node, &code) in (0..).zip(&integers) {
            node_of_code.integers[code as usize] = node;
        }
        Nodes::of_integers(integers.into_iter())
    } else {
        budget.spend(integers.len(), BYTES_PER_TEXT)?;
        sort_names(take_names(parts, &integers), &mut node_of_code)
    };
    Ok((nodes, node_of_code))
}

impl NodeOfCode {
    /// Replaces the codes in the `pairs` of this `part` by their nodes.
    pub fn renumber(&self, part: usize, pairs: &mut [[u32; 2]]) {
        for code in pairs.as_flattened_mut() {
            *code = if *code < FIRST_TEXT_CODE {
                self.integers[*code as usize]
            } else {
                self.texts[part][(*code - FIRST_TEXT_CODE) as usize]
            };
        }
    }
}

/// The names of a file that is read in pieces. All pieces share these codes, as if they were one part.
pub(super) struct AllNames {
    names: Names<'static>,
    /// A bit for each integer up to the largest, which says whether it is a name.
    used_integers: Vec<u64>,
}

impl AllNames {
    pub fn new(integer_limit: usize) -> Self {
        Self { names: Names::new(integer_limit), used_integers: Vec::new() }
    }

    /// Takes in the names of a `part`, and returns its edges in the shared codes.
    pub fn take(&mut self, part: Names<'_>, budget: &Budget) -> Result<Vec<[u32; 2]>> {
        let mut shared_codes = vec![0; part.text_codes.len()];
        for (name, code) in part.text_codes {
            shared_codes[(code - FIRST_TEXT_CODE) as usize] = match self.names.text_codes.get(&*name) {
                Some(&known) => known,
                None => {
                    budget.spend(1, BYTES_PER_TEXT + 2 * name.len())?;
                    self.names.code(name.into_owned().into())
                }
            };
        }
        let mut pairs = part.pairs;
        for code in pairs.as_flattened_mut() {
            if *code >= FIRST_TEXT_CODE {
                *code = shared_codes[(*code - FIRST_TEXT_CODE) as usize];
                continue;
            }
            let word = (*code / u64::BITS) as usize;
            if word >= self.used_integers.len() {
                self.used_integers.resize(word + 1, 0);
            }
            self.used_integers[word] |= 1 << (*code % u64::BITS);
        }
        Ok(pairs)
    }

    /// The nodes, sorted, and the node of each code, as that of part 0.
    pub fn into_nodes(self, budget: &Budget) -> Result<(Nodes, NodeOfCode)> {
        let end = self.used_integers.len() * u64::BITS as usize;
        budget.spend(end, BYTES_PER_INTEGER)?;
        let is_used =
            |&code: &u32| self.used_integers[(code / u64::BITS) as usize] >> (code % u64::BITS) & 1 == 1;
        let integers = (0..end as u32).filter(is_used).collect();
        nodes_of(&mut [self.names], integers, budget)
    }
}

/// The integers that are their own codes in any part, in increasing order.
fn used_integers(parts: &[Names<'_>], budget: &Budget) -> Result<Vec<u32>> {
    let all_codes = || parts.par_iter().flat_map_iter(|part| part.pairs.as_flattened());
    let integer_codes = || all_codes().filter(|&&code| code < FIRST_TEXT_CODE);
    let end = integer_codes().max().map_or(0, |largest| largest + 1);
    budget.spend(end as usize, BYTES_PER_INTEGER)?;
    let is_used: Vec<AtomicBool> = (0..end).map(|_| AtomicBool::new(false)).collect();
    integer_codes().for_each(|&code| {
        let flag = &is_used[code as usize];
        // Reading before writing keeps the threads from taking cache lines from each other.
        if !flag.load(Relaxed) {
            flag.store(true, Relaxed);
        }
    });
    Ok((0..end).filter(|&code| is_used[code as usize].load(Relaxed)).collect())
}

/// Moves the text names out of all parts, and adds the `integers` as text.
fn take_names<'a>(parts: &mut [Names<'a>], integers: &[u32]) -> Vec<CodedName<'a>> {
    let mut names = Vec::new();
    for (part, names_of_part) in parts.iter_mut().enumerate() {
        let text_codes = std::mem::take(&mut names_of_part.text_codes);
        names.extend(text_codes.into_iter().map(|(name, code)| CodedName { name, part, code }));
    }
    names.extend(integers.iter().map(|&code| CodedName { name: code.to_string().into(), part: 0, code }));
    names
}

/// Sorts the names into nodes, and records the node of each code. Several parts may have the same name.
fn sort_names(mut names: Vec<CodedName<'_>>, node_of_code: &mut NodeOfCode) -> Nodes {
    let compare = name_order::comparison(names.iter().map(|coded| &*coded.name));
    names.par_sort_unstable_by(|a, b| compare(&a.name, &b.name));
    let groups = || names.chunk_by(|a, b| a.name == b.name);
    for (node, same_name) in (0..).zip(groups()) {
        for &CodedName { part, code, .. } in same_name {
            if code < FIRST_TEXT_CODE {
                node_of_code.integers[code as usize] = node;
            } else {
                node_of_code.texts[part][(code - FIRST_TEXT_CODE) as usize] = node;
            }
        }
    }
    Nodes::from_distinct(groups().map(|same_name| &same_name[0].name))
}
