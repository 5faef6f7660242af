//! The syntax of `java`'s `@argfile`.

use std::iter::Peekable;
use std::str::Chars;

/// White space separates arguments, `#` starts a comment, and quotes of either kind protect both.
pub fn split(text: &str) -> Vec<String> {
    let mut chars = text.chars().peekable();
    let (mut arguments, mut current) = (Vec::new(), None::<String>);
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
    while let Some(next) = chars.next_if(|&next| !is_line_end(next)).filter(|&next| next != quote) {
        match if next == '\\' { chars.next().map(|escaped| (true, escaped)) } else { Some((false, next)) } {
            Some((true, '\n' | '\r')) => while chars.next_if(char::is_ascii_whitespace).is_some() {},
            Some((true, 'n')) => argument.push('\n'),
            Some((true, 'r')) => argument.push('\r'),
            Some((true, 't')) => argument.push('\t'),
            Some((true, 'f')) => argument.push('\x0c'),
            other => argument.extend(other.map(|(_, literal)| literal)),
        }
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
