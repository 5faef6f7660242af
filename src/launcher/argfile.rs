//! The syntax of `java`'s `@argfile`.

use std::fs;
use std::iter::Peekable;
use std::str::Chars;

use anyhow::{Context, Result};

/// The text of any file of options, which an editor may have begun with a byte order mark.
pub fn read(path: &str) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {path}"))?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

/// White space separates arguments, `#` starts a comment, and quotes of either kind protect both.
pub fn split(text: &str) -> Vec<String> {
    let mut chars = text.chars().peekable();
    let mut arguments = Vec::new();
    let mut current = None::<String>;
    while let Some(next) = chars.next() {
        match next {
            '"' | '\'' => read_quoted(&mut chars, next, current.get_or_insert_default()),
            '#' => {
                // As in `java`, a comment that starts inside an argument takes the argument with it.
                current = None;
                while chars.next_if(|&next| !is_line_end(next)).is_some() {}
            }
            _ if next.is_ascii_whitespace() => arguments.extend(current.take()),
            _ => current.get_or_insert_default().push(next),
        }
    }
    arguments.extend(current);
    arguments
}

/// Reads to the closing quote or the end of the line. Only here is a backslash an escape.
fn read_quoted(chars: &mut Peekable<Chars>, quote: char, argument: &mut String) {
    while let Some(next) = chars.next_if(|&next| !is_line_end(next)) {
        match next {
            _ if next == quote => return,
            '\\' => read_escape(chars, argument),
            _ => argument.push(next),
        }
    }
}

fn read_escape(chars: &mut Peekable<Chars>, argument: &mut String) {
    match chars.next() {
        // The argument goes on after the next line's indentation.
        Some('\n' | '\r') => while chars.next_if(char::is_ascii_whitespace).is_some() {},
        Some('n') => argument.push('\n'),
        Some('r') => argument.push('\r'),
        Some('t') => argument.push('\t'),
        Some('f') => argument.push('\x0c'),
        other => argument.extend(other),
    }
}

fn is_line_end(next: char) -> bool {
    matches!(next, '\n' | '\r')
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn splits_as_java_does() {
        assert_eq!(split("-cp  a\\b\r\n# no\n'' Main # more"), ["-cp", "a\\b", "", "Main"]);
        assert_eq!(split(r#"-Da="b #c"'d' "\t\\\"""#), ["-Da=b #cd", "\t\\\""]);
        assert_eq!(split("\"one \\\r\n    two\" \"open\nnext"), ["one two", "open", "next"]);
    }
}
