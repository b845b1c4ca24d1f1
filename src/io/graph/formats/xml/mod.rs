//! The two XML formats, GraphML and GEXF, and what they share.

pub(super) mod gexf;
pub(super) mod graphml;
mod walk;

use std::borrow::Cow;

use quick_xml::escape;

use crate::data::Column;
use crate::graph::Graph;

/// The attribute that holds the edges' weights, with the value that a file declares for edges that lack it.
struct DefaultWeight {
    name: String,
    value: String,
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
    } else {
        "double"
    }
}

/// The word that both formats have for the kind of a graph's edges.
fn edge_kind(graph: &Graph) -> &'static str {
    if graph.is_directed() { "directed" } else { "undirected" }
}
