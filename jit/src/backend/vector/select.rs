//! Chooses the instructions for an operation on lanes. An operation is legal exactly if this finds some.

use cranelift_codegen::ir::Value;
use crease_classfile::BasicType;
use iced_x86::Mnemonic::{self, *};

use super::Operand::{self, *};
use super::mnemonics::{self as rows, Row};
use super::{InstructionSet, Masking, Step};
use crate::ir::{Cond, LaneOp, Shape, Test, Type};

/// The matrix of bits with which `vgf2p8affineqb` reverses each byte.
const BIT_REVERSAL: u64 = 0x8040_2010_0804_0201;

/// Where the instructions go, and where their operands come from.
pub(in crate::backend) trait Sink {
    /// The steps share one carrier. Gives their result.
    fn emit(&mut self, steps: Vec<Step<Value>>) -> Value;
    /// The operation's operand at this position.
    fn operand(&mut self, position: usize) -> Value;
    fn constant(&self, position: usize) -> Option<i64>;
    /// The number of an opmask that holds that operand, which is a mask.
    fn opmask(&mut self, position: usize) -> u8;
    /// The same for the operation's own result.
    fn own_opmask(&mut self) -> u8;
}

/// Discards the instructions.
struct DryRun;

impl Sink for DryRun {
    fn emit(&mut self, _: Vec<Step<Value>>) -> Value {
        Value::from_u32(0)
    }

    fn operand(&mut self, _: usize) -> Value {
        Value::from_u32(0)
    }

    fn constant(&self, _: usize) -> Option<i64> {
        None
    }

    fn opmask(&mut self, _: usize) -> u8 {
        1
    }

    fn own_opmask(&mut self) -> u8 {
        1
    }
}

pub(super) fn is_legal(set: InstructionSet, op: LaneOp, result: Type, operands: &[Type]) -> bool {
    op == LaneOp::Call || operation(&mut DryRun, set, op, result, operands).is_some()
}

pub(in crate::backend) fn operation(
    sink: &mut dyn Sink,
    set: InstructionSet,
    op: LaneOp,
    result: Type,
    operands: &[Type],
) -> Option<Value> {
    let source = operands.first()?.shape();
    let shape = result.shape().or(source)?;
    Selector { sink, set, shape, source: source.unwrap_or(shape), operands }.select(op)
}

struct Selector<'a> {
    sink: &'a mut dyn Sink,
    set: InstructionSet,
    /// Of the result, and of the first operand. If only one is a vector, both are its shape.
    shape: Shape,
    source: Shape,
    operands: &'a [Type],
}

impl Selector<'_> {
    fn select(&mut self, op: LaneOp) -> Option<Value> {
        use LaneOp as L;
        let lane = self.shape.lane;
        match op {
            L::Min | L::Max if self.shape.is_float() => self.float_extreme(op),
            L::Shl | L::Shr | L::Ushr | L::RotateLeft if self.operands[1] == Type::Int => self.shift(op),
            L::Floor => self.with_immediate(rows::rounding(self.shape), 1),
            L::Ceil => self.with_immediate(rows::rounding(self.shape), 2),
            L::Rint => self.with_immediate(rows::rounding(self.shape), 0),
            L::Fma => {
                let sum = Updated(self.sink.operand(2), self.shape.bytes());
                let operands = [sum, self.vector(0), self.vector(1)];
                self.step(rows::lanewise(op, self.shape), operands)
            }
            L::ReverseBits if lane == BasicType::Byte => {
                let matrix = Constant(BIT_REVERSAL.to_le_bytes().repeat(self.shape.bytes().max(16) / 8));
                let operands = [self.result(), self.vector(0), matrix, Immediate(0)];
                self.step(Vgf2p8affineqb, operands)
            }
            L::FloatToHalf => self.with_immediate(rows::conversion(op, self.source.lane, lane), 0),
            L::Convert | L::ZeroExtend | L::Truncate | L::HalfToFloat => {
                self.plain(rows::conversion(op, self.source.lane, lane))
            }
            L::Compare(cond) => self.compare(cond),
            L::Blend => self.blend(),
            L::Splat => self.splat(),
            L::UpperHalf => self.upper_half(),
            L::Concat => self.concat(),
            L::Permute => self.permute(),
            L::Compress => self.under_mask(rows::COMPRESS),
            L::Expand => self.under_mask(rows::EXPAND),
            L::MaskBits => self.mask_bits(),
            L::MaskFromBits => self.spread_opmask(),
            _ => self.plain(rows::lanewise(op, self.shape)),
        }
    }

    fn result(&self) -> Operand<Value> {
        Result(self.shape.bytes())
    }

    fn vector(&mut self, position: usize) -> Operand<Value> {
        let bytes = self.operands[position].shape().map_or(0, Shape::bytes);
        Vector(self.sink.operand(position), bytes)
    }

    fn row(&self, row: Row) -> Mnemonic {
        rows::of_lane(row, self.shape.lane)
    }

    fn emit(&mut self, step: Step<Value>) -> Option<Value> {
        self.set.includes(step.mnemonic).then(|| self.sink.emit(vec![step]))
    }

    fn step(&mut self, mnemonic: Mnemonic, operands: impl std::convert::Into<Vec<Operand<Value>>>) -> Option<Value> {
        self.emit(Step::new(mnemonic, operands))
    }

    /// An instruction that takes the operands in their order.
    fn plain(&mut self, mnemonic: Mnemonic) -> Option<Value> {
        let mut operands = vec![self.result()];
        for position in 0..self.operands.len() {
            operands.push(self.vector(position));
        }
        self.step(mnemonic, operands)
    }

    fn with_immediate(&mut self, mnemonic: Mnemonic, immediate: u8) -> Option<Value> {
        let operands = [self.result(), self.vector(0), Immediate(immediate)];
        self.step(mnemonic, operands)
    }

    fn binary(&mut self, op: LaneOp, left: Value, right: Value) -> Option<Value> {
        let bytes = self.shape.bytes();
        self.step(rows::lanewise(op, self.shape), [Result(bytes), Vector(left, bytes), Vector(right, bytes)])
    }

    /// The instruction gives its second operand for a NaN, or for two zeros. Both orders joined bit by bit give NaN and
    /// -0.0 there, as `Math.min` does. For `max`, the bits that differ are taken away again, which leaves a NaN a NaN.
    fn float_extreme(&mut self, op: LaneOp) -> Option<Value> {
        let left = self.sink.operand(0);
        let right = self.sink.operand(1);
        let one_way = self.binary(op, left, right)?;
        let other_way = self.binary(op, right, left)?;
        let joined = self.binary(LaneOp::Or, one_way, other_way)?;
        if op == LaneOp::Min {
            return Some(joined);
        }
        let difference = self.binary(LaneOp::Xor, one_way, other_way)?;
        self.binary(LaneOp::Sub, joined, difference)
    }

    fn shift(&mut self, op: LaneOp) -> Option<Value> {
        let mnemonic = rows::shift(op, self.shape.lane);
        if let Some(count) = self.sink.constant(1) {
            return self.with_immediate(mnemonic, count as u8);
        }
        let count = Integer(self.sink.operand(1), 4);
        let count = self.step(Vmovd, [Result(16), count])?;
        let operands = [self.result(), self.vector(0), Vector(count, 16)];
        self.step(mnemonic, operands)
    }

    fn compare(&mut self, cond: Cond) -> Option<Value> {
        let lane = self.source.lane;
        let is_direct = self.source.is_float() || cond == Test::Equal.holds() || cond == Test::Less.holds();
        if !is_direct || self.source.bytes() == 64 {
            return self.spread_opmask();
        }
        if self.source.is_float() {
            let operands = [self.result(), self.vector(0), self.vector(1), Immediate(predicate(cond))];
            return self.step(rows::of_lane(rows::COMPARE, lane), operands);
        }
        let operands = [self.result(), self.vector(1), self.vector(0)];
        self.step(self.row(if cond.test == Test::Equal { rows::EQUAL } else { rows::GREATER }), operands)
    }

    /// Makes the result in an opmask first.
    fn spread_opmask(&mut self) -> Option<Value> {
        let opmask = self.set.has_opmasks().then(|| self.sink.own_opmask())?;
        self.step(self.row(rows::FROM_OPMASK), [self.result(), Opmask(opmask)])
    }

    fn blend(&mut self) -> Option<Value> {
        if !self.set.has_opmasks() {
            let operands = [self.result(), self.vector(2), self.vector(1), self.vector(0)];
            return self.step(Vpblendvb, operands);
        }
        let masking = Masking::Merge(self.sink.opmask(0));
        let operands = [self.result(), self.vector(2), self.vector(1)];
        self.emit(Step::new(self.row(rows::BLEND), operands).masked(masking))
    }

    fn splat(&mut self) -> Option<Value> {
        let scalar = self.sink.operand(0);
        let size = self.shape.lane.size().max(4);
        let source = if self.shape.is_float() {
            Float(scalar)
        } else if self.set.has_opmasks() {
            Integer(scalar, size)
        } else {
            Vector(self.step(if size == 8 { Vmovq } else { Vmovd }, [Result(16), Integer(scalar, size)])?, 16)
        };
        self.step(self.row(rows::BROADCAST), [self.result(), source])
    }

    fn upper_half(&mut self) -> Option<Value> {
        match self.shape.bytes() {
            32 => self.with_immediate(Vextracti64x4, 1),
            16 => self.with_immediate(Vextracti128, 1),
            bytes => self.with_immediate(Vpsrldq, bytes as u8),
        }
    }

    fn concat(&mut self) -> Option<Value> {
        let mnemonic = match self.source.bytes() {
            1 => return self.plain(Vpunpcklbw),
            2 => return self.plain(Vpunpcklwd),
            4 => return self.plain(Vpunpckldq),
            8 => return self.plain(Vpunpcklqdq),
            16 => Vinserti128,
            _ => Vinserti64x4,
        };
        let lower = Vector(self.sink.operand(0), self.shape.bytes());
        let operands = [self.result(), lower, self.vector(1), Immediate(1)];
        self.step(mnemonic, operands)
    }

    fn permute(&mut self) -> Option<Value> {
        match (self.shape.bytes(), self.shape.lane.size()) {
            (..=16, 1) => self.plain(Vpshufb),
            (..=16, 4) => self.plain(Vpermilps),
            (..=16, 8) => None,
            _ => {
                let operands = [self.result(), self.vector(1), self.vector(0)];
                self.step(self.row(rows::PERMUTE), operands)
            }
        }
    }

    fn under_mask(&mut self, row: Row) -> Option<Value> {
        let opmask = (self.set.has_opmasks() && self.shape.bytes() >= 16).then(|| self.sink.opmask(0))?;
        let operands = [self.result(), self.vector(1)];
        self.emit(Step::new(self.row(row), operands).masked(Masking::Zero(opmask)))
    }

    /// The result may have bits for lanes that the register has and the vector has not.
    fn mask_bits(&mut self) -> Option<Value> {
        if self.set.has_opmasks() {
            let opmask = self.sink.opmask(0);
            return self.step(Kmovq, [IntegerResult(8), Opmask(opmask)]);
        }
        let operands = [IntegerResult(4), self.vector(0)];
        self.step(self.row(rows::SIGNS), operands)
    }
}

/// The immediate that chooses a comparison. The negation of one between floats holds of a NaN.
fn predicate(cond: Cond) -> u8 {
    let plain = match cond.test {
        Test::Equal => 0,
        Test::LessOrEqual => 2,
        _ => 1,
    };
    if cond.negated { plain + 4 } else { plain }
}

pub(in crate::backend) fn compare_into(opmask: u8, cond: Cond, shape: Shape, [left, right]: [Value; 2]) -> Step<Value> {
    let row = if cond.test == Test::Below { rows::COMPARE_UNSIGNED } else { rows::COMPARE };
    let bytes = shape.bytes();
    let operands = [Opmask(opmask), Vector(left, bytes), Vector(right, bytes), Immediate(predicate(cond))];
    Step::new(rows::of_lane(row, shape.lane), operands)
}

pub(in crate::backend) fn mask_into(opmask: u8, shape: Shape, mask: Value) -> Step<Value> {
    Step::new(rows::of_lane(rows::TO_OPMASK, shape.lane), [Opmask(opmask), Vector(mask, shape.bytes())])
}

pub(in crate::backend) fn bits_into(opmask: u8, bits: Value) -> Step<Value> {
    Step::new(Kmovq, [Opmask(opmask), Integer(bits, 8)])
}

pub(in crate::backend) fn combine_into(opmask: u8, op: LaneOp, [left, right]: [u8; 2]) -> Step<Value> {
    let mnemonic = match op {
        LaneOp::And => Kandq,
        LaneOp::Or => Korq,
        _ => Kxorq,
    };
    Step::new(mnemonic, [opmask, left, right].map(Opmask))
}

/// `bytes` are those of the whole vector.
pub(in crate::backend) fn constant(mut bytes: Vec<u8>) -> Step<Value> {
    if bytes.iter().all(|&byte| byte == 0) {
        // Writing the low end of a register clears the rest.
        return Step::new(Vpxor, [Result(16), Result(16), Result(16)]);
    }
    let size = bytes.len().max(16);
    bytes = bytes.repeat(size / bytes.len());
    if bytes.chunks(8).all(|word| *word == bytes[..8]) {
        bytes.truncate(8);
        return Step::new(Vpbroadcastq, [Result(size), Constant(bytes)]);
    }
    Step::new(Vmovups, [Result(size), Constant(bytes)])
}

/// As [`Sink::emit`].
type Emit<'a> = &'a mut dyn FnMut(Vec<Step<Value>>) -> Value;

/// A mask, in the form in which an access takes it.
#[derive(Clone, Copy)]
pub(in crate::backend) enum Mask {
    Opmask(u8),
    Lanes(Value),
}

/// The move of a whole vector of at least four bytes.
fn whole_move(shape: Shape) -> Mnemonic {
    match shape.bytes() {
        4 => Vmovd,
        8 => Vmovq,
        _ => Vmovups,
    }
}

/// No carrier has both a mask and an address among its operands, so a mask of lanes goes through the frame.
fn set_aside(emit: Emit, mask: Value, bytes: usize) {
    emit(vec![Step::new(Vmovups, [Scratch(0), Vector(mask, bytes)])]);
}

pub(in crate::backend) fn load(emit: Emit, shape: Shape, place: Operand<Value>, mask: Option<Mask>) -> Value {
    let bytes = shape.bytes();
    let steps = match mask {
        None => vec![Step::new(whole_move(shape), [Result(bytes), place])],
        Some(Mask::Opmask(opmask)) => {
            let mnemonic = rows::of_lane(rows::MOVE_MASKED, shape.lane);
            vec![Step::new(mnemonic, [Result(bytes), place]).masked(Masking::Zero(opmask))]
        }
        Some(Mask::Lanes(mask)) => {
            set_aside(emit, mask, bytes);
            vec![
                Step::new(Vmovups, [Result(bytes), Scratch(0)]),
                Step::new(Vmaskmovps, [Result(bytes), Result(bytes), place]),
            ]
        }
    };
    emit(steps)
}

pub(in crate::backend) fn store(emit: Emit, shape: Shape, place: Operand<Value>, stored: Value, mask: Option<Mask>) {
    let bytes = shape.bytes();
    let stored = Vector(stored, bytes);
    let steps = match mask {
        None => vec![Step::new(whole_move(shape), [place, stored])],
        Some(Mask::Opmask(opmask)) => {
            let mnemonic = rows::of_lane(rows::MOVE_MASKED, shape.lane);
            vec![Step::new(mnemonic, [place, stored]).masked(Masking::Merge(opmask))]
        }
        Some(Mask::Lanes(mask)) => {
            set_aside(emit, mask, bytes);
            vec![
                Step::new(Vmovups, [Scratch(1), Spare(32)]),
                Step::new(Vmovups, [Spare(bytes), Scratch(0)]),
                Step::new(Vmaskmovps, [place, Spare(bytes), stored]),
                Step::new(Vmovups, [Spare(32), Scratch(1)]),
            ]
        }
    };
    emit(steps);
}
