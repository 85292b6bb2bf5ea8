//! Stepping through XML, one element's contents at a time.

use core::str::FromStr;
use std::borrow::Cow;

use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};

use crate::maps::error::Outcome;

pub struct Xml<'a> {
    reader: Reader<&'a [u8]>,
    offset: usize,
}

pub enum Node<'a> {
    Element(Element<'a>),
    Text(Cow<'a, str>),
}

/// A start tag. Its contents must be read or skipped before anything else.
pub struct Element<'a> {
    start: BytesStart<'a>,
    is_empty: bool,
    /// Where it starts in the file.
    pub offset: usize,
}

impl<'a> Xml<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { reader: Reader::from_str(text), offset: 0 }
    }

    /// The start of the last element that was met, or the place of a fault in the syntax.
    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn root(&mut self) -> Outcome<Element<'a>> {
        loop {
            if let Some(Node::Element(root)) = self.next_node()? {
                return Ok(root);
            }
        }
    }

    /// Nothing once the parent has ended.
    pub fn next_in(&mut self, parent: &Element) -> Outcome<Option<Node<'a>>> {
        if parent.is_empty { Ok(None) } else { self.next_node() }
    }

    pub fn skip(&mut self, element: &Element) -> Outcome {
        if !element.is_empty {
            self.reader.read_to_end(element.start.name()).map_err(malformed)?;
        }
        Ok(())
    }

    fn next_node(&mut self) -> Outcome<Option<Node<'a>>> {
        loop {
            let offset = self.reader.buffer_position();
            let (start, is_empty) =
                match self.reader.read_event().inspect_err(|_| self.offset = offset).map_err(malformed)? {
                    Event::Start(start) => (start, false),
                    Event::Empty(start) => (start, true),
                    Event::Text(text) => return Ok(Some(Node::Text(text.unescape().map_err(malformed)?))),
                    Event::CData(text) => {
                        return Ok(Some(Node::Text(String::from_utf8_lossy(&text).into_owned().into())));
                    }
                    Event::End(_) => return Ok(None),
                    Event::Eof => return Err("the file ends too early".into()),
                    _ => continue,
                };
            self.offset = offset;
            return Ok(Some(Node::Element(Element { start, is_empty, offset })));
        }
    }
}

impl Element<'_> {
    pub fn tag(&self) -> &str {
        str::from_utf8(self.start.name().0).unwrap_or_default()
    }

    pub fn get(&self, name: &str) -> Outcome<Option<Cow<'_, str>>> {
        let attribute = self.start.try_get_attribute(name).map_err(malformed)?;
        attribute.map(|attribute| attribute.unescape_value().map_err(malformed)).transpose()
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Outcome<Option<T>> {
        let parse = |text: Cow<str>| text.trim().parse().map_err(|_| format!("`{name}` cannot be {text:?}"));
        self.get(name)?.map(parse).transpose()
    }

    pub fn required<T: FromStr>(&self, name: &str) -> Outcome<T> {
        self.number(name)?.ok_or_else(|| format!("the <{}> has no `{name}`", self.tag()))
    }
}

fn malformed(error: quick_xml::Error) -> String {
    format!("the XML is malformed: {error}")
}
