//! Reads the grammar of the generated programs, from `grammar/*.txt`.
//!
//! | notation | meaning |
//! |---|---|
//! | `[name]` | the lines below are productions of this symbol: a weight, then Java text |
//! | `[<T>Array for int long]` | the same for each type, with `<T>` replaced in the name and the lines |
//! | `$name` | a hole, filled by a production of that symbol |
//! | `$name#1` | a hole that is filled once, and repeated wherever the production has it |
//! | `$1..31` | a number in this range, both ends included |
//! | `@name` | declares a fresh name, which `$name` gives in the holes after the next `{` and space |
//!
//! A symbol with a capital stands for statements, and any other for an expression. A production is not chosen where
//! it needs a name that is out of scope. A symbol's first production should be its simplest: the shrinker tries it.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex_lite::Regex;

const FILES: [&str; 7] = [
    include_str!("../../grammar/numbers.txt"),
    include_str!("../../grammar/operators.txt"),
    include_str!("../../grammar/statements.txt"),
    include_str!("../../grammar/loops.txt"),
    include_str!("../../grammar/vectors.txt"),
    include_str!("../../grammar/objects.txt"),
    include_str!("../../grammar/idioms.txt"),
];

/// A number's range, a hole or a declaration.
const TOKEN: &str = r"\$(?<low>-?\d+)\.\.(?<high>\d+)|\$(?<symbol>[A-Za-z]+)(?<repeated>#\d)?|@(?<kind>[a-z]+)";

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(Grammar::read);

pub struct Grammar {
    symbols: HashMap<String, Vec<Production>>,
    /// The symbols that cannot nest without end in others of their sort.
    finite: HashSet<String>,
}

pub struct Production {
    /// As the file has it.
    pub line: &'static str,
    pub weight: u32,
    /// What `<T>` stood for.
    pub ty: &'static str,
    pub parts: Vec<Part>,
    pub holes: Vec<Hole>,
    /// The kinds of name that it declares.
    pub declares: Vec<String>,
}

pub enum Part {
    Text(String),
    /// An index into `holes`.
    Hole(usize),
    /// An index into `declares`.
    Name(usize),
}

pub enum Hole {
    /// A symbol or a kind of name, which sees so many of the production's own names.
    Symbol(String, usize),
    Number(RangeInclusive<i64>),
}

pub fn is_statement(symbol: &str) -> bool {
    symbol.starts_with(char::is_uppercase)
}

impl Grammar {
    fn read() -> Grammar {
        let token = Regex::new(TOKEN).expect("it is well formed");
        let mut grammar = Grammar { symbols: HashMap::new(), finite: HashSet::new() };
        let (mut symbol, mut types) = ("", "");
        for line in FILES.iter().flat_map(|file| file.lines()).filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            if let Some(header) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                (symbol, types) = header.split_once(" for ").unwrap_or((header, ""));
                continue;
            }
            let weighed = line.split_once(' ').and_then(|(weight, text)| Some((weight.parse().ok()?, text)));
            let (weight, text) = weighed.unwrap_or_else(|| panic!("no weight in `{line}`"));
            for ty in types.split(' ') {
                let mut production = Production { line, weight, ty, parts: vec![], holes: vec![], declares: vec![] };
                production.parse(&text.replace("<T>", ty), &token);
                grammar.symbols.entry(symbol.replace("<T>", ty)).or_default().push(production);
            }
        }
        while let Some(symbol) = grammar.another_finite_symbol() {
            grammar.finite.insert(symbol);
        }
        grammar
    }

    fn another_finite_symbol(&self) -> Option<String> {
        let mut open = self.symbols.iter().filter(|(symbol, _)| !self.finite.contains(*symbol));
        let found = open.find(|(symbol, productions)| productions.iter().all(|it| self.growing_holes(symbol, it) == 0));
        found.map(|(symbol, _)| symbol.clone())
    }

    /// `None` for a kind of name.
    pub fn productions(&self, symbol: &str) -> Option<&[Production]> {
        self.symbols.get(symbol).map(Vec::as_slice)
    }

    /// How many of its holes can hold any amount of the same sort as `symbol`.
    pub fn growing_holes(&self, symbol: &str, production: &Production) -> u32 {
        let grows = |inner: &String| {
            is_statement(inner) == is_statement(symbol)
                && self.symbols.contains_key(inner)
                && !self.finite.contains(inner)
        };
        production.holes.iter().filter(|hole| matches!(hole, Hole::Symbol(inner, _) if grows(inner))).count() as u32
    }

    #[cfg(test)]
    pub fn all(&self) -> impl Iterator<Item = &Production> {
        self.symbols.values().flatten()
    }
}

impl Production {
    fn parse(&mut self, text: &str, token: &Regex) {
        let mut done = 0;
        // How many of the declared names the next hole sees.
        let mut visible = 0;
        let mut shared = HashMap::new();
        for found in token.captures_iter(text) {
            let whole = found.get(0).expect("a match has a text");
            let before = &text[done..whole.start()];
            if before.contains("{ ") {
                visible = self.declares.len();
            }
            self.parts.push(Part::Text(before.to_owned()));
            done = whole.end();

            if let Some(kind) = found.name("kind") {
                let known = self.declares.iter().position(|other| other == kind.as_str());
                self.parts.push(Part::Name(known.unwrap_or(self.declares.len())));
                if known.is_none() {
                    self.declares.push(kind.as_str().to_owned());
                }
                continue;
            }
            let next = self.holes.len();
            let index =
                if found.name("repeated").is_some() { *shared.entry(whole.as_str()).or_insert(next) } else { next };
            self.parts.push(Part::Hole(index));
            if index == next {
                let bound = |group: &str| found[group].parse().expect("a bound fits in a long");
                self.holes.push(match found.name("symbol") {
                    Some(symbol) => Hole::Symbol(symbol.as_str().to_owned(), visible),
                    None => Hole::Number(bound("low")..=bound("high")),
                });
            }
        }
        self.parts.push(Part::Text(text[done..].to_owned()));
    }

    pub fn is_loop(&self) -> bool {
        self.declares.iter().any(|kind| kind == "loop")
    }
}
