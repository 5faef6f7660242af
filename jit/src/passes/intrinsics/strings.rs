//! The loops inside `String`.

use crease_classfile::BasicType;
use crease_classfile::ops::{BinaryOp, Kind, UnaryOp};

use super::Call;
use crate::ir::{Intrinsic, Op, Order, Place, Test, Type, Value};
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

fn wide_letter(code: &mut Expansion, text: Value, index: Value) -> Value {
    let index = code.emit(Op::Unary(UnaryOp::Convert(Kind::Long)), Type::Long, &[index]);
    let one = code.int(1);
    let bytes = code.binary(BinaryOp::Shl, index, one);
    let start = code.graph().view.object_layout().array_data;
    let start = code.long(start.into());
    let offset = code.binary(BinaryOp::Add, bytes, start);
    code.emit(Op::Load(Place::Raw(BasicType::Char), Order::Plain), Type::Int, &[text, offset])
}
