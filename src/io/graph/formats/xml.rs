//! Walks through XML. Entities that a file defines itself are refused, so nothing expands or is fetched.

use std::borrow::Cow;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use super::DEPTH;
use crate::data::Column;
use crate::error::{Error, Result, quoted};
use crate::io::text::Source;

pub(super) struct Tag<'a> {
    pub name: &'a str,
    attributes: Vec<(&'a str, Cow<'a, str>)>,
}

impl<'a> Tag<'a> {
    fn new(start: &'a BytesStart<'_>) -> Result<Self, quick_xml::Error> {
        let mut attributes = Vec::new();
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute?;
            attributes
                .push((attribute.key.into_inner(), attribute.normalized_value(XmlVersion::Implicit1_0)?));
        }
        Ok(Self { name: start.local_name().into_inner(), attributes })
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.0 == key).map(|attribute| &*attribute.1)
    }

    pub fn require(&self, key: &str) -> Result<&str, String> {
        self.get(key).ok_or_else(|| format!("this <{}> has no {key}", self.name))
    }

    pub fn count(&self, key: &str) -> Option<usize> {
        self.get(key)?.parse().ok()
    }
}

pub(super) trait Handler {
    const ROOT: &str;
    fn open(&mut self, tag: &Tag<'_>) -> Result<(), String>;
    /// `text` is what the element holds after its last child.
    fn close(&mut self, name: &str, text: &str) -> Result<(), String>;
}

pub(super) fn walk<H: Handler>(source: &Source, handler: &mut H) -> Result<()> {
    let (mut reader, mut text, mut depth, mut rooted) =
        (Reader::from_str(&source.text), String::new(), 0, false);
    reader.config_mut().expand_empty_elements = true;
    loop {
        let at = source.text.floor_char_boundary(reader.buffer_position() as usize);
        let fault = |message: String| source.error(at, message);
        let damaged = |error: &(dyn std::error::Error + 'static)| {
            let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
            fault(format!("the XML is damaged or cut short ({cause})"))
        };
        match reader.read_event().map_err(|error| damaged(&error))? {
            Event::Start(start) => {
                let tag = Tag::new(&start).map_err(|error| damaged(&error))?;
                if depth == 0 && tag.name != H::ROOT {
                    return Err(fault(format!(
                        "this is a document of the kind {}, and not GraphML or GEXF as expected",
                        quoted(tag.name)
                    )));
                } else if depth == DEPTH {
                    return Err(fault(format!("elements are nested more than {DEPTH} deep")));
                }
                (depth, rooted) = (depth + 1, true);
                text.clear();
                handler.open(&tag).map_err(fault)?;
            }
            Event::End(end) => {
                depth -= 1;
                handler.close(end.local_name().into_inner(), &text).map_err(fault)?;
                text.clear();
            }
            Event::Text(part) => text += &part.xml10_content(),
            Event::CData(part) => text += &part,
            Event::GeneralRef(name) => {
                text += &escape::unescape(&format!("&{};", &*name)).map_err(|error| damaged(&error))?
            }
            Event::Eof if rooted && depth == 0 => return Ok(()),
            Event::Eof => {
                return Err(Error::input(
                    &source.path,
                    format!("the file is cut short: it lacks </{}>", H::ROOT),
                ));
            }
            _ => {}
        }
    }
}

/// A text as it stands inside an element or between an attribute's quotes.
pub(super) fn escaped(text: &str) -> Cow<'_, str> {
    match escape::escape(text) {
        safe if !safe.contains(|letter| letter < ' ') => safe,
        safe => safe
            .replace('\n', "&#10;")
            .replace('\r', "&#13;")
            .replace('\t', "&#9;")
            .replace(|letter| letter < ' ', "\u{fffd}")
            .into(),
    }
}

/// The name that GraphML and GEXF have for an attribute's type.
pub(super) fn type_of(column: &Column<'_>) -> &'static str {
    match column.is_numeric {
        true if column.cells.iter().flatten().all(|cell| cell.parse::<i64>().is_ok()) => "long",
        true => "double",
        false => "string",
    }
}
