//! The usual names of columns. Letter case and punctuation do not count, and each list is in order of preference.

const SOURCES: &[&str] =
    &["source", "from", "src", "node1", "id1", "nodea", "vertex1", "sender", "origin", "start"];
const TARGETS: &[&str] = &[
    "target",
    "to",
    "dst",
    "dest",
    "node2",
    "id2",
    "nodeb",
    "vertex2",
    "receiver",
    "recipient",
    "destination",
    "sink",
    "end",
];
/// What may follow the name of a source or a target, as in `source_id`.
const END_SUFFIXES: &[&str] = &["", "id", "node", "nodeid", "name"];
const WEIGHTS: &[&str] = &["weight", "weights", "edgeweight", "value", "count"];

/// Names of a column that identifies the rows.
pub(crate) const IDENTIFIERS: &[&str] = &["node", "id", "name", "nodeid"];
/// Places where things are measured. A column with such a name identifies the rows too.
const PLACES: &[&str] = &["station", "sensor", "site", "point"];

/// A column's name without its letter case and punctuation: `Node_1` is `node1`.
pub(crate) fn folded(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The column whose heading comes earliest among `names`, which are [`folded`].
pub(crate) fn find_heading(header: &[impl AsRef<str>], names: &[&str]) -> Option<usize> {
    find_with_suffix(&all_folded(header), names, &[""])
}

/// The column with a usual name for an edge's source.
pub(crate) fn find_source(header: &[impl AsRef<str>]) -> Option<usize> {
    find_with_suffix(&all_folded(header), SOURCES, END_SUFFIXES)
}

/// The column with a usual name for an edge's target.
pub(crate) fn find_target(header: &[impl AsRef<str>]) -> Option<usize> {
    find_with_suffix(&all_folded(header), TARGETS, END_SUFFIXES)
}

/// The column with a usual name for an edge's weight.
pub(crate) fn find_weight(header: &[impl AsRef<str>]) -> Option<usize> {
    find_heading(header, WEIGHTS)
}

/// Whether a heading names a place of measurement, such as `station` or `Sensor ID`.
pub(crate) fn is_place(heading: &str) -> bool {
    PLACES.contains(&folded(heading).trim_end_matches("id"))
}

fn all_folded(header: &[impl AsRef<str>]) -> Vec<String> {
    header.iter().map(|heading| folded(heading.as_ref())).collect()
}

/// The column that has the earliest of `names`, followed by the earliest of `suffixes`.
fn find_with_suffix(folded_header: &[String], names: &[&str], suffixes: &[&str]) -> Option<usize> {
    for &name in names {
        for &suffix in suffixes {
            let column = folded_header.iter().position(|heading| heading.strip_prefix(name) == Some(suffix));
            if column.is_some() {
                return column;
            }
        }
    }
    None
}
