//! Saying where in a file something is.

use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};

/// The line of the element that starts at `offset`, and the layer, object or tile that it is or is in.
pub fn at(text: &str, offset: usize) -> String {
    let (mut reader, mut open) = (Reader::from_str(text), Vec::new());
    while reader.buffer_position() <= offset {
        match reader.read_event() {
            Ok(Event::Start(element)) => open.push(element),
            Ok(Event::Empty(element)) if reader.buffer_position() > offset => open.push(element),
            Ok(Event::End(_)) if reader.buffer_position() <= offset => _ = open.pop(),
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    open.iter().filter_map(describe).fold(format!("line {line}"), |place, part| format!("{place}, {part}"))
}

fn describe(element: &BytesStart) -> Option<String> {
    let attribute =
        |name: &str| Some(element.try_get_attribute(name).ok()??.unescape_value().ok()?.into_owned());
    match element.name().as_ref() {
        b"layer" | b"objectgroup" => Some(format!("layer {:?}", attribute("name")?)),
        b"tileset" => Some(format!("tileset {:?}", attribute("name")?)),
        b"tile" => Some(format!("tile {}", attribute("id")?)),
        b"object" => Some(object(&attribute("id")?, &attribute("name").unwrap_or_default())),
        _ => None,
    }
}

pub fn object(id: &str, name: &str) -> String {
    if name.is_empty() { format!("object {id}") } else { format!("object {id} {name:?}") }
}
