//! The loops inside `String`. A JDK whose method has another descriptor runs its own.

use crease_classfile::BasicType;
use crease_classfile::ops::Kind;
use crease_classfile::ops::{BinaryOp, UnaryOp};
use crease_vm::compiler::{LeafCall, layout};

use super::Call;
use crate::ir::{Effect, Intrinsic, Op, Place, Test, Type, Value};
use crate::passes::walk::{Expansion, Rewrite, Walk};

pub(super) fn fold(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    match (call.method.class().name().strip_prefix("java/lang/String")?, call.name, call.method.descriptor()) {
        ("Latin1", "equals", "([B[B)Z") => equals(walk, call),
        ("Latin1", "compareTo", "([B[B)I") => compare(walk, call, 0, letter),
        ("UTF16", "compareTo", "([B[B)I") => compare(walk, call, 1, wide_letter),
        ("Latin1", "hashCode", "([B)I") => call.becomes(Op::Leaf(LeafCall::HashLatin1, Effect::Reads)),
        ("Latin1", "indexOf", "([BI[BII)I") => call.tries(walk, LeafCall::IndexOf, Effect::Reads),
        ("Latin1", "indexOfChar", "([BIII)I") => call.tries(walk, LeafCall::IndexOfChar, Effect::Reads),
        ("Latin1", "inflate", "([BI[CII)V") => call.tries(walk, LeafCall::Inflate, Effect::Writes(BasicType::Char)),
        ("UTF16", "compress", "([CI[BII)I") => call.tries(walk, LeafCall::Compress, Effect::Writes(BasicType::Byte)),
        ("Coding", "hasNegatives", "([BII)Z") => call.tries(walk, LeafCall::HasNegatives, Effect::Reads),
        ("Coding", "countPositives", "([BII)I") => call.tries(walk, LeafCall::CountPositives, Effect::Reads),
        ("UTF16", "getChar", "([BI)C") => wide_char(walk, call),
        _ => None,
    }
}

fn equals(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let mut code = Expansion::of(walk, call.node)?;
    let (a, b) = (call.args[0], call.args[1]);
    let lengths = [code.length(a), code.length(b)];
    code.result_if(Test::Equal.fails(), &lengths, 0.3, |code| code.int(0));
    let first = code.emit(Op::Mismatch, Type::Int, &[a, b, lengths[0]]);
    let same = code.emit(Op::Test(Test::Less.fails()), Type::Int, &[first, lengths[0]]);
    code.finish(call.name, same, |graph| graph.describe(first))
}

type Reader = fn(&mut Expansion, Value, Value) -> Value;

/// A letter takes `1 << shift` bytes, and `read` gives the one at an index.
fn compare(walk: &mut Walk, call: &Call, shift: i32, read: Reader) -> Option<Rewrite> {
    let mut code = Expansion::of(walk, call.node)?;
    let (a, b) = (call.args[0], call.args[1]);
    let lengths = [code.length(a), code.length(b)];
    let common = code.emit(Op::Intrinsic(Intrinsic::Min), Type::Int, &lengths);
    let first = code.emit(Op::Mismatch, Type::Int, &[a, b, common]);
    let shift = code.int(shift);
    code.result_if(Test::Below.holds(), &[first, common], 0.7, |code| {
        let index = code.binary(BinaryOp::Shr, first, shift);
        let [x, y] = [a, b].map(|text| read(code, text, index));
        code.binary(BinaryOp::Sub, x, y)
    });
    let longer = code.binary(BinaryOp::Sub, lengths[0], lengths[1]);
    let longer = code.binary(BinaryOp::Shr, longer, shift);
    code.finish(call.name, longer, |graph| graph.describe(first))
}

fn letter(code: &mut Expansion, text: Value, index: Value) -> Value {
    let (byte, mask) =
        (code.emit(Op::Load(Place::Element(BasicType::Byte)), Type::Int, &[text, index]), code.int(0xff));
    code.binary(BinaryOp::And, byte, mask)
}

/// One load instead of two, and no check: the JDK's callers have made it.
fn wide_char(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let mut code = Expansion::of(walk, call.node)?;
    let letter = wide_letter(&mut code, call.args[0], call.args[1]);
    code.finish_with(call.name, letter)
}

fn wide_letter(code: &mut Expansion, text: Value, index: Value) -> Value {
    let (index, one) = (code.emit(Op::Unary(UnaryOp::Convert(Kind::Long)), Type::Long, &[index]), code.int(1));
    let (bytes, start) =
        (code.binary(BinaryOp::Shl, index, one), code.graph().constant(Type::Long, layout::ARRAY_DATA.into()));
    let offset = code.binary(BinaryOp::Add, bytes, start);
    code.emit(Op::Load(Place::Raw(BasicType::Char)), Type::Int, &[text, offset])
}
