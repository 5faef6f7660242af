//! `arraycopy` and `clone`. A small copy of a known size needs no call, and one that is made element by element lets
//! escape analysis remove either side.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::{Call, try_for_object};
use crate::ir::{Assumption, ClassId, Effect, KnownClass, LeafCall, Op, Order, Place, Property, Test, Type, Value};
use crate::passes::walk::{Expansion, Rewrite, Walk};

/// So many elements are always copied one by one.
const FEW: i64 = 4;
/// And so many elements or fields, if that may let an object go.
const MAX_ONE_BY_ONE: i64 = 16;
const MAX_INLINE_BYTES: i64 = 64;

fn element_type(walk: &Walk, array: Value) -> Option<BasicType> {
    walk.view().element_type(walk.known.reference(walk.graph, array).class?)
}

fn inline_count(walk: &Walk, count: Value, ty: BasicType) -> Option<i64> {
    walk.graph.as_constant(count).filter(|&count| count > 0 && count * ty.size() as i64 <= MAX_INLINE_BYTES)
}

/// Its effect is narrower than the table's where an array's class is known.
pub(super) fn copy(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let (from, to) = (element_type(walk, call.args[0]), element_type(walk, call.args[2]));
    let with_effect = |effect| Call { args: call.args.clone(), effect, ..*call };
    let Some(ty) = from.filter(|&ty| from == to && ty != BasicType::Reference && ty != BasicType::Boolean) else {
        let written = from.or(to).filter(|&ty| ty != BasicType::Boolean);
        return with_effect(written.map_or(call.effect, Effect::Writes)).tries(walk, LeafCall::CopyArray);
    };
    if walk.graph.as_constant(call.args[4]) == Some(0) {
        return only_checks(walk, call);
    }
    let Some(count) = inline_count(walk, call.args[4], ty) else {
        let functions = [LeafCall::Copy8, LeafCall::Copy16, LeafCall::Copy32, LeafCall::Copy64];
        return with_effect(Effect::Writes(ty)).tries(walk, functions[ty.size().ilog2() as usize]);
    };
    let mut code = Expansion::of(walk, call.node)?;
    for [array, start] in [[call.args[0], call.args[1]], [call.args[2], call.args[3]]] {
        let length = code.length(array);
        let others = code.int(count as i32 - 1);
        let last = code.binary(BinaryOp::Add, start, others);
        code.require(Test::Below.holds(), &[start, length]);
        code.require(Test::Below.holds(), &[last, length]);
    }
    code.emit(Op::Copy(ty), Type::Void, &call.args);
    code.finish(call.name, call.node, |_| "loads and stores".to_owned())
}

/// A copy of nothing, as in each concatenation that has no text between two of its values.
fn only_checks(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let mut code = Expansion::of(walk, call.node)?;
    for [array, start] in [[call.args[0], call.args[1]], [call.args[2], call.args[3]]] {
        let length = code.length(array);
        code.require(Test::Below.fails(), &[length, start]);
    }
    code.finish(call.name, call.node, |_| "its checks: it copies nothing".to_owned())
}

/// A leaf copy whose count has become known since, and which is plainly in bounds.
pub(super) fn without_checks(walk: &mut Walk, leaf: Value, ty: BasicType) -> Option<Rewrite> {
    let args = walk.graph[leaf].args.clone();
    let count = inline_count(walk, args[4], ty)?;
    let is_inside = |array: Value, start: Value| {
        let start = walk.known.int(walk.graph, start);
        start.low >= 0 && known_length(walk, array).is_some_and(|length| start.high + count <= length)
    };
    if !is_inside(args[0], args[1]) || !is_inside(args[2], args[3]) {
        return None;
    }
    walk.emit(Op::Copy(ty), Type::Void, &args);
    Rewrite::use_value("arraycopy", walk.graph.constant(Type::Int, 0))
}

fn known_length(walk: &Walk, array: Value) -> Option<i64> {
    match walk.graph[array].op {
        Op::NewArray(_) => walk.graph.as_constant(walk.graph[array].args[0]),
        Op::Object(object) => walk.view().array_length(object).map(i64::from),
        _ => None,
    }
}

/// Every load comes before the first store, since the ranges may overlap.
pub(super) fn by_elements(walk: &mut Walk, copy: Value, ty: BasicType) -> Option<Rewrite> {
    let [from, from_start, to, to_start, count] = walk.graph[copy].args[..] else { return None };
    let count = walk.graph.as_constant(count)?;
    let may_go = matches!(walk.graph[from].op, Op::NewArray(_)) && known_length(walk, from).is_some();
    if count > if may_go { MAX_ONE_BY_ONE } else { FEW } {
        return None;
    }
    let index = |walk: &mut Walk, start: Value, step: i64| {
        let step = walk.graph.constant(Type::Int, step);
        walk.emit(Op::Binary(BinaryOp::Add), Type::Int, &[start, step])
    };
    let mut values = Vec::new();
    for step in 0..count {
        let address = [from, index(walk, from_start, step)];
        values.push(walk.emit(Op::Load(Place::Element(ty), Order::Plain), ty.into(), &address));
    }
    for (step, value) in (0..).zip(values) {
        let args = [to, index(walk, to_start, step), value];
        walk.emit(Op::Store(Place::Element(ty), Order::Plain), Type::Void, &args);
    }
    Rewrite::remove("arraycopy")
}

pub(super) fn clone(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let original = walk.known.reference(walk.graph, call.args[0]);
    let in_line = original.class.and_then(|class| match walk.view().element_type(class) {
        Some(ty) => clone_array(walk, call, original.exact_class()?, ty),
        None => clone_instance(walk, call, class, original.exact),
    });
    in_line.or_else(|| try_for_object(walk, call.node, call.name, call.leaf(LeafCall::Clone), &call.args, original))
}

fn clone_instance(walk: &mut Walk, call: &Call, class: ClassId, is_exact: bool) -> Option<Rewrite> {
    let view = walk.view();
    let fields = view.instance_fields(class);
    let is_plain = view.class(class).instance_size.is_some()
        && view.is_subtype(class, view.known_class(KnownClass::Cloneable))
        && fields.len() as i64 <= MAX_ONE_BY_ONE;
    if !is_plain || !is_exact && !view.is_leaf(class) {
        return None;
    }
    if !is_exact {
        view.assume(Assumption::LeafClass(class));
    }
    let mut code = Expansion::of(walk, call.node)?;
    let copy = code.allocate(Op::New(class), &[]);
    for &field in fields.iter() {
        let value = code.emit(Op::Load(Place::Field(field), Order::Plain), field.ty.into(), &call.args);
        code.emit(Op::Store(Place::Field(field), Order::Final), Type::Void, &[copy, value]);
    }
    code.finish(call.name, copy, |_| "an allocation, loads and stores".to_owned())
}

fn clone_array(walk: &mut Walk, call: &Call, class: ClassId, ty: BasicType) -> Option<Rewrite> {
    let original = call.args[0];
    let length = walk.emit(Op::Property(Property::Length), Type::Int, &[original]);
    let count = walk.graph.as_constant(length).filter(|&count| count <= MAX_ONE_BY_ONE)?;
    let place = Place::Element(if ty == BasicType::Boolean { BasicType::Byte } else { ty });
    let mut code = Expansion::of(walk, call.node)?;
    let copy = code.allocate(Op::NewArray(class), &[length]);
    for index in 0..count as i32 {
        let index = code.int(index);
        let value = code.emit(Op::Load(place, Order::Plain), ty.into(), &[original, index]);
        code.emit(Op::Store(place, Order::Plain), Type::Void, &[copy, index, value]);
    }
    code.finish(call.name, copy, |_| "an allocation, loads and stores".to_owned())
}
