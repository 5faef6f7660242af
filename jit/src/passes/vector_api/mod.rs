//! Compiles the Vector API (`jdk.incubator.vector`). Once its methods are inlined, each operation is a call of
//! `VectorSupport` with constants for the classes and the operator. This fold makes such a call an operation on
//! vectors, between an `unbox` of each operand and a `box` of the result:
//!
//! ```text
//! v2 = call VectorSupport.binaryOp(4, …, v0, v1, …)        v3: intx8 = unbox v0[0]
//!                                                          v4: intx8 = unbox v1[0]
//!                                                          v5: intx8 = lanes add v3, v4
//!                                                          v2: ref = box Int256Vector(v5)
//! ```
//!
//! An `unbox` of a `box` is just the vector. [`classes`] and [`boxes`] then take away the objects that are left. An
//! operation that is not covered stays a call of the library's Java code.

mod arithmetic;
pub(super) mod boxes;
mod call;
pub(super) mod classes;
mod masks;
mod memory;
mod objects;
mod shapes;
mod signatures;
mod sites;

use super::PassId;
use super::lanes::Lanes;
use super::walk::{Rewrite, Walk};
use crate::ir::{Dispatch, Graph, Op, Value};
use call::{Call, Outcome};

const SUPPORT: &str = "jdk/internal/vm/vector/VectorSupport";

pub(super) fn is_operation(graph: &Graph, node: Value) -> bool {
    let Op::Call(method, Dispatch::Direct) = graph[node].op else { return false };
    let class = graph.view.class(graph.view.method(method).class);
    class.is_boot && class.name == SUPPORT
}

fn is_on(walk: &Walk) -> bool {
    [PassId::VectorApi, PassId::VectorBoxes].iter().all(|&pass| walk.context.is_enabled(pass))
}

/// Whether the call should stay as it is, since a later walk may know more of its classes.
pub(super) fn awaits_constants(walk: &Walk, node: Value) -> bool {
    is_operation(walk.graph, node)
        && is_on(walk)
        && signatures::find(walk.graph, node).is_some_and(|signature| !signature.has_constants(walk.graph, node))
}

pub(super) fn fold(walk: &mut Walk, node: Value) -> Option<Rewrite> {
    if !is_operation(walk.graph, node) || !is_on(walk) {
        return None;
    }
    let Op::Call(method, _) = walk.graph[node].op else { return None };
    if walk.view().method(method).name == "maybeRebox" {
        return Rewrite::use_value("maybeRebox", walk.graph[node].args[0]);
    }
    let signature = signatures::find(walk.graph, node)?;
    if !walk.context.allows(PassId::VectorApi, signature.name) {
        return None;
    }
    let target = walk.context.target;
    let built = match Lanes::new(&mut *walk, target) {
        Some(lanes) => (signature.build)(&mut Call::new(lanes, node, signature)),
        None => Err("the processor has no vectors".into()),
    };
    if built.is_ok() {
        walk.context.inlined.note_vector_operation();
    }
    match built {
        Ok(Outcome::Value(result)) => Rewrite::use_value(signature.name, result),
        Ok(Outcome::Done) => Rewrite::remove(signature.name),
        Err(reason) => {
            let remark = || format!("{} runs the library's Java code: {reason}", signature.name);
            walk.context.missed(PassId::VectorApi, signature.name, walk.graph[node].pos, remark);
            None
        }
    }
}
