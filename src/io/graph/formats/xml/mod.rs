//! The two XML formats, GraphML and GEXF, and what they share.

pub(super) mod gexf;
pub(super) mod graphml;
mod keys;
mod walk;

use std::borrow::Cow;

use foldhash::HashSet;
use quick_xml::escape;

use crate::data::Column;
use crate::error::quoted;
use crate::graph::Graph;
use crate::io::graph::formats::is_long_integer;

/// The most bytes in the name of an attribute or in a default weight. A judgement: they are read again for each use.
const MOST_DECLARED_BYTES: usize = 1024;

/// The attribute that holds the edges' weights, with the value that a file declares for edges that lack it.
struct DefaultWeight {
    name: String,
    value: String,
}

/// A name or a default weight that a file declares, unless it is too long.
fn declared(text: &str) -> Result<String, String> {
    if text.trim().len() > MOST_DECLARED_BYTES {
        return Err(format!("{} is longer than {MOST_DECLARED_BYTES} bytes; shorten it", quoted(text)));
    }
    Ok(text.trim().into())
}

/// Whether a `word` for the direction is one of those for an arc, or for an edge. Any other is an error.
fn means_arc(word: &str, for_arc: &[&str], for_edge: &[&str]) -> Result<bool, String> {
    let is_among = |words: &[&str]| words.iter().any(|known| word.trim().eq_ignore_ascii_case(known));
    if is_among(for_arc) || is_among(for_edge) {
        return Ok(is_among(for_arc));
    }
    Err(format!("the direction {} is neither {} nor {}", quoted(word), for_arc[0], for_edge[0]))
}

/// The attribute for a part of a node's drawing, such as `x`. It gives way to one that the file declares by that name.
fn drawing_attribute(name: &'static str, declared_names: &HashSet<String>) -> Cow<'static, str> {
    if declared_names.contains(name) { format!("graphics.{name}").into() } else { name.into() }
}

/// A text as it stands inside an element or between an attribute's quotes.
///
/// Tabs and line breaks are escaped too, since a reader would turn them into spaces. XML cannot hold the other
/// control characters, which become Unicode's replacement character.
fn escaped(text: &str) -> Cow<'_, str> {
    let is_control = |letter: char| letter < ' ';
    let text = escape::escape(text);
    if !text.contains(is_control) {
        return text;
    }
    let text = text.replace('\n', "&#10;").replace('\r', "&#13;").replace('\t', "&#9;");
    text.replace(is_control, "\u{fffd}").into()
}

/// The name that both formats have for an attribute's type.
fn type_name(column: &Column<'_>) -> &'static str {
    if !column.is_numeric {
        "string"
    } else if column.cells.iter().flatten().all(|cell| cell.parse::<i64>().is_ok()) {
        "long"
    } else if column.cells.iter().flatten().any(|cell| is_long_integer(cell)) {
        // A reader would round it to a double.
        "string"
    } else {
        "double"
    }
}

/// The word that both formats have for the kind of a graph's edges.
fn edge_kind(graph: &Graph) -> &'static str {
    if graph.is_directed() { "directed" } else { "undirected" }
}
