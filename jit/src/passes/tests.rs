//! Runs each file in `tests/ir`: a line that names passes, a graph, a line of dashes, and what the graph must become.
//! With `CREASE_UPDATE` set, it rewrites the last part instead.

use std::fs;

use super::{Context, optimise};
use crate::ir::parse::parse;

const DIVIDER: &str = "---\n";

#[test]
fn graphs_become_what_their_files_say() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ir");
    let mut failures = String::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&path).unwrap().replace('\r', "");
        let (input, expected) = text.split_once(DIVIDER).unwrap();
        let passes = input.lines().find_map(|line| line.strip_prefix("// passes:")).unwrap();
        let mut graph = parse(input).unwrap();
        optimise(&mut graph, &mut Context::default(), &|name| passes.split(' ').any(|pass| pass == name), true)
            .unwrap();
        let actual = graph.text();
        assert_eq!(parse(&actual).unwrap().text(), actual, "the printer and the parser disagree");
        if std::env::var_os("CREASE_UPDATE").is_some() {
            fs::write(&path, format!("{input}{DIVIDER}{actual}")).unwrap();
        } else if actual != expected {
            failures += &format!("{} became\n{actual}", path.display());
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn malformed_graphs_are_refused() {
    for (text, fault) in [
        ("b0:\n v1: int = v2 + 1\n v2: int = v1 + 1\n return v2", "v1 uses v2"),
        ("b0(v0: long):\n v1: long = v0 + 1\n return v1", "wrong operand types"),
        ("b0:\n jump b1\nb1(v1: int):\n return v1", "wrong arguments"),
        ("b0:\n blackhole 1", "out of place"),
        (
            "b0(v0: int):\n if v0 < 1 then b1 else b2\nb1:\n jump b2\nb2:\n jump b1",
            "has no value|side entry|several entries",
        ),
        ("b0:\n return v4000000000", "expected v0 to v9999"),
        ("b0:\n launch", "unknown statement"),
    ] {
        let error = format!("{:#}", parse(text).err().expect(text));
        assert!(fault.split('|').any(|fault| error.contains(fault)), "{error}");
    }
}
