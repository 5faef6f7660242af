//! Runs each pass on its file, `tests/ir/PASS.ir`:
//!
//! ```text
//! with simplify dead-code          the other passes that are on
//! target avx2                      one of `Processor::named`; x86-64 if none is given
//! class Point                      declarations for every case
//! === changes: what it shows
//! a graph, after any settings and declarations of its own
//! ---
//! what it must become
//! === leaves: why it must
//! a graph
//! ```
//!
//! Each case is compiled with the pass off, and then on. A file needs a case of each kind. For a pass of the back end,
//! the results are machine code, and both are shown. With `CREASE_UPDATE` set, the expectations are rewritten.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};

use crate::backend;
use crate::backend::processor::{Options, Processor};
use crate::ir::{Graph, Op, State};
use crate::passes::{self, Context, PASSES, Pass, Switches};
use crate::text::words::{lines, number};
use crate::text::{Unit, read, reprint_ir};

const CASE: &str = "=== ";
const DIVIDER: &str = "---\n";

fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/ir")
}

#[test]
fn every_pass_does_what_its_file_says() {
    let failure = |pass: &Pass| check_file(pass).err().map(|error| format!("{}.ir: {error:#}\n", pass.name));
    let failures: String = PASSES.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn every_file_is_a_pass_s() {
    for entry in fs::read_dir(folder()).unwrap() {
        let name = entry.unwrap().file_name();
        assert!(PASSES.iter().any(|pass| name == *format!("{}.ir", pass.name)), "no pass is tested by {name:?}");
    }
}

#[test]
fn a_file_needs_both_kinds_of_case_and_each_must_be_true() {
    let division = passes::PassId::Division.pass();
    let changed = "b0(v0: int):\nv1: int = v0 / 7\nreturn v1\n";
    let unchanged = "b0(v0: int):\nreturn v0\n";
    for (text, fault) in [
        (format!("=== changes\n{changed}"), "no case that the pass leaves alone"),
        (format!("=== leaves\n{unchanged}"), "no case that the pass changes"),
        (format!("=== changes\n{unchanged}"), "the pass changed nothing"),
        (format!("=== leaves\n{changed}"), "the pass changed it"),
    ] {
        let error = format!("{:#}", with_results(division, &text).unwrap_err());
        assert!(error.contains(fault), "{error}");
    }
}

fn check_file(pass: &Pass) -> Result<()> {
    let path = folder().join(format!("{}.ir", pass.name));
    let text = fs::read_to_string(&path).context("every pass needs a file")?.replace('\r', "");
    let actual = with_results(pass, &text)?;
    if std::env::var_os("CREASE_UPDATE").is_some() {
        return Ok(fs::write(&path, actual)?);
    }
    ensure!(actual == text, "it became\n{actual}");
    Ok(())
}

/// The file, with what each case really becomes.
fn with_results(pass: &Pass, text: &str) -> Result<String> {
    let mut parts = text.split(CASE);
    let shared = parts.next().unwrap_or_default();
    let mut actual = shared.to_owned();
    let mut changed = 0;
    let mut left = 0;
    for case in parts {
        let (title, rest) = case.split_once('\n').context("a case has no graph")?;
        let input = rest.split(DIVIDER).next().unwrap_or_default();
        let source = format!("{shared}{input}");
        let off = compile(pass, false, &source).with_context(|| title.to_owned())?;
        let on = compile(pass, true, &source).with_context(|| title.to_owned())?;
        actual += &format!("{CASE}{title}\n{input}");
        if title.starts_with("changes") {
            ensure!(on.has_fired && on.text != off.text, "{title}: the pass changed nothing in\n{}", off.text);
            let before = if pass.is_in_back_end() { format!("// off\n{}// on\n", off.text) } else { String::new() };
            actual += &format!("{DIVIDER}{before}{}", on.text);
            changed += 1;
        } else if title.starts_with("leaves") {
            ensure!(
                !on.has_fired && renumbered(&on.text) == renumbered(&off.text),
                "{title}: the pass changed it from\n{}to\n{}",
                off.text,
                on.text
            );
            left += 1;
        } else {
            bail!("{title}: a case starts with `changes` or `leaves`");
        }
    }
    ensure!(changed > 0, "there is no case that the pass changes");
    ensure!(left > 0, "there is no case that the pass leaves alone");
    Ok(actual)
}

/// A pass that writes code on trial uses up numbers of values and blocks. This counts them by first appearance.
fn renumbered(text: &str) -> Vec<String> {
    let mut seen = Vec::new();
    let mut renumber = |word| {
        if number(word, 'v').is_err() && number(word, 'b').is_err() {
            return word.to_owned();
        }
        let position = seen.iter().position(|&earlier| earlier == word).unwrap_or(seen.len());
        seen.push(word);
        format!("#{position}")
    };
    text.split_inclusive(|letter: char| !letter.is_alphanumeric())
        .flat_map(split_separator)
        .map(&mut renumber)
        .collect()
}

fn split_separator(piece: &str) -> [&str; 2] {
    piece.split_at(piece.trim_end_matches(|letter: char| !letter.is_alphanumeric()).len()).into()
}

struct Outcome {
    text: String,
    has_fired: bool,
}

fn compile(pass: &Pass, is_on: bool, source: &str) -> Result<Outcome> {
    let setting = |name: &str| lines(source).filter_map(|line| line.strip_prefix(name)).last();
    let others: Vec<&str> = setting("with ").unwrap_or_default().split_whitespace().collect();
    for name in &others {
        ensure!(PASSES.iter().any(|known| known.name == *name), "no pass is named `{name}`");
    }
    let mut switches = Switches::default();
    for known in PASSES {
        let is_wanted = if known.id == pass.id { is_on } else { others.contains(&known.name) };
        if !is_wanted {
            switches.switch_off(known.id);
        }
    }
    let processor =
        Processor::named(setting("target ").unwrap_or("x86-64"), Options { verify: true, vector_bits: None })?;
    let mut context = Context::new(true, processor.target, switches);
    context.fired = Some(Vec::new());

    let is_setting = |line: &&str| line.starts_with("with ") || line.starts_with("target ");
    let text: Vec<&str> = lines(source).filter(|line| !is_setting(line)).collect();
    let mut unit = read(&text.join("\n"))?;
    passes::optimise(&mut unit.graph, &mut context, true)?;
    let text = if pass.is_in_back_end() {
        without_thread_offsets(&backend::assembly(&processor, &mut unit.graph, &*unit.table, &mut context)?)
    } else {
        check_round_trip(&unit)?;
        annotated(&unit)
    };
    Ok(Outcome { text, has_fired: context.fired.is_some_and(|fired| fired.contains(&pass.id)) })
}

fn check_round_trip(unit: &Unit) -> Result<()> {
    let is_unreadable =
        |op| matches!(op, Op::Box(_) | Op::Unbox(_) | Op::Leaf(..) | Op::Mismatch | Op::DeoptThrowing(_));
    if unit.graph.nodes.values().any(|node| is_unreadable(node.op)) {
        return Ok(());
    }
    let printed = unit.declarations.clone() + &unit.graph.text();
    let again = reprint_ir(&printed).with_context(|| format!("what was printed does not parse:\n{printed}"))?;
    ensure!(lines(&again).eq(lines(&printed)), "the printer and the parser disagree:\n{printed}\n{again}");
    Ok(())
}

/// The graph, with comments for what the printer leaves out: frame states, card marks and assumptions.
fn annotated(unit: &Unit) -> String {
    let graph = &unit.graph;
    let mut text = String::new();
    for block in graph.printed() {
        text += &format!("{}\n", block.header);
        for (node, line) in block.nodes {
            text += &line;
            if graph.state_values(node).next().is_some() {
                let frames: Vec<String> =
                    graph.frames(graph[node].state).map(|frame| frame_text(graph, frame)).collect();
                text += &format!("  // {}", frames.join(" in "));
            }
            text += if graph.unmarked.contains(&node) { "  // no card mark\n" } else { "\n" };
        }
    }
    for &assumption in unit.table.assumptions.borrow().iter() {
        text += &format!("// assumes that {}\n", graph.view().assumption_text(assumption));
    }
    text
}

fn frame_text(graph: &Graph, frame: &State) -> String {
    let mut parts = Vec::new();
    for register in &frame.registers {
        parts.push(format!("r{}={}", register.index, graph.operand(register.value, &|_| false)));
    }
    parts.extend(frame.locks.iter().map(|register| format!("holds r{register}")));
    parts.extend(frame.objects.iter().map(|object| graph.removed_object_text(object)));
    format!("{{{}}}", parts.join(", "))
}

/// `[r15+0x28]` as `[r15+…]`, so that the files do not depend on the order of the thread's fields.
fn without_thread_offsets(listing: &str) -> String {
    let mut parts = listing.split("[r15");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        text += "[r15+…]";
        text += part.split_once(']').map_or(part, |(_, rest)| rest);
    }
    text
}
