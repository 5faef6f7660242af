//! Replaces calls of the library's methods that are really a few instructions, or a function of the VM that needs no
//! safepoint. [`table`] lists them all. A rule has its method's name.
//!
//! ```text
//! v1 = call Integer.bitCount(v0)        v1 = bit_count v0
//! ```

mod arrays;
mod copies;
mod exact;
mod library;
mod numbers;
mod objects;
mod raw_memory;
mod strings;
mod table;

use super::walk::{Expansion, Rewrite, Walk};
use crate::ir::{Args, Dispatch, Effect, Facts, LeafCall, MethodId, Op, RefFacts, Test, Type, Value};
use table::How;
pub use table::{IntrinsicRow, intrinsic_rows};

/// A call of a method in the table.
struct Call {
    node: Value,
    method: MethodId,
    name: &'static str,
    args: Args,
    ty: Type,
    effect: Effect,
}

pub(super) fn fold(walk: &mut Walk, node: Value) -> Option<Rewrite> {
    match walk.graph[node].op {
        Op::Call(method, Dispatch::Direct) => fold_call(walk, node, method),
        Op::Execute => arrays::new_matrix(walk, node),
        Op::Leaf(LeafCall::Copy8 | LeafCall::Copy16 | LeafCall::Copy32 | LeafCall::Copy64, Effect::Writes(ty)) => {
            copies::without_checks(walk, node, ty)
        }
        Op::Copy(ty) => copies::by_elements(walk, node, ty),
        _ => raw_memory::name_field(walk, node).or_else(|| raw_memory::name_element(walk, node)),
    }
}

fn fold_call(walk: &mut Walk, node: Value, method: MethodId) -> Option<Rewrite> {
    let entry = table::find(walk.view(), method)?;
    let args = walk.graph.arguments(node).into();
    let call = &Call { node, method, name: &entry.name, args, ty: walk.graph[node].ty, effect: entry.effect };
    match entry.how {
        How::Instruction(intrinsic) if !walk.context.target.computes(intrinsic) => None,
        How::Instruction(intrinsic) => call.becomes(Op::Intrinsic(intrinsic)),
        How::Leaf(function) => call.becomes_leaf(function),
        How::LeafOrCall(function) => call.tries(walk, function),
        How::Bound | How::BoundOrCall if !walk.view().is_bound(method) => None,
        How::Bound => call.becomes_leaf(LeafCall::Method(method)),
        How::BoundOrCall => call.tries(walk, LeafCall::Method(method)),
        How::Fence(fence) => Rewrite::turn_into(call.name, Op::Fence(fence), &[]),
        How::Get(ty, order) => raw_memory::get(walk, call, ty, order),
        How::Put(ty, order) => raw_memory::put(walk, call, ty, order),
        How::Code(expand, _) => expand(walk, call),
    }
}

/// Replaces `node` with a leaf call that gives an object, or null to decline, as when the thread's buffer is full.
fn try_for_object(
    walk: &mut Walk,
    node: Value,
    rule: &'static str,
    leaf: Op,
    args: &[Value],
    facts: RefFacts,
) -> Option<Rewrite> {
    walk.graph.declared[node] = Facts::Ref(RefFacts { non_null: true, ..facts });
    let mut code = Expansion::of(walk, node)?;
    let made = code.emit(leaf, Type::Ref, args);
    let null = code.null();
    code.call_unless(Test::Equal.fails(), &[made, null]);
    code.finish_with(rule, made)
}

impl Call {
    fn becomes(&self, op: Op) -> Option<Rewrite> {
        Rewrite::turn_into(self.name, op, &self.args)
    }

    fn leaf(&self, function: LeafCall) -> Op {
        Op::Leaf(function, self.effect)
    }

    fn becomes_leaf(&self, function: LeafCall) -> Option<Rewrite> {
        self.becomes(self.leaf(function))
    }

    /// For a function that gives an int, and may decline.
    fn tries(&self, walk: &mut Walk, function: LeafCall) -> Option<Rewrite> {
        let mut code = Expansion::of(walk, self.node)?;
        let result = code.emit(self.leaf(function), Type::Int, &self.args);
        let declined = code.int(LeafCall::DECLINED);
        code.confirm(Test::Equal.fails(), &[result, declined]);
        code.finish_with(self.name, result)
    }
}
