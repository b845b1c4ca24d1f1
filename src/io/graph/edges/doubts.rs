//! Names are compared exactly. This finds those that were probably not meant as different nodes.

use foldhash::HashMap;

use crate::error::{Result, file_name, listed, quoted};
use crate::graph::Nodes;
use crate::io::text::{Source, normal_form};
use crate::note::Note;

/// Words among integers are suspect if they are at most one in this many nodes. A judgement.
const NODES_PER_STRAY_WORD: usize = 20;

/// An estimate of the memory for a name in the table of normal forms. It mostly takes the place of the parser's table.
const BYTES_PER_NAME: usize = 48;

/// A warning about two names that are nearly the same, or else about a few words among integers.
pub(super) fn about_names(nodes: &Nodes, source: &Source) -> Result<Option<Note>> {
    let words: Vec<&str> = nodes.iter().filter(|name| !is_integer(name)).collect();
    if words.is_empty() {
        return Ok(None);
    }
    // The source may be only the first piece of the file.
    let warning = |name: &str, message: String| match source.text.find(name) {
        Some(at) => source.warning(at, message),
        None => Note::warning(format!("{}: {message}", file_name(&source.path))),
    };
    let about_pair = |other: &str, word: &str| {
        let both = format!("{} and {}", quoted(other), quoted(word));
        warning(word, format!("{both} are different nodes; spell them alike if they are one"))
    };

    source.budget.spend(words.len(), BYTES_PER_NAME)?;
    let mut meter = source.budget.meter();
    let mut letters = 0;
    let mut by_normal_form: HashMap<String, &str> = HashMap::default();
    for &word in &words {
        let normal = normal_form(word);
        letters += word.len() + normal.len();
        meter.reach(letters)?;
        if let Some(earlier) = by_normal_form.insert(normal, word) {
            return Ok(Some(about_pair(earlier, word)));
        }
    }
    // An integer is its own normal form.
    for integer in nodes.iter().filter(|name| is_integer(name)) {
        if let Some(word) = by_normal_form.get(integer) {
            return Ok(Some(about_pair(integer, word)));
        }
    }

    if words.len() == nodes.len() && words.iter().all(|word| word.strip_suffix(".0").is_some_and(is_integer))
    {
        let message = format!(
            "the nodes are named like {}, which is text and sorts as text; save them as integers",
            quoted(words[0])
        );
        return Ok(Some(warning(words[0], message)));
    }
    if NODES_PER_STRAY_WORD * words.len() > nodes.len() {
        return Ok(None);
    }
    let strays = listed(&words);
    let message =
        format!("the nodes are integers, except for {strays}; remove such rows if they are not edges");
    Ok(Some(warning(words[0], message)))
}

fn is_integer(name: &str) -> bool {
    let digits = name.strip_prefix('-').unwrap_or(name);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}
