//! Replaces calls of the library's methods that are really a few instructions, or a function of the VM that needs no
//! safepoint. A rule has its method's name.

mod arrays;
mod digests;
mod numbers;
mod raw_memory;
mod strings;

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;
use crease_vm::class::{Dispatch, Method};
use crease_vm::compiler::{LeafCall, ObjectConstant, layout};

use super::walk::{Expansion, Rewrite, Walk};
use crate::ir::{Args, Effect, Facts, Op, Place, RefFacts, Test, Type, Value};

/// A call of one of the boot loader's methods.
struct Call {
    node: Value,
    method: &'static Method,
    name: &'static str,
    args: Args,
    ty: Type,
}

pub(super) fn fold(walk: &mut Walk, node: Value) -> Option<Rewrite> {
    let (method, dispatch) = match walk.graph[node].op {
        Op::Call(method, dispatch) => (method, dispatch),
        Op::Execute => return arrays::new_matrix(walk, node),
        _ => return raw_memory::name_field(walk, node),
    };
    if !method.class().is_boot() || dispatch != Dispatch::Direct {
        return None;
    }
    let call =
        &Call { node, method, name: method.name(), args: walk.graph.arguments(node).into(), ty: walk.graph[node].ty };
    let args = &call.args[..];
    match (method.class().name(), call.name) {
        ("java/lang/Math" | "java/lang/StrictMath", _) => numbers::math(walk, call),
        ("java/lang/Integer" | "java/lang/Long" | "java/lang/Float" | "java/lang/Double", _) => numbers::bits(call),
        ("java/lang/StringLatin1" | "java/lang/StringUTF16" | "java/lang/StringCoding", _) => strings::fold(walk, call),
        ("java/math/BigInteger", _) => numbers::big_product(walk, call),
        ("java/util/zip/CRC32", _) => digests::crc32(call),
        (_, "implCompress0") => digests::compress(walk, call),
        ("jdk/internal/reflect/Reflection", "getCallerClass") => caller_class(walk, call),
        ("jdk/internal/misc/Unsafe", _) => raw_memory::fold(walk, call),
        ("java/lang/System", "arraycopy") => arrays::copy(walk, call),
        ("java/lang/Object", "clone") => arrays::clone(walk, call),
        ("java/lang/reflect/Array", "newArray") => arrays::new(walk, call),
        ("java/lang/reflect/Array", "getLength") => call.tries(walk, LeafCall::ArrayLength, Effect::Reads),
        ("java/lang/Class", "getSuperclass") => call.becomes(Op::Leaf(LeafCall::Superclass, Effect::Reads)),
        ("java/lang/Class", "getModifiers") if method.is_native() => {
            call.becomes(Op::Leaf(LeafCall::Modifiers, Effect::Reads))
        }
        ("jdk/internal/util/Preconditions", "checkIndex") => arrays::check_index(walk, call),
        ("jdk/internal/util/ArraysSupport", "vectorizedMismatch") => {
            call.becomes(Op::Leaf(LeafCall::VectorizedMismatch, Effect::Reads))
        }
        ("java/lang/Object", "hashCode") | ("java/lang/System", "identityHashCode") => identity_hash(walk, call),
        ("java/lang/System", "nanoTime") => call.becomes(Op::Leaf(LeafCall::NanoTime, Effect::Anything)),
        ("java/lang/Thread", "currentThread" | "currentCarrierThread") => call.becomes(Op::CurrentThread),
        // As on HotSpot, a loop that spins reads its fields again.
        ("java/lang/Thread", "onSpinWait") => call.becomes(Op::Fence { full: false }),
        // Inlining its empty body would let the object die early.
        ("java/lang/ref/Reference", "reachabilityFence") => call.becomes(Op::Blackhole),
        ("java/lang/ref/Reference", "get") => Rewrite::use_value(call.name, referent(walk, call)?),
        ("java/lang/ref/Reference", "refersTo0") => {
            Rewrite::turn_into(call.name, Op::Test(Test::Equal.holds()), &[referent(walk, call)?, args[1]])
        }
        ("java/lang/invoke/MethodHandleImpl", "isCompileConstant") => {
            let is_constant = walk.graph[args[0]].op.is_constant();
            Rewrite::use_value(call.name, walk.graph.constant(Type::Int, is_constant.into()))
        }
        ("java/lang/invoke/MethodHandleImpl", "profileBoolean") => Rewrite::use_value(call.name, args[0]),
        _ => None,
    }
}

/// It is known once the method that asks has been inlined into its caller.
fn caller_class(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let graph = &*walk.graph;
    let mut callers = graph.call_chain(graph[call.node].pos).skip(1).map(|pos| graph.method_at(pos));
    let mirror = ObjectConstant::mirror_of(callers.find(|method| !method.forwards_calls())?.class());
    drop(callers);
    Rewrite::use_value(call.name, walk.graph.object(mirror))
}

/// Once an object has a hash, it is in the header, unless the object has been locked too.
fn identity_hash(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let mut code = Expansion::of(walk, call.node)?;
    let [null, offset] =
        [(Type::Ref, 0), (Type::Long, layout::OBJECT_LOCK)].map(|(ty, bits)| code.graph().constant(ty, bits.into()));
    let [zero, mask, shift] = [0, layout::LOCK_TAG, layout::LOCK_TAG_BITS].map(|bits| code.int(bits as i32));
    code.call_unless(Test::Equal.fails(), &[call.args[0], null]);
    let word = code.emit(Op::Load(Place::Raw(BasicType::Int)), Type::Int, &[call.args[0], offset]);
    let tag = code.binary(BinaryOp::And, word, mask);
    code.call_unless(Test::Equal.holds(), &[tag, zero]);
    code.call_unless(Test::Equal.fails(), &[word, zero]);
    let hash = code.binary(BinaryOp::Ushr, word, shift);
    code.finish(call.name, hash, |_| "a load of the header".to_owned())
}

/// The collector clears it, so it is loaded as raw memory, which is never taken to keep its value.
fn referent(walk: &mut Walk, call: &Call) -> Option<Value> {
    let field = call.method.class().fields().iter().find(|field| field.name() == "referent")?;
    let offset = walk.graph.constant(Type::Long, field.offset().into());
    Some(walk.emit(Op::Load(Place::Raw(BasicType::Reference)), Type::Ref, &[call.args[0], offset]))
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
    walk.graph.declared[node] = Facts::Ref(facts.meet(RefFacts::NON_NULL));
    let mut code = Expansion::of(walk, node)?;
    let (made, null) = (code.emit(leaf, Type::Ref, args), code.graph().constant(Type::Ref, 0));
    code.call_unless(Test::Equal.fails(), &[made, null]);
    code.finish_with(rule, made)
}

impl Call {
    fn becomes(&self, op: Op) -> Option<Rewrite> {
        Rewrite::turn_into(self.name, op, &self.args)
    }

    /// For a function that gives an int, and may decline.
    fn tries(&self, walk: &mut Walk, function: LeafCall, effect: Effect) -> Option<Rewrite> {
        let mut code = Expansion::of(walk, self.node)?;
        let (result, declined) =
            (code.emit(Op::Leaf(function, effect), Type::Int, &self.args), code.int(LeafCall::DECLINED));
        code.confirm(Test::Equal.fails(), &[result, declined]);
        code.finish_with(self.name, result)
    }
}
