//! The calls of a compilation as a tree: those that were inlined, with their own below them, and those that were not.

use crease_jit::watch::{Compilation, Line, Position, Remark, RemarkKind};

/// The passes that put a callee's body in a call's place, and those that put code of their own there.
const INLINERS: [&str; 2] = ["inline", "boxes"];
const REPLACERS: [&str; 3] = ["intrinsics", "class-queries", "vector-api"];

struct Call {
    at: Position,
    text: String,
    /// The scope that it became.
    scope: Option<usize>,
}

pub fn tree(compilation: &Compilation) -> Vec<Line> {
    let mut calls: Vec<Vec<Call>> = compilation.scopes.iter().map(|_| Vec::new()).collect();
    let inlined = (0..compilation.scopes.len()).filter_map(|scope| inlined(compilation, scope));
    for call in inlined.chain(compilation.remarks.iter().filter_map(not_inlined)) {
        calls[call.at.scope].push(call);
    }
    for calls in &mut calls {
        calls.sort_by_key(|call| (call.at.line, call.at.offset));
    }
    let mut lines = vec![Line::plain(compilation.methods[0].name.clone())];
    add_calls(&calls, 0, "", &mut lines);
    if lines.len() == 1 {
        lines.push(Line::plain("└ it makes no calls".to_owned()));
    }
    lines
}

fn add_calls(calls: &[Vec<Call>], scope: usize, indent: &str, lines: &mut Vec<Line>) {
    for (index, call) in calls[scope].iter().enumerate() {
        let (branch, below) = if index + 1 == calls[scope].len() { ("└ ", "  ") } else { ("├ ", "│ ") };
        let place = call.at.line.map_or(String::new(), |line| format!("line {line}  "));
        lines.push(Line::plain(format!("{indent}{branch}{place}{}", call.text)).at(call.at));
        if let Some(scope) = call.scope {
            add_calls(calls, scope, &format!("{indent}{below}"), lines);
        }
    }
}

fn inlined(compilation: &Compilation, scope: usize) -> Option<Call> {
    let at = compilation.scopes[scope].caller?;
    let name = &compilation.methods[compilation.scopes[scope].method].name;
    let is_its = |remark: &&Remark| {
        remark.kind == RemarkKind::Done
            && remark.at == Some(at)
            && INLINERS.contains(&remark.pass.as_str())
            && remark.message.contains(name.as_str())
    };
    let text = match compilation.remarks.iter().find(is_its) {
        Some(remark) => format!("{name} inlined: {}", remark.rule),
        // No bytecode makes such a call.
        None if at.offset.is_none() => format!("{name} inlined by Kotlin's compiler"),
        None => format!("{name} inlined"),
    };
    Some(Call { at, text, scope: Some(scope) })
}

fn not_inlined(remark: &Remark) -> Option<Call> {
    let text = match remark.kind {
        RemarkKind::Missed if remark.pass == "inline" => remark.message.clone(),
        RemarkKind::Done if REPLACERS.contains(&remark.pass.as_str()) => {
            let (callee, _) = remark.message.strip_prefix("call")?.split_once(' ')?.1.split_once('(')?;
            format!("{callee} replaced: {}:{}", remark.pass, remark.rule)
        }
        _ => return None,
    };
    Some(Call { at: remark.at?, text, scope: None })
}
