//! Carrying a file's comments over to the text that replaces it.

use bevy::platform::collections::HashMap;

use super::scan::{FieldPath, Kind, tokens, tokens_and_fields};

/// What a comment is about.
#[derive(Clone, Copy, PartialEq)]
enum Anchor<'a> {
    Top,
    Above(FieldPath<'a>),
    Beside(FieldPath<'a>),
    Bottom,
}

/// `new`, which starts each field on a line of its own, with every comment of `old` at the field that it was at.
///
/// The comments of a field that is gone move to the end.
pub(super) fn carry_over(old: &str, new: &str) -> String {
    let lines: Vec<&str> = new.lines().collect();
    let line_of: HashMap<FieldPath, usize> = tokens_and_fields(new)
        .filter_map(|(token, field)| Some((field?, new[..token.start].matches('\n').count())))
        .collect();

    let (mut above, mut beside) = (vec![Vec::new(); lines.len() + 1], vec![None; lines.len()]);
    for (anchor, comment) in anchored(old) {
        let line = match anchor {
            Anchor::Top => Some(&0),
            Anchor::Above(field) | Anchor::Beside(field) => line_of.get(&field),
            Anchor::Bottom => None,
        };
        match (anchor, line) {
            (Anchor::Beside(_), Some(&line)) if beside[line].is_none() => beside[line] = Some(comment),
            _ => above[*line.unwrap_or(&lines.len())].push(comment),
        }
    }

    let mut text = String::new();
    for (index, comments) in above.into_iter().enumerate() {
        let line = lines.get(index);
        let indent = line.map_or("", |line| &line[..line.len() - line.trim_start().len()]);
        text.extend(comments.into_iter().flat_map(|comment| [indent, comment, "\n"]));
        if let Some(line) = line {
            text += line;
            text.extend(beside[index].into_iter().flat_map(|comment| [" ", comment]));
            text += "\n";
        }
    }
    text
}

fn anchored(text: &str) -> Vec<(Anchor<'_>, &str)> {
    let first_code = tokens(text).find(|token| token.kind != Kind::Comment).map_or(0, |token| token.start);
    let mut comments = Vec::new();
    // Comments on lines of their own wait for the next field of their section.
    let mut waiting = Vec::new();
    let (mut field, mut previous_end) = (None, 0);
    for (token, starts) in tokens_and_fields(text) {
        let shares_line = !text[previous_end..token.start].contains('\n');
        previous_end = token.start + token.text.len();
        if let Some(next) = starts {
            comments.extend(waiting.drain(..).map(|comment| (Anchor::Above(next), comment)));
            field = Some(next);
        }
        let comment = token.text.trim_end();
        match (token.kind, field) {
            (Kind::Comment, _) if token.start < first_code => comments.push((Anchor::Top, comment)),
            (Kind::Comment, Some(field)) if token.depth > 2 => comments.push((Anchor::Above(field), comment)),
            (Kind::Comment, Some(field)) if token.depth > 0 && shares_line => {
                comments.push((Anchor::Beside(field), comment));
            }
            (Kind::Comment, _) => waiting.push(comment),
            (Kind::Close, Some((section, _))) if token.depth == 1 => {
                comments.extend(waiting.drain(..).map(|comment| (Anchor::Above((section, "")), comment)));
                field = Some((section, ""));
            }
            _ => {}
        }
    }
    comments.extend(waiting.into_iter().map(|comment| (Anchor::Bottom, comment)));
    comments
}
