//! The first line of a file from the KONECT collection, such as `% bip unweighted`.

use crate::io::text::Source;

/// How KONECT's words for the weights end: `unweighted`, `posweighted`, `multisigned` and so on.
const WEIGHT_WORD_ENDINGS: [&str; 4] = ["weighted", "signed", "positive", "dynamic"];

/// What the first line says about the edges.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// `asym`
    Directed,
    /// `bip`. Each of the two sides numbers its nodes from 1.
    Bipartite,
}

/// The kind of graph that the file declares. An undirected one (`sym`) needs no special care, and gives nothing.
pub(super) fn kind(source: &Source) -> Option<Kind> {
    let mut words = source.line_at(0).strip_prefix('%')?.split_whitespace();
    let kind = match words.next()? {
        "asym" => Kind::Directed,
        "bip" => Kind::Bipartite,
        _ => return None,
    };
    // At most a word for the weights follows. Anything else makes the line an ordinary comment.
    let describes_weights = |word: &str| WEIGHT_WORD_ENDINGS.iter().any(|ending| word.ends_with(ending));
    let is_declaration = words.next().is_none_or(describes_weights) && words.next().is_none();
    is_declaration.then_some(kind)
}
