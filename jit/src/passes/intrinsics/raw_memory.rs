//! The accesses of `Unsafe`. Each call's first argument is the `Unsafe` itself; an object and an offset follow.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::Call;
use crate::ir::{Facts, FieldId, Op, Order, Place, RefFacts, Test, Type, Value};
use crate::passes::walk::{Rewrite, Walk};

pub(super) fn get(walk: &mut Walk, call: &Call, ty: BasicType, order: Order) -> Option<Rewrite> {
    let address = &call.args[1..];
    if ty != BasicType::Boolean {
        return Rewrite::use_value(call.name, walk.emit(Op::Load(Place::Raw(ty), order), call.ty, address));
    }
    // Any byte but 0 is true.
    let byte = walk.emit(Op::Load(Place::Raw(BasicType::Byte), order), Type::Int, address);
    let zero = walk.graph.constant(Type::Int, 0);
    Rewrite::turn_into(call.name, Op::Test(Test::Equal.fails()), &[byte, zero])
}

pub(super) fn put(walk: &mut Walk, call: &Call, ty: BasicType, order: Order) -> Option<Rewrite> {
    let [_, object, offset, mut value] = call.args[..] else { unreachable!("the descriptor has three parameters") };
    if ty == BasicType::Boolean {
        let one = walk.graph.constant(Type::Int, 1);
        value = walk.emit(Op::Binary(BinaryOp::And), Type::Int, &[value, one]);
    }
    Rewrite::turn_into(call.name, Op::Store(Place::Raw(ty), order), &[object, offset, value])
}

pub(super) fn compare_and_exchange(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    Rewrite::turn_into(call.name, swap(walk, call), &call.args[1..])
}

pub(super) fn compare_and_set(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let expected = call.args[3];
    let found = walk.emit(swap(walk, call), walk.graph[expected].ty, &call.args[1..]);
    Rewrite::turn_into(call.name, Op::Test(Test::Equal.holds()), &[found, expected])
}

fn swap(walk: &Walk, call: &Call) -> Op {
    Op::CompareAndSwap(updated_type(walk, call))
}

pub(super) fn get_and_add(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    Rewrite::turn_into(call.name, Op::GetAndAdd(updated_type(walk, call)), &call.args[1..])
}

pub(super) fn get_and_set(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    Rewrite::turn_into(call.name, Op::GetAndSet(updated_type(walk, call)), &call.args[1..])
}

fn updated_type(walk: &Walk, call: &Call) -> BasicType {
    match walk.graph[call.args[3]].ty {
        Type::Int => BasicType::Int,
        Type::Long => BasicType::Long,
        _ => BasicType::Reference,
    }
}

/// An access at a constant offset in an object of a known class is to one of its fields, and disturbs no other.
pub(super) fn name_field(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    let (Op::Load(Place::Raw(ty), order) | Op::Store(Place::Raw(ty), order)) = node.op else { return None };
    let object = node.args[0];
    let field = field_at(walk, object, node.args[1], ty)?;
    if let Op::Store(..) = node.op {
        return Rewrite::turn_into("field", Op::Store(Place::Field(field), order), &[object, node.args[2]]);
    }
    if ty == BasicType::Reference {
        let declared = RefFacts::declared(walk.view().declared_class(field), walk.view());
        walk.graph.declared[value] = Facts::Ref(declared);
    }
    Rewrite::turn_into("field", Op::Load(Place::Field(field), order), &[object])
}

fn field_at(walk: &Walk, object: Value, offset: Value, ty: BasicType) -> Option<FieldId> {
    let view = walk.view();
    let offset = walk.graph.as_constant(offset)?;
    let facts = walk.known.reference(walk.graph, object);
    let fields = view.instance_fields(facts.class.filter(|_| facts.non_null)?);
    let &field = fields.iter().find(|&&field| field.ty == ty && i64::from(view.field(field).offset) == offset)?;
    // The collector writes a reference object's fields.
    let is_reference = view.class(view.field(field).class).name == "java/lang/ref/Reference";
    (!is_reference).then_some(field)
}

/// Likewise for an element of a new array, which may then be removed.
pub(super) fn name_element(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    let (Op::Load(Place::Raw(ty), Order::Plain) | Op::Store(Place::Raw(ty), Order::Plain)) = node.op else {
        return None;
    };
    let array = &walk.graph[node.args[0]];
    let Op::NewArray(class) = array.op else { return None };
    let bytes = walk.graph.as_constant(node.args[1])?.checked_sub(walk.view().object_layout().array_data.into())?;
    let size = ty.size() as i64;
    let is_inside = (0..walk.graph.as_constant(array.args[0])? * size).contains(&bytes);
    if !is_inside || bytes % size != 0 || walk.view().element_type(class) != Some(ty) || ty == BasicType::Reference {
        return None;
    }
    let place = Place::Element(if ty == BasicType::Boolean { BasicType::Byte } else { ty });
    let op = if let Op::Load(..) = node.op { Op::Load(place, Order::Plain) } else { Op::Store(place, Order::Plain) };
    let mut args = node.args.clone();
    args[1] = walk.graph.constant(Type::Int, bytes / size);
    Rewrite::turn_into("element", op, &args)
}
