//! Boxing. `Integer.valueOf` and its kin stay calls until escape analysis has removed those that it can, since their
//! bodies would hide the box behind a choice between the cache and a new object.

use crease_classfile::FieldType;
use crease_vm::class::Method;
use crease_vm::compiler::{Constant, ObjectConstant};

use super::inline;
use super::walk::{Rewrite, Walk};
use crate::ir::{Op, Place, Value};

/// `Integer.valueOf(v0).value` is `v0`.
pub(super) fn unbox(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let (node, graph) = (&walk.graph[value], &*walk.graph);
    let (Op::Load(Place::Field(field)), &[boxed]) = (node.op, &node.args[..]) else { return None };
    graph[boxed].op.boxing().filter(|method| method.class() == field.class())?;
    Rewrite::use_value("unbox", graph[boxed].args[0]).map(|rewrite| rewrite.matching(&[boxed]))
}

pub(super) fn expand(walk: &mut Walk, call: Value) -> Option<Rewrite> {
    inline::splice(walk, call, walk.graph[call].op.boxing().filter(|_| walk.frequency() > 0.0)?, "box")
}

/// The array of the boxes that `method` shares, once there is one, and the value of the first.
pub(super) fn cache(method: &Method) -> Option<(ObjectConstant, i64)> {
    let simple_name = method.class().name().rsplit('/').next()?;
    let descriptor = format!("L{}${simple_name}Cache;", method.class().name());
    let holder = method.class().peek_type(FieldType::parse(&descriptor).ok()?)?;
    let Constant::Object(array) = Constant::of_static(holder.fields().iter().find(|field| field.name() == "cache")?)?
    else {
        return None;
    };
    Some((array, if simple_name == "Character" { 0 } else { i8::MIN.into() }))
}
