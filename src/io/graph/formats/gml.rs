//! GML: keys with values, which are numbers, texts in quotes, or lists of more keys in brackets.
//!
//! ```text
//! graph [ directed 0  node [ id 0 label "a" ]  node [ id 1 label "b" ]  edge [ source 0 target 1 ] ]
//! ```

use std::borrow::Cow;
use std::io::{self, Write};

use super::collector::Collector;
use super::{MOST_NESTING, has_weights, is_long_integer};
use crate::data::Attributes;
use crate::error::{Error, Result, quoted};
use crate::graph::Graph;
use crate::io::GraphOptions;
use crate::io::graph::draft::Draft;
use crate::io::text::{Source, line_end, plain_number};
use crate::note::Note;
use crate::option::FORMAT;

/// The longest key that a list may have. A judgement: the key is copied into the name of each value in the list.
const MOST_KEY_BYTES: usize = 256;

/// An estimate of the memory for a field of the open node, and for the attribute that it is about to become.
const BYTES_PER_FIELD: usize = 512;

/// A key of a node or an edge, with its value as the file spells it.
struct Field<'a> {
    key: Cow<'a, str>,
    value: &'a str,
}

/// Where the reading of a file has got to.
struct Reader<'a> {
    source: &'a Source,
    graph: Collector<'a>,
    /// The keys of the open lists, the innermost last.
    open_lists: Vec<&'a str>,
    /// What the open node or edge holds so far.
    fields: Vec<Field<'a>>,
}

/// Reads the first graph of a file.
pub(super) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let mut reader =
        Reader { source, graph: Collector::new(source, options), open_lists: Vec::new(), fields: Vec::new() };
    reader.graph.name_attribute = Some("label");
    let mut tokens = Tokens { rest: &source.text };
    let mut has_graph = false;
    while let Some(key) = tokens.next() {
        if key == "]" {
            reader.close_list(key)?;
            continue;
        }
        let value = check_pair(key, tokens.next()).map_err(|message| source.error_in(key, message))?;
        if value != "[" {
            reader.set_value(key, value);
            reader.graph.check_size(value)?;
            source.budget.check(reader.fields.len(), BYTES_PER_FIELD + MOST_KEY_BYTES)?;
            continue;
        }
        if key == "graph" && reader.open_lists.is_empty() {
            if has_graph {
                notes.push(source.warning(source.offset(key), "only the file's first graph is read"));
                break;
            }
            has_graph = true;
        }
        reader.open_list(key)?;
    }

    if let Some(key) = reader.open_lists.last() {
        let message = format!("the list {} is never closed; the file is cut short", quoted(key));
        return Err(source.error_in(key, message));
    }
    if !has_graph {
        let message = format!("there is no list \"graph\", so this is not GML; {FORMAT} names the format");
        return Err(Error::input(&source.path, message));
    }
    reader.graph.finish(notes)
}

/// The tokens of a text: brackets, texts with their quotes, and words. Comments are passed over.
struct Tokens<'a> {
    rest: &'a str,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let mut text = self.rest.trim_ascii_start();
        while text.starts_with('#') {
            text = text[line_end(text, 0)..].trim_ascii_start();
        }
        let bytes = text.as_bytes();
        let length = match bytes.first()? {
            b'[' | b']' => Some(1),
            b'"' => memchr::memchr(b'"', &bytes[1..]).map(|inside| inside + 2),
            _ => bytes.iter().position(|byte| byte.is_ascii_whitespace() || b"[]\"".contains(byte)),
        };
        let (token, rest) = text.split_at(length.unwrap_or(text.len()));
        self.rest = rest;
        Some(token)
    }
}

/// The value, if two successive tokens are a key and a whole value.
fn check_pair<'a>(key: &str, value: Option<&'a str>) -> Result<&'a str, String> {
    if !key.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_') {
        return Err(format!("{} stands where GML needs a key", quoted(key)));
    }
    let lacks_closing_quote = |value: &str| value.starts_with('"') && !value[1..].ends_with('"');
    match value {
        Some(value) if value != "]" && !lacks_closing_quote(value) => Ok(value),
        _ => Err(format!("{} has no whole value; the file may be cut short", quoted(key))),
    }
}

/// A whole value without its quotes and entities.
fn unquoted(value: &str) -> Cow<'_, str> {
    match value.strip_prefix('"') {
        Some(rest) => html_escape::decode_html_entities(&rest[..rest.len() - 1]),
        None => value.into(),
    }
}

impl<'a> Reader<'a> {
    fn open_list(&mut self, key: &'a str) -> Result<()> {
        if self.open_lists.len() == MOST_NESTING || key.len() > MOST_KEY_BYTES {
            let message = format!("lists are nested more than {MOST_NESTING} deep, or a key is too long");
            return Err(self.source.error_in(key, message));
        }
        self.open_lists.push(key);
        Ok(())
    }

    /// Takes a key whose value is no list. Only those of the graph's direction, its nodes and its edges are kept.
    fn set_value(&mut self, key: &'a str, value: &'a str) {
        match self.open_lists[..] {
            ["graph"] if key == "directed" => self.graph.directed = value.trim_matches('"') == "1",
            ["graph", "node" | "edge"] => self.fields.push(Field { key: key.into(), value }),
            // A node's `graphics [ x 1 ]` becomes its attribute `graphics.x`.
            ["graph", "node", list] => self.fields.push(Field { key: format!("{list}.{key}").into(), value }),
            _ => {}
        }
    }

    /// Ends the innermost list at this `bracket`. If it was a node or an edge, that is now complete.
    fn close_list(&mut self, bracket: &str) -> Result<()> {
        let Some(key) = self.open_lists.pop() else {
            return Err(self.source.error_in(bracket, "this ] closes no list"));
        };
        let added = match (&self.open_lists[..], key) {
            (["graph"], "node") => add_node(&mut self.graph, &self.fields),
            (["graph"], "edge") => add_edge(&mut self.graph, &self.fields),
            _ => return Ok(()),
        };
        self.fields.clear();
        added.map_err(|message| self.source.error_in(key, message))?;
        self.graph.check_memory()
    }
}

/// The value of a field that an `element`, a node or an edge, must have.
fn required<'a>(fields: &[Field<'a>], element: &str, key: &str) -> Result<Cow<'a, str>, String> {
    match fields.iter().find(|field| field.key == key) {
        Some(field) => Ok(unquoted(field.value)),
        None => Err(format!("this {element} has no {key}")),
    }
}

fn add_node(graph: &mut Collector<'_>, fields: &[Field<'_>]) -> Result<(), String> {
    let node = graph.declare_node(&required(fields, "node", "id")?)?;
    let attributes: Vec<&Field<'_>> = fields.iter().filter(|field| field.key != "id").collect();
    // NetworkX writes a list as a key that is repeated. Its items become `key.0`, `key.1` and so on.
    for repeats in attributes.chunk_by(|a, b| a.key == b.key) {
        if let [only] = repeats {
            graph.attributes.set(node, &only.key, &unquoted(only.value));
            continue;
        }
        for (k, item) in repeats.iter().enumerate() {
            graph.attributes.set(node, &format!("{}.{k}", item.key), &unquoted(item.value));
        }
    }
    Ok(())
}

fn add_edge(graph: &mut Collector<'_>, fields: &[Field<'_>]) -> Result<(), String> {
    graph.add_edge(&required(fields, "edge", "source")?, &required(fields, "edge", "target")?, None);
    for field in fields {
        if !matches!(&*field.key, "source" | "target" | "id" | "key") {
            graph.set_edge_attribute(&field.key, &unquoted(field.value))?;
        }
    }
    Ok(())
}

/// Writes a graph, with the nodes' positions as their ids and their names as their labels.
pub(super) fn write(to: &mut dyn Write, graph: &Graph, attributes: &Attributes) -> io::Result<()> {
    writeln!(to, "graph [\n  directed {}", u8::from(graph.is_directed()))?;
    let columns = attributes.columns(graph.node_count());
    for (i, name) in graph.nodes().iter().enumerate() {
        writeln!(to, "  node [\n    id {i}\n    label {}", format_text(name))?;
        for column in &columns {
            let Some(cell) = column.cells[i] else { continue };
            let value = match plain_number(cell) {
                // GML's integers have 32 bits, and its reals would round this one.
                _ if is_long_integer(cell) => format_text(cell),
                Some(number) if column.is_numeric => format_number(number),
                _ => format_text(cell),
            };
            writeln!(to, "    {} {value}", format_key(column.name))?;
        }
        writeln!(to, "  ]")?;
    }
    let weighted = has_weights(graph);
    for (i, j, weight) in graph.edges() {
        writeln!(to, "  edge [\n    source {i}\n    target {j}")?;
        if weighted {
            writeln!(to, "    weight {}", format_number(weight))?;
        }
        writeln!(to, "  ]")?;
    }
    writeln!(to, "]")
}

/// An attribute's name as a key. That must start with a letter, and differ from the keys that each node has anyway.
fn format_key(name: &str) -> String {
    let key = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    let starts_with_letter = key.starts_with(|letter: char| letter.is_ascii_alphabetic());
    if starts_with_letter && key != "id" && key != "label" { key } else { format!("node_{key}") }
}

/// A number as GML writes it: an integer has 32 bits, and any other number needs its decimal point.
fn format_number(value: f64) -> String {
    let integer = value as i32;
    if f64::from(integer) == value {
        return integer.to_string();
    }
    let digits = format!("{value:?}");
    if digits.contains('.') { digits } else { digits.replace('e', ".0e") }
}

/// A text in quotes. GML is printable ASCII, so other characters, `"` and `&` are written as entities.
fn format_text(text: &str) -> String {
    let mut out = String::from('"');
    for letter in text.chars() {
        if matches!(letter, ' '..='~') && letter != '"' && letter != '&' {
            out.push(letter);
        } else {
            out += &format!("&#{};", u32::from(letter));
        }
    }
    out + "\""
}
