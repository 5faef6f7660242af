//! Every intrinsic: its class, name and descriptor, what it does to memory, and what a call of it becomes. The rows
//! for text, big integers, checksums and cryptography are in [`library`].
//!
//! A row counts only for the boot loader's class of that name. A JDK whose method has another descriptor runs its own
//! code.

use std::sync::LazyLock;

use crease_classfile::BasicType;
use rustc_hash::FxHashMap;

use super::{Call, arrays, copies, exact, library, numbers, objects, raw_memory};
use crate::ir::{Effect, Fence, Intrinsic, LeafCall, MethodId, Order, View, word};
use crate::passes::walk::{Rewrite, Walk};
use How::{Bound, BoundOrCall, Code, Instruction, Leaf, LeafOrCall};

#[derive(Clone, Copy)]
pub(super) enum How {
    /// If the target has it.
    Instruction(Intrinsic),
    Leaf(LeafCall),
    /// A leaf that may decline. The library's own method is then called.
    LeafOrCall(LeafCall),
    /// The leaf that the VM has bound to the method, if it has one for this processor and this JDK.
    Bound,
    /// The same, for one that may decline.
    BoundOrCall,
    Fence(Fence),
    /// An access through `Unsafe`.
    Get(BasicType, Order),
    Put(BasicType, Order),
    /// What this function writes, and a few words on that.
    Code(fn(&mut Walk, &Call) -> Option<Rewrite>, &'static str),
}

/// A name, a descriptor, an effect, and what a call becomes.
pub(super) type Row = (&'static str, &'static str, Effect, How);

const PURE: Effect = Effect::None;
const READS: Effect = Effect::Reads;
const ANYTHING: Effect = Effect::Anything;

const UNSAFE: &str = "jdk/internal/misc/Unsafe";
const COMPARE: How = Code(numbers::compare, "a three-way comparison");
const DIVIDE: How = Code(numbers::divide_unsigned, "a check and a division");
const REMAINDER: How = Code(numbers::remainder_unsigned, "a check and a division");
const EXACT: How = Code(exact::expand, "the operation and a check");
const SIGNUM: How = Code(numbers::signum, "a choice");
const CACHE: How = Code(objects::scoped_value_cache, "an access to the thread's field");
const REFERS_TO: How = Code(objects::refers_to, "a load and a comparison");
const CLEAR: How = Code(objects::clear_referent, "one store");
const HASH: How = Code(objects::identity_hash, "a load of the header, or the call");
const CHECK_INDEX: How = Code(arrays::check_index, "a range check");
const NOTHING: How = Code(objects::drop_call, "nothing");
const THREAD: How = Code(objects::current_thread, "a load from the thread");

/// What `Math` and `StrictMath` compute alike.
#[rustfmt::skip]
const EXACT_MATH: &[Row] = &[
    ("abs",           "(I)I",   PURE, Instruction(Intrinsic::Abs)),
    ("abs",           "(J)J",   PURE, Instruction(Intrinsic::Abs)),
    ("abs",           "(F)F",   PURE, Instruction(Intrinsic::Abs)),
    ("abs",           "(D)D",   PURE, Instruction(Intrinsic::Abs)),
    ("min",           "(II)I",  PURE, Instruction(Intrinsic::Min)),
    ("min",           "(JJ)J",  PURE, Instruction(Intrinsic::Min)),
    ("min",           "(FF)F",  PURE, Instruction(Intrinsic::Min)),
    ("min",           "(DD)D",  PURE, Instruction(Intrinsic::Min)),
    ("max",           "(II)I",  PURE, Instruction(Intrinsic::Max)),
    ("max",           "(JJ)J",  PURE, Instruction(Intrinsic::Max)),
    ("max",           "(FF)F",  PURE, Instruction(Intrinsic::Max)),
    ("max",           "(DD)D",  PURE, Instruction(Intrinsic::Max)),
    ("sqrt",          "(D)D",   PURE, Instruction(Intrinsic::Sqrt)),
    ("floor",         "(D)D",   PURE, Instruction(Intrinsic::Floor)),
    ("ceil",          "(D)D",   PURE, Instruction(Intrinsic::Ceil)),
    ("rint",          "(D)D",   PURE, Instruction(Intrinsic::Rint)),
    ("fma",           "(FFF)F", PURE, Instruction(Intrinsic::Fma)),
    ("fma",           "(DDD)D", PURE, Instruction(Intrinsic::Fma)),
    ("copySign",      "(FF)F",  PURE, Instruction(Intrinsic::CopySign)),
    ("copySign",      "(DD)D",  PURE, Instruction(Intrinsic::CopySign)),
    ("signum",        "(F)F",   PURE, SIGNUM),
    ("signum",        "(D)D",   PURE, SIGNUM),
    ("round",         "(F)I",   PURE, Code(numbers::round_float, "a sum and a floor")),
    ("round",         "(D)J",   PURE, Code(numbers::round_double, "a floor and a comparison")),
    ("unsignedMultiplyHigh", "(JJ)J", PURE, Instruction(Intrinsic::UnsignedMultiplyHigh)),
    ("multiplyHigh",  "(JJ)J",  PURE, Instruction(Intrinsic::MultiplyHigh)),
    ("addExact",      "(II)I", PURE, EXACT),
    ("addExact",      "(JJ)J", PURE, EXACT),
    ("subtractExact", "(II)I", PURE, EXACT),
    ("subtractExact", "(JJ)J", PURE, EXACT),
    ("multiplyExact", "(II)I", PURE, EXACT),
    ("multiplyExact", "(JJ)J", PURE, EXACT),
    ("incrementExact","(I)I",  PURE, EXACT),
    ("incrementExact","(J)J",  PURE, EXACT),
    ("decrementExact","(I)I",  PURE, EXACT),
    ("decrementExact","(J)J",  PURE, EXACT),
    ("negateExact",   "(I)I",  PURE, EXACT),
    ("negateExact",   "(J)J",  PURE, EXACT),
    ("toIntExact",    "(J)I",   PURE, EXACT),
];

#[rustfmt::skip]
const TABLE: &[(&str, &[Row])] = &[
    ("java/lang/Math", EXACT_MATH),
    // The interpreter calls these same functions.
    ("java/lang/Math", &[
        ("sin",   "(D)D",  PURE, Leaf(LeafCall::Sin)),
        ("cos",   "(D)D",  PURE, Leaf(LeafCall::Cos)),
        ("tan",   "(D)D",  PURE, Leaf(LeafCall::Tan)),
        ("log",   "(D)D",  PURE, Leaf(LeafCall::Log)),
        ("log10", "(D)D",  PURE, Leaf(LeafCall::Log10)),
        ("exp",   "(D)D",  PURE, Leaf(LeafCall::Exp)),
        ("pow",   "(DD)D", PURE, Code(numbers::power, "leaf pow, or a product for a square")),
    ]),
    ("java/lang/StrictMath", EXACT_MATH),
    // These are the JDK's own natives, where it has them and once they have run.
    ("java/lang/StrictMath", &[
        ("sin",           "(D)D",  PURE, Bound),
        ("cos",           "(D)D",  PURE, Bound),
        ("tan",           "(D)D",  PURE, Bound),
        ("asin",          "(D)D",  PURE, Bound),
        ("acos",          "(D)D",  PURE, Bound),
        ("atan",          "(D)D",  PURE, Bound),
        ("atan2",         "(DD)D", PURE, Bound),
        ("sinh",          "(D)D",  PURE, Bound),
        ("cosh",          "(D)D",  PURE, Bound),
        ("tanh",          "(D)D",  PURE, Bound),
        ("log",           "(D)D",  PURE, Bound),
        ("log10",         "(D)D",  PURE, Bound),
        ("log1p",         "(D)D",  PURE, Bound),
        ("expm1",         "(D)D",  PURE, Bound),
        ("IEEEremainder", "(DD)D", PURE, Bound),
    ]),
    ("java/lang/Integer", &[
        ("bitCount",              "(I)I", PURE, Instruction(Intrinsic::BitCount)),
        ("numberOfLeadingZeros",  "(I)I", PURE, Instruction(Intrinsic::LeadingZeros)),
        ("numberOfTrailingZeros", "(I)I", PURE, Instruction(Intrinsic::TrailingZeros)),
        ("reverseBytes",          "(I)I", PURE, Instruction(Intrinsic::ReverseBytes)),
        ("compress",              "(II)I", PURE, Instruction(Intrinsic::Compress)),
        ("expand",                "(II)I", PURE, Instruction(Intrinsic::Expand)),
        ("compare",               "(II)I", PURE, COMPARE),
        ("divideUnsigned",        "(II)I", PURE, DIVIDE),
        ("remainderUnsigned",     "(II)I", PURE, REMAINDER),
    ]),
    ("java/lang/Long", &[
        ("bitCount",              "(J)I", PURE, Instruction(Intrinsic::BitCount)),
        ("numberOfLeadingZeros",  "(J)I", PURE, Instruction(Intrinsic::LeadingZeros)),
        ("numberOfTrailingZeros", "(J)I", PURE, Instruction(Intrinsic::TrailingZeros)),
        ("reverseBytes",          "(J)J", PURE, Instruction(Intrinsic::ReverseBytes)),
        ("compress",              "(JJ)J", PURE, Instruction(Intrinsic::Compress)),
        ("expand",                "(JJ)J", PURE, Instruction(Intrinsic::Expand)),
        ("compare",               "(JJ)I", PURE, COMPARE),
        ("divideUnsigned",        "(JJ)J", PURE, DIVIDE),
        ("remainderUnsigned",     "(JJ)J", PURE, REMAINDER),
    ]),
    ("java/lang/Float", &[
        ("floatToRawIntBits", "(F)I", PURE, Instruction(Intrinsic::Reinterpret)),
        ("intBitsToFloat",    "(I)F", PURE, Instruction(Intrinsic::Reinterpret)),
        ("float16ToFloat",    "(S)F", PURE, Instruction(Intrinsic::HalfToFloat)),
        ("floatToFloat16",    "(F)S", PURE, Instruction(Intrinsic::FloatToHalf)),
    ]),
    ("java/lang/Double", &[
        ("doubleToRawLongBits", "(D)J", PURE, Instruction(Intrinsic::Reinterpret)),
        ("longBitsToDouble",    "(J)D", PURE, Instruction(Intrinsic::Reinterpret)),
    ]),
    ("java/lang/Object", &[
        ("hashCode", "()I",                  READS, HASH),
        ("clone",    "()Ljava/lang/Object;", READS, Code(copies::clone, "an allocation and a copy, leaf clone, or the call")),
    ]),
    ("java/lang/System", &[
        ("identityHashCode", "(Ljava/lang/Object;)I", READS, HASH),
        ("currentTimeMillis", "()J", ANYTHING, Bound),
        ("nanoTime", "()J", ANYTHING, Leaf(LeafCall::NanoTime)),
        ("arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", ANYTHING, Code(copies::copy, "loads and stores, a leaf copy, or the call")),
    ]),
    ("java/lang/Class", &[
        ("getSuperclass", "()Ljava/lang/Class;", READS, Leaf(LeafCall::Superclass)),
        ("isHidden",      "()Z",                 PURE,  Code(objects::is_hidden, "a constant, if the class is known")),
        ("getModifiers",  "()I",                 READS, Code(objects::modifiers, "leaf modifiers, where the method is native")),
    ]),
    ("java/lang/Thread", &[
        ("currentThread",        "()Ljava/lang/Thread;", PURE,     THREAD),
        ("currentCarrierThread", "()Ljava/lang/Thread;", READS,    Code(objects::carrier_thread, "a load from the thread")),
        ("setCurrentThread",     "(Ljava/lang/Thread;)V", ANYTHING, Bound),
        ("scopedValueCache",     "()[Ljava/lang/Object;", READS,   CACHE),
        ("setScopedValueCache",  "([Ljava/lang/Object;)V", ANYTHING, CACHE),
        ("ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V", PURE, Code(objects::keep_real, "a use of the object")),
        // As on HotSpot, it pauses the processor, and a loop that spins reads its fields again.
        ("onSpinWait",           "()V",                  ANYTHING, Bound),
    ]),
    ("jdk/internal/vm/Continuation", &[
        ("pin",   "()V", ANYTHING, BoundOrCall),
        ("unpin", "()V", ANYTHING, BoundOrCall),
    ]),
    ("java/lang/VirtualThread", &[
        ("notifyJvmtiDisableSuspend", "(Z)V", PURE, NOTHING),
        ("notifyJvmtiEnd",            "()V",  PURE, NOTHING),
        ("notifyJvmtiHideFrames",     "(Z)V", PURE, NOTHING),
        ("notifyJvmtiMount",          "(Z)V", PURE, NOTHING),
        ("notifyJvmtiStart",          "()V",  PURE, NOTHING),
        ("notifyJvmtiUnmount",        "(Z)V", PURE, NOTHING),
    ]),
    ("java/lang/ref/Reference", &[
        ("get",               "()Ljava/lang/Object;",  READS, Code(objects::get_referent, "one load")),
        ("refersTo0",         "(Ljava/lang/Object;)Z", READS, REFERS_TO),
        ("clear0",            "()V",                   ANYTHING, CLEAR),
        ("reachabilityFence", "(Ljava/lang/Object;)V", PURE,  Code(objects::keep_alive, "a use of the object")),
    ]),
    ("java/lang/ref/PhantomReference", &[
        ("refersTo0", "(Ljava/lang/Object;)Z", READS,    REFERS_TO),
        ("clear0",    "()V",                   ANYTHING, CLEAR),
    ]),
    ("java/lang/reflect/Array", &[
        ("getLength", "(Ljava/lang/Object;)I",                  READS, LeafOrCall(LeafCall::ArrayLength)),
        ("newArray",  "(Ljava/lang/Class;I)Ljava/lang/Object;", READS, Code(arrays::new, "an allocation, leaf new_array, or the call")),
    ]),
    ("java/lang/invoke/MethodHandleImpl", &[
        ("isCompileConstant", "(Ljava/lang/Object;)Z", PURE, Code(objects::is_constant, "a constant")),
        ("profileBoolean",    "(Z[I)Z",                PURE, Code(objects::first_argument, "its first argument")),
    ]),
    ("jdk/internal/reflect/Reflection", &[
        ("getCallerClass", "()Ljava/lang/Class;", PURE, Code(objects::caller_class, "a constant, once the caller is known")),
    ]),
    ("jdk/internal/util/Preconditions", &[
        ("checkIndex", "(IILjava/util/function/BiFunction;)I", PURE, CHECK_INDEX),
        ("checkIndex", "(JJLjava/util/function/BiFunction;)J", PURE, CHECK_INDEX),
    ]),
    ("jdk/internal/util/ArraysSupport", &[
        ("vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I", READS, Bound),
    ]),
    // `unsafe_accesses` adds a row for each type and order of access.
    (UNSAFE, &[
        ("loadFence",       "()V", ANYTHING, How::Fence(Fence::Acquire)),
        ("storeFence",      "()V", ANYTHING, How::Fence(Fence::Release)),
        ("storeStoreFence", "()V", ANYTHING, How::Fence(Fence::StoreStore)),
        ("fullFence",       "()V", ANYTHING, How::Fence(Fence::Full)),
        ("copyMemory0",     "(Ljava/lang/Object;JLjava/lang/Object;JJ)V",  ANYTHING, Bound),
        ("copySwapMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJJ)V", ANYTHING, Bound),
        ("setMemory0",      "(Ljava/lang/Object;JJB)V",                    ANYTHING, Bound),
        ("allocateMemory0", "(J)J", ANYTHING, Bound),
        ("freeMemory0",     "(J)V", ANYTHING, Bound),
        ("allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;", PURE, Code(objects::allocate, "an allocation, if the class is known")),
    ]),
];

pub(super) struct Entry {
    class: &'static str,
    pub name: String,
    descriptor: String,
    pub effect: Effect,
    pub how: How,
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut entries = Vec::new();
    for &(class, rows) in TABLE.iter().chain(library::TABLE) {
        for &(name, descriptor, effect, how) in rows {
            entries.push(Entry { class, name: name.into(), descriptor: descriptor.into(), effect, how });
        }
    }
    entries.extend(unsafe_accesses());
    entries
});

static BY_NAME: LazyLock<FxHashMap<&str, Vec<&Entry>>> = LazyLock::new(|| {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for entry in ENTRIES.iter() {
        by_name.entry(entry.name.as_str()).or_default().push(entry);
    }
    by_name
});

/// `getInt`, `putLongVolatile`, `compareAndSetReference` and the rest. Each starts with an object and an offset.
fn unsafe_accesses() -> Vec<Entry> {
    use BasicType::*;
    const GETS: [(&str, Order); 4] =
        [("", Order::Plain), ("Opaque", Order::Opaque), ("Acquire", Order::Acquire), ("Volatile", Order::Volatile)];
    const PUTS: [(&str, Order); 4] =
        [("", Order::Plain), ("Opaque", Order::Opaque), ("Release", Order::Release), ("Volatile", Order::Volatile)];
    let mut entries = Vec::new();
    for ty in [Boolean, Byte, Char, Short, Int, Long, Float, Double, Reference] {
        let value = if ty == Reference { "Ljava/lang/Object;".to_owned() } else { ty.letter().to_string() };
        let mut add = |verb: &str, suffix: &str, rest: String, effect, how| {
            let name = format!("{verb}{ty:?}{suffix}");
            let descriptor = format!("(Ljava/lang/Object;J{rest}");
            entries.push(Entry { class: UNSAFE, name, descriptor, effect, how });
        };
        let unaligned = matches!(ty, Char | Short | Int | Long).then_some(("Unaligned", Order::Plain));
        for (suffix, order) in GETS.into_iter().chain(unaligned) {
            let effect = if order.is_plain() { READS } else { ANYTHING };
            add("get", suffix, format!("){value}"), effect, How::Get(ty, order));
        }
        for (suffix, order) in PUTS.into_iter().chain(unaligned) {
            add("put", suffix, format!("{value})V"), ANYTHING, How::Put(ty, order));
        }
        if matches!(ty, Int | Long | Reference) {
            let exchange = Code(raw_memory::compare_and_exchange, "compare_and_swap");
            let set = Code(raw_memory::compare_and_set, "compare_and_swap and a comparison");
            add("compareAndExchange", "", format!("{value}{value}){value}"), ANYTHING, exchange);
            add("compareAndSet", "", format!("{value}{value})Z"), ANYTHING, set);
            let get_and_set = Code(raw_memory::get_and_set, "get_and_set");
            add("getAndSet", "", format!("{value}){value}"), ANYTHING, get_and_set);
        }
        if matches!(ty, Int | Long) {
            let get_and_add = Code(raw_memory::get_and_add, "get_and_add");
            add("getAndAdd", "", format!("{value}){value}"), ANYTHING, get_and_add);
        }
    }
    entries
}

pub(super) fn find(view: &dyn View, method: MethodId) -> Option<&'static Entry> {
    let method = view.method(method);
    let class = Some(view.class(method.class)).filter(|class| class.is_boot)?;
    let namesakes = BY_NAME.get(&*method.name)?;
    namesakes.iter().copied().find(|entry| entry.class == class.name && entry.descriptor == method.descriptor)
}

/// An intrinsic, as `crease passes intrinsics` prints it.
pub struct IntrinsicRow {
    /// With slashes.
    pub class: &'static str,
    pub name: &'static str,
    pub descriptor: &'static str,
    pub effect: String,
    pub becomes: String,
}

/// Those of one class are together.
pub fn intrinsic_rows() -> Vec<IntrinsicRow> {
    let row = |entry: &'static Entry| {
        let effect = match entry.effect {
            Effect::None => "pure".to_owned(),
            Effect::Reads => "reads".to_owned(),
            Effect::Writes(ty) => format!("writes {}[]", ty.java_name()),
            Effect::Anything => "any".to_owned(),
        };
        let becomes = match entry.how {
            Instruction(intrinsic) => format!("instruction {}", word(intrinsic)),
            Leaf(function) => format!("leaf {}", word(function)),
            LeafOrCall(function) => format!("leaf {}, or the call", word(function)),
            Bound => "leaf".to_owned(),
            BoundOrCall => "leaf, or the call".to_owned(),
            How::Fence(fence) => format!("{} fence", word(fence)),
            How::Get(_, order) => format!("{} load", word(order)),
            How::Put(_, order) => format!("{} store", word(order)),
            Code(_, words) => words.to_owned(),
        };
        IntrinsicRow { class: entry.class, name: &entry.name, descriptor: &entry.descriptor, effect, becomes }
    };
    ENTRIES.iter().map(row).collect()
}
