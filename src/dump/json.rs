//! A dump for tools. `docs/dump.md` describes the fields.

use crease_jit::watch::{Compilation, Line, Position, Remark};
use serde_json::{Value, json};

use super::Dumped;
use super::profile::Shares;
use super::view::{Stage, View};

pub fn render(dumps: &[Dumped], view: Option<View>) -> String {
    format!("{:#}\n", dumps.iter().map(|dump| method(dump, view)).collect::<Value>())
}

fn method(dump: &Dumped, view: Option<View>) -> Value {
    let (compilation, shares) = (dump.compilation, Shares::of(dump.compilation));
    let remarks: Value = compilation.remarks.iter().map(|it| remark(compilation, it)).collect();
    let mut method = json!({ "method": dump.name, "origin": compilation.origin, "remarks": remarks });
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

fn remark(compilation: &Compilation, remark: &Remark) -> Value {
    json!({
        "kind": remark.kind,
        "pass": remark.pass,
        "rule": remark.rule,
        "location": remark.location,
        "inlinedAt": callers(compilation, remark.at),
        "message": remark.message,
    })
}

fn callers(compilation: &Compilation, at: Option<Position>) -> Vec<String> {
    at.into_iter().flat_map(|at| compilation.call_chain(at).skip(1)).map(|call| compilation.location(call)).collect()
}
