//! Java source as words, strings and symbols. Any text gives some tokens, so a broken file does no harm.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A name, a keyword or part of a number.
    Word(&'a str),
    /// The content of a string or character literal, with its escapes as written.
    Text(&'a str),
    Symbol(char),
}

pub fn of(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        if let Some(comment) = rest.strip_prefix("//") {
            rest = comment.split_once(['\n', '\r']).map_or("", |(_, after)| after);
        } else if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/").map_or("", |(_, after)| after);
        } else if let Some(quote) = ["\"\"\"", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote)) {
            let (text, after) = split_literal(&rest[quote.len()..], quote);
            tokens.push(Token::Text(text));
            rest = after;
        } else if is_in_word(first) {
            let (word, after) = rest.split_at(rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len()));
            tokens.push(Token::Word(word));
            rest = after;
        } else {
            tokens.push(Token::Symbol(first));
            rest = &rest[first.len_utf8()..];
        }
        rest = rest.trim_start();
    }
    tokens
}

/// The name that the tokens start with, such as `java.util.Map`.
pub fn qualified_name(mut tokens: &[Token]) -> String {
    let mut name = String::new();
    while let [Token::Word(word), rest @ ..] = tokens {
        name += word;
        let [Token::Symbol('.'), after @ ..] = rest else { break };
        name.push('.');
        tokens = after;
    }
    name
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

/// What comes before the closing quote, and what comes after it.
fn split_literal<'a>(text: &'a str, quote: &str) -> (&'a str, &'a str) {
    let mut letters = text.char_indices();
    while let Some((position, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
        } else if let Some(after) = text[position..].strip_prefix(quote) {
            return (&text[..position], after);
        }
    }
    (text, "")
}

#[cfg(test)]
mod tests {
    use super::Token::{Symbol, Text, Word};

    #[test]
    fn comments_and_literals_hide_what_is_in_them() {
        let source = "é /* \" */ '\"' // b\r\"c\\\"//\" \"\"\"\n\"d\" \"\"\"; \"open";
        let expected = [Word("é"), Text("\""), Text("c\\\"//"), Text("\n\"d\" "), Symbol(';'), Text("open")];
        assert_eq!(super::of(source), expected);
    }
}
