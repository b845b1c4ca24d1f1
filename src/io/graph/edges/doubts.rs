//! Names are compared exactly. This finds those that were probably not meant as different nodes.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::error::{listed, quoted};
use crate::graph::Nodes;
use crate::io::text::{Source, plain_number};
use crate::note::Note;

pub(super) fn about(nodes: &Nodes, source: &Source) -> Option<Note> {
    let is_integer =
        |name: &str| name.strip_prefix('-').unwrap_or(name).bytes().all(|byte| byte.is_ascii_digit());
    let others: Vec<&str> = nodes.iter().filter(|name| !is_integer(name)).collect();
    let warning = |name: &str, message: String| source.warning(source.text.find(name).unwrap_or(0), message);
    let first = others.first()?;
    let mut seen: HashMap<String, &str> =
        nodes.iter().filter(|name| is_integer(name)).map(|name| (name.into(), name)).collect();
    if let Some((earlier, name)) =
        others.iter().find_map(|&name| Some((seen.insert(likeness(name), name)?, name)))
    {
        let message = format!(
            "{} and {} are different nodes; spell them alike if they are one",
            quoted(earlier),
            quoted(name)
        );
        return Some(warning(name, message));
    }
    (20 * others.len() <= nodes.len()).then(|| {
        warning(
            first,
            format!(
                "the nodes are integers, except for {}; remove such rows if they are not edges",
                listed(&others)
            ),
        )
    })
}

/// What is left of a name without letter case, Unicode's equivalent forms, or a float's `.0`.
fn likeness(name: &str) -> String {
    match plain_number(name) {
        Some(value) if value.fract() == 0.0 && value.abs() < 1e15 && name.contains(['.', '+']) => {
            value.to_string()
        }
        _ if name.is_ascii() => name.trim_end_matches('.').to_ascii_lowercase(),
        _ => name.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect(),
    }
}
