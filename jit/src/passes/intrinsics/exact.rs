//! `Math.addExact` and its kin. Where one has overflowed before, its exception is made only if the handler uses it.

use crease_classfile::ops::{BinaryOp, Kind, UnaryOp};

use super::Call;
use crate::ir::{Cond, Intrinsic, Op, Test, Type, Value};
use crate::passes::walk::{Expansion, Rewrite, Walk};

/// A result, and the condition on two operands under which it is exact.
type Checked = (Value, Cond, [Value; 2]);

pub(super) fn expand(walk: &mut Walk, call: &Call) -> Option<Rewrite> {
    let exception = walk.view().boot_class("Ljava/lang/ArithmeticException;");
    let mut code = Expansion::of(walk, call.node)?;
    let first = call.args[0];
    let [zero, one] = [0, 1].map(|number| code.graph().constant(call.ty, number));
    let (result, cond, operands) = match call.name {
        "addExact" => add(&mut code, first, call.args[1]),
        "incrementExact" => add(&mut code, first, one),
        "subtractExact" => subtract(&mut code, first, call.args[1]),
        "decrementExact" => subtract(&mut code, first, one),
        "negateExact" => subtract(&mut code, zero, first),
        "multiplyExact" if call.ty == Type::Long => multiply_longs(&mut code, first, call.args[1]),
        "multiplyExact" => {
            let [left, right] = [first, call.args[1]].map(|factor| widen(&mut code, factor));
            let product = code.binary(BinaryOp::Mul, left, right);
            narrow(&mut code, product)
        }
        _ => narrow(&mut code, first),
    };
    match exception {
        Some(exception) => code.throw_unless(cond, &operands, exception),
        None => code.require(cond, &operands),
    }
    code.finish_with(call.name, result)
}

/// A sum has overflowed if its sign is that of neither operand.
fn add(code: &mut Expansion, left: Value, right: Value) -> Checked {
    let sum = code.binary(BinaryOp::Add, left, right);
    unless_both_differ(code, sum, sum, [left, right])
}

/// Likewise, since `left` is the sum of `right` and the difference.
fn subtract(code: &mut Expansion, left: Value, right: Value) -> Checked {
    let difference = code.binary(BinaryOp::Sub, left, right);
    unless_both_differ(code, difference, left, [right, difference])
}

fn unless_both_differ(code: &mut Expansion, result: Value, sum: Value, terms: [Value; 2]) -> Checked {
    let [one, other] = terms.map(|term| code.binary(BinaryOp::Xor, sum, term));
    let both = code.binary(BinaryOp::And, one, other);
    let ty = code.graph()[both].ty;
    (result, Test::Less.fails(), [both, code.graph().constant(ty, 0)])
}

/// The product fits if its high half only repeats the sign. The library's way needs a division.
fn multiply_longs(code: &mut Expansion, left: Value, right: Value) -> Checked {
    let low = code.binary(BinaryOp::Mul, left, right);
    let top_bit = code.int(63);
    let high = code.emit(Op::Intrinsic(Intrinsic::MultiplyHigh), Type::Long, &[left, right]);
    (low, Test::Equal.holds(), [high, code.binary(BinaryOp::Shr, low, top_bit)])
}

fn widen(code: &mut Expansion, int: Value) -> Value {
    code.emit(Op::Unary(UnaryOp::Convert(Kind::Long)), Type::Long, &[int])
}

fn narrow(code: &mut Expansion, long: Value) -> Checked {
    let int = code.emit(Op::Unary(UnaryOp::Convert(Kind::Int)), Type::Int, &[long]);
    (int, Test::Equal.holds(), [widen(code, int), long])
}
