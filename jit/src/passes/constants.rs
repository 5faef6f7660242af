//! Embeds what can no longer change: `literal "a"` and `load Byte.TYPE` become the objects themselves.

use crease_vm::compiler::Constant;

use super::walk::{Rewrite, Walk};
use crate::ir::{Op, Place, Value};

pub(super) fn fold(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let (rule, constant) = match walk.graph[value].op {
        Op::Literal(class, index) => ("literal", Constant::of_pool_entry(class, index)?),
        Op::Load(Place::Field(field)) if field.is_static() && !field.is_final() => {
            let reason = || format!("not folded: field {} is not final", field.name());
            walk.context.missed("constants", "static-final", walk.graph, walk.graph[value].pos, reason);
            return None;
        }
        Op::Load(Place::Field(field)) => ("static-final", Constant::of_static(field)?),
        _ => return None,
    };
    Rewrite::use_value(rule, walk.graph.embed(walk.graph[value].ty, constant))
}
