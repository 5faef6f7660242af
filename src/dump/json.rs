//! A dump for tools. `docs/dump.md` describes the fields.

use crease_jit::watch::{Compilation, Line, Position, Remark};
use serde_json::{Value, json};

use super::columns::instruction_count;
use super::gather::Entry;
use super::heat::Heats;
use super::profile::Shares;
use super::view::{Stage, View};

pub fn render(entries: &[Entry], view: Option<View>) -> String {
    let methods = entries.iter().flat_map(|entry| entry.compilations.iter().map(|it| method(&entry.name, it, view)));
    format!("{:#}\n", methods.collect::<Value>())
}

fn method(name: &str, compilation: &Compilation, view: Option<View>) -> Value {
    let shares = Shares::of(compilation);
    let heats = Heats::of(compilation);
    let history = &compilation.history;
    let mut method = json!({
        "method": name,
        "compiler": compilation.compiler,
        "origin": compilation.origin,
        "program": history.program,
        "persuasion": history.persuasion,
        "inlinedInto": history.hosts,
        "compilations": history.versions,
        "compilation": history.shown + 1,
        "instructions": instruction_count(compilation),
        "remarks": compilation.remarks.iter().map(|it| remark(compilation, &heats, it)).collect::<Value>(),
    });
    let line = |line: &Line| {
        let percent = shares.as_ref().and_then(|shares| shares.percent(line.samples));
        let location = line.at.map(|at| compilation.location(at));
        json!({ "text": line.text, "location": location, "inlinedAt": callers(compilation, line.at), "percent": percent })
    };
    if let Some(view) = view.or(shares.as_ref().map(|_| View::Stage(Stage::Asm))) {
        method["lines"] = view.lines(compilation).iter().map(line).collect();
    }
    if let Some(shares) = &shares {
        let rows = shares.summary().into_iter().map(|(name, percent)| json!({ "name": name, "percent": percent }));
        method["profile"] = json!({ "samples": shares.samples, "shares": rows.collect::<Value>() });
    }
    method
}

fn remark(compilation: &Compilation, heats: &Heats, remark: &Remark) -> Value {
    json!({
        "kind": remark.kind,
        "pass": remark.pass,
        "rule": remark.rule,
        "location": remark.location,
        "inlinedAt": callers(compilation, remark.at),
        "message": remark.message,
        "frequency": heats.of_remark(compilation, remark).frequency,
    })
}

fn callers(compilation: &Compilation, at: Option<Position>) -> Vec<String> {
    at.into_iter().flat_map(|at| compilation.call_chain(at).skip(1)).map(|call| compilation.location(call)).collect()
}
