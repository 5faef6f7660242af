//! A method needs no import. So a floor that adds one to a type from below, as the VM's runtime adds `class` to `Obj`,
//! could be called from below without a path that says so. This finds such calls by the method's name.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::{BUILDINGS, Building, Source, is_punctuation};

#[test]
fn no_floor_calls_a_method_that_one_above_it_adds() {
    let calls: Vec<String> = BUILDINGS.iter().flat_map(|it| calls_upward(it, &it.read_sources())).collect();
    assert!(calls.is_empty(), "\n{}", calls.join("\n"));
}

#[test]
fn such_a_call_is_caught() {
    let house = Building { folder: "src", module: &[], floors: &[&["cellar"], &["attic"]], allowed: &[] };
    let attic = "impl<'a> Wine<'a> { fn pour(&self) {} } impl Display for Wine<'_> { fn fmt(&self) {} }";
    let calls_from = |cellar: &str| {
        let sources = [house.parse("cellar.rs".as_ref(), cellar), house.parse("attic.rs".as_ref(), attic)];
        calls_upward(&house, &sources)
    };
    let expected = ["src/cellar.rs:1 calls Wine::pour, which is above it"];
    assert_eq!(calls_from("struct Wine; fn taste(wine: Wine) { wine.pour() }"), expected);
    assert_eq!(calls_from("struct Wine; fn taste(all: Racks) { all.map(Wine::pour) }"), expected);
    assert_eq!(calls_from("struct Wine; fn taste(wine: Wine) { wine.fmt() }"), [""; 0]);
    assert_eq!(calls_from("struct Wine; fn taste(jug: Jug) { if jug.pour {} }"), [""; 0]);
}

/// What one file defines and uses, by name.
#[derive(Default)]
struct Names {
    types: Vec<String>,
    functions: Vec<String>,
    /// Each function of an `impl` that is not a trait's, with its type.
    methods: Vec<(String, String)>,
    /// Each name that follows `.` or `::`, with its line.
    uses: Vec<(String, usize)>,
}

fn calls_upward(building: &Building, sources: &[Source]) -> Vec<String> {
    let mut files = Vec::new();
    for source in sources {
        let room = source.module.get(building.module.len());
        if let Some(floor) = room.and_then(|room| building.floor_of(room)) {
            let mut names = Names::default();
            names.collect(source.tokens.clone());
            files.push((floor, source, names));
        }
    }
    files.sort_by_key(|(floor, ..)| *floor);

    // A name counts from the lowest floor that defines it.
    let mut type_floors = BTreeMap::new();
    let mut function_floors = BTreeMap::new();
    for (floor, _, names) in &files {
        for name in &names.types {
            type_floors.entry(name).or_insert(*floor);
        }
        for name in &names.functions {
            function_floors.entry(name).or_insert(*floor);
        }
    }

    let mut calls = Vec::new();
    for (ty, method) in files.iter().flat_map(|(.., names)| &names.methods) {
        let Some(&type_floor) = type_floors.get(ty) else { continue };
        let floors_without_it = type_floor..function_floors[method];
        for (_, source, names) in files.iter().filter(|(floor, ..)| floors_without_it.contains(floor)) {
            for (_, line) in names.uses.iter().filter(|(name, _)| name == method) {
                calls.push(format!("{}:{line} calls {ty}::{method}, which is above it", source.file.display()));
            }
        }
    }
    calls
}

impl Names {
    fn collect(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        for start in 0..tokens.len() {
            match &tokens[start..] {
                [TokenTree::Group(group), ..] => self.collect(group.stream()),
                [TokenTree::Ident(word), rest @ ..] if word == "impl" => self.collect_methods(rest),
                [TokenTree::Ident(word), TokenTree::Ident(name), ..] if word == "fn" => {
                    self.functions.push(name.to_string());
                }
                [TokenTree::Ident(word), TokenTree::Ident(name), ..] if word == "struct" || word == "enum" => {
                    self.types.push(name.to_string());
                }
                [dot, TokenTree::Ident(name), TokenTree::Group(arguments), ..]
                    if is_punctuation(dot, '.') && arguments.delimiter() == Delimiter::Parenthesis =>
                {
                    self.uses.push((name.to_string(), name.span().start().line));
                }
                [first, second, TokenTree::Ident(name), ..]
                    if [first, second].iter().all(|it| is_punctuation(it, ':')) =>
                {
                    self.uses.push((name.to_string(), name.span().start().line));
                }
                _ => {}
            }
        }
    }

    /// `tokens` follow an `impl`.
    fn collect_methods(&mut self, tokens: &[TokenTree]) {
        let mut depth = 0;
        let mut words = Vec::new();
        for token in tokens {
            match token {
                _ if is_punctuation(token, '<') => depth += 1,
                _ if is_punctuation(token, '>') => depth -= 1,
                TokenTree::Ident(word) if depth == 0 => words.push(word.to_string()),
                TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => {
                    // A trait's `impl` has more words: the trait, `for` and the type.
                    if let [ty] = &words[..] {
                        let mut inside = Names::default();
                        inside.collect(body.stream());
                        self.methods.extend(inside.functions.into_iter().map(|method| (ty.clone(), method)));
                    }
                    return;
                }
                _ => {}
            }
        }
    }
}
