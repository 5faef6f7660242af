//! Not a pass: once they have all run, this gives each call that is left a remark that says why it was not inlined.

use rustc_hash::FxHashSet;

use super::inline::Refusal;
use super::{Context, PassId};
use crate::ir::{Dispatch, Graph, MethodId, Op, Pos, Value};
use crate::watch::{RemarkKind, Subject};

/// A rule's name, and what the remark says.
type Reason = (&'static str, String);

pub(super) fn explain(graph: &Graph, context: &mut Context) {
    let mut explained = FxHashSet::default();
    for block in graph.flow().order {
        let is_cold = graph.blocks[block].is_cold();
        for &node in &graph.blocks[block].nodes {
            let pos = graph[node].pos;
            let Some(callee) = callee_name(graph, node) else { continue };
            // The loop passes copy calls.
            if explained.insert((pos, graph[node].op)) {
                let (rule, why) = reason(graph, context, node, is_cold);
                let message = || format!("{callee} not inlined: {why}");
                context.note(RemarkKind::Missed, PassId::Inline, rule, Subject::Instruction(pos), message);
            }
        }
    }
}

/// `None` if it is no call.
fn callee_name(graph: &Graph, node: Value) -> Option<String> {
    match graph[node].op {
        Op::Call(method, _) => Some(graph.view().method_name(method)),
        Op::Execute => {
            let instruction = graph.view().instruction_name(graph.site(graph[node].pos));
            match instruction.split_once(' ') {
                Some(("invoke", name)) => Some(name.to_owned()),
                _ => instruction.starts_with("invoke").then(|| "a dynamic call".to_owned()),
            }
        }
        _ => None,
    }
}

fn reason(graph: &Graph, context: &Context, call: Value, is_cold: bool) -> Reason {
    match graph[call].op {
        Op::Call(callee, Dispatch::Direct) => direct(graph, context, call, callee, is_cold),
        Op::Call(_, Dispatch::Virtual | Dispatch::Interface) => dispatched(graph, context, graph[call].pos),
        Op::Call(_, Dispatch::Foreign) => ("native", "it is a C function".to_owned()),
        _ => ("unlinked", "the call was not linked yet, or its class not initialised".to_owned()),
    }
}

fn direct(graph: &Graph, context: &Context, call: Value, callee: MethodId, is_cold: bool) -> Reason {
    match context.refusals.get(&(graph[call].pos, callee)) {
        Some(&Refusal { rule, excess: Some((found, limit)) }) => {
            return (rule, format!("{rule} {found}, limit {limit}"));
        }
        Some(&Refusal { rule, excess: None }) => return (rule, format!("it is {rule}")),
        None => {}
    }
    let (rule, why) = if graph.view().method(callee).is_native {
        ("native", "it is native")
    } else if !context.is_enabled(PassId::Inline) {
        ("disabled", "inlining is switched off")
    } else if is_cold {
        ("cold", "it is on a path that is not expected to run")
    } else if graph.boxing(call).is_some() && !context.is_enabled(PassId::Boxes) {
        ("disabled", "it makes a box, and `boxes` is switched off")
    } else if graph.boxing(call).is_some() && graph.resumes_before(call) {
        ("boxing", "it makes a box that was moved to where it escapes, and has no frame there to inline into")
    } else if graph.view().inlined_size(callee, context.speculate).is_none() {
        ("unprofiled", "it has never run")
    } else {
        ("late", "its target became known only after inlining")
    };
    (rule, why.to_owned())
}

fn dispatched(graph: &Graph, context: &Context, pos: Pos) -> Reason {
    if !context.is_enabled(PassId::Devirtualise) {
        return ("disabled", "it is a virtual call, and `devirtualise` is switched off".to_owned());
    }
    let profile = context.speculate.then(|| graph.view().receivers(&graph.sites(pos)).profile);
    let Some(profile) = profile.filter(|profile| !profile.classes.is_empty()) else {
        return ("unprofiled", "it is a virtual call, with no profile of its receivers".to_owned());
    };
    let mut counts: Vec<_> =
        profile.classes.iter().map(|&(class, count)| (graph.view().class_name(class).to_string(), count)).collect();
    counts.extend((profile.others > 0).then(|| ("others".to_owned(), profile.others)));
    let total: f64 = counts.iter().map(|&(_, count)| f64::from(count)).sum();
    let share = |(name, count): &(String, u32)| format!("{name} {:.0}%", 100.0 * f64::from(*count) / total.max(1.0));
    let shares: Vec<String> = counts.iter().map(share).collect();
    ("virtual", format!("a virtual call is left, whose receivers were {}", shares.join(", ")))
}
