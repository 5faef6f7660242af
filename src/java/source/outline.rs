//! What a source file says about benchmarks.

use super::tokens::Token::{self, Symbol, Text, Word};
use super::tokens::{self, qualified_name};

#[derive(Default)]
pub struct Outline {
    /// With dots; empty for the default package.
    pub package: String,
    /// The names of its `@Benchmark` methods.
    pub jmh_methods: Vec<String>,
    /// The names of its `timeXxx(int count)` methods.
    pub art_methods: Vec<String>,
    /// The simple names of the classes that it extends.
    pub superclasses: Vec<String>,
    /// If it has a `@Fork`, its string literals. The fork's flags are among them, even those in constants.
    pub fork_strings: Vec<String>,
    pub uses_test_framework: bool,
}

impl Outline {
    pub fn of(source: &[u8]) -> Outline {
        let source = String::from_utf8_lossy(source);
        let tokens = tokens::of(&source);
        // Other harnesses have a `@Benchmark` too.
        let uses_jmh = source.contains("org.openjdk.jmh");
        let mut outline = Outline::default();
        for start in 0..tokens.len() {
            match &tokens[start..] {
                [Word("package"), rest @ ..] if outline.package.is_empty() => outline.package = qualified_name(rest),
                [Word("extends"), rest @ ..] => outline.superclasses.push(simple_name(rest)),
                [Word("org"), Symbol('.'), Word("junit" | "testng"), ..] => outline.uses_test_framework = true,
                [Symbol('@'), rest @ ..] if uses_jmh && simple_name(rest) == "Benchmark" => {
                    outline.jmh_methods.extend(annotated_method(&tokens[start..]));
                }
                [Word(name), Symbol('('), rest @ ..] if is_art_name(name) && takes_count(rest) => {
                    outline.art_methods.push((*name).to_owned());
                }
                _ => {}
            }
        }
        if tokens.contains(&Word("Fork")) {
            let text = |token: &Token| if let Text(text) = *token { Some(text.to_owned()) } else { None };
            outline.fork_strings = tokens.iter().filter_map(text).collect();
        }
        outline
    }
}

/// `timeSum` is a benchmark, and `timeout` is not.
pub fn is_art_name(name: &str) -> bool {
    name.strip_prefix("time").is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

fn takes_count(parameters: &[Token]) -> bool {
    let parameters = parameters.strip_prefix(&[Word("final")]).unwrap_or(parameters);
    matches!(parameters, [Word("int"), Word(_), Symbol(')'), ..])
}

fn simple_name(tokens: &[Token]) -> String {
    qualified_name(tokens).rsplit('.').next().unwrap_or_default().to_owned()
}

/// The first name before a parenthesis that is not an annotation's.
fn annotated_method(tokens: &[Token]) -> Option<String> {
    let mut depth = 0;
    for window in tokens.windows(3) {
        match *window {
            [_, Symbol('('), _] => depth += 1,
            [_, Symbol(')'), _] => depth -= 1,
            [before, Word(name), Symbol('(')] if depth == 0 && !matches!(before, Symbol('@' | '.')) => {
                return Some(name.to_owned());
            }
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn benchmarks_are_found_past_comments_and_other_annotations() {
        let outline = Outline::of(
            br#"// package wrong;
            package a.b; import org.openjdk.jmh.annotations.*;
            class C extends d.Base<C> {
                // @Benchmark void gone() {}
                @Benchmark @Fork(jvmArgs = {"-Xss1m"}) @x.Other(of(1)) public <T> int[] first(Blackhole hole) {}
                @org.openjdk.jmh.annotations.Benchmark public void second() {}
                public void timeThird(final int count) { timeThird(1); }
                public void timeout(int millis) {}
            }"#,
        );
        assert_eq!(outline.package, "a.b");
        assert_eq!(outline.jmh_methods, ["first", "second"]);
        assert_eq!(outline.art_methods, ["timeThird"]);
        assert_eq!(outline.superclasses, ["Base"]);
        assert_eq!(outline.fork_strings, ["-Xss1m"]);
    }
}
