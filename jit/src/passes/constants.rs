//! Embeds what can no longer change: `literal "a"` and `load Byte.TYPE` become the objects themselves.

use super::PassId;
use super::walk::{Rewrite, Walk};
use crate::ir::{Op, Place, Value};

pub(super) fn fold(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    let view = walk.graph.view();
    let (rule, constant) = match node.op {
        Op::Literal(class, index) => ("literal", view.literal(class, index)?),
        // Only a static field is loaded without an object.
        Op::Load(Place::Field(field), _) if node.args.is_empty() => {
            let info = view.field(field);
            if !info.is_final {
                let reason = || format!("not folded: field {} is not final", info.name);
                walk.context.missed(PassId::Constants, "static-final", node.pos, reason);
                return None;
            }
            ("static-final", view.static_value(field)?)
        }
        _ => return None,
    };
    Rewrite::use_value(rule, walk.graph.embed(node.ty, constant))
}
