//! The loops inside `String`.

use crease_classfile::BasicType;
use crease_classfile::ops::{BinaryOp, Kind, UnaryOp};

use super::Call;
use crate::ir::{Intrinsic, LeafCall, Op, Order, Place, Test, Type, Value};
use crate::passes::walk::{Expansion, Rewrite, Walk};

pub(super) fn equals(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let mut code = Expansion::of(walk, call.node)?;
    let (a, b) = (call.args[0], call.args[1]);
    let lengths = [code.length(a), code.length(b)];
    code.result_if(Test::Equal.fails(), &lengths, 0.3, |code| code.int(0));
    let first = code.emit(Op::Mismatch, Type::Int, &[a, b, lengths[0]]);
    let same = code.emit(Op::Test(Test::Less.fails()), Type::Int, &[first, lengths[0]]);
    code.finish(call.name, same, |graph| graph.describe(first))
}

pub(super) fn compare_latin1(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    compare(walk, call, 0, letter)
}

pub(super) fn compare_utf16(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    compare(walk, call, 1, wide_letter)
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
    let byte = code.emit(Op::Load(Place::Element(BasicType::Byte), Order::Plain), Type::Int, &[text, index]);
    let mask = code.int(0xff);
    code.binary(BinaryOp::And, byte, mask)
}

/// One load instead of two, and no check: the JDK's callers have made it.
pub(super) fn wide_char(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let mut code = Expansion::of(walk, call.node)?;
    let letter = wide_letter(&mut code, call.args[0], call.args[1]);
    code.finish_with(call.name, letter)
}

/// `StringUTF16.toBytes(char[], int, int)`.
pub(super) fn to_bytes(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    const MAX_LENGTH: i32 = 1 << 29;
    let [chars, start, count] = call.args[..] else { unreachable!("the descriptor has three parameters") };
    let class = walk.known.reference(walk.graph, call.node).class?;
    let mut code = Expansion::of(walk, call.node)?;
    let [zero, most] = [0, MAX_LENGTH].map(|number| code.int(number));
    code.require(Test::Below.holds(), &[count, most]);
    let length = code.binary(BinaryOp::Add, count, count);
    let bytes = code.allocate(Op::NewArray(class), &[length]);
    let status = code.emit(call.leaf(LeafCall::CopyChars), Type::Int, &[chars, start, bytes, zero, count]);
    code.confirm(Test::Equal.holds(), &[status, zero]);
    code.finish_with(call.name, bytes)
}

/// `StringUTF16.getChars`, which takes an end where a copy takes a count.
pub(super) fn get_chars(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let [bytes, start, end, chars, to] = call.args[..] else { unreachable!("the descriptor has five parameters") };
    let count = walk.emit(Op::Binary(BinaryOp::Sub), Type::Int, &[end, start]);
    Call { args: [bytes, start, chars, to, count][..].into(), ..*call }.tries(walk, LeafCall::CopyChars)
}

fn wide_letter(code: &mut Expansion, text: Value, index: Value) -> Value {
    let offset = wide_offset(code, index);
    code.emit(Op::Load(Place::Raw(BasicType::Char), Order::Plain), Type::Int, &[text, offset])
}

fn wide_offset(code: &mut Expansion, index: Value) -> Value {
    let index = code.emit(Op::Unary(UnaryOp::Convert(Kind::Long)), Type::Long, &[index]);
    let one = code.int(1);
    let bytes = code.binary(BinaryOp::Shl, index, one);
    let start = code.graph().view.object_layout().array_data;
    let start = code.long(start.into());
    code.binary(BinaryOp::Add, bytes, start)
}
