//! The parts of a `module-info.java` that still matter when its classes run from the class path.

use super::tokens::Token::{self, Symbol, Word};
use super::tokens::{self, qualified_name};

#[derive(Default)]
pub struct ModuleInfo {
    pub requires: Vec<String>,
    /// Each service with one of its providers, by their binary names.
    pub provides: Vec<(String, String)>,
}

impl ModuleInfo {
    pub fn of(source: &[u8]) -> ModuleInfo {
        let source = String::from_utf8_lossy(source);
        let tokens = tokens::of(&source);
        let mut imports = Vec::new();
        let mut info = ModuleInfo::default();
        for directive in tokens.split(|token| matches!(token, Symbol(';' | '{'))) {
            match directive {
                [Word("import"), name @ ..] => imports.push(qualified_name(name)),
                [Word("requires"), rest @ ..] => {
                    let modifiers = rest.iter().take_while(|token| matches!(token, Word("static" | "transitive")));
                    info.requires.push(qualified_name(&rest[modifiers.count()..]));
                }
                [Word("provides"), rest @ ..] => {
                    let names = rest.split(|token| matches!(token, Word("with") | Symbol(',')));
                    let mut classes = names.map(|name| binary_name(name, &imports));
                    let service = classes.next().unwrap_or_default();
                    info.provides.extend(classes.map(|provider| (service.clone(), provider)));
                }
                _ => {}
            }
        }
        info
    }
}

/// By Java's convention, the first part with a capital is the top-level class, and any later one is nested.
fn binary_name(tokens: &[Token], imports: &[String]) -> String {
    let written = qualified_name(tokens);
    let first = written.split('.').next().unwrap_or_default();
    let qualifier = imports.iter().find_map(|import| import.strip_suffix(first).filter(|rest| rest.ends_with('.')));
    let full = format!("{}{written}", qualifier.unwrap_or_default());
    let mut name = String::new();
    let mut is_nested = false;
    for part in full.split('.') {
        if !name.is_empty() {
            name.push(if is_nested { '$' } else { '.' });
        }
        name += part;
        is_nested |= part.starts_with(char::is_uppercase);
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn providers_get_their_binary_names() {
        let source =
            b"import a.Codec; module m { requires static transitive x.y; provides Codec with b.B, c.C.Inner; }";
        let info = ModuleInfo::of(source);
        assert_eq!(info.requires, ["x.y"]);
        let pair = |provider: &str| ("a.Codec".to_owned(), provider.to_owned());
        assert_eq!(info.provides, [pair("b.B"), pair("c.C$Inner")]);
    }
}
