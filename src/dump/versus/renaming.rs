//! Gives the values and blocks of one listing the names that their counterparts have in another.
//!
//! Lines are first matched with their names left out. Matched lines then pair their names, each name at most once, so
//! two listings end up equal only if they compute the same.

use std::collections::{BTreeMap, BTreeSet};

use crease_jit::watch::Line;
use regex_lite::Regex;
use similar::{Algorithm, DiffOp};

/// A string, a word, a member's name with its dot, or any other one character.
const TOKEN: &str = r#""(?:\\.|[^"\\])*"|\.?[\w$#\x{80}-\x{10ffff}]+|."#;

/// A line in pieces, which are `true` if they name a value or a block.
type Pieces<'a> = Vec<(&'a str, bool)>;

/// The lines of `other`, named after those of `model`.
pub fn after(model: &[Line], other: &[Line]) -> Vec<Line> {
    let token = Regex::new(TOKEN).expect("it is well formed");
    let model_pieces = split(model, &token);
    let other_pieces = split(other, &token);
    let pairs = pair_names(&model_pieces, &other_pieces);
    let taken: BTreeSet<&str> = model_pieces.iter().flat_map(names).collect();
    let rename = |&(piece, is_name): &(&str, bool)| match pairs.get(piece) {
        Some(&counterpart) if is_name => counterpart.to_owned(),
        None if is_name && taken.contains(piece) => format!("{piece}'"),
        _ => piece.to_owned(),
    };
    let renamed = |(line, pieces): (&Line, &Pieces)| {
        let mut line = line.clone();
        line.text = pieces.iter().map(rename).collect();
        line
    };
    other.iter().zip(&other_pieces).map(renamed).collect()
}

fn split<'a>(lines: &'a [Line], token: &Regex) -> Vec<Pieces<'a>> {
    let tokens = |line: &'a Line| token.find_iter(&line.text).map(|found| found.as_str()).collect::<Vec<_>>();
    let lines: Vec<Vec<&str>> = lines.iter().map(tokens).collect();
    let defined: BTreeSet<&str> = lines.iter().flat_map(|tokens| definitions(tokens)).collect();
    let pieces = |tokens: &Vec<&'a str>| {
        let piece = |index: usize| (tokens[index], defined.contains(tokens[index]) && !is_keyword(tokens, index));
        (0..tokens.len()).map(piece).collect()
    };
    lines.iter().map(pieces).collect()
}

/// What `  v2: int = …` or `b1(v3: int, v4: ref):` defines.
fn definitions<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    match *tokens {
        [" ", " ", value, ":", ..] => vec![value],
        [] | [" ", ..] => Vec::new(),
        [block, ..] => {
            let parameters = tokens.windows(2).filter(|pair| pair[1] == ":" && pair[0] != ")").map(|pair| pair[0]);
            parameters.chain([block]).collect()
        }
    }
}

/// A variable may be called `length`, as in `length: int = length a`. Only a keyword opens an expression and has an
/// operand right after it.
fn is_keyword(tokens: &[&str], index: usize) -> bool {
    let is_first = matches!(tokens[..index], [" ", " "] | [.., " ", "=", " "]);
    let starts_operand =
        |token: &str| token.starts_with(|first: char| first.is_alphanumeric() || "\"_$".contains(first));
    let is_operator = |token: &str| token.starts_with("cmp") || matches!(token, "has_class" | "instanceof");
    is_first && matches!(tokens[index + 1..], [" ", next, ..] if starts_operand(next) && !is_operator(next))
}

fn names<'a>(pieces: &Pieces<'a>) -> impl Iterator<Item = &'a str> {
    pieces.iter().filter(|(_, is_name)| *is_name).map(|&(name, _)| name)
}

/// From the names in `other` to those in `model`.
fn pair_names<'a>(model: &[Pieces<'a>], other: &[Pieces<'a>]) -> BTreeMap<&'a str, &'a str> {
    let shape = |pieces: &Pieces| pieces.iter().map(|&(piece, is_name)| if is_name { "_" } else { piece }).collect();
    let shapes = |lines: &[Pieces]| lines.iter().map(shape).collect::<Vec<String>>();
    let mut matched = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Patience, &shapes(model), &shapes(other)) {
        if let DiffOp::Equal { old_index, new_index, len } = operation {
            matched.extend(model[old_index..][..len].iter().zip(&other[new_index..][..len]));
        }
    }
    let mut pairs = BTreeMap::new();
    let mut paired = BTreeSet::new();
    // A line's first name is the one that it defines, if any, and that is the best evidence.
    for most_names in [1, usize::MAX] {
        for (model_line, other_line) in &matched {
            for (model_name, other_name) in names(model_line).zip(names(other_line)).take(most_names) {
                if !pairs.contains_key(other_name) && paired.insert(model_name) {
                    pairs.insert(other_name, model_name);
                }
            }
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn renamed(model: &str, other: &str) -> String {
        let lines = |text: &str| text.lines().map(|line| Line::plain(line.to_owned())).collect::<Vec<_>>();
        after(&lines(model), &lines(other)).iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n")
    }

    const MODEL: &str = "b0(a: ref, x: int):\n  v2: int = length a\n  v3: int = v2 - x\n  jump b4\nb4:\n  return v3";

    #[test]
    fn names_alone_make_no_difference() {
        let other =
            "b0(x: ref, a: int):\n  length: int = length x\n  i#2: int = length - a\n  jump b1\nb1:\n  return i#2";
        assert_eq!(renamed(MODEL, other), MODEL);
    }

    #[test]
    fn swapped_operands_do() {
        let other = MODEL.replace("v2 - x", "x - v2");
        assert_eq!(renamed(MODEL, &other.replace("v2", "v9")), other);
    }
}
