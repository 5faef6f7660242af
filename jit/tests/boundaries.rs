//! Who may import what. `docs/jit.md` gives the reasons.

use std::fs;
use std::path::{Path, PathBuf};

/// The optimiser, and the modules that it may name. None of them may name the VM or a code generator.
const PORTABLE: &[&str] = &["ir", "passes", "target", "watch"];

/// The files and folders that may name `crease_vm`.
const VM_SIDE: &[&str] =
    &["window", "build", "driver.rs", "perf_map.rs", "watcher", "profile", "backend/abi.rs", "backend/stubs.rs"];

/// `cranelift_entity` is only a library of tables, and is not among them.
const CODE_GENERATORS: &[&str] = &[
    "cranelift_codegen",
    "cranelift_frontend",
    "cranelift_jit",
    "cranelift_module",
    "cranelift_native",
    "iced_x86",
    "raw_cpuid",
    "target_lexicon",
    "is_x86_feature_detected",
    "target_arch",
];

fn sources(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            sources(&path, found);
        } else {
            found.push(path);
        }
    }
}

/// The names and the punctuation of the code, without its comments. `::` is two tokens.
fn tokens(source: &str) -> Vec<&str> {
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut tokens = Vec::new();
    for line in source.lines() {
        let mut rest = line.split("//").next().unwrap_or_default().trim();
        while let Some(first) = rest.chars().next() {
            let length = if is_name(first) {
                rest.find(|letter| !is_name(letter)).unwrap_or(rest.len())
            } else {
                first.len_utf8()
            };
            tokens.push(&rest[..length]);
            rest = rest[length..].trim_start();
        }
    }
    tokens
}

/// What the code names directly under the crate's root, through `crate` or enough of `super`. `depth` is how many
/// modules down the file is. Anything but a name, such as `{`, `*` or an alias, is given as it is, and so is refused.
fn named_at_root<'a>(tokens: &[&'a str], depth: usize) -> Vec<&'a str> {
    let mut named = Vec::new();
    let mut depth = depth;
    for start in 0..tokens.len() {
        let mut rest = &tokens[start..];
        match rest {
            // A file's own tests come last, one module further down.
            ["mod", "tests", "{", ..] => depth += 1,
            ["crate", ":", ":", name, ..] | ["crate", name @ "as", ..] => named.push(*name),
            _ => {}
        }
        let mut levels = 0;
        while let ["super", ":", ":", after @ ..] = rest {
            rest = after;
            levels += 1;
        }
        if levels > 0 && levels >= depth {
            named.extend(rest.first());
        }
    }
    named
}

/// What is wrong with the file at `path`, which is from `src`.
fn faults(path: &str, source: &str) -> Vec<String> {
    let tokens = tokens(source);
    let module = path.split(['/', '.']).next().unwrap_or_default();
    let mut forbidden = Vec::new();
    if !VM_SIDE.iter().any(|side| Path::new(path).starts_with(side)) {
        forbidden.extend(tokens.iter().copied().filter(|&token| token == "crease_vm"));
    }
    if PORTABLE.contains(&module) {
        forbidden.extend(tokens.iter().copied().filter(|token| CODE_GENERATORS.contains(token)));
        let depth = path.trim_end_matches("/mod.rs").split('/').count();
        forbidden.extend(named_at_root(&tokens, depth).into_iter().filter(|name| !PORTABLE.contains(name)));
    }
    forbidden.into_iter().map(|name| format!("{path} names `{name}`")).collect()
}

#[test]
fn the_optimiser_knows_neither_the_vm_nor_the_back_end() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = Vec::new();
    sources(&root, &mut files);
    assert!(files.iter().any(|file| file.ends_with("passes/mod.rs")));
    let mut found = Vec::new();
    for file in files {
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap();
        found.extend(faults(path, &fs::read_to_string(&file).unwrap()));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn each_way_round_the_boundary_is_caught() {
    for (path, source) in [
        ("ir/op.rs", "use crease_vm::class::Class;"),
        ("passes/inline.rs", "fn f() { crease_vm::core(); }"),
        ("passes/inline.rs", "use crate::window::Window;"),
        ("passes/inline.rs", "use crate::build;"),
        ("passes/inline.rs", "use crate::{backend as b, ir};"),
        ("passes/inline.rs", "use crate as root;"),
        ("passes/inline.rs", "use crate::Jit;"),
        ("passes/inline.rs", "use crate::watcher::Watcher;"),
        ("passes/mod.rs", "use super::backend::abi::layout;"),
        ("passes/loops/jam.rs", "use super::super::super::backend;"),
        ("passes/loops/vectorise.rs", "use iced_x86::Code;"),
        ("target.rs", "pub use crate::backend::abi::layout;"),
        ("watch/recorder.rs", "pub use crease_vm::class::Method;"),
        ("backend/lower/calls.rs", "use crease_vm::class::Method;"),
    ] {
        assert!(!faults(path, source).is_empty(), "{path}: {source}");
    }
    let allowed = "use crate::ir::Graph; use super::super::walk::Walk; // not crease_vm";
    assert_eq!(faults("passes/loops/jam.rs", allowed), [""; 0]);
}
