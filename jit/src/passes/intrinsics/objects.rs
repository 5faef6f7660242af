//! Objects, classes, threads and references.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::Call;
use crate::ir::{LeafCall, Op, Order, Place, Test, Type, Value};
use crate::passes::walk::{Expansion, Rewrite, Walk};

/// Once an object has a hash, it is in the header, unless the object has been locked too.
pub(super) fn identity_hash(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let layout = walk.view().object_layout();
    let object = call.args[0];
    let mut code = Expansion::of(walk, call.node)?;
    let null = code.null();
    let offset = code.long(layout.hash_word.into());
    let zero = code.int(0);
    let tag_mask = code.int((1 << layout.hash_tag_bits) - 1);
    let tag_bits = code.int(layout.hash_tag_bits as i32);
    code.call_unless(Test::Equal.fails(), &[object, null]);
    let word = code.emit(Op::Load(Place::Raw(BasicType::Int), Order::Plain), Type::Int, &[object, offset]);
    let tag = code.binary(BinaryOp::And, word, tag_mask);
    code.call_unless(Test::Equal.holds(), &[tag, zero]);
    code.call_unless(Test::Equal.fails(), &[word, zero]);
    let hash = code.binary(BinaryOp::Ushr, word, tag_bits);
    code.finish(call.name, hash, |_| "a load of the header".to_owned())
}

pub(super) fn allocate(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let view = walk.view();
    let class = view.mirrored(walk.graph.as_object(call.args[1])?)?;
    let info = view.class(class);
    let is_plain = view.is_initialised(class) && !info.is_primitive() && info.instance_size.is_some();
    Rewrite::turn_into(call.name, Op::New(class), &[]).filter(|_| is_plain)
}

/// A JDK whose method is not native reads a field, which is quicker.
pub(super) fn modifiers(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    call.becomes_leaf(LeafCall::Modifiers).filter(|_| walk.view().method(call.method).is_native)
}

/// It is known once the method that asks has been inlined into its caller.
pub(super) fn caller_class(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let graph = &*walk.graph;
    let caller = graph
        .call_chain(graph[call.node].pos)
        .skip(1)
        .map(|pos| graph.method_at(pos))
        .find(|&method| !graph.view.forwards_calls(method))?;
    let mirror = graph.view.mirror(graph.view.method(caller).class);
    Rewrite::use_value(call.name, walk.graph.object(mirror))
}

pub(super) fn current_thread(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    call.becomes(thread_op(walk))
}

fn thread_op(walk: &Walk) -> Op {
    if walk.graph.changes_thread() { Op::MountedThread } else { Op::CurrentThread }
}

pub(super) fn carrier_thread(_: &mut Walk, call: &Call) -> Option<Rewrite> {
    call.becomes(Op::CarrierThread)
}

/// For a native that only tells agents, of which there are none.
pub(super) fn drop_call(_: &mut Walk, call: &Call) -> Option<Rewrite> {
    Rewrite::remove(call.name)
}

/// Inlining the empty body of `reachabilityFence` would let the object die early.
pub(super) fn keep_alive(_: &mut Walk, call: &Call) -> Option<Rewrite> {
    call.becomes(Op::KeepAlive)
}

/// A walk of the stack must find the object itself.
pub(super) fn keep_real(_: &mut Walk, call: &Call) -> Option<Rewrite> {
    call.becomes(Op::Blackhole)
}

pub(super) fn scoped_value_cache(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let view = walk.view();
    let place = Place::Field(view.instance_field_named(view.method(call.method).class, "<scoped value cache>")?);
    let thread = walk.emit(thread_op(walk), Type::Ref, &[]);
    match call.args[..] {
        [cache] => Rewrite::turn_into(call.name, Op::Store(place, Order::Plain), &[thread, cache]),
        _ => Rewrite::turn_into(call.name, Op::Load(place, Order::Plain), &[thread]),
    }
}

pub(super) fn is_hidden(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let class = walk.view().mirrored(walk.graph.as_object(call.args[0])?)?;
    let is_hidden = walk.view().class(class).is_hidden;
    Rewrite::use_value(call.name, walk.graph.constant(Type::Int, is_hidden.into()))
}

pub(super) fn clear_referent(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let args = [call.args[0], referent_offset(walk, call)?, walk.graph.constant(Type::Ref, 0)];
    Rewrite::turn_into(call.name, Op::Store(Place::Raw(BasicType::Reference), Order::Plain), &args)
}

pub(super) fn get_referent(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    Rewrite::use_value(call.name, referent(walk, call)?)
}

pub(super) fn refers_to(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    Rewrite::turn_into(call.name, Op::Test(Test::Equal.holds()), &[referent(walk, call)?, call.args[1]])
}

/// The collector clears it, so it is loaded as raw memory, which is never taken to keep its value.
fn referent(walk: &mut Walk, call: &Call) -> Option<Value> {
    let offset = referent_offset(walk, call)?;
    Some(walk.emit(Op::Load(Place::Raw(BasicType::Reference), Order::Plain), Type::Ref, &[call.args[0], offset]))
}

fn referent_offset(walk: &mut Walk, call: &Call) -> Option<Value> {
    let view = walk.view();
    let field = view.instance_field_named(view.method(call.method).class, "referent")?;
    let offset = view.field(field).offset;
    Some(walk.graph.constant(Type::Long, offset.into()))
}

pub(super) fn is_constant(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let is_constant = walk.graph[call.args[0]].op.is_constant();
    Rewrite::use_value(call.name, walk.graph.constant(Type::Int, is_constant.into()))
}

pub(super) fn first_argument(_: &mut Walk, call: &Call) -> Option<Rewrite> {
    Rewrite::use_value(call.name, call.args[0])
}
