//! Boxing. `Integer.valueOf` and its kin stay calls until escape analysis has removed those that it can, since their
//! bodies would hide the box behind a choice between the cache and a new object.
//!
//! ```text
//! v1 = call Integer.valueOf(v0)        v1 = call Integer.valueOf(v0)
//! v2 = load v1.value                   return v0
//! return v2
//! ```

use super::inline;
use super::walk::{Rewrite, Walk};
use crate::ir::{MethodId, ObjectId, Op, Place, Value, View};

pub(super) fn unbox(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let graph = &*walk.graph;
    let Op::Load(Place::Field(field), _) = graph[value].op else { return None };
    let &boxed = graph[value].args.first()?;
    let method = graph.boxing(boxed)?;
    if graph.view.method(method).class != graph.view.field(field).class {
        return None;
    }
    Rewrite::use_value("unbox", graph[boxed].args[0]).map(|rewrite| rewrite.matching(&[boxed]))
}

pub(super) fn expand(walk: &mut Walk, call: Value) -> Option<Rewrite> {
    let method = walk.graph.boxing(call).filter(|_| walk.frequency() > 0.0)?;
    // One that has moved has no frame to inline into.
    if walk.graph.resumes_before(call) {
        return None;
    }
    inline::splice(walk, call, method, "box")
}

/// The array of the boxes that `method` shares, once there is one, and the value of the first.
pub(super) fn cache(view: &dyn View, method: MethodId) -> Option<(ObjectId, i64)> {
    let is_unsigned = view.method(method).descriptor.starts_with("(C)");
    let first = if is_unsigned { 0 } else { i8::MIN.into() };
    Some((view.box_cache(method)?, first))
}
