//! The skeleton of a RON text, which serde does not show: brackets, field names and comments.

/// A piece of the text, and the byte at which it starts.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    /// How many brackets enclose it. A bracket does not enclose itself.
    pub depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Open,
    Close,
    /// A name that a colon follows.
    Field,
    Comment,
    Other,
}

/// Splits any text, valid or not, in linear time. White space is left out.
pub(super) fn tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    let (mut rest, mut depth) = (source, 0_usize);
    core::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_space);
        let (kind, length) = first_token(rest)?;
        if kind == Kind::Close {
            depth = depth.saturating_sub(1);
        }
        let token = Token { kind, text: &rest[..length], start: source.len() - rest.len(), depth };
        if kind == Kind::Open {
            depth += 1;
        }
        rest = &rest[length..];
        Some(token)
    })
}

fn first_token(text: &str) -> Option<(Kind, usize)> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    Some(match text.chars().next()? {
        '(' | '[' | '{' => (Kind::Open, 1),
        ')' | ']' | '}' => (Kind::Close, 1),
        '/' if let Some(length) = comment_length(text) => (Kind::Comment, length),
        '"' => (Kind::Other, text[1..].find('"').map_or(text.len(), |end| end + 2)),
        c if is_word(c) => {
            let length = text.find(|c| !is_word(c)).unwrap_or(text.len());
            (if past_comments(&text[length..]).starts_with(':') { Kind::Field } else { Kind::Other }, length)
        }
        c => (Kind::Other, c.len_utf8()),
    })
}

/// RON takes the marks of writing direction for white space too.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200E}' | '\u{200F}')
}

fn past_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_space);
        let Some(length) = comment_length(text) else { return text };
        text = &text[length..];
    }
}

/// `None` unless the text starts with a comment.
fn comment_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'/', b'/', ..] => Some(text.find('\n').unwrap_or(text.len())),
        bytes @ [b'/', b'*', ..] => Some(block_comment_length(bytes)),
        _ => None,
    }
}

/// Block comments nest.
fn block_comment_length(text: &[u8]) -> usize {
    let (mut length, mut open) = (2, 1);
    while open > 0 && length < text.len() {
        match text[length..] {
            [b'/', b'*', ..] => (length, open) = (length + 2, open + 1),
            [b'*', b'/', ..] => (length, open) = (length + 2, open - 1),
            _ => length += 1,
        }
    }
    length
}

/// Names a field of the file, such as `("version", "")`, or of a section, such as `("movement", "speed")`.
pub(super) type FieldPath<'a> = (&'a str, &'a str);

/// Each token, with the field that it starts, if it starts one. Fields within a value do not count.
pub(super) fn tokens_and_fields(source: &str) -> impl Iterator<Item = (Token<'_>, Option<FieldPath<'_>>)> {
    let mut section = "";
    tokens(source).map(move |token| match (token.kind, token.depth) {
        (Kind::Field, 1) => {
            section = token.text;
            (token, Some((section, "")))
        }
        (Kind::Field, 2) => (token, Some((section, token.text))),
        _ => (token, None),
    })
}
