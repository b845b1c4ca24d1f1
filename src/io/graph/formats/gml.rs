//! GML: keys with values, which are numbers, texts in quotes, or lists of more keys in brackets.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

use super::collector::Collector;
use super::{DEPTH, has_weights};
use crate::data::Attributes;
use crate::error::{Error, Result, quoted};
use crate::graph::Graph;
use crate::io::GraphOptions;
use crate::io::graph::draft::Draft;
use crate::io::text::{Source, plain_number};
use crate::note::Note;

pub(super) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let (mut graph, mut rest, mut found) = (Collector::new(options), source.text.as_str(), false);
    graph.named_by = Some("label");
    // The keys of the open lists, and what the open node or edge holds.
    let (mut path, mut entries) = (Vec::<&str>::new(), Vec::<(Cow<'_, str>, &str)>::new());
    while let Some(key) = token(&mut rest) {
        let fault = |message: String| source.error_in(key, message);
        if key == "]" {
            let closed = path.pop().ok_or_else(|| fault("this ] closes no list".into()))?;
            if let (["graph"], "node" | "edge") = (&path[..], closed) {
                element(&mut graph, closed, &entries).map_err(|message| source.error_in(closed, message))?;
                entries.clear();
            }
            continue;
        }
        if !key.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_') {
            return Err(fault(format!("{} stands where GML needs a key", quoted(key))));
        }
        let value = token(&mut rest)
            .filter(|value| *value != "]" && (!value.starts_with('"') || value[1..].ends_with('"')));
        match (
            &path[..],
            key,
            value.ok_or_else(|| {
                fault(format!("{} has no whole value; the file may be cut short", quoted(key)))
            })?,
        ) {
            ([], "graph", "[") if std::mem::replace(&mut found, true) => {
                notes.push(source.warning(source.offset(key), "only the file's first graph is read"));
                break;
            }
            (_, _, "[") if path.len() == DEPTH || key.len() > 256 => {
                return Err(fault(format!("lists are nested more than {DEPTH} deep, or a key is too long")));
            }
            (_, _, "[") => path.push(key),
            (["graph"], "directed", value) => graph.directed = value.trim_matches('"') == "1",
            (["graph", "node" | "edge"], _, value) => entries.push((key.into(), value)),
            (["graph", "node", inner], _, value) => entries.push((format!("{inner}.{key}").into(), value)),
            _ => {}
        }
    }
    match path.last() {
        Some(open) => Err(source
            .error_in(open, format!("the list {} is never closed; the file is cut short", quoted(open)))),
        None if !found => Err(Error::input(
            &source.path,
            "there is no list \"graph\", so this is not GML; --from names the format",
        )),
        None => graph.finish(source, notes),
    }
}

fn token<'a>(rest: &mut &'a str) -> Option<&'a str> {
    loop {
        *rest = rest.trim_ascii_start();
        let bytes = rest.as_bytes();
        let length = match bytes.first()? {
            b'#' => memchr::memchr2(b'\n', b'\r', bytes),
            b'[' | b']' => Some(1),
            b'"' => memchr::memchr(b'"', &bytes[1..]).map(|end| end + 2),
            _ => bytes.iter().position(|byte| byte.is_ascii_whitespace() || b"[]\"".contains(byte)),
        };
        let token;
        (token, *rest) = rest.split_at(length.unwrap_or(bytes.len()));
        if !token.starts_with('#') {
            return Some(token);
        }
    }
}

fn text(value: &str) -> Cow<'_, str> {
    value
        .strip_prefix('"')
        .map_or(value.into(), |inside| html_escape::decode_html_entities(&inside[..inside.len() - 1]))
}

fn element(graph: &mut Collector<'_>, kind: &str, entries: &[(Cow<'_, str>, &str)]) -> Result<(), String> {
    let own = |key: &str| {
        entries
            .iter()
            .find(|entry| entry.0 == key)
            .map(|entry| text(entry.1))
            .ok_or_else(|| format!("this {kind} has no {key}"))
    };
    let others = |taken: &'static [&str]| entries.iter().filter(move |entry| !taken.contains(&&*entry.0));
    if kind == "edge" {
        graph.edge(&own("source")?, &own("target")?, None);
        return others(&["source", "target", "id", "key"])
            .try_for_each(|(key, value)| graph.describe_edge(key, &text(value)));
    }
    let (node, all) = (graph.node(&own("id")?)?, Vec::from_iter(others(&["id"])));
    // NetworkX writes a list as a key that is repeated.
    for run in all.chunk_by(|a, b| a.0 == b.0) {
        match run {
            [(key, value)] => graph.attributes.set(node, key, &text(value)),
            _ => run.iter().enumerate().for_each(|(k, (key, value))| {
                graph.attributes.set(node, &format!("{key}.{k}"), &text(value))
            }),
        }
    }
    Ok(())
}

pub(super) fn write(to: &mut dyn Write, graph: &Graph, attributes: &Attributes) -> io::Result<()> {
    writeln!(to, "graph [\n  directed {}", u8::from(graph.is_directed()))?;
    let key = |name: &str| match name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_") {
        key if key == "id"
            || key == "label"
            || !key.starts_with(|letter: char| letter.is_ascii_alphabetic()) =>
        {
            format!("node_{key}")
        }
        key => key,
    };
    let columns = attributes.columns(graph.node_count());
    for (i, name) in graph.nodes().iter().enumerate() {
        writeln!(to, "  node [\n    id {i}\n    label {}", string(name))?;
        for (column, value) in columns.iter().filter_map(|column| Some((column, column.cells[i]?))) {
            let value =
                plain_number(value).filter(|_| column.is_numeric).map_or_else(|| string(value), number);
            writeln!(to, "    {} {value}", key(column.name))?;
        }
        writeln!(to, "  ]")?;
    }
    let weighted = has_weights(graph);
    for (i, j, weight) in graph.edges() {
        let weight = if weighted { format!("\n    weight {}", number(weight)) } else { String::new() };
        writeln!(to, "  edge [\n    source {i}\n    target {j}{weight}\n  ]")?;
    }
    writeln!(to, "]")
}

/// An integer has 32 bits, and any other number needs its point.
fn number(value: f64) -> String {
    match format!("{value:?}") {
        _ if f64::from(value as i32) == value => (value as i32).to_string(),
        digits if digits.contains('.') => digits,
        digits => digits.replace('e', ".0e"),
    }
}

/// GML is ASCII, with entities for the rest.
fn string(text: &str) -> String {
    let mut out = String::from('"');
    for letter in text.chars() {
        match letter {
            ' '..='~' if !"\"&".contains(letter) => out.push(letter),
            _ => _ = write!(out, "&#{};", u32::from(letter)),
        }
    }
    out + "\""
}
