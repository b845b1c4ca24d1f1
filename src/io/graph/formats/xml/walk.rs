//! Walks through XML, and tells a handler of each element. Entities that a file defines itself are refused, so
//! nothing expands or is fetched.

use std::borrow::Cow;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use crate::error::{Error, Result, quoted};
use crate::io::files::budget::check_value;
use crate::io::graph::formats::MOST_NESTING;
use crate::io::text::Source;

/// The most attributes that a tag may have. A judgement: the formats define about a dozen.
const MOST_ATTRIBUTES: usize = 1000;

/// The tag that opens an element.
pub(super) struct Tag<'a> {
    /// Without its namespace.
    pub name: &'a str,
    /// Each attribute's key and its unescaped value.
    attributes: Vec<(&'a str, Cow<'a, str>)>,
}

impl<'a> Tag<'a> {
    fn new(start: &'a BytesStart<'_>) -> Result<Self, String> {
        check_value(start)?;
        let mut attributes = Vec::new();
        for attribute in start.attributes().with_checks(false) {
            if attributes.len() == MOST_ATTRIBUTES {
                return Err(format!("a tag has more than {MOST_ATTRIBUTES} attributes"));
            }
            let attribute = attribute.map_err(|error| damaged(&error))?;
            let value =
                attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| damaged(&error))?;
            attributes.push((attribute.key.into_inner(), value));
        }
        Ok(Self { name: start.local_name().into_inner(), attributes })
    }

    /// The value of an attribute.
    pub fn get(&self, key: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(name, _)| *name == key)?;
        Some(value)
    }

    /// The value of an attribute that the element must have.
    pub fn require(&self, key: &str) -> Result<&str, String> {
        self.get(key).ok_or_else(|| format!("this <{}> has no {key}", self.name))
    }

    /// The value of an attribute, if it is a whole number.
    pub fn count(&self, key: &str) -> Option<usize> {
        self.get(key)?.parse().ok()
    }
}

/// The reader of one format. Its errors are plain strings, to which [`walk`] adds the file and the line.
pub(super) trait Handler {
    /// An element starts.
    fn open(&mut self, tag: &Tag<'_>) -> Result<(), String>;
    /// An element ends. `text` is what it holds before, between and after its children.
    fn close(&mut self, name: &str, text: &str) -> Result<(), String>;
    /// Fails if what has been gathered has outgrown the memory.
    fn check_memory(&mut self) -> Result<()>;
}

/// Passes all elements of a document to the `handler`. The outermost must be called `root`.
pub(super) fn walk(source: &Source, root: &str, handler: &mut dyn Handler) -> Result<()> {
    let mut reader = Reader::from_str(&source.text);
    // With this, `<node/>` opens and closes like any other element.
    reader.config_mut().expand_empty_elements = true;
    // The texts of all open elements, the outermost first, and where each starts.
    let mut text = String::new();
    let mut text_starts = Vec::new();
    let mut meter = source.budget.meter();
    let mut has_root = false;
    loop {
        let at = source.text.floor_char_boundary(reader.buffer_position() as usize);
        let fault = |message: String| source.error(at, message);
        match reader.read_event().map_err(|error| fault(damaged(&error)))? {
            Event::Start(start) => {
                let tag = Tag::new(&start).map_err(fault)?;
                check_place(&tag, text_starts.len(), root).map_err(fault)?;
                has_root = true;
                text_starts.push(text.len());
                handler.open(&tag).map_err(fault)?;
            }
            Event::End(end) => {
                let start = text_starts.pop().unwrap_or(0);
                handler.close(end.local_name().into_inner(), &text[start..]).map_err(fault)?;
                handler.check_memory()?;
                meter.reach(text.len())?;
                text.truncate(start);
            }
            // Indentation between elements is not kept.
            Event::Text(part) if text_starts.last() == Some(&text.len()) && part.trim_ascii().is_empty() => {}
            Event::Text(part) => text += &part.xml10_content(),
            Event::CData(part) => text += &part,
            Event::GeneralRef(name) => {
                // Only XML's predefined entities and references to characters are known.
                let reference = format!("&{};", &*name);
                text += &escape::unescape(&reference).map_err(|error| fault(damaged(&error)))?;
            }
            Event::Eof if has_root && text_starts.is_empty() => return Ok(()),
            Event::Eof => {
                return Err(Error::input(&source.path, format!("the file is cut short: it lacks </{root}>")));
            }
            _ => {}
        }
    }
}

/// Fails if an element inside `depth` others is nested too deep, or is the outermost and not called `root`.
fn check_place(tag: &Tag<'_>, depth: usize, root: &str) -> Result<(), String> {
    if depth == 0 && tag.name != root {
        let kind = quoted(tag.name);
        return Err(format!("this is a document of the kind {kind}, and not GraphML or GEXF as expected"));
    }
    if depth == MOST_NESTING {
        return Err(format!("elements are nested more than {MOST_NESTING} deep"));
    }
    Ok(())
}

/// The message for an error of the parser, with its innermost cause.
fn damaged(error: &(dyn std::error::Error + 'static)) -> String {
    let mut cause = error;
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    format!("the XML is damaged or cut short ({cause})")
}
