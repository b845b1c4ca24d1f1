//! Node-link JSON: `nodes` with an `id` each, and `links` or `edges` with a `source` and a `target`.
//!
//! Values are kept as the file spells them, or *raw*. So a number keeps its digits, and an error can name its line.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::collector::Collector;
use super::{has_weights, is_long_integer};
use crate::data::{Attributes, Column};
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::io::GraphOptions;
use crate::io::files::budget::check_value;
use crate::io::graph::draft::Draft;
use crate::io::text::{Source, plain_number};
use crate::note::Note;

/// An estimate of the memory for a node or a link, which has room for four fields from the start, and for each field.
const BYTES_PER_OBJECT: usize = 128;
const BYTES_PER_FIELD: usize = 48;
/// The same for each byte of a list or an object that is parsed into a tree. `{"a":0}` takes 632 bytes.
const TREE_BYTES_PER_BYTE: usize = 96;

/// The parts of a document that are read.
#[derive(Default, Deserialize)]
pub(in crate::io) struct File<'a> {
    #[serde(default)]
    directed: bool,
    #[serde(borrow, default)]
    nodes: Vec<Object<'a>>,
    #[serde(borrow, alias = "edges")]
    pub links: Vec<Object<'a>>,
}

impl<'a> File<'a> {
    /// Parses a whole document, or a bare list of links.
    pub fn parse(source: &'a Source) -> Result<Self> {
        source.budget.spend(source.occurrences(b'{'), BYTES_PER_OBJECT)?;
        source.budget.spend(source.occurrences(b':'), BYTES_PER_FIELD)?;
        let file = if source.text.trim_start().starts_with('[') {
            serde_json::from_str(&source.text).map(|links| Self { links, ..Self::default() })
        } else {
            serde_json::from_str(&source.text)
        };
        file.map_err(|error| {
            let cause = if error.is_data() {
                "this is not node-link JSON"
            } else if stops_at_non_finite(source, &error) {
                "JSON has no NaN or Infinity, though Python writes them; write null in their place"
            } else {
                "the JSON is damaged or cut short"
            };
            Error::input(&source.path, format!("{cause} ({error})"))
        })
    }

    /// Whether the links call their ends by strings, as far as the first one shows.
    fn links_use_strings(&self) -> bool {
        self.links.first().is_none_or(|link| link.get("source").is_some_and(is_string))
    }

    /// Whether a number in a link is a node's position, as in D3 and early NetworkX. It is if all the nodes' ids
    /// are strings that no number could mean.
    fn links_use_positions(&self) -> bool {
        let is_word = |id: &str| is_string(id) && id[1..id.len() - 1].parse::<usize>().is_err();
        self.nodes.iter().all(|node| node.get("id").is_some_and(is_word))
    }
}

/// Whether the parser's `error` is at one of Python's words for a number that is not finite.
fn stops_at_non_finite(source: &Source, error: &serde_json::Error) -> bool {
    let line = source.text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    rest.starts_with("NaN") || rest.starts_with("Infinity")
}

/// A node or a link: its keys and raw values, in the file's order.
pub(in crate::io) struct Object<'a>(Vec<(Key<'a>, &'a RawValue)>);

/// An object's key. Serde only borrows a `Cow` from the text if it is a field with this attribute.
#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Object<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor)
    }
}

struct ObjectVisitor;

impl<'de> Visitor<'de> for ObjectVisitor {
    type Value = Object<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object<'de>, A::Error> {
        let mut fields = Vec::new();
        while let Some(field) = map.next_entry()? {
            fields.push(field);
        }
        Ok(Object(fields))
    }
}

impl<'a> Object<'a> {
    /// The raw value of a key, unless it is absent or `null`.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        let (_, raw) = self.fields().find(|&(name, _)| name == key)?;
        Some(raw)
    }

    /// The keys and their raw values, without those that are `null`.
    fn fields(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.0.iter().map(|(Key(key), raw)| (&**key, raw.get())).filter(|&(_, raw)| raw != "null")
    }
}

/// Reads the graph of a document.
pub(super) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let file = File::parse(source)?;
    let mut graph = Collector::new(source, options);
    graph.directed = file.directed;
    graph.allows_undeclared_nodes = file.nodes.is_empty();
    let ids = add_nodes(source, &file, &mut graph)?;
    add_links(source, &file, &ids, &mut graph)?;
    graph.finish(notes)
}

/// Declares the file's nodes, and returns their ids in order.
///
/// A node without an `id` is called by its `name` if the links use strings, and else by its position.
fn add_nodes<'a>(source: &Source, file: &File<'a>, graph: &mut Collector<'_>) -> Result<Vec<Cow<'a, str>>> {
    let names_are_ids = file.links_use_strings();
    let mut ids = Vec::new();
    for (position, object) in file.nodes.iter().enumerate() {
        let mut raw_id = object.get("id");
        if raw_id.is_none() && names_are_ids {
            raw_id = object.get("name");
        }
        let id = match raw_id {
            Some(raw) => text_of(source, raw)?,
            None => {
                graph.name_attribute = Some("name");
                position.to_string().into()
            }
        };
        let node = graph
            .declare_node(&id)
            .map_err(|message| source.error_in(raw_id.unwrap_or_default(), message))?;
        set_attributes(source, object, node, graph)?;
        ids.push(id);
        graph.check_memory()?;
    }
    Ok(ids)
}

/// Makes attributes of a node's other keys. The items of a list become `key.0`, `key.1` and so on.
fn set_attributes(source: &Source, object: &Object<'_>, node: u32, graph: &mut Collector<'_>) -> Result<()> {
    for (key, raw) in object.fields().filter(|&(key, _)| key != "id") {
        if !raw.starts_with('[') {
            graph.attributes.set(node, key, &text_of(source, raw)?);
            graph.check_memory()?;
            continue;
        }
        graph.check_size(raw)?;
        // An item takes at least two bytes.
        source.budget.check(raw.len() / 2, size_of::<&RawValue>())?;
        for (k, item) in parse::<Vec<&RawValue>>(source, raw)?.into_iter().enumerate() {
            graph.attributes.set(node, &format!("{key}.{k}"), &text_of(source, item.get())?);
            graph.check_memory()?;
        }
    }
    Ok(())
}

/// Adds the file's links as edges between the nodes with these `ids`.
fn add_links(
    source: &Source,
    file: &File<'_>,
    ids: &[Cow<'_, str>],
    graph: &mut Collector<'_>,
) -> Result<()> {
    let uses_positions = file.links_use_positions();
    for (number, link) in file.links.iter().enumerate() {
        let id_at = |end: &str| {
            let raw = link
                .get(end)
                .ok_or_else(|| Error::input(&source.path, format!("link {number} has no {end}")))?;
            match raw.parse::<usize>() {
                Ok(position) if uses_positions && position < ids.len() => Ok(Cow::Borrowed(&*ids[position])),
                _ => text_of(source, raw),
            }
        };
        graph.add_edge(&id_at("source")?, &id_at("target")?, None);
        for (key, raw) in link.fields() {
            if !matches!(key, "source" | "target" | "key" | "id") {
                // Any other attribute is only listed by its name.
                let value = if graph.may_be_weight(key) { text_of(source, raw)? } else { "".into() };
                graph.set_edge_attribute(key, &value).map_err(|message| source.error_in(raw, message))?;
            }
        }
        graph.check_memory()?;
    }
    Ok(())
}

fn is_string(raw: &str) -> bool {
    raw.starts_with('"')
}

/// A raw value as plain text: a string without its quotes and escapes, and anything else as JSON.
fn text_of<'a>(source: &Source, raw: &'a str) -> Result<Cow<'a, str>> {
    check_value(raw).map_err(|message| source.error_in(raw, message))?;
    if is_string(raw) && !raw.contains('\\') {
        Ok(raw[1..raw.len() - 1].into())
    } else if is_string(raw) {
        Ok(parse::<String>(source, raw)?.into())
    } else if raw.starts_with(['[', '{']) {
        // Writing it anew makes the spacing the same wherever it stands for a node.
        source.budget.check(raw.len(), TREE_BYTES_PER_BYTE)?;
        Ok(parse::<Value>(source, raw)?.to_string().into())
    } else {
        Ok(raw.into())
    }
}

fn parse<'a, T: Deserialize<'a>>(source: &Source, raw: &'a str) -> Result<T> {
    serde_json::from_str(raw)
        .map_err(|error| source.error_in(raw, format!("a value cannot be read ({error})")))
}

/// Writes a graph, with the nodes' names as their ids. The list is called `edges`, as NetworkX has it since 3.6.
pub(super) fn write(to: &mut dyn Write, graph: &Graph, attributes: &Attributes) -> io::Result<()> {
    let names_are_integers = graph.nodes().iter().all(|name| as_integer(name).is_some());
    let id = |node: usize| {
        let name = graph.nodes().name(node);
        if names_are_integers { json!(as_integer(name)) } else { json!(name) }
    };
    let comma_before = |item: usize| if item == 0 { "" } else { "," };

    write!(to, r#"{{"directed": {}, "multigraph": false, "graph": {{}}, "nodes": ["#, graph.is_directed())?;
    let columns = attributes.columns(graph.node_count());
    for i in 0..graph.node_count() {
        write!(to, "{}\n  {{\"id\": {}", comma_before(i), id(i))?;
        for column in &columns {
            let Some(cell) = column.cells[i] else { continue };
            let key = if column.name == "id" { "node_id" } else { column.name };
            write!(to, ", {}: {}", json!(key), cell_value(column, cell))?;
        }
        write!(to, "}}")?;
    }

    write!(to, "\n], \"edges\": [")?;
    let weighted = has_weights(graph);
    for (number, (i, j, weight)) in graph.edges().enumerate() {
        write!(to, "{}\n  {{\"source\": {}, \"target\": {}", comma_before(number), id(i), id(j))?;
        if weighted {
            write!(to, ", \"weight\": {weight:?}")?;
        }
        write!(to, "}}")?;
    }
    writeln!(to, "\n]}}")
}

/// The integer that would be written as exactly this text: `7`, but not `007` or `+7`.
fn as_integer(text: &str) -> Option<i32> {
    text.parse::<i32>().ok().filter(|number| number.to_string() == text)
}

/// A cell of an attribute as JSON. It is a number only if the whole column is numeric.
fn cell_value(column: &Column<'_>, cell: &str) -> String {
    if !column.is_numeric {
        return json!(cell).to_string();
    }
    // JSON's integers have any length.
    let is_plain = !cell.trim_start_matches('-').starts_with(['0', '+']);
    match cell.parse::<i64>() {
        Ok(integer) => integer.to_string(),
        Err(_) if is_long_integer(cell) && is_plain => cell.into(),
        Err(_) => json!(plain_number(cell)).to_string(),
    }
}
