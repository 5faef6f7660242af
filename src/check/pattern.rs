//! What an assertion looks for in a line: literal text, `{{regex}}`, `<<Name:regex>>` to bind a name, and `<<Name>>`
//! to use one.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;

pub type Bindings = BTreeMap<String, String>;

/// A match starts and ends at the edge of a word, so `1` is not found in `-1` or `10`, nor `i` in `i#2`.
const WORD_START: &str = "(?:^|[^0-9A-Za-z#-])";
const WORD_END: &str = "(?:$|[^0-9A-Za-z#])";

static SPACES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\s+").expect("it is well formed"));

pub struct Pattern(Vec<Piece>);

enum Piece {
    Text(String),
    Regex(String),
    Bind(String, String),
    Use(String),
}

/// A pattern with the names known so far filled in.
pub struct Matcher<'a> {
    pattern: &'a Pattern,
    regex: Regex,
}

impl Pattern {
    /// `bound` are the names that earlier assertions bind.
    pub fn parse(text: &str, bound: &[&str]) -> Result<Pattern> {
        ensure!(!text.is_empty(), "expected something to look for");
        // A shift has a space after it, so it is never taken for a name.
        let special =
            Regex::new(r"\{\{(.*?\}*)\}\}|<<([A-Za-z]\w*)(?::(.+?))?>>|\{\{|<<[A-Za-z]").expect("it is well formed");
        let (mut pattern, mut end) = (Pattern(Vec::new()), 0);
        for found in special.captures_iter(text) {
            let span = found.get(0).expect("it matched").range();
            let [regex, name, definition] = [1, 2, 3].map(|group| found.get(group).map(|it| it.as_str().to_owned()));
            if let Some(regex) = regex.as_ref().or(definition.as_ref()) {
                Regex::new(regex).with_context(|| format!("`{regex}` is not a regular expression"))?;
            }
            let piece = match (name, definition) {
                (None, _) => Piece::Regex(regex.with_context(|| format!("`{}` is not closed", &found[0]))?),
                (Some(name), definition) => {
                    let is_bound = bound.iter().copied().chain(pattern.names()).any(|earlier| earlier == name);
                    ensure!(is_bound || definition.is_some(), r"`{name}` is not bound; write `<<{name}:\S+>>` first");
                    ensure!(!is_bound || definition.is_none(), "`{name}` is bound already");
                    definition.map_or(Piece::Use(name.clone()), |regex| Piece::Bind(name, regex))
                }
            };
            pattern.0.extend([Piece::Text(text[end..span.start].to_owned()), piece]);
            end = span.end;
        }
        pattern.0.push(Piece::Text(text[end..].to_owned()));
        pattern.0.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        Regex::new(&pattern.regex(&Bindings::new())).context("the pattern cannot be used")?;
        Ok(pattern)
    }

    /// Those that it binds.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| if let Piece::Bind(name, _) = piece { Some(name.as_str()) } else { None })
    }

    pub fn with(&self, bindings: &Bindings) -> Matcher<'_> {
        Matcher { pattern: self, regex: Regex::new(&self.regex(bindings)).expect("it was tried when it was read") }
    }

    fn regex(&self, bindings: &Bindings) -> String {
        let definition = |wanted: &str| {
            self.0
                .iter()
                .find_map(|it| if let Piece::Bind(name, regex) = it { (name == wanted).then_some(regex) } else { None })
        };
        let source = |(index, piece): (usize, &Piece)| match piece {
            Piece::Text(text) => SPACES.replace_all(&regex_lite::escape(text), r"\s+").into_owned(),
            Piece::Regex(regex) => format!("(?:{regex})"),
            Piece::Bind(_, regex) => format!("(?<piece{index}>{regex})"),
            // A name that this same line binds is matched afresh, and compared afterwards.
            Piece::Use(name) => match definition(name) {
                Some(regex) => format!("(?<piece{index}>{regex})"),
                None => regex_lite::escape(bindings.get(name).map_or("", String::as_str)),
            },
        };
        let is_word = |piece: Option<&Piece>, letter: fn(&str) -> Option<char>| match piece {
            Some(Piece::Text(text)) => letter(text).is_some_and(char::is_alphanumeric),
            piece => !matches!(piece, Some(Piece::Regex(_))),
        };
        let start = if is_word(self.0.first(), |text| text.chars().next()) { WORD_START } else { "" };
        let end = if is_word(self.0.last(), |text| text.chars().next_back()) { WORD_END } else { "" };
        format!("{start}{}{end}", self.0.iter().enumerate().map(source).collect::<String>())
    }
}

impl Matcher<'_> {
    /// If the line matches, the names that it binds.
    pub fn find(&self, line: &str) -> Option<Bindings> {
        let (found, mut bindings) = (self.regex.captures(line)?, Bindings::new());
        for (index, piece) in self.pattern.0.iter().enumerate() {
            if let (Piece::Bind(name, _) | Piece::Use(name), Some(text)) = (piece, found.name(&format!("piece{index}")))
                && bindings.entry(name.clone()).or_insert_with(|| text.as_str().to_owned()) != text.as_str()
            {
                return None;
            }
        }
        Some(bindings)
    }
}
