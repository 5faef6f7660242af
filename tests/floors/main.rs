//! Reads the sources, and fails when a floor imports one above it.
//!
//! An import is any path that starts with `crate`, `super` or `self`: in a `use`, inline or in a macro. The sources
//! are read as tokens, so comments and strings do not count, and the bodies of macros do.

mod methods;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use walkdir::WalkDir;

/// A folder whose modules are stacked in floors.
struct Building {
    /// From the repository's root.
    folder: &'static str,
    /// The folder's path in its crate. It is empty for the crate's root.
    module: &'static [&'static str],
    /// The lowest first. Each lists children of the root module, which may import one another and any lower floor.
    /// The root module's own file stands above them all.
    floors: &'static [&'static [&'static str]],
    /// The items of the root module's own file that every floor may use.
    allowed: &'static [&'static str],
}

const BENCH: Building = Building {
    folder: "src/bench",
    module: &["bench"],
    floors: &[&["units"], &["options"], &["find"], &["plan"], &["run"], &["summarise"], &["report"], &["compare"]],
    allowed: &[],
};

const VM: Building = Building {
    folder: "vm/src",
    module: &[],
    floors: &[&["base"], &["layout"], &["heap"], &["runtime"], &["execution"], &["services"], &["launch", "promises"]],
    allowed: &[],
};

const BUILDINGS: &[Building] = &[BENCH, VM];

#[test]
fn no_floor_imports_one_above_it() {
    let violations: Vec<String> =
        BUILDINGS.iter().flat_map(|building| building.violations(&building.read_sources())).collect();
    assert!(violations.is_empty(), "\n{}", violations.join("\n"));
}

#[test]
fn the_files_of_the_harness_form_no_cycle() {
    let sources = BENCH.read_sources();
    let tangled = files_in_cycles(&sources);
    assert!(tangled.is_empty(), "these files import one another: {tangled:#?}");
}

/// The names that lead from the crate's root to a module or an item.
type ItemPath = Vec<String>;

struct Source {
    /// From the repository's root.
    file: PathBuf,
    module: ItemPath,
    imports: Vec<Import>,
    tokens: TokenStream,
}

struct Import {
    line: usize,
    target: ItemPath,
}

impl Building {
    fn read_sources(&self) -> Vec<Source> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(self.folder);
        let mut sources = Vec::new();
        for entry in WalkDir::new(&root).sort_by_file_name() {
            let path = entry.unwrap().into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                let text = fs::read_to_string(&path).unwrap();
                sources.push(self.parse(path.strip_prefix(&root).unwrap(), &text));
            }
        }
        sources
    }

    /// `file` is relative to the building's folder.
    fn parse(&self, file: &Path, text: &str) -> Source {
        let mut module: ItemPath = self.module.iter().map(|name| name.to_string()).collect();
        module.extend(file.with_extension("").iter().map(|name| name.to_string_lossy().into_owned()));
        if file.ends_with("mod.rs") || file == Path::new("lib.rs") || file == Path::new("main.rs") {
            module.pop();
        }
        let file = Path::new(self.folder).join(file);
        let tokens: TokenStream = text.parse().unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        let mut imports = Vec::new();
        collect_imports(tokens.clone(), &module, &mut imports);
        Source { file, module, imports, tokens }
    }

    fn violations(&self, sources: &[Source]) -> Vec<String> {
        let mut violations = Vec::new();
        for source in sources {
            let file = source.file.display();
            let Some(room) = source.module.get(self.module.len()) else { continue };
            let Some(floor) = self.floor_of(room) else {
                violations.push(format!("{file} is on no floor"));
                continue;
            };
            for Import { line, target } in &source.imports {
                if self.is_above(target, floor) {
                    violations.push(format!("{file}:{line} imports {}, which is above it", target.join("::")));
                }
            }
        }
        for room in self.floors.iter().copied().flatten() {
            let is_in_room = |source: &Source| source.module.get(self.module.len()).is_some_and(|name| name == room);
            if !sources.iter().any(is_in_room) {
                violations.push(format!("{} has no module {room}", self.folder));
            }
        }
        violations
    }

    fn floor_of(&self, name: &str) -> Option<usize> {
        self.floors.iter().position(|floor| floor.contains(&name))
    }

    fn is_above(&self, target: &[String], floor: usize) -> bool {
        let is_inside = target.get(..self.module.len()).is_some_and(|start| start == self.module);
        if !is_inside {
            return false;
        }
        // A name for the root module itself would reach every floor.
        let Some(name) = target.get(self.module.len()) else { return true };
        match self.floor_of(name) {
            Some(target_floor) => target_floor > floor,
            None => !self.allowed.contains(&name.as_str()),
        }
    }
}

/// Adds the imports among `tokens`, which are written in `module`.
fn collect_imports(tokens: TokenStream, module: &[String], imports: &mut Vec<Import>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut rest = tokens.as_slice();
    while let [first, after_first @ ..] = rest {
        rest = match (first, after_first) {
            // The path in `pub(super)` imports nothing, and neither is `extern crate` a path.
            (TokenTree::Ident(word), [next, after @ ..]) if word == "pub" && is_restriction(next) => after,
            (TokenTree::Ident(word), [_, after @ ..]) if word == "extern" => after,
            (TokenTree::Ident(word), [TokenTree::Ident(name), TokenTree::Group(body), after @ ..]) if word == "mod" => {
                let inner = [module, &[name.to_string()]].concat();
                collect_imports(body.stream(), &inner, imports);
                after
            }
            (TokenTree::Group(group), after) => {
                collect_imports(group.stream(), module, imports);
                after
            }
            _ if starts_import(rest) => read_path(rest, module.to_vec(), imports),
            _ => after_first,
        };
    }
}

/// Whether this is the `(crate)` of `pub(crate)` or its like, and not the tuple type of a public field.
fn is_restriction(token: &TokenTree) -> bool {
    let TokenTree::Group(group) = token else { return false };
    let inside = group.stream().to_string();
    ["crate", "super", "self"].contains(&inside.as_str()) || inside.starts_with("in ")
}

fn starts_import(tokens: &[TokenTree]) -> bool {
    let [TokenTree::Ident(word), after @ ..] = tokens else { return false };
    word == "crate" || word == "super" || (word == "self" && after_separator(after).is_some())
}

/// Follows a path from `target`, through each branch of a `{…}`. Returns the tokens after the path.
fn read_path<'a>(tokens: &'a [TokenTree], mut target: ItemPath, imports: &mut Vec<Import>) -> &'a [TokenTree] {
    let [first, after @ ..] = tokens else { return tokens };
    let line = first.span().start().line;
    match first {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            let inside: Vec<TokenTree> = group.stream().into_iter().collect();
            for branch in inside.split(|token| is_punctuation(token, ',')) {
                read_path(branch, target.clone(), imports);
            }
            return after;
        }
        TokenTree::Ident(word) if word == "crate" => target.clear(),
        TokenTree::Ident(word) if word == "super" => drop(target.pop()),
        TokenTree::Ident(word) if word == "self" => {}
        TokenTree::Ident(word) => target.push(word.to_string()),
        // A glob, generic arguments or a macro's variable: the path names no more than it has so far.
        _ => {
            imports.push(Import { line, target });
            return tokens;
        }
    }
    match after_separator(after) {
        Some(next) => read_path(next, target, imports),
        None => {
            imports.push(Import { line, target });
            after
        }
    }
}

/// The tokens after a leading `::`.
fn after_separator(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [first, second, after @ ..] if is_punctuation(first, ':') && is_punctuation(second, ':') => Some(after),
        _ => None,
    }
}

fn is_punctuation(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punctuation) if punctuation.as_char() == wanted)
}

/// The files that lead back to themselves through their imports.
fn files_in_cycles(sources: &[Source]) -> Vec<&Path> {
    let mut imported_by = BTreeMap::<&Path, BTreeSet<&Path>>::new();
    for source in sources {
        for import in &source.imports {
            let enclosing = sources.iter().filter(|other| import.target.starts_with(&other.module));
            let innermost = enclosing.max_by_key(|other| other.module.len());
            if let Some(owner) = innermost.filter(|owner| owner.file != source.file) {
                imported_by.entry(&owner.file).or_default().insert(&source.file);
            }
        }
    }
    let leads_back = |&start: &&Path| {
        let mut reached = BTreeSet::new();
        let mut pending = vec![start];
        while let Some(file) = pending.pop() {
            for &importer in imported_by.get(file).into_iter().flatten() {
                if reached.insert(importer) {
                    pending.push(importer);
                }
            }
        }
        reached.contains(start)
    };
    imported_by.keys().copied().filter(leads_back).collect()
}

mod the_checker {
    use super::*;

    const HOUSE: Building =
        Building { folder: "src", module: &["house"], floors: &[&["cellar", "well"], &["attic"]], allowed: &["Key"] };

    /// The house, with this text in one more file.
    fn sources_with(file: &str, text: &str) -> Vec<Source> {
        let files = [
            ("mod.rs", "pub use self::attic::Box;"),
            ("attic.rs", "use super::cellar::rack::Wine;"),
            ("well.rs", ""),
            ("cellar/mod.rs", ""),
            (file, text),
        ];
        files.iter().map(|(file, text)| HOUSE.parse(Path::new(file), text)).collect()
    }

    fn violations_in_cellar(text: &str) -> Vec<String> {
        HOUSE.violations(&sources_with("cellar/rack.rs", text))
    }

    #[test]
    fn catches_an_import_from_above_however_it_is_written() {
        for (text, target) in [
            ("use crate::house::attic::Box;", "house::attic::Box"),
            ("use super::super::attic as loft;", "house::attic"),
            ("use self::super::super::attic::*;", "house::attic"),
            ("use crate::{garden, house::{well, attic::{self}}};", "house::attic"),
            ("fn f() { crate::house::well::draw::<crate::house::attic::Box>(); }", "house::attic::Box"),
            ("macro_rules! open { () => { $crate::house::attic::open() } }", "house::attic::open"),
            ("mod tests { use super::super::super::attic; }", "house::attic"),
            ("struct Pair(pub (crate::house::attic::Box, u8));", "house::attic::Box"),
            ("use crate::house::Box;", "house::Box"),
            ("use crate::house::*;", "house"),
        ] {
            let expected = format!("src/cellar/rack.rs:1 imports {target}, which is above it");
            assert_eq!(violations_in_cellar(text), [expected], "{text}");
        }
    }

    #[test]
    fn allows_the_rest() {
        let text = r#"
            use crate::{garden::attic, house::{Key, well}};
            /// Unlike [`crate::house::attic`].
            pub(in crate::house) fn name(&self) -> &str { self.open(); "crate::house::attic" } // crate::house::attic
            mod tests { use super::super::*; }
        "#;
        assert_eq!(violations_in_cellar(text), [""; 0]);
    }

    #[test]
    fn wants_the_table_and_the_files_to_agree() {
        assert_eq!(HOUSE.violations(&sources_with("shed.rs", "")), ["src/shed.rs is on no floor"]);
        assert!(HOUSE.violations(&[]).contains(&"src has no module attic".to_owned()));
    }

    #[test]
    fn finds_a_cycle() {
        let sources = sources_with("cellar/rack.rs", "use crate::house::attic::Box;");
        assert_eq!(files_in_cycles(&sources), ["src/attic.rs", "src/cellar/rack.rs"].map(Path::new));
        assert!(files_in_cycles(&sources_with("cellar/rack.rs", "use crate::house::well;")).is_empty());
    }
}
