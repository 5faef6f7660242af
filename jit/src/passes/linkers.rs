//! Calls what a constant method handle or member name stands for, instead of the linker that would look it up.
//!
//! ```text
//! v1 = call MethodHandle.linkToStatic(v0, <MemberName>)        v1 = call Math.abs(v0)
//! ```

use super::walk::{Expansion, Rewrite, Walk};
use crate::ir::{Dispatch, Linker, Op, Value};

pub(super) fn fold(walk: &mut Walk, call: Value) -> Option<Rewrite> {
    let graph = &*walk.graph;
    let Op::Call(linker, Dispatch::Direct) = graph[call].op else { return None };
    let (rule, chooser, passed) = match (graph.view.method(linker).linker?, graph.arguments(call)) {
        (Linker::Handle, all @ [handle, ..]) => ("handle", *handle, all),
        (Linker::Member, [rest @ .., member]) => ("member", *member, rest),
        (Linker::Native, [.., entry_point]) => {
            let is_direct = graph.view.is_direct_downcall(linker, graph.as_object(*entry_point)?);
            let foreign = Op::Call(linker, Dispatch::Foreign);
            return Rewrite::turn_into("native", foreign, &graph[call].args).filter(|_| is_direct);
        }
        (_, []) => return None,
    };
    let (target, dispatch) = graph.view.linker_target(linker, graph.as_object(chooser)?)?;
    let info = graph.view.method(target);
    let passed_types = passed.iter().map(|&arg| graph[arg].ty);
    if !passed_types.eq(info.parameters.iter().copied()) || info.result != graph[call].ty {
        return None;
    }
    let op = Op::Call(target, dispatch);
    if info.is_static {
        return Rewrite::turn_into(rule, op, &graph[call].args);
    }
    let receiver = passed[0];
    let mut code = Expansion::of(walk, call)?;
    code.require_object(receiver);
    let result = code.call(op);
    code.finish(rule, result, |graph| format!("call {}", graph.view().method_name(target)))
}
