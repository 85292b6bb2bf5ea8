//! From bytes to a preset and back.

use encoding_rs::{Encoding, UTF_8, mem::decode_latin1};
use ron::{
    Options,
    error::{Position, SpannedError},
    extensions::Extensions,
    ser::PrettyConfig,
};
use serde::{Deserialize, Serialize};

use super::{
    Preset, PresetError,
    error::place_after,
    form::Whole,
    lists,
    scan::{Kind, tokens, tokens_and_fields},
    settings::{AvoidanceSettings, ColliderSettings, FacingSettings, MovementSettings, PathfinderSettings},
};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Preset", deny_unknown_fields)]
struct File {
    version: Whole,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    facing: Option<FacingSettings>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    movement: Option<MovementSettings>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    collider: Option<ColliderSettings>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    avoidance: Option<AvoidanceSettings>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pathfinder: Option<PathfinderSettings>,
}

fn options() -> Options {
    Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

pub(super) fn parse(bytes: &[u8]) -> Result<Preset, PresetError> {
    let text = decode(bytes)?;
    // The version goes first: a later format may differ in any other way.
    check_version(&text)?;
    check_depth(&text)?;
    check_lists(&text)?;
    let File { facing, movement, collider, avoidance, pathfinder, .. } =
        options().from_str(&text).map_err(|error| explain(&text, error))?;
    Ok(Preset { facing, movement, collider, avoidance, pathfinder })
}

/// Starts each field on a line of its own.
pub(super) fn print(preset: &Preset) -> String {
    let Preset { facing, movement, collider, avoidance, pathfinder } = preset.clone();
    let file = File { version: Whole(Preset::VERSION), facing, movement, collider, avoidance, pathfinder };
    let config = PrettyConfig::new().depth_limit(2).new_line("\n");
    let text = options().to_string_pretty(&file, config).expect("RON can hold every setting");
    text.lines().map(wrap_vertices).collect()
}

fn wrap_vertices(line: &str) -> String {
    const WIDEST: usize = 110;
    const INDENT: &str = "\n            ";
    match line.split_once("([(") {
        Some((head, vertices)) if line.len() > WIDEST => {
            let vertices = vertices.replace("), (", &format!("),{INDENT}(")).replace(")])", "),\n        ])");
            format!("{head}([{INDENT}({vertices}\n")
        }
        _ => format!("{line}\n"),
    }
}

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark, as Notepad and PowerShell write it.
pub(super) fn decode(bytes: &[u8]) -> Result<String, PresetError> {
    if bytes.len() > Preset::MAX_BYTES {
        return Err(PresetError::TooLarge);
    }
    let text: String = match Encoding::for_bom(bytes).filter(|&(encoding, _)| encoding != UTF_8) {
        // Half a character at the end is a line break that some tool added.
        Some((utf_16, _)) => utf_16.decode(bytes.as_chunks::<2>().0.as_flattened()).0.into(),
        // Only a comment can hold more than ASCII, so a guess at a legacy encoding changes no setting.
        None => bytes.utf8_chunks().flat_map(|it| [it.valid().into(), decode_latin1(it.invalid())]).collect(),
    };
    let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
    // Text copied from a web page brings no-break spaces.
    Ok(text.replace('\u{A0}', " "))
}

fn check_version(text: &str) -> Result<(), PresetError> {
    let mut from_field = tokens_and_fields(text).skip_while(|(_, field)| *field != Some(("version", "")));
    let value = from_field.by_ref().filter(|(token, _)| token.kind != Kind::Comment).nth(2);
    // Whatever else is wrong with the version, the parser says.
    let Some((value, _)) = value else { return Ok(()) };
    let before = &text[..value.start];
    let number =
        text[value.start..].split(|c: char| !c.is_ascii_alphanumeric() && !"+-._".contains(c)).next();
    match options().from_str(number.unwrap_or_default()).map(|Whole(version)| version) {
        Ok(0) => Err(PresetError::after(before, "format versions start at 1")),
        Ok(found) if found > Preset::VERSION => {
            let (line, column) = place_after(before);
            Err(PresetError::NewerVersion { line, column, found })
        }
        _ => Ok(()),
    }
}

fn check_depth(text: &str) -> Result<(), PresetError> {
    match tokens(text).find(|token| token.kind == Kind::Open && token.depth == Preset::MAX_DEPTH) {
        Some(token) => {
            let cause = format!("brackets nest more than {} levels deep", Preset::MAX_DEPTH);
            Err(PresetError::after(&text[..token.start], cause))
        }
        None => Ok(()),
    }
}

/// The parser is given only the text up to the excess, to find any fault that comes first, such as a lost bracket.
fn check_lists(text: &str) -> Result<(), PresetError> {
    let Some((excess, cause)) = lists::first_excess(text) else { return Ok(()) };
    let head = text[..excess].trim_end();
    Err(match options().from_str::<File>(head) {
        Err(error) if offset_of(head, error.span.end) < head.len() => explain(text, error),
        _ => in_field(text, excess, cause),
    })
}

fn offset_of(text: &str, Position { line, col }: Position) -> usize {
    let line_start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
    line_start + text[line_start..].chars().take(col - 1).map(char::len_utf8).sum::<usize>()
}

/// Says where the parser stopped, and in which field.
fn explain(text: &str, error: SpannedError) -> PresetError {
    let (start, end) = (offset_of(text, error.span.start), offset_of(text, error.span.end));
    let Some(last) = tokens(text).filter(|token| token.kind != Kind::Comment).last() else {
        return PresetError::after(text, "the file is empty; the least preset is `(version: 1)`");
    };
    if end >= last.start && (last.depth > 0 || last.kind == Kind::Open) {
        let cause =
            "the file ends with a bracket still open: it is half-written, or a closing bracket is missing";
        return PresetError::after(text.trim_end(), cause);
    }
    match error.code {
        ron::Error::Message(cause) => in_field(text, start, cause),
        cause => at_token(text, start, cause),
    }
}

/// A value is judged once it is all read, and a list may end far below the name of its field: the place is the name.
fn in_field(text: &str, offset: usize, cause: String) -> PresetError {
    let before = tokens_and_fields(text).take_while(|(token, _)| token.start < offset);
    let Some((start, (section, name))) =
        before.filter_map(|(token, field)| Some((token.start, field?))).last()
    else {
        return at_token(text, offset, cause);
    };
    let path = if name.is_empty() { section.to_owned() } else { format!("{section}.{name}") };
    PresetError::after(&text[..start], format!("in `{path}`, {cause}"))
}

fn at_token(text: &str, offset: usize, cause: impl ToString) -> PresetError {
    PresetError::after(&text[..text.len() - text[offset..].trim_start().len()], cause)
}
