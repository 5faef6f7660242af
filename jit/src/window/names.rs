//! What the VM's methods and their instructions are called in a dump.

use crease_vm::class::Method;
use crease_vm::code::{Inst, Pc};

use crate::ir::{simple_name, word};

/// `Class.method`.
pub(crate) fn method_name(method: &Method) -> String {
    format!("{}.{}", simple_name(method.class().name()), method.name())
}

fn source_file(method: &Method) -> String {
    method.class().source_file().unwrap_or(simple_name(method.class().name())).to_owned()
}

/// `File.java:line`.
pub(crate) fn location(method: &Method, pc: Pc) -> String {
    let Some(line) = method.line_at(pc) else { return source_file(method) };
    match method.class().file().and_then(|file| file.real_line(line)) {
        Some((file, line)) => format!("{file}:{line}"),
        None => format!("{}:{line}", source_file(method)),
    }
}

/// As `get_static count`.
pub(super) fn instruction_name(method: &Method, inst: &Inst) -> String {
    let debug = word(inst);
    let kind = debug.split(' ').next().unwrap_or_default();
    let member = match *inst {
        Inst::GetField { index, .. }
        | Inst::PutField { index, .. }
        | Inst::GetStatic { index, .. }
        | Inst::PutStatic { index, .. }
        | Inst::Invoke { index, .. } => method.class().constants().member_ref(index).ok(),
        _ => None,
    };
    member.map_or(kind.to_owned(), |member| format!("{kind} {}", member.name))
}
