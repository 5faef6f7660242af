//! The words of a line.

use anyhow::{Context, Result};

use crate::ir::word;

/// Every block and value up to the highest number is allocated.
const MAX_NUMBER: usize = 9999;

/// Each line, without its comment or the space around it.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(|line| line.split("//").next().unwrap_or_default().trim())
}

/// Brackets, commas and colons only separate words, but `[]` is part of an array class's name.
pub(super) fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    for (index, letter) in line.char_indices() {
        let is_separator = match letter {
            '[' => !line[index..].starts_with("[]"),
            ']' => !line[..index].ends_with('['),
            _ => letter.is_whitespace() || "(){},:".contains(letter),
        };
        if is_separator {
            words.push(&line[start..index]);
            start = index + letter.len_utf8();
        }
    }
    words.push(&line[start..]);
    words.retain(|word| !word.is_empty());
    words
}

/// The 7 of `v7`, `b7` or `r7`.
pub(super) fn number(word: &str, prefix: char) -> Result<usize> {
    word.strip_prefix(prefix)
        .and_then(|digits| digits.parse().ok())
        .filter(|&number| number <= MAX_NUMBER)
        .with_context(|| format!("expected {prefix}0 to {prefix}{MAX_NUMBER}, not `{word}`"))
}

/// The choice that the printer calls `name`.
pub(super) fn named<T: Copy + std::fmt::Debug>(name: &str, choices: &[T]) -> Result<T> {
    choices.iter().copied().find(|&choice| word(choice) == name).with_context(|| format!("unknown word `{name}`"))
}
