//! Node-link JSON: `nodes` with an `id` each, and `links` or `edges` with a `source` and a `target`.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::collector::Collector;
use super::has_weights;
use crate::data::Attributes;
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::io::GraphOptions;
use crate::io::graph::draft::Draft;
use crate::io::text::{Source, plain_number};
use crate::note::Note;

#[derive(Default, Deserialize)]
pub(in crate::io) struct File<'a> {
    #[serde(default)]
    directed: bool,
    #[serde(borrow, default)]
    nodes: Vec<Object<'a>>,
    #[serde(borrow, alias = "edges")]
    pub links: Vec<Object<'a>>,
}

/// An object whose values are still text.
pub(in crate::io) struct Object<'a>(Vec<(Key<'a>, &'a RawValue)>);

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Object<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries;
        impl<'de> Visitor<'de> for Entries {
            type Value = Object<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object<'de>, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Object)
            }
        }
        deserializer.deserialize_map(Entries)
    }
}

impl<'a> Object<'a> {
    /// A value as the file spells it.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.others(&[]).find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    fn others(&self, taken: &[&str]) -> impl Iterator<Item = (&str, &'a str)> {
        let entries = self.0.iter().map(|(key, value)| (&*key.0, value.get()));
        entries.filter(|(key, value)| !taken.contains(key) && *value != "null")
    }
}

impl<'a> File<'a> {
    pub fn parse(source: &'a Source) -> Result<Self> {
        let file = match source.text.trim_start().starts_with('[') {
            true => serde_json::from_str(&source.text).map(|links| Self { links, ..Self::default() }),
            false => serde_json::from_str(&source.text),
        };
        file.map_err(|error| {
            let cause = if error.is_data() {
                "this is not node-link JSON"
            } else {
                "the JSON is damaged or cut short"
            };
            Error::input(&source.path, format!("{cause} ({error})"))
        })
    }
}

pub(super) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let (file, mut graph) = (File::parse(source)?, Collector::new(options));
    (graph.directed, graph.open) = (file.directed, file.nodes.is_empty());
    let parsed = |raw: &str| {
        serde_json::from_str::<Value>(raw)
            .map_err(|error| source.error_in(raw, format!("a value cannot be read ({error})")))
    };
    let text = |raw| -> Result<Cow<'_, str>> {
        let raw: &str = raw;
        Ok(match raw.as_bytes()[0] {
            b'"' if !raw.contains('\\') => raw[1..raw.len() - 1].into(),
            b'"' | b'[' | b'{' => spelled(&parsed(raw)?).into(),
            _ => raw.into(),
        })
    };
    let mut ids = Vec::new();
    for (place, object) in file.nodes.iter().enumerate() {
        let id = object.get("id").or(object.get("name").filter(|_| {
            file.links.iter().take(1).all(|link| link.get("source").is_some_and(|end| end.starts_with('"')))
        }));
        ids.push(id.map_or_else(|| Ok(place.to_string().into()), text)?);
        graph.named_by = graph.named_by.or(id.is_none().then_some("name"));
        let node =
            graph.node(&ids[place]).map_err(|message| source.error_in(id.unwrap_or_default(), message))?;
        for (key, raw) in object.others(&["id"]) {
            if !raw.starts_with('[') {
                graph.attributes.set(node, key, &text(raw)?);
            } else if let Value::Array(items) = parsed(raw)? {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(k, item)| graph.attributes.set(node, &format!("{key}.{k}"), &spelled(item)));
            }
        }
    }
    // D3 and early NetworkX call a node by its place.
    let by_place = file.nodes.iter().all(|object| {
        object
            .get("id")
            .is_some_and(|id| id.starts_with('"') && id[1..id.len() - 1].parse::<usize>().is_err())
    });
    for (count, link) in file.links.iter().enumerate() {
        let [source_id, target_id] = ["source", "target"].map(|key| {
            let raw = link
                .get(key)
                .ok_or_else(|| Error::input(&source.path, format!("link {count} has no {key}")))?;
            raw.parse()
                .ok()
                .filter(|_| by_place)
                .and_then(|place: usize| ids.get(place))
                .map_or_else(|| text(raw), |id| Ok(Cow::from(&**id)))
        });
        graph.edge(&source_id?, &target_id?, None);
        for (key, raw) in link.others(&["source", "target", "key", "id"]) {
            graph.describe_edge(key, &text(raw)?).map_err(|message| source.error_in(raw, message))?;
        }
    }
    graph.finish(source, notes)
}

fn spelled(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// The list is called `edges`, as NetworkX has it since 3.6.
pub(super) fn write(to: &mut dyn Write, graph: &Graph, attributes: &Attributes) -> io::Result<()> {
    let (columns, weighted) = (attributes.columns(graph.node_count()), has_weights(graph));
    let whole = |text: &str| text.parse::<i32>().ok().filter(|number| number.to_string() == text);
    let numbered = graph.nodes().iter().all(|name| whole(name).is_some());
    let id = |i| if numbered { json!(whole(graph.nodes().name(i))) } else { json!(graph.nodes().name(i)) };
    write!(to, r#"{{"directed": {}, "multigraph": false, "graph": {{}}, "nodes": ["#, graph.is_directed())?;
    for i in 0..graph.node_count() {
        write!(to, "{}\n  {{\"id\": {}", if i == 0 { "" } else { "," }, id(i))?;
        for (column, cell) in columns.iter().filter_map(|column| Some((column, column.cells[i]?))) {
            let value = if column.is_numeric {
                whole(cell).map_or(json!(plain_number(cell)), Value::from)
            } else {
                json!(cell)
            };
            write!(to, ", {}: {value}", json!(if column.name == "id" { "node_id" } else { column.name }))?;
        }
        write!(to, "}}")?;
    }
    write!(to, "\n], \"edges\": [")?;
    for (count, (i, j, weight)) in graph.edges().enumerate() {
        let weight = if weighted { format!(", \"weight\": {weight:?}") } else { String::new() };
        write!(
            to,
            "{}\n  {{\"source\": {}, \"target\": {}{weight}}}",
            if count == 0 { "" } else { "," },
            id(i),
            id(j)
        )?;
    }
    writeln!(to, "\n]}}")
}
