//! `Unsafe`.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;
use crease_vm::class::Class;

use super::Call;
use crate::ir::{Facts, Op, Place, RefFacts, Test, Type, Value};
use crate::passes::walk::{Rewrite, Walk};

pub(super) fn fold(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let name = call.name;
    match name {
        "loadFence" | "storeFence" | "storeStoreFence" | "fullFence" => {
            return Rewrite::turn_into(name, Op::Fence { full: name == "fullFence" }, &[]);
        }
        "allocateInstance" => {
            let class = walk.graph.as_object(call.args[1])?.mirrored_class()?;
            let is_plain = class.is_initialised() && !class.is_primitive() && class.inline_instance_size().is_some();
            return Rewrite::turn_into(name, Op::New(class), &[]).filter(|_| is_plain);
        }
        _ => {}
    }
    let (verb, stored, ordering) =
        split_access(name).filter(|_| call.method.descriptor().starts_with("(Ljava/lang/Object;J"))?;
    let mut args = call.args[1..].to_vec();
    let is_word = matches!(stored, BasicType::Int | BasicType::Long | BasicType::Reference);
    match (verb, ordering, args.len()) {
        ("get", "" | "Unaligned" | "Opaque" | "Acquire" | "Volatile", 2) => {
            // The fence comes first too, lest the load be taken for an earlier one of the same field.
            let is_ordered = !matches!(ordering, "" | "Unaligned");
            let fence = |walk: &mut Walk| is_ordered.then(|| walk.emit(Op::Fence { full: false }, Type::Void, &[]));
            fence(walk);
            let is_boolean = stored == BasicType::Boolean;
            let loaded =
                walk.emit(Op::Load(Place::Raw(if is_boolean { BasicType::Byte } else { stored })), call.ty, &args);
            fence(walk);
            if is_boolean {
                return Rewrite::turn_into(
                    name,
                    Op::Test(Test::Equal.fails()),
                    &[loaded, walk.graph.constant(Type::Int, 0)],
                );
            }
            Rewrite::use_value(name, loaded)
        }
        ("put", "" | "Unaligned" | "Opaque" | "Release" | "Volatile", 3) => {
            if stored == BasicType::Boolean {
                let one = walk.graph.constant(Type::Int, 1);
                args[2] = walk.emit(Op::Binary(BinaryOp::And), Type::Int, &[args[2], one]);
            }
            if matches!(ordering, "" | "Unaligned") {
                return Rewrite::turn_into(name, Op::Store(Place::Raw(stored)), &args);
            }
            walk.emit(Op::Fence { full: false }, Type::Void, &[]);
            walk.emit(Op::Store(Place::Raw(stored)), Type::Void, &args);
            Rewrite::turn_into(name, Op::Fence { full: ordering == "Volatile" }, &[])
        }
        ("compareAndExchange", "", 4) if is_word => Rewrite::turn_into(name, Op::CompareAndSwap(stored), &args),
        ("compareAndSet", "", 4) if is_word => {
            let found = walk.emit(Op::CompareAndSwap(stored), stored.into(), &args);
            Rewrite::turn_into(name, Op::Test(Test::Equal.holds()), &[found, args[2]])
        }
        _ => None,
    }
}

/// `getIntVolatile` as `get`, `Int` and `Volatile`.
fn split_access(name: &str) -> Option<(&str, BasicType, &str)> {
    use BasicType::*;
    let types = [
        ("Boolean", Boolean),
        ("Byte", Byte),
        ("Char", Char),
        ("Short", Short),
        ("Int", Int),
        ("Long", Long),
        ("Float", Float),
        ("Double", Double),
        ("Reference", Reference),
    ];
    types.into_iter().find_map(|(word, ty)| name.split_once(word).map(|(verb, ordering)| (verb, ty, ordering)))
}

/// An access at a constant offset in an object of a known class is to one of its fields, and disturbs no other.
pub(super) fn name_field(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    let (Op::Load(Place::Raw(ty)) | Op::Store(Place::Raw(ty))) = node.op else { return None };
    let (object, offset) = (walk.known.reference(walk.graph, node.args[0]), walk.graph.as_constant(node.args[1])?);
    let mut fields = object.class.filter(|_| object.non_null)?.ancestry().flat_map(Class::fields);
    let field = fields.find(|field| !field.is_static() && i64::from(field.offset()) == offset && field.ty() == ty)?;
    if field.class().name() == "java/lang/ref/Reference" {
        return None;
    }
    let rule = "field";
    match node.op {
        Op::Load(_) => {
            let (object, declared) =
                (node.args[0], field.class().peek_type(crease_classfile::FieldType::parse(field.descriptor()).ok()?));
            if ty == BasicType::Reference {
                walk.graph.declared[value] = Facts::Ref(RefFacts::declared(declared));
            }
            Rewrite::turn_into(rule, Op::Load(Place::Field(field)), &[object])
        }
        _ => Rewrite::turn_into(rule, Op::Store(Place::Field(field)), &[node.args[0], node.args[2]]),
    }
}
