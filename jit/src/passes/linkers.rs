//! Calls what a constant method handle or member name stands for, instead of the linker that would look it up.

use crease_vm::class::Linker;
use crease_vm::compiler::linker_callee;

use super::walk::{Expansion, Rewrite, Walk};
use crate::ir::{Op, Type, Value, method_name};

pub(super) fn fold(walk: &mut Walk, call: Value) -> Option<Rewrite> {
    let Op::Call(method, _) = walk.graph[call].op else { return None };
    let (linker, graph) = (method.linker()?, &*walk.graph);
    let (rule, chooser, passed) = match graph.arguments(call) {
        all @ [handle, ..] if linker == Linker::InvokeBasic => ("handle", *handle, all),
        [rest @ .., member] => ("member", *member, rest),
        [] => return None,
    };
    let target = linker_callee(linker, graph.as_object(chooser)?)?;
    let (kinds, result) = (passed.iter().map(|&arg| graph[arg].ty.kind()), Type::from(target.method.return_type()));
    if !kinds.eq(target.method.parameters().iter().copied()) || result != graph[call].ty {
        return None;
    }
    let op = Op::Call(target.method, target.dispatch);
    if target.method.is_static() {
        return Rewrite::turn_into(rule, op, &graph[call].args);
    }
    let receiver = passed[0];
    let mut code = Expansion::of(walk, call)?;
    code.require_object(receiver);
    let result = code.call(op);
    code.finish(rule, result, |_| format!("call {}", method_name(target.method)))
}
