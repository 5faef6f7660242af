//! Replaces calls of the library's methods that are really single instructions.

use crease_classfile::BasicType;
use crease_vm::class::Method;

use super::walk::{Rewrite, Walk};
use crate::ir::{Intrinsic, Op, Place, Test, Type, Value};

pub(super) fn fold(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let node = &walk.graph[value];
    let Op::Call(method, _) = node.op else { return None };
    if !method.class().is_boot() {
        return None;
    }
    let pure = Op::Intrinsic;
    let op = match (method.class().name(), method.name()) {
        ("java/lang/Math" | "java/lang/StrictMath", name) => match name {
            "abs" => pure(Intrinsic::Abs),
            "min" => pure(Intrinsic::Min),
            "max" => pure(Intrinsic::Max),
            "sqrt" => pure(Intrinsic::Sqrt),
            "multiplyHigh" => pure(Intrinsic::MultiplyHigh),
            _ => return None,
        },
        ("java/lang/Integer" | "java/lang/Long", name) => match name {
            "bitCount" => pure(Intrinsic::BitCount),
            "numberOfLeadingZeros" => pure(Intrinsic::LeadingZeros),
            "numberOfTrailingZeros" => pure(Intrinsic::TrailingZeros),
            "reverseBytes" => pure(Intrinsic::ReverseBytes),
            _ => return None,
        },
        ("java/lang/Float", "floatToRawIntBits" | "intBitsToFloat") => pure(Intrinsic::Reinterpret),
        ("java/lang/Double", "doubleToRawLongBits" | "longBitsToDouble") => pure(Intrinsic::Reinterpret),
        ("java/lang/Thread", "currentThread" | "currentCarrierThread") => Op::CurrentThread,
        // Inlining its empty body would let the object die early.
        ("java/lang/ref/Reference", "reachabilityFence") => Op::Blackhole,
        ("jdk/internal/misc/Unsafe", _) => return unsafe_operation(walk, value, method),
        _ => return None,
    };
    Rewrite::turn_into(method.name(), op, &node.args)
}

fn unsafe_operation(walk: &mut Walk, call: Value, method: &'static Method) -> Option<Rewrite> {
    let (name, ty) = (method.name(), walk.graph[call].ty);
    if let "loadFence" | "storeFence" | "storeStoreFence" | "fullFence" = name {
        return Rewrite::turn_into(name, Op::Fence { full: name == "fullFence" }, &[]);
    }
    let (verb, stored, ordering) =
        split_access(name).filter(|_| method.descriptor().starts_with("(Ljava/lang/Object;J"))?;
    let args = walk.graph[call].args[1..].to_vec();
    let is_word = matches!(stored, BasicType::Int | BasicType::Long | BasicType::Reference);
    match (verb, ordering, args.len()) {
        ("get", "" | "Unaligned" | "Opaque" | "Acquire" | "Volatile", 2) => {
            let loaded = walk.emit(Op::Load(Place::Raw(stored)), ty, &args);
            if !matches!(ordering, "" | "Unaligned") {
                walk.emit(Op::Fence { full: false }, Type::Void, &[]);
            }
            Rewrite::use_value(name, loaded)
        }
        ("put", "" | "Unaligned" | "Opaque" | "Release", 3) => {
            Rewrite::turn_into(name, Op::Store(Place::Raw(stored)), &args)
        }
        ("put", "Volatile", 3) => {
            walk.emit(Op::Store(Place::Raw(stored)), Type::Void, &args);
            Rewrite::turn_into(name, Op::Fence { full: true }, &[])
        }
        ("compareAndExchange", "", 4) if is_word => Rewrite::turn_into(name, Op::CompareAndSwap(stored), &args),
        ("compareAndSet", "", 4) if is_word => {
            let found = walk.emit(Op::CompareAndSwap(stored), stored.into(), &args);
            Rewrite::turn_into(name, Op::Test(Test::Equal.holds()), &[found, args[2]])
        }
        _ => None,
    }
}

/// `getIntVolatile` as `get`, `Int` and `Volatile`. Booleans are left to the VM, which makes them 0 or 1.
fn split_access(name: &str) -> Option<(&str, BasicType, &str)> {
    use BasicType::*;
    let types = [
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
